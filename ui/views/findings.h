/* What a session found, in words. */
#ifndef LW_UI_VIEWS_FINDINGS_H
#define LW_UI_VIEWS_FINDINGS_H

#include "session/session.h"
#include "ui/views/page.h"
#include "ui/views/tier.h"

/* The errors in the user's files, and the notes on how they were read, each with its way forward. */
void lw_describe_errors(lw_page *page, const lw_program *program);

/* Every loop in compiler-style lines, and then a summary. */
void lw_list_findings(lw_page *page, const lw_session *session, lw_tier tier);

#endif
