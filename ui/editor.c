#include "ui/editor.h"

#include "base/arena.h"

#include <string.h>
#include <unistd.h>

const char *lw_editor_command(void)
{
    const char *visual = g_getenv("VISUAL"), *editor = g_getenv("EDITOR");
    return visual && *visual ? visual : editor && *editor ? editor : "vi";
}

bool lw_run_editor(const char *path, int line, GError **error)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    char *words[] = {"/bin/sh",
                     "-c",
                     lw_format(arena, "%s \"$@\"", lw_editor_command()),
                     "sh",
                     lw_format(arena, "+%d", MAX(line, 1)),
                     lw_format(arena, "%s%s", strchr("+-", path[0]) ? "./" : "", path),
                     NULL};
    GSpawnFlags flags = isatty(STDIN_FILENO) ? G_SPAWN_CHILD_INHERITS_STDIN : G_SPAWN_DEFAULT;
    int status = 0;
    return g_spawn_sync(NULL, words, NULL, flags, NULL, NULL, NULL, NULL, &status, error) &&
           g_spawn_check_wait_status(status, error);
}
