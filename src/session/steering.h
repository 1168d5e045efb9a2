/* Decisions that are kept in the source, as `#pragma lw` or in Mint's directives. docs/steering.md has the
 * language. */
#ifndef LW_SESSION_STEERING_H
#define LW_SESSION_STEERING_H

#include "session/changes.h"
#include "session/choices.h"

typedef struct {
    lw_word word;
    lw_range at;
} lw_steer;
typedef LW_VEC(lw_steer) lw_steers;

/* What the program's directives ask for, in source order. One that is malformed gives an error instead. */
lw_steers lw_read_steering(const lw_session *session);
/* Adds an error at the directive's line to the program's. */
void lw_refuse_steering(const lw_session *session, lw_range at, const char *why);

/* A directive for each stored decision that is applied, and that no directive states. Fails if there is none.
 */
const lw_changes *lw_changes_for_steering(const lw_session *session, GError **error);

#endif
