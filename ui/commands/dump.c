#include "ir/print.h"
#include "ui/commands/commands.h"
#include "ui/input.h"
#include "ui/views/internals.h"

static void dump_ir(lw_page *page, const lw_session *session)
{
    g_autoptr(GString) text = g_string_new(NULL);
    lw_dump_program(session->program, text);
    lw_page_line(page, LW_STYLE_PLAIN, "%s", g_strchomp(text->str));
}

static void dump_effects(lw_page *page, const lw_session *session)
{
    LW_EACH(function, session->program->functions)
        if ((*function)->body)
            lw_describe_effects(page, session->whole, *function);
}

static void dump_loops(lw_page *page, const lw_session *session)
{
    LW_EACH(loop, *lw_all_loops(session->loops)) {
        lw_page_line(page, LW_STYLE_HEADING, "%s: %s", (*loop)->id, lw_verdict_name((*loop)->verdict));
        LW_EACH(reason, (*loop)->reasons)
            lw_page_line(page, LW_STYLE_PLAIN, "    %s: %s", reason->id, reason->message);
        LW_EACH(guard, (*loop)->guards)
            lw_page_line(page, LW_STYLE_PLAIN, "    guard: %s", guard->text);
        lw_describe_model(page, *loop);
    }
}

static void dump_plan(lw_page *page, const lw_session *session)
{
    LW_EACH(loop, *lw_all_loops(session->loops)) {
        const lw_decision *decision = lw_decision_on(session->advised, *loop);
        lw_page_line(page, LW_STYLE_HEADING, "%s: %s: %s", (*loop)->id, decision->id, decision->message);
        if (decision->region && decision->region->loop == *loop)
            lw_describe_region(page, decision->region);
    }
}

static const struct {
    const char *name;
    lw_stage stage;
    void (*dump)(lw_page *page, const lw_session *session);
} stages[] = {
    {"ir", LW_STAGE_IR, dump_ir},
    {"effects", LW_STAGE_EFFECTS, dump_effects},
    {"loops", LW_STAGE_LOOPS, dump_loops},
    {"plan", LW_STAGE_PLAN, dump_plan},
};

static lw_exit dump(lw_call *call, GError **error)
{
    lw_request request;
    if (!lw_parse_input(call, NULL, 1, &request, NULL, error))
        return LW_EXIT_BAD_INPUT;
    for (size_t i = 0; call->words.count && i < G_N_ELEMENTS(stages); i++) {
        if (!g_str_equal(stages[i].name, call->words.items[0]))
            continue;
        request.last_stage = stages[i].stage;
        const lw_session *session = lw_open_aloud(call, &request, error);
        if (!session)
            return LW_EXIT_BAD_INPUT;
        lw_page page = {.arena = call->arena};
        stages[i].dump(&page, session);
        lw_print_page(stdout, &page);
        return lw_input_status(session);
    }
    return lw_usage_error(call, error, "name the stage to dump first");
}

const lw_command lw_dump_command = {"dump", "ir|effects|loops|plan INPUT",
                                    "run the analysis as far as one stage, and print that stage's records",
                                    dump};
