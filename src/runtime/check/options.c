/* The command line that lw-check and lw-tune share. */
#include "trial.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] =
    "usage: lw-check [--port DIR] [--workdir DIR] [--results FILE] [--emulated] [--strict] [--input FILE]\n"
    "                [--timeout SECONDS] [--tolerance RELATIVE] [--ignore REGEX] [--untimed] [-- ARGS...]\n"
    "       lw-tune takes --budget SECONDS too";

static double positive(const char *text, const char *option)
{
    char *end;
    double value = strtod(text, &end);
    if (*end || !isfinite(value) || value <= 0)
        lw_give_up("%s takes a number above zero, not \"%s\"", option, lw_shown(text));
    return value;
}

lw_options lw_read_command_line(int argc, char **argv)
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
        {"no-summary", no_argument, NULL, 'q'},
        {"budget", required_argument, NULL, 'b'},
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
        case 'q':
            options.is_brief = true;
            break;
        case 'b':
            options.budget = positive(optarg, "--budget");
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
