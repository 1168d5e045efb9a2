#include "ui/cells/notebook.h"

#include "base/error.h"
#include "ui/cells/magics.h"
#include "ui/cells/plots.h"

#include <string.h>

/* More than this would freeze a browser. */
enum { MOST_BYTES = 4 << 20 };

static void write_bytes(void *data, lw_stream stream, const char *bytes, size_t size)
{
    lw_notebook *notebook = data;
    if (notebook->written > MOST_BYTES)
        return;
    GString *held = g_string_append_len(notebook->unfinished[stream], bytes, (gssize)size);
    size_t whole = held->len;
    for (size_t back = 1; size && back < 4 && back <= held->len; back++)
        if ((guchar)held->str[held->len - back] >= 0xC0 &&
            (size_t)g_utf8_skip[(guchar)held->str[held->len - back]] > back)
            whole = held->len - back;
    g_autofree char *text = g_utf8_make_valid(held->str, (gssize)whole);
    g_string_erase(held, 0, (gssize)whole);
    if (*text)
        notebook->viewer.write(notebook->viewer.data, stream, text);
    notebook->written += notebook->options.cuts_output ? size : 0;
    if (notebook->written > MOST_BYTES)
        notebook->viewer.write(notebook->viewer.data, LW_TO_STDERR,
                               "\nwarning: the cell has printed 4 MiB, and the rest is left out\n");
}

void lw_notebook_say(lw_notebook *notebook, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    write_bytes(notebook, LW_TO_STDOUT, text, strlen(text));
}

static void show_array(void *data, const lw_cell_array *array)
{
    const lw_viewer *viewer = &((lw_notebook *)data)->viewer;
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autofree char *summary = g_utf8_make_valid(lw_array_summary(arena, array), -1);
    viewer->show(viewer->data, "image/svg+xml", lw_array_svg(arena, array), summary);
}

static void free_string(void *string)
{
    g_string_free(string, true);
}

lw_notebook *lw_open_notebook(lw_arena *arena, const lw_notebook_options *options, const lw_viewer *viewer,
                              GError **error)
{
    lw_notebook *notebook = LW_NEW(arena, lw_notebook);
    *notebook = (lw_notebook){arena, *options, *viewer, .tier = NULL};
    for (int i = 0; i < 2; i++)
        notebook->unfinished[i] = lw_arena_adopt(arena, g_string_new(NULL), free_string);
    notebook->engine = lw_open_cells(arena, options->emulates,
                                     &(lw_cell_output){{write_bytes, notebook}, show_array}, error);
    if (!notebook->engine)
        return NULL;
    notebook->engine->order.only_loads = options->only_builds;
    lw_set_cell_flags(notebook->engine, &options->flags);
    return notebook;
}

/* ---- A cell's lines ---- */

/* A magic starts its line with %, outside any comment or string. */
static const lw_token *next_magic(const lw_token *first, const lw_token *at)
{
    for (int depth = 0; !lw_is_last(at); at++) {
        depth = MAX(depth + lw_spelled(at, "( [") - lw_spelled(at, ") ]"), 0);
        bool is_first = at == first || at[-1].line < at->line;
        const char *name = at->begin + strspn(at->begin, "%");
        /* Elsewhere it may be a remainder that goes on from the line before. */
        bool may_start = at == first || lw_spelled(at - 1, "; { }") || *at[-1].spelling == '#' ||
                         lw_magic_named(at[1 + lw_spelled(at + 1, "%")].spelling);
        if (is_first && name > at->begin && g_ascii_isalpha(*name) && !depth && may_start)
            return at;
    }
    return NULL;
}

typedef struct {
    lw_notebook *notebook;
    GString *code; /* that has not run yet, with a blank line for each that has */
    lw_cell_language language;
    bool is_timed;
} reading;

static bool run_code(reading *r, GError **error)
{
    const char *code = r->code->str;
    bool ran = r->is_timed ? lw_run_timed_code(r->notebook->engine, code, r->language, error)
                           : lw_run_code(r->notebook->engine, code, r->language, error);
    size_t lines = 0;
    for (const char *at = code; (at = strchr(at, '\n')); at++)
        lines++;
    memset(g_string_truncate(r->code, lines)->str, '\n', lines);
    return ran;
}

static bool obey(reading *r, const char *line, GError **error)
{
    lw_arena *arena = r->notebook->arena;
    size_t signs = strspn(line, "%"),
           length = strspn(line + signs, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    const char *name = lw_format(arena, "%.*s", (int)length, line + signs);
    const char *rest = g_strstrip(lw_strdup(arena, line + signs + length));
    if (signs > 1 && !*rest && (g_str_equal(name, "c") || g_str_equal(name, "cuda"))) {
        r->language = g_str_equal(name, "c") ? LW_C_CELL : LW_CUDA_CELL;
        return true;
    }
    if (signs > 1 && !*rest && g_str_equal(name, "time"))
        return r->is_timed = true;
    const lw_magic *magic = signs == 1 ? lw_magic_named(name) : NULL;
    if (!magic)
        return lw_refuse_magic(arena, lw_format(arena, "%.*s", (int)(signs + length), line), error);
    if (!magic->expand)
        return run_code(r, error) && lw_run_magic(r->notebook, magic, rest, error);
    const char *code = magic->expand(arena, rest, error);
    if (code)
        g_string_append(r->code, code);
    return code;
}

static bool run_lines(lw_notebook *notebook, const char *text, GError **error)
{
    g_autoptr(GString) code = g_string_new(NULL);
    reading r = {notebook, code, LW_EITHER_LANGUAGE, false};
    for (;;) {
        g_autoptr(lw_arena) arena = lw_arena_new();
        const lw_token *first = lw_tokenise(arena, text, false), *magic = next_magic(first, first);
        if (!magic)
            break;
        g_string_append_len(code, text, magic->begin - text);
        text = strchrnul(magic->begin, '\n');
        if (!obey(&r, lw_format(arena, "%.*s", (int)(text - magic->begin), magic->begin), error))
            return false;
    }
    g_string_append(code, text);
    return run_code(&r, error);
}

bool lw_run_cell(lw_notebook *notebook, int number, const char *origin, const char *text, GError **error)
{
    lw_forget_interrupt();
    notebook->written = 0;
    bool ran = lw_begin_cell(notebook->engine, number, origin ? origin : text, text, error) &&
               run_lines(notebook, text, error);
    for (lw_stream stream = LW_TO_STDOUT; stream <= LW_TO_STDERR; stream++) {
        write_bytes(notebook, stream, "", 0);
        g_string_truncate(notebook->unfinished[stream], 0);
    }
    return ran;
}

lw_strings lw_cell_completions(const lw_notebook *notebook, lw_arena *arena, const char *prefix)
{
    lw_strings all = lw_magic_names(arena), fitting = {0};
    LW_EACH(item, notebook->engine->scope->items)
        LW_EACH(name, (*item)->names)
            LW_PUSH(arena, all, *name);
    LW_EACH(name, all)
        if (g_str_has_prefix(*name, prefix) && (*prefix || **name != '%') && !lw_has_name(&fitting, *name))
            LW_PUSH(arena, fitting, *name);
    return fitting;
}
