/* Asking about IR nodes, walking them, and making new ones. */
#ifndef LW_IR_TREE_H
#define LW_IR_TREE_H

#include "ir/ir.h"

extern const lw_type lw_type_int, lw_type_long, lw_type_unsigned_long, lw_type_char, lw_type_double;

bool lw_same_type(const lw_type *a, const lw_type *b); /* ignoring qualifiers */
bool lw_is_integer(const lw_type *type);               /* _Bool too */
bool lw_is_scalar(const lw_type *type);                /* an integer, a real or a pointer */
bool lw_holds_pointers(const lw_type *type);           /* is one, or has one as an element or member */
const lw_type *lw_pointer_to(lw_arena *arena, const lw_type *target);

static inline const lw_expr *lw_operand(const lw_expr *expr, size_t index)
{
    return expr->operands.items[index];
}

bool lw_is_loop(const lw_stmt *stmt);
bool lw_is_label(const lw_stmt *stmt); /* a case and a default too */
bool lw_is_place(const lw_expr *expr);
bool lw_is_automatic(const lw_var *var); /* a local or a parameter */
/* Whether `inner` is `outer` or lies within it. */
bool lw_stmt_contains(const lw_stmt *outer, const lw_stmt *inner);
/* The function that a call names, or null if it goes through a pointer. */
const lw_function *lw_direct_callee(const lw_expr *call);
const lw_expr *lw_skip_casts(const lw_expr *expr);
/* Whether two trees are written alike. It says nothing of their values at different times. */
bool lw_same_expr(const lw_expr *a, const lw_expr *b);
/* The function's own variable that a name means just before a statement; null if it has none. */
const lw_var *lw_local_named(const lw_stmt *stmt, const char *name);

/* Visits parents before children, in source order, into initialisers and statement expressions but not into
 * called functions. A callback may be null. One that returns false skips that node's children. */
typedef struct {
    bool (*stmt)(const lw_stmt *stmt, void *data);
    bool (*expr)(const lw_expr *expr, void *data);
    void *data;
} lw_visitor;
void lw_walk_stmt(const lw_stmt *stmt, const lw_visitor *visitor); /* either root may be null */
void lw_walk_expr(const lw_expr *expr, const lw_visitor *visitor);

typedef bool lw_expr_test(const lw_expr *expr, const void *data);

/* Whether any node of the tree passes the test. The tree may be null. */
bool lw_any_in_expr(const lw_expr *expr, lw_expr_test *test, const void *data);
bool lw_any_in_stmt(const lw_stmt *stmt, lw_expr_test *test, const void *data);
bool lw_is_assignment(const lw_expr *expr);  /* ++ and -- too */
bool lw_has_assignment(const lw_expr *expr); /* anywhere in it; the expression may be null */
/* Whether it may matter how often the expression is evaluated. Any call counts. */
bool lw_has_effects(const lw_expr *expr);

/* New nodes, with no id and no origin. Operands are shared, not copied, and are not converted. */
lw_var *lw_make_var(lw_arena *arena, const char *name, const lw_type *type);
lw_expr *lw_make_expr(lw_arena *arena, lw_expr_kind kind, const lw_type *type, const lw_expr *first,
                      const lw_expr *second); /* the operands may be null */
const lw_expr *lw_make_long(lw_arena *arena, int64_t value);
const lw_expr *lw_make_place(lw_arena *arena, const lw_var *var);
const lw_expr *lw_make_load(lw_arena *arena, const lw_expr *place);
const lw_expr *lw_make_cast(lw_arena *arena, const lw_type *type, const lw_expr *value); /* if it differs */
/* Its type is int for a comparison or a logical operator, and otherwise that of `left`. */
const lw_expr *lw_make_binary(lw_arena *arena, lw_op op, const lw_expr *left, const lw_expr *right);
const lw_expr *lw_make_conditional(lw_arena *arena, const lw_expr *test, const lw_expr *yes,
                                   const lw_expr *no);
/* The same, where `test` picks the lesser (LW_OP_LT) or the greater (LW_OP_GT) of two longs. The node keeps
 * `op`, so that a printer need not write them twice. */
const lw_expr *lw_make_extreme(lw_arena *arena, lw_op op, const lw_expr *test, const lw_expr *yes,
                               const lw_expr *no);

#endif
