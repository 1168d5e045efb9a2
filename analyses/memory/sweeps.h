/* A sweep of a stencil: a nest that fills a rectangle or a box of one array, each element from its neighbours
 * in another and from memory that the nest does not write. Its body may be run on any values of those
 * neighbours, and as often as one likes: it changes nothing else, and they decide no address and no loop. */
#ifndef LW_ANALYSES_MEMORY_SWEEPS_H
#define LW_ANALYSES_MEMORY_SWEEPS_H

#include "analyses/loops/loops.h"

enum { LW_FURTHEST_TAP = 2 };

/* Entry expressions of type long, in bytes: the element for the first point, the step to the next row, and in
 * a box to the next layer. */
typedef struct {
    const lw_array *array;
    const lw_expr *first, *pitch, *layer_pitch;
} lw_swept_array;

/* A place that is always so many layers, rows and columns from the point's own element. */
typedef struct {
    const lw_expr *place;
    int deep, down, across;
} lw_tap;

typedef struct lw_sweep {
    const lw_type *type; /* of the elements */
    size_t rank;
    size_t column_axis; /* along which they are neighbours in memory */
    size_t row_axis, layer_axis;
    lw_swept_array from, to;
    LW_VEC(lw_tap) taps; /* all the loads of `from` */
    int reach;
    bool has_corners; /* a tap is off both the row and the column */
    lw_exprs stores;  /* the places in `to`; each point stores to at least one */
    lw_guards guards; /* beyond the grid's own */
} lw_sweep;

/* The sweep that a nest with these axes is, or null. It holds if lw_grid_is_legal does. In a box it reaches
 * one element, and in other layers only those in line with the point. */
const lw_sweep *lw_find_sweep(lw_arena *arena, const lw_loop *root, const lw_loops *axes, size_t rank);

#endif
