#include "analyses/pairs/roots.h"

#include "analyses/pairs/follower.h"
#include "ir/tree.h"

#include <math.h>

enum { HIGHEST_POWER = 7 };

typedef struct {
    lw_arena *arena;
    const lw_pairs *pairs;
    const lw_stmt *stmt; /* that is in hand */
    lw_roots found;
    bool is_touchy;
} search;

static const lw_var *plain_variable(const lw_expr *place)
{
    return place->kind == LW_EXPR_VAR && lw_is_automatic(place->var) && !place->var->address_taken
               ? place->var
               : NULL;
}

static bool calls(const lw_expr *expr, const char *name)
{
    const lw_function *callee = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    const lw_library_function *library = callee ? lw_library_function_of(callee) : NULL;
    return library && g_str_equal(library->name, name);
}

/* ---- A variable that holds a root ---- */

typedef struct {
    const lw_var *var;
    int settings;
} count;

static bool count_setting(const lw_expr *expr, void *data)
{
    count *tally = data;
    tally->settings += (expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP) &&
                       lw_named_var(lw_operand(expr, 0)) == tally->var;
    return true;
}

static int settings_in(const lw_stmt *stmt, const lw_var *var)
{
    count tally = {var, 0};
    lw_walk_stmt(stmt, &(lw_visitor){.expr = count_setting, .data = &tally});
    return tally.settings;
}

/* What the statement sets the variable to, if it does nothing else to it; or null. */
static const lw_expr *value_given(const lw_stmt *stmt, const lw_var *var)
{
    if (var->declaration == stmt)
        return settings_in(stmt, var) ? NULL : var->init;
    const lw_expr *write = stmt->kind == LW_STMT_EXPR ? stmt->expr : NULL;
    bool is_plain = write && write->kind == LW_EXPR_ASSIGN && write->op == LW_OP_NONE &&
                    lw_named_var(lw_operand(write, 0)) == var && settings_in(stmt, var) == 1;
    return is_plain ? lw_operand(write, 1) : NULL;
}

/* A block's statements, from one of them on. */
typedef struct {
    const lw_stmts *block;
    size_t first;
} stretch;

static bool is_set_in(stretch rest, const lw_var *var)
{
    for (size_t i = rest.first; i < rest.block->count; i++)
        if (settings_in(rest.block->items[i], var))
            return true;
    return false;
}

static bool keeps_its_value(const search *state, const lw_expr *expr, stretch rest)
{
    const lw_var *var = expr->kind == LW_EXPR_LOAD ? plain_variable(lw_operand(expr, 0)) : NULL;
    if (var)
        return !is_set_in(rest, var);
    if (expr->kind == LW_EXPR_LOAD && !g_hash_table_contains(state->pairs->steady_loads, expr))
        return false;
    LW_EACH(operand, expr->operands)
        if (!keeps_its_value(state, *operand, rest))
            return false;
    return expr->kind != LW_EXPR_STATEMENTS && (expr->kind != LW_EXPR_CALL || calls(expr, "pow"));
}

/* The `r2` of an earlier `r = sqrt(r2)` in a block around the statement, if neither changes from there on. */
static const lw_expr *square_held_by(const search *state, const lw_var *var)
{
    for (const lw_stmt *within = state->stmt; within != state->pairs->inner->stmt->body;
         within = within->parent) {
        const lw_stmts *block = &within->parent->children;
        for (size_t i = 0; i < block->count && block->items[i] != within; i++) {
            const lw_expr *value = value_given(block->items[i], var);
            if (value && calls(value, "sqrt") && !is_set_in((stretch){block, i + 1}, var) &&
                !lw_sets_anything(state->pairs->whole, value) &&
                keeps_its_value(state, lw_operand(value, 1), (stretch){block, i}))
                return lw_operand(value, 1);
        }
    }
    return NULL;
}

/* ---- Divisors ---- */

/* NaN unless it is a call of pow with a constant exponent. */
static double exponent_of(const lw_expr *expr)
{
    return calls(expr, "pow") ? lw_real_constant(lw_operand(expr, 2)) : NAN;
}

/* Multiplies the root so far by a power of a factor. False if that is no power of the same root. */
static bool add_factor(const search *state, const lw_expr *factor, double times, lw_root *root,
                       bool *is_rooted)
{
    if (factor->kind == LW_EXPR_BINARY && factor->op == LW_OP_MUL && times == floor(times))
        return add_factor(state, lw_operand(factor, 0), times, root, is_rooted) &&
               add_factor(state, lw_operand(factor, 1), times, root, is_rooted);
    if (exponent_of(factor) > 0 && times == floor(times))
        return add_factor(state, lw_operand(factor, 1), times * exponent_of(factor), root, is_rooted);
    const lw_var *var = factor->kind == LW_EXPR_LOAD ? plain_variable(lw_operand(factor, 0)) : NULL;
    const lw_expr *square = calls(factor, "sqrt") ? lw_operand(factor, 1)
                            : var                 ? square_held_by(state, var)
                                                  : NULL;
    double power = square ? times : 2 * times;
    if (power != floor(power) || power > HIGHEST_POWER)
        return false;
    *is_rooted |= square || times != floor(times);
    square = square ? square : factor;
    root->square = root->square ? root->square : square;
    root->power += (int)power;
    return lw_same_expr(root->square, square);
}

static bool is_quotient(const search *state, const lw_expr *expr, lw_root *root)
{
    bool divides = expr->kind == LW_EXPR_BINARY && expr->op == LW_OP_DIV, is_rooted = false;
    *root = (lw_root){.quotient = expr, .dividend = divides ? lw_operand(expr, 0) : NULL};
    return (divides || exponent_of(expr) < 0) && lw_same_type(expr->type, &lw_type_double) &&
           add_factor(state, lw_operand(expr, 1), divides ? 1 : -exponent_of(expr), root, &is_rooted) &&
           is_rooted && root->power <= HIGHEST_POWER && !lw_sets_anything(state->pairs->whole, expr);
}

static bool may_turn_on_a_bit(const lw_expr *expr)
{
    if (expr->kind == LW_EXPR_CALL)
        return true;
    bool tests = expr->kind == LW_EXPR_CAST || (expr->kind == LW_EXPR_BINARY && expr->op >= LW_OP_LT);
    return tests && lw_is_integer(expr->type) && lw_operand(expr, 0)->type->kind == LW_TYPE_FLOAT;
}

/* In the order of evaluation. What stands within a divisor comes to no more than the root. */
static void note_quotients(search *state, const lw_expr *expr)
{
    lw_root root;
    if (!is_quotient(state, expr, &root)) {
        LW_EACH(operand, expr->operands)
            note_quotients(state, *operand);
        state->is_touchy |=
            expr->kind == LW_EXPR_STATEMENTS || (state->found.count && may_turn_on_a_bit(expr));
        return;
    }
    if (root.dividend)
        note_quotients(state, root.dividend);
    LW_PUSH(state->arena, state->found, root);
}

static bool note_statement(const lw_stmt *stmt, void *data)
{
    search *state = data;
    state->stmt = stmt;
    lw_exprs own = lw_own_exprs(state->arena, stmt);
    LW_EACH(expr, own)
        note_quotients(state, *expr);
    return true;
}

lw_roots lw_find_roots(lw_arena *arena, const lw_pairs *pairs)
{
    search state = {.arena = arena, .pairs = pairs};
    lw_walk_stmt(pairs->inner->stmt->body, &(lw_visitor){.stmt = note_statement, .data = &state});
    return state.is_touchy ? (lw_roots){0} : state.found;
}
