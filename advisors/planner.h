/* What the parts of the planner share. */
#ifndef LW_ADVISORS_PLANNER_H
#define LW_ADVISORS_PLANNER_H

#include "advisors/estimates.h"
#include "advisors/ids.h"

/* One way to run a loop on the device. */
typedef struct {
    lw_region region;
    LW_VEC(lw_device_cost) costs; /* of each kernel */
    double seconds;               /* of one run, without transfers */
} lw_candidate;

/* What one pass over the program made of a loop. */
typedef struct {
    bool is_decided;
    bool is_taken;    /* it is a region if host code reaches it */
    bool holds_taken; /* it is not, but a loop within it is */
    double saving;    /* seconds in each run, by it or by those within it, without transfers */
    bool is_reached;  /* by host code */
    bool stays_with_data;
    double moving_seconds;         /* of the transfers in each run, if it ran on the host between kernels */
    const lw_candidate *candidate; /* if it is taken */
    const lw_region *region;
    double transfer_seconds, transfer_bytes; /* a region's share, in the whole program */
} lw_choice;

typedef struct {
    const lw_loop *loop;
    bool is_mapped;
    const lw_candidate *candidate; /* the best; null if there is none */
    const char *refusal;           /* the writer's, of the last candidate that it refused */
    const char *barred;            /* the id of the decision that an earlier pass came to */
    double barred_seconds;         /* the cost that decided it */
    lw_choice choice;
    const lw_estimate *estimate;
} lw_weighing;

typedef struct lw_planner {
    lw_arena *arena;
    lw_plan *plan;
    lw_plan_options options;
    lw_costs *costs;
    GHashTable *weighings;
    GHashTable *host_functions;    /* those that host code may call */
    LW_VEC(lw_weighing *) reached; /* the loops that it reaches, roughly in the order in which they run */
    const lw_outlook *outlook;
} lw_planner;

/* ---- plan.c ---- */

lw_weighing *lw_weighing_of(lw_planner *planner, const lw_loop *loop);
const lw_candidate *lw_candidate_for(lw_planner *planner, const lw_loop *loop); /* may be null */
bool lw_is_within_any(const lw_loop *loop, const lw_loops *loops);
/* Whether the user's choices let the loop be a region. */
bool lw_may_leave_host(lw_planner *planner, const lw_loop *loop);
/* Whether any size that the loop's total time depends on is assumed. */
bool lw_rests_on_assumptions(lw_planner *planner, const lw_loop *loop);

/* ---- mapping.c ---- */

/* The fastest legal mapping that the writer accepts, or null. */
const lw_candidate *lw_best_mapping(lw_planner *planner, const lw_loop *loop, const char **refusal);
const lw_candidate *lw_single_mapping(lw_planner *planner, const lw_loop *loop); /* null if refused */

/* ---- axes.c ---- */

typedef LW_VEC(lw_loops) lw_loop_sets;

/* The sets of inner loops that may make an axis of a grid: each takes in every store of the nest. */
lw_loop_sets lw_inner_axes(lw_arena *arena, const lw_loop *root);
/* The sets of inner loops that a team may share out. */
lw_loop_sets lw_team_choices(lw_planner *planner, const lw_loop *root);

/* ---- transfers.c ---- */

/* Makes regions of the host loops that had better stay with their data, and gives each region its share of
 * the transfers. */
void lw_weigh_transfers(lw_planner *planner);
/* What moving a loop's data there and back would take if it were the only region. */
double lw_lone_transfer_seconds(lw_planner *planner, const lw_loop *loop, double *bytes);

/* ---- decisions.c ---- */

void lw_record_decisions(lw_planner *planner);

/* ---- wording.c ---- */

const char *lw_seconds_text(lw_arena *arena, double seconds); /* "3.1 ms" */
const char *lw_bytes_text(lw_arena *arena, double bytes);     /* "64 MB" */
const char *lw_count_text(lw_arena *arena, double count);     /* "1.2 million" */
const char *lw_index_name(const lw_loop *loop);
uint32_t lw_line_of(const lw_loop *loop);
const char *lw_mapping_text(lw_arena *arena, const lw_kernel *kernel, const lw_device_cost *cost);

#endif
