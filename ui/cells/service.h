/* Cells for another program, such as the Jupyter kernel: JSON, one object to a line. docs/notebooks.md has
 * it. */
#ifndef LW_UI_CELLS_SERVICE_H
#define LW_UI_CELLS_SERVICE_H

#include "ui/cells/notebook.h"

/* Answers the standard input until it ends. */
bool lw_serve_cells(lw_arena *arena, const lw_notebook_options *options, GError **error);

#endif
