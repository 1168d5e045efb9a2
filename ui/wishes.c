#include "ui/wishes.h"

#include "advisors/settings.h"
#include "session/choices.h"

void lw_clear_wishes(lw_wishes *wishes)
{
    g_strfreev(wishes->chosen);
    g_strfreev(wishes->dropped);
    g_strfreev(wishes->settings);
}

const GOptionEntry *lw_with_wish_options(lw_arena *arena, const GOptionEntry *entries, lw_wishes *wishes)
{
    const GOptionEntry own[] = {
        {"all", 0, 0, G_OPTION_ARG_NONE, &wishes->all,
         "Port every safe loop, at every size, even if it does not pay", NULL},
        {"loop", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &wishes->chosen, "Port only this loop; may be repeated",
         "FILE:LINE"},
        {"skip", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &wishes->dropped,
         "Leave this loop on the host; may be repeated", "FILE:LINE"},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &wishes->settings,
         "Give a loop one of the expert's settings; may be repeated", "FILE:LINE:NAME=VALUE"},
        {0},
    };
    LW_VEC(GOptionEntry) all = {0};
    for (; entries->long_name; entries++)
        LW_PUSH(arena, all, *entries);
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        LW_PUSH(arena, all, own[i]);
    return all.items;
}

bool lw_has_wishes(const lw_wishes *wishes)
{
    return wishes->all || wishes->chosen || wishes->dropped || wishes->settings;
}

static bool find_loops(const lw_session *session, char **places, lw_loops *loops, GError **error)
{
    for (; places && *places; places++) {
        const lw_loop *loop = lw_find_loop(session, *places, error);
        if (!loop)
            return false;
        LW_PUSH(session->arena, *loops, loop);
    }
    return true;
}

static bool parse_setting(const lw_session *session, const char *text, lw_setting *setting, GError **error)
{
    /* A file's name may have colons, and so may a setting's. */
    g_auto(GStrv) parts = g_regex_split_simple("\\A(.+?:\\d+(?::\\d+(?:#\\d+)?)?):(?=\\D)", text,
                                               G_REGEX_RAW | G_REGEX_DOTALL, 0);
    if (g_strv_length(parts) != 3)
        return lw_fail(error, "`%s` is not a setting; write --set FILE:LINE:NAME=VALUE", text);
    const lw_loop *loop = lw_find_loop(session, parts[1], error);
    return loop &&
           lw_parse_setting(session->arena, loop, lw_strdup(session->arena, parts[2]), setting, error);
}

const lw_plan *lw_wished_plan(const lw_session *session, const lw_wishes *wishes, GError **error)
{
    lw_plan_options options = {.all = wishes->all};
    if (!find_loops(session, wishes->chosen, &options.chosen, error) ||
        !find_loops(session, wishes->dropped, &options.dropped, error))
        return NULL;
    const lw_plan *plan = lw_plan_with_wishes(session->choices, &options);
    for (char **text = wishes->settings; text && *text; text++) {
        lw_setting setting = {0};
        if (!parse_setting(session, *text, &setting, error) || !lw_check_setting(plan, setting, error))
            return NULL;
        LW_PUSH(session->arena, options.settings, setting);
        plan = lw_plan_with_wishes(session->choices, &options);
    }
    LW_EACH(loop, options.chosen) {
        const lw_decision *decision = lw_decision_on(plan, *loop);
        if (!decision->region) {
            lw_fail(error,
                    "the loop at %s cannot be ported: %s\n`loopwright explain %s INPUT` gives its reasons",
                    (*loop)->id, decision->message, (*loop)->id);
            return NULL;
        }
    }
    return plan;
}
