/* A pass of several sweeps in 3-D, for lw_sweeps.cuh.
 *
 * A block walks through the layers of a tower. For each sweep a thread keeps three layers of its few rows in
 * registers, and as a layer comes in, each sweep makes one for the next. The middle layers are also in shared
 * memory, where the threads find each other's. The cells at a tower's sides come out wrong, one more with
 * each sweep, so the towers overlap and store only the rest. */
#ifndef LW_TOWERS_CUH
#define LW_TOWERS_CUH

/* NVCCFLAGS may define these. */
#ifndef LW_TOWER_COLUMNS
#define LW_TOWER_COLUMNS 32 /* a thread has one */
#endif
#ifndef LW_TOWER_ROWS
#define LW_TOWER_ROWS 32
#endif
#ifndef LW_TOWER_OWN_ROWS
#define LW_TOWER_OWN_ROWS 4 /* of each thread */
#endif
#ifndef LW_TOWER_BLOCKS
#define LW_TOWER_BLOCKS 2 /* that a multiprocessor must hold, which limits the registers */
#endif

/* What the last sweep left around a point. */
template <class T> struct lw_near_in_box {
    T before, at[3][3], behind;
    __device__ T operator()(int deep, int down, int across) const
    {
        return deep < 0 ? before : deep > 0 ? behind : at[1 + down][1 + across];
    }
};

typedef struct {
    lw_device_plane even, odd; /* what the first sweep may read, and the second */
    lw_whole_layers whole_even, whole_odd;
    int layers, rows, columns, length;
    unsigned zero;
} lw_tower_layout;

template <class T, int depth> struct lw_tower {
    static constexpr int wide = LW_TOWER_COLUMNS, high = LW_TOWER_ROWS, own = LW_TOWER_OWN_ROWS;
    static_assert(high % own == 0 && wide - 2 * depth >= 16 && high - 2 * depth >= 1, "see LW_TOWER_ROWS");

    T before[depth][own] = {}, middle[depth][own] = {};

    /* Beside a tower's sides are other cells of it, which is as good as any junk. */
    __device__ static T &shared(int sweep, int row, int across)
    {
        __shared__ T cells[depth * high * wide + 2 * (wide + 1)];
        return cells[wide + 1 + (sweep * high + (int)threadIdx.y * own + row) * wide + (int)threadIdx.x +
                     across];
    }

    __device__ void share_middles() const
    {
        __syncthreads();
#pragma unroll
        for (int k = 0; k < depth * own; k++)
            shared(k / own, k % own, 0) = middle[k / own][k % own];
        __syncthreads();
    }

    __device__ lw_near_in_box<T> near(int sweep, int row, T behind) const
    {
        lw_near_in_box<T> near = {before[sweep][row], {}, behind};
#pragma unroll
        for (int k = 0; k < 9; k++) {
            int other = row + k / 3 - 1, across = k % 3 - 1;
            bool is_own = across == 0 && other >= 0 && other < own;
            near.at[k / 3][k % 3] = is_own ? middle[sweep][is_own ? other : 0] : shared(sweep, other, across);
        }
        return near;
    }

    /* Loads the rows that are `wanted` and may be read, from `row` on, and leaves the others' values. */
    __device__ static void load(T *values, const T *row, const lw_device_plane &plane, bool is_whole,
                                unsigned wanted)
    {
        if (!is_whole)
#pragma unroll 1
            for (int r = 0; r < own; r++) {
                long offset = row + r * plane.pitch - (const T *)plane.first;
                wanted &= ~((offset < plane.low || offset >= plane.high) << r);
            }
#pragma unroll
        for (int r = 0; r < own; r++, row += plane.pitch)
            if (wanted >> r & 1)
                values[r] = *row;
    }
};

__device__ inline bool lw_is_between(int number, int first, int end)
{
    return (unsigned)(number - first) < (unsigned)(end - first);
}

/* The nearest of `count` points. A cell that is none works that one out, and drops the result. */
__device__ inline int lw_nearest(int number, int count)
{
    return number < 0 ? 0 : number < count ? number : count - 1;
}

/* No sweep writes the cells that are not points. There the first one's values are what `odd` holds, and each
 * later one's are those of two sweeps before. */
template <int depth, class First, class Second>
__global__ void __launch_bounds__(LW_TOWER_COLUMNS *LW_TOWER_ROWS / LW_TOWER_OWN_ROWS, LW_TOWER_BLOCKS)
    lw_sweep_towers(First first, Second second, lw_tower_layout box)
{
    typedef typename First::value T;
    typedef lw_tower<T, depth> tower;
    const int own = tower::own, x = (int)threadIdx.x, y = (int)threadIdx.y * own;
    const int column = (int)blockIdx.x * (tower::wide - 2 * depth) - depth + x;
    const int top = (int)blockIdx.y * (tower::high - 2 * depth) - depth + y;
    const int front = (int)blockIdx.z * box.length, back = lw_nearest(front + box.length, box.layers + 1);

    /* A bit for each of the thread's rows. */
    unsigned points = 0, cells = 0, stores = 0;
#pragma unroll
    for (int r = 0; r < own; r++) {
        points |= (lw_is_between(top + r, 0, box.rows) && lw_is_between(column, 0, box.columns)) << r;
        cells |= (lw_is_between(top + r, -1, box.rows + 1) && lw_is_between(column, -1, box.columns + 1))
                 << r;
        stores |=
            (lw_is_between(y + r, depth, tower::high - depth) && lw_is_between(x, depth, tower::wide - depth))
            << r;
    }
    auto points_in = [&](int layer) { return lw_is_between(layer, 0, box.layers) ? points : 0; };
    auto cells_in = [&](int layer) { return lw_is_between(layer, -1, box.layers + 1) ? cells : 0; };
    auto first_in = [&](const lw_device_plane &plane) {
        return (T *)plane.first + (front - depth - 1) * plane.layer_pitch + top * plane.pitch + column;
    };

    /* Each layer is asked for one step before its turn. These point into the newest. */
    const T *even = first_in(box.even);
    T *odd = first_in(box.odd);
    tower kept;
    T coming[own] = {}, coming_rim[own] = {};
#pragma unroll 1
    for (int newest = front - depth - 1; newest < back + depth; newest++) {
        T values[own], rim[own];
#pragma unroll
        for (int r = 0; r < own; r++) {
            values[r] = coming[r];
            rim[r] = coming_rim[r];
        }
        even += box.even.layer_pitch;
        tower::load(coming, even, box.even,
                    lw_is_between(newest + 1, box.whole_even.first, box.whole_even.end),
                    cells_in(newest + 1));
        if (unsigned rims = depth > 1 ? cells_in(newest) & ~points_in(newest) : 0)
            tower::load(coming_rim, odd, box.odd,
                        lw_is_between(newest, box.whole_odd.first, box.whole_odd.end), rims);
        kept.share_middles();
#pragma unroll
        for (int sweep = 0; sweep < depth; sweep++) {
            int layer = newest - 1 - sweep;
            T made[own];
#pragma unroll
            for (int r = 0; r < own; r++) {
                int i = lw_nearest(layer, box.layers), j = lw_nearest(top + r, box.rows),
                    k = lw_nearest(column, box.columns);
                lw_near_in_box<T> near = kept.near(sweep, r, values[r]);
                made[r] = lw_as_if_stored(sweep % 2 ? second(i, j, k, near) : first(i, j, k, near), box.zero);
            }
#pragma unroll
            for (int r = 0; r < own; r++) {
                T next = points_in(layer) >> r & 1 ? made[r] : rim[r];
                rim[r] = kept.before[sweep][r];
                kept.before[sweep][r] = kept.middle[sweep][r];
                kept.middle[sweep][r] = values[r];
                values[r] = next;
            }
        }
        T *target = odd - depth * box.odd.layer_pitch;
        const unsigned due = newest - depth >= front ? stores & points : 0;
#pragma unroll
        for (int r = 0; r < own; r++, target += box.odd.pitch)
            if (due >> r & 1)
                *target = values[r];
        odd += box.odd.layer_pitch;
    }
}

template <int most, class First, class Second> struct lw_passes<3, most, First, Second> {
    static constexpr int depth = most > 3 ? 3 : most, reach = 1;

    static void start(const lw_sweep *first, const lw_sweep *second)
    {
        long across = (first->columns - 1) / (LW_TOWER_COLUMNS - 2 * depth) + 1;
        long down = (first->rows - 1) / (LW_TOWER_ROWS - 2 * depth) + 1;
        int length = lw_tower_length(first->layers, across * down, depth, LW_TOWER_BLOCKS);
        lw_geometry geometry = {
            {(unsigned)across, (unsigned)down, (unsigned)((first->layers - 1) / length + 1)},
            {LW_TOWER_COLUMNS, LW_TOWER_ROWS / LW_TOWER_OWN_ROWS, 1},
            false,
            0};
        lw_device_plane even = first->from, odd = depth > 1 ? second->from : first->to;
        lw_tower_layout box = {even,
                               odd,
                               lw_whole_layers_of(first, even, reach),
                               lw_whole_layers_of(first, odd, reach),
                               (int)first->layers,
                               (int)first->rows,
                               (int)first->columns,
                               length,
                               0};
        auto kernel = lw_sweep_towers<depth, First, Second>;
        LW_START_KERNEL(kernel, geometry, lw_point_in<First>(first->point),
                        lw_point_in<Second>(second->point), box);
    }
};

#endif
