/* The held launch's arrays, as numbers and as heat maps. */
#include "ui/live/orders.h"

#include "base/error.h"
#include "ui/views/json.h"

#include <math.h>
#include <string.h>

enum { SHOWN_NUMBERS = 10, MOST_NUMBERS = 100000, UNSET_BYTE = 0xF9 };

/* An array's numbers as a table, in which the first stands at `start`. */
typedef struct {
    const lw_live_array *array;
    long width, start; /* the width is 0 if the array has no rows */
    long first_row, first_column;
} layout;

static bool is_unset(double value)
{
    double wide;
    float narrow;
    memset(&wide, UNSET_BYTE, sizeof wide);
    memset(&narrow, UNSET_BYTE, sizeof narrow);
    return value == wide || value == narrow;
}

static bool is_number(double value)
{
    return isfinite(value) && !is_unset(value);
}

static const char *number_text(lw_arena *arena, double value)
{
    return is_unset(value) ? "unset" : lw_format(arena, "%.12g", value);
}

static json_t *number_record(double value)
{
    return is_number(value) ? json_real(value)
                            : json_string(is_unset(value) ? "unset"
                                          : isnan(value)  ? "nan"
                                          : value > 0     ? "inf"
                                                          : "-inf");
}

static double gap_between(double a, double b)
{
    return a == b || (isnan(a) && isnan(b)) ? 0 : is_number(a) && is_number(b) ? fabs(a - b) : INFINITY;
}

/* ---- Names and shapes ---- */

/* The rows of m are called m[]. */
static const char *short_name(lw_arena *arena, const char *name)
{
    GString *text = g_string_new(name);
    g_string_replace(text, "[]", "", 0);
    return lw_arena_adopt(arena, g_string_free(text, false), g_free);
}

/* With no name, the first that the loop writes. */
static const lw_live_array *array_named(lw_arena *arena, const lw_live *live, const char *name,
                                        GError **error)
{
    lw_strings names = {0};
    LW_EACH(array, live->arrays) {
        LW_PUSH(arena, names, short_name(arena, array->name));
        if (name ? g_str_equal(short_name(arena, name), names.items[names.count - 1])
                 : !g_str_equal(array->use, "read"))
            return array;
    }
    lw_fail(error, "the launch has no array %s; it has %s", name ? name : "that it writes",
            names.count ? lw_join(arena, &names, ", ") : "none with numbers");
    return NULL;
}

static long width_in_subscripts(lw_arena *arena, const lw_live *live, const lw_live_array *array)
{
    const char *length = lw_row_length_in(arena, live->request.kernel, array->name);
    bool is_int = false;
    int place = length ? lw_parameter_named(live->request.kernel, length, &is_int) : -1;
    if (place >= 0 && (size_t)place < live->arguments.count)
        return is_int ? live->arguments.items[place].narrow : live->arguments.items[place].wide;
    return length ? g_ascii_strtoll(length, NULL, 10) : 0;
}

static long floor_of(long a, long b)
{
    return (a < 0 ? a - b + 1 : a) / b;
}

static layout layout_of(lw_arena *arena, const lw_live *live, const lw_live_array *array, long given_width)
{
    long width = given_width    ? given_width
                 : array->width ? array->width
                                : width_in_subscripts(arena, live, array);
    if (width < 1 || (!given_width && !array->width && (width < 2 || width >= array->count)))
        return (layout){.array = array, .first_column = array->first};
    long row = floor_of(array->first, width);
    return (layout){array, width, array->first - row * width, array->first_row + row, array->first_column};
}

static const char *index_text(lw_arena *arena, const layout *of, long place)
{
    place += of->start;
    return of->width ? lw_format(arena, "%ld,%ld", of->first_row + place / of->width,
                                 of->first_column + place % of->width)
                     : lw_format(arena, "%ld", of->first_column + place);
}

/* "17" or "2,5" */
static bool parse_index(const layout *of, const char *text, long *place)
{
    gint64 first = 0, second = 0;
    g_auto(GStrv) parts = g_strsplit(text, ",", 2);
    if (!parts[0] || !g_ascii_string_to_signed(parts[0], 10, -(1L << 40), 1L << 40, &first, NULL) ||
        (parts[1] && (!g_ascii_string_to_signed(parts[1], 10, of->first_column,
                                                of->first_column + of->width - 1, &second, NULL) ||
                      labs(first - of->first_row) > of->array->count / of->width + 1)))
        return false;
    *place = parts[1] ? (first - of->first_row) * of->width + second - of->first_column - of->start
                      : first - of->array->first;
    return *place >= 0 && *place < of->array->count;
}

void lw_describe_arrays(lw_reply *reply, const lw_live *live)
{
    lw_arena *arena = reply->page.arena;
    json_t *list = json_array();
    lw_page_line(&reply->page, LW_STYLE_FAINT, "%-16s %-8s %10s  %s", "array", "use", "numbers", "reached");
    LW_EACH(array, live->arrays) {
        layout shape = layout_of(arena, live, array, 0);
        const char *name = short_name(arena, array->name);
        json_array_append_new(list,
                              json_pack("{so ss sI sI}", "name", lw_json_text(name), "use", array->use,
                                        "count", (json_int_t)array->count, "width", (json_int_t)shape.width));
        lw_page_line(&reply->page, LW_STYLE_CODE, "%-16s", name);
        lw_page_span(&reply->page, LW_STYLE_PLAIN, " %-8s %10ld", array->use, array->count);
        if (array->count > 1)
            lw_page_span(&reply->page, LW_STYLE_PLAIN, "  %s to %s", index_text(arena, &shape, 0),
                         index_text(arena, &shape, array->count - 1));
    }
    lw_add_field(reply, "arrays", list);
}

/* ---- Numbers ---- */

enum { BEFORE, AFTER, ORIGINAL, TIMES };
static const char *const time_names[] = {"before", "after", "original"};

static void summarise(lw_reply *reply, const char *when, const double *values, long count)
{
    double least = INFINITY, most = -INFINITY, sum = 0;
    long numbers = 0;
    for (long k = 0; k < count; k++) {
        if (!is_number(values[k]))
            continue;
        least = MIN(least, values[k]);
        most = MAX(most, values[k]);
        sum += values[k];
        numbers++;
    }
    lw_page_say(&reply->page, LW_STYLE_PLAIN, "%s: ", when);
    if (numbers)
        lw_page_span(&reply->page, LW_STYLE_PLAIN, "from %.6g to %.6g, mean %.6g%s", least, most,
                     sum / (double)numbers, numbers < count ? "; " : "");
    if (numbers < count)
        lw_page_span(&reply->page, LW_STYLE_CAUTION, "%ld unset, infinite or NaN", count - numbers);
}

static long place_of_greatest_gap(const double *const values[TIMES], long count)
{
    long place = 0;
    double greatest = 0;
    for (long k = 0; k < count; k++) {
        double gap = gap_between(values[AFTER][k], values[ORIGINAL][k]);
        place = gap > greatest ? k : place;
        greatest = MAX(gap, greatest);
    }
    return place;
}

static void list_numbers(lw_reply *reply, const layout *shape, const double *const values[TIMES], long first,
                         long end)
{
    lw_page *page = &reply->page;
    lw_page_line(page, LW_STYLE_FAINT, "%-12s", "index");
    for (int when = 0; when < TIMES; when++) {
        json_t *list = values[when] ? json_array() : json_null();
        for (long k = first; values[when] && k < end; k++)
            json_array_append_new(list, number_record(values[when][k]));
        lw_add_field(reply, time_names[when], list);
        if (values[when])
            lw_page_span(page, LW_STYLE_FAINT, " %19s", time_names[when]);
    }
    for (long k = first; k < end; k++) {
        lw_page_line(page, LW_STYLE_PLAIN, "%-12s", index_text(page->arena, shape, k));
        for (int when = 0; when < TIMES; when++)
            if (values[when])
                lw_page_span(page, LW_STYLE_PLAIN, " %19s", number_text(page->arena, values[when][k]));
        if (values[AFTER] && gap_between(values[AFTER][k], values[ORIGINAL][k]) > 0)
            lw_page_span(page, LW_STYLE_CAUTION, " *");
    }
    lw_add_field(reply, "first", json_string(index_text(page->arena, shape, first)));
}

bool lw_show_numbers(lw_reply *reply, lw_live *live, char **words, GError **error)
{
    lw_arena *arena = reply->page.arena;
    const lw_live_array *array = array_named(arena, live, words[0], error);
    if (!array)
        return false;
    layout shape = layout_of(arena, live, array, 0);
    const char *index = words[0] ? words[1] : NULL, *amount = index ? words[2] : NULL;
    long first = 0;
    gint64 count = SHOWN_NUMBERS;
    if (index && !parse_index(&shape, index, &first))
        return lw_fail(error, "the kernel reaches %s from %s to %s, and `%s` is not an index between them",
                       array->name, index_text(arena, &shape, 0), index_text(arena, &shape, array->count - 1),
                       index);
    if (amount && !g_ascii_string_to_signed(amount, 10, 1, MOST_NUMBERS, &count, NULL))
        return lw_fail(error, "give a count from 1 to %d, and not `%s`", MOST_NUMBERS, amount);

    const double *values[TIMES] = {[ORIGINAL] = lw_live_values(arena, live, array, "original", error)};
    if (!values[ORIGINAL])
        return false;
    values[BEFORE] = lw_live_values(arena, live, array, "before", NULL);
    values[AFTER] = lw_live_values(arena, live, array, "after", NULL);
    if (!index && values[AFTER] && live->current->outcome == LW_DIFFERS)
        first = MAX(place_of_greatest_gap(values, array->count) - 2, 0);
    lw_add_field(reply, "array", lw_json_text(short_name(arena, array->name)));
    lw_page_say(&reply->page, LW_STYLE_HEADING, "%s at launch %ld, with attempt %d",
                short_name(arena, array->name), live->launch, live->current->number);
    list_numbers(reply, &shape, values, first, MIN(first + count, array->count));
    for (int when = 0; when < TIMES && array->count > 1; when++)
        if (values[when])
            summarise(reply, time_names[when], values[when], array->count);
    return true;
}

/* ---- Heat maps ---- */

/* The glyphs grow denser too, so that the map reads without colour. */
static const struct {
    const char *unicode, *ascii;
    lw_style style;
} shades[] = {
    {"·", ".", LW_STYLE_FAINT},   {"░", ":", LW_STYLE_ACCENT},  {"░", "-", LW_STYLE_CODE},
    {"▒", "=", LW_STYLE_CODE},    {"▒", "+", LW_STYLE_GOOD},    {"▓", "*", LW_STYLE_GOOD},
    {"▓", "#", LW_STYLE_CAUTION}, {"█", "%", LW_STYLE_CAUTION}, {"█", "@", LW_STYLE_BAD},
};
enum { SHADES = G_N_ELEMENTS(shades), LABEL_WIDTH = 8 };

typedef struct {
    double value; /* the mean of its numbers, or of differences the greatest; NaN if one is no number */
    long count;
} cell;

typedef struct {
    layout shape;
    long table_rows;
    int columns, rows, stretch; /* of cells; and the characters that each takes */
    cell *cells;
    double least, most;
    bool shows_gaps;
} heat_map;

/* A character is about twice as high as it is wide. */
static heat_map plan_map(lw_arena *arena, const lw_desk *desk, layout shape)
{
    int room = MAX(desk->columns - LABEL_WIDTH - 1, 8), height = MAX(desk->rows, 4);
    if (!shape.width) {
        long width = MIN((long)ceil(sqrt((double)shape.array->count)), shape.array->count);
        shape.width = MAX(width, 1);
    }
    heat_map map = {.shape = shape, .table_rows = (shape.start + shape.array->count - 1) / shape.width + 1};
    map.rows = (int)MIN(map.table_rows, height);
    double wanted = 2.0 * map.rows * (double)shape.width / (double)map.table_rows;
    map.columns = (int)MIN(MIN(shape.width, room), MAX((long)wanted, 16));
    map.stretch = 2 * map.columns <= MIN(room, wanted) ? 2 : 1;
    map.cells = LW_NEW_ARRAY(arena, cell, (size_t)map.rows * (size_t)map.columns);
    return map;
}

/* `others` is null, or what to take the differences from. */
static void fill_map(heat_map *map, const double *values, const double *others)
{
    for (long k = 0; k < map->shape.array->count; k++) {
        long place = map->shape.start + k, row = place / map->shape.width * map->rows / map->table_rows;
        cell *each =
            &map->cells[row * map->columns + place % map->shape.width * map->columns / map->shape.width];
        double value = others ? gap_between(values[k], others[k]) : values[k];
        each->count++;
        if (!is_number(value) || isnan(each->value))
            each->value = NAN;
        else
            each->value =
                others ? MAX(each->value, value) : each->value + (value - each->value) / (double)each->count;
    }
    map->least = others ? 0 : INFINITY;
    map->most = others ? 0 : -INFINITY;
    for (const cell *each = map->cells; each < map->cells + (long)map->rows * map->columns; each++) {
        map->least = each->count ? fmin(map->least, each->value) : map->least;
        map->most = each->count ? fmax(map->most, each->value) : map->most;
    }
}

static void draw_cell(lw_page *page, const heat_map *map, cell each)
{
    /* Among differences only 0 gets the first shade, so that the smallest shows. */
    double share = map->most > map->least ? (each.value - map->least) / (map->most - map->least) : 0;
    int shade = isnan(share)
                    ? 0
                    : (int)CLAMP(ceil(share * (SHADES - 1) - (map->shows_gaps ? 0 : 0.5)), 0, SHADES - 1);
    for (int k = 0; k < map->stretch; k++) {
        if (!each.count || isnan(each.value))
            lw_page_span(page, LW_STYLE_DOUBT, each.count ? "?" : " ");
        else
            lw_page_span(page, shades[shade].style, "%s",
                         lw_glyph(shades[shade].unicode, shades[shade].ascii));
    }
}

static void draw_map(lw_reply *reply, const heat_map *map, bool has_rows)
{
    lw_page *page = &reply->page;
    json_t *rows = json_array();
    bool has_doubts = false;
    for (long row = 0; row < map->rows; row++) {
        long first = (row * map->table_rows + map->rows - 1) / map->rows;
        json_t *cells = json_array();
        lw_page_line(page, LW_STYLE_FAINT, "%*ld ", LABEL_WIDTH,
                     has_rows ? map->shape.first_row + first
                              : map->shape.first_column + first * map->shape.width);
        for (int column = 0; column < map->columns; column++) {
            cell each = map->cells[row * map->columns + column];
            has_doubts |= isnan(each.value);
            draw_cell(page, map, each);
            json_array_append_new(cells, each.count ? number_record(each.value) : json_null());
        }
        json_array_append_new(rows, cells);
    }
    lw_add_field(reply, "cells", rows);
    lw_page_line(page, LW_STYLE_PLAIN, "%*s ", LABEL_WIDTH, "");
    if (map->least <= map->most) {
        lw_page_span(page, LW_STYLE_PLAIN, "%.4g ", map->least);
        for (int k = 0; k < SHADES; k++)
            lw_page_span(page, shades[k].style, "%s", lw_glyph(shades[k].unicode, shades[k].ascii));
        lw_page_span(page, LW_STYLE_PLAIN, " %.4g  ", map->most);
    }
    if (has_doubts)
        lw_page_span(page, LW_STYLE_DOUBT, "? unset, infinite or NaN");
}

bool lw_show_heat_map(lw_reply *reply, const lw_desk *desk, char **words, GError **error)
{
    static const char *const views[] = {"before", "after", "original", "difference", NULL};
    lw_arena *arena = reply->page.arena;
    lw_live *live = desk->live;
    const lw_live_array *array = array_named(arena, live, words[0], error);
    const char *view = live->has_results ? "after" : "original";
    gint64 width = 0;
    for (char **word = words[0] ? words + 1 : words; array && *word; word++) {
        if (g_strv_contains(views, *word))
            view = *word;
        else if (!g_ascii_string_to_signed(*word, 10, 1, G_MAXINT, &width, NULL))
            return lw_fail(error, "`%s` is not before, after, original, difference or the length of a row",
                           *word);
    }
    bool shows_gaps = g_str_equal(view, "difference");
    const double *values =
        array ? lw_live_values(arena, live, array, shows_gaps ? "after" : view, error) : NULL;
    const double *others =
        values && shows_gaps ? lw_live_values(arena, live, array, "original", error) : NULL;
    if (!values || (shows_gaps && !others))
        return false;

    layout shape = layout_of(arena, live, array, width);
    heat_map map = plan_map(arena, desk, shape);
    map.shows_gaps = shows_gaps;
    fill_map(&map, values, others);
    json_object_update_new(reply->record,
                           json_pack("{so ss sI}", "array", lw_json_text(short_name(arena, array->name)),
                                     "view", view, "width", (json_int_t)map.shape.width));
    lw_page_say(&reply->page, LW_STYLE_HEADING, "%s, %s: %ld %s of %ld", short_name(arena, array->name),
                shows_gaps ? "its greatest differences" : view, map.table_rows,
                shape.width ? "rows" : "stretches", map.shape.width);
    draw_map(reply, &map, shape.width > 0);
    return true;
}
