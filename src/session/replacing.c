/* Making changes, and undoing them. The earlier bytes go into the store first. Then every new text is written
 * beside its file, and only when all are there do they take their places. A kill in between leaves a record
 * that is not complete, from which the next undo restores whatever had been changed. */
#include "session/changes.h"

#include "base/error.h"
#include "base/paths.h"
#include "profiles/backups.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { PERMISSIONS = 07777 };

/* A file as it is now. */
typedef struct {
    const char *text; /* null if it does not exist; empty if it cannot be read */
    size_t size;
    unsigned mode;
} contents;

static contents contents_of(lw_arena *arena, const char *path)
{
    GStatBuf status;
    if (g_lstat(path, &status) != 0)
        return (contents){0};
    contents now = {.text = "", .mode = status.st_mode & PERMISSIONS};
    char *text = NULL;
    if (S_ISREG(status.st_mode) && g_file_get_contents(path, &text, &now.size, NULL))
        now.text = lw_arena_adopt(arena, text, g_free);
    return now;
}

static bool holds(contents now, const char *text, size_t size)
{
    return now.text && text ? now.size == size && memcmp(now.text, text, size) == 0 : now.text == text;
}

static const char *hash_of(lw_arena *arena, const char *text, size_t size)
{
    return lw_arena_adopt(arena, g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, size),
                          g_free);
}

/* ---- What undoes the last change ---- */

static const char *spare_name(lw_arena *arena, const char *path)
{
    const char *name = lw_format(arena, "%s.edited", path);
    for (int n = 2; contents_of(arena, name).text; n++)
        name = lw_format(arena, "%s.edited-%d", path, n);
    return name;
}

static void keep_edited(lw_arena *arena, lw_changes *changes, const char *path, contents now)
{
    const char *spare = spare_name(arena, path), *shown = lw_short_path(arena, spare);
    LW_PUSH(arena, changes->files,
            (lw_file_change){
                .path = spare, .shown = shown, .after = now.text, .after_size = now.size, .mode = now.mode});
    LW_PUSH(arena, changes->notes, lw_format(arena, "Your edited text is kept as %s.", shown));
}

static bool add_restoring(lw_arena *arena, lw_changes *changes, const lw_backed_up_file *file, bool forces,
                          GError **error)
{
    contents now = contents_of(arena, file->path);
    const char *shown = lw_short_path(arena, file->path);
    bool is_back = holds(now, file->before, file->size);
    bool is_edited =
        !is_back && !(now.text && g_str_equal(hash_of(arena, now.text, now.size), file->after_hash));
    if (is_edited && !forces)
        return lw_fail(
            error,
            "%s has been %s since %s was applied, so nothing was undone. Put it back as it was, or "
            "run `loopwright apply --undo --force`, which keeps each edited file as FILE.edited",
            shown, now.text ? "edited" : "moved or removed", changes->title);
    if (is_edited && now.text)
        keep_edited(arena, changes, file->path, now);
    /* One that is back already is listed, since a kill may have left its draft. */
    LW_PUSH(arena, changes->files,
            (lw_file_change){file->path, shown, now.text, file->before, now.size, file->size, file->mode,
                             file->is_users});
    return true;
}

static const lw_changes *changes_to_undo(lw_arena *arena, const char *folder, bool forces, GError **error)
{
    lw_backup last = {0};
    lw_store *store = lw_read_store(arena, folder, error);
    if (!store || !lw_load_last_backup(store, &last, error))
        return NULL;
    if (!last.number) {
        lw_fail(error, "there is nothing to undo: the store %s records no change to your files", folder);
        return NULL;
    }
    lw_changes *changes = LW_NEW(arena, lw_changes);
    *changes = (lw_changes){.title = last.title, .undoes = last.number, .folder = last.folder};
    LW_EACH(file, last.files)
        if (!add_restoring(arena, changes, file, forces, error))
            return NULL;
    return changes;
}

const lw_changes *lw_changes_to_undo(lw_arena *arena, const char *folder, GError **error)
{
    return changes_to_undo(arena, folder, false, error);
}

const lw_changes *lw_changes_to_force_undo(lw_arena *arena, const char *folder, GError **error)
{
    return changes_to_undo(arena, folder, true, error);
}

/* ---- Files ---- */

static const char *draft_path(lw_arena *arena, const char *path)
{
    return lw_format(arena, "%s/.loopwright-%.12s", lw_folder_of(arena, path),
                     hash_of(arena, path, strlen(path)));
}

static bool fail_on(const lw_file_change *file, GError **error)
{
    return lw_fail(error,
                   "cannot write %s: %s. Check that there is room, and that you may write in its folder",
                   file->shown, g_strerror(errno));
}

static bool write_draft(lw_arena *arena, const lw_file_change *file, GError **error)
{
    const char *draft = draft_path(arena, file->path);
    unsigned mode = file->mode ? file->mode : contents_of(arena, file->path).mode;
    g_remove(draft);
    int out = g_mkdir_with_parents(lw_folder_of(arena, draft), 0777) == 0
                  ? open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode ? 0600 : 0666)
                  : -1;
    FILE *stream = out < 0 ? NULL : fdopen(out, "wb");
    if (!stream)
        return fail_on(file, error);
    bool is_written = fwrite(file->after, 1, file->after_size, stream) == file->after_size &&
                      fflush(stream) == 0 && (!mode || fchmod(out, mode) == 0) &&
                      (!file->is_users || fsync(out) == 0);
    if (!is_written)
        fail_on(file, error);
    return fclose(stream) == 0 ? is_written : is_written && fail_on(file, error);
}

static bool is_needed(const lw_file_change *file)
{
    return !holds((contents){.text = file->before, .size = file->before_size}, file->after, file->after_size);
}

static bool put_in_place(lw_arena *arena, const lw_file_change *file, GError **error)
{
    int status = file->after ? g_rename(draft_path(arena, file->path), file->path) : g_remove(file->path);
    return status == 0 || fail_on(file, error);
}

static bool put_back(lw_arena *arena, const lw_file_change *file)
{
    lw_file_change back = {.path = file->path,
                           .shown = file->shown,
                           .after = file->before,
                           .after_size = file->before_size,
                           .is_users = file->is_users};
    return (!back.after || write_draft(arena, &back, NULL)) && put_in_place(arena, &back, NULL);
}

/* Removes the drafts that are left, and then the folders that are empty. */
static void tidy(lw_arena *arena, const lw_changes *changes)
{
    LW_EACH(file, changes->files) {
        g_remove(draft_path(arena, file->path));
        for (const char *folder = lw_folder_of(arena, file->path); !file->is_users && g_rmdir(folder) == 0;)
            folder = lw_folder_of(arena, folder);
    }
}

typedef enum { ALL_CHANGED, NONE_CHANGED, SOME_CHANGED } result;

static result replace_files(lw_arena *arena, const lw_changes *changes, GError **error)
{
    LW_EACH(file, changes->files)
        if (is_needed(file) && file->after && !write_draft(arena, file, error))
            return NONE_CHANGED;
    LW_EACH(file, changes->files) {
        if (!is_needed(file) || put_in_place(arena, file, error))
            continue;
        bool is_back = true;
        for (const lw_file_change *done = changes->files.items; done < file; done++)
            is_back &= !is_needed(done) || put_back(arena, done);
        return is_back ? NONE_CHANGED : SOME_CHANGED;
    }
    return ALL_CHANGED;
}

/* What building in a port's folder leaves there. */
static void remove_products(lw_arena *arena, const char *folder)
{
    static const char *const products[] = {"src", "build", "program", "program-*", "*.sum", "link*.flags"};
    lw_strings names = lw_names_in(arena, folder, NULL);
    LW_EACH(name, names)
        for (size_t i = 0; i < G_N_ELEMENTS(products); i++)
            if (g_pattern_match_simple(products[i], *name))
                lw_remove_tree(lw_format(arena, "%s/%s", folder, *name));
}

/* ---- The whole change ---- */

static bool check_files(lw_arena *arena, const lw_changes *changes, GError **error)
{
    static const char changed[] =
        "%s has changed since it was read, so nothing was applied; analyse it again";
    LW_EACH(file, changes->files) {
        contents now = contents_of(arena, file->path);
        if (!file->before && now.text)
            return lw_fail(error, "%s is in the way, so nothing was applied; move it", file->shown);
        if (!holds(now, file->before, file->before_size))
            return lw_fail(error, changed, file->shown);
        if (now.text && !changes->undoes && (!(now.mode & S_IWUSR) || g_access(file->path, W_OK) != 0))
            return lw_fail(error, "%s is read-only, so nothing was applied; make it writable", file->shown);
    }
    for (size_t i = 0; changes->program && i < changes->program->files.count; i++) {
        const lw_file *file = changes->program->files.items[i];
        if (file->text && !holds(contents_of(arena, file->real_path), file->text, file->size))
            return lw_fail(error, changed, file->path);
    }
    return true;
}

static lw_backup backup_for(lw_arena *arena, const lw_changes *changes)
{
    lw_backup backup = {.title = changes->title, .folder = changes->folder};
    LW_EACH(file, changes->files)
        LW_PUSH(arena, backup.files,
                (lw_backed_up_file){file->path, file->before, file->before_size,
                                    contents_of(arena, file->path).mode,
                                    hash_of(arena, file->after, file->after_size), file->is_users});
    return backup;
}

static bool conclude(result outcome, GError **error)
{
    if (outcome == NONE_CHANGED)
        g_prefix_error(error, "nothing was changed: ");
    if (outcome == SOME_CHANGED)
        g_prefix_error(error, "only some files were changed, and `loopwright apply --undo` restores them: ");
    return outcome == ALL_CHANGED;
}

static bool apply(lw_arena *arena, lw_store *store, const lw_changes *changes, const lw_backup *last,
                  GError **error)
{
    if (last->number && !last->is_complete)
        return lw_fail(error, "%s was cut short; run `loopwright apply --undo` first", last->title);
    lw_backup backup = backup_for(arena, changes);
    if (!check_files(arena, changes, error))
        return false;
    if (!lw_store_backup(store, &backup, error))
        return conclude(NONE_CHANGED, error);
    result outcome = replace_files(arena, changes, error);
    tidy(arena, changes);
    if (outcome == NONE_CHANGED)
        lw_drop_backup(store, backup.number, NULL);
    /* A record that is left as not complete still undoes the change. */
    if (outcome == ALL_CHANGED)
        lw_mark_backup(store, backup.number, true, NULL);
    return conclude(outcome, error);
}

static bool undo(lw_arena *arena, lw_store *store, const lw_changes *changes, const lw_backup *last,
                 GError **error)
{
    if (last->number != changes->undoes)
        return lw_fail(
            error, "another loopwright has changed your files meanwhile; look again at what is to be undone");
    if (!check_files(arena, changes, error))
        return false;
    if (!lw_mark_backup(store, last->number, false, error))
        return conclude(NONE_CHANGED, error);
    result outcome = replace_files(arena, changes, error);
    if (outcome == ALL_CHANGED && changes->folder)
        remove_products(arena, changes->folder);
    tidy(arena, changes);
    if (outcome == NONE_CHANGED)
        lw_mark_backup(store, last->number, last->is_complete, NULL);
    return conclude(outcome, error) && lw_drop_backup(store, last->number, error);
}

bool lw_make_changes(const lw_changes *changes, const char *folder, GError **error)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_store *store = lw_open_store(arena, folder, error);
    if (!store)
        return conclude(NONE_CHANGED, error);
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    lw_backup last = {0};
    bool is_done = false;
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        lw_fail(error,
                "another loopwright is changing files through the store %s; try again when it has finished",
                folder);
    else if (lw_load_last_backup(store, &last, error))
        is_done = (changes->undoes ? undo : apply)(arena, store, changes, &last, error);
    close(lock);
    return is_done;
}
