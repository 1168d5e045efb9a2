/* One fused nest as a program of its own, and the kernel that the planner and a writer make of that. */
#ifndef LW_ARRAYS_WRITING_H
#define LW_ARRAYS_WRITING_H

#include "arrays/lower.h"

typedef struct {
    const lw_program *program;
    const lw_stmt *loop;
    LW_VEC(lw_bc_source) sources; /* of its variables. An array's strides follow it, and a total's cell. */
    GHashTable *numbers;          /* from each lw_var that has a source to one more than its place there */
} lw_bc_nest;

/* Its variables are named in the order of their use, so equal nests give equal programs. No two of its arrays
 * overlap where one is written, since neither recording nor fusion lets such a pair into one nest. */
lw_bc_nest lw_bc_isolate(lw_arena *arena, const lw_bc_lowered *batch, const lw_stmt *loop);
/* All that its kernel for one side depends on. */
const char *lw_bc_describe_nest(lw_arena *arena, const lw_bc_nest *nest, const lw_bc_outline *outline,
                                lw_bc_side side);
/* Not yet compiled. It is for the host if the device's planner finds no way to share out its iterations. */
lw_bc_kernel *lw_bc_write_kernel(lw_arena *keeper, const lw_bc_nest *nest, const lw_bc_outline *outline,
                                 lw_bc_side side, const char *name);

#endif
