/* The command line: finds the command, runs it, and prints its error. */
#include "ui/cli.h"

#include "ui/commands/commands.h"
#include "ui/text.h"

#include <errno.h>
#include <locale.h>
#include <string.h>

static const lw_command *const commands[] = {
    &lw_analyze_command, &lw_explain_command, &lw_apply_command,   &lw_port_command,      &lw_verify_command,
    &lw_import_command,  &lw_runs_command,    &lw_profile_command, &lw_calibrate_command, &lw_dump_command,
};

/* Names that are kept for commands to come, so that none is taken for a missing file. */
static const char *const reserved_names[] = {"report", "check", "jupyter", NULL};

static void print_help(void)
{
    printf("loopwright finds the loops of a serial C program that can run on a GPU, explains each verdict,\n"
           "writes a CUDA port, and checks that its results are the same.\n\n"
           "Usage:\n  loopwright %s\n      %s\n",
           lw_browse_command.operands, lw_browse_command.summary);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        printf("  loopwright %s %s\n      %s\n", commands[i]->name, commands[i]->operands,
               commands[i]->summary);
    printf("\nINPUT is FILE... or a folder, then -p BUILD_DIR if there is a compile_commands.json, and last\n"
           "-- CFLAGS... (-I, -D, -std= and -l, as for cc). `loopwright COMMAND --help` lists its options.\n"
           "Runs are kept in .loopwright/, or in --store DIR. --version prints the version.\n\n"
           "Exit status: 0 done; 1 the results differ; 2 bad usage or input; 3 the results are the same,\n"
           "but no kernel ran.\n");
}

static const lw_command *command_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(commands[i]->name, name))
            return commands[i];
    return NULL;
}

/* Where a command's name would stand: first, or after a --store. */
static int command_position(int argc, char **argv)
{
    if (argc > 3 && g_str_equal(argv[1], "--store"))
        return 3;
    return argc > 2 && g_str_has_prefix(argv[1], "--store=") ? 2 : 1;
}

static void split_words(lw_call *call, int argc, char **argv, int skipped)
{
    for (int i = 1; i < argc; i++) {
        if (call->has_trailing)
            LW_PUSH(call->arena, call->trailing, argv[i]);
        else if (g_str_equal(argv[i], "--"))
            call->has_trailing = true;
        else if (i != skipped)
            LW_PUSH(call->arena, call->words, argv[i]);
    }
}

static bool is_bare_word(const char *word)
{
    return word[0] != '-' && !strpbrk(word, "./") && !g_file_test(word, G_FILE_TEST_EXISTS);
}

static lw_exit dispatch(lw_arena *arena, int argc, char **argv, GError **error)
{
    int position = command_position(argc, argv);
    const char *name = argv[position];
    if (g_str_equal(name, "--help") || g_str_equal(name, "-h") || g_str_equal(name, "help")) {
        print_help();
        return LW_EXIT_DONE;
    }
    if (g_str_equal(name, "--version")) {
        printf("loopwright %s\n", LW_VERSION);
        return LW_EXIT_DONE;
    }
    const lw_command *named = command_named(name);
    if (!named && (g_strv_contains(reserved_names, name) || is_bare_word(name))) {
        lw_fail(error,
                g_strv_contains(reserved_names, name)
                    ? "this version has no `%s` command; `loopwright --help` lists those that it has"
                    : "`%s` is neither a command nor a file; `loopwright --help` lists the commands",
                name);
        return LW_EXIT_BAD_INPUT;
    }
    lw_call call = {.arena = arena, .command = named ? named : &lw_browse_command};
    split_words(&call, argc, argv, named ? position : 0);
    return call.command->run(&call, error);
}

int lw_main(int argc, char **argv)
{
    /* Not LC_ALL: numbers in ports and in JSON must keep their decimal point. */
    setlocale(LC_CTYPE, "");
    if (argc < 2) {
        fputs("loopwright: name a C file or a folder; `loopwright --help` lists the commands\n", stderr);
        return LW_EXIT_BAD_INPUT;
    }
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autoptr(GError) error = NULL;
    lw_exit status = dispatch(arena, argc, argv, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !error) {
        lw_fail(&error, "could not write the results: %s", g_strerror(errno));
        status = LW_EXIT_BAD_INPUT;
    }
    if (error)
        lw_print(stderr, "loopwright: %s\n", error->message);
    return status;
}
