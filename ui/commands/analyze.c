#include "session/choices.h"
#include "ui/commands/commands.h"
#include "ui/input.h"
#include "ui/views/findings.h"
#include "ui/views/json.h"
#include "ui/views/sarif.h"

static lw_exit analyze(lw_call *call, GError **error)
{
    gboolean json = false, sarif = false;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object instead of text", NULL},
        {"sarif", 0, 0, G_OPTION_ARG_NONE, &sarif, "Print SARIF 2.1.0, for code review tools and editors",
         NULL},
        {0},
    };
    lw_request request;
    lw_tier tier;
    if (!lw_parse_input(call, entries, 0, &request, &tier, error))
        return LW_EXIT_BAD_INPUT;
    if (json && sarif)
        return lw_usage_error(call, error, "give --json or --sarif, not both");
    const lw_session *session = lw_open_aloud(call, &request, error);
    if (!session)
        return LW_EXIT_BAD_INPUT;
    if (json) {
        lw_print_json(stdout, session);
    } else if (sarif) {
        lw_print_sarif(stdout, lw_chosen_plan(session->choices));
    } else {
        lw_page page = {.arena = call->arena};
        lw_list_findings(&page, session, tier);
        lw_print_page(stdout, &page);
    }
    return lw_input_status(session);
}

const lw_command lw_analyze_command = {"analyze", "[--json|--sarif] [--tier TIER] INPUT",
                                       "give a verdict on every loop, and say what a port would gain",
                                       analyze};
