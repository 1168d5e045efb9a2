/* What a plan would gain, loop by loop and for the whole program, with the arithmetic behind each figure.
 * All seconds are totals over one run of the program. */
#ifndef LW_ADVISORS_ESTIMATES_H
#define LW_ADVISORS_ESTIMATES_H

#include "advisors/plan.h"

typedef enum { LW_RUN_WHERE_IT_IS, LW_RUN_ON_THREADS, LW_RUN_ON_GPU } lw_placement;
const char *lw_placement_name(lw_placement placement); /* "stay", "cpu-threads", "gpu" */
const char *lw_size_basis_name(lw_size_basis basis);   /* "measured", "constant", "assumed" */

typedef struct {
    const lw_loop *loop;
    lw_placement placement;
    lw_size_basis basis;
    double runs, operations, bytes;
    double host_seconds;
    double share;            /* of the program's time, from 0 to 1 */
    double threaded_seconds; /* 0 unless its iterations are independent */
    /* The rest is 0 unless the loop could be a region, or holds some. The start-up is the program's. */
    double kernel_seconds; /* launches included */
    double transfer_seconds;
    double speedup;        /* host_seconds over all that the loop would then take */
    double gain_seconds;   /* negative if it loses */
    bool is_measured;      /* on the host and on the device */
    lw_strings arithmetic; /* one step to a line */
} lw_estimate;

typedef struct {
    lw_size_basis basis;
    double host_seconds, port_seconds; /* the latter with the start-up */
    double speedup;
    double ported_share;
    double amdahl_bound; /* the speed-up if the regions took no time; 0 if nothing else takes any */
    lw_strings arithmetic;
    LW_VEC(const lw_estimate *) ranking; /* the plan's regions, the greatest gain first */
} lw_outlook;

/* Never null. Both are worked out when first asked for, and live as long as the plan. */
const lw_estimate *lw_estimate_of(const lw_plan *plan, const lw_loop *loop);
const lw_outlook *lw_outlook_of(const lw_plan *plan);

/* The counts and costs that the estimates rest on. */
lw_costs *lw_costs_of(const lw_plan *plan);

#endif
