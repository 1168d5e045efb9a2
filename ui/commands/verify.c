#include "base/error.h"
#include "profiles/checker.h"
#include "ui/commands/commands.h"
#include "ui/text.h"
#include "ui/views/page.h"

static void warn_if_out_of_date(lw_arena *arena, const char *folder)
{
    lw_strings changed = lw_files_changed_since_port(arena, folder);
    if (!changed.count)
        return;
    lw_page page = {.arena = arena};
    lw_page_say(&page, LW_STYLE_CAUTION,
                "The port is out of date: %s no longer %s what it was written from. This run was of the "
                "copies in %s/original. Run `loopwright port` again to take in the changes.",
                lw_join(arena, &changed, ", "), changed.count == 1 ? "matches" : "match", folder);
    lw_print_page(stdout, &page);
}

/* Null if the options and the operands go together. */
static const char *fault_in(const lw_call *call, const lw_verify_options *options)
{
    if ((options->original || options->on_host) && !options->port)
        return "--original and --on-host go with --port COMMAND";
    if (options->port && (options->emulated || options->strict))
        return "--emulated and --strict rebuild the port, which cannot be done for a command";
    if (call->words.count > !options->original)
        return options->original
                   ? "--original takes the place of DIR, and the program's arguments go after --"
                   : "the program's arguments go after --";
    if (!call->words.count && !options->original)
        return options->port ? "name the original with --original COMMAND, or a port's folder that holds it"
                             : "name the port's folder";
    return NULL;
}

static lw_exit verify(lw_call *call, GError **error)
{
    gboolean emulated = false, strict = false, untimed = false, on_host = false;
    g_autofree char *port = NULL;
    g_autofree char *original = NULL;
    g_autofree char *input = NULL;
    g_autofree char *ignored = NULL;
    lw_verify_options options = {0};
    const GOptionEntry entries[] = {
        {"emulated", 0, 0, G_OPTION_ARG_NONE, &emulated,
         "Run the kernels on the CPU; this needs no GPU, and measures no speed", NULL},
        {"strict", 0, 0, G_OPTION_ARG_NONE, &strict,
         "Turn off fused multiply-add on both sides, and keep sums in the source's order", NULL},
        {"untimed", 0, 0, G_OPTION_ARG_NONE, &untimed, "Only compare the results, which takes fewer runs",
         NULL},
        {"input", 0, 0, G_OPTION_ARG_FILENAME, &input, "Give FILE to both programs as their standard input",
         "FILE"},
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &options.run.time_limit,
         "Stop a run that takes longer than this", "SECONDS"},
        {"tolerance", 0, 0, G_OPTION_ARG_DOUBLE, &options.tolerance,
         "Take real numbers this close to be the same", "RELATIVE"},
        {"ignore", 0, 0, G_OPTION_ARG_FILENAME, &ignored, "Leave out the lines that match, as for grep -E",
         "REGEX"},
        {"port", 0, 0, G_OPTION_ARG_FILENAME, &port,
         "Check this program, which anyone may have written, in place of DIR's port", "COMMAND"},
        {"original", 0, 0, G_OPTION_ARG_FILENAME, &original,
         "With --port: compare it with this program, and name no DIR", "COMMAND"},
        {"on-host", 0, 0, G_OPTION_ARG_NONE, &on_host,
         "With --port: it is for the CPU's threads, so expect no kernel", NULL},
        {0},
    };
    if (!lw_parse_options(call, entries, error))
        return LW_EXIT_BAD_INPUT;
    options.emulated = emulated;
    options.strict = strict;
    options.untimed = untimed;
    options.ignored_lines = ignored;
    options.run.input = input;
    options.run.arguments = call->trailing;
    options.run.has_arguments = call->has_trailing;
    options.port = port;
    options.original = original;
    options.on_host = on_host;
    const char *fault = fault_in(call, &options);
    if (fault)
        return lw_usage_error(call, error, "%s", fault);
    const char *folder = original ? NULL : call->words.items[0];
    if (folder && !g_file_test(lw_format(call->arena, "%s/check/manifest", folder), G_FILE_TEST_IS_REGULAR)) {
        lw_fail(error, "%s %s; `loopwright port -o DIR INPUT` writes a port into DIR", folder,
                g_file_test(folder, G_FILE_TEST_EXISTS) ? "is not a port's folder" : "does not exist");
        return LW_EXIT_BAD_INPUT;
    }

    lw_store *store = lw_open_store(call->arena, call->store, error);
    const lw_workshop *workshop = store ? lw_open_workshop(call->arena, error) : NULL;
    gint64 number = 0;
    int status = workshop ? lw_verify_port(store, workshop, folder, &options, &number, error) : -1;
    if (number) {
        if (folder)
            warn_if_out_of_date(call->arena, folder);
        lw_print(stderr, "Stored as run %" G_GINT64_FORMAT " in %s.\n", number, call->store);
    }
    return status >= LW_EXIT_DONE && status <= LW_EXIT_NO_KERNEL ? (lw_exit)status : LW_EXIT_BAD_INPUT;
}

const lw_command lw_verify_command = {
    "verify", "[--emulated] [--strict] [--port COMMAND] DIR [-- ARGS...]",
    "run the original and the port in DIR, compare and time them, and store the run", verify};
