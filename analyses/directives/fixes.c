/* Edits of a directive's text. They keep the user's own spelling, macros included. */
#include "analyses/directives/checker.h"

#include <inttypes.h>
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

static const char *text_of(lw_arena *arena, const lw_directive *directive)
{
    const lw_range *at = &directive->at;
    return lw_format(arena, "%.*s", (int)(at->end - at->begin), at->file->text + at->begin);
}

lw_fix lw_fix_by_moving(lw_arena *arena, const lw_directive *directive, const lw_clause *clause,
                        const lw_item *item, const char *opening)
{
    const lw_range *at = &directive->at;
    const char *text = text_of(arena, directive);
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

const char *lw_spelling_of(lw_arena *arena, const lw_directive *directive, const lw_clause *clause,
                           const lw_item *item)
{
    const char *text = text_of(arena, directive);
    site s = {0};
    if (directive->from_macro || !find_site(text, clause, item, &s))
        return NULL;
    return lw_format(arena, "%.*s", s.item_end - s.item_begin, text + s.item_begin);
}

/* A length of the form `n - 1` has its number changed. Null if it has an operator that binds less than +. */
static const char *longer(lw_arena *arena, const char *length, int64_t more)
{
    g_autoptr(GRegex) sum = g_regex_new(
        "^\\s*(?:([^?<>&|^=]*?[\\w)\\]])\\s*(?:([-+])\\s*([1-9]\\d{0,8}))?)\\s*$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(sum, length, 0, &match))
        return NULL;
    g_autofree char *rest = g_match_info_fetch(match, 1);
    g_autofree char *term = g_match_info_expand_references(match, "\\2\\3", NULL);
    more += g_ascii_strtoll(term, NULL, 10);
    gint64 number = 0;
    if (*rest != '0' && g_ascii_string_to_signed(rest, 10, 0, INT32_MAX, &number, NULL))
        return lw_format(arena, "%" PRId64, number + more);
    return more ? lw_format(arena, "%s %c %" PRId64, rest, more < 0 ? '-' : '+', ABS(more))
                : lw_strdup(arena, rest);
}

lw_fix lw_fix_by_lengthening(lw_arena *arena, const lw_directive *directive, const lw_clause *clause,
                             const lw_item *item, int64_t elements)
{
    lw_fix by_hand = {.summary =
                          lw_format(arena, "add %" PRId64 " to the length of %s", elements, item->text)};
    const char *text = text_of(arena, directive);
    site s = {0};
    if (directive->from_macro || item->has_rows || !find_site(text, clause, item, &s))
        return by_hand;
    const char *spelling = lw_format(arena, "%.*s", s.item_end - s.item_begin, text + s.item_begin);
    const char *colon = strchr(spelling, ':'), *end = strrchr(spelling, ']');
    if (!colon || end < colon || strchr(colon + 1, ':'))
        return by_hand;
    const char *length = longer(arena, lw_format(arena, "%.*s", (int)(end - colon - 1), colon + 1), elements);
    if (!length)
        return by_hand;
    const char *section = lw_format(arena, "%.*s%s%s", (int)(colon + 1 - spelling), spelling, length, end);
    uint32_t start = directive->at.begin;
    return (lw_fix){lw_format(arena, "make it %s", section),
                    span(directive, start + (uint32_t)s.item_begin, start + (uint32_t)s.item_end), section};
}

lw_fix lw_fix_by_inserting(lw_arena *arena, const char *pragma, const lw_range *start)
{
    lw_range at = *start;
    lw_fix fix = {.summary = lw_format(arena, "put `%s` before line %u", pragma, at.line)};
    if (!at.file->text)
        return fix;
    const char *text = at.file->text + at.begin, *line = text;
    while (line > at.file->text && line[-1] != '\n')
        line--;
    int indent = (int)strspn(line, " \t");
    at.end = at.begin;
    fix.replaces = at;
    fix.replacement = line + indent >= text
                          ? lw_format(arena, "%s\n%.*s", pragma, (int)(text - line), line)
                          : lw_format(arena, "\n%.*s%s\n%.*s", indent, line, pragma, indent, line);
    return fix;
}

lw_fix lw_fix_by_atomic(lw_arena *arena, const lw_directive *directive, const lw_stmt *stmt)
{
    const char *pragma = directive->is_openacc ? "#pragma acc atomic update" : "#pragma omp atomic update";
    lw_fix fix = lw_fix_by_inserting(arena, pragma, &stmt->origin.range);
    return stmt->origin.exact ? fix : (lw_fix){.summary = fix.summary};
}
