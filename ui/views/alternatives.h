/* The alternatives for a nest, as tables. */
#ifndef LW_UI_VIEWS_ALTERNATIVES_H
#define LW_UI_VIEWS_ALTERNATIVES_H

#include "advisors/alternatives.h"
#include "session/session.h"
#include "ui/views/page.h"

/* The tables fit in `width` columns, which is 78 or more. */
void lw_describe_alternatives(lw_page *page, const lw_alternatives *alternatives, int width);
/* A table's title and one of its rows, without its note, for a screen that puts a cursor on them. */
void lw_describe_crossroads(lw_page *page, const lw_crossroads *question, int width);
void lw_describe_alternative(lw_page *page, const lw_alternative *alternative, int width);
/* lw_alternatives_of, with each transformation estimated by analysing the rewritten program. That takes
 * about as long as opening the session, for each one. */
const lw_alternatives *lw_weigh_alternatives(lw_arena *arena, const lw_session *session, const lw_plan *plan,
                                             const lw_loop *loop);

#endif
