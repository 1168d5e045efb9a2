/* The ways to run one nest, side by side: which loop to port, where to run it, with which optimisations, and
 * how to rewrite it first. All seconds are estimates for the whole nest over one run of the program, without
 * the GPU's start-up. */
#ifndef LW_ADVISORS_ALTERNATIVES_H
#define LW_ADVISORS_ALTERNATIVES_H

#include "advisors/advice.h"

/* What choosing an alternative takes. */
typedef enum {
    LW_CHOOSE_NEVER,       /* it is refused, or only there to compare with */
    LW_CHOOSE_BY_DECIDING, /* take back the decisions on the nest's loops, and then accept and reject these */
    LW_CHOOSE_BY_TARGET,   /* plan for `target`, and then as LW_CHOOSE_BY_DECIDING */
    LW_CHOOSE_BY_REWRITING, /* apply `advice`, which is on `loop`, to the user's file */
    LW_CHOOSE_BY_SETTING,   /* decide on `setting` */
} lw_way_to_choose;

typedef struct {
    const char *name; /* a few words: "outer loop i", "CPU threads" */
    const char *lesson;
    bool is_current;
    double seconds;    /* 0 if there is no estimate */
    double speedup;    /* over the nest as it is; likewise */
    const char *limit; /* a few words on what most of the time goes to: "memory"; null with no estimate */
    const char *note;  /* sentences: how it would run, why it is refused, or why it has no estimate */
    bool is_refused;

    lw_way_to_choose action;
    lw_loops accept, reject;
    const char *target;
    const lw_loop *loop;
    const lw_advice *advice;
    lw_setting setting;
} lw_alternative;

typedef struct {
    const char *question; /* "Which loop" */
    LW_VEC(lw_alternative) alternatives;
} lw_crossroads;

typedef struct {
    lw_loops nest; /* the outermost loop first, and then all within it */
    lw_size_basis basis;
    LW_VEC(lw_crossroads) questions;
} lw_alternatives;

/* Gives the plan that the program would have if `advice` were applied, in `arena`; or null. */
typedef struct {
    const lw_plan *(*plan)(lw_arena *arena, const lw_advice *advice, const void *data);
    const void *data;
} lw_replanner;

/* For the nest that holds `loop`. Without a replanner, transformations have no estimates, and say so. */
const lw_alternatives *lw_alternatives_of(lw_arena *arena, const lw_plan *plan, const lw_loop *loop,
                                          const lw_replanner *replanner);

#endif
