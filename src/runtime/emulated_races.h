/* The emulation's device memory, and a watch on how kernels use it.
 *
 * Threads run one at a time, so a race would change no result. Instead every load and store of a kernel is
 * compared with the last ones at its address. Each stretch that a thread runs between two barriers has a
 * stamp, in rising order, and two accesses race if no barrier stands between their stamps. */
#ifndef LW_EMULATED_RACES_H
#define LW_EMULATED_RACES_H

#include "intervals.h"

/* Reserves the address space. Empty if there is too little. */
lw_interval lw_reserve_device_memory(void);
void lw_discard_device_memory(lw_interval range);

typedef struct {
    uint32_t now; /* 0 outside a kernel */
    /* The first stamp of the kernel; of the block; since its last barrier; of the warp since then; and since
     * the warp's own last barrier. */
    uint32_t kernel, block, block_phase, warp, warp_phase;
} lw_stamps;
extern lw_stamps lw_stamp;

/* A kernel may also touch its threads' stacks and its arguments. */
void lw_watch_kernel(lw_interval stacks, const void *arguments);
void lw_stop_watching(void);

/* For a live session: the library that holds an edited kernel, whose variables count as the program's. */
enum { LW_MOST_GUEST_BYTES = 16 << 20 };
extern lw_interval lw_guest;

/* Of the kernel that is running. */
extern const char *lw_emulated_where;

#endif
