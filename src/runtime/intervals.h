/* Sets of addresses. */
#ifndef LW_INTERVALS_H
#define LW_INTERVALS_H

#include "support.h"

/* `high` is excluded. */
typedef struct {
    uintptr_t low, high;
} lw_interval;

/* In order, none empty, and no two touching. */
typedef LW_LIST(lw_interval) lw_intervals;

static inline size_t lw_length(lw_interval interval)
{
    return interval.low < interval.high ? interval.high - interval.low : 0;
}

static inline lw_interval lw_overlap(lw_interval a, lw_interval b)
{
    return (lw_interval){LW_MAX(a.low, b.low), LW_MIN(a.high, b.high)};
}

static inline bool lw_encloses(lw_interval outer, lw_interval inner)
{
    return outer.low <= inner.low && inner.high <= outer.high;
}

void lw_sort_by_start(lw_interval *intervals, size_t count);

void lw_include(lw_intervals *set, lw_interval interval);
/* Returns whether the set changed. */
bool lw_exclude(lw_intervals *set, lw_interval interval);

/* Each finds the first stretch of `*rest` that is, or is not, in the set, and moves `*rest` past it. */
bool lw_next_inside(const lw_intervals *set, lw_interval *rest, lw_interval *found);
bool lw_next_outside(const lw_intervals *set, lw_interval *rest, lw_interval *found);

size_t lw_bytes_inside(const lw_intervals *set, lw_interval interval);

#endif
