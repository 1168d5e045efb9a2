/* The hooks' work, for the runtime's own loads and stores. lw.h has the hooks themselves. */
#ifndef LW_HOOKS_H
#define LW_HOOKS_H

#include "intervals.h"

typedef enum { LW_READS, LW_WRITES, LW_OVERWRITES } lw_touch;

/* Needs lw_lock. */
void lw_touch_range(lw_interval range, lw_touch touch);

#endif
