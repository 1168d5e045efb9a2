/* The bytes that a box of iterations may touch. They are never too few, and along an axis that is not cut
 * they take in the gaps, so that a slab is one interval. */
#ifndef LW_RANKS_FOOTPRINTS_H
#define LW_RANKS_FOOTPRINTS_H

#include "boxes.h"
#include "run.h"
#include "sets.h"

typedef struct {
    const lw_data *data;
    unsigned use;
    long low, high;
    lw_dimension dimensions[LW_MOST_DIMENSIONS];
    int count;
    const lw_data *indices; /* see lw_touches_through; or null */
    long scale;
} lw_pattern;
typedef LW_LIST(lw_pattern) lw_patterns;

/* As offsets from the array's base, so that it holds for whichever array the next run is given. */
typedef struct {
    lw_intervals touched, written;
} lw_footprint;

/* The unused entries of a list may be junk that differs from rank to rank. This gives all the first rank's.
 */
void lw_agree_on_indices(const lw_patterns *patterns);
/* Fills in an empty footprint for each of the run's arrays. */
void lw_find_footprints(const lw_run *run, const lw_patterns *patterns, const lw_cuts *cuts,
                        const lw_box *box, lw_footprint *found);
/* Adds the addresses that a footprint's offsets have in this array. */
void lw_add_addresses(lw_intervals *addresses, const lw_data *data, const lw_intervals *offsets);

#endif
