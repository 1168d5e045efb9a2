/* The tiles' shape and their slices are those of src/runtime/products.c. */
#include "analyses/cost/products.h"

#include <math.h>

enum { TILE_ROWS = 128, TILE_COLUMNS = 64, LEAST_SIDE = 8, LEAST_DEPTH = 16, LEAST_SLICE_DEPTH = 64 };

/* The matrix units make doubles twice as fast as a thread does, and floats no faster. */
static const double matrix_unit_gain = 2, share_of_peak = 0.8;
/* The grid that suits the plain kernel also suits the one that stores the sums. */
static const double share_of_plain = 0.001;

static bool may_reach(lw_costs *costs, const lw_loop *loop, double least)
{
    lw_size trips = lw_mean_trips(costs, loop);
    return trips.basis == LW_SIZE_ASSUMED || trips.value >= least;
}

bool lw_may_fill_tiles(lw_costs *costs, const lw_product *product)
{
    return may_reach(costs, product->rows.loop, LEAST_SIDE) &&
           may_reach(costs, product->columns.loop, LEAST_SIDE) &&
           may_reach(costs, product->k_loop, LEAST_DEPTH);
}

/* How well a guessed size fills its last tile must not decide which way the product is turned. */
static double tiles_along(lw_costs *costs, const lw_loop *loop, double side)
{
    lw_size trips = lw_mean_trips(costs, loop);
    return trips.basis == LW_SIZE_ASSUMED ? trips.value / side : ceil(trips.value / side);
}

lw_device_cost lw_product_cost_of(lw_costs *costs, const lw_product *product, lw_device_cost plain)
{
    const lw_machine *machine = lw_machine_of(costs);
    double rows = lw_mean_trips(costs, product->rows.loop).value,
           columns = lw_mean_trips(costs, product->columns.loop).value,
           depth = lw_mean_trips(costs, product->k_loop).value;
    double batches = product->batch.loop ? lw_mean_trips(costs, product->batch.loop).value : 1;
    double tiles = fmax(batches * tiles_along(costs, product->rows.loop, TILE_ROWS) *
                            tiles_along(costs, product->columns.loop, TILE_COLUMNS),
                        1);
    double slices = fmax(fmin(floor(2 * machine->device_processors / tiles), depth / LEAST_SLICE_DEPTH), 1);
    double turns = ceil(tiles * slices / machine->device_processors);
    double flops = 2.0 * TILE_ROWS * TILE_COLUMNS * depth / slices * turns * machine->device_processors;

    lw_device_cost cost = {.threads = plain.threads,
                           .operations = plain.operations,
                           .memory_bytes = plain.memory_bytes,
                           .launch_seconds = plain.launch_seconds,
                           .is_awaited = plain.is_awaited,
                           .coalesced_share = 1};
    LW_EACH(summand, product->summands) {
        double peak =
            summand->sum_type->size == sizeof(float)
                ? machine->device_float_flops
                : fmin(matrix_unit_gain * machine->device_double_flops, machine->device_float_flops);
        cost.arithmetic_seconds += flops / (share_of_peak * peak);
        cost.memory_bytes += 2 * batches * rows * columns * slices * (double)summand->sum_type->size;
        cost.launch_seconds += machine->launch_seconds;
    }
    cost.memory_seconds = cost.memory_bytes / machine->device_bandwidth;
    cost.seconds =
        cost.launch_seconds + cost.arithmetic_seconds + cost.memory_seconds + share_of_plain * plain.seconds;
    return cost.seconds < plain.seconds ? cost : plain;
}
