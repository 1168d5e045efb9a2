/* Edits of a directive's text. They keep the user's own spelling, macros included. */
#include "analyses/directives/checker.h"

#include <string.h>

static bool is_word_character(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

static lw_range span(const lw_directive *directive, uint32_t begin, uint32_t end)
{
    lw_range range = directive->at;
    for (uint32_t at = range.begin; at < begin; at++)
        range.line += range.file->text[at] == '\n';
    range.begin = begin;
    range.end = end;
    return range;
}

lw_fix lw_fix_by_adding(lw_arena *arena, const lw_directive *directive, const char *opening, const char *item)
{
    const char *clause = lw_format(arena, "%s%s)", opening, item);
    return (lw_fix){lw_format(arena, "add %s", clause), span(directive, directive->at.end, directive->at.end),
                    directive->from_macro ? NULL : lw_format(arena, " %s", clause)};
}

/* Offsets in a directive's text: a clause, and within it one item with the comma that goes with it. */
typedef struct {
    int clause_begin, clause_end, item_begin, item_end, cut_begin, cut_end;
} site;

static int skip_space(const char *text, int at)
{
    return at + (int)strspn(text + at, " \t\\\r\n");
}

static bool is_item(const char *text, const lw_item *item)
{
    size_t length = strcspn(item->text, "[ ");
    return strncmp(text, item->text, length) == 0 && strchr("[,) \t\\", text[length]);
}

/* `open` is the clause's parenthesis. */
static bool find_item(const char *text, int open, const lw_clause *clause, const lw_item *item, site *found)
{
    int first = open + 1, begin = first, depth = 1;
    bool is_found = false;
    for (int at = first; text[at] && depth; at++) {
        depth += (text[at] == '(' || text[at] == '[') - (text[at] == ')' || text[at] == ']');
        if (depth == 1 && text[at] == ':' && *clause->modifier && !is_found)
            first = begin = at + 1;
        if (depth > 1 || (depth == 1 && text[at] != ','))
            continue;
        int start = skip_space(text, begin);
        if (!is_found && is_item(text + start, item)) {
            is_found = true;
            found->item_begin = start;
            found->item_end = at;
            found->cut_begin = begin == first ? start : begin - 1;
            found->cut_end = begin == first && depth ? skip_space(text, at + 1) : at;
        }
        begin = at + 1;
        found->clause_end = at + 1;
    }
    return is_found && !depth;
}

static bool find_site(const char *text, const lw_clause *clause, const lw_item *item, site *found)
{
    for (const char *at = strstr(text, clause->name); at; at = strstr(at + 1, clause->name)) {
        found->clause_begin = (int)(at - text);
        int open = skip_space(text, found->clause_begin + (int)strlen(clause->name));
        if (!is_word_character(at[-1]) && text[open] == '(' && find_item(text, open, clause, item, found))
            return true;
    }
    return false;
}

lw_fix lw_fix_by_moving(lw_arena *arena, const lw_directive *directive, const lw_clause *clause,
                        const lw_item *item, const char *opening)
{
    const lw_range *at = &directive->at;
    const char *text = lw_format(arena, "%.*s", (int)(at->end - at->begin), at->file->text + at->begin);
    site s = {0};
    if (directive->from_macro || !find_site(text, clause, item, &s))
        return (lw_fix){.summary = lw_format(arena, "make it %s%s)", opening, item->text)};
    const char *moved = lw_format(arena, "%s%.*s)", opening, s.item_end - s.item_begin, text + s.item_begin);
    const char *rest = lw_format(arena, "%.*s%.*s ", s.cut_begin - s.clause_begin, text + s.clause_begin,
                                 s.clause_end - s.cut_end, text + s.cut_end);
    bool is_alone = s.cut_begin == s.item_begin && s.cut_end == s.item_end;
    g_autoptr(GString) replacement = g_string_new(lw_format(arena, "%s%s", is_alone ? "" : rest, moved));
    g_string_replace(replacement, "\r\n", "\n", 0);
    return (lw_fix){lw_format(arena, "make it %s", moved),
                    span(directive, at->begin + (uint32_t)s.clause_begin, at->begin + (uint32_t)s.clause_end),
                    lw_strdup(arena, replacement->str)};
}

lw_fix lw_fix_by_atomic(lw_arena *arena, const lw_directive *directive, const lw_stmt *stmt)
{
    const char *pragma = directive->is_openacc ? "#pragma acc atomic update" : "#pragma omp atomic update";
    lw_range at = stmt->origin.range;
    lw_fix fix = {.summary = lw_format(arena, "put `%s` before line %u", pragma, at.line)};
    if (!stmt->origin.exact || !at.file->text)
        return fix;
    const char *line = at.file->text + at.begin - (at.column - 1);
    int indent = (int)strspn(line, " \t");
    at.end = at.begin;
    fix.replaces = at;
    fix.replacement = indent == (int)at.column - 1
                          ? lw_format(arena, "%s\n%.*s", pragma, indent, line)
                          : lw_format(arena, "\n%.*s%s\n%.*s", indent, line, pragma, indent, line);
    return fix;
}
