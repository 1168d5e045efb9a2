/* How often a region is going to run, as far as the host loops around it, or a profile, can tell before it
 * does. With that a port need not wait to see whether starting the device will pay. No result may depend on
 * it. */
#ifndef LW_ADVISORS_FORESIGHT_H
#define LW_ADVISORS_FORESIGHT_H

#include "advisors/plan.h"

/* A host loop in each of whose iterations the region runs. It has one of the two counts, or both. */
typedef struct {
    const lw_loop *loop;
    /* C for its trips as a double, in the user's own words. It is safe to evaluate just before the loop. If
     * the loop may end early, it is only the most. */
    const char *trips;
    double profiled_trips; /* 0 if `trips` is exact */
} lw_repeater;

typedef struct {
    LW_VEC(lw_repeater) loops; /* from the innermost outwards */
    double calls;              /* the region runs this many times the product of their trips */
    bool is_complete;          /* and no more than that in the whole program */
} lw_foresight;

/* There is nothing to go by if it has no loops and is not complete. */
lw_foresight lw_foresight_of(lw_arena *arena, const lw_plan *plan, const lw_region *region);

#endif
