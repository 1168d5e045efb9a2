/* The actions that write new files: the port's folder, and the report. */
#ifndef LW_UI_SCREEN_PORTING_H
#define LW_UI_SCREEN_PORTING_H

#include "ui/screen/change.h"

void lw_start_porting(lw_screen *screen);
void lw_start_reporting(lw_screen *screen);

/* Brings the port's folder up to date, after asking for one if need be, and then calls `sequel`.
 * An applied port is taken as it is. */
void lw_with_port(lw_screen *screen, void (*sequel)(lw_screen *screen));

/* Where the target's port of this program was last written, in any run; or null. */
const char *lw_last_folder(const lw_screen *screen);

#endif
