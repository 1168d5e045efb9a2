/* Ways forward for loops that cannot run in parallel as they are written. */
#ifndef LW_ADVISORS_ADVICE_H
#define LW_ADVISORS_ADVICE_H

#include "advisors/plan.h"

typedef struct {
    const char *id; /* has a lesson */
    const char *message;
    bool changes_results; /* beyond rounding */
    /* If loopwright can apply it: C to stand in place of the bytes `replaces` of the user's file. Else null.
     */
    const char *replacement;
    lw_range replaces;
    const char *plugin; /* the plug-in that gave it, whose rewrite is not proven; or null */
    lw_range at;        /* of a plug-in's advice */
} lw_advice;
typedef LW_VEC(lw_advice) lw_advices;

/* The advice on one loop, the most useful first. Each message names the one thing that blocks the loop. */
lw_advices lw_advise(lw_arena *arena, const lw_plan *plan, const lw_loop *loop);

#endif
