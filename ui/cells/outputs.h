/* A cell's outputs as Jupyter has them, both in its messages and in its files. */
#ifndef LW_UI_CELLS_OUTPUTS_H
#define LW_UI_CELLS_OUTPUTS_H

#include "cells/process.h"

#include <jansson.h>

json_t *lw_stream_output(lw_stream stream, const char *text);
json_t *lw_display_output(const char *type, const char *content, const char *plain);
json_t *lw_error_output(const char *bytes);

#endif
