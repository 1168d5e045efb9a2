/* How far a call may reach through each of its pointers, in terms of its arguments. */
#ifndef LW_ANALYSES_LOOPS_REACHES_H
#define LW_ANALYSES_LOOPS_REACHES_H

#include "analyses/loops/loops.h"
#include "analyses/loops/terms.h"

/* Its terms are made of integer operations on the values of the function's parameters. */
typedef struct {
    const lw_var *pointer;
    const lw_term *condition;  /* without which nothing is touched */
    const lw_term *low, *high; /* in bytes, the high one excluded; both null if they are not known */
    lw_range at;               /* of the access */
    const char *doubt;         /* why they are not known */
} lw_reach;

typedef struct {
    LW_VEC(lw_reach) reaches;
    const lw_term *premise; /* they say nothing unless it holds */
} lw_reaches;

/* `wrapper` is a function that is one `do ... while (0)`. Each of its pointer parameters must point to an
 * object that the others do not, which is at the same index of `objects`. The result lives in `arena`. */
lw_reaches lw_find_reaches(lw_arena *arena, const lw_loop_facts *facts, const lw_function *wrapper,
                           const lw_object *const *objects);

#endif
