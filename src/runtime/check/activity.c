#include "activity.h"

#include <stdlib.h>
#include <string.h>

/* The fields of the runtime's "region", "hook", "way" and "rank" rows, and of CUPTI's "total" rows. */
enum {
    SITE = 1,
    DEVICE_RUNS,
    LAUNCHES,
    FALLBACKS,
    REASON,
    BYTES_UP,
    BYTES_DOWN,
    KERNEL_TIME,
    COPY_TIME,
    WALL_TIME
};
enum { HOOK_UP = 2, HOOK_DOWN };
enum { WAY_NAME = 2, WAY_RUNS, WAY_BUILDS, WAY_WORK, WAY_TIMED_RUNS, WAY_TIME };
enum { COMPUTE = 2, TRANSFER, WAIT, SENT, MESSAGES, GATHERED, DEVICE_MEMORY, HOST_MEMORY };
enum { TOTAL_KIND = 2, TOTAL_TIME = 5 };

lw_region_activity *lw_region_at(const lw_activity *activity, const char *site)
{
    for (size_t i = 0; i < activity->region_count; i++)
        if (strcmp(activity->regions[i].site, site) == 0)
            return &activity->regions[i];
    return NULL;
}

static void add_statistics(lw_activity *activity, const lw_row *row)
{
    activity->runtime_seconds += lw_row_number(row, WALL_TIME);
    lw_region_activity *region = lw_region_at(activity, row->fields[SITE]);
    if (!region)
        return;
    activity->device_runs += lw_row_number(row, DEVICE_RUNS);
    region->device_runs += lw_row_number(row, DEVICE_RUNS);
    region->launches += lw_row_number(row, LAUNCHES);
    region->fallbacks += lw_row_number(row, FALLBACKS);
    region->bytes_up += lw_row_number(row, BYTES_UP);
    region->bytes_down += lw_row_number(row, BYTES_DOWN);
    if (lw_row_number(row, FALLBACKS) > 0)
        region->fallback_reason = row->fields[REASON];
}

static void add_way(lw_activity *activity, const lw_row *row)
{
    lw_region_activity *region = lw_region_at(activity, row->fields[SITE]);
    if (!region || region->way_count == LW_MOST_WAYS)
        return;
    double runs = lw_row_number(row, WAY_RUNS), timed = lw_row_number(row, WAY_TIMED_RUNS);
    region->ways[region->way_count++] = (lw_way_activity){
        row->fields[WAY_NAME], runs, lw_row_number(row, WAY_BUILDS), lw_row_number(row, WAY_WORK) / runs,
        timed > 0 ? lw_row_number(row, WAY_TIME) / timed : 0};
}

static void add_rank(lw_activity *activity, const lw_row *row)
{
    activity->ranks[activity->rank_count++] = (lw_rank_activity){
        lw_row_number(row, COMPUTE),       lw_row_number(row, TRANSFER),   lw_row_number(row, WAIT),
        lw_row_number(row, SENT),          lw_row_number(row, MESSAGES),   lw_row_number(row, GATHERED),
        lw_row_number(row, DEVICE_MEMORY), lw_row_number(row, HOST_MEMORY)};
}

static bool is_tuned(lw_rows manifest, const char *loop_id)
{
    for (const lw_row *row = manifest.items; row < manifest.items + manifest.count; row++)
        if (lw_row_is(row, "tuned") && strcmp(row->fields[1], loop_id) == 0)
            return true;
    return false;
}

lw_activity lw_read_activity(lw_rows manifest, lw_rows statistics)
{
    const lw_row *device = lw_find_row(statistics, "device");
    lw_activity activity = {
        .is_known = device != NULL,
        .device = device ? device->fields[1] : "none",
        .why_no_device = device ? device->fields[2] : "",
        .regions = lw_zeroed(manifest.count * sizeof *activity.regions),
        .hooks = lw_zeroed(statistics.count * sizeof *activity.hooks),
        .ranks = lw_zeroed(statistics.count * sizeof *activity.ranks),
        .elapsed_seconds = strtod(lw_row_value(statistics, "elapsed"), NULL),
        .startup_seconds = strtod(lw_row_value(statistics, "startup"), NULL),
        .timed_by = "none",
        .compiler = "",
    };
    for (const lw_row *row = manifest.items; row < manifest.items + manifest.count; row++)
        if (lw_row_is(row, "region") && !lw_region_at(&activity, row->fields[2]))
            activity.regions[activity.region_count++] =
                (lw_region_activity){.loop_id = row->fields[1],
                                     .site = row->fields[2],
                                     .is_tuned = is_tuned(manifest, row->fields[1]),
                                     .fallback_reason = ""};
    for (size_t i = 0; i < statistics.count; i++) {
        const lw_row *row = &statistics.items[i];
        if (lw_row_is(row, "region"))
            add_statistics(&activity, row);
        else if (lw_row_is(row, "way"))
            add_way(&activity, row);
        else if (lw_row_is(row, "rank"))
            add_rank(&activity, row);
        else if (lw_row_is(row, "hook") && lw_row_number(row, HOOK_UP) + lw_row_number(row, HOOK_DOWN) > 0)
            activity.hooks[activity.hook_count++] =
                (lw_region_activity){.site = row->fields[SITE],
                                     .bytes_up = lw_row_number(row, HOOK_UP),
                                     .bytes_down = lw_row_number(row, HOOK_DOWN)};
    }
    return activity;
}

static void add_times(lw_activity *activity, const char *site, double kernel_seconds, double copy_seconds)
{
    activity->kernel_seconds += kernel_seconds;
    activity->copy_seconds += copy_seconds;
    lw_region_activity *region = lw_region_at(activity, site);
    if (region) {
        region->kernel_seconds += kernel_seconds;
        region->copy_seconds += copy_seconds;
    }
    for (size_t i = 0; i < activity->hook_count && !region; i++)
        if (strcmp(activity->hooks[i].site, site) == 0)
            activity->hooks[i].copy_seconds += copy_seconds;
}

bool lw_time_by_cupti(lw_activity *activity, lw_rows records)
{
    bool saw_kernels = false;
    for (const lw_row *row = records.items; row < records.items + records.count; row++)
        saw_kernels |= lw_row_is(row, "total") && strcmp(row->fields[TOTAL_KIND], "kernel") == 0;
    const lw_row *refusal = lw_find_row(records, "refused");
    if (refusal || !saw_kernels) {
        activity->why_not_cupti = refusal         ? lw_text("it was refused with %s", refusal->fields[1])
                                  : records.count ? "it recorded no kernel"
                                                  : "the driver did not load it";
        return false;
    }
    for (const lw_row *row = records.items; row < records.items + records.count; row++)
        if (lw_row_is(row, "total")) {
            double seconds = 1e-9 * lw_row_number(row, TOTAL_TIME);
            const char *kind = row->fields[TOTAL_KIND];
            add_times(activity, row->fields[SITE], strcmp(kind, "kernel") ? 0 : seconds,
                      strcmp(kind, "copy") ? 0 : seconds);
        }
    activity->timed_by = "cupti";
    activity->records = records;
    return true;
}

void lw_time_by_events(lw_activity *activity, lw_rows statistics)
{
    for (const lw_row *row = statistics.items; row < statistics.items + statistics.count; row++)
        if (lw_row_is(row, "region")) {
            add_times(activity, row->fields[SITE], lw_row_number(row, KERNEL_TIME),
                      lw_row_number(row, COPY_TIME));
            activity->timed_by = "events";
        }
}
