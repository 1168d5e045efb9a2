#include "sets.h"

void lw_clear_set(lw_intervals *set)
{
    lw_release(set->items);
    *set = (lw_intervals){0};
}

lw_intervals lw_set_of(lw_interval *interval)
{
    return (lw_intervals){interval, lw_length(*interval) > 0, 0};
}

void lw_heap_onto(lw_intervals *set, lw_interval interval)
{
    lw_interval *last = set->count ? &set->items[set->count - 1] : NULL;
    if (!lw_length(interval))
        return;
    if (last && last->low <= interval.low && interval.low <= last->high)
        last->high = LW_MAX(last->high, interval.high);
    else
        LW_APPEND(*set, interval);
}

void lw_tidy_set(lw_intervals *set)
{
    size_t count = set->count;
    lw_sort_by_start(set->items, count);
    set->count = 0;
    for (size_t k = 0; k < count; k++)
        lw_heap_onto(set, set->items[k]);
}

static void replace(lw_intervals *set, lw_intervals with)
{
    lw_release(set->items);
    *set = with;
}

void lw_unite(lw_intervals *set, const lw_intervals *other)
{
    lw_intervals both = {0};
    if (!other->count)
        return;
    for (size_t a = 0, b = 0; a < set->count || b < other->count;) {
        bool is_own = b == other->count || (a < set->count && set->items[a].low < other->items[b].low);
        lw_heap_onto(&both, is_own ? set->items[a++] : other->items[b++]);
    }
    replace(set, both);
}

void lw_subtract(lw_intervals *set, const lw_intervals *other)
{
    lw_intervals left = {0};
    if (!lw_length(lw_overlap(lw_hull_of(set), lw_hull_of(other))))
        return;
    for (size_t k = 0; k < set->count; k++)
        for (lw_interval rest = set->items[k], part; lw_next_outside(other, &rest, &part);)
            lw_heap_onto(&left, part);
    replace(set, left);
}

void lw_intersect(lw_intervals *common, const lw_intervals *a, const lw_intervals *b)
{
    common->count = 0;
    for (size_t k = 0; k < a->count; k++)
        for (lw_interval rest = a->items[k], part; lw_next_inside(b, &rest, &part);)
            lw_heap_onto(common, part);
}

size_t lw_bytes_in(const lw_intervals *set)
{
    size_t bytes = 0;
    for (size_t k = 0; k < set->count; k++)
        bytes += lw_length(set->items[k]);
    return bytes;
}

lw_interval lw_hull_of(const lw_intervals *set)
{
    return set->count ? (lw_interval){set->items[0].low, set->items[set->count - 1].high} : (lw_interval){0};
}
