#include "session/evidence.h"
#include "ui/commands/commands.h"
#include "ui/input.h"
#include "ui/views/evidence.h"

static bool gather(const lw_call *call, const lw_session *session, const char *watched,
                   lw_run_options options, lw_page *page, GError **error)
{
    const lw_loop *loop = watched ? lw_find_loop(session, watched, error) : NULL;
    lw_store *store = loop || !watched ? lw_open_store(call->arena, call->store, error) : NULL;
    const lw_workshop *workshop = store ? lw_open_workshop(call->arena, error) : NULL;
    if (!workshop)
        return false;
    fputs("Building and running a copy of the program...\n", stderr);
    if (loop) {
        const lw_watch *watch = lw_watch_loop(session, loop, store, workshop, options, error);
        if (watch)
            lw_describe_watch(page, session, loop, watch);
        return watch != NULL;
    }
    const lw_profile *profile = lw_profile_program(session, store, workshop, options, error);
    if (profile) {
        lw_describe_profile(page, profile);
        lw_page_say(page, LW_STYLE_PLAIN,
                    "Stored in %s. For these files and flags, `analyze` and `port` now use it.", call->store);
    }
    return profile != NULL;
}

static lw_exit profile(lw_call *call, GError **error)
{
    g_autofree char *arguments = NULL;
    g_autofree char *input = NULL;
    g_autofree char *watched = NULL;
    lw_run_options options = {0};
    const GOptionEntry entries[] = {
        {"args", 0, 0, G_OPTION_ARG_FILENAME, &arguments,
         "Run the program with these arguments; the default is the last run's", "'ARGS...'"},
        {"input", 0, 0, G_OPTION_ARG_FILENAME, &input, "Give it FILE as its standard input", "FILE"},
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &options.time_limit,
         "Stop it after this long; the default is 600", "SECONDS"},
        {"watch", 0, 0, G_OPTION_ARG_FILENAME, &watched,
         "Time nothing, and look for a conflict between this loop's iterations", "FILE:LINE"},
        {0},
    };
    lw_request request;
    if (!lw_parse_input(call, entries, 0, &request, NULL, error) ||
        !lw_take_arguments(call->arena, arguments, &options, error))
        return LW_EXIT_BAD_INPUT;
    options.input = input;
    request.last_stage = LW_STAGE_LOOPS;
    const lw_session *session = lw_open_aloud(call, &request, error);
    lw_page page = {.arena = call->arena};
    if (!session || !gather(call, session, watched, options, &page, error))
        return LW_EXIT_BAD_INPUT;
    lw_print_page(stdout, &page);
    return LW_EXIT_DONE;
}

const lw_command lw_profile_command = {
    "profile", "[--args 'ARGS...'] [--watch FILE:LINE] INPUT",
    "run the program, and store each loop's time and trips for the estimates", profile};
