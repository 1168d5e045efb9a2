#include "cells/pasting.h"

#include <string.h>

static void take_pieces(lw_arena *arena, GHashTable *pieces, const char *text)
{
    for (const lw_token *at = lw_tokenise(arena, text, true); !lw_is_last(at); at++)
        g_hash_table_add(pieces, (char *)at->spelling);
}

/* Of two pieces or more. */
static bool is_made_of(GHashTable *pieces, const char *name)
{
    size_t length = strlen(name);
    g_autofree bool *ends_piece = g_new0(bool, length + 1);
    ends_piece[0] = true;
    for (size_t start = 0; start < length; start++)
        for (size_t end = start + 1; ends_piece[start] && end <= length - !start; end++) {
            g_autofree char *piece = g_strndup(name + start, end - start);
            ends_piece[end] |= g_hash_table_contains(pieces, piece);
        }
    return ends_piece[length];
}

static const lw_strings *words_of_macro(const lw_item *item)
{
    static const lw_strings none;
    return *item->text == '#' ? &item->mentions : &none;
}

static void add_pasted(const lw_scope *scope, const char *text, lw_strings *words)
{
    g_autoptr(GHashTable) pieces = g_hash_table_new(g_str_hash, g_str_equal);
    lw_item user = {.text = "#", .mentions = *words};
    lw_items reached = lw_reach_all(scope, &user, words_of_macro);
    bool pastes = false;
    LW_EACH(macro, reached)
        pastes |= *(*macro)->text == '#' && strstr((*macro)->text, "##");
    if (!pastes)
        return;
    take_pieces(scope->arena, pieces, text);
    LW_EACH(macro, reached)
        if (*(*macro)->text == '#')
            take_pieces(scope->arena, pieces, (*macro)->text);
    LW_EACH(other, scope->items)
        LW_EACH(name, (*other)->names)
            if (!lw_has_name(words, *name) && is_made_of(pieces, *name))
                LW_PUSH(scope->arena, *words, *name);
}

void lw_add_pasted_words(const lw_scope *scope, lw_item *item)
{
    if (item->is_macro || lw_is_include(item, ""))
        return;
    add_pasted(scope, item->code, &item->mentions);
    add_pasted(scope, item->code, &item->needs);
    add_pasted(scope, item->declaration, &item->outline);
}
