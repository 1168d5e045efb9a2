/* One loop's whole reasoning: its verdict, why, and what a port does with it. */
#ifndef LW_UI_VIEWS_RATIONALE_H
#define LW_UI_VIEWS_RATIONALE_H

#include "advisors/plan.h"
#include "ui/views/page.h"
#include "ui/views/tier.h"

/* Its pictures fit `width` columns, which is LW_NARROWEST_PICTURE or more. A novice's page uses terms that
 * lw_explain_terms defines. */
void lw_describe_loop_within(lw_page *page, const lw_plan *plan, const lw_loop *loop, lw_tier tier,
                             int width);
/* The same for the narrowest pane. */
void lw_describe_loop(lw_page *page, const lw_plan *plan, const lw_loop *loop, lw_tier tier);
enum { LW_NARROWEST_PICTURE = 38 };

/* Only the part that says why it has its verdict, which it does not name. */
void lw_describe_why(lw_page *page, const lw_plan *plan, const lw_loop *loop, lw_tier tier, int width);

/* The ids that the description names, each once, with the one that matters most first. Each has a lesson. */
lw_strings lw_lessons_for(lw_arena *arena, const lw_plan *plan, const lw_loop *loop);

#endif
