/* Sizes for the loops whose trips neither the text nor a profile tells. */
#include "analyses/cost/model.h"
#include "analyses/loops/nests.h"

#include <math.h>

/* An unknown size is taken to be large, since that is when the mapping matters. The deeper the nest of such
 * loops, the shorter each. */
static const double assumed_by_depth[] = {1e6, 2000, 256, 48, 12, 4};
enum { ASSUMED_TIME_STEPS = 100, ASSUMED_STAGES = 6, ASSUMED_FROM_DATA = 32, ASSUMED_WITHOUT_BOUND = 8 };

enum { MOST_TINY_TRIPS = 9, LEAST_TILE = 4, LEAST_SHARED_SIZE = 48 };
static const double most_assumed_trips = 1e9;

/* ---- Assumed trips ---- */

static bool has_bounds_from_data(const lw_loop *loop)
{
    bool is_uniform = false;
    for (const lw_loop *outer = loop->parent; outer && loop->trips; outer = outer->parent)
        if (outer->trips && (outer == loop->parent || lw_is_independent(outer)) &&
            !lw_most_trips(outer, loop, &is_uniform))
            return true;
    return false;
}

/* The places of the inputs in its bounds. */
static lw_exprs inputs_of(lw_costs *costs, const lw_loop *loop)
{
    lw_guesses probing = {.probe = 1000};
    double trips = 0;
    return lw_trips_by_text(costs, loop, &probing, &trips) ? probing.met : (lw_exprs){0};
}

/* As over the corners of an element, or the entries of a sparse row. */
static bool is_tiny(lw_costs *costs, const lw_loop *loop)
{
    double trips = 0;
    return lw_trips_by_text(costs, loop, NULL, &trips) ? trips <= MOST_TINY_TRIPS
                                                       : has_bounds_from_data(loop);
}

static bool holds_independent_loop(lw_costs *costs, const lw_loop *loop, int depth)
{
    LW_EACH(inner, *lw_loops_within(costs, loop))
        if ((lw_is_independent(inner->loop) && !is_tiny(costs, inner->loop)) ||
            (depth > 0 && holds_independent_loop(costs, inner->loop, depth - 1)))
            return true;
    return false;
}

static bool holds_loop_over(lw_costs *costs, const lw_loop *loop, const void *input, int depth)
{
    LW_EACH(inner, *lw_loops_within(costs, loop)) {
        lw_exprs places = inputs_of(costs, inner->loop);
        LW_EACH(place, places)
            if (lw_input_at(*place) == input)
                return true;
        if (depth > 0 && holds_loop_over(costs, inner->loop, input, depth - 1))
            return true;
    }
    return false;
}

static bool bounds_independent_loop(lw_costs *costs, const void *input)
{
    if (!costs->size_inputs) {
        costs->size_inputs = lw_pointer_map(costs->arena);
        LW_EACH(loop, *lw_all_loops(costs->loops)) {
            lw_exprs places = lw_is_independent(*loop) ? inputs_of(costs, *loop) : (lw_exprs){0};
            LW_EACH(place, places)
                g_hash_table_add(costs->size_inputs, (void *)lw_input_at(*place));
        }
    }
    return g_hash_table_contains(costs->size_inputs, input);
}

static bool drives_others(lw_costs *costs, const lw_loop *loop)
{
    return !lw_is_independent(loop) && holds_independent_loop(costs, loop, 2);
}

/* The trips of a loop over time steps, or over the stages of one. 0 for any other, such as the loop over the
 * pivots of a factorisation, whose bound is the problem's size. */
static double assumed_steps(lw_costs *costs, const lw_loop *loop)
{
    if (!drives_others(costs, loop) || has_bounds_from_data(loop))
        return 0;
    bool is_outermost = !lw_outer_loop(costs, loop);
    lw_exprs places = inputs_of(costs, loop);
    LW_EACH(place, places)
        if (holds_loop_over(costs, loop, lw_input_at(*place), 2) ||
            (!is_outermost && bounds_independent_loop(costs, lw_input_at(*place))))
            return 0;
    return is_outermost ? ASSUMED_TIME_STEPS : places.count ? ASSUMED_STAGES : 0;
}

/* The analysis of the loop around follows calls, and may know a count such as that of a cell's neighbours. */
static double trips_known_to_parent(lw_costs *costs, const lw_loop *loop)
{
    bool is_uniform = false;
    double trips = 0;
    const lw_expr *most = loop->trips && loop->parent && loop->parent->trips
                              ? lw_most_trips(loop->parent, loop, &is_uniform)
                              : NULL;
    return most && is_uniform && lw_typical_value(costs, loop->parent, most, &trips) ? fmax(trips, 0) : 0;
}

/* The trips of a loop whose kind suggests them; 0 for one that runs over the problem's size. */
static double assumed_by_kind(lw_costs *costs, const lw_loop *loop)
{
    double steps = assumed_steps(costs, loop);
    if (steps > 0)
        return steps;
    if (!lw_has_bound(loop))
        return ASSUMED_WITHOUT_BOUND;
    /* Reading options and files would otherwise seem to outweigh the computation. */
    if (!loop->trips && !drives_others(costs, loop))
        return ASSUMED_FROM_DATA;
    return has_bounds_from_data(loop) ? ASSUMED_FROM_DATA : trips_known_to_parent(costs, loop);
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
                 (loop->parent && lw_trips_by_text(costs, loop, &small, &few) && few >= LEAST_TILE &&
                  lw_trips_by_text(costs, loop, &large, &many) && fabs(many - few) < 0.1 * few);
        g_hash_table_insert(costs->tilings, (void *)loop, known);
    }
    return *known;
}

static bool runs_over_the_size(lw_costs *costs, const lw_loop *loop)
{
    double unused = 0;
    return !lw_trips_by_text(costs, loop, NULL, &unused) && assumed_by_kind(costs, loop) == 0 &&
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

/* The trips along each of the `axes` that the loop runs through; it has several if it is a flattened nest. */
static double assumed_by_place(lw_costs *costs, const lw_loop *loop, size_t axes)
{
    double by_kind = assumed_by_kind(costs, loop);
    if (by_kind > 0)
        return pow(by_kind, 1.0 / (double)axes);
    if (is_side_of_tiling(costs, loop))
        return ASSUMED_WITHOUT_BOUND;
    /* Loops in one nest get one size, so that siblings such as the two over a row agree. */
    size_t depth = nest_height(costs, loop);
    for (const lw_loop *outer = lw_outer_loop(costs, loop); outer; outer = lw_outer_loop(costs, outer)) {
        size_t height = nest_height(costs, outer);
        if (runs_over_the_size(costs, outer))
            depth = MAX(depth + 1, height);
    }
    return assumed_by_depth[CLAMP(depth + axes - 1, 1, G_N_ELEMENTS(assumed_by_depth)) - 1];
}

/* Lowers the inputs in a loop's bounds to what would give it the trips that its place suggests. */
static void assume_inputs_of(lw_costs *costs, const lw_loop *loop)
{
    lw_guesses probing = {.probe = 1000};
    double trips = 0;
    if ((assumed_by_kind(costs, loop) > 0 && assumed_steps(costs, loop) == 0) ||
        !lw_trips_by_text(costs, loop, &probing, &trips) || trips < 2 || is_side_of_tiling(costs, loop))
        return;
    double degree = fmax(round(log(trips) / log(probing.probe)), 1);
    double value = probing.met.count ? round(assumed_by_place(costs, loop, (size_t)degree)) : 0;
    LW_EACH(input, probing.met) {
        double *assumed = g_hash_table_lookup(costs->assumed_inputs, lw_input_at(*input));
        if (!assumed) {
            assumed = LW_NEW(costs->arena, double);
            *assumed = value;
            g_hash_table_insert(costs->assumed_inputs, (void *)lw_input_at(*input), assumed);
        }
        /* One deep nest must not make every other loop over the input too short to port. */
        *assumed = fmax(fmin(*assumed, value), fmin(fmax(*assumed, value), LEAST_SHARED_SIZE));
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

double lw_assumed_trips(lw_costs *costs, const lw_loop *loop)
{
    assume_inputs(costs);
    double trips = 0;
    lw_guesses guesses = {0};
    bool follows = lw_trips_by_text(costs, loop, &guesses, &trips);
    return follows && (guesses.is_guided || (trips >= 2 && trips <= most_assumed_trips))
               ? trips
               : assumed_by_place(costs, loop, 1);
}

/* ---- Inputs that the user may give ---- */

static void add_inputs(lw_arena *arena, lw_costs *costs, const lw_loop *loop, bool inwards, lw_exprs *places)
{
    lw_exprs own = lw_has_measured_trips(costs, loop) ? (lw_exprs){0} : inputs_of(costs, loop);
    LW_EACH(place, own)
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
