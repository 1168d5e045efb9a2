/* Macros that name their two arguments before they choose one, so that each is evaluated once:
 * `(t1 = (a), t2 = (b), t1 > t2 ? t1 : t2)`, and `({ T _a = (a), _b = (b); _a > _b ? _a : _b; })`. Such a
 * choice is as good as a call, as long as nothing else ever reads the names. */
#include "analyses/loops/matching.h"

#include "ir/tree.h"

typedef struct {
    lw_named_choice found;
    size_t count;
} reading;

static bool add_name(reading *r, const lw_var *name, const lw_expr *value)
{
    if (r->count == 2 || !value || !lw_is_scalar(name->type) || name->type->is_volatile)
        return false;
    r->found.names[r->count] = name;
    r->found.values[r->count++] = value;
    return true;
}

static bool is_sequence(const lw_expr *expr)
{
    return expr->kind == LW_EXPR_BINARY && expr->op == LW_OP_COMMA;
}

static bool read_assignments(reading *r, const lw_expr *expr)
{
    if (is_sequence(expr))
        return read_assignments(r, lw_operand(expr, 0)) && read_assignments(r, lw_operand(expr, 1));
    return expr->kind == LW_EXPR_ASSIGN && expr->op == LW_OP_NONE &&
           lw_operand(expr, 0)->kind == LW_EXPR_VAR && !lw_operand(expr, 0)->var->address_taken &&
           add_name(r, lw_operand(expr, 0)->var, lw_operand(expr, 1));
}

static bool read_declarations(reading *r, const lw_stmts *body)
{
    for (size_t i = 0; i + 1 < body->count; i++) {
        if (body->items[i]->kind != LW_STMT_DECLARE)
            return false;
        LW_EACH(var, body->items[i]->vars)
            if (!lw_is_automatic(*var) || !add_name(r, *var, (*var)->init))
                return false;
    }
    return r->count > 0 && body->items[body->count - 1]->kind == LW_STMT_EXPR;
}

/* 1 or 2, or 0 if it is not just a name's value. */
static size_t number_of(const lw_named_choice *choice, const lw_expr *expr)
{
    const lw_var *var = lw_loaded_variable(lw_skip_widening(expr));
    return var == choice->names[0] ? 1 : var == choice->names[1] ? 2 : 0;
}

/* Goes by the shape alone. */
static bool read_choice(const lw_expr *expr, lw_named_choice *found)
{
    reading r = {0};
    if (is_sequence(expr) && read_assignments(&r, lw_operand(expr, 0)))
        r.found.choice = lw_operand(expr, 1);
    else if (expr->kind == LW_EXPR_STATEMENTS && read_declarations(&r, &expr->body->children))
        r.found.choice = expr->body->children.items[expr->body->children.count - 1]->expr;
    const lw_expr *choice = r.found.choice;
    if (r.count != 2 || !choice || choice->kind != LW_EXPR_CONDITIONAL)
        return false;
    *found = r.found;
    found->selector.combine = lw_extreme_of_choice(choice);
    found->selector.must_win = number_of(found, lw_operand(choice, 1));
    return found->selector.combine && found->selector.must_win + number_of(found, lw_operand(choice, 2)) == 3;
}

/* A macro of the first kind within its own second argument overwrites the first. */
static bool read_intact_choice(lw_update_table *table, const lw_expr *expr, lw_named_choice *found)
{
    return read_choice(expr, found) && !lw_mentions(found->values[1], found->names[0]) &&
           !lw_objects_may_include(lw_effects_of_expr(table->whole, found->values[1])->writes,
                                   lw_object_of_var(table->whole, found->names[0]));
}

typedef struct {
    lw_update_table *table;
    const lw_var *name;
    bool is_used; /* outside any intact choice */
} use_search;

static bool find_use(const lw_expr *expr, void *data)
{
    use_search *search = data;
    lw_named_choice other;
    search->is_used |= expr->kind == LW_EXPR_VAR && expr->var == search->name;
    if (!read_intact_choice(search->table, expr, &other))
        return true;
    for (size_t i = 0; i < 2; i++)
        lw_walk_expr(other.values[i], &(lw_visitor){.expr = find_use, .data = search});
    return false;
}

static bool serves_only_choices(lw_update_table *table, const lw_var *name)
{
    void *known = NULL;
    if (g_hash_table_lookup_extended(table->names, name, NULL, &known))
        return known != NULL;
    use_search search = {table, name, name->storage == LW_STORAGE_GLOBAL && !table->program->is_whole};
    lw_visitor visitor = {.expr = find_use, .data = &search};
    if (name->function)
        lw_walk_stmt(name->function->body, &visitor);
    else
        LW_EACH(function, table->program->functions)
            if (name->storage == LW_STORAGE_GLOBAL || (*function)->unit == name->unit) {
                search.is_used |= (*function)->error != NULL;
                lw_walk_stmt((*function)->body, &visitor);
            }
    g_hash_table_insert(table->names, (void *)name, GINT_TO_POINTER(!search.is_used));
    return !search.is_used;
}

bool lw_read_named_choice(lw_update_table *table, const lw_expr *expr, lw_named_choice *found)
{
    return read_intact_choice(table, expr, found) &&
           (!is_sequence(expr) ||
            (serves_only_choices(table, found->names[0]) && serves_only_choices(table, found->names[1])));
}
