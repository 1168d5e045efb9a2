/* An expert's settings. */
#ifndef LW_UI_VIEWS_SETTINGS_H
#define LW_UI_VIEWS_SETTINGS_H

#include "advisors/settings.h"
#include "ui/views/page.h"

/* Each knob of the loop, with its values and their estimates or refusals. Nothing if it has none. */
void lw_describe_knobs(lw_page *page, const lw_plan *plan, const lw_loop *loop);
/* The settings and facts that the plan was given, and what came of each. Nothing if there are none. */
void lw_describe_settings(lw_page *page, const lw_plan *plan);

#endif
