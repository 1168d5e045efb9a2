#include "session/standing.h"

#include <stdlib.h>
#include <string.h>

/* The same files, order and lines as SOURCE_SUMS in check.mk, which a test holds this to. */
static bool is_summed(const char *path)
{
    static const char *const endings[] = {".c",   ".h",   ".i",   ".cu",  ".cuh", ".comp",    ".glsl",
                                          ".cpp", ".hpp", ".inc", ".def", ".mk",  "/Makefile"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (g_str_has_suffix(path, endings[i]))
            return true;
    return g_str_equal(path, "Makefile");
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const lw_port_file *)a)->path, ((const lw_port_file *)b)->path);
}

/* sha256sum marks a line in which it has escaped the name. */
static void append_line(GString *sums, const lw_port_file *file)
{
    g_autofree char *sum =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)file->text, file->size);
    g_autoptr(GString) name = g_string_new(file->path);
    guint escapes = g_string_replace(name, "\\", "\\\\", 0);
    escapes += g_string_replace(name, "\n", "\\n", 0);
    escapes += g_string_replace(name, "\r", "\\r", 0);
    g_string_append_printf(sums, "%s%s  ./%s\n", escapes ? "\\" : "", sum, name->str);
}

const char *lw_port_hash(lw_arena *arena, const lw_port *port)
{
    LW_VEC(lw_port_file) files = {0};
    LW_EACH(file, port->files)
        if (is_summed(file->path))
            LW_PUSH(arena, files, *file);
    if (files.count)
        qsort(files.items, files.count, sizeof *files.items, by_path);
    g_autoptr(GString) sums = g_string_new(NULL);
    LW_EACH(file, files)
        append_line(sums, file);
    return lw_arena_adopt(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, sums->str, -1), g_free);
}

lw_standing lw_standing_of(const lw_run *run, const char *source_hash, const char *port_hash)
{
    if (!g_str_equal(run->source_hash, source_hash))
        return LW_OF_OTHER_SOURCES;
    return g_str_equal(run->port_hash, port_hash) ? LW_OF_THIS_PORT : LW_OF_OTHER_PORT;
}
