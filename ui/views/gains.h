/* Estimates in words. Each says that it is one, and what its sizes rest on. */
#ifndef LW_UI_VIEWS_GAINS_H
#define LW_UI_VIEWS_GAINS_H

#include "advisors/estimates.h"
#include "ui/views/page.h"
#include "ui/views/tier.h"

/* Whether the plan replaces this very loop with kernels. */
bool lw_is_region(const lw_plan *plan, const lw_loop *loop);

/* Whether a speed-up is more than "1.0x" when it is shown. */
bool lw_is_a_gain(double speedup);

const char *lw_share_text(lw_arena *arena, double share);     /* "62%" */
const char *lw_speedup_text(lw_arena *arena, double speedup); /* "41x" */
/* One loop's time, its speed-up and where it should run, on a line. */
const char *lw_estimate_text(lw_arena *arena, const lw_estimate *estimate);

void lw_describe_estimate(lw_page *page, const lw_estimate *estimate, lw_tier tier);
/* What the whole program gains, the plan's regions by their gain, and the costly loops that it leaves. */
void lw_describe_outlook(lw_page *page, const lw_plan *plan, lw_tier tier);

#endif
