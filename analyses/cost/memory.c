/* How accesses move through memory, and how many bytes a loop touches. */
#include "analyses/cost/model.h"
#include "analyses/loops/nests.h"
#include "ir/tree.h"

#include <math.h>

/* Elements up to this far apart are the fields of one record, and its other fields are taken to be used. */
enum { LONGEST_RECORD = 4 * LW_LINE_BYTES };
/* A loop this short that moves as another does is a window sliding along with it. */
enum { LONGEST_WINDOW = 64 };
enum { MOST_BODIES = 200 };

static bool reads_indices(const lw_loop *loop)
{
    LW_EACH(access, loop->accesses)
        if (!access->is_write && !access->is_invariant && access->place->type->kind == LW_TYPE_INT &&
            access->place->type->size >= (int64_t)sizeof(int))
            return true;
    return false;
}

/* A subscript that is not affine, yet comes from no index array, mostly wraps round or is clamped at an edge.
 * It then moves by an element in the innermost long loop, and by a row in the others. */
static double guessed_stride(lw_costs *costs, const lw_loop *loop, const lw_access *access)
{
    LW_EACH(child, loop->children)
        if (lw_stmt_contains((*child)->stmt, access->stmt) && lw_trips(costs, *child) > LONGEST_WINDOW)
            return LW_PAGE_BYTES;
    const lw_type *element = access->array->type ? access->array->type->target : NULL;
    return (double)(element && element->kind == LW_TYPE_RECORD && element->size > 0
                        ? element->size
                        : MAX(access->place->type->size, 1));
}

static GHashTable *motions_of(lw_costs *costs, const lw_loop *loop)
{
    GHashTable *motions = g_hash_table_lookup(costs->motions, loop);
    if (motions)
        return motions;
    motions = lw_pointer_map(costs->arena);
    g_hash_table_insert(costs->motions, (void *)loop, motions);
    bool is_indirect = reads_indices(loop);
    LW_EACH(access, loop->accesses) {
        lw_stride stride = lw_stride_along(loop, access, loop);
        lw_motion *motion = LW_NEW(costs->arena, lw_motion);
        motion->array = access->array;
        motion->is_invariant = access->is_invariant;
        motion->is_irregular = stride.kind == LW_STRIDE_IRREGULAR && is_indirect;
        motion->bytes = stride.kind == LW_STRIDE_CONSTANT ? fabs((double)stride.bytes) : LW_PAGE_BYTES;
        if (stride.kind == LW_STRIDE_IRREGULAR && !is_indirect)
            motion->bytes = guessed_stride(costs, loop, access);
        g_hash_table_insert(motions, (void *)access->place, motion);
    }
    return motions;
}

lw_motion lw_motion_along(lw_costs *costs, const lw_site *site, const lw_loop *loop)
{
    const lw_motion *motion = loop->trips ? g_hash_table_lookup(motions_of(costs, loop), site->place) : NULL;
    return motion ? *motion : (lw_motion){0};
}

double lw_site_bytes(const lw_site *site)
{
    return site->place->type->size > 0 ? (double)site->place->type->size : sizeof(double);
}

/* 0 if the bounds have no typical values. */
static double bytes_within_bounds(lw_costs *costs, const lw_loop *loop, const lw_array *array)
{
    double low = 0, high = 0;
    bool are_known = array->base && array->low && lw_typical_value(costs, loop, array->low, &low) &&
                     lw_typical_value(costs, loop, array->high, &high);
    return are_known ? fmax(high - low, 0) : 0;
}

/* The most that a run of the loop can touch of an array, as its bounds or its declaration say. */
static double array_limit(lw_costs *costs, const lw_loop *loop, const lw_array *array)
{
    double bounded = bytes_within_bounds(costs, loop, array);
    if (bounded > 0)
        return bounded;
    if (array->is_storage && array->root->type->size > 0)
        return (double)array->root->type->size;
    return INFINITY;
}

/* The trips of a loop further out that moves a site as loop `level` does; else 0. Two strides that are not
 * known count as the same only if one of the loops is short. */
static double trips_alongside(lw_costs *costs, const lw_site *site, const lw_path *path, size_t from,
                              size_t level)
{
    double stride = lw_motion_along(costs, site, path->loops[level]).bytes;
    for (size_t i = from; i < level && stride > 0; i++) {
        double trips = fmax(lw_trips(costs, path->loops[i]), 1);
        if (lw_motion_along(costs, site, path->loops[i]).bytes == stride &&
            (stride != LW_PAGE_BYTES || fmin(trips, lw_trips(costs, path->loops[level])) <= LONGEST_WINDOW))
            return trips;
    }
    return 0;
}

double lw_site_span(lw_costs *costs, const lw_site *site, const lw_path *path, size_t from)
{
    double element = lw_site_bytes(site), spacing = INFINITY, count = 1;
    bool has_window = false;
    for (size_t i = path->depth; i-- > from;) {
        lw_motion motion = lw_motion_along(costs, site, path->loops[i]);
        double trips = fmax(lw_trips(costs, path->loops[i]), 1);
        if (motion.bytes == 0)
            continue;
        /* Rows of unknown length may be planes, unless the columns have shown that this is a window. */
        double alongside =
            motion.bytes != LW_PAGE_BYTES || has_window ? trips_alongside(costs, site, path, from, i) : 0;
        has_window |= alongside > 0;
        count *= alongside > 0 ? (trips + alongside) / alongside : trips;
        /* Indices that come from data mostly lead to neighbours, as those of a mesh do. */
        spacing = fmin(spacing, motion.is_irregular ? element : motion.bytes);
    }
    if (count == 1)
        return element;
    return count * fmax(element, spacing <= LONGEST_RECORD ? spacing : LW_LINE_BYTES);
}

bool lw_follows_another_site(lw_costs *costs, const lw_body *body, const lw_site *site, const lw_loop *loop)
{
    lw_motion motion = lw_motion_along(costs, site, loop);
    for (const lw_site *other = site; other-- > body->sites.items;) {
        lw_motion theirs = lw_motion_along(costs, other, loop);
        /* Several stores of single elements are to separate planes, as a lattice's populations are. */
        bool are_planes = site->is_write && other->is_write && motion.bytes == lw_site_bytes(site);
        bool keep_together = !loop->parent || lw_motion_along(costs, other, loop->parent).bytes ==
                                                  lw_motion_along(costs, site, loop->parent).bytes;
        if (theirs.array == motion.array && theirs.bytes == motion.bytes && keep_together)
            return !are_planes || site->times < 1;
    }
    return false;
}

/* ---- Footprints ---- */

typedef struct {
    lw_costs *costs;
    lw_path path;
    /* From each array to its bytes: the most of any site, and the sum over the sites. */
    GHashTable *iteration, *run, *summed;
    int bodies;
} survey;

static double *bytes_of(lw_arena *arena, GHashTable *table, const lw_array *array)
{
    double *bytes = g_hash_table_lookup(table, array);
    if (!bytes) {
        bytes = LW_NEW(arena, double);
        g_hash_table_insert(table, (void *)array, bytes);
    }
    return bytes;
}

static double planes_written(lw_costs *costs, const lw_body *body, const lw_loop *root, const lw_loop *loop,
                             const lw_site *site)
{
    const lw_array *array = lw_motion_along(costs, site, root).array;
    if (!site->is_write || lw_motion_along(costs, site, loop).bytes != lw_site_bytes(site))
        return 1;
    double planes = 0;
    LW_EACH(other, body->sites)
        if (other->is_write && lw_motion_along(costs, other, root).array == array)
            planes += other->times;
    return fmax(planes, 1);
}

static void survey_loop(survey *state, const lw_loop *loop)
{
    lw_costs *costs = state->costs;
    if (state->path.depth == LW_DEEPEST_PATH || ++state->bodies > MOST_BODIES)
        return;
    state->path.loops[state->path.depth++] = loop;
    const lw_body *body = lw_body_of_loop(costs, loop);
    LW_EACH(site, body->sites) {
        const lw_array *array = lw_motion_along(costs, site, state->path.loops[0]).array;
        if (!array)
            continue;
        double planes = planes_written(costs, body, state->path.loops[0], loop, site);
        double *run = bytes_of(costs->arena, state->run, array);
        double *iteration = bytes_of(costs->arena, state->iteration, array);
        double span = lw_site_span(costs, site, &state->path, 0);
        *run = fmax(*run, planes * span);
        *bytes_of(costs->arena, state->summed, array) += span;
        *iteration = fmax(*iteration, planes * lw_site_span(costs, site, &state->path, 1));
    }
    LW_EACH(inner, body->inner)
        survey_loop(state, inner->loop);
    state->path.depth--;
}

const lw_footprint *lw_footprint_of(lw_costs *costs, const lw_loop *loop)
{
    lw_footprint *footprint = g_hash_table_lookup(costs->footprints, loop);
    if (footprint)
        return footprint;
    footprint = LW_NEW(costs->arena, lw_footprint);
    footprint->by_array = lw_pointer_map(costs->arena);
    g_hash_table_insert(costs->footprints, (void *)loop, footprint);
    g_autoptr(GHashTable) iteration = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) summed = g_hash_table_new(NULL, NULL);
    survey_loop(
        &(survey){.costs = costs, .summed = summed, .iteration = iteration, .run = footprint->by_array},
        loop);
    LW_EACH(array, loop->arrays) {
        double *run = bytes_of(costs->arena, footprint->by_array, *array);
        /* Sites that could fill the array's bounds between them are taken to do so. */
        double limit = array_limit(costs, loop, *array);
        *run = limit <= fmax(*run, *bytes_of(costs->arena, summed, *array)) ? limit : *run;
        footprint->run_bytes += *run;
        footprint->iteration_bytes += fmin(*run, *bytes_of(costs->arena, iteration, *array));
    }
    return footprint;
}

double lw_bytes_touched(lw_costs *costs, const lw_loop *loop, const lw_array *array)
{
    const double *bytes = g_hash_table_lookup(lw_footprint_of(costs, loop)->by_array, array);
    return bytes ? *bytes : 0;
}

static bool note_expr(const lw_expr *expr, void *own)
{
    g_hash_table_add(own, (void *)expr);
    return true;
}

static bool is_touched_by_a_callee(const lw_loop *loop, const lw_array *array)
{
    if (!loop->callees.count)
        return false;
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
    lw_walk_stmt(loop->stmt, &(lw_visitor){NULL, note_expr, own});
    LW_EACH(access, loop->accesses)
        if (access->array == array && !g_hash_table_contains(own, access->place))
            return true;
    return false;
}

double lw_bytes_spanned(lw_costs *costs, const lw_loop *loop, const lw_array *array, bool on_host)
{
    double touched = lw_bytes_touched(costs, loop, array), limit = array_limit(costs, loop, array);
    if (array->table)
        return touched;
    if (on_host && is_touched_by_a_callee(loop, array))
        return INFINITY;
    if (!isfinite(limit) || !array->low || bytes_within_bounds(costs, loop, array) > 0)
        return isfinite(limit) ? limit : touched;
    /* A vector is often declared far longer than a run needs. A sweep over a grid spans most of its rows. */
    const lw_type *element = array->root->type->target;
    return element && element->kind == LW_TYPE_ARRAY ? limit : touched;
}
