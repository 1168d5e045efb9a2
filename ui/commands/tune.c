#include "profiles/checker.h"
#include "session/choices.h"
#include "session/tuning.h"
#include "ui/commands/commands.h"
#include "ui/text.h"
#include "ui/views/tunings.h"
#include "ui/wishes.h"

typedef struct {
    const lw_call *call;
    const lw_session *session;
    const lw_wishes *wishes;
    lw_verify_options options;
    const char *folder; /* for the tuned port; may be null */
    bool as_json;
} job;

static bool can_tune(const lw_session *session, const lw_plan *plan, GError **error)
{
    if (session->target != lw_find_target("cuda", NULL))
        return lw_fail(error,
                       "only a CUDA port can be tuned; `loopwright compare --measure` times each target");
    if (session->program->errors.count)
        return lw_fail(error, "the input has errors; correct them, and tune again");
    if (!session->program->main)
        return lw_fail(error,
                       "these files have no main, so they cannot be run; name the file that has it too");
    return plan->regions.count ||
           lw_fail(error,
                   "no loop is ported, so there is nothing to tune; `loopwright analyze` says why, and "
                   "--all ports every safe loop");
}

static bool write_port(const job *work, const char *folder, lw_variety variety, GError **error)
{
    const lw_plan *plan = lw_wished_plan(work->session, work->wishes, error);
    const lw_port *port = plan ? lw_session_port(work->session, plan, error) : NULL;
    return port && lw_save_port(lw_with_variants(work->call->arena, work->session, plan, port, variety),
                                folder, error);
}

static void show(const job *work, const lw_tuning *tuning)
{
    lw_page page = {.arena = work->call->arena};
    if (work->as_json) {
        lw_print_tuning_json(stdout, tuning);
    } else {
        lw_describe_tuning(&page, tuning);
        lw_print_page(stdout, &page);
    }
    /* After an interrupt the process ends by that signal. */
    fflush(stdout);
}

static lw_exit search(const job *work, GError **error)
{
    const lw_call *call = work->call;
    lw_store *store = lw_open_store(call->arena, call->store, error);
    const lw_workshop *workshop = store ? lw_open_workshop(call->arena, error) : NULL;
    const char *trial_port = workshop ? lw_workshop_path(workshop, "port") : NULL;
    if (!trial_port || !write_port(work, trial_port, LW_MANY_VARIANTS, error))
        return LW_EXIT_BAD_INPUT;
    lw_tuning *tuning = NULL;
    int status =
        lw_tune_port(store, workshop, trial_port, work->session->program->main->unit->file->real_path,
                     &work->options, &tuning, error);
    if (!tuning)
        return LW_EXIT_BAD_INPUT;
    bool is_sound =
        work->session->request->ignores_decisions || lw_keep_winners(call->arena, call->store, tuning, error);
    show(work, tuning);
    if (is_sound && tuning->is_kept && work->folder) {
        lw_refresh_choices(work->session->choices);
        is_sound = write_port(work, work->folder, LW_FEW_VARIANTS, error);
    }
    if (is_sound && work->folder)
        lw_print(stderr, "The %sport is in %s.\n", tuning->is_kept ? "tuned " : "", work->folder);
    return is_sound && status >= LW_EXIT_DONE && status <= LW_EXIT_NO_KERNEL ? (lw_exit)status
                                                                             : LW_EXIT_BAD_INPUT;
}

static lw_exit tune(lw_call *call, GError **error)
{
    g_autofree char *folder = NULL;
    g_autofree char *arguments = NULL;
    g_autofree char *input = NULL;
    g_autofree char *ignored = NULL;
    g_auto(lw_wishes) wishes = {0};
    gboolean emulated = false, as_json = false;
    job work = {.call = call, .wishes = &wishes, .options.budget = 300};
    const GOptionEntry entries[] = {
        {"args", 0, 0, G_OPTION_ARG_FILENAME, &arguments,
         "The program's arguments; the default is those of its last profile or tuning", "'ARGS...'"},
        {"input", 0, 0, G_OPTION_ARG_FILENAME, &input, "Give FILE to the program as its standard input",
         "FILE"},
        {"budget", 0, 0, G_OPTION_ARG_DOUBLE, &work.options.budget,
         "Search for at most this long; the default is 300", "SECONDS"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder, "Write the tuned port into DIR", "DIR"},
        {"emulated", 0, 0, G_OPTION_ARG_NONE, &emulated,
         "Only verify the variants, on the CPU, even if there is a GPU", NULL},
        {"tolerance", 0, 0, G_OPTION_ARG_DOUBLE, &work.options.tolerance,
         "Take real numbers this close to be the same", "RELATIVE"},
        {"ignore", 0, 0, G_OPTION_ARG_FILENAME, &ignored, "Leave out the lines that match, as for grep -E",
         "REGEX"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the trials as JSON", NULL},
        {0},
    };
    lw_request request;
    if (!lw_parse_input(call, lw_with_wish_options(call->arena, entries, &wishes), 0, &request, NULL,
                        error) ||
        !lw_take_arguments(call->arena, arguments, &work.options.run, error))
        return LW_EXIT_BAD_INPUT;
    if (!(work.options.budget > 0 && work.options.budget < G_MAXINT))
        return lw_usage_error(call, error, "--budget takes a number of seconds above zero");
    if (folder && !*folder)
        return lw_usage_error(call, error, "name the port's folder after -o");
    work.options.emulated = emulated || !lw_machine_has_gpu("cuda");
    work.options.run.input = input;
    work.options.ignored_lines = ignored;
    work.folder = folder;
    work.as_json = as_json;
    work.session = lw_open_aloud(call, &request, error);
    const lw_plan *plan = work.session ? lw_wished_plan(work.session, &wishes, error) : NULL;
    /* A folder that is refused had better be so before the search than after it. */
    if (!plan || !can_tune(work.session, plan, error) ||
        (folder && !write_port(&work, folder, LW_FEW_VARIANTS, error)))
        return LW_EXIT_BAD_INPUT;
    if (work.options.emulated && !emulated)
        lw_print(stderr,
                 "This machine has no GPU, so the variants will only be verified, on the emulation.\n");
    return search(&work, error);
}

const lw_command lw_tune_command = {"tune", "[--budget SECONDS] [--args 'ARGS...'] [-o DIR] INPUT",
                                    "time other mappings and blocks on your input, and keep the fastest",
                                    tune};
