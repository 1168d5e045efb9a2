/* A live session: a port that is held at one launch of a kernel, and the attempts that are made at that
 * kernel. Each call returns when its work is done, and meanwhile keeps asking the listener whether to go on.
 * runtime/live has the processes that it drives. */
#ifndef LW_UI_LIVE_LIVE_H
#define LW_UI_LIVE_LIVE_H

#include "profiles/workshop.h"
#include "ui/live/kernels.h"
#include "ui/live/peers.h"

typedef struct {
    const char *folder;
    const lw_live_kernel *kernel;
    long launch; /* counted from 1 */
    lw_strings arguments;
    const char *input; /* a file, or null */
    bool emulated;
    double time_limit; /* of an attempt; 0 for the default */
} lw_live_request;

typedef struct {
    void (*opened)(void *self); /* may take over the signals, for which the workshop has just set handlers */
    /* Is called about every 50 ms of a wait. False gives up what is waited for. */
    bool (*goes_on)(void *self, const char *activity);
    void (*printed)(void *self, const char *bytes, size_t size, bool is_error); /* by the program */
    void *self;
} lw_live_listener;

typedef enum { LW_SAME, LW_DIFFERS, LW_UNCOMPILED, LW_FAULTED, LW_ENDLESS, LW_GIVEN_UP } lw_attempt_outcome;

typedef struct {
    int number; /* 0 is the port's own kernel */
    const char *draft;
    unsigned block[3];           /* all zeros for the port's own */
    const char *binary, *symbol; /* null until it has compiled */
    lw_attempt_outcome outcome;
    const char *message; /* unless it is the same */
    const char *printed; /* by the kernel; may be null */
    long launch, compared, differing;
    unsigned blocks[3], threads[3];
    double seconds; /* the median of `runs`, which is 0 if it was not timed */
    long runs, registers;
    const char *clock;
    double compiling, waiting; /* the seconds that the compiler took, and the whole attempt */
} lw_attempt;

typedef struct {
    const char *name, *use; /* "read", "written", "updated" or "result" */
    long count, first;      /* of its numbers */
    long width;             /* of its rows, or 0 if that is not known */
    long first_row, first_column;
} lw_live_array;

typedef struct {
    long narrow, wide; /* as an int and as a long */
} lw_live_argument;

typedef struct {
    int status; /* from waitpid */
    long launches, edited_launches;
    const char *fallback; /* why the kernel was last not launched; may be empty */
} lw_live_ending;

typedef struct {
    lw_arena *arena;
    lw_live_request request;
    lw_live_listener listener;
    const lw_workshop *workshop;
    const char *build;        /* its folder in the port */
    const char *draft_path;   /* the file that the user edits */
    const char *earlier_path; /* where an earlier session's draft was moved to; or null */
    const char *file_text;    /* the kernel's file, as we last saw or wrote it */
    const char *device, *architecture;
    int lock, shared_memory, watch; /* descriptors; the last is readable after a save */
    char **environment;

    lw_peer program, compiler, worker, spare;
    bool worker_is_ready;
    unsigned workers_started;
    const char *worker_log, *spare_log;
    gint64 printed[2]; /* the bytes of the program's two streams that have been passed on */

    long launch;          /* at which it is held, or 0 */
    bool is_idle;         /* the loop changes nothing there, so that the launch tests no edit */
    lw_strings unchanged; /* the arrays that it may write, but changes by no more than rounding there */
    LW_VEC(lw_live_array) arrays;
    LW_VEC(lw_live_argument) arguments;
    lw_live_ending ending;

    LW_VEC(lw_attempt *) attempts;
    lw_attempt *current, *kept;
    bool has_results; /* of the current attempt */
    bool needs_nvcc;  /* the kernel has what NVRTC lacks, such as a packed struct or a statement in an
                         expression */
    double baseline_wait;
} lw_live;

/* ---- live.c: the program ---- */

/* Builds the port, runs it up to the launch, and makes attempt 0. The session ends with the arena. */
lw_live *lw_open_live(lw_arena *arena, const lw_live_request *request, lw_live_listener listener,
                      GError **error);
/* Lets the program go on with the current attempt, up to a launch or with 0 to its end. `launch` is then 0 if
 * it has ended. With `checks`, each launch is compared with the original loop. */
bool lw_resume_live(lw_live *live, long launch, bool checks, GError **error);
/* `when` is "before", "after" or "original". The result has the array's count of numbers. */
const double *lw_live_values(lw_arena *arena, lw_live *live, const lw_live_array *array, const char *when,
                             GError **error);

/* ---- attempts.c ---- */

/* The draft's text, if it is no longer the current attempt's; otherwise null. */
const char *lw_changed_draft(lw_arena *arena, lw_live *live);
/* Makes this the current attempt, and puts its text in the draft unless it came from there. What was tried
 * before keeps its number. Fails only if it could not be tried at all. */
bool lw_try(lw_live *live, const char *draft, const unsigned block[3], bool is_saved, GError **error);
/* Fails, with what cannot be done, unless the current attempt has been seen to give the original loop's
 * results. */
bool lw_check_current(const lw_live *live, const char *deed, GError **error);
/* For a GPU that the machine need not have. */
bool lw_compile_draft(lw_live *live, const char *architecture, GError **error);
/* Writes the current attempt into the port. `*warning` may be set. */
bool lw_keep_current(lw_live *live, const char **warning, GError **error);

/* ---- crew.c: what those two share ---- */

/* LW_SILENT means that `seconds` have passed, unless that is 0, or that the user gave up. */
lw_hearing lw_await(lw_live *live, lw_peer *peer, const char *activity, double seconds, lw_answer *answer);
/* Runs one of live.mk's goals. `setting` is NAME=VALUE and `attempt` the stem of its file, and either may be
 * null. The error is what make printed. */
bool lw_make(lw_live *live, const char *goal, const char *setting, const char *attempt, const char *activity,
             GError **error);
/* The end of one of the workshop's files, or nothing. */
const char *lw_log_text(lw_live *live, const char *name);
bool lw_start_program(lw_live *live, GError **error);
/* Takes the answer to what was sent to the held program. A refusal is an error. */
bool lw_ask_program(lw_live *live, const char *activity, lw_answer *answer, GError **error);
bool lw_need_compiler(lw_live *live, GError **error);
/* Starts a worker and a spare, where there is none. The second also waits until the worker is ready. */
bool lw_call_workers(lw_live *live, GError **error);
bool lw_need_worker(lw_live *live, GError **error);
/* Stops the worker; the spare takes its place. */
void lw_replace_worker(lw_live *live);

#endif
