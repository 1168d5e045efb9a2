/* What a timeline is made of, for the code that draws one. */
#ifndef LW_UI_CHARTS_LANES_H
#define LW_UI_CHARTS_LANES_H

#include "ui/charts/timeline.h"

typedef struct {
    const char *name;
    lw_style style;
    bool is_kernels, is_on_host;
    LW_VEC(const lw_cupti_record *) records; /* the earliest first */
    double count, seconds, bytes;            /* in the whole run, with what was not kept */
    double known_until;                      /* after this some are missing; infinite if none are */
} lw_lane;

struct lw_timeline {
    const lw_run *run;
    LW_VEC(lw_lane) lanes;
    double end;
    lw_window at_work;
};

/* The window itself, or the default that it stands for. */
lw_window lw_window_within(const lw_timeline *timeline, lw_window window);

/* Cuts the window into `count` bins, and gives the share of each in which the lane was busy. One in which
 * anything happened is above 0. One in which nothing is recorded, but records are missing, is below. */
const double *lw_bin_lane(lw_arena *arena, const lw_lane *lane, lw_window window, int count);

/* Sentences on the window's gaps, and on what is missing. */
lw_strings lw_explain_gaps(lw_arena *arena, const lw_timeline *timeline, lw_window window);

#endif
