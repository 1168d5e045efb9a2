/* LW_CHECK: keeps what the kernels wrote on the side, and compares it with what the original loop writes.
 *
 * Integers must be equal. Floating-point numbers may differ by rounding, which is judged against the sizes of
 * the numbers that went into them, since a small result may be a difference of large terms. */
#include "run.h"
#include "transfers.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const lw_run *run;
    double scale;     /* the largest number that the loop saw */
    double magnitude; /* of the terms of its sums */
} judge;

/* ---- Numbers ---- */

static double real_at(const char *bytes, size_t size)
{
    float narrow;
    double wide;
    if (size == sizeof narrow)
        return *(float *)memcpy(&narrow, bytes, sizeof narrow);
    return *(double *)memcpy(&wide, bytes, sizeof wide);
}

static void print_value(char *text, size_t size, const char *bytes, lw_element element)
{
    uint64_t bits = 0;
    unsigned unused = 64 - 8 * (unsigned)LW_MIN(element.size, sizeof bits);
    memcpy(&bits, bytes, LW_MIN(element.size, sizeof bits));
    if (element.kind == LW_REAL)
        snprintf(text, size, "%.*g", element.size == sizeof(float) ? 9 : 17, real_at(bytes, element.size));
    else if (element.kind == LW_SIGNED)
        snprintf(text, size, "%" PRId64, (int64_t)(bits << unused) >> unused);
    else
        snprintf(text, size, element.kind == LW_UNSIGNED ? "%" PRIu64 : "0x%" PRIx64 " (its first bytes)",
                 bits);
}

static long terms_of(const lw_run *run)
{
    return run->product_depth ? run->product_depth : run->trips;
}

static void note_inexact_sum(const judge *by, const char *name, double kernel, double host)
{
    if (by->run->history->has_noted_sum)
        return;
    by->run->history->has_noted_sum = true;
    fprintf(
        stderr,
        "lw: check %s: %s is %.9g on the device and %.9g in the original loop. That is within the rounding "
        "error of the original's own sum of %ld terms, so the check goes on; LW_STRICT=1 keeps the order.\n",
        by->run->history->account->where, name, kernel, host, terms_of(by->run));
}

static bool agree(const judge *by, const char *name, const char *kernel, const char *host, lw_element element)
{
    if (memcmp(kernel, host, element.size) == 0)
        return true;
    if (element.kind != LW_REAL)
        return false;
    double a = real_at(kernel, element.size), b = real_at(host, element.size);
    if (!isfinite(a) || !isfinite(b))
        return isnan(a) && isnan(b);

    bool is_narrow = element.size == sizeof(float);
    double epsilon = is_narrow ? FLT_EPSILON : DBL_EPSILON, size = fmax(fabs(a), fabs(b));
    double tolerance = lw_set.tolerance > 0 ? lw_set.tolerance : is_narrow ? 1e-4 : 1e-9;
    if (fabs(a - b) <= tolerance * size + 16 * epsilon * fmax(by->scale, by->magnitude))
        return true;
    /* A serial sum is no truer than a tree of sums: each addition may be off by half a unit of the total. */
    if (!by->run->reorders || fabs(a - b) > (double)terms_of(by->run) * epsilon * fmax(size, by->magnitude))
        return false;
    note_inexact_sum(by, name, a, b);
    return true;
}

static void report(const judge *by, const char *what, const char *kernel, const char *host,
                   lw_element element)
{
    static char message[1024];
    char values[2][64];
    print_value(values[0], sizeof values[0], kernel, element);
    print_value(values[1], sizeof values[1], host, element);
    snprintf(message, sizeof message,
             "check %s: %s is %s after the kernel but %s after the original loop (run %lu of this loop)",
             by->run->history->account->where, what, values[0], values[1],
             by->run->history->account->device_runs);
    lw_report_difference(message);
}

/* ---- Elements ---- */

typedef void visitor(void *context, const lw_data *data, const lw_field *field, size_t index, uintptr_t at);

/* Calls `visit` for each number in the range, in order. Elements are counted from `base`. */
static void each_number(const lw_data *data, uintptr_t base, lw_interval range, visitor *visit, void *context)
{
    lw_field only = {"", 0, 1, data->element};
    const lw_field *fields = data->field_count ? data->fields : &only;
    size_t size = data->element.size, field_count = LW_MAX(data->field_count, 1);
    if (!size || !lw_length(range))
        return;
    uintptr_t start = base <= range.low ? range.low - (range.low - base) % size
                                        : base - LW_ROUND_UP(base - range.low, size);
    for (; start < range.high; start += size) {
        for (const lw_field *field = fields; field < fields + field_count; field++) {
            for (size_t k = 0; k < field->count; k++) {
                uintptr_t at = start + field->offset + k * field->element.size;
                if (at >= range.low && at + field->element.size <= range.high)
                    visit(context, data, field, k, at);
            }
        }
    }
}

static void widen_scale(void *context, const lw_data *data, const lw_field *field, size_t index, uintptr_t at)
{
    double *scale = context;
    (void)data, (void)index;
    double size = field->element.kind == LW_REAL ? fabs(real_at((const char *)at, field->element.size)) : 0;
    /* Larger ones are sentinels, or memory that nothing has set. */
    if (size > *scale && size < 1e15)
        *scale = size;
}

/* The largest number in the arrays that have this use. */
static double scale_of(const lw_run *run, unsigned use)
{
    double scale = 0;
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *data = run->arrays.items[k];
        if (data->element.kind != LW_REAL && !data->field_count)
            continue;
        for (size_t s = 0; data->use & use && lw_goes_to_device(data) && s < lw_span_count(data); s++) {
            lw_interval range = lw_span_of(data, s).range;
            each_number(data, data->rows ? range.low : data->base, range, widen_scale, &scale);
        }
    }
    return scale;
}

typedef struct {
    const judge *by;
    const lw_side_copy *copy;
} comparison;

static void compare_number(void *context, const lw_data *data, const lw_field *field, size_t index,
                           uintptr_t at)
{
    const comparison *each = context;
    const lw_side_copy *copy = each->copy;
    const char *kernel = copy->bytes + (at - copy->range.low);
    if (agree(each->by, data->name, kernel, (const char *)at, field->element))
        return;

    char what[512], row[48] = "", within[32] = "";
    long element =
        (long)(at - field->offset - index * field->element.size - copy->base) / (long)data->element.size;
    if (data->rows)
        snprintf(row, sizeof row, " of row %ld", copy->row);
    if (field->count > 1)
        snprintf(within, sizeof within, "[%zu]", index);
    snprintf(what, sizeof what, "%s[%ld]%s%s%s", data->name, element, field->name, within, row);
    report(each->by, what, kernel, (const char *)at, field->element);
}

/* ---- The two halves ---- */

static void keep(lw_run *run, lw_allocation *allocation, lw_side_copy copy)
{
    if (!lw_length(copy.range))
        return;
    copy.bytes = lw_zeroed(lw_length(copy.range));
    lw_queue_download(allocation, copy.range, copy.bytes);
    LW_APPEND(run->side_copies, copy);
}

/* Rows with no bounds that share an allocation would each cover all of it, so there the first stands for all.
 */
lw_side_copy lw_checked_part_of_row(const lw_data *data, size_t k, uint64_t visit)
{
    const lw_row *row = &data->rows->rows.items[k];
    if (!lw_row_is_used(data, row) || (!data->has_bounds && row->allocation->visit == visit))
        return (lw_side_copy){0};
    row->allocation->visit = visit;
    lw_interval range = lw_overlap(row->allocation->extent, lw_bounds_from(data, row->base));
    long number = data->slot_stride ? (row->offset - data->slot_offset) / data->slot_stride : (long)k;
    return (lw_side_copy){data, row->base, number, range, NULL};
}

static void keep_rows(lw_run *run, lw_data *data)
{
    uint64_t visit = lw_fresh_number();
    for (size_t k = 0; k < data->rows->rows.count; k++)
        keep(run, data->rows->rows.items[k].allocation, lw_checked_part_of_row(data, k, visit));
}

/* A cell within an array has its result apart, and the array's own copy of it is old. */
static void overlay_cells(const lw_run *run, lw_side_copy *copy)
{
    for (size_t k = 0; k < run->cells.count; k++) {
        const lw_cell *cell = run->cells.items[k];
        lw_interval place = {(uintptr_t)cell->host, (uintptr_t)cell->host + cell->element.size};
        if (lw_encloses(copy->range, place))
            memcpy(copy->bytes + (place.low - copy->range.low), lw_value_of(cell), cell->element.size);
    }
}

void lw_keep_side_copies(lw_run *run)
{
    for (size_t k = 0; k < run->arrays.count; k++) {
        lw_data *data = run->arrays.items[k];
        if (lw_is_written_there(data) && data->rows)
            keep_rows(run, data);
        else if (lw_is_written_there(data) && data->allocation)
            keep(run, data->allocation, (lw_side_copy){data, data->base, 0, data->range, NULL});
    }
    lw_transfer();
    for (size_t k = 0; k < run->side_copies.count; k++)
        overlay_cells(run, &run->side_copies.items[k]);
    run->scale = scale_of(run, LW_READ);
}

void lw_compare_side_copies(lw_run *run)
{
    judge by = {run, fmax(run->scale, scale_of(run, LW_READ)), lw_magnitude_of_terms(run)};
    /* A product's partial sums are about as large as its largest results. */
    if (run->product_depth)
        by.magnitude = fmax(by.magnitude, scale_of(run, LW_WRITE));
    lw_count_check();
    for (size_t k = 0; k < run->cells.count; k++) {
        const lw_cell *cell = run->cells.items[k];
        lw_element part = {cell->element.kind, cell->element.step ? cell->element.step : cell->element.size,
                           0};
        for (size_t at = 0; at < cell->element.size; at += part.size)
            if (!agree(&by, cell->name, lw_value_of(cell) + at, (char *)cell->host + at, part))
                report(&by, cell->name, lw_value_of(cell) + at, (char *)cell->host + at, part);
    }
    for (size_t k = 0; k < run->side_copies.count; k++) {
        const lw_side_copy *copy = &run->side_copies.items[k];
        comparison each = {&by, copy};
        if (memcmp(copy->bytes, (const void *)copy->range.low, lw_length(copy->range)) != 0)
            each_number(copy->data, copy->base, copy->range, compare_number, &each);
        lw_release(copy->bytes);
    }
    run->side_copies.count = 0;
}
