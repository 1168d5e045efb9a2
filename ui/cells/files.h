/* Runs the cells of a file: a Jupyter notebook, or plain text in which a line `// %%` starts each cell. */
#ifndef LW_UI_CELLS_FILES_H
#define LW_UI_CELLS_FILES_H

#include "ui/cells/notebook.h"
#include "ui/command.h"

typedef struct {
    const char *path;
    const char *output; /* a notebook to write, with the cells' outputs; or null */
    bool keeps_going;
} lw_cell_file;

lw_exit lw_run_cell_file(lw_arena *arena, const lw_cell_file *file, const lw_notebook_options *options,
                         GError **error);

#endif
