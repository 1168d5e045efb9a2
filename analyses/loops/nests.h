/* Questions about a whole nest, for choosing how to map it. `root` must be counted, and "inner" loops are
 * those within it in the same function, or itself. Every expression and guard that comes back is an entry
 * expression of `root`. */
#ifndef LW_ANALYSES_LOOPS_NESTS_H
#define LW_ANALYSES_LOOPS_NESTS_H

#include "analyses/loops/loops.h"

const lw_scalar *lw_find_scalar(const lw_loop *loop, const lw_var *var); /* null if it has none */
size_t lw_count_varying_accesses(const lw_loop *loop);

/* A long no less than the trips of `inner` in any iteration of `root`, or null if the data decide them.
 * `*is_uniform` tells if it always makes just that many. */
const lw_expr *lw_most_trips(const lw_loop *root, const lw_loop *inner, bool *is_uniform);

typedef enum {
    LW_STRIDE_CONSTANT,  /* by a known number of bytes, which may be 0 */
    LW_STRIDE_ROW,       /* by an amount known only at run time, or to another row of a table */
    LW_STRIDE_IRREGULAR, /* as the data say */
} lw_stride_kind;

typedef struct {
    lw_stride_kind kind;
    int64_t bytes;
} lw_stride;

/* How one of root's accesses moves from one iteration of `inner` to the next. */
lw_stride lw_stride_along(const lw_loop *root, const lw_access *access, const lw_loop *inner);

/* Whether the nest may run on a grid of threads that never wait for each other. Each axis is a set of
 * loops, none within another. A thread runs the whole of `root` as written, but of each loop of an axis only
 * the iteration whose number is its coordinate on that axis. Code outside an axis's loops is thus repeated
 * by all threads along it, so it may assign only scalars. This one question covers collapsing, interchange
 * and fusion; `root` need not be on an axis, nor be parallel. The threads treat root's reductions, updates
 * and scratch arrays as its facts say if `root` is on an axis, and if not it must have none.
 * On success `*guards` holds all that must be checked, root's own guards included. */
bool lw_grid_is_legal(const lw_loop *root, const lw_loops *axes, size_t rank, lw_guards *guards);

/* Why that is not so. The reason has a witness if two threads are known to touch one element. */
lw_reason lw_why_not_grid(lw_arena *arena, const lw_loop *root, const lw_loops *axes, size_t rank);

/* Whether one thread may run the nest in order from its facts, whatever its verdict. They take it that what
 * the loop loads once stays as it is; the guards that make it so are appended to `*guards`. */
bool lw_one_thread_is_legal(const lw_loop *root, lw_guards *guards);

/* Whether `inner` is independent in every iteration of `root`, given guards that can be checked before
 * `root`. They are appended to `*guards`. Its reductions and updates are those in its own facts. */
bool lw_inner_is_independent(const lw_loop *root, const lw_loop *inner, lw_guards *guards);

/* Whether the statements of root's body before `index` may run for all iterations before any of the rest.
 * The guards that this needs are appended to `*guards`. */
bool lw_split_is_legal(const lw_loop *root, size_t index, lw_guards *guards);

/* The facts of a loop with root's header and only `count` statements of its body, from `first` on. Its entry
 * expressions may be evaluated before `root`, and its children are root's own. */
const lw_loop *lw_loop_piece(const lw_loop *root, size_t first, size_t count);

#endif
