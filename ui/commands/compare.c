#include "advisors/estimates.h"
#include "profiles/checker.h"
#include "session/choices.h"
#include "ui/commands/commands.h"
#include "ui/input.h"
#include "ui/text.h"
#include "ui/views/targets.h"

static const lw_loop *chosen_loop(const lw_session *session, const lw_plan *plan, const char *place,
                                  GError **error)
{
    if (place)
        return lw_find_loop(session, place, error);
    if (plan->regions.count)
        return lw_outlook_of(plan)->ranking.items[0]->loop;
    lw_fail(error,
            "no loop is in the plan, so name one with --loop FILE:LINE; `loopwright analyze` lists them");
    return NULL;
}

/* Returns the checker's exit status, or -1. */
static int measure_one(const lw_call *call, const lw_rival *rival, lw_verify_options options, GError **error)
{
    g_autoptr(lw_arena) brief = lw_arena_new();
    lw_store *store = lw_open_store(brief, call->store, error);
    const lw_workshop *workshop = store ? lw_open_workshop(brief, error) : NULL;
    const char *folder = workshop ? lw_workshop_path(workshop, rival->target->name) : NULL;
    if (!folder || !lw_save_port(rival->port, folder, error))
        return -1;
    options.emulated =
        !rival->target->on_threads && (options.emulated || !lw_machine_has_gpu(rival->target->name));
    options.is_passing = true;
    lw_print(stderr, "\n%s%s:\n", rival->target->name,
             options.emulated ? ", on the emulation, which measures no speed" : "");
    gint64 number = 0;
    return lw_verify_port(store, workshop, folder, &options, &number, error);
}

/* A target that cannot be built here has said why, and costs only its own row. */
static lw_exit measure(const lw_call *call, const lw_session *session, const lw_rivals *rivals,
                       lw_verify_options options, GError **error)
{
    if (!session->program->main) {
        lw_fail(error, "these files have no main, so they cannot be run; name the file that has it too");
        return LW_EXIT_BAD_INPUT;
    }
    if (!options.run.has_arguments && rivals->latest)
        options.run.arguments = rivals->latest->arguments;
    options.run.has_arguments = true;
    lw_exit outcome = LW_EXIT_DONE;
    LW_EACH(rival, rivals->all) {
        int status = rival->port ? measure_one(call, rival, options, error) : LW_EXIT_DONE;
        if (status < 0)
            return LW_EXIT_BAD_INPUT;
        if (status != LW_EXIT_DONE && outcome != LW_EXIT_DIFFERENT)
            outcome = status <= LW_EXIT_NO_KERNEL ? (lw_exit)status : LW_EXIT_BAD_INPUT;
    }
    fputc('\n', stderr);
    return outcome;
}

static lw_exit compare(lw_call *call, GError **error)
{
    g_autofree char *place = NULL;
    g_autofree char *arguments = NULL;
    g_autofree char *input = NULL;
    gboolean measures = false, emulated = false;
    const GOptionEntry entries[] = {
        {"loop", 0, 0, G_OPTION_ARG_FILENAME, &place, "The loop; the default is the one that gains most",
         "FILE:LINE"},
        {"measure", 0, 0, G_OPTION_ARG_NONE, &measures,
         "First build, verify and time each target's port, and store the runs", NULL},
        {"args", 0, 0, G_OPTION_ARG_FILENAME, &arguments,
         "With --measure: the program's arguments; the default is the last timed run's", "'ARGS...'"},
        {"input", 0, 0, G_OPTION_ARG_FILENAME, &input,
         "With --measure: the program's standard input; the default is none", "FILE"},
        {"emulated", 0, 0, G_OPTION_ARG_NONE, &emulated,
         "With --measure: emulate the GPU even if there is one", NULL},
        {0},
    };
    lw_request request;
    lw_verify_options options = {0};
    if (!lw_parse_input(call, entries, 0, &request, NULL, error) ||
        !lw_take_arguments(call->arena, arguments, &options.run, error))
        return LW_EXIT_BAD_INPUT;
    if (!measures && (arguments || input || emulated))
        return lw_usage_error(call, error, "--args, --input and --emulated go with --measure");
    options.emulated = emulated;
    options.run.input = input ? input : "/dev/null";
    const lw_session *session = lw_open_aloud(call, &request, error);
    const lw_plan *plan = session ? lw_chosen_plan(session->choices) : NULL;
    const lw_loop *loop = plan ? chosen_loop(session, plan, place, error) : NULL;
    if (!loop)
        return LW_EXIT_BAD_INPUT;
    lw_rivals rivals = lw_rivals_for(call->arena, session, plan, loop);
    if (!lw_consult_store(call->arena, session, call->store, &rivals, error))
        return LW_EXIT_BAD_INPUT;
    lw_exit status = measures ? measure(call, session, &rivals, options, error) : LW_EXIT_DONE;
    if (*error || (measures && !lw_consult_store(call->arena, session, call->store, &rivals, error)))
        return LW_EXIT_BAD_INPUT;
    lw_page page = {.arena = call->arena};
    lw_describe_rivals(
        &page, &rivals, lw_stream_width(stdout),
        measures ? NULL
                 : "`loopwright compare --measure --args 'ARGS...' INPUT` builds, verifies and times each.");
    lw_print_page(stdout, &page);
    return status == LW_EXIT_DONE ? lw_input_status(session) : status;
}

const lw_command lw_compare_command = {"compare", "[--loop FILE:LINE] [--measure] [--args 'ARGS...'] INPUT",
                                       "show a loop in each target side by side, with the time of each",
                                       compare};
