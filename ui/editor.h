/* The user's editor. */
#ifndef LW_UI_EDITOR_H
#define LW_UI_EDITOR_H

#include "base/error.h"

/* $VISUAL, $EDITOR or vi. It is a command for the shell, as it is for git. */
const char *lw_editor_command(void);
/* Opens a file at a line, and waits. The editor gets our standard input only if that is a terminal. */
bool lw_run_editor(const char *path, int line, GError **error);

#endif
