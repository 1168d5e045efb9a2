#include "ui/graphs/graph.h"
#include "session/choices.h"
#include "session/history.h"
#include "ui/charts/roofline.h"
#include "ui/charts/scaling.h"
#include "ui/commands/commands.h"
#include "ui/commands/figure_options.h"
#include "ui/input.h"

#include <string.h>

typedef struct {
    lw_arena *arena;
    const char *output; /* null for the terminal */
    int width;
} destination;

static bool give_graph(const destination *to, const lw_graph *graph, GError **error)
{
    if (!to->output) {
        lw_page page = {.arena = to->arena};
        lw_draw_graph(&page, graph, to->width);
        lw_print_page(stdout, &page);
        return true;
    }
    if (g_str_has_suffix(to->output, ".dot"))
        return lw_write_figure(to->output, lw_graph_dot(to->arena, graph), error);
    g_autoptr(GError) cause = NULL;
    const char *text = lw_graph_svg(to->arena, graph, &cause);
    if (!text)
        return lw_fail(error, "%s. With -o FILE.dot the graph is written without a layout", cause->message);
    return lw_write_figure(to->output, text, error);
}

static bool give_roofline(const destination *to, const lw_roofline *roofline, GError **error)
{
    if (!to->output) {
        lw_page page = {.arena = to->arena};
        lw_draw_roofline(&page, roofline, to->width);
        lw_print_page(stdout, &page);
        return true;
    }
    const char *text = lw_roofline_svg(to->arena, roofline);
    return text ? lw_write_figure(to->output, text, error)
                : lw_fail(
                      error,
                      "there is nothing to plot, since no loop in the plan both computes and touches memory");
}

static bool give_scaling(const destination *to, const lw_scaling *scaling, GError **error)
{
    if (!to->output) {
        lw_page page = {.arena = to->arena};
        lw_draw_scaling(&page, scaling, to->width);
        lw_print_page(stdout, &page);
        return true;
    }
    const char *text = lw_scaling_svg(to->arena, scaling);
    return text ? lw_write_figure(to->output, text, error)
                : lw_fail(error, "there is nothing to plot, since no loop would be ported for several GPUs");
}

static bool give(const lw_call *call, const destination *to, const lw_session *session, GError **error)
{
    const char *subject = call->words.items[0];
    const lw_plan *plan = lw_chosen_plan(session->choices);
    if (g_str_equal(subject, "calls"))
        return give_graph(to, lw_call_graph(call->arena, plan), error);
    if (g_str_equal(subject, "scaling"))
        return give_scaling(to, lw_predict_scaling(call->arena, plan), error);
    if (strchr(subject, ':')) {
        const lw_loop *loop = lw_find_loop(session, subject, error);
        return loop && give_graph(to, lw_dependence_graph(call->arena, plan, loop), error);
    }
    lw_history history;
    if (!lw_load_history(call->arena, call->store, session->program, &history, error))
        return false;
    if (g_str_equal(subject, "data"))
        return give_graph(to, lw_movement_graph(call->arena, plan, history.on_gpu), error);
    return give_roofline(to, lw_roofline_of(call->arena, plan, history.on_gpu), error);
}

static lw_exit graph(lw_call *call, GError **error)
{
    g_autofree char *output = NULL;
    int width = 0;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Write it whole to FILE.svg, or a graph to FILE.dot", "FILE"},
        {"width", 0, 0, G_OPTION_ARG_INT, &width, "Draw within this many columns", "N"},
        {0},
    };
    lw_request request;
    if (!lw_parse_input(call, entries, 1, &request, NULL, error) || !lw_settle_width(call, &width, error))
        return LW_EXIT_BAD_INPUT;
    const char *subject = call->words.count ? call->words.items[0] : "";
    if (!strchr(subject, ':') &&
        !g_strv_contains((const char *const[]){"calls", "data", "roofline", "scaling", NULL}, subject))
        return lw_usage_error(
            call, error, "say what to draw first: calls, data, roofline, scaling, or a loop's FILE:LINE");
    bool is_chart = g_str_equal(subject, "roofline") || g_str_equal(subject, "scaling");
    if (output && !g_str_has_suffix(output, ".svg") && (is_chart || !g_str_has_suffix(output, ".dot")))
        return lw_usage_error(call, error, "the name after -o must end in .svg%s",
                              is_chart ? "" : " or .dot");
    const lw_session *session = lw_open_aloud(call, &request, error);
    if (!session || !give(call, &(destination){call->arena, output, width}, session, error))
        return LW_EXIT_BAD_INPUT;
    return lw_input_status(session);
}

const lw_command lw_graph_command = {
    "graph", "calls|data|roofline|scaling|FILE:LINE INPUT",
    "draw the calls, the data's movement, the roofline, scaling, or a loop's dependences", graph};
