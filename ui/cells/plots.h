/* An array of a cell, as a line or as a heat map. */
#ifndef LW_UI_CELLS_PLOTS_H
#define LW_UI_CELLS_PLOTS_H

#include "cells/host.h"

const char *lw_array_svg(lw_arena *arena, const lw_cell_array *array);
/* Its size, range and mean, in a line. */
const char *lw_array_summary(lw_arena *arena, const lw_cell_array *array);

#endif
