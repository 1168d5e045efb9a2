/* Compares an attempt's results with the original loop's. This file takes the place of shadow.c, and holds
 * it, so that an attempt is judged by the very rules of LW_CHECK. */
#include "shadow.c" /* NOLINT(bugprone-suspicious-include) */

#include "channel.h"
#include "held.h"

#include <stdlib.h>

typedef struct {
    judge by;
    const lw_view *view;
    const char *bytes; /* the attempt's, for the view's range */
    size_t compared, differing;
    char first[1024];
} tally;

void lw_note_scale(lw_run *run, bool is_first)
{
    run->scale = fmax(is_first ? 0 : run->scale, scale_of(run, LW_READ));
    run->history->has_noted_sum = true;
}

static void name_element(char *text, size_t size, const lw_view *view, long element, const char *part)
{
    const char *name = view->data->name, *gap = strstr(name, "[]");
    if (view->data->rows && gap && !strstr(gap + 1, "[]"))
        snprintf(text, size, "%.*s[%ld]%s[%ld]%s", (int)(gap - name), name, view->row, gap + 2, element,
                 part);
    else
        snprintf(text, size, "%s[%ld]%s", name, element, part);
}

static void describe(tally *t, const char *what, const char *kernel, const char *host, lw_element element)
{
    char values[2][64];
    size_t unset = 0;
    while (unset < element.size && (unsigned char)kernel[unset] == LW_UNSET)
        unset++;
    print_value(values[0], sizeof values[0], kernel, element);
    print_value(values[1], sizeof values[1], host, element);
    snprintf(t->first, sizeof t->first, "%s is %s after the kernel but %s after the original loop", what,
             unset == element.size && unset > 1 ? "unset" : values[0], values[1]);
}

/* ---- What the loop writes ---- */

static void tally_number(void *context, const lw_data *data, const lw_field *field, size_t index,
                         uintptr_t at)
{
    tally *t = context;
    const char *kernel = t->bytes + (at - t->view->range.low);
    t->compared++;
    if (agree(&t->by, data->name, kernel, (const char *)at, field->element) || t->differing++)
        return;
    char what[512], part[256];
    uintptr_t start = at - field->offset - index * field->element.size;
    snprintf(part, sizeof part, field->count > 1 ? "%s[%zu]" : "%s", field->name, index);
    name_element(what, sizeof what, t->view, (long)(start - t->view->base) / (long)data->element.size, part);
    describe(t, what, kernel, (const char *)at, field->element);
}

/* A short cut past the reals that are equal but for their last bits, which is nearly all of them. */
#define LAST_BITS_DIFFER(type, epsilon)                                                                      \
    for (size_t k = 0; k < size; k += sizeof(type)) {                                                        \
        type a, b;                                                                                           \
        memcpy(&a, kernel + k, sizeof a);                                                                    \
        memcpy(&b, host + k, sizeof b);                                                                      \
        if (!(fabs((double)a - b) <= 16 * (epsilon)*scale))                                                  \
            return false;                                                                                    \
    }

static bool are_close(const lw_data *data, const char *kernel, const char *host, size_t size, double scale)
{
    if (memcmp(kernel, host, size) == 0)
        return true;
    if (data->element.kind != LW_REAL)
        return false;
    if (data->element.size == sizeof(float)) {
        LAST_BITS_DIFFER(float, FLT_EPSILON)
    } else {
        LAST_BITS_DIFFER(double, DBL_EPSILON)
    }
    return true;
}

static void tally_view(tally *t, const lw_view *view, char *bytes)
{
    enum { STRETCH = 512 };
    const lw_data *data = view->data;
    size_t size = data->element.size;
    t->view = view;
    t->bytes = bytes;
    overlay_cells(t->by.run, &(lw_side_copy){data, view->base, view->row, view->range, bytes});
    if (data->field_count || !size || (long)(view->range.low - view->base) % (long)size) {
        each_number(data, view->base, view->range, tally_number, t);
        return;
    }
    for (uintptr_t low = view->range.low; low < view->range.high; low += STRETCH * size) {
        size_t count = LW_MIN((view->range.high - low) / size, STRETCH);
        if (are_close(data, bytes + (low - view->range.low), (const char *)low, count * size, t->by.scale))
            t->compared += count;
        else
            each_number(data, view->base, (lw_interval){low, low + count * size}, tally_number, t);
    }
}

static void tally_cell(tally *t, const lw_cell *cell)
{
    lw_element part = {cell->element.kind, cell->element.step ? cell->element.step : cell->element.size, 0};
    for (size_t at = 0; !cell->is_final && at < cell->element.size; at += part.size) {
        const char *kernel = lw_value_of(cell) + at, *host = (const char *)cell->host + at;
        t->compared++;
        if (agree(&t->by, cell->name, kernel, host, part) || t->differing++)
            continue;
        if (cell->host == &t->by.run->alarm)
            snprintf(t->first, sizeof t->first,
                     "the kernel raises an alarm, so its results would be dropped");
        else
            describe(t, cell->name, kernel, host, part);
    }
}

/* ---- What it does not ---- */

static void describe_stray(tally *t, const lw_held *held, size_t offset)
{
    const lw_view *nearest = NULL;
    size_t least = SIZE_MAX;
    for (const lw_view *view = held->views.items; view < held->views.items + held->views.count; view++) {
        size_t end = view->offset + lw_length(view->range);
        size_t distance = offset < view->offset ? view->offset - offset : offset < end ? 0 : offset - end + 1;
        if (offset < view->around.low || offset >= view->around.high)
            distance += held->snapshot->image_size;
        if (distance < least) {
            least = distance;
            nearest = view;
        }
    }
    char what[512] = "memory";
    if (nearest) {
        long from_base = (long)(offset - nearest->offset + nearest->range.low - nearest->base);
        long size = (long)LW_MAX(nearest->data->element.size, 1);
        name_element(what, sizeof what, nearest, (from_base < 0 ? from_base - size + 1 : from_base) / size,
                     "");
    }
    snprintf(t->first, sizeof t->first, "the kernel stores to %s, which the original loop does not", what);
}

static bool find_stray(const lw_held *held, size_t *offset)
{
    const char *before = lw_image_before(held->snapshot), *after = lw_image_after(held->snapshot);
    lw_interval rest = {0, held->snapshot->image_size}, part;
    while (lw_next_outside(&held->writable, &rest, &part)) {
        if (memcmp(before + part.low, after + part.low, lw_length(part)) == 0)
            continue;
        for (*offset = part.low; before[*offset] == after[*offset];)
            ++*offset;
        return true;
    }
    for (size_t k = 0; k < held->slots.count; k++) {
        *offset = held->slots.items[k].offset;
        if (memcmp(before + *offset, after + *offset, sizeof(uintptr_t)) != 0)
            return true;
    }
    return false;
}

/* ---- The whole ---- */

/* It leaves the second image as the host would have it. `differs` is null, or has a place for each view. */
static tally tally_results(lw_held *held, bool *differs)
{
    lw_run *run = held->run;
    char *after = lw_image_after(held->snapshot);
    for (size_t k = 0; k < held->slots.count; k++)
        memcpy(after + held->slots.items[k].offset, &held->slots.items[k].host, sizeof(uintptr_t));
    if (run->cell_bytes.count)
        memcpy(run->cell_bytes.items, after + held->cells_offset, run->cell_bytes.count);

    /* Terms that overflow would excuse any sum. */
    double magnitude = lw_magnitude_of_terms(run);
    tally t = {.by = {run, run->scale, isfinite(magnitude) ? magnitude : 0}};
    for (size_t k = 0; k < run->cells.count; k++)
        tally_cell(&t, run->cells.items[k]);
    for (size_t k = 0; k < held->views.count; k++) {
        const lw_view *view = &held->views.items[k];
        size_t earlier = t.differing;
        if (lw_is_written_there(view->data))
            tally_view(&t, view, after + view->offset);
        if (differs)
            differs[k] = t.differing > earlier;
    }
    return t;
}

bool lw_answer_unchanged(lw_held *held)
{
    const lw_view *views = held->views.items;
    bool *differs = calloc(held->views.count + 1, sizeof *differs);
    memcpy(lw_image_after(held->snapshot), lw_image_before(held->snapshot), held->snapshot->image_size);
    bool is_idle = !tally_results(held, differs).differing;
    /* The rows of a table are views that follow each other. */
    for (size_t k = 0; differs && k < held->views.count; k++)
        if (k + 1 < held->views.count && views[k + 1].data == views[k].data)
            differs[k + 1] |= differs[k];
        else if (!differs[k] && lw_is_written_there(views[k].data))
            lw_answer("unchanged\t%s", views[k].data->name);
    free(differs);
    return is_idle;
}

void lw_answer_comparison(lw_held *held)
{
    size_t stray = 0;
    bool strays = find_stray(held, &stray);
    tally t = tally_results(held, NULL);
    if (strays && !t.differing)
        describe_stray(&t, held, stray);
    lw_answer("%s\t%zu\t%zu\t%s", t.differing || strays ? "differs" : "same", t.compared, t.differing,
              t.first);
}
