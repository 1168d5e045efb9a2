/* The magics that analyse. Each writes the C cells as cells.c, and runs loopwright's own command on that. */
#include "ui/cells/magics.h"

#include "base/error.h"
#include "base/paths.h"
#include "cells/program.h"
#include "ui/command.h"
#include "ui/text.h"

#include <string.h>
#include <unistd.h>

static const char source_name[] = "cells.c", own_port[] = "port";

typedef struct {
    lw_notebook *notebook;
    lw_arena *arena;
    const lw_workshop *workshop;
    lw_cell_program program;
} job;

static bool start_job(job *j, lw_notebook *notebook, GError **error)
{
    *j = (job){notebook, notebook->arena, notebook->engine->tools.workshop,
               lw_program_of_cells(notebook->engine->scope)};
    if (!j->program.text)
        return lw_fail(error, "No C cell has a function or a statement yet. Only C is analysed, not CUDA.");
    if (j->program.left_out.count)
        lw_notebook_say(notebook, "Left out, since they use what a CUDA cell defines: %s.\n",
                        lw_join(j->arena, &j->program.left_out, ", "));
    return lw_workshop_write(j->workshop, source_name, j->program.text, strlen(j->program.text), error);
}

static bool is_among(const char *word, const char *words)
{
    return lw_spelled(&(lw_token){.spelling = word}, words);
}

static bool has_option(const lw_strings *words, const char *option)
{
    LW_EACH(word, *words)
        if (g_str_has_prefix(*word, option))
            return true;
    return false;
}

/* The word as the command needs it: with a loop's place for its name, and with a path that starts at the
 * user's folder. */
static const char *translated(const job *j, const char *before, const char *word)
{
    g_autofree char *here = g_get_current_dir();
    if (is_among(before, "-o --output --input --plugin"))
        return lw_real_path(j->arena, word, here);
    const char *value = g_str_has_prefix(word, "--") ? strchr(word, '=') : NULL;
    if (value) {
        const char *option = lw_format(j->arena, "%.*s", (int)(value - word), word);
        return lw_format(j->arena, "%s=%s", option, translated(j, option, value + 1));
    }
    if (is_among(before, "--tier --target --args --ignore") || is_among(word, "calls data roofline scaling"))
        return word;
    const char *setting = g_str_equal(before, "--set") ? strrchr(word, ':') : NULL;
    const char *loop =
        lw_format(j->arena, "%.*s", (int)(setting ? (size_t)(setting - word) : strlen(word)), word);
    int line = GPOINTER_TO_INT(g_hash_table_lookup(j->program.loops, loop));
    return line ? lw_format(j->arena, "%s:%d%s", source_name, line, setting ? setting : "") : word;
}

static void add_translated(const job *j, lw_strings *to, const lw_strings *words)
{
    for (size_t i = 0; i < words->count; i++)
        LW_PUSH(j->arena, *to, translated(j, i ? words->items[i - 1] : "", words->items[i]));
}

static lw_strings command_for(const job *j, const char *name, const lw_strings *words)
{
    lw_strings command = {0};
    /* A link to this very program, which lasts even if its file is replaced. */
    lw_add_words(j->arena, &command, lw_format(j->arena, "/proc/%d/exe", getpid()), name, NULL);
    if (j->notebook->options.store)
        lw_add_words(j->arena, &command, "--store", j->notebook->options.store, NULL);
    if (j->notebook->tier && is_among(name, "analyze explain kernels report") && !has_option(words, "--tier"))
        lw_add_words(j->arena, &command, "--tier", j->notebook->tier, NULL);
    add_translated(j, &command, words);
    return command;
}

static void add_input(const job *j, lw_strings *command)
{
    g_autofree char *here = g_get_current_dir();
    lw_add_words(j->arena, command, source_name, "--", NULL);
    if (g_regex_match_simple("^\\s*#\\s*include\\s*\"", j->program.text, G_REGEX_MULTILINE | G_REGEX_RAW, 0))
        LW_PUSH(j->arena, *command, lw_format(j->arena, "-I%s", here));
    LW_EACH(flag, j->notebook->engine->tools.flags)
        if (!lw_is_nvcc_flag(*flag))
            LW_PUSH(j->arena, *command, *flag);
    LW_PUSH(j->arena, *command, "-lm");
}

/* The commands that it suggests become magics. */
static void write_for_cells(void *data, lw_stream stream, const char *bytes, size_t size)
{
    const lw_sink *sink = data;
    g_autoptr(GRegex) command = g_regex_new(
        "loopwright (analyze|explain|apply|kernels|compare|check|profile|port|verify|graph|report)"
        "\\b(?| port -- ARGS\\.\\.\\..*()|([^`\\n]*?)(?: -o DIR)? INPUT|())",
        G_REGEX_RAW, 0, NULL);
    g_autofree char *text =
        memchr(bytes, 0, size) ? NULL : g_regex_replace(command, bytes, (gssize)size, 0, "%\\1\\2", 0, NULL);
    sink->write(sink->data, stream, text ? text : bytes, text ? strlen(text) : size);
}

/* Its output is shown as it comes, or if it is `quiet` only should it fail. */
static bool run(const job *j, const lw_strings *command, bool quiet, GError **error)
{
    g_autoptr(GString) held = g_string_new(NULL);
    lw_sink sink = quiet ? lw_sink_into(held) : (lw_sink){write_for_cells, &j->notebook->engine->output.sink};
    int status = lw_run_process(j->workshop->folder, command, &sink, error);
    if (status <= LW_EXIT_DONE)
        return status == LW_EXIT_DONE;
    const char *name = command->items[1];
    if (status == LW_EXIT_NO_KERNEL)
        return lw_fail(error,
                       "No kernel ran, so nothing was verified. `%%port --all` ports every safe loop.");
    if (status == LW_EXIT_DIFFERENT)
        return lw_fail(error,
                       g_str_equal(name, "verify") ? "The port's results differ." : "A directive is wrong.");
    return lw_fail(error, "%s`%s` failed. %%source lists %s, the program that the C cells make.", held->str,
                   name, source_name);
}

static bool run_on_cells(const job *j, const char *name, const lw_strings *words, bool quiet, GError **error)
{
    lw_strings command = command_for(j, name, words);
    add_input(j, &command);
    return run(j, &command, quiet, error);
}

static lw_strings with(lw_arena *arena, const lw_strings *words, const char *option, const char *value)
{
    lw_strings all = {0};
    LW_EACH(word, *words)
        LW_PUSH(arena, all, *word);
    lw_add_words(arena, &all, option, value, NULL);
    return all;
}

static bool names_output(const lw_strings *words)
{
    return lw_has_name(words, "-o") || has_option(words, "--output");
}

static const char *contents(const job *j, const char *path, GError **error)
{
    g_autofree char *bytes = NULL;
    return g_file_get_contents(path, &bytes, NULL, error)
               ? lw_arena_adopt(j->arena, g_utf8_make_valid(bytes, -1), g_free)
               : NULL;
}

/* ---- Text ---- */

static bool is_lesson_request(lw_notebook *notebook, const lw_strings *words)
{
    lw_cell_program program = lw_program_of_cells(notebook->engine->scope);
    LW_EACH(word, *words)
        if (strchr(*word, ':') || g_hash_table_contains(program.loops, *word))
            return false;
    return true;
}

bool lw_magic_describe(lw_notebook *notebook, const lw_magic *magic, const lw_strings *words, GError **error)
{
    job j = {notebook,
             notebook->arena,
             notebook->engine->tools.workshop,
             {.loops = lw_string_map(notebook->arena)}};
    if (lw_has_name(words, "--write"))
        return lw_fail(error, "No magic changes a cell. Leave out --write, and copy the change into yours.");
    if (!g_str_equal(magic->name, "explain") || !is_lesson_request(notebook, words))
        return start_job(&j, notebook, error) && run_on_cells(&j, magic->name, words, false, error);
    LW_EACH(word, *words)
        if (lw_items_named(notebook->engine->scope, *word)->count)
            return lw_fail(error, "`%s` is not a C function with a loop. Only C is analysed, not CUDA.",
                           *word);
    lw_strings command = command_for(&j, magic->name, words);
    return run(&j, &command, false, error);
}

bool lw_magic_source(lw_notebook *notebook, G_GNUC_UNUSED const lw_magic *magic,
                     G_GNUC_UNUSED const lw_strings *words, GError **error)
{
    job j;
    if (!start_job(&j, notebook, error))
        return false;
    g_auto(GStrv) lines = g_strsplit(j.program.text, "\n", -1);
    g_autoptr(GString) listing = g_string_new(NULL);
    for (int i = 0; lines[i] && lines[i + 1]; i++)
        g_string_append_printf(listing, "%4d  %s\n", i + 1, lines[i]);
    lw_notebook_say(notebook, "%s", listing->str);
    return true;
}

bool lw_magic_profile(lw_notebook *notebook, const lw_magic *magic, const lw_strings *words, GError **error)
{
    lw_strings quoted = {0};
    LW_EACH(argument, notebook->engine->order.arguments)
        LW_PUSH(notebook->arena, quoted, lw_shell_word(notebook->arena, *argument));
    lw_strings all = with(notebook->arena, words, "--args", lw_join(notebook->arena, &quoted, " "));
    return notebook->options.only_builds ||
           lw_magic_describe(notebook, magic, quoted.count && !has_option(words, "--args") ? &all : words,
                             error);
}

/* ---- Ports ---- */

static bool write_own_port(const job *j, bool quiet, GError **error)
{
    const char *folder = lw_workshop_path(j->workshop, own_port);
    lw_strings command = command_for(j, "port", &j->notebook->port_options);
    lw_add_words(j->arena, &command, "--no-variants", "-o", own_port, NULL);
    add_input(j, &command);
    /* While the program is the same, what was built for it is kept. */
    const char *request = lw_format(j->arena, "%s\n%s", lw_join(j->arena, &command, "\n"), j->program.text);
    if (g_strcmp0(request, j->notebook->port_request) != 0)
        lw_remove_tree(folder);
    j->notebook->port_request = request;
    return run(j, &command, quiet, error);
}

static bool show_kernels(const job *j, GError **error)
{
    const char *folder = lw_format(j->arena, "%s/%s/kernels", j->workshop->folder, own_port);
    lw_strings names = lw_names_in(j->arena, folder, NULL);
    LW_EACH(name, names) {
        if (g_str_has_suffix(*name, ".h"))
            continue;
        const char *text = contents(j, lw_format(j->arena, "%s/%s", folder, *name), error);
        if (!text)
            return false;
        g_autofree char *html = g_markup_printf_escaped(
            "<details><summary>kernels/%s</summary><pre>%s</pre></details>", *name, text);
        j->notebook->viewer.show(j->notebook->viewer.data, "text/html", html, text);
    }
    return true;
}

bool lw_magic_port(lw_notebook *notebook, const lw_magic *magic, const lw_strings *words, GError **error)
{
    job j;
    if (!start_job(&j, notebook, error))
        return false;
    lw_strings earlier = notebook->port_options;
    notebook->port_options = (lw_strings){0};
    for (size_t i = 0; i < words->count; i++) {
        if (is_among(words->items[i], "-o --output"))
            i++;
        else if (!g_str_has_prefix(words->items[i], "--output=") &&
                 !g_str_equal(words->items[i], "--no-variants"))
            LW_PUSH(j.arena, notebook->port_options, words->items[i]);
    }
    if (names_output(words) ? run_on_cells(&j, magic->name, words, false, error)
                            : write_own_port(&j, false, error) && show_kernels(&j, error))
        return true;
    notebook->port_options = earlier;
    return false;
}

bool lw_magic_verify(lw_notebook *notebook, const lw_magic *magic, const lw_strings *words, GError **error)
{
    job j;
    if (!start_job(&j, notebook, error) || !write_own_port(&j, true, error))
        return false;
    size_t options = 0;
    while (options < words->count && !g_str_equal(words->items[options], "--"))
        options++;
    lw_strings command = command_for(&j, magic->name, &(lw_strings){words->items, options, 0});
    bool is_for_threads = lw_has_name(&notebook->port_options, "openmp-threads") ||
                          lw_has_name(&notebook->port_options, "--target=openmp-threads");
    if (notebook->options.emulates && !is_for_threads)
        LW_PUSH(j.arena, command, "--emulated");
    lw_add_words(j.arena, &command, own_port, "--", NULL);
    lw_strings arguments = options < words->count
                               ? (lw_strings){words->items + options + 1, words->count - options - 1, 0}
                               : notebook->engine->order.arguments;
    LW_EACH(argument, arguments)
        LW_PUSH(j.arena, command, *argument);
    return notebook->options.only_builds || run(&j, &command, false, error);
}

/* ---- Pictures ---- */

/* What the command writes into a file of this name, or null. */
static const char *made_by(const job *j, const char *name, const lw_strings *words, const char *file,
                           GError **error)
{
    const char *path = lw_workshop_path(j->workshop, file);
    lw_strings all = with(j->arena, words, "-o", path);
    return run_on_cells(j, name, &all, true, error) ? contents(j, path, error) : NULL;
}

bool lw_magic_graph(lw_notebook *notebook, const lw_magic *magic, const lw_strings *words, GError **error)
{
    job j;
    if (!start_job(&j, notebook, error))
        return false;
    if (names_output(words) || notebook->options.draws_in_text)
        return run_on_cells(&j, magic->name, words, false, error);
    const char *svg = made_by(&j, magic->name, words, "graph.svg", error);
    g_autofree char *plain =
        g_utf8_make_valid(lw_format(j.arena, "graph: %s", lw_join(j.arena, words, " ")), -1);
    if (svg)
        notebook->viewer.show(notebook->viewer.data, "image/svg+xml", svg, plain);
    return svg;
}

bool lw_magic_report(lw_notebook *notebook, const lw_magic *magic, const lw_strings *words, GError **error)
{
    job j;
    if (!start_job(&j, notebook, error))
        return false;
    /* Only a run of the very same port counts as evidence. */
    lw_strings all = with(j.arena, words, NULL, NULL);
    LW_EACH(option, notebook->port_options)
        LW_PUSH(j.arena, all, *option);
    if (names_output(words))
        return run_on_cells(&j, magic->name, &all, false, error);
    const char *page = made_by(&j, magic->name, &all, "report.html", error);
    if (!page)
        return false;
    /* In a frame, its styles and the notebook's leave each other alone. */
    g_autofree char *html =
        g_markup_printf_escaped("<iframe sandbox title=\"The porting report\" "
                                "style=\"width:100%%;height:48em;border:0\" srcdoc=\"%s\"></iframe>",
                                page);
    notebook->viewer.show(notebook->viewer.data, "text/html", html,
                          "The porting report. `%report -o FILE.html` writes it.");
    return true;
}
