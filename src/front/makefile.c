/* Learns what a Makefile compiles by running it under `bear`, in a copy of its folder. The copy lies at the
 * folder's whole path below a scratch folder, so that `../bin/program` is written there too. */
#include "base/error.h"
#include "front/jobs.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

enum {
    LARGEST_COPIED_FILE = 16 << 20,
    MOST_COPIED_MIB = 512,
    DEEPEST_FOLDER = 32,
    MAKE_SECONDS = 120,
    POLL_MICROSECONDS = 10000,
    TIMED_OUT = 124
};

typedef struct {
    lw_arena *arena;
    const char *folder, *scratch;
    goffset copied;
    const lw_progress *progress;
} recording;

/* ---- The copy ---- */

static bool is_makefile(const char *path)
{
    const char *name = strrchr(path, '/');
    return strstr(name, "akefile") || g_str_has_prefix(name, "/make.") || g_str_has_prefix(name, "/Make.") ||
           g_str_has_suffix(name, ".mk") || g_str_has_suffix(name, ".make");
}

static bool copy_file(recording *r, const char *path, const char *copy, GError **error)
{
    g_autofree char *text = NULL;
    if (is_makefile(path) && g_file_get_contents(path, &text, NULL, NULL) && strstr(text, r->folder))
        return lw_fail(
            error, "%s names the folder by its whole path, so running make could change your files", path);
    g_autoptr(GFile) from = g_file_new_for_path(path);
    g_autoptr(GFile) to = g_file_new_for_path(copy);
    return g_file_copy(from, to, G_FILE_COPY_NONE, NULL, NULL, NULL, error);
}

/* Links are followed, so that none in the copy leads back. Hidden folders and large files are left out. */
static bool copy_tree(recording *r, const char *folder, int depth, GError **error)
{
    g_autofree char *copy = g_strconcat(r->scratch, folder, NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return false;
    if (depth > DEEPEST_FOLDER || r->copied >> 20 > MOST_COPIED_MIB ||
        g_mkdir_with_parents(copy, S_IRWXU) != 0)
        return lw_fail(error, "the folder could not be copied, or is past the limit of %d MiB",
                       MOST_COPIED_MIB);
    for (const char *name = g_dir_read_name(listing); name; name = g_dir_read_name(listing)) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *path_of_copy = g_build_filename(copy, name, NULL);
        GStatBuf status;
        if (g_stat(path, &status) != 0 || strcmp(path, r->scratch) == 0)
            continue;
        bool is_copied = S_ISREG(status.st_mode) && status.st_size <= LARGEST_COPIED_FILE;
        r->copied += is_copied ? status.st_size : 0;
        if (r->copied >> 20 > MOST_COPIED_MIB)
            return lw_fail(error, "the folder is past the limit of %d MiB for a copy", MOST_COPIED_MIB);
        if (is_copied ? !copy_file(r, path, path_of_copy, error)
                      : S_ISDIR(status.st_mode) && *name != '.' && !copy_tree(r, path, depth + 1, error))
            return false;
    }
    return true;
}

/* ---- The build ---- */

static void stop_with_parent(G_GNUC_UNUSED void *data)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* Returns make's exit status, or -1 with an error. */
static int run_make(recording *r, const char *database, const char *log, GError **error)
{
    g_autofree char *bear = g_find_program_in_path("bear");
    if (!bear) {
        lw_fail(error, "`bear`, which records what make compiles, is not installed");
        return -1;
    }
    const char *copy = lw_format(r->arena, "%s%s", r->scratch, r->folder);
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDERR_MERGE);
    g_subprocess_launcher_set_cwd(launcher, copy);
    g_subprocess_launcher_setenv(launcher, "PWD", copy, TRUE);
    g_subprocess_launcher_unsetenv(launcher, "MAKEFLAGS");
    g_subprocess_launcher_set_stdout_file_path(launcher, log);
    g_subprocess_launcher_set_child_setup(launcher, stop_with_parent, NULL, NULL);
    /* --trace prints the commands that a rule keeps quiet too. */
    g_autoptr(GSubprocess) make = g_subprocess_launcher_spawn(
        launcher, error, "timeout", "--kill-after=2", lw_format(r->arena, "%d", MAKE_SECONDS), bear,
        "--output", database, "--", "make", "--always-make", "--keep-going", "--trace", NULL);
    for (bool runs = make != NULL; runs; runs = g_subprocess_get_identifier(make) != NULL) {
        if (!lw_proceed(r->progress, "Running make in a copy of the folder", 0, 0))
            g_subprocess_send_signal(make, SIGTERM);
        g_usleep(POLL_MICROSECONDS);
    }
    if (!make || !g_subprocess_wait(make, NULL, error))
        return -1;
    if (g_subprocess_get_if_exited(make) && g_subprocess_get_exit_status(make) != TIMED_OUT)
        return g_subprocess_get_exit_status(make);
    lw_fail(error, "make did not finish within the limit of %d seconds", MAKE_SECONDS);
    return -1;
}

static const char *in_original(recording *r, const char *text)
{
    g_autoptr(GString) edited = g_string_new(text);
    g_string_replace(edited, r->scratch, "", 0);
    return lw_strdup(r->arena, edited->str);
}

static void move_to_original(recording *r, lw_job *entry)
{
    entry->directory = in_original(r, entry->directory);
    entry->real_path = lw_real_path(r->arena, in_original(r, entry->real_path), "/");
    entry->compiler = in_original(r, entry->compiler);
    LW_EACH(flag, entry->flags)
        *flag = in_original(r, *flag);
}

/* ---- Link flags, which a compilation database does not hold ---- */

static const char *base_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* Notes the libraries that the build makes: their sources are part of the program already. */
static void note_outputs(recording *r, lw_strings words, GHashTable *built)
{
    for (size_t i = 1; i < words.count; i++) {
        const char *name = base_name(words.items[i]);
        if (!g_str_has_suffix(words.items[0], "ar") && strcmp(words.items[i - 1], "-o") != 0)
            continue;
        g_hash_table_add(built, (char *)name);
        if (g_str_has_prefix(name, "lib"))
            g_hash_table_add(built, lw_format(r->arena, "-l%.*s", (int)strcspn(name + 3, "."), name + 3));
    }
}

static void add_link_flags(recording *r, lw_strings words, GHashTable *built, lw_strings *link_flags)
{
    lw_strings for_compiler = {0};
    lw_strings found = {0};
    lw_sort_flags(r->arena, words, &for_compiler, &found);
    LW_EACH(each, found) {
        const char *flag = in_original(r, *each);
        if (g_str_has_suffix(flag, ".o") ||
            g_hash_table_contains(built, *flag == '-' ? flag : base_name(flag)))
            continue;
        if (g_str_has_prefix(flag, "-L"))
            flag = lw_format(r->arena, "-L%s", lw_real_path(r->arena, flag + 2, r->folder));
        else if (*flag != '-' && g_file_test(lw_real_path(r->arena, flag, r->folder), G_FILE_TEST_EXISTS))
            flag = lw_real_path(r->arena, flag, r->folder);
        LW_PUSH(r->arena, *link_flags, flag);
    }
}

static void read_link_flags(recording *r, char *log, const char *compiler, lw_strings *link_flags)
{
    g_autoptr(GString) joined = g_string_new(log);
    g_string_replace(joined, "\\\n", " ", 0);
    g_auto(GStrv) lines = g_strsplit(joined->str, "\n", -1);
    g_autoptr(GHashTable) built = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **line = lines; *line; line++) {
        lw_strings words = lw_split_command(r->arena, *line);
        note_outputs(r, words, built);
        if (words.count && strcmp(base_name(words.items[0]), base_name(compiler)) == 0 &&
            !strstr(*line, " -c ") && !strstr(*line, " -shared "))
            add_link_flags(r, words, built, link_flags);
    }
}

/* The first line in which make says what went wrong. */
static const char *complaint(recording *r, const char *log)
{
    const char *line = strstr(log, "*** ");
    return line ? in_original(r, lw_format(r->arena, "%.*s", (int)strcspn(line + 4, "\n"), line + 4))
                : "no reason given";
}

static bool record(recording *r, lw_jobs *entries, lw_strings *link_flags, GError **error)
{
    const char *database = lw_format(r->arena, "%s/compile_commands.json", r->scratch);
    const char *log_path = lw_format(r->arena, "%s/make.log", r->scratch);
    int status = copy_tree(r, r->folder, 0, error) ? run_make(r, database, log_path, error) : -1;
    g_autofree char *log = NULL;
    if (status < 0 || !g_file_get_contents(log_path, &log, NULL, error) ||
        !lw_read_database(r->arena, database, entries, error))
        return false;
    LW_EACH(entry, *entries)
        move_to_original(r, entry);
    if (entries->count)
        read_link_flags(r, log, entries->items[0].compiler, link_flags);
    return status == 0 || lw_fail(error, "make failed in a copy of the folder (%s)", complaint(r, log));
}

bool lw_record_make(lw_arena *arena, const char *folder, const lw_progress *progress, lw_jobs *entries,
                    lw_strings *link_flags, GError **error)
{
    g_autofree char *scratch = g_dir_make_tmp("loopwright-XXXXXX", error);
    if (!scratch)
        return false;
    recording r = {arena, folder, lw_real_path(arena, scratch, "."), 0, progress};
    bool is_recorded = record(&r, entries, link_flags, error);
    lw_remove_tree(scratch);
    return is_recorded;
}
