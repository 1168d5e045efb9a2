/* Takes loops back from the device when the clock shows that they lose there.
 *
 * The estimates know neither how slow a kernel is, nor all that host code between kernels will fetch. So the
 * time that the program spends on the device's work, waits included, is set against what the same runs would
 * have taken on the host. A cost that is paid once spoils one period, and it takes several in a row.
 *
 * All the loops go back together. To spare those that gain would leave data travelling in every step, and the
 * host's own loops then slow down by more than the time that is seen here. */
#include "residency.h"
#include "run.h"

enum { RUNS_IN_PERIOD = 16, LOSING_PERIODS = 3, FIRST_PATIENCE = 100 };
static const double period_seconds = 0.02, tolerated = 1.1;

typedef struct {
    long count; /* of runs in a period, and of periods in a streak */
    double spent, saved;
} balance;

static balance period, streak;
static double spent_before_period;
static LW_LIST(lw_history *) in_streak, withdrawn;
/* The host time after which the withdrawn loops get another try, and that as a multiple of their loss. */
static double time_out, patience = FIRST_PATIENCE;
static bool has_left_data;

static void end_streak(void)
{
    for (size_t k = 0; k < in_streak.count; k++)
        in_streak.items[k]->longest_in_streak = 0;
    in_streak.count = 0;
    streak = (balance){0};
}

static void withdraw_streak(void)
{
    for (size_t k = 0; k < in_streak.count; k++) {
        lw_history *history = in_streak.items[k];
        if (history->withdrawn_below == 0)
            LW_APPEND(withdrawn, history);
        history->withdrawn_below = 2 * history->longest_in_streak * streak.spent / streak.saved;
        history->fallbacks = 0; /* its next runs are timed, in case the estimate was too low */
    }
    time_out = LW_MAX(time_out, patience * (streak.spent - streak.saved));
    patience *= 2;
    has_left_data = true;
}

static void begin_period(void)
{
    period = (balance){0};
    spent_before_period = lw_seconds_for_device();
}

static void judge_period(void)
{
    bool loses = period.spent > tolerated * period.saved && period.saved > 0;
    streak = (balance){streak.count + 1, streak.spent + period.spent, streak.saved + period.saved};
    if (loses && streak.count == LOSING_PERIODS)
        withdraw_streak();
    if (!loses || streak.count == LOSING_PERIODS)
        end_streak();
    begin_period();
}

void lw_note_device_run(lw_run *run)
{
    lw_history *history = run->history;
    if (!lw_set.retreats || !run->has_estimate || !history->has_run_on_device) {
        end_streak();
        begin_period();
    }
    history->has_run_on_device = true;
    period.spent = lw_seconds_for_device() - spent_before_period;
    if (period.count >= RUNS_IN_PERIOD && period.spent >= period_seconds)
        judge_period();
    double seconds = run->has_estimate ? lw_seconds_on_host(run) : 0;
    if (history->longest_in_streak == 0 && seconds > 0)
        LW_APPEND(in_streak, history);
    history->longest_in_streak = LW_MAX(history->longest_in_streak, seconds);
    period.count++;
    period.saved += seconds;
}

bool lw_is_withdrawn(const lw_run *run)
{
    double seconds = lw_seconds_on_host(run);
    if (seconds >= run->history->withdrawn_below)
        return false;
    /* While the device holds any array, no hook or launcher can take its short cut. */
    if (has_left_data)
        lw_class_to_host(NULL, true);
    has_left_data = false;
    time_out -= seconds;
    while (time_out <= 0 && withdrawn.count)
        withdrawn.items[--withdrawn.count]->withdrawn_below = 0;
    return true;
}
