/* The results file of a check. */
#include "json.h"
#include "report.h"

#include <stdlib.h>

enum { FORMAT = 1 };

static void put_comparison(lw_json *json, const lw_comparison *result)
{
    lw_open_group(json, "comparison", '{');
    lw_put_number(json, "numbers", (double)result->numbers);
    lw_put_number(json, "inexact", (double)result->inexact);
    lw_put_number(json, "largest_relative", result->largest_relative);
    lw_put_number(json, "ignored", (double)result->ignored);
    lw_put_number(json, "differences", (double)result->differences);
    lw_put_number(json, "explained", (double)result->explained);
    if (result->differences) {
        lw_put_text(json, "place", result->first.place);
        lw_put_text(json, "original", result->first.original);
        lw_put_text(json, "port", result->first.port);
    }
    lw_close_group(json, '}');
}

static void put_times(lw_json *json, const lw_findings *found)
{
    bool is_timed = found->port_seconds > 0;
    lw_put_text(json, "timed_by", found->activity.timed_by);
    lw_put_number(json, "original_seconds", found->original_seconds);
    lw_put_number(json, "port_seconds", found->port_seconds);
    lw_put_number(json, "original_part_seconds", lw_ported_part_seconds(found));
    lw_put_number(json, "port_part_seconds", is_timed ? found->activity.runtime_seconds : 0);
    lw_put_number(json, "startup_seconds", is_timed ? found->activity.startup_seconds : 0);
}

static void put_region(lw_json *json, const lw_region_activity *region)
{
    lw_open_group(json, NULL, '{');
    lw_put_text(json, "loop", region->loop_id);
    lw_put_text(json, "site", region->site);
    lw_put_flag(json, "tuned", region->is_tuned);
    lw_put_number(json, "device_runs", region->device_runs);
    lw_put_number(json, "launches", region->launches);
    lw_put_number(json, "fallbacks", region->fallbacks);
    lw_put_text(json, "fallback_reason", region->fallback_reason);
    lw_put_number(json, "bytes_up", region->bytes_up);
    lw_put_number(json, "bytes_down", region->bytes_down);
    lw_put_number(json, "kernel_seconds", region->kernel_seconds);
    lw_put_number(json, "copy_seconds", region->copy_seconds);
    lw_close_group(json, '}');
}

static void put_ranks(lw_json *json, const lw_activity *activity)
{
    lw_open_group(json, "ranks", '[');
    for (size_t k = 0; k < activity->rank_count; k++) {
        const lw_rank_activity *rank = &activity->ranks[k];
        lw_open_group(json, NULL, '{');
        lw_put_number(json, "rank", (double)k);
        lw_put_number(json, "compute_seconds", rank->compute_seconds);
        lw_put_number(json, "transfer_seconds", rank->transfer_seconds);
        lw_put_number(json, "wait_seconds", rank->wait_seconds);
        lw_put_number(json, "bytes_sent", rank->bytes_sent);
        lw_put_number(json, "messages", rank->messages);
        lw_put_number(json, "bytes_gathered", rank->bytes_gathered);
        lw_put_number(json, "device_bytes", rank->device_bytes);
        lw_put_number(json, "host_bytes", rank->host_bytes);
        lw_close_group(json, '}');
    }
    lw_close_group(json, ']');
}

/* `kind` is "total" or "record"; see cupti.c. */
static void put_cupti_rows(lw_json *json, const char *key, lw_rows rows, const char *kind)
{
    lw_open_group(json, key, '[');
    for (const lw_row *row = rows.items; row && row < rows.items + rows.count; row++) {
        if (!lw_row_is(row, kind))
            continue;
        bool is_total = lw_row_is(row, "total");
        lw_open_group(json, NULL, '{');
        lw_put_text(json, "site", row->fields[1]);
        lw_put_text(json, "kind", row->fields[2]);
        lw_put_text(json, "name", row->fields[3]);
        lw_put_number(json, is_total ? "count" : "start_seconds",
                      (is_total ? 1 : 1e-9) * strtod(row->fields[4], NULL));
        lw_put_number(json, "seconds", 1e-9 * strtod(row->fields[5], NULL));
        lw_put_number(json, "bytes", strtod(row->fields[6], NULL));
        if (!is_total) {
            lw_put_text(json, "grid", row->fields[7]);
            lw_put_text(json, "block", row->fields[8]);
            lw_put_number(json, "registers", strtod(row->fields[9], NULL));
        }
        lw_close_group(json, '}');
    }
    lw_close_group(json, ']');
}

void lw_write_results(const lw_bench *bench, const lw_findings *found, const char *summary)
{
    lw_json *json = lw_begin_results(bench, "loopwright-check", FORMAT);
    lw_put_text(json, "outcome", lw_outcome_name(found->outcome));
    lw_put_text(json, "device", found->activity.device);
    put_times(json, found);
    put_comparison(json, &found->comparison);
    lw_open_group(json, "regions", '[');
    for (size_t i = 0; i < found->activity.region_count; i++)
        put_region(json, &found->activity.regions[i]);
    lw_close_group(json, ']');
    if (found->activity.rank_count)
        put_ranks(json, &found->activity);
    put_cupti_rows(json, "cupti_totals", found->activity.records, "total");
    put_cupti_rows(json, "cupti_records", found->activity.records, "record");
    lw_put_text(json, "summary", summary);
    lw_end_results(json);
}
