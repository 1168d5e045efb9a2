/* What runs have shown of each loop of a program, which is known by the hash of its sources and flags. */
#ifndef LW_PROFILES_TIMINGS_H
#define LW_PROFILES_TIMINGS_H

#include "profiles/store.h"

/* Totals over one run of the program. Zero seconds, and negative iterations, were not measured. */
typedef struct {
    const char *loop_id;
    double runs, iterations, seconds;    /* in the original */
    double kernel_seconds, copy_seconds; /* in a port, on a GPU */
} lw_loop_timing;

typedef struct {
    LW_VEC(lw_loop_timing) loops;
    double seconds; /* the original's */
} lw_timings;

bool lw_store_profile(lw_store *store, const char *source_hash, const lw_strings *arguments,
                      const lw_timings *timings, GError **error);

/* The latest profile, with the times of the latest port that was verified on a GPU with the same arguments.
 * If there is no profile, those of the latest such port with any arguments. */
bool lw_load_timings(lw_store *store, const char *source_hash, const char *target, lw_timings *timings,
                     GError **error);

#endif
