/* What the commands that draw share: where a figure goes, and how wide it is. */
#ifndef LW_UI_COMMANDS_FIGURE_OPTIONS_H
#define LW_UI_COMMANDS_FIGURE_OPTIONS_H

#include "ui/command.h"

/* Checks a --width, and gives 0 the terminal's. */
bool lw_settle_width(const lw_call *call, int *width, GError **error);
/* Writes a figure's text to a file, and says so on stderr. */
bool lw_write_figure(const char *path, const char *text, GError **error);

#endif
