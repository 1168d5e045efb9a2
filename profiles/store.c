#include "profiles/database.h"

#include "base/error.h"
#include "base/paths.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x4c575254, PATIENCE_MILLISECONDS = 5000 };

/* A store at version n has had the first n of these. Add steps, and never change one. */
static const char *const migrations[] = {
    "CREATE TABLE runs ("
    "  number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, started TEXT, host TEXT, program TEXT, target "
    "TEXT,"
    "  source_hash TEXT, port_hash TEXT, flags TEXT, arguments TEXT, port_folder TEXT, working_folder TEXT,"
    "  device TEXT, emulated INTEGER, strict INTEGER, tolerance REAL, outcome TEXT, timed_by TEXT,"
    "  original_seconds REAL, port_seconds REAL, original_part_seconds REAL, port_part_seconds REAL,"
    "  startup_seconds REAL, summary TEXT);"
    "CREATE INDEX runs_by_source ON runs (source_hash);"
    "CREATE TABLE regions ("
    "  run INTEGER NOT NULL REFERENCES runs, loop TEXT, site TEXT, device_runs INTEGER, launches INTEGER,"
    "  fallbacks INTEGER, fallback_reason TEXT, bytes_up INTEGER, bytes_down INTEGER, kernel_seconds REAL,"
    "  copy_seconds REAL);"
    "CREATE INDEX regions_by_run ON regions (run);"
    "CREATE TABLE cupti_totals ("
    "  run INTEGER NOT NULL REFERENCES runs, site TEXT, kind TEXT, name TEXT, count INTEGER, seconds REAL,"
    "  bytes INTEGER);"
    "CREATE TABLE cupti_records ("
    "  run INTEGER NOT NULL REFERENCES runs, site TEXT, kind TEXT, name TEXT, start_seconds REAL, seconds "
    "REAL,"
    "  bytes INTEGER, grid TEXT, block TEXT, registers INTEGER);"
    "CREATE TABLE invocations (subject TEXT PRIMARY KEY, arguments TEXT, input_hash TEXT);",

    "CREATE TABLE profiles ("
    "  number INTEGER PRIMARY KEY, started TEXT, source_hash TEXT, arguments TEXT, seconds REAL);"
    "CREATE TABLE profiled_loops ("
    "  profile INTEGER NOT NULL REFERENCES profiles, loop TEXT, runs INTEGER, iterations INTEGER, seconds "
    "REAL);"
    "CREATE INDEX profiled_loops_by_profile ON profiled_loops (profile);"
    "CREATE TABLE devices (number INTEGER PRIMARY KEY, name TEXT, measured TEXT);"
    "CREATE TABLE device_figures (device INTEGER NOT NULL REFERENCES devices, name TEXT, value REAL);",

    "CREATE TABLE preferences (name TEXT PRIMARY KEY, value TEXT);"
    "CREATE TABLE programs (number INTEGER PRIMARY KEY, anchor TEXT NOT NULL UNIQUE);"
    "CREATE TABLE steps ("
    "  number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, program INTEGER NOT NULL REFERENCES programs,"
    "  title TEXT, is_undone INTEGER NOT NULL DEFAULT 0);"
    "CREATE TABLE decisions ("
    "  step TEXT NOT NULL REFERENCES steps (id), subject TEXT, file TEXT, function TEXT, line INTEGER,"
    "  marks TEXT, name TEXT, value TEXT, seal TEXT);"
    "CREATE INDEX decisions_by_step ON decisions (step);"
    "CREATE TABLE changes (number INTEGER PRIMARY KEY, title TEXT, is_complete INTEGER, folder TEXT);"
    "CREATE TABLE changed_files ("
    "  change INTEGER NOT NULL REFERENCES changes, path TEXT, before BLOB, mode INTEGER, after_hash TEXT,"
    "  is_users INTEGER);",

    "CREATE TABLE compilations (text_hash TEXT PRIMARY KEY, output TEXT);",

    "ALTER TABLE regions ADD COLUMN tuned INTEGER NOT NULL DEFAULT 0;",

    "ALTER TABLE profiles ADD COLUMN lineage TEXT;"
    "ALTER TABLE profiled_loops ADD COLUMN marks TEXT;",

    "CREATE TABLE tunings ("
    "  number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, started TEXT, host TEXT, program TEXT,"
    "  source_hash TEXT, port_hash TEXT, arguments TEXT, anchor TEXT, device TEXT, emulated INTEGER,"
    "  outcome TEXT, summary TEXT, ending TEXT, seconds REAL, budget_seconds REAL,"
    "  kept INTEGER NOT NULL DEFAULT 0);"
    "CREATE TABLE trials ("
    "  tuning INTEGER NOT NULL REFERENCES tunings, site TEXT, settings TEXT, meaning TEXT, outcome TEXT,"
    "  reason TEXT, measure TEXT, seconds REAL, rival_seconds REAL, runs INTEGER);"
    "CREATE TABLE winners ("
    "  tuning INTEGER NOT NULL REFERENCES tunings, site TEXT, settings TEXT, file TEXT, function TEXT,"
    "  line INTEGER, marks TEXT);",

    "CREATE TABLE ranks ("
    "  run INTEGER NOT NULL REFERENCES runs, rank INTEGER, compute_seconds REAL, transfer_seconds REAL,"
    "  wait_seconds REAL, bytes_sent INTEGER, messages INTEGER, bytes_gathered INTEGER,"
    "  device_bytes INTEGER, host_bytes INTEGER);",
};

/* ---- Statements ---- */

static const char *remedy_for(int code)
{
    switch (code) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        return "Another program is using it; try again when that has finished.";
    case SQLITE_FULL:
    case SQLITE_IOERR:
        return "Nothing in it was changed. Make room on its disk, or name another store with --store DIR.";
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
    case SQLITE_PERM:
        return "Check that you may write there, or name another store with --store DIR.";
    default:
        return "It is damaged. Move it away to start a new one, or name another with --store DIR.";
    }
}

static bool check(lw_store *store, int code)
{
    if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE && !store->failure)
        lw_fail(&store->failure, "cannot use the store %s: %s. %s", store->path,
                sqlite3_errmsg(store->database), remedy_for(code));
    return !store->failure;
}

static void execute(lw_store *store, const char *sql)
{
    if (!store->failure)
        check(store, sqlite3_exec(store->database, sql, NULL, NULL, NULL));
}

void lw_begin_reading(lw_store *store)
{
    execute(store, "BEGIN");
}

void lw_begin_writing(lw_store *store)
{
    execute(store, "BEGIN IMMEDIATE");
}

bool lw_end_transaction(lw_store *store, GError **error)
{
    execute(store, "COMMIT");
    if (!store->failure)
        return true;
    sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
    g_propagate_error(error, g_steal_pointer(&store->failure));
    return false;
}

static int bind_next(sqlite3_stmt *statement, int index, char type, va_list *values)
{
    if (type == 'd')
        return sqlite3_bind_double(statement, index, va_arg(*values, double));
    if (type == 'i')
        return sqlite3_bind_int64(statement, index, va_arg(*values, gint64));
    const char *bytes = va_arg(*values, const char *);
    return type == 't'
               ? sqlite3_bind_text(statement, index, bytes, -1, SQLITE_TRANSIENT)
               : sqlite3_bind_blob64(statement, index, bytes, va_arg(*values, size_t), SQLITE_TRANSIENT);
}

sqlite3_stmt *lw_query(lw_store *store, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = NULL;
    if (store->failure || !check(store, sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL)))
        return NULL;
    va_list values;
    va_start(values, types);
    for (int i = 0; types[i]; i++)
        check(store, bind_next(statement, i + 1, types[i], &values));
    va_end(values);
    return statement;
}

bool lw_next_row(lw_store *store, sqlite3_stmt *statement)
{
    int code = store->failure ? SQLITE_DONE : sqlite3_step(statement);
    if (check(store, code) && code == SQLITE_ROW)
        return true;
    sqlite3_finalize(statement);
    return false;
}

gint64 lw_finish(lw_store *store, sqlite3_stmt *statement)
{
    gint64 value = 0;
    while (lw_next_row(store, statement))
        value = sqlite3_column_int64(statement, 0);
    return value;
}

const char *lw_column_text(lw_store *store, sqlite3_stmt *statement, int column)
{
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return lw_strdup(store->arena, text ? text : "");
}

/* ---- Opening ---- */

static gint64 ask(lw_store *store, const char *sql)
{
    return lw_finish(store, lw_query(store, sql, ""));
}

static size_t schema_version(lw_store *store)
{
    size_t version = (size_t)ask(store, "PRAGMA user_version");
    bool is_foreign = ask(store, "PRAGMA application_id") != APPLICATION_ID &&
                      (version || ask(store, "SELECT count(*) FROM sqlite_master"));
    if (!store->failure && is_foreign)
        lw_fail(&store->failure, "%s is another program's database. Name another store with --store DIR.",
                store->path);
    if (!store->failure && version > G_N_ELEMENTS(migrations))
        lw_fail(&store->failure,
                "the store %s was written by a newer loopwright: it is at version %zu, and this one knows "
                "%zu. Use the newer one, or name another store with --store DIR.",
                store->path, version, G_N_ELEMENTS(migrations));
    return version;
}

static bool migrate(lw_store *store, GError **error)
{
    lw_begin_reading(store);
    size_t version = schema_version(store);
    if (!lw_end_transaction(store, error))
        return false;
    if (version == G_N_ELEMENTS(migrations))
        return true;
    lw_begin_writing(store);
    /* Another process may have done it meanwhile. */
    for (size_t step = schema_version(store); step < G_N_ELEMENTS(migrations); step++)
        execute(store, migrations[step]);
    execute(store, lw_format(store->arena, "PRAGMA application_id = %d; PRAGMA user_version = %zu",
                             APPLICATION_ID, G_N_ELEMENTS(migrations)));
    return lw_end_transaction(store, error);
}

static char *database_path(const char *folder)
{
    return g_build_filename(folder, "store.sqlite", NULL);
}

bool lw_store_exists(const char *folder)
{
    g_autofree char *path = database_path(folder);
    /* One in a folder that may not be entered is not to pass for none. */
    return g_access(path, F_OK) == 0 || errno == EACCES;
}

const char *lw_store_home(lw_arena *arena, const char *folder)
{
    g_autofree char *absolute = g_canonicalize_filename(folder, lw_real_path(arena, ".", "."));
    return lw_real_path(arena, lw_folder_of(arena, absolute), "/");
}

static void close_store(void *data)
{
    lw_store *store = data;
    g_clear_error(&store->failure);
    sqlite3_close(store->database);
}

static lw_store *connect_to(lw_arena *arena, const char *folder, bool is_on_disk, int flags)
{
    lw_store *store = lw_arena_adopt(arena, LW_NEW(arena, lw_store), close_store);
    store->arena = arena;
    store->folder = lw_arena_adopt(arena, g_canonicalize_filename(folder, NULL), g_free);
    store->path = lw_arena_adopt(arena, database_path(store->folder), g_free);
    if (check(store, sqlite3_open_v2(is_on_disk ? store->path : ":memory:", &store->database,
                                     SQLITE_OPEN_READWRITE | flags, NULL)))
        sqlite3_busy_timeout(store->database, PATIENCE_MILLISECONDS);
    return store;
}

lw_store *lw_open_store(lw_arena *arena, const char *folder, GError **error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        lw_fail(error, "cannot make the store %s: %s. Name another with --store DIR.", folder,
                g_strerror(errno));
        return NULL;
    }
    lw_store *store = connect_to(arena, folder, true, SQLITE_OPEN_CREATE);
    return migrate(store, error) ? store : NULL;
}

lw_store *lw_read_store(lw_arena *arena, const char *folder, GError **error)
{
    lw_store *store = connect_to(arena, folder, lw_store_exists(folder), 0);
    lw_begin_reading(store);
    size_t version = schema_version(store);
    if (!lw_end_transaction(store, error))
        return NULL;
    if (version == G_N_ELEMENTS(migrations))
        return store;
    /* An older store may be read-only, or still serve an older loopwright, so a copy is brought up to date.
     */
    lw_store *copy = connect_to(arena, folder, false, 0);
    sqlite3_backup *backup = sqlite3_backup_init(copy->database, "main", store->database, "main");
    int code = backup ? sqlite3_backup_step(backup, -1) : SQLITE_NOMEM;
    sqlite3_backup_finish(backup);
    check(copy, code);
    return migrate(copy, error) ? copy : NULL;
}

/* ---- Arguments and input ---- */

const char *lw_join_arguments(lw_arena *arena, const lw_strings *arguments)
{
    GString *text = g_string_new(NULL);
    LW_EACH(argument, *arguments) {
        g_autofree char *quoted = g_shell_quote(*argument);
        g_string_append_printf(text, "%s%s", text->len ? " " : "", quoted);
    }
    return lw_arena_adopt(arena, g_string_free(text, false), g_free);
}

lw_strings lw_split_arguments(lw_arena *arena, const char *text)
{
    lw_strings arguments = {0};
    g_auto(GStrv) words = NULL;
    if (g_shell_parse_argv(text, NULL, &words, NULL))
        for (char **word = words; *word; word++)
            LW_PUSH(arena, arguments, lw_strdup(arena, *word));
    return arguments;
}

static const char *input_path(const lw_store *store, const char *hash)
{
    return lw_format(store->arena, "%s/input-%s", store->folder, hash);
}

bool lw_recall_invocation(lw_store *store, const char *subject, lw_invocation *invocation, GError **error)
{
    bool found = false;
    lw_begin_reading(store);
    sqlite3_stmt *row =
        lw_query(store, "SELECT arguments, input_hash FROM invocations WHERE subject = ?", "t", subject);
    while (lw_next_row(store, row)) {
        const char *input = input_path(store, lw_column_text(store, row, 1));
        invocation->arguments = lw_split_arguments(store->arena, lw_column_text(store, row, 0));
        invocation->input = g_file_test(input, G_FILE_TEST_IS_REGULAR) ? input : NULL;
        found = true;
    }
    return lw_end_transaction(store, error) && found;
}

/* Returns the hash by which the copy is known, which is empty if the input is. */
static const char *keep_input(lw_store *store, const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, false, NULL) : NULL;
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    if (!size)
        return "";
    const char *bytes = g_mapped_file_get_contents(file);
    const char *hash = lw_arena_adopt(
        store->arena, g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, size), g_free);
    const char *copy = input_path(store, hash);
    return g_file_test(copy, G_FILE_TEST_EXISTS) || g_file_set_contents(copy, bytes, (gssize)size, error)
               ? hash
               : NULL;
}

bool lw_remember_invocation(lw_store *store, const char *subject, const lw_invocation *invocation,
                            GError **error)
{
    const char *hash = keep_input(store, invocation->input, error);
    if (!hash)
        return false;
    lw_begin_writing(store);
    lw_finish(store, lw_query(store, "INSERT OR REPLACE INTO invocations VALUES (?, ?, ?)", "ttt", subject,
                              lw_join_arguments(store->arena, &invocation->arguments), hash));
    return lw_end_transaction(store, error);
}
