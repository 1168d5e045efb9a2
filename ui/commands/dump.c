#include "ir/print.h"
#include "session/choices.h"
#include "ui/commands/commands.h"
#include "ui/input.h"
#include "ui/text.h"
#include "ui/views/internals.h"
#include "ui/views/settings.h"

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

static void dump_settings(lw_page *page, const lw_session *session)
{
    LW_EACH(loop, *lw_all_loops(session->loops)) {
        lw_page_heading(page, (*loop)->id);
        lw_describe_knobs(page, lw_chosen_plan(session->choices), *loop);
    }
}

static void dump_lines(lw_page *page, const lw_port_file *file)
{
    lw_page_heading(page, file->path);
    lw_line_pairs pairs = lw_align_lines(page->arena, file);
    const lw_line_cause *said = NULL;
    LW_EACH(pair, pairs) {
        const lw_line_cause *cause = pair->ported ? pair->ported->cause : NULL;
        if (!cause)
            continue;
        if (cause != said)
            lw_page_line(page, LW_STYLE_FAINT, "%s, for %s, from line %u: %s", cause->lesson,
                         cause->loop ? cause->loop->id : "the file", cause->line, cause->why);
        said = cause;
        lw_page_line(page, LW_STYLE_CODE, "%5u %s", pair->ported_line,
                     lw_printable_line(page->arena, pair->ported->text, (gssize)pair->ported->length));
    }
}

static void dump_causes(lw_page *page, const lw_session *session)
{
    g_autoptr(GError) error = NULL;
    const lw_port *port = lw_session_port(session, lw_chosen_plan(session->choices), &error);
    if (!port) {
        lw_page_say(page, LW_STYLE_BAD, "%s", error->message);
        return;
    }
    LW_EACH(file, port->files)
        if (file->lines.count)
            dump_lines(page, file);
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
    {"settings", LW_STAGE_PLAN, dump_settings},
    {"causes", LW_STAGE_PLAN, dump_causes},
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

const lw_command lw_dump_command = {"dump", "ir|effects|loops|plan|settings|causes INPUT",
                                    "run the analysis as far as one stage, and print that stage's records",
                                    dump};
