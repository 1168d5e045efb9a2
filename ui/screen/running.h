/* The actions that run something in the background. Each lw_needs_ function says why one is off, or returns
 * null. */
#ifndef LW_UI_SCREEN_RUNNING_H
#define LW_UI_SCREEN_RUNNING_H

#include "ui/screen/state.h"

/* Whether this machine can build and run a port for the GPU. */
bool lw_finds_gpu(void);
bool lw_must_emulate(const lw_screen *screen); /* the port needs a GPU, and there is none */

const char *lw_needs_no_job(const lw_screen *screen);
const char *lw_needs_main(const lw_screen *screen);
void lw_start_measuring(lw_screen *screen);
void lw_start_watching(lw_screen *screen);
void lw_start_racing(lw_screen *screen); /* verifies and times every target */
void lw_start_counting_registers(lw_screen *screen);
void lw_start_building(lw_screen *screen);
void lw_start_verifying(lw_screen *screen);
/* Gives the terminal to a live session, at the selected loop's kernel if it has one. */
const char *lw_needs_cuda(const lw_screen *screen);
void lw_start_holding(lw_screen *screen);

const char *lw_needs_work(const lw_screen *screen);
/* Stops the job, or else an analysis that is not the first. */
void lw_cancel_work(lw_screen *screen);

/* Takes in a running job's output, and tells the user when it ends. */
void lw_follow_job(lw_screen *screen);
extern const lw_view lw_output_view;

#endif
