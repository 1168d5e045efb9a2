/* Where kernels may be launched, and which may have been by the time that each statement starts. That decides
 * which hooks can do anything, and which functions get hooks of their own. */
#include "advisors/residency/keeper.h"

#include <string.h>

static lw_stmt_state *state_of(const lw_keeper *keeper, const lw_stmt *stmt)
{
    return &keeper->stmts[stmt->id];
}

lw_traffic lw_merge_traffic(lw_traffic a, lw_traffic b)
{
    return (lw_traffic){a.copied | b.copied, a.written | b.written, a.launches || b.launches};
}

/* Tells if that changed it. */
static bool grow(lw_traffic *traffic, lw_traffic more)
{
    lw_traffic old = *traffic;
    *traffic = lw_merge_traffic(old, more);
    return traffic->copied != old.copied || traffic->written != old.written ||
           traffic->launches != old.launches;
}

bool lw_repeats(const lw_stmt *stmt)
{
    const lw_expr *test = stmt->expr ? lw_skip_casts(stmt->expr) : NULL;
    return lw_is_loop(stmt) && !(test && test->kind == LW_EXPR_INT && test->integer == 0);
}

bool lw_is_in_region(const lw_keeper *keeper, const lw_stmt *stmt)
{
    for (; stmt; stmt = stmt->parent)
        if (state_of(keeper, stmt)->region)
            return true;
    return false;
}

/* ---- The survey ---- */

typedef struct {
    lw_keeper *keeper;
    const lw_stmt *stmt;
    lw_stmts labels;
    const lw_stmt *wild_jump; /* that may go to any label */
} survey;

static void add_jump(lw_keeper *keeper, const lw_stmt *from, const lw_stmt *to)
{
    LW_PUSH(keeper->scratch, keeper->jumps, (lw_jump){from, to});
    keeper->functions[to->function->id].jumps_back |= to->id <= from->id;
    for (; to && !lw_stmt_contains(to, from); to = to->parent)
        state_of(keeper, to)->is_jumped_into = true;
    /* `again: if (...) goto again;` comes back to its own start. */
    if (to && to->kind == LW_STMT_LABEL)
        state_of(keeper, to)->is_jumped_into = true;
}

static bool survey_expr(const lw_expr *expr, void *data)
{
    survey *s = data;
    if (expr->kind == LW_EXPR_CALL)
        LW_PUSH(s->keeper->scratch, s->keeper->calls, (lw_call_site){expr, s->stmt});
    return expr->kind != LW_EXPR_STATEMENTS;
}

static bool survey_stmt(const lw_stmt *stmt, void *data)
{
    survey *s = data;
    s->stmt = stmt;
    lw_exprs exprs = lw_own_exprs(s->keeper->scratch, stmt);
    LW_EACH(expr, exprs)
        lw_walk_expr(*expr, &(lw_visitor){.expr = survey_expr, .data = s});
    if (stmt->kind == LW_STMT_LABEL)
        LW_PUSH(s->keeper->scratch, s->labels, stmt);
    else if (stmt->kind == LW_STMT_CASE || stmt->kind == LW_STMT_DEFAULT)
        add_jump(s->keeper, stmt->target, stmt);
    else if (stmt->kind == LW_STMT_GOTO && stmt->target)
        add_jump(s->keeper, stmt, stmt->target);
    else if (stmt->kind == LW_STMT_GOTO || stmt->kind == LW_STMT_OPAQUE)
        s->wild_jump = stmt;
    return true;
}

static void survey_function(lw_keeper *keeper, const lw_function *function)
{
    survey s = {.keeper = keeper};
    lw_walk_stmt(function->body, &(lw_visitor){.stmt = survey_stmt, .data = &s});
    if (!s.wild_jump)
        return;
    LW_EACH(label, s.labels)
        add_jump(keeper, function->body, *label);
    keeper->functions[function->id].jumps_back = true;
}

static void find_macro_names(lw_keeper *keeper)
{
    g_autoptr(GRegex) definition = g_regex_new("#\\s*define\\s+(\\w+)(?![\\w(])", G_REGEX_RAW, 0, NULL);
    keeper->macro_names = lw_string_map(keeper->scratch);
    LW_EACH(file, keeper->plan->program->files) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!(*file)->text)
            continue;
        g_regex_match_full(definition, (*file)->text, (gssize)(*file)->size, 0, 0, &match, NULL);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL))
            g_hash_table_add(keeper->macro_names,
                             lw_arena_adopt(keeper->scratch, g_match_info_fetch(match, 1), g_free));
    }
}

void lw_survey_host(lw_keeper *keeper)
{
    const lw_program *program = keeper->plan->program;
    keeper->stmts = LW_NEW_ARRAY(keeper->scratch, lw_stmt_state, program->stmt_count + 1);
    keeper->functions = LW_NEW_ARRAY(keeper->scratch, lw_function_state, program->functions.count + 1);
    keeper->written = lw_pointer_map(keeper->scratch);
    keeper->copies = lw_pointer_map(keeper->scratch);
    LW_EACH(region, keeper->plan->regions)
        state_of(keeper, (*region)->loop->stmt)->region = *region;
    LW_EACH(function, program->functions)
        survey_function(keeper, *function);
    find_macro_names(keeper);
}

/* ---- What each statement may launch ---- */

static lw_traffic traffic_of_functions(const lw_keeper *keeper, const lw_functions *functions)
{
    lw_traffic traffic = {0};
    LW_EACH(function, *functions) {
        const lw_library_function *library = lw_library_function_of(*function);
        if ((*function)->body)
            grow(&traffic, state_of(keeper, (*function)->body)->caused);
        else if (library && library->effects & 1U << LW_EFFECT_SETJMP) /* may return after any launch */
            traffic = LW_ANY_TRAFFIC;
    }
    return traffic;
}

lw_traffic lw_traffic_of_call(const lw_keeper *keeper, const lw_expr *call)
{
    const lw_traffic *of_copy = g_hash_table_lookup(keeper->copies, call);
    if (of_copy)
        return *of_copy;
    const lw_functions *callbacks = lw_callbacks(keeper->facts, call);
    bool is_unseen = callbacks == lw_escaped_functions(keeper->facts);
    return lw_merge_traffic(traffic_of_functions(keeper, lw_callees(keeper->facts, call, NULL)),
                            is_unseen ? keeper->unseen : traffic_of_functions(keeper, callbacks));
}

/* Adds traffic to a statement, to those around it, and to the calls of its function. Tells if it was new. */
static bool spread(lw_keeper *keeper, const lw_stmt *stmt, lw_traffic traffic)
{
    if (!grow(&(lw_traffic){0}, traffic))
        return false;
    bool is_new = false;
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, (void *)stmt);
    while (pending->len > 0) {
        stmt = g_ptr_array_remove_index(pending, pending->len - 1);
        if (!stmt || !grow(&state_of(keeper, stmt)->caused, traffic))
            continue;
        is_new = true;
        g_ptr_array_add(pending, (void *)stmt->parent);
        if (!stmt->parent) {
            LW_EACH(site, *lw_callers(keeper->facts, stmt->function, NULL))
                g_ptr_array_add(pending, (void *)site->stmt);
        }
    }
    return is_new;
}

static void spread_through_calls(lw_keeper *keeper)
{
    for (bool is_new = true; is_new;) {
        is_new = false;
        keeper->unseen = traffic_of_functions(keeper, lw_escaped_functions(keeper->facts));
        LW_EACH(site, keeper->calls)
            is_new |= spread(keeper, site->stmt, lw_traffic_of_call(keeper, site->call));
    }
}

/* ---- Hot functions ---- */

static bool is_in_quiet_loop(const lw_keeper *keeper, const lw_stmt *stmt)
{
    for (; stmt; stmt = stmt->parent)
        if (state_of(keeper, stmt)->region || (lw_repeats(stmt) && !state_of(keeper, stmt)->caused.launches))
            return true;
    return false;
}

static bool heat(lw_keeper *keeper, const lw_functions *functions)
{
    bool is_new = false;
    LW_EACH(function, *functions) {
        lw_function_state *state = &keeper->functions[(*function)->id];
        if ((*function)->body && !state->is_hot && !state_of(keeper, (*function)->body)->caused.launches)
            is_new = state->is_hot = true;
    }
    return is_new;
}

static bool is_hot_site(const lw_keeper *keeper, const lw_call_site *site)
{
    return keeper->functions[site->stmt->function->id].is_hot || is_in_quiet_loop(keeper, site->stmt);
}

static void find_hot_functions(lw_keeper *keeper)
{
    const lw_functions *escaped = lw_escaped_functions(keeper->facts);
    const lw_functions *all = &keeper->plan->program->functions;
    /* Recursion is a loop. A header's text is shared by several units, and so is best left alone. */
    LW_EACH(function, *all)
        if ((*function)->body && *function != keeper->plan->program->main && !(*function)->runs_unasked &&
            (lw_is_recursive(keeper->facts, *function) ||
             (*function)->body->origin.range.file != (*function)->unit->file))
            heat(keeper, &(lw_functions){function, 1, 1});
    for (bool is_new = true; is_new;) {
        is_new = false;
        LW_EACH(site, keeper->calls) {
            const lw_functions *callbacks = lw_callbacks(keeper->facts, site->call);
            if (callbacks != escaped)
                is_new |= heat(keeper, callbacks);
            if (is_hot_site(keeper, site))
                is_new |= heat(keeper, lw_callees(keeper->facts, site->call, NULL));
        }
    }
    LW_EACH(function, *all)
        keeper->functions[(*function)->id].is_summarized =
            keeper->functions[(*function)->id].is_hot && *function != keeper->plan->program->main;
    /* Nothing could speak for these at the calls that unseen code makes. */
    LW_EACH(function, *escaped)
        keeper->functions[(*function)->id].is_summarized = false;
}

/* ---- What may have been launched before each statement ---- */

typedef struct {
    lw_keeper *keeper;
    lw_functions pending;
    lw_traffic so_far;
    /* Of the statement in hand: */
    lw_traffic own;
    int launching_calls;
} tracer;

static void enter(tracer *t, const lw_functions *functions, lw_traffic traffic)
{
    LW_EACH(function, *functions) {
        lw_function_state *state = &t->keeper->functions[(*function)->id];
        if ((*function)->body && (grow(&state->entry, traffic) || !state->is_entered)) {
            state->is_entered = true;
            LW_PUSH(t->keeper->scratch, t->pending, *function);
        }
    }
}

static bool count_launch(const lw_expr *expr, void *data)
{
    tracer *t = data;
    lw_traffic traffic = {0};
    if (expr->kind == LW_EXPR_CALL)
        traffic = lw_traffic_of_call(t->keeper, expr);
    else if (expr->kind == LW_EXPR_STATEMENTS)
        traffic = state_of(t->keeper, expr->body)->caused;
    grow(&t->own, traffic);
    t->launching_calls += traffic.launches;
    return expr->kind != LW_EXPR_STATEMENTS;
}

static bool enter_callees(const lw_expr *expr, void *data)
{
    tracer *t = data;
    if (expr->kind == LW_EXPR_CALL) {
        bool is_alone = t->launching_calls == 1 && lw_traffic_of_call(t->keeper, expr).launches;
        lw_traffic traffic = lw_merge_traffic(t->so_far, t->own);
        const lw_functions *callbacks = lw_callbacks(t->keeper->facts, expr);
        enter(t, lw_callees(t->keeper->facts, expr, NULL), is_alone ? t->so_far : traffic);
        if (callbacks != lw_escaped_functions(t->keeper->facts))
            enter(t, callbacks, traffic);
    }
    return expr->kind != LW_EXPR_STATEMENTS;
}

/* Without a backward jump, only what is written earlier, or in the same loop, can have run earlier. */
static bool trace_stmt(const lw_stmt *stmt, void *data)
{
    tracer *t = data;
    lw_stmt_state *state = state_of(t->keeper, stmt);
    state->before = t->so_far;
    if (state->region || lw_repeats(stmt))
        grow(&t->so_far, state->caused);
    if (state->region)
        return false;
    t->own = (lw_traffic){0};
    t->launching_calls = 0;
    lw_exprs exprs = lw_own_exprs(t->keeper->scratch, stmt);
    LW_EACH(expr, exprs)
        lw_walk_expr(*expr, &(lw_visitor){.expr = count_launch, .data = t});
    if (stmt->kind == LW_STMT_DO)
        grow(&t->own, state->caused);
    LW_EACH(expr, exprs)
        lw_walk_expr(*expr, &(lw_visitor){.expr = enter_callees, .data = t});
    grow(&t->so_far, t->own);
    return true;
}

static void trace_order(lw_keeper *keeper)
{
    const lw_program *program = keeper->plan->program;
    tracer t = {.keeper = keeper};
    /* A second tracing must walk every function again, though nothing new reaches its entry. */
    LW_EACH(function, program->functions)
        keeper->functions[(*function)->id].is_entered = false;
    enter(&t, lw_escaped_functions(keeper->facts), LW_ANY_TRAFFIC);
    enter(&t, lw_exit_handlers(keeper->facts), LW_ANY_TRAFFIC);
    lw_traffic at_start = {0};
    LW_EACH(function, program->functions)
        if ((*function)->runs_unasked && (*function)->body)
            grow(&at_start, state_of(keeper, (*function)->body)->caused);
    const lw_function *start = program->main;
    if (start)
        enter(&t, &(lw_functions){&start, 1, 1}, at_start);
    while (t.pending.count > 0) {
        const lw_function *function = t.pending.items[--t.pending.count];
        t.so_far = keeper->functions[function->id].entry;
        if (keeper->functions[function->id].jumps_back)
            grow(&t.so_far, state_of(keeper, function->body)->caused);
        lw_walk_stmt(function->body, &(lw_visitor){.stmt = trace_stmt, .data = &t});
    }
}

/* ---- Copies ---- */

/* The one tracked class of all that a pointer may point to, or null. */
static const lw_class *sole_class(const lw_keeper *keeper, const lw_expr *pointer)
{
    const lw_class *found = NULL;
    LW_EACH(object, *lw_points_to(keeper->facts, pointer)) {
        const lw_class *class = lw_tracked_class(keeper, *object);
        if ((*object)->is_hypothetical)
            continue;
        if (!class || (found && class != found))
            return NULL;
        found = class;
    }
    return found;
}

static bool is_plain_data(const lw_expr *pointer)
{
    const lw_type *type = lw_skip_casts(pointer)->type;
    return type->kind == LW_TYPE_POINTER && !lw_holds_pointers(type->target);
}

static bool is_written_out(const lw_expr *call, const char *name)
{
    lw_range range = call->origin.range;
    return call->origin.exact && !call->origin.from_macro && range.file->text &&
           g_str_has_prefix(range.file->text + range.begin, name) && range.file->text[range.end - 1] == ')';
}

static void consider_copy(lw_keeper *keeper, const lw_call_site *site)
{
    const lw_expr *call = site->call;
    const lw_library_function *library = lw_library_function_of(lw_direct_callee(call));
    bool is_fill = library && strcmp(library->name, "memset") == 0;
    if (!library || (!is_fill && strcmp(library->name, "memcpy") != 0) || call->operands.count != 4 ||
        !is_written_out(call, library->name) || is_hot_site(keeper, site))
        return;
    const lw_expr *to = call->operands.items[1], *from = is_fill ? to : call->operands.items[2];
    const lw_class *target = sole_class(keeper, to), *source = sole_class(keeper, from);
    if (!target || !source || !is_plain_data(to) || !is_plain_data(from) ||
        !(state_of(keeper, site->stmt)->before.copied & (lw_class_bit(target) | lw_class_bit(source))))
        return;
    lw_traffic *traffic = LW_NEW(keeper->scratch, lw_traffic);
    lw_add_traffic(keeper, traffic, lw_points_to(keeper->facts, to), true);
    lw_add_traffic(keeper, traffic, lw_points_to(keeper->facts, from), false);
    g_hash_table_insert(keeper->copies, (void *)call, traffic);
    LW_PUSH(keeper->arena, keeper->result->copies, (lw_device_copy){call, is_fill, target->number});
}

static void forget(lw_keeper *keeper)
{
    const lw_program *program = keeper->plan->program;
    for (uint32_t id = 0; id <= program->stmt_count; id++)
        keeper->stmts[id].caused = keeper->stmts[id].before = (lw_traffic){0};
    for (size_t id = 0; id <= program->functions.count; id++)
        keeper->functions[id] = (lw_function_state){.jumps_back = keeper->functions[id].jumps_back};
    g_hash_table_remove_all(keeper->written);
    g_hash_table_remove_all(keeper->copies);
    keeper->result->copies.count = 0;
}

void lw_trace_launches(lw_keeper *keeper)
{
    forget(keeper);
    LW_EACH(region, keeper->plan->regions)
        spread(keeper, (*region)->loop->stmt, lw_region_traffic(keeper, *region));
    const lw_loan *loan = lw_options_of(keeper->plan)->loan;
    if (loan) {
        lw_traffic callers = {0};
        lw_add_traffic(keeper, &callers, &loan->arrays, true);
        spread(keeper, loan->calls, callers);
    }
    spread_through_calls(keeper);
    find_hot_functions(keeper);
    trace_order(keeper);
    /* A copy on the device is one more launch. None is in hot code, so what is hot stays so. */
    LW_EACH(site, keeper->calls)
        consider_copy(keeper, site);
    if (keeper->result->copies.count > 0) {
        spread_through_calls(keeper);
        trace_order(keeper);
    }
}
