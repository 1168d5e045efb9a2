#include "session/checking.h"
#include "session/steering.h"
#include "ui/commands/commands.h"
#include "ui/text.h"
#include "ui/views/decisions.h"
#include "ui/views/outcome.h"
#include "ui/wishes.h"

#include <unistd.h>

static const lw_advice *find_advice(const lw_session *session, const lw_loop *loop, const char *id,
                                    GError **error)
{
    lw_advices advices = lw_advise(session->arena, lw_chosen_plan(session->choices), loop);
    lw_strings offered = {0};
    LW_EACH(advice, advices) {
        if (g_str_equal(advice->id, id) && advice->replacement)
            return advice;
        if (g_str_equal(advice->id, id)) {
            lw_fail(error, "`%s` is advice only%s; `loopwright explain %s` shows how to write it", id,
                    advice->changes_results ? ", because it changes the results" : " for this loop", id);
            return NULL;
        }
        LW_PUSH(session->arena, offered, advice->id);
    }
    lw_fail(error, "`%s` is not advised for the loop at %s; its advice is: %s", id, loop->id,
            offered.count ? lw_join(session->arena, &offered, ", ") : "none");
    return NULL;
}

static void print_diff(lw_arena *arena, const char *diff)
{
    /* A pipe gets the file's own bytes, which patch(1) needs. */
    if (!isatty(STDOUT_FILENO)) {
        fputs(diff, stdout);
        return;
    }
    lw_page page = {.arena = arena};
    lw_describe_diff(&page, diff);
    lw_print_page(stdout, &page);
}

static void print_outcome(const lw_call *call, const lw_changes *changes, bool is_made)
{
    lw_page page = {.arena = call->arena};
    if (!is_made)
        lw_page_line(&page, LW_STYLE_PLAIN, "Nothing was changed. --write applies %s:", changes->title);
    else
        lw_page_line(&page, LW_STYLE_PLAIN, "%s %s:", changes->undoes ? "Undid" : "Applied", changes->title);
    lw_describe_file_changes(&page, changes);
    LW_EACH(note, changes->notes)
        lw_page_line(&page, LW_STYLE_PLAIN, "%s", *note);
    if (is_made && !changes->undoes)
        lw_page_line(&page, LW_STYLE_PLAIN,
                     "The earlier text is in the store, and `loopwright apply --undo` restores it.");
    lw_print_page(stderr, &page);
}

static bool show_and_make(const lw_call *call, const lw_changes *changes, bool writes, GError **error)
{
    const char *diff = changes ? lw_diff_of_changes(call->arena, changes, error) : NULL;
    if (!diff || (writes && !lw_make_changes(changes, call->store, error)))
        return false;
    print_diff(call->arena, diff);
    fflush(stdout);
    print_outcome(call, changes, writes);
    return true;
}

static const lw_changes *rewrite_of(const lw_session *session, const char *id, const char *place,
                                    GError **error)
{
    if (lw_is_check_id(id))
        return lw_changes_for_finding(session, id, place, error);
    const lw_loop *loop = lw_find_loop(session, place, error);
    const lw_advice *advice = loop ? find_advice(session, loop, id, error) : NULL;
    return advice ? lw_changes_for_advice(session, loop->id, advice, error) : NULL;
}

static const lw_changes *port_of(const lw_session *session, const lw_wishes *wishes, GError **error)
{
    const lw_plan *plan = lw_wished_plan(session, wishes, error);
    const lw_port *port = plan ? lw_session_port(session, plan, error) : NULL;
    return port ? lw_changes_for_port(session, port, error) : NULL;
}

static lw_exit undo(const lw_call *call, bool forces, GError **error)
{
    const lw_changes *changes =
        (forces ? lw_changes_to_force_undo : lw_changes_to_undo)(call->arena, call->store, error);
    return show_and_make(call, changes, true, error) ? LW_EXIT_DONE : LW_EXIT_BAD_INPUT;
}

static lw_exit apply(lw_call *call, GError **error)
{
    gboolean writes = false, ports = false, steers = false, undoes = false, forces = false;
    g_auto(lw_wishes) wishes = {0};
    const GOptionEntry entries[] = {
        {"write", 0, 0, G_OPTION_ARG_NONE, &writes,
         "Change the files, and keep their earlier text in the store", NULL},
        {"port", 0, 0, G_OPTION_ARG_NONE, &ports, "Apply the whole port, in place of one piece of advice",
         NULL},
        {"decisions", 0, 0, G_OPTION_ARG_NONE, &steers,
         "Put the stored decisions into the source, as #pragma lw", NULL},
        {"undo", 0, 0, G_OPTION_ARG_NONE, &undoes, "Take back the last change that was written", NULL},
        {"force", 0, 0, G_OPTION_ARG_NONE, &forces,
         "With --undo: go on if a file was edited since, and keep it as FILE.edited", NULL},
        {0},
    };
    lw_request request;
    if (!lw_parse_input(call, lw_with_wish_options(call->arena, entries, &wishes), 0, &request, NULL, error))
        return LW_EXIT_BAD_INPUT;
    if (ports && steers)
        return lw_usage_error(call, error, "give --port or --decisions, not both");
    if (undoes && (ports || steers || call->words.count))
        return lw_usage_error(call, error, "--undo takes back the last change, and needs no other operand");
    if ((forces && !undoes) || (lw_has_wishes(&wishes) && !ports))
        return lw_usage_error(call, error,
                              "--force goes with --undo, and the options that choose loops with --port");
    if (undoes)
        return undo(call, forces, error);
    bool is_advice = !ports && !steers;
    if (is_advice && call->words.count < 2)
        return lw_usage_error(call, error, "name the advice, and the loop that it is for");
    const char *id = is_advice ? lw_take_operand(&request) : NULL,
               *place = is_advice ? lw_take_operand(&request) : NULL;
    const lw_session *session = lw_open_aloud(call, &request, error);
    if (!session)
        return LW_EXIT_BAD_INPUT;
    const lw_changes *changes = is_advice ? rewrite_of(session, id, place, error)
                                : ports   ? port_of(session, &wishes, error)
                                          : lw_changes_for_steering(session, error);
    return show_and_make(call, changes, writes, error) ? lw_input_status(session) : LW_EXIT_BAD_INPUT;
}

const lw_command lw_apply_command = {
    "apply", "[--write] [--port] [--decisions] [--undo] [ADVICE FILE:LINE] INPUT",
    "show a rewrite, the port or your decisions as a diff, make it in your files, or undo it", apply};
