/* Reads compile_commands.json. */
#include "base/error.h"
#include "front/jobs.h"

#include <jansson.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

lw_strings lw_split_command(lw_arena *arena, const char *command)
{
    lw_strings words = {0};
    g_auto(GStrv) parsed = NULL;
    if (command && g_shell_parse_argv(command, NULL, &parsed, NULL))
        for (char **word = parsed; *word; word++)
            LW_PUSH(arena, words, lw_strdup(arena, *word));
    /* What only launches the compiler is of no interest. */
    while (words.count > 1 &&
           (g_str_has_suffix(words.items[0], "ccache") || g_str_has_suffix(words.items[0], "distcc")))
        words = (lw_strings){words.items + 1, words.count - 1, words.count - 1};
    return words;
}

static lw_strings words_of(lw_arena *arena, const json_t *entry)
{
    const json_t *arguments = json_object_get(entry, "arguments");
    if (!json_is_array(arguments))
        return lw_split_command(arena, json_string_value(json_object_get(entry, "command")));
    g_autoptr(GString) command = g_string_new("");
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = json_string_value(json_array_get(arguments, i));
        g_autofree char *quoted = g_shell_quote(word ? word : "");
        g_string_append_printf(command, " %s", quoted);
    }
    return lw_split_command(arena, command->str);
}

/* Replaces each @FILE by the words in that file. */
static lw_strings expand_response_files(lw_arena *arena, lw_strings words, const char *directory)
{
    lw_strings expanded = {0};
    LW_EACH(word, words) {
        g_autofree char *text = NULL;
        if (**word != '@' ||
            !g_file_get_contents(lw_real_path(arena, *word + 1, directory), &text, NULL, NULL)) {
            LW_PUSH(arena, expanded, *word);
            continue;
        }
        lw_strings inner = lw_split_command(arena, text);
        LW_EACH(each, inner)
            LW_PUSH(arena, expanded, *each);
    }
    return expanded;
}

static bool read_entry(lw_arena *arena, const json_t *entry, const char *folder, lw_job *job)
{
    const char *directory = json_string_value(json_object_get(entry, "directory"));
    const char *file = json_string_value(json_object_get(entry, "file"));
    lw_strings words = words_of(arena, entry);
    if (!directory || !file || !words.count)
        return false;
    job->directory = lw_real_path(arena, directory, folder);
    job->real_path = lw_real_path(arena, file, job->directory);
    const char *compiler = words.items[0];
    /* A link is not followed, since a compiler's name may tell it what to be. */
    job->compiler = strchr(compiler, '/')
                        ? lw_arena_adopt(arena, g_canonicalize_filename(compiler, job->directory), g_free)
                        : compiler;
    if (strchr(compiler, '/') && !g_file_test(job->compiler, G_FILE_TEST_IS_EXECUTABLE))
        job->compiler = "cc";
    lw_strings for_linker = {0};
    words = (lw_strings){words.items + 1, words.count - 1, words.count - 1};
    lw_sort_flags(arena, expand_response_files(arena, words, job->directory), &job->flags, &for_linker);
    return true;
}

bool lw_read_database(lw_arena *arena, const char *path, lw_jobs *entries, GError **error)
{
    json_error_t problem;
    g_autoptr(json_t) root = json_load_file(path, 0, &problem);
    if (!root && json_error_code(&problem) == json_error_cannot_open_file)
        return lw_fail(error, "%s", problem.text);
    if (!root)
        return lw_fail(error, "%s:%d: %s", path, problem.line, problem.text);
    if (!json_is_array(root))
        return lw_fail(error, "%s does not hold a list of commands", path);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    for (size_t i = 0; i < json_array_size(root); i++) {
        lw_job job = {0};
        if (!read_entry(arena, json_array_get(root, i), folder, &job))
            return lw_fail(error, "entry %zu of %s lacks its \"directory\", its \"file\" or its command",
                           i + 1, path);
        LW_PUSH(arena, *entries, job);
    }
    return true;
}
