/* Refinements of a legal grid. They change which thread runs which point, and what a block or a warp keeps at
 * hand. The figures come from measurements on an H100. */
#include "advisors/methods.h"
#include "advisors/settings/knobs.h"
#include "analyses/loops/nests.h"
#include "analyses/loops/reuse.h"
#include "analyses/memory/bins.h"
#include "analyses/memory/sweeps.h"
#include "analyses/memory/turning.h"

/* A strip's rows are unrolled, and a large body would run out of registers. */
enum { MOST_ACCESSES_IN_STRIP = 40, MOST_STREAMS = 4, SMALL_NUMBER = 4 };

static const double least_reuse = 0.15, least_points_for_strips = 1 << 19, least_side_to_turn = 256;
static const double least_sweeps = 20, least_points_to_block = 1 << 20;
static const double most_coalesced_for_thin_warps = 0.6, least_trips_for_thin_warps = 64;

static bool is_rectangular(const lw_kernel *kernel)
{
    const lw_loop *loop = kernel->loop;
    size_t depth = 1;
    for (; loop->children.count == 1; loop = loop->children.items[0])
        depth++;
    bool is_uniform = depth == kernel->rank && !loop->children.count;
    for (size_t axis = 0; is_uniform && axis < kernel->rank; axis++)
        lw_most_trips(kernel->loop, kernel->axes[axis].items[0], &is_uniform);
    return is_uniform;
}

/* Of a nest in which each loop holds one other. */
static bool may_have_points(lw_planner *planner, const lw_loop *loop, double least)
{
    double points = 1;
    for (; loop; loop = loop->children.count ? loop->children.items[0] : NULL) {
        lw_size trips = lw_mean_trips(planner->costs, loop);
        if (trips.basis == LW_SIZE_ASSUMED)
            return true;
        points *= trips.value;
    }
    return points >= least;
}

/* With one load of four bytes for each array, too few are under way to keep the memory busy. */
static bool streams_small_numbers(const lw_kernel *kernel)
{
    const lw_loop *loop = kernel->loop;
    size_t streams = 0;
    LW_EACH(access, loop->accesses) {
        if (access->is_invariant)
            continue;
        lw_stride stride = lw_stride_along(loop, access, kernel->axes[0].items[0]);
        if (stride.kind != LW_STRIDE_CONSTANT || ABS(stride.bytes) > SMALL_NUMBER || access->is_conditional)
            return false;
        streams++;
    }
    return streams > 1 && streams <= MOST_STREAMS && !loop->callees.count;
}

/* Where an array is updated in place, each row's loads wait for the stores of the row before. */
static bool suits_strips(lw_planner *planner, const lw_kernel *kernel)
{
    const lw_loop *loop = kernel->loop;
    bool streams = streams_small_numbers(kernel) && may_have_points(planner, loop, least_points_for_strips);
    if (kernel->rank == 1)
        return streams;
    LW_EACH(array, loop->arrays)
        if ((*array)->is_read && (*array)->is_written)
            return false;
    return streams || (lw_count_varying_accesses(loop) <= MOST_ACCESSES_IN_STRIP &&
                       lw_share_of_loads_reused(loop, kernel->axes[1].items[0]) >= least_reuse);
}

static bool suits_thin_warps(lw_planner *planner, const lw_kernel *kernel, const lw_device_cost *cost)
{
    bool runs_long = false;
    LW_EACH(child, kernel->loop->children)
        runs_long |= lw_mean_trips(planner->costs, *child).value >= least_trips_for_thin_warps;
    return runs_long && cost->coalesced_share <= most_coalesced_for_thin_warps;
}

/* The threads make the root's updates only if it is on an axis. Among teams abreast, one that has finished
 * would take another's wait for the block's last barrier, and empty the bins too soon. */
static bool suits_bins(const lw_kernel *kernel)
{
    bool is_shared = false, has_sums = false;
    for (size_t axis = 0; axis < kernel->rank; axis++)
        is_shared |= kernel->axes[axis].items[0] == kernel->loop;
    LW_EACH(array, kernel->loop->arrays)
        has_sums = has_sums || (kernel->loop->updates.count && lw_is_only_added_to(kernel->loop, *array));
    return is_shared && has_sums && !kernel->is_abreast;
}

/* Any other kernel of the time loop would come between the sweeps. */
static bool is_among_sweeps(lw_planner *planner, const lw_loop *loop)
{
    lw_arena *arena = planner->ground->arena;
    if (!loop->parent)
        return true;
    LW_EACH(sibling, loop->parent->children) {
        lw_kernels grids = lw_is_independent(*sibling) ? lw_grids_of(arena, *sibling) : (lw_kernels){0};
        bool may_follow = !grids.count || *sibling == loop;
        LW_EACH(grid, grids)
            may_follow = may_follow || lw_find_sweep(arena, *sibling, grid->axes, grid->rank);
        if (!may_follow)
            return false;
    }
    return true;
}

/* Sweeps that take turns in one loop gain only together, so the switch of either serves both. */
static const lw_sweep *sweep_to_block(lw_planner *planner, const lw_kernel *kernel)
{
    const lw_loop *loop = kernel->loop;
    bool is_wished = false;
    if (!lw_heeds_switch(planner, loop, LW_OPTIMISATION_TIME_BLOCKS, &is_wished))
        return NULL;
    if (loop->parent)
        LW_EACH(sibling, loop->parent->children)
            is_wished |= lw_is_wished_for(planner, *sibling, LW_OPTIMISATION_TIME_BLOCKS);
    lw_size runs = lw_runs_of(planner->costs, loop);
    if (!is_wished && (kernel->rank < 2 || (runs.basis != LW_SIZE_ASSUMED && runs.value < least_sweeps) ||
                       runs.value <= 1 || !may_have_points(planner, loop, least_points_to_block)))
        return NULL;
    const lw_sweep *sweep = lw_find_sweep(planner->ground->arena, loop, kernel->axes, kernel->rank);
    if (is_wished || !sweep)
        return sweep;
    return (sweep->reach > 0 || (loop->parent && loop->parent->children.count > 1)) &&
                   is_among_sweeps(planner, loop)
               ? sweep
               : NULL;
}

const lw_access *lw_row_entries_of(const lw_kernel *kernel)
{
    const lw_loop *root = kernel->loop;
    bool is_uniform = false;
    if (kernel->team_loops.count != 1 || kernel->is_abreast || kernel->stages || kernel->has_bins ||
        lw_most_trips(root, kernel->team_loops.items[0], &is_uniform))
        return NULL;
    /* Whole warps combine a result, and working memory is laid out before the teams' width is known. */
    LW_EACH(scalar, root->scalars)
        if ((*scalar)->role != LW_SCALAR_INDUCTION &&
            ((*scalar)->role != LW_SCALAR_PRIVATE || (*scalar)->live_out))
            return NULL;
    LW_EACH(array, root->arrays)
        if ((*array)->role == LW_ARRAY_SCRATCH)
            return NULL;
    LW_EACH(access, root->accesses) {
        lw_stride stride = lw_stride_along(root, access, kernel->team_loops.items[0]);
        if (access->array->base && stride.kind == LW_STRIDE_CONSTANT && stride.bytes)
            return access;
    }
    return NULL;
}

bool lw_refine_grid(lw_planner *planner, const lw_loop *whole, const lw_device_cost *cost, lw_kernel *kernel)
{
    bool is_wished = false;
    if (kernel->mapping == LW_MAPPING_SINGLE || kernel->stages || kernel->product || kernel->turning ||
        lw_uses(kernel, ~(unsigned)(LW_SEARCHES | LW_INVERTS_ROOTS)) || planner->options.on_threads)
        return false;
    kernel->has_bins =
        lw_heeds_switch(planner, whole, LW_OPTIMISATION_BINS, &(bool){false}) && suits_bins(kernel);
    if (kernel->method)
        return kernel->has_bins;
    if (lw_heeds_switch(planner, whole, LW_OPTIMISATION_NARROW, &(bool){false}))
        kernel->row_entries = lw_row_entries_of(kernel);
    if (kernel->mapping != LW_MAPPING_GRID || kernel->has_bins)
        return lw_is_refined(kernel);
    if (kernel->loop == whole)
        kernel->sweep = sweep_to_block(planner, kernel);
    kernel->has_thin_warps = kernel->rank == 1 &&
                             lw_heeds_switch(planner, whole, LW_OPTIMISATION_THIN_WARPS, &is_wished) &&
                             (is_wished || suits_thin_warps(planner, kernel, cost));
    kernel->has_strips = !kernel->has_thin_warps &&
                         lw_heeds_switch(planner, whole, LW_OPTIMISATION_STRIPS, &is_wished) &&
                         is_rectangular(kernel) && (is_wished || suits_strips(planner, kernel));
    return lw_is_refined(kernel);
}

bool lw_should_turn(lw_planner *planner, const lw_loop *whole, const lw_loop *root)
{
    bool is_wished = false;
    if (planner->options.on_threads || !lw_heeds_switch(planner, whole, LW_OPTIMISATION_TURNING, &is_wished))
        return false;
    return is_wished || (root->children.count == 1 && !root->children.items[0]->children.count &&
                         lw_mean_trips(planner->costs, root).value >= least_side_to_turn &&
                         lw_mean_trips(planner->costs, root->children.items[0]).value >= least_side_to_turn);
}

lw_kernels lw_turned_grids(lw_arena *arena, const lw_loop *root)
{
    lw_kernels grids = root->children.count == 1 ? lw_grids_of(arena, root) : (lw_kernels){0}, turned = {0};
    LW_EACH(grid, grids) {
        grid->turning = lw_find_turning(arena, root, grid->axes, grid->rank);
        if (grid->turning)
            LW_PUSH(arena, turned, *grid);
    }
    return turned;
}
