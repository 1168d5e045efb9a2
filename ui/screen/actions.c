#include "ui/screen/actions.h"

#include "advisors/lessons/lessons.h"
#include "ui/screen/applying.h"
#include "ui/screen/choosing.h"
#include "ui/screen/editing.h"
#include "ui/screen/help.h"
#include "ui/screen/navigation.h"
#include "ui/screen/porting.h"
#include "ui/screen/running.h"
#include "ui/screen/views.h"

#include <string.h>

static const char *needs_loop(const lw_screen *screen)
{
    return lw_selected_row(&screen->loops) ? NULL : "no loop is selected";
}

static const char *needs_loop_and_main(const lw_screen *screen)
{
    return needs_loop(screen) ? needs_loop(screen) : lw_needs_main(screen);
}

static const char *needs_port(const lw_screen *screen)
{
    bool may_have_one = screen->snapshot->ported_count || screen->changes_under_way;
    return may_have_one ? NULL : "no loop is in the port; select a safe one and accept it with a";
}

static const char *needs_idle_port(const lw_screen *screen)
{
    return screen->job.process ? lw_needs_no_job(screen) : needs_port(screen);
}

static const char *needs_runnable_port(const lw_screen *screen)
{
    return lw_needs_main(screen) ? lw_needs_main(screen) : needs_port(screen);
}

static const char *needs_cuda_port(const lw_screen *screen)
{
    return lw_needs_cuda(screen) ? lw_needs_cuda(screen) : needs_runnable_port(screen);
}

static void leave_if(lw_screen *screen, const char *yes)
{
    screen->is_done = yes != NULL;
}

static void quit(lw_screen *screen)
{
    if (screen->job.process && !screen->job.cancelled)
        lw_ask(screen,
               (lw_question){
                   .label = "Stop what is running, and leave?", .answer = leave_if, .kind = LW_ASK_YES},
               NULL);
    else
        screen->is_done = true;
}

static void close_or_quit(lw_screen *screen)
{
    if (screen->overlay_count)
        lw_close_overlay(screen);
    else
        quit(screen);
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

static void next_tier(lw_screen *screen)
{
    static const char *const promises[] = {
        [LW_NOVICE] = "Novice: one step at a time, in plain words.",
        [LW_INTERMEDIATE] = "Intermediate: 2, 3 and 4 show a loop's options, data and limits; w has more.",
        [LW_EXPERT] = "Expert: 5, 6 and 7 show a loop's model, registers and settings.",
    };
    screen->tier = (screen->tier + 1) % LW_TIER_COUNT;
    if (screen->tier == LW_NOVICE) {
        lw_close_overlays(screen);
        lw_show_tab(screen, &lw_why_view);
    }
    lw_prefer(screen, "tier", lw_tier_name(screen->tier));
    lw_tell(screen, LW_STYLE_PLAIN, "%s", promises[screen->tier]);
}

static void skip_measuring(lw_screen *screen)
{
    screen->measuring = LW_MEASURING_OVER;
    lw_close_overlays(screen);
}

static lw_strings command_names(lw_arena *arena, const lw_screen *screen)
{
    lw_strings names = {0};
    for (const lw_action *each = lw_actions; each->help; each++)
        if (each->name && each->tier <= screen->tier)
            LW_PUSH(arena, names, each->name);
    return names;
}

static void ask_for_command(lw_screen *screen)
{
    lw_ask(screen, (lw_question){.label = ":", .answer = lw_run_command, .completions = command_names}, NULL);
}

enum {
    LOOPS = LW_IN_LOOPS,
    TEXT = LW_IN_SOURCE | LW_IN_DETAIL | LW_IN_OVERLAY,
    PANES = LW_IN_LOOPS | LW_IN_SOURCE | LW_IN_DETAIL,
    OVERLAY = LW_IN_OVERLAY,
    BUSY = LW_WHILE_BUSY | LW_PLAIN | LW_EARLY,
    PLAIN = LW_PLAIN,
    EARLY = LW_EARLY,
    UNAPPLIED = LW_UNAPPLIED,
};

/* The key bar has them in this order, as far as there is room. */
// clang-format off
const lw_action lw_actions[] = {
    {.help = "Looking around"},
    {"cancel", {'c'}, "stop what is running", BUSY, .run = lw_cancel_work, .obstacle = lw_needs_work},
    {"back", {LW_KEY_ESCAPE}, "close the page, or clear the search or filter", TEXT | PLAIN | EARLY,
     .run = lw_go_back},
    {"open", {LW_KEY_ENTER}, "choose what the cursor is on, or enlarge the loop's page",
     LOOPS | TEXT | PLAIN | EARLY, .run = lw_enter},
    {"zoom-in", {'+'}, "in the timeline; h and l pan", OVERLAY, LW_INTERMEDIATE, lw_zoom_in,
     .only_in = &lw_timeline_view},
    {"zoom-out", {'-'}, "in the timeline", OVERLAY, LW_INTERMEDIATE, lw_zoom_out,
     .only_in = &lw_timeline_view},
    {"compare", {'='}, "in the history: mark one run, and then another", OVERLAY,
     LW_INTERMEDIATE,
     lw_compare_run, .only_in = &lw_history_view},
    {"export", {'E'}, "in a graph or chart: write it whole to a file", OVERLAY | LW_SHY, LW_INTERMEDIATE,
     lw_start_exporting, .obstacle = lw_needs_figure, .command = "graph"},
    {"down", {'j', LW_KEY_DOWN}, "the next loop or line; also the wheel", TEXT | PLAIN | EARLY,
     .run = lw_go_down},
    {"up", {'k', LW_KEY_UP}, "the loop or line before", TEXT | PLAIN | EARLY, .run = lw_go_up},
    {"left", {'h', LW_KEY_LEFT}, "fold a nest, or scroll left", EARLY, .run = lw_go_left},
    {"right", {'l', LW_KEY_RIGHT}, "unfold a nest, or scroll right", EARLY, .run = lw_go_right},
    {"page-down", {' ', LW_KEY_PAGE_DOWN}, "down by a page", EARLY, .run = lw_go_page_down},
    {"page-up", {'b', LW_KEY_PAGE_UP}, "up by a page", EARLY, .run = lw_go_page_up},
    {"top", {'g', LW_KEY_HOME}, "to the top", EARLY, .run = lw_go_top},
    {"bottom", {'G', LW_KEY_END}, "to the bottom", EARLY, .run = lw_go_bottom},
    {"foremost", {'f'}, "find the loop that gains most", .run = lw_go_to_foremost_loop},

    {.help = "Deciding"},
    {"accept", {'a'}, "port this loop (again: take that back)", LOOPS | PLAIN | UNAPPLIED,
     .run = lw_accept_loop,
     .obstacle = needs_loop},
    {"reject", {'x'}, "leave this loop on the CPU (again: take that back)", LOOPS | PLAIN | UNAPPLIED,
     .run = lw_reject_loop,
     .obstacle = needs_loop},
    {"assume", {'I'}, "give your word that an unknown loop is independent", UNAPPLIED, LW_EXPERT,
     lw_assume_loop,
     .obstacle = needs_loop},

    {.help = "Views"},
    {"diff", {'d'}, "the original and the port side by side, with each line's reason", LOOPS,
     .view = &lw_comparison_view, .obstacle = needs_port},
    {"views", {'w'}, "a menu of these", LOOPS | EARLY, .view = &lw_menu_view},
    {"patch", {'D'}, "the port's changes as a unified diff", 0, LW_INTERMEDIATE, .view = &lw_patch_view,
     .obstacle = needs_port},
    {"targets", {'V'}, "this loop in each target, with the time of each", 0, LW_INTERMEDIATE,
     .view = &lw_targets_view,
     .obstacle = needs_loop},
    {"gain", {'W'}, "what the whole program is expected to gain", .view = &lw_gain_view},
    {"timeline", {'T'}, "kernels and copies in the latest run on a GPU", 0, LW_INTERMEDIATE,
     .view = &lw_timeline_view, .command = "runs timeline"},
    {"roofline", {'F'}, "each ported loop against the GPU's limits", 0, LW_INTERMEDIATE,
     .view = &lw_roofline_view},
    {"scaling", {0}, "the loops cut among many GPUs, and their predicted time", 0, LW_INTERMEDIATE, .view = &lw_scaling_view},
    {"history", {'H'}, "the stored runs, and two compared", 0, LW_INTERMEDIATE, .view = &lw_history_view},
    {"calls", {'C'}, "the call graph, weighted by time", 0, LW_INTERMEDIATE, .view = &lw_calls_view},
    {"movement", {'M'}, "the graph of data moving to and from the GPU", 0, LW_INTERMEDIATE,
     .view = &lw_movement_view, .command = "graph data"},
    {"dependences", {'P'}, "the graph of this loop's dependences", 0, LW_INTERMEDIATE,
     .view = &lw_dependences_view,
     .obstacle = needs_loop},
    {"lesson", {'L'}, "the ideas behind this loop, or this line", LW_IN_DETAIL | OVERLAY | PLAIN,
     .view = &lw_lesson_view, .obstacle = needs_loop},
    {"lessons", {0}, "all the lessons", .view = &lw_lessons_view},
    {"glossary", {0}, "what the terms mean", EARLY, .view = &lw_glossary_view},
    {"decisions", {0}, "the decisions that you have made", .view = &lw_decisions_view},
    {"errors", {'!'}, "the errors in your files, and notes on how they were read", .view = &lw_errors_view},
    {"output", {'O'}, "what the last run or build printed", BUSY, .view = &lw_output_view},

    {.help = "The loop's page"},
    {"why", {'1'}, "its verdict, and what the port does with it", LW_TAB, .view = &lw_why_view},
    {"options", {'2'}, "the ways to run its nest, to compare and choose", LW_TAB, LW_INTERMEDIATE,
     .view = &lw_options_view},
    {"data", {'3'}, "what is copied for it", LW_TAB, LW_INTERMEDIATE, .view = &lw_data_view},
    {"limits", {'4'}, "what limits its kernels", LW_TAB, LW_INTERMEDIATE, .view = &lw_limits_view},
    {"model", {'5'}, "access functions, dependence relations and cost terms", LW_TAB, LW_EXPERT,
     .view = &lw_model_view},
    {"registers", {'6'}, "registers and occupancy", LW_TAB, LW_EXPERT, .view = &lw_registers_view},
    {"settings", {'7'}, "its mapping, sizes, data and facts, to set", LW_TAB, LW_EXPERT,
     .view = &lw_settings_view},

    {.help = "Running and writing"},
    {"verify", {'v'}, "write the port, run it beside the original, and compare", LOOPS,
     .run = lw_start_verifying,
     .obstacle = needs_runnable_port, .command = "verify"},
    {"measure", {'m'}, "run the program and time its loops", LOOPS | UNAPPLIED, .run = lw_start_measuring,
     .obstacle = lw_needs_main, .command = "profile"},
    {"skip", {'S'}, "go on without measuring", .run = skip_measuring},
    {"port", {'p'}, "write the port into a folder", LOOPS | UNAPPLIED, .run = lw_start_porting,
     .obstacle = needs_idle_port,
     .command = "port"},
    {"build", {'B'}, "write the port and compile it", 0, LW_INTERMEDIATE, lw_start_building,
     .obstacle = needs_idle_port},
    {"watch", {0}, "run the program and look for a conflict in this loop", UNAPPLIED, LW_INTERMEDIATE,
     lw_start_watching,
     .obstacle = needs_loop_and_main, .command = "profile --watch"},
    {"race", {0}, "build, verify and time every target's port", UNAPPLIED, LW_INTERMEDIATE, lw_start_racing,
     .obstacle = needs_loop_and_main, .command = "compare --measure"},
    {"live", {0}, "hold the port at this loop's kernel, and edit that", 0, LW_INTERMEDIATE, lw_start_holding,
     .obstacle = needs_cuda_port, .command = "live"},
    {"compile", {'K'}, "ask nvcc how many registers each kernel takes", 0, LW_EXPERT,
     lw_start_counting_registers,
     .obstacle = needs_idle_port, .command = "kernels --compile"},
    {"report", {'R'}, "write a report, as HTML or Markdown", .run = lw_start_reporting, .command = "report"},
    {"edit", {'e'}, "open your editor at this line, and then analyse again",
     LOOPS | LW_IN_SOURCE | PLAIN | UNAPPLIED,
     .run = lw_edit_line, .obstacle = lw_needs_line},
    {"reload", {'r'}, "read the files again", .run = lw_start_analysis},
    {"apply", {'A'}, "make the port in your own files, after asking", UNAPPLIED, LW_INTERMEDIATE,
     lw_offer_to_apply_port,
     .obstacle = needs_idle_port},
    {"pragmas", {0}, "write your decisions into your files as #pragma lw, after asking", UNAPPLIED,
     LW_INTERMEDIATE, lw_offer_to_write_decisions, .command = "apply --decisions"},

    {.help = "Taking back"},
    {"undo", {'u'}, "undo the last decision", LOOPS | LW_IN_DETAIL | PLAIN, .run = lw_undo},
    {"redo", {'U', LW_CONTROL('r')}, "redo it", .run = lw_redo},
    {"reset", {'X'}, "take back all your decisions on this loop", UNAPPLIED, LW_INTERMEDIATE, lw_reset_loop,
     .obstacle = needs_loop},
    {"forget", {0}, "drop the decisions whose loops have changed or gone", .run = lw_forget_stale_decisions,
     .command = "decisions forget"},
    {"revert", {'Z'}, "take back the last change to your files, after asking", .run = lw_offer_to_revert,
     .command = "apply --undo"},

    {.help = "The screen"},
    {"find", {'/'}, "filter the loops, or search any other pane", LOOPS | TEXT | EARLY,
     .run = lw_ask_what_to_find},
    {"next", {'n'}, "the next match", EARLY, .run = lw_find_next},
    {"previous", {'N'}, "the match before", EARLY, .run = lw_find_previous},
    {"sort", {'s'}, "the loops by gain, by time or by place", LOOPS, .run = lw_next_order},
    {"pane", {'\t'}, "move to the next pane; also a click", PANES, .run = lw_focus_next},
    {"last-pane", {LW_KEY_BACK_TAB}, "move to the pane before", .run = lw_focus_previous},
    {"tier", {'t'}, "novice, intermediate or expert", EARLY, .run = next_tier},
    {"command", {':'}, "type one of these names, a lesson's id, or FILE:LINE", EARLY, .run = ask_for_command},
    {"help", {'?'}, "show this page", EARLY, .view = &lw_help_view},
    {"redraw", {LW_CONTROL('l')}, "paint the screen again", EARLY, .run = redraw},
    {"close", {'q'}, "close the page, or else leave", EARLY, .run = close_or_quit},
    {"quit", {'Q'}, "leave", EARLY, .run = quit},
    {"interrupt", {LW_CONTROL('c')}, "stop what is running, or else leave", EARLY, .run = interrupt},
    {0},
};
// clang-format on

const char *lw_why_off(const lw_screen *screen, const lw_action *action)
{
    if (action->tier > screen->tier)
        return action->tier == LW_EXPERT ? "it is for experts; t changes the tier"
                                         : "it is not part of the novice's path; t changes the tier";
    if (!screen->snapshot && !(action->flags & LW_EARLY))
        return "the analysis has not ended yet";
    if ((action->flags & LW_UNAPPLIED) && screen->snapshot && screen->snapshot->has_originals)
        return lw_while_applied;
    if (action->only_in && !lw_is_viewing(screen, action->only_in))
        return "it works in another view; ? says which";
    return action->obstacle ? action->obstacle(screen) : NULL;
}

static void perform(lw_screen *screen, const lw_action *action)
{
    const char *obstacle = lw_why_off(screen, action);
    if (obstacle)
        lw_tell(screen, LW_STYLE_CAUTION, "`%s` is off: %s.", action->name, obstacle);
    else if (action->run)
        action->run(screen);
    else if (action->flags & LW_TAB)
        lw_show_tab(screen, action->view);
    else
        lw_show_view(screen, action->view);
}

static const lw_action *action_of_key(int key)
{
    for (const lw_action *each = lw_actions; each->help; each++)
        if (each->keys[0] == key || each->keys[1] == key)
            return each;
    return NULL;
}

void lw_run_command(lw_screen *screen, const char *text)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const char *name = g_strstrip(lw_strdup(arena, text));
    const lw_action *action = strlen(name) == 1 ? action_of_key(*name == 'q' ? 'Q' : *name) : NULL;
    for (const lw_action *each = lw_actions; each->help; each++)
        if (g_strcmp0(each->name, name) == 0)
            action = each;
    if (action)
        perform(screen, action);
    else if (screen->snapshot && strchr(name, ':'))
        lw_go_to_loop(screen, name);
    else if (screen->snapshot && lw_find_lesson(arena, name, NULL))
        lw_open_view(screen, &lw_lesson_view, name);
    else if (*name)
        lw_tell(screen, LW_STYLE_CAUTION,
                "`%s` is not a command, a lesson or FILE:LINE; ? lists the commands.", name);
}

static bool only_scrolls(const lw_action *action)
{
    static void (*const scrolling[])(lw_screen *) = {lw_go_down,  lw_go_up,        lw_go_left,
                                                     lw_go_right, lw_go_page_down, lw_go_page_up,
                                                     lw_go_top,   lw_go_bottom};
    for (size_t i = 0; action && i < G_N_ELEMENTS(scrolling); i++)
        if (action->run == scrolling[i])
            return true;
    return false;
}

void lw_handle_event(lw_screen *screen, lw_event event)
{
    if (event.key == LW_KEY_NONE || event.key == LW_KEY_RESIZE)
        return;
    lw_set_text(&screen->message, NULL);
    const lw_action *action = action_of_key(event.key);
    bool is_mouse =
        event.key == LW_KEY_WHEEL_UP || event.key == LW_KEY_WHEEL_DOWN || event.key == LW_KEY_CLICK;
    if (event.key == LW_KEY_HANG_UP) {
        screen->is_done = true;
    } else if (screen->prompt.arena && !(is_mouse && screen->overlay_count)) {
        /* The question may be about the selected loop, so only a page may move under it. */
        if (!lw_key_to_prompt(&screen->prompt, screen, event.key) && screen->overlay_count &&
            only_scrolls(action))
            perform(screen, action);
    } else if (is_mouse) {
        lw_follow_mouse(screen, event);
    } else if (action) {
        perform(screen, action);
    } else {
        lw_tell(screen, LW_STYLE_FAINT, "That key does nothing; ? lists those that do.");
    }
}
