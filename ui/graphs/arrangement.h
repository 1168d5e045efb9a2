/* Where a graph's boxes and lines go. Graphviz decides that from sizes alone, and never sees a text. */
#ifndef LW_UI_GRAPHS_ARRANGEMENT_H
#define LW_UI_GRAPHS_ARRANGEMENT_H

#include "ui/charts/svg.h"
#include "ui/graphs/graph.h"

/* A node, or an edge's label. */
typedef struct {
    const lw_node *node;   /* null for a label */
    lw_styled_texts lines; /* printable; a node's take in the labels of its edges to itself */
    int columns;           /* of the longest */
    const lw_edge *loop;   /* one of those edges, or null */
    lw_point size, centre;
    int rank; /* ranks follow each other downwards, or to the right */
} lw_box;

/* An edge, or the part of one on either side of its label. */
typedef struct {
    const lw_edge *edge;
    size_t ends[2]; /* among the boxes */
    bool has_arrow[2];
    int ranks;             /* the fewest that it spans; with 0 it takes no part, and gets no path */
    LW_VEC(lw_point) path; /* from the first end: a point, and then three for each Bezier curve */
} lw_link;

typedef struct {
    LW_VEC(lw_box) boxes; /* the nodes come first, in the graph's order */
    LW_VEC(lw_link) links;
    bool is_sideways, is_curved;
    double box_gap, rank_gap;
    lw_point size;
} lw_arrangement;

/* Boxes with their lines wrapped at `columns`, and the links. `loop_mark` starts the label of an edge from a
 * node to itself. The caller sets the sizes and the fields of the whole, in points. */
lw_arrangement lw_boxes_and_links(lw_arena *arena, const lw_graph *graph, int columns, const char *loop_mark);

/* Sets the centres, the ranks, the paths and the size. Graphviz runs in a child process that may use
 * `seconds` of processor time, since it can take hours, can crash, and leaks. */
bool lw_arrange(lw_arena *arena, lw_arrangement *arrangement, int seconds, GError **error);

/* For each node, the heaviest edge that leads to it from another, or null. */
const lw_edge *const *lw_heaviest_parents(lw_arena *arena, const lw_graph *graph);

/* ---- boxes.c ---- */

/* False, with the page untouched, if the graph cannot be drawn legibly within `width` columns. */
bool lw_draw_boxes(lw_page *page, const lw_graph *graph, int width);

#endif
