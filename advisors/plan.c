/* Chooses the regions. A pass decides, from the innermost loops outwards, whether each loop does better as a
 * region or as a host loop around others; follows the host code from the program's entries to see which of
 * those choices take effect; and weighs the transfers. Regions that do not pay are barred, and the pass is
 * repeated without them. */
#include "advisors/methods.h"
#include "advisors/settings/knobs.h"
#include "ir/tree.h"

#include <math.h>

enum { MOST_PASSES = 6, MOST_LOOPS_WITHIN = 1000 };

/* One region is simpler than several, so the loops within must beat it by this much. */
static const double inner_handicap = 1.25, inner_handicap_for_all = 4;
/* For the errors of the estimates. */
static const double safety_margin = 2, least_sure_speedup = 4;
/* A size test that fails costs little, but not so little that it belongs in a hot loop, or around a
 * short one. */
static const double most_hopeful_runs = 1e4, least_hopeful_operations = 1000, least_hopeful_trips = 40;
/* Beyond this share of its runs, a short loop is left to the regions that call it. */
static const double most_runs_in_regions = 0.75, least_seconds_beside_launcher = 1e-3;

lw_weighing *lw_weighing_of(lw_planner *planner, const lw_loop *loop)
{
    lw_weighing *weighing = g_hash_table_lookup(planner->weighings, loop);
    if (!weighing) {
        weighing = LW_NEW(planner->arena, lw_weighing);
        weighing->loop = loop;
        g_hash_table_insert(planner->weighings, (void *)loop, weighing);
    }
    return weighing;
}

double lw_startup_seconds(const lw_planner *planner)
{
    return planner->options.on_threads ? 0 : lw_machine_of(planner->costs)->startup_seconds;
}

/* A measured time on the host tells how far off the assumed sizes are. */
static double modelled_seconds(lw_planner *planner, const lw_candidate *candidate)
{
    const lw_host_cost *host = lw_host_cost_of(planner->costs, candidate->region.loop);
    double launches = 0, seconds = 0;
    LW_EACH(cost, candidate->costs) {
        launches += cost->launch_seconds;
        seconds += cost->seconds;
    }
    if (host->basis != LW_SIZE_ASSUMED || host->modelled_seconds <= 0 || planner->options.on_threads)
        return seconds;
    return launches + (seconds - launches) * host->seconds / host->modelled_seconds;
}

double lw_modelled_total(lw_planner *planner, const lw_candidate *candidate)
{
    const lw_loop *loop = candidate->region.loop;
    const lw_choice *choice = &lw_weighing_of(planner, loop)->choice;
    double bytes = 0;
    return lw_runs_of(planner->costs, loop).value * modelled_seconds(planner, candidate) +
           (choice->region ? choice->transfer_seconds : lw_lone_transfer_seconds(planner, loop, &bytes));
}

static bool is_switched(const lw_planner *planner, const lw_loop *loop)
{
    LW_EACH(setting, planner->options.settings)
        if (lw_is_switch(setting) && lw_stmt_contains(setting->loop->stmt, loop->stmt))
            return true;
    return false;
}

const lw_loop_measurement *lw_measured_kernel(lw_planner *planner, const lw_loop *loop)
{
    const lw_loop_measurement *seen = lw_measurement_of(planner->costs, loop);
    const lw_weighing *weighing = lw_weighing_of(planner, loop);
    bool is_as_measured = !weighing->is_tuned && !weighing->copies_data && !is_switched(planner, loop);
    return seen && seen->kernel_seconds > 0 && is_as_measured ? seen : NULL;
}

const lw_candidate *lw_candidate_for(lw_planner *planner, const lw_loop *loop)
{
    lw_weighing *weighing = lw_weighing_of(planner, loop);
    if (weighing->is_mapped)
        return weighing->candidate;
    weighing->is_mapped = true;
    const lw_attempt *attempt = lw_attempt_as_set(planner, weighing);
    weighing->refusal = attempt->refusal;
    if (attempt->candidate) {
        const lw_loop_measurement *seen = lw_measured_kernel(planner, loop);
        lw_candidate *corrected = LW_NEW(planner->arena, lw_candidate);
        *corrected = *attempt->candidate;
        corrected->seconds = seen ? seen->kernel_seconds / fmax(lw_runs_of(planner->costs, loop).value, 1)
                                  : modelled_seconds(planner, corrected);
        weighing->candidate = corrected;
    }
    return weighing->candidate;
}

bool lw_is_within_any(const lw_loop *loop, const lw_loops *loops)
{
    LW_EACH(outer, *loops)
        if (lw_stmt_contains((*outer)->stmt, loop->stmt))
            return true;
    return false;
}

bool lw_rests_on_assumptions(lw_planner *planner, const lw_loop *loop)
{
    const lw_loop_measurement *seen = lw_measurement_of(planner->costs, loop);
    if (seen && seen->host_seconds > 0)
        return false;
    return lw_host_cost_of(planner->costs, loop)->basis == LW_SIZE_ASSUMED ||
           lw_runs_of(planner->costs, loop).basis == LW_SIZE_ASSUMED;
}

/* ---- Deciding each loop ---- */

bool lw_may_leave_host(lw_planner *planner, const lw_loop *loop)
{
    const lw_plan_options *options = &planner->options;
    LW_EACH(dropped, options->dropped)
        if (lw_stmt_contains(loop->stmt, (*dropped)->stmt) || lw_stmt_contains((*dropped)->stmt, loop->stmt))
            return false;
    return !options->chosen.count || lw_is_within_any(loop, &options->chosen);
}

static bool is_forced(const lw_planner *planner)
{
    return planner->options.all || planner->options.chosen.count;
}

static bool is_eligible(lw_planner *planner, const lw_loop *loop)
{
    if (!lw_may_leave_host(planner, loop))
        return false;
    if (lw_weighing_of(planner, loop)->is_pinned)
        return true;
    if (lw_weighing_of(planner, loop)->choice.holds_pinned)
        return false;
    for (const lw_loop *each = loop; each; each = each->parent)
        if (lw_weighing_of(planner, each)->barred)
            return false;
    return is_forced(planner) || lw_runs_of(planner->costs, loop).value > 0;
}

static bool holds_own_region(lw_planner *planner, const lw_loop *loop)
{
    LW_EACH(child, loop->children)
        if (lw_weighing_of(planner, *child)->choice.is_taken || holds_own_region(planner, *child))
            return true;
    return false;
}

static bool was_named(const lw_planner *planner, const lw_loop *loop)
{
    LW_EACH(chosen, planner->options.chosen)
        if (*chosen == loop)
            return true;
    return false;
}

/* `otherwise` is what the loop comes to if it stays on the host. */
static bool should_take(lw_planner *planner, const lw_loop *loop, const lw_candidate *candidate,
                        const lw_choice *otherwise)
{
    double seconds = candidate->seconds;
    double rival = lw_host_cost_of(planner->costs, loop)->seconds - otherwise->saving;
    if (was_named(planner, loop) || lw_weighing_of(planner, loop)->is_pinned)
        return true;
    if (is_forced(planner) && lw_is_independent(loop))
        return !holds_own_region(planner, loop) || seconds <= rival * inner_handicap_for_all;
    const lw_host_cost *host = lw_host_cost_of(planner->costs, loop);
    lw_size trips = lw_mean_trips(planner->costs, loop);
    bool is_guessed = lw_rests_on_assumptions(planner, loop);
    /* Should it prove longer than assumed, its kernel gains threads where the loops within gain launches. */
    bool may_widen = is_guessed && trips.basis == LW_SIZE_ASSUMED && lw_is_independent(loop);
    /* The launches of stages weigh less the larger the nest is, and at small sizes its size test fails. */
    bool may_grow = may_widen || (is_guessed && candidate->region.kernels.items[0].stages);
    if (otherwise->holds_taken && seconds <= rival * (may_grow ? inner_handicap_for_all : inner_handicap))
        return true;
    if (otherwise->holds_taken && !(may_widen && host->seconds < rival * least_sure_speedup))
        return false;
    /* Threads that barely win on paper lose on a busy machine. */
    if (is_forced(planner) || seconds * (planner->options.on_threads ? safety_margin : 1) < rival)
        return true;
    if (planner->options.ignores_sizes)
        return false;
    bool may_be_long = trips.basis == LW_SIZE_ASSUMED && trips.value >= least_hopeful_trips;
    return host->basis == LW_SIZE_ASSUMED && (may_be_long || host->operations >= least_hopeful_operations) &&
           is_guessed && lw_runs_of(planner->costs, loop).value <= most_hopeful_runs;
}

static const lw_choice *decide(lw_planner *planner, const lw_loop *loop)
{
    lw_choice *choice = &lw_weighing_of(planner, loop)->choice;
    if (choice->is_decided)
        return choice;
    choice->is_decided = true;
    lw_choice staying = {.is_decided = true};
    double trips = lw_mean_trips(planner->costs, loop).value;
    LW_EACH(inner, *lw_loops_within(planner->costs, loop)) {
        const lw_choice *part = decide(planner, inner->loop);
        staying.saving += trips * inner->runs * part->saving;
        staying.holds_taken |= part->is_taken || part->holds_taken;
        staying.holds_pinned |= part->holds_pinned;
    }
    double host_seconds = lw_host_cost_of(planner->costs, loop)->seconds;
    staying.saving = fmin(staying.saving, host_seconds);
    *choice = staying;
    const lw_candidate *candidate = is_eligible(planner, loop) ? lw_candidate_for(planner, loop) : NULL;
    if (candidate && should_take(planner, loop, candidate, &staying))
        *choice = (lw_choice){.is_decided = true,
                              .is_taken = true,
                              .holds_pinned = lw_weighing_of(planner, loop)->is_pinned,
                              .saving = host_seconds - candidate->seconds,
                              .candidate = candidate};
    return choice;
}

/* ---- Following the host code ---- */

typedef struct {
    lw_planner *planner;
    GHashTable *outermost; /* from each function to its outermost loops */
    const lw_progress *progress;
    bool is_cancelled;
} host_walk;

static void reach_function(host_walk *walk, const lw_function *function);

static void reach_loop(host_walk *walk, const lw_loop *loop)
{
    lw_planner *planner = walk->planner;
    lw_weighing *weighing = lw_weighing_of(planner, loop);
    walk->is_cancelled =
        walk->is_cancelled || (!loop->parent && !weighing->is_mapped &&
                               !lw_proceed(walk->progress, "Working out what pays", planner->reached.count,
                                           lw_all_loops(planner->plan->loops)->count));
    if (walk->is_cancelled)
        return;
    decide(planner, loop);
    weighing->choice.is_reached = true;
    LW_PUSH(planner->arena, planner->reached, weighing);
    if (weighing->choice.is_taken)
        return;
    LW_EACH(child, loop->children)
        reach_loop(walk, *child);
    LW_EACH(callee, *lw_calls_of_loop(planner->costs, loop))
        reach_function(walk, *callee);
}

static void reach_function(host_walk *walk, const lw_function *function)
{
    if (!g_hash_table_add(walk->planner->host_functions, (void *)function))
        return;
    const lw_loops *loops = g_hash_table_lookup(walk->outermost, function);
    if (loops)
        LW_EACH(loop, *loops)
            reach_loop(walk, *loop);
    LW_EACH(callee, *lw_calls_of_function(walk->planner->costs, function))
        reach_function(walk, *callee);
}

static bool is_entry(lw_planner *planner, const lw_function *function)
{
    bool open = false;
    return function->body && (!lw_callers(planner->plan->whole, function, &open)->count || open);
}

static GHashTable *outermost_loops(lw_planner *planner)
{
    GHashTable *table = lw_pointer_map(planner->arena);
    LW_EACH(loop, *lw_all_loops(planner->plan->loops)) {
        if ((*loop)->parent)
            continue;
        lw_loops *loops = g_hash_table_lookup(table, (*loop)->stmt->function);
        if (!loops) {
            loops = LW_NEW(planner->arena, lw_loops);
            g_hash_table_insert(table, (void *)(*loop)->stmt->function, loops);
        }
        LW_PUSH(planner->arena, *loops, *loop);
    }
    return table;
}

static void make_pass(host_walk *walk)
{
    lw_planner *planner = walk->planner;
    const lw_program *program = planner->plan->program;
    LW_EACH(loop, *lw_all_loops(planner->plan->loops))
        lw_weighing_of(planner, *loop)->choice = (lw_choice){0};
    g_hash_table_remove_all(planner->host_functions);
    planner->reached.count = 0;
    if (program->main)
        reach_function(walk, program->main);
    LW_EACH(function, program->functions)
        if (is_entry(planner, *function))
            reach_function(walk, *function);
    if (!planner->options.on_threads)
        lw_weigh_transfers(planner);
}

/* ---- Barring what does not pay ---- */

static double net_gain(lw_planner *planner, const lw_weighing *weighing)
{
    return lw_runs_of(planner->costs, weighing->loop).value * weighing->choice.saving -
           weighing->choice.transfer_seconds;
}

static bool bar_for_transfers(lw_planner *planner)
{
    bool barred_any = false;
    LW_EACH(each, planner->reached) {
        lw_weighing *weighing = *each;
        if (weighing->choice.is_taken && !weighing->choice.stays_with_data && !weighing->is_pinned &&
            !lw_rests_on_assumptions(planner, weighing->loop) && net_gain(planner, weighing) <= 0) {
            weighing->barred = LW_DECISION_TRANSFERS_DOMINATE;
            weighing->barred_seconds = weighing->choice.transfer_seconds;
            barred_any = true;
        }
    }
    return barred_any;
}

/* Adds up how often each loop runs within those runs of `loop`, as far as `budget` steps go. */
static void count_runs_within(lw_planner *planner, const lw_loop *loop, double runs, int *budget)
{
    LW_EACH(inner, *lw_loops_within(planner->costs, loop)) {
        double own = runs * lw_mean_trips(planner->costs, loop).value * inner->runs;
        lw_weighing_of(planner, inner->loop)->choice.runs_in_regions += own;
        if (--*budget > 0 && !lw_is_recursive(planner->plan->whole, inner->loop->stmt->function))
            count_runs_within(planner, inner->loop, own, budget);
    }
}

/* A region that stays on the host would pay for the launcher of a loop that it calls, in every call. */
static bool bar_for_callers(lw_planner *planner)
{
    LW_EACH(each, planner->reached)
        if ((*each)->choice.is_taken)
            count_runs_within(planner, (*each)->loop, lw_runs_of(planner->costs, (*each)->loop).value,
                              &(int){MOST_LOOPS_WITHIN});
    bool barred_any = false;
    LW_EACH(each, planner->reached) {
        lw_weighing *weighing = *each;
        if (weighing->choice.is_taken && !weighing->is_pinned &&
            weighing->choice.runs_in_regions >
                most_runs_in_regions * lw_runs_of(planner->costs, weighing->loop).value &&
            lw_host_cost_of(planner->costs, weighing->loop)->seconds < least_seconds_beside_launcher) {
            weighing->barred = LW_DECISION_CALLED_FROM_REGION;
            barred_any = true;
        }
    }
    return barred_any;
}

/* Transfers are the least certain part of an estimate, so the gain must survive an error in them. */
static bool bar_for_startup(lw_planner *planner)
{
    double gain = 0, doubt = 0;
    bool has_regions = false;
    LW_EACH(each, planner->reached) {
        if (!(*each)->choice.is_taken)
            continue;
        if (lw_rests_on_assumptions(planner, (*each)->loop) &&
            lw_runs_of(planner->costs, (*each)->loop).value > 0)
            return false;
        if ((*each)->is_pinned)
            return false;
        gain += net_gain(planner, *each);
        doubt += (safety_margin - 1) * (*each)->choice.transfer_seconds;
        has_regions = true;
    }
    double startup = lw_startup_seconds(planner);
    if (!has_regions || startup == 0 || gain - doubt > startup)
        return false;
    LW_EACH(each, planner->reached)
        if ((*each)->choice.is_taken) {
            (*each)->barred = LW_DECISION_STARTUP_DOMINATES;
            (*each)->barred_seconds = fmax(gain, 0);
        }
    return true;
}

/* A size test knows only the run in hand, and so leaves the first runs on the host. That is needless where
 * the text fixes every size and the gain is well beyond the start-up. */
static bool surely_pays(lw_planner *planner)
{
    double gain = 0;
    LW_EACH(each, planner->reached) {
        if (!(*each)->choice.is_taken)
            continue;
        if (!lw_has_fixed_size(planner->costs, (*each)->loop))
            return false;
        double net = net_gain(planner, *each);
        gain += lw_runs_unconditionally(planner->costs, (*each)->loop) ? net : fmin(net, 0);
    }
    return gain > safety_margin * lw_startup_seconds(planner);
}

/* A size test goes by the clock, so the side on which a sum is made, and its rounding, could vary. */
static bool wants_same_bits(const lw_planner *planner)
{
    LW_EACH(each, planner->reached)
        if ((*each)->choice.is_taken && lw_uses((*each)->choice.candidate->region.kernels.items, LW_COLOURS))
            return true;
    return false;
}

static void make_regions(lw_planner *planner)
{
    bool tests_sizes = !planner->options.all && !planner->options.ignores_sizes && !surely_pays(planner) &&
                       !wants_same_bits(planner);
    LW_EACH(loop, *lw_all_loops(planner->plan->loops)) {
        lw_choice *choice = &lw_weighing_of(planner, *loop)->choice;
        if (!choice->is_reached || !choice->is_taken)
            continue;
        lw_region *region = LW_NEW(planner->arena, lw_region);
        *region = choice->candidate->region;
        if (tests_sizes && !lw_is_kept_on_device(planner, *loop))
            region->host_seconds = lw_size_test_of(planner, *loop);
        region->is_guess = region->host_seconds && lw_host_seconds_are_guessed(planner->costs, *loop);
        region->copies_data = lw_weighing_of(planner, *loop)->copies_data;
        lw_assume_guards(planner, region);
        lw_assume_extents(planner, region);
        region->distributed = lw_distributed_axes(planner, region);
        choice->region = region;
        LW_PUSH(planner->arena, planner->plan->regions, region);
    }
}

/* ---- The user's choices ---- */

static void pin_loops(lw_planner *planner)
{
    const lw_plan_options *options = &planner->options;
    LW_EACH(setting, options->settings)
        LW_PUSH(planner->arena, lw_weighing_of(planner, setting->loop)->settings, *setting);
    LW_EACH(loop, options->accepted)
        lw_weighing_of(planner, *loop)->is_pinned = true;
    LW_EACH(setting, options->settings) {
        lw_weighing *weighing = lw_weighing_of(planner, setting->loop);
        if (g_str_equal(setting->name, LW_KNOB_DATA) && lw_may_leave_host(planner, setting->loop))
            weighing->is_pinned |= lw_note_data_setting(planner, setting->loop, setting->value);
    }
    LW_EACH(setting, options->settings) {
        lw_weighing *weighing = lw_weighing_of(planner, setting->loop);
        if (lw_candidate_for(planner, setting->loop))
            weighing->is_pinned |= weighing->is_tuned;
    }
}

const lw_plan *lw_make_plan(lw_arena *arena, const lw_program *program, lw_program_facts *whole,
                            const lw_loop_facts *loops, const lw_plan_options *options)
{
    lw_plan *plan = LW_NEW(arena, lw_plan);
    lw_planner *planner = LW_NEW(arena, lw_planner);
    *plan = (lw_plan){.program = program,
                      .whole = whole,
                      .loops = loops,
                      .decisions = lw_pointer_map(arena),
                      .plugin_findings = options->plugin_findings,
                      .planner = planner};
    *planner = (lw_planner){
        .arena = arena,
        .plan = plan,
        .options = *options,
        .weighings = lw_pointer_map(arena),
        .host_functions = lw_pointer_map(arena),
    };
    planner->ground = lw_groundwork_for(planner);
    planner->costs = planner->ground->costs;
    pin_loops(planner);
    planner->options.progress = NULL; /* it may not last, and no plan made from these options wants it */
    host_walk walk = {planner, outermost_loops(planner), options->progress, false};
    make_pass(&walk);
    if (walk.is_cancelled)
        return NULL;
    walk.progress = NULL;
    for (int pass = 1; pass < 2 * MOST_PASSES && !is_forced(planner) && !options->on_threads; pass++) {
        bool barred_any = pass < MOST_PASSES && (bar_for_callers(planner) || bar_for_transfers(planner));
        if (!barred_any && !bar_for_startup(planner))
            break;
        make_pass(&walk);
    }
    make_regions(planner);
    lw_record_decisions(planner);
    return plan;
}

const lw_plan *lw_plan_again(lw_arena *arena, const lw_plan *plan, lw_plan_options options)
{
    options.earlier = plan;
    return lw_make_plan(arena, plan->program, plan->whole, plan->loops, &options);
}

const lw_plan_options *lw_options_of(const lw_plan *plan)
{
    return &plan->planner->options;
}

bool lw_is_callers_model(const lw_plan *plan, const lw_stmt *stmt)
{
    return plan->planner->options.loan && (stmt->function == plan->program->main ||
                                           g_str_has_prefix(stmt->function->name, LW_WRAPPER_PREFIX));
}

bool lw_is_for_threads(const lw_plan *plan)
{
    return plan->planner->options.on_threads;
}

const char *lw_destination_of(const lw_plan *plan)
{
    return lw_is_for_threads(plan) ? "the CPU's threads" : "the GPU";
}

const lw_decision *lw_decision_on(const lw_plan *plan, const lw_loop *loop)
{
    return g_hash_table_lookup(plan->decisions, loop);
}
