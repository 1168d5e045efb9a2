#include "cells/scope.h"

static void file_under(lw_scope *scope, const char *name, lw_item *item)
{
    lw_items *list = g_hash_table_lookup(scope->by_name, name);
    if (!list)
        g_hash_table_insert(scope->by_name, (char *)name, list = LW_NEW(scope->arena, lw_items));
    if (!lw_holds_item(list, item))
        LW_PUSH(scope->arena, *list, item);
    if (!g_hash_table_contains(scope->first_known, name))
        g_hash_table_insert(scope->first_known, (char *)name, GINT_TO_POINTER(item->serial));
}

static void add(lw_scope *scope, lw_item *item)
{
    LW_PUSH(scope->arena, scope->items, item);
    LW_EACH(name, item->names)
        file_under(scope, *name, item);
    LW_EACH(tag, item->tags)
        file_under(scope, *tag, item);
}

lw_scope *lw_new_scope(lw_arena *arena)
{
    lw_scope *scope = LW_NEW(arena, lw_scope);
    *scope = (lw_scope){arena, .by_name = lw_string_map(arena), .first_known = lw_string_map(arena)};
    return scope;
}

lw_scope *lw_scope_of(lw_arena *arena, const lw_items *items)
{
    lw_scope *scope = lw_new_scope(arena);
    LW_EACH(item, *items) {
        (*item)->serial = ++scope->serials;
        add(scope, *item);
    }
    return scope;
}

static lw_scope *empty_successor(const lw_scope *scope)
{
    lw_scope *next = lw_new_scope(scope->arena);
    next->serials = scope->serials;
    next->outside = scope->outside;
    GHashTableIter names;
    void *name, *serial;
    for (g_hash_table_iter_init(&names, scope->first_known); g_hash_table_iter_next(&names, &name, &serial);)
        g_hash_table_insert(next->first_known, name, serial);
    return next;
}

const lw_items *lw_items_named(const lw_scope *scope, const char *name)
{
    static const lw_items none;
    const lw_items *list = g_hash_table_lookup(scope->by_name, name);
    return list ? list : &none;
}

bool lw_holds_item(const lw_items *items, const lw_item *item)
{
    LW_EACH(other, *items)
        if (*other == item)
            return true;
    return false;
}

bool lw_is_everywhere(const lw_item *item)
{
    return item->kind == LW_ITEM_REPEATED && !item->names.count && !item->tags.count;
}

static bool share_one(const lw_strings *some, const lw_strings *others)
{
    LW_EACH(name, *some)
        if (lw_has_name(others, *name))
            return true;
    return false;
}

static bool replaces(lw_arena *arena, const lw_item *new, const lw_item *old)
{
    if (new->extends) {
        const lw_token *first = lw_tokenise(arena, new->text, false), *body = first;
        while (!lw_is_last(body) && !lw_spelled(body, "{"))
            body = lw_past(body);
        return old->extends && g_str_has_prefix(old->text, lw_text_between(arena, first, body));
    }
    if (lw_is_everywhere(new))
        return g_str_equal(new->text, old->text) && old->hides_from_c && !new->hides_from_c;
    if (new->kind == LW_ITEM_PROTOTYPE && old->kind != LW_ITEM_PROTOTYPE)
        return false;
    return share_one(&new->names, &old->names) || share_one(&new->tags, &old->tags);
}

/* A member or an operator goes wherever its class does, and goes away with it. */
static void join_class(const lw_scope *scope, lw_item *item)
{
    LW_EACH(word, item->needs)
        LW_EACH(owner, *lw_items_named(scope, *word))
            if (!item->tags.count && lw_has_name(&(*owner)->tags, *word))
                LW_PUSH(scope->arena, item->tags, *word);
}

/* C callers of a function must still find it once a CUDA cell has defined it anew. */
static void inherit_linkage(const lw_scope *scope, lw_item *item)
{
    if (item->declaration == item->text ||
        (item->kind != LW_ITEM_FUNCTION && item->kind != LW_ITEM_PROTOTYPE))
        return;
    LW_EACH(name, item->names)
        LW_EACH(old, *lw_items_named(scope, *name))
            item->has_c_linkage |= (*old)->has_c_linkage;
    item->hides_from_c =
        item->is_cuda && (!item->has_c_linkage || lw_looks_like_cuda(scope->arena, item->declaration));
}

static bool repeats_header(const lw_scope *scope, const lw_item *item)
{
    bool is_header = lw_is_everywhere(item) && !g_str_has_prefix(item->text, "#pragma");
    LW_EACH(old, scope->items)
        if (is_header && (*old)->cell != item->cell && g_str_equal((*old)->text, item->text))
            return true;
    return false;
}

lw_scope *lw_extend_scope(const lw_scope *scope, const lw_items *cell)
{
    lw_scope *next = empty_successor(scope);
    LW_EACH(old, scope->items) {
        bool is_replaced = false;
        LW_EACH(new, *cell)
            is_replaced |= (*new)->kind != LW_ITEM_STATEMENT && replaces(scope->arena, *new, *old);
        if (!is_replaced)
            add(next, *old);
    }
    LW_EACH(new, *cell) {
        (*new)->serial = ++next->serials;
        inherit_linkage(scope, *new);
        if ((*new)->extends)
            join_class(next, *new);
        if (!repeats_header(next, *new))
            add(next, *new);
    }
    return next;
}

lw_scope *lw_drop_statements(const lw_scope *scope, bool (*drops)(const lw_item *, const void *),
                             const void *data)
{
    lw_scope *next = empty_successor(scope);
    LW_EACH(item, scope->items)
        if ((*item)->kind != LW_ITEM_STATEMENT || !drops(*item, data))
            add(next, *item);
    return next;
}

/* ---- What rests on what ---- */

const lw_strings *lw_mentions_of(const lw_item *item)
{
    return &item->mentions;
}

const lw_strings *lw_needs_of(const lw_item *item)
{
    return &item->needs;
}

const lw_strings *lw_declared_words_of(const lw_item *item)
{
    return &item->outline;
}

static int by_serial(const void *a, const void *b)
{
    return (*(lw_item *const *)a)->serial - (*(lw_item *const *)b)->serial;
}

lw_items lw_reach(const lw_scope *scope, const lw_items *roots, lw_words_of *words_of)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    lw_items found = {0};
    LW_EACH(root, *roots)
        if (g_hash_table_add(seen, *root))
            LW_PUSH(scope->arena, found, *root);
    for (size_t i = 0; i < found.count; i++)
        LW_EACH(word, *words_of(found.items[i]))
            LW_EACH(other, *lw_items_named(scope, *word))
                if (g_hash_table_add(seen, *other))
                    LW_PUSH(scope->arena, found, *other);
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, by_serial);
    return found;
}

lw_items lw_reach_one(const lw_scope *scope, const lw_item *root, lw_words_of *words_of)
{
    return lw_reach(scope, &(lw_items){(lw_item **)&root, 1, 0}, words_of);
}

lw_items lw_reach_all(const lw_scope *scope, const lw_item *root, lw_words_of *words_of)
{
    lw_items found = lw_reach_one(scope, root, words_of);
    while (scope->outside) {
        lw_items more = lw_reach(scope->outside, &found, words_of);
        if (more.count == found.count)
            break;
        found = lw_reach(scope, &more, words_of);
    }
    return found;
}

static guint64 mixed(guint64 bits)
{
    bits = (bits ^ bits >> 31) * 0x9E3779B97F4A7C15U;
    return bits ^ bits >> 29;
}

/* The names of a function's parameters and of a struct's members are no part of a type. */
static const lw_strings *type_words_of(const lw_item *item)
{
    static const lw_strings none;
    return item->kind == LW_ITEM_REPEATED   ? &item->needs
           : item->kind == LW_ITEM_VARIABLE ? &item->outline
                                            : &none;
}

/* What a variable was set from does not matter to those who use it. */
static const lw_strings *code_words_of(const lw_item *item)
{
    return item->kind == LW_ITEM_VARIABLE ? &item->outline : &item->mentions;
}

guint64 lw_fingerprint_of(const lw_scope *scope, const lw_item *item)
{
    bool is_function = item->kind == LW_ITEM_FUNCTION;
    guint64 sum = 0,
            outside = 0; /* a header may define a name in each of its branches, so order counts there */
    lw_items basis = lw_reach_all(scope, item, is_function ? code_words_of : type_words_of);
    LW_EACH(other, basis)
        if (!(*other)->origin)
            outside =
                (*other)->kind == LW_ITEM_REPEATED ? mixed(outside + g_str_hash((*other)->text)) : outside;
        else if (is_function)
            sum += mixed((guint64)(*other)->serial);
        else if ((*other)->kind != LW_ITEM_PROTOTYPE && !(*other)->extends)
            sum += mixed(g_str_hash((*other)->declaration));
    return sum + outside;
}

const char *lw_shield(const lw_scope *scope, const lw_item *item, bool is_after)
{
    const char *text = "";
    LW_EACH(word, item->mentions) {
        const lw_items *named = lw_items_named(scope, *word);
        if (!named->count || !named->items[0]->is_macro || named->items[0]->cell == item->cell ||
            *item->text == '#' || lw_has_name(&item->needs, *word))
            continue;
        text = is_after ? lw_format(scope->arena, "%s\n#pragma pop_macro(\"%s\")\n", text, *word)
                        : lw_format(scope->arena, "%s\n#pragma push_macro(\"%s\")\n#undef %s\n", text, *word,
                                    *word);
    }
    return text;
}

/* ---- The order ---- */

typedef struct {
    const lw_scope *scope;
    GHashTable *waiting;
    lw_item_writer *put;
    void *data;
} ordering;

static void write_item(const ordering *order, const lw_item *item);

/* A later item comes first only if it stands in for one that `item` could see. */
static void write_basis(const ordering *order, const lw_item *item, const lw_strings *words)
{
    LW_EACH(word, *words)
        LW_EACH(other, *lw_items_named(order->scope, *word)) {
            int known = GPOINTER_TO_INT(g_hash_table_lookup(order->scope->first_known, *word));
            bool is_rival = lw_has_name(&item->names, *word) || lw_has_name(&item->tags, *word);
            if ((*other)->serial < item->serial ||
                ((*other)->cell != item->cell && known < item->serial && !is_rival))
                write_item(order, *other);
        }
}

static void write_item(const ordering *order, const lw_item *item)
{
    if (!g_hash_table_remove(order->waiting, item))
        return;
    if (item->kind == LW_ITEM_FUNCTION) {
        write_basis(order, item, &item->outline);
        order->put(item, true, order->data);
    }
    write_basis(order, item, &item->mentions);
    order->put(item, false, order->data);
}

void lw_write_in_order(const lw_scope *scope, const lw_items *items, lw_item_writer *put, void *data)
{
    g_autoptr(GHashTable) waiting = g_hash_table_new(NULL, NULL);
    ordering order = {scope, waiting, put, data};
    LW_EACH(item, *items)
        g_hash_table_add(waiting, *item);
    /* What was defined anew may need a header that came after the item that it replaces. */
    LW_EACH(item, *items)
        if (lw_is_include(*item, "<") || g_str_has_prefix((*item)->text, "using namespace std"))
            write_item(&order, *item);
    LW_EACH(item, *items)
        write_item(&order, *item);
}
