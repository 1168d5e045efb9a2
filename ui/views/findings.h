/* What a session found, in words. */
#ifndef LW_UI_VIEWS_FINDINGS_H
#define LW_UI_VIEWS_FINDINGS_H

#include "session/session.h"
#include "ui/views/page.h"
#include "ui/views/tier.h"

/* The errors in the user's files, and the notes on how they were read, each with its way forward. */
void lw_describe_errors(lw_page *page, const lw_program *program);
void lw_describe_diagnostics(lw_page *page, const lw_diagnostic *all, size_t count, bool are_errors);

/* "3 loops: 1 parallel, 2 serial" */
const char *lw_verdict_totals(lw_arena *arena, const lw_loops *loops);

/* What a port would gain and what it would leave, then every loop in gcc's form of line, and last the next
 * step. No other line could be taken for one of gcc's. */
void lw_list_findings(lw_page *page, const lw_session *session, lw_tier tier);

#endif
