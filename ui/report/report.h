/* The porting report: one file that tells somebody who was not there what was ported, why, and how we know
 * that it is right. docs/reports.md describes it. */
#ifndef LW_UI_REPORT_REPORT_H
#define LW_UI_REPORT_REPORT_H

#include "session/session.h"
#include "ui/views/tier.h"

typedef struct {
    const lw_session *session;
    const lw_plan *plan; /* with the user's decisions */
    const char *store;   /* its folder; read if it exists, and never created */
    lw_tier tier;
} lw_report_request;

/* Fails unless the name ends in .html, .htm, .md or .markdown, which decides the format. */
bool lw_check_report_name(const char *path, GError **error);

/* Replaces the file by rename, and refuses one of the program's own. It asks the analyses and the plan
 * further questions, so no other thread may use the session meanwhile. */
bool lw_write_report(const lw_report_request *request, const char *path, GError **error);

#endif
