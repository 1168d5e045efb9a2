/* A pane's window on something taller and wider than itself. */
#ifndef LW_UI_SCREEN_SCROLL_H
#define LW_UI_SCREEN_SCROLL_H

#include "ui/screen/terminal.h"

/* More rows than anything has, so that scrolling by it reaches the end. */
enum { LW_FAR = 1 << 29 };

/* Whoever draws sets `count` and `height`, and brings `top` back within them. */
typedef struct {
    int top, left;
    int count, height; /* rows in all, and in sight */
    int found;         /* the row that the last search ended on */
} lw_scroll;

void lw_settle_scroll(lw_scroll *scroll, int count, int height);
/* Scrolls as little as brings the rows from `first` up to `end` into sight, or as many of them as fit. */
void lw_reveal_rows(lw_scroll *scroll, int first, int end);

/* Finds a row that `holds` the text, and scrolls to it. `direction` is 1 or -1 for the one after or before
 * the last found, and 0 for the first from the top of the window. The search goes round at either end. */
typedef bool lw_row_test(const void *rows, int row, const char *text);
bool lw_search_rows(lw_scroll *scroll, lw_row_test *holds, const void *rows, const char *text, int direction);

#endif
