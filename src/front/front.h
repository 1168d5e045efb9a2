/* The C front end: from the user's files to one linked program. */
#ifndef LW_FRONT_FRONT_H
#define LW_FRONT_FRONT_H

#include "ir/ir.h"

typedef struct {
    lw_strings paths;            /* files and folders */
    const char *build_directory; /* holds compile_commands.json; may be null */
    lw_strings flags;            /* as for cc, link flags included */
} lw_input;

/* Parses each unit in a child process and links them. A bad file adds to the program's errors and costs
 * only itself. Returns null only if the input names nothing to parse. */
const lw_program *lw_front_load(lw_arena *arena, const lw_input *input, GError **error);

#endif
