#include "ui/screen/actions.h"

#include "ui/screen/navigation.h"
#include "ui/screen/porting.h"
#include "ui/screen/reading.h"
#include "ui/text.h"

enum {
    IN_LOOPS = 1 << LW_PANE_LOOPS,
    IN_TEXT = 1 << LW_PANE_SOURCE | 1 << LW_PANE_REASON,
    IN_OVERLAY = 1 << LW_PANE_OVERLAY,
    IN_PANES = IN_LOOPS | IN_TEXT,
    ALWAYS = IN_PANES | IN_OVERLAY,
    WHILE_BUSY = 1 << LW_PANE_COUNT,
};

typedef struct {
    const char *name; /* the command, and the word in the key bar */
    int keys[2];
    unsigned bar; /* when the key bar shows it */
    void (*run)(lw_screen *screen);
    const char *(*obstacle)(const lw_screen *screen); /* why it is off, or null if it is on */
    const char *help;
} action;

static void show_help(lw_screen *screen);
static void ask_for_command(lw_screen *screen);

static const char *needs_loop(const lw_screen *screen)
{
    return lw_selected_loop(&screen->loops) ? NULL : "no loop is selected";
}

static void quit(lw_screen *screen)
{
    screen->is_done = true;
}

static void interrupt(lw_screen *screen)
{
    screen->is_done = !screen->job.process;
    lw_cancel_job(&screen->job);
}

static void redraw(G_GNUC_UNUSED lw_screen *screen)
{
    lw_invalidate_terminal();
}

static const action actions[] = {
    {"help", {'?'}, ALWAYS, show_help, NULL, "show this page"},
    {"quit", {'q'}, ALWAYS, quit, NULL, "leave loopwright"},
    {"cancel", {'c'}, WHILE_BUSY, lw_cancel_verifying, lw_needs_running_job, "stop the verification"},
    {"back", {LW_KEY_ESCAPE}, IN_OVERLAY | IN_TEXT, lw_go_back, NULL, "close the page, or clear the filter"},
    {"down",
     {'j', LW_KEY_DOWN},
     IN_OVERLAY | IN_TEXT,
     lw_go_down,
     NULL,
     "the next loop or line; also the wheel"},
    {"up", {'k', LW_KEY_UP}, IN_OVERLAY | IN_TEXT, lw_go_up, NULL, "the loop or line before"},
    {"why", {LW_KEY_ENTER}, IN_PANES, lw_show_reasoning, needs_loop, "the loop's whole reasoning"},
    {"accept",
     {'a'},
     IN_LOOPS,
     lw_accept_loop,
     needs_loop,
     "port this loop even if it may not pay (again: take back)"},
    {"reject", {'x'}, 0, lw_reject_loop, needs_loop, "leave this loop on the host (again: take back)"},
    {"undo", {'u'}, 0, lw_undo, NULL, "undo an accept or a reject"},
    {"redo", {'U', LW_CONTROL('r')}, 0, lw_redo, NULL, "redo it"},
    {"diff", {'d'}, IN_LOOPS, lw_show_diff, lw_needs_regions, "what the port changes, and its kernels"},
    {"port", {'p'}, IN_LOOPS, lw_start_porting, lw_needs_idle_port, "write the port into a folder"},
    {"verify",
     {'v'},
     IN_LOOPS | IN_OVERLAY,
     lw_start_verifying,
     lw_needs_idle_port,
     "write the port, run it beside the original, and compare"},
    {"output", {'o'}, WHILE_BUSY, lw_show_job_output, lw_needs_job, "what the last verification printed"},
    {"pane", {'\t'}, IN_PANES, lw_focus_next, NULL, "move to the next pane; also a click"},
    {"last-pane", {LW_KEY_BACK_TAB}, 0, lw_focus_previous, NULL, "move to the pane before"},
    {"lesson", {'e'}, ALWAYS, lw_show_lessons, needs_loop, "explain the ideas behind this loop's verdict"},
    {"gain", {'w'}, IN_LOOPS, lw_show_outlook, NULL, "what the whole program is expected to gain"},
    {"errors", {'!'}, 0, lw_show_errors, lw_needs_errors, "the errors in the files"},
    {"filter",
     {'/'},
     IN_LOOPS,
     lw_ask_for_filter,
     NULL,
     "keep loops by verdict, text, function, file or reason"},
    {"sort", {'s'}, IN_LOOPS, lw_toggle_ranking, NULL, "rank the loops by gain, or put them in source order"},
    {"tier", {'t'}, IN_PANES, lw_next_tier, NULL, "explain for a novice, an intermediate or an expert"},
    {"left", {'h', LW_KEY_LEFT}, 0, lw_go_left, NULL, "fold a nest, or scroll left"},
    {"right", {'l', LW_KEY_RIGHT}, IN_OVERLAY | IN_TEXT, lw_go_right, NULL, "unfold a nest, or scroll right"},
    {"page-down", {' ', LW_KEY_PAGE_DOWN}, IN_OVERLAY, lw_go_page_down, NULL, "down by a page"},
    {"page-up", {'b', LW_KEY_PAGE_UP}, 0, lw_go_page_up, NULL, "up by a page"},
    {"top", {'g', LW_KEY_HOME}, 0, lw_go_top, NULL, "to the top"},
    {"bottom", {'G', LW_KEY_END}, 0, lw_go_bottom, NULL, "to the bottom"},
    {"command", {':'}, 0, ask_for_command, NULL, "type one of these names, a lesson's id, or FILE:LINE"},
    {"redraw", {LW_CONTROL('l')}, 0, redraw, NULL, "paint the screen again"},
    {"interrupt", {LW_CONTROL('c')}, 0, interrupt, NULL, "stop the verification, or else quit"},
};
static const action *const actions_end = actions + G_N_ELEMENTS(actions);

static void perform(lw_screen *screen, const action *chosen)
{
    const char *obstacle = chosen->obstacle ? chosen->obstacle(screen) : NULL;
    if (obstacle)
        lw_tell(screen, LW_STYLE_CAUTION, "`%s` is off: %s.", chosen->name, obstacle);
    else
        chosen->run(screen);
}

static void show_help(lw_screen *screen)
{
    lw_page *page = lw_open_overlay(screen, "Keys");
    for (const action *each = actions; each < actions_end; each++) {
        const char *keys = lw_format(page->arena, "%s %s", lw_key_name(page->arena, each->keys[0]),
                                     each->keys[1] ? lw_key_name(page->arena, each->keys[1]) : "");
        lw_page_line(page, LW_STYLE_PLAIN, "%-10s %-9s %s", keys, each->name, each->help);
    }
    lw_describe_marks(page);
}

static void run_command(lw_screen *screen, const char *text)
{
    const char *name = g_strstrip(lw_strdup(screen->arena, text));
    for (const action *each = actions; each < actions_end; each++)
        if (g_str_equal(each->name, name) || (name[0] == each->keys[0] && !name[1])) {
            perform(screen, each);
            return;
        }
    if (strchr(name, ':'))
        lw_go_to_loop(screen, name);
    else if (*name && !lw_show_lesson_named(screen, name))
        lw_tell(screen, LW_STYLE_CAUTION,
                "`%s` is not a command, a lesson or FILE:LINE; ? lists the commands.", name);
}

static void ask_for_command(lw_screen *screen)
{
    lw_ask(screen, (lw_prompt){.label = ":", .answer = run_command}, NULL);
}

void lw_handle_event(lw_screen *screen, lw_event event)
{
    if (event.key == LW_KEY_NONE || event.key == LW_KEY_RESIZE)
        return;
    screen->message = NULL;
    if (event.key == LW_KEY_HANG_UP) {
        quit(screen);
    } else if (screen->prompt.label) {
        lw_key_to_prompt(screen, event.key);
    } else if (event.key == LW_KEY_WHEEL_UP || event.key == LW_KEY_WHEEL_DOWN || event.key == LW_KEY_CLICK) {
        lw_follow_mouse(screen, event);
    } else {
        const action *each = actions;
        while (each < actions_end && each->keys[0] != event.key && each->keys[1] != event.key)
            each++;
        if (each < actions_end)
            perform(screen, each);
        else
            lw_tell(screen, LW_STYLE_FAINT, "That key does nothing; ? lists those that do.");
    }
}

static void draw_key(lw_pen *pen, const char *key, const char *name, bool is_on)
{
    if (pen->column + lw_text_width(key) + lw_text_width(name) + 2 > pen->width)
        return;
    pen->column++;
    lw_put(pen, is_on ? LW_STYLE_CODE | LW_INK_BOLD : LW_STYLE_FAINT, key);
    pen->column++;
    lw_put(pen, is_on ? LW_STYLE_PLAIN : LW_STYLE_FAINT, name);
    pen->column++;
}

void lw_draw_key_bar(const lw_screen *screen, lw_pen pen)
{
    if (screen->prompt.label) {
        draw_key(&pen, "Enter", "confirm", true);
        draw_key(&pen, "Esc", "cancel", true);
        draw_key(&pen, "Ctrl-U", "clear", true);
        return;
    }
    g_autoptr(lw_arena) arena = lw_arena_new();
    unsigned now = 1u << lw_active_pane(screen) | (screen->job.process ? WHILE_BUSY : 0);
    for (const action *each = actions; each < actions_end; each++)
        if (each->bar & now)
            draw_key(&pen, lw_key_name(arena, each->keys[0]), each->name,
                     !each->obstacle || !each->obstacle(screen));
}
