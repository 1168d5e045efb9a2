#include "profiles/backups.h"

#include "base/paths.h"
#include "profiles/database.h"

#include <string.h>

static const char *stored_path(const lw_store *store, const char *path)
{
    return lw_relative_path(store->arena, lw_store_home(store->arena, store->folder), path);
}

static const char *absolute_path(const lw_store *store, const char *path)
{
    return lw_arena_adopt(store->arena,
                          g_canonicalize_filename(path, lw_store_home(store->arena, store->folder)), g_free);
}

bool lw_store_backup(lw_store *store, lw_backup *backup, GError **error)
{
    lw_begin_writing(store);
    backup->number = lw_finish(store, lw_query(store,
                                               "INSERT INTO changes (title, is_complete, folder) "
                                               "VALUES (?, 0, ?) RETURNING number",
                                               "tt", backup->title,
                                               backup->folder ? stored_path(store, backup->folder) : NULL));
    LW_EACH(file, backup->files)
        lw_finish(store, lw_query(store, "INSERT INTO changed_files VALUES (?, ?, ?, ?, ?, ?)", "itbiti",
                                  backup->number, stored_path(store, file->path), file->before, file->size,
                                  (gint64)file->mode, file->after_hash, (gint64)file->is_users));
    return lw_end_transaction(store, error);
}

bool lw_mark_backup(lw_store *store, gint64 number, bool is_complete, GError **error)
{
    lw_begin_writing(store);
    lw_finish(store, lw_query(store, "UPDATE changes SET is_complete = ? WHERE number = ?", "ii",
                              (gint64)is_complete, number));
    return lw_end_transaction(store, error);
}

bool lw_drop_backup(lw_store *store, gint64 number, GError **error)
{
    lw_begin_writing(store);
    lw_finish(store, lw_query(store, "DELETE FROM changed_files WHERE change = ?", "i", number));
    lw_finish(store, lw_query(store, "DELETE FROM changes WHERE number = ?", "i", number));
    return lw_end_transaction(store, error);
}

static lw_backed_up_file file_in(lw_store *store, sqlite3_stmt *row)
{
    bool existed = sqlite3_column_type(row, 1) != SQLITE_NULL;
    const void *bytes = sqlite3_column_blob(row, 1);
    size_t size = sqlite3_column_bytes(row, 1);
    char *before = existed ? lw_alloc(store->arena, size + 1) : NULL;
    if (before && size)
        memcpy(before, bytes, size);
    return (lw_backed_up_file){.path = absolute_path(store, lw_column_text(store, row, 0)),
                               .before = before,
                               .size = size,
                               .mode = sqlite3_column_int(row, 2),
                               .after_hash = lw_column_text(store, row, 3),
                               .is_users = sqlite3_column_int(row, 4)};
}

bool lw_load_last_backup(lw_store *store, lw_backup *backup, GError **error)
{
    *backup = (lw_backup){0};
    lw_begin_reading(store);
    sqlite3_stmt *row = lw_query(
        store, "SELECT number, title, is_complete, folder FROM changes ORDER BY number DESC LIMIT 1", "");
    while (lw_next_row(store, row))
        *backup = (lw_backup){.number = sqlite3_column_int64(row, 0),
                              .title = lw_column_text(store, row, 1),
                              .is_complete = sqlite3_column_int(row, 2),
                              .folder = lw_column_text(store, row, 3)};
    backup->folder = backup->folder && *backup->folder ? absolute_path(store, backup->folder) : NULL;
    row = lw_query(
        store,
        "SELECT path, before, mode, after_hash, is_users FROM changed_files WHERE change = ? ORDER BY rowid",
        "i", backup->number);
    while (lw_next_row(store, row))
        LW_PUSH(store->arena, backup->files, file_in(store, row));
    return lw_end_transaction(store, error);
}
