#include "ui/screen/porting.h"

#include "ui/command.h"
#include "ui/text.h"
#include "ui/views/gains.h"
#include "ui/views/outcome.h"

#include <string.h>

/* ---- Choosing ---- */

static void tell_choice(lw_screen *screen, const char *prefix, const lw_loop *loop)
{
    static const char *const states[] = {
        [LW_AS_ADVISED] = "is as advised", [LW_ACCEPTED] = "is accepted", [LW_REJECTED] = "is rejected"};
    lw_tell(screen, LW_STYLE_PLAIN, "%s%s %s; the port has %s.", prefix, loop->id,
            states[lw_choice_on(screen->choices, loop)],
            lw_counted(screen->arena, lw_chosen_plan(screen->choices)->regions.count, "loop"));
}

static void toggle(lw_screen *screen, lw_choice choice)
{
    const lw_loop *loop = lw_selected_loop(&screen->loops);
    if (lw_choice_on(screen->choices, loop) == choice)
        choice = LW_AS_ADVISED;
    g_autoptr(GError) error = NULL;
    lw_close_pager(&screen->overlay);
    if (choice == LW_REJECTED && !lw_is_region(lw_chosen_plan(screen->choices), loop))
        lw_tell(screen, LW_STYLE_CAUTION, "Only a loop marked * or + can be rejected.");
    else if (lw_choose(screen->choices, loop, choice, &error))
        tell_choice(screen, "", loop);
    else
        lw_tell(screen, LW_STYLE_CAUTION, "Refused: %s", error->message);
}

void lw_accept_loop(lw_screen *screen)
{
    toggle(screen, LW_ACCEPTED);
}

void lw_reject_loop(lw_screen *screen)
{
    toggle(screen, LW_REJECTED);
}

static void show_step(lw_screen *screen, const lw_loop *loop, const char *verb, const char *prefix)
{
    if (!loop) {
        lw_tell(screen, LW_STYLE_CAUTION, "There is nothing to %s.", verb);
        return;
    }
    lw_close_pager(&screen->overlay);
    lw_select_loop(&screen->loops, loop);
    tell_choice(screen, prefix, loop);
}

void lw_undo(lw_screen *screen)
{
    show_step(screen, lw_undo_choice(screen->choices), "undo", "Undone: ");
}

void lw_redo(lw_screen *screen)
{
    show_step(screen, lw_redo_choice(screen->choices), "redo", "Redone: ");
}

/* ---- Writing ---- */

const char *lw_needs_regions(const lw_screen *screen)
{
    return lw_chosen_plan(screen->choices)->regions.count ? NULL
                                                          : "no loop is in the port; accept one with a";
}

const char *lw_needs_idle_port(const lw_screen *screen)
{
    return screen->job.process ? "a verification is running; c cancels it" : lw_needs_regions(screen);
}

static void show_failure(lw_screen *screen, const GError *error)
{
    lw_page_say(lw_open_overlay(screen, "Not done"), LW_STYLE_BAD, "%s", error->message);
}

void lw_show_diff(lw_screen *screen)
{
    g_autoptr(GError) error = NULL;
    const lw_port *port = lw_session_port(screen->session, lw_chosen_plan(screen->choices), &error);
    if (port)
        lw_describe_changes(lw_open_overlay(screen, "Diff"), port);
    else
        show_failure(screen, error);
}

static bool save(lw_screen *screen, const char *folder)
{
    if (!*folder) {
        lw_tell(screen, LW_STYLE_CAUTION, "Nothing was written: the port needs a folder.");
        return false;
    }
    g_autoptr(GError) error = NULL;
    const lw_plan *plan = lw_chosen_plan(screen->choices);
    const lw_port *port = lw_session_port(screen->session, plan, &error);
    if (!port || !lw_save_port(port, folder, &error)) {
        show_failure(screen, error);
        return false;
    }
    screen->folder = folder;
    lw_page *page = lw_open_overlay(screen, "Port");
    lw_describe_port(page, plan, port, folder);
    lw_let_wrap(page);
    return true;
}

static const char *suggested_folder(const lw_screen *screen)
{
    if (screen->folder)
        return screen->folder;
    const lw_program *program = screen->session->program;
    const lw_unit *unit = program->main ? program->main->unit : program->units.items[0];
    g_autofree char *name = g_path_get_basename(unit->file->path);
    return lw_format(screen->arena, "%.*s-%s", (int)strcspn(name, "."), name, screen->session->target->name);
}

static void ask_for_folder(lw_screen *screen, void (*answer)(lw_screen *, const char *))
{
    lw_ask(screen, (lw_prompt){.label = "Write the port into: ", .answer = answer}, suggested_folder(screen));
}

static void port_into(lw_screen *screen, const char *folder)
{
    if (save(screen, folder))
        lw_tell(screen, LW_STYLE_GOOD, "Your own files are unchanged. v verifies the port.");
}

void lw_start_porting(lw_screen *screen)
{
    ask_for_folder(screen, port_into);
}

/* ---- Verifying ---- */

static bool can_use_gpu(void)
{
    g_autofree char *compiler = g_find_program_in_path("nvcc");
    return compiler && g_file_test("/dev/nvidiactl", G_FILE_TEST_EXISTS);
}

/* So that no path is taken for an option. */
static const char *as_operand(lw_arena *arena, const char *path)
{
    return path[0] == '-' ? lw_format(arena, "./%s", path) : path;
}

static void verify_with(lw_screen *screen, const char *arguments)
{
    lw_arena *arena = screen->arena;
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) typed = NULL;
    if (!g_shell_parse_argv(lw_format(arena, "-- %s", arguments), NULL, &typed, &error)) {
        lw_tell(screen, LW_STYLE_CAUTION, "Not started: the arguments have an unmatched quote or backslash.");
        return;
    }
    screen->arguments = arguments;
    lw_strings words = {0};
    LW_PUSH(arena, words, "verify");
    LW_PUSH(arena, words, lw_format(arena, "--store=%s", screen->request->store));
    if (!can_use_gpu())
        LW_PUSH(arena, words, "--emulated");
    LW_PUSH(arena, words, as_operand(arena, screen->folder));
    for (char **word = typed; *word; word++)
        LW_PUSH(arena, words, *word);
    if (lw_start_job(&screen->job, &words, &error))
        lw_show_job_output(screen);
    else
        show_failure(screen, error);
}

static void verify_in(lw_screen *screen, const char *folder)
{
    const char *label = can_use_gpu() ? "The program's arguments: "
                                      : "No GPU here, so it is emulated. Arguments for a small run: ";
    if (save(screen, folder))
        lw_ask(screen, (lw_prompt){.label = label, .answer = verify_with}, screen->arguments);
}

void lw_start_verifying(lw_screen *screen)
{
    ask_for_folder(screen, verify_in);
}

const char *lw_needs_running_job(const lw_screen *screen)
{
    return screen->job.process ? NULL : "nothing is running";
}

void lw_cancel_verifying(lw_screen *screen)
{
    lw_cancel_job(&screen->job);
}

const char *lw_needs_job(const lw_screen *screen)
{
    return screen->job.output ? NULL : "nothing has been verified yet; v does that";
}

void lw_show_job_output(lw_screen *screen)
{
    lw_page_say(lw_open_overlay(screen, "Verify"), LW_STYLE_PLAIN, "%s", screen->job.output->str);
    screen->overlay_is_job = true;
}

static void tell_ending(lw_screen *screen)
{
    const char *hint = screen->overlay.title && screen->overlay_is_job ? "" : " o shows the output.";
    if (screen->job.was_cancelled)
        lw_tell(screen, LW_STYLE_CAUTION, "The verification was cancelled.");
    else if (screen->job.status == LW_EXIT_DONE)
        lw_tell(screen, LW_STYLE_GOOD, "Verified: the port gives the same results.%s", hint);
    else if (screen->job.status == LW_EXIT_DIFFERENT)
        lw_tell(screen, LW_STYLE_BAD, "Not verified: the results differ.%s", hint);
    else if (screen->job.status == LW_EXIT_NO_KERNEL)
        lw_tell(screen, LW_STYLE_CAUTION, "Not verified: the results are the same, but no kernel ran.%s",
                hint);
    else
        lw_tell(screen, LW_STYLE_BAD, "Not verified: the check could not be finished.%s", hint);
}

void lw_follow_job(lw_screen *screen)
{
    size_t seen = screen->job.output->len;
    lw_poll_job(&screen->job);
    if (screen->job.output->len > seen && screen->overlay.title && screen->overlay_is_job) {
        lw_scroll scroll = screen->overlay.scroll;
        if (scroll.top + screen->boxes[LW_PANE_OVERLAY].height >= scroll.count)
            scroll.top = LW_FAR;
        lw_show_job_output(screen);
        screen->overlay.scroll = scroll;
    }
    if (!screen->job.process)
        tell_ending(screen);
}

const char *lw_equivalent_command(const lw_screen *screen)
{
    lw_arena *arena = screen->arena;
    const lw_plan_options *options = lw_chosen_options(screen->choices);
    const lw_input *input = &screen->request->input;
    if (!options->chosen.count && !options->dropped.count)
        return NULL;
    lw_strings words = {0};
    LW_PUSH(arena, words, "port");
    LW_EACH(loop, options->chosen)
        LW_PUSH(arena, words, lw_format(arena, "--loop=%s", (*loop)->id));
    LW_EACH(loop, options->dropped)
        LW_PUSH(arena, words, lw_format(arena, "--skip=%s", (*loop)->id));
    LW_EACH(place, screen->request->assumed)
        LW_PUSH(arena, words, lw_format(arena, "--assume=%s", *place));
    LW_PUSH(arena, words, "-o");
    LW_PUSH(arena, words, suggested_folder(screen));
    LW_EACH(path, input->paths)
        LW_PUSH(arena, words, *path);
    if (input->build_directory)
        LW_PUSH(arena, words, lw_format(arena, "--build-dir=%s", input->build_directory));
    if (input->flags.count)
        LW_PUSH(arena, words, "--");
    LW_EACH(flag, input->flags)
        LW_PUSH(arena, words, *flag);
    return lw_loopwright_command(arena, &words);
}
