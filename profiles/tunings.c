#include "profiles/tunings.h"

#include "profiles/columns.h"

#include <jansson.h>

static const lw_column tuning_columns[] = {{"id", LW_TEXT},
                                           {"started", LW_TEXT},
                                           {"host", LW_TEXT},
                                           {"program", LW_TEXT},
                                           {"source_hash", LW_TEXT},
                                           {"port_hash", LW_TEXT},
                                           {"arguments", LW_WORDS},
                                           {"anchor", LW_TEXT},
                                           {"device", LW_TEXT},
                                           {"emulated", LW_FLAG},
                                           {"outcome", LW_TEXT},
                                           {"summary", LW_TEXT},
                                           {"ending", LW_TEXT},
                                           {"seconds", LW_AMOUNT},
                                           {"budget_seconds", LW_AMOUNT},
                                           {0}};

static const lw_column trial_columns[] = {{"site", LW_TEXT},      {"settings", LW_TEXT},
                                          {"meaning", LW_TEXT},   {"outcome", LW_TEXT},
                                          {"reason", LW_TEXT},    {"measure", LW_TEXT},
                                          {"seconds", LW_AMOUNT}, {"rival_seconds", LW_AMOUNT},
                                          {"runs", LW_AMOUNT},    {0}};

static const lw_column winner_columns[] = {{"site", LW_TEXT},
                                           {"settings", LW_TEXT},
                                           {"file", LW_TEXT},
                                           {"function", LW_TEXT},
                                           {"line", LW_AMOUNT},
                                           {"marks", LW_TEXT},
                                           {0}};

lw_tuning *lw_store_tuning(lw_store *store, const lw_document *document, bool *is_new, GError **error)
{
    if (json_is_true(json_object_get(document->root, "emulated")) &&
        json_array_size(json_object_get(document->root, "winners"))) {
        lw_bad_field(document, "winners", error);
        return NULL;
    }
    lw_begin_writing(store);
    const char *id = lw_id_of(store->arena, document);
    gint64 number = lw_finish(store, lw_query(store, "SELECT number FROM tunings WHERE id = ?", "t", id));
    *is_new = number == 0;
    if (*is_new) {
        number = lw_insert_document(store, document, "tunings", tuning_columns);
        lw_insert_list(store, document, "trials", "tuning", number, trial_columns);
        lw_insert_list(store, document, "winners", "tuning", number, winner_columns);
    }
    lw_tunings found = {0};
    return lw_end_transaction(store, error) && lw_load_tunings(store, number, &found, error) ? found.items
                                                                                             : NULL;
}

bool lw_mark_tuning_kept(lw_store *store, lw_tuning *tuning, GError **error)
{
    lw_begin_writing(store);
    lw_finish(store, lw_query(store, "UPDATE tunings SET kept = 1 WHERE number = ?", "i", tuning->number));
    tuning->is_kept = lw_end_transaction(store, error);
    return tuning->is_kept;
}

static void load_lists(lw_store *store, lw_tuning *tuning)
{
    sqlite3_stmt *row = lw_query(store,
                                 "SELECT site, settings, meaning, outcome, reason, measure, seconds, "
                                 "rival_seconds, runs FROM trials WHERE tuning = ? ORDER BY rowid",
                                 "i", tuning->number);
    while (lw_next_row(store, row))
        LW_PUSH(store->arena, tuning->trials,
                (lw_tuning_trial){lw_column_text(store, row, 0), lw_column_text(store, row, 1),
                                  lw_column_text(store, row, 2), lw_column_text(store, row, 3),
                                  lw_column_text(store, row, 4), lw_column_text(store, row, 5),
                                  sqlite3_column_double(row, 6), sqlite3_column_double(row, 7),
                                  sqlite3_column_int(row, 8)});
    row = lw_query(
        store,
        "SELECT site, settings, file, function, marks, line FROM winners WHERE tuning = ? ORDER BY rowid",
        "i", tuning->number);
    while (lw_next_row(store, row))
        LW_PUSH(store->arena, tuning->winners,
                (lw_winner){lw_column_text(store, row, 0), lw_column_text(store, row, 1),
                            lw_column_text(store, row, 2), lw_column_text(store, row, 3),
                            lw_column_text(store, row, 4), sqlite3_column_int64(row, 5)});
}

bool lw_load_tunings(lw_store *store, gint64 number, lw_tunings *tunings, GError **error)
{
    lw_begin_reading(store);
    sqlite3_stmt *row =
        lw_query(store,
                 "SELECT number, id, started, host, program, device, source_hash, anchor, arguments, "
                 "emulated, outcome, summary, ending, budget_seconds, seconds, kept FROM tunings "
                 "WHERE ? IN (0, number) ORDER BY number",
                 "i", number);
    while (lw_next_row(store, row))
        LW_PUSH(store->arena, *tunings,
                (lw_tuning){
                    .number = sqlite3_column_int64(row, 0),
                    .id = lw_column_text(store, row, 1),
                    .started = lw_column_text(store, row, 2),
                    .host = lw_column_text(store, row, 3),
                    .program = lw_column_text(store, row, 4),
                    .device = lw_column_text(store, row, 5),
                    .source_hash = lw_column_text(store, row, 6),
                    .anchor = lw_column_text(store, row, 7),
                    .arguments = lw_split_arguments(store->arena, lw_column_text(store, row, 8)),
                    .is_emulated = sqlite3_column_int(row, 9),
                    .outcome = lw_column_text(store, row, 10),
                    .summary = lw_column_text(store, row, 11),
                    .ending = lw_column_text(store, row, 12),
                    .budget_seconds = sqlite3_column_double(row, 13),
                    .seconds = sqlite3_column_double(row, 14),
                    .is_kept = sqlite3_column_int(row, 15),
                });
    LW_EACH(tuning, *tunings)
        load_lists(store, tuning);
    return lw_end_transaction(store, error);
}
