/* The kernel that multiplies two matrices. A block makes one tile of the sums. It copies thin panels of both
 * factors to shared memory, a few steps ahead of their use, and each warp keeps a patch of the tile in
 * registers. On Hopper the warps use the matrix instruction for doubles, for floats too, which it multiplies
 * exactly. Elsewhere, and in the emulation, each thread makes the same sums by itself. */
#ifndef LW_TILES_CUH
#define LW_TILES_CUH

#include "lw_products.h"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
#define LW_USES_MATRIX_UNITS 1
#else
#define LW_USES_MATRIX_UNITS 0
#endif

#ifdef __CUDACC__
#define LW_SHARED_BY_LAUNCH(name, size) extern __shared__ __align__(16) char name[]
#define LW_UNWATCHED
#else
#define LW_SHARED_BY_LAUNCH(name, size) alignas(16) __shared__ char name[size]
/* The race check's calls would make the sums many times slower. */
#define LW_UNWATCHED __attribute__((no_sanitize_thread, flatten))
#endif

enum { LW_PATCH_ROWS = 32, LW_PATCH_COLUMNS = 64, LW_TILE_STAGES = 3, LW_TILES_AT_ONCE = 2 };
enum {
    LW_PATCHES_ACROSS = LW_TILE_COLUMNS / LW_PATCH_COLUMNS,
    LW_TILE_THREADS = LW_TILE_ROWS / LW_PATCH_ROWS * LW_PATCHES_ACROSS * LW_WARP,
    LW_TILES_IN_BAND = 8,
};

/* Which of a factor's elements are neighbours in memory. A wrong guess costs only time. */
enum lw_grain { LW_ALONG_K, LW_ACROSS_K };

/* ---- Copies to shared memory, which from Ampere on need no register and no wait ---- */

/* Copies `bytes` bytes, and fills the rest of `Size` with zeros. */
template <int Size> __device__ inline void lw_start_copy(void *to, const char *from, int bytes)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    unsigned place = (unsigned)__cvta_generic_to_shared(to);
    if (Size == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(place), "l"(from), "r"(bytes));
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(place), "l"(from), "n"(Size),
                     "r"(bytes));
#else
    for (int k = 0; k < Size / 4; k++)
        ((unsigned *)to)[k] = 4 * k < bytes ? ((const unsigned *)from)[k] : 0;
#endif
}

__device__ inline void lw_close_copies()
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/* Waits for the whole block's copies, but for the latest `Pending` groups. */
template <int Pending> __device__ inline void lw_await_copies()
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
    __syncthreads();
}

/* ---- Panels ---- */

/* LW_TILE_DEPTH terms of `Lines` lines. It keeps the factor's grain, so that a warp copies runs of
 * neighbours, and it is padded so that a warp's reads fall in different banks. */
template <class T, int Lines, lw_grain Grain> struct lw_panel {
    enum {
        RUNS = Grain == LW_ALONG_K ? Lines : (int)LW_TILE_DEPTH,
        LENGTH = Grain == LW_ALONG_K ? (int)LW_TILE_DEPTH : Lines,
        PADDING = Grain == LW_ALONG_K ? 4 : 32 / sizeof(T),
    };
    alignas(16) T items[RUNS][LENGTH + PADDING];

    __device__ T operator()(int line, int k) const
    {
        return Grain == LW_ALONG_K ? items[line][k] : items[k][line];
    }
};

/* One thread's part in filling panel after panel, `Width` elements to a copy. */
template <class T, int Lines, lw_grain Grain, int Width> struct lw_feed {
    typedef lw_panel<T, Lines, Grain> panel;
    enum { IN_RUN = panel::LENGTH / Width, RUNS_AT_ONCE = LW_TILE_THREADS / IN_RUN };

    const char *from;
    long run_step, panel_step;
    int lines;

    __device__ lw_feed(lw_view view, long first_line, long line_count, long first_k)
    {
        long item_step = Grain == LW_ALONG_K ? view.k_step : view.line_step;
        run_step = Grain == LW_ALONG_K ? view.line_step : view.k_step;
        panel_step = LW_TILE_DEPTH * view.k_step;
        from = view.first + blockIdx.z * view.batch_step + first_line * view.line_step +
               first_k * view.k_step + run() * run_step + item() * item_step;
        lines = line_count - first_line < Lines ? (int)(line_count - first_line) : Lines;
    }

    static __device__ int run()
    {
        return (int)(threadIdx.x / IN_RUN);
    }

    static __device__ int item()
    {
        return (int)(threadIdx.x % IN_RUN * Width);
    }

    /* `terms` are still to come. What lies beyond them, or beyond the last line, becomes zero. */
    __device__ void fill(panel &to, int terms)
    {
        int runs = (Grain == LW_ALONG_K ? lines : terms) - run();
        int items = (Grain == LW_ALONG_K ? terms : lines) - item();
        int bytes = (items < 0 ? 0 : items < Width ? items : Width) * (int)sizeof(T);
        const char *source = from;
#pragma unroll
        for (int r = 0; r < panel::RUNS; r += RUNS_AT_ONCE, source += RUNS_AT_ONCE * run_step)
            lw_start_copy<Width * sizeof(T)>(&to.items[run() + r][item()], source, r < runs ? bytes : 0);
        from += panel_step;
    }
};

/* Whether a factor may be copied 16 bytes at a time. */
template <class T, lw_grain Grain> __device__ inline bool lw_is_aligned(lw_view view)
{
    long item_step = Grain == LW_ALONG_K ? view.k_step : view.line_step;
    long run_step = Grain == LW_ALONG_K ? view.line_step : view.k_step;
    return item_step == (long)sizeof(T) && ((size_t)view.first | (size_t)run_step) % 16 == 0;
}

template <class T, lw_grain Left, lw_grain Right> struct lw_stage {
    lw_panel<T, LW_TILE_ROWS, Left> left;
    lw_panel<T, LW_TILE_COLUMNS, Right> right;
};

/* ---- A warp's patch ---- */

/* The matrix instruction sets the layout: of each square of 8 by 8 sums, a lane has two, side by side. */
template <class Sum> struct lw_patch {
    enum { DOWN = LW_PATCH_ROWS / 8, ACROSS = LW_PATCH_COLUMNS / 8 };
#if LW_USES_MATRIX_UNITS
    double sums[DOWN][ACROSS][2] = {};
#else
    Sum sums[DOWN][ACROSS][2] = {};
#endif
    const int top = (int)(threadIdx.x / LW_WARP / LW_PATCHES_ACROSS * LW_PATCH_ROWS);
    const int side = (int)(threadIdx.x / LW_WARP % LW_PATCHES_ACROSS * LW_PATCH_COLUMNS);
    const int quad = (int)(threadIdx.x % LW_WARP / 4), lane = (int)(threadIdx.x % 4);

    /* `add` adds one stage's terms. On the way it calls `fill`, and waits for the next stage. */
#if LW_USES_MATRIX_UNITS
    /* The factors of half a stage are read while the half before is multiplied. */
    struct half {
        double a[DOWN][2], b[ACROSS][2];
    } halves[2];
    static_assert(LW_TILE_DEPTH == 16, "the instruction takes 8 terms");

    template <class Stage> __device__ void read(const Stage &stage, int nth)
    {
#pragma unroll
        for (int q = 0; q < 2; q++) {
            int k = 8 * nth + 4 * q + lane;
#pragma unroll
            for (int r = 0; r < DOWN; r++)
                halves[nth].a[r][q] = stage.left(top + 8 * r + quad, k);
#pragma unroll
            for (int c = 0; c < ACROSS; c++)
                halves[nth].b[c][q] = stage.right(side + 8 * c + quad, k);
        }
    }

    __device__ void multiply(const half &from, int r)
    {
#pragma unroll
        for (int c = 0; c < ACROSS; c++)
            asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
                         "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                         : "+d"(sums[r][c][0]), "+d"(sums[r][c][1]), "+d"(sums[r + 1][c][0]),
                           "+d"(sums[r + 1][c][1])
                         : "d"(from.a[r][0]), "d"(from.a[r + 1][0]), "d"(from.a[r][1]), "d"(from.a[r + 1][1]),
                           "d"(from.b[c][0]), "d"(from.b[c][1]));
    }

    template <class Stage> __device__ void begin(const Stage &stage)
    {
        read(stage, 0);
    }

    template <class Stage, class Fill> __device__ void add(const Stage &stage, const Stage &next, Fill fill)
    {
        read(stage, 1);
#pragma unroll
        for (int r = 0; r < DOWN; r += 2) {
            multiply(halves[0], r);
            /* By now the matrix units have work, which hides the time that starting the copies takes. */
            if (r == 0)
                fill();
        }
        lw_await_copies<LW_TILE_STAGES - 2>();
        read(next, 0);
#pragma unroll
        for (int r = 0; r < DOWN; r += 2)
            multiply(halves[1], r);
    }
#else
    template <class Stage> __device__ void begin(const Stage &)
    {
    }

    template <class Stage, class Fill> __device__ void add(const Stage &stage, const Stage &, Fill fill)
    {
        fill();
        add(stage);
        lw_await_copies<LW_TILE_STAGES - 2>();
    }

    template <class Stage> LW_UNWATCHED __device__ void add(const Stage &stage)
    {
#pragma unroll 4
        for (int k = 0; k < LW_TILE_DEPTH; k++) {
            Sum b[ACROSS][2];
#pragma unroll
            for (int c = 0; c < 2 * ACROSS; c++)
                b[c / 2][c % 2] = stage.right(side + 8 * (c / 2) + 2 * lane + c % 2, k);
#pragma unroll
            for (int r = 0; r < DOWN; r++) {
                Sum a = stage.left(top + 8 * r + quad, k);
#pragma unroll
                for (int c = 0; c < 2 * ACROSS; c++)
                    sums[r][c / 2][c % 2] += a * b[c / 2][c % 2];
            }
        }
    }
#endif

    /* The pitch is even, so a pair never runs into the next row. */
    __device__ void store(Sum *tile, long pitch, long rows, long columns) const
    {
        struct alignas(2 * sizeof(Sum)) pair {
            Sum first, second;
        };
#pragma unroll
        for (int r = 0; r < DOWN; r++)
#pragma unroll
            for (int c = 0; c < ACROSS; c++) {
                int row = top + 8 * r + quad, column = side + 8 * c + 2 * lane;
                if (row < rows && column < columns)
                    *(pair *)&tile[row * pitch + column] = {(Sum)sums[r][c][0], (Sum)sums[r][c][1]};
            }
    }
};

/* ---- The kernel ---- */

struct lw_corner {
    long row, column;
};

/* Blocks that run together go down a band of a few tiles, and so find each other's panels in the cache. */
__device__ inline lw_corner lw_corner_of_tile(const lw_sheet &sheet)
{
    unsigned down = (unsigned)((sheet.rows + LW_TILE_ROWS - 1) / LW_TILE_ROWS);
    unsigned in_band = gridDim.x / down * LW_TILES_IN_BAND, place = blockIdx.x % in_band;
    unsigned top = blockIdx.x / in_band * LW_TILES_IN_BAND;
    unsigned height = down - top < LW_TILES_IN_BAND ? down - top : (unsigned)LW_TILES_IN_BAND;
    return {(long)(top + place % height) * LW_TILE_ROWS, (long)(place / height) * LW_TILE_COLUMNS};
}

__device__ inline bool lw_is_outside(const lw_sheet &sheet, lw_corner corner)
{
    if (sheet.outline == LW_LOWER_TRIANGLE)
        return corner.column >= sheet.first_columns + corner.row + LW_TILE_ROWS - 1;
    return sheet.outline == LW_UPPER_TRIANGLE && corner.column + LW_TILE_COLUMNS <= corner.row;
}

template <class T, lw_grain Left, lw_grain Right, int Width, class Patch>
__device__ inline void lw_add_panels(Patch &patch, const lw_sheet &sheet, lw_corner corner, lw_view left,
                                     lw_view right)
{
    LW_SHARED_BY_LAUNCH(lw_tile_memory, LW_TILE_STAGES * sizeof(lw_stage<T, Left, Right>));
    lw_stage<T, Left, Right> *stages = (lw_stage<T, Left, Right> *)lw_tile_memory;
    long first = blockIdx.y * sheet.slice_depth;
    int terms = (int)(sheet.depth - first < sheet.slice_depth ? sheet.depth - first : sheet.slice_depth);
    lw_feed<T, LW_TILE_ROWS, Left, Width> rows(left, corner.row, sheet.rows, first);
    lw_feed<T, LW_TILE_COLUMNS, Right, Width> columns(right, corner.column, sheet.columns, first);

    auto fill = [&](int stage, int done) {
        rows.fill(stages[stage].left, terms - done);
        columns.fill(stages[stage].right, terms - done);
        lw_close_copies();
    };
    int spare = 0;
#pragma unroll 1
    for (; spare < LW_TILE_STAGES - 1; spare++)
        fill(spare, spare * LW_TILE_DEPTH);
    auto after = [](int stage) { return stage + 1 == LW_TILE_STAGES ? 0 : stage + 1; };
    lw_await_copies<LW_TILE_STAGES - 2>();
    patch.begin(stages[0]);
#pragma unroll 1
    for (int done = 0; done < terms; done += LW_TILE_DEPTH) {
        int now = after(spare);
        patch.add(stages[now], stages[after(now)],
                  [&] { fill(spare, done + (LW_TILE_STAGES - 1) * LW_TILE_DEPTH); });
        spare = now;
    }
    lw_await_copies<0>();
}

/* The grid has a block for each tile along x, each slice along y and each product of a batch along z. */
template <class T, class Sum, lw_grain Left, lw_grain Right>
__global__ void __launch_bounds__(LW_TILE_THREADS, LW_TILES_AT_ONCE)
    lw_tiled_product(lw_sheet sheet, lw_view left, lw_view right)
{
    lw_corner corner = lw_corner_of_tile(sheet);
    if (lw_is_outside(sheet, corner))
        return;
    lw_patch<Sum> patch;
    if (lw_is_aligned<T, Left>(left) && lw_is_aligned<T, Right>(right))
        lw_add_panels<T, Left, Right, 16 / sizeof(T)>(patch, sheet, corner, left, right);
    else
        lw_add_panels<T, Left, Right, 1>(patch, sheet, corner, left, right);
    long part = (long)blockIdx.z * sheet.slices + blockIdx.y;
    patch.store((Sum *)sheet.values + (part * sheet.rows + corner.row) * sheet.pitch + corner.column,
                sheet.pitch, sheet.rows - corner.row, sheet.columns - corner.column);
}

#endif
