/* A pane's window on something taller and wider than itself. */
#ifndef LW_UI_SCREEN_SCROLL_H
#define LW_UI_SCREEN_SCROLL_H

#include "ui/screen/terminal.h"

/* More rows than anything has, so that scrolling by it reaches the end. */
enum { LW_FAR = 1 << 29 };

/* Whoever draws sets `count`, and brings `top` back within it. */
typedef struct {
    int top, left;
    int count; /* of rows */
} lw_scroll;

static inline void lw_settle_scroll(lw_scroll *scroll, int count, int height)
{
    scroll->count = count;
    scroll->top = CLAMP(scroll->top, 0, MAX(count - height, 0));
    scroll->left = MAX(scroll->left, 0);
}

#endif
