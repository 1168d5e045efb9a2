/* A cell is a row of items: directives, definitions and statements, in any order. No compiler takes that
 * mixture (libclang reads neither statements outside functions nor today's CUDA headers), so it is split by
 * its brackets and its first words, and each item is later put where a compiler does take it. */
#ifndef LW_CELLS_ITEMS_H
#define LW_CELLS_ITEMS_H

#include "cells/tokens.h"

typedef enum {
    LW_ITEM_REPEATED, /* as in a header: a directive, type, constant, template, kernel or device variable */
    LW_ITEM_PROTOTYPE,
    LW_ITEM_FUNCTION, /* of the host, compiled once */
    LW_ITEM_VARIABLE, /* of the host */
    LW_ITEM_STATEMENT,
} lw_item_kind;

typedef struct {
    lw_item_kind kind;
    int cell, line, column;
    const char *text;        /* as it was written */
    const char *code;        /* the same for the compiler: without `static`, say */
    const char *declaration; /* what others need of it; of a function or a variable, with no semicolon */
    const char *initialiser; /* of a variable: "= 1", "(1, 2)", "{1}" or "" */
    const lw_token *initialiser_start;
    lw_strings names, tags; /* that it defines */

    bool is_cuda;       /* it stands in a CUDA cell */
    bool hides_from_c;  /* a C compiler could not read its declaration */
    bool has_c_linkage; /* of a function */
    bool has_headers;   /* of main: its cell has an #include */
    bool is_macro;
    bool extends;      /* it belongs to a class that its declaration names */
    bool is_on_device; /* a __device__ or __constant__ variable that may change */
    bool is_enclosed;  /* it holds a variable within #if or a namespace, which cannot outlast its cell */

    /* The words in all of it; those of them that it does not seem to declare itself; those of its
     * declaration. */
    lw_strings mentions, needs, outline;

    /* The scope's and the engine's notes. */
    int serial;
    const char *origin;  /* what tells its cell from others, when that is run again; null outside the cells */
    const char *library; /* that holds it, or null */
    guint64 fingerprint; /* of what it was compiled with */
    const char *loss;    /* of a variable that is gone: how */
} lw_item;
typedef LW_VEC(lw_item *) lw_items;

/* What the splitter knows of the earlier cells, and adds to. */
typedef struct {
    lw_arena *arena;
    GHashTable *types; /* a set of names */
    GHashTable
        *constants; /* by name: itself for a constant or such a macro, null for any other variable or macro */
    bool is_cuda;
} lw_splitter;

lw_items lw_split_cell(lw_splitter *splitter, const char *text);
/* If the cell defines main, adds a statement that runs it, unless it has one. */
void lw_settle_main(lw_splitter *splitter, lw_items *cell);
/* Whether the text has a word or a header that only CUDA or C++ has. */
bool lw_looks_like_cuda(lw_arena *arena, const char *text);
bool lw_has_name(const lw_strings *names, const char *name);
bool lw_is_main(const lw_item *item);
/* Whether it is an #include whose operand starts with this regular expression. */
bool lw_is_include(const lw_item *item, const char *pattern);

/* ---- Between items.c and declarations.c ---- */

lw_item *lw_add_item(lw_splitter *splitter, lw_items *items, lw_item_kind kind, const lw_token *first,
                     const lw_token *end);
/* Whether the expression has the same value whenever it is worked out. */
bool lw_is_constant(const lw_splitter *splitter, const lw_token *first, const lw_token *end,
                    const lw_strings *parameters);
bool lw_starts_declaration(const lw_token *token);
/* Adds the items of the declaration that starts at `first`, and returns its end. */
const lw_token *lw_split_declaration(lw_splitter *splitter, lw_items *items, const lw_token *first);
/* Adds one item for all from `first` to `end`, which defines whatever `inner` does. */
lw_item *lw_add_enclosure(lw_splitter *splitter, lw_items *items, const lw_token *first, const lw_token *end,
                          const char *inner);

#endif
