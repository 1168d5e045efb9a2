/* The screen's life: its start, the loop of events, and its end. */
#include "ui/screen/screen.h"

#include "ui/screen/actions.h"
#include "ui/screen/editing.h"
#include "ui/screen/layout.h"
#include "ui/screen/resuming.h"
#include "ui/screen/running.h"
#include "ui/screen/views.h"

#include <poll.h>
#include <unistd.h>

enum {
    TICK_MS = 100,
    /* A frame waits this long for the sheets that it has asked for, so that it is seldom shown without them.
     */
    SETTLING_MS = 12,
    /* On leaving, work that stores nothing has this long to end by itself. */
    PARTING_MS = 500,
};

/* Waits for the worker, a signal, and if asked the user. */
static void await(const lw_screen *screen, int milliseconds, bool wakes_for_keys)
{
    struct pollfd watched[] = {{.fd = lw_worker_descriptor(screen->worker), .events = POLLIN},
                               {.fd = STDIN_FILENO, .events = POLLIN}};
    lw_allow_forks();
    poll(watched, wakes_for_keys ? 2 : 1, milliseconds);
    lw_hold_forks();
}

static bool take_results(lw_screen *screen)
{
    bool has_any = false;
    for (lw_task *task; (task = lw_take_done_task(screen->worker)); has_any = true) {
        if (task->done)
            task->done(screen, task);
        lw_free_task(task);
    }
    return has_any;
}

static int milliseconds_since(gint64 start)
{
    return (int)((g_get_monotonic_time() - start) / 1000);
}

static void show_frame(lw_screen *screen)
{
    gint64 start = g_get_monotonic_time();
    lw_pen cursor = lw_draw_screen(screen);
    for (int left; screen->snapshot && lw_current_task(screen->worker) &&
                   lw_current_task_seconds(screen->worker) * 1000 < SETTLING_MS &&
                   (left = SETTLING_MS - milliseconds_since(start)) > 0;) {
        await(screen, left, false);
        if (take_results(screen))
            cursor = lw_draw_screen(screen);
    }
    lw_end_frame(screen->prompt.arena ? &cursor : NULL);
}

static void converse(lw_screen *screen)
{
    show_frame(screen);
    lw_start_analysis(screen);
    while (!screen->is_done) {
        lw_watch_files(screen);
        lw_event event = lw_next_event();
        bool is_busy = screen->job.process || lw_current_task(screen->worker);
        if (event.key == LW_KEY_NONE) {
            await(screen, TICK_MS, true);
            event = lw_next_event();
        }
        take_results(screen);
        lw_follow_job(screen);
        lw_handle_event(screen, event);
        if (is_busy || event.key != LW_KEY_NONE)
            show_frame(screen);
        lw_keep_progress(screen);
    }
}

/* Ends the job, and waits for what is being saved. False if the worker is still at something else. */
static bool wind_down(lw_screen *screen)
{
    gint64 start = g_get_monotonic_time();
    lw_cancel_job(&screen->job);
    while (screen->job.process || lw_has_pending_change(screen->worker) ||
           (lw_current_task(screen->worker) && milliseconds_since(start) < PARTING_MS)) {
        screen->gauge->is_cancelled = true;
        await(screen, TICK_MS / 10, false);
        take_results(screen);
        lw_poll_job(&screen->job);
        if (milliseconds_since(start) > TICK_MS && lw_has_pending_change(screen->worker))
            show_frame(screen);
    }
    return !lw_current_task(screen->worker);
}

static void free_state(lw_screen *screen)
{
    lw_close_overlays(screen);
    lw_clear_panel(screen, &screen->detail);
    lw_close_prompt(&screen->prompt);
    lw_free_loop_pane(&screen->loops);
    lw_free_snapshot(screen->snapshot);
    lw_clear_job(&screen->job);
    g_hash_table_unref(screen->answers);
    g_clear_error(&screen->failure);
    char *texts[] = {screen->message, screen->sought, screen->marked_run, screen->folder, screen->file};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}

static lw_tier remembered_tier(const lw_preferences *preferences)
{
    const char *name = lw_preference(preferences, "tier");
    lw_tier tier;
    return name && lw_tier_named(name, &tier, NULL) ? tier : LW_NOVICE;
}

lw_exit lw_run_screen(const lw_request *request, lw_strings input, const lw_tier *tier, GError **error)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_engine *engine = lw_new_engine(request);
    lw_screen screen = {.store = request->store,
                        .input = input,
                        .preferences = lw_load_preferences(arena),
                        .worker = lw_start_worker(engine),
                        .gauge = &engine->gauge,
                        .has_gpu = lw_finds_gpu(),
                        .has_named_target = request->target != NULL,
                        .loops = lw_new_loop_pane(),
                        .detail.view = &lw_why_view,
                        .answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    screen.tier = tier ? *tier : remembered_tier(screen.preferences);
    converse(&screen);

    bool has_failed = screen.failure || (screen.snapshot && screen.snapshot->error_count);
    lw_exit status = has_failed ? LW_EXIT_BAD_INPUT : LW_EXIT_DONE;
    if (screen.failure)
        g_propagate_error(error, g_steal_pointer(&screen.failure));
    bool is_idle = wind_down(&screen);
    lw_close_terminal();
    if (!is_idle)
        _exit(status);
    lw_stop_worker(g_steal_pointer(&screen.worker));
    free_state(&screen);
    lw_free_engine(engine);
    return status;
}
