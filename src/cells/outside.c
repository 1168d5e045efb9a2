#include "cells/outside.h"

#include "base/paths.h"

#include <string.h>

typedef struct {
    const char *text;
    lw_items items;
} header;

typedef struct {
    lw_headers *headers;
    const lw_strings *flags;
    lw_strings paths; /* that have been taken */
    lw_items items;
} reading;

static lw_items split(lw_arena *arena, const char *text)
{
    return lw_split_cell(&(lw_splitter){arena, lw_string_map(arena), lw_string_map(arena), true}, text);
}

/* The definitions of all its branches. Each rests on one more item, which has the conditions. */
static lw_items items_of_header(lw_arena *arena, const char *path, const char *text)
{
    g_autoptr(GString) plain = g_string_new("");
    g_autoptr(GString) conditions = g_string_new("");
    for (const lw_token *at = lw_tokenise(arena, text, false); !lw_is_last(at); at++) {
        if (lw_is_directive(arena, at, "if ifdef ifndef elif else endif"))
            g_string_append_printf(conditions, "%s\n", at->spelling);
        else if (lw_spelled(at, "extern") && lw_spelled(at + 1, "\"C\"") && lw_spelled(at + 2, "{"))
            at += 2;
        else
            g_string_append_len(plain, at->begin, at[1].begin - at->begin);
    }
    lw_items items = split(arena, lw_strdup(arena, plain->str));
    LW_EACH(item, items) {
        LW_PUSH(arena, (*item)->needs, path);
        LW_PUSH(arena, (*item)->mentions, path);
    }
    lw_item *choice = LW_NEW(arena, lw_item);
    choice->text = choice->declaration = lw_strdup(arena, conditions->str);
    LW_PUSH(arena, choice->names, path);
    for (const lw_token *at = lw_tokenise(arena, choice->text, true); !lw_is_last(at); at++)
        LW_PUSH(arena, choice->needs, at->spelling);
    choice->mentions = choice->needs;
    LW_PUSH(arena, items, choice);
    return items;
}

static void take_includes(reading *r, const lw_item *item, const char *folder);

static bool take_header(reading *r, const char *name, const char *folder)
{
    lw_arena *arena = r->headers->arena;
    const char *path = lw_real_path(arena, name, folder);
    g_autofree char *text = NULL;
    if (lw_has_name(&r->paths, path))
        return true;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
        return false;
    LW_PUSH(arena, r->paths, path);
    header *known = g_hash_table_lookup(r->headers->by_path, path);
    if (!known || !g_str_equal(known->text, text)) {
        r->headers->edits += known != NULL;
        g_hash_table_insert(r->headers->by_path, (char *)path, known = LW_NEW(arena, header));
        *known = (header){lw_strdup(arena, text), items_of_header(arena, path, text)};
    }
    g_autofree char *own_folder = g_path_get_dirname(path);
    LW_EACH(item, known->items) {
        take_includes(r, *item, own_folder);
        if ((*item)->names.count || (*item)->tags.count)
            LW_PUSH(arena, r->items, *item);
    }
    return true;
}

/* They are looked for as the compilers are told to. A cell has no `folder`. */
static void take_includes(reading *r, const lw_item *item, const char *folder)
{
    if (!strstr(item->text, "include"))
        return;
    g_autofree char *here = g_get_current_dir();
    g_autoptr(GRegex) include =
        g_regex_new("^\\s*#\\s*include\\s*\"([^\"\\n]+)\"", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(include, item->text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        bool is_found = folder && take_header(r, name, folder);
        LW_EACH(flag, *r->flags)
            is_found = is_found || (g_str_has_prefix(*flag, "-I") && take_header(r, name, *flag + 2));
        if (!is_found)
            take_header(r, name, here);
    }
}

static void take_flag(reading *r, const char *flag)
{
    lw_arena *arena = r->headers->arena;
    const char *value = strchrnul(flag, '=');
    lw_items items = split(arena, lw_format(arena, "#%s %.*s %s", flag[1] == 'D' ? "define" : "undef",
                                            (int)(value - flag - 2), flag + 2, *value ? value + 1 : "1"));
    LW_PUSH(arena, r->items, items.items[0]);
}

const lw_scope *lw_read_outside(lw_headers *headers, const lw_scope *scope, const lw_strings *flags)
{
    reading r = {.headers = headers, .flags = flags};
    LW_EACH(flag, *flags)
        if (g_str_has_prefix(*flag, "-D") || g_str_has_prefix(*flag, "-U"))
            take_flag(&r, *flag);
    LW_EACH(item, scope->items)
        take_includes(&r, *item, NULL);
    return r.items.count ? lw_scope_of(headers->arena, &r.items) : NULL;
}
