/* Looks for an integer point that satisfies a formula. isl finds one for the plain constraints, and the
 * search splits an `or` only when that point fails it. */
#ifndef LW_ANALYSES_LOOPS_SEARCH_H
#define LW_ANALYSES_LOOPS_SEARCH_H

#include "analyses/loops/formulas.h"
#include "analyses/loops/solver.h"

struct isl_ctx;

/* Sets the `width` numbers of `point` if the answer is yes. Gives up when isl's budget is spent. */
lw_answer lw_search(struct isl_ctx *isl, const lw_formula *formula, int width, lw_wide *point);

#endif
