#include "profiles/resources.h"

#include "base/error.h"
#include "profiles/database.h"

#include <string.h>

static const char *hash_of(lw_store *store, const char *text)
{
    return lw_arena_adopt(store->arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1), g_free);
}

bool lw_compile_for_resources(lw_store *store, const lw_workshop *workshop, const char *folder,
                              const char *path, const char *text, const char *architecture, GError **error)
{
    g_autofree char *nvcc = g_find_program_in_path("nvcc");
    if (!nvcc)
        return lw_fail(error, "nvcc was not found, and only it can count registers. Install the CUDA "
                              "toolkit, or load its module");
    lw_strings command = {0};
    lw_add_words(workshop->arena, &command, nvcc, "-O3", "-std=c++17", "-Iruntime", "-cubin", "-Xptxas", "-v",
                 lw_format(workshop->arena, "-arch=%s", architecture), "-o", "kernels.cubin", path, NULL);
    const char *output = lw_run_quietly(workshop, folder, &command, error);
    if (!output)
        return false;
    lw_begin_writing(store);
    lw_finish(store,
              lw_query(store, "REPLACE INTO compilations VALUES (?, ?)", "tt", hash_of(store, text), output));
    return lw_end_transaction(store, error);
}

/* The first group of the first match, or null. */
static const char *find(lw_arena *arena, const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? lw_arena_adopt(arena, g_match_info_fetch(match, 1), g_free)
                                                 : NULL;
}

static int number_before(lw_arena *arena, const char *words, const char *text)
{
    const char *digits = find(arena, lw_format(arena, "(\\d{1,9}) %s", words), text);
    return digits ? (int)g_ascii_strtoll(digits, NULL, 10) : 0;
}

/* ptxas starts a paragraph for each kernel with its mangled name, in which its own follows its length. */
static lw_resources read_output(lw_arena *arena, const char *output, const char *name)
{
    g_auto(GStrv) paragraphs = g_strsplit(output, "Compiling entry function '", -1);
    const char *mangled = lw_format(arena, "%zu%sE", strlen(name), name);
    for (char **each = paragraphs; *each; each++)
        if (each != paragraphs && g_strstr_len(*each, (gssize)strcspn(*each, "'"), mangled))
            return (lw_resources){
                find(arena, "for '(\\w*)|$", *each), number_before(arena, "registers", *each),
                number_before(arena, "bytes smem", *each), number_before(arena, "bytes spill stores", *each)};
    return (lw_resources){0};
}

bool lw_load_resources(lw_store *store, const char *text, const char *name, lw_resources *resources,
                       GError **error)
{
    *resources = (lw_resources){0};
    lw_begin_reading(store);
    sqlite3_stmt *row =
        lw_query(store, "SELECT output FROM compilations WHERE text_hash = ?", "t", hash_of(store, text));
    while (lw_next_row(store, row))
        *resources = read_output(store->arena, lw_column_text(store, row, 0), name);
    return lw_end_transaction(store, error);
}
