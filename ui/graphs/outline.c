/* A graph on a page: folded, and then as boxes or, where those do not fit, as an outline. */
#include "ui/charts/canvas.h"
#include "ui/graphs/arrangement.h"
#include "ui/text.h"

#include <stdlib.h>

enum { BAR_COLUMNS = 8 };

/* ---- Folding ---- */

static int by_weight(const void *first, const void *second)
{
    const lw_node *a = *(const lw_node *const *)first, *b = *(const lw_node *const *)second;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight) : (a > b) - (a < b);
}

const lw_graph *lw_fold_graph(lw_arena *arena, const lw_graph *graph, size_t most)
{
    size_t count = graph->nodes.count;
    if (count <= most)
        return graph;
    g_autofree const lw_node **ranked = g_new(const lw_node *, count);
    g_autofree size_t *numbers = g_new0(size_t, count); /* from 1 among those kept */
    for (size_t i = 0; i < count; i++)
        ranked[i] = &graph->nodes.items[i];
    qsort((void *)ranked, count, sizeof(const lw_node *), by_weight);
    for (size_t i = 0; i < most; i++)
        numbers[ranked[i] - graph->nodes.items] = 1;

    lw_graph *folded = LW_NEW(arena, lw_graph);
    *folded = (lw_graph){.title = lw_format(arena, "%s: %zu of %zu nodes", graph->title, most, count),
                         .is_hierarchy = graph->is_hierarchy};
    for (size_t i = 0; i < count; i++)
        if (numbers[i]) {
            LW_PUSH(arena, folded->nodes, graph->nodes.items[i]);
            numbers[i] = folded->nodes.count;
        }
    LW_EACH(edge, graph->edges)
        if (numbers[edge->from] && numbers[edge->to]) {
            lw_edge kept = *edge;
            kept.from = numbers[edge->from] - 1;
            kept.to = numbers[edge->to] - 1;
            LW_PUSH(arena, folded->edges, kept);
        }
    LW_PUSH(
        arena, folded->notes,
        lw_format(arena,
                  "Folded to the %zu nodes that matter most, of %zu. `loopwright graph -o` writes them all.",
                  most, count));
    LW_EACH(note, graph->notes)
        LW_PUSH(arena, folded->notes, *note);
    return folded;
}

/* ---- Outlines ---- */

typedef LW_VEC(const lw_edge *) edges;

typedef struct {
    lw_page *page;
    const lw_graph *graph;
    int width;
    bool *is_shown;
} outline;

/* Continues the last line, as far as there is room. */
static void add_piece(const outline *out, lw_style style, const char *text)
{
    lw_page *page = out->page;
    int room = out->width - lw_text_width(page->paragraphs.items[page->paragraphs.count - 1].text);
    lw_page_span(page, style, "%s", lw_fitted(page->arena, text, MAX(room, 0)));
}

static const char *branch(bool is_last)
{
    return is_last ? lw_glyph("╰─", "`-") : lw_glyph("├─", "|-");
}

static const char *stem(bool is_last)
{
    return is_last ? "  " : lw_glyph("│ ", "| ");
}

static int by_edge_weight(const void *first, const void *second)
{
    const lw_edge *a = *(const lw_edge *const *)first, *b = *(const lw_edge *const *)second;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight) : (a > b) - (a < b);
}

static void add_tree_line(const outline *out, size_t number, const char *indent)
{
    lw_arena *arena = out->page->arena;
    const lw_node *node = &out->graph->nodes.items[number];
    lw_page_line(out->page, LW_STYLE_PLAIN, "%s", "");
    add_piece(out, node->style, lw_bar(arena, node->share, BAR_COLUMNS));
    add_piece(out, LW_STYLE_FAINT, lw_format(arena, " %s", lw_fitted_end(arena, indent, out->width / 2)));
    add_piece(out, node->style == LW_STYLE_PLAIN ? LW_STYLE_STRONG : node->style, node->title);
    LW_EACH(detail, node->details)
        add_piece(out, LW_STYLE_PLAIN, lw_format(arena, "  %s", *detail));
}

/* A node stands under the heaviest edge that leads to it. One line names a parent's other children. */
static void add_tree(const outline *out, const lw_edge *const *parents, size_t number, const char *indent)
{
    lw_arena *arena = out->page->arena;
    edges children = {0};
    lw_strings elsewhere = {0};
    LW_EACH(edge, out->graph->edges)
        if (edge->from == number && parents[edge->to] == edge && !out->is_shown[edge->to]) {
            out->is_shown[edge->to] = true;
            LW_PUSH(arena, children, edge);
        } else if (edge->from == number) {
            LW_PUSH(arena, elsewhere, out->graph->nodes.items[edge->to].title);
        }
    if (children.count)
        qsort((void *)children.items, children.count, sizeof(const lw_edge *), by_edge_weight);
    for (size_t i = 0; i < children.count; i++) {
        bool is_last = i + 1 == children.count && !elsewhere.count;
        add_tree_line(out, children.items[i]->to, lw_format(arena, "%s%s", indent, branch(is_last)));
        add_tree(out, parents, children.items[i]->to, lw_format(arena, "%s%s", indent, stem(is_last)));
    }
    if (elsewhere.count) {
        lw_page_line(out->page, LW_STYLE_FAINT, "%*s %s", BAR_COLUMNS, "",
                     lw_fitted_end(arena, lw_format(arena, "%s%s", indent, branch(true)), out->width / 2));
        add_piece(out, LW_STYLE_FAINT, lw_format(arena, "also %s", lw_join(arena, &elsewhere, ", ")));
    }
}

static void add_trees(const outline *out)
{
    const lw_edge *const *parents = lw_heaviest_parents(out->page->arena, out->graph);
    for (int takes_cycles = 0; takes_cycles < 2; takes_cycles++)
        for (size_t i = 0; i < out->graph->nodes.count; i++)
            if (!out->is_shown[i] && (takes_cycles || !parents[i])) {
                out->is_shown[i] = true;
                add_tree_line(out, i, "");
                add_tree(out, parents, i, "");
            }
}

/* Edges of one node that look alike and have no label share a line. */
typedef struct {
    const char *arrow;
    const lw_edge *edge;
    lw_strings neighbours;
} bundle;
typedef LW_VEC(bundle) bundles;

static const char *arrow_of(const lw_edge *edge)
{
    if (edge->from == edge->to)
        return lw_glyph("─↺", "-@");
    if (edge->is_mutual)
        return lw_glyph("◀▶", "<>");
    return edge->from < edge->to ? lw_glyph("─▶", "->") : lw_glyph("◀─", "<-");
}

static void add_to_bundles(const outline *out, bundles *all, const lw_edge *edge)
{
    lw_arena *arena = out->page->arena;
    bundle *found = NULL;
    LW_EACH(each, *all)
        if (g_str_equal(each->arrow, arrow_of(edge)) && each->edge->style == edge->style &&
            !each->edge->label.count && !edge->label.count)
            found = each;
    if (!found) {
        LW_PUSH(arena, *all, (bundle){arrow_of(edge), .edge = edge});
        found = &all->items[all->count - 1];
    }
    const lw_node *other = &out->graph->nodes.items[MAX(edge->from, edge->to)];
    if (edge->from != edge->to)
        LW_PUSH(arena, found->neighbours, other->nickname ? other->nickname : other->title);
}

static void add_bundle(const outline *out, const bundle *each, bool is_last)
{
    lw_arena *arena = out->page->arena;
    const char *names = lw_join(arena, &each->neighbours, ", ");
    const char *text = lw_format(arena, "%s%s%s", names, *names && each->edge->label.count ? ": " : "",
                                 lw_join(arena, &each->edge->label, "\n"));
    lw_strings lines = lw_wrap(arena, lw_printable(arena, text, -1), MAX(out->width - 6, 8));
    LW_EACH(line, lines) {
        bool is_first = line == lines.items;
        lw_page_line(out->page, LW_STYLE_FAINT, " %s", is_first ? branch(is_last) : stem(is_last));
        add_piece(out, each->edge->style, is_first ? each->arrow : "  ");
        add_piece(out, each->edge->label.count ? each->edge->style : LW_STYLE_PLAIN,
                  lw_format(arena, " %s", *line));
    }
}

/* Each edge stands under the earlier of its nodes. */
static void add_list(const outline *out)
{
    lw_arena *arena = out->page->arena;
    for (size_t number = 0; number < out->graph->nodes.count; number++) {
        const lw_node *node = &out->graph->nodes.items[number];
        lw_page_line(out->page, node->style == LW_STYLE_PLAIN ? LW_STYLE_STRONG : node->style, "%s",
                     lw_fitted(arena, node->title, out->width));
        LW_EACH(detail, node->details)
            add_piece(out, LW_STYLE_FAINT, lw_format(arena, "  %s", *detail));
        bundles own = {0};
        LW_EACH(edge, out->graph->edges)
            if (MIN(edge->from, edge->to) == number)
                add_to_bundles(out, &own, edge);
        for (size_t i = 0; i < own.count; i++)
            add_bundle(out, &own.items[i], i + 1 == own.count);
    }
}

void lw_draw_graph(lw_page *page, const lw_graph *graph, int width)
{
    graph = lw_fold_graph(page->arena, graph, LW_MOST_DRAWN_NODES);
    lw_page_heading(page, graph->title);
    if (graph->nodes.count && !lw_draw_boxes(page, graph, width)) {
        outline out = {page, graph, width, LW_NEW_ARRAY(page->arena, bool, graph->nodes.count)};
        (graph->is_hierarchy ? add_trees : add_list)(&out);
        lw_page_gap(page);
        lw_page_say(page, LW_STYLE_FAINT,
                    "Boxes would not fit here; `loopwright graph` with -o FILE.svg draws them.");
    } else if (graph->nodes.count) {
        lw_page_gap(page);
    }
    LW_EACH(note, graph->notes)
        lw_page_say(page, graph->nodes.count ? LW_STYLE_FAINT : LW_STYLE_PLAIN, "%s", *note);
}
