/* One kernel as it is printed. Its parameters come into being as its text first needs them, and each adds its
 * argument to the launcher. */
#ifndef LW_ADVISORS_WRITERS_CUDA_KERNEL_H
#define LW_ADVISORS_WRITERS_CUDA_KERNEL_H

#include "advisors/writers/cuda/launcher.h"

typedef struct {
    const char *coordinate; /* the number of the iteration that a thread is running */
    const char *iteration;  /* the same in the whole loop, of which a rank runs only a part */
    const char *extent;     /* the parameter, once there is one */
    const char *host_extent;
    const char *first;            /* the parameter with the number at which that part starts; or null */
    const char *host_count;       /* of that part; null if the axis is not cut */
    const char *part, *host_part; /* in stages: the lw_part of it that is due */
    const char *done;             /* the parameter with the iterations that the host has run; or null */
    bool is_outermost;            /* its loop over coordinates stands around the whole nest */
} lw_cu_axis;

/* The runtime's functions for one way of laying teams out. */
typedef struct {
    const char *number, *count, *member, *size, *wait, *reduce;
} lw_cu_team;

/* A scalar whose threads' copies become one value. */
typedef struct {
    const lw_scalar *scalar;
    const char *name;
    const char *when; /* holds the number of the iteration that last set it, if that matters */
    const char *cell; /* the parameter through which the kernel returns it; in a team, its place in memory */
    const char *host_cell; /* the launcher's lw_cell */
} lw_cu_result;
typedef LW_VEC(lw_cu_result) lw_cu_results;

/* A block's own sums for an array's numbers of one type. */
typedef struct {
    const lw_array *array;
    const lw_type *type;
    const lw_var *var;
    const char *room, *updates; /* in the launcher */
    const char *mark;
} lw_cu_bins;

/* What the threads put together for one result, and how its parts are taken out again. */
typedef struct {
    const char *type, *value, *combiner;
    const char *size;               /* as the launcher knows it */
    const char *key_type, *payload; /* of an extreme with its companions */
    LW_VEC(struct {
        const lw_cu_result *result;
        const char *member;
    }) parts;
} lw_cu_bundle;

typedef struct {
    const lw_kernel *plan;
    const lw_loop *loop;
    lw_cu_launcher *launcher;
    lw_cu_printer *printer;
    lw_cu_context context;
    const char *name;
    const char *geometry; /* the launcher's variable */
    lw_strings parameters, parameter_names, arguments;
    lw_strings setup;       /* the launcher's lines that need the geometry and the arrays */
    bool reorders_for_good; /* in stages, where not even one thread keeps the order */
    bool reorders;          /* floating-point sums or products */

    size_t nest_length;   /* of the text before its threads combine their results */
    const char *combined; /* a result that the whole grid puts together; null if there is none */

    lw_cu_axis axes[LW_MAX_AXES];
    bool takes_points;  /* the grid has a thread for every point or strip */
    int lead;           /* then: the idle threads before the first point along x */
    lw_strings pitches; /* and the arguments of its lw_pitch parameters */
    int root_axis;      /* -1 if every thread runs all of the outermost loop's iterations */
    const lw_cu_team *team;
    const lw_loop *team_loop; /* that is being printed */
    const char *team_trips;
    int64_t team_result_bytes; /* of all that its teams have combined so far */
    int64_t reduction_bytes;   /* the most shared memory that its reductions take */
    lw_cu_results results;
    LW_VEC(lw_cu_bins) bins;
    lw_strings iteration_start; /* lines for each iteration of lw_cu_innermost */
    lw_strings iteration_end;   /* and of the outermost loop */
    lw_strings resets;          /* lines that give variables their values from before the loop */

    const char *wave;                          /* the parameter */
    const char *host_stage, *host_stage_count; /* the launcher's variables */
    lw_strings stage_start;                    /* its lines for each stage */

    bool at_entry;          /* an entry expression of the outermost loop is being printed */
    GHashTable *snapshots;  /* likewise for an inner loop: from variables to copies of their earlier values */
    GHashTable *starts;     /* from variables to the parameters with their values from before the loop */
    GHashTable *pointers;   /* from arrays to the kernel's names for their bases */
    GHashTable *on_device;  /* from arrays to the launcher's names for their lw_data */
    GHashTable *host_loads; /* the places that the launcher has read for the kernel */
    LW_VEC(lw_cu_named_load) hoisted;
    const char *box; /* the launcher's variable, if the ranks share it out */
    const struct lw_access_patterns *patterns;
    struct lw_cu_pairs *pairs;     /* see methods.h */
    struct lw_cu_product *product; /* see products.h */
    struct lw_cu_sweep *sweep;     /* see sweeps.c */
} lw_cu_kernel;

/* ---- kernel.c ---- */

lw_cu_kernel *lw_cu_new_kernel(lw_cu_launcher *launcher, const lw_kernel *plan, const char *name);
/* Prints the nest, within the loops that have been opened for its outermost axes. */
void lw_cu_print_root(lw_cu_kernel *kernel);
/* Adds the kernel to the source, and to the launcher all that must come before lw_ready but the guards. */
const lw_cu_kernel *lw_cu_write_kernel(lw_cu_launcher *launcher, const lw_kernel *plan, const char *name);
const char *lw_cu_add_parameter(lw_cu_kernel *kernel, const char *type, const char *name,
                                const char *argument);
/* Opens the launcher's loop over a rank's boxes, and returns the geometry for each. */
const char *lw_cu_open_boxes(const lw_cu_kernel *kernel);
const char *lw_cu_extent(lw_cu_kernel *kernel, size_t axis);
/* Whether a loop always makes as many trips as its axis's extent. */
bool lw_cu_fills_axis(const lw_cu_kernel *kernel, const lw_loop *loop, size_t axis);
/* If the axes are one rectangular nest, its innermost loop, where lw_cu_is_last tells the last iteration. */
const lw_loop *lw_cu_innermost(const lw_cu_kernel *kernel);
const char *lw_cu_is_last(lw_cu_kernel *kernel);

/* ---- points.c ---- */

void lw_cu_prepare_points(
    lw_cu_kernel *kernel); /* of a grid whose threads may take their points in any order */
void lw_cu_print_points(lw_cu_kernel *kernel); /* leaves its braces open */
size_t lw_cu_strip_axis(const lw_kernel *plan);
bool lw_cu_has_light_body(const lw_loop *loop);
bool lw_cu_has_deep_strips(const lw_cu_kernel *kernel);

/* ---- inputs.c ---- */

lw_cu_binding lw_cu_import(lw_cu_printer *printer, const lw_var *var);
const char *lw_cu_import_length(lw_cu_printer *printer, const lw_type *array);
lw_cu_code lw_cu_import_load(lw_cu_printer *printer, const lw_expr *expr);
bool lw_cu_fits_in_thread(const lw_var *var);
bool lw_cu_declare_on_slab(lw_cu_printer *printer, const lw_var *var);
/* The parameter that holds a variable's value from before the loop. */
const char *lw_cu_start_of(lw_cu_kernel *kernel, const lw_var *var);
/* Whether each thread has its own copy of the array. */
bool lw_cu_is_private(const lw_cu_kernel *kernel, const lw_array *array);
/* Whether it is a work array of which the launcher is not even told. */
bool lw_cu_is_left_on_host(const lw_cu_kernel *kernel, const lw_array *array);
/* Gives the array a place on the device, and returns the name that its lw_data will have. */
const char *lw_cu_send_to_device(lw_cu_kernel *kernel, const lw_array *array);
/* Whether no byte is in both, by proof or by a guard. */
bool lw_cu_are_kept_apart(const lw_cu_launcher *launcher, const lw_array *a, const lw_array *b);
void lw_cu_prepare_scratch(lw_cu_kernel *kernel);
/* Sets aside a slab by `request`, and returns the text of this thread's part. */
const char *lw_cu_part_of_slab(lw_cu_kernel *kernel, const lw_type *type, const char *stem,
                               const char *request);

/* ---- heap.c ---- */

void lw_cu_prepare_heap(lw_cu_kernel *kernel);
/* A malloc, calloc or free in the loop's own body, unless the blocks are pooled; else null text. */
lw_cu_code lw_cu_own_block_call(lw_cu_kernel *kernel, const lw_expr *call);

/* ---- arrays.c ---- */

void lw_cu_check_arrays(const lw_cu_kernel *kernel); /* refuses those that cannot be described */
void lw_cu_describe_arrays(const lw_cu_kernel *kernel);
const char *lw_cu_data_of(const lw_cu_kernel *kernel, const lw_array *array); /* then: its lw_data */
void lw_cu_write_guards(lw_cu_launcher *launcher);

/* ---- bins.c ---- */

void lw_cu_prepare_bins(lw_cu_kernel *kernel);
void lw_cu_flush_bins(const lw_cu_kernel *kernel);
void lw_cu_find_room_for_bins(const lw_cu_kernel *kernel); /* in the launcher, after lw_ready */

/* ---- sweeps.c, turning.c ---- */

typedef struct lw_cu_sweep {
    lw_cu_kernel *point;
    const struct lw_cu_sweep *partner; /* the sweep before it in the time loop, or else itself */
    const lw_var *near;                /* stands for the values around the point */
    const char *coordinates;           /* the point's parameters for them */
    const char *call;                  /* the arguments of lw_sweep_later that follow the site */
} lw_cu_sweep;

void lw_cu_write_sweep(lw_cu_kernel *kernel);                          /* after its arrays are described */
void lw_cu_offer_sweep(const lw_cu_kernel *kernel, const char *where); /* just before the launch */
/* Opens the loops over a thread's coordinates on both axes. */
void lw_cu_open_squares(lw_cu_kernel *kernel);

/* ---- trials.c ---- */

void lw_cu_prepare_trial(lw_cu_kernel *kernel);
void lw_cu_offer_trial(const lw_cu_kernel *kernel); /* once the launcher has all its arguments */

/* ---- sharing.c ---- */

/* Opens the loop over a thread's coordinates on one axis. */
void lw_cu_open_axis(lw_cu_kernel *kernel, size_t axis, const char *trips);
/* Prints the loops whose iterations are shared out, and in a team's code the stores. */
bool lw_cu_share(lw_cu_printer *printer, const lw_stmt *stmt);
/* Prints a pair loop's inner loop over those iterations that lw_cu_open_partners picks. */
void lw_cu_print_for_partners(lw_cu_kernel *kernel, const lw_loop *loop);
/* So that the statement may be printed again. */
void lw_cu_forget_variables(lw_cu_printer *printer, const lw_stmt *stmt);
/* Prints the iteration of a loop whose number is `number`, if it has one. Returns its trips. */
const char *lw_cu_print_one_iteration(lw_cu_kernel *kernel, const lw_loop *loop, const char *number);

/* ---- stages.c ---- */

void lw_cu_prepare_stages(lw_cu_kernel *kernel);
/* Opens the launcher's loop over the stages, and returns the geometry for each. */
const char *lw_cu_open_stages(const lw_cu_kernel *kernel);
bool lw_cu_has_rows(const lw_cu_kernel *kernel, const lw_loop *loop); /* whether its body is a wave's row */
void lw_cu_print_row(lw_cu_kernel *kernel, const lw_loop *loop);

/* ---- results.c ---- */

void lw_cu_prepare_results(lw_cu_kernel *kernel);
/* Gives a kernel that may meet a NaN or an exit the flag by which it asks for the original loop. */
void lw_cu_prepare_alarm(lw_cu_kernel *kernel);
/* After the for's first clause: leaves a sum's earlier value in one thread only. */
void lw_cu_start_results(lw_cu_kernel *kernel);
void lw_cu_finish_results(lw_cu_kernel *kernel);
/* The same within a team, around one of its loops. */
lw_cu_results lw_cu_start_team_results(lw_cu_kernel *kernel, const lw_loop *loop, const char *coordinate);
void lw_cu_finish_team_results(lw_cu_kernel *kernel, const lw_cu_results *results);

#endif
