#include "profiles/columns.h"

#include <jansson.h>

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

static bool bind(lw_arena *arena, sqlite3_stmt *statement, int index, const lw_column *wanted,
                 const json_t *value)
{
    if (wanted->type == LW_AMOUNT)
        return json_is_number(value) && json_number_value(value) >= 0 &&
               sqlite3_bind_double(statement, index, json_number_value(value)) == SQLITE_OK;
    if (wanted->type == LW_FLAG || wanted->type == LW_OPTIONAL_FLAG)
        return (json_is_boolean(value) || (!value && wanted->type == LW_OPTIONAL_FLAG)) &&
               sqlite3_bind_int(statement, index, json_is_true(value)) == SQLITE_OK;
    const char *text = wanted->type == LW_TEXT ? bytes_of(arena, value) : words_of(arena, value);
    return text && sqlite3_bind_text(statement, index, text, -1, SQLITE_STATIC) == SQLITE_OK;
}

/* The row's first column is `key`, whose value is `number`, or with 0 the next that is free. */
static gint64 insert(lw_store *store, const lw_document *document, const char *table, const char *key,
                     gint64 number, const lw_column *columns, const json_t *object)
{
    g_autoptr(GString) names = g_string_new(key);
    g_autoptr(GString) values = g_string_new("nullif(?, 0)");
    for (const lw_column *each = columns; each->name; each++) {
        g_string_append_printf(names, ", %s", each->name);
        g_string_append(values, ", ?");
    }
    g_autofree char *sql = g_strdup_printf("INSERT INTO %s (%s) VALUES (%s)", table, names->str, values->str);
    sqlite3_stmt *statement = lw_query(store, sql, "i", number);
    for (int i = 0; columns[i].name && !store->failure; i++)
        if (!bind(store->arena, statement, i + 2, &columns[i], json_object_get(object, columns[i].name)))
            lw_bad_field(document, columns[i].name, &store->failure);
    lw_finish(store, statement);
    return sqlite3_last_insert_rowid(store->database);
}

void lw_insert_list(lw_store *store, const lw_document *document, const char *table, const char *key,
                    gint64 number, const lw_column *columns)
{
    const json_t *list = json_object_get(document->root, table);
    if (!json_is_array(list) && !store->failure)
        lw_bad_field(document, table, &store->failure);
    for (size_t i = 0; i < json_array_size(list) && !store->failure; i++)
        insert(store, document, table, key, number, columns, json_array_get(list, i));
}

gint64 lw_insert_document(lw_store *store, const lw_document *document, const char *table,
                          const lw_column *columns)
{
    return insert(store, document, table, "number", 0, columns, document->root);
}

const char *lw_id_of(lw_arena *arena, const lw_document *document)
{
    return bytes_of(arena, json_object_get(document->root, "id"));
}
