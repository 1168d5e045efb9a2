/* The held launch's arrays and scalar results, as lists of numbers. Each member of an array of structs is a
 * list of its own. */
#include "held.h"

#include "channel.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const lw_view *views; /* or null, for a cell */
    size_t view_count;
    const lw_cell *cell;
    lw_field field;
} list;

/* False if there are not so many. */
static bool find_list(const lw_held *held, long number, list *found)
{
    for (size_t k = 0, end; k < held->views.count; k = end) {
        const lw_data *data = held->views.items[k].data;
        for (end = k; end < held->views.count && held->views.items[end].data == data;)
            end++;
        long lists = data->field_count ? (long)data->field_count : data->element.kind != LW_BYTES;
        if (number < lists) {
            *found = (list){&held->views.items[k], end - k, NULL,
                            data->field_count ? data->fields[number] : (lw_field){"", 0, 1, data->element}};
            return true;
        }
        number -= lists;
    }
    for (size_t k = 0; k < held->run->cells.count; k++) {
        const lw_cell *cell = held->run->cells.items[k];
        if (cell->is_final || cell->host == &held->run->alarm || cell->element.kind == LW_BYTES || number--)
            continue;
        size_t part = cell->element.step ? cell->element.step : cell->element.size;
        *found = (list){NULL, 0, cell, {"", 0, cell->element.size / part, {cell->element.kind, part, 0}}};
        return true;
    }
    return false;
}

/* The elements, counted from the base, whose field lies within the view. */
static lw_part elements_in(const lw_view *view, const lw_field *field)
{
    long size = (long)view->data->element.size, start = (long)(view->base + field->offset);
    long low = (long)view->range.low - start;
    long high = (long)view->range.high - start - (long)(field->count * field->element.size);
    lw_part part = {low > 0 ? (low + size - 1) / size : low / size,
                    (high < 0 ? high - size + 1 : high) / size + 1};
    return (lw_part){part.first, LW_MAX(part.first, part.end)};
}

static double number_at(const char *bytes, lw_element element)
{
    float narrow;
    double wide;
    uint64_t bits = 0;
    unsigned unused = 64 - 8 * (unsigned)LW_MIN(element.size, sizeof bits);
    if (element.kind == LW_REAL)
        return element.size == sizeof narrow ? *(float *)memcpy(&narrow, bytes, sizeof narrow)
                                             : *(double *)memcpy(&wide, bytes, sizeof wide);
    memcpy(&bits, bytes, LW_MIN(element.size, sizeof bits));
    return element.kind == LW_SIGNED ? (double)((int64_t)(bits << unused) >> unused) : (double)bits;
}

static void answer_array(const list *of)
{
    const lw_data *data = of->views->data;
    lw_part first = elements_in(of->views, &of->field);
    long count = 0, width = first.end - first.first, each = (long)of->field.count;
    for (size_t k = 0; k < of->view_count; k++) {
        lw_part part = elements_in(&of->views[k], &of->field);
        count += part.end - part.first;
        width = part.first == first.first && part.end == first.end ? width : 0;
    }
    bool has_rows = of->view_count > 1;
    if (!has_rows)
        width = each > 1                                  ? 1
                : data->element.step > data->element.size ? (long)(data->element.step / data->element.size)
                                                          : 0;
    const char *use = !lw_is_written_there(data)                    ? "read"
                      : data->use & LW_READ && !of->views->is_unset ? "updated"
                                                                    : "written";
    /* The last four: the index of its first number, a row's length or 0, and the first row and column. */
    lw_answer("array\t%s%s\t%s\t%ld\t%ld\t%ld\t%ld\t%ld", data->name, of->field.name, use, count * each,
              has_rows ? 0 : first.first * each, width * each, has_rows && width ? of->views->row : 0,
              has_rows && width ? first.first * each : 0);
}

void lw_answer_arrays(const lw_held *held)
{
    list each;
    for (long number = 0; find_list(held, number, &each); number++) {
        if (each.cell)
            lw_answer("array\t%s\tresult\t%zu\t0\t0\t0\t0", each.cell->name, each.field.count);
        else
            answer_array(&each);
    }
}

static void write_field(FILE *file, const char *bytes, const lw_field *field)
{
    for (size_t k = 0; k < field->count; k++) {
        double value = number_at(bytes + field->offset + k * field->element.size, field->element);
        fwrite_unlocked(&value, sizeof value, 1, file);
    }
}

/* `image` is null for the host's own memory. */
static void write_list(FILE *file, const lw_held *held, const list *of, const char *image)
{
    if (of->cell)
        write_field(file, image ? image + held->cells_offset + of->cell->offset : of->cell->host, &of->field);
    for (size_t k = 0; k < of->view_count; k++) {
        const lw_view *view = &of->views[k];
        uintptr_t base =
            image ? (uintptr_t)image + view->offset + (view->base - view->range.low) : view->base;
        lw_part part = elements_in(view, &of->field);
        for (long element = part.first; element < part.end; element++)
            write_field(file, (const char *)(base + (uintptr_t)element * view->data->element.size),
                        &of->field);
    }
}

void lw_answer_values(const lw_held *held, long number, const char *when)
{
    list found;
    const char *image = strcmp(when, "before") == 0  ? lw_image_before(held->snapshot)
                        : strcmp(when, "after") == 0 ? lw_image_after(held->snapshot)
                                                     : NULL;
    if (!find_list(held, number, &found)) {
        lw_answer("refused\tthe launch has no such array");
    } else if (found.views && found.views->is_unset && image == lw_image_before(held->snapshot)) {
        lw_answer("refused\tthe loop overwrites it without reading it, so it has no values before");
    } else {
        FILE *file = fopen(lw_session_file("values"), "we");
        if (file)
            write_list(file, held, &found, image);
        if (file && (ferror(file) | fclose(file)) == 0)
            lw_answer("values");
        else
            lw_answer("refused\tits values cannot be written to %s: %s", lw_session_file("values"),
                      strerror(errno));
    }
}
