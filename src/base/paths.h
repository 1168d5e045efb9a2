/* Paths and folders. */
#ifndef LW_BASE_PATHS_H
#define LW_BASE_PATHS_H

#include "base/arena.h"

/* The absolute form of a path that starts at `from`, with links resolved if it exists. */
const char *lw_real_path(lw_arena *arena, const char *path, const char *from);
const char *lw_folder_of(lw_arena *arena, const char *path);
/* The way from `folder` to `path`, with ".." where needed. Both are absolute and canonical. */
const char *lw_relative_path(lw_arena *arena, const char *folder, const char *path);
/* An absolute and canonical path as the user would write it: relative if it is below the current folder. */
const char *lw_short_path(lw_arena *arena, const char *path);

/* What a folder holds, in order, but for hidden files. */
lw_strings lw_names_in(lw_arena *arena, const char *folder, GError **error);

/* Removes a file, or a folder with all that it holds, as far as it can. It follows no link. */
void lw_remove_tree(const char *path);

#endif
