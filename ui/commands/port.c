#include "ui/commands/commands.h"
#include "ui/input.h"
#include "ui/text.h"
#include "ui/views/outcome.h"

static bool find_loops(const lw_session *session, char **places, lw_loops *loops, GError **error)
{
    for (; places && *places; places++) {
        const lw_loop *loop = lw_find_loop(session, *places, error);
        if (!loop)
            return false;
        LW_PUSH(session->arena, *loops, loop);
    }
    return true;
}

static const lw_plan *plan_for(const lw_session *session, bool all, char **chosen, char **dropped,
                               GError **error)
{
    lw_plan_options options = {.all = all};
    if (!find_loops(session, chosen, &options.chosen, error) ||
        !find_loops(session, dropped, &options.dropped, error))
        return NULL;
    const lw_plan *plan = lw_session_plan(session, options);
    LW_EACH(loop, options.chosen) {
        const lw_decision *decision = lw_decision_on(plan, *loop);
        if (!decision->region) {
            lw_fail(error,
                    "the loop at %s cannot be ported: %s\n`loopwright explain %s INPUT` gives its reasons",
                    (*loop)->id, decision->message, (*loop)->id);
            return NULL;
        }
    }
    return plan;
}

static bool has_safe_loop(const lw_plan *plan)
{
    LW_EACH(loop, *lw_all_loops(plan->loops))
        if ((*loop)->verdict < LW_SERIAL)
            return true;
    return false;
}

static void print_outcome(lw_arena *arena, const lw_plan *plan, const lw_port *port, const char *folder,
                          bool all)
{
    lw_page page = {.arena = arena};
    lw_describe_port(&page, plan, port, folder);
    if (plan->program->errors.count)
        lw_page_say(&page, LW_STYLE_CAUTION,
                    "The input has errors, so the port may not build, and no loop that they may touch is "
                    "ported. Correct them, and port again.");
    else if (!plan->program->main)
        lw_page_say(&page, LW_STYLE_PLAIN,
                    "To verify it, port again with the file that has main, and no other main.");
    else if (plan->regions.count)
        lw_page_line(&page, LW_STYLE_PLAIN,
                     "Next: loopwright verify %s -- ARGS...   (add --emulated without a GPU)",
                     lw_shell_word(arena, folder));
    else if (!all && has_safe_loop(plan))
        lw_page_say(&page, LW_STYLE_PLAIN, "--all ports every safe loop, whether or not it pays.");
    lw_print_page(stdout, &page);
}

static lw_exit port(lw_call *call, GError **error)
{
    g_autofree char *target = NULL;
    g_autofree char *folder = NULL;
    g_auto(GStrv) chosen = NULL;
    g_auto(GStrv) dropped = NULL;
    gboolean all = false;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder, "Write the port into DIR", "DIR"},
        {"target", 0, 0, G_OPTION_ARG_FILENAME, &target, "What to write; the default is cuda", "TARGET"},
        {"all", 0, 0, G_OPTION_ARG_NONE, &all, "Port every safe loop, at every size, even if it does not pay",
         NULL},
        {"loop", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &chosen, "Port only this loop; may be repeated",
         "FILE:LINE"},
        {"skip", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &dropped, "Leave this loop on the host; may be repeated",
         "FILE:LINE"},
        {0},
    };
    lw_request request;
    if (!lw_parse_input(call, entries, 0, &request, NULL, error))
        return LW_EXIT_BAD_INPUT;
    if (!folder || !*folder)
        return lw_usage_error(call, error, "name the port's folder with -o DIR");
    request.target = target;
    request.last_stage = LW_STAGE_LOOPS;
    const lw_session *session = lw_open_aloud(call, &request, error);
    const lw_plan *plan = session ? plan_for(session, all, chosen, dropped, error) : NULL;
    const lw_port *written = plan ? lw_session_port(session, plan, error) : NULL;
    if (!written || !lw_save_port(written, folder, error))
        return LW_EXIT_BAD_INPUT;
    print_outcome(call->arena, plan, written, folder, all);
    return lw_input_status(session);
}

const lw_command lw_port_command = {"port", "[--all] [--loop FILE:LINE]... -o DIR INPUT",
                                    "write a port of the loops that pay into DIR, a folder that builds alone",
                                    port};
