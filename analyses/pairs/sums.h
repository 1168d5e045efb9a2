/* The statements of a pair loop's inner loop that add to a few places of one of the two particles. While a
 * thread keeps to that particle, it can gather their terms in variables. */
#ifndef LW_ANALYSES_PAIRS_SUMS_H
#define LW_ANALYSES_PAIRS_SUMS_H

#include "analyses/pairs/pairs.h"

typedef struct {
    const lw_expr *write; /* a whole statement of the nest */
    const lw_expr *term;  /* a real of the place's type */
    bool subtracts;
    lw_exprs places; /* formulas: all that it may add to */
} lw_pair_sum;
typedef LW_VEC(lw_pair_sum) lw_pair_sums;

/* Those whose places do not change with `moving`, which is one of the stand-ins. Nothing else in the inner
 * loop reads those places, provided that it is independent. */
lw_pair_sums lw_find_sums(lw_arena *arena, const lw_pairs *pairs, const lw_var *moving);

/* One of the nest's own arrays or structs, to whose reals the inner loop only adds. */
typedef struct {
    const lw_var *var;
    lw_exprs writes, places;
} lw_local_sum;
typedef LW_VEC(lw_local_sum) lw_local_sums;

/* The inner loop must be independent. */
lw_local_sums lw_find_local_sums(lw_arena *arena, const lw_pairs *pairs);

#endif
