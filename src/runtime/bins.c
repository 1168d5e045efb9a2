/* Decides whether an array is small enough for each block to gather its sums in shared memory. */
#include "device.h"
#include "run.h"
#include "transfers.h"

#include <stdio.h>

enum {
    /* Of the 48 KiB that every GPU gives a block. The rest is for reductions. */
    MOST_BYTES = 32 << 10,
    /* Further copies stop here, so that a multiprocessor still holds all the blocks that it can run. */
    MOST_BYTES_IN_COPIES = 8 << 10,
    MOST_COPIES = 32,
    UPDATES_PER_BIN = 2,
};

/* The device addresses that the array lies between; empty if they are more than `most` bytes apart. */
static lw_interval window_of(const lw_data *data, size_t most)
{
    lw_interval window = {UINTPTR_MAX, 0};
    for (size_t k = 0; k < lw_span_count(data); k++) {
        lw_span span = lw_span_of(data, k);
        uintptr_t low = (uintptr_t)lw_mirror_of(span.allocation, span.range.low);
        window = (lw_interval){LW_MIN(window.low, low), LW_MAX(window.high, low + lw_length(span.range))};
        if (window.high - window.low > most)
            return (lw_interval){0};
    }
    return window.high ? window : (lw_interval){0};
}

lw_bin_room lw_room_for_bins(const lw_data *data, size_t size, double updates, lw_geometry *geometry)
{
    lw_interval window = window_of(data, MOST_BYTES - geometry->shared_bytes);
    window.low = LW_ROUND_UP(window.low, size);
    size_t bins = lw_length(window) / size;
    lw_geometry fewer = *geometry;
    lw_limit_blocks(&fewer, lw_device_blocks);
    double most_bins = updates / (double)lw_block_count(&fewer) / UPDATES_PER_BIN;
    /* Even one thread's sums would be regrouped. */
    if (!bins || (double)bins > most_bins || lw_set.strict)
        return (lw_bin_room){.copies = 1};

    lw_bin_room room = {(char *)window.low, (unsigned)(bins * size), 1, geometry->shared_bytes};
    while (room.copies < MOST_COPIES && 2 * room.copies * room.bytes <= MOST_BYTES_IN_COPIES &&
           room.offset + 2 * room.copies * room.bytes <= MOST_BYTES &&
           (double)(bins * 2 * room.copies) <= most_bins)
        room.copies *= 2;
    *geometry = fewer;
    geometry->shared_bytes += LW_ROUND_UP(room.copies * room.bytes, 16);
    if (lw_set.trace)
        fprintf(stderr, "lw: bins %s %zu x %u\n", data->name, bins, room.copies);
    return room;
}
