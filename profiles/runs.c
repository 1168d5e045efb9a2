#include "profiles/runs.h"

#include "profiles/columns.h"

#include <jansson.h>

static const lw_column run_columns[] = {{"id", LW_TEXT},
                                        {"started", LW_TEXT},
                                        {"host", LW_TEXT},
                                        {"program", LW_TEXT},
                                        {"target", LW_TEXT},
                                        {"source_hash", LW_TEXT},
                                        {"port_hash", LW_TEXT},
                                        {"flags", LW_TEXT},
                                        {"arguments", LW_WORDS},
                                        {"port_folder", LW_TEXT},
                                        {"working_folder", LW_TEXT},
                                        {"device", LW_TEXT},
                                        {"emulated", LW_FLAG},
                                        {"strict", LW_FLAG},
                                        {"tolerance", LW_AMOUNT},
                                        {"outcome", LW_TEXT},
                                        {"timed_by", LW_TEXT},
                                        {"original_seconds", LW_AMOUNT},
                                        {"port_seconds", LW_AMOUNT},
                                        {"original_part_seconds", LW_AMOUNT},
                                        {"port_part_seconds", LW_AMOUNT},
                                        {"startup_seconds", LW_AMOUNT},
                                        {"summary", LW_TEXT},
                                        {0}};

static const lw_column region_columns[] = {
    {"loop", LW_TEXT},           {"site", LW_TEXT},           {"device_runs", LW_AMOUNT},
    {"launches", LW_AMOUNT},     {"fallbacks", LW_AMOUNT},    {"fallback_reason", LW_TEXT},
    {"bytes_up", LW_AMOUNT},     {"bytes_down", LW_AMOUNT},   {"kernel_seconds", LW_AMOUNT},
    {"copy_seconds", LW_AMOUNT}, {"tuned", LW_OPTIONAL_FLAG}, {0}};

static const lw_column total_columns[] = {{"site", LW_TEXT},
                                          {"kind", LW_TEXT},
                                          {"name", LW_TEXT},
                                          {"count", LW_AMOUNT},
                                          {"seconds", LW_AMOUNT},
                                          {"bytes", LW_AMOUNT},
                                          {0}};

static const lw_column record_columns[] = {{"site", LW_TEXT},        {"kind", LW_TEXT},
                                           {"name", LW_TEXT},        {"start_seconds", LW_AMOUNT},
                                           {"seconds", LW_AMOUNT},   {"bytes", LW_AMOUNT},
                                           {"grid", LW_TEXT},        {"block", LW_TEXT},
                                           {"registers", LW_AMOUNT}, {0}};

static const lw_column rank_columns[] = {{"rank", LW_AMOUNT},
                                         {"compute_seconds", LW_AMOUNT},
                                         {"transfer_seconds", LW_AMOUNT},
                                         {"wait_seconds", LW_AMOUNT},
                                         {"bytes_sent", LW_AMOUNT},
                                         {"messages", LW_AMOUNT},
                                         {"bytes_gathered", LW_AMOUNT},
                                         {"device_bytes", LW_AMOUNT},
                                         {"host_bytes", LW_AMOUNT},
                                         {0}};

gint64 lw_store_run(lw_store *store, const lw_document *results, bool *is_new, GError **error)
{
    static const char *const outcomes[] = {"verified",  "no-kernel",   "ill-conditioned",
                                           "different", "port-failed", "original-failed",
                                           "ran",       NULL};
    const char *outcome = json_string_value(json_object_get(results->root, "outcome"));
    if (!outcome || !g_strv_contains(outcomes, outcome))
        return lw_bad_field(results, "outcome", error);
    lw_begin_writing(store);
    const char *id = lw_id_of(store->arena, results);
    gint64 number = lw_finish(store, lw_query(store, "SELECT number FROM runs WHERE id = ?", "t", id));
    *is_new = number == 0;
    if (*is_new) {
        number = lw_insert_document(store, results, "runs", run_columns);
        lw_insert_list(store, results, "regions", "run", number, region_columns);
        lw_insert_list(store, results, "cupti_totals", "run", number, total_columns);
        lw_insert_list(store, results, "cupti_records", "run", number, record_columns);
        if (json_object_get(results->root, "ranks"))
            lw_insert_list(store, results, "ranks", "run", number, rank_columns);
    }
    return lw_end_transaction(store, error) ? number : 0;
}

static void load_regions(lw_store *store, lw_run *run)
{
    sqlite3_stmt *row = lw_query(
        store,
        "SELECT loop, site, device_runs, launches, fallbacks, fallback_reason, bytes_up, bytes_down, "
        "kernel_seconds, copy_seconds, tuned FROM regions WHERE run = ? ORDER BY rowid",
        "i", run->number);
    while (lw_next_row(store, row))
        LW_PUSH(store->arena, run->regions,
                (lw_run_region){lw_column_text(store, row, 0), lw_column_text(store, row, 1),
                                sqlite3_column_double(row, 2), sqlite3_column_double(row, 3),
                                sqlite3_column_double(row, 4), lw_column_text(store, row, 5),
                                sqlite3_column_double(row, 6), sqlite3_column_double(row, 7),
                                sqlite3_column_double(row, 8), sqlite3_column_double(row, 9),
                                sqlite3_column_int(row, 10)});
}

bool lw_load_runs(lw_store *store, gint64 number, lw_runs *runs, GError **error)
{
    lw_begin_reading(store);
    sqlite3_stmt *row =
        lw_query(store,
                 "SELECT number, started, host, program, device, flags, source_hash, arguments, outcome, "
                 "original_seconds, port_seconds, summary, port_hash, target, emulated, strict, timed_by, "
                 "original_part_seconds, port_part_seconds, arguments != (SELECT arguments FROM profiles "
                 "WHERE source_hash = runs.source_hash ORDER BY number DESC LIMIT 1) FROM runs WHERE ? IN "
                 "(0, number) ORDER BY number",
                 "i", number);
    while (lw_next_row(store, row))
        LW_PUSH(store->arena, *runs,
                (lw_run){
                    .number = sqlite3_column_int64(row, 0),
                    .started = lw_column_text(store, row, 1),
                    .host = lw_column_text(store, row, 2),
                    .program = lw_column_text(store, row, 3),
                    .device = lw_column_text(store, row, 4),
                    .flags = lw_column_text(store, row, 5),
                    .source_hash = lw_column_text(store, row, 6),
                    .arguments = lw_split_arguments(store->arena, lw_column_text(store, row, 7)),
                    .outcome = lw_column_text(store, row, 8),
                    .original_seconds = sqlite3_column_double(row, 9),
                    .port_seconds = sqlite3_column_double(row, 10),
                    .summary = lw_column_text(store, row, 11),
                    .port_hash = lw_column_text(store, row, 12),
                    .target = lw_column_text(store, row, 13),
                    .is_emulated = sqlite3_column_int(row, 14),
                    .is_strict = sqlite3_column_int(row, 15),
                    .timed_by = lw_column_text(store, row, 16),
                    .original_part_seconds = sqlite3_column_double(row, 17),
                    .port_part_seconds = sqlite3_column_double(row, 18),
                    .differs_from_profile = sqlite3_column_int(row, 19),
                });
    LW_EACH(run, *runs)
        load_regions(store, run);
    return lw_end_transaction(store, error);
}

bool lw_load_cupti(lw_store *store, lw_run *run, GError **error)
{
    run->totals.count = run->records.count = 0;
    lw_begin_reading(store);
    sqlite3_stmt *row = lw_query(store,
                                 "SELECT site, kind, name, count, seconds, bytes FROM cupti_totals "
                                 "WHERE run = ? ORDER BY seconds DESC",
                                 "i", run->number);
    while (lw_next_row(store, row))
        LW_PUSH(store->arena, run->totals,
                (lw_cupti_total){lw_column_text(store, row, 0), lw_column_text(store, row, 1),
                                 lw_column_text(store, row, 2), sqlite3_column_double(row, 3),
                                 sqlite3_column_double(row, 4), sqlite3_column_double(row, 5)});
    /* An imported file may hold any number, and a timeline adds these up. */
    row = lw_query(
        store,
        "SELECT site, kind, name, min(start_seconds, 1e9), min(seconds, 1e9), bytes, grid, block, registers "
        "FROM cupti_records WHERE run = ? ORDER BY start_seconds",
        "i", run->number);
    while (lw_next_row(store, row))
        LW_PUSH(store->arena, run->records,
                (lw_cupti_record){lw_column_text(store, row, 0), lw_column_text(store, row, 1),
                                  lw_column_text(store, row, 2), sqlite3_column_double(row, 3),
                                  sqlite3_column_double(row, 4), sqlite3_column_double(row, 5),
                                  lw_column_text(store, row, 6), lw_column_text(store, row, 7),
                                  sqlite3_column_int(row, 8)});
    return lw_end_transaction(store, error);
}

const lw_run_region *lw_region_in_run(const lw_run *run, const char *loop_id)
{
    LW_EACH(region, run->regions)
        if (g_str_equal(region->loop_id, loop_id))
            return region;
    return NULL;
}
