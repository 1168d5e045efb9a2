/* A sheet in a box, with a cursor if it has items, and a search. */
#ifndef LW_UI_SCREEN_PAGER_H
#define LW_UI_SCREEN_PAGER_H

#include "ui/screen/scroll.h"
#include "ui/screen/sheet.h"

/* All zeros is an empty one. */
typedef struct {
    lw_sheet *sheet; /* wrapped; may be null */
    lw_scroll scroll;
    int cursor;        /* among the items */
    bool seeks_cursor; /* the next drawing scrolls to it */
} lw_pager;

void lw_load_pager(lw_pager *pager, lw_sheet *sheet, bool keeps_place);
/* Null if the sheet has no items. */
const lw_item *lw_current_item(const lw_pager *pager);

/* Moves by rows. The cursor goes along, and stays among the items that are in sight. */
void lw_move_in_pager(lw_pager *pager, int rows);
/* Puts the cursor on the item at a row of the box, and tells if there is one. */
bool lw_point_in_pager(lw_pager *pager, int row);
/* Goes to the next line that holds `text`; see lw_search_rows. */
bool lw_search_pager(lw_pager *pager, const char *text, int direction);

/* `sought`, which may be null, is marked wherever it stands. */
void lw_draw_pager(lw_pager *pager, lw_box box, bool has_focus, const char *sought);

#endif
