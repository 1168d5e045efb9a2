#include "ui/views/decisions.h"
#include "advisors/settings.h"
#include "ui/commands/commands.h"
#include "ui/input.h"
#include "ui/text.h"

typedef struct {
    const lw_session *session;
    const lw_loop *loop;
    const char *setting;
} order;

static bool accept_loop(const order *o, GError **error)
{
    return lw_choose(o->session->choices, o->loop, LW_ACCEPTED, error);
}

static bool reject_loop(const order *o, GError **error)
{
    return lw_choose(o->session->choices, o->loop, LW_REJECTED, error);
}

static bool assume_loop(const order *o, GError **error)
{
    return lw_choose_assumption(o->session->choices, o->loop, true, error);
}

static bool set(const order *o, GError **error)
{
    lw_setting setting;
    return lw_parse_setting(o->session->arena, o->loop, o->setting, &setting, error) &&
           lw_decide_setting(o->session->choices, setting, error);
}

static bool clear(const order *o, GError **error)
{
    return lw_clear_decisions(o->session->choices, o->loop, error);
}

static bool forget(const order *o, GError **error)
{
    return lw_forget_set_aside(o->session->choices, error);
}

static bool undo(const order *o, GError **error)
{
    if (!lw_next_undo(o->session->choices))
        return lw_fail(error, "there is no decision to undo");
    lw_undo_choice(o->session->choices);
    return true;
}

static bool redo(const order *o, GError **error)
{
    if (!lw_next_redo(o->session->choices))
        return lw_fail(error, "there is no decision to redo");
    lw_redo_choice(o->session->choices);
    return true;
}

typedef struct {
    const char *name;
    size_t operands; /* a loop, and then a setting */
    bool (*act)(const order *o, GError **error);
} action;

static const action actions[] = {
    {"list", 0, NULL}, {"accept", 1, accept_loop}, {"reject", 1, reject_loop}, {"assume", 1, assume_loop},
    {"set", 2, set},   {"reset", 1, clear},        {"clear", 0, clear},        {"forget", 0, forget},
    {"undo", 0, undo}, {"redo", 0, redo},
};

/* Takes its name out of the request's paths. With none, the decisions are listed. */
static const action *take_action(lw_request *request)
{
    for (size_t i = 0; request->input.paths.count && i < G_N_ELEMENTS(actions); i++)
        if (g_str_equal(request->input.paths.items[0], actions[i].name)) {
            lw_take_operand(request);
            return &actions[i];
        }
    return &actions[0];
}

static bool carry_out(const action *wanted, order *o, const char *place, GError **error)
{
    const lw_session *session = o->session;
    if (lw_store_trouble(session->choices))
        return lw_fail(error, "%s", lw_store_trouble(session->choices));
    o->loop = place ? lw_find_loop(session, place, error) : NULL;
    if ((place && !o->loop) || (wanted->act && !wanted->act(o, error)))
        return false;
    const char *reason = lw_unsaved_reason(session->choices);
    return !reason || lw_fail(error, "the decision was not saved: %s", reason);
}

static lw_exit decisions(lw_call *call, GError **error)
{
    lw_request request;
    if (!lw_parse_input(call, NULL, 0, &request, NULL, error))
        return LW_EXIT_BAD_INPUT;
    const action *wanted = take_action(&request);
    if (request.ignores_decisions)
        return lw_usage_error(call, error, "--no-decisions leaves this command nothing to do");
    if (request.input.paths.count < wanted->operands)
        return lw_usage_error(call, error, "`%s` needs a loop, as FILE:LINE%s", wanted->name,
                              wanted->operands > 1 ? ", and then NAME=VALUE" : "");
    const char *place = wanted->operands ? lw_take_operand(&request) : NULL;
    order o = {.setting = wanted->operands > 1 ? lw_take_operand(&request) : NULL};
    request.reads_originals = true;
    o.session = lw_open_input(call, &request, error);
    if (!o.session || !carry_out(wanted, &o, place, error))
        return LW_EXIT_BAD_INPUT;
    lw_page page = {.arena = call->arena};
    lw_describe_decisions(&page, o.session->choices);
    lw_print_page(stdout, &page);
    return lw_input_status(o.session);
}

const lw_command lw_decisions_command = {
    "decisions", "[accept|reject|assume|reset|set|undo|redo|clear|forget] [FILE:LINE [NAME=VALUE]] INPUT",
    "list the stored decisions that `port` applies, make one, or take some back", decisions};
