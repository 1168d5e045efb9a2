/* A symmetric pair loop updates both particles of a pair. One thread can instead make all of a particle's
 * updates, in the source's order, by working out each of its pairs for itself. */
#ifndef LW_ANALYSES_PAIRS_SIDES_H
#define LW_ANALYSES_PAIRS_SIDES_H

#include "analyses/pairs/pairs.h"

/* These are statements of the nest's own function. */
typedef struct lw_sides {
    lw_stmts of_other; /* that update the other particle */
    lw_stmts
        of_own; /* that store for the own one, or build up a result. The first kind needs none of them. */
    lw_guards guards;
} lw_sides;

/* Null if that cannot be done. Otherwise the inner loop stands directly in the outer one's body. */
const lw_sides *lw_find_sides(lw_arena *arena, const lw_pairs *pairs);

#endif
