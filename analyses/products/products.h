/* Matrix products, known by what a nest computes. With a thread for each row and column, one loop does
 * nothing that lasts but add up left(row, k) * right(column, k), and the nest never writes those elements.
 * All the sums can then be made beforehand, by tiles, and the rest of the nest may be anything at all. */
#ifndef LW_ANALYSES_PRODUCTS_PRODUCTS_H
#define LW_ANALYSES_PRODUCTS_PRODUCTS_H

#include "analyses/loops/loops.h"

/* Entry expressions of type long, in bytes: line `line` has its k-th item at
 * first + line * line_step + k * k_step, and each product of a batch is `batch_step` further on. */
typedef struct {
    const lw_expr *first, *line_step, *k_step, *batch_step;
} lw_steps;

/* One factor. Its lines are the product's rows if it is the left one, and otherwise the columns. */
typedef struct {
    const lw_array *array;
    lw_steps element; /* from the array's base, or if it has none from a row's pointer */
    lw_steps slot;    /* then: where that pointer is, from the base of its table */
    bool is_along_k;  /* its neighbours in memory seem to be those along k */
} lw_matrix;

/* A factor that is the same for every k. It may be evaluated just before the loop over k. */
typedef struct {
    const lw_expr *value;
    bool divides;
} lw_scale;

/* One of the things that each iteration adds. */
typedef struct {
    const lw_expr *node; /* in the update, where the sum over k of its values may take its place */
    lw_matrix left, right;
    const lw_type *element_type, *sum_type;
    LW_VEC(lw_scale) scales;
    bool is_negated;
    bool scales_load; /* from memory, which need not exist unless the product has terms */
} lw_summand;

/* Which columns a row has. In a lower triangle each row has one more, at its end, than the row before; in an
 * upper one it has one fewer, at its start. */
typedef enum { LW_RECTANGLE, LW_LOWER_TRIANGLE, LW_UPPER_TRIANGLE } lw_outline;

/* A loop that is on an axis. */
typedef struct {
    const lw_loop *loop;
    size_t axis;
    const lw_expr *trips; /* an entry expression of type long */
} lw_dimension;

typedef struct lw_product {
    lw_dimension rows, columns; /* the trips of the columns are those of the first row */
    lw_dimension batch; /* a product for each of its iterations; it has no loop if there is just one */
    lw_outline outline;
    const lw_loop *k_loop;
    const lw_expr *depth;  /* its trips, likewise */
    const lw_expr *target; /* the place that is added to */
    /* The loop over k; or the statement with `call`, if that is to a function which just returns the sum. */
    const lw_stmt *stmt;
    const lw_expr *call;
    LW_VEC(lw_summand) summands;
    lw_guards guards; /* beyond the grid's own */
} lw_product;

/* The product in a nest whose grid has these axes, or null. It holds if lw_grid_is_legal does. */
const lw_product *lw_find_product(lw_arena *arena, const lw_loop *root, const lw_loops *axes, size_t rank);

#endif
