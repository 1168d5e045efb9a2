#include "advisors/writers/sources.h"

#include "base/error.h"

#include <gio/gio.h>
#include <stdlib.h>
#include <string.h>

static void add_to_hash(GChecksum *sum, const char *bytes, size_t size)
{
    g_autofree char *length = g_strdup_printf("%zu:", size);
    g_checksum_update(sum, (const guchar *)length, -1);
    g_checksum_update(sum, (const guchar *)bytes, (gssize)size);
}

const char *lw_source_hash(lw_arena *arena, const lw_program *program)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    LW_EACH(file, program->files)
        if (!(*file)->is_system && (*file)->text)
            add_to_hash(sum, (*file)->text, (*file)->size);
    LW_EACH(unit, program->units)
        LW_EACH(flag, (*unit)->flags)
            add_to_hash(sum, *flag, strlen(*flag));
    return lw_strdup(arena, g_checksum_get_string(sum));
}

/* A symbolic link is copied under its own name, because that is what an #include asks for. */
static const char *place_of(lw_arena *arena, const lw_file *file)
{
    char *written = lw_arena_adopt(arena, g_canonicalize_filename(file->path, NULL), g_free);
    g_autofree char *real = realpath(written, NULL);
    return g_strcmp0(real, file->real_path) == 0 ? written : file->real_path;
}

/* Shortens the root until `path` is below it. */
static void take_in(char *root, const char *path)
{
    size_t common = 0;
    for (size_t i = 0; root[i] && root[i] == path[i]; i++)
        if (root[i] == '/')
            common = i + 1;
    root[common] = '\0';
}

static void take_in_header_folders(const lw_sources *sources, const lw_unit *unit, char *root)
{
    for (size_t i = 0; i < unit->flags.count; i++) {
        const char *path = NULL;
        if (!lw_path_option(sources->arena, unit, &i, &path))
            continue;
        const char *folder = lw_format(sources->arena, "%s/", path);
        LW_EACH(header, unit->headers)
            if (g_str_has_prefix(place_of(sources->arena, *header), folder))
                take_in(root, folder);
    }
}

static void add_file(lw_sources *sources, GHashTable *seen, const lw_file *file)
{
    if (file->text && !file->is_system && g_hash_table_add(seen, (void *)file))
        LW_PUSH(sources->arena, sources->files, file);
}

lw_sources *lw_gather_sources(lw_arena *arena, const lw_program *program)
{
    lw_sources *sources = LW_NEW(arena, lw_sources);
    *sources = (lw_sources){.arena = arena, .program = program, .edits = lw_pointer_map(arena)};
    GHashTable *seen = lw_pointer_map(arena);
    LW_EACH(unit, program->units) {
        add_file(sources, seen, (*unit)->file);
        LW_EACH(header, (*unit)->headers)
            add_file(sources, seen, *header);
    }
    char *root = lw_strdup(arena, sources->files.count ? place_of(arena, sources->files.items[0]) : "/");
    LW_EACH(file, sources->files) {
        take_in(root, place_of(arena, *file));
        sources->keeps_lines |= memmem((*file)->text, (*file)->size, "__LINE__", strlen("__LINE__")) != NULL;
    }
    LW_EACH(unit, program->units)
        take_in_header_folders(sources, *unit, root);
    sources->root = root;
    return sources;
}

const char *lw_source_path(const lw_sources *sources, const lw_file *file)
{
    return place_of(sources->arena, file) + strlen(sources->root);
}

void lw_edit_source(lw_sources *sources, const lw_file *file, lw_edit edit, const lw_line_cause *cause)
{
    lw_caused_edits *edits = g_hash_table_lookup(sources->edits, file);
    if (!edits) {
        edits = LW_NEW(sources->arena, lw_caused_edits);
        g_hash_table_insert(sources->edits, (void *)file, edits);
    }
    LW_PUSH(sources->arena, *edits, (lw_caused_edit){edit, cause});
}

void lw_add_port_file(lw_arena *arena, lw_port *port, const char *path, const char *text)
{
    LW_PUSH(arena, port->files, (lw_port_file){.path = path, .text = text, .size = strlen(text)});
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void lw_add_embedded_files(lw_arena *arena, lw_port *port, GResource *resource, const char *folder,
                           const char *prefix)
{
    g_auto(GStrv) names = g_resource_enumerate_children(resource, folder, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    g_assert(names);
    qsort(names, g_strv_length(names), sizeof *names, compare_names);
    for (char **name = names; *name; name++) {
        g_autoptr(GBytes) bytes = g_resource_lookup_data(resource, lw_format(arena, "%s%s", folder, *name),
                                                         G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
        if (bytes)
            lw_add_port_file(arena, port, lw_format(arena, "%s%s", prefix, *name),
                             lw_strdup(arena, g_bytes_get_data(bytes, NULL)));
    }
}

static bool make_edits(lw_arena *arena, lw_port_file *copy, const lw_file *file, lw_caused_edits *edits)
{
    lw_edits plain = {0};
    LW_EACH(each, *edits)
        LW_PUSH(arena, plain, each->edit);
    copy->original = file;
    copy->text = lw_apply_edits(arena, file, &plain, &copy->size);
    if (copy->text)
        lw_trace_edits(arena, copy, edits);
    return copy->text != NULL;
}

bool lw_add_sources(const lw_sources *sources, lw_port *port, GError **error)
{
    lw_arena *arena = sources->arena;
    LW_EACH(each, sources->files) {
        const lw_file *file = *each;
        const char *path = lw_source_path(sources, file);
        if (strpbrk(path, "\r\n"))
            return lw_fail(error, "the name of %s has a line break, which make cannot take; rename it",
                           file->path);
        lw_port_file copy = {
            .path = lw_format(arena, "original/%s", path), .text = file->text, .size = file->size};
        LW_PUSH(arena, port->files, copy);

        lw_caused_edits *edits = g_hash_table_lookup(sources->edits, file);
        copy.path = lw_format(arena, "src/%s", path);
        if (edits && !make_edits(arena, &copy, file, edits))
            return lw_fail(error, "two edits to %s overlap; choose fewer loops with --loop", file->path);
        LW_PUSH(arena, port->files, copy);
    }
    const char *rules = lw_compiling_rules(sources, port, error);
    if (rules)
        lw_add_port_file(arena, port, "sources.mk", rules);
    return rules != NULL;
}
