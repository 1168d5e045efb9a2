#include "session/tuning.h"
#include "ui/commands/commands.h"
#include "ui/text.h"
#include "ui/views/outcome.h"
#include "ui/views/settings.h"
#include "ui/wishes.h"

static bool has_safe_loop(const lw_plan *plan)
{
    LW_EACH(loop, *lw_all_loops(plan->loops))
        if ((*loop)->verdict < LW_SERIAL)
            return true;
    return false;
}

static void print_outcome(lw_arena *arena, const lw_plan *plan, const lw_port *port, const char *folder,
                          bool all)
{
    lw_page page = {.arena = arena};
    lw_describe_settings(&page, plan);
    lw_describe_port(&page, plan, port, folder);
    if (plan->program->errors.count)
        lw_page_say(&page, LW_STYLE_CAUTION,
                    "The input has errors, so the port may not build, and no loop that they may touch is "
                    "ported. Correct them, and port again.");
    else if (lw_options_of(plan)->loan)
        lw_page_line(&page, LW_STYLE_PLAIN, "Next: make -C %s", lw_shell_word(arena, folder));
    else if (!plan->program->main)
        lw_page_say(&page, LW_STYLE_PLAIN,
                    "To verify it, port again with the file that has main, and no other main.");
    else if (plan->regions.count)
        lw_page_line(&page, LW_STYLE_PLAIN, "Next: loopwright verify %s -- ARGS...%s",
                     lw_shell_word(arena, folder),
                     lw_is_for_threads(plan) ? "" : "   (add --emulated without a GPU)");
    else if (!all && has_safe_loop(plan))
        lw_page_say(&page, LW_STYLE_PLAIN, "--all ports every safe loop, whether or not it pays.");
    lw_print_page(stdout, &page);
}

static lw_exit port(lw_call *call, GError **error)
{
    g_autofree char *folder = NULL;
    g_auto(lw_wishes) wishes = {0};
    g_auto(GStrv) functions = NULL;
    gboolean has_variants = true;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder, "Write the port into DIR", "DIR"},
        {"no-variants", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &has_variants,
         "Leave out the variants that `make tune` tries, which is quicker", NULL},
        {"function", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &functions,
         "Make it a shared library with this function, for Python; may be repeated", "NAME"},
        {0},
    };
    lw_request request;
    if (!lw_parse_input(call, lw_with_wish_options(call->arena, entries, &wishes), 0, &request, NULL, error))
        return LW_EXIT_BAD_INPUT;
    if (!folder || !*folder)
        return lw_usage_error(call, error, "name the port's folder with -o DIR");
    for (char **name = functions; name && *name; name++)
        LW_PUSH(call->arena, request.functions, *name);
    request.is_startup_paid |= functions != NULL;
    const lw_session *session = lw_open_aloud(call, &request, error);
    const lw_plan *plan = session ? lw_wished_plan(session, &wishes, error) : NULL;
    const lw_port *written = plan ? lw_session_port(session, plan, error) : NULL;
    if (written && has_variants && !functions)
        written = lw_with_variants(call->arena, session, plan, written, LW_FEW_VARIANTS);
    if (!written || !lw_save_port(written, folder, error))
        return LW_EXIT_BAD_INPUT;
    print_outcome(call->arena, plan, written, folder, wishes.all);
    return lw_input_status(session);
}

const lw_command lw_port_command = {"port", "[--all] [--loop FILE:LINE]... -o DIR INPUT",
                                    "write a port of the loops that pay into DIR, a folder that builds alone",
                                    port};
