/* Chooses how a loop's iterations are dealt out. Every layout is priced first, and the costly questions, to
 * the dependence analysis and to the writer, are asked from the cheapest layout on until one passes. */
#include "advisors/planner.h"
#include "analyses/loops/nests.h"
#include "ir/tree.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_QUESTIONS = 10, MOST_CUTS = 4 };

/* Teams reorder sums and pieces are more code to read, so each must win clearly. */
static const double team_handicap = 1.15, split_handicap = 1.15;
/* A kernel this close to its arithmetic and memory limits has nothing to gain from a split. */
static const double near_the_roof = 2;

typedef struct {
    lw_kernel kernel;
    lw_device_cost cost;
    double rating;
    size_t order;
    unsigned axis_bits; /* of a grid: which sets it uses, since their order does not bear on legality */
} option;
typedef LW_VEC(option) options;

typedef struct {
    lw_planner *planner;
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

static void add_option(search *state, lw_kernel kernel, unsigned axis_bits)
{
    lw_layout layout = state->part;
    layout.axes = kernel.axes;
    layout.rank = kernel.rank;
    layout.team_loops = kernel.team_loops;
    kernel.loop = layout.loop;
    lw_device_cost cost = lw_device_cost_of(state->planner->costs, &layout);
    double rating = cost.seconds - cost.launch_seconds;
    if (kernel.mapping == LW_MAPPING_TEAMS)
        rating *= team_handicap;
    LW_PUSH(state->planner->arena, state->found,
            (option){kernel, cost, rating, state->found.count, axis_bits});
}

static bool share_a_loop(const lw_loops *first, const lw_loops *second)
{
    LW_EACH(one, *first)
        LW_EACH(other, *second)
            if (*one == *other)
                return true;
    return false;
}

static bool are_apart(const lw_kernel *kernel)
{
    for (size_t i = 0; i < kernel->rank; i++)
        for (size_t j = 0; j < i; j++)
            if (share_a_loop(&kernel->axes[i], &kernel->axes[j]))
                return false;
    return true;
}

/* `sets` runs from the outermost inwards. Each chosen set gets a turn as the first axis. */
static void add_grids(search *state, const lw_loop_sets *sets, unsigned bits)
{
    for (size_t first = sets->count; first-- > 0;) {
        if (!(bits >> first & 1U))
            continue;
        lw_kernel kernel = {.mapping = LW_MAPPING_GRID, .rank = 1, .axes = {sets->items[first]}};
        for (size_t other = sets->count; other-- > 0;)
            if (other != first && bits >> other & 1U)
                kernel.axes[kernel.rank++] = sets->items[other];
        if (are_apart(&kernel))
            add_option(state, kernel, bits);
    }
}

static void list_options(search *state)
{
    lw_arena *arena = state->planner->arena;
    const lw_loop *root = state->part.loop;
    lw_loops alone = {0};
    LW_PUSH(arena, alone, root);
    lw_loop_sets sets = {0}, inner = lw_inner_axes(arena, root);
    if (lw_is_independent(root))
        LW_PUSH(arena, sets, alone);
    LW_EACH(set, inner)
        LW_PUSH(arena, sets, *set);
    for (unsigned bits = 1; bits < 1U << sets.count; bits++)
        if (__builtin_popcount(bits) <= LW_MAX_AXES)
            add_grids(state, &sets, bits);
    if (!lw_is_independent(root))
        return;
    lw_loop_sets teams = lw_team_choices(state->planner, root);
    LW_EACH(team, teams)
        add_option(state,
                   (lw_kernel){.mapping = LW_MAPPING_TEAMS, .rank = 1, .axes = {alone}, .team_loops = *team},
                   0);
}

/* ---- Taking the best that is legal ---- */

static bool is_legal(lw_arena *arena, const lw_kernel *kernel, lw_guards *guards)
{
    lw_guards needed = {0};
    if (!lw_grid_is_legal(kernel->loop, kernel->axes, kernel->rank, &needed))
        return false;
    add_guards(arena, guards, &needed);
    LW_EACH(loop, kernel->team_loops) {
        lw_guards more = {0};
        if (!lw_inner_is_independent(kernel->loop, *loop, &more))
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
            extent = lw_make_conditional(arena, lw_make_binary(arena, LW_OP_GT, most, extent), most, extent);
    }
    return extent;
}

static void add_kernel(lw_arena *arena, lw_candidate *candidate, lw_kernel kernel, lw_device_cost cost)
{
    LW_PUSH(arena, candidate->region.kernels, kernel);
    LW_PUSH(arena, candidate->costs, cost);
    candidate->seconds += cost.seconds;
}

static bool is_refused(lw_planner *planner, const lw_candidate *candidate, const char **refusal)
{
    const char *why = planner->options.refusal
                          ? planner->options.refusal(planner->arena, planner->plan, &candidate->region)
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
    if (a->rating != b->rating)
        return a->rating < b->rating ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static bool repeats_illegal_grid(const option *each, const options *illegal)
{
    LW_EACH(other, *illegal)
        if (each->axis_bits && other->axis_bits == each->axis_bits)
            return true;
    return false;
}

static const lw_candidate *best_kernel(lw_planner *planner, lw_layout part, const char **refusal)
{
    lw_arena *arena = planner->arena;
    search state = {.planner = planner, .part = part};
    list_options(&state);
    if (state.found.count)
        qsort(state.found.items, state.found.count, sizeof(option), by_rating);
    options illegal = {0};
    LW_EACH(each, state.found) {
        lw_kernel *kernel = &each->kernel;
        bool is_plain = each->axis_bits == 1 && lw_is_independent(part.loop);
        if (!is_plain && (illegal.count >= MOST_QUESTIONS || repeats_illegal_grid(each, &illegal)))
            continue;
        lw_candidate *candidate = new_candidate(arena, part.whole);
        bool legal = is_legal(arena, kernel, &candidate->region.guards);
        kernel->why = lw_mapping_text(arena, kernel, &each->cost);
        g_debug("%s: %s, %.3g s: %s", part.whole->id, legal ? "legal" : "illegal", each->cost.seconds,
                kernel->why);
        if (legal) {
            for (size_t axis = 0; axis < kernel->rank; axis++)
                kernel->extents[axis] = extent_of(arena, part.loop, &kernel->axes[axis]);
            add_kernel(arena, candidate, *kernel, each->cost);
            if (!is_refused(planner, candidate, refusal))
                return candidate;
        }
        LW_PUSH(arena, illegal, *each);
    }
    return NULL;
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
            add_kernel(arena, both, parts[i]->region.kernels.items[k], parts[i]->costs.items[k]);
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
                here->best = concatenated(planner->arena, &cuts[start], rest);
        }
    }
    return cuts[count].best;
}

static bool may_gain_from_split(const lw_loop *loop, const lw_candidate *whole)
{
    if (loop->stmt->body->kind != LW_STMT_BLOCK || !loop->children.count)
        return false;
    if (!whole)
        return true;
    const lw_device_cost *cost = &whole->costs.items[0];
    return cost->seconds >
           near_the_roof * (cost->launch_seconds + fmax(cost->arithmetic_seconds, cost->memory_seconds));
}

const lw_candidate *lw_best_mapping(lw_planner *planner, const lw_loop *loop, const char **refusal)
{
    if (!loop->trips)
        return NULL;
    const lw_candidate *whole = best_kernel(planner, (lw_layout){.loop = loop, .whole = loop}, refusal);
    const lw_candidate *split = may_gain_from_split(loop, whole) ? best_split(planner, loop) : NULL;
    if (split && (!whole || split->seconds * split_handicap < whole->seconds) &&
        !is_refused(planner, split, NULL))
        return split;
    return whole;
}

const lw_candidate *lw_single_mapping(lw_planner *planner, const lw_loop *loop)
{
    lw_kernel kernel = {.loop = loop, .mapping = LW_MAPPING_SINGLE};
    lw_device_cost cost = lw_device_cost_of(planner->costs, &(lw_layout){.loop = loop, .whole = loop});
    kernel.why = lw_mapping_text(planner->arena, &kernel, &cost);
    lw_candidate *candidate = new_candidate(planner->arena, loop);
    add_kernel(planner->arena, candidate, kernel, cost);
    return is_refused(planner, candidate, NULL) ? NULL : candidate;
}
