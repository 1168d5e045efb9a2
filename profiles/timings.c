#include "profiles/timings.h"

#include "profiles/database.h"

bool lw_store_profile(lw_store *store, const char *source_hash, const char *lineage,
                      const lw_strings *arguments, const lw_timings *timings, GError **error)
{
    lw_begin_writing(store);
    lw_finish(store, lw_query(store,
                              "INSERT INTO profiles (started, source_hash, arguments, seconds, lineage) "
                              "VALUES (strftime('%Y-%m-%dT%H:%M:%SZ'), ?, ?, ?, ?)",
                              "ttdt", source_hash, lw_join_arguments(store->arena, arguments),
                              timings->seconds, lineage));
    gint64 number = sqlite3_last_insert_rowid(store->database);
    LW_EACH(loop, timings->loops)
        lw_finish(store,
                  lw_query(store, "INSERT INTO profiled_loops VALUES (?, ?, ?, ?, ?, ?)", "itdddt", number,
                           loop->loop_id, loop->runs, loop->iterations, loop->seconds, loop->marks));
    return lw_end_transaction(store, error);
}

bool lw_load_profile(lw_store *store, const char *source_hash, const char *lineage, lw_timings *timings,
                     GError **error)
{
    gint64 number = 0;
    lw_begin_reading(store);
    sqlite3_stmt *row =
        lw_query(store,
                 "SELECT number, arguments, seconds, source_hash != ?1 AS is_older FROM profiles "
                 "WHERE source_hash = ?1 OR lineage = ?2 ORDER BY is_older, number DESC LIMIT 1",
                 "tt", source_hash, lineage);
    while (lw_next_row(store, row)) {
        number = sqlite3_column_int64(row, 0);
        timings->arguments = lw_column_text(store, row, 1);
        timings->seconds = sqlite3_column_double(row, 2);
        timings->is_older = sqlite3_column_int(row, 3);
    }
    row = lw_query(
        store,
        "SELECT loop, runs, iterations, seconds, marks FROM profiled_loops WHERE profile = ? ORDER BY rowid",
        "i", number);
    while (lw_next_row(store, row))
        LW_PUSH(store->arena, timings->loops,
                (lw_loop_timing){lw_column_text(store, row, 0), .runs = sqlite3_column_double(row, 1),
                                 .iterations = sqlite3_column_double(row, 2),
                                 .seconds = sqlite3_column_double(row, 3),
                                 .marks = lw_column_text(store, row, 4)});
    return lw_end_transaction(store, error);
}

static lw_loop_timing *timing_of(lw_arena *arena, lw_timings *timings, const char *loop_id)
{
    LW_EACH(loop, timings->loops)
        if (g_str_equal(loop->loop_id, loop_id))
            return loop;
    LW_PUSH(arena, timings->loops, (lw_loop_timing){.loop_id = loop_id, .iterations = -1});
    return &timings->loops.items[timings->loops.count - 1];
}

/* A region that also fell back was timed for only part of its work, and is left out. The copies that host
 * code forced are shared evenly among the regions. The device's clock misses the host's part in a copy or a
 * launch, so the rest of the ported part's time is shared by those, with a launch counting as 5 us of
 * copying. A region with an expert's settings says nothing of the planner's own kernel. */
bool lw_add_port_timings(lw_store *store, const char *source_hash, const char *target, lw_timings *timings,
                         GError **error)
{
    lw_begin_reading(store);
    sqlite3_stmt *row = lw_query(
        store,
        "WITH latest AS (SELECT * FROM runs WHERE source_hash = ? AND target = ? "
        "AND arguments = coalesce(?, arguments) AND timed_by != 'none' AND NOT strict ORDER BY number DESC "
        "LIMIT 1), "
        "ran AS (SELECT loop, device_runs, launches, fallbacks, tuned, kernel_seconds, copy_seconds + "
        "(SELECT total(seconds) FROM cupti_totals WHERE run = number AND kind = 'copy' "
        "AND site NOT IN (SELECT site FROM regions WHERE run = number)) / count(*) OVER () AS copies, "
        "original_seconds, port_part_seconds FROM regions JOIN latest ON run = number WHERE device_runs > "
        "0), "
        "shared AS (SELECT *, port_part_seconds - total(kernel_seconds + copies) OVER () AS rest, "
        "(copies + 5e-6 * launches) / total(copies + 5e-6 * launches) OVER () AS share FROM ran) "
        "SELECT loop, device_runs, kernel_seconds, copies + coalesce(max(rest, 0) * share, 0), "
        "original_seconds "
        "FROM shared WHERE fallbacks = 0 AND NOT tuned",
        "ttt", source_hash, target, timings->arguments);
    while (lw_next_row(store, row)) {
        lw_loop_timing *loop = timing_of(store->arena, timings, lw_column_text(store, row, 0));
        loop->runs = loop->runs ? loop->runs : sqlite3_column_double(row, 1);
        loop->kernel_seconds = sqlite3_column_double(row, 2);
        loop->copy_seconds = sqlite3_column_double(row, 3);
        timings->seconds = timings->seconds ? timings->seconds : sqlite3_column_double(row, 4);
    }
    return lw_end_transaction(store, error);
}
