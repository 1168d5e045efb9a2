/* Pages are shared with the command line, and name its commands. On the screen each gets its key beside it.
 */
#ifndef LW_UI_SCREEN_SHORTCUTS_H
#define LW_UI_SCREEN_SHORTCUTS_H

#include "ui/views/page.h"
#include "ui/views/tier.h"

/* After `loopwright profile`, and the like, it adds "(here, m)", if the tier has that key. */
void lw_add_shortcuts(lw_page *page, lw_tier tier);

#endif
