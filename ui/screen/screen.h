/* The terminal screen. */
#ifndef LW_UI_SCREEN_SCREEN_H
#define LW_UI_SCREEN_SCREEN_H

#include "session/session.h"
#include "ui/views/tier.h"

/* Takes the terminal that lw_open_terminal opened, shows the analysis as it runs, and closes the terminal
 * when the user quits. Returns the session, or null if it could not be opened. Quitting before the analysis
 * has ended ends the process. */
const lw_session *lw_run_screen(lw_arena *arena, const lw_request *request, lw_tier tier, GError **error);

#endif
