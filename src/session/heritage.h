/* What is left of a profile after an edit. A loop keeps its counts while its header and those around it are
 * the same, and its time while nothing that it runs has changed. */
#ifndef LW_SESSION_HERITAGE_H
#define LW_SESSION_HERITAGE_H

#include "profiles/timings.h"
#include "session/session.h"

/* What stays the same through edits: where main is, and the flags. Null if the program has no main. */
const char *lw_lineage_of(lw_arena *arena, const lw_session *session);

/* By which a later session knows the loop again. */
const char *lw_profile_marks(lw_arena *arena, const lw_session *session, const lw_loop *loop, bool is_timed);

/* An older profile's figures, for the loops as they are now. It has none if the edit changed a size that the
 * text fixes. Its total is 0 if a loop that took much of it has changed. */
lw_timings lw_inherit_timings(lw_arena *arena, const lw_session *session, const lw_timings *older);

#endif
