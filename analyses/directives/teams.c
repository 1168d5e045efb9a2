/* Who shares out a directive's iterations, and what each of them has to itself, by each model's own rules. */
#include "analyses/directives/checker.h"

#include "analyses/loops/updates.h"
#include "ir/tree.h"

enum { MOST_CALLERS_DEEP = 8 };

bool lw_is_among(const lw_vars *vars, const lw_var *var)
{
    LW_EACH(each, *vars)
        if (*each == var)
            return true;
    return false;
}

bool lw_clause_constant(lw_checker *c, const lw_directive *directive, const char *name, int64_t *value)
{
    const lw_clause *clause = directive ? lw_clause_named(directive, name) : NULL;
    return clause && clause->value && lw_constant_value(c->input.whole, clause->value, value);
}

/* ---- The loops ---- */

const lw_var *lw_index_of(const lw_stmt *loop)
{
    const lw_stmt *init = loop->init;
    if (init && init->kind == LW_STMT_DECLARE && init->vars.count)
        return init->vars.items[0];
    const lw_expr *setting = init && init->expr ? init->expr : loop->step;
    while (setting && setting->op == LW_OP_COMMA)
        setting = lw_operand(setting, 0);
    return setting && setting->operands.count ? lw_named_var(lw_operand(setting, 0)) : NULL;
}

static const lw_stmt *loop_within(const lw_stmt *loop)
{
    const lw_stmt *body = lw_unbraced(loop->body);
    LW_EACH(child, body->children)
        if ((*child)->kind == LW_STMT_FOR)
            return *child;
    return body->kind == LW_STMT_FOR ? body : NULL;
}

lw_stmts lw_associated_loops(lw_checker *c, const lw_directive *directive)
{
    lw_stmts loops = {0};
    int64_t depth = 1;
    const lw_clause *tile = lw_clause_named(directive, "tile");
    if (!lw_clause_constant(c, directive, "collapse", &depth))
        depth = 1;
    for (const char *at = tile ? tile->argument : ""; *at; at++)
        depth += *at == ',';
    bool is_loop =
        (directive->parts & LW_PARTS_OF_LOOPS) && directive->stmt && directive->stmt->kind == LW_STMT_FOR;
    for (const lw_stmt *loop = is_loop ? directive->stmt : NULL; loop && depth-- > 0;
         loop = loop_within(loop))
        LW_PUSH(c->input.arena, loops, loop);
    return loops;
}

/* ---- Privacy ---- */

static bool is_index_of(lw_checker *c, const lw_directive *directive, const lw_var *var)
{
    lw_stmts loops = lw_associated_loops(c, directive);
    LW_EACH(loop, loops)
        if (lw_index_of(*loop) == var)
            return true;
    return false;
}

static lw_privacy privacy_by(lw_checker *c, const lw_directive *directive, const lw_var *var)
{
    /* What hands a value back comes first, since firstprivate may stand beside it. */
    static const lw_clause_kind kinds[] = {LW_CLAUSE_REDUCTION, LW_CLAUSE_LINEAR, LW_CLAUSE_LASTPRIVATE,
                                           LW_CLAUSE_FIRSTPRIVATE, LW_CLAUSE_PRIVATE};
    lw_privacy privacy = {.directive = directive};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds) && !privacy.item; i++)
        privacy.item = lw_item_for(directive, kinds[i], var, &privacy.clause);
    const lw_clause *rule = directive->is_openacc ? NULL : lw_clause_named(directive, "default");
    privacy.is_private = privacy.item || is_index_of(c, directive, var) ||
                         (rule && g_str_has_suffix(rule->argument, "private") &&
                          !lw_item_for(directive, LW_CLAUSE_SHARED, var, NULL));
    return privacy;
}

static bool is_threads_own(const lw_checker *c, const lw_var *var)
{
    LW_EACH(each, c->input.directives->all)
        if ((*each)->parts == LW_PART_THREADPRIVATE && lw_item_for(*each, LW_CLAUSE_PRIVATE, var, NULL))
            return true;
    return var->is_thread_local;
}

lw_privacy lw_privacy_in(lw_checker *c, const lw_team *team, const lw_var *var)
{
    for (const lw_directive *each = team->directive; each;
         each = each == team->creator ? NULL : each->outer) {
        lw_privacy privacy = privacy_by(c, each, var);
        if (privacy.is_private)
            return privacy;
    }
    bool is_inside = !team->creator || var->function != team->creator->stmt->function ||
                     (var->declaration && lw_stmt_contains(team->creator->stmt, var->declaration));
    return (lw_privacy){.is_private = lw_is_automatic(var) ? is_inside : is_threads_own(c, var)};
}

bool lw_is_private_further_in(lw_checker *c, const lw_team *team, const lw_var *var, const lw_stmt *stmt)
{
    for (const lw_directive *each = lw_directive_around(c->input.directives, stmt);
         each && each != team->directive; each = each->outer) {
        lw_privacy privacy = privacy_by(c, each, var);
        if (privacy.is_private && (!privacy.clause || privacy.clause->kind == LW_CLAUSE_PRIVATE ||
                                   privacy.clause->kind == LW_CLAUSE_FIRSTPRIVATE))
            return true;
    }
    return false;
}

bool lw_is_visibly_mapped(const lw_directive *directive, const lw_var *var)
{
    for (; directive; directive = directive->outer) {
        const lw_item *item = lw_item_for(directive, LW_CLAUSE_DATA, var, NULL);
        if (item && !item->is_section && item->place->kind == LW_EXPR_VAR)
            return true;
    }
    return false;
}

/* ---- What may differ from thread to thread ---- */

typedef struct {
    lw_checker *c;
    lw_team *team;
    bool grew;
} spreading;

static bool varies(const spreading *s, const lw_expr *expr)
{
    const lw_function *callee = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    const lw_library_function *library = callee ? lw_library_function_of(callee) : NULL;
    const lw_var *addressed = expr->kind == LW_EXPR_ADDRESS || expr->kind == LW_EXPR_DECAY
                                  ? lw_named_var(lw_operand(expr, 0))
                                  : NULL;
    if ((expr->kind == LW_EXPR_CALL && !(library && library->is_maths)) ||
        g_hash_table_contains(s->c->protectors, expr) ||
        (addressed && lw_privacy_in(s->c, s->team, addressed).is_private))
        return true;
    LW_EACH(operand, expr->operands)
        if (varies(s, *operand))
            return true;
    return expr->kind == LW_EXPR_VAR &&
           (lw_is_among(&s->team->varying, expr->var) || is_threads_own(s->c, expr->var));
}

static void add_varying(spreading *s, const lw_var *var)
{
    if (!var || lw_is_among(&s->team->varying, var) || !lw_privacy_in(s->c, s->team, var).is_private)
        return;
    LW_PUSH(s->c->input.arena, s->team->varying, var);
    s->grew = true;
}

static bool spread_in_expr(const lw_expr *expr, void *data)
{
    if ((expr->kind == LW_EXPR_ASSIGN && varies(data, lw_operand(expr, 1))) || expr->kind == LW_EXPR_ADDRESS)
        add_varying(data, lw_named_var(lw_operand(expr, 0)));
    return true;
}

static bool spread_in_stmt(const lw_stmt *stmt, void *data)
{
    spreading *s = data;
    if (s->team->loops.count && stmt == s->team->directive->stmt)
        return false;
    LW_EACH(var, stmt->vars)
        if ((*var)->init && varies(s, (*var)->init))
            add_varying(s, *var);
    lw_uses steered =
        stmt->body && stmt->expr && varies(s, stmt->expr) ? lw_uses_in(s->c, stmt, false) : (lw_uses){0};
    LW_EACH(use, steered)
        if (use->assignment)
            add_varying(s, use->var);
    return true;
}

/* A function's threads may each have been given their own work space, but not their own global. */
static bool may_be_threads_own(lw_checker *c, const lw_var *parameter)
{
    if (parameter->type->kind != LW_TYPE_POINTER)
        return false;
    const lw_objects *objects =
        lw_points_to(c->input.whole, lw_make_load(c->input.arena, lw_make_place(c->input.arena, parameter)));
    LW_EACH(object, *objects)
        if (!(*object)->var || lw_is_automatic((*object)->var))
            return true;
    return false;
}

static void find_varying(lw_checker *c, lw_team *team)
{
    const lw_function *function = team->directive->stmt->function;
    const lw_stmt *region = team->creator ? team->creator->stmt : function->body;
    spreading s = {c, team, true};
    team->asks_thread = lw_find_call(region, "^(omp_get_(thread|team)_num|__pgi_\\w+idx)$") != NULL;
    LW_EACH(parameter, function->parameters)
        if (!team->creator && (may_be_threads_own(c, *parameter)))
            add_varying(&s, *parameter);
    LW_EACH(var, c->input.program->globals)
        if (is_threads_own(c, *var))
            add_varying(&s, *var);
    while (s.grew) {
        s.grew = false;
        lw_walk_stmt(region, &(lw_visitor){spread_in_stmt, spread_in_expr, &s});
    }
}

/* ---- Teams ---- */

static bool may_run_in_region(lw_checker *c, const lw_function *function, unsigned parts, int depth)
{
    bool is_open = false;
    const lw_call_sites *sites = lw_callers(c->input.whole, function, &is_open);
    LW_EACH(site, *sites)
        if (depth == MOST_CALLERS_DEEP ||
            lw_enclosing(lw_directive_around(c->input.directives, site->stmt), parts) ||
            (site->stmt->function != function &&
             may_run_in_region(c, site->stmt->function, parts, depth + 1)))
            return true;
    return is_open && function != c->input.program->main;
}

static bool is_alone(lw_checker *c, const lw_directive *creator)
{
    int64_t value = 0;
    if (creator && (creator->parts & LW_PART_THREADS) && !(creator->parts & LW_PART_TEAMS) &&
        lw_clause_constant(c, creator, "num_threads", &value) && value == 1)
        return true;
    if (creator && !(creator->parts & LW_PART_THREADS) &&
        lw_clause_constant(c, creator, "num_teams", &value) && value == 1)
        return true;
    return lw_clause_constant(c, creator, "if", &value) && !value;
}

static bool find_openacc_team(const lw_directive *directive, lw_team *team)
{
    const lw_directive *compute = lw_enclosing(directive, LW_PART_DEVICE);
    bool is_lanes = lw_clause_named(directive, "vector") || lw_clause_named(directive, "worker");
    for (const lw_directive *outer = directive->outer; outer; outer = outer->outer)
        is_lanes |= (outer->parts & LW_PART_LOOP) && !lw_clause_named(outer, "seq");
    team->creator = !compute || (is_lanes && !lw_clause_named(directive, "gang")) ? directive : compute;
    if (lw_clause_named(directive, "seq") || lw_clause_named(directive, "auto"))
        return false;
    return !compute || (compute->parts & LW_PART_TEAMS) ||
           ((compute->parts & LW_PART_KERNELS) && lw_clause_named(directive, "independent"));
}

static bool find_openmp_team(lw_checker *c, const lw_directive *directive, lw_team *team)
{
    unsigned parts = directive->parts;
    unsigned starters = parts & LW_PART_FOR          ? LW_PART_THREADS
                        : parts & LW_PART_DISTRIBUTE ? LW_PART_TEAMS
                        : parts & LW_PART_LOOP       ? LW_PART_THREADS | LW_PART_TEAMS
                                                     : 0;
    team->creator = starters ? lw_enclosing(directive, starters | LW_PART_DEVICE) : NULL;
    if (team->creator ? (team->creator->parts & starters) != 0
                      : starters && may_run_in_region(c, directive->stmt->function, starters, 0))
        return true;
    if (starters && !(parts & LW_PART_LOOP))
        lw_report(c, directive, NULL, LW_WARNING, LW_CHECK_BAD_DIRECTIVE,
                  "No `%s` region is around `%s`, so one thread runs the whole loop.",
                  starters == LW_PART_TEAMS ? "teams" : "parallel", directive->name);
    team->creator = directive;
    team->is_simd = true;
    if (lw_clause_named(directive, "safelen") &&
        !lw_clause_constant(c, directive, "safelen", &team->safe_length))
        team->safe_length = 1;
    return parts & LW_PART_SIMD;
}

bool lw_team_of(lw_checker *c, const lw_directive *directive, lw_team *team)
{
    *team = (lw_team){directive, .loops = lw_associated_loops(c, directive)};
    if (!team->loops.count ||
        !(directive->is_openacc ? find_openacc_team(directive, team) : find_openmp_team(c, directive, team)))
        return false;
    find_varying(c, team);
    return !is_alone(c, team->creator);
}

bool lw_team_of_region(lw_checker *c, const lw_directive *directive, lw_team *team)
{
    *team = (lw_team){.directive = directive, .creator = directive};
    if (directive->is_openacc || !(directive->parts & (LW_PART_THREADS | LW_PART_TEAMS)) ||
        (directive->parts & (LW_PARTS_OF_LOOPS | LW_PART_MASTER)))
        return false;
    find_varying(c, team);
    return !is_alone(c, directive);
}

/* ---- Exclusion ---- */

typedef struct {
    lw_checker *c;
    const lw_directive *directive;
    const lw_expr *target; /* of an atomic directive; null for all that it holds */
    GHashTable *entered;
} marking;

static bool mark_place(const lw_expr *expr, void *data)
{
    marking *m = data;
    const lw_function *callee = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    if (!m->target || lw_same_expr(expr, m->target))
        g_hash_table_insert(m->c->protectors, (void *)expr, (void *)m->directive);
    if (!m->target && callee && g_hash_table_add(m->entered, (void *)callee))
        lw_walk_stmt(callee->body, &(lw_visitor){.expr = mark_place, .data = m});
    return true;
}

/* Null for the forms that name the location twice, or test it. */
static const lw_expr *atomic_target(const lw_directive *directive)
{
    const lw_expr *expr = directive->stmt->kind == LW_STMT_EXPR ? directive->stmt->expr : NULL;
    if (!expr || (expr->kind != LW_EXPR_ASSIGN && expr->kind != LW_EXPR_STEP))
        return NULL;
    if (lw_clause_named(directive, "read") || lw_clause_named(directive, "capture"))
        expr = expr->kind == LW_EXPR_ASSIGN ? lw_skip_casts(lw_operand(expr, 1)) : expr;
    return expr->operands.count ? lw_operand(expr, 0) : NULL;
}

void lw_find_protectors(lw_checker *c)
{
    LW_EACH(each, c->input.directives->all) {
        const lw_directive *directive = *each;
        if (!directive->stmt || !(directive->parts & LW_PARTS_THAT_EXCLUDE))
            continue;
        marking m = {c, directive, directive->parts & LW_PART_ATOMIC ? atomic_target(directive) : NULL,
                     lw_pointer_map(c->input.arena)};
        lw_walk_stmt(directive->stmt, &(lw_visitor){.expr = mark_place, .data = &m});
    }
}

static bool are_one_lock(const lw_directive *a, const lw_directive *b)
{
    const lw_clause *first = lw_clause_named(a, "critical"), *second = lw_clause_named(b, "critical");
    return (a->parts & b->parts & LW_PARTS_THAT_EXCLUDE) &&
           g_str_equal(first ? first->argument : "", second ? second->argument : "");
}

bool lw_exclude_each_other(const lw_checker *c, const lw_expr *a, const lw_expr *b)
{
    for (const lw_directive *first = g_hash_table_lookup(c->protectors, a); first; first = first->outer)
        for (const lw_directive *second = g_hash_table_lookup(c->protectors, b); second;
             second = second->outer)
            if (are_one_lock(first, second))
                return true;
    return false;
}
