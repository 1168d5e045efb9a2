/* Where everything goes on the terminal. Panes stand side by side on a wide one, and stack on a narrow one.
 */
#ifndef LW_UI_SCREEN_LAYOUT_H
#define LW_UI_SCREEN_LAYOUT_H

#include "ui/screen/state.h"

void lw_draw_screen(lw_screen *screen);
/* The screen while the analysis runs. It calls nothing that takes one of GLib's locks, because the analysis
 * may fork meanwhile. `activity` is plain ASCII. */
void lw_draw_waiting(const char *activity, int seconds);

#endif
