/* Whether a value is still needed. Each question is a search forward through the statements that may run
 * next, which ends on a path at the first assignment and altogether at the first read. For what outlives a
 * function, it goes on into callees and back to callers. */
#include "analyses/program/facts.h"

#include <errno.h>
#include <string.h>

typedef enum {
    AT_START,
    AT_TEST, /* of a loop */
    AT_NEXT, /* where `continue` goes */
    AT_END,
    PHASE_COUNT,
} phase;

typedef struct {
    const lw_stmt *stmt;
    phase phase;
    bool in_callee; /* the search goes on after the call in any case, so a return ends this path */
} point;

typedef struct {
    lw_program_facts *facts;
    lw_arena *scratch;
    const lw_var *var; /* null for errno */
    const lw_object *object;
    const lw_stmt *skipped; /* passed over as if it read nothing */
    bool outlives_function, has_aliases;
    bool counts_reports;    /* of errno, as by perror; a call that may have failed then replaces it */
    const lw_expr *dropped; /* the statement's expression, if its value is not used */
    LW_VEC(point) pending;
    bool in_callee; /* of the point in hand */
    bool is_read;
} search;

static void go_to(search *s, const lw_stmt *stmt, phase at, bool in_callee)
{
    uint32_t *visit = &s->facts->visits[(stmt->id * PHASE_COUNT + at) * 2 + in_callee];
    if (*visit == s->facts->search)
        return;
    *visit = s->facts->search;
    LW_PUSH(s->scratch, s->pending, (point){stmt, at, in_callee});
}

static void go(search *s, const lw_stmt *stmt, phase at)
{
    go_to(s, stmt, at, s->in_callee);
}

/* ---- Reads ---- */

static bool effects_read(const search *s, const lw_effects *effects)
{
    if (!s->var)
        return effects->causes[LW_EFFECT_READS_ERRNO].what != NULL;
    return lw_objects_may_include(effects->reads, s->object);
}

static void read_place(search *s, const lw_expr *place)
{
    const lw_var *var = lw_named_var(place);
    if (var)
        s->is_read |= var == s->var;
    else if (s->var && s->has_aliases)
        s->is_read |= lw_objects_may_include(lw_objects_behind(s->facts, place), s->object);
}

static void read_call(search *s, const lw_expr *call)
{
    if (!s->has_aliases || !effects_read(s, lw_effects_of_call(s->facts, call)))
        return;
    bool open = false;
    const lw_functions *callees = lw_callees(s->facts, call, &open);
    s->is_read |= open || !s->outlives_function;
    LW_EACH(callee, *callees) {
        if ((*callee)->body && !(*callee)->error)
            go_to(s, (*callee)->body, AT_START, true);
        else
            s->is_read = true;
    }
}

static bool read_node(const lw_expr *expr, void *data);

static void read_lengths(search *s, const lw_type *type)
{
    for (; type->kind == LW_TYPE_ARRAY || type->kind == LW_TYPE_POINTER; type = type->target)
        lw_walk_expr(type->variable_length, &(lw_visitor){.expr = read_node, .data = s});
}

static bool is_errno(const lw_expr *place)
{
    const lw_expr *call = place->kind == LW_EXPR_DEREF ? place->operands.items[0] : NULL;
    const lw_function *callee = call && call->kind == LW_EXPR_CALL ? lw_direct_callee(call) : NULL;
    return callee && strcmp(callee->name, "__errno_location") == 0;
}

static bool loads_errno(const lw_expr *value)
{
    return value->kind == LW_EXPR_LOAD && is_errno(value->operands.items[0]);
}

bool lw_watches_errno(const lw_expr *expr)
{
    const lw_expr *const *operands = expr->operands.items;
    for (int i = 0; i < 2 && expr->kind == LW_EXPR_BINARY; i++)
        if (loads_errno(operands[i]) && operands[1 - i]->kind == LW_EXPR_INT &&
            (operands[1 - i]->integer == EDOM || operands[1 - i]->integer == ERANGE))
            return true;
    return expr->kind == LW_EXPR_ASSIGN && is_errno(operands[0]);
}

/* Whether the call is one of the library's that only puts errno into words. Notes what else it reads. */
static bool passes_over_report(search *s, const lw_expr *call)
{
    const lw_function *callee = lw_direct_callee(call);
    if (s->var || s->counts_reports || !callee || !lw_library_function_of(callee) ||
        !(lw_pointer_use_of(callee) == LW_USE_FORMAT || g_str_equal(callee->name, "perror") ||
          g_str_equal(callee->name, "strerror")))
        return false;
    LW_EACH(argument, call->operands)
        if (!loads_errno(*argument))
            lw_walk_expr(*argument, &(lw_visitor){.expr = read_node, .data = s});
    return true;
}

static bool read_node(const lw_expr *expr, void *data)
{
    search *s = data;
    switch (expr->kind) {
    case LW_EXPR_ASSIGN:
    case LW_EXPR_STEP:
    case LW_EXPR_LOAD:
        if (expr->kind == LW_EXPR_LOAD || expr->op != LW_OP_NONE)
            read_place(s, expr->operands.items[0]);
        break;
    case LW_EXPR_CALL:
        if (passes_over_report(s, expr))
            return false;
        read_call(s, expr);
        break;
    case LW_EXPR_SIZEOF:
        read_lengths(s, expr->operand_type);
        break;
    case LW_EXPR_CAST:
        if (!expr->is_implicit)
            read_lengths(s, expr->type);
        break;
    case LW_EXPR_STATEMENTS:
        go(s, expr->body, AT_START);
        return false;
    case LW_EXPR_OPAQUE:
        s->is_read |= s->var && s->object->escapes;
        break;
    default:
        break;
    }
    return !s->is_read;
}

static void read_expr(search *s, const lw_expr *expr)
{
    lw_walk_expr(expr, &(lw_visitor){.expr = read_node, .data = s});
}

/* ---- Assignments ---- */

static bool is_target(const search *s, const lw_expr *place)
{
    if (s->var)
        return place->kind == LW_EXPR_VAR && place->var == s->var;
    return is_errno(place) && !s->facts->reads_float_flags;
}

static bool may_fail(const lw_function *function)
{
    const lw_library_function *library = lw_library_function_of(function);
    return library ? library->effects & (1U << LW_EFFECT_IO | 1U << LW_EFFECT_ALLOCATES) : !function->body;
}

static bool replaces_errno(const search *s, const lw_expr *call)
{
    const lw_function *callee = lw_direct_callee(call);
    if (s->var || s->facts->reads_float_flags || !callee)
        return false;
    return lw_pointer_use_of(callee) == LW_USE_OPEN ||
           (s->counts_reports && call != s->dropped && may_fail(callee));
}

/* Notes the expression's reads, and tells if the value may outlast it. */
static bool survives(search *s, const lw_expr *expr)
{
    if (!expr)
        return true;
    const lw_expr *const *operands = expr->operands.items;
    if (expr->kind == LW_EXPR_BINARY && expr->op == LW_OP_COMMA)
        return survives(s, operands[0]) && survives(s, operands[1]);
    if (expr->kind == LW_EXPR_BINARY && (expr->op == LW_OP_AND || expr->op == LW_OP_OR)) {
        bool outlasts_left = survives(s, operands[0]);
        read_expr(s, outlasts_left ? operands[1] : NULL);
        return outlasts_left;
    }
    if (expr->kind == LW_EXPR_BINARY) {
        bool outlasts_left = survives(s, operands[0]);
        return survives(s, operands[1]) && outlasts_left;
    }
    if (expr->kind == LW_EXPR_CAST && !expr->is_implicit)
        read_lengths(s, expr->type);
    if (expr->kind == LW_EXPR_UNARY || expr->kind == LW_EXPR_CAST)
        return survives(s, operands[0]);
    if (expr->kind == LW_EXPR_ASSIGN && expr->op == LW_OP_NONE) {
        bool outlasts_right = survives(s, operands[1]);
        if (is_target(s, operands[0]))
            return false;
        read_expr(s, operands[0]);
        return outlasts_right;
    }
    read_expr(s, expr);
    return expr->kind != LW_EXPR_CALL || !replaces_errno(s, expr);
}

static bool survives_declaration(search *s, const lw_stmt *stmt)
{
    LW_EACH(length, stmt->lengths)
        read_expr(s, *length);
    LW_EACH(var, stmt->vars)
        if (lw_is_automatic(*var) && (*var)->init && (!survives(s, (*var)->init) || *var == s->var))
            return false;
    return true;
}

/* ---- Control ---- */

static bool go_to_labels(const lw_stmt *stmt, void *data)
{
    if (stmt->kind == LW_STMT_LABEL)
        go(data, stmt, AT_START);
    return true;
}

static bool go_to_cases(const lw_stmt *stmt, void *data)
{
    if (stmt->kind == LW_STMT_CASE || stmt->kind == LW_STMT_DEFAULT)
        go(data, stmt, AT_START);
    return stmt->kind != LW_STMT_SWITCH;
}

static bool skip_expr(G_GNUC_UNUSED const lw_expr *expr, G_GNUC_UNUSED void *data)
{
    return false;
}

/* Goes wherever control may once the statement's own expressions have been evaluated. */
static void branch(search *s, const lw_stmt *stmt)
{
    switch (stmt->kind) {
    case LW_STMT_RETURN:
        go(s, stmt->function->body, AT_END);
        break;
    case LW_STMT_GOTO:
        if (stmt->target)
            go(s, stmt->target, AT_START);
        else
            lw_walk_stmt(stmt->function->body, &(lw_visitor){go_to_labels, NULL, s});
        break;
    case LW_STMT_BREAK:
        go(s, stmt->target, AT_END);
        break;
    case LW_STMT_CONTINUE:
        go(s, stmt->target, AT_NEXT);
        break;
    case LW_STMT_SWITCH:
        lw_walk_stmt(stmt->body, &(lw_visitor){go_to_cases, skip_expr, s});
        go(s, stmt, AT_END);
        break;
    case LW_STMT_IF:
        go(s, stmt->body, AT_START);
        go(s, stmt->otherwise ? stmt->otherwise : stmt, stmt->otherwise ? AT_START : AT_END);
        break;
    default:
        if (stmt->body)
            go(s, stmt->body, AT_START);
        if (!stmt->body || (lw_is_loop(stmt) && stmt->expr))
            go(s, stmt, AT_END);
    }
}

/* Goes on from somewhere within the statement's own expressions, all of which but `done` may yet run. */
static void resume(search *s, const lw_stmt *stmt, const lw_expr *done)
{
    lw_exprs exprs = lw_own_exprs(s->scratch, stmt);
    LW_EACH(expr, exprs)
        if (*expr != done)
            read_expr(s, *expr);
    branch(s, stmt);
}

static void leave_function(search *s, const lw_function *function)
{
    if (s->in_callee || !s->outlives_function)
        return;
    const lw_function_facts *known = lw_facts_on(s->facts, function);
    if (function == s->facts->program->main) {
        LW_EACH(handler, s->facts->exit_handlers)
            go_to(s, (*handler)->body, AT_START, true);
    } else if (known->escapes || known->is_callback || !known->is_reachable) {
        /* Unseen code does not look at errno itself, but may call a function that does. */
        s->is_read |= s->var || known->is_callback || s->facts->watches_errno || s->facts->reads_float_flags;
        for (size_t i = 0; !s->is_read && i < s->facts->escaped_functions.count; i++)
            go_to(s, s->facts->escaped_functions.items[i]->body, AT_START, true);
    }
    LW_EACH(site, known->callers)
        if (site->stmt)
            resume(s, site->stmt, site->call);
}

static void start(search *s, const lw_stmt *stmt)
{
    for (s->dropped = stmt->kind == LW_STMT_EXPR ? stmt->expr : NULL;
         s->dropped && s->dropped->kind == LW_EXPR_CAST;)
        s->dropped = s->dropped->operands.items[0];
    if (stmt->kind == LW_STMT_OPAQUE) {
        s->is_read |= s->var && s->object->escapes;
        LW_EACH(var, stmt->vars)
            s->is_read |= *var == s->var;
        lw_walk_stmt(stmt->function->body, &(lw_visitor){go_to_labels, NULL, s});
    }
    if (stmt->kind == LW_STMT_BLOCK && stmt->children.count > 0)
        go(s, stmt->children.items[0], AT_START);
    else if (stmt->kind == LW_STMT_FOR && stmt->init)
        go(s, stmt->init, AT_START);
    else if (stmt->kind == LW_STMT_DO)
        go(s, stmt->body, AT_START);
    else if (lw_is_loop(stmt))
        go(s, stmt, AT_TEST);
    else if (stmt->kind == LW_STMT_DECLARE ? survives_declaration(s, stmt) : survives(s, stmt->expr))
        branch(s, stmt);
}

static int compare_stmts(const void *a, const void *b)
{
    uint32_t first = (*(const lw_stmt *const *)a)->id, second = (*(const lw_stmt *const *)b)->id;
    return (first > second) - (first < second);
}

static bool ends_scope(const search *s, const lw_stmt *stmt)
{
    return !s->outlives_function && s->var->declaration && s->var->declaration->parent == stmt;
}

static void end(search *s, const lw_stmt *stmt)
{
    const lw_stmt *parent = stmt->parent;
    if (ends_scope(s, stmt))
        return;
    if (!parent) {
        leave_function(s, stmt->function);
    } else if (parent->kind == LW_STMT_BLOCK) {
        const lw_stmts *siblings = &parent->children;
        const lw_stmt **self =
            bsearch(&stmt, siblings->items, siblings->count, sizeof(void *), compare_stmts);
        bool is_last = self + 1 == siblings->items + siblings->count;
        go(s, is_last ? parent : self[1], is_last ? AT_END : AT_START);
    } else if (stmt == parent->init) {
        go(s, parent, AT_TEST);
    } else if (stmt == parent->body || stmt == parent->otherwise) {
        go(s, parent, lw_is_loop(parent) ? AT_NEXT : AT_END);
    } else {
        resume(s, parent, NULL); /* the end of a statement expression */
    }
}

static bool is_read_after(search *s, const lw_stmt *stmt)
{
    lw_program_facts *facts = s->facts;
    /* A longjmp may go back to a point from which anything follows. */
    bool may_jump =
        s->outlives_function ? facts->calls_setjmp : lw_facts_on(facts, stmt->function)->calls_setjmp;
    if (!stmt->id || may_jump || stmt->function->error)
        return true;
    if (!facts->visits)
        facts->visits =
            LW_NEW_ARRAY(facts->arena, uint32_t, (facts->program->stmt_count + 1) * PHASE_COUNT * 2);
    facts->search++;
    g_autoptr(lw_arena) scratch = s->scratch = lw_arena_new();
    go(s, stmt, AT_END);
    while (s->pending.count > 0 && !s->is_read) {
        point at = s->pending.items[--s->pending.count];
        s->in_callee = at.in_callee;
        if (at.phase == AT_START && at.stmt == s->skipped)
            go(s, at.stmt, AT_END);
        else if (at.phase == AT_START)
            start(s, at.stmt);
        else if (at.phase == AT_END)
            end(s, at.stmt);
        else if (at.phase == AT_NEXT && survives(s, at.stmt->step))
            go(s, at.stmt, AT_TEST);
        else if (at.phase == AT_TEST && survives(s, at.stmt->expr))
            branch(s, at.stmt);
    }
    return s->is_read;
}

static bool is_live(lw_program_facts *facts, const lw_stmt *stmt, const lw_var *var, const lw_stmt *skipped)
{
    search s = {.facts = facts, .var = var, .object = lw_var_object(facts, var), .skipped = skipped};
    s.outlives_function = !lw_is_automatic(var);
    s.has_aliases = s.outlives_function || var->address_taken;
    if (!s.outlives_function && var->function != stmt->function)
        return var->id != 0;
    return var->type->is_volatile || s.object->escapes || is_read_after(&s, stmt);
}

bool lw_is_live_after(lw_program_facts *facts, const lw_stmt *stmt, const lw_var *var)
{
    return is_live(facts, stmt, var, NULL);
}

bool lw_is_live_outside(lw_program_facts *facts, const lw_stmt *stmt, const lw_var *var)
{
    return is_live(facts, stmt, var, stmt);
}

bool lw_errno_is_live_after(lw_program_facts *facts, const lw_stmt *stmt)
{
    search tests = {.facts = facts, .outlives_function = true, .has_aliases = true}, reports = tests;
    reports.counts_reports = true;
    return facts->reads_errno &&
           ((facts->watches_errno && is_read_after(&tests, stmt)) || is_read_after(&reports, stmt));
}
