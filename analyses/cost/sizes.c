/* How many iterations each loop makes, and how often it runs: measured, worked out, or else assumed. */
#include "analyses/cost/model.h"
#include "analyses/loops/nests.h"
#include "analyses/loops/reasons.h"

#include <math.h>

/* An unknown size is taken to be large, since that is when the mapping matters. The deeper the nest of such
 * loops, the shorter each. */
static const double assumed_by_depth[] = {1e6, 2000, 256, 48, 12, 4};
enum { ASSUMED_TIME_STEPS = 100, ASSUMED_FROM_DATA = 32, ASSUMED_WITHOUT_BOUND = 8 };

enum { MOST_SAMPLED_LOOPS = 3, MOST_TINY_TRIPS = 9, LEAST_TILE = 4 };
static const double most_runs = 1e15, most_assumed_trips = 1e9;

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

static bool mean_trips(lw_costs *costs, const lw_loop *loop, lw_guesses *guesses, double *mean)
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

/* ---- Assumed trips ---- */

static bool has_bounds_from_data(const lw_loop *loop)
{
    bool is_uniform = false;
    return loop->trips && loop->parent && loop->parent->trips &&
           !lw_most_trips(loop->parent, loop, &is_uniform);
}

/* As over the corners of an element, or the entries of a sparse row. */
static bool is_tiny(lw_costs *costs, const lw_loop *loop)
{
    double trips = 0;
    return mean_trips(costs, loop, NULL, &trips) ? trips <= MOST_TINY_TRIPS : has_bounds_from_data(loop);
}

static bool holds_independent_loop(lw_costs *costs, const lw_loop *loop, int depth)
{
    LW_EACH(inner, *lw_loops_within(costs, loop))
        if ((lw_is_independent(inner->loop) && !is_tiny(costs, inner->loop)) ||
            (depth > 0 && holds_independent_loop(costs, inner->loop, depth - 1)))
            return true;
    return false;
}

/* The trips of a loop whose kind suggests them; 0 for one that runs over the problem's size. */
static double assumed_by_kind(lw_costs *costs, const lw_loop *loop)
{
    bool drives_others = !lw_is_independent(loop) && holds_independent_loop(costs, loop, 2);
    if (drives_others && !lw_outer_loop(costs, loop))
        return ASSUMED_TIME_STEPS;
    if (!lw_has_bound(loop))
        return ASSUMED_WITHOUT_BOUND;
    /* Reading options and files would otherwise seem to outweigh the computation. */
    if (!loop->trips && !drives_others)
        return ASSUMED_FROM_DATA;
    return has_bounds_from_data(loop) ? ASSUMED_FROM_DATA : 0;
}

/* A tiled nest has two loops for each of its axes, and only one of the two is as long as the problem is. With
 * a constant side the other is the inner one, which larger inputs do not lengthen. */
static bool is_side_of_tiling(lw_costs *costs, const lw_loop *loop)
{
    bool *known = g_hash_table_lookup(costs->tilings, loop);
    if (!known) {
        lw_guesses small = {.probe = 1000}, large = {.probe = 30000};
        double few = 0, many = 0;
        known = LW_NEW(costs->arena, bool);
        *known = lw_steps_by_given_tiles(costs, loop) ||
                 (loop->parent && mean_trips(costs, loop, &small, &few) && few >= LEAST_TILE &&
                  mean_trips(costs, loop, &large, &many) && fabs(many - few) < 0.1 * few);
        g_hash_table_insert(costs->tilings, (void *)loop, known);
    }
    return *known;
}

static bool runs_over_the_size(lw_costs *costs, const lw_loop *loop)
{
    double unused = 0;
    return !mean_trips(costs, loop, NULL, &unused) && assumed_by_kind(costs, loop) == 0 &&
           !is_side_of_tiling(costs, loop);
}

/* The most loops over the problem's size that are running at once from `loop` inwards. */
static size_t nest_height(lw_costs *costs, const lw_loop *loop)
{
    size_t *height = g_hash_table_lookup(costs->nest_heights, loop);
    if (!height) {
        height = LW_NEW(costs->arena, size_t);
        g_hash_table_insert(costs->nest_heights, (void *)loop, height);
        size_t within = 0;
        LW_EACH(inner, *lw_loops_within(costs, loop)) {
            size_t each = nest_height(costs, inner->loop);
            within = MAX(within, each);
        }
        *height = within + runs_over_the_size(costs, loop);
    }
    return *height;
}

static double assumed_by_place(lw_costs *costs, const lw_loop *loop)
{
    double by_kind = assumed_by_kind(costs, loop);
    if (by_kind > 0)
        return by_kind;
    if (is_side_of_tiling(costs, loop))
        return ASSUMED_WITHOUT_BOUND;
    /* Loops in one nest get one size, so that siblings such as the two over a row agree. */
    size_t depth = nest_height(costs, loop);
    for (const lw_loop *outer = lw_outer_loop(costs, loop); outer; outer = lw_outer_loop(costs, outer)) {
        size_t height = nest_height(costs, outer);
        if (runs_over_the_size(costs, outer))
            depth = MAX(depth + 1, height);
    }
    return assumed_by_depth[CLAMP(depth, 1, G_N_ELEMENTS(assumed_by_depth)) - 1];
}

/* Lowers the inputs in a loop's bounds to what would give it the trips that its place suggests. */
static void assume_inputs_of(lw_costs *costs, const lw_loop *loop)
{
    lw_guesses probing = {.probe = 1000};
    double trips = 0, by_kind = assumed_by_kind(costs, loop);
    if ((by_kind > 0 && by_kind != ASSUMED_TIME_STEPS) || !mean_trips(costs, loop, &probing, &trips) ||
        trips < 2 || is_side_of_tiling(costs, loop))
        return;
    double degree = fmax(round(log(trips) / log(probing.probe)), 1);
    LW_EACH(input, probing.met) {
        double value = round(pow(assumed_by_place(costs, loop), 1 / degree));
        double *assumed = g_hash_table_lookup(costs->assumed_inputs, lw_input_at(*input));
        if (!assumed) {
            assumed = LW_NEW(costs->arena, double);
            *assumed = value;
            g_hash_table_insert(costs->assumed_inputs, (void *)lw_input_at(*input), assumed);
        }
        *assumed = fmin(*assumed, value);
    }
}

/* An input has one assumed value in the whole program, so that loops over it agree. */
static void assume_inputs(lw_costs *costs)
{
    if (costs->assumed_inputs)
        return;
    costs->assumed_inputs = lw_pointer_map(costs->arena);
    LW_EACH(each, *lw_all_loops(costs->loops))
        assume_inputs_of(costs, *each);
}

static double assumed_trips(lw_costs *costs, const lw_loop *loop)
{
    assume_inputs(costs);
    double trips = 0;
    lw_guesses guesses = {0};
    bool follows = mean_trips(costs, loop, &guesses, &trips);
    return follows && (guesses.is_guided || (trips >= 2 && trips <= most_assumed_trips))
               ? trips
               : assumed_by_place(costs, loop);
}

/* ---- Inputs that the user may give ---- */

static bool has_measured_trips(const lw_costs *costs, const lw_loop *loop)
{
    const lw_loop_measurement *seen = lw_measurement_of(costs, loop);
    return seen && seen->runs > 0 && seen->iterations >= 0;
}

static void add_inputs(lw_arena *arena, lw_costs *costs, const lw_loop *loop, bool inwards, lw_exprs *places)
{
    lw_guesses probing = {.probe = 1000};
    double trips = 0;
    if (!has_measured_trips(costs, loop) && mean_trips(costs, loop, &probing, &trips))
        LW_EACH(place, probing.met)
            LW_PUSH(arena, *places, *place);
    for (size_t i = 0; inwards && i < loop->children.count; i++)
        add_inputs(arena, costs, loop->children.items[i], true, places);
}

static lw_exprs inputs_near(lw_arena *arena, lw_costs *costs, const lw_loop *loop)
{
    lw_exprs places = {0};
    for (const lw_loop *each = loop; each; each = lw_outer_loop(costs, each))
        add_inputs(arena, costs, each, each == loop, &places);
    return places;
}

static const char *input_name(const lw_expr *place)
{
    return place->kind == LW_EXPR_VAR ? place->var->name : place->field->name;
}

lw_unknowns lw_unknowns_of(lw_arena *arena, lw_costs *costs, const lw_loop *loop)
{
    assume_inputs(costs);
    lw_unknowns unknowns = {0};
    GHashTable *seen = lw_string_map(arena);
    lw_exprs places = inputs_near(arena, costs, loop);
    LW_EACH(place, places)
        if (g_hash_table_add(seen, (void *)input_name(*place)))
            LW_PUSH(arena, unknowns, (lw_unknown){input_name(*place), lw_guess_of(costs, *place)});
    return unknowns;
}

void lw_give_unknown(lw_costs *costs, const lw_loop *loop, const char *name, double value)
{
    double *given = LW_NEW(costs->arena, double);
    *given = value;
    lw_exprs places = inputs_near(costs->arena, costs, loop);
    LW_EACH(place, places)
        if (g_str_equal(input_name(*place), name))
            g_hash_table_insert(costs->given_inputs, (void *)lw_input_at(*place), given);
}

/* ---- Answers ---- */

lw_size lw_mean_trips(lw_costs *costs, const lw_loop *loop)
{
    lw_size *size = g_hash_table_lookup(costs->trips, loop);
    if (size)
        return *size;
    size = LW_NEW(costs->arena, lw_size);
    const lw_loop_measurement *seen = lw_measurement_of(costs, loop);
    if (has_measured_trips(costs, loop))
        *size = (lw_size){seen->iterations / seen->runs, LW_SIZE_MEASURED};
    else if (mean_trips(costs, loop, NULL, &size->value))
        size->basis = LW_SIZE_CONSTANT;
    else
        *size = (lw_size){assumed_trips(costs, loop), LW_SIZE_ASSUMED};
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
    return mean_trips(costs, loop, NULL, &unused);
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
