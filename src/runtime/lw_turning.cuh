/* For a load that runs along a grid's second axis. A block takes a square of points, fetches that load's
 * elements with its warps along their rows in memory, and reads them back turned:
 *
 *     __shared__ lw_turned_tile<double> a_tile;
 *     for (lw_square square(x_trips, y_trips); square.is_in_grid(); square.advance()) {
 *         a_tile.fetch(square, a_lines);
 *         __syncthreads();
 *         for (int row = 0; row < LW_SQUARE_SIDE; row += LW_SQUARE_WARPS)
 *             ... a_tile.turned(row) is for the point (square.x + threadIdx.x, square.y + threadIdx.y + row)
 *     }
 */
#ifndef LW_TURNING_CUH
#define LW_TURNING_CUH

enum { LW_SQUARE_SIDE = LW_WARP, LW_SQUARE_WARPS = 8 };

inline lw_geometry lw_grid_of_squares(long x, long y)
{
    lw_geometry geometry = lw_grid_in_blocks(x, y, 1, LW_SQUARE_SIDE, LW_SQUARE_SIDE, 1);
    geometry.threads[1] = LW_SQUARE_WARPS;
    return geometry;
}

/* The point (x, y) has the y-th element from first + x * step bytes. */
struct lw_lines {
    const char *first;
    long step;
};

inline lw_lines lw_lines_in(const lw_data *data, long first, long step)
{
    return {(const char *)lw_device_base(data) + first, step};
}

struct lw_square {
    long width, height, x, y;

    __device__ lw_square(long x_trips, long y_trips)
        : width(x_trips), height(y_trips), x((long)blockIdx.x * LW_SQUARE_SIDE),
          y((long)blockIdx.y * LW_SQUARE_SIDE)
    {
    }
    __device__ bool is_in_grid() const
    {
        return x < width && y < height;
    }
    /* Waits, if there is another square, until the block has done with this one's tiles. */
    __device__ void advance()
    {
        x += (long)gridDim.x * LW_SQUARE_SIDE;
        if (x >= width) {
            x = (long)blockIdx.x * LW_SQUARE_SIDE;
            y += (long)gridDim.y * LW_SQUARE_SIDE;
        }
        if (is_in_grid())
            __syncthreads();
    }
};

template <class T> struct lw_turned_tile {
    T at[LW_SQUARE_SIDE][LW_SQUARE_SIDE + 1]; /* with the spare one, a column lies in different banks */

    __device__ void fetch(const lw_square &square, lw_lines lines)
    {
        long y = square.y + threadIdx.x;
        T values[LW_SQUARE_SIDE / LW_SQUARE_WARPS];
#pragma unroll
        for (int k = 0; k < LW_SQUARE_SIDE / LW_SQUARE_WARPS; k++) {
            long x = square.x + threadIdx.y + k * LW_SQUARE_WARPS;
            values[k] =
                x < square.width && y < square.height ? ((const T *)(lines.first + x * lines.step))[y] : 0;
        }
#pragma unroll
        for (int k = 0; k < LW_SQUARE_SIDE / LW_SQUARE_WARPS; k++)
            at[threadIdx.y + k * LW_SQUARE_WARPS][threadIdx.x] = values[k];
    }
    __device__ T turned(int row) const
    {
        return at[threadIdx.x][threadIdx.y + row];
    }
};

#endif
