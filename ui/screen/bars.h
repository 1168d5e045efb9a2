/* The rows above and below the panes. */
#ifndef LW_UI_SCREEN_BARS_H
#define LW_UI_SCREEN_BARS_H

#include "ui/screen/state.h"

/* The title, and for a novice the path. It takes their rows off the top of the box. */
void lw_draw_header(const lw_screen *screen, lw_box *box);
/* What is running, the message, the next step, the prompt and the keys. It takes their rows off the bottom of
 * the box, and returns the pen at the prompt's cursor. */
lw_pen lw_draw_footer(const lw_screen *screen, lw_box *box);

/* What the worker is doing and how far it has come, as far as that is known; null if it has only just begun.
 */
const char *lw_progress_text(lw_arena *arena, const lw_screen *screen);

#endif
