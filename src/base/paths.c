#include "base/paths.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPEN_FOLDERS = 32 };

const char *lw_real_path(lw_arena *arena, const char *path, const char *from)
{
    g_autofree char *joined = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(from, path, NULL);
    const char *real = lw_arena_adopt(arena, realpath(joined, NULL), free);
    return real ? real : lw_strdup(arena, joined);
}

const char *lw_folder_of(lw_arena *arena, const char *path)
{
    return lw_arena_adopt(arena, g_path_get_dirname(path), g_free);
}

const char *lw_relative_path(lw_arena *arena, const char *folder, const char *path)
{
    const char *from = lw_format(arena, "%s/", g_str_equal(folder, "/") ? "" : folder), *way = "";
    size_t common = 0;
    for (size_t i = 0; from[i] && from[i] == path[i]; i++)
        if (from[i] == '/')
            common = i + 1;
    for (const char *slash = strchr(from + common, '/'); slash; slash = strchr(slash + 1, '/'))
        way = lw_format(arena, "../%s", way);
    return lw_format(arena, "%s%s", way, path + common);
}

const char *lw_short_path(lw_arena *arena, const char *path)
{
    const char *relative = lw_relative_path(arena, lw_real_path(arena, ".", "."), path);
    return g_str_has_prefix(relative, "../") ? path : relative;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

lw_strings lw_names_in(lw_arena *arena, const char *folder, GError **error)
{
    lw_strings names = {0};
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (*name != '.')
            LW_PUSH(arena, names, lw_strdup(arena, name));
    if (names.count)
        qsort(names.items, names.count, sizeof *names.items, compare_names);
    return names;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *place)
{
    (void)remove(path);
    return 0;
}

void lw_remove_tree(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
