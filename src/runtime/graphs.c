/* Finds a cycle among the launches, and holds its launches back; see lw_graphs.h. */
#include "lw_graphs.h"

#include "device.h"
#include "ranks.h"
#include "run.h"

#include <stdio.h>
#include <string.h>

enum {
    LONGEST_CYCLE = 32,
    LEAST_BATCH = 32,
    /* A graph costs about as much to make as this many launches save by it. */
    REPEATS_BEFORE_GRAPH = 192,
    MOST_GRAPHS = 64,
};

/* A host that takes longer than this over each launch has work of its own, beside which the kernels should
 * run at once. A trace is no such work. */
static const double most_seconds_apart = 2e-5;

/* The launches since the device was last asked for anything else. */
static struct {
    lw_kernel_launch *last; /* a ring of LONGEST_CYCLE */
    unsigned long count;
    unsigned repeats[LONGEST_CYCLE + 1]; /* how many in a row were the same as the one so many before */
    double since;                        /* when the count was last a multiple of REPEATS_BEFORE_GRAPH */
    bool is_brisk;                       /* before that */
} seen;

static struct {
    lw_kernel_launch *launches; /* whole cycles */
    size_t count, held;
    unsigned graphs_made;
} batch;

static bool are_same(const lw_kernel_launch *a, const lw_kernel_launch *b)
{
    return a->kernel == b->kernel && a->size == b->size && memcmp(a->arguments, b->arguments, a->size) == 0 &&
           memcmp(a->geometry.blocks, b->geometry.blocks, sizeof a->geometry.blocks) == 0 &&
           memcmp(a->geometry.threads, b->geometry.threads, sizeof a->geometry.threads) == 0 &&
           a->geometry.shared_bytes == b->geometry.shared_bytes;
}

static void start(const lw_kernel_launch *launch)
{
    lw_device_before_kernel(launch->where, false);
    launch->start(launch);
    lw_device_after_kernel(false);
}

/* ---- Finding a cycle ---- */

static const lw_kernel_launch *launch_ago(unsigned long ago)
{
    return &seen.last[(seen.count - ago) % LONGEST_CYCLE];
}

/* The length of the shortest cycle that has repeated for long enough, or 0. */
static size_t note_launch(const lw_kernel_launch *launch)
{
    size_t cycle = 0;
    if (!seen.last)
        seen.last = lw_zeroed(LONGEST_CYCLE * sizeof *seen.last);
    for (size_t length = LONGEST_CYCLE; length > 0; length--) {
        bool repeats = length <= seen.count && are_same(launch_ago(length), launch);
        seen.repeats[length] = repeats ? seen.repeats[length] + 1 : 0;
        cycle = seen.repeats[length] >= REPEATS_BEFORE_GRAPH ? length : cycle;
    }
    if (seen.count % REPEATS_BEFORE_GRAPH == 0) {
        double now = lw_now();
        seen.is_brisk = seen.count && now - seen.since < REPEATS_BEFORE_GRAPH * most_seconds_apart;
        seen.since = now;
    }
    seen.last[seen.count++ % LONGEST_CYCLE] = *launch;
    return seen.is_brisk || lw_device_is_emulated || lw_set.trace ? cycle : 0;
}

static void make_graph(size_t cycle)
{
    size_t count = LW_ROUND_UP(LEAST_BATCH, cycle);
    batch.launches = lw_resized(batch.launches, count * sizeof *batch.launches);
    for (size_t k = 0; k < count; k++)
        batch.launches[k] = *launch_ago(cycle - k % cycle);
    batch.count = lw_device_make_graph(batch.launches, count) ? count : 0;
    batch.graphs_made = batch.count ? batch.graphs_made + 1 : MOST_GRAPHS;
    seen.count = 0;
}

/* ---- Holding its launches ---- */

static void release_launches(void)
{
    for (size_t k = 0; k < batch.held; k++)
        start(&batch.launches[k]);
    batch.held = 0;
}

static void interrupt_cycle(void)
{
    release_launches();
    seen.count = 0;
}

static bool joins_batch(const lw_kernel_launch *launch)
{
    if (!batch.count || !are_same(&batch.launches[batch.held], launch))
        return false;
    if (++batch.held == batch.count) {
        if (lw_set.trace)
            fprintf(stderr, "lw: graph %zu\n", batch.count);
        lw_device_before_kernel(launch->where, false);
        lw_device_start_graph();
        batch.held = seen.count = 0;
    }
    return true;
}

/* A profiler must be able to tie each kernel to the call that asked for it. */
static bool may_wait(void)
{
    return lw_set.graphs && !lw_set.events && !lw_ranks && !lw_device_is_profiled();
}

void lw_submit(lw_run *run, const lw_kernel_launch *launch)
{
    if (!may_wait()) {
        lw_before_launch(run, launch->where, launch->name);
        launch->start(launch);
        lw_after_launch(run);
        return;
    }
    lw_hold_with(interrupt_cycle);
    lw_count_launch(launch->where, launch->name);
    size_t cycle = batch.graphs_made < MOST_GRAPHS ? note_launch(launch) : 0;
    if (joins_batch(launch))
        return;
    release_launches();
    start(launch);
    if (cycle)
        make_graph(cycle);
}
