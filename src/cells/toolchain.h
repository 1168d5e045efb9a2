/* Builds the host, and each cell's library, with the machine's own compilers. */
#ifndef LW_CELLS_TOOLCHAIN_H
#define LW_CELLS_TOOLCHAIN_H

#include "cells/process.h"
#include "cells/units.h"
#include "profiles/workshop.h"

typedef struct {
    const lw_workshop *workshop;
    const lw_sink *sink; /* for the compilers' warnings */
    bool emulates;
    lw_strings flags; /* the user's, with absolute paths */

    /* Found when they are first needed. */
    const char *host;
    const char *architecture; /* "sm_90" */
    const char *toolkit;
} lw_toolchain;

bool lw_unpack_toolchain(const lw_toolchain *tools, GError **error);
/* Adds the user's words, which are as for cc or nvcc. */
void lw_add_cell_flags(lw_toolchain *tools, const lw_strings *words);
/* Whether only nvcc knows the flag. */
bool lw_is_nvcc_flag(const char *flag);
bool lw_build_host(lw_toolchain *tools, GError **error);
/* Compiles the units and, if the cell runs, links them into `library`. An error holds the compiler's
 * messages. */
bool lw_build_cell(lw_toolchain *tools, const lw_units *units, const char *library, GError **error);

#endif
