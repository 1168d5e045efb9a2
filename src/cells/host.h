/* The engine's side of the process in which cells run. src/runtime/cells/host.h has what they say to each
 * other. */
#ifndef LW_CELLS_HOST_H
#define LW_CELLS_HOST_H

#include "cells/toolchain.h"

typedef struct {
    const char *title;
    size_t rows, columns; /* a line has 0 columns */
    const double *values;
} lw_cell_array;

typedef struct {
    lw_sink sink;
    void (*plot)(void *data, const lw_cell_array *array); /* gets the sink's data */
} lw_cell_output;

typedef struct {
    const char *library;
    bool only_loads, checks_races, gives_times, is_timed, binds_lazily;
    lw_strings arguments; /* for main */
} lw_order;

typedef struct {
    enum { LW_CELL_DONE, LW_CELL_NOT_LOADED, LW_CELL_STOPPED, LW_CELL_LOST } how;
    int step;          /* the serial of the item at which it stopped */
    const char *cause; /* a clause */
} lw_ending;

/* Starts the process if it is not running. False if that fails. */
bool lw_run_in_host(lw_process *host, lw_toolchain *tools, const lw_order *order,
                    const lw_cell_output *output, lw_ending *ending, GError **error);

#endif
