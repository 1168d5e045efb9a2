/* How many iterations each loop makes, and how often it runs: measured, worked out, or else assumed. */
#include "analyses/cost/model.h"
#include "analyses/loops/reasons.h"

#include <math.h>

enum { MOST_SAMPLED_LOOPS = 3 };
static const double most_runs = 1e15;

lw_size_basis lw_less_trusted(lw_size_basis a, lw_size_basis b)
{
    return a > b ? a : b;
}

const lw_loop *lw_loop_around(const lw_costs *costs, const lw_stmt *stmt)
{
    for (; stmt; stmt = stmt->parent) {
        const lw_loop *loop = lw_loop_of(costs->loops, stmt);
        if (loop)
            return loop;
    }
    return NULL;
}

/* ---- Loops around a loop, through calls ---- */

typedef struct {
    const lw_loop *loop; /* null if no caller is in a loop */
    size_t depth;
} surrounding;

static surrounding around_function(lw_costs *costs, const lw_function *function)
{
    surrounding *known = g_hash_table_lookup(costs->outer_loops, function);
    if (known)
        return *known;
    known = LW_NEW(costs->arena, surrounding);
    g_hash_table_insert(costs->outer_loops, (void *)function, known);
    if (lw_is_recursive(costs->whole, function))
        return *known;
    bool open = false;
    LW_EACH(site, *lw_callers(costs->whole, function, &open)) {
        if (!site->stmt)
            continue;
        surrounding here = around_function(costs, site->stmt->function);
        const lw_loop *innermost = lw_loop_around(costs, site->stmt);
        for (const lw_loop *loop = innermost; loop; loop = loop->parent)
            here = (surrounding){innermost, here.depth + 1};
        if (here.depth > known->depth)
            *known = here;
    }
    return *known;
}

const lw_loop *lw_outer_loop(lw_costs *costs, const lw_loop *loop)
{
    return loop->parent ? loop->parent : around_function(costs, loop->stmt->function).loop;
}

const lw_loop *lw_driver_of(lw_costs *costs, const lw_loop *loop)
{
    for (const lw_loop *outer = loop; outer; outer = lw_outer_loop(costs, outer))
        loop = outer;
    return loop;
}

/* ---- Trips that the text fixes ---- */

typedef struct {
    lw_guesses *guesses; /* may be null */
    double runs, iterations;
} tally;

/* Sums the trips of the path's last loop over the iterations of the others. Two Gauss points in each give
 * the exact sum for triangular and tetrahedral nests. */
static bool sample_trips(lw_costs *costs, const lw_path *path, size_t level, const lw_moment *around,
                         double weight, tally *sum)
{
    static const double points[] = {0.2113248654, 0.7886751346};
    double trips = 0;
    if (sum->guesses)
        sum->guesses->met.count = 0;
    bool is_known = lw_trips_at(costs, path->loops[level], around, sum->guesses, &trips);
    if (level + 1 == path->depth) {
        sum->runs += weight;
        sum->iterations += weight * trips;
        return is_known;
    }
    bool is_sampled = is_known && path->depth - level <= MOST_SAMPLED_LOOPS + 1;
    for (size_t i = 0; i < (is_sampled ? 2 : 1); i++) {
        double counter = is_known ? floor(trips * (is_sampled ? points[i] : 0.5)) : NAN;
        lw_moment moment = {path->loops[level], counter, around};
        if (!sample_trips(costs, path, level + 1, &moment, is_sampled ? weight * trips : weight, sum))
            return false;
    }
    return true;
}

bool lw_trips_by_text(lw_costs *costs, const lw_loop *loop, lw_guesses *guesses, double *mean)
{
    lw_path path = {0};
    for (const lw_loop *each = loop; each && path.depth < LW_DEEPEST_PATH; each = each->parent)
        path.depth++;
    for (size_t i = path.depth; i-- > 0; loop = loop->parent)
        path.loops[i] = loop;
    tally sum = {.guesses = guesses};
    if (!sample_trips(costs, &path, 0, NULL, 1, &sum))
        return false;
    *mean = sum.runs > 0 ? sum.iterations / sum.runs : 0;
    return true;
}

/* ---- Answers ---- */

bool lw_has_measured_trips(const lw_costs *costs, const lw_loop *loop)
{
    const lw_loop_measurement *seen = lw_measurement_of(costs, loop);
    return seen && seen->runs > 0 && seen->iterations >= 0;
}

lw_size lw_mean_trips(lw_costs *costs, const lw_loop *loop)
{
    lw_size *size = g_hash_table_lookup(costs->trips, loop);
    if (size)
        return *size;
    size = LW_NEW(costs->arena, lw_size);
    const lw_loop_measurement *seen = lw_measurement_of(costs, loop);
    if (lw_has_measured_trips(costs, loop))
        *size = (lw_size){seen->iterations / seen->runs, LW_SIZE_MEASURED};
    else if (lw_trips_by_text(costs, loop, NULL, &size->value))
        size->basis = LW_SIZE_CONSTANT;
    else
        *size = (lw_size){lw_assumed_trips(costs, loop), LW_SIZE_ASSUMED};
    g_hash_table_insert(costs->trips, (void *)loop, size);
    return *size;
}

double lw_trips(lw_costs *costs, const lw_loop *loop)
{
    return lw_mean_trips(costs, loop).value;
}

static lw_size calls_of(lw_costs *costs, const lw_function *function)
{
    lw_size *known = g_hash_table_lookup(costs->runs, function);
    if (known)
        return *known;
    known = LW_NEW(costs->arena, lw_size);
    *known = (lw_size){0, LW_SIZE_ASSUMED}; /* what a recursive call finds */
    g_hash_table_insert(costs->runs, (void *)function, known);
    bool open = false;
    lw_size sum = {0, LW_SIZE_MEASURED};
    LW_EACH(site, *lw_callers(costs->whole, function, &open)) {
        lw_size each = site->stmt ? lw_runs_of_stmt(costs, site->stmt) : (lw_size){1, LW_SIZE_CONSTANT};
        sum = (lw_size){fmin(sum.value + each.value, most_runs), lw_less_trusted(sum.basis, each.basis)};
    }
    if (function == costs->program->main)
        sum.value = 1;
    else if (costs->program->main && !lw_is_reachable(costs->whole, function))
        sum = (lw_size){0, LW_SIZE_CONSTANT};
    else if (open || !costs->program->main || lw_is_recursive(costs->whole, function))
        sum = (lw_size){fmax(sum.value, 1), LW_SIZE_ASSUMED};
    return *known = sum;
}

lw_size lw_runs_of_stmt(lw_costs *costs, const lw_stmt *stmt)
{
    const lw_loop *around = lw_loop_around(costs, stmt);
    if (!around)
        return calls_of(costs, stmt->function);
    lw_size runs = lw_runs_of(costs, around);
    lw_size trips = lw_mean_trips(costs, around);
    for (; stmt != around->stmt; stmt = stmt->parent)
        trips.value *= lw_odds_of(costs, stmt);
    return (lw_size){fmin(runs.value * trips.value, most_runs), lw_less_trusted(runs.basis, trips.basis)};
}

lw_size lw_runs_of(lw_costs *costs, const lw_loop *loop)
{
    const lw_loop_measurement *seen = lw_measurement_of(costs, loop);
    if (seen && (seen->runs > 0 || (seen->host_seconds == 0 && seen->kernel_seconds == 0)))
        return (lw_size){seen->runs, LW_SIZE_MEASURED};
    return lw_runs_of_stmt(costs, loop->stmt->parent);
}

/* ---- Certainty ---- */

static bool has_fixed_trips(lw_costs *costs, const lw_loop *loop)
{
    LW_EACH(reason, loop->reasons)
        if (g_str_equal(reason->id, LW_REASON_EARLY_EXIT))
            return false;
    double unused = 0;
    return lw_trips_by_text(costs, loop, NULL, &unused);
}

static bool is_fixed_inwards(lw_costs *costs, const lw_loop *loop, int depth)
{
    LW_EACH(inner, *lw_loops_within(costs, loop))
        if (depth == LW_DEEPEST_PATH || !is_fixed_inwards(costs, inner->loop, depth + 1))
            return false;
    return has_fixed_trips(costs, loop);
}

bool lw_has_fixed_size(lw_costs *costs, const lw_loop *loop)
{
    for (const lw_loop *outer = lw_outer_loop(costs, loop); outer; outer = lw_outer_loop(costs, outer))
        if (!has_fixed_trips(costs, outer))
            return false;
    return is_fixed_inwards(costs, loop, 0);
}

static bool is_unconditional(lw_costs *costs, const lw_stmt *stmt, GHashTable *visited)
{
    for (const lw_stmt *outer = stmt->parent; outer; outer = outer->parent)
        if (outer->kind == LW_STMT_IF || outer->kind == LW_STMT_SWITCH)
            return false;
    bool open = false;
    if (g_hash_table_add(visited, (void *)stmt->function))
        LW_EACH(site, *lw_callers(costs->whole, stmt->function, &open))
            if (site->stmt && is_unconditional(costs, site->stmt, visited))
                return true;
    return stmt->function == costs->program->main;
}

bool lw_runs_unconditionally(lw_costs *costs, const lw_loop *loop)
{
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    return is_unconditional(costs, loop->stmt, visited);
}
