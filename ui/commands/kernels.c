#include "ui/views/kernels.h"
#include "advisors/estimates.h"
#include "session/choices.h"
#include "session/registers.h"
#include "ui/commands/commands.h"
#include "ui/input.h"
#include "ui/text.h"
#include "ui/views/glossary.h"
#include "ui/views/phrases.h"

#define DEFAULT_ARCHITECTURE "sm_90"

static bool compile(const lw_call *call, const lw_session *session, const lw_plan *plan,
                    const char *architecture, GError **error)
{
    g_autoptr(lw_arena) brief = lw_arena_new();
    lw_store *store = lw_open_store(brief, call->store, error);
    const lw_workshop *workshop = store ? lw_open_workshop(brief, error) : NULL;
    if (workshop)
        lw_print(stderr, "Compiling the kernels for %s.\n", architecture);
    return workshop && lw_compile_kernels(session, plan, architecture, store, workshop, error);
}

/* The loop that was named, or else the plan's, the greatest gain first. */
static bool choose_loops(lw_arena *arena, const lw_session *session, const lw_plan *plan, const char *place,
                         lw_loops *loops, GError **error)
{
    if (place) {
        LW_PUSH(arena, *loops, lw_find_loop(session, place, error));
        return loops->items[0] != NULL;
    }
    LW_EACH(estimate, lw_outlook_of(plan)->ranking)
        LW_PUSH(arena, *loops, (*estimate)->loop);
    return true;
}

static lw_exit kernels(lw_call *call, GError **error)
{
    g_autofree char *place = NULL;
    g_autofree char *architecture = NULL;
    gboolean compiles = false;
    const GOptionEntry entries[] = {
        {"loop", 0, 0, G_OPTION_ARG_FILENAME, &place, "Only this loop, which need not be in the plan",
         "FILE:LINE"},
        {"compile", 0, 0, G_OPTION_ARG_NONE, &compiles, "Ask nvcc for the kernels' registers, and store them",
         NULL},
        {"arch", 0, 0, G_OPTION_ARG_FILENAME, &architecture,
         "What to compile for; the default is " DEFAULT_ARCHITECTURE, "SM"},
        {0},
    };
    lw_request request;
    lw_tier tier;
    if (!lw_parse_input(call, entries, 0, &request, &tier, error))
        return LW_EXIT_BAD_INPUT;
    if (architecture &&
        (!compiles || !g_regex_match_simple("^sm_\\d+[a-z]?\\z", architecture, G_REGEX_RAW, 0)))
        return lw_usage_error(call, error, "--arch goes with --compile, and takes a name such as sm_80");
    request.reads_originals = true;
    const lw_session *session = lw_open_aloud(call, &request, error);
    if (!session)
        return LW_EXIT_BAD_INPUT;
    const lw_plan *plan = lw_chosen_plan(session->choices);
    lw_history history;
    lw_loops loops = {0};
    if (!choose_loops(call->arena, session, plan, place, &loops, error) ||
        (compiles && plan->regions.count &&
         !compile(call, session, plan, architecture ? architecture : DEFAULT_ARCHITECTURE, error)) ||
        !lw_load_history(call->arena, call->store, session->program, &history, error))
        return LW_EXIT_BAD_INPUT;

    lw_page page = {.arena = call->arena};
    LW_EACH(loop, loops) {
        lw_page_gap(&page);
        lw_page_line(&page, LW_STYLE_MARKED, "%s: %s", (*loop)->id, lw_loop_header(call->arena, *loop));
        lw_describe_limits(&page, plan, *loop);
        lw_describe_movement(&page, plan, *loop, history.on_gpu);
        if (tier == LW_EXPERT || compiles)
            lw_describe_occupancy(&page, session, plan, *loop, history.on_gpu, call->store);
    }
    if (!loops.count)
        lw_page_say(&page, LW_STYLE_PLAIN,
                    "No loop is in the plan. With --loop FILE:LINE this shows how one would fare.");
    if (tier == LW_NOVICE)
        lw_explain_terms(&page, NULL);
    lw_print_page(stdout, &page);
    return lw_input_status(session);
}

const lw_command lw_kernels_command = {"kernels", "[--loop FILE:LINE] [--compile] INPUT",
                                       "say what limits each kernel, which data it moves, and its registers",
                                       kernels};
