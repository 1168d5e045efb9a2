/* Histograms and other scattered sums, which threads may gather apart and add to the array later. */
#ifndef LW_ANALYSES_MEMORY_BINS_H
#define LW_ANALYSES_MEMORY_BINS_H

#include "analyses/loops/loops.h"

/* Whether the loop touches the array, and only by those of its `updates` that add to a number. */
bool lw_is_only_added_to(const lw_loop *loop, const lw_array *array);

#endif
