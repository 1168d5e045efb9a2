/* Cut-offs that differ from pair to pair. One that grows with a number of each particle, as
 * `radius[i] + radius[j]` does, is no greater than that which the larger of the two would have with its twin.
 */
#ifndef LW_ANALYSES_PAIRS_RADII_H
#define LW_ANALYSES_PAIRS_RADII_H

#include "analyses/pairs/reach.h"

/* Adds the terms under which a formula is such a one, and not negative; with `is_limit`, also its bounds as a
 * squared limit. False if it is no such formula, and the reach is then worthless. */
bool lw_take_radius(lw_arena *arena, lw_reach *reach, const lw_expr *formula, bool is_limit);

#endif
