#include "trial.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_TIME_LIMIT = 600, SHOWN_LOG = 3000 };

/* ---- Setting up ---- */

static void read_manifest(lw_bench *bench)
{
    const char *folder = lw_shown(bench->options.port_folder);
    bench->manifest = lw_read_rows(lw_port_path(bench, "check/manifest"));
    if (!bench->manifest.count)
        lw_give_up(
            "%s is not a port's folder: it has no check/manifest. `loopwright port -o DIR` writes one.",
            folder);
    if (strcmp(lw_row_value(bench->manifest, "format"), "1") != 0)
        lw_give_up("%s/check/manifest is damaged, or is another version's. Run `loopwright port` again.",
                   folder);
    const char *target = lw_row_value(bench->manifest, "target");
    bool has_our_runtime = strncmp(target, "cuda", 4) == 0 || strcmp(target, "vulkan") == 0;
    bench->kind = lw_is_command(bench, LW_RUN_PORT) ? LW_COMMAND
                  : has_our_runtime                 ? LW_KERNELS
                                                    : LW_DIRECTIVES;
    bench->is_vulkan = bench->kind == LW_KERNELS && strcmp(target, "vulkan") == 0;
    bench->on_host =
        bench->kind == LW_COMMAND ? bench->options.on_host : strcmp(target, "openmp-threads") == 0;
}

static void set_rules(lw_bench *bench)
{
    bool single = strcmp(lw_row_value(bench->manifest, "precision"), "single") == 0;
    bench->rules =
        single ? (lw_rules){.tolerance = 1e-5, .small = 1e-3} : (lw_rules){.tolerance = 1e-10, .small = 1e-6};
    if (bench->options.tolerance > 0)
        bench->rules.tolerance = bench->options.tolerance;
    const char *pattern = bench->options.ignored_lines;
    if (!pattern)
        return;
    regex_t *compiled = lw_zeroed(sizeof *compiled);
    int fault = regcomp(compiled, pattern, REG_EXTENDED | REG_NOSUB | REG_NEWLINE);
    if (fault) {
        char why[128];
        regerror(fault, compiled, why, sizeof why);
        lw_give_up("--ignore takes a regular expression as for grep -E: %s", why);
    }
    bench->rules.ignored_lines = compiled;
}

static void take_input_from(const lw_bench *bench, const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        lw_give_up("cannot read the input %s: %m", lw_shown(path));
    if (S_ISDIR(status.st_mode))
        lw_give_up("the input %s is a folder; --input takes a file", lw_shown(path));
    lw_copy_to(file, bench->input);
    close(file);
}

/* Every trial gets the same input, so it is kept in a file. */
static void prepare_input(lw_bench *bench)
{
    bench->input = lw_text("%s/input", bench->scratch->base);
    const lw_options *options = &bench->options;
    struct stat status = {0};
    fstat(STDIN_FILENO, &status);
    bool is_stream = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
    if (options->input) {
        take_input_from(bench, options->input);
        return;
    }
    if (S_ISREG(status.st_mode) && status.st_size > 0) {
        lw_copy_to(STDIN_FILENO, bench->input);
        return;
    }
    struct pollfd offer = {.fd = STDIN_FILENO, .events = POLLIN};
    if (options->remembered_input && !(is_stream && poll(&offer, 1, 500) > 0 && offer.revents & POLLIN)) {
        lw_progress("Using the input of the last run");
        take_input_from(bench, options->remembered_input);
        return;
    }
    take_input_from(bench, "/dev/null");
    bench->input_is_pending = is_stream;
}

/* LD_PRELOAD cannot name a path with a space, as the port's may have. */
static void link_tool(const lw_bench *bench, const char *name)
{
    if (symlink(lw_tool_path(bench, name), lw_text("%s/%s", bench->scratch->base, name)) != 0)
        lw_give_up("cannot write in %s: %m. Set TMPDIR to another folder.", lw_shown(bench->scratch->base));
}

lw_bench *lw_open_bench(const lw_options *options)
{
    lw_bench *bench = lw_zeroed(sizeof *bench);
    bench->options = *options;
    bench->options.port_folder = realpath(options->port_folder, lw_zeroed(PATH_MAX));
    if (!bench->options.port_folder)
        lw_give_up("cannot use the port's folder %s: %m", lw_shown(options->port_folder));
    if (!options->only_run)
        read_manifest(bench);
    set_rules(bench);
    bench->scratch = lw_open_scratch(options->working_folder);
    bench->left_out = bench->options.port_folder;
    link_tool(bench, "preload.so");
    link_tool(bench, "launches.so");
    link_tool(bench, "maths.so");
    prepare_input(bench);
    bench->started = time(NULL);
    return bench;
}

const char *lw_port_path(const lw_bench *bench, const char *name)
{
    return lw_text("%s/%s", bench->options.port_folder, name);
}

const char *lw_tool_path(const lw_bench *bench, const char *name)
{
    return lw_text("%s/build/check/%s", bench->options.port_folder, name);
}

/* ---- Building ---- */

bool lw_is_command(const lw_bench *bench, lw_side side)
{
    return bench->options.commands[side].count > 0;
}

const char *lw_program_name(const lw_bench *bench, lw_side side, const char *variant)
{
    const char *kind = side == LW_RUN_ORIGINAL ? "-original" : bench->options.emulated ? "-emulated" : "";
    return lw_text("program%s%s", kind, variant);
}

static bool run_make(const lw_bench *bench, const char *const *words, const char *log)
{
    lw_launch launch = {.path = "make", .folder = bench->options.port_folder, .output = log};
    lw_append(&launch.arguments, "make");
    lw_append(&launch.arguments, "--no-print-directory");
    lw_append(&launch.arguments, lw_text("-j%ld", sysconf(_SC_NPROCESSORS_ONLN)));
    for (; *words; words++)
        lw_append(&launch.arguments, *words);
    lw_ending ending = lw_run_process(&launch);
    return ending.kind == LW_EXITED && ending.code == 0;
}

static const char *variant_of(const char *target)
{
    static const char *const stems[] = {"program-original", "program-emulated", "program"};
    for (size_t i = 0; i < sizeof stems / sizeof *stems; i++)
        if (strncmp(target, stems[i], strlen(stems[i])) == 0)
            return target + strlen(stems[i]);
    return "";
}

const char *lw_build(const lw_bench *bench, const char *target)
{
    const char *log = lw_text("%s/make.log", bench->scratch->base);
    const char *words[] = {"-s", "current", lw_text("WANTED=%s", target),
                           lw_text("VARIANT=%s", variant_of(target)), NULL};
    return run_make(bench, words, log) ? NULL : lw_file_tail(log, SHOWN_LOG);
}

const char *lw_source_sum(const lw_bench *bench)
{
    const char *log = lw_text("%s/make.log", bench->scratch->base);
    bool ran = run_make(bench, (const char *[]){"-s", "source-sum", NULL}, log);
    return ran ? lw_text("%.64s", lw_file_tail(log, 100)) : "";
}

/* ---- Running ---- */

lw_words lw_setting(const char *setting)
{
    lw_words settings = {0};
    lw_append(&settings, setting);
    return settings;
}

const char *lw_trial_file(const lw_trial *trial, const char *name)
{
    return lw_text("%s/%s", trial->folder, name);
}

static double usual_time_limit(const lw_bench *bench, lw_side side)
{
    if (bench->options.time_limit > 0)
        return bench->options.time_limit;
    if (bench->original_seconds == 0)
        return DEFAULT_TIME_LIMIT;
    if (side == LW_RUN_ORIGINAL)
        return 10 + 20 * bench->original_seconds;
    return 120 + (bench->options.emulated ? 3000 : 300) * bench->original_seconds;
}

static double time_limit(const lw_bench *bench, lw_side side)
{
    double limit = usual_time_limit(bench, side);
    if (side == LW_RUN_PORT && bench->port_limit > 0)
        limit = fmin(limit, bench->port_limit);
    return bench->deadline > 0 ? fmin(limit, fmax(bench->deadline - lw_clock(), 1e-3)) : limit;
}

static lw_words environment_for(const lw_bench *bench, lw_side side, const lw_trial *trial, lw_words settings)
{
    static const char *const unset[] = {"LW_TRACE", "LW_CHECK",  "LW_EVENTS",
                                        "LW_CLOCK", "MAKEFLAGS", "MAKELEVEL"};
    lw_words environment = {0};
    for (size_t i = 0; i < sizeof unset / sizeof *unset; i++)
        lw_append(&environment, unset[i]);
    const char *base = bench->scratch->base, *preloaded = getenv("LD_PRELOAD"),
               *sanitizer = getenv("ASAN_OPTIONS");
    bool is_watched = side == LW_RUN_PORT && bench->kind == LW_DIRECTIVES;
    bool is_nudged = settings.count && strcmp(settings.items[0], LW_OTHER_MATHS) == 0;
    const char *library = is_watched ? "launches.so" : is_nudged ? "maths.so" : NULL;
    lw_append(&environment,
              lw_text("LD_PRELOAD=%s/preload.so %s %s", base, library ? lw_text("%s/%s", base, library) : "",
                      preloaded ? preloaded : ""));
    if (is_watched)
        lw_append(&environment, lw_text("LW_LAUNCHES=%s", lw_trial_file(trial, "launches")));
    /* Only several threads show a race, however few the cores. */
    if (is_watched && bench->on_host && bench->options.emulated)
        lw_append(&environment, "OMP_NUM_THREADS=4");
    lw_append(&environment, lw_text("ASAN_OPTIONS=verify_asan_link_order=0:%s", sanitizer ? sanitizer : ""));
    lw_append(&environment, lw_text("PWD=%s", bench->scratch->copy));
    lw_append(&environment, lw_text("LW_SCRATCH=%s", base));
    /* Open MPI 4 and 5 keep pipes and sockets there, which are not the program's files. */
    lw_append(&environment, lw_text("OMPI_MCA_orte_tmpdir_base=%s", base));
    lw_append(&environment, lw_text("PRTE_MCA_prte_tmpdir_base=%s", base));
    lw_append(&environment, lw_text("LW_CLOCK_START=%lld", (long long)bench->started));
    lw_append(&environment, lw_text("LW_STATS=%s", lw_trial_file(trial, "stats")));
    lw_append(&environment, lw_text("LW_CUPTI_RECORDS=%s", lw_trial_file(trial, "cupti")));
    for (size_t i = 0; i < settings.count; i++)
        lw_append(&environment, settings.items[i]);
    return environment;
}

const lw_trial *lw_try(lw_bench *bench, lw_side side, const char *program, lw_words settings)
{
    lw_trial *trial = lw_zeroed(sizeof *trial);
    trial->folder = lw_text("%s/trial-%d", bench->scratch->base, ++bench->trials);
    if (mkdir(trial->folder, 0700) != 0)
        lw_give_up("cannot make %s: %m. Set TMPDIR to a folder with more room.", lw_shown(trial->folder));
    lw_fill_scratch(bench->scratch, bench->left_out);
    const lw_words *command = &bench->options.commands[side];
    lw_launch launch = {
        .path = command->count ? command->items[0] : lw_port_path(bench, program),
        .environment = environment_for(bench, side, trial, settings),
        .folder = bench->scratch->copy,
        .input = bench->input,
        .output = lw_trial_file(trial, "stdout"),
        .errors = lw_trial_file(trial, "stderr"),
        .relays_input = bench->input_is_pending,
        .time_limit = time_limit(bench, side),
        .file_limit = lw_scratch_room(bench->scratch) / 2,
    };
    /* Programs print their own names, but an interpreter or a launcher finds its files by its own. */
    if (command->count < 2)
        lw_append(&launch.arguments, "./program");
    for (size_t i = 0; i < command->count && command->count > 1; i++)
        lw_append(&launch.arguments, command->items[i]);
    for (size_t i = 0; i < bench->options.arguments.count; i++)
        lw_append(&launch.arguments, bench->options.arguments.items[i]);
    trial->ending = lw_run_process(&launch);
    bench->input_is_pending = false;
    trial->written = lw_collect_scratch(bench->scratch, lw_trial_file(trial, "files"));
    return trial;
}

/* ---- Comparing ---- */

static void compare_output(const lw_bench *bench, const lw_trial *original, const lw_trial *port,
                           const lw_evidence *evidence, const char *file, const char *name,
                           lw_comparison *result)
{
    lw_outputs outputs = {name, lw_map_file(lw_trial_file(original, file)),
                          lw_map_file(lw_trial_file(port, file)), .witness_count = evidence->witness_count,
                          .variant_count = evidence->variant_count};
    outputs.reference =
        lw_map_file(lw_trial_file(evidence->reference ? evidence->reference : original, file));
    for (size_t i = 0; i < evidence->witness_count; i++)
        outputs.witnesses[i] = lw_map_file(lw_trial_file(evidence->witnesses[i], file));
    for (size_t i = 0; i < evidence->variant_count; i++)
        outputs.variants[i] = lw_map_file(lw_trial_file(evidence->variants[i], file));
    lw_compare(&outputs, &bench->rules, result);
    lw_unmap_file(outputs.original);
    lw_unmap_file(outputs.port);
    lw_unmap_file(outputs.reference);
    for (size_t i = 0; i < evidence->witness_count; i++)
        lw_unmap_file(outputs.witnesses[i]);
    for (size_t i = 0; i < evidence->variant_count; i++)
        lw_unmap_file(outputs.variants[i]);
}

static const char *file_name(const lw_bench *bench, const char *path)
{
    const char *folder = bench->scratch->working_folder;
    size_t length = strlen(folder);
    return lw_text(
        "the file %s",
        lw_shown(strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : path));
}

lw_comparison lw_compare_trials(const lw_bench *bench, const lw_trial *original, const lw_trial *port,
                                const lw_evidence *evidence)
{
    lw_comparison result = {0};
    const char *status = lw_find_row(bench->manifest, "main")
                             ? "the exit status, which is junk when a `void main` returns; make it an int"
                             : "the exit status";
    if (original->ending.code != port->ending.code)
        lw_add_difference(&result, status, lw_text("%d", original->ending.code),
                          lw_text("%d", port->ending.code));
    compare_output(bench, original, port, evidence, "stdout", "stdout", &result);
    compare_output(bench, original, port, evidence, "stderr", "stderr", &result);
    const lw_words *ours = &original->written, *theirs = &port->written;
    for (size_t i = 0, j = 0; i < ours->count || j < theirs->count;) {
        int order = i == ours->count ? 1 : j == theirs->count ? -1 : strcmp(ours->items[i], theirs->items[j]);
        const char *path = order <= 0 ? ours->items[i] : theirs->items[j];
        compare_output(bench, original, port, evidence, lw_text("files%s", path), file_name(bench, path),
                       &result);
        i += order <= 0;
        j += order >= 0;
    }
    return result;
}
