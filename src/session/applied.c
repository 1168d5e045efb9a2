#include "session/applied.h"

#include "base/paths.h"
#include "profiles/backups.h"

#include <string.h>

static bool is_as_applied(const lw_backed_up_file *file)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!g_file_get_contents(file->path, &text, &size, NULL))
        return false;
    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, size);
    return g_str_equal(hash, file->after_hash);
}

static const lw_file *original_of(lw_arena *arena, const lw_backed_up_file *file)
{
    lw_file *original = LW_NEW(arena, lw_file);
    original->path = original->real_path = lw_strdup(arena, file->path);
    original->text = memcpy(lw_alloc(arena, file->size + 1), file->before, file->size);
    original->size = file->size;
    return original;
}

lw_applied_port lw_last_applied_port(lw_arena *arena, const char *store)
{
    g_autoptr(lw_arena) brief = lw_arena_new();
    lw_store *opened = store && lw_store_exists(store) ? lw_read_store(brief, store, NULL) : NULL;
    lw_backup last = {0};
    if (!opened || !lw_load_last_backup(opened, &last, NULL) || !last.folder || !last.is_complete ||
        !g_file_test(last.folder, G_FILE_TEST_IS_DIR))
        return (lw_applied_port){0};
    lw_applied_port port = {lw_strdup(arena, lw_short_path(brief, last.folder)), .is_intact = true};
    LW_EACH(file, last.files)
        if (file->is_users && file->before) {
            LW_PUSH(arena, port.originals, original_of(arena, file));
            port.is_intact = port.is_intact && is_as_applied(file);
        }
    return port;
}

bool lw_is_applied_to(const lw_applied_port *port, const lw_program *program)
{
    LW_EACH(file, program->files)
        if (lw_draft_at(&port->originals, (*file)->real_path))
            return true;
    return false;
}
