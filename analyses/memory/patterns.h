/* Which bytes the iterations of a nest touch, as functions of their numbers. A port for several GPUs works
 * out from these what each rank must hold. They may take in more than is touched, and never less. */
#ifndef LW_ANALYSES_MEMORY_PATTERNS_H
#define LW_ANALYSES_MEMORY_PATTERNS_H

#include "analyses/loops/loops.h"

enum { LW_NO_AXIS = -1, LW_MOST_MOVES = 6 };

/* How one loop moves an access. All are entry expressions of type long, in bytes. */
typedef struct {
    int axis;
    const lw_expr *trips;
    const lw_expr *step; /* null if it is not fixed */
    /* Otherwise the least and the greatest offset in the iteration whose number the root's `counter` holds.
     */
    const lw_expr *least, *most;
} lw_move;

typedef struct {
    const lw_array *array;
    bool is_read, is_written;
    const lw_expr *low, *high; /* before any move; `high` is excluded */
    LW_VEC(lw_move) moves;
    /* If not null, there are no moves, and each integer that is read of this array moves it by `scale` times
     * as much. The array is then not written, or only added to. */
    const lw_array *indices;
    int64_t scale;
} lw_access_pattern;

typedef struct lw_access_patterns {
    LW_VEC(lw_access_pattern) patterns; /* an array has them for all its accesses, or for none */
    LW_VEC(const lw_array *) sources;   /* that the moves load from */
    const lw_array *lost;               /* one that is written, and has none; or null */
} lw_access_patterns;

/* `axes` are as in lw_grid_is_legal. An empty one is passed over, and the others' loops must always make the
 * same trips. */
lw_access_patterns lw_access_patterns_of(lw_arena *arena, const lw_loop *root, const lw_loops *axes,
                                         size_t rank);

#endif
