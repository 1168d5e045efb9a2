/* Where everything goes on the terminal. Panes stand side by side on a wide one, and stack on a narrow one.
 */
#ifndef LW_UI_SCREEN_LAYOUT_H
#define LW_UI_SCREEN_LAYOUT_H

#include "ui/screen/state.h"

/* Draws a frame, asks for the sheets that it lacks, and returns the pen at the prompt's cursor. The terminal
 * shows the frame after lw_end_frame. */
lw_pen lw_draw_screen(lw_screen *screen);

#endif
