#include "advisors/methods.h"

#include "advisors/settings/knobs.h"
#include "ir/print.h"
#include "ir/tree.h"

#include <math.h>

static const double fewest_particles = 1000;
/* Those of a liquid with the usual cut-off. The cells around a particle hold several times its neighbours. */
static const double assumed_neighbours = 64, examined_for_each = 6.5, bytes_examined = 32;
/* The search's own launches, and its waits for two of them. */
static const double search_launches = 10, assumed_colours = 12;
static const double handicap_of_each = 0.01;
/* Every member of a team reads the whole list of neighbours, so a thread for each particle does better. */
static const double handicap_of_team_search = 30;

static const struct {
    const char *name;
    unsigned method;
} switches[] = {{LW_OPTIMISATION_NEIGHBOURS, LW_SEARCHES},
                {LW_OPTIMISATION_GATHER, LW_GATHERS | LW_SUMS_APART},
                {LW_OPTIMISATION_PAIR_TILES, LW_SHARES_TILES},
                {LW_OPTIMISATION_INVERSE_ROOT, LW_INVERTS_ROOTS},
                {LW_OPTIMISATION_COLOURING, LW_COLOURS}};

unsigned lw_method_named(const char *switch_name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
        if (g_str_equal(switches[i].name, switch_name))
            return switches[i].method;
    return 0;
}

bool lw_uses(const lw_kernel *kernel, unsigned any_of)
{
    return kernel->method && kernel->method->uses & any_of;
}

/* ---- What suits a loop ---- */

static bool is_real_sum(const lw_update *update)
{
    return update->assignment->type->kind == LW_TYPE_FLOAT &&
           (update->combine == LW_COMBINE_SUM || update->combine == LW_COMBINE_PRODUCT);
}

/* The colours are found by a dry run, which makes every store but the updates. Nothing may read those. */
static bool suits_colouring(const lw_loop *loop)
{
    bool has_real_sum = false;
    LW_EACH(update, loop->updates)
        has_real_sum |= is_real_sum(update);
    return has_real_sum && !lw_reads_its_results(loop, true);
}

static unsigned suit_pairs(lw_arena *arena, const lw_pairs *pairs, lw_method *method)
{
    method->pairs = pairs;
    method->sides = lw_find_sides(arena, pairs);
    method->roots = lw_find_roots(arena, pairs);
    if (lw_is_independent(pairs->inner)) {
        method->own_sums = lw_find_sums(arena, pairs, pairs->other);
        method->local_sums = lw_find_local_sums(arena, pairs);
    }
    if (method->sides)
        method->other_sums = lw_find_sums(arena, pairs, pairs->own);
    bool has_tiles = pairs->meeting == LW_MEETS_ALL && lw_is_directly_nested(pairs) && pairs->loads.count;
    unsigned direct =
        (has_tiles ? LW_SHARES_TILES : 0) | (method->roots.count ? LW_INVERTS_ROOTS : 0) |
        (method->own_sums.count + method->other_sums.count + method->local_sums.count ? LW_SUMS_APART : 0);
    return (pairs->reach.rank ? LW_SEARCHES : 0) | (method->sides ? LW_GATHERS : 0) |
           (pairs->has_gaps ? direct : 0);
}

static lw_method find_methods(lw_planner *planner, const lw_loop *loop)
{
    lw_arena *arena = planner->ground->arena;
    lw_method method = {0};
    for (size_t i = 0; i < loop->children.count && !method.uses; i++) {
        const lw_pairs *pairs = lw_find_pairs(arena, planner->plan->whole, loop, loop->children.items[i]);
        method.uses = pairs ? suit_pairs(arena, pairs, &method) : 0;
    }
    if (!(method.uses & (LW_SEARCHES | LW_GATHERS)) && suits_colouring(loop))
        method.uses |= LW_COLOURS;
    return method;
}

/* All that is legal for the loop under some mapping. */
static lw_method all_that_suit(lw_planner *planner, const lw_loop *loop)
{
    if (!lw_is_independent(loop) || planner->options.on_threads)
        return (lw_method){0};
    lw_method *known = g_hash_table_lookup(planner->ground->methods, loop);
    if (!known) {
        known = LW_NEW(planner->ground->arena, lw_method);
        *known = find_methods(planner, loop);
        g_hash_table_insert(planner->ground->methods, (void *)loop, known);
    }
    return *known;
}

unsigned lw_methods_that_suit(lw_planner *planner, const lw_loop *loop)
{
    return all_that_suit(planner, loop).uses;
}

/* ---- What a kernel gets ---- */

static bool may_be_many(lw_planner *planner, const lw_loop *loop)
{
    lw_size particles = lw_mean_trips(planner->costs, loop);
    return particles.basis == LW_SIZE_ASSUMED || particles.value >= fewest_particles;
}

/* Particles that all meet each other, as opposed to points that each meet a few centres. Where pairs update
 * something else than their particles, as in a histogram, that decides the mapping. */
static bool is_direct_sum(lw_planner *planner, const lw_method *method)
{
    const lw_pairs *pairs = method->pairs;
    if (!pairs || !pairs->has_gaps || (pairs->outer->updates.count && !method->sides))
        return false;
    return (pairs->meeting != LW_MEETS_ALL || lw_same_expr(pairs->outer->trips, pairs->inner->trips)) &&
           may_be_many(planner, pairs->outer);
}

/* Those of `offered` that are switched on, or that are `usual` and not switched off. */
static unsigned switched_on(lw_planner *planner, const lw_loop *loop, unsigned offered, unsigned usual)
{
    unsigned wanted = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++) {
        bool is_wished = switches[i].method & usual;
        if (lw_heeds_switch(planner, loop, switches[i].name, &is_wished) && is_wished)
            wanted |= switches[i].method;
    }
    return wanted & offered;
}

static unsigned wanted_for(lw_planner *planner, const lw_loop *loop, const lw_kernel *kernel,
                           const lw_method *method)
{
    bool has_teams = kernel->mapping == LW_MAPPING_TEAMS;
    unsigned offered = method->uses & ~(unsigned)(has_teams ? LW_COLOURS : LW_SHARES_TILES | LW_SUMS_APART);
    if (kernel->is_abreast)
        offered &= ~(unsigned)(LW_SHARES_TILES | LW_SEARCHES);
    /* A search that profiling has found too small is left in, for the port weighs the real sizes. */
    lw_size particles = lw_mean_trips(planner->costs, loop);
    unsigned usual =
        particles.basis != LW_SIZE_CONSTANT || particles.value >= fewest_particles ? LW_SEARCHES : 0;
    if (switched_on(planner, loop, offered, 0) & LW_SHARES_TILES)
        return switched_on(planner, loop, offered & ~(unsigned)LW_SEARCHES, 0);
    if (switched_on(planner, loop, method->uses, usual) & LW_SEARCHES)
        return switched_on(planner, loop, has_teams ? offered & (LW_SEARCHES | LW_INVERTS_ROOTS) : offered,
                           usual);
    usual = LW_INVERTS_ROOTS | (has_teams ? LW_SHARES_TILES | LW_GATHERS : 0);
    return switched_on(planner, loop, offered, is_direct_sum(planner, method) ? usual : 0);
}

static void add_guards(lw_arena *arena, lw_method *method, const lw_guards *guards)
{
    LW_EACH(guard, *guards)
        LW_PUSH(arena, method->guards, *guard);
}

const lw_method *lw_method_for(lw_planner *planner, const lw_loop *whole, const lw_kernel *kernel)
{
    if (kernel->mapping == LW_MAPPING_SINGLE || kernel->rank != 1 || kernel->axes[0].items[0] != whole ||
        kernel->stages || kernel->team_loops.count > 1)
        return NULL;
    lw_arena *arena = planner->ground->arena;
    lw_method method = all_that_suit(planner, whole);
    method.uses &= method.uses ? wanted_for(planner, whole, kernel, &method) : 0;
    if (!method.uses || (kernel->team_loops.count && kernel->team_loops.items[0] != method.pairs->inner))
        return NULL;
    if (method.uses & ~(unsigned)LW_COLOURS)
        add_guards(arena, &method, &method.pairs->guards);
    if (method.uses & LW_GATHERS)
        add_guards(arena, &method, &method.sides->guards);
    if (method.uses & LW_COLOURS)
        lw_keep_results_apart(arena, whole, &method.guards);
    lw_method *kept = LW_NEW(arena, lw_method);
    *kept = method;
    return kept;
}

const lw_method *lw_method_without_tiles(lw_arena *arena, const lw_method *method)
{
    if (!method || !(method->uses & LW_SHARES_TILES) || method->uses == LW_SHARES_TILES)
        return NULL;
    lw_method *rest = LW_NEW(arena, lw_method);
    *rest = *method;
    rest->uses &= ~(unsigned)LW_SHARES_TILES;
    return rest;
}

void lw_add_teams_for_pairs(lw_planner *planner, const lw_loop *root, lw_loop_sets *choices)
{
    lw_method method = all_that_suit(planner, root);
    if (!method.uses || !is_direct_sum(planner, &method) || !lw_is_independent(method.pairs->inner))
        return;
    lw_loops inner = {0};
    LW_PUSH(planner->ground->arena, inner, method.pairs->inner);
    LW_EACH(known, *choices)
        if (lw_same_loops(known, &inner))
            return;
    LW_PUSH(planner->ground->arena, *choices, inner);
}

/* ---- Estimates ---- */

static lw_device_cost scaled(lw_device_cost cost, double share)
{
    double *parts[] = {&cost.operations,    &cost.atomics,        &cost.arithmetic_seconds,
                       &cost.cache_seconds, &cost.thread_seconds, &cost.atomic_seconds};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        *parts[i] *= share;
    cost.seconds =
        cost.launch_seconds + fmax((cost.seconds - cost.launch_seconds) * share, cost.memory_seconds);
    return cost;
}

static lw_device_cost with_launches(lw_device_cost cost, double more)
{
    cost.seconds += more * cost.launch_seconds;
    cost.launch_seconds *= 1 + more;
    return cost;
}

static lw_device_cost search_cost_of(lw_costs *costs, const lw_pairs *pairs, lw_device_cost direct)
{
    double own = lw_mean_trips(costs, pairs->outer).value, met = lw_mean_trips(costs, pairs->inner).value;
    lw_device_cost cost =
        with_launches(scaled(direct, fmin(assumed_neighbours / fmax(met, 1), 1)), search_launches);
    double bytes = own * assumed_neighbours * examined_for_each * bytes_examined;
    double seconds = bytes / lw_machine_of(costs)->device_bandwidth;
    cost.memory_bytes += bytes;
    cost.memory_seconds += seconds;
    cost.seconds += seconds;
    return cost.seconds < direct.seconds ? cost : direct;
}

lw_device_cost lw_method_cost_of(lw_costs *costs, const lw_kernel *kernel, lw_device_cost plain)
{
    if (lw_uses(kernel, LW_GATHERS | LW_COLOURS)) {
        plain.atomics = plain.atomic_seconds = 0;
        plain.seconds = plain.launch_seconds + fmax(fmax(plain.arithmetic_seconds, plain.memory_seconds),
                                                    fmax(plain.cache_seconds, plain.thread_seconds));
        plain = with_launches(scaled(plain, 2), lw_uses(kernel, LW_COLOURS) ? assumed_colours : 0);
    }
    return lw_uses(kernel, LW_SEARCHES) ? search_cost_of(costs, kernel->method->pairs, plain) : plain;
}

double lw_method_handicap(const lw_kernel *kernel)
{
    if (!kernel->method)
        return 1;
    bool searches_in_teams = lw_uses(kernel, LW_SEARCHES) && kernel->mapping == LW_MAPPING_TEAMS;
    return pow(handicap_of_each, __builtin_popcount(kernel->method->uses)) *
           (searches_in_teams ? handicap_of_team_search : 1);
}

/* ---- In words ---- */

static void describe_search(lw_arena *arena, GString *text, const lw_pairs *pairs)
{
    const lw_reach *reach = &pairs->reach;
    lw_strings limits = {0}, periods = {0};
    LW_EACH(limit, reach->limits)
        LW_PUSH(arena, limits, lw_expr_text(arena, *limit));
    LW_EACH(limit, reach->squared_limits)
        LW_PUSH(arena, limits, lw_format(arena, "the root of %s", lw_expr_text(arena, *limit)));
    LW_EACH(radius, *(reach->own_radii.count ? &reach->own_radii : &reach->other_radii))
        LW_PUSH(arena, limits, lw_format(arena, "the root of the greatest %s", lw_expr_text(arena, *radius)));
    bool is_periodic = false;
    for (const lw_coordinate *each = reach->coordinates; each < reach->coordinates + reach->rank; each++) {
        LW_PUSH(arena, periods, each->period ? lw_expr_text(arena, each->period) : "open");
        is_periodic |= each->period != NULL;
    }
    g_string_append_printf(text, " A pair does nothing if it is further apart than %s, in ",
                           lw_join(arena, &limits, " and "));
    if (is_periodic)
        g_string_append_printf(text, "a periodic box (%s)", lw_join(arena, &periods, ", "));
    else
        g_string_append_printf(text, "open %zu-D space", reach->rank);
    g_string_append_printf(text, ", so %s runs only over a list of neighbours where that is faster.",
                           lw_index_name(pairs->inner));
}

const char *lw_method_text(lw_arena *arena, const lw_kernel *kernel)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (lw_uses(kernel, LW_SEARCHES))
        describe_search(arena, text, kernel->method->pairs);
    if (lw_uses(kernel, LW_GATHERS))
        g_string_append(text, " Both particles of a pair work it out, and each updates only itself.");
    if (lw_uses(kernel, LW_SUMS_APART))
        g_string_append(text, " Each member keeps its part of a particle's sums until the end.");
    if (lw_uses(kernel, LW_SHARES_TILES))
        g_string_append(text, " The teams of a block load the other particles together, a tile at a time.");
    if (lw_uses(kernel, LW_INVERTS_ROOTS))
        g_string_append(text, " It multiplies by inverse square roots where the source divides by roots.");
    if (lw_uses(kernel, LW_COLOURS))
        g_string_append(
            text, " It is launched for each colour: a set of iterations that update no element in common.");
    return lw_strdup(arena, text->str);
}
