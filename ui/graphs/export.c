/* A whole graph as SVG and as DOT. */
#include "ui/graphs/arrangement.h"
#include "ui/text.h"

#include <math.h>

enum { PADDING = 9, BAR_HEIGHT = 5, ARROW_LENGTH = 8, ARROW_WIDTH = 7, LOOP_REACH = 24, BOX_COLUMNS = 56 };
enum { LAYOUT_SECONDS = 20, WIDEST_UPRIGHT = 1100 };
/* With more edges, only a tree of them is laid out, and the rest take the direct way. */
enum { MOST_ROUTED_EDGES = 400 };

/* ---- SVG ---- */

static lw_point size_of(const lw_box *box)
{
    double width = box->columns * lw_svg_column, height = (double)box->lines.count * lw_svg_row;
    if (!box->node)
        return (lw_point){width + PADDING, height + 4};
    return (lw_point){width + 2 * PADDING, height + PADDING + (box->node->share > 0 ? 2 * BAR_HEIGHT : 0)};
}

static bool arrange(lw_arena *arena, const lw_graph *graph, bool is_sideways, lw_arrangement *all,
                    GError **error)
{
    *all = lw_boxes_and_links(arena, graph, BOX_COLUMNS, "↺ ");
    all->is_sideways = is_sideways;
    all->is_curved = true;
    all->box_gap = is_sideways ? 12 : LOOP_REACH + 4;
    all->rank_gap = is_sideways ? 70 : all->boxes.count > graph->nodes.count ? 24 : 44;
    LW_EACH(box, all->boxes)
        box->size = size_of(box);
    const lw_edge *const *parents = lw_heaviest_parents(arena, graph);
    LW_EACH(link, all->links)
        if (graph->edges.count > MOST_ROUTED_EDGES && parents[link->edge->to] != link->edge &&
            !link->edge->label.count)
            link->ranks = 0;
    return lw_arrange(arena, all, LAYOUT_SECONDS, error);
}

/* Draws an arrow whose tip is `*end`, and moves that back to the arrow's base. */
static void add_arrow(lw_svg *svg, lw_point *end, lw_point from, const char *colour)
{
    double length = fmax(hypot(end->x - from.x, end->y - from.y), 1e-9);
    lw_point way = {(end->x - from.x) / length, (end->y - from.y) / length}, tip = *end;
    *end = (lw_point){tip.x - way.x * ARROW_LENGTH, tip.y - way.y * ARROW_LENGTH};
    lw_point wing = {way.y * ARROW_WIDTH / 2, -way.x * ARROW_WIDTH / 2};
    lw_svg_add(svg, "<path d=\"M%.1f %.1fL%.1f %.1fL%.1f %.1fz\" fill=\"%s\"/>", tip.x, tip.y,
               end->x + wing.x, end->y + wing.y, end->x - wing.x, end->y - wing.y, colour);
}

static void add_curve(lw_svg *svg, lw_point *points, size_t count, const bool has_arrow[2], lw_style style,
                      double thickness)
{
    const char *colour = lw_ink_of(style == LW_STYLE_PLAIN ? LW_STYLE_FAINT : style);
    if (has_arrow[0])
        add_arrow(svg, &points[0], points[2], colour);
    if (has_arrow[1])
        add_arrow(svg, &points[count - 1], points[count - 3], colour);
    g_autoptr(GString) path = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(path, "%c%.1f %.1f",
                               i == 0   ? 'M'
                               : i == 1 ? 'C'
                                        : ' ',
                               points[i].x, points[i].y);
    lw_svg_add(svg, "<path d=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"%.1f\"%s/>", path->str, colour,
               thickness, style == LW_STYLE_DOUBT ? " stroke-dasharray=\"5 3\"" : "");
}

static void add_link(lw_svg *svg, const lw_arrangement *all, const lw_link *link)
{
    const lw_edge *edge = link->edge;
    double thickness = 1.1 + (edge->style == LW_STYLE_BAD) * 0.7 + 2.5 * fmin(edge->weight, 1);
    if (link->path.count >= 4) {
        add_curve(svg, link->path.items, link->path.count, link->has_arrow, edge->style, thickness);
        return;
    }
    const lw_box *first = &all->boxes.items[link->ends[0]], *last = &all->boxes.items[link->ends[1]];
    lw_point from = {first->centre.x + first->size.x / 2, first->centre.y};
    lw_point to = {last->centre.x - last->size.x / 2, last->centre.y};
    lw_point points[] = {from, {from.x + all->rank_gap, from.y}, {to.x - all->rank_gap, to.y}, to};
    lw_svg_add(svg, "<g opacity=\".08\">");
    add_curve(svg, points, G_N_ELEMENTS(points), link->has_arrow, edge->style, 1);
    lw_svg_add(svg, "</g>");
}

static void add_frame(lw_svg *svg, const lw_box *box, lw_point corner)
{
    const lw_node *node = box->node;
    const char *frame =
        node->style == LW_STYLE_PLAIN || node->style == LW_STYLE_FAINT ? "#b4bdc7" : lw_ink_of(node->style);
    lw_svg_add(
        svg,
        "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"5\" fill=\"%s\" stroke=\"%s\"/>",
        corner.x, corner.y, box->size.x, box->size.y, lw_wash_of(node->style), frame);
    for (int is_filled = 0; is_filled < 2 && node->share > 0; is_filled++)
        lw_svg_add(
            svg,
            "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%d\" rx=\"2\" fill=\"%s\" opacity=\"%s\"/>",
            corner.x + PADDING, corner.y + box->size.y - BAR_HEIGHT - 7,
            fmax((box->size.x - 2 * PADDING) * (is_filled ? node->share : 1), 1), BAR_HEIGHT,
            lw_ink_of(node->style), is_filled ? "1" : ".13");
    if (box->loop) {
        double x = corner.x + box->size.x, y = box->centre.y;
        lw_point points[] = {
            {x, y - 8}, {x + LOOP_REACH + 6, y - 20}, {x + LOOP_REACH + 6, y + 20}, {x, y + 8}};
        add_curve(svg, points, G_N_ELEMENTS(points), (bool[]){false, true}, box->loop->style, 1.5);
    }
}

static void add_box(lw_svg *svg, const lw_box *box)
{
    lw_point corner = {box->centre.x - box->size.x / 2, box->centre.y - box->size.y / 2};
    lw_point at = {box->centre.x, corner.y + 2 + lw_svg_row / 2};
    if (box->node) {
        add_frame(svg, box, corner);
        at = (lw_point){corner.x + PADDING, corner.y + (PADDING + lw_svg_row) / 2};
    }
    LW_EACH(line, box->lines) {
        lw_svg_label(svg, at, box->node ? LW_FROM_POINT : LW_ABOUT_POINT, line->style, line->text);
        at.y += lw_svg_row;
    }
}

const char *lw_graph_svg(lw_arena *arena, const lw_graph *graph, GError **error)
{
    lw_arrangement all = {0}, sideways = {0};
    bool is_huge = graph->edges.count > MOST_ROUTED_EDGES;
    if (graph->nodes.count && !arrange(arena, graph, is_huge, &all, error))
        return NULL;
    if (!is_huge && all.size.x > WIDEST_UPRIGHT && arrange(arena, graph, true, &sideways, NULL) &&
        sideways.size.x < all.size.x)
        all = sideways;
    lw_svg svg = lw_start_svg(arena);
    LW_EACH(link, all.links)
        add_link(&svg, &all, link);
    LW_EACH(box, all.boxes) {
        add_box(&svg, box);
        if (box->loop)
            all.size.x = fmax(all.size.x, box->centre.x + box->size.x / 2 + LOOP_REACH);
    }
    return lw_finish_svg(&svg, all.size, graph->title, &graph->notes);
}

/* ---- DOT ---- */

/* Within quotes, Graphviz gives a meaning to backslashes and to character entities. */
static const char *dot_label(lw_arena *arena, const char *first, const lw_strings *rest)
{
    g_autoptr(GString) label = g_string_new("\"");
    for (size_t i = first ? 0 : 1; i <= rest->count; i++) {
        g_autoptr(GString) line = g_string_new(lw_printable_line(arena, i ? rest->items[i - 1] : first, -1));
        g_string_replace(line, "\\", "\\\\", 0);
        g_string_replace(line, "\"", "\\\"", 0);
        g_string_replace(line, "&", "&amp;", 0);
        g_string_replace(line, "\n", " ", 0);
        g_string_append_printf(label, "%s\\l", line->str);
    }
    return lw_format(arena, "%s\"", label->str);
}

const char *lw_graph_dot(lw_arena *arena, const lw_graph *graph)
{
    GString *out = g_string_new(NULL);
    g_string_append_printf(out,
                           "digraph loopwright {\n    label=%s\n    labelloc=t\n"
                           "    node [shape=box style=\"rounded,filled\" fontname=monospace]\n"
                           "    edge [fontname=monospace]\n",
                           dot_label(arena, graph->title, &graph->notes));
    LW_EACH(node, graph->nodes)
        g_string_append_printf(out, "    n%td [label=%s color=\"%s\" fillcolor=\"%s\"]\n",
                               node - graph->nodes.items, dot_label(arena, node->title, &node->details),
                               lw_ink_of(node->style), lw_wash_of(node->style));
    LW_EACH(edge, graph->edges)
        g_string_append_printf(out, "    n%zu -> n%zu [label=%s color=\"%s\" fontcolor=\"%s\"%s]\n",
                               edge->from, edge->to, dot_label(arena, NULL, &edge->label),
                               lw_ink_of(edge->style), lw_ink_of(edge->style),
                               edge->is_mutual ? " dir=both" : "");
    g_string_append(out, "}\n");
    return lw_arena_adopt(arena, g_string_free(out, false), g_free);
}
