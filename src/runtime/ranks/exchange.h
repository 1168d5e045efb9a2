/* Brings each rank's device what it needs and lacks: from its owner, or from the host if there is none. All
 * that one rank sends another in a step is one message. */
#ifndef LW_RANKS_EXCHANGE_H
#define LW_RANKS_EXCHANGE_H

#include "shares.h"

/* `needs` has a set for each rank. This rank's window must cover its own. */
void lw_plan_exchange(lw_allocation *allocation, const lw_intervals *needs);
void lw_start_exchange(void);
/* Whether any of these bytes are yet to arrive. */
bool lw_is_awaited(const lw_allocation *allocation, const lw_intervals *bytes);
bool lw_awaits_any(void);
void lw_finish_exchange(void); /* harmless if none is under way */

#endif
