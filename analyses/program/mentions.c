/* Whether code names a variable, and whether it may change it. */
#include "analyses/program/program.h"

#include "ir/tree.h"

typedef struct {
    const lw_var *var;
    bool found;
} var_search;

static bool find_use(const lw_expr *expr, void *data)
{
    var_search *search = data;
    search->found |= expr->kind == LW_EXPR_VAR && expr->var == search->var;
    return !search->found;
}

bool lw_mentions(const lw_expr *expr, const lw_var *var)
{
    var_search search = {var, false};
    lw_walk_expr(expr, &(lw_visitor){.expr = find_use, .data = &search});
    return search.found;
}

bool lw_stmt_mentions(const lw_stmt *stmt, const lw_var *var)
{
    var_search search = {var, false};
    lw_walk_stmt(stmt, &(lw_visitor){.expr = find_use, .data = &search});
    return search.found;
}

const lw_var *lw_loaded_variable(const lw_expr *expr)
{
    return expr->kind == LW_EXPR_LOAD && lw_operand(expr, 0)->kind == LW_EXPR_VAR ? lw_operand(expr, 0)->var
                                                                                  : NULL;
}

static bool find_write(const lw_expr *expr, void *data)
{
    var_search *search = data;
    if (expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP || expr->kind == LW_EXPR_ADDRESS)
        search->found |= lw_named_var(lw_operand(expr, 0)) == search->var;
    return !search->found;
}

bool lw_may_reassign(const lw_stmt *stmt, const lw_var *var)
{
    var_search search = {var, false};
    lw_walk_stmt(stmt, &(lw_visitor){.expr = find_write, .data = &search});
    return search.found;
}

bool lw_may_assign(const lw_stmt *stmt, const lw_var *var)
{
    return (var->declaration && lw_stmt_contains(stmt, var->declaration)) || lw_may_reassign(stmt, var);
}

bool lw_may_change(lw_program_facts *facts, const lw_stmt *stmt, const lw_var *var)
{
    return lw_may_assign(stmt, var) ||
           lw_objects_may_include(lw_effects_of_stmt(facts, stmt)->writes, lw_object_of_var(facts, var));
}
