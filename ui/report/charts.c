/* Graphs, the roofline and the timeline: pictures where the format can hold them, and otherwise drawn in
 * text. */
#include "ui/report/sections.h"

#include "ui/charts/roofline.h"
#include "ui/charts/scaling.h"
#include "ui/charts/timeline.h"

/* More than this cannot be read at the width of a page. */
enum { MOST_NODES = 32 };

static bool add_picture(lw_block *parent, const char *svg, const char *description)
{
    if (svg) {
        lw_block *picture = lw_add_block(parent, LW_BLOCK_PICTURE);
        picture->svg = svg;
        lw_ink_styled(picture->line, LW_STYLE_PLAIN, description);
    }
    return svg != NULL;
}

void lw_add_graph(lw_reporter *r, lw_block *parent, const lw_graph *graph)
{
    graph = lw_fold_graph(r->arena, graph, MOST_NODES);
    if (r->has_pictures && graph->nodes.count &&
        add_picture(parent, lw_graph_svg(r->arena, graph, NULL), graph->title))
        return;
    lw_page page = {.arena = r->arena};
    lw_draw_graph(&page, graph, LW_REPORT_WIDTH);
    lw_show(r, parent, &page);
}

static lw_block *add_chart(lw_reporter *r, lw_block *section, const char *anchor, const char *title,
                           const char *purpose)
{
    lw_block *chart = lw_add_section(section, LW_BLOCK_SECTION, anchor, title);
    lw_explain_line(r, chart, lw_ink(lw_add_paragraph(chart, LW_STYLE_PLAIN), "%s", purpose));
    return chart;
}

/* A chart names the run that it draws, but does not know of which port that was. */
static lw_block *add_device_chart(lw_reporter *r, lw_block *section, const char *anchor, const char *title,
                                  const char *purpose)
{
    lw_block *chart = add_chart(r, section, anchor, title, purpose);
    if (r->testimony.charted && !r->testimony.timed)
        lw_ink(lw_add_notice(chart, LW_STYLE_CAUTION),
               "What this chart calls measured is from run %" G_GINT64_FORMAT ", which was of another port.",
               r->testimony.charted->number);
    return chart;
}

static void report_roofline(lw_reporter *r, lw_block *section)
{
    const lw_roofline *roofline = lw_roofline_of(r->arena, r->plan, r->testimony.charted);
    if (r->has_pictures && add_picture(section, lw_roofline_svg(r->arena, roofline), "The roofline"))
        return;
    lw_page page = {.arena = r->arena};
    lw_draw_roofline(&page, roofline, LW_REPORT_WIDTH);
    lw_show(r, section, &page);
}

static void report_timeline(lw_reporter *r, lw_block *section)
{
    const lw_timeline *timeline = lw_timeline_of(r->arena, r->testimony.charted);
    if (r->has_pictures &&
        add_picture(section, lw_timeline_svg(r->arena, timeline, (lw_window){0}), "The timeline"))
        return;
    lw_page page = {.arena = r->arena};
    lw_draw_timeline(&page, timeline, (lw_window){0}, LW_REPORT_WIDTH);
    lw_show(r, section, &page);
}

static void report_scaling(lw_reporter *r, lw_block *section)
{
    const lw_scaling *scaling = lw_predict_scaling(r->arena, r->plan);
    lw_page page = {.arena = r->arena};
    lw_draw_scaling(&page, scaling, LW_REPORT_WIDTH);
    lw_show(r, section, &page);
    if (r->has_pictures)
        add_picture(section, lw_scaling_svg(r->arena, scaling), "The predicted scaling");
}

void lw_report_charts(lw_reporter *r, lw_block *section)
{
    const lw_run *run = r->testimony.charted;
    lw_add_graph(r,
                 add_chart(r, section, "calls", "Calls", "Which functions the original spends its time in."),
                 lw_call_graph(r->arena, r->plan));
    if (!r->ported.count || lw_is_for_threads(r->plan))
        return;
    lw_add_graph(r,
                 add_device_chart(r, section, "movement", "Data movement",
                                  "Which arrays go to the GPU, and what brings them back. [transfers]"),
                 lw_movement_graph(r->arena, r->plan, run));
    report_roofline(
        r, add_device_chart(
               r, section, "roofline", "Roofline",
               "How near each kernel comes to the GPU's limits of bandwidth and arithmetic. [roofline]"));
    report_timeline(r, add_device_chart(r, section, "timeline", "Timeline",
                                        "When the kernels and the transfers took place. [launch-overhead]"));
    if (r->session->target->spans_ranks)
        report_scaling(
            r, add_chart(r, section, "scaling", "Several GPUs",
                         "What each rank takes of the loops, and what more GPUs should gain. [halos]"));
}
