#include "profiles/preferences.h"

#include "profiles/database.h"

struct lw_preferences {
    lw_arena *arena;
    const char *folder;
    GHashTable *values;
    const char *trouble;
};

lw_preferences *lw_load_preferences(lw_arena *arena)
{
    lw_preferences *preferences = LW_NEW(arena, lw_preferences);
    *preferences = (lw_preferences){.arena = arena,
                                    .folder = lw_format(arena, "%s/loopwright", g_get_user_state_dir()),
                                    .values = lw_string_map(arena)};
    g_autoptr(lw_arena) brief = lw_arena_new();
    lw_store *store = lw_read_store(brief, preferences->folder, NULL);
    if (!store)
        return preferences;
    sqlite3_stmt *row = lw_query(store, "SELECT name, value FROM preferences", "");
    while (lw_next_row(store, row))
        g_hash_table_insert(preferences->values, lw_strdup(arena, lw_column_text(store, row, 0)),
                            lw_strdup(arena, lw_column_text(store, row, 1)));
    return preferences;
}

const char *lw_preference(const lw_preferences *preferences, const char *name)
{
    return g_hash_table_lookup(preferences->values, name);
}

/* `sql` takes the name, and then the value unless that is null. */
static void save(lw_preferences *preferences, const char *sql, const char *name, const char *value)
{
    g_autoptr(lw_arena) brief = lw_arena_new();
    g_autoptr(GError) failure = NULL;
    lw_store *store = lw_open_store(brief, preferences->folder, &failure);
    if (store) {
        lw_begin_writing(store);
        lw_finish(store, lw_query(store, sql, value ? "tt" : "t", name, value));
        lw_end_transaction(store, &failure);
    }
    preferences->trouble =
        failure ? lw_format(preferences->arena,
                            "Nothing will be remembered for next time, because the store in %s cannot be "
                            "written. Set XDG_STATE_HOME to a folder of yours.",
                            preferences->folder)
                : NULL;
}

void lw_set_preference(lw_preferences *preferences, const char *name, const char *value)
{
    lw_arena *arena = preferences->arena;
    if (g_strcmp0(lw_preference(preferences, name), value) == 0)
        return;
    g_hash_table_insert(preferences->values, lw_strdup(arena, name), value ? lw_strdup(arena, value) : NULL);
    save(preferences,
         value ? "INSERT OR REPLACE INTO preferences VALUES (?, ?)"
               : "DELETE FROM preferences WHERE name = ?",
         name, value);
}

static char *met_name(const char *kind, const char *id)
{
    return g_strdup_printf("met/%s/%s", kind, id);
}

bool lw_has_met(const lw_preferences *preferences, const char *kind, const char *id)
{
    g_autofree char *name = met_name(kind, id);
    return lw_preference(preferences, name) != NULL;
}

void lw_note_met(lw_preferences *preferences, const char *kind, const char *id)
{
    g_autofree char *name = met_name(kind, id);
    lw_set_preference(preferences, name, "yes");
}

static gboolean starts_with(void *name, G_GNUC_UNUSED void *value, void *prefix)
{
    return g_str_has_prefix(name, prefix);
}

void lw_forget_met(lw_preferences *preferences, const char *kind)
{
    g_autofree char *prefix = met_name(kind, "");
    g_hash_table_foreach_remove(preferences->values, starts_with, prefix);
    save(preferences, "DELETE FROM preferences WHERE instr(name, ?) = 1", prefix, NULL);
}

const char *lw_preferences_trouble(const lw_preferences *preferences)
{
    return preferences->trouble;
}
