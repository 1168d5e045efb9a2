/* What the small loops between a loop's runs would take from its gain, before the device has started. Those
 * that use its memory would each need a launch there, or else the data would make a round trip. */
#include "run.h"

enum { ALWAYS_COUNTED = 16, COUNTED_EVERY = 64 };

static LW_LIST(const lw_history *) weighed;

static bool share_written_memory(const lw_history *first, const lw_history *second)
{
    for (const lw_class_use *a = first->uses.items; a < first->uses.items + first->uses.count; a++)
        for (const lw_class_use *b = second->uses.items; b < second->uses.items + second->uses.count; b++)
            if (a->class_number == b->class_number && (a->is_written || b->is_written))
                return true;
    return false;
}

static lw_run_counts counts_around(const lw_history *history)
{
    lw_run_counts sum = {0};
    for (size_t k = 0; k < weighed.count; k++) {
        const lw_history *other = weighed.items[k];
        if (other != history && !share_written_memory(history, other))
            continue;
        sum.gaining += other->own_runs.gaining;
        sum.small += other->own_runs.small + lw_tiny_runs(other->account);
    }
    return sum;
}

double lw_small_runs_beside(lw_history *history, bool gains)
{
    if (history->own_runs.gaining + history->own_runs.small == 0)
        LW_APPEND(weighed, history);
    unsigned long count = gains ? ++history->own_runs.gaining : ++history->own_runs.small;
    if (gains && (count <= ALWAYS_COUNTED || count % COUNTED_EVERY == 0)) {
        lw_run_counts before = history->runs_around, now = counts_around(history);
        history->runs_around = now;
        history->small_runs_beside =
            count == 1 ? LW_MANY_SMALL_RUNS
                       : ((double)now.small - (double)before.small) / (double)(now.gaining - before.gaining);
    }
    return gains ? LW_MIN(history->small_runs_beside, LW_MANY_SMALL_RUNS) : 0;
}
