/* A session of cells as its user meets it: code, magics, and what they show. */
#ifndef LW_UI_CELLS_NOTEBOOK_H
#define LW_UI_CELLS_NOTEBOOK_H

#include "cells/engine.h"

/* Where a cell's output goes: a terminal, a notebook's file, or Jupyter. All text is valid UTF-8. */
typedef struct {
    void (*write)(void *data, lw_stream stream, const char *text);
    /* `plain` stands for it where `type`, a MIME type, cannot be shown. */
    void (*show)(void *data, const char *type, const char *content, const char *plain);
    void *data;
} lw_viewer;

typedef struct {
    bool emulates, only_builds;
    bool cuts_output;   /* of a cell that prints too much for a browser */
    bool draws_in_text; /* graphs, for a terminal */
    const char *store;  /* null for one that ends with the session */
    lw_strings flags;
} lw_notebook_options;

typedef struct {
    lw_arena *arena;
    lw_notebook_options options;
    lw_viewer viewer;
    lw_cell_engine *engine;
    GString *unfinished[2];   /* by lw_stream: the start of a character whose end has not come */
    size_t written;           /* by this cell */
    const char *tier;         /* or null */
    lw_strings port_options;  /* of the last %port */
    const char *port_request; /* the command and the program from which the session's port was written */
} lw_notebook;

lw_notebook *lw_open_notebook(lw_arena *arena, const lw_notebook_options *options, const lw_viewer *viewer,
                              GError **error);
/* `origin` is the same whenever this cell is run again; null takes its text for that. */
bool lw_run_cell(lw_notebook *notebook, int number, const char *origin, const char *text, GError **error);
/* The magics, with their %, and the names that the cells have defined, that start with `prefix`. */
lw_strings lw_cell_completions(const lw_notebook *notebook, lw_arena *arena, const char *prefix);
void lw_notebook_say(lw_notebook *notebook, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
