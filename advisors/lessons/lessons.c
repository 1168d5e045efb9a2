#include "advisors/lessons/lessons.h"

#include "advisors/lessons/lesson_pages.h"
#include "base/error.h"
#include "base/words.h"

#include <stdlib.h>
#include <string.h>

#define FOLDER "/loopwright/lessons/"
#define TITLE_MARK "# "
/* In this folder, an id is one more name for the page on reading files. */
#define DIAGNOSTICS "diagnostics"
#define DIAGNOSTICS_PAGE "reading-files"

static const struct {
    const char *folder, *title;
} topics[] = {
    {"independent", "Loops whose iterations can run at once"},
    {"guarded", "Loops that need a test first"},
    {"serial", "Loops that must run in order"},
    {"unknown", "Code that loopwright cannot decide"},
    {"advice", "Ways to free a loop"},
    {"decisions", "Why a loop is ported, or is not"},
    {"port", "What a port adds to your code"},
    {"performance", "What makes a GPU fast or slow"},
    {"tuning", "Tuning a port"},
    {"directives", "Mistakes in OpenMP and OpenACC"},
};

static GHashTable *added; /* from an id to its Markdown; null until there is one */

/* Embedded text ends in a NUL, and lasts as long as the process. */
static const char *embedded(const char *folder, const char *id)
{
    g_autofree char *path = g_strconcat(FOLDER, folder, "/", id, NULL);
    g_autoptr(GBytes) bytes = g_resource_lookup_data(lw_lessons_get_resource(), path, 0, NULL);
    return bytes ? g_bytes_get_data(bytes, NULL) : NULL;
}

static const char *markdown_of(const char *id)
{
    const char *markdown = added ? g_hash_table_lookup(added, id) : NULL;
    for (size_t i = 0; !markdown && i < G_N_ELEMENTS(topics); i++)
        markdown = embedded(topics[i].folder, id);
    return markdown ? markdown : embedded(DIAGNOSTICS, id);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void add_topic(lw_arena *arena, lw_topics *all, const char *title, const char *const *ids)
{
    lw_topic topic = {.title = title};
    for (; ids && *ids; ids++)
        LW_PUSH(arena, topic.ids, lw_strdup(arena, *ids));
    if (!topic.ids.count)
        return;
    qsort(topic.ids.items, topic.ids.count, sizeof *topic.ids.items, by_name);
    LW_PUSH(arena, *all, topic);
}

lw_topics lw_lesson_topics(lw_arena *arena)
{
    lw_topics all = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        g_auto(GStrv) ids = g_resource_enumerate_children(
            lw_lessons_get_resource(), lw_format(arena, FOLDER "%s", topics[i].folder), 0, NULL);
        add_topic(arena, &all, topics[i].title, (const char *const *)ids);
    }
    g_autofree void **ids = added ? g_hash_table_get_keys_as_array(added, NULL) : NULL;
    add_topic(arena, &all, "From plug-ins", (const char *const *)ids);
    return all;
}

static const char *nearest_id(lw_arena *arena, const char *typed)
{
    lw_strings ids = {0};
    lw_topics all = lw_lesson_topics(arena);
    LW_EACH(topic, all)
        LW_EACH(id, topic->ids)
            LW_PUSH(arena, ids, *id);
    return lw_nearest_word(typed, &ids);
}

const lw_lesson *lw_find_lesson(lw_arena *arena, const char *id, GError **error)
{
    const char *markdown = markdown_of(id);
    if (!markdown) {
        const char *nearest = error ? nearest_id(arena, id) : NULL;
        lw_fail(error, "there is no lesson `%s`; %s`loopwright explain` lists them", id,
                nearest ? lw_format(arena, "did you mean `%s`? ", nearest) : "");
        return NULL;
    }
    const char *title = markdown + strlen(TITLE_MARK);
    int length = (int)strcspn(title, "\n");
    lw_lesson *lesson = LW_NEW(arena, lw_lesson);
    lesson->id = embedded(DIAGNOSTICS, id) ? DIAGNOSTICS_PAGE : lw_strdup(arena, id);
    lesson->title = lw_format(arena, "%.*s", length, title);
    lesson->body = lw_strdup(arena, title + length);
    return lesson;
}

bool lw_add_lesson(const char *id, const char *markdown, GError **error)
{
    if (!lw_is_id(id))
        return lw_fail(error, "`%s` cannot be a lesson's id; use lower-case words joined by hyphens", id);
    if (markdown_of(id))
        return lw_fail(error, "there is a lesson `%s` already; choose another id", id);
    if (!g_utf8_validate(markdown, -1, NULL) || !g_str_has_prefix(markdown, TITLE_MARK))
        return lw_fail(error, "the lesson `%s` must be UTF-8, and begin with `# ` and its title", id);
    if (!added)
        added = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(added, g_strdup(id), g_strdup(markdown));
    return true;
}
