/* Divisions by a power of a square root, as in gravity's `m / (r2 * sqrt(r2))`. */
#ifndef LW_ANALYSES_PAIRS_ROOTS_H
#define LW_ANALYSES_PAIRS_ROOTS_H

#include "analyses/pairs/pairs.h"

typedef struct {
    const lw_expr *quotient; /* of doubles: a division, or a call of pow. It has no side effects. */
    const lw_expr *dividend; /* null for 1 */
    const lw_expr *square;   /* may be evaluated where the quotient is */
    int power;               /* of its root */
} lw_root;
typedef LW_VEC(lw_root) lw_roots;

/* Those in the inner loop's own body. There are none if it goes on to do anything that could turn on a last
 * bit, as acos(dz / r) does. */
lw_roots lw_find_roots(lw_arena *arena, const lw_pairs *pairs);

#endif
