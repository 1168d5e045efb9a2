/* What neighbouring iterations read in common. It guides a mapping, and no port's correctness rests on it. */
#ifndef LW_ANALYSES_LOOPS_REUSE_H
#define LW_ANALYSES_LOOPS_REUSE_H

#include "analyses/loops/loops.h"

/* Of the elements that an iteration of `inner` reads, the share that one of the next two reads too. */
double lw_share_of_loads_reused(const lw_loop *root, const lw_loop *inner);

#endif
