#include "ui/screen/applying.h"

#include "session/steering.h"
#include "ui/screen/editing.h"
#include "ui/views/decisions.h"
#include "ui/views/outcome.h"

const char lw_while_applied[] = "your files hold the port; Z takes it back first";

bool lw_prepare_offer(lw_engine *engine, lw_change *change, const lw_changes *changes, GError **error)
{
    const char *diff = changes ? lw_diff_of_changes(change->arena, changes, error) : NULL;
    if (!diff)
        return false;
    engine->offered = changes;
    lw_page *page = lw_change_page(change, "Your files");
    lw_page_say(page, LW_STYLE_HEADING, "To %s %s:", changes->undoes ? "undo" : "apply", changes->title);
    lw_describe_file_changes(page, changes);
    LW_EACH(note, changes->notes)
        lw_page_say(page, LW_STYLE_CAUTION, "%s", *note);
    lw_page_gap(page);
    lw_describe_diff(page, diff);
    return true;
}

static bool carry_out(lw_engine *engine, lw_change *change, GError **error)
{
    const lw_changes *changes = g_steal_pointer(&engine->offered);
    if (!changes)
        return lw_fail(error, "the files have been read again since; nothing was changed");
    if (!lw_make_changes(changes, engine->request.store, error))
        return false;
    change->value = changes->undoes ? NULL : "applied";
    lw_page *page = lw_change_page(change, "Your files");
    lw_page_say(page, LW_STYLE_GOOD, "%s %s.", changes->undoes ? "Undone:" : "Applied:", changes->title);
    lw_describe_file_changes(page, changes);
    lw_page_gap(page);
    LW_EACH(note, changes->notes)
        lw_page_say(page, LW_STYLE_PLAIN, "%s", *note);
    if (!changes->undoes)
        lw_page_say(page, LW_STYLE_PLAIN, "u takes it back now, and Z does so later, also after a restart.");
    return true;
}

static void read_again(lw_screen *screen, const lw_change *change)
{
    screen->files_changed_last = change->value != NULL;
    lw_start_analysis(screen);
}

static void answer(lw_screen *screen, const char *yes)
{
    lw_close_overlays(screen);
    if (yes)
        lw_start_change(screen, (lw_change){.activity = "Writing",
                                            .make = carry_out,
                                            .then = read_again,
                                            .failure_title = "Not done"});
    else
        lw_tell(screen, LW_STYLE_PLAIN, "Your files are unchanged.");
}

void lw_put_offer(lw_screen *screen, G_GNUC_UNUSED const lw_change *change)
{
    /* A y that was meant for another prompt must not change a file. */
    if (screen->prompt.arena) {
        lw_close_overlay(screen);
        lw_tell(screen, LW_STYLE_CAUTION,
                "Your files are unchanged: you were typing when the question was ready.");
        return;
    }
    lw_ask(screen, (lw_question){.label = "Change your own files so?", .answer = answer, .kind = LW_ASK_YES},
           NULL);
}

static void offer(lw_screen *screen, bool (*make)(lw_engine *, lw_change *, GError **))
{
    lw_start_change(screen, (lw_change){.activity = "Comparing",
                                        .make = make,
                                        .then = lw_put_offer,
                                        .is_dispensable = true,
                                        .failure_title = "Not done"});
}

static bool offer_port(lw_engine *engine, lw_change *change, GError **error)
{
    const lw_port *port = lw_engine_port(engine, error);
    return port && lw_prepare_offer(engine, change, lw_changes_for_port(engine->session, port, error), error);
}

void lw_offer_to_apply_port(lw_screen *screen)
{
    offer(screen, offer_port);
}

static bool offer_decisions(lw_engine *engine, lw_change *change, GError **error)
{
    return lw_prepare_offer(engine, change, lw_changes_for_steering(engine->session, error), error);
}

void lw_offer_to_write_decisions(lw_screen *screen)
{
    offer(screen, offer_decisions);
}

static bool offer_undoing(lw_engine *engine, lw_change *change, GError **error)
{
    return lw_prepare_offer(engine, change,
                            lw_changes_to_undo(engine->session->arena, engine->request.store, error), error);
}

void lw_offer_to_revert(lw_screen *screen)
{
    screen->files_changed_last = false;
    offer(screen, offer_undoing);
}
