#include "advisors/writers/directives/queues.h"

#include "advisors/planner.h"
#include "ir/tree.h"

enum { MOST_CALLS = 2000 };

/* With GCC a launch into a queue takes about twice as long as one that waits, which only kernels of about a
 * launch's length can hide. */
static const double least_share_of_a_launch = 0.5;

/* ---- What must wait ---- */

static bool may_notice(const lw_effects *effects)
{
    return effects->causes[LW_EFFECT_TIMER].what || effects->causes[LW_EFFECT_EXIT].what ||
           effects->causes[LW_EFFECT_UNKNOWN].what;
}

static bool stretch_waits(const lw_holder *h, const lw_stmt *stmt)
{
    const lw_host_sections *touches = g_hash_table_lookup(h->touches, stmt);
    for (size_t i = 0; touches && i < touches->count; i++)
        if (touches->items[i].writes || lw_has_any(h->written, touches->items[i].objects))
            return true;
    return may_notice(lw_effects_of_stmt(h->facts, stmt));
}

/* It hands the host a value, or may run there. */
static bool construct_waits(const lw_construct *construct)
{
    return construct->guards.count || construct->results.count || construct->outer.cells.count ||
           construct->last_values.count || construct->has_parts;
}

/* ---- Finding spans ---- */

typedef struct {
    lw_holder *holder;
    const lw_held *held;
    lw_stmts reached; /* its stretches, its constructs and its loops */
    int calls;
    double launches, seconds; /* of the constructs that need not wait, each counted once */
    bool is_in_branch;        /* which is taken to be rare */
    bool fails;
} survey;

static double kernel_seconds(lw_planner *planner, const lw_loop *loop)
{
    const lw_candidate *candidate = lw_weighing_of(planner, loop)->choice.candidate;
    return candidate->seconds - candidate->costs.items[0].launch_seconds;
}

/* With all its data held outside, no region starts or ends within the span. */
static void survey_construct(survey *s, const lw_construct *construct)
{
    LW_EACH(datum, construct->data)
        s->fails |= !datum->is_private && !lw_is_surely_held(s->held, datum);
    if (construct_waits(construct)) {
        s->fails |= !s->is_in_branch;
        return;
    }
    s->launches++;
    s->seconds += kernel_seconds(construct->plan->planner, construct->region->loop);
}

static void survey_stmt(survey *s, const lw_stmt *stmt);

/* No wait can stand within an expression. */
static bool survey_call(const lw_expr *expr, void *data)
{
    survey *s = data;
    const lw_holder *h = s->holder;
    if (expr->kind != LW_EXPR_CALL)
        return true;
    const lw_function *callee = lw_direct_callee(expr);
    if (!callee || !lw_launches(h, callee))
        s->fails |= !callee || may_notice(lw_effects_of_call(h->facts, expr));
    else if (++s->calls > MOST_CALLS || lw_is_recursive(h->facts, callee))
        s->fails = true;
    else
        survey_stmt(s, callee->body);
    return true;
}

static void survey_stmt(survey *s, const lw_stmt *stmt)
{
    const lw_holder *h = s->holder;
    const lw_construct *construct = g_hash_table_lookup(h->offload->construct_at, stmt);
    if (s->fails)
        return;
    LW_PUSH(h->arena, s->reached, stmt);
    if (construct) {
        survey_construct(s, construct);
    } else if (lw_is_stretch(h, stmt)) {
        s->fails |= stretch_waits(h, stmt) && (!s->is_in_branch || !lw_can_surround(stmt));
    } else {
        lw_exprs header = lw_header_of(h->arena, stmt);
        lw_stmts parts = lw_parts_of(h->arena, stmt);
        bool was_in_branch = s->is_in_branch;
        LW_EACH(expr, header)
            lw_walk_expr(*expr, &(lw_visitor){.expr = survey_call, .data = s});
        s->is_in_branch |= stmt->kind == LW_STMT_IF || stmt->kind == LW_STMT_SWITCH;
        LW_EACH(part, parts)
            survey_stmt(s, *part);
        s->is_in_branch = was_in_branch;
    }
}

bool lw_can_be_span(lw_holder *h, const lw_stmt *stmt, const lw_held *held)
{
    const lw_offload *offload = h->offload;
    if (offload->dialect != LW_OPENACC || !lw_is_loop(stmt) || g_hash_table_size(offload->declared) ||
        g_hash_table_contains(offload->construct_at, stmt) || g_hash_table_contains(offload->spanned, stmt) ||
        !lw_can_surround(stmt) || lw_has_jumps_across(stmt) ||
        stmt->origin.range.file != stmt->function->unit->file)
        return false;
    survey s = {h, .held = held};
    survey_stmt(&s, stmt);
    double launch = lw_machine_of(offload->plan->planner->costs)->launch_seconds;
    return !s.fails && s.seconds > s.launches * launch * least_share_of_a_launch;
}

/* ---- Writing ---- */

static void add_wait(lw_arena *arena, lw_pragma_lines *lines, const lw_stmt *at, const char *why)
{
    lw_add_line(arena, lines, lw_cause_at(arena, "launch-overhead", why, NULL, at->origin.range),
                "#pragma acc wait");
}

void lw_write_span(lw_holder *h, const lw_stmt *loop, const lw_held *held)
{
    survey s = {h, .held = held};
    survey_stmt(&s, loop);
    LW_EACH(stmt, s.reached)
        g_hash_table_add(h->offload->spanned, (void *)*stmt);
    g_hash_table_add(h->offload->spans, (void *)loop);
    lw_pragma_lines before = {0}, after = {0};
    lw_add_comment(h->arena, &before,
                   lw_cause_at(h->arena, "launch-overhead",
                               "Launches in this loop join a queue, so each is prepared while the last runs.",
                               NULL, loop->origin.range));
    add_wait(h->arena, &after, loop, "The loop's kernels must end before the host goes on.");
    lw_surround(h->offload, loop, loop, &before, &after, lw_stands_alone(loop));
}

void lw_wait_for_stretch(const lw_holder *h, const lw_stmt *stmt, lw_pragma_lines *lines)
{
    if (g_hash_table_contains(h->offload->spanned, stmt) && stretch_waits(h, stmt))
        add_wait(h->arena, lines, stmt, "The host may use the kernels' results here, read a clock or stop.");
}

/* Whether every run of the statement is within a span. */
static bool is_always_spanned(const lw_offload *offload, const lw_stmt *stmt)
{
    const lw_function *function = stmt->function;
    for (; stmt; stmt = stmt->parent)
        if (g_hash_table_contains(offload->spans, stmt))
            return true;
    bool open = false;
    const lw_call_sites *sites = lw_callers(offload->plan->whole, function, &open);
    LW_EACH(site, *sites)
        if (!site->stmt || !g_hash_table_contains(offload->spanned, site->stmt) ||
            !is_always_spanned(offload, site->stmt))
            return false;
    return sites->count && !open;
}

bool lw_queue_or_wait(const lw_draft *d, const lw_data_clauses *clauses, lw_pragma_lines *lines)
{
    const lw_stmt *stmt = d->loop->stmt;
    if (!g_hash_table_contains(d->offload->spanned, stmt))
        return false;
    bool waits = construct_waits(d->construct) || d->tests.count || d->positives.count;
    for (lw_copying way = 0; way < LW_PRESENT; way++)
        waits |= clauses->sections[way].count > 0;
    if (!waits && is_always_spanned(d->offload, stmt))
        return true;
    add_wait(d->arena, lines, stmt, "This loop is not in the queue, whose kernels must end first.");
    return false;
}
