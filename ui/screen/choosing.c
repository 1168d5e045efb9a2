#include "ui/screen/choosing.h"

#include "ui/screen/applying.h"
#include "ui/text.h"
#include "ui/views/gains.h"

void lw_report_decision(const lw_engine *engine, lw_change *change, const char *what)
{
    change->message = lw_format(change->arena, "%s; the port has %s.", what,
                                lw_counted(change->arena, lw_engine_plan(engine)->regions.count, "loop"));
}

static void start_afresh(lw_screen *screen, G_GNUC_UNUSED const lw_change *change)
{
    screen->reached = (lw_milestones){0};
}

void lw_decide(lw_screen *screen, lw_change change)
{
    if (screen->snapshot->has_originals) {
        lw_tell(screen, LW_STYLE_CAUTION, "Not done: %s.", lw_while_applied);
        return;
    }
    change.activity = "Planning";
    change.alters_plan = true;
    change.then = change.then ? change.then : start_afresh;
    screen->files_changed_last = false;
    lw_start_change(screen, change);
}

static bool toggle(lw_engine *engine, lw_change *change, lw_choice choice, GError **error)
{
    static const char *const states[] = {
        [LW_AS_ADVISED] = "as advised", [LW_ACCEPTED] = "accepted", [LW_REJECTED] = "rejected"};
    const lw_loop *loop = change->loop;
    if (lw_choice_on(engine->session->choices, loop) == choice)
        choice = LW_AS_ADVISED;
    if (choice == LW_REJECTED && !lw_is_region(lw_engine_plan(engine), loop))
        return lw_fail(error, "only a loop marked * or + can be rejected.");
    if (!lw_choose(engine->session->choices, loop, choice, error))
        return false;
    lw_report_decision(engine, change, lw_format(change->arena, "%s is %s", loop->id, states[choice]));
    return true;
}

static bool accept(lw_engine *engine, lw_change *change, GError **error)
{
    return toggle(engine, change, LW_ACCEPTED, error);
}

static bool reject(lw_engine *engine, lw_change *change, GError **error)
{
    return toggle(engine, change, LW_REJECTED, error);
}

void lw_accept_loop(lw_screen *screen)
{
    lw_decide(screen, (lw_change){.make = accept, .needs_loop = true});
}

void lw_reject_loop(lw_screen *screen)
{
    lw_decide(screen, (lw_change){.make = reject, .needs_loop = true});
}

static bool assume(lw_engine *engine, lw_change *change, GError **error)
{
    bool is_assumed = !change->loop->assumption;
    if (!lw_choose_assumption(engine->session->choices, change->loop, is_assumed, error))
        return false;
    lw_report_decision(engine, change,
                       lw_format(change->arena, "%s is %s assumed independent", change->loop->id,
                                 is_assumed ? "now" : "no longer"));
    return true;
}

static void assume_if(lw_screen *screen, const char *yes)
{
    if (yes)
        lw_decide(screen, (lw_change){.make = assume, .needs_loop = true, .failure_title = "Refused"});
}

void lw_assume_loop(lw_screen *screen)
{
    if (lw_selected_row(&screen->loops)->verdict != LW_UNKNOWN) {
        assume_if(screen, "yes");
        return;
    }
    lw_ask(
        screen,
        (lw_question){.label = "Are its iterations independent?",
                      .answer = assume_if,
                      .kind = LW_ASK_YES,
                      .hint = "loopwright cannot prove it. If you are wrong, the port gives wrong results."},
        NULL);
}

static bool reset(lw_engine *engine, lw_change *change, GError **error)
{
    if (!lw_clear_decisions(engine->session->choices, change->loop, error))
        return false;
    lw_report_decision(engine, change, lw_format(change->arena, "%s is as advised", change->loop->id));
    return true;
}

void lw_reset_loop(lw_screen *screen)
{
    lw_decide(screen, (lw_change){.make = reset, .needs_loop = true});
}

static bool forget(lw_engine *engine, lw_change *change, GError **error)
{
    change->message = "The decisions that were set aside are forgotten.";
    return lw_forget_set_aside(engine->session->choices, error);
}

void lw_forget_stale_decisions(lw_screen *screen)
{
    lw_decide(screen, (lw_change){.make = forget});
}

static bool undo(lw_engine *engine, lw_change *change, GError **error)
{
    const char *step = lw_next_undo(engine->session->choices);
    if (!step)
        return lw_fail(error, "there is nothing to undo.");
    const char *what = lw_format(change->arena, "Undone: %s", step);
    change->subject = lw_undo_choice(engine->session->choices);
    lw_report_decision(engine, change, what);
    return true;
}

static bool redo(lw_engine *engine, lw_change *change, GError **error)
{
    const char *step = lw_next_redo(engine->session->choices);
    if (!step)
        return lw_fail(error, "there is nothing to redo.");
    const char *what = lw_format(change->arena, "Redone: %s", step);
    change->subject = lw_redo_choice(engine->session->choices);
    lw_report_decision(engine, change, what);
    return true;
}

void lw_undo(lw_screen *screen)
{
    if (screen->files_changed_last || screen->snapshot->has_originals)
        lw_offer_to_revert(screen);
    else
        lw_decide(screen, (lw_change){.make = undo});
}

void lw_redo(lw_screen *screen)
{
    lw_decide(screen, (lw_change){.make = redo});
}
