/* lw-check: compares a port with its original, and times both. `make check` and `loopwright verify` run it.
 * It exits with 0 if the port is verified, 1 if the results differ, 2 on bad input, and 3 if no kernel ran.
 */
#include "report.h"

#include <fcntl.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] =
    "usage: lw-check [--port DIR] [--workdir DIR] [--results FILE] [--emulated] [--strict] [--input FILE]\n"
    "                [--timeout SECONDS] [--tolerance RELATIVE] [--ignore REGEX] [--untimed] [-- ARGS...]";

static double positive(const char *text, const char *option)
{
    char *end;
    double value = strtod(text, &end);
    if (*end || !isfinite(value) || value <= 0)
        lw_give_up("%s takes a number above zero, not \"%s\"", option, lw_shown(text));
    return value;
}

static lw_options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"port", required_argument, NULL, 'p'},
        {"workdir", required_argument, NULL, 'w'},
        {"results", required_argument, NULL, 'r'},
        {"emulated", no_argument, NULL, 'e'},
        {"strict", no_argument, NULL, 's'},
        {"input", required_argument, NULL, 'i'},
        {"timeout", required_argument, NULL, 't'},
        {"tolerance", required_argument, NULL, 'l'},
        {"ignore", required_argument, NULL, 'g'},
        {"remembered-input", required_argument, NULL, 'm'},
        {"keep-input", required_argument, NULL, 'k'},
        {"only-run", required_argument, NULL, 'o'},
        {"original-word", required_argument, NULL, 'O'},
        {"port-word", required_argument, NULL, 'P'},
        {"summary-to-stderr", no_argument, NULL, 'E'},
        {"on-host", no_argument, NULL, 'H'},
        {"untimed", no_argument, NULL, 'u'},
        {0},
    };
    lw_options options = {.port_folder = ".", .working_folder = "."};
    for (int option; (option = getopt_long(argc, argv, "+", known, NULL)) != -1;)
        switch (option) {
        case 'p':
            options.port_folder = optarg;
            break;
        case 'w':
            options.working_folder = optarg;
            break;
        case 'r':
            options.results = optarg;
            break;
        case 'e':
            options.emulated = true;
            break;
        case 's':
            options.strict = true;
            break;
        case 'i':
            options.input = optarg;
            break;
        case 't':
            options.time_limit = positive(optarg, "--timeout");
            break;
        case 'l':
            options.tolerance = positive(optarg, "--tolerance");
            break;
        case 'g':
            options.ignored_lines = optarg;
            break;
        case 'm':
            options.remembered_input = optarg;
            break;
        case 'k':
            options.kept_input = optarg;
            break;
        case 'o':
            options.only_run = optarg;
            break;
        case 'O':
        case 'P':
            lw_append(&options.commands[option == 'P' ? LW_RUN_PORT : LW_RUN_ORIGINAL], optarg);
            break;
        case 'E':
            dup2(STDERR_FILENO, STDOUT_FILENO);
            break;
        case 'u':
            options.untimed = true;
            break;
        case 'H':
            options.on_host = true;
            break;
        default:
            lw_give_up("%s", usage);
        }
    for (int i = optind; i < argc; i++)
        lw_append(&options.arguments, argv[i]);
    return options;
}

/* A port without our runtime is run all the same, to show what its own does. */
static void look_for_gpu(lw_bench *bench)
{
    bench->gpu = lw_find_gpu();
    if (!bench->gpu.name && bench->kind == LW_CUDA)
        lw_give_up("there is no GPU to run the port on: %s.\n%s", bench->gpu.why_none, lw_ways_without_gpu);
}

static void copy_out(const char *path, const char *destination)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0 && destination)
        lw_copy_to(file, destination);
    if (file >= 0)
        close(file);
}

/* For `loopwright profile`. What the program writes to $LW_STATS becomes the results file. */
static int only_run(lw_bench *bench)
{
    const lw_trial *trial = lw_try(bench, LW_RUN_ORIGINAL, bench->options.only_run, (lw_words){0});
    copy_out(bench->input, bench->options.kept_input);
    if (trial->ending.kind != LW_EXITED || trial->ending.code != 0) {
        const char *tail = lw_file_tail(lw_trial_file(trial, "stderr"), 600),
                   *stream = *tail ? "stderr" : "stdout";
        tail = *tail ? tail : lw_file_tail(lw_trial_file(trial, stream), 600);
        fprintf(stderr, "The program %s.%s%s\n", lw_ending_text(trial->ending),
                *tail ? lw_text(" The end of its %s:\n", stream) : "", tail);
    }
    if (trial->ending.kind != LW_EXITED)
        return LW_STATUS_BAD_INPUT;
    copy_out(lw_trial_file(trial, "stats"), bench->options.results);
    return LW_STATUS_SAME;
}

int main(int argc, char **argv)
{
    lw_options options = parse_options(argc, argv);
    lw_catch_signals();
    lw_bench *bench = lw_open_bench(&options);
    if (options.only_run)
        return only_run(bench);
    if (!options.emulated && !bench->on_host)
        look_for_gpu(bench);
    lw_findings found = lw_judge(bench);
    const char *summary = lw_summarize(bench, &found);
    lw_exit_if_interrupted();
    fputs(summary, stdout);
    fflush(stdout);
    copy_out(bench->input, options.kept_input);
    if (options.results)
        lw_write_results(bench, &found, summary);
    return lw_outcome_status(found.outcome);
}
