/* What a name means at a statement, and what may have happened to it before, or may happen after. */
#ifndef LW_ADVISORS_WRITERS_DIRECTIVES_SCOPES_H
#define LW_ADVISORS_WRITERS_DIRECTIVES_SCOPES_H

#include "advisors/plan.h"

/* Whether the variable's name means it just before `at`; likewise for each variable of an expression. One
 * that loopwright made is visible everywhere. */
bool lw_is_visible(const lw_var *var, const lw_stmt *at);
bool lw_can_write_expr(const lw_expr *expr, const lw_stmt *at);
/* Whether a macro's name stands for one operand, and for the same one all through the unit, just before `at`.
 */
bool lw_is_steady_macro(const char *name, const lw_stmt *at);

typedef enum { LW_WRITTEN_BEFORE, LW_WRITTEN_AFTER, LW_READ_AFTER } lw_event;
/* Whether that may happen to the object, anywhere in the program, before a run of `stmt` starts or after one
 * has ended. The object is not a local whose address is never taken. */
bool lw_may_happen(const lw_plan *plan, const lw_object *object, lw_event event, const lw_stmt *stmt);
/* Whether nothing changes the variable from the start of `stmt` to the end of the variable's life. */
bool lw_is_settled(const lw_plan *plan, const lw_var *var, const lw_stmt *stmt);
/* Whether no run of the program enters the function twice. */
bool lw_is_entered_once(const lw_plan *plan, const lw_function *function);
bool lw_is_reached_once(const lw_plan *plan, const lw_stmt *stmt); /* at most */
/* The first label of the function; null if it has none. */
const lw_stmt *lw_first_label(const lw_function *function);

#endif
