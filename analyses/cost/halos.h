/* What a rank must be sent before it runs its box of a nest. These are estimates, for predictions: a port
 * works out its messages at run time. */
#ifndef LW_ANALYSES_COST_HALOS_H
#define LW_ANALYSES_COST_HALOS_H

#include "analyses/cost/cost.h"

enum { LW_HALO_AXES = 3 };

typedef enum {
    LW_READS_NEARBY,
    LW_READS_ALL,
    LW_READS_UNKNOWN, /* the data decide; at most all */
} lw_reading;

typedef struct {
    const lw_array *array;
    lw_reading reading;
    /* How many iterations' worth is read beyond a box, on both sides together. Where an array holds several
     * fields, it is their mean. */
    double layers[LW_HALO_AXES];
} lw_halo;
typedef LW_VEC(lw_halo) lw_halos;

/* One for each array that is read. `cut` has the loops of each axis, or none if it is not cut. */
lw_halos lw_halos_of(lw_arena *arena, lw_costs *costs, const lw_loop *root, const lw_loops cut[LW_HALO_AXES]);

#endif
