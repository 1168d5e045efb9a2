/* Stored runs in words: the list, one run, and two compared. */
#ifndef LW_UI_VIEWS_HISTORY_H
#define LW_UI_VIEWS_HISTORY_H

#include "profiles/runs.h"
#include "ui/views/page.h"

/* A sentence for a view that lacks a run on a GPU. */
extern const char lw_how_to_measure[];

/* As it would be typed into a shell. */
const char *lw_invocation_text(lw_arena *arena, const char *program, const lw_strings *arguments);

/* A heading line, and then exactly one line for each run, in the list's order. */
void lw_describe_runs(lw_page *page, const lw_runs *runs, int width);
void lw_describe_run(lw_page *page, const lw_run *run);
/* What differs in source, flags, arguments, device and outcome, and then the times, loop by loop. */
void lw_compare_runs(lw_page *page, const lw_run *before, const lw_run *after, int width);

/* What a command printed. Sentences that it broke at 100 columns are joined, so that they wrap anew. */
void lw_describe_output(lw_page *page, const char *text);

#endif
