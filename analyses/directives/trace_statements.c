/* Statements and functions in the trace, and where it starts. */
#include "analyses/directives/trace.h"

#include "ir/tree.h"

enum { MOST_STEPS = 1500000, DEEPEST = 1500, MOST_SPLITS = 2 };

/* ---- Which code matters ---- */

typedef struct {
    lw_tracer *t;
    bool found;
} search;

static bool has_directive(const lw_directive_list *list)
{
    LW_EACH(each, *list)
        if (!(*each)->parts || ((*each)->parts & (LW_PARTS_OF_DATA | LW_PARTS_OF_LOOPS | LW_PART_WAIT)))
            return true;
    return false;
}

static bool find_directive(const lw_stmt *stmt, void *data)
{
    search *s = data;
    lw_directive_list before = lw_directives_before(s->t->c->input.directives, stmt);
    lw_directive_list closing = lw_directives_closing(s->t->c->input.directives, stmt);
    s->found = s->found || has_directive(&before) || has_directive(&closing);
    return !s->found;
}

static bool find_in_callees(const lw_expr *expr, void *data)
{
    search *s = data;
    bool is_open = false;
    const lw_functions *callees =
        expr->kind == LW_EXPR_CALL ? lw_callees(s->t->c->input.whole, expr, &is_open) : &(lw_functions){0};
    LW_EACH(callee, *callees)
        s->found = s->found || ((*callee)->body && lw_leads_to_directive(s->t, (*callee)->body));
    return !s->found;
}

bool lw_leads_to_directive(lw_tracer *t, const lw_stmt *stmt)
{
    search s = {t, false};
    if (!g_hash_table_contains(t->directed, stmt)) {
        g_hash_table_insert(t->directed, (void *)stmt, NULL);
        lw_walk_stmt(stmt, &(lw_visitor){find_directive, find_in_callees, &s});
        g_hash_table_insert(t->directed, (void *)stmt, s.found ? (void *)stmt : NULL);
    }
    return g_hash_table_lookup(t->directed, stmt) != NULL;
}

/* ---- Statements ---- */

lw_state lw_take_jumps(GHashTable *jumps, const lw_stmt *target)
{
    lw_state state = g_hash_table_lookup(jumps, target);
    g_hash_table_steal(jumps, target);
    return state;
}

static void jump(lw_tracer *t, GHashTable *jumps, const lw_stmt *target)
{
    lw_doubt_occasional(t, t->forked_at);
    lw_state joined = lw_join_states(t, lw_take_jumps(jumps, target), g_steal_pointer(&t->state));
    g_hash_table_insert(jumps, (void *)target, joined);
}

/* The way that large inputs take stands for both, unless it ends the run. */
static void trace_if(lw_tracer *t, const lw_stmt *stmt)
{
    lw_value test = lw_trace_test(t, stmt->expr);
    lw_truth truth = lw_truth_of(&test);
    lw_state other = lw_is_known(&test) ? NULL : lw_copy_state(t->state);
    int outer = t->forked_at, since = ++t->moments;
    t->forked_at = truth == LW_PERHAPS ? since : outer;
    lw_trace_stmt(t, truth == LW_NEVER ? stmt->otherwise : stmt->body);
    lw_state first = g_steal_pointer(&t->state);
    bool is_untypical = truth != LW_PERHAPS && first;
    t->state = other;
    t->doubts += is_untypical;
    lw_trace_stmt(t, truth == LW_NEVER ? stmt->body : stmt->otherwise);
    t->doubts -= is_untypical;
    if (is_untypical)
        lw_free_state(g_steal_pointer(&t->state));
    /* Where a way has jumped or ended, all that follows still depends on the test. */
    bool has_left = truth == LW_PERHAPS && (!first || !t->state);
    if (first && t->state && !test.from_data && !test.is_toss)
        lw_select_numbers(t, &test, first);
    t->state = lw_join_branches(t, first, t->state, since);
    if (has_left)
        lw_doubt_occasional(t, since);
    t->forked_at = outer;
}

static void trace_switch(lw_tracer *t, const lw_stmt *stmt)
{
    lw_trace_expr(t, stmt->expr);
    int forked_at = t->forked_at;
    t->forked_at = ++t->moments;
    lw_state outer = t->frame->switched;
    t->frame->switched = g_steal_pointer(&t->state);
    lw_trace_stmt(t, stmt->body);
    t->state = lw_join_states(t, lw_join_states(t, t->state, t->frame->switched),
                              lw_take_jumps(t->frame->jumps, stmt));
    t->frame->switched = outer;
    t->forked_at = forked_at;
}

static void trace_return(lw_tracer *t, const lw_stmt *stmt)
{
    lw_frame *frame = t->frame;
    lw_value value = stmt->expr ? lw_trace_expr(t, stmt->expr) : lw_known(0), toss = {.is_toss = true};
    bool is_null =
        stmt->expr && stmt->expr->type->kind == LW_TYPE_POINTER && !value.block && lw_is_known(&value);
    if (!t->state)
        return;
    if (!frame->returned || (value.block && !frame->result.block && lw_is_known(&frame->result)))
        frame->result = value;
    else if (!is_null)
        frame->result = lw_select_value(&t->unknowns, &toss, frame->result, value);
    lw_doubt_occasional(t, t->forked_at);
    frame->returned = lw_join_branches(t, frame->returned, g_steal_pointer(&t->state), frame->entered_at);
}

static void trace_goto(lw_tracer *t, const lw_stmt *stmt)
{
    if (stmt->target && stmt->target->id > stmt->id) {
        jump(t, t->frame->jumps, stmt->target);
        return;
    }
    /* What the loop that it makes changes is not known. */
    lw_clobber(t, NULL, lw_effects_of_function(t->c->input.whole, stmt->function)->writes);
    LW_EACH(local, t->frame->locals)
        if (lw_is_integer((*local)->type) && !lw_is_never_reassigned(t->c->input.whole, *local))
            lw_clobber(t, lw_home_of(t, *local).block, NULL);
    t->doubts++;
}

static void trace_simple(lw_tracer *t, const lw_stmt *stmt)
{
    if (stmt->kind == LW_STMT_EXPR)
        lw_trace_expr(t, stmt->expr);
    else if (stmt->kind == LW_STMT_IF)
        trace_if(t, stmt);
    else if (lw_is_loop(stmt))
        lw_trace_loop(t, stmt);
    else if (stmt->kind == LW_STMT_SWITCH)
        trace_switch(t, stmt);
    else if (stmt->kind == LW_STMT_RETURN)
        trace_return(t, stmt);
    else if (stmt->kind == LW_STMT_GOTO)
        trace_goto(t, stmt);
    else if (stmt->kind == LW_STMT_BREAK || stmt->kind == LW_STMT_CONTINUE)
        jump(t, stmt->kind == LW_STMT_BREAK ? t->frame->jumps : t->frame->continues, stmt->target);
    else if (stmt->kind == LW_STMT_OPAQUE)
        lw_clobber(t, NULL, lw_effects_of_stmt(t->c->input.whole, stmt)->writes);
    LW_EACH(var, stmt->vars)
        if (stmt->kind == LW_STMT_DECLARE && lw_is_automatic(*var))
            lw_trace_definition(t, *var, (*var)->init);
}

/* The variable that a statement declares, if it holds the outcome of a test of the data and an if clause of
 * the same block is that variable alone. */
static const lw_var *guard_declared_by(lw_tracer *t, const lw_stmt *stmt)
{
    const lw_var *var = stmt->kind == LW_STMT_DECLARE && stmt->vars.count == 1 ? stmt->vars.items[0] : NULL;
    if (!var || !t->state || t->kernel || t->splits >= MOST_SPLITS || t->has_unsure_entry || !var->init ||
        !lw_is_integer(var->type) || !lw_is_automatic(var) ||
        !lw_is_never_reassigned(t->c->input.whole, var) ||
        !lw_load(t, lw_home_of(t, var), var->type).from_data)
        return NULL;
    bool is_guard = false;
    LW_EACH(each, t->c->input.directives->all)
        LW_EACH(clause, (*each)->clauses) {
            if (!clause->value || !lw_expr_names(clause->value, var))
                continue;
            const lw_expr *test = lw_skip_casts(clause->value);
            is_guard |= g_str_equal(clause->name, "if") && test->kind == LW_EXPR_LOAD;
        }
    return is_guard && var->type->is_const ? var : NULL;
}

/* What follows a guard is taken both ways, so that the fall-back's updates are checked too. */
static void trace_block_from(lw_tracer *t, const lw_stmt *block, size_t index)
{
    const lw_var *guard = NULL;
    for (; index < block->children.count && !guard; index++) {
        lw_trace_stmt(t, block->children.items[index]);
        guard = guard_declared_by(t, block->children.items[index]);
    }
    if (!guard) {
        lw_directive_list closing = lw_directives_closing(t->c->input.directives, block);
        lw_trace_directives(t, &closing, 0, NULL);
        return;
    }
    int outer = t->forked_at, since = t->forked_at = ++t->moments;
    lw_state ways[] = {lw_copy_state(t->state), t->state};
    t->splits++;
    for (int holds = 1; holds >= 0; holds--) {
        t->state = ways[holds];
        lw_store(t, lw_home_of(t, guard), guard->type, lw_known(holds));
        trace_block_from(t, block, index);
        ways[holds] = t->state;
    }
    t->splits--;
    t->state = lw_join_branches(t, ways[1], ways[0], since);
    t->forked_at = outer;
}

void lw_trace_bare_stmt(lw_tracer *t, const lw_stmt *stmt)
{
    if (!stmt)
        return;
    if (stmt->kind == LW_STMT_BLOCK) {
        trace_block_from(t, stmt, 0);
    } else if (lw_is_label(stmt)) {
        lw_state arriving = stmt->kind == LW_STMT_LABEL ? lw_take_jumps(t->frame->jumps, stmt)
                                                        : lw_copy_state(t->frame->switched);
        t->state = lw_join_states(t, t->state, arriving);
        lw_trace_stmt(t, stmt->body);
    } else if (t->state)
        trace_simple(t, stmt);
}

void lw_trace_stmt(lw_tracer *t, const lw_stmt *stmt)
{
    if (!t->gave_up && (t->steps > MOST_STEPS || t->depth > DEEPEST))
        t->gave_up = "the program is beyond the budget";
    if (t->gave_up)
        lw_free_state(g_steal_pointer(&t->state));
    if (!stmt || t->gave_up)
        return;
    lw_directive_list before = lw_directives_before(t->c->input.directives, stmt);
    lw_mark_statement(t, stmt);
    t->depth++;
    lw_trace_directives(t, &before, 0, stmt);
    t->depth--;
}

/* ---- Functions ---- */

static lw_value given_by_caller(lw_tracer *t, const lw_var *parameter)
{
    if (parameter->type->kind != LW_TYPE_POINTER && parameter->type->kind != LW_TYPE_RECORD)
        return lw_new_unknown(&t->unknowns, false);
    lw_block *block = lw_new_block(t);
    block->is_outside = true;
    return (lw_value){.block = block};
}

lw_value lw_trace_function(lw_tracer *t, const lw_function *function, const lw_expr *call,
                           const lw_value *arguments, size_t count)
{
    g_autoptr(GHashTable) jumps = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)lw_free_state);
    g_autoptr(GHashTable) continues = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)lw_free_state);
    lw_frame frame = {function, t->frame, call, jumps, continues, .result = lw_known(0)}, *caller = t->frame;
    frame.entered_at = ++t->moments;
    t->frame = &frame;
    if (function->error)
        t->gave_up = lw_format(t->c->input.arena, "%s does not compile", function->name);
    for (size_t i = 0; i < function->parameters.count; i++) {
        const lw_var *parameter = function->parameters.items[i];
        lw_trace_definition(t, parameter, NULL);
        lw_store(t, lw_home_of(t, parameter), parameter->type,
                 i < count ? arguments[i]
                 : call    ? lw_unknown(t)
                           : given_by_caller(t, parameter));
    }
    lw_trace_stmt(t, function->body);
    lw_value result = frame.returned ? frame.result : lw_unknown(t);
    t->state = lw_join_branches(t, frame.returned, t->state, frame.entered_at);
    LW_EACH(local, frame.locals)
        if (t->state)
            g_hash_table_remove(t->state, lw_home_of(t, *local).block);
    t->frame = caller;
    return result;
}

/* ---- Where the trace starts ---- */

static const lw_directive *first_with(const lw_checker *c, unsigned parts, const char *clause)
{
    LW_EACH(each, c->input.directives->all)
        if (((*each)->parts & parts) && (!clause || lw_clause_named(*each, clause)))
            return *each;
    return NULL;
}

static void trace_from(lw_checker *c, const lw_function *root, GHashTable *directed, bool follows_queues)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_tracer t = {c,
                   arena,
                   .root = root,
                   .from_main = g_str_equal(root->name, "main"),
                   .blocks = lw_pointer_map(arena),
                   .directed = directed,
                   .follows_queues = follows_queues};
    if (!lw_leads_to_directive(&t, root->body))
        return;
    t.state = g_hash_table_new(NULL, NULL);
    lw_trace_declarations(&t);
    lw_trace_function(&t, root, NULL, NULL, 0);
    if (!t.from_main)
        lw_complain_of_lost_results(&t);
    lw_free_state(t.state);
    const lw_directive *first = first_with(c, LW_PARTS_OF_DATA, NULL);
    if (t.gave_up)
        g_hash_table_remove_all(c->overlaps);
    if (t.gave_up && first)
        lw_report(c, first, NULL, LW_NOTE, LW_CHECK_NOT_CHECKED,
                  "The data clauses were not all checked, since %s.", t.gave_up);
}

static bool has_guarded_loop(const lw_checker *c)
{
    LW_EACH(each, c->input.directives->all) {
        const lw_loop *loop =
            ((*each)->parts & LW_PARTS_OF_LOOPS) ? lw_loop_of(c->input.loops, (*each)->stmt) : NULL;
        if (loop && loop->guards.count)
            return true;
    }
    return false;
}

void lw_check_data(lw_checker *c)
{
    const lw_directive *early = first_with(c, LW_PARTS_OF_DATA, "async");
    bool follows_queues = early && lw_queues_are_plain(c);
    early = early && !follows_queues ? early : first_with(c, LW_PARTS_OF_DATA, "nowait");
    if (early)
        lw_report(
            c, early, NULL, LW_NOTE, LW_CHECK_NOT_CHECKED,
            "These queues are not followed: the data were checked as if the host waited for each directive.");
    if (first_with(c, LW_PART_REQUIRES, "unified_shared_memory") ||
        (!first_with(c, LW_PARTS_OF_DATA, NULL) && !has_guarded_loop(c)))
        return;
    GHashTable *directed = lw_pointer_map(c->input.arena);
    LW_EACH(each, c->input.program->functions) {
        bool is_open = false;
        if ((*each)->body &&
            (g_str_equal((*each)->name, "main") || !lw_callers(c->input.whole, *each, &is_open)->count))
            trace_from(c, *each, directed, follows_queues);
    }
}
