/* What is wrong with a program's directives, as text and as JSON. */
#ifndef LW_UI_VIEWS_DIRECTIVES_H
#define LW_UI_VIEWS_DIRECTIVES_H

#include "analyses/directives/check.h"
#include "ui/views/page.h"

size_t lw_count_findings(const lw_findings *findings, lw_severity severity);
void lw_list_directive_findings(lw_page *page, const lw_check_input *input, const lw_findings *findings);
void lw_print_findings_json(FILE *stream, const lw_check_input *input, const lw_findings *findings);

/* For the other commands: the directives over a dependence, and those that could serve as an assumption. */
void lw_compare_with_directives(lw_page *page, const lw_check_input *input, bool are_trusted);

#endif
