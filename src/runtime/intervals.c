#include "intervals.h"

#include <stdlib.h>
#include <string.h>

static int compare_starts(const void *first, const void *second)
{
    uintptr_t a = ((const lw_interval *)first)->low, b = ((const lw_interval *)second)->low;
    return (a > b) - (a < b);
}

void lw_sort_by_start(lw_interval *intervals, size_t count)
{
    if (count > 1)
        qsort(intervals, count, sizeof *intervals, compare_starts);
}

/* The first item that holds `address` or lies above it. */
static size_t first_from(const lw_intervals *set, uintptr_t address)
{
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (set->items[middle].high <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Puts `count` items, at most one more than it removes, in the place of those from `first` up to `last`. */
static void splice(lw_intervals *set, size_t first, size_t last, const lw_interval *items, size_t count)
{
    size_t after = set->count - last;
    if (first + count > last)
        LW_APPEND(*set, items[0]);
    memmove(set->items + first + count, set->items + last, after * sizeof *items);
    memcpy(set->items + first, items, count * sizeof *items);
    set->count = first + count + after;
}

void lw_include(lw_intervals *set, lw_interval interval)
{
    if (!lw_length(interval))
        return;
    size_t first = first_from(set, interval.low ? interval.low - 1 : 0), last = first;
    for (; last < set->count && set->items[last].low <= interval.high; last++) {
        interval.low = LW_MIN(interval.low, set->items[last].low);
        interval.high = LW_MAX(interval.high, set->items[last].high);
    }
    splice(set, first, last, &interval, 1);
}

bool lw_exclude(lw_intervals *set, lw_interval interval)
{
    size_t first = first_from(set, interval.low), last = first;
    while (last < set->count && set->items[last].low < interval.high)
        last++;
    if (first == last || !lw_length(interval))
        return false;
    lw_interval kept[2];
    size_t count = 0;
    if (set->items[first].low < interval.low)
        kept[count++] = (lw_interval){set->items[first].low, interval.low};
    if (set->items[last - 1].high > interval.high)
        kept[count++] = (lw_interval){interval.high, set->items[last - 1].high};
    splice(set, first, last, kept, count);
    return true;
}

bool lw_next_inside(const lw_intervals *set, lw_interval *rest, lw_interval *found)
{
    size_t first = first_from(set, rest->low);
    if (first == set->count)
        return false;
    *found = lw_overlap(set->items[first], *rest);
    rest->low = found->high;
    return lw_length(*found) > 0;
}

bool lw_next_outside(const lw_intervals *set, lw_interval *rest, lw_interval *found)
{
    size_t next = first_from(set, rest->low);
    *found = *rest;
    if (next < set->count && set->items[next].low <= rest->low)
        found->low = set->items[next++].high;
    if (next < set->count)
        found->high = LW_MIN(found->high, set->items[next].low);
    rest->low = found->high;
    return lw_length(*found) > 0;
}

size_t lw_bytes_inside(const lw_intervals *set, lw_interval interval)
{
    size_t bytes = 0;
    for (lw_interval part; lw_next_inside(set, &interval, &part);)
        bytes += lw_length(part);
    return bytes;
}
