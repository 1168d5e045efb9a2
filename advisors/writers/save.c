/* Putting a port on the disk. A record in its folder lists the hash of each file as loopwright wrote it, in
 * the format of sha256sum, and so tells its files from the user's. While files are being replaced the record
 * holds both their old and their new hashes, and there is no Makefile, so a kill leaves a folder that cannot
 * be built by mistake and can be written again. */
#include "advisors/writers/port.h"

#include "base/error.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

static const char record_name[] = ".loopwright-port";
static const char last_file[] = "Makefile";
enum { HASH_LENGTH = 64 };

typedef struct {
    lw_arena *arena;
    const char *folder;
    const char *record; /* as it was found */
    GHashTable *lines;  /* of that record */
    GHashTable *wanted; /* the port's paths */
    lw_strings stale;   /* files of the earlier port that this one lacks */
} saving;

static const char *path_in(const saving *s, const char *name)
{
    return lw_arena_adopt(s->arena, g_build_filename(s->folder, name, NULL), g_free);
}

static const char *line_for(lw_arena *arena, const char *name, const char *text, size_t size)
{
    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, size);
    return lw_format(arena, "%s  %s", hash, name);
}

/* The line for a file as it is now. Null if it does not exist, and empty if it cannot be read. */
static const char *present_line(const saving *s, const char *name)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    GStatBuf status;
    if (g_lstat(path_in(s, name), &status) != 0)
        return NULL;
    bool is_read = S_ISREG(status.st_mode) && g_file_get_contents(path_in(s, name), &text, &size, NULL);
    return is_read ? line_for(s->arena, name, text, size) : "";
}

static bool is_unedited(const saving *s, const char *name)
{
    const char *line = present_line(s, name);
    return !line || g_hash_table_contains(s->lines, line);
}

static bool stays_inside(const char *name)
{
    g_autofree char *rooted = g_canonicalize_filename(name, "/");
    return strcmp(rooted + 1, name) == 0;
}

static bool check_is_free(const saving *s, GError **error)
{
    if (!g_file_test(s->folder, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GDir) listing = g_dir_open(s->folder, 0, NULL);
    if (!listing)
        return lw_fail(error, "%s is not a folder that can be read; give -o a new folder", s->folder);
    for (const char *name = g_dir_read_name(listing); name; name = g_dir_read_name(listing))
        if (!g_str_has_prefix(name, record_name))
            return lw_fail(error,
                           "%s holds files that loopwright did not write; give -o a new or empty folder",
                           s->folder);
    return true;
}

static bool read_record(saving *s, GError **error)
{
    char *text = NULL;
    if (!g_file_get_contents(path_in(s, record_name), &text, NULL, NULL))
        return check_is_free(s, error);
    s->record = lw_arena_adopt(s->arena, text, g_free);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++) {
        if (strlen(*line) <= HASH_LENGTH + 2)
            continue;
        char *kept = lw_strdup(s->arena, *line);
        const char *name = kept + HASH_LENGTH + 2;
        g_hash_table_add(s->lines, kept);
        if (!g_hash_table_contains(s->wanted, name) && stays_inside(name))
            LW_PUSH(s->arena, s->stale, name);
    }
    return true;
}

/* What the file would be written as has not changed, so the edit in it still fits the rest of the port. */
static bool keeps_live_edit(const saving *s, const lw_port_file *file)
{
    g_autofree char *text = NULL;
    return g_str_has_suffix(file->path, ".cu") &&
           g_hash_table_contains(s->lines, line_for(s->arena, file->path, file->text, file->size)) &&
           g_file_get_contents(path_in(s, file->path), &text, NULL, NULL) && strstr(text, LW_LIVE_EDIT_MARK);
}

static bool check_file(const saving *s, const lw_port_file *file, GError **error)
{
    const char *path = path_in(s, file->path), *line = present_line(s, file->path);
    if (line && !g_hash_table_contains(s->lines, line) && !keeps_live_edit(s, file) &&
        strcmp(line, line_for(s->arena, file->path, file->text, file->size)) != 0)
        return lw_fail(
            error,
            "%s has been edited since loopwright wrote the port, and would be overwritten; give -o "
            "another folder, or move that file away",
            path);
    g_autofree char *folder = realpath(s->folder, NULL);
    if (file->original && folder &&
        g_str_has_prefix(file->original->real_path, lw_format(s->arena, "%s/", folder)))
        return lw_fail(error, "%s is inside the port that would be replaced; give -o another folder",
                       file->original->path);
    return true;
}

static bool put(const saving *s, const char *name, const char *text, size_t size, GError **error)
{
    if (g_strcmp0(present_line(s, name), line_for(s->arena, name, text, size)) == 0)
        return true;
    const char *path = path_in(s, name);
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return lw_fail(error, "cannot make the folder %s: %s; give -o another", folder, g_strerror(errno));
    return g_file_set_contents(path, text, (gssize)size, error);
}

static bool put_files(const saving *s, const lw_port *port, bool last, GError **error)
{
    LW_EACH(file, port->files)
        if ((strcmp(file->path, last_file) == 0) == last && !keeps_live_edit(s, file) &&
            !put(s, file->path, file->text, file->size, error))
            return false;
    return true;
}

bool lw_save_port(const lw_port *port, const char *folder, GError **error)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    saving s = {.arena = arena,
                .folder = folder,
                .record = "",
                .lines = lw_string_map(arena),
                .wanted = lw_string_map(arena)};
    g_autoptr(GString) record = g_string_new("");
    LW_EACH(file, port->files) {
        g_hash_table_add(s.wanted, (char *)file->path);
        g_string_append_printf(record, "%s\n", line_for(arena, file->path, file->text, file->size));
    }
    if (!read_record(&s, error))
        return false;
    LW_EACH(file, port->files)
        if (!check_file(&s, file, error))
            return false;

    const char *both = lw_format(arena, "%s%s", record->str, s.record);
    if (!put(&s, record_name, both, strlen(both), error))
        return false;
    if (strcmp(record->str, s.record) != 0 && g_hash_table_contains(s.wanted, last_file))
        g_remove(path_in(&s, last_file));
    LW_EACH(name, s.stale)
        if (is_unedited(&s, *name))
            g_remove(path_in(&s, *name));
    return put_files(&s, port, false, error) && put_files(&s, port, true, error) &&
           put(&s, record_name, record->str, record->len, error);
}
