/* The launch at which the program is held. By then the original loop has run, so the host's memory has the
 * right results. */
#ifndef LW_LIVE_HELD_H
#define LW_LIVE_HELD_H

#include "run.h"
#include "snapshot.h"

/* An array, or one row of it. */
typedef struct {
    const lw_data *data;
    uintptr_t base;
    long row;
    lw_interval range;  /* on the host */
    size_t offset;      /* of that range in the image */
    bool is_unset;      /* the loop overwrites it unread, so the snapshot has junk there */
    lw_interval around; /* its whole allocation, in the image */
} lw_view;

/* A pointer that the device's copy has in place of the host's. */
typedef struct {
    size_t offset;
    uintptr_t host;
} lw_slot;

typedef struct {
    lw_run *run;
    lw_snapshot *snapshot;
    size_t mapped_size;
    LW_LIST(lw_view) views; /* each array's stand together */
    LW_LIST(lw_slot) slots;
    lw_intervals writable; /* offsets in the image */
    size_t cells_offset;
} lw_held;

/* ---- capturing.c ---- */

/* In place of the launch. Returns null, or what went wrong. */
const char *lw_capture(lw_held *held, lw_run *run, const lw_kernel_launch *launch);
void lw_let_go(lw_held *held);

/* ---- comparing.c ---- */

/* Before the original loop, and after it: takes in the sizes of the numbers that it reads. */
void lw_note_scale(lw_run *run, bool is_first);
/* Answers whether the second image has the original loop's results. */
void lw_answer_comparison(lw_held *held);
/* Names each written array that a kernel could leave alone and still pass, and returns whether one that did
 * nothing would. It takes the second image for that. */
bool lw_answer_unchanged(lw_held *held);

/* ---- inspecting.c ---- */

void lw_answer_arrays(const lw_held *held);
/* Writes one of those as doubles. `when` is "before", "after" or "original". */
void lw_answer_values(const lw_held *held, long number, const char *when);

#endif
