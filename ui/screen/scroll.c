#include "ui/screen/scroll.h"

void lw_settle_scroll(lw_scroll *scroll, int count, int height)
{
    scroll->count = count;
    scroll->height = height;
    scroll->top = CLAMP(scroll->top, 0, MAX(count - height, 0));
    scroll->left = MAX(scroll->left, 0);
}

void lw_reveal_rows(lw_scroll *scroll, int first, int end)
{
    scroll->top = MIN(MAX(scroll->top, end - scroll->height), first);
    lw_settle_scroll(scroll, scroll->count, scroll->height);
}

static bool is_in_sight(const lw_scroll *scroll, int row)
{
    return row >= scroll->top && row < scroll->top + scroll->height;
}

bool lw_search_rows(lw_scroll *scroll, lw_row_test *holds, const void *rows, const char *text, int direction)
{
    int start = direction && is_in_sight(scroll, scroll->found) ? scroll->found + direction : scroll->top;
    for (int step = 0; step < scroll->count; step++) {
        int row = (start + (direction < 0 ? -step : step) + 2 * scroll->count) % scroll->count;
        if (!holds(rows, row, text))
            continue;
        scroll->found = row;
        if (!is_in_sight(scroll, row))
            scroll->top = row - scroll->height / 3;
        lw_settle_scroll(scroll, scroll->count, scroll->height);
        return true;
    }
    return false;
}
