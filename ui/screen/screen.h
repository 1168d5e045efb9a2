/* The terminal screen. */
#ifndef LW_UI_SCREEN_SCREEN_H
#define LW_UI_SCREEN_SCREEN_H

#include "session/session.h"
#include "ui/command.h"
#include "ui/views/tier.h"

/* Takes the terminal that lw_open_terminal opened, and closes it when the user leaves. `input` is the words
 * that name the same program to another command. A null `tier` means the one last used. Leaving in the middle
 * of slow work that stores nothing ends the process. */
lw_exit lw_run_screen(const lw_request *request, lw_strings input, const lw_tier *tier, GError **error);

#endif
