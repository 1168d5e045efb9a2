/* Refinements of a legal grid. They change only which thread runs which point, so they need no proof. The
 * figures come from measurements on an H100. */
#include "advisors/settings/knobs.h"
#include "analyses/loops/nests.h"
#include "analyses/loops/reuse.h"
#include "analyses/memory/bins.h"

/* A strip's rows are unrolled, and a large body would run out of registers. */
enum { MOST_ACCESSES_IN_STRIP = 40 };

static const double least_reuse = 0.15;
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

/* Where an array is updated in place, each row's loads wait for the stores of the row before. */
static bool suits_strips(const lw_kernel *kernel)
{
    const lw_loop *loop = kernel->loop;
    LW_EACH(array, loop->arrays)
        if ((*array)->is_read && (*array)->is_written)
            return false;
    return loop->accesses.count <= MOST_ACCESSES_IN_STRIP &&
           lw_share_of_loads_reused(loop, kernel->axes[1].items[0]) >= least_reuse;
}

static bool suits_thin_warps(lw_planner *planner, const lw_kernel *kernel, const lw_device_cost *cost)
{
    bool runs_long = false;
    LW_EACH(child, kernel->loop->children)
        runs_long |= lw_mean_trips(planner->costs, *child).value >= least_trips_for_thin_warps;
    return runs_long && cost->coalesced_share <= most_coalesced_for_thin_warps;
}

/* The threads make the root's updates only if it is on an axis. */
static bool suits_bins(const lw_kernel *kernel)
{
    bool is_shared = false, has_sums = false;
    for (size_t axis = 0; axis < kernel->rank; axis++)
        is_shared |= kernel->axes[axis].items[0] == kernel->loop;
    LW_EACH(array, kernel->loop->arrays)
        has_sums = has_sums || (kernel->loop->updates.count && lw_is_only_added_to(kernel->loop, *array));
    return is_shared && has_sums;
}

bool lw_refine_grid(lw_planner *planner, const lw_loop *whole, const lw_device_cost *cost, lw_kernel *kernel)
{
    bool is_wished = false;
    if (kernel->mapping == LW_MAPPING_SINGLE || kernel->stages || kernel->product ||
        planner->options.on_threads)
        return false;
    kernel->has_bins =
        lw_heeds_switch(planner, whole, LW_OPTIMISATION_BINS, &(bool){false}) && suits_bins(kernel);
    if (kernel->mapping != LW_MAPPING_GRID || kernel->has_bins)
        return kernel->has_bins;
    if (kernel->rank == 1)
        kernel->has_thin_warps = lw_heeds_switch(planner, whole, LW_OPTIMISATION_THIN_WARPS, &is_wished) &&
                                 (is_wished || suits_thin_warps(planner, kernel, cost));
    else
        kernel->has_strips = lw_heeds_switch(planner, whole, LW_OPTIMISATION_STRIPS, &is_wished) &&
                             is_rectangular(kernel) && (is_wished || suits_strips(kernel));
    return lw_is_refined(kernel);
}
