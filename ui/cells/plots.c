#include "ui/cells/plots.h"

#include "ui/charts/svg.h"

#include <math.h>

enum { LEFT = 84, WIDTH = 520, HEIGHT = 280, SIDE = 400, MOST_TILES = 100, SHADES = 64, TICKS = 4, BAR = 16 };
static const char not_finite[] = "#e0245e";

typedef struct {
    double low, high, mean;
    size_t count, unusable; /* NaNs and infinities */
} range;

static range range_of(const lw_cell_array *array)
{
    range r = {INFINITY, -INFINITY, 0, array->rows * MAX(array->columns, 1), 0};
    long double sum = 0;
    for (const double *value = array->values; value < array->values + r.count; value++) {
        if (isfinite(*value)) {
            r.low = fmin(r.low, *value);
            r.high = fmax(r.high, *value);
            sum += *value;
        } else {
            r.unusable++;
        }
    }
    if (r.unusable == r.count)
        r.low = r.high = 0;
    else
        r.mean = (double)(sum / (long double)(r.count - r.unusable));
    return r;
}

/* From 0 to 1. Halves keep the widest range from overflowing. */
static double share(const range *r, double value)
{
    double span = r->high / 2 - r->low / 2;
    return span > 0 ? CLAMP((value / 2 - r->low / 2) / span, 0, 1) : 0.5;
}

static const char *tick_label(lw_arena *arena, const range *r, int tick)
{
    double part = (double)tick / TICKS;
    return lw_format(arena, "%.4g", r->low * (1 - part) + r->high * part);
}

static const char *description(lw_arena *arena, const lw_cell_array *array, const range *r)
{
    const char *size = array->columns ? lw_format(arena, "%zu x %zu", array->rows, array->columns)
                                      : lw_format(arena, "%zu", array->rows);
    if (r->unusable == r->count)
        return lw_format(arena, "%s values, none of which is finite", size);
    return lw_format(arena, "%s values from %.6g to %.6g, with mean %.6g%s", size, r->low, r->high, r->mean,
                     r->unusable ? lw_format(arena, "; %zu are not finite", r->unusable) : "");
}

const char *lw_array_summary(lw_arena *arena, const lw_cell_array *array)
{
    range r = range_of(array);
    return lw_format(arena, "%s: %s", array->title, description(arena, array, &r));
}

/* Where many values share a column, the line runs through the least and the greatest, so that no spike is
 * lost. */
static lw_point draw_line(lw_svg *svg, const lw_cell_array *array, const range *r)
{
    for (int tick = 0; tick <= TICKS; tick++) {
        double y = HEIGHT - (double)HEIGHT * tick / TICKS;
        size_t index = (r->count - 1) * (size_t)tick / TICKS;
        lw_svg_line(svg, (lw_point){LEFT, y}, (lw_point){LEFT + WIDTH, y}, lw_svg_grid);
        lw_svg_label(svg, (lw_point){LEFT - 8, y}, LW_UP_TO_POINT, LW_STYLE_FAINT,
                     tick_label(svg->arena, r, tick));
        lw_svg_label(
            svg, (lw_point){LEFT + WIDTH * (double)index / (double)MAX(r->count - 1, 1), HEIGHT + lw_svg_row},
            LW_ABOUT_POINT, LW_STYLE_FAINT, lw_format(svg->arena, "%zu", index));
    }
    g_autoptr(GString) path = g_string_new(NULL);
    size_t columns = MIN(r->count, WIDTH);
    bool is_joined = false;
    for (size_t column = 0; column < columns; column++) {
        size_t first = column * r->count / columns;
        range part = range_of(
            &(lw_cell_array){NULL, (column + 1) * r->count / columns - first, 0, array->values + first});
        double x = LEFT + WIDTH * (double)column / (double)MAX(columns - 1, 1);
        if (part.unusable)
            lw_svg_line(svg, (lw_point){x, HEIGHT - 6}, (lw_point){x, HEIGHT}, not_finite);
        if (part.unusable < part.count)
            g_string_append_printf(path, "%c%.1f %.1fV%.1f", is_joined ? 'L' : 'M', x,
                                   HEIGHT * (1 - share(r, part.low)), HEIGHT * (1 - share(r, part.high)));
        is_joined = part.unusable < part.count;
    }
    lw_svg_add(svg,
               "<path d=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"2\" stroke-linecap=\"round\" "
               "stroke-linejoin=\"round\"/>",
               path->str, lw_ink_of(LW_STYLE_ACCENT));
    return (lw_point){LEFT + WIDTH + 24, HEIGHT + 2 * lw_svg_row};
}

/* From dark violet through teal to yellow, ever lighter, so that it also reads in grey. */
static const char *colour_of(lw_arena *arena, int shade)
{
    enum { STOPS = 5 };
    static const double stops[STOPS][3] = {
        {68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}};
    if (shade == SHADES)
        return not_finite;
    double place = (double)shade / SHADES * (STOPS - 1);
    int stop = (int)place, parts[3];
    for (int i = 0; i < 3; i++)
        parts[i] = (int)(stops[stop][i] + (stops[stop + 1][i] - stops[stop][i]) * (place - stop));
    return lw_format(arena, "#%02x%02x%02x", parts[0], parts[1], parts[2]);
}

static int shade_of(const lw_cell_array *array, const range *r, size_t row, size_t rows, size_t column,
                    size_t columns)
{
    double sum = 0, count = 0;
    for (size_t i = row * array->rows / rows; i < (row + 1) * array->rows / rows; i++)
        for (size_t j = column * array->columns / columns; j < (column + 1) * array->columns / columns; j++) {
            if (!isfinite(array->values[i * array->columns + j]))
                return SHADES;
            sum += share(r, array->values[i * array->columns + j]);
            count++;
        }
    return MIN((int)(sum / count * SHADES), SHADES - 1);
}

static lw_point draw_map(lw_svg *svg, const lw_cell_array *array, const range *r)
{
    lw_arena *arena = svg->arena;
    size_t rows = MIN(array->rows, MOST_TILES), columns = MIN(array->columns, MOST_TILES);
    double aspect = (double)array->columns / (double)array->rows;
    double width = SIDE * CLAMP(aspect, 0.25, 1), height = SIDE * CLAMP(1 / aspect, 0.25, 1);
    lw_svg paths[SHADES + 1];
    for (int shade = 0; shade <= SHADES; shade++)
        paths[shade] = lw_start_svg(arena);
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0, end; column < columns; column = end) {
            int shade = shade_of(array, r, row, rows, column, columns);
            for (end = column + 1; end < columns && shade_of(array, r, row, rows, end, columns) == shade;)
                end++;
            g_string_append_printf(paths[shade].body, "M%zu %zuH%zuv1H%zuz", column, row, end, column);
        }
    lw_svg_add(svg, "<g transform=\"translate(%d 0) scale(%.4f %.4f)\" shape-rendering=\"crispEdges\">", LEFT,
               width / (double)columns, height / (double)rows);
    for (int shade = 0; shade <= SHADES; shade++)
        if (paths[shade].body->len)
            lw_svg_add(svg, "<path fill=\"%s\" d=\"%s\"/>", colour_of(arena, shade), paths[shade].body->str);
    lw_svg_add(svg, "</g>");
    double bar = LEFT + width + BAR;
    for (int shade = 0; shade < SHADES; shade++)
        lw_svg_add(svg, "<rect x=\"%.1f\" y=\"%.2f\" width=\"%d\" height=\"%.2f\" fill=\"%s\"/>", bar,
                   height * (SHADES - 1 - shade) / SHADES, BAR, height / SHADES + 0.5,
                   colour_of(arena, shade));
    for (int tick = 0; tick <= TICKS; tick++)
        lw_svg_label(svg, (lw_point){bar + BAR + 6, height - height * tick / TICKS}, LW_FROM_POINT,
                     LW_STYLE_FAINT, tick_label(arena, r, tick));
    lw_svg_label(svg, (lw_point){LEFT - 8, 6}, LW_UP_TO_POINT, LW_STYLE_FAINT, "row 0");
    lw_svg_label(svg, (lw_point){LEFT - 8, height - 6}, LW_UP_TO_POINT, LW_STYLE_FAINT,
                 lw_format(arena, "%zu", array->rows - 1));
    lw_svg_label(svg, (lw_point){LEFT, height + lw_svg_row}, LW_FROM_POINT, LW_STYLE_FAINT, "column 0");
    lw_svg_label(svg, (lw_point){LEFT + width, height + lw_svg_row}, LW_UP_TO_POINT, LW_STYLE_FAINT,
                 lw_format(arena, "%zu", array->columns - 1));
    return (lw_point){bar + BAR + LEFT, height + 2 * lw_svg_row};
}

const char *lw_array_svg(lw_arena *arena, const lw_cell_array *array)
{
    range r = range_of(array);
    lw_svg svg = lw_start_svg(arena);
    lw_strings notes = {0};
    LW_PUSH(arena, notes,
            lw_format(arena, "%s%s.", description(arena, array, &r), r.unusable ? " (in red)" : ""));
    if (array->columns && MAX(array->rows, array->columns) > MOST_TILES)
        LW_PUSH(arena, notes, "Each tile has the mean of the values that it covers.");
    return lw_finish_svg(&svg, (array->columns ? draw_map : draw_line)(&svg, array, &r), array->title,
                         &notes);
}
