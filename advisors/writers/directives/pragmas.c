/* Puts lines of text into the user's files. A directive needs a line of its own. */
#include "advisors/writers/directives/offload.h"
#include "base/error.h"

#include <string.h>

const lw_line_cause *lw_cause_at(lw_arena *arena, const char *lesson, const char *why, const lw_loop *loop,
                                 lw_range at)
{
    lw_line_cause *cause = LW_NEW(arena, lw_line_cause);
    *cause = (lw_line_cause){lesson, why, loop, at.file, at.line};
    return cause;
}

void lw_add_line(lw_arena *arena, lw_pragma_lines *lines, const lw_line_cause *cause, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    g_auto(GStrv) parts = g_strsplit(text, "\n", 0);
    for (char **part = parts; *part; part++)
        if (**part)
            LW_PUSH(arena, *lines, (lw_pragma_line){lw_strdup(arena, *part), cause});
}

void lw_add_comment(lw_arena *arena, lw_pragma_lines *lines, const lw_line_cause *cause)
{
    g_autoptr(GString) comment = g_string_new("");
    lw_append_comment(comment, 0, cause->why);
    lw_add_line(arena, lines, cause, "%s", comment->str);
}

/* ---- Placing ---- */

bool lw_can_surround(const lw_stmt *stmt)
{
    bool is_label =
        stmt->kind == LW_STMT_LABEL || stmt->kind == LW_STMT_CASE || stmt->kind == LW_STMT_DEFAULT;
    const lw_file *file = stmt->origin.range.file;
    return stmt->origin.exact && file && file->text && stmt->parent && stmt->parent->init != stmt &&
           !is_label;
}

bool lw_is_plain_text_between(const lw_stmt *first, const lw_stmt *last)
{
    const lw_range *from = &first->origin.range, *to = &last->origin.range;
    if (from->file != to->file)
        return false;
    g_autofree char *text = g_strndup(from->file->text + from->begin, to->end - from->begin);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    int open = 0;
    for (char **line = lines; *line && open >= 0; line++) {
        const char *word = *g_strchug(*line) == '#' ? g_strchug(*line + 1) : "";
        open += g_str_has_prefix(word, "if") - g_str_has_prefix(word, "endif");
        open -= !open && g_str_has_prefix(word, "el");
    }
    return open == 0;
}

static void insert(lw_offload *offload, const lw_file *file, uint32_t offset, int order, const char *text,
                   const lw_line_cause *cause)
{
    lw_edit_source(offload->sources, file, (lw_edit){offset, offset, text, order}, cause);
}

/* Where the program prints __LINE__, its lines must keep their numbers. */
static const char *line_marker(const lw_offload *offload, const lw_file *file, uint32_t offset)
{
    if (!offload->sources->keeps_lines)
        return "";
    uint32_t line = 1;
    for (uint32_t i = 0; i < offset; i++)
        line += file->text[i] == '\n';
    return lw_format(offload->arena, "#line %u\n", line);
}

static void put_lines(lw_offload *offload, const lw_file *file, uint32_t offset, const char *indent,
                      int order, const lw_pragma_lines *lines)
{
    lw_arena *arena = offload->arena;
    bool starts = lw_starts_line(file, offset),
         ends = offset == file->size || strchr("\r\n", file->text[offset]);
    const char *marker = line_marker(offload, file, offset);
    LW_EACH(line, *lines) {
        bool is_first = line == lines->items, is_last = line == lines->items + lines->count - 1;
        const char *start = is_first && starts ? "" : lw_format(arena, "\n%s", indent);
        bool is_closed = !is_last || (ends && !starts && !*marker && offset < file->size);
        const char *end = is_closed ? "" : lw_format(arena, "\n%s%s", marker, ends ? "" : indent);
        insert(offload, file, offset, order, lw_format(arena, "%s%s%s", start, line->text, end), line->cause);
    }
}

void lw_put_lines_at(lw_offload *offload, const lw_file *file, uint32_t offset, int order,
                     const lw_pragma_lines *lines)
{
    put_lines(offload, file, offset, "", order, lines);
}

static int depth_of(const lw_stmt *stmt)
{
    return stmt ? depth_of(stmt->parent) + 1 : 0;
}

void lw_surround(lw_offload *offload, const lw_stmt *first, const lw_stmt *last, lw_layer layer,
                 const lw_pragma_lines *before, const lw_pragma_lines *after, bool is_braced)
{
    lw_arena *arena = offload->arena;
    const lw_range *start = &first->origin.range, *end = &last->origin.range;
    const char *indent = lw_indentation_at(arena, start->file, start->begin);
    const lw_line_cause *cause = (before->count ? before : after)->items[0].cause;
    int order = depth_of(first) * LW_LAYER_COUNT + (int)layer;
    lw_pragma_lines opening = {0}, closing = {0};
    if (is_braced)
        lw_add_line(arena, &opening, cause, "{");
    LW_EACH(line, *before)
        LW_PUSH(arena, opening, *line);
    LW_EACH(line, *after)
        LW_PUSH(arena, closing, *line);
    if (is_braced)
        lw_add_line(arena, &closing, cause, "}");
    put_lines(offload, start->file, start->begin, indent, order, &opening);
    put_lines(offload, end->file, lw_skip_line_tail(end->file, end->end), indent, -order, &closing);
}

/* ---- The directives that were there ---- */

static GRegex *new_pattern(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
}

/* A pragma that the compiler knows must be followed by its loop, as ours must, so the two cannot stand
 * together. */
static bool stands_before_construct(const lw_offload *offload, const lw_file *file, uint32_t offset)
{
    LW_EACH(each, offload->constructs)
        for (size_t i = 0; i <= (*each)->lanes.count + (*each)->nest.count; i++) {
            size_t lanes = (*each)->lanes.count;
            const lw_loop *loop = i < lanes                         ? (*each)->lanes.items[i].loop
                                  : i - lanes < (*each)->nest.count ? (*each)->nest.items[i - lanes]
                                                                    : (*each)->region->loop;
            const lw_range *at = &loop->stmt->origin.range;
            if (at->file == file && offset < at->begin && offset >= lw_include_loop_pragmas(file, at->begin))
                return true;
        }
    return false;
}

static void silence_in(lw_offload *offload, const lw_file *file, const char *family)
{
    g_autoptr(GRegex) pattern = new_pattern("^[ \\t]*(#)[ \\t]*pragma[ \\t]+(\\w+)");
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(pattern, file->text, (gssize)file->size, 0, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 2);
        int hash, word;
        g_match_info_fetch_pos(match, 1, &hash, NULL);
        g_match_info_fetch_pos(match, 2, &word, NULL);
        if (!g_str_equal(name, family) && !stands_before_construct(offload, file, (uint32_t)hash))
            continue;
        const char *why =
            "The port was planned without this directive, so it is renamed to one that compilers ignore.";
        insert(offload, file, (uint32_t)word, 0, "was_",
               lw_cause_at(offload->arena, "data-region", why, NULL, (lw_range){0}));
    }
}

bool lw_silence_directives(lw_offload *offload, GError **error)
{
    const char *family = offload->dialect == LW_OPENACC ? "acc" : "omp";
    g_autoptr(GRegex) in_macro =
        new_pattern(lw_format(offload->arena, "\\b_Pragma\\s*\\(\\s*(\"\\s*%s\\b|[^\"\\s])", family));
    g_autoptr(GRegex) mention = new_pattern(lw_format(offload->arena, "[(\"]\\s*%s\\s", family));
    bool makes_pragmas = false;
    const lw_file *guilty = NULL;
    LW_EACH(file, offload->sources->files) {
        silence_in(offload, *file, family);
        makes_pragmas |= g_regex_match_full(in_macro, (*file)->text, (gssize)(*file)->size, 0, 0, NULL, NULL);
        if (g_regex_match_full(mention, (*file)->text, (gssize)(*file)->size, 0, 0, NULL, NULL))
            guilty = *file;
    }
    return !makes_pragmas || !guilty ||
           lw_fail(error,
                   "%s makes `%s` directives with _Pragma, and the port's compiler would obey them beside "
                   "loopwright's; "
                   "remove them, or choose another --target",
                   guilty->path, family);
}
