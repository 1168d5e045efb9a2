/* For a grid from lw_one_point_each, which has a thread for every point or strip:
 *
 *     int nth_i = lw_point_y(), nth_j = lw_point_x();
 *     if (nth_i < i_trips && nth_j < j_trips)
 *
 * Each is blockIdx * blockDim + threadIdx. But CUDA allows only 65,535 blocks along y and z, so a longer axis
 * is folded in two some times, and the layers lie along x. Its blocks beyond LW_MOST_UNFOLDED count the
 * folds. */
#ifndef LW_POINTS_CUH
#define LW_POINTS_CUH

/* The length of a row or a plane, which has passed lw_are_short. An address is then made with products of
 * ints, which take one instruction where those of longs take several. */
struct lw_pitch {
    int value;
    __host__ __device__ lw_pitch(long length = 0) : value((int)length)
    {
    }
    __host__ __device__ operator long() const
    {
        return value;
    }
};

__device__ inline unsigned lw_folds_in(unsigned blocks)
{
    return blocks > LW_MOST_UNFOLDED ? blocks - LW_MOST_UNFOLDED : 0;
}

__device__ inline unsigned lw_unfolded(unsigned block, unsigned folds, unsigned layer)
{
    return block << folds | (layer & ((1U << folds) - 1));
}

__device__ inline int lw_point_x()
{
    return (int)((blockIdx.x >> (lw_folds_in(gridDim.y) + lw_folds_in(gridDim.z))) * blockDim.x +
                 threadIdx.x);
}

__device__ inline int lw_point_y()
{
    return (int)(lw_unfolded(blockIdx.y, lw_folds_in(gridDim.y), blockIdx.x) * blockDim.y + threadIdx.y);
}

__device__ inline int lw_point_z()
{
    unsigned layer = blockIdx.x >> lw_folds_in(gridDim.y);
    return (int)(lw_unfolded(blockIdx.z, lw_folds_in(gridDim.z), layer) * blockDim.z + threadIdx.z);
}

/* ---- lw_grid_of_strips. If the grid has a thread for every point after all, each takes just one. A whole
 * strip has no branch between its points, so all their loads can be under way at once. ---- */

/* Calls `row` for this thread's neighbouring iterations along y or z. */
template <int most = LW_STRIP_ROWS, class Row>
__device__ __forceinline__ void lw_for_strip(int thread, long threads, long trips, Row row)
{
    const int end = (int)trips, rows = end > (int)threads ? most : 1, first = rows * thread;
    if (rows > 1 && first + most <= end) {
#pragma unroll
        for (int k = 0; k < most; k++)
            row(first + k);
    } else {
#pragma unroll 1
        for (int k = first; k < first + rows && k < end; k++)
            row(k);
    }
}

/* Along x a thread's points are a warp apart, so that the warp's loads stay side by side. */
template <class Point> __device__ __forceinline__ void lw_for_strip_along_x(long trips, Point point)
{
    const long thread = lw_first_x(), points = trips > lw_step_x() ? LW_STRIP_ROWS : 1;
    const long first = thread / LW_WARP * LW_WARP * points + thread % LW_WARP;
    if (points > 1 && first + (LW_STRIP_ROWS - 1) * LW_WARP < trips) {
#pragma unroll
        for (int k = 0; k < LW_STRIP_ROWS; k++)
            point(first + k * LW_WARP);
    } else {
#pragma unroll 1
        for (long k = first; k < first + points * LW_WARP && k < trips; k += LW_WARP)
            point(k);
    }
}

/* For a light body. Told how many registers it may take, the compiler puts a strip's loads before its stores.
 */
#define LW_STRIP_BOUNDS __launch_bounds__(256, 5)
#define LW_DEEP_STRIP_BOUNDS __launch_bounds__(256, 4)

#endif
