/* What a .cu file with a matrix product includes, after lw_kernel.cuh. A nest and the heart of its port:
 *
 *     for (i = 0; i < m; i++)
 *         for (j = 0; j < n; j++)
 *             for (k = 0; k < p; k++)
 *                 c[i * n + j] += a[i * p + k] * b[k * n + j];
 *
 * In the launcher, before and after lw_ready:
 *
 *     lw_shape shape = {LW_RECTANGLE, m, n, p, 1};
 *     lw_matrix left = lw_matrix_in(a_data, {0, 8L * p, 8});
 *     lw_matrix right = lw_matrix_in(b_data, {0, 8, 8L * n});
 *     ...
 *     lw_sums<double> sums = lw_multiply<double, double, LW_ALONG_K, LW_ACROSS_K>(run, "f.c:9", shape, left,
 * right);
 *
 * In the kernel, where the loop over k stood:
 *
 *     double sum = lw_sum_at(sums, nth_i, nth_j);
 *     if (isfinite(sum))
 *         c[i * n + j] += sum;
 *     else
 *         for (k = 0; k < p; k++) ...
 *
 * So infinities and NaNs come out of the source's own arithmetic, and a product that was not made is all NaN.
 */
#ifndef LW_PRODUCT_CUH
#define LW_PRODUCT_CUH

#include "lw_tiles.cuh"

/* ---- Factors ---- */

inline lw_matrix lw_matrix_in(const lw_data *data, lw_steps element)
{
    return {data, element, false, {}};
}

inline lw_matrix lw_matrix_in_rows(const lw_data *table, lw_steps slot, lw_steps element)
{
    return {table, element, true, slot};
}

__host__ __device__ inline long lw_offset_of(lw_steps steps, long line, long k, long batch)
{
    return steps.first + batch * steps.batch_step + line * steps.line_step + k * steps.k_step;
}

/* Copies a factor whose rows lie apart into one block, with the same grain. The grid
 * has a layer for each product of a batch. */
template <class T, lw_grain Grain>
__global__ void lw_gather_rows(T *block, long runs, long length, const char *table, lw_steps slot,
                               lw_steps element)
{
    long batch = blockIdx.z;
    for (long run = lw_first_y(); run < runs; run += lw_step_y())
        for (long item = lw_first_x(); item < length; item += lw_step_x()) {
            long line = Grain == LW_ALONG_K ? run : item, k = Grain == LW_ALONG_K ? item : run;
            const char *row = *(const char *const *)(table + lw_offset_of(slot, line, k, batch));
            block[(batch * runs + run) * length + item] =
                *(const T *)(row + lw_offset_of(element, line, k, batch));
        }
}

/* `lines` lines, after the `skipped` ones. It has no `first` if the device is full. */
template <class T, lw_grain Grain>
lw_view lw_view_of(lw_run *run, const char *where, const lw_sheet &sheet, lw_matrix matrix, long skipped,
                   long lines)
{
    const char *base = (const char *)lw_device_base(matrix.data);
    lw_steps element = matrix.element, slot = matrix.slot;
    element.first += skipped * element.line_step;
    slot.first += skipped * slot.line_step;
    if (!matrix.has_rows)
        return {base + element.first, element.line_step, element.k_step, element.batch_step};

    long runs = Grain == LW_ALONG_K ? lines : sheet.depth, length = Grain == LW_ALONG_K ? sheet.depth : lines;
    long size = sizeof(T), whole = runs * length * size;
    T *block = (T *)lw_borrow(run, (size_t)(whole * sheet.batches));
    auto gather_rows = lw_gather_rows<T, Grain>;
    lw_geometry geometry = lw_grid(length, runs, 1);
    geometry.blocks[2] = (unsigned)sheet.batches;
    if (block)
        LW_LAUNCH(run, where, gather_rows, geometry, block, runs, length, base, slot, element);
    return Grain == LW_ALONG_K ? lw_view{(const char *)block, length * size, size, whole}
                               : lw_view{(const char *)block, size, length * size, whole};
}

/* ---- The sums ---- */

template <class Sum> struct lw_sums {
    lw_sheet sheet;
};

/* The arguments number the iterations of their loops. A thread that has no such iterations gets 0. */
template <class Sum>
__device__ inline Sum lw_sum_at(const lw_sums<Sum> &sums, long row, long column, long batch = 0)
{
    const lw_sheet &sheet = sums.sheet;
    if (!sheet.values)
        return (Sum)NAN;
    row -= sheet.skipped_rows;
    column += sheet.outline == LW_UPPER_TRIANGLE ? row : 0;
    long columns = sheet.outline == LW_LOWER_TRIANGLE ? sheet.first_columns + row : sheet.columns;
    if (row < 0 || row >= sheet.rows || column >= columns || batch >= sheet.batches)
        return 0;
    const Sum *part =
        (const Sum *)sheet.values + (batch * sheet.slices * sheet.rows + row) * sheet.pitch + column;
    Sum sum = *part;
#pragma unroll 1
    for (int slice = 1; slice < sheet.slices; slice++)
        sum += *(part += sheet.rows * sheet.pitch);
    return sum;
}

template <class Sum> __device__ inline bool lw_has_sums(const lw_sums<Sum> &sums)
{
    return sums.sheet.values != NULL;
}

/* ---- Making them ---- */

typedef void lw_tile_kernel(lw_sheet, lw_view, lw_view);

#if defined __CUDACC__ && !defined __CUDACC_RTC__ /* which has no launches */
inline lw_tile_power lw_prepare_tiles(lw_tile_kernel *kernel, int bytes)
{
    cudaFuncAttributes built;
    if (cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes) == cudaSuccess &&
        cudaFuncGetAttributes(&built, kernel) == cudaSuccess)
        return built.ptxVersion == 90 ? LW_TILES_BY_MATRIX_UNITS : LW_TILES_BY_THREADS;
    (void)cudaGetLastError();
    return LW_NO_TILES;
}

inline void lw_start_tiles(lw_tile_kernel *kernel, unsigned tiles, int bytes, lw_sheet sheet, lw_view left,
                           lw_view right)
{
    kernel<<<dim3(tiles, sheet.slices, sheet.batches), LW_TILE_THREADS, bytes>>>(sheet, left, right);
}
#else
inline lw_tile_power lw_prepare_tiles(lw_tile_kernel *, int)
{
    return LW_TILES_BY_THREADS;
}

inline void lw_start_tiles(lw_tile_kernel *kernel, unsigned tiles, int, lw_sheet sheet, lw_view left,
                           lw_view right)
{
    lw_geometry geometry = {
        {tiles, (unsigned)sheet.slices, (unsigned)sheet.batches}, {LW_TILE_THREADS, 1, 1}, false, 0};
    LW_START_KERNEL(kernel, geometry, sheet, left, right);
}
#endif

/* The factors hold T. The sums last until lw_end. */
template <class T, class Sum, lw_grain Left, lw_grain Right>
lw_sums<Sum> lw_multiply(lw_run *run, const char *where, lw_shape shape, lw_matrix left, lw_matrix right)
{
    lw_sheet sheet = lw_lay_out_product(run, shape, sizeof(Sum));
    if (!sheet.values)
        return {};
    lw_view rows = lw_view_of<T, Left>(run, where, sheet, left, sheet.skipped_rows, sheet.rows);
    lw_view columns = lw_view_of<T, Right>(run, where, sheet, right, 0, sheet.columns);
    if (!rows.first || !columns.first)
        return {};

    lw_tile_kernel *kernel = lw_tiled_product<T, Sum, Left, Right>;
    const int bytes = LW_TILE_STAGES * sizeof(lw_stage<T, Left, Right>);
    static const lw_tile_power power = lw_prepare_tiles(kernel, bytes);
    if (sizeof(T) == sizeof(Sum) &&
        lw_multiply_by_library(run, where, &sheet, rows, columns, sizeof(T), power))
        return {sheet};
    if (power == LW_NO_TILES)
        return {};
    lw_before_launch(run, where, "lw_tiled_product");
    lw_start_tiles(kernel, (unsigned)lw_count_tiles(&sheet), bytes, sheet, rows, columns);
    lw_after_launch(run);
    return {sheet};
}

#endif
