/* Updates that pass through temporaries: `t = s + x; s = t;`, or `sum = total; for (...) sum += x; total =
 * sum;`. The variable and its carriers form a set. If each value that is stored in the set is one member
 * combined with terms from outside it, and no member is read for anything else, then every member always
 * holds the variable's first value combined with such terms, in whatever order the statements run. */
#include "analyses/loops/matching.h"

#include "ir/tree.h"

enum { MOST_CARRIERS = 4 };

/* An assignment to a variable whose value is dropped, or an initialiser. */
typedef struct {
    const lw_var *var;
    const lw_expr *value;
    const lw_expr *node; /* null for an initialiser */
} setting;

typedef struct {
    lw_update_table *table;
    lw_arena *arena;
    LW_VEC(setting) settings;
    lw_vars members;
    GHashTable *claimed; /* the reads and writes of members that fit */
    lw_relay relay;
    bool fits;
} search;

static bool collect_settings(const lw_stmt *stmt, void *data)
{
    search *s = data;
    LW_EACH(var, stmt->vars)
        if (stmt->kind == LW_STMT_DECLARE && (*var)->init)
            LW_PUSH(s->arena, s->settings, (setting){*var, (*var)->init, NULL});
    const lw_expr *expr = stmt->kind == LW_STMT_EXPR ? stmt->expr : NULL;
    if (expr && expr->kind == LW_EXPR_ASSIGN && expr->op == LW_OP_NONE &&
        lw_operand(expr, 0)->kind == LW_EXPR_VAR)
        LW_PUSH(s->arena, s->settings, (setting){lw_operand(expr, 0)->var, lw_operand(expr, 1), expr});
    return stmt->kind != LW_STMT_EXPR;
}

static bool is_member(const search *s, const lw_var *var)
{
    LW_EACH(member, s->members)
        if (*member == var)
            return true;
    return false;
}

static void use_combine(search *s, const lw_update_form *form)
{
    s->fits &= form->combine != LW_COMBINE_NONE && lw_is_simple_update(form) &&
               (s->relay.combine == LW_COMBINE_NONE || s->relay.combine == form->combine);
    s->relay.combine = form->combine;
    LW_EACH(risk, form->nan_risks)
        LW_PUSH(s->table->arena, s->relay.nan_risks, *risk);
}

/* Claims a setting whose value comes from `source`, and makes its variable a member. */
static void follow(search *s, const setting *set, const lw_var *source)
{
    lw_match m = {.table = s->table, .target = lw_make_place(s->arena, source)};
    lw_update_form form = {0};
    if (set->var == source || !lw_same_type(set->var->type, source->type) ||
        g_hash_table_contains(s->claimed, set))
        return;
    if (!lw_take_old_value(&m, set->value)) {
        if (!lw_match_value(&m, set->value, &form))
            return;
        form.nan_risks = m.nan_risks;
        use_combine(s, &form);
    }
    const lw_update_form *own = set->node ? lw_update_at(s->table, set->node) : NULL;
    s->fits &= !own || own->combine == LW_COMBINE_NONE; /* t = t + s would count s twice */
    g_hash_table_add(s->claimed, (void *)set);
    g_hash_table_add(s->claimed, (void *)set->node);
    LW_EACH(node, m.old_values)
        g_hash_table_add(s->claimed, (void *)*node);
    if (is_member(s, set->var))
        return;
    s->fits &= lw_is_automatic(set->var) && !set->var->address_taken && s->members.count <= MOST_CARRIERS;
    LW_PUSH(s->arena, s->members, set->var);
    LW_PUSH(s->table->arena, s->relay.carriers, set->var);
}

static bool check_node(const lw_expr *expr, void *data)
{
    search *s = data;
    bool is_access = expr->kind == LW_EXPR_LOAD || expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP;
    if (!is_access || lw_operand(expr, 0)->kind != LW_EXPR_VAR || !is_member(s, lw_operand(expr, 0)->var))
        return true;
    const lw_update_form *own = lw_update_at(s->table, expr);
    if (!g_hash_table_contains(s->claimed, expr))
        use_combine(s, own ? own : &(lw_update_form){0});
    LW_PUSH(s->table->arena, s->relay.nodes, expr);
    return true;
}

lw_relay lw_find_relay(lw_update_table *table, const lw_stmt *loop, const lw_var *var)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    search s = {.table = table, .arena = arena, .claimed = lw_pointer_map(arena), .fits = true};
    lw_walk_stmt(loop->body, &(lw_visitor){.stmt = collect_settings, .data = &s});
    LW_PUSH(arena, s.members, var);
    for (size_t i = 0; s.fits && i < s.members.count; i++)
        LW_EACH(set, s.settings)
            follow(&s, set, s.members.items[i]);
    if (!s.fits || s.members.count == 1)
        return (lw_relay){0};
    LW_EACH(set, s.settings)
        s.fits &= set->node || !is_member(&s, set->var) || g_hash_table_contains(s.claimed, set);
    lw_walk_stmt(loop, &(lw_visitor){.expr = check_node, .data = &s});
    return s.fits ? s.relay : (lw_relay){0};
}
