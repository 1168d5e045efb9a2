/* Writers turn a plan into a port: a folder of files that stands alone. */
#ifndef LW_ADVISORS_WRITERS_PORT_H
#define LW_ADVISORS_WRITERS_PORT_H

#include "advisors/plan.h"

/* The decision behind some generated code. */
typedef struct {
    const char *lesson;
    const char *why;     /* one sentence */
    const lw_loop *loop; /* the region that needs it; null if it serves the whole file */
    const lw_file *file; /* with `line`, the user's code that it came from or is there for; may be null */
    uint32_t line;
} lw_line_cause;

typedef struct {
    const char *text; /* within the file's, and without the line's end */
    size_t length;
    uint32_t original_line;     /* in an edited file, the line that it is or was made from; 0 if it is new */
    const lw_line_cause *cause; /* null if the line is the user's, unchanged, or is blank */
} lw_port_line;

typedef struct {
    const char *path; /* within the port's folder */
    const char *text;
    size_t size;
    const lw_file *original; /* if it is one of the user's files, with edits */
    bool is_kernel_source;
    LW_VEC(lw_port_line) lines; /* of an edited file or a kernel source; line n is at n - 1 */
} lw_port_file;

/* One row of a side-by-side view. A line's number is 0, and its text null, where that side has a gap. */
typedef struct {
    const lw_file *file; /* the original's; it may change from row to row in a kernel source */
    uint32_t original_line, ported_line;
    const char *original_text;
    size_t original_length;
    const lw_port_line *ported;
} lw_line_pair;
typedef LW_VEC(lw_line_pair) lw_line_pairs;

/* Every line of a file that has `lines`. An edited file has every line of its original beside it. A kernel
 * source has each original line beside the first of a run of lines that it caused. */
lw_line_pairs lw_align_lines(lw_arena *arena, const lw_port_file *file);

typedef struct {
    LW_VEC(lw_port_file) files;
    lw_strings notes; /* for the user: the host lines that force copies, and the like */
} lw_port;

typedef struct {
    const char *name;
    bool on_threads;       /* the host's, and not a GPU's */
    bool has_kernels;      /* of its own, with launchers and the runtime */
    bool spans_ranks;      /* it is for several GPUs, and on one is the same as another target */
    bool tests_sizes;      /* it writes each region's `host_seconds` as a test */
    double launch_seconds; /* see lw_plan_options */
    const char *(*refusal)(lw_arena *arena, const lw_plan *plan, const lw_region *region);
    /* Makes the port in memory, and touches no file. */
    const lw_port *(*write)(lw_arena *arena, const lw_plan *plan, GError **error);
} lw_target;

/* In turn from 0, and then null. */
const lw_target *lw_target_at(size_t index);
/* Null, with an error that lists the targets, if there is none of that name. */
const lw_target *lw_find_target(const char *name, GError **error);

/* The options of `plan`, for any target. What was measured of kernels holds only for the plan's own. */
lw_plan_options lw_options_for(const lw_plan *plan, const lw_target *target);

/* A SHA-256 in hex, over the bytes of the user's files and the flags of each unit. */
const char *lw_source_hash(lw_arena *arena, const lw_program *program);

/* Writes the port's files. Refuses, before changing anything, a folder that loopwright did not write and
 * one in which it would overwrite a file that the user has edited. */
bool lw_save_port(const lw_port *port, const char *folder, GError **error);
/* Starts an edit that a live session has kept. Saving leaves such a file alone, and goes on, for as long as
 * it would be written as before. */
#define LW_LIVE_EDIT_MARK "/* Edited in a live session: "

#endif
