/* The definitions that are in force, and which of them an item rests on. */
#ifndef LW_CELLS_SCOPE_H
#define LW_CELLS_SCOPE_H

#include "cells/items.h"

/* A scope never changes, so a cell that fails to build leaves the earlier one as it was. */
typedef struct lw_scope {
    lw_arena *arena;
    lw_items items;          /* oldest first, with the statements that have run */
    GHashTable *by_name;     /* lw_items by name or tag */
    GHashTable *first_known; /* the serial at which each name was first declared */
    int serials;
    const struct lw_scope *outside; /* see outside.h; may be null */
} lw_scope;

lw_scope *lw_new_scope(lw_arena *arena);
/* One that has just these, none in place of another. */
lw_scope *lw_scope_of(lw_arena *arena, const lw_items *items);
/* The scope with a cell's items, in place of those that they define anew. */
lw_scope *lw_extend_scope(const lw_scope *scope, const lw_items *cell);
/* The same without the statements that `drops` picks. */
lw_scope *lw_drop_statements(const lw_scope *scope, bool (*drops)(const lw_item *, const void *),
                             const void *data);

const lw_items *lw_items_named(const lw_scope *scope, const char *name); /* may be empty */
/* Whether every unit gets it, as it does an #include. */
bool lw_is_everywhere(const lw_item *item);

typedef const lw_strings *lw_words_of(const lw_item *item);
lw_words_of lw_mentions_of, lw_needs_of, lw_declared_words_of;
/* The roots, and all that their words lead to, oldest first. */
lw_items lw_reach(const lw_scope *scope, const lw_items *roots, lw_words_of *words_of);
lw_items lw_reach_one(const lw_scope *scope, const lw_item *root, lw_words_of *words_of);
/* The same, also by way of what is defined outside the cells. */
lw_items lw_reach_all(const lw_scope *scope, const lw_item *root, lw_words_of *words_of);
bool lw_holds_item(const lw_items *items, const lw_item *item);

/* A number that changes when a function must be compiled again, or when a variable's type is no longer the
 * same. */
guint64 lw_fingerprint_of(const lw_scope *scope, const lw_item *item);

/* The directives to put before and after an item, which hide other cells' macros from the names that it
 * declares. */
const char *lw_shield(const lw_scope *scope, const lw_item *item, bool is_after);

/* Calls `put` for each of `items`, after those that it rests on. A function comes twice: first for its
 * prototype. */
typedef void lw_item_writer(const lw_item *item, bool is_prototype, void *data);
void lw_write_in_order(const lw_scope *scope, const lw_items *items, lw_item_writer *put, void *data);

#endif
