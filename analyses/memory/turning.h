/* Loads that run along a grid's second axis, as a[j][i] does beside b[i][j]. Every point makes them and the
 * nest never writes their array, so a block may fetch a tile of them beforehand, in the order that suits
 * memory. */
#ifndef LW_ANALYSES_MEMORY_TURNING_H
#define LW_ANALYSES_MEMORY_TURNING_H

#include "analyses/loops/loops.h"

typedef struct {
    const lw_array *array;
    const lw_type *type;
    lw_exprs places; /* that all mean this element */
    /* Entry expressions of type long, in bytes: the first point's element, and the step along the first axis.
     */
    const lw_expr *first, *step;
} lw_turned_load;

typedef struct lw_turning {
    LW_VEC(lw_turned_load) loads;
    lw_guards guards; /* beyond the grid's own */
} lw_turning;

/* Null if a nest with these axes has no such load. */
const lw_turning *lw_find_turning(lw_arena *arena, const lw_loop *root, const lw_loops *axes, size_t rank);

#endif
