/* The plan: which loops leave the host, and how their iterations are dealt out. It names no target, and
 * every writer works from it. */
#ifndef LW_ADVISORS_PLAN_H
#define LW_ADVISORS_PLAN_H

#include "analyses/cost/cost.h"
#include "base/progress.h"

typedef enum {
    /* Threads that never wait for each other; see lw_grid_is_legal. */
    LW_MAPPING_GRID,
    /* A team of threads for each iteration of the one axis, whose loop is the kernel's. The team shares out
     * the iterations of each of `team_loops`, combines that loop's reductions and waits at its end. Outside
     * them all its threads compute the same scalars, and one of them makes each store to memory. */
    LW_MAPPING_TEAMS,
    /* One thread runs the loop as written, because that costs less than moving its data. */
    LW_MAPPING_SINGLE,
} lw_mapping;

enum { LW_MAX_AXES = 3 };

typedef struct {
    const lw_loop *loop;              /* the region's, or a piece of it */
    const struct lw_product *product; /* of a grid: a matrix product whose sums are made first; or null */
    const struct lw_method *method;   /* see methods.h; may be null */
    lw_mapping mapping;
    size_t rank;
    lw_loops axes[LW_MAX_AXES]; /* neighbouring threads differ on the first */
    /* Entry expressions: the most trips of each axis's loops; null if the data decide them. */
    const lw_expr *extents[LW_MAX_AXES];
    lw_loops team_loops;
    bool has_strips;     /* on a large grid, a thread takes a few iterations of one axis */
    bool has_thin_warps; /* where the iterations are few, so are the threads of a warp */
    bool is_abreast;     /* neighbouring threads are members of different teams */
    bool has_bins;       /* a block gathers its sums for a small array apart, and adds them at its end */
    /* If not null, teams are fitted to the rows of the array that this access walks along. */
    const lw_access *row_entries;
    const struct lw_sweep *sweep; /* if not null, several launches in a row may share a pass over memory */
    const struct lw_turning *turning; /* if not null, these loads go through tiles in shared memory */
    /* If not null, the kernel is launched for each stage in turn. The axes are then the staged loops, and a
     * thread or a team runs only those of its points that are in the stage. */
    const lw_stages *stages;
    unsigned block[LW_MAX_AXES]; /* the threads of a block along each axis, or of a team; 0 unless set */
    const char *why;             /* a sentence on the mapping, for the user and for the kernel's comment */
} lw_kernel;
typedef LW_VEC(lw_kernel) lw_kernels;

/* Whether a legal mapping has been given more than its axes say. A writer that refuses that is offered the
 * mapping plain. */
static inline bool lw_is_refined(const lw_kernel *kernel)
{
    return kernel->has_strips || kernel->has_thin_warps || kernel->has_bins || kernel->row_entries ||
           kernel->sweep || kernel->turning || kernel->method;
}

/* -1 if the loop is on none. */
static inline int lw_axis_of(const lw_kernel *kernel, const lw_stmt *loop)
{
    for (size_t axis = 0; kernel->mapping != LW_MAPPING_SINGLE && axis < kernel->rank; axis++)
        LW_EACH(member, kernel->axes[axis])
            if ((*member)->stmt == loop)
                return (int)axis;
    return -1;
}

/* One loop statement that the port replaces with kernels, which run in order. */
typedef struct {
    const lw_loop *loop;
    lw_kernels kernels;
    lw_guards guards;  /* all are checked before the first kernel */
    lw_guards assumed; /* the user has vouched for these, so only LW_CHECK tests them */
    LW_VEC(struct {
        const lw_array *array;
        const lw_expr *bytes; /* an entry expression */
        const char *text;
    }) extents;           /* likewise, of arrays with no bounds */
    unsigned distributed; /* a bit for each axis along which the user wants ranks to divide it */
    bool copies_data;     /* at the user's wish, its arrays move at every launch */
    /* An entry expression of type double: the original's expected seconds. Null if sizes are not to be
     * tested. The runtime weighs it against the launch, the transfers and, at first, the start-up. */
    const lw_expr *host_seconds;
    bool is_guess; /* those seconds may be far out, so the loop is best tried before the device is started */
} lw_region;
typedef LW_VEC(const lw_region *) lw_regions;

/* Why a loop is, or is not, in the plan. */
typedef struct {
    const char *id; /* has a lesson */
    const char *message;
    const lw_region *region; /* that it is, or is within; null if it stays on the host */
} lw_decision;

typedef struct {
    const lw_program *program;
    lw_program_facts *whole;
    const lw_loop_facts *loops;
    lw_regions regions;
    GHashTable *decisions;                            /* from each lw_loop to its lw_decision */
    const struct lw_plugin_findings *plugin_findings; /* may be null */
    struct lw_planner *planner;                       /* what was weighed, for estimates.h */
} lw_plan;

/* An expert's word on one loop; see settings.h. */
typedef struct {
    const lw_loop *loop;
    const char *name, *value;
} lw_setting;
typedef LW_VEC(lw_setting) lw_settings;

/* Arrays that a library's caller may have on the device, and change there, between the calls in a loop. */
typedef struct {
    const lw_stmt *calls;
    lw_objects arrays;
} lw_loan;
/* Starts the names of the functions through which it calls. */
#define LW_WRAPPER_PREFIX "lw_enter_"

typedef struct {
    bool all;        /* every loop that is safe, whether or not it pays, and no size tests */
    lw_loops chosen; /* if not empty, just these */
    lw_loops dropped;
    /* Regions whether or not they pay, beside the loops that do. So is a loop with a setting that is no fact.
     */
    lw_loops accepted;
    lw_settings settings; /* one that is illegal is left out, and lw_effects_of_settings says why */
    /* May be null. A plan for the same lw_loop_facts, which must outlive this one. What it worked out is
     * reused as far as it still holds, and that makes planning many times quicker. */
    const lw_plan *earlier;
    const lw_progress *progress;                      /* may be null. If it cancels, there is no plan. */
    const lw_machine *machine;                        /* null for lw_default_machine */
    const lw_measurements *measured;                  /* may be null */
    const struct lw_plugin_findings *plugin_findings; /* likewise */
    const lw_loan *loan;                              /* likewise */
    /* The writer's veto: why it cannot write a region, or null if it can. */
    const char *(*refusal)(lw_arena *arena, const lw_plan *plan, const lw_region *region);
    bool on_threads;    /* regions go to the host's threads, so nothing is copied and no device is started */
    bool on_ranks;      /* they are shared among several devices */
    bool ignores_sizes; /* the writer makes no size tests, so a region leaves the host at every size */
    double launch_seconds; /* the least that a launch takes in the target, if that is more than in CUDA */
    /* To try one nest on another target without mapping all the rest for it: that nest, and its veto. */
    const lw_loop *trial_nest;
    const char *(*trial_refusal)(lw_arena *arena, const lw_plan *plan, const lw_region *region);
} lw_plan_options;

const lw_plan *lw_make_plan(lw_arena *arena, const lw_program *program, lw_program_facts *whole,
                            const lw_loop_facts *loops, const lw_plan_options *options);
/* Another plan for the same program, which reuses what `plan` worked out and must not outlive it. */
const lw_plan *lw_plan_again(lw_arena *arena, const lw_plan *plan, lw_plan_options options);
const lw_plan_options *lw_options_of(const lw_plan *plan);
/* Whether a statement is in what was added to a library's files to stand for its caller. */
bool lw_is_callers_model(const lw_plan *plan, const lw_stmt *stmt);
bool lw_is_for_threads(const lw_plan *plan);
const char *lw_destination_of(const lw_plan *plan); /* "the GPU" or "the CPU's threads" */
const lw_decision *lw_decision_on(const lw_plan *plan, const lw_loop *loop);

#endif
