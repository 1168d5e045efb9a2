/* The C cells as one program, which is what the analyses read. */
#ifndef LW_CELLS_PROGRAM_H
#define LW_CELLS_PROGRAM_H

#include "cells/scope.h"

typedef struct {
    const char *text; /* null if the C cells hold no code */
    GHashTable
        *loops; /* the line of each loop, by "FUNCTION:1", "FUNCTION:2"...; and of the first by "FUNCTION" */
    lw_strings left_out; /* C functions that call a CUDA cell's */
} lw_cell_program;

/* It has the definitions that are in force. Unless one of them is main, it gets a main of the variables'
 * initialisers and the statements, in the order in which they ran. */
lw_cell_program lw_program_of_cells(const lw_scope *scope);

#endif
