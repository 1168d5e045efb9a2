/* The actions that move around. Each acts on the pane in focus. */
#ifndef LW_UI_SCREEN_NAVIGATION_H
#define LW_UI_SCREEN_NAVIGATION_H

#include "ui/screen/state.h"

void lw_go_down(lw_screen *screen);
void lw_go_up(lw_screen *screen);
void lw_go_left(lw_screen *screen);
void lw_go_right(lw_screen *screen);
void lw_go_page_down(lw_screen *screen);
void lw_go_page_up(lw_screen *screen);
void lw_go_top(lw_screen *screen);
void lw_go_bottom(lw_screen *screen);
void lw_zoom_in(lw_screen *screen);
void lw_zoom_out(lw_screen *screen);

/* Chooses the item under the cursor, or else gives the detail pane the whole terminal. */
void lw_enter(lw_screen *screen);
void lw_go_back(lw_screen *screen);
void lw_go_to_loop(lw_screen *screen, const char *place);
void lw_go_to_foremost_loop(lw_screen *screen);
void lw_focus_next(lw_screen *screen);
void lw_focus_previous(lw_screen *screen);
/* Opens a view over the panes, about the item under the cursor if that means something to it. */
void lw_show_view(lw_screen *screen, const lw_view *view);
void lw_show_tab(lw_screen *screen, const lw_view *view);
void lw_follow_mouse(lw_screen *screen, lw_event event);

/* Filters the loops, or searches any other pane. */
void lw_ask_what_to_find(lw_screen *screen);
void lw_find_next(lw_screen *screen);
void lw_find_previous(lw_screen *screen);
void lw_next_order(lw_screen *screen);

#endif
