/* The roofline: how fast each ported loop computes, against the most that the device's memory and arithmetic
 * allow. */
#ifndef LW_UI_CHARTS_ROOFLINE_H
#define LW_UI_CHARTS_ROOFLINE_H

#include "advisors/plan.h"
#include "profiles/runs.h"
#include "ui/views/page.h"

typedef struct lw_roofline lw_roofline;

/* Never null. `run` is null, or a run of the program as it is now. */
const lw_roofline *lw_roofline_of(lw_arena *arena, const lw_plan *plan, const lw_run *run);

/* The chart, a table of its points, and how to read it. */
void lw_draw_roofline(lw_page *page, const lw_roofline *chart, int width);
/* The same as one <svg> element with no ids, scripts or style sheets. Null if no loop has a point. */
const char *lw_roofline_svg(lw_arena *arena, const lw_roofline *chart);

#endif
