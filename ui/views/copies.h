/* Copies between host and device in words, for the view of one loop and for the graph of all. `run` is null,
 * or has its CUPTI totals. */
#ifndef LW_UI_VIEWS_COPIES_H
#define LW_UI_VIEWS_COPIES_H

#include "advisors/movement.h"
#include "profiles/runs.h"

/* "once", "up to 20 times" */
const char *lw_times_text(lw_arena *arena, double times);
/* What the run copied at a loop or a host line: "145 kB up, 1 kB down". Null if nothing. */
const char *lw_copies_text(lw_arena *arena, const lw_run *run, const char *site);
/* Whether the run reached the loop, but never sent it to the GPU. */
bool lw_stayed_on_host(const lw_run *run, const lw_loop *loop);
/* A sentence on the copies that it made at none of the movement's host lines and at no loop. Null if none. */
const char *lw_other_copies_text(lw_arena *arena, const lw_run *run, const lw_movement *movement);
/* A sentence on which figures are measured, or on how to measure some. */
const char *lw_copies_source(lw_arena *arena, const lw_run *run);

#endif
