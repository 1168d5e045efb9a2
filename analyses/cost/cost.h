/* What loops cost: how often they run, the operations and bytes of each run, and the seconds that those take
 * on the host and on the device. A "run" is one execution of a loop statement, with all its iterations.
 * Every figure is an estimate, and nothing's correctness may rest on one. */
#ifndef LW_ANALYSES_COST_COST_H
#define LW_ANALYSES_COST_COST_H

#include "analyses/cost/machine.h"
#include "analyses/loops/stages.h"

/* What was seen of one loop over a whole run of the program. Zero seconds were not measured, and a loop whose
 * figures are all zero never ran. */
typedef struct {
    const char *loop_id;
    double runs;
    double iterations; /* negative if they were not counted */
    double host_seconds;
    double kernel_seconds, transfer_seconds; /* in a port in which the loop is a region */
} lw_loop_measurement;

typedef struct {
    LW_VEC(lw_loop_measurement) loops;
    double program_seconds; /* the original's; 0 if it is not known */
    bool is_older;          /* the profile is from before an edit */
} lw_measurements;

typedef struct lw_costs lw_costs;

/* Answers are worked out when asked for, and kept in `arena`. `machine` and `measured` may be null. */
lw_costs *lw_analyze_costs(lw_arena *arena, const lw_program *program, lw_program_facts *whole,
                           const lw_loop_facts *loops, const lw_machine *machine,
                           const lw_measurements *measured);
const lw_machine *lw_machine_of(const lw_costs *costs);
const lw_loop_measurement *lw_measurement_of(const lw_costs *costs, const lw_loop *loop); /* may be null */

/* ---- Sizes ---- */

/* Where a size comes from, the most trusted first. */
typedef enum { LW_SIZE_MEASURED, LW_SIZE_CONSTANT, LW_SIZE_ASSUMED } lw_size_basis;

typedef struct {
    double value;
    lw_size_basis basis;
} lw_size;

lw_size lw_mean_trips(lw_costs *costs, const lw_loop *loop);
lw_size lw_runs_of(lw_costs *costs, const lw_loop *loop); /* in the whole program */
/* How often a statement runs, or for a loop its body. Only a periodic test is taken to skip it. */
lw_size lw_runs_of_stmt(lw_costs *costs, const lw_stmt *stmt);
/* Whether the text fixes the trips of the loop, and of all loops within and around it. */
bool lw_has_fixed_size(lw_costs *costs, const lw_loop *loop);
/* Whether no if or switch stands between main and the loop, on some way through its callers. */
bool lw_runs_unconditionally(lw_costs *costs, const lw_loop *loop);
/* The loop around `loop`, or else the one that most deeply surrounds a call of its function; or null. */
const lw_loop *lw_outer_loop(lw_costs *costs, const lw_loop *loop);
/* The outermost loop that is running whenever `loop` is, through the callers of its function. It may be
 * `loop`. */
const lw_loop *lw_driver_of(lw_costs *costs, const lw_loop *loop);

/* A variable or a member that decides some trips, and whose value the text does not fix. */
typedef struct {
    const char *name;
    double value; /* that the estimates take; 0 if they go by the loop's kind instead */
} lw_unknown;
typedef LW_VEC(lw_unknown) lw_unknowns;

/* Those in the unmeasured bounds of the loop, and of the loops within and around it. */
lw_unknowns lw_unknowns_of(lw_arena *arena, lw_costs *costs, const lw_loop *loop);
/* Gives one of them a value, for the whole program. It must come before every other question. */
void lw_give_unknown(lw_costs *costs, const lw_loop *loop, const char *name, double value);

/* ---- Work ---- */

typedef struct {
    const lw_loop *loop;
    double runs; /* in each iteration of the loop around it */
} lw_inner_loop;
typedef LW_VEC(lw_inner_loop) lw_inner_loops;

/* The loops that an iteration enters with no other loop between, in the functions that it calls too. */
const lw_inner_loops *lw_loops_within(lw_costs *costs, const lw_loop *loop);

/* The functions with bodies that a function calls outside its loops, or a loop outside its inner ones. */
const lw_functions *lw_calls_of_function(lw_costs *costs, const lw_function *function);
const lw_functions *lw_calls_of_loop(lw_costs *costs, const lw_loop *loop);

/* The bytes of one of loop's arrays that a run touches. */
double lw_bytes_touched(lw_costs *costs, const lw_loop *loop, const lw_array *array);
/* The bytes that are copied for a run: all from the first that it touches to the last. Infinite where a run
 * `on_host` takes the whole array, as a called function's accesses do. */
double lw_bytes_spanned(lw_costs *costs, const lw_loop *loop, const lw_array *array, bool on_host);
/* The separate allocations that those bytes lie in, if the array is the rows of a table; else 0. */
double lw_rows_touched(lw_costs *costs, const lw_loop *loop, const lw_array *array);

/* ---- The host ---- */

/* One run, with the loops within it. */
typedef struct {
    double seconds; /* the measured ones, if there are any */
    double modelled_seconds;
    double operations;
    double memory_bytes; /* that miss every cache */
    const char *limit;   /* what most of the time goes to: "arithmetic", "memory" ... */
    lw_size_basis basis; /* the least trusted of its sizes */
} lw_host_cost;

const lw_host_cost *lw_host_cost_of(lw_costs *costs, const lw_loop *loop);
/* One run of an independent loop that is shared among the host's cores. */
double lw_threaded_seconds(lw_costs *costs, const lw_loop *loop);
/* An entry expression of type double for the seconds of one run of a counted loop, at its real sizes. */
const lw_expr *lw_host_seconds_expr(lw_costs *costs, const lw_loop *loop);
/* Whether most of that is for inner loops of guessed lengths, and an iteration is long enough to watch. */
bool lw_host_seconds_are_guessed(lw_costs *costs, const lw_loop *loop);
lw_size lw_program_seconds(lw_costs *costs);
/* From 0 to 1. */
double lw_share_of(lw_costs *costs, const lw_loop *loop);

/* ---- The device ---- */

/* How a nest is dealt out to threads. With no axes, one thread runs it. */
typedef struct {
    const lw_loop *loop;  /* counted; it may be a piece */
    const lw_loop *whole; /* the listed loop that it is, or is a piece of */
    size_t first, count;  /* a piece's statements; `count` is 0 for a whole loop */
    const lw_loops *axes;
    size_t rank;
    lw_loops team_loops;
    const unsigned *block; /* the threads of a block along each axis, or of a team; null for the usual */
    bool is_abreast;       /* neighbouring threads are in different teams */
    const lw_stages
        *stages; /* if it is launched for each of them; the costs are then those of all together */
} lw_layout;

/* One launch. It takes as long as the slowest of its limits, after the launch itself. */
typedef struct {
    double seconds;
    double threads, operations, memory_bytes, atomics;
    double launch_seconds;
    double arithmetic_seconds, memory_seconds;
    double cache_seconds;  /* serving each warp's loads and stores, which is where coalescing counts */
    double thread_seconds; /* the steps that one thread takes in turn */
    double atomic_seconds;
    double coalesced_share; /* of the accesses, those in which a warp touches no more lines than it must */
    bool is_awaited;        /* it hands a scalar back, so the host waits for it */
} lw_device_cost;

lw_device_cost lw_device_cost_of(lw_costs *costs, const lw_layout *layout);
/* The same terms for a run of the loop on the host's threads. The launch is their fork and join. */
lw_device_cost lw_threads_cost_of(lw_costs *costs, const lw_loop *loop);

#endif
