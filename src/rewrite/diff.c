#include "rewrite/diff.h"

#include "base/error.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <sys/wait.h>

static const char *run_diff(lw_arena *arena, const char *label, const char *before, const char *after,
                            GError **error)
{
    const char *command[] = {"diff",
                             "-u",
                             "--text",
                             "--label",
                             lw_format(arena, "a/%s", label),
                             "--label",
                             lw_format(arena, "b/%s", label),
                             before,
                             after,
                             NULL};
    char *output = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &complaint,
                      &status, error)) {
        g_prefix_error(error, "showing a change needs diff, from the package diffutils: ");
        return NULL;
    }
    lw_arena_adopt(arena, output, g_free);
    if (WIFEXITED(status) && WEXITSTATUS(status) <= 1)
        return output;
    lw_fail(error, "diff failed on %s: %s", label, complaint);
    return NULL;
}

const char *lw_unified_diff(lw_arena *arena, const char *label, const char *before, size_t before_size,
                            const char *after, size_t after_size, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("loopwright-diff-XXXXXX", error);
    if (!folder)
        return NULL;
    const char *old_path = lw_format(arena, "%s/before", folder);
    const char *new_path = lw_format(arena, "%s/after", folder);
    const char *diff = NULL;
    if (g_file_set_contents(old_path, before, (gssize)before_size, error) &&
        g_file_set_contents(new_path, after, (gssize)after_size, error))
        diff = run_diff(arena, label, old_path, new_path, error);
    g_remove(old_path);
    g_remove(new_path);
    g_rmdir(folder);
    return diff;
}
