/* Taking one store out of a nest, however deep it stands. The nest then runs twice: once with only the store
 * and the loops around it, and once without the store. Each of the two is a slice. */
#ifndef LW_ANALYSES_LOOPS_SLICING_H
#define LW_ANALYSES_LOOPS_SLICING_H

#include "analyses/loops/loops.h"

typedef struct {
    const lw_stmt *store; /* null for a loop that is whole */
    bool is_alone;        /* the slice is the store's, and not the rest's */
} lw_slicing;

/* The stores that share the body of an inner loop with other statements, and need no scalar from any. */
lw_stmts lw_separable_stores(lw_arena *arena, const lw_loop *root);
/* Whether one slice of such a store may run whole before the other. The guards for that are appended. */
bool lw_slice_may_go_first(const lw_loop *root, lw_slicing first, lw_guards *guards);
/* The facts of a slice, whose statement is still the root's own; so are its children's. Its entry expressions
 * may be evaluated before `root`. Null if it cannot stand as a kernel beside the other. */
const lw_loop *lw_slice_of(const lw_loop *root, lw_slicing slicing);

lw_slicing lw_slicing_of(const lw_loop *loop);
bool lw_slicing_skips(lw_slicing slicing, const lw_stmt *stmt);

#endif
