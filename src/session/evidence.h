/* Evidence from runs of the user's program: where its time goes, and what one loop's iterations really touch.
 * Evidence changes estimates, and never a verdict. */
#ifndef LW_SESSION_EVIDENCE_H
#define LW_SESSION_EVIDENCE_H

#include "profiles/checker.h"
#include "session/session.h"

/* Sets the session's `machine` and `measured` from its store, or else its `store_trouble`. */
void lw_load_evidence(lw_session *session);

/* ---- Profiles ---- */

typedef struct {
    const lw_loop *loop;
    double runs;
    double iterations; /* 0 if a macro hides the loop's body */
    double seconds;    /* with all that it calls; 0 if it was too short to time */
} lw_loop_profile;

typedef struct {
    LW_VEC(lw_loop_profile) loops; /* those that ran, in source order */
    lw_loops hidden;               /* those that could take no probe */
    double seconds, samples;       /* of processor time */
    bool has_failed;               /* its exit status was not 0 */
} lw_profile;

/* Runs the program once, and stores the profile. Fails if the program stopped before it came to its work. */
const lw_profile *lw_profile_program(const lw_session *session, lw_store *store, const lw_workshop *workshop,
                                     lw_run_options options, GError **error);

/* ---- Watching a loop ---- */

typedef struct {
    guint64 iteration; /* from 0 */
    bool writes;
    const lw_file *file; /* null if the line is not known */
    uint32_t line;
} lw_watched_access;

typedef struct {
    guint64 runs, iterations, accesses;
    bool is_partial;      /* the loop touched more memory than can be watched */
    guint64 conflict_run; /* from 1; 0 if no two iterations of a run conflicted */
    lw_watched_access first, second;
    const char *scalar; /* on which they conflict; null if it is other memory */
} lw_watch;

/* Runs the program until a value passes from one iteration of the loop to another, or else to its end. It
 * sees the loop's body and all the user's code that it calls, but of libraries only memcpy, memmove and
 * memset. */
const lw_watch *lw_watch_loop(const lw_session *session, const lw_loop *loop, lw_store *store,
                              const lw_workshop *workshop, lw_run_options options, GError **error);

#endif
