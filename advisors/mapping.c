/* Chooses how a loop's iterations are dealt out. Every layout is priced first, and the costly questions, to
 * the dependence analysis and to the writer, are asked from the cheapest layout on until one passes. */
#include "advisors/methods.h"
#include "advisors/settings/knobs.h"
#include "analyses/cost/products.h"
#include "analyses/loops/nests.h"
#include "analyses/loops/slicing.h"
#include "analyses/memory/sweeps.h"
#include "analyses/memory/turning.h"
#include "ir/tree.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_QUESTIONS = 10, MOST_CUTS = 4 };

/* Teams reorder sums and pieces are more code to read, so each must win clearly. */
static const double team_handicap = 1.15, split_handicap = 1.15, abreast_handicap = 1.3;
/* A launch costs as much as many points, so narrower waves never pay. */
static const double narrowest_wave = 6;
/* Tiles win by far at large sizes, whatever those in view, and at small ones the port does without them. */
static const double product_handicap = 0.01;
/* The model does not count what a turned tile saves. */
static const double turning_handicap = 0.6;
/* A kernel this close to its arithmetic and memory limits has nothing to gain from a split. */
static const double near_the_roof = 2;

typedef struct {
    lw_kernel kernel;
    lw_device_cost cost;
    double rating;
    bool is_wished; /* the user has switched on an optimisation that it has */
    size_t order;
} option;
typedef LW_VEC(option) options;

typedef struct {
    lw_planner *planner;
    lw_arena *scratch;
    lw_layout part; /* the loop or piece in hand */
    options found;
} search;

static void add_guards(lw_arena *arena, lw_guards *guards, const lw_guards *more)
{
    LW_EACH(guard, *more) {
        bool is_new = true;
        LW_EACH(old, *guards)
            is_new &= old->kind != guard->kind || !g_str_equal(old->text, guard->text) ||
                      old->first != guard->first || old->second != guard->second ||
                      old->same_is_safe != guard->same_is_safe ||
                      (old->kind == LW_GUARD_CONDITION && !lw_same_expr(old->condition, guard->condition));
        if (is_new)
            LW_PUSH(arena, *guards, *guard);
    }
}

/* ---- Listing the layouts ---- */

static lw_device_cost cost_of(lw_planner *planner, lw_layout part, const lw_kernel *kernel)
{
    if (planner->options.on_threads)
        return lw_threads_cost_of(planner->costs, part.whole);
    part.axes = kernel->axes;
    part.rank = kernel->rank;
    part.team_loops = kernel->team_loops;
    part.is_abreast = kernel->is_abreast;
    part.stages = kernel->stages;
    part.block = kernel->block[0] ? kernel->block : NULL;
    lw_device_cost plain =
        lw_method_cost_of(planner->costs, kernel, lw_device_cost_of(planner->costs, &part));
    return kernel->product ? lw_product_cost_of(planner->costs, kernel->product, plain) : plain;
}

static option priced(lw_planner *planner, lw_layout part, lw_kernel kernel)
{
    kernel.loop = part.loop;
    return (option){.kernel = kernel, .cost = cost_of(planner, part, &kernel)};
}

static void add_option(search *state, option each)
{
    const lw_kernel *kernel = &each.kernel;
    if (!lw_heeds_switches(state->planner, state->part.whole, kernel, &each.is_wished))
        return;
    each.rating = (each.cost.seconds - each.cost.launch_seconds) * (kernel->product ? product_handicap : 1);
    each.rating *= lw_method_handicap(kernel) * (kernel->turning ? turning_handicap : 1);
    if (kernel->mapping == LW_MAPPING_TEAMS)
        each.rating *= team_handicap;
    if (kernel->stages)
        each.rating += each.cost.launch_seconds;
    if (lw_are_waves(kernel->stages) && each.cost.threads < narrowest_wave && !each.is_wished)
        return;
    each.order = state->found.count;
    LW_PUSH(state->scratch, state->found, each);
}

/* The choice goes by the lines that a warp touches, which unlike the times do not hang on assumed sizes. */
static option with_teams_placed(lw_planner *planner, lw_layout part, option apart)
{
    lw_kernel kernel = apart.kernel;
    bool is_wished = false;
    if (kernel.mapping != LW_MAPPING_TEAMS ||
        !lw_heeds_switch(planner, part.whole, LW_OPTIMISATION_ABREAST, &is_wished))
        return apart;
    kernel.is_abreast = true;
    option abreast = priced(planner, part, kernel);
    double lines_saved = apart.cost.cache_seconds / abreast.cost.cache_seconds;
    return is_wished || lines_saved > abreast_handicap ? abreast : apart;
}

lw_kernel lw_with_teams_placed(lw_planner *planner, lw_layout part, lw_kernel apart)
{
    return with_teams_placed(planner, part, priced(planner, part, apart)).kernel;
}

/* Teams apart stay on the list, for a writer that cannot put them abreast. */
static void add_options(search *state, lw_kernel kernel)
{
    option plain = priced(state->planner, state->part, kernel);
    option placed = with_teams_placed(state->planner, state->part, plain);
    size_t first = state->found.count;
    if (placed.kernel.is_abreast)
        add_option(state, placed);
    add_option(state, plain);
    option *found = state->found.items;
    if (state->found.count == first + 2)
        found[first].rating = fmin(found[first].rating, found[first + 1].rating);
    lw_kernel variants[] = {placed.kernel, plain.kernel};
    first = state->found.count;
    for (size_t i = !placed.kernel.is_abreast; i < G_N_ELEMENTS(variants); i++) {
        variants[i].method = lw_method_for(state->planner, state->part.whole, &variants[i]);
        if (variants[i].method)
            add_option(state, priced(state->planner, state->part, variants[i]));
    }
    found = state->found.items;
    if (state->found.count == first + 2 && variants[0].method && variants[1].method &&
        variants[0].method->uses == variants[1].method->uses)
        found[first].rating = fmin(found[first].rating, found[first + 1].rating);
    variants[1].method = lw_method_without_tiles(state->planner->ground->arena, variants[1].method);
    if (variants[1].method)
        add_option(state, priced(state->planner, state->part, variants[1]));
}

static void list_products(search *state, const lw_kernels *grids)
{
    LW_EACH(grid, *grids) {
        lw_kernel kernel = *grid;
        kernel.product =
            lw_find_product(state->planner->ground->arena, state->part.loop, kernel.axes, kernel.rank);
        if (kernel.product && lw_may_fill_tiles(state->planner->costs, kernel.product))
            add_options(state, kernel);
    }
}

static void list_options(search *state)
{
    lw_arena *arena = state->planner->ground->arena;
    const lw_loop *root = state->part.loop;
    bool on_threads = state->planner->options.on_threads;
    lw_kernels grids = lw_grids_of(arena, root);
    if (!on_threads && !lw_slicing_of(root).store)
        list_products(state, &grids);
    if (lw_should_turn(state->planner, state->part.whole, root)) {
        lw_kernels turned = lw_turned_grids(arena, root);
        LW_EACH(grid, turned)
            add_options(state, *grid);
    }
    LW_EACH(grid, grids)
        if (!on_threads || (grid->rank == 1 && grid->axes[0].items[0] == root))
            add_options(state, *grid);
    if (!lw_is_independent(root) || on_threads)
        return;
    lw_loops alone = {0};
    LW_PUSH(arena, alone, root);
    lw_loop_sets teams = lw_team_choices(arena, state->planner->costs, root, false);
    if (root == state->part.whole)
        lw_add_teams_for_pairs(state->planner, root, &teams);
    LW_EACH(team, teams)
        add_options(
            state, (lw_kernel){.mapping = LW_MAPPING_TEAMS, .rank = 1, .axes = {alone}, .team_loops = *team});
}

/* ---- Taking the best that is legal ---- */

static bool is_legal(lw_arena *arena, const lw_kernel *kernel, lw_guards *guards)
{
    lw_guards needed = {0};
    if (kernel->stages)
        needed = kernel->stages->guards;
    else if (kernel->mapping == LW_MAPPING_SINGLE
                 ? !lw_one_thread_is_legal(kernel->loop, &needed)
                 : !lw_grid_is_legal(kernel->loop, kernel->axes, kernel->rank, &needed))
        return false;
    add_guards(arena, guards, &needed);
    if (kernel->product)
        add_guards(arena, guards, &kernel->product->guards);
    if (kernel->sweep)
        add_guards(arena, guards, &kernel->sweep->guards);
    if (kernel->turning)
        add_guards(arena, guards, &kernel->turning->guards);
    if (kernel->method)
        add_guards(arena, guards, &kernel->method->guards);
    LW_EACH(loop, kernel->team_loops) {
        lw_guards more = {0};
        if ((!kernel->method && !lw_suits_any_team(kernel->loop, *loop)) ||
            !lw_inner_is_independent(kernel->loop, *loop, &more))
            return false;
        add_guards(arena, guards, &more);
    }
    return true;
}

static const lw_expr *extent_of(lw_arena *arena, const lw_loop *root, const lw_loops *axis)
{
    const lw_expr *extent = NULL;
    for (size_t i = 0; i < axis->count; i++) {
        bool is_uniform = false, is_new = true;
        const lw_expr *most = lw_most_trips(root, axis->items[i], &is_uniform);
        if (!most)
            return NULL;
        for (size_t j = 0; j < i; j++)
            is_new &= !lw_same_expr(most, lw_most_trips(root, axis->items[j], &is_uniform));
        if (!extent)
            extent = most;
        else if (is_new)
            extent =
                lw_make_extreme(arena, LW_OP_GT, lw_make_binary(arena, LW_OP_GT, most, extent), most, extent);
    }
    return extent;
}

static void add_kernel(lw_arena *arena, lw_candidate *candidate, lw_layout part, lw_kernel kernel,
                       lw_device_cost cost)
{
    LW_PUSH(arena, candidate->parts, part);
    LW_PUSH(arena, candidate->region.kernels, kernel);
    LW_PUSH(arena, candidate->costs, cost);
    candidate->seconds += cost.seconds;
}

static bool is_refused(lw_planner *planner, const lw_region *region, const char **refusal)
{
    const char *why = planner->options.refusal
                          ? planner->options.refusal(planner->ground->arena, planner->plan, region)
                          : NULL;
    if (why && refusal)
        *refusal = why;
    return why != NULL;
}

static lw_candidate *new_candidate(lw_arena *arena, const lw_loop *loop)
{
    lw_candidate *candidate = LW_NEW(arena, lw_candidate);
    candidate->region.loop = loop;
    return candidate;
}

static int by_rating(const void *first, const void *second)
{
    const option *a = first, *b = second;
    if (a->is_wished != b->is_wished)
        return a->is_wished ? -1 : 1;
    if (a->rating != b->rating)
        return a->rating < b->rating ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

/* The order of the axes does not bear on legality. */
static bool same_grid(const lw_kernel *a, const lw_kernel *b)
{
    size_t shared = 0;
    for (size_t i = 0; i < a->rank; i++)
        for (size_t j = 0; j < b->rank; j++)
            shared += lw_same_loops(&a->axes[i], &b->axes[j]);
    return a->mapping == LW_MAPPING_GRID && b->mapping == LW_MAPPING_GRID && shared == a->rank &&
           shared == b->rank && !a->product == !b->product && !a->turning == !b->turning;
}

static bool is_worth_asking(const lw_kernel *kernel, const lw_kernels *failed)
{
    if (kernel->mapping == LW_MAPPING_GRID && kernel->rank == 1 && kernel->axes[0].items[0] == kernel->loop)
        return true;
    LW_EACH(other, *failed)
        if (same_grid(kernel, other))
            return false;
    return failed->count < MOST_QUESTIONS;
}

/* What the dependence analysis and the writer say of one kernel. */
typedef struct {
    bool is_legal;
    lw_guards guards;
    const lw_expr *extents[LW_MAX_AXES];
    const char *refusal;
} ruling;

/* An assumption gives a loop another recipe, and so another key. */
static char *key_of(const lw_planner *planner, const lw_kernel *kernel)
{
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%" PRIxPTR " %d %p", (uintptr_t)planner->options.refusal, kernel->mapping,
                    (void *)kernel->loop->recipe);
    g_string_append_printf(key, " %d%d%d%d%d%d%d %p", kernel->is_abreast, kernel->has_strips,
                           kernel->has_thin_warps, kernel->has_bins, !kernel->row_entries, !kernel->sweep,
                           !kernel->turning, (const void *)kernel->stages);
    for (size_t axis = 0; axis <= kernel->rank; axis++) {
        g_string_append_c(key, ';');
        LW_EACH(loop, *(axis < kernel->rank ? &kernel->axes[axis] : &kernel->team_loops))
            g_string_append_printf(key, " %p", (void *)(*loop)->recipe);
    }
    if (kernel->product)
        g_string_append(key, " product");
    if (kernel->method)
        g_string_append_printf(key, " method %u", kernel->method->uses);
    return g_string_free(key, false);
}

static const ruling *ruling_on(lw_planner *planner, const lw_loop *whole, lw_kernel kernel)
{
    lw_arena *arena = planner->ground->arena;
    g_autofree char *key = key_of(planner, &kernel);
    ruling *found = g_hash_table_lookup(planner->ground->rulings, key);
    if (found)
        return found;
    found = LW_NEW(arena, ruling);
    g_hash_table_insert(planner->ground->rulings, lw_strdup(arena, key), found);
    found->is_legal = is_legal(arena, &kernel, &found->guards);
    if (!found->is_legal)
        return found;
    for (size_t axis = 0; axis < kernel.rank; axis++)
        found->extents[axis] = kernel.extents[axis] = extent_of(arena, kernel.loop, &kernel.axes[axis]);
    is_refused(planner, &(lw_region){.loop = whole, .kernels = {&kernel, 1}, .guards = found->guards},
               &found->refusal);
    if (found->refusal)
        g_debug("%s: the writer refuses %s: %s", whole->id, key, found->refusal);
    return found;
}

/* Null if it is illegal, or if the writer refuses it; only the latter sets `*refusal`. */
static lw_candidate *candidate_of(lw_planner *planner, lw_layout part, const option *each, bool is_set,
                                  const char **refusal)
{
    lw_arena *arena = planner->ground->arena;
    lw_kernel kernel = each->kernel;
    const ruling *verdict = ruling_on(planner, part.whole, kernel);
    lw_kernel refined = kernel;
    if (verdict->is_legal && !verdict->refusal &&
        lw_refine_grid(planner, part.whole, &each->cost, &refined)) {
        if (refined.sweep && ruling_on(planner, part.whole, refined)->refusal)
            refined.sweep = NULL;
        if (!ruling_on(planner, part.whole, refined)->refusal)
            kernel = refined;
        verdict = ruling_on(planner, part.whole, kernel);
    }
    kernel.why = planner->options.on_threads ? lw_sharing_text(arena, &kernel)
                                             : lw_mapping_text(arena, &kernel, &each->cost, is_set);
    g_debug("%s: %s, %.3g s: %s", part.whole->id, verdict->is_legal ? "legal" : "illegal", each->cost.seconds,
            kernel.why);
    if (verdict->refusal && refusal)
        *refusal = verdict->refusal;
    if (!verdict->is_legal || verdict->refusal)
        return NULL;
    lw_candidate *candidate = new_candidate(arena, part.whole);
    candidate->region.guards = verdict->guards;
    memcpy((void *)kernel.extents, (const void *)verdict->extents, sizeof kernel.extents);
    add_kernel(arena, candidate, part, kernel, each->cost);
    return candidate;
}

static const lw_candidate *best_option(search *state, const char **refusal)
{
    if (state->found.count)
        qsort(state->found.items, state->found.count, sizeof(option), by_rating);
    lw_kernels failed = {0};
    LW_EACH(each, state->found) {
        if (!is_worth_asking(&each->kernel, &failed))
            continue;
        const lw_candidate *candidate = candidate_of(state->planner, state->part, each, false, refusal);
        if (candidate)
            return candidate;
        LW_PUSH(state->scratch, failed, each->kernel);
    }
    return NULL;
}

static const lw_candidate *best_kernel(lw_planner *planner, lw_layout part, const char **refusal)
{
    g_autoptr(lw_arena) scratch = lw_arena_new();
    search state = {.planner = planner, .scratch = scratch, .part = part};
    list_options(&state);
    return best_option(&state, refusal);
}

static const lw_candidate *best_in_stages(lw_planner *planner, const lw_loop *loop, bool in_waves,
                                          const char **refusal)
{
    g_autoptr(lw_arena) scratch = lw_arena_new();
    search state = {.planner = planner, .scratch = scratch, .part = {.loop = loop, .whole = loop}};
    lw_kernels kernels = lw_staged_kernels(planner, loop, in_waves);
    LW_EACH(kernel, kernels)
        add_options(&state, *kernel);
    return best_option(&state, refusal);
}

/* ---- Splitting the body ---- */

typedef struct {
    size_t index;             /* of the first statement after it */
    lw_guards guards;         /* that cutting here needs */
    const lw_candidate *best; /* for all the statements before it */
} cut;

static lw_candidate *concatenated(lw_arena *arena, const cut *at, const lw_candidate *rest)
{
    lw_candidate *both = new_candidate(arena, rest->region.loop);
    const lw_candidate *parts[] = {at->best, rest};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        for (size_t k = 0; k < parts[i]->costs.count; k++)
            add_kernel(arena, both, parts[i]->parts.items[k], parts[i]->region.kernels.items[k],
                       parts[i]->costs.items[k]);
        add_guards(arena, &both->region.guards, &parts[i]->region.guards);
    }
    add_guards(arena, &both->region.guards, &at->guards);
    return both;
}

static const lw_candidate *best_for_piece(lw_planner *planner, const lw_loop *loop, size_t first, size_t end)
{
    const lw_loop *piece = lw_loop_piece(loop, first, end - first);
    if (!piece || !piece->trips)
        return NULL;
    return best_kernel(planner,
                       (lw_layout){.loop = piece, .whole = loop, .first = first, .count = end - first}, NULL);
}

/* The best sequence of two or more kernels, each for a run of the body's statements. */
static const lw_candidate *best_split(lw_planner *planner, const lw_loop *loop)
{
    const lw_stmts *body = &loop->stmt->body->children;
    cut cuts[MOST_CUTS + 1];
    size_t count = 0;
    for (size_t i = 1; i < body->count && count < MOST_CUTS; i++) {
        cuts[count] = (cut){.index = i};
        if ((lw_is_loop(body->items[i - 1]) || lw_is_loop(body->items[i])) &&
            lw_split_is_legal(loop, i, &cuts[count].guards))
            count++;
    }
    cuts[count] = (cut){.index = body->count};
    for (size_t end = 0; end <= count; end++) {
        cut *here = &cuts[end];
        here->best = end < count ? best_for_piece(planner, loop, 0, here->index) : NULL;
        for (size_t start = 0; start < end; start++) {
            const lw_candidate *rest =
                cuts[start].best ? best_for_piece(planner, loop, cuts[start].index, here->index) : NULL;
            if (rest && (!here->best || cuts[start].best->seconds + rest->seconds < here->best->seconds))
                here->best = concatenated(planner->ground->arena, &cuts[start], rest);
        }
    }
    return cuts[count].best;
}

static const lw_candidate *best_for_slice(lw_planner *planner, const lw_loop *loop, lw_slicing slicing)
{
    const lw_loop *slice = lw_slice_of(loop, slicing);
    return slice ? best_kernel(planner, (lw_layout){.loop = slice, .whole = loop}, NULL) : NULL;
}

static const lw_candidate *best_with_slice_first(lw_planner *planner, const lw_loop *loop, lw_slicing first)
{
    cut between = {0};
    if (!lw_slice_may_go_first(loop, first, &between.guards))
        return NULL;
    between.best = best_for_slice(planner, loop, first);
    const lw_candidate *rest =
        between.best ? best_for_slice(planner, loop, (lw_slicing){first.store, !first.is_alone}) : NULL;
    return rest ? concatenated(planner->ground->arena, &between, rest) : NULL;
}

/* The best pair of kernels of which one is for a store from an inner loop, and the other for the rest. */
static const lw_candidate *best_slicing(lw_planner *planner, const lw_loop *loop)
{
    const lw_candidate *best = NULL;
    lw_stmts stores = lw_separable_stores(planner->ground->arena, loop);
    LW_EACH(store, stores) {
        const lw_candidate *pair = best_with_slice_first(planner, loop, (lw_slicing){*store, false});
        pair = pair ? pair : best_with_slice_first(planner, loop, (lw_slicing){*store, true});
        if (pair && (!best || pair->seconds < best->seconds))
            best = pair;
    }
    return best;
}

static bool is_far_from_roof(const lw_candidate *whole)
{
    const lw_device_cost *cost = &whole->costs.items[0];
    return cost->seconds >
           near_the_roof * (cost->launch_seconds + fmax(cost->arithmetic_seconds, cost->memory_seconds));
}

/* Of two ways to run a loop, each of which may be null, the one in more kernels must win clearly. */
static const lw_candidate *better_of(lw_planner *planner, const lw_candidate *whole,
                                     const lw_candidate *parts)
{
    bool wins = parts && (!whole || parts->seconds * split_handicap < whole->seconds);
    return wins && !is_refused(planner, &parts->region, NULL) ? parts : whole;
}

static bool can_be_split(const lw_loop *loop)
{
    return loop->stmt->body->kind == LW_STMT_BLOCK && loop->children.count;
}

static const lw_candidate *best_in_parts(lw_planner *planner, const lw_loop *loop, const lw_candidate *whole)
{
    bool may_gain = !whole || is_far_from_roof(whole), is_wished = false;
    const lw_candidate *best =
        may_gain && can_be_split(loop) ? better_of(planner, whole, best_split(planner, loop)) : whole;
    /* A slice is worth its second pass only where it frees a serial loop, or spares atomics. */
    may_gain &= !lw_is_independent(loop) || loop->updates.count;
    if (lw_heeds_switch(planner, loop, LW_OPTIMISATION_FISSION, &is_wished) && (may_gain || is_wished)) {
        const lw_candidate *sliced = better_of(planner, is_wished ? NULL : best, best_slicing(planner, loop));
        best = sliced ? sliced : best;
    }
    return best;
}

const lw_candidate *lw_best_mapping(lw_planner *planner, const lw_loop *loop, const char **refusal)
{
    if (!loop->trips)
        return NULL;
    const lw_candidate *whole = best_kernel(planner, (lw_layout){.loop = loop, .whole = loop}, refusal);
    if (planner->options.on_threads || (whole && whole->region.kernels.items[0].method))
        return whole;
    const lw_candidate *best =
        !whole || lw_is_independent(loop) ? best_in_stages(planner, loop, false, NULL) : NULL;
    best = best ? best : best_in_parts(planner, loop, whole);
    return best ? best : best_in_stages(planner, loop, true, NULL);
}

const lw_candidate *lw_single_mapping(lw_planner *planner, const lw_loop *loop)
{
    return lw_attempt_of(planner, loop, LW_MAPPING_BY_ONE, NULL)->candidate;
}

/* ---- What the user asks for ---- */

static lw_attempt unwritable(lw_planner *planner, const char *why)
{
    return (lw_attempt){.refusal = lw_format(planner->ground->arena, "It cannot be written so: %s.", why)};
}

static lw_attempt if_writable(lw_planner *planner, const lw_candidate *candidate)
{
    const char *why = NULL;
    return is_refused(planner, &candidate->region, &why) ? unwritable(planner, why)
                                                         : (lw_attempt){.candidate = candidate};
}

lw_attempt lw_try_kernel(lw_planner *planner, const lw_loop *loop, lw_kernel kernel)
{
    lw_arena *arena = planner->ground->arena;
    lw_layout part = {.loop = loop, .whole = loop};
    option wanted = priced(planner, part, kernel);
    const char *why = NULL;
    kernel.method = lw_method_for(planner, loop, &kernel);
    option variant = kernel.method ? priced(planner, part, kernel) : wanted;
    const lw_candidate *candidate = kernel.method ? candidate_of(planner, part, &variant, true, NULL) : NULL;
    candidate = candidate ? candidate : candidate_of(planner, part, &wanted, true, &why);
    if (candidate || why)
        return why ? unwritable(planner, why) : (lw_attempt){.candidate = candidate};
    if (kernel.team_loops.count && !lw_suits_any_team(loop, kernel.team_loops.items[0]))
        return (lw_attempt){
            .refusal = "A team's members could not each have their own work arrays here, or their own "
                       "part of a sum that is made only under a condition."};
    if (kernel.mapping != LW_MAPPING_GRID)
        return (lw_attempt){.refusal = "It is safe only if its pointers and bounds pass checks that cannot "
                                       "be made before the nest starts."};
    lw_reason reason = lw_why_not_grid(arena, loop, kernel.axes, kernel.rank);
    return (lw_attempt){.refusal = reason.message, .witness = reason.witness};
}

lw_attempt lw_try_split(lw_planner *planner, const lw_loop *loop)
{
    const lw_candidate *split = can_be_split(loop) ? best_split(planner, loop) : NULL;
    split = split ? split : best_slicing(planner, loop);
    if (!split)
        return (lw_attempt){
            .refusal = "Its body cannot be cut, beside an inner loop, into parts that are each a kernel."};
    return if_writable(planner, split);
}

lw_attempt lw_try_stages(lw_planner *planner, const lw_loop *loop, bool in_waves)
{
    const char *why = NULL;
    const lw_candidate *candidate = best_in_stages(planner, loop, in_waves, &why);
    if (candidate || why)
        return candidate ? (lw_attempt){.candidate = candidate} : unwritable(planner, why);
    return (lw_attempt){.refusal =
                            in_waves ? "No waves were found that keep its dependences in order and are wide "
                                       "enough to be worth a launch."
                                     : "Its iterations are not proven to depend on just one of them."};
}

lw_attempt lw_with_block(lw_planner *planner, const lw_candidate *candidate,
                         const unsigned block[LW_MAX_AXES])
{
    lw_arena *arena = planner->ground->arena;
    lw_candidate *shaped = new_candidate(arena, candidate->region.loop);
    shaped->region.guards = candidate->region.guards;
    for (size_t k = 0; k < candidate->parts.count; k++) {
        lw_kernel kernel = candidate->region.kernels.items[k];
        memcpy(kernel.block, block, sizeof kernel.block);
        kernel.turning = NULL;
        kernel.row_entries = NULL;
        if (kernel.is_abreast || kernel.has_strips || kernel.has_thin_warps) {
            kernel.is_abreast = kernel.has_strips = kernel.has_thin_warps = false;
            lw_device_cost cost = cost_of(planner, candidate->parts.items[k], &kernel);
            kernel.why = lw_mapping_text(arena, &kernel, &cost, true);
        }
        add_kernel(arena, shaped, candidate->parts.items[k], kernel,
                   cost_of(planner, candidate->parts.items[k], &kernel));
    }
    return if_writable(planner, shaped);
}
