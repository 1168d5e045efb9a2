/* Whether two touches of one array can reach the same byte in different iterations. */
#ifndef LW_ANALYSES_LOOPS_DEPENDENCE_H
#define LW_ANALYSES_LOOPS_DEPENDENCE_H

#include "analyses/loops/problem.h"

/* Which pairs of iterations count: those in which the first touch's counter of `first` differs from the
 * second touch's counter of `second`. With no levels, all do. */
typedef struct {
    const lw_level *first, *second;
    bool only_earlier; /* the first counter is the lower */
    int shared_depth;  /* the loops down to this depth are in the same iteration */
    /* If not null, only those count in which the first touch's stage is no lower than the second's. */
    const lw_term *first_stage, *second_stage;
} lw_relation;

typedef struct {
    lw_nest *nest;
    lw_relation relation;
    const lw_touch *first, *second;
    const lw_term *displacement; /* of the second's base from the first's, if their memories differ */
    bool may_guard;              /* on sizes and indices; that rows are distinct may always be needed */
    bool wants_witness;
} lw_pair;

typedef enum { LW_INDEPENDENT, LW_DEPENDENT, LW_UNDECIDED } lw_outcome;

/* If the touches are independent, appends the guards that this rests on. If not, and the pair wants a
 * witness, sets `*reason`; without one, a dependence is never told from an undecided pair. */
lw_outcome lw_test_pair(const lw_pair *pair, lw_needs *needs, lw_reason *reason);
/* Whether a condition, which may be null, is short and can hold while the touches' loops are long. */
bool lw_is_plausible_guard(const lw_pair *pair, const lw_term *guard);
/* Whether the touches fall on different members, or on different elements of a stride. */
bool lw_never_meet(const lw_touch *a, const lw_touch *b);

/* ---- equations.c ---- */

/* That two sums are at most so far apart: least <= first - second <= most. */
typedef struct {
    const lw_term *first, *second;
    int64_t least, most;
} lw_equation;

/* `a[i * n + j]` is two-dimensional as long as the difference of the j's stays below the stride n. */
typedef struct {
    const lw_term *stride;
    size_t inner,
        outer; /* the equations from `inner` on are within a stride, and from `outer` on count them */
    lw_equation within;
} lw_split;

/* Linear equations that together say that two touches meet, provided that no split overflows. */
typedef struct {
    LW_VEC(lw_equation) equations;
    LW_VEC(lw_split) splits;
    bool is_guessed; /* nothing says which of two strides is the larger */
} lw_system;

typedef enum {
    LW_PLAINLY,
    LW_BY_ROWS,    /* a product of invariants counts as a row's offset too */
    LW_BY_BLOCKS,  /* a loop's step is no stride, so the start of a block counts as one value */
    LW_INSIDE_OUT, /* of unrelated strides, the innermost loop's is the largest */
} lw_reading;

lw_system lw_system_of(lw_arena *arena, const lw_pair *pair, lw_reading reading);
const char *lw_system_text(lw_problem *problem, const lw_system *system);
const char *lw_overflow_text(lw_problem *problem, const lw_split *split);
/* That the touches meet because one of them has run into the next row of this split. */
const char *lw_spill_text(lw_problem *problem, const lw_system *system, const lw_split *split);
/* How far apart the touches can be within one stride, or null. */
const lw_term *lw_split_width(const lw_pair *pair, const lw_split *split);
/* An invariant condition under which all of one side of the equation lies clear of the other; or null. */
const lw_term *lw_gap_guard(const lw_pair *pair, const lw_equation *equation);
/* Likewise, under which both keep within the row of fixed length by which each iteration moves them. */
const lw_term *lw_window_guard(const lw_pair *pair, const lw_equation *equation);
/* An invariant condition under which the split never overflows, or null. */
const lw_term *lw_split_guard(const lw_pair *pair, const lw_system *system, const lw_split *split);

/* ---- cheap.c: each is true only if it is certain, and spares the solver the commonest pairs ---- */

/* Whether the touches subscript one array, and can meet only if all their subscripts are equal. */
bool lw_are_subscripted_alike(const lw_pair *pair);
/* Whether they do, and differ in a dimension. */
bool lw_subscripts_differ(const lw_pair *pair);
/* Whether some equation has no solution. */
bool lw_plainly_differ(const lw_pair *pair, const lw_system *system);
/* Whether the split never overflows. */
bool lw_plainly_fits(const lw_pair *pair, const lw_split *split);

/* ---- planes.c ---- */

/* A condition, the same for both touches, under which they lie in different planes or rows. It may be 0. */
const lw_term *lw_planes_differ(const lw_pair *pair);

/* ---- ranges.c ---- */

/* Whether each iteration's touches lie beyond those of the one before, as the rows of a packed triangle do.
 */
bool lw_ranges_differ(const lw_pair *pair);

/* ---- tables.c ---- */

/* What is known of the problem's values that come from small tables, such as a stencil's offsets. */
const char *lw_tables_text(const lw_nest *nest, lw_problem *problem);

/* ---- witness.c ---- */

/* Looks for two iterations that satisfy `formula`, and words the reason. */
bool lw_find_witness(const lw_pair *pair, lw_problem *problem, const char *formula, lw_reason *reason);
/* Looks for an iteration that sets a variable and a later one that reads it first, and words the reason. */
bool lw_find_carried_value(const lw_nest *nest, const lw_usage *usage, lw_reason *reason);
/* "i = 1", or "iteration 2" for a loop with no index.  */
const char *lw_iteration_text(const lw_nest *nest, int64_t counter);

#endif
