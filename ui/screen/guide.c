#include "ui/screen/guide.h"

#include "ui/screen/running.h"
#include "ui/screen/views.h"

const char *lw_leg_name(lw_leg leg)
{
    static const char *const names[] = {"measure", "pick", "understand", "apply", "verify"};
    return names[leg];
}

const lw_row *lw_foremost_loop(const lw_snapshot *snapshot)
{
    if (snapshot->best || snapshot->spare)
        return snapshot->best ? snapshot->best : snapshot->spare;
    return snapshot->rows.count ? snapshot->nests[LW_BY_TIME].items[0] : NULL;
}

static lw_step measure(const lw_screen *screen)
{
    if (screen->measuring == LW_MEASURING_FAILED)
        return (lw_step){
            LW_MEASURE, 'm',
            "try again, with the arguments that your program needs. S goes on without measuring."};
    if (screen->measuring == LW_MEASURING_FAILED_AGAIN)
        return (lw_step){LW_MEASURE, 'S',
                         "go on without measuring, on guessed sizes. m tries other arguments."};
    return (lw_step){LW_MEASURE, 'm', "run your program once and see where its time goes."};
}

static lw_step pick(const lw_screen *screen)
{
    const lw_row *row = lw_selected_row(&screen->loops);
    if (screen->overlay_count)
        return (lw_step){LW_PICK, LW_KEY_ESCAPE, "go back to the loops."};
    if (screen->snapshot->best && row && row->is_ported)
        return (lw_step){LW_PICK, 'a', "pick this loop. Loops marked * are advised for the GPU."};
    if (screen->snapshot->best)
        return (lw_step){LW_PICK, 'f', "find the loop that gains most."};
    if (row != screen->snapshot->spare)
        return (lw_step){LW_PICK, 'f', "find a safe loop to try. At these sizes none would repay a GPU."};
    return (lw_step){LW_PICK, 'a',
                     "try this loop anyway. It is safe, but a run of this size would not repay starting a "
                     "GPU and copying to it."};
}

static lw_step read_why(const lw_screen *screen, const char *purpose)
{
    if (screen->overlay_count)
        return (lw_step){LW_UNDERSTAND, LW_KEY_ESCAPE, "go back to the loops."};
    return (lw_step){LW_UNDERSTAND, LW_KEY_ENTER, purpose};
}

/* No loop can be ported as the program stands. */
static lw_step rework(const lw_screen *screen)
{
    if (!lw_selected_row(&screen->loops))
        return (lw_step){LW_PICK, 'f', "find the loop that takes most time."};
    if (lw_selected_row(&screen->loops)->choice == LW_REJECTED)
        return (lw_step){LW_PICK, 'x', "take back your rejection, for no other loop can go to a GPU."};
    if (!screen->reached.has_read)
        return read_why(screen, "read why this loop must stay. None can go to a GPU as it is written.");
    if (!screen->reached.has_seen_lesson)
        return (lw_step){LW_UNDERSTAND, 'L', "see how loops like this one are rewritten."};
    return (lw_step){LW_UNDERSTAND, 'e',
                     "rewrite the loop in your editor, which has it analysed again. If its order cannot "
                     "change, q leaves."};
}

static lw_step verify(const lw_screen *screen)
{
    const lw_row *row = lw_selected_row(&screen->loops);
    switch (screen->reached.check) {
    case LW_UNCHECKED:
        return (lw_step){LW_VERIFY, 'v',
                         !lw_must_emulate(screen) ? "run both programs and compare their results."
                                                  : "check the results. With no GPU here, one is emulated."};
    case LW_NO_KERNEL:
        return (lw_step){LW_VERIFY, 'v', "try a longer run. In that one no ported loop ran on the GPU."};
    case LW_CHECK_FAILED:
        return (lw_step){LW_VERIFY, 'v', "try again, with other arguments if the output asks for them."};
    case LW_DIFFERENT:
        if (row && row->is_ported)
            return (lw_step){LW_VERIFY, 'x',
                             "leave the selected loop out, and try the rest. Do not use this port."};
        return (lw_step){LW_VERIFY, 'f', "find a loop to leave out. Do not use this port."};
    default:
        break;
    }
    if (!screen->reached.has_reported)
        return (lw_step){LW_ARRIVED, 'R', "write a report of what was done."};
    return (lw_step){LW_ARRIVED, 'q',
                     !lw_must_emulate(screen)
                         ? "leave. `make` in the port's folder builds your program."
                         : "leave. On a machine with a GPU, `make check` in the port's folder times it."};
}

static const lw_step unverifiable = {
    LW_VERIFY, 'q', "leave. Verifying needs the whole program: name the file with main too."};

static lw_step after_applying(const lw_screen *screen)
{
    if (!screen->snapshot->has_originals)
        return (lw_step){LW_APPLY, 'Z',
                         "take the port back, since files that hold one cannot be ported again."};
    if (screen->reached.check == LW_DIFFERENT)
        return (lw_step){LW_VERIFY, 'Z', "take the port out of your files. Do not use it."};
    return screen->snapshot->has_main ? verify(screen) : unverifiable;
}

static lw_step step_at_rest(const lw_screen *screen)
{
    const lw_snapshot *snapshot = screen->snapshot;
    const lw_milestones *reached = &screen->reached;
    if (screen->is_outdated)
        return (lw_step){LW_MEASURE, 'r', "read your files again."};
    if (snapshot->error_count && lw_is_viewing(screen, &lw_errors_view))
        return (lw_step){LW_MEASURE, 'e', "correct the error in your editor."};
    if (snapshot->error_count)
        return (lw_step){LW_MEASURE, '!', "see the errors that keep your files from being read."};
    if (!snapshot->rows.count)
        return (lw_step){LW_PICK, 'q', "leave. These files have no loop, so there is nothing to port."};
    if (snapshot->applied_port)
        return after_applying(screen);
    bool has_picked = snapshot->accepted_count && snapshot->ported_count;
    if (snapshot->has_main && !snapshot->is_profiled && screen->measuring != LW_MEASURING_OVER && !has_picked)
        return measure(screen);
    if (!snapshot->best && !snapshot->spare)
        return rework(screen);
    if (!has_picked)
        return pick(screen);
    if (!reached->has_read && !reached->has_written)
        return read_why(screen, "read what happens to this loop, and why.");
    if (!reached->has_seen_port && !reached->has_written)
        return (lw_step){LW_APPLY, 'd', "see your code and the GPU's side by side."};
    if (!reached->has_written)
        return (lw_step){LW_APPLY, 'p', "write the port into a new folder."};
    if (!snapshot->has_main)
        return unverifiable;
    return verify(screen);
}

lw_step lw_next_step(const lw_screen *screen)
{
    if (!screen->snapshot)
        return (lw_step){LW_MEASURE, 0, "loopwright reads your program."};
    lw_step step = step_at_rest(screen);
    if (screen->prompt.arena && screen->prompt.question.kind == LW_ASK_YES)
        return (lw_step){step.leg, 'y', "agree, or n to leave things as they are."};
    if (screen->prompt.arena)
        return (lw_step){step.leg, LW_KEY_ENTER, "go on with the line below, which you may edit first."};
    if (screen->job.process)
        return (lw_step){step.leg, 0, "this runs. If it takes too long, c cancels it; try a smaller run."};
    if (screen->changes_under_way)
        return (lw_step){step.leg, 0, "loopwright works."};
    if (step.key == 'q' && screen->overlay_count)
        return (lw_step){step.leg, LW_KEY_ESCAPE, "go back to the loops."};
    return step;
}
