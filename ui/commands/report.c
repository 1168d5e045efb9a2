#include "ui/report/report.h"

#include "ui/commands/commands.h"
#include "ui/text.h"
#include "ui/wishes.h"

static lw_exit report(lw_call *call, GError **error)
{
    g_autofree char *path = NULL;
    g_auto(lw_wishes) wishes = {0};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path,
         "Write the report to FILE, which ends in .html or .md", "FILE"},

        {0},
    };
    lw_request request;
    lw_tier tier;
    if (!lw_parse_input(call, lw_with_wish_options(call->arena, entries, &wishes), 0, &request, &tier, error))
        return LW_EXIT_BAD_INPUT;
    request.reads_originals = true;
    if (!path)
        return lw_usage_error(call, error, "name the report with -o FILE.html or -o FILE.md");
    const lw_session *session =
        lw_check_report_name(path, error) ? lw_open_aloud(call, &request, error) : NULL;
    const lw_plan *plan = session ? lw_wished_plan(session, &wishes, error) : NULL;
    if (!plan || !lw_write_report(&(lw_report_request){session, plan, call->store, tier}, path, error))
        return LW_EXIT_BAD_INPUT;
    lw_print(stdout, "Wrote %s.\n", path);
    return lw_input_status(session);
}

const lw_command lw_report_command = {"report", "-o FILE.html|FILE.md [--tier TIER] INPUT",
                                      "write the porting report, as one HTML file or as Markdown", report};
