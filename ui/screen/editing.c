#include "ui/screen/editing.h"

#include "ui/editor.h"
#include "ui/screen/change.h"
#include "ui/screen/resuming.h"
#include "ui/screen/views.h"
#include "ui/text.h"
#include "ui/views/figure.h"

static const char *news_of(const lw_session *session, bool is_same, bool had_profile)
{
    if (is_same)
        return "Analysed again: the files have not changed.";
    if (lw_has_older_profile(session->advised))
        return "Analysed again. Loops that did not change keep their measurements; m makes new ones.";
    return had_profile && !lw_is_profiled(session)
               ? "Analysed again. The measurements were of the files as they were; m makes new ones."
               : "Analysed again.";
}

static bool analyse(lw_engine *engine, lw_change *change, GError **error)
{
    const char *before = lw_copy_or_null(change->arena, engine->source_hash);
    bool had_profile =
        before && (lw_is_profiled(engine->session) || lw_has_older_profile(engine->session->advised));
    bool had_originals = before && engine->session->has_originals;
    if (!lw_analyse(engine, error))
        return false;
    bool is_same = g_strcmp0(before, engine->source_hash) == 0;
    if (before && (!is_same || had_originals == engine->session->has_originals))
        change->message = news_of(engine->session, is_same, had_profile);
    change->value = before && !is_same ? "changed" : NULL;
    return true;
}

static void greet(lw_screen *screen, const lw_change *change)
{
    const lw_snapshot *snapshot = screen->snapshot;
    screen->is_outdated = false;
    if (change->value) {
        screen->reached = (lw_milestones){0};
        screen->measuring = LW_UNMEASURED;
    }
    if (change->value && screen->tier == LW_NOVICE)
        lw_close_overlays(screen);
    if (snapshot->error_count)
        lw_open_view(screen, &lw_errors_view, NULL);
    else if (lw_is_viewing(screen, &lw_errors_view))
        lw_close_overlay(screen);

    if (snapshot->error_count && change->message)
        lw_tell(screen, LW_STYLE_CAUTION,
                "The files have errors. Your decisions are kept; e edits the line.");
    else if (snapshot->warnings.count && !snapshot->error_count)
        lw_tell(screen, LW_STYLE_CAUTION, "%s (:decisions lists them.)", snapshot->warnings.items[0]);
    else if (snapshot->note_count && !snapshot->error_count && !change->message)
        lw_tell(screen, LW_STYLE_CAUTION, "There are notes on how the files were read; ! shows them.");
    lw_resume(screen);
}

void lw_start_analysis(lw_screen *screen)
{
    lw_start_change(screen, (lw_change){.activity = "Analysing",
                                        .make = analyse,
                                        .then = greet,
                                        .alters_plan = true,
                                        .is_dispensable = true});
}

static bool refresh(lw_engine *engine, G_GNUC_UNUSED lw_change *change, G_GNUC_UNUSED GError **error)
{
    lw_refresh_choices(engine->session->choices);
    return true;
}

void lw_refresh_estimates(lw_screen *screen, void (*then)(lw_screen *screen, const lw_change *change))
{
    lw_start_change(screen, (lw_change){.activity = "Estimating",
                                        .make = refresh,
                                        .then = then,
                                        .alters_plan = true,
                                        .is_dispensable = true});
}

static void look_at_files(lw_engine *engine, lw_task *task)
{
    *(bool *)task->data = lw_files_have_changed(engine);
}

static void note_outdated(lw_screen *screen, lw_task *task)
{
    screen->is_outdated = *(bool *)task->data;
}

void lw_watch_files(lw_screen *screen)
{
    gint64 now = g_get_monotonic_time();
    if (!screen->snapshot || lw_current_task(screen->worker) || now < screen->next_look)
        return;
    screen->next_look = now + G_USEC_PER_SEC;
    lw_give_task(screen->worker, lw_new_task((lw_task){.activity = "Looking at the files",
                                                       .work = look_at_files,
                                                       .done = note_outdated},
                                             sizeof(bool)));
}

/* ---- The editor ---- */

static lw_item place_to_edit(const lw_screen *screen)
{
    const lw_item *item = lw_panel_item(lw_active_panel(screen));
    if (item && item->path)
        return *item;
    const lw_row *row = lw_selected_row(&screen->loops);
    if (!row)
        return (lw_item){0};
    const lw_scroll *scroll = &screen->source.scroll;
    bool is_elsewhere = lw_active_pane(screen) == LW_PANE_SOURCE &&
                        (row->line <= scroll->top || row->line > scroll->top + scroll->height);
    return (lw_item){.path = row->listing->path,
                     .line = is_elsewhere ? scroll->top + scroll->height / 2 : row->line};
}

const char *lw_needs_line(const lw_screen *screen)
{
    return place_to_edit(screen).path ? NULL : "no loop is selected";
}

void lw_edit_line(lw_screen *screen)
{
    g_autoptr(GError) error = NULL;
    lw_item place = place_to_edit(screen);
    lw_lend_terminal();
    bool has_run = lw_run_editor(place.path, place.line, &error);
    lw_take_back_terminal();
    if (has_run)
        lw_start_analysis(screen);
    else
        lw_tell(screen, LW_STYLE_CAUTION,
                "The editor `%s` failed (%s). $VISUAL or $EDITOR names it; r reads the files again.",
                lw_editor_command(), error->message);
}
