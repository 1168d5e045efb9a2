#include "ui/commands/commands.h"

static lw_exit browse(lw_call *call, GError **error)
{
    return lw_analyze_command.run(call, error);
}

const lw_command lw_browse_command = {"", "INPUT",
                                      "open the terminal screen; without a terminal, act as analyze", browse};
