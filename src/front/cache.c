/* An image rests on its command line, on the bytes of the user's files in it, on the stamps of the system's,
 * and on which headers exist in the folders that it searched, since a new one may hide another. */
#include "front/cache.h"

#include <glib/gstdio.h>
#include <string.h>

typedef enum { BY_TEXT, BY_STAMP, BY_HEADERS } ground_kind;

typedef struct {
    ground_kind kind;
    const char *path, *state;
} ground;

typedef struct {
    lw_arena *arena;
    GBytes *image;
    LW_VEC(ground) grounds;
} parsed_unit;

typedef struct {
    const char *state; /* of the folder's tree */
    lw_jobs entries;
    lw_strings link_flags;
} recorded_build;

struct lw_unit_cache {
    lw_arena *arena;
    GHashTable *units;  /* from a command line to its parsed_unit */
    GHashTable *builds; /* from a folder to its recorded_build */
    GHashTable *states; /* of the grounds that this round has looked at */
};

static void free_unit(void *unit)
{
    lw_arena_free(((parsed_unit *)unit)->arena);
}

static GHashTable *owning_map(lw_arena *arena, GDestroyNotify free_value)
{
    return lw_arena_adopt(arena, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value),
                          (GDestroyNotify)g_hash_table_unref);
}

lw_unit_cache *lw_new_unit_cache(lw_arena *arena)
{
    lw_unit_cache *cache = LW_NEW(arena, lw_unit_cache);
    *cache =
        (lw_unit_cache){arena, owning_map(arena, free_unit), lw_string_map(arena), owning_map(arena, g_free)};
    return cache;
}

/* ---- The state of a file or folder ---- */

static char *hash_of(const char *text, size_t size)
{
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, size);
}

static char *stamp_of(const char *path)
{
    GStatBuf status = {0};
    g_stat(path, &status);
    return g_strdup_printf("%jd %jd.%ld", (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec,
                           status.st_ctim.tv_nsec);
}

static char *headers_in(const char *folder)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    GString *headers = g_string_new(NULL);
    lw_strings names = lw_names_in(arena, folder, NULL);
    LW_EACH(name, names)
        if (g_str_has_suffix(*name, ".h"))
            g_string_append_printf(headers, "%s/", *name);
    return g_string_free(headers, false);
}

const lw_file *lw_draft_at(const lw_drafts *drafts, const char *real_path)
{
    LW_EACH(draft, *drafts)
        if (g_str_equal((*draft)->real_path, real_path))
            return *draft;
    return NULL;
}

static char *text_state(const char *path, const lw_drafts *drafts)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autofree char *text = NULL;
    size_t size = 0;
    const lw_file *draft = drafts->count ? lw_draft_at(drafts, lw_real_path(arena, path, ".")) : NULL;
    if (draft)
        return hash_of(draft->text, draft->size);
    return g_file_get_contents(path, &text, &size, NULL) ? hash_of(text, size) : g_strdup("");
}

static const char *state_of(lw_unit_cache *cache, ground_kind kind, const char *path, const lw_drafts *drafts)
{
    g_autofree char *key = g_strdup_printf("%d%s", kind, path);
    char *state = g_hash_table_lookup(cache->states, key);
    if (!state) {
        state = kind == BY_TEXT    ? text_state(path, drafts)
                : kind == BY_STAMP ? stamp_of(path)
                                   : headers_in(path);
        g_hash_table_insert(cache->states, g_steal_pointer(&key), state);
    }
    return state;
}

/* ---- Images ---- */

static char *command_of(const lw_job *job)
{
    GString *command = g_string_new(NULL);
    g_string_printf(command, "%s\n%s\n%s\n%s\n%s", job->path, job->real_path, job->directory, job->home,
                    job->compiler);
    LW_EACH(flag, job->flags)
        g_string_append_printf(command, "\n%zu %s", strlen(*flag), *flag);
    return g_string_free(command, false);
}

static bool still_holds(lw_unit_cache *cache, const parsed_unit *unit, const lw_drafts *drafts)
{
    LW_EACH(each, unit->grounds)
        if (!g_str_equal(state_of(cache, each->kind, each->path, drafts), each->state))
            return false;
    return true;
}

void lw_recall_images(lw_unit_cache *cache, lw_jobs *jobs)
{
    if (!cache)
        return;
    g_hash_table_remove_all(cache->states);
    LW_EACH(job, *jobs) {
        g_autofree char *command = command_of(job);
        const parsed_unit *unit = g_hash_table_lookup(cache->units, command);
        job->is_recalled = !job->failure.id && unit && still_holds(cache, unit, &job->drafts);
        if (job->is_recalled)
            job->image = g_bytes_ref(unit->image);
    }
}

static void add_ground(parsed_unit *unit, ground_kind kind, const char *path, const char *state)
{
    LW_PUSH(unit->arena, unit->grounds,
            (ground){kind, lw_strdup(unit->arena, path), lw_strdup(unit->arena, state)});
}

static void add_searched_folders(lw_unit_cache *cache, parsed_unit *unit, const lw_job *job,
                                 const lw_image *image)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_strings folders = {0};
    LW_EACH(each, image->files)
        if (!(*each)->file.is_system)
            LW_PUSH(arena, folders, lw_folder_of(arena, (*each)->file.path));
    /* Any flag's value may be a folder of headers. One that is not has none in it. */
    LW_EACH(flag, job->flags)
        if (**flag != '-' || g_str_has_prefix(*flag, "-I"))
            LW_PUSH(arena, folders, lw_real_path(arena, *flag + (**flag == '-' ? 2 : 0), job->directory));
    GHashTable *seen = lw_string_map(arena);
    LW_EACH(folder, folders)
        if (g_hash_table_add(seen, (char *)*folder))
            add_ground(unit, BY_HEADERS, *folder, state_of(cache, BY_HEADERS, *folder, NULL));
}

void lw_remember_image(lw_unit_cache *cache, const lw_job *job, const lw_image *image)
{
    /* An error may be for want of a file, which is in no list. */
    if (!cache || job->is_recalled || job->drafts.count || image->errors.count)
        return;
    lw_arena *arena = lw_arena_new();
    parsed_unit *unit = LW_NEW(arena, parsed_unit);
    *unit =
        (parsed_unit){.arena = arena,
                      .image = lw_arena_adopt(arena, g_bytes_ref(job->image), (GDestroyNotify)g_bytes_unref)};
    LW_EACH(each, image->files) {
        const lw_file *file = &(*each)->file;
        g_autofree char *hash = file->text ? hash_of(file->text, file->size) : NULL;
        add_ground(unit, hash ? BY_TEXT : BY_STAMP, file->path,
                   hash ? hash : state_of(cache, BY_STAMP, file->path, NULL));
    }
    add_searched_folders(cache, unit, job, image);
    g_hash_table_insert(cache->units, command_of(job), unit);
}

/* ---- What make compiles ---- */

/* The names of the C files and headers, and the stamps of all else but editors' backups. */
static void add_tree_state(lw_arena *arena, GChecksum *sum, const char *folder)
{
    lw_strings names = lw_names_in(arena, folder, NULL);
    LW_EACH(name, names) {
        const char *path = lw_format(arena, "%s/%s", folder, *name);
        if (**name == '#' || g_str_has_suffix(*name, "~"))
            continue;
        g_checksum_update(sum, (const guchar *)path, (gssize)strlen(path) + 1);
        if (g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            add_tree_state(arena, sum, path);
        else if (!g_str_has_suffix(*name, ".c") && !g_str_has_suffix(*name, ".h"))
            g_checksum_update(sum, lw_arena_adopt(arena, stamp_of(path), g_free), -1);
    }
}

static void append_copies(lw_arena *arena, const lw_strings *from, lw_strings *to)
{
    LW_EACH(text, *from)
        LW_PUSH(arena, *to, lw_strdup(arena, *text));
}

bool lw_recall_make(const lw_input *input, lw_arena *arena, const char *folder, lw_jobs *entries,
                    lw_strings *link_flags, GError **error)
{
    lw_unit_cache *cache = input->cache;
    if (!cache)
        return lw_record_make(arena, folder, input->progress, entries, link_flags, error);
    g_autoptr(lw_arena) brief = lw_arena_new();
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_tree_state(brief, sum, folder);
    recorded_build *build = g_hash_table_lookup(cache->builds, folder);
    bool is_recorded = build && g_str_equal(build->state, g_checksum_get_string(sum));
    if (!is_recorded) {
        build = LW_NEW(cache->arena, recorded_build);
        is_recorded =
            lw_record_make(cache->arena, folder, input->progress, &build->entries, &build->link_flags, error);
        build->state = is_recorded ? lw_strdup(cache->arena, g_checksum_get_string(sum)) : "";
        g_hash_table_insert(cache->builds, lw_strdup(cache->arena, folder), build);
    }
    LW_EACH(each, build->entries) {
        lw_job entry = *each;
        entry.flags = (lw_strings){0};
        append_copies(arena, &each->flags, &entry.flags);
        LW_PUSH(arena, *entries, entry);
    }
    append_copies(arena, &build->link_flags, link_flags);
    return is_recorded;
}
