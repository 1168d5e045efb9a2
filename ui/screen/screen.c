/* The screen's life: the analysis on a thread of its own, and then the loop of events. */
#include "ui/screen/screen.h"

#include "ui/screen/actions.h"
#include "ui/screen/layout.h"
#include "ui/screen/porting.h"
#include "ui/screen/reading.h"
#include "ui/text.h"

#include <stdatomic.h>
#include <unistd.h>

/* The thread owns the screen's state, and the arena, until it clears `activity`. */
typedef struct {
    lw_screen *screen;
    GError **error;
    const char *_Atomic activity;
} analysis;

typedef struct {
    lw_event events[64];
    size_t count;
} typed_ahead;

static void note_progress(const char *activity, void *data)
{
    ((analysis *)data)->activity = activity;
}

static void *analyse(void *data)
{
    analysis *work = data;
    lw_screen *screen = work->screen;
    lw_request request = *screen->request;
    request.progress = note_progress;
    request.data = work;
    screen->session = lw_open_session(screen->arena, &request, work->error);
    if (screen->session) {
        screen->choices = lw_new_choices(screen->session);
        screen->loops = lw_new_loop_pane(screen->session);
        screen->source = lw_new_source_pane(screen->arena, lw_all_loops(screen->session->loops));
    }
    work->activity = NULL;
    return NULL;
}

static void wait_for_analysis(lw_screen *screen, typed_ahead *early, GError **error)
{
    analysis work = {screen, error, "Starting"};
    gint64 started = g_get_monotonic_time();
    GThread *thread = g_thread_new("analysis", analyse, &work);
    for (const char *activity; (activity = work.activity);) {
        lw_draw_waiting(activity, (int)((g_get_monotonic_time() - started) / G_USEC_PER_SEC));
        lw_event event = lw_next_event();
        bool quits = event.key == 'q' && !early->count;
        if (quits || event.key == LW_CONTROL('c') || event.key == LW_KEY_HANG_UP) {
            /* The analysis cannot be stopped halfway, and has written nothing. */
            lw_close_terminal();
            _exit(0);
        }
        if (event.key != LW_KEY_NONE && event.key != LW_KEY_RESIZE &&
            early->count < G_N_ELEMENTS(early->events))
            early->events[early->count++] = event;
    }
    g_thread_join(thread);
    lw_invalidate_terminal();
}

static void converse(lw_screen *screen, const typed_ahead *early)
{
    if (screen->session->program->errors.count)
        lw_show_errors(screen);
    else if (screen->session->program->notes.count)
        lw_tell(screen, LW_STYLE_CAUTION, "There are notes on how the files were read; ! shows them.");
    lw_draw_screen(screen);
    for (size_t replayed = 0; !screen->is_done;) {
        lw_event event = replayed < early->count ? early->events[replayed++] : lw_next_event();
        lw_handle_event(screen, event);
        bool is_busy = screen->job.process;
        if (is_busy)
            lw_follow_job(screen);
        if (is_busy || event.key != LW_KEY_NONE)
            lw_draw_screen(screen);
    }
}

const lw_session *lw_run_screen(lw_arena *arena, const lw_request *request, lw_tier tier, GError **error)
{
    g_autoptr(GString) typed = g_string_new(NULL);
    lw_screen screen = {.arena = arena, .request = request, .tier = tier, .prompt.text = typed};
    typed_ahead early = {0};
    wait_for_analysis(&screen, &early, error);
    if (screen.session)
        converse(&screen, &early);
    lw_close_terminal();
    lw_clear_job(&screen.job);
    lw_close_pager(&screen.reason);
    lw_close_pager(&screen.overlay);

    const char *command = screen.session ? lw_equivalent_command(&screen) : NULL;
    if (command)
        lw_print(stdout, "This makes the same choices:\n%s\n", command);
    return screen.session;
}
