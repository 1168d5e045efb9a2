/* One loop at a time, the hottest first, each variant meets the best port so far. The two run in turn, so
 * that a machine that drifts slows both alike. */
#include "search.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* Of two equal ports, one beats all four runs of the other once in 70 times. */
enum { ROUNDS = 4 };

static const double least_gain = 0.05;   /* of the time at stake */
static const double hopeless = 1.25;     /* a first run this many times as long gets no second */
static const double least_share = 0.01;  /* of the whole run, for a loop to be worth a trial */
static const double suspect_share = 0.8; /* of its loop's time; the survey is only one run */

typedef struct {
    double seconds[ROUNDS];
    int count;
} timings;

typedef struct {
    lw_search *search;
    double trial_seconds; /* the mean of those that were built */
    int trials;
    int drops_ahead;
} progress;

const char *lw_variant_outcome_name(lw_variant_outcome outcome)
{
    return (const char *[]){"won", "level", "lost", "verified", "different", "failed", "untried"}[outcome];
}

/* ---- Timing two ports ---- */

static void insert(timings *sorted, double seconds)
{
    int place = sorted->count++;
    for (; place > 0 && sorted->seconds[place - 1] > seconds; place--)
        sorted->seconds[place] = sorted->seconds[place - 1];
    sorted->seconds[place] = seconds;
}

static double median(const timings *sorted)
{
    return (sorted->seconds[(sorted->count - 1) / 2] + sorted->seconds[sorted->count / 2]) / 2;
}

static bool always_beats(const timings *a, const timings *b)
{
    return a->seconds[a->count - 1] < b->seconds[0];
}

typedef struct {
    lw_built *ports[2]; /* the one that has to win, and the other */
    lw_measure measure;
    size_t loop;
    timings times[2];
} contest;

static bool run_round(lw_search *search, contest *between, lw_attempt *attempt)
{
    for (int side = 0; side < 2; side++) {
        double seconds =
            search->rig->time(search, between->ports[side], between->measure, between->loop, attempt);
        if (seconds < 0)
            return false;
        insert(&between->times[side], seconds);
    }
    return true;
}

/* It ends as soon as the first port cannot win. One near miss at the start is forgiven, since a new binary's
 * first run is often its slowest. False if a run failed. */
static bool hold(lw_search *search, contest *between, lw_attempt *attempt)
{
    timings *times = between->times;
    if (!run_round(search, between, attempt))
        return false;
    if (!always_beats(&times[0], &times[1]) && median(&times[0]) < hopeless * median(&times[1]))
        times[0].count = times[1].count = 0;
    while (times[0].count < ROUNDS && (!times[0].count || always_beats(&times[0], &times[1])))
        if (!run_round(search, between, attempt))
            return false;
    return true;
}

static bool is_won(const contest *between, double stake)
{
    const timings *times = between->times;
    double rival = median(&times[1]);
    return always_beats(&times[0], &times[1]) && rival - median(&times[0]) >= least_gain * fmin(stake, rival);
}

static void conclude(lw_attempt *attempt, lw_variant_outcome outcome, const char *reason)
{
    attempt->outcome = outcome;
    attempt->reason = reason;
}

static void judge_times(const contest *between, double stake, lw_attempt *attempt)
{
    const timings *times = between->times;
    attempt->seconds = median(&times[0]);
    attempt->rival_seconds = median(&times[1]);
    attempt->runs = times[0].count;
    attempt->measure = between->measure;
    if (is_won(between, stake))
        conclude(attempt, LW_VARIANT_WON, "Each of its runs beat every run of the best so far.");
    else if (always_beats(&times[0], &times[1]))
        conclude(attempt, LW_VARIANT_LEVEL, "It gains under 5%, which is too little to rely on.");
    else if (attempt->seconds > (1 + least_gain) * attempt->rival_seconds)
        conclude(attempt, LW_VARIANT_LOST, "It is slower than the best so far.");
    else
        conclude(attempt, LW_VARIANT_LEVEL, "It is no faster beyond the noise between runs.");
}

/* A loop's own time leaves out its launches and copies. */
static void confirm_on_whole_run(lw_search *search, lw_built *built, double stake, lw_attempt *attempt)
{
    contest reversed = {.ports = {search->best, built}, .measure = LW_TIME_OF_RUN};
    if (hold(search, &reversed, attempt) && is_won(&reversed, stake))
        conclude(attempt, LW_VARIANT_LOST,
                 "Its kernels are faster, but the whole program is slower with it.");
}

/* ---- One attempt ---- */

static const lw_variant **copy_of_chosen(const lw_search *search)
{
    size_t size = search->variants->loops.count * sizeof(const lw_variant *);
    return memcpy(lw_zeroed(size), (const void *)search->chosen, size);
}

static void record(lw_search *search, lw_attempt attempt)
{
    search->attempts[search->attempt_count++] = attempt;
    search->rig->note(search, &attempt);
}

static void pass_over(lw_search *search, const lw_variant *variant, const char *reason)
{
    record(search, (lw_attempt){.variant = variant, .outcome = LW_VARIANT_UNTRIED, .reason = reason});
}

static void compete(lw_search *search, lw_built *built, lw_attempt *attempt)
{
    const lw_variant *variant = attempt->variant;
    contest between = {.ports = {built, search->best}, .measure = LW_TIME_OF_PROCESS};
    double stake = INFINITY;
    if (variant) {
        between.loop = variant->loop;
        between.measure = variant->kind == LW_DROP ? LW_TIME_OF_RUN : LW_TIME_OF_LOOP;
        stake = search->loops[variant->loop].ported_seconds;
    }
    if (!hold(search, &between, attempt))
        return;
    judge_times(&between, stake, attempt);
    if (attempt->outcome == LW_VARIANT_WON && between.measure == LW_TIME_OF_LOOP)
        confirm_on_whole_run(search, built, stake, attempt);
}

/* Losing kernels matter more than a better block, so time is held back for them. */
static bool has_time_for(const progress *state, const lw_variant *variant)
{
    int trials = 1 + (variant && variant->kind != LW_DROP ? state->drops_ahead : 0);
    return state->search->rig->seconds_left(state->search) > trials * state->trial_seconds;
}

static void try_selection(progress *state, const lw_variant *variant, const lw_variant **selection)
{
    static const char no_time[] = "The budget left no time for it.";
    lw_search *search = state->search;
    if (!has_time_for(state, variant)) {
        search->ran_out = true;
        pass_over(search, variant, no_time);
        return;
    }
    double left = search->rig->seconds_left(search);
    lw_attempt attempt = {
        .variant = variant, .outcome = LW_VARIANT_VERIFIED, .reason = "Its results are the original's."};
    lw_built *built = search->rig->build(search, selection, &attempt);
    if (built && search->is_timed)
        compete(search, built, &attempt);
    double still_left = search->rig->seconds_left(search);
    if (built)
        state->trial_seconds += (left - still_left - state->trial_seconds) / ++state->trials;
    /* A run that was cut short shows nothing, and a check that was may have passed too easily. */
    if (still_left <= 0) {
        search->ran_out = true;
        attempt = (lw_attempt){.variant = variant, .outcome = LW_VARIANT_UNTRIED, .reason = no_time};
    }
    if (attempt.outcome == LW_VARIANT_WON) {
        search->best = built;
        search->chosen = selection;
    }
    record(search, attempt);
}

/* ---- The order of attempts ---- */

static bool is_suspect(const lw_search *search, const lw_variant *drop)
{
    const lw_loop_survey *loop = &search->loops[drop->loop];
    return drop->kind == LW_DROP && search->is_timed && loop->used_device &&
           loop->ported_seconds > suspect_share * loop->host_seconds;
}

static void try_variant(progress *state, const lw_variant *variant)
{
    lw_search *search = state->search;
    const lw_loop_survey *loop = &search->loops[variant->loop];
    const lw_variant *best = search->chosen[variant->loop], **selection = copy_of_chosen(search);
    selection[variant->loop] = variant;
    if (variant->kind == LW_DROP && !is_suspect(search, variant))
        return;
    if (variant->kind == LW_BLOCK && variant->layout != (best ? best->layout : NULL))
        return;
    state->drops_ahead -= variant->kind == LW_DROP;
    if (!loop->used_device)
        pass_over(search, variant, "With this input the loop never runs on the GPU.");
    else if (search->is_timed && variant->kind != LW_DROP &&
             loop->kernel_seconds < least_share * search->run_seconds)
        pass_over(search, variant, "The loop's kernels take under 1% of the run.");
    else
        try_selection(state, variant, selection);
}

/* A block belongs to one layout, so it waits until the layout is settled. */
static void tune_loop(progress *state, size_t loop)
{
    const lw_variants *all = state->search->variants;
    for (unsigned kind = LW_LAYOUT; kind <= LW_DROP; kind++)
        for (const lw_variant *each = all->items; each < all->items + all->count; each++)
            if (each->loop == loop && each->kind == kind)
                try_variant(state, each);
}

/* Kernels that share arrays cannot be dropped one by one, and none of them alone bears the start-up. */
static void try_without_kernels(progress *state)
{
    lw_search *search = state->search;
    const lw_variants *all = search->variants;
    const lw_variant **selection = copy_of_chosen(search);
    bool drops_more = false;
    for (const lw_variant *each = all->items; each < all->items + all->count; each++)
        if (each->kind == LW_DROP) {
            drops_more |= selection[each->loop] != each && search->loops[each->loop].used_device;
            selection[each->loop] = search->loops[each->loop].used_device ? each : NULL;
        }
    if (drops_more)
        try_selection(state, NULL, selection);
}

static size_t hottest(const lw_search *search, const bool *is_done)
{
    size_t found = SIZE_MAX;
    for (size_t loop = 0; loop < search->variants->loops.count; loop++)
        if (!is_done[loop] &&
            (found == SIZE_MAX || search->loops[loop].kernel_seconds > search->loops[found].kernel_seconds))
            found = loop;
    return found;
}

void lw_run_search(lw_search *search)
{
    const lw_variants *all = search->variants;
    search->chosen = (const lw_variant **)lw_zeroed(all->loops.count * sizeof(const lw_variant *));
    search->attempts = lw_zeroed((all->count + 1) * sizeof *search->attempts);
    bool may_lose = search->is_timed && search->process_seconds > suspect_share * search->original_seconds;
    progress state = {.search = search, .drops_ahead = may_lose};
    for (size_t i = 0; i < all->count; i++)
        state.drops_ahead += is_suspect(search, &all->items[i]);
    bool *is_done = lw_zeroed(all->loops.count);
    for (size_t loop; (loop = hottest(search, is_done)) != SIZE_MAX; is_done[loop] = true)
        tune_loop(&state, loop);
    if (may_lose)
        try_without_kernels(&state);
}
