/* The actions that open something to read, and change nothing. */
#ifndef LW_UI_SCREEN_READING_H
#define LW_UI_SCREEN_READING_H

#include "ui/screen/state.h"

void lw_show_reasoning(lw_screen *screen);
void lw_show_lessons(lw_screen *screen);
/* False if there is no such lesson. */
bool lw_show_lesson_named(lw_screen *screen, const char *id);
void lw_show_outlook(lw_screen *screen);
void lw_show_errors(lw_screen *screen);
const char *lw_needs_errors(const lw_screen *screen);
void lw_next_tier(lw_screen *screen);

/* The legend of the loop list and of the source's margin. */
void lw_describe_marks(lw_page *page);

#endif
