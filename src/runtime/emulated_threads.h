/* Runs a kernel's threads on the CPU, one at a time, with blocks, warps and lanes in a shuffled order. */
#ifndef LW_EMULATED_THREADS_H
#define LW_EMULATED_THREADS_H

#include "lw_launch.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    unsigned x, y, z;
} lw_triple;

/* Of the thread that is running. */
typedef struct {
    lw_triple thread, block, threads, blocks;
} lw_coordinates;
extern lw_coordinates lw_emulated;
extern char lw_shared_bytes[];

void lw_emulate(const lw_geometry *geometry, void (*thread)(void *), void *closure);

/* Ends the whole kernel at once. */
void lw_emulated_abandon(void);
void lw_emulated_wait_for_warp(void);
void lw_emulated_wait_for_block(void);
void lw_emulated_wait_for_unfinished(void); /* the same, but some of the threads may have returned */
enum { LW_EXCHANGE_LIMIT = 512 };
void lw_emulated_exchange(void *value, size_t size, unsigned bits);
bool lw_emulated_arrives_last(unsigned *arrivals, unsigned blocks);
/* A load or store that does not count as a race. */
void lw_emulated_atomic_copy(void *to, const void *from, size_t size);

#ifdef __cplusplus
}
#endif

#endif
