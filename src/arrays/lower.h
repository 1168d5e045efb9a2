/* A batch as a program in the IR, with a nest of loops for each task. Each array is a dense one of its own
 * shape, since a bare kernel takes its strides as arguments. Arrays that may overlap point into one object.
 */
#ifndef LW_ARRAYS_LOWER_H
#define LW_ARRAYS_LOWER_H

#include "arrays/engine.h"
#include "ir/ir.h"

typedef struct {
    const lw_program *program;
    lw_stmts statements; /* all but the declarations, which come first */
    GHashTable *tasks;   /* from each of them to its task's number */
    /* From each variable that no statement declares to its lw_bc_source. A total that outlasts its nest has
     * LW_BC_FROM_START, with its cell in `number`. */
    GHashTable *sources;
    lw_vars temporaries;
    lw_stmts serial; /* the nests whose outermost loop must keep its order */
    int cell_bytes;
} lw_bc_lowered;

lw_bc_lowered lw_bc_lower(lw_arena *arena, const lw_bc_outline *outline);
/* An initialiser that tells the analyses that nothing else points where a pointer of this type does. */
const lw_expr *lw_bc_own_memory(lw_arena *arena, const lw_type *pointer);

#endif
