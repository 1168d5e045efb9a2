/* Copying a document's fields into the store's columns of the same names, for the other files of this folder.
 * A field that is missing or wrong fails the transaction. */
#ifndef LW_PROFILES_COLUMNS_H
#define LW_PROFILES_COLUMNS_H

#include "profiles/database.h"
#include "profiles/documents.h"

/* A list of these ends with one that has no name. */
typedef struct {
    const char *name;
    enum { LW_TEXT, LW_AMOUNT, LW_FLAG, LW_OPTIONAL_FLAG, LW_WORDS } type;
} lw_column;

const char *lw_id_of(lw_arena *arena, const lw_document *document); /* may be null */
/* Returns the new row's `number`. */
gint64 lw_insert_document(lw_store *store, const lw_document *document, const char *table,
                          const lw_column *columns);
/* A row for each item of the list that has the table's name, with `number` in the column `key`. */
void lw_insert_list(lw_store *store, const lw_document *document, const char *table, const char *key,
                    gint64 number, const lw_column *columns);

#endif
