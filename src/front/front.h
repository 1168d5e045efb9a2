/* The C front end: from the user's files to one linked program. */
#ifndef LW_FRONT_FRONT_H
#define LW_FRONT_FRONT_H

#include "base/progress.h"
#include "ir/ir.h"

/* Parsed files, for a later load to take again if they and their headers have not changed. */
typedef struct lw_unit_cache lw_unit_cache;
lw_unit_cache *lw_new_unit_cache(lw_arena *arena);

typedef struct {
    lw_strings paths;            /* files and folders */
    const char *build_directory; /* holds compile_commands.json; may be null */
    lw_strings flags;            /* as for cc, link flags included */
    /* Each of these may be null. */
    const lw_file *draft; /* text that is read in place of what the disk has at its path */
    lw_unit_cache *cache; /* it must outlive the program */
    const lw_progress *progress;
} lw_input;

/* Parses each unit in a child process and links them. A bad file adds to the program's errors and costs
 * only itself. Returns null only if the input names nothing to parse, or its `progress` cancels. */
const lw_program *lw_front_load(lw_arena *arena, const lw_input *input, GError **error);

#endif
