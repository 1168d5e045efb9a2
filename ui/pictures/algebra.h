/* Tidying an expression whose variables have been given values, so that a person can read it. */
#ifndef LW_UI_PICTURES_ALGEBRA_H
#define LW_UI_PICTURES_ALGEBRA_H

#include "analyses/program/program.h"

const lw_expr *lw_number_of_type(lw_arena *arena, const lw_type *type, int64_t value);
/* False for a null expression too. */
bool lw_is_number(const lw_expr *expr, int64_t *value);

/* A node like `model` with other operands, which are tidy themselves: (n - 1) + 1 becomes n, and *(x + 2)
 * becomes x[2]. Null if an operand is null, or the result is too long to be worth reading. */
const lw_expr *lw_rebuilt(lw_arena *arena, lw_program_facts *whole, const lw_expr *model, lw_exprs operands);

#endif
