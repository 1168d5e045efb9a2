/* Which files to parse, and with which flags. */
#include "base/error.h"
#include "front/cache.h"
#include "front/ids.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    lw_arena *arena;
    lw_program *program;
    lw_jobs *jobs;
    const char *home;
    lw_strings flags; /* from the command line */
    lw_jobs database;
    const lw_input *input;
    GHashTable *taken; /* the real paths of the files and folders seen so far */
} finder;

/* The rest of `path` below `folder`, or null if it lies elsewhere. */
static const char *below(const char *folder, const char *path)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

const char *lw_shown_path(lw_arena *arena, const lw_job *job, const char *path)
{
    if (strcmp(job->directory, job->home) == 0 && !strstr(path, "/../")) {
        while (g_str_has_prefix(path, "./"))
            path += 2;
        return path;
    }
    const char *real = lw_real_path(arena, path, job->directory);
    return below(job->home, real) ? below(job->home, real) : real;
}

/* The command line's paths start at loopwright's folder, wherever the compiler would run. */
static void add_own_flags(finder *f, lw_job *job)
{
    bool is_elsewhere = strcmp(job->directory, f->home) != 0;
    const char *previous = "";
    LW_EACH(each, f->flags) {
        const char *flag = *each;
        if (is_elsewhere && g_str_has_prefix(flag, "-I"))
            flag = lw_format(f->arena, "-I%s", lw_real_path(f->arena, flag + 2, f->home));
        else if (is_elsewhere && *flag != '-' && g_str_has_prefix(previous, "-i"))
            flag = lw_real_path(f->arena, flag, f->home);
        LW_PUSH(f->arena, job->flags, flag);
        previous = *each;
    }
}

/* `entry` is the file's in the database, if it has one. Only a file that the user named is refused for being
 * empty. */
static void add_job(finder *f, const char *path, const lw_job *entry, bool is_named)
{
    lw_job job = entry ? *entry : (lw_job){.directory = f->home, .compiler = f->program->compiler};
    job.home = f->home;
    job.drafts = f->input->drafts;
    job.is_guess = !entry && !is_named;
    job.path = lw_strdup(f->arena, path);
    job.real_path = lw_real_path(f->arena, path, f->home);
    if (!g_hash_table_add(f->taken, (char *)job.real_path))
        return;
    if (!lw_sniff(f->arena, &job) && !is_named && strcmp(job.failure.id, LW_ERROR_EMPTY_FILE) == 0)
        return;
    if (entry && f->jobs->count == 0)
        f->program->compiler = entry->compiler;
    add_own_flags(f, &job);
    LW_PUSH(f->arena, *f->jobs, job);
}

static void add_named_file(finder *f, const char *path)
{
    const char *real_path = lw_real_path(f->arena, path, f->home);
    const lw_job *entry = NULL;
    LW_EACH(each, f->database)
        if (!entry && strcmp(each->real_path, real_path) == 0)
            entry = each;
    add_job(f, path, entry, true);
}

/* A file in another language is no fault of the user's, but it may call the C, or be called by it. */
static void add_found_file(finder *f, const char *path, const lw_job *entry)
{
    const char *language = lw_language_of(path);
    if (g_strcmp0(language, "C") == 0)
        add_job(f, path, entry, false);
    else if (language && strcmp(language, "Python") != 0)
        LW_PUSH(f->arena, f->program->notes,
                (lw_diagnostic){LW_NOTE_OTHER_LANGUAGE, path, 0, 0,
                                lw_format(f->arena, "this is %s source, so it was left out", language),
                                "loopwright reads only C, and takes calls into this file as unknown"});
}

static const char *join(finder *f, const char *folder, const char *name)
{
    if (strcmp(folder, ".") == 0)
        return lw_strdup(f->arena, name);
    return lw_arena_adopt(f->arena, g_build_filename(folder, name, NULL), g_free);
}

/* A port holds an edited copy of the program, and CMake's folder holds its probes. */
static bool is_generated(finder *f, const char *folder)
{
    return g_str_has_suffix(folder, "CMakeFiles") ||
           g_file_test(join(f, folder, "check/manifest"), G_FILE_TEST_EXISTS);
}

static void add_tree(finder *f, const char *folder)
{
    g_autoptr(GError) error = NULL;
    lw_strings names = lw_names_in(f->arena, folder, &error);
    if (error)
        LW_PUSH(f->arena, f->program->errors,
                (lw_diagnostic){LW_ERROR_UNREADABLE_FILE, folder, 0, 0, lw_strdup(f->arena, error->message),
                                "check the folder's permissions"});
    if (error || !g_hash_table_add(f->taken, (char *)lw_real_path(f->arena, folder, f->home)))
        return;
    LW_EACH(name, names) {
        const char *path = join(f, folder, *name);
        if (!g_file_test(path, G_FILE_TEST_IS_DIR))
            add_found_file(f, path, NULL);
        else if (!is_generated(f, path))
            add_tree(f, path);
    }
}

/* Adds the entries that lie in the folder, and the others if asked to. Returns whether it added any. */
static bool add_entries(finder *f, const char *folder, const lw_jobs *entries, bool with_others)
{
    const char *real_folder = lw_real_path(f->arena, folder, f->home);
    bool found = false;
    LW_EACH(entry, *entries) {
        const char *rest = below(real_folder, entry->real_path);
        if (rest || with_others)
            add_found_file(f, rest ? join(f, folder, rest) : entry->real_path, entry);
        found |= rest || with_others;
    }
    return found;
}

static const char *first_file(finder *f, const char *folder, const char *const *names)
{
    for (; *names; names++)
        if (g_file_test(join(f, folder, *names), G_FILE_TEST_IS_REGULAR))
            return join(f, folder, *names);
    return NULL;
}

/* Asks the folder's own build which files it compiles. Returns false if it has none, or with a note if that
 * fails. */
static bool add_built_files(finder *f, const char *folder)
{
    const char *database = first_file(
        f, folder, (const char *const[]){"compile_commands.json", "build/compile_commands.json", NULL});
    const char *makefile =
        first_file(f, folder, (const char *const[]){"GNUmakefile", "makefile", "Makefile", NULL});
    if (!database && !makefile)
        return false;
    g_autoptr(GError) error = NULL;
    lw_jobs entries = {0};
    bool is_read = database ? lw_read_database(f->arena, database, &entries, &error)
                            : lw_recall_make(f->input, f->arena, lw_real_path(f->arena, folder, f->home),
                                             &entries, &f->program->link_flags, &error);
    bool found = add_entries(f, folder, &entries, true);
    if (is_read && found)
        return true;
    const char *outcome = found ? "only the files that the build came to were read"
                                : "every .c file in the folder was read, without the build's flags";
    LW_PUSH(
        f->arena, f->program->notes,
        (lw_diagnostic){
            LW_NOTE_NO_BUILD_RECORD, database ? database : makefile, 0, 0,
            lw_format(f->arena, "%s, because %s", outcome,
                      error ? error->message : "the build compiles nothing"),
            "name the files, with their flags after `--`, or run `bear -- make` and give `-p BUILD_DIR`"});
    return found;
}

static void add_folder(finder *f, const char *folder)
{
    if (!add_entries(f, folder, &f->database, false) && !add_built_files(f, folder))
        add_tree(f, folder);
}

static bool read_given_database(finder *f, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        path = join(f, path, "compile_commands.json");
    if (lw_read_database(f->arena, path, &f->database, error))
        return true;
    g_prefix_error(error, "-p needs a folder that holds compile_commands.json, which `bear -- make` or "
                          "`cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON` writes: ");
    return false;
}

bool lw_find_jobs(lw_arena *arena, const lw_input *input, lw_program *program, lw_jobs *jobs, GError **error)
{
    g_autofree char *home = g_get_current_dir();
    finder f = {
        arena, program, jobs, lw_real_path(arena, home, "/"), .input = input, .taken = lw_string_map(arena)};
    program->compiler = "cc";
    LW_EACH(word, input->flags)
        if (**word != '-' && g_str_has_suffix(*word, ".c") &&
            (word == input->flags.items || !g_str_has_prefix(word[-1], "-i")))
            return lw_fail(error, "%s stands among the compiler's flags; name source files before `--`",
                           *word);
    lw_sort_flags(arena, input->flags, &f.flags, &program->link_flags);
    if (input->build_directory && !read_given_database(&f, input->build_directory, error))
        return false;
    if (input->paths.count == 0)
        add_entries(&f, ".", &f.database, true);
    LW_EACH(path, input->paths)
        if (g_file_test(*path, G_FILE_TEST_IS_DIR))
            add_folder(&f, lw_strdup(arena, *path));
        else if (!g_str_has_suffix(*path, "compile_commands.json"))
            add_named_file(&f, *path);
        else if (read_given_database(&f, *path, error))
            add_entries(&f, ".", &f.database, true);
        else
            return false;
    if (jobs->count > 0 || program->errors.count > 0)
        return true;
    const char *where = input->paths.count ? input->paths.items[0] : input->build_directory;
    if (program->notes.count > 0)
        return lw_fail(error,
                       "there is no C source in %s (%s: %s); name a C file, or a folder that holds some",
                       where, program->notes.items[program->notes.count - 1].path,
                       program->notes.items[program->notes.count - 1].message);
    return lw_fail(error, "there is no C source in %s; name a C file, or a folder that holds some",
                   where ? where : "the input");
}
