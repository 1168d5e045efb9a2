/* The table of the program's allocations. It has a lock of its own, so any thread may call these at any time.
 */
#ifndef LW_ALLOCATIONS_H
#define LW_ALLOCATIONS_H

#include "intervals.h"
#include "pool.h"

/* A pointer that stands translated in a device copy. */
typedef struct {
    uintptr_t host, device;
} lw_translation;

typedef struct {
    lw_interval extent;
    void **scope; /* of an automatic variable: what lw_untrack will be given */

    /* The rest belongs to residency.c, under lw_lock. It is all zero until a launcher uses the allocation. */
    struct lw_class *class;
    size_t place_in_class;
    lw_block mirror;
    lw_intervals current;         /* valid on the device */
    lw_intervals dirty;           /* valid only there */
    uint64_t version;             /* changes when either side may have written */
    uint64_t host_version;        /* when the host may have */
    lw_translation *translations; /* one for each aligned word, or null */
    lw_interval translated;       /* encloses those that are set */
    bool is_doubtful;             /* see lw_adopt */
    uint64_t host_hash;
    struct lw_share *share; /* see ranks/shares.h */
    bool is_in_rows;        /* a cached lw_row_set points to it */
    uint64_t visit;         /* for whoever must see each allocation once */
    unsigned misses;        /* downloads of a range since a kernel last wrote */
} lw_allocation;

/* A heap block. Most get no lw_allocation until lw_find wants one. */
void lw_register_block(void *block, size_t size);
/* Anything. Whatever overlaps it is dropped, unless that is the same static variable. */
void lw_register(lw_interval extent, void **scope);
/* Both drop the device's copy without bringing it back. The first returns the block's size, or 0. */
size_t lw_unregister_block(void *block);
void lw_unregister_variable(uintptr_t address, void **scope);

/* The allocation that holds this byte, or null. */
lw_allocation *lw_find(uintptr_t address);
/* One that overlaps the range, from among those that a launcher may have used. */
lw_allocation *lw_find_used(lw_interval range);

/* Held across fork. */
void lw_lock_table(void);
void lw_unlock_table(void);

#endif
