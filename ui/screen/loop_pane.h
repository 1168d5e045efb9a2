/* The pane that lists the loops as a tree, ranked by gain or in source order. */
#ifndef LW_UI_SCREEN_LOOP_PANE_H
#define LW_UI_SCREEN_LOOP_PANE_H

#include "session/choices.h"
#include "ui/screen/scroll.h"

typedef struct {
    const lw_session *session;
    lw_loops nests, ranked_nests; /* the outermost loops */
    bool is_ranked;
    const char *filter; /* null or empty for none */
    GHashTable *folded;

    lw_loops rows;
    int cursor;
    lw_scroll scroll;
} lw_loop_pane;

/* Starts ranked, on the loop that gains most. It asks for every loop's estimate, which may take a while. */
lw_loop_pane lw_new_loop_pane(const lw_session *session);

/* Null if the list is empty. */
const lw_loop *lw_selected_loop(const lw_loop_pane *pane);
/* Unfolds what hides the loop, and drops a filter that does. */
void lw_select_loop(lw_loop_pane *pane, const lw_loop *loop);
void lw_move_selection(lw_loop_pane *pane, int rows);
/* Folding a loop that is folded, or has none inside it, selects its parent. */
void lw_fold_selection(lw_loop_pane *pane, bool fold);
/* Keeps the loops whose verdict, header, function, id or reason ids hold `text`, and the loops around them.
 */
void lw_filter_loops(lw_loop_pane *pane, const char *text);
void lw_rank_loops(lw_loop_pane *pane, bool is_ranked);

void lw_draw_loop_pane(lw_loop_pane *pane, lw_box box, const lw_choices *choices, bool has_focus);

#endif
