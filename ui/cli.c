/* The command line: finds the command, runs it, and prints its error. */
#include "ui/cli.h"

#include "base/words.h"
#include "ui/commands/commands.h"
#include "ui/manual/manual.h"
#include "ui/text.h"

#include <errno.h>
#include <locale.h>
#include <string.h>

static const lw_command *const commands[] = {
    &lw_analyze_command,   &lw_explain_command, &lw_learn_command,  &lw_apply_command,
    &lw_decisions_command, &lw_port_command,    &lw_verify_command, &lw_tune_command,
    &lw_live_command,      &lw_compare_command, &lw_import_command, &lw_runs_command,
    &lw_graph_command,     &lw_kernels_command, &lw_report_command, &lw_profile_command,
    &lw_calibrate_command, &lw_check_command,   &lw_cells_command,  &lw_jupyter_command,
    &lw_bytecode_command,  &lw_dump_command,
};

static lw_commands all_commands(lw_arena *arena)
{
    lw_commands all = {0};
    LW_PUSH(arena, all, &lw_browse_command);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        LW_PUSH(arena, all, commands[i]);
    return all;
}

static bool is_bare_word(const char *word)
{
    return word[0] != '-' && !strpbrk(word, "./") && !g_file_test(word, G_FILE_TEST_EXISTS);
}

static lw_exit refuse_name(lw_arena *arena, const char *name, GError **error)
{
    lw_strings names = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        LW_PUSH(arena, names, commands[i]->name);
    LW_PUSH(arena, names, "--help");
    LW_PUSH(arena, names, "--version");
    const char *nearest = lw_nearest_word(name, &names);
    lw_fail(error, "`%s` is neither a command nor a file; %s`loopwright --help` lists the commands", name,
            nearest ? lw_format(arena, "did you mean `%s`? ", nearest) : "");
    return LW_EXIT_BAD_INPUT;
}

/* `topic` is null for all the commands. */
static lw_exit give_help(lw_arena *arena, const lw_commands *all, const char *topic, GError **error)
{
    const lw_command *command = topic ? lw_command_named(all, topic) : NULL;
    if (command) {
        lw_options options = lw_command_options(arena, command);
        lw_print_help(arena, command, &options);
    } else if (topic && is_bare_word(topic)) {
        return refuse_name(arena, topic, error);
    } else {
        lw_print_overview(arena, all);
    }
    return LW_EXIT_DONE;
}

static lw_exit dispatch(lw_arena *arena, const lw_strings *words, GError **error)
{
    lw_commands all = all_commands(arena);
    size_t position = lw_command_position(words);
    const char *name = words->items[position];
    lw_strings rest = {words->items + position + 1, words->count - position - 1, 0};
    const lw_command *named = lw_command_named(&all, name);
    if (g_str_equal(name, "--help") || g_str_equal(name, "-h") || g_str_equal(name, "help"))
        return give_help(arena, &all, rest.count ? rest.items[0] : NULL, error);
    if (g_str_equal(name, "--version")) {
        printf("loopwright %s\n", LW_VERSION);
    } else if (g_str_equal(name, "--man-page")) {
        lw_print_man_page(arena, &all);
    } else if (g_str_equal(name, "--complete")) {
        lw_print_completions(arena, &all, &rest);
    } else if (!named && is_bare_word(name)) {
        return refuse_name(arena, name, error);
    } else {
        lw_call call =
            lw_make_call(arena, named ? named : &lw_browse_command, words, named ? position : G_MAXSIZE);
        return call.command->run(&call, error);
    }
    return LW_EXIT_DONE;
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
    lw_exit status = dispatch(arena, &(lw_strings){(const char **)argv + 1, (size_t)argc - 1, 0}, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !error) {
        lw_fail(&error, "could not write the results: %s", g_strerror(errno));
        status = LW_EXIT_BAD_INPUT;
    }
    if (error)
        lw_print(stderr, "loopwright: %s\n", error->message);
    return status;
}
