/* The actions that read the user's files again: at the start, on request, and after the editor. */
#ifndef LW_UI_SCREEN_EDITING_H
#define LW_UI_SCREEN_EDITING_H

#include "ui/screen/change.h"
#include "ui/screen/state.h"

void lw_start_analysis(lw_screen *screen);
/* Takes in what has been stored since, such as a profile, and parses nothing. `then` may be null. */
void lw_refresh_estimates(lw_screen *screen, void (*then)(lw_screen *screen, const lw_change *change));

/* Now and then, has the worker see whether another program has changed the files. */
void lw_watch_files(lw_screen *screen);

/* Why there is no line to edit, or null. */
const char *lw_needs_line(const lw_screen *screen);
/* Runs $VISUAL or $EDITOR on the item under the cursor, or else on the selected loop. */
void lw_edit_line(lw_screen *screen);

#endif
