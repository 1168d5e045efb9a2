/* Tunings of ports, as the store keeps them. */
#ifndef LW_PROFILES_TUNINGS_H
#define LW_PROFILES_TUNINGS_H

#include "profiles/documents.h"
#include "profiles/store.h"

/* One variant's turn. */
typedef struct {
    const char *site;     /* empty if it is of every loop */
    const char *settings; /* "mapping=grid:j,i block=32x8", or "rejected" for the original loop */
    const char *meaning;
    const char *outcome; /* "won", "level", "lost", "verified", "different", "failed" or "untried" */
    const char *reason;
    const char *measure; /* what was timed: the "loop", the "run" after start-up, or the "process" */
    double seconds, rival_seconds; /* medians, of it and of the best before it */
    int runs;                      /* of each; 0 if it was not timed */
} lw_tuning_trial;

typedef struct {
    const char *site, *settings;
    const char *file, *function, *marks; /* with `line`, the loop's lw_whereabouts */
    gint64 line;
} lw_winner;

typedef struct {
    gint64 number;
    const char *id, *started, *host, *program, *device, *source_hash;
    const char *anchor; /* see journal.h */
    lw_strings arguments;
    bool is_emulated;
    const char *outcome; /* of checking the port as it was; see lw_run. Only a verified one has trials. */
    const char *summary; /* of that check, if it failed */
    const char *ending;  /* "finished", "budget" or "interrupted" */
    double budget_seconds, seconds;
    bool is_kept; /* the winners were made decisions */
    LW_VEC(lw_tuning_trial) trials;
    LW_VEC(lw_winner) winners;
} lw_tuning;
typedef LW_VEC(lw_tuning) lw_tunings;

/* Stores all of a file from `make tune` or none of it, and returns the tuning, or null. One that is already
 * there is not stored again, and then `*is_new` is false. */
lw_tuning *lw_store_tuning(lw_store *store, const lw_document *document, bool *is_new, GError **error);
bool lw_mark_tuning_kept(lw_store *store, lw_tuning *tuning, GError **error);
/* The one with this number, or with 0 all of them, oldest first. They live in the store's arena. */
bool lw_load_tunings(lw_store *store, gint64 number, lw_tunings *tunings, GError **error);

#endif
