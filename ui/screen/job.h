/* One of loopwright's own commands, running in the background. */
#ifndef LW_UI_SCREEN_JOB_H
#define LW_UI_SCREEN_JOB_H

#include "base/arena.h"

#include <gio/gio.h>

/* All zeros is a job that has not started. */
typedef struct {
    GSubprocess *process; /* null once it has ended */
    pid_t group;
    GString *output; /* the command line, and then stdout and stderr together */
    gint64 started;  /* by g_get_monotonic_time */
    bool was_cancelled;
    int status; /* once it has ended: its exit status, or -1 if a signal ended it */
} lw_job;

bool lw_start_job(lw_job *job, const lw_strings *arguments, GError **error);
/* Takes in what it has printed, without waiting, and notices if it has ended. */
void lw_poll_job(lw_job *job);
/* Asks it, and all that it started, to end. A second call kills them. */
void lw_cancel_job(lw_job *job);
/* Cancels it if it is running, and frees it. */
void lw_clear_job(lw_job *job);

#endif
