#include "ui/screen/layout.h"

#include "advisors/estimates.h"
#include "ui/screen/actions.h"
#include "ui/text.h"
#include "ui/views/gains.h"
#include "ui/views/rationale.h"

enum { SIDE_BY_SIDE_WIDTH = 132, LEAST_WIDTH = 40, LEAST_HEIGHT = 12, MOST_MESSAGE_ROWS = 3 };

static void draw_title(lw_arena *arena, const lw_screen *screen, lw_pen pen)
{
    const lw_plan *plan = lw_chosen_plan(screen->choices);
    size_t errors = screen->session->program->errors.count;
    lw_put(&pen, LW_INK_REVERSE | LW_INK_BOLD, " loopwright ");
    if (errors)
        lw_put(&pen, LW_STYLE_BAD | LW_INK_REVERSE,
               lw_format(arena, " %s (!) ", lw_counted(arena, errors, "error")));
    lw_put(&pen, LW_INK_REVERSE,
           lw_format(arena, " %s, %zu in the port",
                     lw_counted(arena, lw_all_loops(screen->session->loops)->count, "loop"),
                     plan->regions.count));
    if (plan->regions.count)
        lw_put(
            &pen, LW_INK_REVERSE,
            lw_format(arena, ", estimated %s in all", lw_speedup_text(arena, lw_outlook_of(plan)->speedup)));
    lw_put_right(&pen, LW_INK_REVERSE, " ", lw_format(arena, " %s ", lw_tier_name(screen->tier)));
}

static const char *pane_title(lw_arena *arena, const lw_screen *screen, lw_pane pane)
{
    const lw_loop *loop = lw_selected_loop(&screen->loops);
    const char *filter = screen->loops.filter;
    if (pane == LW_PANE_LOOPS)
        return lw_format(arena, "Loops, %s%s%s", screen->loops.is_ranked ? "by gain" : "in source order",
                         filter && *filter ? ", matching " : "", filter ? filter : "");
    if (pane == LW_PANE_SOURCE)
        return loop ? loop->stmt->origin.range.file->path : "Source";
    return pane == LW_PANE_REASON ? "Why" : screen->overlay.title;
}

static const char *position(lw_arena *arena, lw_screen *screen, lw_pane pane)
{
    const lw_scroll *scroll = lw_scroll_of(screen, pane);
    if (!scroll->count)
        return "";
    if (pane == LW_PANE_LOOPS)
        return lw_format(arena, " %d/%d  time   gain ", screen->loops.cursor + 1, scroll->count);
    return lw_format(arena, " %d-%d/%d ", scroll->top + 1,
                     MIN(scroll->top + screen->boxes[pane].height, scroll->count), scroll->count);
}

static void update_reason(lw_screen *screen, const lw_loop *loop)
{
    const lw_plan *plan = lw_chosen_plan(screen->choices);
    if (screen->described.loop == loop && screen->described.plan == plan &&
        screen->described.tier == screen->tier)
        return;
    screen->described.loop = loop;
    screen->described.plan = plan;
    screen->described.tier = screen->tier;
    lw_page *page = lw_open_pager(&screen->reason, "");
    if (loop)
        lw_describe_loop(page, plan, loop, screen->tier);
}

static void draw_contents(lw_screen *screen, lw_pane pane, lw_box box)
{
    const lw_loop *loop = lw_selected_loop(&screen->loops);
    if (pane == LW_PANE_LOOPS) {
        lw_draw_loop_pane(&screen->loops, box, screen->choices, screen->focus == pane);
    } else if (pane == LW_PANE_SOURCE && loop) {
        lw_draw_source_pane(&screen->source, box, loop);
    } else if (pane == LW_PANE_SOURCE) {
        screen->source.scroll.count = 0;
        screen->source.shown = NULL;
    } else if (pane == LW_PANE_REASON) {
        update_reason(screen, loop);
        lw_draw_pager(&screen->reason, box);
    } else {
        lw_draw_pager(&screen->overlay, box);
    }
}

/* A pane's first row is a rule with its title, which is in brackets if it has the focus. */
static void draw_pane(lw_arena *arena, lw_screen *screen, lw_pane pane, lw_box box)
{
    screen->boxes[pane] = (lw_box){box.top + 1, box.left, box.height - 1, box.width};
    draw_contents(screen, pane, screen->boxes[pane]);

    bool has_focus = lw_active_pane(screen) == pane;
    int ink = has_focus ? LW_STYLE_CODE : LW_STYLE_FAINT;
    const char *rule = lw_glyph("─", "-"), *where = position(arena, screen, pane);
    lw_pen pen = lw_pen_at(box, 0);
    pen.width -= lw_text_width(where);
    lw_put(&pen, ink, rule);
    lw_put(&pen, has_focus ? ink | LW_INK_BOLD : LW_STYLE_PLAIN,
           lw_format(arena, has_focus ? "[%s]" : " %s ",
                     lw_printable(arena, pane_title(arena, screen, pane), -1)));
    lw_mark_cut(&pen, ink);
    pen.width = box.width;
    lw_put_right(&pen, ink, rule, where);
}

/* Takes rows off the top of a box. */
static lw_box take_rows(lw_box *box, int rows)
{
    lw_box taken = {box->top, box->left, rows, box->width};
    box->top += rows;
    box->height -= rows;
    return taken;
}

static void draw_panes(lw_arena *arena, lw_screen *screen, lw_box box)
{
    if (screen->overlay.title) {
        draw_pane(arena, screen, LW_PANE_OVERLAY, box);
        return;
    }
    int list_rows = MAX((int)lw_all_loops(screen->session->loops)->count, 1) + 1;
    if (box.width < SIDE_BY_SIDE_WIDTH) {
        draw_pane(arena, screen, LW_PANE_LOOPS, take_rows(&box, MIN(list_rows, box.height * 3 / 10)));
        draw_pane(arena, screen, LW_PANE_SOURCE, take_rows(&box, box.height / 2));
        draw_pane(arena, screen, LW_PANE_REASON, box);
        return;
    }
    lw_box right = {box.top, box.width / 2 + 1, box.height, box.width - box.width / 2 - 1};
    for (int row = 0; row < box.height; row++) {
        lw_pen pen = lw_pen_at(box, row);
        pen.column = right.left - 1;
        lw_put(&pen, LW_STYLE_FAINT, row ? lw_glyph("│", "|") : lw_glyph("┬", "+"));
    }
    box.width /= 2;
    draw_pane(arena, screen, LW_PANE_LOOPS, take_rows(&box, MIN(list_rows, box.height * 2 / 5)));
    draw_pane(arena, screen, LW_PANE_REASON, box);
    draw_pane(arena, screen, LW_PANE_SOURCE, right);
}

static const char *status_text(lw_arena *arena, const lw_screen *screen)
{
    if (screen->message)
        return screen->message;
    if (screen->job.process)
        return lw_format(arena, "%s: %d s",
                         screen->job.was_cancelled ? "Stopping (c again kills it)" : "Verifying",
                         (int)((g_get_monotonic_time() - screen->job.started) / G_USEC_PER_SEC));
    if (screen->tier != LW_NOVICE || screen->overlay.title)
        return "";
    return lw_chosen_plan(screen->choices)->regions.count
               ? "Next: d shows what would change, and v writes the port and checks its results."
               : "No loop is expected to pay. To try a safe one anyway, select it and press a.";
}

static void draw_prompt(lw_arena *arena, const lw_prompt *prompt, lw_pen *pen)
{
    const char *text = lw_printable(arena, prompt->text->str, -1);
    pen->column = MIN(1, pen->width - 1 - lw_text_width(prompt->label) - lw_text_width(text));
    lw_put(pen, LW_STYLE_HEADING, prompt->label);
    lw_put(pen, LW_STYLE_PLAIN, text);
}

void lw_draw_screen(lw_screen *screen)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_box box = lw_begin_frame();
    memset(screen->boxes, 0, sizeof screen->boxes);
    lw_pen pen = lw_pen_at(box, 0);
    if (box.width < LEAST_WIDTH || box.height < LEAST_HEIGHT) {
        lw_put(&pen, LW_STYLE_PLAIN,
               lw_format(arena, "Enlarge to %dx%d; q quits", LEAST_WIDTH, LEAST_HEIGHT));
        lw_end_frame(NULL);
        return;
    }
    lw_strings status = lw_wrap(arena, screen->prompt.label ? "" : status_text(arena, screen), box.width - 2);
    int status_rows = CLAMP((int)status.count, 1, MOST_MESSAGE_ROWS);

    draw_title(arena, screen, lw_pen_at(take_rows(&box, 1), 0));
    draw_panes(arena, screen, take_rows(&box, box.height - status_rows - 1));
    for (int row = 0; row < MIN(status_rows, (int)status.count); row++) {
        pen = lw_pen_at(box, row);
        pen.column = 1;
        lw_put(&pen, (screen->message ? screen->message_style : LW_STYLE_PLAIN) | LW_INK_BOLD,
               status.items[row]);
    }
    lw_draw_key_bar(screen, lw_pen_at(box, status_rows));
    if (screen->prompt.label) {
        pen = lw_pen_at(box, 0);
        draw_prompt(arena, &screen->prompt, &pen);
    }
    lw_end_frame(screen->prompt.label ? &pen : NULL);
}

void lw_draw_waiting(const char *activity, int seconds)
{
    lw_box box = lw_begin_frame();
    lw_pen pen = lw_pen_at(box, 0);
    lw_put(&pen, LW_INK_REVERSE | LW_INK_BOLD, " loopwright ");
    lw_pad(&pen, LW_INK_REVERSE, " ", box.width);

    char text[128];
    snprintf(text, sizeof text, "%s... %d s", activity, seconds);
    pen = lw_pen_at(box, box.height / 2);
    pen.column = MAX((box.width - lw_text_width(text)) / 2, 0);
    lw_put(&pen, LW_STYLE_PLAIN, text);

    pen = lw_pen_at(box, box.height - 1);
    lw_put(&pen, LW_STYLE_CODE | LW_INK_BOLD, " q");
    lw_put(&pen, LW_STYLE_PLAIN, " quit");
    lw_end_frame(NULL);
}
