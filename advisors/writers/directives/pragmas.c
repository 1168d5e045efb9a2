/* Puts lines of text into the user's files. A directive needs a line of its own. */
#include "advisors/writers/directives/offload.h"
#include "base/error.h"
#include "ir/tree.h"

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
            LW_PUSH(arena, *lines, (lw_pragma_line){lw_strdup(arena, *part), .cause = cause});
}

void lw_add_comment(lw_arena *arena, lw_pragma_lines *lines, const lw_line_cause *cause)
{
    g_autoptr(GString) comment = g_string_new("");
    lw_append_comment(comment, 0, cause->why);
    lw_add_line(arena, lines, cause, "%s", comment->str);
}

void lw_append_lines(lw_arena *arena, lw_pragma_lines *lines, const lw_pragma_lines *more)
{
    LW_EACH(line, *more)
        LW_PUSH(arena, *lines, *line);
}

/* ---- Placing ---- */

bool lw_can_surround(const lw_stmt *stmt)
{
    bool is_label = lw_is_label(stmt);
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

/* Where lines go: `level` counts the braces that they have opened. */
typedef struct {
    const char *base, *step;
    int level;
} margin;

static const char *margin_text(lw_arena *arena, const margin *at)
{
    const char *text = at->base;
    for (int i = 0; i < at->level; i++)
        text = lw_format(arena, "%s%s", at->step, text);
    return text;
}

static void put_lines(lw_offload *offload, const lw_file *file, uint32_t offset, margin *indent, int order,
                      const lw_pragma_lines *lines)
{
    lw_arena *arena = offload->arena;
    bool starts = lw_starts_line(file, offset),
         ends = offset == file->size || strchr("\r\n", file->text[offset]);
    const char *marker = line_marker(offload, file, offset);
    LW_EACH(line, *lines) {
        bool is_first = line == lines->items, is_last = line == lines->items + lines->count - 1;
        indent->level -= !line->is_copied && *line->text == '}';
        const char *start =
            is_first && starts ? "" : lw_format(arena, "\n%s", *line->text ? margin_text(arena, indent) : "");
        indent->level += !line->is_copied && g_str_has_suffix(line->text, "{");
        bool is_closed = !is_last || (ends && !starts && !*marker && offset < file->size);
        const char *end =
            is_closed ? "" : lw_format(arena, "\n%s%s", marker, ends ? "" : margin_text(arena, indent));
        insert(offload, file, offset, order, lw_format(arena, "%s%s%s", start, line->text, end), line->cause);
    }
}

void lw_put_lines_at(lw_offload *offload, const lw_file *file, uint32_t offset, int order,
                     const lw_pragma_lines *lines)
{
    put_lines(offload, file, offset, &(margin){.base = "", .step = "    "}, order, lines);
}

void lw_put_lines_on_top(lw_offload *offload, const lw_file *file, const lw_pragma_lines *lines)
{
    g_autoptr(GRegex) heading =
        g_regex_new("/\\*(?:[^*]++|\\*(?!/))*+\\*/[ \\t\\r]*\\n", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = (int)lw_text_start(file);
    if (g_regex_match_full(heading, file->text, (gssize)file->size, end, G_REGEX_MATCH_ANCHORED, &match,
                           NULL))
        g_match_info_fetch_pos(match, 0, NULL, &end);
    lw_put_lines_at(offload, file, (uint32_t)end, INT_MIN, lines);
}

const char *lw_indentation_step(lw_arena *arena, const lw_function *function)
{
    const lw_stmts *top = &function->body->children;
    const lw_range *at = top->count ? &top->items[0]->origin.range : NULL;
    const char *step = at && at->file && at->file->text ? lw_indentation_at(arena, at->file, at->begin) : "";
    return *step ? step : "    ";
}

static bool contains(const lw_range *range, const lw_file *file, uint32_t offset)
{
    return range->file == file && range->begin <= offset && offset < range->end;
}

static bool is_replaced(const lw_offload *offload, const lw_file *file, uint32_t offset)
{
    LW_EACH(construct, offload->constructs) {
        const lw_range *at = &(*construct)->region->loop->stmt->origin.range;
        if ((*construct)->shape && contains(at, file, offset))
            return true;
        LW_EACH(branch, (*construct)->unreached)
            if (contains(&(*branch)->origin.range, file, offset))
                return true;
    }
    return false;
}

/* A line that continues another may be within a string. */
static void indent_lines(lw_offload *offload, lw_range range, const char *step, const lw_line_cause *cause)
{
    const char *text = range.file->text;
    LW_PUSH(offload->arena, offload->indented, range);
    for (uint32_t i = range.begin + 1; i + 1 < range.end; i++) {
        bool is_continued = text[i - 1] == '\\' || (i > 1 && text[i - 1] == '\r' && text[i - 2] == '\\');
        if (text[i] == '\n' && !is_continued && !strchr("#\r\n", text[i + 1]) &&
            !is_replaced(offload, range.file, i))
            insert(offload, range.file, i + 1, INT_MIN, step, cause);
    }
}

bool lw_stands_alone(const lw_stmt *stmt)
{
    return stmt->parent->kind != LW_STMT_BLOCK || stmt->parent->text;
}

static margin margin_of(const lw_offload *offload, const lw_stmt *stmt)
{
    const lw_range *at = &stmt->origin.range;
    margin found = {lw_indentation_at(offload->arena, at->file, at->begin),
                    .step = lw_indentation_step(offload->arena, stmt->function)};
    LW_EACH(outer, offload->indented)
        found.level += contains(outer, at->file, at->begin);
    return found;
}

/* For the body of an if or a loop that has its own line: the end of the line above, if a brace can go there.
 */
static uint32_t end_of_header(const lw_stmt *body)
{
    const lw_range *at = &body->origin.range;
    const char *text = at->file->text;
    if ((body->parent->kind != LW_STMT_IF && !lw_is_loop(body->parent)) ||
        body->parent->origin.range.file != at->file || !lw_starts_line(at->file, at->begin))
        return 0;
    uint32_t end = at->begin, start;
    while (end && g_ascii_isspace(text[end - 1]))
        end--;
    for (start = end; start && text[start - 1] != '\n';)
        start--;
    g_autofree char *line = g_strndup(text + start, end - start);
    g_autoptr(GRegex) pattern = g_regex_new(
        "^((?:[^#/]|/(?![*/]))*(?:\\)|\\belse))\\s*(?://.*|/\\*[^*]*\\*/)?$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int length = 0;
    /* The line must be the header's own, and not a comment's. */
    bool is_header = body != body->parent->otherwise ? start <= body->parent->origin.range.begin
                                                     : start <= body->parent->body->origin.range.end + 1;
    if (is_header && g_regex_match(pattern, line, 0, &match))
        g_match_info_fetch_pos(match, 1, NULL, &length);
    return length ? start + (uint32_t)length : 0;
}

/* Elsewhere a loop keeps its own pragmas, and nothing may come between. */
static bool is_in_construct(const lw_offload *offload, const lw_stmt *stmt)
{
    return stmt &&
           (g_hash_table_contains(offload->construct_at, stmt) || is_in_construct(offload, stmt->parent));
}

void lw_surround(lw_offload *offload, const lw_stmt *first, const lw_stmt *last,
                 const lw_pragma_lines *before, const lw_pragma_lines *after, bool is_braced)
{
    lw_arena *arena = offload->arena;
    lw_range range = first->origin.range;
    range.end = last->origin.range.end;
    if (lw_is_loop(first) && !is_in_construct(offload, first))
        range.begin = lw_include_loop_pragmas(range.file, range.begin);
    margin indent = margin_of(offload, first);
    const lw_line_cause *cause = (before->count ? before : after)->items[0].cause;
    int order = ++offload->wrappings, outside = indent.level;
    uint32_t end = lw_skip_line_tail(range.file, range.end), header = is_braced ? end_of_header(first) : 0;
    /* The line below a directive stays as the user wrote it, so its brace gets a line of its own. */
    bool is_below_directive = header && !offload->sources->keeps_lines &&
                              g_hash_table_contains(offload->construct_at, first->parent);
    lw_pragma_lines opening = {0}, closing = {0}, brace = {0};
    margin outer = header ? margin_of(offload, first->parent) : indent;
    if (is_below_directive)
        insert(offload, range.file, lw_skip_line_tail(range.file, header), order,
               lw_format(arena, "\n%s{", margin_text(arena, &outer)), cause);
    else if (header)
        insert(offload, range.file, header, order, " {", cause);
    else if (is_braced)
        lw_add_line(arena, &opening, cause, "{");
    lw_append_lines(arena, &opening, before);
    lw_append_lines(arena, &closing, after);
    if (is_braced)
        lw_add_line(arena, header ? &brace : &closing, cause, "}");
    outer.level++;
    put_lines(offload, range.file, range.begin, &indent, order, &opening);
    for (int level = outside; level < indent.level; level++)
        indent_lines(offload, range, indent.step, cause);
    put_lines(offload, range.file, end, &indent, -order, &closing);
    put_lines(offload, range.file, end, &outer, -order, &brace);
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
               lw_cause_at(offload->arena, "directives", why, NULL, (lw_range){0}));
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
