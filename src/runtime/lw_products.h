/* Matrix products, as far as the host is concerned. lw_product.cuh has the typed forms and an example.
 *
 * A product is the sums over k of left(row, k) * right(column, k). They are worked out into borrowed device
 * memory before the nest's own kernel runs, which then looks each one up in place of its loop over k. */
#ifndef LW_PRODUCTS_H
#define LW_PRODUCTS_H

#include "lw_launch.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Which columns a row has. In a lower triangle each row has one more, at its end, than the row before; in an
 * upper one it has one fewer, at its start. */
typedef enum { LW_RECTANGLE, LW_LOWER_TRIANGLE, LW_UPPER_TRIANGLE } lw_outline;

typedef struct {
    lw_outline outline;
    long rows, columns; /* the columns of the first row */
    long depth;         /* the terms of each sum */
    long batches;       /* the products, which all have this shape */
} lw_shape;

/* In bytes: line `line` has its k-th item at first + line * line_step + k * k_step, and each
 * product of a batch is `batch_step` further on. */
typedef struct {
    long first, line_step, k_step, batch_step;
} lw_steps;

/* One factor. Its lines are the product's rows if it is the left one, and otherwise the columns. */
typedef struct {
    const lw_data *data;
    lw_steps element;
    bool has_rows; /* `data` is a table, and each element's offset counts from the pointer at `slot` */
    lw_steps slot;
} lw_matrix;

/* A factor on the device. */
typedef struct {
    const char *first;
    long line_step, k_step, batch_step;
} lw_view;

/* The sums' layout. Each is the total of `slices` parts, which share out its terms. */
typedef struct {
    void *values; /* null if the nest's kernel is to run its own loop */
    lw_outline outline;
    long skipped_rows; /* that have no columns, and come before the `rows` */
    long rows, columns, first_columns;
    long pitch; /* from row to row, in sums */
    long depth, slice_depth;
    int slices, batches;
} lw_sheet;

enum { LW_TILE_ROWS = 128, LW_TILE_COLUMNS = 64, LW_TILE_DEPTH = 16 };

long lw_count_tiles(const lw_sheet *sheet); /* of one product */

/* How this GPU runs the tiles. It may have too little shared memory for them. */
typedef enum { LW_NO_TILES, LW_TILES_BY_THREADS, LW_TILES_BY_MATRIX_UNITS } lw_tile_power;

/* These come after lw_ready. The first gives no `values` if tiles would not pay, if the order of the sums
 * must stay, or if the device is full. */
lw_sheet lw_lay_out_product(lw_run *run, lw_shape shape, size_t sum_size);
/* Device memory that lasts until lw_end; null if there is none left. */
void *lw_borrow(lw_run *run, size_t size);
/* Has cuBLAS fill the sheet, if that pays and it can. The factors and the sums are reals of one size. */
bool lw_multiply_by_library(lw_run *run, const char *where, lw_sheet *sheet, lw_view left, lw_view right,
                            size_t size, lw_tile_power power);

#ifdef __cplusplus
}
#endif

#endif
