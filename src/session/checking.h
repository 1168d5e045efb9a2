/* A session's directives, and what is wrong with them. It needs the session's loops. */
#ifndef LW_SESSION_CHECKING_H
#define LW_SESSION_CHECKING_H

#include "analyses/directives/check.h"
#include "session/changes.h"

/* Reads the directives, which costs a run of the preprocessor for each unit that has some. */
lw_check_input lw_directives_of(const lw_session *session);

/* Assumes each unknown loop independent that a directive declares so, unless more than its subscripts is in
 * the way or the directive has an error. */
void lw_trust_directives(const lw_session *session, lw_loop_facts *loops);

bool lw_is_check_id(const char *id);
/* The fixes of the findings with that id at FILE:LINE, as one change. */
const lw_changes *lw_changes_for_finding(const lw_session *session, const char *id, const char *place,
                                         GError **error);

#endif
