#include "advisors/occupancy.h"

#include <glib.h>

enum { WARP = 32, MOST_COUNT = 1 << 24 };

/* A profile may have been imported, so its figures can be any positive numbers. */
static int count_of(double figure)
{
    return (int)CLAMP(figure, 1, MOST_COUNT);
}

static int rounded_up(int value, int grain)
{
    return (value + grain - 1) / grain * grain;
}

static int warps_by_registers(const lw_machine *machine, int registers)
{
    int schedulers = count_of(machine->processor_schedulers);
    int for_warp = rounded_up(count_of(registers) * WARP, count_of(machine->register_grain));
    return count_of(machine->processor_registers) / schedulers / for_warp * schedulers;
}

static int blocks_by_shared_memory(const lw_machine *machine, int shared_bytes)
{
    int grain = count_of(machine->shared_grain_bytes);
    int for_driver = MAX(count_of(machine->least_shared_bytes) - grain, 0);
    return count_of(machine->processor_shared_bytes) /
           rounded_up(count_of((double)shared_bytes + for_driver), grain);
}

lw_occupancy lw_occupancy_of(const lw_machine *machine, int block_threads, int registers, int shared_bytes)
{
    int most = MAX(count_of(machine->device_threads / machine->device_processors), WARP);
    int warps = rounded_up(count_of(block_threads), WARP) / WARP;
    lw_occupancy found = {
        .by_threads = most / WARP / warps,
        .by_registers = warps_by_registers(machine, registers) / warps,
        .by_shared_memory = blocks_by_shared_memory(machine, shared_bytes),
        .by_slots = count_of(machine->processor_blocks),
        .most_threads = most,
    };
    found.blocks =
        MIN(MIN(found.by_threads, found.by_registers), MIN(found.by_shared_memory, found.by_slots));
    found.share = (double)found.blocks * warps * WARP / most;
    return found;
}
