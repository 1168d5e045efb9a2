#include "ui/commands/commands.h"
#include "ui/input.h"
#include "ui/text.h"
#include "ui/views/lesson.h"
#include "ui/views/rationale.h"

#include <string.h>

static lw_exit explain_loop(const lw_call *call, const lw_request *request, lw_tier tier, GError **error)
{
    const lw_session *session = lw_open_aloud(call, request, error);
    const lw_loop *loop = session ? lw_find_loop(session, call->words.items[0], error) : NULL;
    if (!loop)
        return LW_EXIT_BAD_INPUT;
    lw_page page = {.arena = call->arena};
    lw_page_heading(&page, loop->id);
    lw_describe_loop(&page, session->advised, loop, tier);
    lw_strings lessons = lw_lessons_for(call->arena, session->advised, loop);
    lw_page_heading(&page, "To learn more");
    LW_EACH(id, lessons)
        lw_page_line(&page, LW_STYLE_PLAIN, "  loopwright explain %s", *id);
    lw_print_page(stdout, &page);
    return lw_input_status(session);
}

static lw_exit explain(lw_call *call, GError **error)
{
    lw_request request;
    lw_tier tier;
    if (!lw_parse_input(call, NULL, 1, &request, &tier, error))
        return LW_EXIT_BAD_INPUT;
    if (call->words.count && strchr(call->words.items[0], ':'))
        return explain_loop(call, &request, tier, error);
    if (call->words.count > 1)
        return lw_usage_error(call, error, "`%s` is not FILE:LINE, and a lesson takes no input",
                              call->words.items[0]);
    lw_page page = {.arena = call->arena};
    if (!call->words.count)
        lw_list_lessons(&page);
    else if (!lw_show_lesson(&page, call->words.items[0], error))
        return LW_EXIT_BAD_INPUT;
    lw_print_page(stdout, &page);
    return LW_EXIT_DONE;
}

const lw_command lw_explain_command = {"explain", "[ID] | FILE:LINE INPUT",
                                       "list the lessons, show one, or give one loop's whole reasoning",
                                       explain};
