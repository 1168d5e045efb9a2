/* Chooses the side for a run that has an estimate.
 *
 * Starting the device and moving data are paid once and used many times, and how many is not always known. If
 * the runs that are foreseen will pay for a move, it is made at once. Otherwise a loop stays where it is
 * until the time that it has lost there would have paid for it. The costs are an H100's on PCIe 5. */
#include "residency.h"
#include "run.h"
#include "startup.h"

static const double startup_seconds = 0.4; /* with the time that the process then takes to end */
/* A start in the background gains nothing until it is over. */
static const double least_promise = 0.7, least_rest = 0.5;
/* Many short loops, each of whose end is known, may still add up. After this much, a start is a small risk.
 */
static const double most_missed = 2;
static const double launch_seconds = 4e-6;
static const double copy_seconds = 8e-6;
static const double seconds_per_byte = 1 / 12e9;
static const double seconds_per_row = 4e-7;
static const double seconds_per_packed_byte = 1 / 4e9; /* rows are gathered, and may be hashed, by one core */
/* All that the first use of a table costs: finding each row, and a round trip. Measured on an H200's host. */
static const double first_use_per_row = 2e-6, first_use_per_byte = 2.5e-9;
static const double thread_slowness = 12;  /* of one of the device's threads, beside the host's core */
static const double useful_threads = 2400; /* beyond these, memory sets the pace */
static const double least_timed = 2e-6;

enum { ALWAYS_TIMED = 16, TIMED_EVERY = 64, TINY_TIMED_EVERY = 1024, MOST_FORESEEN_MOVES = 3 };

static double missed_before_start; /* by all sites together */
static double missed_unforeseen;   /* the part of that in runs of which any number may follow */
static double promised;            /* by all sites' runs to come */
static double earned;              /* by running on the device */
static double wasted;              /* by small loops that ran there since the last one that paid */

double lw_seconds_on_host(const lw_run *run)
{
    return run->host_seconds * (run->history->slowness > 0 ? run->history->slowness : 1);
}

/* What the device saves if the data are there. */
static double gain_of(const lw_run *run)
{
    double host = lw_seconds_on_host(run);
    double kernels = host * thread_slowness / LW_MAX(1, LW_MIN(run->threads, useful_threads));
    return host - kernels - (double)run->launches * launch_seconds -
           (run->cell_bytes.count ? 2 * copy_seconds : 0);
}

static double cost_of_moving(size_t bytes, size_t spans)
{
    double per_byte = seconds_per_byte + (spans > 1 ? seconds_per_packed_byte : 0);
    return bytes ? copy_seconds + (double)bytes * per_byte + (double)spans * seconds_per_row : 0;
}

/* In seconds. What one side writes will probably have to travel the other way too. */
typedef struct {
    double to_device, to_host, each_time;
} moves;

static void add_moves(moves *total, const lw_data *data)
{
    size_t all = 0, current = 0, dirty = 0, count = lw_span_count(data);
    bool is_written = data->use & LW_WRITE, is_escaped = data->class_number == LW_ESCAPED;
    for (size_t k = 0; k < count; k++) {
        lw_span span = lw_span_of(data, k);
        all += lw_length(span.range);
        current += lw_bytes_inside(&span.allocation->current, span.range);
        dirty += lw_bytes_inside(&span.allocation->dirty, span.range);
    }
    double up = data->use & LW_OVERWRITTEN && !data->rows ? 0 : cost_of_moving(all - current, count);
    double back = is_written ? cost_of_moving(all - current, count) : 0;
    if (lw_goes_to_device(data))
        *(is_escaped ? &total->each_time : &total->to_device) += up + back;
    total->to_host += cost_of_moving(dirty, count) + (is_written ? cost_of_moving(current, count) : 0);
}

static bool is_known_resident(const lw_data *data)
{
    return data->rows && data->rows->uploaded == lw_class_numbered(data->class_number)->losses + 1;
}

static double bytes_within_bounds(const lw_data *data)
{
    return data->has_bounds ? LW_MAX((double)data->high - (double)data->low, 0) : 0;
}

static double count_rows(const lw_data *data)
{
    if (!data->table)
        return 1;
    double slots = data->slot_stride ? bytes_within_bounds(data->table) / (double)data->slot_stride : 1;
    return count_rows(data->table) * slots;
}

/* Merely finding many rows is costly, so this goes by the bounds alone. Loops share their tables, and one
 * that went to the device would make the others find their rows too, so they all wait together. */
static bool waits_for_rows(lw_run *run, double gain)
{
    static double missed, greatest_fare;
    double fare = 0;
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *data = run->arrays.items[k];
        if (count_rows(data) > 1)
            fare += count_rows(data) * (first_use_per_row + bytes_within_bounds(data) * first_use_per_byte);
    }
    run->history->has_rows |= fare > 0;
    if (!run->history->has_rows)
        return false;
    greatest_fare = LW_MAX(greatest_fare, fare);
    missed += LW_MAX(gain, 0);
    return missed < greatest_fare && promised < 2 * greatest_fare;
}

static void update_promise(lw_run *run, double gain)
{
    lw_history *history = run->history;
    double promise = LW_MAX(gain - history->each_time - history->toll, 0) * run->runs_ahead;
    promised += promise - history->promise;
    history->promise = promise;
}

static bool stays_before_start(lw_run *run, double gain)
{
    double missed = LW_MAX(gain - run->history->toll, 0);
    missed_before_start += missed;
    missed_unforeseen += run->has_known_end ? 0 : missed;
    if (missed_unforeseen >= startup_seconds || missed_before_start >= most_missed)
        lw_start_in_background();
    return lw_fail(run, LW_SMALL,
                   lw_state_of_device() == LW_STARTING ? "the device is starting"
                   : gain > 0                          ? "not yet worth starting the device"
                                                       : NULL);
}

bool lw_device_may_pay(lw_run *run)
{
    if (!run->has_estimate)
        return true;
    double gain = gain_of(run);
    bool is_stopped = lw_state_of_device() == LW_STOPPED;
    run->history->toll = is_stopped ? launch_seconds * lw_small_runs_beside(run->history, gain > 0) : 0;
    update_promise(run, gain);
    if (lw_is_withdrawn(run))
        return lw_fail(run, LW_SMALL, "it was timed on the device, and lost");
    if (waits_for_rows(run, gain))
        return lw_fail(run, LW_SMALL, "not yet worth gathering the rows");
    if (lw_state_of_device() == LW_RUNNING)
        return gain > 0 || lw_may_be_resident(run) || lw_fail(run, LW_SMALL, NULL);
    bool may_start = gain > 0 && promised >= least_promise && is_stopped;
    return gain >= startup_seconds || may_start || stays_before_start(run, gain);
}

/* If the host keeps taking the data back before they have paid their fare, the next move waits longer. */
static bool is_worth_moving(lw_history *history, double gain, double fare)
{
    history->missed += gain;
    if (gain < fare && promised >= 2 * fare && history->foreseen_moves < MOST_FORESEEN_MOVES)
        history->foreseen_moves++;
    else if (gain < fare && history->missed < fare * (1 + history->patience))
        return false;
    bool last_move_paid = earned - history->earned_before >= history->paid;
    history->patience = last_move_paid ? 0 : 2 * history->patience + 3;
    history->missed = 0;
    history->paid = fare;
    history->earned_before = earned;
    return true;
}

bool lw_device_pays(lw_run *run)
{
    if (!run->has_estimate)
        return true;
    moves total = {0};
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *data = run->arrays.items[k];
        if (is_known_resident(data))
            total.to_host += cost_of_moving(1, lw_span_count(data));
        else
            add_moves(&total, data);
    }
    double gain = gain_of(run) - total.each_time, fare = total.to_device - total.to_host;
    run->history->each_time = total.each_time;
    update_promise(run, gain_of(run));
    if (lw_state_of_device() == LW_STOPPED && promised - fare >= least_promise && lw_guards_hold(run))
        lw_start_ahead();
    if (run->failure)
        return false;
    if (lw_state_of_device() != LW_RUNNING && gain - fare < startup_seconds)
        return stays_before_start(run, gain - fare);
    if (lw_state_of_device() != LW_RUNNING && run->may_hand_over)
        return lw_begin_trial(run, fare + total.each_time);
    if (gain <= 0) {
        wasted -= gain;
        return wasted + fare < 0 || lw_fail(run, LW_SMALL, NULL);
    }
    if (fare > 0 && !is_worth_moving(run->history, gain, fare))
        return lw_fail(run, LW_SMALL, "not yet worth moving the data");
    earned += gain;
    wasted = 0;
    return true;
}

bool lw_rest_pays_for_start(const lw_run *run, double share, double fare)
{
    return share * gain_of(run) - fare >= least_rest;
}

static bool teaches_slowness(const lw_run *run)
{
    return run->has_estimate && run->failure == LW_SMALL && run->host_seconds > 0;
}

/* A run that is shorter than a launch stays on the host, and weighing it may take longer than running it. */
static void give_passes(lw_history *history)
{
    lw_tiny_passes *passes = history->account->passes;
    if (!passes || lw_set.trace || lw_set.events)
        return;
    if (history->fallbacks >= ALWAYS_TIMED)
        passes->lw_longest = launch_seconds / (history->slowness > 0 ? history->slowness : 1);
    LW_PUT(passes->lw_given, LW_GET(passes->lw_used) + TINY_TIMED_EVERY);
}

void lw_before_original_loop(lw_run *run)
{
    if (lw_set.events && run->failure != LW_NESTED)
        run->loop_start = lw_now();
    if (run->failure == LW_EMPTY && run->has_estimate)
        give_passes(run->history);
    if (!teaches_slowness(run))
        return;
    unsigned long count = run->history->fallbacks++;
    const lw_tiny_passes *passes = run->history->account->passes;
    bool has_used_passes = passes && passes->lw_longest > 0 && LW_GET(passes->lw_used) >= passes->lw_given;
    if (count < ALWAYS_TIMED || count % TIMED_EVERY == 0 || has_used_passes)
        run->loop_start = lw_now();
}

void lw_after_original_loop(lw_run *run)
{
    double seconds = lw_now() - run->loop_start, *slowness = &run->history->slowness;
    run->history->account->host_seconds += seconds;
    if (!teaches_slowness(run))
        return;
    /* An interruption or a first touch of pages only ever lengthens a run, so a longer one counts for less.
     */
    double ratio = seconds / run->host_seconds, old = *slowness > 0 ? *slowness : 1;
    if (seconds >= least_timed || lw_seconds_on_host(run) >= least_timed)
        *slowness = ratio < old ? ratio : LW_MIN((old + ratio) / 2, 2 * old);
    give_passes(run->history);
}
