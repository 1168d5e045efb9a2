/* What a run of the user's program showed. */
#ifndef LW_UI_VIEWS_EVIDENCE_H
#define LW_UI_VIEWS_EVIDENCE_H

#include "session/evidence.h"
#include "ui/views/page.h"

void lw_describe_profile(lw_page *page, const lw_profile *profile);
void lw_describe_watch(lw_page *page, const lw_session *session, const lw_loop *loop, const lw_watch *watch);

#endif
