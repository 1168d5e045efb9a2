/* One loop's whole reasoning: its verdict, why, and what a port does with it. */
#ifndef LW_UI_VIEWS_RATIONALE_H
#define LW_UI_VIEWS_RATIONALE_H

#include "advisors/plan.h"
#include "ui/views/page.h"
#include "ui/views/tier.h"

void lw_describe_loop(lw_page *page, const lw_plan *plan, const lw_loop *loop, lw_tier tier);

/* The ids that the description names, each once, with the one that matters most first. Each has a lesson. */
lw_strings lw_lessons_for(lw_arena *arena, const lw_plan *plan, const lw_loop *loop);

#endif
