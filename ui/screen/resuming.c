#include "ui/screen/resuming.h"

#include "ui/screen/change.h"
#include "ui/screen/porting.h"

static const char target_name[] = "target", steps_name[] = "steps";

/* The plan's hash, and a word for each step. A check that failed is none, since its output is gone. */
static char *steps_text(const lw_screen *screen)
{
    const lw_milestones *reached = &screen->reached;
    return g_strconcat(screen->snapshot->plan_hash, screen->measuring == LW_MEASURING_OVER ? " measured" : "",
                       reached->has_read ? " read" : "", reached->has_seen_lesson ? " lesson" : "",
                       reached->has_seen_port ? " compared" : "", reached->has_written ? " written" : "",
                       reached->check == LW_SAME ? " verified" : "", reached->has_reported ? " reported" : "",
                       NULL);
}

static void restore_steps(lw_screen *screen, G_GNUC_UNUSED const lw_change *change)
{
    const char *text = lw_recall(screen, steps_name), *folder = lw_last_folder(screen);
    g_auto(GStrv) split = g_strsplit(text ? text : "", " ", -1);
    const char *const *words = (const char *const *)split;
    screen->resuming = LW_RESUMED;
    if (!g_strv_contains(words, screen->snapshot->plan_hash))
        return;
    bool has_port = g_strv_contains(words, "written") && folder && g_file_test(folder, G_FILE_TEST_IS_DIR);
    screen->reached =
        (lw_milestones){.has_read = g_strv_contains(words, "read"),
                        .has_seen_lesson = g_strv_contains(words, "lesson"),
                        .has_seen_port = g_strv_contains(words, "compared"),
                        .has_written = has_port,
                        .has_reported = has_port && g_strv_contains(words, "reported"),
                        .check = has_port && g_strv_contains(words, "verified") ? LW_SAME : LW_UNCHECKED};
    if (has_port)
        lw_set_text(&screen->folder, folder);
    if (g_strv_contains(words, "measured"))
        screen->measuring = LW_MEASURING_OVER;
}

static bool restore_target(lw_engine *engine, lw_change *change, G_GNUC_UNUSED GError **error)
{
    change->message =
        lw_analyse_for(engine, change->value, NULL)
            ? lw_format(change->arena, "The target is %s, as you chose before.", change->value)
            : lw_format(change->arena, "The target is %s: %s, which you chose before, was not planned for.",
                        engine->session->target->name, change->value);
    return true;
}

void lw_resume(lw_screen *screen)
{
    if (screen->resuming != LW_NOT_RESUMED || screen->snapshot->error_count)
        return;
    const char *target = lw_recall(screen, target_name);
    screen->resuming = LW_RESUMING;
    if (screen->has_named_target || !target || g_str_equal(target, screen->snapshot->target))
        restore_steps(screen, NULL);
    else
        lw_start_change(screen, (lw_change){.activity = "Planning",
                                            .make = restore_target,
                                            .then = restore_steps,
                                            .value = target,
                                            .alters_plan = true,
                                            .is_dispensable = true});
}

void lw_keep_target(lw_screen *screen)
{
    lw_remember(screen, target_name, screen->snapshot->target);
}

void lw_keep_progress(lw_screen *screen)
{
    if (screen->resuming != LW_RESUMED || screen->snapshot->error_count || screen->changes_under_way)
        return;
    g_autofree char *steps = steps_text(screen);
    const char *kept = lw_recall(screen, steps_name);
    if (!g_str_equal(steps, kept ? kept : screen->snapshot->plan_hash))
        lw_remember(screen, steps_name, steps);
}
