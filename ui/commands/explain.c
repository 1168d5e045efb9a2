#include "advisors/plugins/plugins.h"
#include "session/choices.h"
#include "ui/commands/commands.h"
#include "ui/input.h"
#include "ui/text.h"
#include "ui/views/alternatives.h"
#include "ui/views/glossary.h"
#include "ui/views/kernels.h"
#include "ui/views/lesson.h"
#include "ui/views/rationale.h"
#include "ui/views/settings.h"

#include <string.h>

#define GLOSSARY "glossary"

enum { TABLE_WIDTH = 78 };

static void print(lw_page *page, lw_tier tier)
{
    if (tier == LW_NOVICE)
        lw_explain_terms(page, NULL);
    lw_print_page(stdout, page);
}

static void suggest_lessons(lw_page *page, const lw_plan *plan, const lw_loop *loop)
{
    lw_strings lessons = lw_lessons_for(page->arena, plan, loop);
    lw_page_heading(page, "To learn more");
    lw_advices from_plugins = lw_plugin_advice_on(plan->plugin_findings, loop);
    LW_EACH(id, lessons) {
        bool needs_plugin = false;
        LW_EACH(advice, from_plugins)
            needs_plugin |= g_str_equal(advice->id, *id);
        lw_page_line(page, LW_STYLE_PLAIN, "  loopwright explain %s%s", *id,
                     needs_plugin ? " --plugin FILE" : "");
    }
}

static void describe_settings(lw_page *page, const lw_plan *plan, const lw_loop *loop)
{
    lw_describe_knobs(page, plan, loop);
    if (!lw_knobs_of(page->arena, plan, loop).count)
        return;
    lw_page_gap(page);
    lw_page_say(page, LW_STYLE_CODE, "To set one: loopwright port --set %s -o DIR INPUT",
                lw_shell_word(page->arena, lw_format(page->arena, "%s:NAME=VALUE", loop->id)));
}

/* What could be done otherwise, and how the loop would fare on the GPU. A store that cannot be read has been
 * reported already, and costs only the measured figures. */
static void describe_options(lw_page *page, const lw_call *call, const lw_session *session,
                             const lw_loop *loop, lw_tier tier)
{
    const lw_plan *plan = lw_chosen_plan(session->choices);
    lw_page_gap(page);
    lw_describe_alternatives(page, lw_weigh_alternatives(page->arena, session, plan, loop), TABLE_WIDTH);
    if (lw_is_independent(loop) || lw_decision_on(plan, loop)->region) {
        lw_history history;
        const lw_run *run = lw_load_history(page->arena, call->store, session->program, &history, NULL)
                                ? history.on_gpu
                                : NULL;
        lw_describe_movement(page, plan, loop, run);
        lw_describe_limits(page, plan, loop);
        if (tier == LW_EXPERT)
            lw_describe_occupancy(page, session, plan, loop, run, call->store);
    }
    if (tier == LW_EXPERT)
        describe_settings(page, plan, loop);
}

static lw_exit explain_loop(const lw_call *call, const lw_request *request, lw_tier tier, GError **error)
{
    const lw_session *session = lw_open_aloud(call, request, error);
    const lw_loop *loop = session ? lw_find_loop(session, call->words.items[0], error) : NULL;
    if (!loop)
        return LW_EXIT_BAD_INPUT;
    const lw_plan *plan = lw_chosen_plan(session->choices);
    lw_page page = {.arena = call->arena};
    lw_page_heading(&page, loop->id);
    lw_describe_loop_within(&page, plan, loop, tier, MIN(lw_stream_width(stdout), TABLE_WIDTH));
    if (tier != LW_NOVICE)
        describe_options(&page, call, session, loop, tier);
    suggest_lessons(&page, plan, loop);
    print(&page, tier);
    return lw_input_status(session);
}

static lw_exit explain_idea(const lw_call *call, const char *id, lw_tier tier, GError **error)
{
    lw_page page = {.arena = call->arena};
    if (!id) {
        lw_list_lessons(&page, lw_load_preferences(call->arena));
        lw_page_say(&page, LW_STYLE_PLAIN,
                    "`loopwright explain ID` shows one, and `loopwright explain " GLOSSARY "` the terms.");
        lw_print_page(stdout, &page);
    } else if (g_str_equal(id, GLOSSARY)) {
        lw_describe_glossary(&page);
        lw_print_page(stdout, &page);
    } else if (lw_show_lesson(&page, id, error)) {
        lw_note_lesson_met(lw_load_preferences(call->arena), id);
        print(&page, tier);
    } else {
        return LW_EXIT_BAD_INPUT;
    }
    return LW_EXIT_DONE;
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
    return explain_idea(call, call->words.count ? call->words.items[0] : NULL, tier, error);
}

const lw_command lw_explain_command = {"explain", "[ID] | FILE:LINE INPUT",
                                       "list the lessons, show one, or give one loop's whole reasoning",
                                       explain};
