/* The pane that lists the loops as a tree, which can be sorted, folded and filtered. */
#ifndef LW_UI_SCREEN_LOOP_PANE_H
#define LW_UI_SCREEN_LOOP_PANE_H

#include "ui/screen/scroll.h"
#include "ui/screen/snapshot.h"

typedef struct {
    const lw_snapshot *snapshot; /* null until the first analysis ends */
    lw_order order;
    char *filter;       /* null for none */
    GHashTable *folded; /* of ids */
    lw_bookmark wanted; /* the loop to come back to, while errors hide it */

    GPtrArray *rows;
    int cursor;
    lw_scroll scroll;
} lw_loop_pane;

lw_loop_pane lw_new_loop_pane(void);
void lw_free_loop_pane(lw_loop_pane *pane);
/* Keeps the cursor on its loop, even if an edit has moved that. The snapshot before must still be alive. */
void lw_show_snapshot(lw_loop_pane *pane, const lw_snapshot *snapshot);

/* Null if the list is empty. */
const lw_row *lw_selected_row(const lw_loop_pane *pane);
/* Unfolds what hides the loop, and drops a filter that does. */
void lw_select_row(lw_loop_pane *pane, const lw_row *row);
void lw_move_selection(lw_loop_pane *pane, int rows);
/* Folding a loop that is folded, or has none inside it, selects its parent. */
void lw_fold_selection(lw_loop_pane *pane, bool fold);
/* Keeps the loops among whose keywords each word of `text` stands, and the loops around them. */
void lw_filter_loops(lw_loop_pane *pane, const char *text);
void lw_sort_loops(lw_loop_pane *pane, lw_order order);

void lw_draw_loop_pane(lw_loop_pane *pane, lw_box box, bool has_focus);

#endif
