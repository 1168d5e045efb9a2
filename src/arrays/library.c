/* The cache of kernels. On the disk each has a record, NAME.json, which names the file of code that it was
 * compiled into with the other new kernels of its batch. A file that cannot be used is simply made again. */
#include "arrays/kernels.h"

#include "base/paths.h"

#include <dlfcn.h>
#include <glib/gstdio.h>
#include <jansson.h>
#include <string.h>
#include <unistd.h>

enum { NAME_DIGITS = 24, DAYS_KEPT = 30, SECONDS_IN_DAY = 24 * 60 * 60 };

lw_bc_library lw_bc_new_library(lw_arena *arena, const lw_bc_device *device)
{
    return (lw_bc_library){arena, device, lw_string_map(arena), .modules = lw_string_map(arena)};
}

void lw_bc_close_library(const lw_bc_library *library)
{
    if (library->is_temporary)
        lw_remove_tree(library->folder);
}

/* ---- Names and places ---- */

/* Another build of loopwright may write other code, so the file that holds this function is in each name. */
static void *identify_build(G_GNUC_UNUSED void *unused)
{
    Dl_info own = {0};
    GStatBuf status = {0};
    if (!dladdr((const void *)&lw_bc_c_compiler, &own) || !strstr(own.dli_fname, ".so") ||
        g_stat(own.dli_fname, &status))
        g_stat("/proc/self/exe", &status);
    return g_strdup_printf("%s %ld %ld", LW_VERSION, (long)status.st_size, (long)status.st_mtime);
}

const char *lw_bc_build_identity(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, identify_build, NULL);
}

const char *lw_bc_digest(lw_arena *arena, const char *text)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return lw_format(arena, "%.*s", NAME_DIGITS, hash);
}

const char *lw_bc_name_record(lw_arena *arena, const lw_bc_library *library, lw_bc_side side,
                              const char *description)
{
    const char *all =
        lw_format(arena, "%s\n%s\n%s\n%s", lw_bc_build_identity(), lw_bc_c_compiler.identity(),
                  side == LW_BC_DEVICE ? library->device->compiler.identity() : "", description);
    return lw_format(arena, "k_%s", lw_bc_digest(arena, all));
}

/* Once a day, which the age of a marker tells. */
static void remove_old_files(const char *folder)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const char *marker = lw_format(arena, "%s/.tidied", folder);
    gint64 now = g_get_real_time() / G_USEC_PER_SEC;
    GStatBuf status;
    if ((g_stat(marker, &status) == 0 && now - status.st_mtime < SECONDS_IN_DAY) ||
        !g_file_set_contents(marker, "", 0, NULL))
        return;
    lw_strings names = lw_names_in(arena, folder, NULL);
    LW_EACH(name, names) {
        const char *path = lw_format(arena, "%s/%s", folder, *name);
        if (g_str_has_prefix(*name, "k_") && g_stat(path, &status) == 0 &&
            now - MAX(status.st_atime, status.st_mtime) > (gint64)DAYS_KEPT * SECONDS_IN_DAY)
            g_unlink(path);
    }
}

static const char *folder_of(lw_bc_library *library)
{
    if (library->folder)
        return library->folder;
    const char *chosen = g_getenv("LW_CACHE");
    g_autofree char *named = chosen && *chosen
                                 ? g_build_filename(chosen, "kernels", NULL)
                                 : g_build_filename(g_get_user_cache_dir(), "loopwright", "kernels", NULL);
    char *folder = g_canonicalize_filename(named, NULL);
    if (g_mkdir_with_parents(folder, 0700) == 0 && access(folder, W_OK) == 0) {
        remove_old_files(folder);
    } else {
        g_free(folder);
        folder = g_dir_make_tmp("loopwright-XXXXXX", NULL);
        library->is_temporary = folder != NULL;
    }
    if (!folder)
        lw_bc_fail("no-cache",
                   "neither %s nor a temporary folder can be written; set LW_CACHE to one that can", named);
    return library->folder = lw_arena_adopt(library->arena, folder, g_free);
}

/* ---- Loading ---- */

static const lw_bc_compiler *compiler_for(const lw_bc_library *library, const lw_bc_kernel *kernel)
{
    return kernel->layout == LW_BC_ON_HOST ? &lw_bc_c_compiler : &library->device->compiler;
}

static bool load(lw_bc_library *library, lw_bc_kernel *kernel, const char *file)
{
    const lw_bc_compiler *compiler = compiler_for(library, kernel);
    g_autofree char *path = g_build_filename(library->folder, file, NULL);
    g_autofree char *ending = g_strconcat(kernel->name, "_end", NULL);
    void *module = g_hash_table_lookup(library->modules, file);
    if (!module && !(module = compiler->load(path)))
        return false;
    g_hash_table_insert(library->modules, lw_strdup(library->arena, file), module);
    bool has_ending = kernel->layout == LW_BC_ON_HOST && kernel->result_count;
    kernel->entry = compiler->find(module, kernel->name);
    kernel->ending = has_ending ? compiler->find(module, ending) : NULL;
    if (!kernel->entry || (has_ending && !kernel->ending))
        return lw_bc_fail("cannot-load", "%s lacks the kernel %s; remove that file", path, kernel->name);
    g_hash_table_insert(library->kernels, (void *)kernel->name, kernel);
    LW_PUSH(library->arena, library->all, kernel);
    return true;
}

/* ---- Records ---- */

json_t *lw_bc_read_record(lw_bc_library *library, const char *name)
{
    g_autofree char *path = folder_of(library) ? g_strdup_printf("%s/%s.json", library->folder, name) : NULL;
    return path ? json_load_file(path, 0, NULL) : NULL;
}

void lw_bc_write_record(const lw_bc_library *library, const char *name, json_t *record)
{
    g_autofree char *text = json_dumps(record, JSON_COMPACT);
    g_autofree char *path = g_strdup_printf("%s/%s.json", library->folder, name);
    if (text)
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
    json_decref(record);
}

json_t *lw_bc_pack_numbers(const lw_bc_numbers *numbers)
{
    json_t *list = json_array();
    LW_EACH(number, *numbers)
        json_array_append_new(list, json_integer(*number));
    return list;
}

lw_bc_numbers lw_bc_unpack_numbers(lw_arena *arena, const json_t *list)
{
    lw_bc_numbers numbers = {0};
    for (size_t i = 0; i < json_array_size(list); i++)
        LW_PUSH(arena, numbers, (int)json_integer_value(json_array_get(list, i)));
    return numbers;
}

#define RECORD_FORMAT "{s:s, s:s, s:s, s:s, s:i, s:o, s:[iii], s:i, s:i, s:b, s:b}"

/* The loader trusts a file of code, and a truncated one would stop the process. */
static char *checksum_of(const lw_bc_library *library, const char *file)
{
    g_autofree char *path = g_build_filename(library->folder, file, NULL), *bytes = NULL;
    gsize size = 0;
    return g_file_get_contents(path, &bytes, &size, NULL)
               ? g_compute_checksum_for_data(G_CHECKSUM_MD5, (guchar *)bytes, size)
               : g_strdup("");
}

static void write_kernel(const lw_bc_library *library, const lw_bc_kernel *kernel, const char *file,
                         const char *checksum)
{
    json_t *record = json_pack(
        RECORD_FORMAT, "file", file, "checksum", checksum, "text", kernel->text, "why", kernel->why, "layout",
        kernel->layout, "arguments", lw_bc_pack_numbers(&kernel->arguments), "trips", kernel->trips[0],
        kernel->trips[1], kernel->trips[2], "strip_axis", kernel->strip_axis, "results", kernel->result_count,
        "takes_points", kernel->takes_points, "divisible", kernel->is_divisible);
    lw_bc_write_record(library, kernel->name, record);
}

static lw_bc_kernel *read_kernel(lw_bc_library *library, const char *name)
{
    json_auto_t *record = lw_bc_read_record(library, name);
    json_t *arguments = NULL;
    const char *file = NULL, *checksum = NULL;
    int layout = 0, takes_points = 0, is_divisible = 0;
    lw_bc_kernel read = {0};
    if (json_unpack(record, RECORD_FORMAT, "file", &file, "checksum", &checksum, "text", &read.text, "why",
                    &read.why, "layout", &layout, "arguments", &arguments, "trips", &read.trips[0],
                    &read.trips[1], &read.trips[2], "strip_axis", &read.strip_axis, "results",
                    &read.result_count, "takes_points", &takes_points, "divisible", &is_divisible))
        return NULL;
    g_autofree char *found =
        g_hash_table_contains(library->modules, file) ? NULL : checksum_of(library, file);
    if (found && !g_str_equal(found, checksum))
        return NULL;
    lw_bc_kernel *kernel = LW_NEW(library->arena, lw_bc_kernel);
    *kernel = read;
    kernel->name = lw_strdup(library->arena, name);
    kernel->text = lw_strdup(library->arena, read.text);
    kernel->why = lw_strdup(library->arena, read.why);
    kernel->layout = (lw_bc_layout)layout;
    kernel->takes_points = takes_points;
    kernel->is_divisible = is_divisible;
    kernel->arguments = lw_bc_unpack_numbers(library->arena, arguments);
    return load(library, kernel, file) ? kernel : NULL;
}

lw_bc_kernel *lw_bc_find_kernel(lw_bc_library *library, const char *name)
{
    lw_bc_kernel *kernel = g_hash_table_lookup(library->kernels, name);
    return kernel ? kernel : read_kernel(library, name);
}

/* ---- Compiling ---- */

static bool compile_together(lw_bc_library *library, const lw_bc_kernels *kernels,
                             const lw_bc_compiler *compiler, uint64_t *compilations)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_strings texts = {0};
    LW_EACH(kernel, *kernels)
        if (compiler_for(library, *kernel) == compiler)
            LW_PUSH(arena, texts, (*kernel)->text);
    if (!texts.count)
        return true;
    const char *text = lw_join(arena, &texts, "\n"),
               *file = lw_format(arena, "k_%s.code", lw_bc_digest(arena, text));
    if (!folder_of(library) ||
        !compiler->compile(text, library->folder, lw_format(arena, "%s/%s", library->folder, file)))
        return false;
    ++*compilations;
    g_autofree char *checksum = checksum_of(library, file);
    LW_EACH(kernel, *kernels) {
        if (compiler_for(library, *kernel) != compiler)
            continue;
        if (!load(library, *kernel, file))
            return false;
        write_kernel(library, *kernel, file, checksum);
    }
    return true;
}

bool lw_bc_add_kernels(lw_bc_library *library, const lw_bc_kernels *kernels, uint64_t *compilations)
{
    return compile_together(library, kernels, &lw_bc_c_compiler, compilations) &&
           (!library->device || compile_together(library, kernels, &library->device->compiler, compilations));
}
