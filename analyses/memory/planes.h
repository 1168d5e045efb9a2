/* A rectangular nest of two or three loops, and how its addresses move with their counters. */
#ifndef LW_ANALYSES_MEMORY_PLANES_H
#define LW_ANALYSES_MEMORY_PLANES_H

#include "analyses/loops/model.h"

typedef struct {
    const lw_loop *root;
    lw_nest *nest;
    size_t rank;
    const lw_level *levels[3]; /* of the axes */
    const lw_level *inner;
    lw_needs needs;
} lw_plane_nest;

/* In bytes from the array's base. The terms can all be computed before the nest. */
typedef struct {
    const lw_array *array;
    const lw_term *first, *steps[3];
} lw_plane_motion;

/* False unless the axes are all the loops of the nest, each within the last, and each makes all of a fixed
 * number of trips. */
bool lw_read_plane_nest(const lw_loop *root, const lw_loops *axes, size_t rank, lw_plane_nest *plane);
/* False unless the touch is of a number, in the inner loop, and in an array with one base. */
bool lw_read_plane_motion(lw_plane_nest *plane, const lw_touch *touch, lw_plane_motion *motion);
/* Whether the touch's place means just that element, as one in a function that is called twice may not. */
bool lw_place_has_one_meaning(const lw_plane_nest *plane, const lw_touch *touch);
const lw_expr *lw_plane_value(const lw_plane_nest *plane, const lw_term *term); /* an entry expression */
/* The guards on which the motions that have been read rest. */
bool lw_finish_plane_nest(lw_plane_nest *plane, lw_guards *guards);

#endif
