#include "ui/cells/magics.h"

#include "base/error.h"
#include "base/words.h"

#include <string.h>

static const char *expand_plot(lw_arena *arena, const char *rest, GError **error)
{
    const lw_token *first = lw_tokenise(arena, rest, false), *end = first;
    while (!lw_is_last(end) && !lw_spelled(end, ";"))
        end = lw_past(end);
    lw_strings parts = {0};
    for (const lw_token *at = first; at < end; at = lw_seek(at, end, ",") + 1)
        LW_PUSH(arena, parts, lw_text_between(arena, at, lw_seek(at, end, ",")));
    const char *title =
        parts.count > 1 && *parts.items[parts.count - 1] == '"' ? parts.items[--parts.count] : NULL;
    if (parts.count < 1 || parts.count > 3) {
        lw_fail(error,
                "write `%%plot ARRAY, COUNT` for a line, or `%%plot ARRAY, ROWS, COLUMNS` for a heat map");
        return NULL;
    }
    g_autofree char *escaped = g_strescape(parts.items[0], NULL);
    return lw_format(arena, "LW_PLOT(%s, (%s), %s(%s), (%s));",
                     title ? title : lw_format(arena, "\"%s\"", escaped), parts.items[0],
                     parts.count > 1 ? "" : "LW_LENGTH", parts.items[parts.count > 1],
                     parts.count > 2 ? parts.items[2] : "0");
}

static const char *expand_time(lw_arena *arena, const char *rest, GError **error)
{
    const lw_token *first = lw_tokenise(arena, rest, false), *end = first;
    while (!lw_is_last(end))
        end++;
    if (end > first)
        return lw_format(arena, "LW_TIME_START(); %s; LW_TIME_STOP();", lw_text_between(arena, first, end));
    lw_fail(error, "put a statement after %%time, or start the cell with %%%%time");
    return NULL;
}

static bool set_flags(lw_notebook *notebook, G_GNUC_UNUSED const lw_magic *magic, const lw_strings *words,
                      G_GNUC_UNUSED GError **error)
{
    lw_strings all = {0};
    LW_EACH(flag, notebook->options.flags)
        LW_PUSH(notebook->arena, all, *flag);
    LW_EACH(word, *words)
        LW_PUSH(notebook->arena, all, *word);
    lw_set_cell_flags(notebook->engine, &all);
    return true;
}

static bool set_arguments(lw_notebook *notebook, G_GNUC_UNUSED const lw_magic *magic, const lw_strings *words,
                          GError **error)
{
    enum { MOST_BYTES = 16384, MOST_WORDS = 1000 };
    if (words->count > MOST_WORDS || strlen(lw_join(notebook->arena, words, " ")) > MOST_BYTES)
        return lw_fail(error, "%%args takes up to %d words and %d bytes", MOST_WORDS, MOST_BYTES);
    notebook->engine->order.arguments = *words;
    return true;
}

/* Its one word, if that is among its operands. */
static const char *choice(const lw_magic *magic, const lw_strings *words, GError **error)
{
    g_auto(GStrv) choices = g_strsplit(magic->operands, "|", -1);
    if (words->count == 1 && g_strv_contains((const char **)choices, words->items[0]))
        return words->items[0];
    lw_fail(error, "write `%%%s %s`", magic->name, magic->operands);
    return NULL;
}

static bool set_tier(lw_notebook *notebook, const lw_magic *magic, const lw_strings *words, GError **error)
{
    const char *tier = choice(magic, words, error);
    notebook->tier = tier ? tier : notebook->tier;
    return tier;
}

static bool set_races(lw_notebook *notebook, const lw_magic *magic, const lw_strings *words, GError **error)
{
    const char *word = choice(magic, words, error);
    if (word)
        notebook->engine->order.checks_races = g_str_equal(word, "on");
    return word;
}

static bool reset(lw_notebook *notebook, G_GNUC_UNUSED const lw_magic *magic,
                  G_GNUC_UNUSED const lw_strings *words, G_GNUC_UNUSED GError **error)
{
    lw_reset_cells(notebook->engine);
    return true;
}

static lw_magic_action help;

static const lw_magic magics[] = {
    {"plot", "ARRAY[, COUNT | , ROWS, COLUMNS][, \"TITLE\"]", "draw an array of the host or the device", NULL,
     expand_plot},
    {"time", "STATEMENT", "time it, with the kernels that it starts", NULL, expand_time},
    {"analyze", "[--tier TIER]", "give every loop of the C cells a verdict", lw_magic_describe, NULL},
    {"explain", "[LOOP | ID] [--tier TIER]", "give a loop's reasoning, or a lesson", lw_magic_describe, NULL},
    {"apply", "ADVICE LOOP", "show the rewrite that a piece of advice offers", lw_magic_describe, NULL},
    {"kernels", "[--loop LOOP]", "say what would limit each kernel of the port", lw_magic_describe, NULL},
    {"compare", "[--loop LOOP]", "show a loop in each target", lw_magic_describe, NULL},
    {"check", "", "find mistakes in OpenMP and OpenACC directives", lw_magic_describe, NULL},
    {"profile", "", "time the C cells' loops, for the estimates", lw_magic_profile, NULL},
    {"port", "[--all] [--loop LOOP] [-o DIR]", "port the C cells, and show the kernels", lw_magic_port, NULL},
    {"verify", "[-- ARGS...]", "run the C cells and their port, and compare them", lw_magic_verify, NULL},
    {"graph", "calls|data|roofline|LOOP", "draw one of the report's graphs", lw_magic_graph, NULL},
    {"report", "[-o FILE] [--tier TIER]", "show the porting report, or write it", lw_magic_report, NULL},
    {"source", "", "list cells.c, the program that the C cells make", lw_magic_source, NULL},
    {"tier", "novice|intermediate|expert", "choose how much is explained", set_tier, NULL},
    {"flags", "FLAGS...", "set the compilers' flags, such as -I, -D, -l and -O3", set_flags, NULL},
    {"args", "ARGS...", "set the arguments of main", set_arguments, NULL},
    {"races", "on|off", "turn the emulation's race check on or off", set_races, NULL},
    {"reset", "", "forget all definitions and data", reset, NULL},
    {"help", "", "list the magics", help, NULL},
};

static bool help(lw_notebook *notebook, G_GNUC_UNUSED const lw_magic *magic,
                 G_GNUC_UNUSED const lw_strings *words, G_GNUC_UNUSED GError **error)
{
    lw_notebook_say(
        notebook,
        "A cell holds C or CUDA C++: definitions, statements, or a whole program. CUDA runs on %s.\n\n",
        notebook->options.emulates ? "the CPU emulation" : "the GPU");
    for (const lw_magic *each = magics; each < magics + G_N_ELEMENTS(magics); each++)
        lw_notebook_say(notebook, "%%%s %s\n    %s\n", each->name, each->operands, each->summary);
    lw_notebook_say(
        notebook,
        "%%%%time\n    time the whole cell\n%%%%c, %%%%cuda\n    name the cell's language, where it is "
        "guessed wrongly\n\nLOOP is FUNCTION for its first loop, FUNCTION:2 for its second, or "
        "cells.c:LINE.\n");
    return true;
}

const lw_magic *lw_magic_named(const char *name)
{
    name = g_str_equal(name, "analyse") ? "analyze" : name;
    for (const lw_magic *magic = magics; magic < magics + G_N_ELEMENTS(magics); magic++)
        if (g_str_equal(magic->name, name))
            return magic;
    return NULL;
}

lw_strings lw_magic_names(lw_arena *arena)
{
    static const char *const of_cells[] = {"%%time", "%%c", "%%cuda"};
    lw_strings names = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(magics); i++)
        LW_PUSH(arena, names, lw_format(arena, "%%%s", magics[i].name));
    for (size_t i = 0; i < G_N_ELEMENTS(of_cells); i++)
        LW_PUSH(arena, names, of_cells[i]);
    return names;
}

bool lw_refuse_magic(lw_arena *arena, const char *typed, GError **error)
{
    lw_strings names = lw_magic_names(arena);
    if (lw_has_name(&names, typed))
        return lw_fail(error, "%s stands alone on its line.", typed);
    const char *nearest = lw_nearest_word(typed, &names);
    return lw_fail(error, "There is no magic %s; %s%%help lists them.", typed,
                   nearest ? lw_format(arena, "did you mean %s? ", nearest) : "");
}

bool lw_run_magic(lw_notebook *notebook, const lw_magic *magic, const char *rest, GError **error)
{
    g_auto(GStrv) split = NULL;
    g_autoptr(GError) cause = NULL;
    if (*rest && !g_shell_parse_argv(rest, NULL, &split, &cause))
        return lw_fail(error, "%%%s cannot read its line: %s", magic->name, cause->message);
    lw_strings words = {0};
    for (char **word = split; word && *word; word++)
        LW_PUSH(notebook->arena, words, lw_strdup(notebook->arena, *word));
    return magic->run(notebook, magic, &words, error);
}
