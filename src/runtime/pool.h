/* Device memory, cut from a few large chunks. Blocks that are taken one after another lie side by side. */
#ifndef LW_POOL_H
#define LW_POOL_H

#include "intervals.h"

typedef struct {
    char *address;          /* null if there is no block */
    char *start, *end;      /* with the padding on each side, which belongs to this block alone */
    struct lw_chunk *chunk; /* null if the memory is not the pool's */
} lw_block;

/* Device memory that a library's caller has lent. */
extern lw_intervals lw_foreign_memory;
bool lw_is_foreign(lw_interval range); /* all of it */

/* The address is `phase` more than a multiple of 16. False if the device is full. */
bool lw_take_block(lw_block *block, size_t size, size_t phase);
/* Kernels that were already launched may go on using it. */
void lw_return_block(lw_block *block);

#endif
