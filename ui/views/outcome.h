/* A port, in words and as changes to the user's files. */
#ifndef LW_UI_VIEWS_OUTCOME_H
#define LW_UI_VIEWS_OUTCOME_H

#include "advisors/writers/port.h"
#include "ui/views/page.h"

/* Which loops left the host and how, which safe ones did not and why, and the writer's notes. */
void lw_describe_port(lw_page *page, const lw_plan *plan, const lw_port *port, const char *folder);
/* The edits to the user's files as a unified diff, and then the kernels. */
void lw_describe_changes(lw_page *page, const lw_port *port);
void lw_describe_diff(lw_page *page, const char *diff);

#endif
