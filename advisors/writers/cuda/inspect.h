/* Small questions about the code and the facts that the CUDA writer is given. */
#ifndef LW_ADVISORS_WRITERS_CUDA_INSPECT_H
#define LW_ADVISORS_WRITERS_CUDA_INSPECT_H

#include "analyses/loops/nests.h"
#include "ir/tree.h"

/* Two tests for lw_any_in_expr. */
bool lw_cu_is_node(const lw_expr *expr, const void *node);
bool lw_cu_is_variable(const lw_expr *expr, const void *var);

/* Whether the node is an assignment, or a call that may store outside its own variables. */
bool lw_cu_may_store(lw_program_facts *whole, const lw_expr *expr);
/* Whether the node is a division or a remainder of integers that may trap. */
bool lw_cu_is_unsafe_division(const lw_expr *expr);
/* The variable that a place is, or is a part of; null if a pointer leads to it. */
const lw_var *lw_cu_variable_at(const lw_expr *place);

/* Whether the body has a `continue` of this loop, or a `break` that its count of trips has put out of reach.
 */
bool lw_cu_jumps_to_end(const lw_stmt *loop);
/* Whether a goto or a switch may pass from before the statement to after it. */
bool lw_cu_may_be_jumped_over(const lw_stmt *stmt);

/* These are null if the loop has none. */
const lw_array *lw_cu_array_of(const lw_loop *loop, const lw_var *root, bool is_storage);

/* Whether an expression reads only variables that keep, all through the loop, the value from before it. */
bool lw_cu_is_steady(const lw_loop *loop, const lw_expr *expr);

/* In addresses.c. Whether the statement, or a function that it calls, may use the variable otherwise than to
 * load from it or store to it. */
bool lw_cu_may_use_address(lw_program_facts *whole, const lw_stmt *stmt, const lw_var *var);

#endif
