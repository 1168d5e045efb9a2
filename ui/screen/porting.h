/* The actions that lead to a port: choosing loops, looking at the changes, writing them and verifying them.
 * Each lw_needs_ function says why an action is off, or returns null. */
#ifndef LW_UI_SCREEN_PORTING_H
#define LW_UI_SCREEN_PORTING_H

#include "ui/screen/state.h"

void lw_accept_loop(lw_screen *screen);
void lw_reject_loop(lw_screen *screen);
void lw_undo(lw_screen *screen);
void lw_redo(lw_screen *screen);

const char *lw_needs_regions(const lw_screen *screen);
void lw_show_diff(lw_screen *screen);

const char *lw_needs_idle_port(const lw_screen *screen);
void lw_start_porting(lw_screen *screen);
void lw_start_verifying(lw_screen *screen);

const char *lw_needs_running_job(const lw_screen *screen);
void lw_cancel_verifying(lw_screen *screen);
const char *lw_needs_job(const lw_screen *screen);
void lw_show_job_output(lw_screen *screen);
/* Takes in a running job's output, and tells the user when it ends. */
void lw_follow_job(lw_screen *screen);

/* The `loopwright port` command that makes the same choices, or null if the user has made none. */
const char *lw_equivalent_command(const lw_screen *screen);

#endif
