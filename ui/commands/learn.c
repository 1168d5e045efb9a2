#include "ui/commands/commands.h"
#include "ui/course/dialogue.h"

static lw_exit learn(lw_call *call, GError **error)
{
    gboolean lists = false, restarts = false;
    const GOptionEntry entries[] = {
        {"list", 0, 0, G_OPTION_ARG_NONE, &lists, "List the steps, and which are done", NULL},
        {"restart", 0, 0, G_OPTION_ARG_NONE, &restarts, "Forget which steps are done, and begin again", NULL},
        {0},
    };
    if (!lw_parse_options(call, entries, error))
        return LW_EXIT_BAD_INPUT;
    if (call->words.count > 1 || call->has_trailing)
        return lw_usage_error(call, error,
                              "the course brings its own programs, and takes at most a step's number");
    lw_course course = lw_resume_course(call->arena);
    if (call->words.count && !lw_go_to_step_named(&course, call->words.items[0], error))
        return LW_EXIT_BAD_INPUT;
    if (restarts)
        lw_restart_course(&course, call->words.count ? course.position : 0);
    if (lists) {
        lw_page page = {.arena = call->arena};
        lw_list_steps(&page, &course);
        lw_print_page(stdout, &page);
    } else {
        lw_give_course(&course);
    }
    return LW_EXIT_DONE;
}

const lw_command lw_learn_command = {"learn", "[STEP]",
                                     "take a short course, in which the analyser checks your answers", learn};
