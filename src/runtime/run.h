/* One run of a ported loop, as its launcher described it, and the stages that run.c takes it through. */
#ifndef LW_RUN_H
#define LW_RUN_H

#include "lw_launch.h"
#include "report.h"
#include "rows.h"

struct lw_data {
    lw_run *run;
    const char *name;
    uintptr_t base;
    lw_element element;
    unsigned use;
    int class_number;
    lw_data *table;
    long slot_offset, slot_stride;
    bool has_bounds;
    long low, high;
    bool has_sample;
    long sample;
    struct {
        const lw_data *indices;
        long stride, low, high;
    } gather;
    const lw_field *fields;
    size_t field_count;

    /* What lw_resolve found: many rows, or one range, which may be empty. */
    bool is_resolved;
    lw_row_set *rows;
    lw_allocation *allocation; /* null if the range needs none */
    lw_interval range;
    bool has_unknown_extent; /* of unregistered memory that only guards are about */
    bool shapes_footprints;  /* see lw_depends_on_contents */
    bool is_only_added_to;   /* see lw_only_adds_to */
    uintptr_t slot;          /* where the base stands in the table, or 0 */
};

struct lw_cell {
    lw_run *run;
    const char *name;
    void *host;
    lw_element element;
    bool is_final;
    size_t offset; /* in the run's `finals` or `cell_bytes` */
};

typedef enum { LW_DISJOINT, LW_DISTINCT_ROWS, LW_NO_REPEATS, LW_ASCENDING } lw_guard_kind;

typedef struct {
    lw_guard_kind kind;
    lw_data *first, *second;
    bool same_is_safe;
    const char *text;
    bool is_assumed;
} lw_guard;

/* A slab or partials. */
typedef struct {
    lw_geometry *geometry;
    lw_data *scratch;
    bool is_slab;
    size_t size;            /* of one copy, or of one block's value */
    size_t counters_offset; /* in the run's `cell_bytes` */
    lw_block block;
    lw_slab slab;
    lw_partials partials;
} lw_work;

typedef struct {
    const lw_data *data;
    uintptr_t base;
    long row;
    lw_interval range;
    char *bytes;
} lw_side_copy;

typedef struct {
    int class_number;
    bool is_written;
} lw_class_use;

typedef struct {
    unsigned long gaining, small; /* those that would be faster on the device, and the others */
} lw_run_counts;

/* What is remembered of a site. */
typedef struct lw_history {
    lw_account *account;
    bool is_described, has_noted_sum;
    int alarms;                 /* in its latest runs */
    LW_LIST(lw_class_use) uses; /* by its arrays */
    /* For choice.c: */
    double slowness; /* the host's measured time over its estimate; 0 until measured */
    double missed, patience, paid, earned_before;
    unsigned long fallbacks;
    bool has_rows;
    double promise, each_time; /* what its runs to come will gain; the copies that each of them needs */
    double toll;               /* what small loops would take from each of them */
    int foreseen_moves;
    /* For tolls.c: */
    lw_run_counts own_runs, runs_around;
    double small_runs_beside;
    /* For retreat.c; the times are those of a run on the host: */
    bool has_run_on_device;
    double longest_in_streak, withdrawn_below;
    /* For foresight.c: */
    unsigned long round, tiny_runs_counted;
    double runs_in_round, last_host_seconds;
    int fruitless_waits, runs_unheld; /* for sweeps.c */
    /* For lw_narrow_teams: */
    long rows_seen;
    double unevenness;
    struct lw_layout *layout; /* for ranks/runs.c */
} lw_history;

typedef struct {
    char *device;
    size_t size;
    const struct lw_chunk *chunk;
} lw_backup_piece;

typedef LW_LIST(char) lw_bytes;

/* Each thread has one, which its runs reuse. */
struct lw_run {
    lw_history *history;
    uint64_t number;
    lw_failure failure;
    const char *detail;
    bool bases_are_unknown;
    long trips;
    bool fails_condition; /* of a guard, even if `failure` was already something else */
    bool tests_assumptions;
    bool reaches_further, has_alarm, needs_backup;
    int alarm; /* what the kernels have raised, once lw_takes_back has looked */
    bool reorders, is_checking;
    long product_depth; /* the terms in each sum of a matrix product that was made by tiles; or 0 */

    /* May be null. A back end's last word once its device is open: it may change geometries, add cells or
     * fail. */
    bool (*suits_device)(lw_run *run);

    bool has_estimate;
    double host_seconds, threads;
    long launches;
    double runs_ahead;  /* that can be counted on, this one among them */
    bool has_known_end; /* the program has no runs of it beyond those foreseen */
    bool may_hand_over;
    long done;         /* the iterations that the host has run, in a trial */
    double loop_start; /* if the original loop is being timed */

    LW_LIST(lw_data *) arrays;
    LW_LIST(lw_cell *) cells;
    LW_LIST(lw_work *) works;
    LW_LIST(lw_block) loans; /* see lw_borrow */
    LW_LIST(lw_guard) guards;
    LW_LIST(lw_allocation *) borrowed; /* unregistered memory, for this run only */
    LW_LIST(lw_side_copy) side_copies;
    double scale; /* for LW_CHECK: the largest number that the loop reads */
    lw_bytes cell_bytes, finals;
    lw_block cell_block, backup;
    LW_LIST(lw_backup_piece) backup_pieces;

    LW_LIST(void *) records; /* see lw_new_record */
    size_t records_used;
};

/* ---- run.c ---- */

/* Only the first failure is kept. Returns false. */
bool lw_fail(lw_run *run, lw_failure failure, const char *detail);
/* A zeroed lw_data, lw_cell or lw_work that lasts until the next run. */
void *lw_new_record(lw_run *run);
bool lw_is_in_original_loop(void);
/* The run of the original loop that this thread is in, unless it is also in another; or null. */
lw_run *lw_outermost_original_loop(void);
void lw_leave_original_loop(void); /* that one, before its end */
/* The array of the current run that holds a device address, and the offset from its base; or null. */
const char *lw_array_at(const char *device, long *offset);

/* ---- reach.c: from pointers to allocations ---- */

bool lw_resolve(lw_run *run);
lw_interval lw_bounds_from(const lw_data *data, uintptr_t base);
/* Whether the bounds lie mostly before the base. */
bool lw_looks_back(const lw_data *data);
/* The allocation that a pointer of this array belongs to, or null. False if that cannot be told. */
bool lw_locate(const lw_data *data, uintptr_t base, lw_allocation **allocation);
void lw_return_borrowed(lw_run *run);

/* ---- arrays.c: moving them ---- */

typedef struct {
    lw_allocation *allocation;
    lw_interval range;
} lw_span;

/* The memory that an array occupies, as `count` spans. */
size_t lw_span_count(const lw_data *data);
lw_span lw_span_of(const lw_data *data, size_t index);
bool lw_goes_to_device(const lw_data *data);
bool lw_is_written_there(const lw_data *data);

/* Whether the original loop would need anything fetched or invalidated. */
bool lw_may_be_resident(const lw_run *run);
void lw_arrays_to_host(lw_run *run);
bool lw_give_mirrors(lw_run *run);
void lw_arrays_to_device(lw_run *run);
void lw_arrays_after_kernels(lw_run *run);

/* ---- workspace.c: cells, slabs and partials ---- */

/* False if the device is full. Slabs take at most `slab_budget` bytes each, if one warp's copies fit in it.
 */
bool lw_give_workspace(lw_run *run, size_t slab_budget);
void lw_workspace_to_device(lw_run *run);
void lw_fetch_cells(lw_run *run);
const char *lw_value_of(const lw_cell *cell);
void lw_store_cells(lw_run *run);
/* After lw_fetch_cells under LW_CHECK: the greatest sum of the sizes of a reduction's terms. */
double lw_magnitude_of_terms(const lw_run *run);
void lw_return_workspace(lw_run *run);

/* ---- alarms.c ---- */

/* The first needs the mirrors, and is false if the device is full. The second comes just before the kernels.
 */
bool lw_give_backup(lw_run *run);
void lw_make_backup(const lw_run *run);
/* After lw_fetch_cells: if an alarm was raised, fails the run, and restores what only the device had. */
bool lw_takes_back(lw_run *run);

/* ---- geometry.c ---- */

size_t lw_block_count(const lw_geometry *geometry);
size_t lw_owners_in_block(const lw_geometry *geometry); /* threads, or teams */
void lw_limit_blocks(lw_geometry *geometry, size_t most);
/* lw_one_point_each, which returns false where that fails. */
bool lw_give_each_point_a_thread(lw_geometry *grid);

/* ---- fitting.c ---- */

/* Does what lw_in_blocks says. Returns null, or why the shape does not suit. */
const char *lw_change_blocks(const lw_run *run, lw_geometry *geometry, const unsigned threads[3]);

/* ---- guards.c ---- */

bool lw_guards_hold(lw_run *run);
/* How far an array of integers rises from each to the next. */
typedef struct {
    double greatest, sum_of_squares;
} lw_rises;
lw_rises lw_rises_in(const lw_data *data);

/* ---- choice.c: which side is faster ---- */

/* The estimate, corrected by the runs that have been timed. */
double lw_seconds_on_host(const lw_run *run);
/* From the sizes alone; and then, once the run is resolved, from where the data are. */
bool lw_device_may_pay(lw_run *run);
bool lw_device_pays(lw_run *run);
/* `share` of a run is left, and `fare` is for its arrays. */
bool lw_rest_pays_for_start(const lw_run *run, double share, double fare);
void lw_before_original_loop(lw_run *run);
void lw_after_original_loop(lw_run *run);

/* ---- tolls.c ---- */

enum { LW_MANY_SMALL_RUNS = 4 }; /* these launches cost as much as a round trip of a few bytes */
/* Counts a run. For one that gains: how many small runs have lately come to each such, up to that many, which
 * is also the answer until they have been counted. */
double lw_small_runs_beside(lw_history *history, bool gains);

/* ---- retreat.c ---- */

void lw_note_device_run(lw_run *run);
/* Whether a run that has an estimate must stay on the host. It is counted if so. */
bool lw_is_withdrawn(const lw_run *run);

/* ---- trials.c ---- */

/* Fails the run, and has its original loop watched. Returns false. */
bool lw_begin_trial(lw_run *run, double fare);
/* Returns the iterations that are done, if the loop has just been handed over; otherwise 0. */
long lw_end_trial(void);

/* ---- shadow.c: LW_CHECK ---- */

/* Its range is empty if nothing is to be checked. One walk of the rows takes one fresh `visit`. */
lw_side_copy lw_checked_part_of_row(const lw_data *data, size_t k, uint64_t visit);
void lw_keep_side_copies(lw_run *run);
void lw_compare_side_copies(lw_run *run);

#endif
