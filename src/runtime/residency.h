/* Which side holds the valid copy of each byte. All of this needs lw_lock, except to read the flags.
 * Functions that say "queues" leave the copying to lw_settle. */
#ifndef LW_RESIDENCY_H
#define LW_RESIDENCY_H

#include "allocations.h"
#include "lw.h"
#include "lw_launch.h"
#include "report.h"

/* The allocations that launchers have used under one class number. */
typedef struct lw_class {
    LW_LIST(lw_allocation *) members;
    struct lw_class *merged_into;
    /* lw_may_be_dirty and lw_is_watching are these two for all classes together. */
    bool may_be_dirty;
    bool is_watched; /* something depends on the members' contents: a device copy, or a cached fact */
    uint64_t losses; /* changes when a member becomes less current, or less dirty */
    lw_data_account *account; /* null until a region has used the class on the device */
} lw_class;

extern bool lw_may_be_dirty;
/* Changes when an allocation with `is_in_rows` ends or changes its class. */
extern uint64_t lw_rows_epoch;
/* Changes when mirrors are evicted. */
extern uint64_t lw_mirror_epoch;

lw_class *lw_class_numbered(int number); /* LW_ESCAPED has one too, which no hook names */
void lw_watch(lw_class *class);
bool lw_is_tracked(const lw_allocation *allocation);
lw_data_account *lw_account_of(const lw_allocation *allocation); /* may be null */

/* Puts an allocation in a class. A pointer `is_doubtful` if it may be junk in a table's unused slot: then
 * the allocation may be a stranger that the host writes with no hook, so its contents are checked before
 * anything is copied over them. Returns false if the pointer is certainly junk. */
bool lw_adopt(lw_allocation *allocation, int class_number, bool is_doubtful);
/* For a hook that names the allocation, which is therefore no stranger. */
void lw_vouch_for(lw_allocation *allocation);
/* Of the host's bytes. */
uint64_t lw_hash_of(lw_interval range);
/* Frees all that hangs on the allocation, and copies nothing. */
void lw_disown(lw_allocation *allocation);

/* Queues what makes the host's copy valid. */
void lw_to_host(lw_allocation *allocation, lw_interval range);
/* The host may write the range, which must not be dirty unless every byte will be written. */
void lw_host_changes(lw_allocation *allocation, lw_interval range);
/* Both of those for a class, or with null for all classes, and lw_settle. */
void lw_class_to_host(lw_class *class, bool is_written);

/* False if the device is full. */
bool lw_give_mirror(lw_allocation *allocation);
/* Queues what makes the mirror valid. */
void lw_to_device(lw_allocation *allocation, lw_interval range);
/* Call it before lw_to_device on a range that a kernel may write. */
void lw_before_device_changes(lw_allocation *allocation);
void lw_device_changes(lw_allocation *allocation, lw_interval range);
/* Makes kernels see `device` in the word at `slot`, where the host has `host`. Call it before lw_to_device.
 */
void lw_translate(lw_allocation *table, uintptr_t slot, lw_translation translation);
/* The pointer that the host has, or would have, in that word. */
uintptr_t lw_pointer_at(lw_allocation *table, uintptr_t slot);

void lw_settle(void);
/* Brings everything back, and frees every mirror. */
void lw_evict_all(void);

#endif
