/* Runs cells of C and CUDA, one after another, with their definitions and data kept between them.
 *
 * A cell is split into items (items.h), which join the scope (scope.h). What it reaches is written as a C and
 * a CUDA file (units.h) and built into a library (toolchain.h), which a long-lived process loads and runs
 * (host.h). */
#ifndef LW_CELLS_ENGINE_H
#define LW_CELLS_ENGINE_H

#include "cells/host.h"
#include "cells/outside.h"

typedef enum { LW_EITHER_LANGUAGE, LW_C_CELL, LW_CUDA_CELL } lw_cell_language;

typedef struct {
    lw_arena *arena;
    lw_toolchain tools;
    lw_cell_output output;
    lw_order order; /* how the next cell is to run */
    lw_scope *scope;
    lw_splitter known;
    lw_headers headers;
    lw_process host;
    int cell;           /* the number of the one in hand */
    const char *origin; /* the same whenever that cell is run again */
    int libraries;
    bool has_said_emulated;
} lw_cell_engine;

/* It catches interrupts from now on, and ends when the arena is freed. */
lw_cell_engine *lw_open_cells(lw_arena *arena, bool emulates, const lw_cell_output *output, GError **error);
/* Messages call it `number`, and quote from `text`. Its statements replace those with the same origin. */
bool lw_begin_cell(lw_cell_engine *engine, int number, const char *origin, const char *text, GError **error);
/* Runs some or all of that cell, whose lines must have kept their numbers. An error says what was lost. */
bool lw_run_code(lw_cell_engine *engine, const char *code, lw_cell_language language, GError **error);
/* The same, and then prints the time that it ran for. */
bool lw_run_timed_code(lw_cell_engine *engine, const char *code, lw_cell_language language, GError **error);
/* Replaces the compilers' flags, for all that is compiled from now on. */
void lw_set_cell_flags(lw_cell_engine *engine, const lw_strings *words);
/* Forgets all definitions and data. */
void lw_reset_cells(lw_cell_engine *engine);

#endif
