/* A loop's facts list the arrays that it may load from or store to. Its text may name others: in a branch
 * that no iteration takes, or only to compare an address or to subtract it. */
#include "advisors/writers/cuda/inspect.h"

#include "ir/tree.h"

typedef struct {
    lw_program_facts *whole;
    const lw_var *var;
    GHashTable *seen; /* functions, and the mentions that are plain accesses */
    bool found;
} search;

static void search_in(const lw_stmt *stmt, search *s);

static const lw_expr *root_of(const lw_expr *place)
{
    if (place->kind == LW_EXPR_MEMBER)
        return root_of(lw_operand(place, 0));
    bool is_element = place->kind == LW_EXPR_INDEX && lw_operand(place, 0)->kind == LW_EXPR_DECAY;
    return is_element ? root_of(lw_operand(lw_operand(place, 0), 0)) : place;
}

static void search_callees(const lw_expr *call, search *s)
{
    bool is_open = false;
    LW_EACH(function, *lw_callees(s->whole, call, &is_open))
        if (g_hash_table_add(s->seen, (void *)*function))
            search_in((*function)->body, s);
    s->found |= is_open;
}

static bool visit_expr(const lw_expr *expr, void *data)
{
    search *s = data;
    if (expr->kind == LW_EXPR_LOAD || expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP)
        g_hash_table_add(s->seen, (void *)root_of(lw_operand(expr, 0)));
    if (expr->kind == LW_EXPR_CALL)
        search_callees(expr, s);
    s->found |= expr->kind == LW_EXPR_VAR && expr->var == s->var && !g_hash_table_contains(s->seen, expr);
    return !s->found;
}

static bool note_label(const lw_stmt *stmt, void *found)
{
    *(bool *)found |= lw_is_label(stmt);
    return true;
}

static bool visit_stmt(const lw_stmt *stmt, void *data)
{
    search *s = data;
    int64_t test = 0;
    if (stmt->kind != LW_STMT_IF || !lw_is_integer(stmt->expr->type) ||
        !lw_constant_value(s->whole, stmt->expr, &test))
        return true;
    bool may_be_entered = false;
    lw_walk_stmt(test ? stmt->otherwise : stmt->body,
                 &(lw_visitor){.stmt = note_label, .data = &may_be_entered});
    if (!may_be_entered)
        search_in(test ? stmt->body : stmt->otherwise, s);
    return may_be_entered;
}

static void search_in(const lw_stmt *stmt, search *s)
{
    lw_walk_stmt(stmt, &(lw_visitor){visit_stmt, visit_expr, s});
}

bool lw_cu_may_use_address(lw_program_facts *whole, const lw_stmt *stmt, const lw_var *var)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    search s = {whole, var, seen, false};
    search_in(stmt, &s);
    return s.found;
}
