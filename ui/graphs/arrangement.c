/* The only door to Graphviz. */
#include "ui/graphs/arrangement.h"

#include "base/child.h"
#include "base/error.h"
#include "ui/text.h"

#include <errno.h>
#include <fcntl.h>
#include <gvc.h>
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_NO_LAYOUT = 70, MANY_BOXES = 300 };
static const double points_per_inch = 72;

/* ---- Boxes and links ---- */

static void add_lines(lw_arena *arena, lw_box *box, const char *bytes, lw_style style, int columns)
{
    lw_strings lines = lw_wrap(arena, lw_printable_line(arena, bytes, -1), columns);
    LW_EACH(line, lines) {
        LW_PUSH(arena, box->lines, (lw_styled_text){style, *line});
        box->columns = MAX(box->columns, lw_text_width(*line));
    }
}

static void add_label(lw_arena *arena, lw_box *box, const lw_edge *edge, const char *mark, int columns)
{
    LW_EACH(line, edge->label)
        add_lines(arena, box, lw_format(arena, "%s%s", mark, *line), edge->style, columns);
}

static void add_links(lw_arena *arena, lw_arrangement *all, const lw_edge *edge, bool is_reversed, int ranks,
                      int columns)
{
    lw_link link = {.edge = edge,
                    .ends = {is_reversed ? edge->to : edge->from, is_reversed ? edge->from : edge->to},
                    .has_arrow = {is_reversed || edge->is_mutual, !is_reversed || edge->is_mutual},
                    .ranks = edge->label.count ? 1 : ranks};
    if (edge->label.count) {
        lw_box label = {0};
        add_label(arena, &label, edge, "", columns);
        lw_link first = link;
        first.ends[1] = link.ends[0] = all->boxes.count;
        first.has_arrow[1] = link.has_arrow[0] = false;
        LW_PUSH(arena, all->boxes, label);
        LW_PUSH(arena, all->links, first);
    }
    LW_PUSH(arena, all->links, link);
}

lw_arrangement lw_boxes_and_links(lw_arena *arena, const lw_graph *graph, int columns, const char *loop_mark)
{
    lw_arrangement all = {0};
    LW_EACH(node, graph->nodes) {
        lw_box box = {.node = node};
        add_lines(arena, &box, node->title, node->style == LW_STYLE_FAINT ? node->style : LW_STYLE_STRONG,
                  columns);
        LW_EACH(detail, node->details)
            add_lines(arena, &box, *detail, LW_STYLE_PLAIN, columns);
        LW_EACH(edge, graph->edges)
            if (edge->from == all.boxes.count && edge->to == edge->from) {
                box.loop = !box.loop || edge->style == node->style ? edge : box.loop;
                add_label(arena, &box, edge, loop_mark, columns);
            }
        LW_PUSH(arena, all.boxes, box);
    }
    /* Labels get ranks of their own, between those of the nodes. */
    int ranks = 1;
    LW_EACH(edge, graph->edges)
        ranks = edge->label.count && edge->from != edge->to ? 2 : ranks;
    LW_EACH(edge, graph->edges)
        if (edge->from != edge->to)
            add_links(arena, &all, edge, !graph->is_hierarchy && edge->from > edge->to, ranks, columns);
    return all;
}

const lw_edge *const *lw_heaviest_parents(lw_arena *arena, const lw_graph *graph)
{
    const lw_edge **parents = LW_NEW_ARRAY(arena, const lw_edge *, graph->nodes.count);
    LW_EACH(edge, graph->edges)
        if (edge->from != edge->to && (!parents[edge->to] || edge->weight > parents[edge->to]->weight))
            parents[edge->to] = edge;
    return parents;
}

/* ---- In the child ---- */

static void set(void *object, const char *name, const char *value)
{
    agsafeset(object, (char *)name, (char *)value, (char *)"");
}

static void set_number(void *object, const char *name, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    set(object, name, g_ascii_formatd(text, sizeof text, "%g", value));
}

static Agraph_t *start_graph(const lw_arrangement *all)
{
    Agraph_t *graph = agopen((char *)"g", Agdirected, NULL);
    set(graph, "rankdir", all->is_sideways ? "LR" : "TB");
    set(graph, "splines", all->is_curved ? "spline" : "polyline");
    set_number(graph, "nodesep", all->box_gap / points_per_inch);
    set_number(graph, "ranksep", all->rank_gap / points_per_inch);
    if (all->boxes.count > MANY_BOXES)
        set_number(graph, "nslimit", 1);
    agattr(graph, AGNODE, (char *)"label", (char *)"");
    agattr(graph, AGNODE, (char *)"shape", (char *)"box");
    agattr(graph, AGNODE, (char *)"fixedsize", (char *)"true");
    agattr(graph, AGEDGE, (char *)"dir", (char *)"none");
    return graph;
}

static void send(FILE *out, double first, double second)
{
    (void)fwrite(&(lw_point){first, second}, sizeof(lw_point), 1, out);
}

/* Writes pairs of doubles: the size; each box's centre and rank; and each link's count of points, and those.
 */
static bool lay_out(const lw_arrangement *all, FILE *out)
{
    GVC_t *context = gvContext();
    Agraph_t *graph = start_graph(all);
    g_autofree Agnode_t **nodes = g_new(Agnode_t *, all->boxes.count + 1);
    g_autofree Agedge_t **edges = g_new0(Agedge_t *, all->links.count + 1);
    for (size_t i = 0; i < all->boxes.count; i++) {
        g_autofree char *name = g_strdup_printf("%zu", i);
        nodes[i] = agnode(graph, name, true);
        set_number(nodes[i], "width", all->boxes.items[i].size.x / points_per_inch);
        set_number(nodes[i], "height", all->boxes.items[i].size.y / points_per_inch);
    }
    for (size_t i = 0; i < all->links.count; i++) {
        const lw_link *link = &all->links.items[i];
        if (link->ranks) {
            edges[i] = agedge(graph, nodes[link->ends[0]], nodes[link->ends[1]], NULL, true);
            set_number(edges[i], "minlen", link->ranks);
        }
    }
    if (gvLayout(context, graph, "dot") != 0)
        return false;
    double top = GD_bb(graph).UR.y;
    send(out, GD_bb(graph).UR.x, top);
    for (size_t i = 0; i < all->boxes.count; i++) {
        send(out, ND_coord(nodes[i]).x, top - ND_coord(nodes[i]).y);
        send(out, ND_rank(nodes[i]), 0);
    }
    for (size_t i = 0; i < all->links.count; i++) {
        const bezier *curve = edges[i] && ED_spl(edges[i]) ? ED_spl(edges[i])->list : NULL;
        send(out, curve ? (double)curve->size : 0, 0);
        for (size_t k = 0; curve && k < (size_t)curve->size; k++)
            send(out, curve->list[k].x, top - curve->list[k].y);
    }
    return true;
}

G_GNUC_NORETURN static void run_child(const lw_arrangement *all, int pipe, int seconds)
{
    lw_enter_child(seconds);
    /* Graphviz's warnings would land on the screen. */
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    FILE *out = fdopen(pipe, "wb");
    _exit(out && lay_out(all, out) && fclose(out) == 0 ? 0 : EXIT_NO_LAYOUT);
}

/* ---- In the parent ---- */

static lw_point receive(FILE *in)
{
    lw_point pair = {0};
    return fread(&pair, sizeof pair, 1, in) == 1 ? pair : (lw_point){0};
}

static double distance(lw_point a, lw_point b)
{
    return hypot(a.x - b.x, a.y - b.y);
}

static void receive_path(lw_arena *arena, const lw_arrangement *all, lw_link *link, FILE *in)
{
    size_t count = (size_t)receive(in).x;
    for (size_t i = 0; i < count; i++)
        LW_PUSH(arena, link->path, receive(in));
    /* Some of the paths of edges that close a cycle come from the other end. */
    lw_point *points = link->path.items;
    lw_point first = all->boxes.items[link->ends[0]].centre, last = all->boxes.items[link->ends[1]].centre;
    if (!count || distance(points[0], first) + distance(points[count - 1], last) <=
                      distance(points[0], last) + distance(points[count - 1], first))
        return;
    for (size_t i = 0; i < count / 2; i++) {
        lw_point other = points[count - 1 - i];
        points[count - 1 - i] = points[i];
        points[i] = other;
    }
}

static void receive_all(lw_arena *arena, lw_arrangement *all, int pipe)
{
    FILE *in = fdopen(pipe, "rb");
    if (!in) {
        close(pipe);
        return;
    }
    all->size = receive(in);
    LW_EACH(box, all->boxes) {
        box->centre = receive(in);
        box->rank = (int)receive(in).x;
    }
    LW_EACH(link, all->links)
        receive_path(arena, all, link, in);
    (void)fclose(in);
}

bool lw_arrange(lw_arena *arena, lw_arrangement *arrangement, int seconds, GError **error)
{
    int ends[2] = {-1, -1};
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0)
        run_child(arrangement, ends[1], seconds);
    int cause = errno, status = 0;
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return lw_fail(error, "cannot start Graphviz: %s", g_strerror(cause));
    }
    receive_all(arena, arrangement, ends[0]);
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
        return true;
    if (lw_ran_out_of_time(status))
        return lw_fail(error, "Graphviz could not lay the graph out in %d seconds", seconds);
    return lw_fail(error, WIFEXITED(status) ? "Graphviz has no `dot` layout here; `dot -c` registers it"
                                            : "Graphviz crashed on the graph");
}
