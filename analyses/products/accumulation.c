#include "analyses/products/accumulation.h"

#include "ir/tree.h"

enum { MOST_ADDENDS = 4, MOST_FACTORS = 12 };

typedef struct {
    lw_arena *arena;
    const lw_loop *loop;
    lw_accumulation *result;
    int old_values; /* of the target, among what is added */
} reader;

static bool is_real(const lw_type *type)
{
    return type->kind == LW_TYPE_FLOAT && (type->size == sizeof(float) || type->size == sizeof(double));
}

static bool is_real_operation(const lw_expr *expr, lw_op op)
{
    return (expr->kind == LW_EXPR_BINARY || expr->kind == LW_EXPR_UNARY) && expr->op == op &&
           is_real(expr->type);
}

/* A value that is cut to a float would be summed uncut. */
static const lw_expr *without_widening(const lw_expr *expr)
{
    while (expr->kind == LW_EXPR_CAST && is_real(expr->type) && is_real(lw_operand(expr, 0)->type) &&
           expr->type->size >= lw_operand(expr, 0)->type->size)
        expr = lw_operand(expr, 0);
    return expr;
}

/* ---- Temporaries ---- */

typedef struct {
    const lw_var *var;
    const lw_stmt *current, *stmt;
    const lw_expr *value;
    int count;
} definitions;

static bool note_declaration(const lw_stmt *stmt, void *data)
{
    definitions *found = data;
    found->current = stmt;
    if (stmt == found->var->declaration && found->var->init) {
        found->stmt = stmt;
        found->value = found->var->init;
        found->count++;
    }
    return true;
}

static bool note_definition(const lw_expr *expr, void *data)
{
    definitions *found = data;
    if ((expr->kind != LW_EXPR_ASSIGN && expr->kind != LW_EXPR_STEP) ||
        lw_operand(expr, 0)->kind != LW_EXPR_VAR || lw_operand(expr, 0)->var != found->var)
        return true;
    bool is_plain = expr->kind == LW_EXPR_ASSIGN && expr->op == LW_OP_NONE &&
                    found->current->kind == LW_STMT_EXPR && found->current->expr == expr;
    found->stmt = found->current;
    found->value = is_plain ? lw_operand(expr, 1) : NULL;
    found->count++;
    return true;
}

/* The value of a variable that the loop sets just once, in each iteration and before `*at`, which becomes the
 * statement that sets it. Otherwise null. */
static const lw_expr *value_of(const lw_loop *loop, const lw_var *var, const lw_stmt **at)
{
    if (!lw_is_automatic(var) || var->address_taken || var->type->is_volatile)
        return NULL;
    definitions found = {.var = var};
    lw_walk_stmt(loop->stmt, &(lw_visitor){note_declaration, note_definition, &found});
    if (found.count != 1 || !found.value || found.stmt->parent->kind != LW_STMT_BLOCK ||
        !lw_stmt_contains(found.stmt->parent, *at))
        return NULL;
    if (found.stmt->id > (*at)->id || (found.stmt == *at && found.stmt->kind != LW_STMT_DECLARE))
        return NULL;
    *at = found.stmt;
    return found.value;
}

bool lw_is_set_within(const lw_loop *loop, const lw_var *var)
{
    LW_EACH(scalar, loop->scalars)
        if ((*scalar)->var == var)
            return true;
    for (const lw_stmt *stmt = var->declaration; stmt; stmt = stmt->parent)
        if (stmt->id == loop->stmt->id)
            return true;
    return false;
}

/* ---- Products and sums ---- */

static bool add_factors(const reader *r, lw_addend *addend, const lw_expr *expr, const lw_stmt *at, int depth)
{
    if (depth > MOST_FACTORS || addend->factors.count > MOST_FACTORS)
        return false;
    expr = without_widening(expr);
    if (is_real_operation(expr, LW_OP_NEGATE)) {
        addend->is_negated = !addend->is_negated;
        return add_factors(r, addend, lw_operand(expr, 0), at, depth + 1);
    }
    if (is_real_operation(expr, LW_OP_MUL))
        return add_factors(r, addend, lw_operand(expr, 0), at, depth + 1) &&
               add_factors(r, addend, lw_operand(expr, 1), at, depth + 1);
    if (is_real_operation(expr, LW_OP_DIV)) {
        LW_PUSH(r->arena, addend->factors, (lw_scale){lw_operand(expr, 1), true});
        return add_factors(r, addend, lw_operand(expr, 0), at, depth + 1);
    }
    bool is_variable = expr->kind == LW_EXPR_LOAD && lw_operand(expr, 0)->kind == LW_EXPR_VAR;
    const lw_expr *value = is_variable ? value_of(r->loop, lw_operand(expr, 0)->var, &at) : NULL;
    if (value)
        return add_factors(r, addend, value, at, depth + 1);
    LW_PUSH(r->arena, addend->factors, (lw_scale){expr, false});
    return is_real(expr->type);
}

static bool add_addends(reader *r, const lw_expr *expr, bool is_subtracted)
{
    expr = without_widening(expr);
    if (is_real_operation(expr, LW_OP_ADD) || is_real_operation(expr, LW_OP_SUB))
        return add_addends(r, lw_operand(expr, 0), is_subtracted) &&
               add_addends(r, lw_operand(expr, 1), is_subtracted != (expr->op == LW_OP_SUB));
    if (expr->kind == LW_EXPR_LOAD && lw_same_expr(lw_operand(expr, 0), r->result->target)) {
        r->old_values++;
        return !is_subtracted && !lw_has_assignment(expr);
    }
    r->result->subtracts |= is_subtracted;
    lw_addend addend = {.node = expr};
    if (!add_factors(r, &addend, expr, r->result->stmt, 0) || addend.factors.count < 2)
        return false;
    LW_PUSH(r->arena, r->result->addends, addend);
    return r->result->addends.count <= MOST_ADDENDS;
}

bool lw_read_accumulation(lw_arena *arena, const lw_loop *loop, const lw_stmt *stmt, lw_accumulation *result)
{
    const lw_expr *update = stmt->kind == LW_STMT_EXPR ? stmt->expr : NULL;
    if (!update || update->kind != LW_EXPR_ASSIGN || !is_real(update->type) ||
        (update->op != LW_OP_NONE && update->op != LW_OP_ADD && update->op != LW_OP_SUB))
        return false;
    *result = (lw_accumulation){.stmt = stmt, .target = lw_operand(update, 0)};
    reader r = {arena, loop, result, update->op != LW_OP_NONE};
    const lw_expr *value = lw_operand(update, 1);
    if (update->op == LW_OP_NONE && value->kind == LW_EXPR_CAST && is_real(lw_operand(value, 0)->type))
        value = lw_operand(value, 0); /* the rounding that `+=` makes too */
    result->subtracts = update->op == LW_OP_SUB;
    return add_addends(&r, value, false) && r.old_values == 1 && result->addends.count > 0;
}

/* ---- Functions ---- */

static bool is_zero(const lw_expr *expr)
{
    expr = lw_skip_casts(expr);
    return expr->kind == LW_EXPR_INT ? expr->integer == 0 : expr->kind == LW_EXPR_FLOAT && expr->real == 0;
}

static bool note_effect(const lw_expr *expr, void *found)
{
    *(bool *)found |= lw_has_effects(expr);
    return false;
}

const lw_stmt *lw_summing_loop_of(const lw_function *function, const lw_var **total)
{
    size_t count = function && function->body ? function->body->children.count : 0;
    if (count < 3)
        return NULL;
    const lw_stmt *const *body = function->body->children.items, *loop = body[count - 2];
    const lw_expr *result = body[count - 1]->kind == LW_STMT_RETURN ? body[count - 1]->expr : NULL;
    if (!result || result->kind != LW_EXPR_LOAD || lw_operand(result, 0)->kind != LW_EXPR_VAR ||
        loop->kind != LW_STMT_FOR)
        return NULL;
    *total = lw_operand(result, 0)->var;
    definitions start = {.var = *total};
    lw_walk_stmt(loop->init, &(lw_visitor){note_declaration, note_definition, &start});
    bool does_more = start.count > 0 || (*total)->address_taken || (*total)->storage != LW_STORAGE_LOCAL;
    for (size_t i = 0; i < count - 2; i++) {
        lw_walk_stmt(body[i], &(lw_visitor){note_declaration, note_definition, &start});
        if (body[i]->kind == LW_STMT_DECLARE)
            lw_walk_stmt(body[i], &(lw_visitor){.expr = note_effect, .data = &does_more});
        else
            does_more |= start.stmt != body[i];
    }
    return !does_more && start.count == 1 && start.value && is_zero(start.value) ? loop : NULL;
}

static bool count_returns(const lw_stmt *stmt, void *count)
{
    *(int *)count += stmt->kind == LW_STMT_RETURN;
    return true;
}

const lw_expr *lw_place_of_factor(const lw_expr *factor)
{
    const lw_function *callee = factor->kind == LW_EXPR_CALL ? lw_direct_callee(factor) : NULL;
    if (callee && callee->body && callee->body->children.count) {
        const lw_stmt *last = callee->body->children.items[callee->body->children.count - 1];
        int returns = 0;
        lw_walk_stmt(callee->body, &(lw_visitor){.stmt = count_returns, .data = &returns});
        if (last->kind == LW_STMT_RETURN && last->expr && returns == 1)
            factor = without_widening(last->expr);
    }
    return factor->kind == LW_EXPR_LOAD ? lw_operand(factor, 0) : NULL;
}
