/* A loop's reasons, decision and advice for a novice: plain words, in the user's own names. */
#ifndef LW_UI_VIEWS_PLAIN_H
#define LW_UI_VIEWS_PLAIN_H

#include "advisors/advice.h"
#include "ui/views/page.h"

/* Each adds one paragraph, indented by two. An id that has no plain words, such as a plug-in's, gets its own
 * message. */
void lw_say_reason_plainly(lw_page *page, const lw_loop *loop, const lw_reason *reason);
void lw_say_decision_plainly(lw_page *page, const lw_plan *plan, const lw_loop *loop);
void lw_say_advice_plainly(lw_page *page, const lw_loop *loop, const lw_advice *advice);

/* Whether loopwright can apply it and vouch for the results. A novice is offered no other. */
bool lw_is_safe_advice(const lw_advice *advice);

#endif
