/* Looks for an integer point that satisfies a formula. isl finds one for the plain constraints, and the
 * search splits an `or` only when that point fails it. */
#ifndef LW_ANALYSES_LOOPS_SEARCH_H
#define LW_ANALYSES_LOOPS_SEARCH_H

#include "analyses/loops/formulas.h"
#include "analyses/loops/solver.h"

struct isl_ctx;
struct isl_set;

/* Work is counted in the cells of the matrices that go to isl, each of which takes about a microsecond. */
enum { LW_MOST_WORK = 150000 };

/* Each of these adds to `*work`, and gives up when that is over the limit or isl's own budget is spent. */
lw_answer lw_search(struct isl_ctx *isl, long *work, lw_question question);
/* As lw_solver_small_point. */
bool lw_search_small_point(struct isl_ctx *isl, long *work, lw_question question, int64_t *point);
/* A union of at most `most` convex sets that holds all the points' coordinates, and as little else as can be
 * said without a division. Null if there is none. */
struct isl_set *lw_search_cover(struct isl_ctx *isl, long *work, lw_question question, int most);

#endif
