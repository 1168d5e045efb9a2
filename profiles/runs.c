#include "profiles/runs.h"

#include "profiles/database.h"

#include <jansson.h>

/* A field of the results file, and the column of the same name. */
typedef struct {
    const char *name;
    enum { TEXT, AMOUNT, FLAG, OPTIONAL_FLAG, WORDS } type;
} column;

static const column run_columns[] = {{"id", TEXT},
                                     {"started", TEXT},
                                     {"host", TEXT},
                                     {"program", TEXT},
                                     {"target", TEXT},
                                     {"source_hash", TEXT},
                                     {"port_hash", TEXT},
                                     {"flags", TEXT},
                                     {"arguments", WORDS},
                                     {"port_folder", TEXT},
                                     {"working_folder", TEXT},
                                     {"device", TEXT},
                                     {"emulated", FLAG},
                                     {"strict", FLAG},
                                     {"tolerance", AMOUNT},
                                     {"outcome", TEXT},
                                     {"timed_by", TEXT},
                                     {"original_seconds", AMOUNT},
                                     {"port_seconds", AMOUNT},
                                     {"original_part_seconds", AMOUNT},
                                     {"port_part_seconds", AMOUNT},
                                     {"startup_seconds", AMOUNT},
                                     {"summary", TEXT},
                                     {0}};

static const column region_columns[] = {
    {"loop", TEXT},           {"site", TEXT},           {"device_runs", AMOUNT},
    {"launches", AMOUNT},     {"fallbacks", AMOUNT},    {"fallback_reason", TEXT},
    {"bytes_up", AMOUNT},     {"bytes_down", AMOUNT},   {"kernel_seconds", AMOUNT},
    {"copy_seconds", AMOUNT}, {"tuned", OPTIONAL_FLAG}, {0}};

static const column total_columns[] = {{"site", TEXT},
                                       {"kind", TEXT},
                                       {"name", TEXT},
                                       {"count", AMOUNT},
                                       {"seconds", AMOUNT},
                                       {"bytes", AMOUNT},
                                       {0}};

static const column record_columns[] = {
    {"site", TEXT},    {"kind", TEXT}, {"name", TEXT},  {"start_seconds", AMOUNT}, {"seconds", AMOUNT},
    {"bytes", AMOUNT}, {"grid", TEXT}, {"block", TEXT}, {"registers", AMOUNT},     {0}};

/* The file's text is bytes, each written as the code point of the same number. Null if the value is not that.
 */
static const char *bytes_of(lw_arena *arena, const json_t *value)
{
    if (!json_is_string(value))
        return NULL;
    return lw_arena_adopt(
        arena, g_convert(json_string_value(value), -1, "ISO-8859-1", "UTF-8", NULL, NULL, NULL), g_free);
}

static const char *words_of(lw_arena *arena, const json_t *value)
{
    lw_strings words = {0};
    for (size_t i = 0; i < json_array_size(value); i++) {
        LW_PUSH(arena, words, bytes_of(arena, json_array_get(value, i)));
        if (!words.items[i])
            return NULL;
    }
    return json_is_array(value) ? lw_join_arguments(arena, &words) : NULL;
}

static bool bind(lw_arena *arena, sqlite3_stmt *statement, int index, const column *wanted,
                 const json_t *value)
{
    if (wanted->type == AMOUNT)
        return json_is_number(value) && json_number_value(value) >= 0 &&
               sqlite3_bind_double(statement, index, json_number_value(value)) == SQLITE_OK;
    if (wanted->type == FLAG || wanted->type == OPTIONAL_FLAG)
        return (json_is_boolean(value) || (!value && wanted->type == OPTIONAL_FLAG)) &&
               sqlite3_bind_int(statement, index, json_is_true(value)) == SQLITE_OK;
    const char *text = wanted->type == TEXT ? bytes_of(arena, value) : words_of(arena, value);
    return text && sqlite3_bind_text(statement, index, text, -1, SQLITE_STATIC) == SQLITE_OK;
}

/* The row's first column is `key`, whose value is `number`, or with 0 the next that is free. */
static gint64 insert(lw_store *store, const lw_document *results, const char *table, const char *key,
                     gint64 number, const column *columns, const json_t *object)
{
    g_autoptr(GString) names = g_string_new(key);
    g_autoptr(GString) values = g_string_new("nullif(?, 0)");
    for (const column *each = columns; each->name; each++) {
        g_string_append_printf(names, ", %s", each->name);
        g_string_append(values, ", ?");
    }
    g_autofree char *sql = g_strdup_printf("INSERT INTO %s (%s) VALUES (%s)", table, names->str, values->str);
    sqlite3_stmt *statement = lw_query(store, sql, "i", number);
    for (int i = 0; columns[i].name && !store->failure; i++)
        if (!bind(store->arena, statement, i + 2, &columns[i], json_object_get(object, columns[i].name)))
            lw_bad_field(results, columns[i].name, &store->failure);
    lw_finish(store, statement);
    return sqlite3_last_insert_rowid(store->database);
}

static void insert_list(lw_store *store, const lw_document *results, const char *table, gint64 run,
                        const column *columns)
{
    const json_t *list = json_object_get(results->root, table);
    if (!json_is_array(list) && !store->failure)
        lw_bad_field(results, table, &store->failure);
    for (size_t i = 0; i < json_array_size(list) && !store->failure; i++)
        insert(store, results, table, "run", run, columns, json_array_get(list, i));
}

gint64 lw_store_run(lw_store *store, const lw_document *results, bool *is_new, GError **error)
{
    static const char *const outcomes[] = {
        "verified", "no-kernel", "ill-conditioned", "different", "port-failed", "original-failed", NULL};
    const char *outcome = json_string_value(json_object_get(results->root, "outcome"));
    if (!outcome || !g_strv_contains(outcomes, outcome))
        return lw_bad_field(results, "outcome", error);
    lw_begin_writing(store);
    const char *id = bytes_of(store->arena, json_object_get(results->root, "id"));
    gint64 number = lw_finish(store, lw_query(store, "SELECT number FROM runs WHERE id = ?", "t", id));
    *is_new = number == 0;
    if (*is_new) {
        number = insert(store, results, "runs", "number", 0, run_columns, results->root);
        insert_list(store, results, "regions", number, region_columns);
        insert_list(store, results, "cupti_totals", number, total_columns);
        insert_list(store, results, "cupti_records", number, record_columns);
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
