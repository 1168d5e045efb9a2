/* A test without the solver that an iteration has set what it reads of a small array. */
#ifndef LW_ANALYSES_LOOPS_COVERS_H
#define LW_ANALYSES_LOOPS_COVERS_H

#include "analyses/loops/model.h"

typedef struct lw_covers lw_covers;

/* The touches are of one memory, and lie within the root. */
const lw_covers *lw_list_covers(lw_arena *arena, const lw_touches *touches);
bool lw_is_surely_covered(const lw_covers *covers, const lw_touch *read);

#endif
