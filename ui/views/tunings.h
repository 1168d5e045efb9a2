/* Stored tunings in words, and as JSON. */
#ifndef LW_UI_VIEWS_TUNINGS_H
#define LW_UI_VIEWS_TUNINGS_H

#include "profiles/tunings.h"
#include "ui/views/page.h"

/* A heading line, and then exactly one line for each. */
void lw_describe_tunings(lw_page *page, const lw_tunings *tunings, int width);
/* Each trial with its reason, and what came of them. */
void lw_describe_tuning(lw_page *page, const lw_tuning *tuning);
/* docs/tuning.md gives the format. */
void lw_print_tuning_json(FILE *stream, const lw_tuning *tuning);

#endif
