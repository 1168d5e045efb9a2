#include "rewrite/edits.h"

#include <string.h>

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f';
}

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static const char *line_end_of(const lw_file *file)
{
    for (size_t i = 0; i < file->size; i++) {
        if (file->text[i] == '\n')
            return "\n";
        if (file->text[i] == '\r')
            return i + 1 < file->size && file->text[i + 1] == '\n' ? "\r\n" : "\r";
    }
    return "\n";
}

static int compare_edits(const void *left, const void *right)
{
    const lw_edit *a = left, *b = right;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

const char *lw_apply_edits(lw_arena *arena, const lw_file *file, const lw_edits *edits, size_t *size)
{
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(lw_edit));
    g_array_append_vals(sorted, edits->items, (guint)edits->count);
    g_array_sort(sorted, compare_edits); /* stable */

    g_autoptr(GString) out = g_string_new("");
    const char *line_end = line_end_of(file);
    size_t done = 0;
    for (guint i = 0; i < sorted->len; i++) {
        const lw_edit *edit = &g_array_index(sorted, lw_edit, i);
        if (edit->begin < done || edit->end < edit->begin || edit->end > file->size)
            return NULL;
        g_autoptr(GString) text = g_string_new(edit->text);
        g_string_replace(text, "\n", line_end, 0);
        g_string_append_len(out, file->text + done, (gssize)(edit->begin - done));
        g_string_append(out, text->str);
        done = edit->end;
    }
    g_string_append_len(out, file->text + done, (gssize)(file->size - done));
    *size = out->len;
    return lw_arena_adopt(arena, g_string_free(g_steal_pointer(&out), false), g_free);
}

uint32_t lw_text_start(const lw_file *file)
{
    return file->size >= 3 && memcmp(file->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static uint32_t line_start(const lw_file *file, uint32_t offset)
{
    while (offset > lw_text_start(file) && !is_line_end(file->text[offset - 1]))
        offset--;
    return offset;
}

static uint32_t skip_blanks(const lw_file *file, uint32_t offset)
{
    while (offset < file->size && is_blank(file->text[offset]))
        offset++;
    return offset;
}

const char *lw_indentation_at(lw_arena *arena, const lw_file *file, uint32_t offset)
{
    uint32_t start = line_start(file, offset);
    return lw_format(arena, "%.*s", (int)(skip_blanks(file, start) - start), file->text + start);
}

bool lw_starts_line(const lw_file *file, uint32_t offset)
{
    return skip_blanks(file, line_start(file, offset)) >= offset;
}

static bool matches(const lw_file *file, uint32_t begin, uint32_t end, const char *pattern)
{
    g_autofree char *text = g_strndup(file->text + begin, end - begin);
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

uint32_t lw_skip_line_tail(const lw_file *file, uint32_t offset)
{
    uint32_t end = offset;
    while (end < file->size && !is_line_end(file->text[end]))
        end++;
    return matches(file, offset, end, "^(?>\\s+|/\\*.*?\\*/)*(//[^\\\\]*)?$") ? end : offset;
}

/* The start of the line before the one that starts at `start`, taking in those that it continues. */
static uint32_t previous_line(const lw_file *file, uint32_t start)
{
    bool first = true;
    while (start > lw_text_start(file)) {
        uint32_t end = start - 1;
        if (end > 0 && file->text[end] == '\n' && file->text[end - 1] == '\r')
            end--;
        if (!first && (end == 0 || file->text[end - 1] != '\\'))
            break;
        start = line_start(file, end);
        first = false;
    }
    return start;
}

uint32_t lw_include_loop_pragmas(const lw_file *file, uint32_t offset)
{
    static const char loop_pragma[] =
        "^\\s*(#\\s*pragma\\s+|_Pragma\\s*\\(\\s*\")"
        "((omp|acc)\\b[\\s\\S]*\\b(for|loop|simd|distribute|taskloop)\\b|"
        "(GCC\\s+|clang\\s+)?(ivdep|(no)?unroll\\w*|(no)?vector|loop\\w*|simd)\\b)";
    static const char filler[] = "^(?>\\s+|/\\*.*?\\*/|//.*|#\\s*pragma\\s+(lw|mint)\\b.*)*$";
    if (!lw_starts_line(file, offset))
        return offset;
    int open_conditionals = 0;
    bool found = false;
    for (uint32_t end = line_start(file, offset), start; end > lw_text_start(file); end = start) {
        start = previous_line(file, end);
        if (matches(file, start, end, loop_pragma))
            found = true;
        else if (matches(file, start, end, "^\\s*#\\s*endif\\b"))
            open_conditionals++;
        else if (open_conditionals > 0 && matches(file, start, end, "^\\s*#\\s*if"))
            open_conditionals--;
        else if (!matches(file, start, end, open_conditionals > 0 ? "^\\s*(#\\s*el|$)" : filler))
            break;
        if (found && open_conditionals == 0) {
            offset = start;
            found = false;
        }
    }
    return offset;
}
