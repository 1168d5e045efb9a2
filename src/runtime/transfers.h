/* Copies between allocations and their mirrors. They are queued, so that neighbours on the device travel
 * together. Pointers are translated on the way up, and restored on the way down. */
#ifndef LW_TRANSFERS_H
#define LW_TRANSFERS_H

#include "allocations.h"

char *lw_mirror_of(const lw_allocation *allocation, uintptr_t address);
/* The entry for the aligned word at this address. The allocation must have translations. */
lw_translation *lw_translation_at(const lw_allocation *allocation, uintptr_t address);

void lw_queue_upload(lw_allocation *allocation, lw_interval range);
/* `to` gets the range's first byte: it is the range itself, or a buffer. */
void lw_queue_download(lw_allocation *allocation, lw_interval range, void *to);
/* The same between this rank's host and its own device. With one rank there is no difference. */
void lw_queue_own_upload(lw_allocation *allocation, lw_interval range);
void lw_queue_own_download(lw_allocation *allocation, lw_interval range, void *to);
/* Does all that is queued, the downloads first. */
void lw_transfer(void);

/* Copies at once, and counts the bytes. */
void lw_upload(char *device, const void *host, size_t size);
void lw_download(void *host, const char *device, size_t size);

#endif
