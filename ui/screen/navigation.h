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
void lw_go_back(lw_screen *screen);
void lw_go_to_loop(lw_screen *screen, const char *place);
void lw_focus_next(lw_screen *screen);
void lw_focus_previous(lw_screen *screen);
void lw_follow_mouse(lw_screen *screen, lw_event event);
void lw_ask_for_filter(lw_screen *screen);
void lw_toggle_ranking(lw_screen *screen);

#endif
