/* Driving the checker that each port carries (src/runtime/check), which runs programs in a scratch copy of
 * the working folder. It prints its own findings and progress. */
#ifndef LW_PROFILES_CHECKER_H
#define LW_PROFILES_CHECKER_H

#include "profiles/tunings.h"
#include "profiles/workshop.h"

typedef struct {
    lw_strings arguments;
    bool has_arguments; /* if not, the last run's are used, and its input too unless another is offered */
    const char *input;  /* a file; if null, our own standard input */
    double time_limit;  /* 0 for the default */
} lw_run_options;

/* Splits the value of --args, which is null if the option was not given. */
bool lw_take_arguments(lw_arena *arena, const char *text, lw_run_options *options, GError **error);
/* One that the target of that name can use. */
bool lw_machine_has_gpu(const char *target);
bool lw_finds_nvcc(void);

typedef struct {
    lw_run_options run;
    bool emulated, strict, untimed;
    double tolerance;          /* 0 for the default */
    const char *ignored_lines; /* a regular expression; may be null */
    /* Command lines, as a shell would split them, to run in place of the folder's programs; may be null. */
    const char *original, *port;
    bool is_passing; /* the folder is a temporary one, and the summary is progress, for stderr */
    bool on_host;    /* `port` is not meant to use a GPU */
    double budget;   /* of a tuning, in seconds */
} lw_verify_options;

/* Checks the port in `folder`, which is null if both programs are commands, and stores the run as `*number`.
 * Returns the checker's exit status, which is verify's, or -1. `*number` is 0 if the checker gave up, and has
 * said why. */
int lw_verify_port(lw_store *store, const lw_workshop *workshop, const char *folder,
                   const lw_verify_options *options, gint64 *number, GError **error);

/* The same for a search among the port's variants. `subject` is the name under which its arguments are
 * remembered. What an interrupted search had found is stored too. */
int lw_tune_port(lw_store *store, const lw_workshop *workshop, const char *folder, const char *subject,
                 const lw_verify_options *options, lw_tuning **tuning, GError **error);

/* The user's files that no longer match the copies that the port in `folder` was written from. They are
 * sought under the names that `port` was given, and one that is not there is passed over. */
lw_strings lw_files_changed_since_port(lw_arena *arena, const char *folder);

/* Runs the workshop's file `program` once, and returns what it wrote to $LW_STATS. `subject` is the name
 * under which its arguments are remembered, and `options` is left with those that were used. */
const char *lw_run_in_scratch(lw_store *store, const lw_workshop *workshop, const char *program,
                              const char *subject, lw_run_options *options, GError **error);

#endif
