/* How code uses named variables, going by its text. Unlike a loop's facts, this is there for any code. */
#include "analyses/directives/checker.h"

#include "ir/tree.h"

typedef struct {
    lw_checker *c;
    lw_uses uses;
    GHashTable *entered; /* null if calls are not followed */
    lw_use here;
    bool may_have_left;  /* a jump has been passed */
    const lw_loop *loop; /* whose facts say what is written through a variable's address; may be null */
} collector;

static void collect_stmt(collector *k, const lw_stmt *stmt);
static void collect_expr(collector *k, const lw_expr *expr);

/* The variable in whose own storage a place lies. */
static const lw_var *storage_of(const lw_expr *place)
{
    while (place->kind == LW_EXPR_MEMBER ||
           (place->kind == LW_EXPR_INDEX && lw_operand(place, 0)->kind == LW_EXPR_DECAY))
        place = lw_operand(place->kind == LW_EXPR_INDEX ? lw_operand(place, 0) : place, 0);
    return place->kind == LW_EXPR_VAR ? place->var : NULL;
}

static void add_use(collector *k, const lw_expr *place, const lw_expr *assignment)
{
    lw_use use = k->here;
    use.var = storage_of(place);
    use.place = place;
    use.assignment = assignment;
    use.is_conditional |= k->may_have_left;
    if (use.var && !(use.in_callee && lw_is_automatic(use.var)))
        LW_PUSH(k->c->input.arena, k->uses, use);
}

/* What is done through `&x` counts as done where the address is taken. */
static void add_indirect_uses(collector *k, const lw_var *var)
{
    LW_EACH(each, k->loop->scalars) {
        const lw_scalar *scalar = *each;
        if (scalar->var != var || (scalar->role != LW_SCALAR_PRIVATE && scalar->role != LW_SCALAR_REDUCTION))
            continue;
        LW_EACH(write, scalar->writes) {
            lw_use use = k->here;
            use.var = var;
            use.place = lw_operand(*write, 0);
            use.is_conditional |= scalar->role == LW_SCALAR_PRIVATE && !scalar->always_assigned;
            if (storage_of(use.place))
                continue;
            if (scalar->role == LW_SCALAR_REDUCTION)
                LW_PUSH(k->c->input.arena, k->uses, use);
            use.assignment = *write;
            LW_PUSH(k->c->input.arena, k->uses, use);
        }
    }
}

static void follow_call(collector *k, const lw_function *callee)
{
    if (!k->entered || !callee || !callee->body || !g_hash_table_add(k->entered, (void *)callee))
        return;
    lw_use here = k->here;
    bool may_have_left = k->may_have_left;
    k->here.in_callee = true;
    collect_stmt(k, callee->body);
    k->here = here;
    k->may_have_left = may_have_left;
}

static void collect_expr(collector *k, const lw_expr *expr)
{
    bool was_conditional = k->here.is_conditional;
    bool branches = expr->kind == LW_EXPR_CONDITIONAL || expr->op == LW_OP_AND || expr->op == LW_OP_OR;
    LW_EACH(operand, expr->operands) {
        collect_expr(k, *operand);
        k->here.is_conditional |= branches;
    }
    k->here.is_conditional = was_conditional;
    bool writes = expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP;
    if (expr->kind == LW_EXPR_LOAD || (writes && expr->op != LW_OP_NONE))
        add_use(k, lw_operand(expr, 0), NULL);
    if (writes)
        add_use(k, lw_operand(expr, 0), expr);
    else if (expr->kind == LW_EXPR_ADDRESS && lw_operand(expr, 0)->kind == LW_EXPR_VAR && k->loop &&
             !k->here.in_callee)
        add_indirect_uses(k, lw_operand(expr, 0)->var);
    else if (expr->kind == LW_EXPR_CALL)
        follow_call(k, lw_direct_callee(expr));
    else if (expr->kind == LW_EXPR_STATEMENTS)
        collect_stmt(k, expr->body);
}

static void collect_stmt(collector *k, const lw_stmt *stmt)
{
    if (!stmt)
        return;
    lw_use outside = k->here;
    k->here.stmt = stmt;
    collect_stmt(k, stmt->init);
    if (stmt->expr && stmt->kind != LW_STMT_DO)
        collect_expr(k, stmt->expr);
    LW_EACH(var, stmt->vars)
        if (stmt->kind == LW_STMT_DECLARE && (*var)->init)
            collect_expr(k, (*var)->init);
    LW_EACH(child, stmt->children)
        collect_stmt(k, *child);
    k->here.is_conditional |= stmt->kind == LW_STMT_IF || stmt->kind == LW_STMT_SWITCH;
    collect_stmt(k, stmt->body);
    collect_stmt(k, stmt->otherwise);
    if (stmt->kind == LW_STMT_DO || stmt->step)
        collect_expr(k, stmt->step ? stmt->step : stmt->expr);
    k->may_have_left |=
        stmt->kind == LW_STMT_CONTINUE || stmt->kind == LW_STMT_GOTO || stmt->kind == LW_STMT_RETURN;
    k->here = outside;
}

lw_uses lw_uses_in(lw_checker *c, const lw_stmt *stmt, bool follows_calls)
{
    collector k = {c, .entered = follows_calls ? lw_pointer_map(c->input.arena) : NULL,
                   .loop = follows_calls && lw_is_loop(stmt) ? lw_loop_of(c->input.loops, stmt) : NULL};
    collect_stmt(&k, stmt);
    return k.uses;
}

/* ---- What comes after a statement ---- */

static bool gets_new_copy(const lw_checker *c, const lw_use *use, const lw_stmt *from)
{
    for (const lw_directive *around = lw_directive_around(c->input.directives, use->stmt);
         around && !lw_stmt_contains(around->stmt, from); around = around->outer)
        if (lw_item_for(around, LW_CLAUSE_PRIVATE, use->var, NULL))
            return true;
    return false;
}

const lw_expr *lw_sure_read_after(lw_checker *c, const lw_stmt *stmt, const lw_var *var)
{
    if (var->address_taken || !lw_is_live_after(c->input.whole, stmt, var))
        return NULL;
    lw_uses uses = lw_uses_in(c, stmt->function->body, false);
    LW_EACH(use, uses) {
        if (use->var != var || lw_stmt_contains(stmt, use->stmt))
            continue;
        /* The test of a loop around it runs after it too. */
        bool comes_round = lw_is_loop(use->stmt) && lw_stmt_contains(use->stmt, stmt) && !use->assignment;
        const lw_stmt *common = stmt;
        while (!lw_stmt_contains(common, use->stmt))
            common = common->parent;
        if (comes_round || (use->stmt->id > stmt->id && common->kind != LW_STMT_IF))
            return use->assignment || gets_new_copy(c, use, stmt) ? NULL : use->place;
    }
    return NULL;
}

/* ---- Searches ---- */

typedef struct {
    GRegex *pattern;
    GHashTable *entered;
    const lw_expr *found;
} call_search;

static bool match_call(const lw_expr *expr, void *data)
{
    call_search *search = data;
    const lw_function *callee = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    if (search->found || !callee || !g_hash_table_add(search->entered, (void *)callee))
        return !search->found;
    if (g_regex_match(search->pattern, callee->name, 0, NULL))
        search->found = expr;
    else
        lw_walk_stmt(callee->body, &(lw_visitor){.expr = match_call, .data = search});
    return true;
}

const lw_expr *lw_find_call(const lw_stmt *stmt, const char *pattern)
{
    g_autoptr(GRegex) names = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    call_search search = {names, entered, NULL};
    lw_walk_stmt(stmt, &(lw_visitor){.expr = match_call, .data = &search});
    return search.found;
}

bool lw_expr_names(const lw_expr *expr, const lw_var *var)
{
    LW_EACH(operand, expr->operands)
        if (lw_expr_names(*operand, var))
            return true;
    return expr->kind == LW_EXPR_VAR && expr->var == var;
}

bool lw_stores_constant(const lw_expr *expr)
{
    bool is_plain = expr->kind == LW_EXPR_ASSIGN && expr->op == LW_OP_NONE;
    const lw_expr *value = is_plain ? lw_skip_casts(lw_operand(expr, 1)) : NULL;
    return value && (value->kind == LW_EXPR_INT || value->kind == LW_EXPR_FLOAT);
}
