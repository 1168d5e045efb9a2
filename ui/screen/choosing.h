/* The actions that make decisions, each of which is stored at once and can be undone. */
#ifndef LW_UI_SCREEN_CHOOSING_H
#define LW_UI_SCREEN_CHOOSING_H

#include "ui/screen/change.h"

void lw_accept_loop(lw_screen *screen);
void lw_reject_loop(lw_screen *screen);
void lw_assume_loop(lw_screen *screen);
void lw_reset_loop(lw_screen *screen);
void lw_forget_stale_decisions(lw_screen *screen);
void lw_undo(lw_screen *screen);
void lw_redo(lw_screen *screen);

/* Starts a change that makes a decision. */
void lw_decide(lw_screen *screen, lw_change change);
/* Sets the change's message to `what`, and how many loops the port then has. */
void lw_report_decision(const lw_engine *engine, lw_change *change, const char *what);

#endif
