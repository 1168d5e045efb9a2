/* What the searches for waves and for pivots share: whether a nest can be taken apart into points at all, and
 * whether a numbering of stages keeps the order of its dependences. */
#ifndef LW_ANALYSES_LOOPS_STAGING_H
#define LW_ANALYSES_LOOPS_STAGING_H

#include "analyses/loops/judge.h"
#include "analyses/loops/stages.h"

typedef struct {
    const lw_loop *root;
    lw_nest *nest;
    lw_stages stages; /* its lists are in the nest's arena until it is finished */
    const lw_level *levels[LW_MOST_STAGED_LOOPS];
    lw_needs needs;
} lw_staging;

/* Finds the loops. False if they, or what the root leaves behind, rule stages out. */
bool lw_start_staging(lw_staging *staging, const lw_loop *root, size_t rank);
/* Whether a thread can start at any iteration of an inner loop, and nothing needs the scalars that it leaves.
 */
bool lw_can_enter_anywhere(const lw_staging *staging, const lw_loop *loop);
/* Whether the updates of the root's reductions, and each iteration's own arrays, lie within these loops. */
bool lw_keeps_within(const lw_staging *staging, const lw_loops *loops);

/* Whether it matters when the touch happens. */
bool lw_is_ordered_touch(const lw_touch *touch);
bool lw_has_ordered_touch(const lw_nest *nest, const lw_stmt *stmt);

/* Two ordered touches of one array, of which at least one writes. Each such pair is listed both ways round.
 */
typedef struct {
    const lw_touch *first, *second;
} lw_contest;
typedef LW_VEC(lw_contest) lw_contests;

/* False if they are too many to test. */
bool lw_list_contests(const lw_staging *staging, lw_contests *contests);
/* Whether the first's stage is the lower wherever the two meet, the first is in an earlier iteration of the
 * staged loop number `depth`, and the loops around that are in the same iteration. */
bool lw_keeps_order(lw_staging *staging, lw_contest contest, size_t depth, const lw_term *first_stage,
                    const lw_term *second_stage);

const lw_expr *lw_lasting_long(const lw_staging *staging, const lw_term *term); /* null if not computable */
/* A lasting copy with its guards; null if those cannot be checked. */
const lw_stages *lw_finish_staging(lw_staging *staging);

#endif
