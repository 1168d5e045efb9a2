/* What tells the user about the actions: the key bar, the page of keys, and the menu of views. */
#ifndef LW_UI_SCREEN_HELP_H
#define LW_UI_SCREEN_HELP_H

#include "ui/screen/state.h"

extern const lw_view lw_help_view, lw_menu_view;

/* The keys for the pane in focus, as many as fit. Those that are off are faint. */
void lw_draw_key_bar(const lw_screen *screen, lw_pen pen);

#endif
