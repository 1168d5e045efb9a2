/* The bench on which a port is checked, and trials: single runs of the original or the port on it. */
#ifndef LW_CHECK_TRIAL_H
#define LW_CHECK_TRIAL_H

#include "compare.h"
#include "gpu.h"
#include "process.h"
#include "scratch.h"

typedef enum { LW_RUN_ORIGINAL, LW_RUN_PORT } lw_side;

/* As the first setting of a run of the original, this preloads preload_maths.c, which must have been built.
 */
#define LW_OTHER_MATHS "LW_MATHS=nudged"

typedef struct {
    const char *port_folder, *working_folder;
    const char *results;          /* the file to write; may be null */
    const char *input;            /* the programs' standard input; if null, the checker's own */
    const char *remembered_input; /* used if the checker's own input offers nothing; may be null */
    const char *kept_input;       /* where to leave a copy of the input that was used; may be null */
    const char *ignored_lines;    /* a regular expression; may be null */
    const char *only_run;         /* a program to run once in the scratch copy, with nothing compared */
    lw_words commands[2]; /* for each side, one that is run in place of the folder's program; or empty */
    lw_words arguments;
    bool emulated, strict;
    bool untimed;                         /* the results are compared, and no run is made for its time */
    bool is_brief;                        /* whoever runs lw-tune will sum up its results */
    bool on_host;                         /* the port's command is not meant to use a GPU */
    double time_limit, tolerance, budget; /* 0 for the default */
} lw_options;

lw_options lw_read_command_line(int argc, char **argv);

/* Only the first has our runtime, which reports on each loop and can run a kernel beside it. */
typedef enum { LW_KERNELS, LW_DIRECTIVES, LW_COMMAND } lw_port_kind;

typedef struct {
    lw_options options; /* with the port's folder made canonical */
    lw_rows manifest;
    lw_port_kind kind;
    bool is_vulkan;
    bool on_host; /* the port is for the host's threads */
    lw_gpu gpu;   /* not asked for if the port is that, or is emulated */
    lw_rules rules;
    lw_scratch *scratch;
    const char *left_out; /* a folder that is not copied into it: the port's */
    const char *input;
    bool input_is_pending; /* the first trial will record it */
    const char *port_hash; /* for the results file; see lw_source_sum */
    time_t started;
    int trials;
    double original_seconds; /* once known, it sets the time limits of later trials */
    double port_limit;       /* if not 0, a lower limit on the port's runs */
    double deadline;         /* if not 0, the time by lw_clock at which any run is stopped */
} lw_bench;

typedef struct {
    const char *folder; /* holds stdout, stderr, stats, and under files/ what the program wrote */
    lw_ending ending;
    lw_words written;
} lw_trial;

lw_bench *lw_open_bench(const lw_options *options);
const char *lw_port_path(const lw_bench *bench, const char *name);
const char *lw_tool_path(const lw_bench *bench, const char *name);

bool lw_is_command(const lw_bench *bench, lw_side side);
/* The name of a program in the port's folder. `variant` is one of check.mk's, such as "-strict", or empty. */
const char *lw_program_name(const lw_bench *bench, lw_side side, const char *variant);
/* Builds a target unless the one there was built from the same sources. Returns null, or the end of make's
 * output if it failed. */
const char *lw_build(const lw_bench *bench, const char *target);
/* The SHA-256 of the sources in the port's folder. */
const char *lw_source_sum(const lw_bench *bench);

/* `settings` are NAME=VALUE, and may be empty. */
const lw_trial *lw_try(lw_bench *bench, lw_side side, const char *program, lw_words settings);
lw_words lw_setting(const char *setting);
const char *lw_trial_file(const lw_trial *trial, const char *name);

typedef struct {
    const lw_trial *witnesses[LW_MOST_WITNESSES], *variants[LW_MOST_VARIANTS];
    size_t witness_count, variant_count;
    const lw_trial *reference; /* the run that the witnesses repeat, if it is not the one compared against */
} lw_evidence;

/* Compares the exit status, stdout, stderr and written files of two trials that exited. */
lw_comparison lw_compare_trials(const lw_bench *bench, const lw_trial *original, const lw_trial *port,
                                const lw_evidence *evidence);

#endif
