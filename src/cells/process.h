/* Child processes whose output is passed on as it comes, and which an interrupt reaches. */
#ifndef LW_CELLS_PROCESS_H
#define LW_CELLS_PROCESS_H

#include "base/arena.h"

typedef enum { LW_TO_STDOUT, LW_TO_STDERR } lw_stream;
typedef struct {
    void (*write)(void *data, lw_stream stream, const char *bytes, size_t size);
    void *data;
} lw_sink;

typedef struct {
    GPid pid;        /* 0 once it has ended */
    int streams[2];  /* by lw_stream */
    int control;     /* a socket that it has as descriptor 3 */
    int status;      /* from waitpid */
    bool was_killed; /* since it did not heed an interrupt */
} lw_process;

/* From now on SIGINT is only noted, and SIGTERM and SIGHUP are noted as that and as a wish to end. */
void lw_catch_interrupts(void);
bool lw_is_interrupted(void);
bool lw_must_end(void);
void lw_forget_interrupt(void);

/* It has no input, and a process group of its own. `folder` may be null. */
bool lw_start_process(lw_process *process, const char *folder, const lw_strings *command, GError **error);
/* Passes its output on until it sends a packet, whose size is returned, or ends, which gives 0. */
size_t lw_await_packet(lw_process *process, const lw_sink *sink, char *packet, size_t room);
void lw_end_process(lw_process *process);

/* Returns its exit status, or -1 with an error. */
int lw_run_process(const char *folder, const lw_strings *command, const lw_sink *sink, GError **error);
/* A sink that appends both streams. */
lw_sink lw_sink_into(GString *text);

#endif
