/* Finds the sets of inner loops that are worth trying as an axis or as a team's work. Whether a choice is
 * legal is asked later, and only of the best. */
#include "advisors/planner.h"
#include "analyses/loops/nests.h"
#include "ir/tree.h"

enum { MOST_AXES = 8, SHORTEST_TEAM_LOOP = 8 };

static lw_loops joined(lw_arena *arena, const lw_loops *first, const lw_loops *second)
{
    lw_loops both = {0};
    LW_EACH(loop, *first)
        LW_PUSH(arena, both, *loop);
    LW_EACH(loop, *second)
        LW_PUSH(arena, both, *loop);
    return both;
}

static size_t stores_within(const lw_loop *root, const lw_loop *loop)
{
    size_t count = 0;
    LW_EACH(access, root->accesses)
        count += access->is_write && (loop == root || lw_stmt_contains(loop->stmt, access->stmt));
    return count;
}

static bool can_be_on_axis(const lw_loop *root, const lw_loop *loop)
{
    bool is_uniform = false;
    return lw_is_independent(loop) && lw_most_trips(root, loop, &is_uniform);
}

static lw_loop_sets covers_below(lw_arena *arena, const lw_loop *root, const lw_loop *loop);

static lw_loop_sets covers_of(lw_arena *arena, const lw_loop *root, const lw_loop *loop)
{
    lw_loop_sets covers = {0};
    if (can_be_on_axis(root, loop)) {
        lw_loops alone = {0};
        LW_PUSH(arena, alone, loop);
        LW_PUSH(arena, covers, alone);
    }
    lw_loop_sets deeper = covers_below(arena, root, loop);
    LW_EACH(cover, deeper)
        LW_PUSH(arena, covers, *cover);
    return covers;
}

/* Each way to pick, under every child that stores, loops that take in all its stores. */
static lw_loop_sets covers_below(lw_arena *arena, const lw_loop *root, const lw_loop *loop)
{
    size_t stores = stores_within(root, loop), covered = 0;
    lw_loop_sets covers = {0};
    bool is_first = true;
    LW_EACH(child, loop->children) {
        size_t own = stores_within(root, *child);
        if (stores && !own)
            continue;
        covered += own;
        lw_loop_sets parts = covers_of(arena, root, *child), products = {0};
        LW_EACH(cover, covers)
            for (size_t i = 0; i < parts.count && products.count < MOST_AXES; i++)
                LW_PUSH(arena, products, joined(arena, cover, &parts.items[i]));
        covers = is_first ? parts : products;
        is_first = false;
    }
    covers.count = covered == stores ? MIN(covers.count, MOST_AXES) : 0;
    return covers;
}

lw_loop_sets lw_inner_axes(lw_arena *arena, const lw_loop *root)
{
    return covers_below(arena, root, root);
}

/* ---- Grids ---- */

static bool share_a_loop(const lw_loops *first, const lw_loops *second)
{
    LW_EACH(one, *first)
        LW_EACH(other, *second)
            if (*one == *other)
                return true;
    return false;
}

bool lw_axes_are_apart(const lw_kernel *kernel)
{
    for (size_t i = 0; i < kernel->rank; i++)
        for (size_t j = 0; j < i; j++)
            if (share_a_loop(&kernel->axes[i], &kernel->axes[j]))
                return false;
    return true;
}

/* `sets` runs from the outermost inwards, and `bits` picks some. */
static void add_grids(lw_arena *arena, const lw_loop_sets *sets, unsigned bits, lw_kernels *grids)
{
    for (size_t first = sets->count; first-- > 0;) {
        if (!(bits >> first & 1U))
            continue;
        lw_kernel kernel = {.mapping = LW_MAPPING_GRID, .rank = 1, .axes = {sets->items[first]}};
        for (size_t other = sets->count; other-- > 0;)
            if (other != first && bits >> other & 1U)
                kernel.axes[kernel.rank++] = sets->items[other];
        if (lw_axes_are_apart(&kernel))
            LW_PUSH(arena, *grids, kernel);
    }
}

lw_kernels lw_grids_of(lw_arena *arena, const lw_loop *root)
{
    lw_loops alone = {0};
    LW_PUSH(arena, alone, root);
    lw_loop_sets sets = {0}, inner = lw_inner_axes(arena, root);
    if (lw_is_independent(root))
        LW_PUSH(arena, sets, alone);
    LW_EACH(set, inner)
        LW_PUSH(arena, sets, *set);
    lw_kernels grids = {0};
    for (unsigned bits = 1; bits < 1U << sets.count; bits++)
        if (__builtin_popcount(bits) <= LW_MAX_AXES)
            add_grids(arena, &sets, bits, &grids);
    return grids;
}

/* ---- Teams ---- */

/* Each thread of a team has its own copy of what the body declares, so the team cannot fill it together. */
static bool writes_local_array(const lw_loop *root, const lw_loop *loop)
{
    LW_EACH(array, loop->arrays) {
        const lw_var *var = (*array)->root;
        if ((*array)->is_written && (*array)->is_storage && var && var->declaration && lw_is_automatic(var) &&
            lw_stmt_contains(root->stmt, var->declaration))
            return true;
    }
    return false;
}

static bool has_cell(const lw_loop *loop, const lw_expr *use)
{
    LW_EACH(scalar, loop->scalars)
        LW_EACH(each, (*scalar)->uses)
            if (*each == use)
                return true;
    return false;
}

/* A team loads and stores its loop's cells whether or not it updates them, unless they are the kernel's. */
static bool would_touch_more(const lw_loop *root, const lw_loop *loop)
{
    LW_EACH(scalar, loop->scalars)
        if ((*scalar)->may_be_untouched && !has_cell(root, (*scalar)->uses.items[0]))
            return true;
    return false;
}

bool lw_suits_any_team(const lw_loop *root, const lw_loop *loop)
{
    LW_EACH(array, loop->arrays)
        if ((*array)->role == LW_ARRAY_SCRATCH)
            return false;
    return !writes_local_array(root, loop) && !would_touch_more(root, loop);
}

typedef struct {
    lw_arena *arena;
    lw_costs *costs;
    const lw_loop *root;
    double least_trips;
    lw_loops taken;
} team_search;

static bool can_be_shared(const team_search *search, const lw_loop *loop)
{
    LW_EACH(taken, search->taken)
        if (*taken == loop)
            return false;
    return lw_is_independent(loop) && lw_mean_trips(search->costs, loop).value >= search->least_trips &&
           lw_suits_any_team(search->root, loop);
}

static void gather_team_loops(const team_search *search, const lw_loop *loop, bool innermost, lw_loops *found)
{
    LW_EACH(child, loop->children) {
        size_t before = found->count;
        bool can = can_be_shared(search, *child);
        if (innermost || !can)
            gather_team_loops(search, *child, innermost, found);
        if (can && found->count == before)
            LW_PUSH(search->arena, *found, *child);
    }
}

bool lw_same_loops(const lw_loops *a, const lw_loops *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = a->items[i] == b->items[i];
    return same;
}

static void add_team_choices(const team_search *search, lw_loop_sets *choices)
{
    for (int innermost = 0; innermost < 2; innermost++) {
        lw_loops found = {0};
        gather_team_loops(search, search->root, innermost, &found);
        bool is_new = found.count > 0;
        LW_EACH(known, *choices)
            is_new &= !lw_same_loops(known, &found);
        if (is_new)
            LW_PUSH(search->arena, *choices, found);
    }
}

lw_loop_sets lw_team_choices(lw_arena *arena, lw_costs *costs, const lw_loop *root, bool even_short)
{
    lw_loop_sets choices = {0};
    if (even_short)
        add_team_choices(&(team_search){arena, costs, root, .least_trips = 0}, &choices);
    add_team_choices(&(team_search){arena, costs, root, .least_trips = SHORTEST_TEAM_LOOP}, &choices);
    return choices;
}

lw_loop_sets lw_team_choices_beside(lw_arena *arena, lw_costs *costs, const lw_loop *root,
                                    const lw_loops *taken)
{
    lw_loop_sets choices = {0};
    add_team_choices(&(team_search){arena, costs, root, SHORTEST_TEAM_LOOP, *taken}, &choices);
    return choices;
}
