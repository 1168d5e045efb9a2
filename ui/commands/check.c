#include "session/checking.h"
#include "ui/commands/commands.h"
#include "ui/input.h"
#include "ui/views/directives.h"
#include "ui/views/findings.h"
#include "ui/views/sarif.h"

static lw_exit check(lw_call *call, GError **error)
{
    gboolean json = false, sarif = false;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object instead of text", NULL},
        {"sarif", 0, 0, G_OPTION_ARG_NONE, &sarif, "Print SARIF 2.1.0, for code review tools and editors",
         NULL},
        {0},
    };
    lw_request request;
    if (!lw_parse_input(call, entries, 0, &request, NULL, error))
        return LW_EXIT_BAD_INPUT;
    if (json && sarif)
        return lw_usage_error(call, error, "give --json or --sarif, not both");
    if (request.trusts_directives || request.assumed.count)
        return lw_usage_error(call, error,
                              "check takes nothing on trust, so leave out --assume and --trust-directives");
    request.last_stage = LW_STAGE_LOOPS;
    const lw_session *session = lw_open_input(call, &request, error);
    if (!session)
        return LW_EXIT_BAD_INPUT;
    lw_check_input input = lw_directives_of(session);
    lw_findings findings = lw_check_directives(&input);
    lw_page troubles = {.arena = call->arena}, page = {.arena = call->arena};
    lw_describe_diagnostics(&troubles, input.directives->errors.items, input.directives->errors.count, true);
    lw_print_page(stderr, &troubles);
    if (json)
        lw_print_findings_json(stdout, &input, &findings);
    else if (sarif)
        lw_print_findings_sarif(stdout, session->program, &findings);
    else if (findings.count || !input.directives->errors.count)
        lw_list_directive_findings(&page, &input, &findings);
    lw_print_page(stdout, &page);
    if (input.directives->errors.count || session->program->errors.count)
        return LW_EXIT_BAD_INPUT;
    return lw_count_findings(&findings, LW_ERROR) ? LW_EXIT_DIFFERENT : LW_EXIT_DONE;
}

const lw_command lw_check_command = {"check", "[--json|--sarif] INPUT",
                                     "find the mistakes in a program's OpenMP and OpenACC directives", check};
