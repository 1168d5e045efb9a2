/* What a session found, as SARIF 2.1.0. docs/reports.md says what goes where. */
#ifndef LW_UI_VIEWS_SARIF_H
#define LW_UI_VIEWS_SARIF_H

#include "advisors/plan.h"
#include "analyses/directives/check.h"

#include <stdio.h>

void lw_print_sarif(FILE *stream, const lw_plan *plan);
void lw_print_findings_sarif(FILE *stream, const lw_program *program, const lw_findings *findings);

#endif
