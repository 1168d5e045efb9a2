/* Decides how a matrix product is made: by the nest's own loop, by the tiles of lw_tiles.cuh, or by cuBLAS.
 *
 * cuBLAS is a little faster than the tiles, and takes far longer to start than most products take. So it is
 * loaded only once the time that it would have saved covers that, and a port neither links nor needs it. */
#include "lw_products.h"

#include "device.h"
#include "geometry.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TILES_ON_EACH = 2, LEAST_SLICE_DEPTH = 64, MOST_BATCHES = 65535 };
/* Under LW_FORCE, a product with these many rows, columns and terms gets tiles, whether or not they pay. */
enum { FORCED_SIDE = 8, FORCED_DEPTH = 16 };

/* An H100's. The plain kernel is held back by its loads, or if it has few threads by the steps of each. */
static const double plain_rate = 2e12, plain_step_seconds = 100e-9;
static const double tile_step_seconds = 40e-9, tile_launch_seconds = 10e-6, seconds_per_sum = 6e-12;

/* Where CUDA has been told to load every kernel at once, it loads all of the library's. */
static const double library_startup_seconds = 0.15, eager_library_startup_seconds = 2.3;
/* Multiply-adds a second. cuBLAS's is an H100's, so a slower GPU waits longer than it need. */
static const double library_rate = 30e12;
/* For floats, and for doubles. */
static const double share_of_library_rate[][2] = {
    [LW_NO_TILES] = {0.1, 0.1}, [LW_TILES_BY_THREADS] = {0.75, 0.4}, [LW_TILES_BY_MATRIX_UNITS] = {1, 0.97}};

/* ---- The sheet ---- */

void *lw_borrow(lw_run *run, size_t size)
{
    lw_block block;
    if (!lw_take_block(&block, size, 0))
        return NULL;
    LW_APPEND(run->loans, block);
    return block.address;
}

/* Only the rows and columns that the original reaches may be read. */
static lw_sheet sheet_of(lw_shape shape)
{
    lw_sheet sheet = {.outline = shape.outline, .rows = shape.rows, .depth = shape.depth};
    if (shape.outline == LW_LOWER_TRIANGLE && shape.columns < 1) {
        sheet.skipped_rows = 1 - shape.columns;
        sheet.rows -= sheet.skipped_rows;
    }
    sheet.columns = sheet.first_columns = shape.columns + sheet.skipped_rows;
    if (shape.outline == LW_LOWER_TRIANGLE)
        sheet.columns += sheet.rows - 1;
    if (shape.outline == LW_UPPER_TRIANGLE)
        sheet.rows = LW_MIN(sheet.rows, sheet.columns);
    sheet.pitch = LW_ROUND_UP(sheet.columns, 4);
    return sheet;
}

long lw_count_tiles(const lw_sheet *sheet)
{
    return ((sheet->rows - 1) / LW_TILE_ROWS + 1) * ((sheet->columns - 1) / LW_TILE_COLUMNS + 1);
}

static double count_sums(const lw_sheet *sheet)
{
    return (double)sheet->rows * (double)sheet->columns * sheet->batches;
}

static double count_terms(const lw_sheet *sheet)
{
    return count_sums(sheet) * (double)sheet->depth;
}

static double part_within_outline(const lw_sheet *sheet)
{
    return sheet->outline == LW_RECTANGLE ? 1 : 1 - 0.5 * (double)(sheet->rows - 1) / (double)sheet->columns;
}

/* Where the tiles are too few to fill the device, several blocks share out the terms of each. */
static void slice(lw_sheet *sheet)
{
    long room = PROCESSORS * TILES_ON_EACH / sheet->batches / lw_count_tiles(sheet);
    long wanted = LW_MAX(LW_MIN(room, sheet->depth / LEAST_SLICE_DEPTH), 1);
    sheet->slice_depth = LW_ROUND_UP((sheet->depth - 1) / wanted + 1, LW_TILE_DEPTH);
    sheet->slices = (int)((sheet->depth - 1) / sheet->slice_depth + 1);
}

static bool tiles_pay(const lw_sheet *sheet)
{
    if (lw_set.products != LW_PRODUCTS_AS_THEY_PAY)
        return lw_set.products != LW_PRODUCTS_BY_LOOPS;
    if (lw_set.force && LW_MIN(sheet->rows, sheet->columns) >= FORCED_SIDE && sheet->depth >= FORCED_DEPTH)
        return true;
    double blocks = (double)lw_count_tiles(sheet) * sheet->slices * sheet->batches;
    double tiled = tile_launch_seconds + count_sums(sheet) * sheet->slices * seconds_per_sum +
                   LW_MAX(blocks / PROCESSORS, 1) * (double)sheet->slice_depth * tile_step_seconds;
    return tiled < LW_MAX(count_terms(sheet) / plain_rate, (double)sheet->depth * plain_step_seconds);
}

static bool is_within(long value, long most)
{
    return value >= 1 && value <= most;
}

lw_sheet lw_lay_out_product(lw_run *run, lw_shape shape, size_t sum_size)
{
    lw_sheet sheet = sheet_of(shape);
    if (lw_set.strict || !is_within(sheet.rows, INT_MAX / 2) || !is_within(sheet.columns, INT_MAX / 2) ||
        !is_within(sheet.depth, INT_MAX / 2) || !is_within(shape.batches, MOST_BATCHES))
        return sheet;
    sheet.batches = (int)shape.batches;
    slice(&sheet);
    if (!tiles_pay(&sheet))
        return sheet;
    sheet.values =
        lw_borrow(run, (size_t)(sheet.rows * sheet.pitch * sheet.slices * sheet.batches) * sum_size);
    if (sheet.values) {
        run->reorders = true;
        run->product_depth = LW_MAX(run->product_depth, sheet.depth);
        run->history->account->product_terms += count_terms(&sheet) * part_within_outline(&sheet);
        run->history->account->term_size = sum_size;
    }
    return sheet;
}

/* ---- cuBLAS, whose matrices go down their columns ---- */

/* cublasSgemm_v2 and cublasDgemm_v2. They return 0 for success. */
typedef int gemm(void *handle, int turns_a, int turns_b, int m, int n, int k, const void *alpha,
                 const void *a, int lda, const void *b, int ldb, const void *beta, void *c, int ldc);

static struct {
    bool was_tried;
    void *handle; /* null if it is absent */
    gemm *of_floats, *of_doubles;
} library;

static void open_library(void)
{
    static const char *const names[] = {"libcublas.so.13", "libcublas.so.12", "libcublas.so"};
    library.was_tried = true;
    void *file = NULL, *handle = NULL;
    for (size_t k = 0; !file && k < sizeof names / sizeof *names; k++)
        file = dlopen(names[k], RTLD_NOW);
    int (*create)(void **handle) = NULL;
    if (file) {
        *(void **)&create = dlsym(file, "cublasCreate_v2");
        *(void **)&library.of_floats = dlsym(file, "cublasSgemm_v2");
        *(void **)&library.of_doubles = dlsym(file, "cublasDgemm_v2");
    }
    if (create && library.of_floats && library.of_doubles && create(&handle) == 0)
        library.handle = handle;
    else if (lw_set.products == LW_PRODUCTS_BY_LIBRARY)
        fputs(
            "lw: cuBLAS could not be started, so products use the port's own tiles. If it is installed, add "
            "its folder to LD_LIBRARY_PATH.\n",
            stderr);
}

/* The tiles skip half of a triangle and share out a long sum, which a plain call of the library would not. */
static bool library_pays(const lw_sheet *sheet, size_t size, lw_tile_power power)
{
    static double missed;
    if (lw_set.products != LW_PRODUCTS_AS_THEY_PAY)
        return lw_set.products == LW_PRODUCTS_BY_LIBRARY;
    double part = part_within_outline(sheet);
    double gain =
        count_terms(sheet) / library_rate * (part / share_of_library_rate[power][size == sizeof(double)] - 1);
    if (gain <= 0 || sheet->slices > 1)
        return false;
    missed += gain;
    const char *loading = getenv("CUDA_MODULE_LOADING");
    bool is_eager = loading && strcmp(loading, "EAGER") == 0;
    return missed >= (is_eager ? eager_library_startup_seconds : library_startup_seconds);
}

typedef struct {
    bool is_along_k;
    int pitch; /* 0 if the library cannot take it */
} layout;

static layout layout_of(lw_view view, long lines, long depth, long size)
{
    bool is_along_k = view.k_step == size;
    long step = is_along_k ? view.line_step : view.k_step;
    bool is_plain = (is_along_k || view.line_step == size) && step % size == 0 && step / size <= INT_MAX &&
                    step / size >= (is_along_k ? depth : lines);
    return (layout){is_along_k, is_plain ? (int)(step / size) : 0};
}

bool lw_multiply_by_library(lw_run *run, const char *where, lw_sheet *sheet, lw_view left, lw_view right,
                            size_t size, lw_tile_power power)
{
    layout rows = layout_of(left, sheet->rows, sheet->depth, (long)size);
    layout columns = layout_of(right, sheet->columns, sheet->depth, (long)size);
    if (lw_device_is_emulated || sheet->batches > 1 || !rows.pitch || !columns.pitch ||
        !library_pays(sheet, size, power))
        return false;
    if (!library.was_tried)
        open_library();
    if (!library.handle)
        return false;

    static const float floats[] = {1, 0};
    static const double doubles[] = {1, 0};
    bool is_double = size == sizeof(double);
    const char *factors = is_double ? (const char *)doubles : (const char *)floats;
    lw_before_launch(run, where, "cublas_gemm");
    int status = (is_double ? library.of_doubles : library.of_floats)(
        library.handle, columns.is_along_k, !rows.is_along_k, (int)sheet->columns, (int)sheet->rows,
        (int)sheet->depth, factors, right.first, columns.pitch, left.first, rows.pitch, factors + size,
        sheet->values, (int)sheet->pitch);
    lw_after_launch(run);
    if (status == 0)
        sheet->slices = 1;
    return status == 0;
}
