/* Running one program to its end, in a process group of its own, so that nothing it started outlives it. */
#ifndef LW_CHECK_PROCESS_H
#define LW_CHECK_PROCESS_H

#include "support.h"

typedef struct {
    const char *path; /* looked for on PATH if it has no slash */
    lw_words arguments;
    lw_words environment; /* NAME=VALUE to set, NAME to unset */
    const char *folder;
    const char *input, *output, *errors; /* files; null is /dev/null, or for `errors` the output */
    /* The program reads the checker's own standard input, and all that it was offered is added to `input`. */
    bool relays_input;
    double time_limit; /* in seconds; 0 for none */
    size_t file_limit; /* in bytes; 0 for none */
} lw_launch;

typedef enum { LW_EXITED, LW_CRASHED, LW_HUNG } lw_ending_kind;

typedef struct {
    lw_ending_kind kind;
    int code; /* the exit status, or the signal */
    double seconds;
} lw_ending;

/* After this, an interrupt or a request to end stops the running program and exits through atexit. */
void lw_catch_signals(void);
void lw_exit_if_interrupted(void);

double lw_clock(void); /* in seconds, from no particular time */
lw_ending lw_run_process(const lw_launch *launch);
const char *lw_ending_text(lw_ending ending); /* "crashed (Segmentation fault)" */

#endif
