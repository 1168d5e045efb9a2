/* Lists what a stretch of host code may touch of the tracked memory, following it through its loops and into
 * the functions that have no hooks of their own. */
#include "advisors/residency/addresses.h"

#include <string.h>

enum {
    DEEPEST_CALL = 4, /* beyond these limits a call is judged by its effects alone */
    MOST_CALLS = 200,
};

typedef struct {
    lw_keeper *keeper;
    lw_viewpoint view;
    lw_needs needs;
    lw_traffic traffic; /* before and within the stretch */
    lw_traffic within;
    lw_exprs launches;
    int calls, depth;
    bool is_early;       /* the code in hand runs before every launch of the stretch */
    bool may_have_left;  /* a jump or an exit has been passed */
    bool is_interrupted; /* other hooks may run during the stretch */
} finder;

static void find_in_expr(finder *f, const lw_expr *expr);
static void find_in_stmt(finder *f, const lw_stmt *stmt);

static void leave(finder *f)
{
    f->may_have_left = true;
    f->view.is_sure = false;
}

/* Returns the need, which is valid until the next one; or null if the access can do no harm. */
static lw_need *add_need(finder *f, const lw_objects *objects, lw_host_use use, lw_range at)
{
    lw_traffic traffic = f->traffic;
    if (!lw_classes_at_risk(f->keeper, objects, use != LW_HOST_READS, traffic))
        return NULL;
    lw_need need = {.hook = {.kind = LW_HOOK_CLASS, .use = use, .at = at}, .objects = objects};
    need.is_late = f->launches.count > 0 && !f->is_early;
    need.by = f->depth > 0 ? f->view.frame->function->name : NULL;
    LW_PUSH(f->keeper->scratch, f->needs, need);
    return &f->needs.items[f->needs.count - 1];
}

static void add_timer(finder *f, lw_cause cause)
{
    if (cause.what)
        LW_PUSH(f->keeper->scratch, f->needs,
                (lw_need){.hook = {.kind = LW_HOOK_TIMER, .at = cause.at}, .by = cause.what});
}

static void add_access(finder *f, const lw_expr *place, lw_host_use use)
{
    lw_note_access(&f->view, place);
    lw_need *need = add_need(f, lw_objects_at(f->keeper->facts, place), use, place->origin.range);
    if (need) {
        need->access = place;
        lw_locate_place(&f->view, place, need);
    }
}

/* ---- Calls ---- */

/* Which arguments, counted from 1, give the length of a library function's buffers. */
typedef struct {
    const char *name;
    size_t size, count; /* the second may be 0 */
    bool fills;         /* what it writes, it writes in full */
} buffer_rule;

static const buffer_rule buffer_rules[] = {
    {"memcpy", 3, 0, true},  {"memmove", 3, 0, true}, {"memset", 3, 0, true},  {"bzero", 2, 0, true},
    {"memcmp", 3, 0, false}, {"fread", 2, 3, false},  {"fwrite", 2, 3, false}, {"qsort", 3, 2, false},
    {"read", 3, 0, false},   {"write", 3, 0, false},
};

static const buffer_rule *rule_for(const lw_expr *call, const char *name)
{
    for (const buffer_rule *rule = buffer_rules; rule < buffer_rules + G_N_ELEMENTS(buffer_rules); rule++)
        if (strcmp(rule->name, name) == 0 && MAX(rule->size, rule->count) < call->operands.count)
            return rule;
    return NULL;
}

/* Whether the function touches just the one number that the argument is the address of. */
static bool takes_one_number(const lw_library_function *library, const lw_expr *argument)
{
    const lw_type *type = argument->kind == LW_EXPR_ADDRESS ? argument->operands.items[0]->type : NULL;
    return type && lw_is_scalar(type) && type->size > 1 &&
           (library->is_maths || g_str_has_suffix(library->name, "scanf"));
}

static void add_argument(finder *f, const lw_expr *call, const lw_library_function *library, size_t index)
{
    lw_program_facts *facts = f->keeper->facts;
    const lw_expr *const *operands = call->operands.items;
    const lw_expr *argument = operands[index];
    const buffer_rule *rule = rule_for(call, library->name);
    char letter = lw_argument_letter(library, index - 1);
    if (letter == '-' || argument->type->kind != LW_TYPE_POINTER)
        return;
    const lw_objects *objects = lw_points_to(facts, argument);
    /* A format with %n makes a reader write. */
    bool only_reads =
        letter == 'r' && !(g_str_has_suffix(library->name, "printf") &&
                           lw_objects_may_overlap(objects, lw_effects_of_call(facts, call)->writes));
    lw_host_use use = only_reads ? LW_HOST_READS : LW_HOST_WRITES;
    lw_need *need = add_need(f, objects, letter == 'w' && rule && rule->fills ? LW_HOST_OVERWRITES : use,
                             call->origin.range);
    if (!need)
        return;
    need->access = argument;
    need->by = library->name;
    if (takes_one_number(library, argument))
        lw_locate_place(&f->view, argument->operands.items[0], need);
    else
        lw_locate_buffer(&f->view, argument, rule ? operands[rule->size] : NULL,
                         rule && rule->count ? operands[rule->count] : NULL, need);
}

static void add_library_call(finder *f, const lw_expr *call, const lw_library_function *library)
{
    if (library->effects & 1U << LW_EFFECT_TIMER)
        add_timer(f, (lw_cause){library->name, call->origin.range});
    /* The runtime sees for itself what realloc and a copy on the device do. */
    if (library->effects & 1U << LW_EFFECT_FREES || g_hash_table_contains(f->keeper->copies, call))
        return;
    for (size_t i = 1; i < call->operands.count; i++)
        add_argument(f, call, library, i);
}

static void add_summary(finder *f, const lw_function *function, const lw_expr *call)
{
    const lw_effects *effects = lw_effects_of_function(f->keeper->facts, function);
    for (int writes = 0; writes < 2; writes++) {
        lw_need *need = add_need(f, writes ? effects->writes : effects->reads,
                                 writes ? LW_HOST_WRITES : LW_HOST_READS, call->origin.range);
        if (need)
            need->by = function->name;
    }
    add_timer(f, effects->causes[LW_EFFECT_TIMER]);
    f->is_interrupted |= effects->causes[LW_EFFECT_UNKNOWN].what != NULL;
}

static bool is_harmless(const finder *f, const lw_function *function)
{
    const lw_effects *effects = lw_effects_of_function(f->keeper->facts, function);
    return !effects->causes[LW_EFFECT_TIMER].what &&
           !lw_classes_at_risk(f->keeper, effects->reads, false, f->traffic) &&
           !lw_classes_at_risk(f->keeper, effects->writes, true, f->traffic);
}

static void follow_call(finder *f, const lw_function *function, const lw_expr *call)
{
    lw_viewpoint *view = &f->view;
    if (f->depth == DEEPEST_CALL || ++f->calls > MOST_CALLS || lw_is_recursive(f->keeper->facts, function)) {
        add_summary(f, function, call);
        return;
    }
    lw_frame *frame = lw_new_frame(view, function);
    for (size_t i = 0; i < function->parameters.count && i + 1 < call->operands.count; i++)
        lw_bind(view, frame, function->parameters.items[i], call->operands.items[i + 1]);
    view->frame = frame;
    f->depth++;
    find_in_stmt(f, function->body);
    f->depth--;
    view->frame = frame->caller;
}

static void add_callee(finder *f, const lw_function *function, const lw_expr *call, bool is_callback)
{
    const lw_library_function *library = lw_library_function_of(function);
    if (library)
        add_library_call(f, call, library);
    else if (!f->keeper->functions[function->id].is_summarized)
        f->is_interrupted = true;
    else if (is_callback)
        add_summary(f, function, call);
    else if (!is_harmless(f, function))
        follow_call(f, function, call);
}

static void find_in_call(finder *f, const lw_expr *call)
{
    lw_program_facts *facts = f->keeper->facts;
    bool was_early = f->is_early, was_sure = f->view.is_sure;
    f->is_early |= f->launches.count == 1 && call == f->launches.items[0];
    LW_EACH(operand, call->operands)
        find_in_expr(f, *operand);
    f->is_early = was_early;

    f->view.is_sure &= lw_direct_callee(call) != NULL;
    LW_EACH(callee, *lw_callees(facts, call, NULL))
        add_callee(f, *callee, call, false);
    const lw_functions *callbacks = lw_callbacks(facts, call);
    for (size_t i = 0; callbacks != lw_escaped_functions(facts) && i < callbacks->count; i++)
        add_callee(f, callbacks->items[i], call, true);
    const lw_effects *effects = lw_effects_of_call(facts, call);
    f->view.is_sure = was_sure && !f->may_have_left;
    if (effects->causes[LW_EFFECT_EXIT].what || effects->causes[LW_EFFECT_UNKNOWN].what)
        leave(f);
}

/* ---- Expressions and statements ---- */

/* For code that may not run. */
static void find_in_branch(finder *f, const lw_expr *expr, const lw_stmt *stmt)
{
    bool was_sure = f->view.is_sure;
    f->view.is_sure = false;
    find_in_expr(f, expr);
    find_in_stmt(f, stmt);
    f->view.is_sure = was_sure && !f->may_have_left;
}

static void find_in_expr(finder *f, const lw_expr *expr)
{
    if (!expr)
        return;
    if (expr->kind == LW_EXPR_CALL) {
        find_in_call(f, expr);
        return;
    }
    bool branches = expr->kind == LW_EXPR_CONDITIONAL || expr->kind == LW_EXPR_OPAQUE ||
                    (expr->kind == LW_EXPR_BINARY && (expr->op == LW_OP_AND || expr->op == LW_OP_OR));
    for (size_t i = 0; i < expr->operands.count; i++) {
        if (branches && (i > 0 || expr->kind == LW_EXPR_OPAQUE))
            find_in_branch(f, expr->operands.items[i], NULL);
        else
            find_in_expr(f, expr->operands.items[i]);
    }
    if (expr->kind == LW_EXPR_LOAD)
        add_access(f, expr->operands.items[0], LW_HOST_READS);
    else if (expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP)
        add_access(f, expr->operands.items[0], expr->op == LW_OP_NONE ? LW_HOST_OVERWRITES : LW_HOST_WRITES);
    else if (expr->kind == LW_EXPR_LITERAL)
        find_in_expr(f, expr->var->init);
    else if (expr->kind == LW_EXPR_STATEMENTS)
        find_in_stmt(f, expr->body);
}

static void find_in_loop(finder *f, const lw_stmt *loop)
{
    lw_viewpoint *view = &f->view;
    find_in_stmt(f, loop->init);
    if (loop->kind != LW_STMT_DO)
        find_in_expr(f, loop->expr);
    bool was_sure = view->is_sure;
    bool is_regular = loop->kind == LW_STMT_FOR && !f->keeper->stmts[loop->body->id].is_jumped_into;
    lw_host_loop described = is_regular ? lw_count_host_loop(view, loop) : (lw_host_loop){0};
    LW_PUSH(f->keeper->scratch, view->loops, described);
    view->is_sure &= described.index != NULL;
    find_in_stmt(f, loop->body);
    find_in_branch(f, loop->kind == LW_STMT_DO ? loop->expr : loop->step, NULL);
    view->loops.count--;
    view->is_sure = was_sure && !f->may_have_left;
}

static void find_in_declaration(finder *f, const lw_stmt *stmt)
{
    LW_EACH(length, stmt->lengths)
        find_in_expr(f, *length);
    LW_EACH(var, stmt->vars) {
        if (!(*var)->init || !lw_is_automatic(*var))
            continue;
        find_in_expr(f, (*var)->init);
        lw_bind(&f->view, f->view.frame, *var, (*var)->init);
    }
}

static bool ends_function(const lw_stmt *stmt)
{
    const lw_stmts *all = &stmt->function->body->children;
    return stmt->kind == LW_STMT_RETURN && all->items[all->count - 1] == stmt;
}

static void find_in_stmt(finder *f, const lw_stmt *stmt)
{
    if (!stmt || f->keeper->stmts[stmt->id].region)
        return;
    if (lw_repeats(stmt)) {
        find_in_loop(f, stmt);
    } else if (stmt->kind == LW_STMT_DECLARE) {
        find_in_declaration(f, stmt);
    } else {
        find_in_stmt(f, stmt->init);
        find_in_expr(f, stmt->expr);
        if (stmt->kind == LW_STMT_DO)
            find_in_stmt(f, stmt->body);
        else
            find_in_branch(f, stmt->step, stmt->body);
        find_in_branch(f, NULL, stmt->otherwise);
        LW_EACH(child, stmt->children)
            find_in_stmt(f, *child);
    }
    bool jumps = stmt->kind == LW_STMT_GOTO || stmt->kind == LW_STMT_BREAK ||
                 stmt->kind == LW_STMT_CONTINUE || stmt->kind == LW_STMT_OPAQUE ||
                 (stmt->kind == LW_STMT_RETURN && !ends_function(stmt));
    if (jumps)
        leave(f);
}

static bool count_call(const lw_expr *expr, void *data)
{
    finder *f = data;
    lw_traffic traffic = {0};
    if (expr->kind == LW_EXPR_CALL)
        traffic = lw_traffic_of_call(f->keeper, expr);
    else if (expr->kind == LW_EXPR_STATEMENTS)
        traffic = f->keeper->stmts[expr->body->id].caused;
    if (traffic.launches) {
        LW_PUSH(f->keeper->scratch, f->launches, expr);
        f->within = lw_merge_traffic(f->within, traffic);
    }
    return expr->kind != LW_EXPR_STATEMENTS;
}

lw_needs lw_find_needs(lw_keeper *keeper, lw_stretch stretch, lw_exprs *launches, lw_traffic *within)
{
    finder f = {.keeper = keeper};
    lw_visitor counter = {.expr = count_call, .data = &f};
    if (stretch.expr)
        lw_walk_expr(stretch.expr, &counter);
    else if (keeper->stmts[stretch.stmt->id].caused.launches)
        lw_walk_stmt(stretch.stmt, &counter);
    *launches = f.launches;
    *within = f.within;
    f.traffic = lw_merge_traffic(stretch.before, f.within);
    if (!f.traffic.launches)
        return f.needs;
    lw_start_viewpoint(&f.view, keeper, stretch);
    if (stretch.expr)
        find_in_expr(&f, stretch.expr);
    else
        find_in_stmt(&f, stretch.stmt);
    /* Memory that is promised an overwrite counts as valid at once, so nothing may look at it in between. */
    LW_EACH(need, f.needs)
        if (f.may_have_left || f.is_interrupted || f.launches.count > 0)
            need->hook.use = MIN(need->hook.use, LW_HOST_WRITES);
    return f.needs;
}
