#include "ui/command.h"

/* "loopwright port", or "loopwright" alone for the command that has no name. */
static const char *invocation(const lw_call *call)
{
    return g_strchomp(lw_format(call->arena, "loopwright %s", call->command->name));
}

lw_exit lw_usage_error(const lw_call *call, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    lw_fail(error, "%s\nusage: %s %s", message, invocation(call), call->command->operands);
    return LW_EXIT_BAD_INPUT;
}

bool lw_parse_options(lw_call *call, const GOptionEntry *entries, GError **error)
{
    g_autofree char *store = NULL;
    const GOptionEntry common[] = {
        {"store", 0, 0, G_OPTION_ARG_FILENAME, &store, "Keep runs in DIR instead of .loopwright", "DIR"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(call->command->operands);
    g_option_context_set_summary(context, call->command->summary);
    if (entries)
        g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_add_main_entries(context, common, NULL);
    g_set_prgname(invocation(call));

    int count = (int)call->words.count + 1;
    char **words = LW_NEW_ARRAY(call->arena, char *, count + 1);
    for (int i = 0; i < count; i++)
        words[i] = lw_strdup(call->arena, i ? call->words.items[i - 1] : "loopwright");
    g_autoptr(GError) refusal = NULL;
    if (!g_option_context_parse(context, &count, &words, &refusal)) {
        bool takes_flags = g_str_has_suffix(call->command->operands, "INPUT");
        bool is_unknown = g_error_matches(refusal, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION);
        lw_usage_error(call, error, "%s%s", refusal->message,
                       takes_flags && is_unknown ? " (compiler flags go last, after --)" : "");
        return false;
    }
    call->words = (lw_strings){0};
    for (int i = 1; i < count; i++)
        LW_PUSH(call->arena, call->words, words[i]);
    call->store = lw_strdup(call->arena, store ? store : ".loopwright");
    return true;
}
