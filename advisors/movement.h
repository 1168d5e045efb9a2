/* Which data a plan moves between host and device, and which host code makes them move. It follows the port's
 * own residency plan. Sizes and counts are estimates. */
#ifndef LW_ADVISORS_MOVEMENT_H
#define LW_ADVISORS_MOVEMENT_H

#include "advisors/residency.h"

/* A host line that touches data which the device may hold. */
typedef struct {
    const char *site; /* "heat.c:58", as a port's records name it */

    bool brings_down, sends_up; /* the latter by making the device's copy stale */
    bool is_partial;            /* only the elements that it touches move */
    const lw_stmt *last;        /* before which it was last announced */
    double times;               /* at most: it copies only if a kernel ran since it last did */
} lw_host_touch;

typedef struct {
    const lw_loop *loop; /* a region's */
    const lw_array *array;
    bool reads, writes;
    double bytes; /* in each run */
} lw_kernel_touch;

/* The memory of one residency class. */
typedef struct {
    const char *name;
    const char *escape;  /* if not null, why it moves at every launch */
    double bytes;        /* the most that one run of a region touches */
    double launches;     /* of all the regions that touch it */
    bool starts_on_host; /* its first kernel does not just fill it */
    LW_VEC(lw_kernel_touch) kernels;
    LW_VEC(lw_host_touch) hosts;
} lw_moved_data;
typedef struct {
    LW_VEC(lw_moved_data) data; /* one for each class that some region reads or writes */
    lw_strings clocks;          /* the sites at which a clock is read, where results may be fetched early */
} lw_movement;

lw_movement lw_movement_of(lw_arena *arena, const lw_plan *plan);
/* What one loop reads and writes, whether or not it is in the plan. */
typedef LW_VEC(lw_kernel_touch) lw_kernel_touches;
lw_kernel_touches lw_touches_of(lw_arena *arena, const lw_plan *plan, const lw_loop *loop);
/* "heat.c:20" */
const char *lw_site_text(lw_arena *arena, lw_range at);

#endif
