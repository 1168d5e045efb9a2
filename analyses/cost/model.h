/* What the parts of the cost model share. */
#ifndef LW_ANALYSES_COST_MODEL_H
#define LW_ANALYSES_COST_MODEL_H

#include "analyses/cost/cost.h"

enum { LW_LINE_BYTES = 64, LW_PAGE_BYTES = 4096, LW_DEEPEST_PATH = 8 };

typedef struct lw_stores lw_stores;

struct lw_costs {
    lw_arena *arena;
    const lw_program *program;
    lw_program_facts *whole;
    const lw_loop_facts *loops;
    const lw_machine *machine;
    lw_size program_seconds;    /* 0 until it is asked for, unless it was measured */
    double nest_seconds;        /* of all outermost loops; likewise */
    GHashTable *measurements;   /* by loop id */
    GHashTable *assumed_inputs; /* from lw_input_at to a double; null until a size must be assumed */
    GHashTable *size_inputs;    /* those that bound an independent loop; null until they are asked for */
    GHashTable *piecemeal;      /* the objects that are allocated in loops; null until rows are priced */
    GHashTable *given_inputs;   /* the same for the values that the user gave */
    lw_stores *stores;          /* null until a member's value is asked for */
    GHashTable *members;        /* from an lw_field to its one value, as a double, or NAN */
    /* The answers so far, by loop or by function. */
    GHashTable *bodies, *trips, *runs, *outer_loops, *nest_heights, *tilings, *motions, *footprints,
        *host_costs;
};

/* ---- work.c ---- */

typedef struct {
    double doubles, floats, integers; /* additions, multiplications, comparisons */
    double divisions;                 /* square roots too */
    double maths, library;            /* calls, in additions */
    double loads, stores, branches;
} lw_operations;

/* A load or a store that reaches memory. */
typedef struct {
    const lw_expr *place;
    double times;
    bool is_write;
} lw_site;

/* One iteration of a loop or one call of a function, with the functions that it calls but without any loop.
 * Conditional code is counted by how often it is likely to run. */
typedef struct {
    lw_operations operations;
    LW_VEC(lw_site) sites;
    lw_inner_loops inner;
    lw_functions calls;
} lw_body;

const lw_body *lw_body_of_loop(lw_costs *costs, const lw_loop *loop);
const lw_body *lw_body_of_function(lw_costs *costs, const lw_function *function);
const lw_body *lw_body_of_piece(lw_costs *costs, const lw_loop *loop, size_t first, size_t count);
/* The share of a statement's runs that enter one of its branches; 1 if it has none. */
double lw_odds_of(lw_costs *costs, const lw_stmt *stmt);
double lw_operation_count(const lw_operations *operations);
/* The additions' worth of time that each iteration must wait for the one before. */
double lw_carried_latency(const lw_loop *loop);

/* ---- values.c ---- */

/* One iteration of a loop, within one iteration of each loop around it. */
typedef struct lw_moment {
    const lw_loop *loop;
    double counter;
    const struct lw_moment *outer;
} lw_moment;

/* Stands in for the inputs: the variables and members whose values the text does not fix. An input that has a
 * default, as in `argc > 1 ? atoi(argv[1]) : 4096`, is guided by it. */
typedef struct {
    double probe;   /* if not 0, what every input gets instead */
    lw_exprs met;   /* the places of the inputs that were probed */
    bool is_guided; /* an input had a value from the user */
} lw_guesses;

const void *lw_input_at(const lw_expr *place); /* the variable or the field */
/* What an input is taken to be; 0 if nothing suggests a value. */
double lw_guess_of(const lw_costs *costs, const lw_expr *place);

/* These fail if the text of the program does not fix the value. `around` and `guesses` may be null. */
bool lw_trips_at(lw_costs *costs, const lw_loop *loop, const lw_moment *around, lw_guesses *guesses,
                 double *trips);
/* An entry expression of `loop`, halfway through each of the loops around it. */
bool lw_typical_value(lw_costs *costs, const lw_loop *loop, const lw_expr *expr, double *value);
/* One that may also read the loop's counter, with a made-up size for every input. */
bool lw_probed_value(lw_costs *costs, const lw_loop *loop, const lw_expr *expr, double counter,
                     double *value);
/* Whether the loop steps an index towards a bound, even if it may do more than a counted loop may. */
bool lw_has_bound(const lw_loop *loop);
/* Whether its step is no constant, and a loop within it starts at its index. */
bool lw_steps_by_given_tiles(lw_costs *costs, const lw_loop *loop);

/* ---- members.c ---- */

/* All that the program assigns to a member, in any struct of its type; null if it may get other values. */
const lw_exprs *lw_values_stored_in(lw_costs *costs, const lw_field *field);

/* ---- sizes.c ---- */

const lw_loop *lw_loop_around(const lw_costs *costs, const lw_stmt *stmt); /* in its function, or itself */
double lw_trips(lw_costs *costs, const lw_loop *loop);
lw_size_basis lw_less_trusted(lw_size_basis a, lw_size_basis b);
bool lw_has_measured_trips(const lw_costs *costs, const lw_loop *loop);
/* The mean over the loops around it in its function. Fails as lw_trips_at does. */
bool lw_trips_by_text(lw_costs *costs, const lw_loop *loop, lw_guesses *guesses, double *mean);

/* ---- assumed.c ---- */

double lw_assumed_trips(lw_costs *costs, const lw_loop *loop);

/* ---- memory.c ---- */

/* Loops one within the other, the outermost first. */
typedef struct {
    const lw_loop *loops[LW_DEEPEST_PATH];
    size_t depth;
} lw_path;

/* How a site moves from one iteration of a loop to the next. */
typedef struct {
    const lw_array *array; /* null for the iteration's own variables, and for a cell that it reduces into */
    double bytes;          /* never negative; a page if it moves by rows of unknown length */
    bool is_irregular;
    bool is_invariant; /* its value too, so it is loaded once before the loop */
} lw_motion;

lw_motion lw_motion_along(lw_costs *costs, const lw_site *site, const lw_loop *loop);
double lw_site_bytes(const lw_site *site);
/* The bytes, in whole lines, that a site touches in one run of the path's loop number `from`. */
double lw_site_span(lw_costs *costs, const lw_site *site, const lw_path *path, size_t from);
/* Whether an earlier site of the body brings in the same lines, as the neighbours in a stencil do. */
bool lw_follows_another_site(lw_costs *costs, const lw_body *body, const lw_site *site, const lw_loop *loop);

typedef struct {
    double iteration_bytes, run_bytes;
    GHashTable *by_array; /* to a double: its part of run_bytes */
} lw_footprint;

const lw_footprint *lw_footprint_of(lw_costs *costs, const lw_loop *loop);

/* ---- waves.c ---- */

double lw_stage_count(lw_costs *costs, const lw_stages *stages); /* 1 for null */
double lw_points_in_wave(lw_costs *costs, const lw_stages *stages);
/* In a wave, the next iteration of a staged loop is some places behind in its row. `stages` may be null. */
lw_motion lw_motion_in_stage(lw_costs *costs, const lw_site *site, const lw_loop *loop,
                             const lw_stages *stages);

#endif
