#include "ui/commands/commands.h"
#include "ui/input.h"
#include "ui/screen/screen.h"
#include "ui/screen/terminal.h"

static bool asks_for_json(const lw_call *call)
{
    LW_EACH(word, call->words)
        if (g_str_equal(*word, "--json"))
            return true;
    return false;
}

/* The call's own words, but for --tier, which not every command takes. */
static lw_strings input_words(const lw_call *call, bool *names_tier)
{
    lw_strings words = {0};
    for (size_t i = 0; i < call->words.count; i++) {
        const char *word = call->words.items[i];
        if (g_str_equal(word, "--tier") || g_str_has_prefix(word, "--tier=")) {
            *names_tier = true;
            i += g_str_equal(word, "--tier");
        } else {
            LW_PUSH(call->arena, words, word);
        }
    }
    if (call->trailing.count)
        LW_PUSH(call->arena, words, "--");
    LW_EACH(flag, call->trailing)
        LW_PUSH(call->arena, words, *flag);
    return words;
}

static lw_exit browse(lw_call *call, GError **error)
{
    if (asks_for_json(call))
        return lw_analyze_command.run(call, error);
    /* Parsing uses up a call's words, and `analyze` may yet need them. */
    lw_call own = *call;
    lw_request request;
    lw_tier tier;
    if (!lw_parse_input(&own, NULL, 0, &request, &tier, error))
        return LW_EXIT_BAD_INPUT;
    if (!lw_names_input(&request) || !lw_open_terminal())
        return lw_analyze_command.run(call, error);
    bool names_tier = false;
    lw_strings input = input_words(call, &names_tier);
    return lw_run_screen(&request, input, names_tier ? &tier : NULL, error);
}

const lw_command lw_browse_command = {"", "[--tier TIER] INPUT",
                                      "open the terminal screen; without a terminal, act as analyze", browse};
