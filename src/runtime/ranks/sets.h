/* Whole sets of addresses against each other, without moving their intervals one at a time. */
#ifndef LW_RANKS_SETS_H
#define LW_RANKS_SETS_H

#include "intervals.h"

/* Declares an empty set that is freed at the end of its scope. */
#define LW_SET(name) __attribute__((cleanup(lw_clear_set))) lw_intervals name = {0}
void lw_clear_set(lw_intervals *set);

/* A set of one interval, for reading only. It lasts as long as the interval does. */
lw_intervals lw_set_of(lw_interval *interval);

/* Adds an interval at the end, in whatever order. lw_tidy_set then makes the list a set again. */
void lw_heap_onto(lw_intervals *set, lw_interval interval);
void lw_tidy_set(lw_intervals *set);

void lw_unite(lw_intervals *set, const lw_intervals *other);
void lw_subtract(lw_intervals *set, const lw_intervals *other);
/* Replaces `*common`. */
void lw_intersect(lw_intervals *common, const lw_intervals *a, const lw_intervals *b);

size_t lw_bytes_in(const lw_intervals *set);
lw_interval lw_hull_of(const lw_intervals *set);

#endif
