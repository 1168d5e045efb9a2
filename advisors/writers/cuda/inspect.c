#include "advisors/writers/cuda/inspect.h"

bool lw_cu_is_node(const lw_expr *expr, const void *node)
{
    return expr == node;
}

bool lw_cu_is_variable(const lw_expr *expr, const void *var)
{
    return expr->kind == LW_EXPR_VAR && expr->var == var;
}

bool lw_cu_may_store(lw_program_facts *whole, const lw_expr *expr)
{
    return expr->kind == LW_EXPR_CALL ? lw_effects_of_expr(whole, expr)->writes->count > 0
                                      : lw_is_assignment(expr);
}

bool lw_cu_is_unsafe_division(const lw_expr *expr)
{
    if (expr->kind != LW_EXPR_BINARY || (expr->op != LW_OP_DIV && expr->op != LW_OP_MOD))
        return false;
    const lw_expr *divisor = lw_operand(expr, 1);
    return lw_is_integer(expr->type) && (divisor->kind != LW_EXPR_INT || divisor->integer <= 0);
}

const lw_var *lw_cu_variable_at(const lw_expr *place)
{
    if (place->kind == LW_EXPR_VAR || place->kind == LW_EXPR_LITERAL)
        return place->var;
    if (place->kind == LW_EXPR_MEMBER)
        return lw_cu_variable_at(place->operands.items[0]);
    if (place->kind != LW_EXPR_INDEX && place->kind != LW_EXPR_DEREF)
        return NULL;
    const lw_expr *pointer = place->operands.items[0];
    return pointer->kind == LW_EXPR_DECAY ? lw_cu_variable_at(pointer->operands.items[0]) : NULL;
}

typedef struct {
    const lw_stmt *subject;
    bool found;
} jump_search;

static bool find_jump(const lw_stmt *stmt, void *data)
{
    jump_search *s = data;
    s->found |= (stmt->kind == LW_STMT_CONTINUE || stmt->kind == LW_STMT_BREAK) && stmt->target &&
                stmt->target->id == s->subject->id;
    return !s->found;
}

bool lw_cu_jumps_to_end(const lw_stmt *loop)
{
    jump_search s = {loop, false};
    lw_walk_stmt(loop->body, &(lw_visitor){.stmt = find_jump, .data = &s});
    return s.found;
}

static bool find_label(const lw_stmt *stmt, void *data)
{
    jump_search *s = data;
    bool is_case = stmt->kind == LW_STMT_CASE || stmt->kind == LW_STMT_DEFAULT;
    if (stmt->id > s->subject->id)
        s->found |= stmt->kind == LW_STMT_LABEL || (is_case && stmt->target->id < s->subject->id);
    return !s->found;
}

bool lw_cu_may_be_jumped_over(const lw_stmt *stmt)
{
    const lw_stmt *scope = stmt->parent;
    while (scope && lw_is_label(scope))
        scope = scope->parent;
    jump_search s = {stmt, false};
    if (scope && scope->kind == LW_STMT_BLOCK)
        lw_walk_stmt(scope, &(lw_visitor){.stmt = find_label, .data = &s});
    return s.found;
}

const lw_array *lw_cu_array_of(const lw_loop *loop, const lw_var *root, bool is_storage)
{
    LW_EACH(array, loop->arrays)
        if ((*array)->root == root && (*array)->is_storage == is_storage && !(*array)->table)
            return *array;
    return NULL;
}

static bool may_vary(const lw_expr *expr, const void *data)
{
    const lw_loop *loop = data;
    if (expr->kind != LW_EXPR_VAR)
        return expr->kind == LW_EXPR_CALL || expr->kind == LW_EXPR_LITERAL ||
               expr->kind == LW_EXPR_STATEMENTS || lw_is_assignment(expr);
    const lw_var *var = expr->var;
    const lw_array *storage = lw_cu_array_of(loop, var, true);
    bool is_inside = var->function && (var->function != loop->stmt->function ||
                                       (var->declaration && var->declaration->id >= loop->stmt->id));
    return !var->id || is_inside || lw_find_scalar(loop, var) ||
           (storage && storage->is_written && lw_is_scalar(var->type));
}

bool lw_cu_is_steady(const lw_loop *loop, const lw_expr *expr)
{
    return !lw_any_in_expr(expr, may_vary, loop);
}
