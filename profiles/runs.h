/* Checks of ports, as the store keeps them. */
#ifndef LW_PROFILES_RUNS_H
#define LW_PROFILES_RUNS_H

#include "profiles/documents.h"
#include "profiles/store.h"

typedef struct {
    const char *site, *kind, *name; /* the kind is "kernel", "copy" or "call" */
    double count, seconds, bytes;
} lw_cupti_total;
typedef LW_VEC(lw_cupti_total) lw_cupti_totals;

/* One kernel, copy or call. Only the first few of each total are kept. */
typedef struct {
    const char *site, *kind, *name;
    double start, seconds, bytes;
    const char *grid, *block; /* a kernel's: "32x8x1" */
    int registers;
} lw_cupti_record;

/* What became of one ported loop. */
typedef struct {
    const char *loop_id, *site; /* "heat.c:20:5" and "heat.c:20" */
    double device_runs, launches, fallbacks;
    const char *fallback_reason;
    double bytes_up, bytes_down;
    double kernel_seconds, copy_seconds; /* 0 unless a GPU was timed */
    bool is_tuned;                       /* it had an expert's settings */
} lw_run_region;

/* The `target` of a run whose port was given as a command. Its regions are its kernels, by name. */
#define LW_COMMAND_TARGET "command"

typedef struct {
    gint64 number;
    const char *started; /* ISO 8601, in UTC */
    const char *host, *program, *device, *flags, *source_hash, *port_hash, *target;
    lw_strings arguments;
    bool is_emulated, is_strict;
    bool differs_from_profile; /* the latest profile of its sources had other arguments */
    /* "verified", "no-kernel", "ill-conditioned", "different", "port-failed" or "original-failed"; or "ran",
     * for array operations, which have no original */
    const char *outcome;
    const char *timed_by; /* "cupti", "events", "timestamps" (Vulkan's), "clock" (host threads) or "none" */
    double original_seconds, port_seconds;           /* 0 if no speed was measured */
    double original_part_seconds, port_part_seconds; /* of the ported loops alone; likewise */
    const char *summary;                             /* as the checker printed it */
    LW_VEC(lw_run_region) regions;
    /* These are empty until lw_load_cupti. */
    lw_cupti_totals totals;          /* the longest first */
    LW_VEC(lw_cupti_record) records; /* the earliest first */
} lw_run;
typedef LW_VEC(lw_run) lw_runs;

/* Stores all of a results file or none of it, and returns the run's number, or 0. A run that is already there
 * is not stored again, and then `*is_new` is false. */
gint64 lw_store_run(lw_store *store, const lw_document *results, bool *is_new, GError **error);

/* The run with this number, or with 0 all of them, oldest first. They live in the store's arena. */
bool lw_load_runs(lw_store *store, gint64 number, lw_runs *runs, GError **error);
bool lw_load_cupti(lw_store *store, lw_run *run, GError **error);

const lw_run_region *lw_region_in_run(const lw_run *run, const char *loop_id); /* may be null */

#endif
