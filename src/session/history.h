/* The stored runs, sorted out by whether they are of the program in hand. */
#ifndef LW_SESSION_HISTORY_H
#define LW_SESSION_HISTORY_H

#include "ir/ir.h"
#include "profiles/runs.h"
#include "profiles/tunings.h"

/* Each list is oldest first. The runs have their regions, and only `on_gpu` has its CUPTI records. */
typedef struct {
    lw_runs all;
    lw_runs current;      /* of these very sources and flags */
    lw_runs earlier;      /* of a program of the same name, with other sources or flags */
    const lw_run *on_gpu; /* the latest current one whose kernels were timed on a GPU; or null */
    lw_tunings tunings;
    const lw_tuning *tuned; /* the latest current one; on a GPU, if there is such; or null */
} lw_history;

/* A store that does not exist has no runs. If `program` is null, every run is current. */
bool lw_load_history(lw_arena *arena, const char *store, const lw_program *program, lw_history *history,
                     GError **error);
/* The one whose number that text is, or with null the latest. Null if there is none. */
const lw_tuning *lw_find_tuning(const lw_history *history, const char *number);
/* One run, with its CUPTI records. */
const lw_run *lw_load_run(lw_arena *arena, const char *store, gint64 number, GError **error);

#endif
