/* What the user's own headers and -D flags define. Unlike a cell's definitions, these may change at any time.
 */
#ifndef LW_CELLS_OUTSIDE_H
#define LW_CELLS_OUTSIDE_H

#include "cells/scope.h"

/* The headers as they were last read. */
typedef struct {
    lw_arena *arena;
    GHashTable *by_path;
    unsigned edits; /* how often one has been found changed */
} lw_headers;

/* The definitions of the flags, and of the files that the scope includes in quotes; null if there are none.
 */
const lw_scope *lw_read_outside(lw_headers *headers, const lw_scope *scope, const lw_strings *flags);

#endif
