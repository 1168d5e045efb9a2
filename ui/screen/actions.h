/* What the user can do. One table drives the keys, the `:` commands, the key bar and the help. */
#ifndef LW_UI_SCREEN_ACTIONS_H
#define LW_UI_SCREEN_ACTIONS_H

#include "ui/screen/state.h"

void lw_handle_event(lw_screen *screen, lw_event event);
/* The keys for the pane in focus, as many as fit. Those that are off are faint. */
void lw_draw_key_bar(const lw_screen *screen, lw_pen pen);

#endif
