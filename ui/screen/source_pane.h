/* The pane that shows a loop's file, with verdicts in the margin and the loop's conflicting accesses marked.
 */
#ifndef LW_UI_SCREEN_SOURCE_PANE_H
#define LW_UI_SCREEN_SOURCE_PANE_H

#include "ui/screen/scroll.h"

typedef struct {
    lw_arena *arena;
    const lw_loops *loops;
    GHashTable *listings; /* from each file that has been shown to its lines and colours */
    const lw_loop *shown;
    lw_scroll scroll;
} lw_source_pane;

lw_source_pane lw_new_source_pane(lw_arena *arena, const lw_loops *loops);
/* Scrolls to `loop` if it is not the one that was drawn last. */
void lw_draw_source_pane(lw_source_pane *pane, lw_box box, const lw_loop *loop);
/* The innermost loop at a row of the pane, or null. */
const lw_loop *lw_loop_at_row(const lw_source_pane *pane, int row);

#endif
