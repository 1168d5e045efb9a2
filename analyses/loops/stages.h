/* Running a nest whose iterations depend on each other in stages. A "point" is one iteration of its innermost
 * loops of interest. The points of a stage share no element that one of them writes, and of two points that
 * do, the earlier is in the earlier stage, so every element sees its reads and writes in the source's order.
 * Only the root's reductions are regrouped. Expressions are entry expressions of the root, of type long. */
#ifndef LW_ANALYSES_LOOPS_STAGES_H
#define LW_ANALYSES_LOOPS_STAGES_H

#include "analyses/loops/loops.h"

enum { LW_MOST_STAGED_LOOPS = 2 };

/* A part of a row: a loop, each iteration of which takes a place, or statements that take one together. */
typedef struct {
    const lw_loop *loop; /* or null */
    size_t first, count; /* among the row's statements */
} lw_row_stretch;

/* One of the loops whose iterations go to different threads. Its trips are the same each time. */
typedef struct {
    const lw_loop *loop;
    int delay;            /* in waves: how many an iteration starts after the one before */
    const lw_expr *pivot; /* without waves: the number of the iteration that the others wait for */
} lw_staged_loop;

typedef struct {
    /* The root, and perhaps the one loop of its body that touches written memory. Statements that are in no
     * stretch, or beside that loop, only set scalars from what never changes, and every thread repeats them.
     */
    size_t rank;
    lw_staged_loop loops[LW_MOST_STAGED_LOOPS];

    /* Waves. A row is the body of the last of `loops`, and its places are numbered from 0 through all its
     * stretches. A point is in the wave that is its place plus each loop's delay times its iteration. */
    LW_VEC(lw_row_stretch) row;
    lw_loops row_loops;
    const lw_expr *most_places;

    /* With no row, each loop is cut into the iterations before its pivot, the pivot and those after it, and
     * the stages are the combinations of those parts, in the source's order. */
    const lw_expr *count; /* of the waves, or of those combinations */
    lw_guards guards;
} lw_stages;

static inline bool lw_are_waves(const lw_stages *stages)
{
    return stages && stages->row.count;
}

/* Each is null unless it is proven, and lives as long as the facts. `rank` is 1 or 2. */
const lw_stages *lw_waves_of(const lw_loop *root, size_t rank);
const lw_stages *lw_pivots_of(const lw_loop *root, size_t rank);

/* The statements of a loop's body, whether or not it has braces. */
lw_stmts lw_body_statements(const lw_loop *loop);

#endif
