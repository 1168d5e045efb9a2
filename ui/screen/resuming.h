/* Going on from where an earlier run of the screen stopped: its target, and the steps that it had taken. */
#ifndef LW_UI_SCREEN_RESUMING_H
#define LW_UI_SCREEN_RESUMING_H

#include "ui/screen/state.h"

/* To be called after each analysis; it acts on the first that finds no error. A step counts only if the plan
 * is still the one that it was taken for, and those that follow the port only if its folder is still there.
 */
void lw_resume(lw_screen *screen);
/* Has later runs start with the present target, unless their command line names one. */
void lw_keep_target(lw_screen *screen);
/* Saves the steps, if they have changed. */
void lw_keep_progress(lw_screen *screen);

#endif
