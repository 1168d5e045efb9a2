/* What a port did in one run, loop by loop: from its manifest, the statistics that its runtime writes to
 * $LW_STATS, and the records of the CUPTI library. */
#ifndef LW_CHECK_ACTIVITY_H
#define LW_CHECK_ACTIVITY_H

#include "support.h"

/* The runs of a pair loop or a coloured one that went one way. */
typedef struct {
    const char *name;
    double runs, builds;
    double work, seconds; /* of one run; the second is 0 if none was timed */
} lw_way_activity;

enum { LW_MOST_WAYS = 3 };

typedef struct {
    const char *loop_id, *site;
    bool is_tuned; /* it has an expert's settings */
    double device_runs, launches, fallbacks;
    const char *fallback_reason;
    double bytes_up, bytes_down;
    double kernel_seconds, copy_seconds; /* on the device's clock */
    lw_way_activity ways[LW_MOST_WAYS];
    size_t way_count;
} lw_region_activity;

/* One process of a port for several GPUs. */
typedef struct {
    double compute_seconds, transfer_seconds, wait_seconds;
    double bytes_sent, messages, bytes_gathered, device_bytes, host_bytes;
} lw_rank_activity;

typedef struct {
    bool is_known; /* the runtime wrote its statistics */
    const char *device, *why_no_device;
    const char *compiler; /* of a port with directives */
    double threads;       /* that such a port had at its end */
    lw_region_activity *regions;
    size_t region_count;
    double device_runs;
    lw_region_activity
        *hooks; /* places in the host code that forced copies; only sites, bytes and copy times */
    size_t hook_count;
    lw_rank_activity *ranks;
    size_t rank_count;
    /* On the host's clock: the run from main's start to its end, and the parts spent waiting. */
    double elapsed_seconds, startup_seconds, runtime_seconds;
    /* On the device's clock, if `timed_by` is "cupti", "events" or "timestamps". It is "clock" for the host's
     * threads. */
    const char *timed_by, *why_not_cupti;
    double kernel_seconds, copy_seconds;
    lw_rows records; /* see cupti.c */
} lw_activity;

lw_activity lw_read_activity(lw_rows manifest, lw_rows statistics);
lw_region_activity *lw_region_at(const lw_activity *activity, const char *site); /* may be null */
/* Takes the device's times from CUPTI's records. False, with the reason noted, if they hold none. */
bool lw_time_by_cupti(lw_activity *activity, lw_rows records);
/* Takes them from the statistics of a run with LW_EVENTS=1. */
void lw_time_by_events(lw_activity *activity, lw_rows statistics);

#endif
