/* How one loop fares on the GPU. Each view takes any loop: one within a region stands for its region, one
 * that is not in the plan for the kernel that it would have, and of one that can have none the view says so.
 * `run` is null, or a run of the program as it is now, with its CUPTI records. */
#ifndef LW_UI_VIEWS_KERNELS_H
#define LW_UI_VIEWS_KERNELS_H

#include "advisors/limits.h"
#include "session/history.h"
#include "session/session.h"
#include "ui/views/page.h"

const char *lw_limit_name(lw_limit_kind kind); /* "memory bandwidth" */

/* Which arrays go up and come down, how many bytes, how often, and the host lines that force copies. */
void lw_describe_movement(lw_page *page, const lw_plan *plan, const lw_loop *loop, const lw_run *run);
/* What limits its kernels, with the figures and the lessons. */
void lw_describe_limits(lw_page *page, const lw_plan *plan, const lw_loop *loop);
/* Registers and occupancy, and where each figure came from. With no `run`, the registers are those that
 * `loopwright kernels --compile` left in the store, whose folder may be null. */
void lw_describe_occupancy(lw_page *page, const lw_session *session, const lw_plan *plan, const lw_loop *loop,
                           const lw_run *run, const char *store);

/* Says so if `run`, which may be null, is of these sources but not of the plan's port. */
void lw_warn_of_other_port(lw_page *page, const lw_session *session, const lw_plan *plan, const lw_run *run);

#endif
