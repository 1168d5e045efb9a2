/* The child process in which a plug-in runs, and the messages that it leaves for its parent. */
#ifndef LW_ADVISORS_PLUGINS_GUEST_H
#define LW_ADVISORS_PLUGINS_GUEST_H

#include "advisors/plugins/include/loopwright/plugin.h"
#include "advisors/plugins/plugins.h"

/* How long a plug-in may take to start, and over each loop. */
enum { LW_GUEST_SECONDS = 60 };

/* The comments say what the `id` and the `text` of each are. */
typedef enum {
    LW_MESSAGE_NAME,    /* the plug-in's name */
    LW_MESSAGE_LESSON,  /* its id, its page */
    LW_MESSAGE_VISIT,   /* a pass begins on `loop` */
    LW_MESSAGE_FACT,    /* its name, its value */
    LW_MESSAGE_ADVICE,  /* its id, its message */
    LW_MESSAGE_REWRITE, /* for the advice before it: what stands in place of `range` */
    LW_MESSAGE_FAILURE, /* the text says what is wrong */
    LW_MESSAGE_DONE,
} lw_message_kind;

/* Its id and its text follow it, each with a NUL. The parent takes no pointer from a plug-in's process. */
typedef struct {
    uint32_t kind;
    uint32_t loop; /* an index in lw_all_loops */
    uint32_t file; /* an index in the program's files */
    uint32_t begin, end, line, column;
    uint32_t changes_results;
} lw_message;

/* Loads the plug-in, runs it unless `plan` is null, writes messages to `channel`, and ends the process. */
G_GNUC_NORETURN void lw_be_guest(const char *path, const lw_plan *plan, const lw_plugin_findings *earlier,
                                 int channel);

/* ---- What a plug-in reads ---- */

/* The functions on loops, nodes and types, which answer from `plan` until the process ends. */
lw_api lw_reading_api(lw_arena *arena, const lw_plan *plan);
lw_origin lw_origin_of_node(const lw_api_node *node);

#endif
