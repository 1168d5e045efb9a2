/* The C front end: from the user's files to one linked program. */
#ifndef LW_FRONT_FRONT_H
#define LW_FRONT_FRONT_H

#include "base/progress.h"
#include "ir/ir.h"

/* Parsed files, for a later load to take again if they and their headers have not changed. */
typedef struct lw_unit_cache lw_unit_cache;
lw_unit_cache *lw_new_unit_cache(lw_arena *arena);

/* Texts that are read in place of what the disk has at their real paths. */
typedef LW_VEC(const lw_file *) lw_drafts;
/* The first for that file, or null. */
const lw_file *lw_draft_at(const lw_drafts *drafts, const char *real_path);

typedef struct {
    lw_strings paths;            /* files and folders */
    const char *build_directory; /* holds compile_commands.json; may be null */
    lw_strings flags;            /* as for cc, link flags included */
    lw_drafts drafts;
    /* Each of these may be null. */
    lw_unit_cache *cache; /* it must outlive the program */
    const lw_progress *progress;
} lw_input;

/* Parses each unit in a child process and links them. A bad file adds to the program's errors and costs
 * only itself. Returns null only if the input names nothing to parse, or its `progress` cancels. */
const lw_program *lw_front_load(lw_arena *arena, const lw_input *input, GError **error);

#endif
