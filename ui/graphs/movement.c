/* The graph of the data's movement: host lines, then arrays, then the loops on the GPU. */
#include "advisors/movement.h"
#include "advisors/estimates.h"
#include "advisors/wording.h"
#include "ui/charts/canvas.h"
#include "ui/graphs/graph.h"
#include "ui/text.h"
#include "ui/views/copies.h"

#include <math.h>

enum { LONGEST_NAME = 48 };

typedef struct {
    lw_arena *arena;
    const lw_plan *plan;
    const lw_run *run;
    lw_graph *graph;
    GHashTable *hosts, *loops; /* from a site and from a loop to the number of its node */
} builder;

static void add_node(builder *b, GHashTable *numbers, const void *key, lw_node node)
{
    g_hash_table_insert(numbers, (void *)key, GSIZE_TO_POINTER(b->graph->nodes.count));
    LW_PUSH(b->arena, b->graph->nodes, node);
}

static void add_measured(const builder *b, lw_node *node, const char *site)
{
    const char *copies = lw_copies_text(b->arena, b->run, site);
    if (copies)
        LW_PUSH(b->arena, node->details, lw_format(b->arena, "measured: %s", copies));
}

static void add_host(builder *b, const lw_moved_data *data, const lw_host_touch *touch)
{
    if (g_hash_table_contains(b->hosts, touch->site))
        return;
    lw_node node = {lw_format(b->arena, "host %s", lw_without_folders(touch->site)),
                    .weight = data->bytes * touch->times,
                    .style = touch->times > 1 ? LW_STYLE_CAUTION : LW_STYLE_PLAIN};
    LW_PUSH(b->arena, node.details, lw_times_text(b->arena, touch->times));
    add_measured(b, &node, touch->site);
    add_node(b, b->hosts, touch->site, node);
}

static void add_data(builder *b, const lw_moved_data *data)
{
    lw_node node = {lw_fitted(b->arena, data->name, LONGEST_NAME), .weight = data->bytes * data->launches,
                    .style = data->escape ? LW_STYLE_BAD : LW_STYLE_CODE};
    LW_PUSH(b->arena, node.details,
            lw_format(b->arena, "%s, %s", lw_bytes_text(b->arena, data->bytes),
                      data->escape           ? "moves at each launch"
                      : data->starts_on_host ? "sent up"
                                             : "made on the GPU"));
    LW_PUSH(b->arena, b->graph->nodes, node);
}

static void add_loop(builder *b, const lw_loop *loop)
{
    const char *site = lw_site_text(b->arena, loop->stmt->origin.range);
    const lw_estimate *estimate = lw_estimate_of(b->plan, loop);
    lw_node node = {lw_format(b->arena, "GPU %s", lw_without_folders(site)), lw_without_folders(site),
                    .style = LW_STYLE_GOOD, .weight = estimate->bytes + estimate->runs};
    LW_PUSH(b->arena, node.details,
            lw_format(b->arena, "%s run%s", lw_count_text(b->arena, estimate->runs),
                      estimate->runs == 1 ? "" : "s"));
    add_measured(b, &node, site);
    if (lw_stayed_on_host(b->run, loop))
        LW_PUSH(b->arena, node.details, "measured: stayed on the host");
    add_node(b, b->loops, loop, node);
}

/* Data flow from `node` to `other`, the other way, or both. */
static void add_flow(builder *b, size_t node, size_t other, bool goes, bool comes, lw_style style)
{
    if (goes || comes)
        LW_PUSH(
            b->arena, b->graph->edges,
            (lw_edge){goes ? node : other, goes ? other : node, .style = style, .is_mutual = goes && comes});
}

static void add_edges(builder *b, const lw_moved_data *data, size_t node)
{
    LW_EACH(host, data->hosts)
        add_flow(b, node, GPOINTER_TO_SIZE(g_hash_table_lookup(b->hosts, host->site)), host->brings_down,
                 host->sends_up, host->times > 1 ? LW_STYLE_CAUTION : LW_STYLE_PLAIN);
    LW_EACH(region, b->plan->regions) {
        bool reads = false, writes = false;
        LW_EACH(touch, data->kernels) {
            reads |= touch->loop == (*region)->loop && touch->reads;
            writes |= touch->loop == (*region)->loop && touch->writes;
        }
        add_flow(b, node, GPOINTER_TO_SIZE(g_hash_table_lookup(b->loops, (*region)->loop)), reads, writes,
                 LW_STYLE_FAINT);
    }
}

static void add_notes(const builder *b, const lw_movement *movement)
{
    lw_strings *notes = &b->graph->notes;
    LW_PUSH(
        b->arena, *notes,
        "Arrows show which way data flow. Arrays stay on the GPU between its loops, so only a first use "
        "there and an arrow to or from a host line cost a copy. Arrays that share a pointer share a box.");
    LW_PUSH(b->arena, *notes, lw_copies_source(b->arena, b->run));
    const char *others = lw_other_copies_text(b->arena, b->run, movement);
    if (others)
        LW_PUSH(b->arena, *notes, others);
    LW_EACH(data, movement->data)
        if (data->escape)
            LW_PUSH(b->arena, *notes, data->escape);
}

const lw_graph *lw_movement_graph(lw_arena *arena, const lw_plan *plan, const lw_run *run)
{
    builder b = {arena, plan, run, LW_NEW(arena, lw_graph), lw_string_map(arena), lw_pointer_map(arena)};
    b.graph->title = "The data's movement";
    if (!plan->regions.count || lw_is_for_threads(plan)) {
        LW_PUSH(arena, b.graph->notes,
                plan->regions.count ? "The CPU's threads share one memory, so no data move."
                                    : "No loop is in the plan, so no data move to a GPU.");
        return b.graph;
    }
    lw_movement movement = lw_movement_of(arena, plan);
    LW_EACH(data, movement.data)
        LW_EACH(touch, data->hosts)
            add_host(&b, data, touch);
    size_t next_data = b.graph->nodes.count;
    LW_EACH(data, movement.data)
        add_data(&b, data);
    LW_EACH(region, plan->regions)
        add_loop(&b, (*region)->loop);
    LW_EACH(data, movement.data)
        add_edges(&b, data, next_data++);
    add_notes(&b, &movement);
    return b.graph;
}
