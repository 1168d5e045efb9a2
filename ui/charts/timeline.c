/* Draws a timeline on a page and as SVG. */
#include "advisors/wording.h"
#include "ui/charts/canvas.h"
#include "ui/charts/lanes.h"
#include "ui/charts/svg.h"
#include "ui/text.h"
#include "ui/views/history.h"

#include <math.h>

enum { LEVELS = 8, WIDEST_NAME = 22, TOTAL_COLUMNS = 7, COUNT_COLUMNS = 8, TICK_COLUMNS = 8 };
enum {
    PLOT_WIDTH = 720,
    LANE_HEIGHT = 24,
    BAR_HEIGHT = 18,
    LEAST_BAR = 5,
    OVERVIEW_HEIGHT = 34,
    TICK_PIXELS = 90
};

typedef struct {
    double share; /* of the window, before it */
    const char *text;
} tick;
typedef LW_VEC(tick) ticks;

/* Round times, no more than `most`. */
static ticks ticks_in(lw_arena *arena, lw_window window, int most)
{
    double length = window.end - window.start, least = length / MAX(most, 1);
    double power = pow(10, floor(log10(least)));
    double step = power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
    double unit = window.end >= 10 ? 1 : 1e-3;
    int decimals = (int)fmax(ceil(-log10(step / unit) - 1e-6), 0);
    ticks all = {0};
    double first = ceil(window.start / step);
    for (int i = 0; i <= most && (first + i) * step <= window.end; i++)
        LW_PUSH(
            arena, all,
            (tick){((first + i) * step - window.start) / length,
                   lw_format(arena, "%.*f %s", decimals, (first + i) * step / unit, unit == 1 ? "s" : "ms")});
    return all;
}

static const char *title_of(lw_arena *arena, const lw_timeline *timeline)
{
    return lw_format(arena, "Timeline of run %" G_GINT64_FORMAT ", measured on %s", timeline->run->number,
                     timeline->run->device);
}

static const char *name_of(lw_arena *arena, const lw_lane *lane)
{
    return lw_fitted_end(arena, lw_without_folders(lane->name), WIDEST_NAME);
}

static int name_columns(lw_arena *arena, const lw_timeline *timeline)
{
    int columns = 0;
    LW_EACH(lane, timeline->lanes)
        columns = MAX(columns, lw_text_width(name_of(arena, lane)));
    return columns;
}

/* From 0 for idle to LEVELS for wholly busy, or -1 for unknown. */
static int level_of(double share)
{
    return share < 0 ? -1 : (int)ceil(share * LEVELS);
}

static const char *count_text(lw_arena *arena, double count)
{
    return lw_format(arena, count < 1e6 ? "%.0f" : "%.1e", count);
}

/* ---- On a page ---- */

static void draw_overview(lw_canvas *canvas, const lw_timeline *timeline, lw_window window, int left,
                          int columns)
{
    int first = MIN((int)(window.start / timeline->end * columns), columns - 1);
    int last = MIN((int)(window.end / timeline->end * columns), columns - 1);
    lw_canvas_text(canvas, (lw_cell){0, 0}, LW_STYLE_FAINT, "whole run");
    for (int i = 0; i < columns; i++) {
        bool is_shown = i >= first && i <= last;
        lw_canvas_text(canvas, (lw_cell){left + i, 0}, is_shown ? LW_STYLE_STRONG : LW_STYLE_FAINT,
                       is_shown ? lw_glyph("━", "=") : lw_glyph("─", "-"));
    }
}

static void draw_lane(lw_arena *arena, lw_canvas *canvas, const lw_lane *lane, lw_window window, lw_cell at,
                      int columns)
{
    static const char *const blocks[LEVELS + 1] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "▇"};
    static const char *const letters[LEVELS + 1] = {" ", "_", "_", "=", "=", "=", "#", "#", "#"};
    const double *bins = lw_bin_lane(arena, lane, window, columns);
    lw_canvas_text(canvas, (lw_cell){0, at.y}, lane->style, name_of(arena, lane));
    lw_canvas_text(canvas, (lw_cell){at.x - 1, at.y}, LW_STYLE_FAINT, lw_glyph("│", "|"));
    for (int i = 0; i < columns; i++) {
        int level = level_of(bins[i]);
        lw_canvas_text(canvas, (lw_cell){at.x + i, at.y}, level < 0 ? LW_STYLE_FAINT : lane->style,
                       level < 0 ? lw_glyph("·", ".") : lw_glyph(blocks[level], letters[level]));
    }
    lw_canvas_text(canvas, (lw_cell){at.x + columns, at.y}, LW_STYLE_FAINT, lw_glyph("│", "|"));
    lw_canvas_text(canvas, (lw_cell){at.x + columns + 1, at.y}, LW_STYLE_PLAIN,
                   lw_format(arena, "%*s%*s", TOTAL_COLUMNS, lw_seconds_text(arena, lane->seconds),
                             COUNT_COLUMNS, count_text(arena, lane->count)));
}

static void draw_axis(lw_arena *arena, lw_canvas *canvas, lw_window window, lw_cell at, int columns)
{
    lw_canvas_line(canvas, (lw_cell){at.x - 1, at.y - 1}, (lw_cell){at.x - 1, at.y}, LW_STYLE_FAINT);
    lw_canvas_line(canvas, (lw_cell){at.x - 1, at.y}, (lw_cell){at.x + columns, at.y}, LW_STYLE_FAINT);
    lw_canvas_line(canvas, (lw_cell){at.x + columns, at.y - 1}, (lw_cell){at.x + columns, at.y},
                   LW_STYLE_FAINT);
    ticks all = ticks_in(arena, window, columns / TICK_COLUMNS);
    LW_EACH(each, all) {
        int x = at.x + MIN((int)(each->share * columns), columns - 1), length = lw_text_width(each->text);
        lw_canvas_text(canvas, (lw_cell){x, at.y}, LW_STYLE_FAINT, lw_glyph("┬", "+"));
        if (lw_canvas_is_blank(canvas, (lw_cell){x - length / 2 - 1, at.y + 1}, length + 1))
            lw_canvas_text(canvas, (lw_cell){x - length / 2, at.y + 1}, LW_STYLE_FAINT, each->text);
    }
}

void lw_draw_timeline(lw_page *page, const lw_timeline *timeline, lw_window window, int width)
{
    lw_arena *arena = page->arena;
    if (!timeline) {
        lw_page_heading(page, "Timeline");
        lw_page_say(page, LW_STYLE_PLAIN,
                    "There is no timeline, since no run with CUPTI's records is stored. %s",
                    lw_how_to_measure);
        return;
    }
    window = lw_window_within(timeline, window);
    int left = name_columns(arena, timeline) + 2, rows = (int)timeline->lanes.count;
    int columns = MAX(width - left - TOTAL_COLUMNS - COUNT_COLUMNS - 1, TICK_COLUMNS);
    lw_canvas *canvas = lw_new_canvas(arena, width, rows + 3);
    draw_overview(canvas, timeline, window, left, columns);
    lw_canvas_text(canvas, (lw_cell){left + columns + 1, 0}, LW_STYLE_FAINT,
                   lw_format(arena, "%*s%*s", TOTAL_COLUMNS, "total", COUNT_COLUMNS, "count"));
    for (int i = 0; i < rows; i++)
        draw_lane(arena, canvas, &timeline->lanes.items[i], window, (lw_cell){left, i + 1}, columns);
    draw_axis(arena, canvas, window, (lw_cell){left, rows + 1}, columns);
    lw_page_heading(page, title_of(arena, timeline));
    lw_page_canvas(page, canvas);
    lw_page_gap(page);
    lw_strings notes = lw_explain_gaps(arena, timeline, window);
    LW_EACH(note, notes)
        lw_page_say(page, LW_STYLE_PLAIN, "%s", *note);
    lw_page_say(page, LW_STYLE_FAINT,
                "A column is %s, and its bar is the share of that in which the lane was busy.",
                lw_seconds_text(arena, (window.end - window.start) / columns));
}

/* ---- As SVG ---- */

static void add_box(lw_svg *svg, lw_point at, lw_point size, const char *colour)
{
    lw_svg_add(svg, "<rect x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" height=\"%.0f\" fill=\"%s\"/>", at.x, at.y,
               size.x, size.y, colour);
}

static void add_lane(lw_svg *svg, const lw_lane *lane, lw_window window, lw_point at)
{
    lw_arena *arena = svg->arena;
    const double *bins = lw_bin_lane(arena, lane, window, PLOT_WIDTH);
    double middle = at.y + LANE_HEIGHT / 2.0, base = middle + BAR_HEIGHT / 2.0;
    lw_svg_label(svg, (lw_point){at.x - 8, middle}, LW_UP_TO_POINT, lane->style, name_of(arena, lane));
    for (int first = 0, end = 0; first < PLOT_WIDTH; first = end) {
        int level = level_of(bins[first]), height = LEAST_BAR + (BAR_HEIGHT - LEAST_BAR) * level / LEVELS;
        while (end < PLOT_WIDTH && level_of(bins[end]) == level)
            end++;
        if (level > 0)
            add_box(svg, (lw_point){at.x + first, base - height}, (lw_point){end - first, height},
                    lw_ink_of(lane->style));
        else if (level < 0)
            lw_svg_add(svg, "<path d=\"M%.0f %.0fh%d\" stroke=\"%s\" stroke-dasharray=\"2 4\"/>",
                       at.x + first, middle, end - first, lw_ink_of(LW_STYLE_FAINT));
    }
    lw_svg_label(svg, (lw_point){at.x + PLOT_WIDTH + (TOTAL_COLUMNS + 1) * lw_svg_column, middle},
                 LW_UP_TO_POINT, LW_STYLE_PLAIN, lw_seconds_text(arena, lane->seconds));
    lw_svg_label(svg,
                 (lw_point){at.x + PLOT_WIDTH + (TOTAL_COLUMNS + COUNT_COLUMNS + 1) * lw_svg_column, middle},
                 LW_UP_TO_POINT, LW_STYLE_PLAIN, count_text(arena, lane->count));
}

static void add_overview(lw_svg *svg, const lw_timeline *timeline, lw_window window, double left,
                         double right)
{
    double scale = PLOT_WIDTH / timeline->end;
    lw_svg_label(svg, (lw_point){left - 8, 9}, LW_UP_TO_POINT, LW_STYLE_FAINT, "whole run");
    add_box(svg, (lw_point){left, 7}, (lw_point){PLOT_WIDTH, 4}, lw_wash_of(LW_STYLE_MARKED));
    lw_point shown = {left + window.start * scale, left + window.end * scale};
    lw_svg_add(svg, "<path d=\"M%.0f 13H%.0fL%.0f %dH%.0fz\" fill=\"%s\"/>", shown.x, shown.y,
               left + PLOT_WIDTH, OVERVIEW_HEIGHT, left, lw_wash_of(LW_STYLE_STRONG));
    add_box(svg, (lw_point){shown.x, 5}, (lw_point){fmax(shown.y - shown.x, 2), 8},
            lw_ink_of(LW_STYLE_PLAIN));
    lw_svg_label(svg, (lw_point){right, OVERVIEW_HEIGHT - 10}, LW_UP_TO_POINT, LW_STYLE_FAINT, "count");
    lw_svg_label(svg, (lw_point){right - COUNT_COLUMNS * lw_svg_column, OVERVIEW_HEIGHT - 10}, LW_UP_TO_POINT,
                 LW_STYLE_FAINT, "total");
}

const char *lw_timeline_svg(lw_arena *arena, const lw_timeline *timeline, lw_window window)
{
    if (!timeline)
        return NULL;
    window = lw_window_within(timeline, window);
    lw_svg svg = lw_start_svg(arena);
    double left = ceil(name_columns(arena, timeline) * lw_svg_column) + 8;
    double right = left + PLOT_WIDTH + (TOTAL_COLUMNS + COUNT_COLUMNS + 1) * lw_svg_column;
    double bottom = OVERVIEW_HEIGHT + (double)timeline->lanes.count * LANE_HEIGHT;
    add_overview(&svg, timeline, window, left, right);
    for (size_t i = 0; i < timeline->lanes.count; i++)
        add_box(&svg, (lw_point){left, OVERVIEW_HEIGHT + (double)i * LANE_HEIGHT + 1},
                (lw_point){PLOT_WIDTH, LANE_HEIGHT - 2}, lw_wash_of(timeline->lanes.items[i].style));
    ticks all = ticks_in(arena, window, PLOT_WIDTH / TICK_PIXELS);
    LW_EACH(each, all) {
        double x = left + each->share * PLOT_WIDTH;
        lw_svg_line(&svg, (lw_point){x, OVERVIEW_HEIGHT}, (lw_point){x, bottom + 4}, lw_svg_grid);
        lw_svg_label(&svg, (lw_point){x, bottom + 13}, LW_ABOUT_POINT, LW_STYLE_FAINT, each->text);
    }
    for (size_t i = 0; i < timeline->lanes.count; i++)
        add_lane(&svg, &timeline->lanes.items[i], window,
                 (lw_point){left, OVERVIEW_HEIGHT + (double)i * LANE_HEIGHT});
    lw_strings notes = lw_explain_gaps(arena, timeline, window);
    LW_PUSH(arena, notes,
            lw_format(arena, "A pixel is %s, and its bar is the share of that in which the lane was busy.",
                      lw_seconds_text(arena, (window.end - window.start) / PLOT_WIDTH)));
    return lw_finish_svg(&svg, (lw_point){right, bottom + 22}, title_of(arena, timeline), &notes);
}
