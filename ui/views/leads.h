/* The loops that a plan leaves on the host and that are worth the user's attention. */
#ifndef LW_UI_VIEWS_LEADS_H
#define LW_UI_VIEWS_LEADS_H

#include "ui/views/figure.h"

/* Those with 1% of the program's time or more, the longest first. None is within another, and none is a loop
 * that only drives the loops within it, as a time loop does. */
lw_loops lw_find_leads(lw_arena *arena, const lw_plan *plan);

/* The share of the program's time that is neither in the plan's regions nor in `leads`; 0 if it is under a
 * fifth. */
lw_figure lw_share_beyond_leads(const lw_plan *plan, const lw_loops *leads);

/* Whether a loop is among `leads` and its verdict keeps it on the host. An editor is warned of just these. */
bool lw_deserves_warning(const lw_loops *leads, const lw_loop *loop);

/* The one thing that keeps a loop on the host: its first reason, or else the plan's decision. */
typedef struct {
    const char *id, *message;
    const lw_reason *reason; /* null for a decision */
} lw_obstacle;
lw_obstacle lw_obstacle_to(const lw_plan *plan, const lw_loop *loop);

#endif
