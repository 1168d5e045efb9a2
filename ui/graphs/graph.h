/* Graphs of a program: one record each, which is drawn on a page, as SVG and as DOT. Every text in a record
 * may be any bytes. */
#ifndef LW_UI_GRAPHS_GRAPH_H
#define LW_UI_GRAPHS_GRAPH_H

#include "advisors/plan.h"
#include "profiles/runs.h"
#include "ui/views/page.h"

typedef struct {
    const char *title;
    const char *nickname; /* for a list of neighbours; null if the title will do */
    lw_strings details;   /* further lines in its box */
    lw_style style;
    double weight; /* the heaviest nodes are those that a fold keeps */
    double share;  /* if above 0, is drawn as a bar; at most 1 */
} lw_node;

typedef struct {
    size_t from, to;  /* among the nodes; they may be the same */
    lw_strings label; /* its lines */
    lw_style style;
    bool is_mutual; /* it has an arrow at each end */
    double weight;
} lw_edge;

typedef struct {
    const char *title;
    lw_strings notes; /* sentences on what it shows, and on how to read it; with no nodes, on why not */
    LW_VEC(lw_node) nodes;
    LW_VEC(lw_edge) edges;
    bool is_hierarchy; /* it reads as a tree; otherwise earlier nodes are drawn before later ones */
} lw_graph;

/* None is null. `run` is null, or a run of the program as it is now, with its CUPTI records. */
const lw_graph *lw_dependence_graph(lw_arena *arena, const lw_plan *plan, const lw_loop *loop);
const lw_graph *lw_call_graph(lw_arena *arena, const lw_plan *plan);
const lw_graph *lw_movement_graph(lw_arena *arena, const lw_plan *plan, const lw_run *run);

enum { LW_MOST_DRAWN_NODES = 100 };

/* The graph itself if it has no more than `most` nodes. Otherwise its heaviest, with a note that says so. */
const lw_graph *lw_fold_graph(lw_arena *arena, const lw_graph *graph, size_t most);

/* The title, the folded graph within `width` columns, and the notes. It is drawn as boxes and arrows if they
 * fit, and otherwise as an outline. Layout takes tens of milliseconds, so keep the page. */
void lw_draw_graph(lw_page *page, const lw_graph *graph, int width);

/* The whole graph with its title and notes, as one <svg> element that has no ids, scripts or style sheets, so
 * that any number may stand in one HTML page. Null if Graphviz failed or ran out of time. */
const char *lw_graph_svg(lw_arena *arena, const lw_graph *graph, GError **error);
const char *lw_graph_dot(lw_arena *arena, const lw_graph *graph);

#endif
