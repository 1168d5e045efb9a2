/* A loop whose estimate is a guess is tried on the host before the device is started for it. Its first
 * iterations are timed, and if the rest will pay, the device starts while the loop goes on. Then the launcher
 * is called again, and its kernel takes the iterations that are left. */
#include "lw.h"
#include "run.h"
#include "startup.h"

/* The first iterations meet cold caches and fresh pages, and need not be like the others. */
static const double least_seconds = 2e-3, enough_share = 0.02, enough_seconds = 0.03;

/* Of the outermost original loop that this thread is in. */
static __thread struct {
    long done, next_look;
    double start, fare;
} trial;
__thread int lw_is_on_trial;
static __thread long handed_over;

void lw_may_hand_over(lw_run *run)
{
    run->may_hand_over =
        run->done == 0 && run->trips > 1 && (run->history->slowness == 0 || lw_set.hand_over);
    if (run->may_hand_over)
        run->runs_ahead = 0;
}

long lw_done_on_host(const lw_run *run)
{
    return run->done;
}

bool lw_begin_trial(lw_run *run, double fare)
{
    /* With a guard that fails now, the first iterations could change what the launcher is told later. */
    if (!lw_guards_hold(run))
        return false;
    trial = (__typeof__(trial)){.done = -1, .next_look = 1, .fare = fare};
    lw_is_on_trial = true;
    return lw_fail(run, LW_SMALL, "its first iterations are being timed");
}

long lw_end_trial(void)
{
    long done = handed_over;
    lw_is_on_trial = false;
    handed_over = 0;
    return done;
}

static bool finds_device_ready(lw_run *run)
{
    double seconds = lw_now() - trial.start, share = (double)trial.done / (double)run->trips;
    if (seconds < least_seconds || (share < enough_share && seconds < enough_seconds))
        return false;
    lw_lock();
    run->history->slowness = seconds / share / run->host_seconds;
    if (lw_state_of_device() == LW_STOPPED && lw_rest_pays_for_start(run, 1 - share, trial.fare))
        lw_start_ahead();
    lw_device_state state = lw_state_of_device();
    lw_unlock();
    lw_is_on_trial = state != LW_ABSENT;
    trial.next_look += state == LW_STOPPED ? trial.done / 8 : 0;
    return state == LW_RUNNING;
}

int lw_is_handed_over(void)
{
    lw_run *run = lw_is_on_trial ? lw_outermost_original_loop() : NULL;
    if (!run)
        return false;
    if (++trial.done == 0)
        trial.start = lw_now();
    if (trial.done < trial.next_look || trial.done >= run->trips)
        return false;
    trial.next_look = trial.done + 1;
    if (lw_set.hand_over ? trial.done < lw_set.hand_over : !finds_device_ready(run))
        return false;
    lw_leave_original_loop();
    handed_over = trial.done;
    return true;
}
