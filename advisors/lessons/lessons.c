#include "advisors/lessons/lessons.h"

#include "advisors/lessons/lesson_pages.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

#define FOLDER "/loopwright/lessons/"

const lw_lesson *lw_find_lesson(lw_arena *arena, const char *id, GError **error)
{
    g_autoptr(GBytes) bytes =
        g_resource_lookup_data(lw_lessons_get_resource(), lw_format(arena, FOLDER "%s", id), 0, NULL);
    if (!bytes) {
        lw_fail(error, "there is no lesson `%s`; `loopwright explain` lists them", id);
        return NULL;
    }
    const char *title = (const char *)g_bytes_get_data(bytes, NULL) + strlen("# ");
    int length = (int)strcspn(title, "\n");
    lw_lesson *lesson = LW_NEW(arena, lw_lesson);
    lesson->title = lw_format(arena, "%.*s", length, title);
    lesson->body = lw_strdup(arena, title + length);
    return lesson;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

lw_strings lw_lesson_ids(lw_arena *arena)
{
    g_auto(GStrv) names = g_resource_enumerate_children(lw_lessons_get_resource(), FOLDER, 0, NULL);
    qsort(names, g_strv_length(names), sizeof *names, by_name);
    lw_strings ids = {0};
    for (char **name = names; *name; name++)
        LW_PUSH(arena, ids, lw_strdup(arena, *name));
    return ids;
}
