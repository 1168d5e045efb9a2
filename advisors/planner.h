/* What the parts of the planner share. */
#ifndef LW_ADVISORS_PLANNER_H
#define LW_ADVISORS_PLANNER_H

#include "advisors/estimates.h"
#include "advisors/ids.h"
#include "advisors/wording.h"

/* One way to run a loop on the device. */
typedef struct {
    lw_region region;
    LW_VEC(lw_device_cost) costs; /* of each kernel */
    double seconds;               /* of one run, without transfers */
    LW_VEC(lw_layout) parts;      /* of each kernel: the loop or the piece that it runs */
} lw_candidate;

/* What came of trying to map a loop. */
typedef struct {
    const lw_candidate *candidate; /* null if it failed */
    const char *refusal;
    const lw_witness *witness;
} lw_attempt;

typedef struct {
    lw_arena *arena;    /* of the first plan; all that is tried goes there */
    GHashTable *family; /* from a fingerprint of the machine, the evidence and the facts to its groundwork */
    GHashTable
        *rulings; /* on kernels, by the analysis and the writer; no size bears on them, so all share it */
    lw_costs *costs;
    GHashTable *best, *attempts, *host_seconds, *methods;
} lw_groundwork;

/* A loop for the whole of which another's arrays are to stay on the device. */
typedef struct {
    const lw_loop *kept, *across;
    GHashTable *functions; /* that `across` may enter */
} lw_span;

/* What one pass over the program made of a loop. */
typedef struct {
    bool is_decided;
    bool is_taken;          /* it is a region if host code reaches it */
    bool holds_taken;       /* it is not, but a loop within it is */
    bool holds_pinned;      /* it is a loop that the user has pinned, or holds one */
    double saving;          /* seconds in each run, by it or by those within it, without transfers */
    bool is_reached;        /* by host code */
    double runs_in_regions; /* that call it */
    bool stays_with_data;
    double moving_seconds;         /* of the transfers in each run, if it ran on the host between kernels */
    const lw_candidate *candidate; /* if it is taken */
    const lw_region *region;
    double transfer_seconds, transfer_bytes; /* a region's share, in the whole program */
    double repeated_seconds;                 /* the part of that which host code between kernels causes */
} lw_choice;

typedef struct {
    const lw_loop *loop;
    lw_settings settings;
    bool is_pinned; /* the user's choices make it a region */
    bool is_tuned;  /* the user has set its mapping or its block */
    bool copies_data;
    bool is_mapped;
    const lw_candidate *candidate; /* the best, or the one that was set; null if there is none */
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
    lw_groundwork *ground;
    lw_costs *costs;
    LW_VEC(lw_span) spans;
    GHashTable *weighings;
    GHashTable *host_functions;    /* those that host code may call */
    LW_VEC(lw_weighing *) reached; /* the loops that it reaches, roughly in the order in which they run */
    const lw_outlook *outlook;
} lw_planner;

/* ---- plan.c ---- */

lw_weighing *lw_weighing_of(lw_planner *planner, const lw_loop *loop);
const lw_candidate *lw_candidate_for(lw_planner *planner, const lw_loop *loop); /* may be null */
/* What was seen of the loop's kernels; null if nothing was, or if the user has since made them others. */
const lw_loop_measurement *lw_measured_kernel(lw_planner *planner, const lw_loop *loop);
/* The model's seconds for a candidate's kernels and transfers over one run of the program. */
double lw_modelled_total(lw_planner *planner, const lw_candidate *candidate);
double lw_startup_seconds(const lw_planner *planner);
bool lw_is_within_any(const lw_loop *loop, const lw_loops *loops);
/* Whether the user's choices let the loop be a region. */
bool lw_may_leave_host(lw_planner *planner, const lw_loop *loop);
/* Whether any size that the loop's total time depends on is assumed. */
bool lw_rests_on_assumptions(lw_planner *planner, const lw_loop *loop);

/* ---- groundwork.c ---- */

/* That of the options' earlier plan if it still holds, and otherwise a new one. */
lw_groundwork *lw_groundwork_for(const lw_planner *planner);
/* `mapping` and `block` are the values of those settings, or null for the planner's own choice. */
const lw_attempt *lw_attempt_of(lw_planner *planner, const lw_loop *loop, const char *mapping,
                                const char *block);
const lw_expr *lw_size_test_of(lw_planner *planner, const lw_loop *loop); /* see lw_host_seconds_expr */

/* ---- settings/data.c ---- */

/* Whether the loop runs within a span, and uses what the span keeps. */
bool lw_is_kept_on_device(const lw_planner *planner, const lw_loop *loop);

/* ---- mapping.c: what these give lasts as long as the groundwork ---- */

/* The fastest legal mapping that the writer accepts, or null. */
const lw_candidate *lw_best_mapping(lw_planner *planner, const lw_loop *loop, const char **refusal);
const lw_candidate *lw_single_mapping(lw_planner *planner, const lw_loop *loop); /* null if refused */

/* The kernel, with its teams abreast if it has teams and that is better or wished for. */
lw_kernel lw_with_teams_placed(lw_planner *planner, lw_layout part, lw_kernel apart);

/* These try what the user asks for. A refusal is whole sentences. */
lw_attempt lw_try_kernel(lw_planner *planner, const lw_loop *loop, lw_kernel kernel);
lw_attempt lw_try_split(lw_planner *planner, const lw_loop *loop);
lw_attempt lw_try_stages(lw_planner *planner, const lw_loop *loop, bool in_waves);
lw_attempt lw_with_block(lw_planner *planner, const lw_candidate *candidate,
                         const unsigned block[LW_MAX_AXES]);

/* ---- axes.c ---- */

typedef LW_VEC(lw_loops) lw_loop_sets;

/* The sets of inner loops that may make an axis of a grid: each takes in every store of the nest. */
lw_loop_sets lw_inner_axes(lw_arena *arena, const lw_loop *root);
/* The grids that those and the root make, each set having a turn as the first axis. */
lw_kernels lw_grids_of(lw_arena *arena, const lw_loop *root);
/* Whether an independent inner loop has no work array or cell that only a method's teams could manage. */
bool lw_suits_any_team(const lw_loop *root, const lw_loop *loop);
bool lw_same_loops(const lw_loops *a, const lw_loops *b);
bool lw_axes_are_apart(const lw_kernel *kernel);
/* The sets of inner loops that a team may share out. Short loops are not worth it, unless the user asks. */
lw_loop_sets lw_team_choices(lw_arena *arena, lw_costs *costs, const lw_loop *root, bool even_short);
/* The same, leaving out `taken` but not the loops within them. */
lw_loop_sets lw_team_choices_beside(lw_arena *arena, lw_costs *costs, const lw_loop *root,
                                    const lw_loops *taken);

/* ---- grids.c ---- */

/* If the data decide how long a team's loop is, and its team could be narrow: an access that walks along it.
 */
const lw_access *lw_row_entries_of(const lw_kernel *kernel);
/* Whether to try turned tiles for `root`, which is `whole` or a piece of it. */
bool lw_should_turn(lw_planner *planner, const lw_loop *whole, const lw_loop *root);
/* The loop's grids that have loads to turn. */
lw_kernels lw_turned_grids(lw_arena *arena, const lw_loop *root);
/* Gives a kernel of the loop `whole` the other refinements that suit it. False if none does. */
bool lw_refine_grid(lw_planner *planner, const lw_loop *whole, const lw_device_cost *cost, lw_kernel *kernel);

/* ---- stages.c ---- */

/* The ways to run a loop in waves, or else around a pivot; none if it has no need of them. */
lw_kernels lw_staged_kernels(lw_planner *planner, const lw_loop *root, bool in_waves);

/* ---- transfers.c ---- */

/* Makes regions of the host loops that had better stay with their data, and gives each region its share of
 * the transfers. */
void lw_weigh_transfers(lw_planner *planner);
/* What moving a loop's data there and back would take if it were the only region. */
double lw_lone_transfer_seconds(lw_planner *planner, const lw_loop *loop, double *bytes);

/* ---- decisions.c ---- */

void lw_record_decisions(lw_planner *planner);

/* ---- wording.c ---- */

const char *lw_mapping_text(lw_arena *arena, const lw_kernel *kernel, const lw_device_cost *cost,
                            bool is_set);

#endif
