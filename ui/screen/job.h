/* A command that runs in the background, with all that it starts. */
#ifndef LW_UI_SCREEN_JOB_H
#define LW_UI_SCREEN_JOB_H

#include "ui/screen/worker.h"

typedef struct _GSubprocess GSubprocess; /* GIO's header is slow to compile */

typedef struct {
    const char *activity; /* "Verifying" */
    /* Is told its exit status, or -1 if a signal ended it; but not if it was cancelled. */
    void (*ended)(lw_screen *screen, int status);
} lw_job_kind;

/* All zeros is a job that has not started. */
typedef struct {
    const lw_job_kind *kind;
    GSubprocess *process; /* null once it has ended */
    pid_t session;
    int pipe;
    GString *output;           /* the command line, and then the end of stdout and stderr together */
    guint revision;            /* counts the changes to that */
    gint64 started, cancelled; /* by g_get_monotonic_time; the latter is 0 unless it was */
    int status;
} lw_job;

/* A first word of "loopwright" means this very program. */
bool lw_start_job(lw_job *job, const lw_job_kind *kind, const lw_strings *words, GError **error);
/* Takes in what it has printed, without waiting, and notices if it has ended. */
void lw_poll_job(lw_job *job);
/* The last line that it printed, printable. */
const char *lw_last_job_line(lw_arena *arena, const lw_job *job);
/* Asks it, and all that it started, to end. Those that have not ended soon are killed by lw_poll_job. */
void lw_cancel_job(lw_job *job);
/* Frees one that has ended. */
void lw_clear_job(lw_job *job);

#endif
