#include "ui/commands/commands.h"
#include "ui/input.h"
#include "ui/screen/screen.h"
#include "ui/screen/terminal.h"

static bool asks_for_json(const lw_call *call)
{
    LW_EACH(word, call->words)
        if (g_str_equal(*word, "--json"))
            return true;
    return false;
}

static lw_exit browse(lw_call *call, GError **error)
{
    if (asks_for_json(call))
        return lw_analyze_command.run(call, error);
    /* Parsing uses up a call's words, and `analyze` may yet need them. */
    lw_call own = *call;
    lw_request request;
    lw_tier tier;
    if (!lw_parse_input(&own, NULL, 0, &request, &tier, error))
        return LW_EXIT_BAD_INPUT;
    if (!lw_names_input(&request) || !lw_open_terminal())
        return lw_analyze_command.run(call, error);
    const lw_session *session = lw_run_screen(call->arena, &request, tier, error);
    return session ? lw_input_status(session) : LW_EXIT_BAD_INPUT;
}

const lw_command lw_browse_command = {"", "[--tier TIER] INPUT",
                                      "open the terminal screen; without a terminal, act as analyze", browse};
