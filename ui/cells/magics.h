/* The lines of a cell that start with %. Those that analyse run the terminal's own commands on the C cells.
 */
#ifndef LW_UI_CELLS_MAGICS_H
#define LW_UI_CELLS_MAGICS_H

#include "ui/cells/notebook.h"

typedef struct lw_magic lw_magic;
struct lw_magic {
    const char *name, *operands, *summary;
    /* It has one of these two. `expand` gives the code that stands in its place, or null. */
    bool (*run)(lw_notebook *notebook, const lw_magic *magic, const lw_strings *words, GError **error);
    const char *(*expand)(lw_arena *arena, const char *rest, GError **error);
};

const lw_magic *lw_magic_named(const char *name); /* may be null */
lw_strings lw_magic_names(lw_arena *arena);
bool lw_refuse_magic(lw_arena *arena, const char *typed, GError **error);
/* `rest` is the line after the name. */
bool lw_run_magic(lw_notebook *notebook, const lw_magic *magic, const char *rest, GError **error);

/* ---- analyses.c ---- */

typedef bool lw_magic_action(lw_notebook *notebook, const lw_magic *magic, const lw_strings *words,
                             GError **error);
lw_magic_action lw_magic_describe, lw_magic_source, lw_magic_port, lw_magic_verify, lw_magic_profile,
    lw_magic_graph, lw_magic_report;

#endif
