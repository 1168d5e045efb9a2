#include "cells/items.h"

#include <string.h>

bool lw_has_name(const lw_strings *names, const char *name)
{
    LW_EACH(other, *names)
        if (g_str_equal(*other, name))
            return true;
    return false;
}

bool lw_is_main(const lw_item *item)
{
    return item->kind == LW_ITEM_FUNCTION && lw_has_name(&item->names, "main");
}

bool lw_is_include(const lw_item *item, const char *pattern)
{
    g_autofree char *whole = g_strconcat("^#\\s*include\\s*", pattern, NULL);
    return *item->text == '#' && g_regex_match_simple(whole, item->text, G_REGEX_RAW, 0);
}

bool lw_looks_like_cuda(lw_arena *arena, const char *text)
{
    if (g_regex_match_simple(
            "^\\s*#\\s*include\\s*(<[\\w/]+>|[<\"](cu(da|blas|rand|fft|sparse|solver)\\w*\\.h|"
            "thrust/.*|cooperative_groups.*|device_launch_parameters.h|.*\\.(cuh|hpp|cu))[>\"])",
            text, G_REGEX_MULTILINE | G_REGEX_RAW, 0))
        return true;
    for (const lw_token *at = lw_tokenise(arena, text, true); !lw_is_last(at); at++) {
        bool is_call = g_str_has_prefix(at->spelling, "cuda") && g_ascii_isupper(at->spelling[4]);
        if (is_call ||
            lw_spelled(at, "<<< :: __global__ __device__ __host__ __constant__ __managed__ __shared__ dim3 "
                           "constexpr nullptr static_cast reinterpret_cast") ||
            (lw_spelled(at, "class namespace new using") && lw_is_word(at + 1)) ||
            (lw_spelled(at, "template") && lw_spelled(at + 1, "<")) ||
            (lw_spelled(at, "extern") && lw_spelled(at + 1, "\"C\"")) ||
            (lw_spelled(at, "auto") && !lw_is_basic_type(at + 1)))
            return true;
    }
    return false;
}

/* ---- Words ---- */

static bool seems_declared(const lw_splitter *splitter, const lw_token *first, const lw_token *word)
{
    const lw_token *before = word - 1;
    while (before > first && lw_spelled(before, "* & const restrict __restrict__ __restrict"))
        before--;
    return word > first && lw_spelled(word + 1, "= ; , ) [ :") &&
           (lw_is_basic_type(before) || lw_spelled(before, "auto dim3") ||
            g_hash_table_contains(splitter->types, before->spelling));
}

static void add_once(lw_arena *arena, lw_strings *words, const char *word)
{
    if (!lw_has_name(words, word))
        LW_PUSH(arena, *words, word);
}

/* `declared` gets those that the text seems to declare. */
static lw_strings words_in(const lw_splitter *splitter, const char *text, lw_strings *declared)
{
    lw_strings words = {0};
    const lw_token *first = lw_tokenise(splitter->arena, text, true);
    bool is_listing = false; /* as in `int i, j` */
    for (const lw_token *at = first; !lw_is_last(at); at++) {
        is_listing &= !lw_spelled(at, "; ( ) {");
        if (!lw_is_word(at) || (at > first && lw_spelled(at - 1, ". ->")))
            continue;
        add_once(splitter->arena, &words, at->spelling);
        if (seems_declared(splitter, first, at) ||
            (is_listing && lw_spelled(at - 1, ",") && lw_spelled(at + 1, ", ; = ["))) {
            add_once(splitter->arena, declared, at->spelling);
            is_listing = true;
        }
    }
    return words;
}

static lw_strings parameters_of(lw_arena *arena, const lw_token *macro)
{
    lw_strings names = {0};
    for (const lw_token *at = macro + 1; *macro->end == '(' && at < lw_past(macro + 1); at++)
        LW_PUSH(arena, names, at->spelling);
    return names;
}

static void find_words(const lw_splitter *splitter, lw_item *item)
{
    lw_strings declared = {0};
    if (item->is_macro)
        declared = parameters_of(splitter->arena, lw_tokenise(splitter->arena, item->code, true) + 2);
    item->mentions = words_in(splitter, item->code, &declared);
    LW_EACH(word, item->mentions)
        if (!lw_has_name(&declared, *word))
            LW_PUSH(splitter->arena, item->needs, *word);
    item->outline = words_in(splitter, item->declaration, &declared);
}

/* ---- Items ---- */

lw_item *lw_add_item(lw_splitter *splitter, lw_items *items, lw_item_kind kind, const lw_token *first,
                     const lw_token *end)
{
    lw_item *item = LW_NEW(splitter->arena, lw_item);
    const char *text = lw_text_between(splitter->arena, first, end);
    *item = (lw_item){.kind = kind,
                      .line = first->line,
                      .column = first->column,
                      .text = text,
                      .code = text,
                      .declaration = text,
                      .is_cuda = splitter->is_cuda,
                      .hides_from_c = splitter->is_cuda};
    LW_PUSH(splitter->arena, *items, item);
    return item;
}

/* Past the next semicolon, or all of a statement that has a body. */
static const lw_token *past_statement(const lw_token *at, int depth)
{
    enum { DEEPEST = 2000 };
    while (*at->spelling == '#')
        at++;
    if (lw_spelled(at, "{") || depth > DEEPEST)
        return lw_past(at);
    if (lw_spelled(at, "do"))
        return past_statement(past_statement(at + 1, depth + 1), depth + 1);
    if (lw_spelled(at, "try")) {
        for (at = lw_past(at + 1); lw_spelled(at, "catch");)
            at = lw_past(lw_past(at + 1));
        return at;
    }
    if (lw_spelled(at, "if for while switch")) {
        const lw_token *end = past_statement(lw_past(at + 1), depth + 1);
        return lw_spelled(at, "if") && lw_spelled(end, "else") ? past_statement(end + 1, depth + 1) : end;
    }
    if (lw_is_word(at) && lw_spelled(at + 1, "(") && lw_spelled(lw_past(at + 1), "{"))
        return lw_past(lw_past(at + 1)); /* a macro that stands for a loop's head */
    if (g_ascii_isupper(*at->spelling) && lw_spelled(at + 1, "(") && lw_starts_declaration(lw_past(at + 1)))
        return lw_past(at + 1); /* or for a definition */
    while (!lw_is_last(at) && !lw_spelled(at, ";"))
        at = lw_past(at);
    return lw_past(at);
}

static const lw_token *add_statement(lw_splitter *splitter, lw_items *items, const lw_token *first)
{
    const lw_token *end = past_statement(first, 0);
    lw_item *item = lw_add_item(splitter, items, LW_ITEM_STATEMENT, first, end);
    bool has_value = lw_seek(first, end, "if for while do <<< << printf fprintf puts putchar") == end;
    if (lw_is_last(end) && !lw_spelled(end - 1, "; }"))
        item->code = lw_format(splitter->arena, has_value ? "LW_SHOW(%s);" : "%s;", item->text);
    return end;
}

lw_item *lw_add_enclosure(lw_splitter *splitter, lw_items *items, const lw_token *first, const lw_token *end,
                          const char *inner)
{
    lw_item *whole = lw_add_item(splitter, items, LW_ITEM_REPEATED, first, end);
    lw_items parts = lw_split_cell(splitter, inner);
    whole->hides_from_c = false;
    LW_EACH(part, parts) {
        LW_EACH(name, (*part)->names)
            add_once(splitter->arena, &whole->names, *name);
        LW_EACH(tag, (*part)->tags)
            add_once(splitter->arena, &whole->tags, *tag);
        whole->hides_from_c |= (*part)->hides_from_c;
        whole->is_enclosed |=
            (*part)->kind == LW_ITEM_VARIABLE || (*part)->is_on_device || (*part)->is_enclosed;
        if ((*part)->kind == LW_ITEM_STATEMENT)
            whole->kind = LW_ITEM_STATEMENT;
    }
    if (whole->kind == LW_ITEM_STATEMENT)
        whole->names = whole->tags = (lw_strings){0};
    return whole;
}

static const lw_token *add_conditional(lw_splitter *splitter, lw_items *items, const lw_token *first)
{
    const lw_token *end = first;
    int depth = 0;
    do {
        depth += lw_is_directive(splitter->arena, end, "if ifdef ifndef") -
                 lw_is_directive(splitter->arena, end, "endif");
        end++;
    } while (depth && !lw_is_last(end));
    lw_add_enclosure(splitter, items, first, end, lw_text_between(splitter->arena, first + 1, end - !depth));
    return end;
}

static void describe_macro(lw_splitter *splitter, lw_item *item)
{
    const lw_token *name = lw_tokenise(splitter->arena, item->text, true) + 2, *end = name;
    while (!lw_is_last(end))
        end++;
    item->is_macro = end > name;
    LW_PUSH(splitter->arena, item->names, name->spelling);
    lw_strings parameters = parameters_of(splitter->arena, name);
    bool is_constant = lw_is_constant(splitter, name + 1, end, &parameters);
    g_hash_table_insert(splitter->constants, (char *)name->spelling,
                        is_constant ? (char *)name->spelling : NULL);
}

static const lw_token *add_directive(lw_splitter *splitter, lw_items *items, const lw_token *first)
{
    lw_arena *arena = splitter->arena;
    if (lw_is_directive(arena, first, "if ifdef ifndef"))
        return add_conditional(splitter, items, first);
    const lw_token *next = first;
    while (lw_is_directive(arena, next, "pragma"))
        next++;
    if (next > first && lw_spelled(next, "for while do {"))
        return add_statement(splitter, items, first);
    lw_item *item = lw_add_item(splitter, items, LW_ITEM_REPEATED, first, first + 1);
    if (lw_is_include(item, ""))
        item->hides_from_c &=
            !lw_is_include(item, "<(std\\w+|assert|ctype|errno|fenv|float|inttypes|limits|math|"
                                 "signal|string|time|unistd|sys/\\w+)\\.h>");
    else
        item->hides_from_c &= lw_looks_like_cuda(arena, item->text);
    if (lw_is_directive(arena, first, "define undef")) {
        describe_macro(splitter, item);
    }
    return first + 1;
}

/* A header may be steered by the macros before it. */
static void tie_to_macros(lw_arena *arena, lw_item *header, const lw_items *items)
{
    header->mentions = header->needs = (lw_strings){0};
    for (lw_item **other = items->items; *other != header; other++)
        if ((*other)->is_macro)
            LW_PUSH(arena, header->mentions, (*other)->names.items[0]);
    header->outline = header->mentions;
}

lw_items lw_split_cell(lw_splitter *splitter, const char *text)
{
    lw_items items = {0};
    for (const lw_token *at = lw_tokenise(splitter->arena, text, false); !lw_is_last(at);) {
        if (lw_spelled(at, ";"))
            at++;
        else if (*at->spelling == '#')
            at = add_directive(splitter, &items, at);
        else if (lw_starts_declaration(at))
            at = lw_split_declaration(splitter, &items, at);
        else
            at = add_statement(splitter, &items, at);
    }
    LW_EACH(item, items) {
        find_words(splitter, *item);
        if (lw_is_include(*item, ""))
            tie_to_macros(splitter->arena, *item, &items);
    }
    return items;
}

/* ---- Whole programs ---- */

static bool is_call_of_main(const lw_item *item)
{
    return item->kind == LW_ITEM_STATEMENT &&
           g_regex_match_simple("^main\\s*\\(\\s*\\)\\s*;?$", item->text, G_REGEX_RAW, 0);
}

/* Before a main, what looks like a macro's statement is a macro that defines something. */
static bool is_definition_by_macro(const lw_item *item)
{
    return item->kind == LW_ITEM_STATEMENT && g_ascii_isupper(*item->text) &&
           !g_str_has_prefix(item->text, "LW_");
}

/* It goes before the first statement after main, so that a plot there shows what main did. */
static void insert_call(lw_splitter *splitter, lw_items *cell, size_t at_main)
{
    const lw_token *call = lw_tokenise(splitter->arena, "main();", false);
    lw_item *item = lw_add_item(splitter, cell, LW_ITEM_STATEMENT, call, lw_past(call + 1) + 1);
    item->line = cell->items[at_main]->line;
    find_words(splitter, item);
    size_t place = at_main;
    while (cell->items[place]->kind != LW_ITEM_STATEMENT)
        place++;
    memmove(cell->items + place + 1, cell->items + place, (cell->count - 1 - place) * sizeof *cell->items);
    cell->items[place] = item;
}

void lw_settle_main(lw_splitter *splitter, lw_items *cell)
{
    size_t at_main = cell->count;
    bool is_called = false, has_headers = false;
    for (size_t i = 0; i < cell->count; i++) {
        at_main = lw_is_main(cell->items[i]) ? i : at_main;
        is_called |= is_call_of_main(cell->items[i]);
        has_headers |= lw_is_include(cell->items[i], "");
    }
    for (size_t i = 0; at_main < cell->count && i < at_main; i++)
        if (is_definition_by_macro(cell->items[i]))
            cell->items[i]->kind = LW_ITEM_PROTOTYPE;
    if (at_main < cell->count) {
        cell->items[at_main]->has_headers = has_headers;
        if (!is_called)
            insert_call(splitter, cell, at_main);
    }
    LW_EACH(item, *cell)
        if (is_call_of_main(*item))
            (*item)->code = "lw_cell_main();";
}
