/* A batch of tasks, split into its outline and its numbers. Code is made from the outline alone, so batches
 * with the same outline share it, whatever their bases, offsets, sizes and constants. */
#ifndef LW_ARRAYS_BATCH_H
#define LW_ARRAYS_BATCH_H

#include "arrays/tasks.h"

enum {
    LW_BC_MOST_TASKS = 384,
    LW_BC_MOST_ARRAYS = LW_BC_MOST_TASKS * LW_BC_MAX_OPERANDS,
    LW_BC_MOST_EXTENTS = LW_BC_MOST_TASKS * LW_BC_MAX_AXES + 1,
    LW_BC_LONGEST_SHORT_AXIS = 4,
    LW_BC_NONE = -1,
};

/* These have no padding, so that they can be compared as bytes. */
typedef struct {
    uint8_t op, type, rank, count;
    uint16_t active;
    int8_t short_axis; /* of so few elements that each gets statements of its own; or LW_BC_NONE */
    uint8_t short_extent;
    uint8_t has_exponent;             /* it is a power whose constant exponent is worth its own code */
    int8_t halves;                    /* then, twice that exponent */
    uint16_t is_huge;                 /* a GPU's ints could not count along it */
    uint16_t extents[LW_BC_MAX_AXES]; /* equal ones have one number, and 1 has the first */
    struct {
        int16_t array; /* LW_BC_NONE for a constant */
        uint8_t axes[LW_BC_MAX_RANK];
    } uses[LW_BC_MAX_OPERANDS];
} lw_bc_task_outline;

typedef struct {
    uint16_t base;
    uint16_t region; /* the first of the arrays with which it may share an element that the batch writes */
    uint8_t type, rank;
    uint8_t is_dense;     /* its last stride is 1 */
    uint8_t is_temporary; /* it is alone in its region, and nothing reads it after the batch */
} lw_bc_array_outline;

typedef struct {
    uint16_t task_count, array_count, extent_count, side;
    lw_bc_task_outline tasks[LW_BC_MOST_TASKS];
    lw_bc_array_outline arrays[LW_BC_MOST_ARRAYS];
    uint8_t magnitudes[LW_BC_MOST_EXTENTS]; /* of each extent; see lw_bc_typical_extent */
} lw_bc_outline;

double lw_bc_typical_extent(uint8_t magnitude);

/* What the batch's records need of a base, which they may outlive. */
typedef struct {
    lw_bc_base *base;
    lw_bc_type type;
    int64_t count;
    bool is_check, is_written, is_dead;
    int last_array; /* each leads to the one before */
} lw_bc_batch_base;

typedef struct {
    lw_bc_outline outline;
    lw_bc_task *tasks;
    size_t base_count;
    lw_bc_batch_base bases[LW_BC_MOST_ARRAYS];
    lw_bc_array arrays[LW_BC_MOST_ARRAYS];
    int earlier_arrays[LW_BC_MOST_ARRAYS];
    uint8_t looped_axes[LW_BC_MOST_ARRAYS]; /* the short ones that got a loop when it was last written */
    int64_t extents[LW_BC_MOST_EXTENTS];
} lw_bc_batch;

/* Of its first `count` tasks, which then no longer count as pending. The side is left to the caller. */
void lw_bc_outline_batch(lw_bc_batch *batch, size_t count);
/* The bytes that tell one outline from another. */
void lw_bc_write_key(const lw_bc_outline *outline, GByteArray *key);
/* How many of some pending tasks to run, so that as little as possible must be stored for the rest. */
size_t lw_bc_best_cut(const lw_bc_task *tasks, size_t count);

#endif
