/* One loop as every target would port it, with what the store knows of each port. */
#ifndef LW_SESSION_RIVALS_H
#define LW_SESSION_RIVALS_H

#include "profiles/runs.h"
#include "session/session.h"

typedef struct {
    const lw_target *target;
    const lw_plan *plan;     /* the user's, with the loop accepted if it would not pay on this target */
    const lw_region *region; /* that the loop is, or is within; null if the target cannot port it */
    const lw_port *port;     /* likewise */
    const char *refusal;     /* sentences, if it cannot */
    bool is_forced;
    const char *port_hash;
    /* These are set by lw_consult_store, and may be null. */
    const lw_run *checked; /* the latest run of this very port that settled anything */
    const lw_run *timed; /* the latest verified and timed run for the target, of this port if there is one */
} lw_rival;

typedef struct {
    const lw_loop *loop;
    LW_VEC(lw_rival) all;
    /* The latest timed run of these sources, whose arguments every other timed run here shares; or null. */
    const lw_run *latest;
    const lw_run *command; /* the latest such run of a port that was given as a command; or null */
} lw_rivals;

lw_rivals lw_rivals_for(lw_arena *arena, const lw_session *session, const lw_plan *plan, const lw_loop *loop);
bool lw_consult_store(lw_arena *arena, const lw_session *session, const char *store, lw_rivals *rivals,
                      GError **error);

#endif
