/* The timeline of one run on a GPU: when each loop's kernels, the copies and the calls of CUDA took place. */
#ifndef LW_UI_CHARTS_TIMELINE_H
#define LW_UI_CHARTS_TIMELINE_H

#include "profiles/runs.h"
#include "ui/views/page.h"

typedef struct lw_timeline lw_timeline;

/* In seconds since CUDA was loaded. All zeros is the default: the time in which the GPU was at work. */
typedef struct {
    double start, end;
} lw_window;

/* Null if `run` is null or has no CUPTI records. */
const lw_timeline *lw_timeline_of(lw_arena *arena, const lw_run *run);
double lw_timeline_end(const lw_timeline *timeline);

/* A window `factor` times as long about the same middle, or one moved on by `share` of its length. Both stay
 * within the run, and take a null timeline. */
lw_window lw_zoom_timeline(const lw_timeline *timeline, lw_window window, double factor);
lw_window lw_pan_timeline(const lw_timeline *timeline, lw_window window, double share);

/* The lanes, and what the gaps mean. Of a null timeline, says how to get one. */
void lw_draw_timeline(lw_page *page, const lw_timeline *timeline, lw_window window, int width);
/* The same as one <svg> element with no ids, scripts or style sheets. Null if the timeline is. */
const char *lw_timeline_svg(lw_arena *arena, const lw_timeline *timeline, lw_window window);

#endif
