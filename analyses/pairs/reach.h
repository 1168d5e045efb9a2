/* What is known of the distance between the two particles of a pair. The outer loop's particle is the "own"
 * one, and the inner loop's the "other".
 *
 * A "formula" is an expression with no side effects that reads only memory which the nest never writes, the
 * variables that it never sets, and the stand-ins for its two indices. */
#ifndef LW_ANALYSES_PAIRS_REACH_H
#define LW_ANALYSES_PAIRS_REACH_H

#include "ir/ir.h"

enum { LW_MOST_COORDINATES = 3 };

typedef struct {
    const lw_expr *own, *other; /* formulas, each in one index */
    const lw_expr *period;      /* a formula in neither; null if space is open along this coordinate */
} lw_coordinate;

/* A distance along some coordinates, between the nearest images where they have periods. With limits, it says
 * that this distance is, but for rounding, at most the greatest of them. That holds only if every position is
 * finite, every period positive, and every size finite and not negative, and every
 * factor finite. */
typedef struct {
    size_t rank; /* 0 if nothing is known */
    lw_coordinate coordinates[LW_MOST_COORDINATES];
    lw_exprs limits, squared_limits, sizes; /* formulas in neither index */
    lw_exprs own_factors, other_factors;    /* formulas in one */
    lw_exprs own_radii,
        other_radii; /* likewise: squared limits, of which the greatest among all particles counts */
    bool is_single;  /* some of the arithmetic is in float */
} lw_reach;

/* These three keep the limits, sizes and factors of both. They have the coordinates of `a`, those of either,
 * and those that the two share. */
lw_reach lw_reach_of_first(lw_arena *arena, const lw_reach *a, const lw_reach *b);
lw_reach lw_reach_of_both(lw_arena *arena, const lw_reach *a, const lw_reach *b);
lw_reach lw_reach_of_either(lw_arena *arena, const lw_reach *a, const lw_reach *b);

void lw_need_finite(lw_arena *arena, lw_reach *reach, const lw_expr *fixed);

/* A copy of the list that has the formula. */
lw_exprs lw_with_formula(lw_arena *arena, lw_exprs list, const lw_expr *formula);

#endif
