#include "ui/screen/layout.h"

#include "ui/screen/actions.h"
#include "ui/screen/bars.h"
#include "ui/text.h"

enum {
    LEAST_WIDTH = 80,
    LEAST_HEIGHT = 24,
    WIDTH_FOR_TWO_ABOVE = 120, /* the loops beside the source, over the detail */
    WIDTH_FOR_COLUMNS = 162,   /* the loops over the detail, beside the source */
    NOTE_ROWS = 3,
    PATIENCE_US = 100000, /* for which a sheet about another loop may stay */
};

static const char *position(lw_arena *arena, lw_screen *screen, lw_pane pane)
{
    const lw_scroll *scroll = lw_scroll_of(screen, pane);
    if (!scroll->count)
        return "";
    if (pane == LW_PANE_LOOPS)
        return lw_format(arena, " %d/%d ~time  ~gain ", screen->loops.cursor + 1, scroll->count);
    if (scroll->count <= scroll->height && pane != LW_PANE_SOURCE)
        return "";
    return lw_format(arena, " %d-%d/%d ", scroll->top + 1, MIN(scroll->top + scroll->height, scroll->count),
                     scroll->count);
}

static const char *pane_title(lw_arena *arena, const lw_screen *screen, lw_pane pane)
{
    static const char *const orders[] = {
        [LW_BY_GAIN] = "gain", [LW_BY_TIME] = "time", [LW_BY_PLACE] = "place"};
    const lw_row *row = lw_selected_row(&screen->loops);
    const char *filter = screen->loops.filter;
    if (pane == LW_PANE_LOOPS)
        return lw_format(arena, "Loops by %s%s%s%s", orders[screen->loops.order], filter ? ", matching " : "",
                         filter ? filter : "",
                         screen->snapshot && screen->snapshot->has_older_profile ? ", older profile" : "");
    if (pane == LW_PANE_SOURCE)
        return row ? row->listing->path : "Source";
    if (pane == LW_PANE_DETAIL)
        return screen->detail.view->title;
    const lw_panel *panel = lw_top_overlay(screen);
    if (panel->view->subject == LW_OF_LOOP && row)
        return lw_format(arena, "%s: %s", panel->view->title, row->id);
    return panel->title ? panel->title : panel->view->title;
}

/* It is in brackets if it has the focus, so that the focus shows without colour. */
static void draw_label(lw_arena *arena, lw_pen *pen, const char *text, bool has_focus)
{
    lw_put(pen, has_focus ? LW_STYLE_CODE | LW_INK_BOLD : LW_INK_BOLD,
           lw_format(arena, has_focus ? "[%s]" : " %s ",
                     lw_printable_line(arena, g_strdelimit(lw_strdup(arena, text), "\n", ' '), -1)));
}

static void draw_tabs(lw_arena *arena, const lw_screen *screen, lw_pen *pen, bool has_focus)
{
    for (const lw_action *each = lw_actions; each->help; each++) {
        if (!(each->flags & LW_TAB) || each->tier > screen->tier)
            continue;
        bool is_shown = each->view == screen->detail.view;
        const char *label = lw_format(arena,
                                      is_shown && has_focus ? "[%c %s]"
                                      : is_shown            ? "<%c %s>"
                                                            : " %c %s ",
                                      each->keys[0], each->view->title);
        lw_put(pen,
               !is_shown   ? LW_STYLE_FAINT
               : has_focus ? LW_STYLE_CODE | LW_INK_BOLD
                           : LW_INK_BOLD,
               label);
    }
}

static void draw_rule(lw_screen *screen, lw_pane pane, lw_pen pen)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    bool has_focus = lw_active_pane(screen) == pane;
    int ink = has_focus ? LW_STYLE_CODE : LW_STYLE_FAINT, width = pen.width;
    const char *rule = lw_glyph("─", "-"), *where = position(arena, screen, pane);
    lw_put(&pen, ink, rule);
    if (pane == LW_PANE_DETAIL && screen->tier != LW_NOVICE) {
        draw_tabs(arena, screen, &pen, has_focus);
    } else {
        pen.width -= lw_text_width(where);
        draw_label(arena, &pen, pane_title(arena, screen, pane), has_focus);
        lw_mark_cut(&pen, ink);
        pen.width = width;
    }
    lw_put_right(&pen, ink, rule, where);
}

static void draw_note(const char *note, lw_box box)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_pen pen = lw_pen_at(lw_take_top(&box, 1), 0);
    lw_pad(&pen, LW_STYLE_FAINT, lw_glyph("╌", "."), pen.width);
    lw_strings lines = lw_wrap(arena, lw_printable_line(arena, note, -1), box.width - 3);
    for (int row = 0; row < MIN(box.height, (int)lines.count); row++) {
        pen = lw_pen_at(box, row);
        pen.column = 1;
        lw_put(&pen, LW_STYLE_CODE, lines.items[row]);
        if (row == box.height - 1 && (int)lines.count > box.height)
            lw_put(&pen, LW_STYLE_FAINT, lw_glyph("…", ">"));
    }
}

static void draw_centred(lw_box box, int ink, const char *text)
{
    lw_pen pen = lw_pen_at(box, box.height / 2);
    pen.column = MAX((box.width - lw_text_width(text)) / 2, 0);
    lw_put(&pen, ink, text);
}

static void draw_panel(lw_screen *screen, lw_panel *panel, lw_box box, bool has_focus)
{
    lw_update_panel(screen, panel, box.width - 2);
    if (panel->stale_since && g_get_monotonic_time() > panel->stale_since + PATIENCE_US) {
        if (screen->snapshot)
            draw_centred(box, LW_STYLE_FAINT, "Working on it...");
        return;
    }
    const lw_item *item = lw_current_item(&panel->pager);
    if (has_focus && item && item->note && box.height > 2 * NOTE_ROWS)
        draw_note(item->note, lw_take_bottom(&box, NOTE_ROWS + 1));
    lw_draw_pager(&panel->pager, box, has_focus, has_focus ? screen->sought : NULL);
}

/* A pane's first row is a rule with its title. */
static void draw_pane(lw_screen *screen, lw_pane pane, lw_box box)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_pen rule = lw_pen_at(lw_take_top(&box, 1), 0);
    bool has_focus = lw_active_pane(screen) == pane;
    screen->boxes[pane] = box;
    if (pane == LW_PANE_LOOPS)
        lw_draw_loop_pane(&screen->loops, box, has_focus);
    else if (pane == LW_PANE_SOURCE && !screen->snapshot && lw_current_task(screen->worker))
        draw_centred(box, LW_STYLE_CODE, lw_progress_text(arena, screen));
    else if (pane == LW_PANE_SOURCE)
        lw_draw_source_pane(&screen->source, box, screen->snapshot, lw_selected_row(&screen->loops),
                            has_focus ? screen->sought : NULL);
    else
        draw_panel(screen, pane == LW_PANE_DETAIL ? &screen->detail : lw_top_overlay(screen), box, has_focus);
    draw_rule(screen, pane, rule);
}

/* Draws a line down the box at a column, leaves the box with what is left of it, and returns the right. */
static lw_box split(lw_box *box, int column)
{
    for (int row = 0; row < box->height; row++) {
        lw_pen pen = lw_pen_at(*box, row);
        pen.column = column;
        lw_put(&pen, LW_STYLE_FAINT, row ? lw_glyph("│", "|") : lw_glyph("┬", "+"));
    }
    lw_box right = {box->top, box->left + column + 1, box->height, box->width - column - 1};
    box->width = column;
    return right;
}

/* The shares go by the terminal's height, so that a message that comes or goes moves only the last pane's
 * end.
 */
static void draw_panes(lw_screen *screen, lw_box box, int height)
{
    int list_rows = screen->snapshot ? MAX((int)screen->snapshot->rows.count, 1) + 1 : height;
    if (box.width >= WIDTH_FOR_COLUMNS) {
        draw_pane(screen, LW_PANE_SOURCE, split(&box, box.width / 2));
        draw_pane(screen, LW_PANE_LOOPS, lw_take_top(&box, MIN(list_rows, height / 3)));
    } else if (box.width >= WIDTH_FOR_TWO_ABOVE) {
        lw_box above = lw_take_top(&box, height * 2 / 5);
        bool names_files = screen->snapshot && screen->snapshot->has_several_files;
        draw_pane(screen, LW_PANE_SOURCE, split(&above, above.width * (names_files ? 10 : 9) / 20));
        draw_pane(screen, LW_PANE_LOOPS, above);
    } else {
        /* In 24ths of the height. The pane in focus takes room from the others. */
        static const int shares[][2] = {
            [LW_PANE_LOOPS] = {6, 7}, [LW_PANE_SOURCE] = {3, 13}, [LW_PANE_DETAIL] = {3, 4}};
        draw_pane(screen, LW_PANE_LOOPS,
                  lw_take_top(&box, MIN(list_rows, shares[screen->focus][0] * height / 24)));
        draw_pane(screen, LW_PANE_SOURCE,
                  lw_take_top(&box, MIN(shares[screen->focus][1] * height / 24, box.height - 2)));
    }
    draw_pane(screen, LW_PANE_DETAIL, box);
}

static void draw_too_small(lw_box box)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_strings lines = lw_wrap(
        arena,
        lw_format(arena,
                  "This terminal is %dx%d, and loopwright needs %dx%d. Enlarge it, or press Q to leave.",
                  box.width, box.height, LEAST_WIDTH, LEAST_HEIGHT),
        box.width);
    for (int row = 0; row < MIN(box.height, (int)lines.count); row++) {
        lw_pen pen = lw_pen_at(box, row);
        lw_put(&pen, LW_STYLE_PLAIN, lines.items[row]);
    }
}

lw_pen lw_draw_screen(lw_screen *screen)
{
    lw_box box = lw_begin_frame();
    int height = box.height;
    memset(screen->boxes, 0, sizeof screen->boxes);
    if (box.width < LEAST_WIDTH || height < LEAST_HEIGHT) {
        draw_too_small(box);
        return lw_pen_at(box, height - 1);
    }
    lw_draw_header(screen, &box);
    lw_pen cursor = lw_draw_footer(screen, &box);
    if (screen->overlay_count)
        draw_pane(screen, LW_PANE_OVERLAY, box);
    else
        draw_panes(screen, box, height);
    return cursor;
}
