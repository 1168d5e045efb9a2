/* Terms back to IR: the entry expressions that a port evaluates, and the text that the user reads. */
#ifndef LW_ANALYSES_LOOPS_ENTRY_H
#define LW_ANALYSES_LOOPS_ENTRY_H

#include "analyses/loops/terms.h"

/* Whether the term is invariant and made only of what the code before the loop can compute. */
bool lw_is_computable(const lw_term *term);

/* An expression of `type`, or null if the term is not computable. If `counter` is not null, the term may
 * also mention the outermost counter, which is read from it. */
const lw_expr *lw_entry_value(lw_arena *arena, const lw_term *term, const lw_type *type,
                              const lw_var *counter);
/* The place of `type` at an address, spelt with members and subscripts where the types allow. */
const lw_expr *lw_entry_place(lw_arena *arena, const lw_term *address, const lw_type *type);

#endif
