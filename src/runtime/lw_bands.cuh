/* A pass of several sweeps in 2-D, for lw_sweeps.cuh.
 *
 * A warp walks down a band of the grid. For each sweep it keeps the last few rows in registers, and as a row
 * comes in, each sweep makes one row for the next. Lanes get their neighbours' columns by shuffles, so there
 * is neither shared memory nor a barrier. The columns and rows at a band's sides come out wrong, one more
 * with each sweep, so the bands overlap and store only the rest. */
#ifndef LW_BANDS_CUH
#define LW_BANDS_CUH

/* NVCCFLAGS may define these. */
#ifndef LW_SWEEP_DEPTH
#define LW_SWEEP_DEPTH 7 /* sweeps in a pass; odd. A stencil that reaches two elements gets at most 3 */
#endif
#ifndef LW_SWEEP_COLUMNS
#define LW_SWEEP_COLUMNS 2 /* of each lane; at least 2 */
#endif
#ifndef LW_SWEEP_ROWS
#define LW_SWEEP_ROWS 128 /* the most that a band stores */
#endif
#ifndef LW_SWEEP_WARPS
#define LW_SWEEP_WARPS 4 /* in a block */
#endif
#ifndef LW_SWEEP_BLOCKS
#define LW_SWEEP_BLOCKS 3 /* that a multiprocessor must hold, which limits the registers */
#endif

/* What the last sweep left around a point. */
template <class T, int reach> struct lw_near {
    T at[2 * reach + 1][2 * reach + 1];
    __device__ T operator()(int down, int across) const
    {
        return at[reach + down][reach + across];
    }
};

/* The value of the lane before this one, or after it. At the warp's ends it is junk. */
template <class T> __device__ T lw_from_lane(T value, int side)
{
#ifdef __CUDACC__
    return (T)(side < 0 ? __shfl_up_sync(~0U, +value, 1) : __shfl_down_sync(~0U, +value, 1));
#else
    return lw_exchange(value, (int)(threadIdx.x ^ (threadIdx.x + side) % LW_WARP));
#endif
}

/* Some of the rows of one column. */
struct lw_rows_between {
    int first;
    unsigned count;
    __device__ bool hold(int row) const
    {
        return (unsigned)(row - first) < count;
    }
};

/* Those from `first` to before `end` whose elements the plane lets be read. */
__device__ inline lw_rows_between lw_readable_rows(lw_device_plane plane, int column, int first, int end)
{
    while (first < end && first * plane.pitch + column < plane.low)
        first++;
    while (first < end && (end - 1) * plane.pitch + column >= plane.high)
        end--;
    return {first, first < end ? (unsigned)(end - first) : 0};
}

template <int most, class First, class Second> struct lw_band {
    typedef typename First::value T;
    static constexpr int reach = First::reach > 1 || Second::reach > 1 ? 2 : 1;
    static constexpr int depth = reach > 1 && most > 3 ? 3 : most;
    static constexpr int side = 2 * reach + 1, halo = depth * reach;
    static constexpr int own = LW_SWEEP_COLUMNS, width = LW_WARP * own - 2 * halo;
    static_assert(depth % 2 == 1 && own >= reach && width > 0, "see LW_SWEEP_DEPTH and LW_SWEEP_COLUMNS");

    /* The last rows that one sweep has been given, with the neighbouring lanes' columns. They take turns in
     * the slots, which the compiler must know to keep them in registers. */
    struct window {
        T at[side][reach + own + reach];

        __device__ void put(int slot, const T *values)
        {
#pragma unroll
            for (int c = 0; c < own; c++)
                at[slot][reach + c] = values[c];
#pragma unroll
            for (int c = 0; c < reach; c++) {
                at[slot][c] = lw_from_lane(values[own - reach + c], -1);
                at[slot][reach + own + c] = lw_from_lane(values[c], 1);
            }
        }

        __device__ T oldest(int newest, int c) const
        {
            return at[(newest + 1) % side][reach + c];
        }

        template <class Point>
        __device__ T apply(const Point &point, int newest, int row, int column, int c) const
        {
            lw_near<T, Point::reach> near;
#pragma unroll
            for (int down = -Point::reach; down <= Point::reach; down++)
#pragma unroll
                for (int across = -Point::reach; across <= Point::reach; across++)
                    near.at[Point::reach + down][Point::reach + across] =
                        at[(newest + 1 + reach + down) % side][reach + c + across];
            return point(row, column + c, near);
        }
    };
};

typedef struct {
    lw_device_plane even, odd; /* what the first sweep may read, and the second */
    int rows, columns, band_rows;
    unsigned zero;
} lw_sweep_layout;

/* Stores the rows from `top` to before `bottom`, from the column `left` on. Only a band `at_rim` has elements
 * that are not points. No sweep writes those, so there the first one's values are what `odd` holds, and each
 * later one's are those of two sweeps before. */
template <class Band, bool at_rim, class First, class Second, class T>
__device__ __forceinline__ void lw_walk_band(const First &first, const Second &second, const T *even, T *odd,
                                             const lw_sweep_layout &layout, int left, int top, int bottom)
{
    const int own = Band::own, reach = Band::reach, side = Band::side, halo = Band::halo;
    const int column = left - halo + lw_member() * own;
    const int end = at_rim && bottom + halo > layout.rows + reach ? layout.rows + reach : bottom + halo;
    lw_rows_between points[own], loads[own], rims[own];
    bool stores[own];
#pragma unroll
    for (int c = 0; c < own; c++) {
        int at = column + c, last = at >= -reach && at < layout.columns + reach ? end : -reach;
        bool is_inside = at >= 0 && at < layout.columns;
        stores[c] = is_inside && at >= left && at < left + Band::width;
        if (at_rim) {
            points[c] = {0, is_inside ? (unsigned)layout.rows : 0};
            loads[c] = lw_readable_rows(layout.even, at, -reach, last);
            rims[c] = lw_readable_rows(layout.odd, at, -reach, Band::depth > 1 ? last : -reach);
        }
    }

    /* Each row is asked for `side` rows before its turn, to have enough loads under way. */
    typename Band::window windows[Band::depth] = {};
    T coming[side][own], coming_rim[side][own];
    const T *source = even + (top - halo) * layout.even.pitch + column;
    const T *rim_source = odd + (top - halo - reach) * layout.odd.pitch + column;
    T *target = odd + (top - 2 * halo) * layout.odd.pitch + column;
    auto fetch = [&](int slot, int row) {
#pragma unroll
        for (int c = 0; c < own; c++) {
            bool is_rim = at_rim && rims[c].hold(row - reach) && !points[c].hold(row - reach);
            coming[slot][c] = (at_rim ? loads[c].hold(row) : row < end) ? source[c] : 0;
            coming_rim[slot][c] = is_rim ? rim_source[c] : 0;
        }
        source += layout.even.pitch;
        rim_source += layout.odd.pitch;
    };
#pragma unroll
    for (int slot = 0; slot < side; slot++)
        fetch(slot, top - halo + slot);

#pragma unroll 1
    for (int start = top - halo; start < bottom + halo; start += side) {
#pragma unroll
        for (int slot = 0; slot < side; slot++) {
            int row = start + slot;
            T values[own], rim[own];
#pragma unroll
            for (int c = 0; c < own; c++) {
                values[c] = coming[slot][c];
                rim[c] = coming_rim[slot][c];
            }
            fetch(slot, row + side);
#pragma unroll
            for (int sweep = 0; sweep < Band::depth; sweep++) {
                windows[sweep].put(slot, values);
                row -= reach;
#pragma unroll
                for (int c = 0; c < own; c++) {
                    if (at_rim && !points[c].hold(row))
                        values[c] = sweep ? windows[sweep ? sweep - 1 : 0].oldest(slot, c) : rim[c];
                    else
                        values[c] =
                            lw_as_if_stored(sweep % 2 ? windows[sweep].apply(second, slot, row, column, c)
                                                      : windows[sweep].apply(first, slot, row, column, c),
                                            layout.zero);
                }
            }
#pragma unroll
            for (int c = 0; c < own; c++)
                if (stores[c] && row >= top && row < bottom)
                    target[c] = values[c];
            target += layout.odd.pitch;
        }
    }
}

template <int most, class First, class Second>
__global__ void __launch_bounds__(LW_WARP *LW_SWEEP_WARPS, LW_SWEEP_BLOCKS)
    lw_sweep_bands(First first, Second second, const typename First::value *__restrict__ even,
                   typename First::value *__restrict__ odd, lw_sweep_layout layout)
{
    typedef lw_band<most, First, Second> band;
    const int left = (int)lw_team_number() * band::width, right = left + band::width + band::halo;
    const int top = (int)blockIdx.y * layout.band_rows;
    const int bottom = top + layout.band_rows < layout.rows ? top + layout.band_rows : layout.rows;
    if (left >= layout.columns)
        return;
    /* While the windows fill, the sweeps make junk of rows further up. Those too must be points. */
    if (left >= band::halo && right <= layout.columns && top >= 2 * band::halo &&
        bottom + band::halo + band::side <= layout.rows &&
        (top - band::halo) * layout.even.pitch >= layout.even.low &&
        (bottom + band::halo - 1) * layout.even.pitch + right <= layout.even.high)
        lw_walk_band<band, false>(first, second, even, odd, layout, left, top, bottom);
    else
        lw_walk_band<band, true>(first, second, even, odd, layout, left, top, bottom);
}

/* A small grid gets shorter bands, so as to have warps enough. */
template <int most, class First, class Second> struct lw_passes<2, most, First, Second> {
    typedef lw_band<most, First, Second> band;
    static constexpr int depth = band::depth, reach = band::reach;

    static void start(const lw_sweep *first, const lw_sweep *second)
    {
        enum { WARPS_TO_FILL = 4096, FEWEST_ROWS = 16, MOST_BANDS = 65535 };
        long strips = (first->columns - 1) / band::width + 1;
        long rows = lw_least(lw_most(first->rows * strips / WARPS_TO_FILL, FEWEST_ROWS), LW_SWEEP_ROWS);
        rows = lw_most(rows, first->rows / MOST_BANDS + 1);
        lw_geometry geometry = {
            {(unsigned)((strips - 1) / LW_SWEEP_WARPS + 1), (unsigned)((first->rows - 1) / rows + 1), 1},
            {LW_WARP, LW_SWEEP_WARPS, 1},
            true,
            0};
        lw_sweep_layout layout = {first->from,      most > 1 ? second->from : first->to,
                                  (int)first->rows, (int)first->columns,
                                  (int)rows,        0};
        auto kernel = lw_sweep_bands<most, First, Second>;
        LW_START_KERNEL(kernel, geometry, lw_point_in<First>(first->point),
                        lw_point_in<Second>(second->point), (typename band::T *)first->from.first,
                        (typename band::T *)first->to.first, layout);
    }
};

#endif
