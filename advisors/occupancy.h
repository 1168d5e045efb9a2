/* How many of a kernel's threads one multiprocessor can hold at once. */
#ifndef LW_ADVISORS_OCCUPANCY_H
#define LW_ADVISORS_OCCUPANCY_H

#include "analyses/cost/machine.h"

/* The blocks that each resource would allow. */
typedef struct {
    int by_threads, by_registers, by_shared_memory, by_slots;
    int blocks;       /* the least of those */
    int most_threads; /* of a multiprocessor */
    double share;     /* of those, from 0 to 1 */
} lw_occupancy;

/* Every limit is a figure of the machine. */
lw_occupancy lw_occupancy_of(const lw_machine *machine, int block_threads, int registers, int shared_bytes);

#endif
