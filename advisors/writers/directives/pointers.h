/* What can be said of a pointer's value at one place in the program, beyond what it may point to. A pointer
 * here is the value of a variable or of a member. */
#ifndef LW_ADVISORS_WRITERS_DIRECTIVES_POINTERS_H
#define LW_ADVISORS_WRITERS_DIRECTIVES_POINTERS_H

#include "advisors/writers/directives/scopes.h"

/* ---- lifetimes.c ---- */

/* Whether, just before `at`, the pointer has been given a value, or is null, and its block has not been
 * freed. A data clause uses it even where the program would not have. */
bool lw_is_usable(const lw_plan *plan, const lw_expr *pointer, const lw_stmt *at);
/* The same, but that it is not null merely because it has never been set. */
bool lw_has_been_set(const lw_plan *plan, const lw_expr *place, const lw_stmt *at);
bool lw_starts_as_zeros(const lw_object *object);
/* Whether one of the objects may be freed by the statement, or may have been before it. */
bool lw_may_free(const lw_plan *plan, const lw_objects *objects, const lw_stmt *stmt);
bool lw_may_have_been_freed(const lw_plan *plan, const lw_objects *objects, const lw_stmt *stmt);
/* Whether two places are one variable, or the same member of any two structs. */
bool lw_same_holder(const lw_expr *a, const lw_expr *b);

/* ---- owners.c ---- */

/* Whether two pointers, read at the same time, never start the same block, though they may trade places. */
bool lw_always_differ(const lw_plan *plan, const lw_expr *a, const lw_expr *b);
/* It takes allocations to succeed. */
bool lw_is_never_null(const lw_plan *plan, const lw_expr *pointer, const lw_stmt *at);

#endif
