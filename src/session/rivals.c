#include "session/rivals.h"

#include "session/history.h"
#include "session/standing.h"

static const lw_plan *with_loop_accepted(lw_arena *arena, const lw_plan *plan, const lw_loop *loop)
{
    lw_plan_options options = *lw_options_of(plan);
    lw_loops accepted = {0};
    LW_EACH(each, options.accepted)
        LW_PUSH(arena, accepted, *each);
    LW_PUSH(arena, accepted, loop);
    options.accepted = accepted;
    return lw_plan_again(arena, plan, options);
}

static lw_rival rival_for(lw_arena *arena, const lw_session *session, const lw_plan *plan,
                          const lw_loop *loop, const lw_target *target)
{
    lw_rival rival = {
        .target = target,
        .plan = target == session->target ? plan : lw_plan_again(arena, plan, lw_options_for(plan, target))};
    rival.is_forced = !lw_decision_on(rival.plan, loop)->region;
    if (rival.is_forced)
        rival.plan = with_loop_accepted(arena, rival.plan, loop);
    const lw_decision *decision = lw_decision_on(rival.plan, loop);
    if (!decision->region) {
        rival.refusal = decision->message;
        return rival;
    }
    lw_session other = *session;
    other.arena = arena;
    other.target = target;
    g_autoptr(GError) error = NULL;
    rival.port = lw_session_port(&other, rival.plan, &error);
    rival.region = rival.port ? decision->region : NULL;
    rival.refusal = rival.port ? NULL : lw_format(arena, "There is no port: %s.", error->message);
    rival.port_hash = rival.port ? lw_port_hash(arena, rival.port) : NULL;
    return rival;
}

lw_rivals lw_rivals_for(lw_arena *arena, const lw_session *session, const lw_plan *plan, const lw_loop *loop)
{
    lw_rivals rivals = {.loop = loop};
    for (size_t i = 0; lw_target_at(i); i++)
        if (!lw_target_at(i)->spans_ranks)
            LW_PUSH(arena, rivals.all, rival_for(arena, session, plan, loop, lw_target_at(i)));
    return rivals;
}

static bool is_timed(const lw_run *run)
{
    return g_str_equal(run->outcome, "verified") && run->port_seconds > 0 && !run->is_emulated &&
           !run->is_strict;
}

static bool have_same_arguments(const lw_run *a, const lw_run *b)
{
    bool same = b && a->arguments.count == b->arguments.count;
    for (size_t i = 0; same && i < a->arguments.count; i++)
        same = g_str_equal(a->arguments.items[i], b->arguments.items[i]);
    return same;
}

static bool is_of(const lw_run *run, const lw_rival *rival)
{
    return run && g_strcmp0(run->port_hash, rival->port_hash) == 0;
}

static void gather_runs(lw_rival *rival, const lw_runs *runs, const lw_run *latest)
{
    rival->checked = rival->timed = NULL;
    LW_EACH(run, *runs) {
        if (!g_str_equal(run->target, rival->target->name))
            continue;
        bool settles =
            !g_str_equal(run->outcome, "no-kernel") && !g_str_equal(run->outcome, "original-failed");
        if (is_of(run, rival) && (settles || !rival->checked))
            rival->checked = run;
        if (is_timed(run) && have_same_arguments(run, latest) &&
            (is_of(run, rival) || !is_of(rival->timed, rival)))
            rival->timed = run;
    }
}

bool lw_consult_store(lw_arena *arena, const lw_session *session, const char *store, lw_rivals *rivals,
                      GError **error)
{
    lw_history history;
    if (!lw_load_history(arena, store, session->program, &history, error))
        return false;
    rivals->latest = rivals->command = NULL;
    LW_EACH(run, history.current)
        rivals->latest = is_timed(run) ? run : rivals->latest;
    LW_EACH(run, history.current)
        if (is_timed(run) && g_str_equal(run->target, LW_COMMAND_TARGET) &&
            have_same_arguments(run, rivals->latest))
            rivals->command = run;
    LW_EACH(rival, rivals->all)
        gather_runs(rival, &history.current, rivals->latest);
    return true;
}
