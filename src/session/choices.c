#include "session/choices.h"

#include "base/error.h"
#include "ir/tree.h"

/* The state after one decision. Steps are immutable, so undoing is following a link. */
typedef struct step {
    const struct step *before; /* null for the advised plan */
    const lw_loop *loop;
    lw_loops accepted;
    lw_plan_options options; /* `dropped` holds the rejected loops */
    const lw_plan *plan;
} step;

struct lw_choices {
    const lw_session *session;
    const step *now;
    LW_VEC(const step *) undone;
};

lw_choices *lw_new_choices(const lw_session *session)
{
    if (session->choices)
        return session->choices;
    step *first = LW_NEW(session->arena, step);
    first->plan = session->advised;
    lw_choices *choices = LW_NEW(session->arena, lw_choices);
    choices->session = session;
    choices->now = first;
    return choices;
}

static bool holds(const lw_loops *loops, const lw_loop *loop)
{
    LW_EACH(each, *loops)
        if (*each == loop)
            return true;
    return false;
}

lw_choice lw_choice_on(const lw_choices *choices, const lw_loop *loop)
{
    if (holds(&choices->now->accepted, loop))
        return LW_ACCEPTED;
    return holds(&choices->now->options.dropped, loop) ? LW_REJECTED : LW_AS_ADVISED;
}

static bool nests_with_any(const lw_loop *loop, const lw_loops *others)
{
    LW_EACH(other, *others)
        if (lw_stmt_contains(loop->stmt, (*other)->stmt) || lw_stmt_contains((*other)->stmt, loop->stmt))
            return true;
    return false;
}

static lw_loops with_membership(lw_arena *arena, const lw_loops *loops, const lw_loop *loop, bool is_member)
{
    lw_loops result = {0};
    LW_EACH(each, *loops)
        if (*each != loop)
            LW_PUSH(arena, result, *each);
    if (is_member)
        LW_PUSH(arena, result, loop);
    return result;
}

/* Plans what pays without the rejected loops, and then lets each accepted loop take the place of its nest's.
 */
static void make_plan(const lw_session *session, step *next)
{
    next->plan = next->options.dropped.count ? lw_session_plan(session, next->options) : session->advised;
    if (!next->accepted.count)
        return;
    LW_EACH(loop, next->accepted)
        LW_PUSH(session->arena, next->options.chosen, *loop);
    LW_EACH(region, next->plan->regions)
        if (!nests_with_any((*region)->loop, &next->accepted))
            LW_PUSH(session->arena, next->options.chosen, (*region)->loop);
    next->plan = lw_session_plan(session, next->options);
}

bool lw_choose(lw_choices *choices, const lw_loop *loop, lw_choice choice, GError **error)
{
    lw_arena *arena = choices->session->arena;
    step *next = LW_NEW(arena, step);
    next->before = choices->now;
    next->loop = loop;
    next->accepted = with_membership(arena, &choices->now->accepted, loop, choice == LW_ACCEPTED);
    next->options.dropped =
        with_membership(arena, &choices->now->options.dropped, loop, choice == LW_REJECTED);
    make_plan(choices->session, next);
    LW_EACH(accepted, next->accepted) {
        const lw_decision *decision = lw_decision_on(next->plan, *accepted);
        if (!decision->region && *accepted == loop)
            return lw_fail(error, "%s", decision->message);
        if (!decision->region)
            return lw_fail(error, "that would take out %s, which you accepted; take that back first",
                           (*accepted)->id);
    }
    choices->now = next;
    choices->undone.count = 0;
    return true;
}

const lw_loop *lw_undo_choice(lw_choices *choices)
{
    const step *last = choices->now;
    if (!last->before)
        return NULL;
    LW_PUSH(choices->session->arena, choices->undone, last);
    choices->now = last->before;
    return last->loop;
}

const lw_loop *lw_redo_choice(lw_choices *choices)
{
    if (!choices->undone.count)
        return NULL;
    choices->now = choices->undone.items[--choices->undone.count];
    return choices->now->loop;
}

const lw_plan *lw_chosen_plan(const lw_choices *choices)
{
    return choices->now->plan;
}

const lw_plan_options *lw_chosen_options(const lw_choices *choices)
{
    return &choices->now->options;
}
