/* How many gangs and workers an OpenACC loop gets. Left to itself, GCC launches thousands of gangs of one
 * warp. That fills half of the device, and a reduction then takes milliseconds, since the gangs combine one
 * at a time. docs/directives.md has the measurements behind each choice. */
#include "advisors/planner.h"
#include "advisors/writers/directives/draft.h"
#include "advisors/writers/directives/shapes.h"
#include "ir/tree.h"

/* Eight workers can always be launched, however many registers a thread needs. */
enum { WARP = 32, WORKERS = 8, MORE_WORKERS = 16, TRIPS_EACH = 4, ROWS_EACH = 8, SMALL_BODY = 200 };

static bool is_ragged(const lw_loop *inner, const lw_loop *root)
{
    return inner->trips && lw_loads_memory(inner->trips) && lw_changes_within(inner->trips, root);
}

static bool has_ragged_rows(const lw_loop *root)
{
    LW_EACH(child, root->children)
        if (is_ragged(*child, root))
            return true;
    return false;
}

bool lw_has_ragged_lanes(const lw_construct *construct)
{
    LW_EACH(lane, construct->lanes)
        if (is_ragged(lane->loop, construct->region->loop))
            return true;
    return false;
}

static bool count_node(G_GNUC_UNUSED const lw_expr *expr, void *data)
{
    ++*(int *)data;
    return true;
}

static bool is_small(const lw_loop *loop)
{
    int nodes = 0;
    lw_walk_stmt(loop->stmt, &(lw_visitor){.expr = count_node, .data = &nodes});
    return nodes < SMALL_BODY && !loop->callees.count;
}

static bool count_loop(const lw_stmt *stmt, void *data)
{
    *(size_t *)data += lw_is_loop(stmt);
    return true;
}

/* Whether a thread runs a loop of its own. */
static bool is_heavy(const lw_construct *construct)
{
    const lw_loop *root = construct->region->loop;
    size_t loops = 0;
    lw_walk_stmt(root->stmt, &(lw_visitor){.stmt = count_loop, .data = &loops});
    LW_EACH(callee, root->callees)
        lw_walk_stmt((*callee)->body, &(lw_visitor){.stmt = count_loop, .data = &loops});
    return construct->has_parts || (construct->shape && construct->shape->banding) ||
           loops > (construct->shape ? construct->shape->lifted.count : construct->depth);
}

/* Roughly, the iterations that are shared out. False if they cannot be written. */
static bool count_trips(const lw_draft *d, lw_sum *total, bool *may_be_negative)
{
    *total = lw_constant_sum(d->arena, 1);
    for (size_t i = 0; i < d->construct->depth; i++) {
        const lw_expr *trips = d->construct->nest.items[i]->trips;
        if (!trips || !lw_can_write_expr(trips, d->loop->stmt))
            return false;
        lw_sum all = lw_sum_of(d->arena, trips), varying = {0};
        LW_EACH(term, all)
            if (term->atoms.count || all.count == 1)
                LW_PUSH(d->arena, varying, *term);
        *may_be_negative |= lw_may_be_negative(d, varying);
        /* The last band may be short. One gang too few would give every thread two iterations. */
        if (!i && d->construct->shape && d->construct->shape->banding)
            varying = lw_add_sums(d->arena, varying, 1, lw_constant_sum(d->arena, d->construct->shape->band));
        *total = lw_multiply_sums(d->arena, *total, varying);
    }
    return true;
}

/* One for every `each` trips, from 1 to `most`; 0 sets no limit. */
static const char *share(const lw_draft *d, int64_t each, int64_t most)
{
    lw_sum total;
    bool may_be_negative = false;
    if (!count_trips(d, &total, &may_be_negative))
        return most ? lw_format(d->arena, "%" G_GINT64_FORMAT, most) : NULL;
    if (!lw_degree_of(total)) {
        int64_t count = total.count ? (int64_t)MAX(total.items[0].factor, 0) / each + 1 : 1;
        return lw_format(d->arena, "%" G_GINT64_FORMAT, most ? MIN(count, most) : count);
    }
    const char *text = lw_sum_text(d->arena, total);
    if (!most && !may_be_negative && total.count == 1)
        return lw_format(d->arena, "%s / %" G_GINT64_FORMAT " + 1", text, each);
    g_hash_table_add(d->offload->sharing_files, (void *)d->loop->stmt->origin.range.file);
    return lw_format(d->arena, "LW_SHARE(%s, %" G_GINT64_FORMAT ", %s)", text, each,
                     most ? lw_format(d->arena, "%" G_GINT64_FORMAT, most) : "1 << 30");
}

static lw_geometry for_reduction(const lw_draft *d)
{
    const lw_construct *construct = d->construct;
    int64_t processors = (int64_t)lw_machine_of(construct->plan->planner->costs)->device_processors;
    int64_t workers = is_small(d->loop) ? MORE_WORKERS : WORKERS;
    const char *all = lw_format(d->arena, "%" G_GINT64_FORMAT, processors),
               *most = lw_format(d->arena, "%" G_GINT64_FORMAT, workers);
    const char *why = " Gangs combine a reduction one at a time, so there are few.";
    if (construct->lanes.count)
        return (lw_geometry){true, share(d, workers, processors), most, .why = why};
    if (construct->has_parts)
        return (lw_geometry){false, all, NULL, .why = why};
    /* A few long iterations must still be spread over all the processors. */
    if (is_heavy(construct))
        return (lw_geometry){true, all, share(d, WARP * processors, workers), .why = why};
    return (lw_geometry){true, share(d, workers * WARP * TRIPS_EACH, processors), most, .why = why};
}

lw_geometry lw_geometry_of(const lw_draft *d)
{
    const lw_construct *construct = d->construct;
    int64_t threads = (int64_t)WORKERS * WARP;
    int band = construct->shape && construct->shape->banding ? construct->shape->band : 1;
    lw_geometry chosen = {true, NULL, lw_format(d->arena, "%d", WORKERS), .why = ""};
    if (construct->dialect != LW_OPENACC || !construct->depth)
        return (lw_geometry){.why = ""};
    if (construct->outer.reductions.count)
        return for_reduction(d);
    if (construct->lanes.count)
        chosen.gangs = lw_has_ragged_lanes(construct) ? share(d, (int64_t)WORKERS * ROWS_EACH, 0) : NULL;
    else if (is_heavy(construct))
        chosen.gangs = construct->depth > 1 || (!construct->has_parts && has_ragged_rows(d->loop))
                           ? share(d, threads * band, 0)
                           : NULL;
    else
        chosen.gangs = share(d, threads * TRIPS_EACH, 0);
    /* Atomics do best in as many of the largest gangs as the runtime finds to fill the device. */
    if (construct->atomics.count && !construct->lanes.count && !is_heavy(construct))
        return (lw_geometry){true, .why = ""};
    return chosen.gangs ? chosen : (lw_geometry){.why = ""};
}

void lw_declare_sharing(lw_offload *offload)
{
    const lw_line_cause *why =
        lw_cause_at(offload->arena, "mapping",
                    "One gang or worker for every so many trips, from 1 up to a limit.", NULL, (lw_range){0});
    LW_EACH(file, offload->sources->files) {
        if (!g_hash_table_contains(offload->sharing_files, *file))
            continue;
        lw_pragma_lines lines = {0};
        lw_add_comment(offload->arena, &lines, why);
        lw_add_line(offload->arena, &lines, why,
                    "#define LW_SHARE(trips, each, most) ((trips) < 0 ? 1 : (trips) / (each) < (most) ? "
                    "(trips) / (each) + 1 : (most))");
        lw_put_lines_on_top(offload, *file, &lines);
    }
}
