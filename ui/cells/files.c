#include "ui/cells/files.h"

#include "ui/cells/outputs.h"
#include "ui/text.h"

#include <string.h>

/* ---- Reading ---- */

static json_t *notebook_from_text(const char *bytes, size_t size)
{
    g_autofree char *text = g_utf8_make_valid(bytes, (gssize)size);
    g_auto(GStrv) pieces =
        g_regex_split_simple("^//[ \\t]*%%(?:[ \\t].*)?\\r?(?:\\n|\\z)", text, G_REGEX_MULTILINE, 0);
    json_t *cells = json_array();
    for (char **piece = pieces; *piece; piece++)
        if (*g_strchomp(*piece))
            json_array_append_new(
                cells, json_pack("{ss s{} ss}", "cell_type", "code", "metadata", "source", *piece));
    return json_pack("{so s{s{ss ss ss}} si si}", "cells", cells, "metadata", "kernelspec", "name",
                     "loopwright", "display_name", "C and CUDA (loopwright)", "language", "c", "nbformat", 4,
                     "nbformat_minor", 4);
}

static json_t *read_notebook(const char *path, GError **error)
{
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (!g_file_get_contents(g_str_equal(path, "-") ? "/dev/stdin" : path, &bytes, &size, error))
        return NULL;
    if (!g_str_has_suffix(path, ".ipynb"))
        return notebook_from_text(bytes, size);
    json_error_t fault;
    json_auto_t *document = json_loadb(bytes, size, 0, &fault);
    const json_t *kernel = json_object_get(json_object_get(document, "metadata"), "kernelspec");
    const char *language = json_string_value(json_object_get(kernel, "language"));
    if (!document)
        lw_fail(error, "%s:%d: this is not a notebook: %s", path, fault.line, fault.text);
    else if (!json_is_array(json_object_get(document, "cells")))
        lw_fail(error, "%s has no list of cells; it must be a notebook of format 4", path);
    else if (language && g_ascii_tolower(*language) != 'c')
        lw_fail(error, "%s is a notebook of %s, but cells must hold C or CUDA", path, language);
    else
        return json_incref(document);
    return NULL;
}

/* It is one text, or a list of lines. */
static const char *source_of(lw_arena *arena, const json_t *cell)
{
    const json_t *source = json_object_get(cell, "source");
    if (json_is_string(source))
        return json_string_value(source);
    lw_strings lines = {0};
    for (size_t i = 0; i < json_array_size(source); i++)
        if (json_is_string(json_array_get(source, i)))
            LW_PUSH(arena, lines, json_string_value(json_array_get(source, i)));
    return lw_join(arena, &lines, "");
}

static bool is_text(const json_t *value, const char *text)
{
    return g_strcmp0(json_string_value(value), text) == 0;
}

/* Jupyter's own tag for a cell that is meant to fail. */
static bool may_fail(const json_t *cell)
{
    const json_t *tags = json_object_get(json_object_get(cell, "metadata"), "tags");
    for (size_t i = 0; i < json_array_size(tags); i++)
        if (is_text(json_array_get(tags, i), "raises-exception"))
            return true;
    return false;
}

/* ---- Showing ---- */

typedef struct {
    json_t *outputs; /* of the cell in hand; null if none are kept */
    bool is_mid_line;
} screen;

static void print_text(void *data, lw_stream stream, const char *text)
{
    screen *s = data;
    FILE *file = stream == LW_TO_STDOUT ? stdout : stderr;
    lw_print(file, "%s", text);
    fflush(file);
    s->is_mid_line = !g_str_has_suffix(text, "\n");
    if (s->outputs)
        json_array_append_new(s->outputs, lw_stream_output(stream, text));
}

static void finish_line(screen *s)
{
    if (s->is_mid_line)
        putchar('\n');
    s->is_mid_line = false;
    fflush(stdout);
}

static void print_display(void *data, const char *type, const char *content, const char *plain)
{
    screen *s = data;
    finish_line(s);
    lw_print(stdout, "%s\n", plain);
    fflush(stdout);
    if (s->outputs)
        json_array_append_new(s->outputs, lw_display_output(type, content, plain));
}

/* ---- Running ---- */

static bool run_one(lw_notebook *notebook, screen *s, json_t *cell, int number)
{
    lw_print(stdout, "[%d]\n", number);
    fflush(stdout);
    json_object_set_new(cell, "execution_count", json_integer(number));
    g_autoptr(GError) error = NULL;
    bool ran = lw_run_cell(notebook, number, lw_format(notebook->arena, "%d", number),
                           source_of(notebook->arena, cell), &error);
    finish_line(s);
    if (!ran)
        lw_print(stderr, "%s\n", error->message);
    if (!ran && s->outputs)
        json_array_append_new(s->outputs, lw_error_output(error->message));
    return ran || may_fail(cell);
}

static bool write_notebook(const json_t *document, const char *path, GError **error)
{
    g_autofree char *text = json_dumps(document, JSON_INDENT(1) | JSON_SORT_KEYS);
    g_autofree char *ended = g_strconcat(text, "\n", NULL);
    return g_file_set_contents(path, ended, -1, error);
}

lw_exit lw_run_cell_file(lw_arena *arena, const lw_cell_file *file, const lw_notebook_options *options,
                         GError **error)
{
    json_auto_t *document = read_notebook(file->path, error);
    screen *s = LW_NEW(arena, screen);
    lw_notebook *notebook =
        document ? lw_open_notebook(arena, options, &(lw_viewer){print_text, print_display, s}, error) : NULL;
    if (!notebook)
        return LW_EXIT_BAD_INPUT;
    lw_strings failed = {0};
    int number = 0;
    size_t index;
    json_t *cell;
    json_array_foreach(json_object_get(document, "cells"), index, cell)
    {
        if (!is_text(json_object_get(cell, "cell_type"), "code"))
            continue;
        json_object_set_new(cell, "outputs", json_array());
        json_object_set_new(cell, "execution_count", json_null());
        s->outputs = file->output ? json_object_get(cell, "outputs") : NULL;
        if (!lw_is_interrupted() && (file->keeps_going || !failed.count) &&
            !run_one(notebook, s, cell, ++number))
            LW_PUSH(arena, failed, lw_format(arena, "%d", number));
    }
    if (file->output && !write_notebook(document, file->output, error))
        return LW_EXIT_BAD_INPUT;
    if (lw_is_interrupted())
        lw_fail(error, "interrupted in cell %d", number);
    else if (failed.count)
        lw_fail(error, "cell%s %s failed%s", failed.count > 1 ? "s" : "", lw_join(arena, &failed, ", "),
                file->keeps_going ? "" : "; --keep-going runs the later ones too");
    return failed.count || lw_is_interrupted() ? LW_EXIT_DIFFERENT : LW_EXIT_DONE;
}
