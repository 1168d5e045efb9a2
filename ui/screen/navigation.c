#include "ui/screen/navigation.h"

enum { WHEEL_ROWS = 3, SIDEWAYS_COLUMNS = 16 };

static void move_in(lw_screen *screen, lw_pane pane, int rows)
{
    if (pane == LW_PANE_LOOPS)
        lw_move_selection(&screen->loops, rows);
    else
        lw_scroll_of(screen, pane)->top += rows;
}

static void move(lw_screen *screen, int rows)
{
    move_in(screen, lw_active_pane(screen), rows);
}

static void move_sideways(lw_screen *screen, int direction)
{
    if (lw_active_pane(screen) == LW_PANE_LOOPS)
        lw_fold_selection(&screen->loops, direction < 0);
    else
        lw_scroll_of(screen, lw_active_pane(screen))->left += direction * SIDEWAYS_COLUMNS;
}

static int page_rows(const lw_screen *screen)
{
    return MAX(screen->boxes[lw_active_pane(screen)].height - 1, 1);
}

void lw_go_down(lw_screen *screen)
{
    move(screen, 1);
}

void lw_go_up(lw_screen *screen)
{
    move(screen, -1);
}

void lw_go_left(lw_screen *screen)
{
    move_sideways(screen, -1);
}

void lw_go_right(lw_screen *screen)
{
    move_sideways(screen, 1);
}

void lw_go_page_down(lw_screen *screen)
{
    move(screen, page_rows(screen));
}

void lw_go_page_up(lw_screen *screen)
{
    move(screen, -page_rows(screen));
}

void lw_go_top(lw_screen *screen)
{
    move(screen, -LW_FAR);
}

void lw_go_bottom(lw_screen *screen)
{
    move(screen, LW_FAR);
}

static void focus_on(lw_screen *screen, lw_pane pane)
{
    lw_close_pager(&screen->overlay);
    screen->focus = pane;
}

void lw_go_back(lw_screen *screen)
{
    if (lw_active_pane(screen) == LW_PANE_LOOPS)
        lw_filter_loops(&screen->loops, "");
    focus_on(screen, lw_active_pane(screen) == LW_PANE_OVERLAY ? screen->focus : LW_PANE_LOOPS);
}

void lw_go_to_loop(lw_screen *screen, const char *place)
{
    g_autoptr(GError) error = NULL;
    const lw_loop *loop = lw_find_loop(screen->session, place, &error);
    if (!loop) {
        lw_tell(screen, LW_STYLE_CAUTION, "%s", error->message);
        return;
    }
    focus_on(screen, LW_PANE_LOOPS);
    lw_select_loop(&screen->loops, loop);
}

void lw_focus_next(lw_screen *screen)
{
    focus_on(screen, (screen->focus + 1) % LW_PANE_OVERLAY);
}

void lw_focus_previous(lw_screen *screen)
{
    focus_on(screen, (screen->focus + LW_PANE_OVERLAY - 1) % LW_PANE_OVERLAY);
}

static void click(lw_screen *screen, lw_pane pane, int row)
{
    if (pane == LW_PANE_OVERLAY)
        return;
    screen->focus = pane;
    if (pane == LW_PANE_LOOPS)
        lw_move_selection(&screen->loops, screen->loops.scroll.top + row - screen->loops.cursor);
    const lw_loop *loop = pane == LW_PANE_SOURCE ? lw_loop_at_row(&screen->source, row) : NULL;
    if (loop) {
        lw_select_loop(&screen->loops, loop);
        screen->source.shown = loop; /* so that the text stays under the pointer */
    }
}

void lw_follow_mouse(lw_screen *screen, lw_event event)
{
    for (lw_pane pane = 0; pane < LW_PANE_COUNT; pane++) {
        lw_box box = screen->boxes[pane];
        int row = event.row - box.top, column = event.column - box.left;
        if (row < 0 || row >= box.height || column < 0 || column >= box.width)
            continue;
        int rows = pane == LW_PANE_LOOPS ? 1 : WHEEL_ROWS;
        if (event.key == LW_KEY_CLICK)
            click(screen, pane, row);
        else
            move_in(screen, pane, event.key == LW_KEY_WHEEL_UP ? -rows : rows);
    }
}

static void filter(lw_screen *screen, const char *text)
{
    lw_filter_loops(&screen->loops, text);
}

void lw_ask_for_filter(lw_screen *screen)
{
    focus_on(screen, LW_PANE_LOOPS);
    lw_ask(screen, (lw_prompt){.label = "/", .answer = filter, .is_live = true}, screen->loops.filter);
}

void lw_toggle_ranking(lw_screen *screen)
{
    focus_on(screen, LW_PANE_LOOPS);
    lw_rank_loops(&screen->loops, !screen->loops.is_ranked);
}
