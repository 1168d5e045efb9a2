/* A variant is found by writing its whole port and comparing the text, so it can be anything that the writer
 * can write. */
#include "advisors/writers/cuda/tuning.h"

#include "advisors/variants.h"
#include "advisors/writers/cuda/cuda.h"

#include <string.h>

void lw_add_variants_row(GString *out, const char *kind, ...)
{
    va_list fields;
    va_start(fields, kind);
    g_string_append(out, kind);
    for (const char *field; (field = va_arg(fields, const char *));)
        for (g_string_append_c(out, '\t'); *field; field++)
            g_string_append_c(out, g_ascii_iscntrl(*field) ? '?' : *field);
    va_end(fields);
    g_string_append_c(out, '\n');
}

/* ---- Edits ---- */

/* Whole lines of a file. */
typedef struct {
    const char *begin, *end;
} stretch;

static void add_escaped(GString *out, stretch text)
{
    g_string_append_c(out, '\t');
    for (const char *c = text.begin; c < text.end; c++) {
        if (*c == '\n' || *c == '\t' || *c == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *c == '\n' ? 'n' : *c == '\t' ? 't' : *c);
    }
}

static size_t length_of(stretch text)
{
    return (size_t)(text.end - text.begin);
}

static stretch first_line(stretch text)
{
    const char *newline = memchr(text.begin, '\n', length_of(text));
    return (stretch){text.begin, newline ? newline + 1 : text.end};
}

static stretch last_line(stretch text)
{
    const char *begin = text.end - (text.begin < text.end);
    while (begin > text.begin && begin[-1] != '\n')
        begin--;
    return (stretch){begin, text.end};
}

static bool is_same(stretch a, stretch b)
{
    return length_of(a) == length_of(b) && memcmp(a.begin, b.begin, length_of(a)) == 0;
}

/* Where a line stands, if it does so just once; else null. */
static const char *sole_place(stretch text, stretch line)
{
    const char *found = NULL;
    for (; text.begin < text.end; text.begin = first_line(text).end)
        if (is_same(first_line(text), line)) {
            if (found)
                return NULL;
            found = text.begin;
        }
    return found;
}

static bool is_unique(const lw_port_file *file, stretch text)
{
    const char *end = file->text + file->size;
    return length_of(text) && memmem(file->text, file->size, text.begin, length_of(text)) == text.begin &&
           !memmem(text.begin + 1, (size_t)(end - text.begin) - 1, text.begin, length_of(text));
}

/* It takes in as many of the lines before as are needed to tell where it belongs. */
static void add_edit(GString *out, const lw_port_file *file, stretch old, stretch new)
{
    const char *begin = old.begin;
    while (begin > file->text && !is_unique(file, (stretch){begin, old.end}))
        begin = last_line((stretch){file->text, begin}).begin;
    g_string_append_printf(out, "edit\t%s", file->path);
    add_escaped(out, (stretch){begin, old.begin});
    add_escaped(out, old);
    add_escaped(out, new);
    g_string_append_c(out, '\n');
}

/* What differs is split at lines that each side has once, so that edits for different loops stay apart. */
static void add_edits(GString *out, const lw_port_file *file, stretch old, stretch new)
{
    while (length_of(old) && is_same(first_line(old), first_line(new))) {
        old.begin = first_line(old).end;
        new.begin = first_line(new).end;
    }
    while (length_of(old) && is_same(last_line(old), last_line(new))) {
        old.end = last_line(old).begin;
        new.end = last_line(new).begin;
    }
    for (stretch rest = old; length_of(rest); rest.begin = first_line(rest).end) {
        const char *twin = sole_place(new, first_line(rest));
        if (twin && sole_place(old, first_line(rest))) {
            add_edits(out, file, (stretch){old.begin, rest.begin}, (stretch){new.begin, twin});
            add_edits(out, file, (stretch){rest.begin, old.end}, (stretch){twin, new.end});
            return;
        }
    }
    if (length_of(old) || length_of(new))
        add_edit(out, file, old, new);
}

/* A kernel file's first comment lists all the settings, so any two variants would clash there. */
static stretch code_of(const lw_port_file *file)
{
    const char *heading = file->is_kernel_source ? strstr(file->text, "*/\n") : NULL;
    return (stretch){heading ? heading : file->text, file->text + file->size};
}

/* Null if edits cannot make the one port of the other. */
static const char *edits_between(lw_arena *arena, const lw_port *port, const lw_port *other)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (!other || other->files.count != port->files.count)
        return NULL;
    for (size_t i = 0; i < port->files.count; i++) {
        const lw_port_file *file = &port->files.items[i], *changed = &other->files.items[i];
        if (!g_str_equal(file->path, changed->path))
            return NULL;
        if (!g_str_has_prefix(file->path, "check/") && !is_same(code_of(file), code_of(changed)))
            add_edits(out, file, code_of(file), code_of(changed));
    }
    return lw_strdup(arena, out->str);
}

/* ---- Variants ---- */

static const char *text_of(lw_arena *arena, const lw_settings *settings)
{
    lw_strings words = {0};
    LW_EACH(setting, *settings)
        LW_PUSH(arena, words, lw_format(arena, "%s=%s", setting->name, setting->value));
    return lw_join(arena, &words, " ");
}

static void add_drop(GString *out, lw_arena *arena, const lw_port *port, const lw_loop *loop)
{
    static const char declaration[] = "static lw_site site = {", end[] = "};";
    LW_EACH(file, port->files)
        LW_EACH(line, file->lines) {
            if (!line->cause || line->cause->loop != loop ||
                !g_strstr_len(line->text, (gssize)line->length, declaration))
                continue;
            const char *close = strstr(line->text + line->length - strlen(end), end);
            const char *new = lw_format(arena, "%.*s, true%s", (int)(close - line->text), line->text, end);
            lw_add_variants_row(out, "variant", "drop", "rejected", "the original loop, on the CPU", NULL);
            add_edit(out, file, (stretch){line->text, close + strlen(end)},
                     (stretch){new, new + strlen(new)});
            return;
        }
}

static bool is_asked_for(const lw_plan *plan, const lw_loop *loop)
{
    LW_EACH(accepted, lw_options_of(plan)->accepted)
        if (*accepted == loop)
            return true;
    return false;
}

size_t lw_cu_add_variants(GString *out, const lw_plan *plan, const lw_port *port, const lw_loop *loop,
                          size_t most)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    GHashTable *seen = lw_string_map(arena);
    lw_plan_variants variants = most ? lw_variants_of(arena, plan, loop, most) : (lw_plan_variants){0};
    bool has_layout = true;
    LW_EACH(variant, variants) {
        if (variant->is_block && !has_layout)
            continue;
        g_autoptr(lw_arena) brief = lw_arena_new();
        const char *edits = edits_between(arena, port, lw_cuda_target.write(brief, variant->plan, NULL));
        bool is_new = edits && *edits && g_hash_table_add(seen, (char *)edits);
        has_layout = is_new || variant->is_block;
        if (!is_new)
            continue;
        lw_add_variants_row(out, "variant", variant->is_block ? "block" : "layout",
                            text_of(arena, &variant->settings), variant->meaning, NULL);
        g_string_append(out, edits);
    }
    if (!is_asked_for(plan, loop))
        add_drop(out, arena, port, loop);
    return variants.count;
}
