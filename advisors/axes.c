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

static bool can_be_shared(lw_planner *planner, const lw_loop *root, const lw_loop *loop)
{
    return lw_is_independent(loop) && lw_mean_trips(planner->costs, loop).value >= SHORTEST_TEAM_LOOP &&
           !writes_local_array(root, loop) && !would_touch_more(root, loop);
}

static void gather_team_loops(lw_planner *planner, const lw_loop *root, const lw_loop *loop, bool innermost,
                              lw_loops *found)
{
    LW_EACH(child, loop->children) {
        size_t before = found->count;
        bool can = can_be_shared(planner, root, *child);
        if (innermost || !can)
            gather_team_loops(planner, root, *child, innermost, found);
        if (can && found->count == before)
            LW_PUSH(planner->arena, *found, *child);
    }
}

lw_loop_sets lw_team_choices(lw_planner *planner, const lw_loop *root)
{
    lw_loop_sets choices = {0};
    LW_EACH(array, root->arrays)
        if ((*array)->role == LW_ARRAY_SCRATCH)
            return choices;
    lw_loops outermost = {0}, innermost = {0};
    gather_team_loops(planner, root, root, false, &outermost);
    gather_team_loops(planner, root, root, true, &innermost);
    bool differ = outermost.count != innermost.count;
    for (size_t i = 0; !differ && i < outermost.count; i++)
        differ = outermost.items[i] != innermost.items[i];
    if (outermost.count)
        LW_PUSH(planner->arena, choices, outermost);
    if (differ)
        LW_PUSH(planner->arena, choices, innermost);
    return choices;
}
