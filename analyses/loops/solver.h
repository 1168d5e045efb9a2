/* The door to isl. Questions are sets of integer points in isl's notation, "{ [v0, v1] : v0 < v1 }". Each
 * runs under a budget of operations, and answers are remembered. */
#ifndef LW_ANALYSES_LOOPS_SOLVER_H
#define LW_ANALYSES_LOOPS_SOLVER_H

#include "analyses/loops/model.h"

typedef enum { LW_NO, LW_YES, LW_GAVE_UP } lw_answer;

lw_solver *lw_solver_new(lw_arena *arena);

/* Starts a new budget for the questions about one loop. When it is spent, they all give up. */
void lw_solver_renew(lw_solver *solver);

lw_answer lw_solver_has_point(lw_solver *solver, const char *set);
/* Finds a point whose coordinates, in their order, are as near to 0 as they can be. */
bool lw_solver_small_point(lw_solver *solver, const char *set, int64_t *point);
/* A condition on `coordinates` that holds at no point of `set`, given that they lie in `known`. It holds at
 * all other points, unless that would take a division to say. Null if there is no short one. */
const lw_term *lw_solver_outside(lw_solver *solver, const char *set, const char *known,
                                 const lw_term *const *coordinates);

#endif
