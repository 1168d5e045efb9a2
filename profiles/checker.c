#include "profiles/checker.h"

#include "base/error.h"
#include "profiles/runs.h"
#include "runtime/check/files.h"

bool lw_take_arguments(lw_arena *arena, const char *text, lw_run_options *options, GError **error)
{
    g_auto(GStrv) words = NULL;
    options->has_arguments = text != NULL;
    if (text && text[strspn(text, " \t")] && !g_shell_parse_argv(text, NULL, &words, error)) {
        g_prefix_error(error, "--args takes words as a shell does: ");
        return false;
    }
    for (char **word = words; word && *word; word++)
        LW_PUSH(arena, options->arguments, lw_strdup(arena, *word));
    return true;
}

bool lw_machine_has_gpu(const char *target)
{
    return g_file_test("/dev/nvidiactl", G_FILE_TEST_EXISTS) ||
           (g_str_equal(target, "vulkan") && g_file_test("/dev/dri/renderD128", G_FILE_TEST_EXISTS));
}

bool lw_finds_nvcc(void)
{
    g_autofree char *compiler = g_find_program_in_path("nvcc");
    return compiler != NULL;
}

static bool build_checker(const lw_workshop *workshop, const char *folder, const char *tool, GError **error)
{
    lw_strings command = {0};
    lw_add_words(workshop->arena, &command, "make", "-s",
                 lw_format(workshop->arena, "-j%u", g_get_num_processors()),
                 lw_format(workshop->arena, "%s-tools", tool), NULL);
    if (lw_run_quietly(workshop, folder, &command, error))
        return true;
    g_prefix_error(error, "cannot build the checker, which needs make and a C compiler: ");
    return false;
}

static void add_amount(lw_arena *arena, lw_strings *command, const char *option, double value)
{
    if (value != 0)
        lw_add_words(arena, command, option,
                     g_ascii_dtostr(lw_alloc(arena, G_ASCII_DTOSTR_BUF_SIZE), G_ASCII_DTOSTR_BUF_SIZE, value),
                     NULL);
}

/* Runs the `tool` of the checker in `folder`, "check" or "tune", with `choices` among its options. Its
 * results are in the workshop's "results". */
static int drive(lw_store *store, const lw_workshop *workshop, const char *folder, const char *tool,
                 const char *subject, lw_strings choices, lw_run_options *options, GError **error)
{
    lw_arena *arena = workshop->arena;
    lw_invocation last = {0};
    g_autoptr(GError) fault = NULL;
    if (!options->has_arguments && lw_recall_invocation(store, subject, &last, &fault)) {
        options->arguments = last.arguments;
        if (last.arguments.count)
            g_printerr("Using the arguments of the last run; a bare -- gives none...\n");
    }
    if (fault || !build_checker(workshop, folder, tool, &fault)) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return -1;
    }
    const char *results = lw_workshop_path(workshop, "results"), *input = lw_workshop_path(workshop, "input");
    lw_strings command = {0};
    lw_add_words(arena, &command, lw_format(arena, "%s/build/check/lw-%s", folder, tool), "--port", folder,
                 "--results", results, "--keep-input", input, NULL);
    if (options->input || last.input)
        lw_add_words(arena, &command, options->input ? "--input" : "--remembered-input",
                     options->input ? options->input : last.input, NULL);
    add_amount(arena, &command, "--timeout", options->time_limit);
    LW_EACH(choice, choices)
        LW_PUSH(arena, command, *choice);
    LW_PUSH(arena, command, "--");
    LW_EACH(argument, options->arguments)
        LW_PUSH(arena, command, *argument);

    int status = lw_run_aloud(workshop, NULL, &command, error);
    bool ran = status >= 0 && g_file_test(results, G_FILE_TEST_EXISTS);
    return ran && !lw_remember_invocation(store, subject, &(lw_invocation){options->arguments, input}, error)
               ? -1
               : status;
}

/* The command runs in a scratch copy of the working folder, so its program is named by its whole path. */
static bool add_command(lw_arena *arena, lw_strings *choices, const char *option, const char *line,
                        GError **error)
{
    g_auto(GStrv) words = NULL;
    if (!line)
        return true;
    if (!g_shell_parse_argv(line, NULL, &words, NULL))
        return lw_fail(error, "`%s` is not a command: it is empty, or has an unmatched quote", line);
    g_autofree char *found = g_find_program_in_path(words[0]);
    if (!found)
        return lw_fail(
            error, "cannot run %s: it is %s. Build it first; for variables, write `env NAME=VALUE PROGRAM`",
            words[0],
            strchr(words[0], '/') ? "not an executable file"
                                  : "not on PATH, and one in this folder is written with ./");
    lw_add_words(arena, choices, option, lw_arena_adopt(arena, g_canonicalize_filename(found, NULL), g_free),
                 NULL);
    for (char **word = words + 1; *word; word++)
        lw_add_words(arena, choices, option, lw_strdup(arena, *word), NULL);
    return true;
}

static bool set_up_checker(const lw_workshop *workshop, GError **error)
{
    static const char makefile[] = "include check/check.mk\n";
    return lw_workshop_unpack(workshop, lw_check_files_get_resource(), "check", error) &&
           lw_workshop_write(workshop, "Makefile", makefile, sizeof makefile - 1, error);
}

static bool set_up_for_commands(const lw_workshop *workshop, const char *original, GError **error)
{
    char *name = g_strdelimit(lw_strdup(workshop->arena, original), "\t\r\n", ' ');
    const char *manifest = lw_format(workshop->arena, "format\t1\nname\t%s\n", name);
    return set_up_checker(workshop, error) &&
           lw_workshop_write(workshop, "check/manifest", manifest, strlen(manifest), error);
}

static lw_strings choices_in(lw_arena *arena, const lw_verify_options *options)
{
    lw_strings choices = {0};
    if (options->emulated)
        LW_PUSH(arena, choices, "--emulated");
    if (options->strict)
        LW_PUSH(arena, choices, "--strict");
    if (options->untimed)
        LW_PUSH(arena, choices, "--untimed");
    if (options->ignored_lines)
        lw_add_words(arena, &choices, "--ignore", options->ignored_lines, NULL);
    add_amount(arena, &choices, "--tolerance", options->tolerance);
    if (options->is_passing)
        LW_PUSH(arena, choices, "--summary-to-stderr");
    if (options->on_host)
        LW_PUSH(arena, choices, "--on-host");
    add_amount(arena, &choices, "--budget", options->budget);
    return choices;
}

int lw_verify_port(lw_store *store, const lw_workshop *workshop, const char *folder,
                   const lw_verify_options *options, gint64 *number, GError **error)
{
    lw_arena *arena = workshop->arena;
    lw_strings choices = choices_in(arena, options);
    *number = 0;
    if (!add_command(arena, &choices, "--original-word", options->original, error) ||
        !add_command(arena, &choices, "--port-word", options->port, error) ||
        (!folder && !set_up_for_commands(workshop, options->original, error)))
        return -1;
    const char *canonical =
        lw_arena_adopt(arena, g_canonicalize_filename(folder ? folder : workshop->folder, NULL), g_free);
    const char *results = lw_workshop_path(workshop, "results");
    lw_run_options run = options->run;
    int status = drive(store, workshop, canonical, "check",
                       !folder               ? options->original
                       : options->is_passing ? "compare"
                                             : canonical,
                       choices, &run, error);
    if (status < 0 || !g_file_test(results, G_FILE_TEST_EXISTS))
        return status;
    bool is_new;
    const lw_document *document = lw_read_document(arena, results, error);
    *number = document ? lw_store_run(store, document, &is_new, error) : 0;
    return *number ? status : -1;
}

int lw_tune_port(lw_store *store, const lw_workshop *workshop, const char *folder, const char *subject,
                 const lw_verify_options *options, lw_tuning **tuning, GError **error)
{
    lw_arena *arena = workshop->arena;
    lw_strings choices = choices_in(arena, options);
    lw_add_words(arena, &choices, "--summary-to-stderr", "--no-summary", NULL);
    lw_run_options run = options->run;
    int status = drive(store, workshop, folder, "tune", subject, choices, &run, error);
    const char *results = lw_workshop_path(workshop, "results");
    if (!g_file_test(results, G_FILE_TEST_EXISTS))
        return status;
    g_clear_error(error);
    bool is_new;
    const lw_document *document = lw_read_document(arena, results, error);
    *tuning = document ? lw_store_tuning(store, document, &is_new, error) : NULL;
    return status;
}

static GBytes *bytes_of(const char *path)
{
    char *text = NULL;
    gsize size = 0;
    bool is_read = g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(path, &text, &size, NULL);
    return is_read ? g_bytes_new_take(text, size) : NULL;
}

lw_strings lw_files_changed_since_port(lw_arena *arena, const char *folder)
{
    lw_strings changed = {0};
    g_autofree char *manifest = NULL;
    if (!g_file_get_contents(lw_format(arena, "%s/check/manifest", folder), &manifest, NULL, NULL))
        return changed;
    g_auto(GStrv) rows = g_strsplit(manifest, "\n", -1);
    for (char **row = rows; *row; row++) {
        g_auto(GStrv) fields = g_strsplit(*row, "\t", -1);
        if (g_strv_length(fields) != 3 || !g_str_equal(fields[0], "copied"))
            continue;
        g_autoptr(GBytes) now = bytes_of(fields[1]);
        g_autoptr(GBytes) then = bytes_of(lw_format(arena, "%s/original/%s", folder, fields[2]));
        g_autoptr(GBytes) ported = bytes_of(lw_format(arena, "%s/src/%s", folder, fields[2]));
        bool is_applied = now && ported && g_bytes_equal(now, ported);
        if (now && then && !g_bytes_equal(now, then) && !is_applied)
            LW_PUSH(arena, changed, lw_strdup(arena, fields[1]));
    }
    return changed;
}

const char *lw_run_in_scratch(lw_store *store, const lw_workshop *workshop, const char *program,
                              const char *subject, lw_run_options *options, GError **error)
{
    lw_strings choices = {0};
    lw_add_words(workshop->arena, &choices, "--only-run", program, NULL);
    if (!set_up_checker(workshop, error))
        return NULL;
    int status = drive(store, workshop, workshop->folder, "check", subject, choices, options, error);
    char *written = NULL;
    if (status == 0 && g_file_get_contents(lw_workshop_path(workshop, "results"), &written, NULL, NULL))
        return lw_arena_adopt(workshop->arena, written, g_free);
    if (status >= 0)
        lw_fail(error, "nothing was measured: the program must end by returning from main or calling exit");
    return NULL;
}
