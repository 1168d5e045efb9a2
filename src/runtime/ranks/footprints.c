#include "footprints.h"

#include "hooks.h"
#include "residency.h"
#include "world.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INTERVALS = 1 << 20 }; /* of one access, beyond which its gaps are taken in */

/* Offsets may be negative, and the ends of an interval are not. */
static const uintptr_t origin = (uintptr_t)1 << 62;

/* One dimension within a box. */
typedef struct {
    const lw_dimension *dimension;
    long first, count;
    long stride; /* never negative; of a curve, a typical one */
} walk;

static lw_interval moved(lw_interval interval, lw_offsets by)
{
    return (lw_interval){interval.low + (uintptr_t)by.least, interval.high + (uintptr_t)by.most};
}

static lw_offsets offsets_at(const lw_dimension *dimension, long nth)
{
    if (dimension->curve)
        return dimension->curve(dimension->closure, nth);
    return (lw_offsets){nth * dimension->step, nth * dimension->step};
}

static lw_offsets spanning(lw_offsets a, lw_offsets b)
{
    return (lw_offsets){LW_MIN(a.least, b.least), LW_MAX(a.most, b.most)};
}

static walk walk_of(const lw_dimension *dimension, const lw_box *box)
{
    long middle = (dimension->trips - 1) / 2;
    walk found = {dimension, 0, dimension->trips, 0};
    if (dimension->trips > 1)
        found.stride = labs(offsets_at(dimension, middle + 1).least - offsets_at(dimension, middle).least);
    if (dimension->axis != LW_UNSHARED) {
        found.first = box->first[dimension->axis];
        found.count = box->count[dimension->axis];
    }
    return found;
}

static void heap_moved(lw_intervals *all, const lw_intervals *set, lw_offsets by)
{
    for (size_t k = 0; k < set->count; k++)
        lw_heap_onto(all, moved(set->items[k], by));
}

/* Moves the set along the walk. If it `fills_gaps`, a stretch of even steps counts as one. */
static void sweep(lw_intervals *set, const walk *along, bool fills_gaps)
{
    lw_intervals all = {0};
    long last = along->first + along->count - 1;
    fills_gaps |= (double)set->count * (double)along->count > MOST_INTERVALS;
    lw_offsets stretch = {0, -1};
    if (fills_gaps && !along->dimension->curve && along->count > 0)
        stretch = spanning(offsets_at(along->dimension, along->first), offsets_at(along->dimension, last));
    for (long nth = along->first; (!fills_gaps || along->dimension->curve) && nth <= last; nth++) {
        lw_offsets here = offsets_at(along->dimension, nth);
        bool is_open = stretch.least <= stretch.most;
        if (here.least > here.most)
            continue;
        if (is_open && fills_gaps && here.least - stretch.most <= along->stride &&
            stretch.least - here.most <= along->stride) {
            stretch = spanning(stretch, here);
            continue;
        }
        if (is_open)
            heap_moved(&all, set, stretch);
        stretch = here;
    }
    if (stretch.least <= stretch.most)
        heap_moved(&all, set, stretch);
    lw_tidy_set(&all);
    lw_clear_set(set);
    *set = all;
}

static int compare_strides(const void *first, const void *second)
{
    long a = ((const walk *)first)->stride, b = ((const walk *)second)->stride;
    return (a > b) - (a < b);
}

/* No other rank's bytes lie in the gaps that the finest cut axis, or anything finer, leaves. */
static void follow_dimensions(lw_intervals *set, const lw_pattern *pattern, const lw_cuts *cuts,
                              const lw_box *box)
{
    walk walks[LW_MOST_DIMENSIONS];
    long finest_cut = LONG_MAX;
    for (int k = 0; k < pattern->count; k++) {
        int axis = pattern->dimensions[k].axis;
        walks[k] = walk_of(&pattern->dimensions[k], box);
        if (axis != LW_UNSHARED && cuts->parts[axis] > 1)
            finest_cut = LW_MIN(finest_cut, walks[k].stride);
    }
    qsort(walks, (size_t)pattern->count, sizeof *walks, compare_strides);
    lw_heap_onto(set, (lw_interval){origin + (uintptr_t)pattern->low, origin + (uintptr_t)pattern->high});
    for (int k = 0; k < pattern->count; k++)
        sweep(set, &walks[k], walks[k].stride <= finest_cut);
}

static long index_at(uintptr_t address, lw_element element)
{
    int shift = 8 * (int)(sizeof(long) - element.size);
    unsigned long bits = 0;
    memcpy(&bits, (const void *)address, element.size);
    return element.kind == LW_SIGNED ? (long)(bits << shift) >> shift : (long)bits;
}

/* A list that is the same everywhere is left alone, since it may be in memory that cannot be written. */
void lw_agree_on_indices(const lw_patterns *patterns)
{
    for (const lw_pattern *each = patterns->items; each < patterns->items + patterns->count; each++) {
        if (!each->indices)
            continue;
        lw_interval range = each->indices->range;
        lw_touch_range(range, LW_READS);
        uint64_t hash = lw_hash_of(range), extremes[] = {hash, ~hash};
        lw_combine_all(extremes, 2, MPI_UINT64_T, MPI_BOR);
        if (extremes[0] & extremes[1])
            lw_broadcast((void *)range.low, lw_length(range), 0);
    }
}

static void follow_indices(lw_intervals *set, const lw_pattern *pattern, const lw_intervals *read)
{
    const lw_data *indices = pattern->indices;
    size_t size = indices->element.size, tidy_count = 0;
    LW_SET(addresses);
    lw_add_addresses(&addresses, indices, read);
    for (const lw_interval *each = addresses.items; each < addresses.items + addresses.count; each++)
        for (uintptr_t at = each->low; at + size <= each->high; at += size) {
            long index = index_at(at, indices->element), offset = 0;
            if (__builtin_mul_overflow(index, pattern->scale, &offset) || labs(offset / 2) > (long)origin / 4)
                continue;
            lw_heap_onto(set, moved((lw_interval){origin, origin},
                                    (lw_offsets){offset + pattern->low, offset + pattern->high}));
            if (set->count > 2 * tidy_count + MOST_INTERVALS) {
                lw_tidy_set(set);
                tidy_count = set->count;
            }
        }
    lw_tidy_set(set);
}

static size_t place_of(const lw_run *run, const lw_data *data)
{
    size_t place = 0;
    while (run->arrays.items[place] != data)
        place++;
    return place;
}

static bool is_described(const lw_patterns *patterns, const lw_data *data)
{
    for (size_t k = 0; k < patterns->count; k++)
        if (patterns->items[k].data == data)
            return true;
    return false;
}

void lw_find_footprints(const lw_run *run, const lw_patterns *patterns, const lw_cuts *cuts,
                        const lw_box *box, lw_footprint *found)
{
    if (lw_is_empty_box(box))
        return;
    for (size_t k = 0; k < run->arrays.count; k++)
        if (run->arrays.items[k]->use & LW_READ && !is_described(patterns, run->arrays.items[k]))
            lw_heap_onto(&found[k].touched, (lw_interval){origin / 2, origin + origin / 2});
    /* An array of indices is itself read by dimensions alone, so those come first. */
    for (int has_indices = 0; has_indices < 2; has_indices++)
        for (const lw_pattern *each = patterns->items; each < patterns->items + patterns->count; each++) {
            LW_SET(bytes);
            if (has_indices != (each->indices != NULL))
                continue;
            if (has_indices)
                follow_indices(&bytes, each, &found[place_of(run, each->indices)].touched);
            else
                follow_dimensions(&bytes, each, cuts, box);
            lw_footprint *own = &found[place_of(run, each->data)];
            lw_unite(&own->touched, &bytes);
            if (each->use & LW_WRITE)
                lw_unite(&own->written, &bytes);
        }
}

void lw_add_addresses(lw_intervals *addresses, const lw_data *data, const lw_intervals *offsets)
{
    uintptr_t shift = origin - data->base;
    LW_SET(within);
    lw_interval rest = {data->range.low + shift, data->range.high + shift};
    for (lw_interval part; lw_next_inside(offsets, &rest, &part);)
        lw_heap_onto(&within, (lw_interval){part.low - shift, part.high - shift});
    lw_unite(addresses, &within);
}
