/* The findings of a check, for people and for `loopwright import`. */
#ifndef LW_CHECK_REPORT_H
#define LW_CHECK_REPORT_H

#include "judge.h"

/* Lines of text, each with its newline. */
const char *lw_summarize(const lw_bench *bench, const lw_findings *found);

/* What the ported loops take in the original: its time less that of the host code, which the port shares.
 * Returns 0 if that is too small a part to be told from noise. */
double lw_ported_part_seconds(const lw_findings *found);

/* In limits.c. Paragraphs on what holds back a port that was timed, from CUPTI's records alone. */
lw_words lw_find_limits(const lw_findings *found);

/* Replaces the results file, by renaming. docs/verify.md in loopwright's sources gives the format. */
void lw_write_results(const lw_bench *bench, const lw_findings *found, const char *summary);

#endif
