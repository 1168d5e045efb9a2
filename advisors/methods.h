/* Optimisations that rest on recognising a numerical method: those of pair loops, and the colouring of an
 * element loop. Each is a variant of a kernel that is legal without it, which only the writers of kernels
 * have. */
#ifndef LW_ADVISORS_METHODS_H
#define LW_ADVISORS_METHODS_H

#include "advisors/planner.h"
#include "analyses/pairs/roots.h"
#include "analyses/pairs/sides.h"
#include "analyses/pairs/sums.h"

enum {
    LW_SEARCHES = 1,      /* the inner loop runs only for the neighbours within the pairs' reach */
    LW_GATHERS = 2,       /* a thread or a team makes all the updates of one particle; see lw_sides */
    LW_SHARES_TILES = 4,  /* the teams of a block share their loads of the other particles */
    LW_INVERTS_ROOTS = 8, /* it multiplies by an inverse root, where the source divides by a root */
    LW_COLOURS = 16,      /* it is launched for each set of iterations that update no element in common */
    LW_SUMS_APART = 32,   /* each member of a team keeps its part of a particle's sums; see lw_pair_sum */
};

typedef struct lw_method {
    unsigned uses;
    const lw_pairs *pairs; /* null if it only colours */
    const lw_sides *sides;
    lw_pair_sums own_sums, other_sums;
    lw_local_sums local_sums;
    lw_roots roots;
    lw_guards guards;
} lw_method;

unsigned lw_method_named(const char *switch_name);
bool lw_uses(const lw_kernel *kernel, unsigned any_of);

/* Null if none suits the kernel, or those that do are not switched on. */
const lw_method *lw_method_for(lw_planner *planner, const lw_loop *whole, const lw_kernel *kernel);
/* For a writer whose teams cannot share tiles. Null if it has none, or nothing else. */
const lw_method *lw_method_without_tiles(lw_arena *arena, const lw_method *method);
/* Those that an expert could switch on for the loop. */
unsigned lw_methods_that_suit(lw_planner *planner, const lw_loop *loop);

/* Adds the inner loop of a direct sum, which a method may let a team share where no plain kernel could. */
void lw_add_teams_for_pairs(lw_planner *planner, const lw_loop *root, lw_loop_sets *choices);

lw_device_cost lw_method_cost_of(lw_costs *costs, const lw_kernel *kernel, lw_device_cost plain);
/* What the planner multiplies the kernel's time by, so that it takes a method wherever it is offered. */
double lw_method_handicap(const lw_kernel *kernel);
/* Whole sentences, each with a blank before it. */
const char *lw_method_text(lw_arena *arena, const lw_kernel *kernel);

#endif
