/* Tuning: a port carries its variants, its checker searches among them, and the winners become decisions. */
#ifndef LW_SESSION_TUNING_H
#define LW_SESSION_TUNING_H

#include "profiles/tunings.h"
#include "session/session.h"

/* Each variant costs a plan and a port, so a port that may never be tuned gets fewer. */
typedef enum { LW_FEW_VARIANTS, LW_MANY_VARIANTS } lw_variety;

/* The plan's port with check/variants added; or itself, if its target cannot be tuned. */
const lw_port *lw_with_variants(lw_arena *arena, const lw_session *session, const lw_plan *plan,
                                const lw_port *port, lw_variety variety);

/* Adds the winners to their program's decisions as one step, unless they have been added before, and sets the
 * tuning's `is_kept`. It needs no session: the next one checks them as it does any decision. */
bool lw_keep_winners(lw_arena *arena, const char *store, lw_tuning *tuning, GError **error);

#endif
