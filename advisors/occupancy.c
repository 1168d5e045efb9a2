#include "advisors/occupancy.h"

#include <glib.h>

enum { WARP = 32, REGISTERS = 65536, SCHEDULERS = 4, REGISTER_GRAIN = 256, RESERVED_SHARED_BYTES = 1024 };

static int rounded_up(int value, int grain)
{
    return (value + grain - 1) / grain * grain;
}

lw_occupancy lw_occupancy_of(const lw_machine *machine, int block_threads, int registers, int shared_bytes)
{
    int most = (int)CLAMP(machine->device_threads / machine->device_processors, WARP, 1 << 16);
    int shared_kilobytes = most >= 2048 ? 164 : most >= 1536 ? 100 : 64;
    int warps = rounded_up(CLAMP(block_threads, 1, 1 << 16), WARP) / WARP;
    /* Each scheduler has its own part of the registers, and gives them out to whole warps. */
    int warp_registers = rounded_up(CLAMP(registers, 1, REGISTERS) * WARP, REGISTER_GRAIN);
    lw_occupancy found = {
        .by_threads = most / WARP / warps,
        .by_registers = REGISTERS / SCHEDULERS / warp_registers * SCHEDULERS / warps,
        .by_shared_memory =
            shared_kilobytes * 1024 / (CLAMP(shared_bytes, 0, 1 << 30) + RESERVED_SHARED_BYTES),
        .by_slots = most >= 2048 ? 32 : 16,
        .most_threads = most,
    };
    found.blocks =
        MIN(MIN(found.by_threads, found.by_registers), MIN(found.by_shared_memory, found.by_slots));
    found.share = (double)found.blocks * warps * WARP / most;
    return found;
}
