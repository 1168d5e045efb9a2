#include "ui/screen/navigation.h"

#include "ui/screen/change.h"
#include "ui/screen/guide.h"
#include "ui/screen/views.h"

#include <string.h>

enum { WHEEL_ROWS = 3, SIDEWAYS_COLUMNS = 16 };

static lw_pager *pager_of(lw_screen *screen, lw_pane pane)
{
    return pane == LW_PANE_OVERLAY ? &lw_top_overlay(screen)->pager : &screen->detail.pager;
}

static void move_in(lw_screen *screen, lw_pane pane, int rows)
{
    lw_scroll *source = &screen->source.scroll;
    if (pane == LW_PANE_LOOPS)
        lw_move_selection(&screen->loops, rows);
    else if (pane == LW_PANE_SOURCE)
        source->top = CLAMP(source->top + rows, 0, source->count);
    else
        lw_move_in_pager(pager_of(screen, pane), rows);
}

static void move(lw_screen *screen, int rows)
{
    move_in(screen, lw_active_pane(screen), rows);
}

static void add_move(lw_screen *screen, const char *move)
{
    lw_panel *panel = lw_top_overlay(screen);
    g_autofree char *before = panel->moves;
    panel->moves = g_strconcat(before ? before : "", move, NULL);
}

static void move_sideways(lw_screen *screen, int direction)
{
    if (lw_active_pane(screen) == LW_PANE_LOOPS)
        lw_fold_selection(&screen->loops, direction < 0);
    else if (lw_is_viewing(screen, &lw_timeline_view))
        add_move(screen, direction < 0 ? "<" : ">");
    else
        lw_scroll_of(screen, lw_active_pane(screen))->left += direction * SIDEWAYS_COLUMNS;
}

static int page_rows(const lw_screen *screen)
{
    return MAX(screen->boxes[lw_active_pane(screen)].height - 1, 2);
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

void lw_zoom_in(lw_screen *screen)
{
    add_move(screen, "+");
}

void lw_zoom_out(lw_screen *screen)
{
    add_move(screen, "-");
}

/* ---- Between panes and views ---- */

static void focus_on(lw_screen *screen, lw_pane pane)
{
    lw_close_overlays(screen);
    lw_set_text(&screen->sought, NULL);
    screen->focus = pane;
}

void lw_show_view(lw_screen *screen, const lw_view *view)
{
    const lw_item *item = lw_panel_item(lw_active_panel(screen));
    const char *argument = NULL;
    if (item && view == &lw_lesson_view)
        argument = item->lesson;
    else if (item && view == &lw_timeline_view && lw_is_viewing(screen, &lw_history_view) &&
             g_ascii_isdigit(*item->name))
        argument = item->name;
    screen->reached.has_read |= view == &lw_why_view;
    screen->reached.has_seen_lesson |= view == &lw_lesson_view;
    screen->reached.has_seen_port |= view == &lw_comparison_view;
    lw_open_view(screen, view, argument);
}

void lw_show_tab(lw_screen *screen, const lw_view *view)
{
    if (screen->detail.view != view) {
        lw_clear_panel(screen, &screen->detail);
        screen->detail.view = view;
    }
    if (screen->overlay_count) {
        lw_close_overlays(screen);
        lw_show_view(screen, view);
    } else if (view->choose) {
        focus_on(screen, LW_PANE_DETAIL);
    }
}

void lw_enter(lw_screen *screen)
{
    const lw_panel *panel = lw_active_panel(screen);
    const lw_item *item = lw_panel_item(panel);
    if (item && panel->view->choose)
        panel->view->choose(screen, item);
    else if (!screen->overlay_count && screen->snapshot)
        lw_show_view(screen, screen->detail.view);
}

void lw_go_back(lw_screen *screen)
{
    if (screen->sought)
        lw_set_text(&screen->sought, NULL);
    else if (screen->overlay_count)
        lw_close_overlay(screen);
    else if (screen->focus == LW_PANE_LOOPS)
        lw_filter_loops(&screen->loops, "");
    else
        focus_on(screen, LW_PANE_LOOPS);
}

static bool find_loop(lw_engine *engine, lw_change *change, GError **error)
{
    const lw_loop *loop = lw_find_loop(engine->session, change->value, error);
    change->value = loop ? lw_strdup(change->arena, loop->id) : NULL;
    return loop != NULL;
}

static void select_found_loop(lw_screen *screen, const lw_change *change)
{
    focus_on(screen, LW_PANE_LOOPS);
    lw_select_id(screen, change->value);
}

/* The one outermost loop at a place that is written as the list writes it; or null. */
static const lw_row *row_listed_as(const lw_snapshot *snapshot, const char *place)
{
    const char *colon = strrchr(place, ':');
    g_autofree char *name = g_strndup(place, colon - place);
    gint64 line = g_ascii_strtoll(colon + 1, NULL, 10);
    const lw_row *found = NULL;
    LW_EACH(row, snapshot->rows) {
        if ((*row)->line != line || !g_str_equal((*row)->listing->name, name))
            continue;
        if (found && found->listing != (*row)->listing)
            return NULL;
        found = found ? found : *row;
    }
    return found;
}

/* The usual case does not wait for the worker, so that the keys that follow act on the right loop. */
void lw_go_to_loop(lw_screen *screen, const char *place)
{
    const lw_row *row = row_listed_as(screen->snapshot, place);
    if (row) {
        focus_on(screen, LW_PANE_LOOPS);
        lw_select_row(&screen->loops, row);
        return;
    }
    lw_start_change(screen, (lw_change){.activity = "Looking",
                                        .make = find_loop,
                                        .then = select_found_loop,
                                        .value = place,
                                        .is_dispensable = true});
}

void lw_go_to_foremost_loop(lw_screen *screen)
{
    const lw_row *row = lw_foremost_loop(screen->snapshot);
    focus_on(screen, LW_PANE_LOOPS);
    if (row)
        lw_select_row(&screen->loops, row);
}

void lw_focus_next(lw_screen *screen)
{
    focus_on(screen, (screen->focus + 1) % LW_PANE_OVERLAY);
}

void lw_focus_previous(lw_screen *screen)
{
    focus_on(screen, (screen->focus + LW_PANE_OVERLAY - 1) % LW_PANE_OVERLAY);
}

/* ---- The mouse ---- */

static void click(lw_screen *screen, lw_pane pane, int row)
{
    if (pane != LW_PANE_OVERLAY)
        screen->focus = pane;
    if (pane == LW_PANE_LOOPS) {
        lw_move_selection(&screen->loops, screen->loops.scroll.top + row - screen->loops.cursor);
    } else if (pane != LW_PANE_SOURCE) {
        lw_point_in_pager(pager_of(screen, pane), row);
    } else {
        const lw_row *loop = lw_loop_at_row(&screen->source, screen->snapshot, row);
        if (loop)
            lw_select_row(&screen->loops, loop);
        /* So that the text stays under the pointer. */
        screen->source.shown = lw_selected_row(&screen->loops);
    }
}

void lw_follow_mouse(lw_screen *screen, lw_event event)
{
    for (lw_pane pane = 0; pane < LW_PANE_COUNT; pane++) {
        lw_box box = screen->boxes[pane];
        int row = event.row - box.top, column = event.column - box.left;
        bool is_shown = (pane == LW_PANE_OVERLAY) == (screen->overlay_count > 0);
        if (!is_shown || row < 0 || row >= box.height || column < 0 || column >= box.width)
            continue;
        int rows = pane == LW_PANE_LOOPS ? 1 : WHEEL_ROWS;
        if (event.key == LW_KEY_CLICK)
            click(screen, pane, row);
        else
            move_in(screen, pane, event.key == LW_KEY_WHEEL_UP ? -rows : rows);
    }
}

/* ---- Filtering, searching and sorting ---- */

static void search(lw_screen *screen, int direction)
{
    lw_pane pane = lw_active_pane(screen);
    if (!screen->sought || pane == LW_PANE_LOOPS)
        lw_tell(screen, LW_STYLE_CAUTION,
                "There is no search to repeat. / starts one in the source or in a page.");
    else if (!(pane == LW_PANE_SOURCE ? lw_search_source(&screen->source, screen->sought, direction)
                                      : lw_search_pager(pager_of(screen, pane), screen->sought, direction)))
        lw_tell(screen, LW_STYLE_CAUTION, "`%s` is not here.", screen->sought);
}

static void seek(lw_screen *screen, const char *text)
{
    lw_set_text(&screen->sought, *text ? text : NULL);
    if (*text)
        search(screen, 0);
}

static void filter(lw_screen *screen, const char *text)
{
    lw_filter_loops(&screen->loops, text);
}

void lw_ask_what_to_find(lw_screen *screen)
{
    if (lw_active_pane(screen) == LW_PANE_LOOPS)
        lw_ask(screen, (lw_question){.label = "Filter: ", .answer = filter, .kind = LW_ASK_LIVE},
               screen->loops.filter);
    else
        lw_ask(screen, (lw_question){.label = "Search: ", .answer = seek, .kind = LW_ASK_LIVE}, NULL);
}

void lw_find_next(lw_screen *screen)
{
    search(screen, 1);
}

void lw_find_previous(lw_screen *screen)
{
    search(screen, -1);
}

void lw_next_order(lw_screen *screen)
{
    focus_on(screen, LW_PANE_LOOPS);
    lw_sort_loops(&screen->loops, (screen->loops.order + 1) % LW_ORDER_COUNT);
}
