/* An expert's settings. */
#ifndef LW_UI_VIEWS_SETTINGS_H
#define LW_UI_VIEWS_SETTINGS_H

#include "advisors/settings.h"
#include "ui/views/page.h"

/* Each knob of the loop, with its values and their estimates or refusals. */
void lw_describe_knobs(lw_page *page, const lw_plan *plan, const lw_loop *loop);
/* Rows of that page, for a screen that puts a cursor on them. A value's row leaves out its refusal. */
void lw_describe_knob(lw_page *page, const lw_knob *knob);
void lw_describe_knob_value(lw_page *page, const lw_knob_value *value);
/* The settings and facts that the plan was given, and what came of each. Nothing if there are none. */
void lw_describe_settings(lw_page *page, const lw_plan *plan);

#endif
