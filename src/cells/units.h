/* What a cell becomes: at most one C file and one CUDA file, which are linked into one library.
 *
 * They hold the cell's own items, and of earlier cells only what those reach. A variable stays in the library
 * of its own cell. So does a function, until something that it reaches is defined anew: it is then compiled
 * again with the next cell that uses it, and so calls the new definitions. */
#ifndef LW_CELLS_UNITS_H
#define LW_CELLS_UNITS_H

#include "cells/scope.h"

typedef struct {
    const char *c, *cuda; /* either may be null */
    bool runs;            /* the cell has variables or statements; else it need only compile */
    bool is_incomplete;   /* a function that it does not run calls one that is not defined yet */
    bool reaches_cuda;    /* it may run code of a CUDA cell */
    lw_items held;        /* the functions and variables that the library will hold */
    lw_strings libraries; /* that hold the rest, newest first */
} lw_units;

/* Fails if the cell uses a variable that is gone. */
bool lw_make_units(const lw_scope *scope, const lw_items *cell, lw_units *units, GError **error);

/* The headers that these items get without asking: none, if they are a whole program that names its own. */
const char *lw_usual_headers(const lw_scope *scope, const lw_items *items);

#endif
