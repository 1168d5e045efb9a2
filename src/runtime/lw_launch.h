/* What a launcher calls. lw_kernel.cuh adds typed forms of these, and has a whole example.
 *
 * A launcher describes one run of its loop between lw_begin and lw_ready. Nothing there stores to the
 * program's memory, and nothing needs its result tested: after a failure the other calls do no harm, and
 * lw_ready reports it. Describe every array even then, because the original loop needs them on the host. */
#ifndef LW_LAUNCH_H
#define LW_LAUNCH_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One ported loop. Make it static, and leave `history` null. */
typedef struct {
    const char *where; /* "heat.c:31" */
    bool is_dropped;   /* the original loop always runs */
    struct lw_history *history;
} lw_site;

typedef struct lw_run lw_run;
typedef struct lw_data lw_data;
struct lw_tiny_passes;

lw_run *lw_begin(lw_site *site);
/* False: the host's copy is valid, and the launcher must return 0. True: it must launch, and call lw_end. */
bool lw_ready(lw_run *run);
/* Returns what the launcher must: 1, or under LW_CHECK 0, so that the original loop runs as well. */
int lw_end(lw_run *run);

/* ---- Entry expressions ---- */

/* Reads the program's memory, wherever it is valid. An address that cannot be read gives zeros, and fails. */
void lw_peek_bytes(lw_run *run, void *value, const void *address, size_t size);
/* Fails because an entry expression has no value, so that bases and bounds are not to be trusted. */
void lw_cannot_evaluate(lw_run *run);
/* The loop's trips; with none, it is left to the host. Every launcher calls this. */
void lw_trips(lw_run *run, long trips);
/* If `does`, the original loop takes a branch that the kernels lack, and may touch any memory there. */
void lw_reaches_further(lw_run *run, bool does);
/* Lets the runtime choose the faster side. `threads` is how many can work at once. A launcher that does not
 * call this always prefers the device. */
void lw_expect(lw_run *run, double host_seconds, double threads, long launches);
/* After lw_expect, if the host has LW_IS_TINY before the launcher's call. */
void lw_allow_passes(lw_run *run, struct lw_tiny_passes *passes);
/* After lw_expect: how often the loop runs in each run of the host loop numbered `outermost`, or else in the
 * whole program. A port then need not wait to see whether the device's start and the transfers will pay. */
enum { LW_NO_LOOP };
typedef enum { LW_RUNS_AT_LEAST, LW_RUNS_AS_PROFILED, LW_RUNS_IN_ALL } lw_runs_basis;
void lw_expect_runs(lw_run *run, double runs, int outermost, lw_runs_basis basis);
/* What lw_host_repeats last said of a host loop, or 0. */
double lw_trips_of(int loop_number);
double lw_trips_up_to(int loop_number, double most);
/* Before lw_ready, if the original loop has LW_UNTIL_HANDED_OVER. The kernel must then skip the iterations
 * that are done. */
void lw_may_hand_over(lw_run *run);
long lw_done_on_host(const lw_run *run);
/* A short cut for small loops that run very often, to be called before the arrays are described. True: the
 * run is over, as if lw_ready had been false. The site's arrays must have the same classes on every run. */
bool lw_leaves_early(lw_run *run);

/* ---- Arrays ---- */

enum {
    LW_READ = 1,
    LW_WRITE = 2,             /* with neither, the pointer is only compared */
    LW_BEFORE = 4,            /* the pointer may stand one element early; more needs lw_sample */
    LW_SCRATCH = 8,           /* kernels use only the copies of lw_private, so nothing moves */
    LW_GUARD_ONLY = 64,       /* no kernel uses it, so it needs no device copy */
    LW_UNDER_CONDITION = 128, /* every access is, so the pointer may be a dangling one */
                              /* For lw_bounds: */
    LW_REACHED = 16,     /* the first and last bytes are accessed, or the bounds are one whole variable's */
    LW_OVERWRITTEN = 32, /* every byte is written, and none is read before */
};

/* In place of a class: the memory goes up at each launch, and comes back at once. */
enum { LW_ESCAPED = -1 };

typedef enum { LW_BYTES, LW_SIGNED, LW_UNSIGNED, LW_REAL } lw_kind;

typedef struct {
    lw_kind kind; /* of a number; LW_BYTES for a pointer or a struct */
    size_t size;
    size_t step; /* of what the pointer points to, which may be an array of these; 0 if just one. In a cell,
                    of a complex number's part. */
} lw_element;

/* `count` numbers in a struct. */
typedef struct {
    const char *name; /* ".pos.x" */
    size_t offset, count;
    lw_element element;
} lw_field;

/* The memory behind `base`, which may be null or a dummy if the loop does not then use it. */
lw_data *lw_use_bytes(lw_run *run, const char *name, const void *base, lw_element element, unsigned use,
                      int class_number);
/* The memory behind the pointers that stand at offset + k * stride bytes from the base of `table`, or from
 * each of its rows, within its bounds. A stride of 0 means one pointer. Kernels that load those pointers get
 * device addresses; they must not store pointers. */
lw_data *lw_rows_bytes(lw_data *table, const char *name, long offset, long stride, lw_element element,
                       unsigned use, int class_number);
/* Every access lies within these byte offsets from the base, or from each row's, `high` excluded. They may be
 * wider than the allocation. Without bounds, the whole allocation counts. */
void lw_bounds(lw_data *data, long low, long high, unsigned how);
/* For a pointer that may stand more than one element before its allocation, and then says nothing of which
 * that is. The loop accesses the byte at this offset from the base, if any allocation has it. */
void lw_sample(lw_data *data, long offset);
/* Lets LW_CHECK compare a written array of structs by its numbers, and not byte for byte. The list must
 * be static. */
void lw_fields(lw_data *data, const lw_field *fields, size_t count);

/* After lw_ready: the device's counterpart of the base. Of rows, only if they are one pointer. */
void *lw_device_base(const lw_data *data);

/* ---- Guards. `text` says what must hold. ---- */

void lw_guard_condition(lw_run *run, bool holds, const char *text);
void lw_guard_disjoint(lw_data *first, lw_data *second, bool same_is_safe, const char *text);
/* Each access of `data` lies from `low` to `high` bytes past `stride` times one of the
 * indices. They are looked at only if lw_guard_disjoint would otherwise fail. */
void lw_gathered_by(lw_data *data, lw_data *indices, long stride, long low, long high);
void lw_guard_distinct_rows(lw_data *rows, const char *text);
/* These two are about the integers within the bounds. */
void lw_guard_no_repeats(lw_data *indices, const char *text);
void lw_guard_ascending(lw_data *indices, const char *text);
/* True under LW_CHECK. The guards that follow are then those that the user has vouched for, and one that
 * fails stops the program. */
bool lw_tests_assumptions(lw_run *run);

/* ---- Scalars that the loop leaves behind ---- */

typedef struct lw_cell lw_cell;

/* A cell on the device that starts with the value at `host`, where lw_end stores it again. */
lw_cell *lw_result_bytes(lw_run *run, const char *name, void *host, lw_element element);
void *lw_device_cell(const lw_cell *cell); /* after lw_ready */
/* An int for lw_watch_for_nan, lw_give_up, lw_in_slice and lw_if_set. If it is raised, lw_end has the
 * original loop run instead. That `needs_backup` unless it is sure to write all that the kernels did, and
 * reads none of it first. */
lw_cell *lw_alarm(lw_run *run, bool needs_backup);
enum { LW_ALARM_NAN = 1, LW_ALARM_EXIT = 2, LW_ALARM_STRAY = 4, LW_ALARM_CUT_SHORT = 8, LW_ALARM_UNSET = 16 };
/* A value that the launcher has worked out itself, which lw_end stores at `host`. */
void lw_final_bytes(lw_run *run, const char *name, void *host, const void *value, lw_element element);

/* ---- Geometry ---- */

/* A grid may have fewer threads than an axis has iterations, so kernels stride. Calls that take a geometry's
 * address may shrink it until lw_ready returns. */
typedef struct lw_geometry {
    unsigned blocks[3], threads[3];
    bool has_teams;        /* that are not abreast: x counts the members, and y the teams of a block */
    unsigned shared_bytes; /* that a block finds at lw_shared_memory() */
    long wanted[3];        /* of a grid: the blocks that would give every point a thread */
} lw_geometry;

enum { LW_UNKNOWN_EXTENT = -1 };

/* Neighbouring threads differ on x. Pass 1 for an axis that is not used. */
lw_geometry lw_grid(long x, long y, long z);
/* A team for each iteration: a warp, or a block if the iterations are few and their inner loops long. */
lw_geometry lw_teams(long iterations, long inner_trips);
lw_geometry lw_single(void);
/* The same with blocks of the user's choosing, of at most 1024 threads. A kernel that combines its threads'
 * values needs whole warps, and so does a team. */
lw_geometry lw_grid_in_blocks(long x, long y, long z, unsigned block_x, unsigned block_y, unsigned block_z);
lw_geometry lw_teams_of(long iterations, unsigned members);
/* For a launch, after lw_ready: at least as many threads along each axis, or as many as the working memory
 * has room for, in blocks of this shape. If the shape does not suit this run, the geometry as it is. */
lw_geometry lw_in_blocks(const lw_run *run, lw_geometry geometry, unsigned x, unsigned y, unsigned z);
/* For a kernel that reorders floating-point sums or products. Under LW_STRICT it gets one thread. */
void lw_reorders(lw_run *run, lw_geometry *geometry);
bool lw_is_strict(void);

/* The same as lw_grid, but if there are points enough, with a thread for each strip along the axis, which is
 * 0 for x, 1 for y or 2 for z. */
enum { LW_STRIP_ROWS = 4, LW_DEEP_STRIP_ROWS = 8 };
lw_geometry lw_grid_of_strips(long x, long y, long z, int axis, int rows);
/* For lw_points.cuh. If no grid is that large, the original loop runs. */
enum { LW_MOST_UNFOLDED = 65520 };
lw_geometry lw_one_point_each(lw_run *run, lw_geometry grid);
/* One axis, with blocks of less than a warp if there would otherwise be too few. Its threads cannot reduce.
 */
lw_geometry lw_thin_grid(long x);

/* For lw_narrow.cuh, after lw_ready. Narrows teams of a warp to suit the lengths of the rows, whose entries
 * of this size lie one after another in `entries`. `limits` has where each row starts, or is null. The kernel
 * must have no working memory. */
void lw_narrow_teams(lw_geometry *geometry, long rows, const lw_data *entries, size_t size,
                     const lw_data *limits);

/* For lw_abreast.cuh. */
enum { LW_TEAMS_ABREAST = 8, LW_MOST_MEMBERS_ABREAST = 128 };
lw_geometry lw_teams_abreast(long iterations, long inner_trips);

/* For lw_direct_sum.cuh: teams of a warp, so many to a block that they share their loads well. */
enum { LW_MOST_THREADS_AT_TILE = 512 };
lw_geometry lw_teams_at_tiles(long iterations);

/* ---- Stages: a kernel that is launched again and again, each time on a part of its iterations ---- */

typedef struct {
    long first, end;
} lw_part;

/* The iterations at work in a wave, if each starts `delay` waves after the one before and lasts for `span`.
 */
lw_part lw_part_of_wave(long wave, long trips, long delay, long span);
/* For 0, 1 and 2: those before the pivot, the pivot, and those after it. It need not be among the trips. */
lw_part lw_part_around(long pivot, long trips, long which);
/* Fits the geometry to a part of an axis, with no more blocks than it had. False if the part is empty. */
bool lw_cut_to(lw_geometry *geometry, int axis, lw_part part);
/* For stages that reorder a floating-point sum or product. Under LW_STRICT the original loop runs. */
void lw_cannot_keep_order(lw_run *run);

/* ---- Working memory ---- */

/* A copy of a scratch array for each thread, or for each team. */
typedef struct {
    char *base; /* the first copy's counterpart of the array's base */
    size_t stride;
} lw_slab;

/* Both results are filled in by lw_ready, and last until lw_end. */
const lw_slab *lw_private(lw_data *data, lw_geometry *geometry);
/* The same for an array that the loop's body declares, if it is too large or has a variable size. */
const lw_slab *lw_private_bytes(lw_run *run, long size, lw_geometry *geometry);

/* Where the blocks of one kernel meet, for one lw_grid_reduce. */
typedef struct {
    void *values;
    unsigned *arrivals;
    double *magnitude; /* under LW_CHECK, the sum of the terms' sizes; otherwise null */
} lw_partials;

const lw_partials *lw_partials_for(lw_run *run, size_t value_size, lw_geometry *geometry);

/* The device memory that an lw_bins stands for, and the place of its copies in a block's shared memory. */
typedef struct {
    char *first;
    unsigned bytes, copies, offset;
} lw_bin_room;

/* After lw_ready, for an array whose numbers of this size get so many updates. If bins pay, the geometry gets
 * shared memory for them, and fewer blocks. Otherwise the room has no bytes. */
lw_bin_room lw_room_for_bins(const lw_data *data, size_t size, double updates, lw_geometry *geometry);

/* ---- For LW_LAUNCH ---- */

void lw_before_launch(lw_run *run, const char *where, const char *kernel);
void lw_after_launch(lw_run *run);

#ifdef __cplusplus
}

/* So that a kernel's arguments are converted to its parameters' types. */
template <class T> struct lw_as_declared {
    typedef T type;
};
#endif

#endif
