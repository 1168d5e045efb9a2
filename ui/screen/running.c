#include "ui/screen/running.h"

#include "profiles/checker.h"
#include "ui/command.h"
#include "ui/screen/editing.h"
#include "ui/screen/porting.h"
#include "ui/screen/views.h"
#include "ui/text.h"
#include "ui/views/history.h"

/* The answer that is kept for slow runs, so that they leave the usual one alone. */
static const char small_arguments[] = "small-arguments";

bool lw_finds_gpu(void)
{
    return lw_machine_has_gpu("cuda") && lw_finds_nvcc();
}

bool lw_must_emulate(const lw_screen *screen)
{
    if (g_str_equal(screen->snapshot->target, "vulkan"))
        return !lw_machine_has_gpu("vulkan");
    return !screen->has_gpu && !screen->snapshot->is_for_threads;
}

const char *lw_needs_no_job(const lw_screen *screen)
{
    return screen->job.process ? "something else is running; c cancels it" : NULL;
}

const char *lw_needs_main(const lw_screen *screen)
{
    return screen->snapshot->has_main ? lw_needs_no_job(screen)
                                      : "these files have no main, so they cannot be run";
}

static void write_output(lw_sheet *sheet, const lw_query *query)
{
    const GString *output = query->screen->job.output;
    if (!output) {
        lw_page_say(&sheet->page, LW_STYLE_FAINT, "Nothing has been run yet. m measures, and v verifies.");
        return;
    }
    lw_describe_output(&sheet->page, output->str);
    sheet->page.paragraphs.items[0].style = LW_STYLE_FAINT;
}

const lw_view lw_output_view = {
    .name = "output", .title = "Output", .subject = LW_OF_SCREEN, .write = write_output};

static void start(lw_screen *screen, const lw_job_kind *kind, const lw_strings *words)
{
    g_autoptr(GError) error = NULL;
    if (screen->job.process) {
        lw_tell(screen, LW_STYLE_CAUTION, "Not started: %s.", lw_needs_no_job(screen));
    } else if (lw_start_job(&screen->job, kind, words, &error)) {
        lw_close_overlays(screen);
        lw_open_view(screen, &lw_output_view, NULL);
    } else {
        lw_tell(screen, LW_STYLE_BAD, "Not started: %s", error->message);
    }
}

static lw_strings command(lw_arena *arena, const char *name)
{
    lw_strings words = {0};
    LW_PUSH(arena, words, "loopwright");
    LW_PUSH(arena, words, name);
    return words;
}

static void add_words(lw_arena *arena, lw_strings *words, const lw_strings *more)
{
    LW_EACH(word, *more)
        LW_PUSH(arena, *words, *word);
}

/* Splits what the user typed as a shell would. A closing `< FILE` becomes an option in `words`. */
static bool parse_arguments(lw_screen *screen, lw_arena *arena, const char *typed, lw_strings *words,
                            lw_strings *arguments)
{
    g_auto(GStrv) parts = NULL;
    int count = 0;
    if (!g_shell_parse_argv(lw_format(arena, "program %s", typed), &count, &parts, NULL)) {
        lw_tell(screen, LW_STYLE_CAUTION, "Not started: the arguments have an unmatched quote or backslash.");
        return false;
    }
    if (count > 2 && g_str_equal(parts[count - 2], "<")) {
        LW_PUSH(arena, *words, lw_format(arena, "--input=%s", parts[count - 1]));
        count -= 2;
    }
    for (int i = 1; i < count; i++)
        LW_PUSH(arena, *arguments, lw_strdup(arena, parts[i]));
    return true;
}

/* If there has been no answer of this name, it offers the arguments that the program was measured with. */
static void ask_for_arguments(lw_screen *screen, const char *name, const char *hint,
                              void (*answer)(lw_screen *, const char *))
{
    const char *earlier = lw_recall(screen, name);
    lw_ask(screen, (lw_question){.label = "Your program's arguments: ", .answer = answer, .hint = hint},
           earlier ? earlier : lw_recall(screen, "arguments"));
}

/* ---- Measuring ---- */

/* `words` begin a command that takes --args and an INPUT. What was typed is remembered as `name`. */
static void start_with_arguments(lw_screen *screen, lw_arena *arena, const lw_job_kind *kind,
                                 lw_strings words, const char *name, const char *typed)
{
    lw_strings arguments = {0};
    if (!parse_arguments(screen, arena, typed, &words, &arguments))
        return;
    LW_EACH(argument, arguments)
        *argument = lw_shell_word(arena, *argument);
    LW_PUSH(arena, words, lw_format(arena, "--args=%s", lw_join(arena, &arguments, " ")));
    add_words(arena, &words, &screen->input);
    lw_remember(screen, name, typed);
    start(screen, kind, &words);
}

static void profile(lw_screen *screen, const lw_job_kind *kind, const char *typed, const lw_row *watched)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_strings words = command(arena, "profile");
    if (watched)
        LW_PUSH(arena, words, lw_format(arena, "--watch=%s", watched->id));
    start_with_arguments(screen, arena, kind, words, watched ? small_arguments : "arguments", typed);
}

static void tell_what_pays(lw_screen *screen, G_GNUC_UNUSED const lw_change *change)
{
    if (screen->snapshot->ported_count || !screen->snapshot->spare || screen->tier == LW_NOVICE)
        lw_tell(screen, LW_STYLE_GOOD, "Measured: the estimates now rest on that run. O shows its figures.");
    else
        lw_tell(screen, LW_STYLE_CAUTION,
                "Measured: at that size no loop would repay porting. m measures a longer run, and O shows "
                "this one's figures.");
}

static void measured(lw_screen *screen, int status)
{
    screen->measuring = !status                              ? LW_MEASURING_OVER
                        : screen->measuring == LW_UNMEASURED ? LW_MEASURING_FAILED
                                                             : LW_MEASURING_FAILED_AGAIN;
    if (status) {
        lw_tell(screen, LW_STYLE_BAD, "Not measured: the output (O) says why.");
        return;
    }
    screen->reached = (lw_milestones){0};
    if (lw_is_viewing(screen, &lw_output_view))
        lw_close_overlay(screen);
    lw_refresh_estimates(screen, tell_what_pays);
}

static void measure_with(lw_screen *screen, const char *typed)
{
    static const lw_job_kind kind = {"Measuring", measured};
    profile(screen, &kind, typed, NULL);
}

void lw_start_measuring(lw_screen *screen)
{
    ask_for_arguments(screen, "arguments",
                      "Give those of a typical run, or none. End with < FILE to give it input.",
                      measure_with);
}

static void finished(lw_screen *screen, int status)
{
    lw_tell(screen, status ? LW_STYLE_BAD : LW_STYLE_GOOD, "%s %s; O shows the output.",
            screen->job.kind->activity, status ? "failed" : "is done");
    lw_refresh_estimates(screen, NULL);
}

static void watch_with(lw_screen *screen, const char *typed)
{
    static const lw_job_kind kind = {"Watching", finished};
    profile(screen, &kind, typed, lw_selected_row(&screen->loops));
}

void lw_start_watching(lw_screen *screen)
{
    ask_for_arguments(screen, small_arguments, "Watching a loop is slow, so give those of a small run.",
                      watch_with);
}

static const char *name_of_racing_arguments(const lw_screen *screen)
{
    return screen->has_gpu ? "arguments" : small_arguments;
}

static void raced(lw_screen *screen, int status)
{
    if (!status && lw_is_viewing(screen, &lw_output_view)) {
        lw_close_overlay(screen);
        lw_open_view(screen, &lw_targets_view, NULL);
    }
    finished(screen, status);
}

static void race_with(lw_screen *screen, const char *typed)
{
    static const lw_job_kind kind = {"Timing the targets", raced};
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_strings words = command(arena, "compare");
    LW_PUSH(arena, words, "--measure");
    LW_PUSH(arena, words, lw_format(arena, "--loop=%s", lw_selected_row(&screen->loops)->id));
    start_with_arguments(screen, arena, &kind, words, name_of_racing_arguments(screen), typed);
}

void lw_start_racing(lw_screen *screen)
{
    ask_for_arguments(screen, name_of_racing_arguments(screen),
                      screen->has_gpu
                          ? "Each target's port is built, verified and timed with them."
                          : "There is no GPU here, so only the CPU's threads are timed. Choose a small run.",
                      race_with);
}

void lw_start_counting_registers(lw_screen *screen)
{
    static const lw_job_kind kind = {"Compiling", finished};
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_strings words = command(arena, "kernels");
    LW_PUSH(arena, words, "--compile");
    add_words(arena, &words, &screen->input);
    start(screen, &kind, &words);
}

/* ---- Building and verifying ---- */

/* So that no path is taken for an option. */
static const char *folder_operand(lw_arena *arena, const lw_screen *screen)
{
    return lw_format(arena, "%s%s", screen->folder[0] == '-' ? "./" : "", screen->folder);
}

static void build(lw_screen *screen)
{
    static const lw_job_kind kind = {"Building", finished};
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_strings words = {0};
    LW_PUSH(arena, words, "make");
    LW_PUSH(arena, words, "-C");
    LW_PUSH(arena, words, folder_operand(arena, screen));
    if (g_str_equal(screen->snapshot->target, "cuda") ? !lw_finds_nvcc() : lw_must_emulate(screen))
        LW_PUSH(arena, words, "emulated");
    start(screen, &kind, &words);
}

void lw_start_building(lw_screen *screen)
{
    lw_with_port(screen, build);
}

static void verified(lw_screen *screen, int status)
{
    static const struct {
        lw_check check;
        lw_style style;
        const char *text;
    } endings[] = {
        [LW_EXIT_DONE] = {LW_SAME, LW_STYLE_GOOD, "Verified: the port gives the same results"},
        [LW_EXIT_DIFFERENT] = {LW_DIFFERENT, LW_STYLE_BAD, "Not verified: the results differ"},
        [LW_EXIT_BAD_INPUT] = {LW_CHECK_FAILED, LW_STYLE_BAD,
                               "Not verified: the check could not be finished"},
        [LW_EXIT_NO_KERNEL] = {LW_NO_KERNEL, LW_STYLE_CAUTION,
                               "Not verified: the results are the same, but no kernel ran"},
    };
    int index = status >= 0 && status <= LW_EXIT_NO_KERNEL ? status : LW_EXIT_BAD_INPUT;
    /* A decision that was made meanwhile has left the folder behind the plan. */
    bool is_current = screen->reached.has_written || screen->snapshot->applied_port;
    screen->reached.check = is_current ? endings[index].check : LW_UNCHECKED;
    lw_tell(screen, endings[index].style, "%s%s.%s%s", endings[index].text,
            status == LW_EXIT_DONE && lw_must_emulate(screen) ? ", on an emulated GPU" : "",
            is_current ? "" : " The plan has changed since.",
            lw_is_viewing(screen, &lw_output_view) ? "" : " O shows the output.");
    lw_refresh_estimates(screen, NULL);
}

static const char *name_of_verifying_arguments(const lw_screen *screen)
{
    return lw_must_emulate(screen) ? small_arguments : "arguments";
}

static void verify_with(lw_screen *screen, const char *typed)
{
    static const lw_job_kind kind = {"Verifying", verified};
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_strings words = command(arena, "verify"), arguments = {0};
    if (!parse_arguments(screen, arena, typed, &words, &arguments))
        return;
    LW_PUSH(arena, words, lw_format(arena, "--store=%s", screen->store));
    if (lw_must_emulate(screen))
        LW_PUSH(arena, words, "--emulated");
    LW_PUSH(arena, words, folder_operand(arena, screen));
    LW_PUSH(arena, words, "--");
    add_words(arena, &words, &arguments);
    lw_remember(screen, name_of_verifying_arguments(screen), typed);
    start(screen, &kind, &words);
}

static void ask_what_to_verify(lw_screen *screen)
{
    ask_for_arguments(screen, name_of_verifying_arguments(screen),
                      !lw_must_emulate(screen)
                          ? "Both programs run with them. End with < FILE to give them input."
                          : "There is no GPU here, so one is emulated. That is slow: choose a small run.",
                      verify_with);
}

void lw_start_verifying(lw_screen *screen)
{
    lw_with_port(screen, ask_what_to_verify);
}

/* ---- A live session ---- */

const char *lw_needs_cuda(const lw_screen *screen)
{
    return g_str_equal(screen->snapshot->target, "cuda") ? NULL : "only a kernel of a CUDA port can be held";
}

static void hold_with(lw_screen *screen, const char *typed)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autoptr(GError) error = NULL;
    g_autofree char *complaint = NULL;
    lw_strings words = command(arena, "live"), arguments = {0};
    const lw_row *row = lw_selected_row(&screen->loops);
    while (row && !row->is_ported)
        row = row->parent;
    if (!parse_arguments(screen, arena, typed, &words, &arguments))
        return;
    if (row)
        LW_PUSH(arena, words, lw_format(arena, "--kernel=%s:%d", row->listing->path, row->line));
    lw_add_words(arena, &words, folder_operand(arena, screen), "--", NULL);
    add_words(arena, &words, &arguments);
    LW_PUSH(arena, words, NULL);
    words.items[0] = "/proc/self/exe";
    lw_remember(screen, name_of_verifying_arguments(screen), typed);

    lw_lend_terminal();
    bool has_run = g_spawn_sync(NULL, (char **)words.items, NULL, G_SPAWN_CHILD_INHERITS_STDIN, NULL, NULL,
                                NULL, &complaint, NULL, &error);
    lw_take_back_terminal();
    const char *fault = has_run ? g_strrstr(g_strchomp(complaint), "loopwright: ") : error->message;
    if (fault)
        lw_tell(screen, LW_STYLE_CAUTION, "%s", fault + (has_run ? strlen("loopwright: ") : 0));
    else
        lw_tell(screen, LW_STYLE_PLAIN, "The live session is over. What it kept is in %s; v verifies that.",
                screen->folder);
    screen->reached.check = LW_UNCHECKED;
}

static void ask_what_to_hold(lw_screen *screen)
{
    ask_for_arguments(screen, name_of_verifying_arguments(screen),
                      lw_must_emulate(screen)
                          ? "There is no GPU here, so one is emulated. Choose a small run."
                          : "It runs with them up to the kernel. End with < FILE to give it input.",
                      hold_with);
}

void lw_start_holding(lw_screen *screen)
{
    lw_with_port(screen, ask_what_to_hold);
}

/* ---- Following and stopping ---- */

const char *lw_needs_work(const lw_screen *screen)
{
    return screen->job.process || (screen->snapshot && screen->gauge->activity)
               ? NULL
               : "nothing that can be stopped is running";
}

void lw_cancel_work(lw_screen *screen)
{
    if (screen->job.process)
        lw_cancel_job(&screen->job);
    else
        screen->gauge->is_cancelled = true;
}

void lw_follow_job(lw_screen *screen)
{
    lw_job *job = &screen->job;
    if (!job->process)
        return;
    guint seen = job->revision;
    lw_poll_job(job);
    lw_scroll *scroll = lw_is_viewing(screen, &lw_output_view) ? lw_scroll_of(screen, LW_PANE_OVERLAY) : NULL;
    if (scroll && job->revision != seen && scroll->top + scroll->height >= scroll->count)
        scroll->top = LW_FAR;
    if (!job->process && job->cancelled)
        lw_tell(screen, LW_STYLE_CAUTION, "%s was cancelled.", job->kind->activity);
    else if (!job->process)
        job->kind->ended(screen, job->status);
}
