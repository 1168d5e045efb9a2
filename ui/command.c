#include "ui/command.h"

#include "base/words.h"
#include "ui/manual/manual.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t lw_command_position(const lw_strings *words)
{
    if (words->count > 2 && g_str_equal(words->items[0], "--store"))
        return 2;
    return words->count > 1 && g_str_has_prefix(words->items[0], "--store=");
}

const lw_command *lw_command_named(const lw_commands *commands, const char *name)
{
    LW_EACH(command, *commands)
        if (*name && g_str_equal((*command)->name, name))
            return *command;
    return NULL;
}

lw_call lw_make_call(lw_arena *arena, const lw_command *command, const lw_strings *words, size_t skipped)
{
    lw_call call = {.arena = arena, .command = command};
    for (size_t i = 0; i < words->count; i++) {
        if (call.has_trailing)
            LW_PUSH(arena, call.trailing, words->items[i]);
        else if (g_str_equal(words->items[i], "--"))
            call.has_trailing = true;
        else if (i != skipped)
            LW_PUSH(arena, call.words, words->items[i]);
    }
    return call;
}

const char *lw_command_title(lw_arena *arena, const lw_command *command)
{
    return g_strchomp(lw_format(arena, "loopwright %s", command->name));
}

lw_strings lw_command_forms(lw_arena *arena, const lw_command *command)
{
    g_auto(GStrv) pieces = g_strsplit(command->operands, " | ", -1);
    lw_strings forms = {0};
    for (char **piece = pieces; *piece; piece++)
        LW_PUSH(arena, forms, lw_strdup(arena, *piece));
    return forms;
}

bool lw_takes_input(const lw_command *command)
{
    return strstr(command->operands, "INPUT") != NULL;
}

lw_options lw_command_options(lw_arena *arena, const lw_command *command)
{
    lw_options options = {0};
    command->run(&(lw_call){.arena = arena, .command = command, .listing = &options}, NULL);
    return options;
}

const GOptionEntry *lw_option_named(const lw_options *options, const char *word)
{
    size_t length = strcspn(word, "=");
    LW_EACH(option, *options) {
        bool is_short = length == 2 && word[0] == '-' && word[1] == option->short_name;
        if (is_short || (g_str_has_prefix(word, "--") && length - 2 == strlen(option->long_name) &&
                         g_str_has_prefix(word + 2, option->long_name)))
            return option;
    }
    return NULL;
}

lw_exit lw_usage_error(const lw_call *call, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *invocation = lw_command_title(call->arena, call->command);
    lw_fail(error, "%s\nusage: %s %s\n`%s --help` says more.", message, invocation, call->command->operands,
            invocation);
    return LW_EXIT_BAD_INPUT;
}

/* What to add to the message about an unknown option, which ends with that option. */
static const char *hint_for_unknown(const lw_call *call, const lw_options *options, const char *message)
{
    lw_strings names = {0};
    LW_EACH(option, *options)
        LW_PUSH(call->arena, names, option->long_name);
    if (!*call->command->name)
        LW_PUSH(call->arena, names, "version");
    LW_EACH(word, call->words) {
        if (**word != '-' || !g_str_has_suffix(message, lw_format(call->arena, " %s", *word)))
            continue;
        const char *typed = *word + strspn(*word, "-");
        const char *nearest =
            lw_nearest_word(lw_format(call->arena, "%.*s", (int)strcspn(typed, "="), typed), &names);
        bool is_compilers = (*word)[1] && strchr("IDULlOWfmg", (*word)[1]) && g_strcmp0(nearest, typed) != 0;
        if (nearest && !is_compilers)
            return lw_format(call->arena, "; did you mean --%s?", nearest);
    }
    return lw_takes_input(call->command) ? " (compiler flags go last, after --)" : "";
}

static bool take_options(lw_call *call, const lw_options *options, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    LW_EACH(option, *options)
        g_option_context_add_main_entries(context, (GOptionEntry[]){*option, {0}}, NULL);
    int count = (int)call->words.count + 1;
    char **words = LW_NEW_ARRAY(call->arena, char *, count + 1);
    for (int i = 0; i < count; i++)
        words[i] = lw_strdup(call->arena, i ? call->words.items[i - 1] : "loopwright");
    g_autoptr(GError) refusal = NULL;
    if (!g_option_context_parse(context, &count, &words, &refusal)) {
        bool is_unknown = g_error_matches(refusal, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION);
        lw_usage_error(call, error, "%s%s", refusal->message,
                       is_unknown ? hint_for_unknown(call, options, refusal->message) : "");
        return false;
    }
    call->words = (lw_strings){0};
    for (int i = 1; i < count; i++)
        LW_PUSH(call->arena, call->words, words[i]);
    return true;
}

bool lw_parse_options(lw_call *call, const GOptionEntry *entries, GError **error)
{
    g_autofree char *store = NULL;
    gboolean wants_help = false;
    lw_options options = {0};
    for (; entries && entries->long_name; entries++)
        LW_PUSH(call->arena, options, *entries);
    LW_PUSH(call->arena, options,
            (GOptionEntry){"store", 0, 0, G_OPTION_ARG_FILENAME, &store,
                           "Keep decisions and runs in DIR instead of .loopwright", "DIR"});
    LW_PUSH(call->arena, options,
            (GOptionEntry){"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "Describe the command", NULL});
    if (call->listing) {
        LW_EACH(option, options)
            option->arg_data = NULL;
        *call->listing = options;
        return false;
    }
    if (!take_options(call, &options, error))
        return false;
    if (wants_help) {
        lw_print_help(call->arena, call->command, &options);
        exit(fflush(stdout) == 0 ? LW_EXIT_DONE : LW_EXIT_BAD_INPUT);
    }
    call->store = lw_strdup(call->arena, store ? store : ".loopwright");
    return true;
}
