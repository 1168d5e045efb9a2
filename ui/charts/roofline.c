/* Both axes are logarithmic, so places are kept as powers of ten. */
#include "ui/charts/roofline.h"

#include "advisors/estimates.h"
#include "advisors/limits.h"
#include "advisors/movement.h"
#include "ui/charts/canvas.h"
#include "ui/charts/svg.h"
#include "ui/text.h"
#include "ui/views/history.h"
#include "ui/views/kernels.h"

#include <math.h>

enum { MOST_POINTS = 12, ROWS = 14, AXIS_COLUMNS = 6, SITE_COLUMNS = 20 };
enum { PLOT_LEFT = 44, PLOT_TOP = 22, PLOT_WIDTH = 700, PLOT_HEIGHT = 340, RADIUS = 5, TABLE_ROW = 18 };

typedef struct {
    char letter;
    const char *site, *limit;
    double intensity;           /* operations for each byte */
    double estimated, measured; /* operations a second; the latter may be 0 */
} point;

struct lw_roofline {
    const lw_machine *machine;
    LW_VEC(point) points;
    lw_point low, high;
    const char *title;
    lw_strings notes;
};

/* ---- The record ---- */

static bool has_point(const lw_limits *limits)
{
    return limits && limits->operations > 0 && limits->bytes > 0;
}

/* The mean seconds of one run's kernels, or 0. A measured time over a guessed count of operations, or over
 * that of other sizes, would be no measurement. */
static double measured_seconds(const lw_limits *limits, const lw_run *run)
{
    const lw_run_region *region = run ? lw_region_in_run(run, limits->loop->id) : NULL;
    if (!region || limits->basis == LW_SIZE_ASSUMED || run->differs_from_profile ||
        region->device_runs <= region->fallbacks)
        return 0;
    return region->kernel_seconds / region->device_runs;
}

/* The chart is of the kernels alone, without their launches and transfers. */
static point point_of(lw_arena *arena, const lw_limits *limits, const lw_run *run, char letter)
{
    double seconds = 0, measured = measured_seconds(limits, run);
    const lw_kernel_limits *slowest = limits->kernels.items;
    LW_EACH(kernel, limits->kernels) {
        seconds += kernel->cost.seconds - kernel->cost.launch_seconds;
        slowest = kernel->cost.seconds > slowest->cost.seconds ? kernel : slowest;
    }
    const lw_limit *chief = slowest->limits.items;
    while ((chief->kind == LW_LIMIT_TRANSFERS || chief->kind == LW_LIMIT_LAUNCH) &&
           chief + 1 < slowest->limits.items + slowest->limits.count)
        chief++;
    return (point){letter,
                   lw_without_folders(lw_site_text(arena, limits->loop->stmt->origin.range)),
                   lw_limit_name(chief->kind),
                   limits->operations / limits->bytes,
                   limits->operations / seconds,
                   measured > 0 ? limits->operations / measured : 0};
}

static void choose_ranges(lw_roofline *chart)
{
    const lw_machine *machine = chart->machine;
    double top = fmax(machine->device_float_flops, machine->device_double_flops);
    lw_point low = {0.15, top / 100}, high = {4 * top / machine->device_bandwidth, top};
    LW_EACH(each, chart->points) {
        double measured = each->measured > 0 ? each->measured : each->estimated;
        low = (lw_point){fmin(low.x, each->intensity), fmin(low.y, fmin(each->estimated, measured))};
        high = (lw_point){fmax(high.x, each->intensity), fmax(high.y, fmax(each->estimated, measured))};
    }
    chart->low = (lw_point){log10(low.x) - 0.25, log10(low.y) - 0.3};
    chart->high = (lw_point){log10(high.x) + 0.25, log10(high.y) + 0.3};
}

static const char *source_text(lw_arena *arena, const lw_roofline *chart, const lw_run *run,
                               bool has_measured)
{
    if (!run)
        return lw_format(arena,
                         "Every point is an estimate, since no run of these sources on a GPU is stored. %s",
                         lw_how_to_measure);
    if (!has_measured)
        return "Every point is an estimate. A measured one needs a loop that mostly ran on the GPU, and its "
               "true sizes: run `loopwright profile` with the arguments of the run.";
    return lw_format(
        arena,
        "A measured point is the operations of a mean run, counted in the source, over its kernels' "
        "mean time in run %" G_GINT64_FORMAT ", on %s.%s",
        run->number, run->device,
        g_str_equal(run->device, chart->machine->name)
            ? ""
            : " The roofs are another device's; `loopwright calibrate` measures that one's.");
}

const lw_roofline *lw_roofline_of(lw_arena *arena, const lw_plan *plan, const lw_run *run)
{
    lw_roofline *chart = LW_NEW(arena, lw_roofline);
    chart->machine = lw_machine_of(lw_costs_of(plan));
    chart->title = lw_format(arena, "Roofline of %s", chart->machine->name);
    if (lw_is_for_threads(plan)) {
        LW_PUSH(arena, chart->notes, "The roofline is a GPU's, and this port is for the CPU's threads.");
        return chart;
    }
    bool has_measured = false, assumes = false;
    LW_EACH(estimate, lw_outlook_of(plan)->ranking) {
        const lw_limits *limits =
            chart->points.count < MOST_POINTS ? lw_limits_of(arena, plan, (*estimate)->loop) : NULL;
        if (!has_point(limits))
            continue;
        point made = point_of(arena, limits, run, (char)('a' + chart->points.count));
        LW_PUSH(arena, chart->points, made);
        has_measured |= made.measured > 0;
        assumes |= limits->basis == LW_SIZE_ASSUMED;
    }
    if (!chart->points.count) {
        LW_PUSH(arena, chart->notes,
                "There is nothing to plot, since no loop in the plan both computes and touches memory.");
        return chart;
    }
    choose_ranges(chart);
    LW_PUSH(arena, chart->notes, source_text(arena, chart, run, has_measured));
    if (assumes)
        LW_PUSH(arena, chart->notes, "Some sizes are assumed; `loopwright profile` measures them.");
    LW_PUSH(
        arena, chart->notes,
        "Under the slope, memory sets the most that a kernel can do; under the flat roofs, arithmetic does. "
        "A point far below its roof has another limit. One may pass the slope if its data stay in the cache "
        "or it is blocked in time, or a roof since integer operations count too. Launches and transfers are "
        "left out. [roofline]");
    if (chart->points.count < plan->regions.count)
        LW_PUSH(arena, chart->notes,
                lw_format(arena, "These are the %zu of the plan's %zu loops that gain the most.",
                          chart->points.count, plan->regions.count));
    return chart;
}

/* ---- What both drawings share ---- */

static const char *rate_text(lw_arena *arena, double rate)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    size_t power = 0;
    for (; rate >= 999.5 && power + 1 < G_N_ELEMENTS(prefixes); power++)
        rate /= 1000;
    return lw_format(arena, "%.3g %s", rate, prefixes[power]);
}

static double roof_at(const lw_roofline *chart, double intensity, double flops)
{
    return fmin(intensity * chart->machine->device_bandwidth, flops);
}

/* Each is from 0 to 1, from the top left corner. */
static lw_point place_of(const lw_roofline *chart, double intensity, double rate)
{
    return (lw_point){(log10(intensity) - chart->low.x) / (chart->high.x - chart->low.x),
                      (chart->high.y - log10(rate)) / (chart->high.y - chart->low.y)};
}

static const char *roof_text(lw_arena *arena, const char *name, double rate, const char *unit)
{
    return lw_format(arena, "%s %s%s/s", name, rate_text(arena, rate), unit);
}

enum { COLUMN_COUNT = 6 };
typedef struct {
    const char *cells[COLUMN_COUNT];
} table_row;

static const table_row table_heading = {
    {"", "loop", "op/byte", "estimated", "measured", "limit (estimated)"}};
/* Negative ones are set to the left. */
static const int table_widths[COLUMN_COUNT] = {-1, -SITE_COLUMNS, 7, 10, 10, -20};
static const lw_style table_styles[COLUMN_COUNT] = {LW_STYLE_STRONG, LW_STYLE_PLAIN, LW_STYLE_PLAIN,
                                                    LW_STYLE_ACCENT, LW_STYLE_GOOD,  LW_STYLE_PLAIN};

static table_row row_of(lw_arena *arena, const point *each)
{
    return (table_row){
        {lw_format(arena, "%c", each->letter), lw_fitted_end(arena, each->site, SITE_COLUMNS),
         lw_format(arena, each->intensity < 1000 ? "%.3g" : "%.0f", each->intensity),
         lw_format(arena, "%sop/s", rate_text(arena, each->estimated)),
         each->measured > 0 ? lw_format(arena, "%sop/s", rate_text(arena, each->measured)) : "-",
         each->limit}};
}

/* ---- On a page ---- */

typedef struct {
    lw_arena *arena;
    const lw_roofline *chart;
    lw_canvas *canvas;
    int columns;
} plot;

static lw_cell cell_of(const plot *p, double intensity, double rate)
{
    lw_point place = place_of(p->chart, intensity, rate);
    return (lw_cell){AXIS_COLUMNS + 1 + (int)lround(place.x * (p->columns - 1)),
                     (int)lround(place.y * (ROWS - 1))};
}

static void draw_axes(const plot *p)
{
    const lw_roofline *chart = p->chart;
    lw_canvas_line(p->canvas, (lw_cell){AXIS_COLUMNS, 0}, (lw_cell){AXIS_COLUMNS, ROWS}, LW_STYLE_FAINT);
    lw_canvas_line(p->canvas, (lw_cell){AXIS_COLUMNS, ROWS}, (lw_cell){AXIS_COLUMNS + p->columns, ROWS},
                   LW_STYLE_FAINT);
    for (int power = (int)ceil(chart->low.y); power <= chart->high.y; power++)
        lw_canvas_text(p->canvas, (lw_cell){0, cell_of(p, 1, pow(10, power)).y}, LW_STYLE_FAINT,
                       lw_format(p->arena, "%*s %s", AXIS_COLUMNS - 1, rate_text(p->arena, pow(10, power)),
                                 lw_glyph("┤", "+")));
    for (int power = (int)ceil(chart->low.x); power <= chart->high.x; power++) {
        const char *text = lw_format(p->arena, "%g", pow(10, power));
        int x = cell_of(p, pow(10, power), 1).x, length = lw_text_width(text);
        lw_canvas_text(p->canvas, (lw_cell){x, ROWS}, LW_STYLE_FAINT, lw_glyph("┬", "+"));
        lw_canvas_text(p->canvas,
                       (lw_cell){MIN(x - length / 2, AXIS_COLUMNS + 1 + p->columns - length), ROWS + 1},
                       LW_STYLE_FAINT, text);
    }
}

static void draw_roof(const plot *p, double flops)
{
    static const char *const dots[] = {"⠉", "⠒", "⠤", "⣀"}, *const strokes[] = {"'", "-", "-", "."};
    const lw_roofline *chart = p->chart;
    for (int i = 0; i < p->columns; i++) {
        double intensity = pow(10, chart->low.x + (chart->high.x - chart->low.x) * i / (p->columns - 1));
        double y = place_of(chart, intensity, roof_at(chart, intensity, flops)).y * (ROWS - 1) + 0.5;
        int part = (int)((y - floor(y)) * 4);
        if (y >= 0 && y < ROWS)
            lw_canvas_text(p->canvas, (lw_cell){AXIS_COLUMNS + 1 + i, (int)y}, LW_STYLE_CAUTION,
                           lw_glyph(dots[part], strokes[part]));
    }
}

/* Their names stand in the corner above the slope, which no point reaches. */
static void draw_roofs(const plot *p)
{
    const lw_machine *machine = p->chart->machine;
    draw_roof(p, machine->device_float_flops);
    draw_roof(p, machine->device_double_flops);
    const char *names[] = {roof_text(p->arena, "roofs: float", machine->device_float_flops, "op"),
                           roof_text(p->arena, "      double", machine->device_double_flops, "op"),
                           roof_text(p->arena, "slope: memory", machine->device_bandwidth, "B")};
    for (int i = 0; i < (int)G_N_ELEMENTS(names); i++)
        lw_canvas_text(p->canvas, (lw_cell){AXIS_COLUMNS + 2, i}, LW_STYLE_CAUTION, names[i]);
}

typedef struct {
    lw_cell at;
    bool is_measured;
    const char *letters;
} mark;
typedef LW_VEC(mark) marks;

/* Points of one kind that fall on neighbouring cells share a mark. */
static void add_mark(const plot *p, marks *all, const point *each, bool is_measured)
{
    lw_cell at = cell_of(p, each->intensity, is_measured ? each->measured : each->estimated);
    LW_EACH(known, *all)
        if (known->at.y == at.y && abs(known->at.x - at.x) <= 1 && known->is_measured == is_measured) {
            known->letters = lw_format(p->arena, "%s%c", known->letters, each->letter);
            return;
        }
    LW_PUSH(p->arena, *all, (mark){at, is_measured, lw_format(p->arena, "%c", each->letter)});
}

static const char *mark_glyph(bool is_measured)
{
    return is_measured ? lw_glyph("●", "*") : lw_glyph("○", "O");
}

static lw_style mark_style(bool is_measured)
{
    return is_measured ? LW_STYLE_GOOD : LW_STYLE_ACCENT;
}

/* A mark that would hide another takes the nearest free place on its row. */
static void draw_points(const plot *p)
{
    marks all = {0};
    for (int is_measured = 1; is_measured >= 0; is_measured--)
        LW_EACH(each, p->chart->points)
            if (!is_measured || each->measured > 0)
                add_mark(p, &all, each, is_measured);
    lw_canvas *taken = lw_new_canvas(p->arena, AXIS_COLUMNS + 1 + p->columns, ROWS);
    LW_EACH(each, all) {
        const char *text = lw_format(p->arena, "%s%s", mark_glyph(each->is_measured), each->letters);
        for (int step = 0; step < p->columns; step++) {
            lw_cell at = {each->at.x + (step % 2 ? step / 2 + 1 : -step / 2), each->at.y};
            if (at.x > AXIS_COLUMNS && lw_canvas_is_blank(taken, at, lw_text_width(text))) {
                lw_canvas_text(taken, at, LW_STYLE_PLAIN, text);
                lw_canvas_text(p->canvas, at, mark_style(each->is_measured), text);
                break;
            }
        }
    }
}

static void add_table_line(lw_page *page, table_row row, bool is_heading, int width)
{
    lw_page_line(page, LW_STYLE_PLAIN, "%s", "");
    for (int i = 0; i < COLUMN_COUNT; i++) {
        const char *cell = i + 1 == COLUMN_COUNT ? lw_fitted(page->arena, row.cells[i], width)
                           : table_widths[i] < 0 ? lw_padded(page->arena, row.cells[i], -table_widths[i])
                                                 : row.cells[i];
        width -= abs(table_widths[i]) + 2;
        lw_page_span(page, is_heading ? LW_STYLE_FAINT : table_styles[i], "%s%*s", i ? "  " : "",
                     MAX(table_widths[i], 0), cell);
    }
}

void lw_draw_roofline(lw_page *page, const lw_roofline *chart, int width)
{
    lw_arena *arena = page->arena;
    lw_page_heading(page, chart->title);
    if (chart->points.count) {
        plot p = {arena, chart, lw_new_canvas(arena, width, ROWS + 2), MAX(width - AXIS_COLUMNS - 1, 2)};
        draw_axes(&p);
        draw_roofs(&p);
        draw_points(&p);
        lw_page_canvas(page, p.canvas);
        lw_page_line(page, LW_STYLE_FAINT, "%*s", AXIS_COLUMNS + 1, "");
        lw_page_span(page, mark_style(false), "%s estimated  ", mark_glyph(false));
        lw_page_span(page, mark_style(true), "%s measured  ", mark_glyph(true));
        lw_page_span(page, LW_STYLE_FAINT, "up: op/s  across: op/byte");
        lw_page_gap(page);
        add_table_line(page, table_heading, true, width);
        LW_EACH(each, chart->points)
            add_table_line(page, row_of(arena, each), false, width);
        lw_page_gap(page);
    }
    LW_EACH(note, chart->notes)
        lw_page_say(page, note == chart->notes.items ? LW_STYLE_PLAIN : LW_STYLE_FAINT, "%s", *note);
}

/* ---- As SVG ---- */

static lw_point pixel_of(const lw_roofline *chart, double intensity, double rate)
{
    lw_point place = place_of(chart, intensity, rate);
    return (lw_point){PLOT_LEFT + place.x * PLOT_WIDTH, PLOT_TOP + place.y * PLOT_HEIGHT};
}

static void add_grid(lw_svg *svg, const lw_roofline *chart)
{
    enum { RIGHT = PLOT_LEFT + PLOT_WIDTH, BOTTOM = PLOT_TOP + PLOT_HEIGHT };
    for (int power = (int)ceil(chart->low.y); power <= chart->high.y; power++) {
        double y = pixel_of(chart, 1, pow(10, power)).y;
        lw_svg_line(svg, (lw_point){PLOT_LEFT, y}, (lw_point){RIGHT, y}, lw_svg_grid);
        lw_svg_label(svg, (lw_point){PLOT_LEFT - 6, y}, LW_UP_TO_POINT, LW_STYLE_FAINT,
                     rate_text(svg->arena, pow(10, power)));
    }
    for (int power = (int)ceil(chart->low.x); power <= chart->high.x; power++) {
        double x = pixel_of(chart, pow(10, power), 1).x;
        lw_svg_line(svg, (lw_point){x, PLOT_TOP}, (lw_point){x, BOTTOM}, lw_svg_grid);
        lw_svg_label(svg, (lw_point){x, BOTTOM + 12}, LW_ABOUT_POINT, LW_STYLE_FAINT,
                     lw_format(svg->arena, "%g", pow(10, power)));
    }
    lw_svg_label(svg, (lw_point){0, 3}, LW_FROM_POINT, LW_STYLE_FAINT, "operations a second");
    lw_svg_label(svg, (lw_point){PLOT_LEFT + PLOT_WIDTH / 2.0, BOTTOM + 29}, LW_ABOUT_POINT, LW_STYLE_FAINT,
                 "operations for each byte of memory");
}

static void add_roof(lw_svg *svg, const lw_roofline *chart, const char *name, double flops, double label_drop)
{
    double bandwidth = chart->machine->device_bandwidth;
    double least = fmax(pow(10, chart->low.x), pow(10, chart->low.y) / bandwidth);
    double bend = fmax(flops / bandwidth, least);
    lw_point start = pixel_of(chart, least, roof_at(chart, least, flops)),
             ridge = pixel_of(chart, bend, flops);
    const char *ink = lw_ink_of(LW_STYLE_CAUTION);
    const char *path = lw_format(svg->arena, "M%.1f %.1fL%.1f %.1fH%d", start.x, start.y, ridge.x, ridge.y,
                                 PLOT_LEFT + PLOT_WIDTH);
    lw_svg_add(svg, "<path d=\"%sV%dH%.1fz\" fill=\"#f5b942\" opacity=\".07\"/>", path,
               PLOT_TOP + PLOT_HEIGHT, start.x);
    lw_svg_add(svg, "<path d=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"2\"/>", path, ink);
    lw_svg_label(svg, (lw_point){PLOT_LEFT + PLOT_WIDTH - 6, ridge.y + label_drop}, LW_UP_TO_POINT,
                 LW_STYLE_CAUTION, roof_text(svg->arena, name, flops, "op"));
}

static void add_slope_label(lw_svg *svg, const lw_roofline *chart)
{
    double bandwidth = chart->machine->device_bandwidth,
           intensity = chart->machine->device_float_flops / bandwidth / 2;
    lw_point at = pixel_of(chart, intensity, intensity * bandwidth),
             on = pixel_of(chart, 10 * intensity, 10 * intensity * bandwidth);
    lw_svg_add(svg, "<g transform=\"translate(%.1f %.1f) rotate(%.1f)\">", at.x, at.y,
               atan2(on.y - at.y, on.x - at.x) * 180 / G_PI);
    lw_svg_label(svg, (lw_point){0, -26}, LW_UP_TO_POINT, LW_STYLE_CAUTION,
                 roof_text(svg->arena, "memory", bandwidth, "B"));
    lw_svg_add(svg, "</g>");
}

static void add_dot(lw_svg *svg, lw_point at, bool is_measured)
{
    const char *ink = lw_ink_of(mark_style(is_measured));
    lw_svg_add(svg,
               "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\" fill=\"%s\" stroke=\"%s\" stroke-width=\"1.6\"/>",
               at.x, at.y, is_measured ? RADIUS - 1.0 : RADIUS + 0.5, is_measured ? ink : "none", ink);
}

typedef LW_VEC(lw_point) pixels;

/* The first place on a spiral about the point that is clear of everything so far. */
static lw_point free_place(const pixels *taken, lw_point at)
{
    for (int step = 0;; step++) {
        double angle = step * 3 * G_PI / 4, reach = 13 + floor(step / 8.0) * 9;
        lw_point place = {at.x + reach * cos(angle), at.y + reach * sin(angle)};
        bool is_free = true;
        LW_EACH(other, *taken)
            is_free &= hypot(other->x - place.x, other->y - place.y) >= 12;
        if (is_free)
            return place;
    }
}

static void add_points(lw_svg *svg, const lw_roofline *chart)
{
    pixels taken = {0};
    LW_EACH(each, chart->points) {
        lw_point estimated = pixel_of(chart, each->intensity, each->estimated);
        LW_PUSH(svg->arena, taken, estimated);
        add_dot(svg, estimated, false);
        if (each->measured > 0) {
            lw_point measured = pixel_of(chart, each->intensity, each->measured);
            LW_PUSH(svg->arena, taken, measured);
            lw_svg_line(svg, estimated, measured, "#9aa5b1");
            add_dot(svg, measured, true);
        }
    }
    LW_EACH(each, chart->points) {
        lw_point at = pixel_of(chart, each->intensity, each->measured > 0 ? each->measured : each->estimated);
        lw_point place = free_place(&taken, at);
        LW_PUSH(svg->arena, taken, place);
        if (hypot(place.x - at.x, place.y - at.y) > 14)
            lw_svg_line(svg, at, (lw_point){at.x + (place.x - at.x) * 0.75, at.y + (place.y - at.y) * 0.75},
                        "#9aa5b1");
        lw_svg_label(svg, place, LW_ABOUT_POINT, LW_STYLE_STRONG, lw_format(svg->arena, "%c", each->letter));
    }
    for (int is_measured = 0; is_measured < 2; is_measured++) {
        lw_point at = {PLOT_LEFT + PLOT_WIDTH - 190 + is_measured * 105, PLOT_TOP + PLOT_HEIGHT - 16};
        add_dot(svg, at, is_measured);
        lw_svg_label(svg, (lw_point){at.x + 11, at.y}, LW_FROM_POINT, mark_style(is_measured),
                     is_measured ? "measured" : "estimated");
    }
}

static void add_table_row(lw_svg *svg, table_row row, bool is_heading, double y)
{
    double x = PLOT_LEFT;
    for (int i = 0; i < COLUMN_COUNT; i++) {
        lw_svg_label(svg, (lw_point){x + MAX(table_widths[i], 0) * lw_svg_column, y},
                     table_widths[i] < 0 ? LW_FROM_POINT : LW_UP_TO_POINT,
                     is_heading ? LW_STYLE_FAINT : table_styles[i], row.cells[i]);
        x += (abs(table_widths[i]) + 3) * lw_svg_column;
    }
}

const char *lw_roofline_svg(lw_arena *arena, const lw_roofline *chart)
{
    if (!chart->points.count)
        return NULL;
    lw_svg svg = lw_start_svg(arena);
    add_grid(&svg, chart);
    add_roof(&svg, chart, "float", chart->machine->device_float_flops, -10);
    add_roof(&svg, chart, "double", chart->machine->device_double_flops, 11);
    add_slope_label(&svg, chart);
    add_points(&svg, chart);
    double y = PLOT_TOP + PLOT_HEIGHT + 58;
    add_table_row(&svg, table_heading, true, y);
    LW_EACH(each, chart->points)
        add_table_row(&svg, row_of(arena, each), false, y += TABLE_ROW);
    return lw_finish_svg(&svg, (lw_point){PLOT_LEFT + PLOT_WIDTH + 16, y + 8}, chart->title, &chart->notes);
}
