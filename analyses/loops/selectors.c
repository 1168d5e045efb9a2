/* Functions that return the larger or the smaller of their two arguments. Each is run twice, once for each
 * outcome of its one comparison, while following which argument each variable holds. */
#include "analyses/loops/matching.h"

#include "ir/tree.h"

enum { MOST_VARIABLES = 4 };

/* An argument is 1 or 2, and 0 stands for any other value. */
typedef struct {
    const lw_type *type;
    bool outcome;
    const lw_var *vars[MOST_VARIABLES];
    size_t holds[MOST_VARIABLES];
    size_t larger; /* if the comparison holds; 0 until it is met */
    bool has_returned, fails;
    size_t result;
} run;

static size_t *slot_of(run *r, const lw_var *var)
{
    size_t i = 0;
    while (i + 1 < MOST_VARIABLES && r->vars[i] && r->vars[i] != var)
        i++;
    r->fails |=
        (r->vars[i] && r->vars[i] != var) || !lw_is_automatic(var) || !lw_same_type(var->type, r->type);
    r->vars[i] = var;
    return &r->holds[i];
}

static bool decide(run *r, const lw_expr *test);

static size_t value_of(run *r, const lw_expr *expr)
{
    if (expr->kind == LW_EXPR_LOAD && lw_operand(expr, 0)->kind == LW_EXPR_VAR)
        return *slot_of(r, lw_operand(expr, 0)->var);
    if (expr->kind == LW_EXPR_CONDITIONAL)
        return value_of(r, lw_operand(expr, decide(r, lw_operand(expr, 0)) ? 1 : 2));
    if (expr->kind == LW_EXPR_ASSIGN && expr->op == LW_OP_NONE && lw_operand(expr, 0)->kind == LW_EXPR_VAR) {
        size_t value = value_of(r, lw_operand(expr, 1));
        return *slot_of(r, lw_operand(expr, 0)->var) = value;
    }
    r->fails = true;
    return 0;
}

static bool decide(run *r, const lw_expr *test)
{
    lw_ordering order;
    r->fails |= r->larger != 0 || !lw_read_ordering(test, &order);
    if (!r->fails) {
        size_t larger = value_of(r, order.larger);
        r->fails |= larger + value_of(r, order.smaller) != 3;
        r->larger = larger;
    }
    return r->outcome;
}

static void execute(run *r, const lw_stmt *stmt)
{
    if (!stmt || r->has_returned || r->fails)
        return;
    LW_EACH(child, stmt->children)
        execute(r, *child);
    LW_EACH(var, stmt->vars)
        *slot_of(r, *var) = (*var)->init ? value_of(r, (*var)->init) : 0;
    if (stmt->kind == LW_STMT_IF) {
        execute(r, decide(r, stmt->expr) ? stmt->body : stmt->otherwise);
    } else if (stmt->expr && (stmt->kind == LW_STMT_EXPR || stmt->kind == LW_STMT_RETURN)) {
        r->result = value_of(r, stmt->expr);
        r->has_returned = stmt->kind == LW_STMT_RETURN;
    } else {
        r->fails |=
            stmt->kind != LW_STMT_BLOCK && stmt->kind != LW_STMT_DECLARE && stmt->kind != LW_STMT_EMPTY;
    }
}

static run run_with(const lw_function *function, bool outcome)
{
    run r = {.type = function->type->target, .outcome = outcome};
    *slot_of(&r, function->parameters.items[0]) = 1;
    *slot_of(&r, function->parameters.items[1]) = 2;
    execute(&r, function->body);
    r.fails |= !r.has_returned || r.larger == 0;
    return r;
}

lw_selector lw_selector_of(const lw_function *function)
{
    const lw_library_function *library = lw_library_function_of(function);
    if (library && (g_str_has_prefix(library->name, "fmax") || g_str_has_prefix(library->name, "fmin")))
        return (lw_selector){g_str_has_prefix(library->name, "fmax") ? LW_COMBINE_MAX : LW_COMBINE_MIN, 0};
    if (!function || !function->body || function->parameters.count != 2)
        return (lw_selector){0};
    run holds = run_with(function, true), fails = run_with(function, false);
    if (holds.fails || fails.fails || holds.result + fails.result != 3)
        return (lw_selector){0};
    return (lw_selector){holds.result == holds.larger ? LW_COMBINE_MAX : LW_COMBINE_MIN, holds.result};
}
