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

typedef struct {
    gint64 number;
    const char *started; /* ISO 8601, in UTC */
    const char *host, *program, *device, *flags, *source_hash;
    lw_strings arguments;
    /* "verified", "no-kernel", "ill-conditioned", "different", "port-failed" or "original-failed" */
    const char *outcome;
    double original_seconds, port_seconds; /* 0 if no speed was measured */
    const char *summary;                   /* as the checker printed it */
} lw_run;
typedef LW_VEC(lw_run) lw_runs;

/* Stores all of a results file or none of it, and returns the run's number, or 0. A run that is already there
 * is not stored again, and then `*is_new` is false. */
gint64 lw_store_run(lw_store *store, const lw_document *results, bool *is_new, GError **error);

/* The run with this number, or with 0 all of them, oldest first. They live in the store's arena. */
bool lw_load_runs(lw_store *store, gint64 number, lw_runs *runs, GError **error);
/* The longest first. */
bool lw_load_cupti_totals(lw_store *store, gint64 run, lw_cupti_totals *totals, GError **error);

#endif
