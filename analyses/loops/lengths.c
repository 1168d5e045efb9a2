/* The length of a variable-length array is fixed where its type is written. If its variables keep their
 * values for as long as that type is in scope, then it is the same size as the one in the loops' bounds. */
#include "analyses/loops/walk.h"

#include "ir/tree.h"

typedef struct {
    lw_program_facts *whole;
    const lw_function *function;
    const lw_expr *length;
    const lw_stmt *declaration; /* null for a parameter's type */
    bool is_found;
} scope;

static bool find_declaration(const lw_stmt *stmt, void *data)
{
    scope *s = data;
    if (stmt->parent && lw_exprs_hold(&stmt->lengths, s->length)) {
        s->declaration = stmt;
        s->is_found = true;
    }
    return !s->is_found;
}

static void find_scope(scope *s)
{
    LW_EACH(parameter, s->function->parameters)
        for (const lw_type *type = (*parameter)->type;
             type->kind == LW_TYPE_ARRAY || type->kind == LW_TYPE_POINTER; type = type->target)
            s->is_found |= type->variable_length == s->length;
    lw_walk_stmt(s->function->body, &(lw_visitor){.stmt = find_declaration, .data = s});
}

static bool may_change_within(const scope *s, const lw_var *var)
{
    const lw_stmt *around = s->declaration ? s->declaration->parent : s->function->body;
    if (!s->is_found || s->function->error || var->type->is_volatile)
        return true;
    if (!s->declaration || around->kind != LW_STMT_BLOCK)
        return lw_may_change(s->whole, around, var);
    LW_EACH(stmt, around->children)
        if ((*stmt)->id >= s->declaration->id && lw_may_change(s->whole, *stmt, var))
            return true;
    return false;
}

static bool is_lasting(const scope *s, const lw_expr *expr)
{
    const lw_var *var = lw_loaded_variable(expr);
    if (var)
        return (lw_is_automatic(var) && lw_is_never_reassigned(s->whole, var)) || !may_change_within(s, var);
    if (expr->kind != LW_EXPR_INT && expr->kind != LW_EXPR_CAST && expr->kind != LW_EXPR_BINARY)
        return false;
    LW_EACH(each, expr->operands)
        if (!is_lasting(s, *each))
            return false;
    return true;
}

bool lw_length_lasts(lw_loop_facts *facts, const lw_function *function, const lw_expr *length)
{
    void *known = NULL;
    if (g_hash_table_lookup_extended(facts->lasting_lengths, length, NULL, &known))
        return known != NULL;
    scope s = {facts->whole, function, .length = length};
    find_scope(&s);
    bool lasts = is_lasting(&s, length);
    g_hash_table_insert(facts->lasting_lengths, (void *)length, GINT_TO_POINTER(lasts));
    return lasts;
}
