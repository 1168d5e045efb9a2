/* IR as text for people: short C for messages, and a dump of the whole tree. */
#ifndef LW_IR_PRINT_H
#define LW_IR_PRINT_H

#include "ir/ir.h"

const char *lw_op_text(lw_op op);
/* How tightly an expression's outermost operator binds in C: 1 for a comma, up to 16 for a name. */
int lw_precedence(const lw_expr *expr);
/* The expression as one would write it, with no implicit conversions and no needless parentheses. */
const char *lw_expr_text(lw_arena *arena, const lw_expr *expr);
/* A declaration of `name`, or with an empty name the type alone: "double (*a)[n]". */
const char *lw_type_text(lw_arena *arena, const lw_type *type, const char *name);
void lw_dump_program(const lw_program *program, GString *out);

#endif
