/* The store's database, for the other files of this folder. The first failure sticks: later calls do nothing,
 * and lw_end_transaction rolls back and reports it. */
#ifndef LW_PROFILES_DATABASE_H
#define LW_PROFILES_DATABASE_H

#include "profiles/store.h"

#include <sqlite3.h>

struct lw_store {
    lw_arena *arena;
    const char *folder, *path;
    sqlite3 *database;
    GError *failure;
};

void lw_begin_reading(lw_store *store);
void lw_begin_writing(lw_store *store);
bool lw_end_transaction(lw_store *store, GError **error);

/* `types` has a letter for each parameter that follows: t for text, d for a double, i for a gint64, b for
 * bytes and then their size_t. The statement is null after a failure, and otherwise lasts until lw_next_row
 * returns false. */
sqlite3_stmt *lw_query(lw_store *store, const char *sql, const char *types, ...);
bool lw_next_row(lw_store *store, sqlite3_stmt *statement);
/* Runs a statement to its end. Returns the first column of its last row, or 0 if it has no rows. */
gint64 lw_finish(lw_store *store, sqlite3_stmt *statement);
const char *lw_column_text(lw_store *store, sqlite3_stmt *statement, int column);

/* Arguments are kept as a shell would be given them. */
const char *lw_join_arguments(lw_arena *arena, const lw_strings *arguments);
lw_strings lw_split_arguments(lw_arena *arena, const char *text);

#endif
