#include "advisors/writers/mpi/scaling.h"

#include "advisors/estimates.h"
#include "advisors/limits.h"
#include "advisors/movement.h"
#include "advisors/wording.h"
#include "advisors/writers/cuda/cuda.h"
#include "advisors/writers/mpi/cuda_mpi.h"

#include <math.h>
#include <stdlib.h>

/* Slabs hold the least memory, so another grid must do this much better. */
static const double least_gain = 1.02;

/* ---- One loop ---- */

/* The share of a loop's runs before which ported loops have written the array again. */
static double staleness(const lw_plan *plan, const lw_movement *movement, const lw_shared_loop *reader,
                        const lw_array *array)
{
    LW_EACH(data, movement->data) {
        double writes = 0;
        bool is_its = false;
        LW_EACH(touch, data->kernels) {
            is_its |= touch->array == array;
            writes += touch->writes ? lw_estimate_of(plan, touch->loop)->runs : 0;
        }
        if (is_its)
            return fmin(1, writes / reader->runs);
    }
    return 0;
}

static void add_halo(lw_arena *arena, lw_shared_loop *loop, const lw_loops *cut, const lw_halo *halo,
                     double bytes)
{
    double points = 1, layers = 0;
    LW_EACH(axis, loop->axes)
        points *= axis->extent;
    lw_cut_axis *axis = loop->axes.items;
    for (size_t k = LW_MAX_AXES; axis && k-- > 0;)
        if (cut[k].count) {
            axis->layers = fmax(axis->layers, halo->layers[k]);
            axis->point_bytes += halo->layers[k] * bytes / points;
            layers += halo->layers[k];
            axis++;
        }
    if (halo->reading != LW_READS_NEARBY)
        loop->gathered_bytes += bytes;
    loop->is_all_to_all |= halo->reading == LW_READS_ALL;
    if (layers > 0 || halo->reading != LW_READS_NEARBY)
        LW_PUSH(arena, loop->halos, *halo);
}

static void add_times(lw_arena *arena, const lw_plan *plan, lw_shared_loop *loop)
{
    const lw_limits *limits = lw_limits_of(arena, plan, loop->loop);
    double launches = 0;
    LW_EACH(kernel, limits->kernels) {
        launches += kernel->cost.launch_seconds;
        loop->least_seconds +=
            kernel->cost.thread_seconds / fmax(kernel->cost.threads / limits->machine->device_threads, 1);
    }
    loop->kernel_seconds = fmax(0, lw_estimate_of(plan, loop->loop)->kernel_seconds / loop->runs - launches);
    loop->least_seconds = fmin(loop->least_seconds, loop->kernel_seconds);
}

static lw_shared_loop describe(lw_arena *arena, const lw_plan *plan, const lw_movement *movement,
                               const lw_region *region)
{
    lw_costs *costs = lw_costs_of(plan);
    lw_cu_cutting cutting = lw_cu_cutting_of(arena, plan, region);
    lw_shared_loop loop = {region->loop, cutting.why_whole, .runs = lw_estimate_of(plan, region->loop)->runs};
    add_times(arena, plan, &loop);
    lw_halos halos = {0};
    if (loop.why_whole) {
        LW_EACH(array, region->loop->arrays)
            if ((*array)->is_read && !(*array)->is_written)
                LW_PUSH(arena, halos, (lw_halo){*array, LW_READS_UNKNOWN, {0}});
    } else {
        halos = lw_halos_of(arena, costs, region->loop, cutting.loops);
    }
    for (size_t k = LW_MAX_AXES; k-- > 0;)
        if (cutting.loops[k].count) {
            const lw_loop *along = cutting.loops[k].items[0];
            LW_PUSH(
                arena, loop.axes,
                (lw_cut_axis){lw_counter_name(along), .extent = fmax(1, lw_mean_trips(costs, along).value)});
        }
    LW_EACH(halo, halos) {
        double share = staleness(plan, movement, &loop, halo->array);
        if (share > 0)
            add_halo(arena, &loop, cutting.loops, halo,
                     share * lw_bytes_touched(costs, region->loop, halo->array));
    }
    LW_EACH(scalar, region->loop->scalars)
        loop.combines |= !loop.why_whole && (*scalar)->role == LW_SCALAR_REDUCTION;
    return loop;
}

/* ---- Its time on a grid of ranks ---- */

int lw_parts_along(const lw_shared_loop *loop, const int grid[LW_MAX_AXES], size_t axis)
{
    int parts = grid[axis];
    for (size_t rest = axis + 1; axis + 1 == loop->axes.count && rest < LW_MAX_AXES; rest++)
        parts *= grid[rest];
    return parts;
}

typedef struct {
    double share; /* of the first problem's iterations */
    double faces, bytes;
} box;

/* That of a rank in the middle. `growth` stretches the outermost axis. */
static box box_of(const lw_shared_loop *loop, const int grid[LW_MAX_AXES], double growth)
{
    box made = {.share = loop->why_whole ? growth : 1};
    double sides[LW_MAX_AXES] = {0}, points = 1;
    for (size_t k = 0; k < loop->axes.count; k++) {
        double extent = loop->axes.items[k].extent;
        sides[k] = ceil(extent * (k ? 1 : growth) / lw_parts_along(loop, grid, k));
        made.share *= sides[k] / ceil(extent);
        points *= sides[k];
    }
    for (size_t k = 0; k < loop->axes.count; k++) {
        double faces = loop->axes.items[k].point_bytes > 0 ? fmin(lw_parts_along(loop, grid, k) - 1, 2) : 0;
        made.faces += faces;
        made.bytes += faces / 2 * loop->axes.items[k].point_bytes * points / sides[k];
    }
    return made;
}

static double seconds_of(const lw_machine *machine, const lw_shared_loop *loop, const int grid[LW_MAX_AXES],
                         double growth)
{
    box own = box_of(loop, grid, growth);
    double gpus = (double)grid[0] * grid[1] * grid[2], tree = log2(gpus) * machine->network_seconds;
    double work =
        fmax(loop->kernel_seconds * own.share, loop->least_seconds) * (loop->is_all_to_all ? growth : 1);
    double halos = own.faces > 0 ? machine->sync_seconds + own.faces * machine->launch_seconds +
                                       machine->network_seconds + own.bytes / machine->network_bandwidth
                                 : 0;
    double gathered = loop->gathered_bytes * growth * (1 - 1 / gpus);
    double gathering =
        gathered > 0 ? machine->sync_seconds + tree + gathered / machine->network_bandwidth : 0;
    return (1 + own.faces) * machine->launch_seconds + fmax(work, halos) + gathering +
           (loop->combines ? machine->sync_seconds + tree : 0);
}

static double total_on(const lw_scaling *scaling, const int grid[LW_MAX_AXES], double growth)
{
    double total = 0;
    LW_EACH(loop, scaling->loops)
        total += loop->runs * seconds_of(scaling->machine, loop, grid, growth);
    return total;
}

static lw_scaling_step step_at(const lw_scaling *scaling, int gpus)
{
    lw_scaling_step best = {gpus, {gpus, 1, 1}, 0, 0};
    best.strong_seconds = total_on(scaling, best.grid, 1);
    best.weak_seconds = total_on(scaling, best.grid, gpus);
    for (int last = 1; last * last * last <= gpus; last *= 2)
        for (int middle = last; middle * middle * last <= gpus; middle *= 2) {
            lw_scaling_step other = {gpus, {gpus / middle / last, middle, last}, 0, best.weak_seconds};
            other.strong_seconds = total_on(scaling, other.grid, 1);
            if (other.strong_seconds * least_gain < best.strong_seconds)
                best = other;
        }
    return best;
}

/* ---- The program ---- */

static int longer_first(const void *first, const void *second)
{
    const lw_shared_loop *a = first, *b = second;
    double longer = b->runs * b->kernel_seconds - a->runs * a->kernel_seconds;
    return (longer > 0) - (longer < 0);
}

const lw_scaling *lw_predict_scaling(lw_arena *arena, const lw_plan *plan)
{
    if (lw_options_of(plan)->refusal != lw_mpi_target.refusal)
        plan = lw_plan_again(arena, plan, lw_options_for(plan, &lw_mpi_target));
    const lw_outlook *outlook = lw_outlook_of(plan);
    lw_movement movement = lw_movement_of(arena, plan);
    lw_scaling *scaling = LW_NEW(arena, lw_scaling);
    scaling->machine = lw_machine_of(lw_costs_of(plan));
    scaling->basis = outlook->basis;
    scaling->host_seconds = outlook->host_seconds * (1 - outlook->ported_share);
    LW_EACH(region, plan->regions)
        if (lw_estimate_of(plan, (*region)->loop)->runs > 0)
            LW_PUSH(arena, scaling->loops, describe(arena, plan, &movement, *region));
    if (scaling->loops.count)
        qsort(scaling->loops.items, scaling->loops.count, sizeof *scaling->loops.items, longer_first);
    for (int k = 0; k <= LW_MOST_DOUBLINGS; k++)
        scaling->steps[k] = step_at(scaling, 1 << k);
    return scaling;
}
