#include "analyses/pairs/radii.h"

#include "analyses/pairs/meanings.h"
#include "analyses/program/program.h"
#include "ir/tree.h"

typedef struct {
    lw_arena *arena;
    lw_reach *reach;
    const lw_expr *own, *other; /* the particles' numbers, as far as they have been met */
} radius_search;

/* Whether the node does not fall as its operands, none of which is negative, grow. */
static bool grows_with_operands(const lw_expr *expr)
{
    const lw_expr *last = lw_operand(expr, expr->operands.count - 1);
    if (expr->type->kind != LW_TYPE_FLOAT || last->type->kind != LW_TYPE_FLOAT)
        return false;
    if (expr->kind == LW_EXPR_CALL) {
        const char *name = lw_library_function_of(lw_direct_callee(expr))->name;
        return g_str_has_prefix(name, "sqrt") || g_str_has_prefix(name, "fmin") ||
               g_str_has_prefix(name, "fmax") ||
               (g_str_has_prefix(name, "pow") && lw_real_constant(last) > 0);
    }
    return expr->kind == LW_EXPR_CAST ||
           (expr->kind == LW_EXPR_BINARY && (expr->op == LW_OP_ADD || expr->op == LW_OP_MUL ||
                                             (expr->op == LW_OP_DIV && !lw_indices_in(last))));
}

static bool take_parts(radius_search *search, const lw_expr *expr)
{
    unsigned varies = lw_indices_in(expr);
    search->reach->is_single |= expr->type->kind == LW_TYPE_FLOAT && expr->type->size < lw_type_double.size;
    if (!varies) {
        if (expr->kind != LW_EXPR_FUNCTION && !(lw_real_constant(expr) >= 0))
            search->reach->sizes = lw_with_formula(search->arena, search->reach->sizes, expr);
        return true;
    }
    if (varies != (LW_BY_OWN | LW_BY_OTHER)) {
        const lw_expr **known = varies == LW_BY_OWN ? &search->own : &search->other;
        *known = *known ? *known : expr;
        return lw_same_expr(*known, expr);
    }
    LW_EACH(operand, expr->operands)
        if (!grows_with_operands(expr) || !take_parts(search, *operand))
            return false;
    return true;
}

/* The formula for two particles that both have this number. */
static const lw_expr *for_twins(lw_arena *arena, const lw_expr *expr, const lw_expr *number)
{
    unsigned varies = lw_indices_in(expr);
    if (varies != (LW_BY_OWN | LW_BY_OTHER))
        return varies ? lw_make_cast(arena, expr->type, number) : expr;
    lw_expr *copy = LW_NEW(arena, lw_expr);
    *copy = *expr;
    copy->operands = (lw_exprs){0};
    LW_EACH(operand, expr->operands)
        LW_PUSH(arena, copy->operands, for_twins(arena, *operand, number));
    return copy;
}

/* A factor that is finite only if the number is not negative, nor a NaN. */
static const lw_expr *sign_test(lw_arena *arena, const lw_expr *number)
{
    const lw_expr *one = lw_make_cast(arena, &lw_type_double, lw_make_long(arena, 1));
    const lw_expr *holds =
        lw_make_binary(arena, LW_OP_GE, number, lw_make_cast(arena, number->type, lw_make_long(arena, 0)));
    return lw_make_binary(arena, LW_OP_DIV, one, lw_make_cast(arena, &lw_type_double, holds));
}

bool lw_take_radius(lw_arena *arena, lw_reach *reach, const lw_expr *formula, bool is_limit)
{
    radius_search search = {arena, reach, NULL, NULL};
    if (!take_parts(&search, formula))
        return false;
    for (int side = 0; side < 2; side++) {
        const lw_expr *number = side ? search.other : search.own;
        lw_exprs *factors = side ? &reach->other_factors : &reach->own_factors;
        lw_exprs *radii = side ? &reach->other_radii : &reach->own_radii;
        if (number)
            *factors = lw_with_formula(arena, *factors, sign_test(arena, number));
        if (number && is_limit)
            *radii = lw_with_formula(arena, *radii, for_twins(arena, formula, number));
    }
    return true;
}
