/* The pane that shows a loop's file, with verdicts in the margin and the loop's conflicting accesses marked.
 */
#ifndef LW_UI_SCREEN_SOURCE_PANE_H
#define LW_UI_SCREEN_SOURCE_PANE_H

#include "ui/screen/scroll.h"
#include "ui/screen/snapshot.h"

typedef struct {
    const lw_row *shown; /* the loop that it was last scrolled to; null makes it scroll again */
    lw_scroll scroll;
} lw_source_pane;

/* `sought`, which may be null, is marked wherever it stands. */
void lw_draw_source_pane(lw_source_pane *pane, lw_box box, const lw_snapshot *snapshot, const lw_row *loop,
                         const char *sought);
/* Goes to the next line that holds `text`; see lw_search_rows. */
bool lw_search_source(lw_source_pane *pane, const char *text, int direction);
/* The innermost loop at a row of the pane, or null. */
const lw_row *lw_loop_at_row(const lw_source_pane *pane, const lw_snapshot *snapshot, int row);

#endif
