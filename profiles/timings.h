/* What runs have shown of each loop of a program, which is known by the hash of its sources and flags. */
#ifndef LW_PROFILES_TIMINGS_H
#define LW_PROFILES_TIMINGS_H

#include "profiles/store.h"

/* Totals over one run of the program. Zero seconds, and negative iterations, were not measured. */
typedef struct {
    const char *loop_id;
    double runs, iterations, seconds;    /* in the original */
    double kernel_seconds, copy_seconds; /* in a port, on a GPU */
    const char *marks;                   /* by which it is known after an edit */
} lw_loop_timing;

typedef struct {
    LW_VEC(lw_loop_timing) loops;
    double seconds;        /* the original's */
    const char *arguments; /* a loaded profile's, joined; null if there is none */
    bool is_older;         /* it is of other sources, so its loops' ids mean nothing */
} lw_timings;

/* A lineage is what the versions of one program have in common. It may be null. */
bool lw_store_profile(lw_store *store, const char *source_hash, const char *lineage,
                      const lw_strings *arguments, const lw_timings *timings, GError **error);

/* The latest profile of these sources, or else of their lineage. */
bool lw_load_profile(lw_store *store, const char *source_hash, const char *lineage, lw_timings *timings,
                     GError **error);
/* Adds the times of the latest port that was verified on a GPU with the profile's arguments. If there is no
 * profile, those of the latest such port with any arguments. */
bool lw_add_port_timings(lw_store *store, const char *source_hash, const char *target, lw_timings *timings,
                         GError **error);

#endif
