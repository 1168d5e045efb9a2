/* Says of every loop why it is, or is not, in the plan. */
#include "advisors/planner.h"

typedef struct {
    lw_planner *planner;
    lw_arena *arena;
    GHashTable *region_calling; /* from a function to a region that calls it */
} recorder;

static const char *host_time(const recorder *state, const lw_loop *loop)
{
    return lw_seconds_text(state->arena, lw_host_cost_of(state->planner->costs, loop)->seconds);
}

static lw_decision on_region(const recorder *state, const lw_weighing *weighing)
{
    lw_arena *arena = state->arena;
    const lw_choice *choice = &weighing->choice;
    const lw_region *region = choice->region;
    if (choice->stays_with_data)
        return (lw_decision){LW_DECISION_STAYS_WITH_DATA,
                             lw_format(arena,
                                       "It gains nothing itself, but runs on the GPU because its data are "
                                       "there: moving them would cost about %s each time. %s",
                                       lw_seconds_text(arena, choice->moving_seconds),
                                       region->kernels.items[0].why),
                             region};
    g_autoptr(GString) text = g_string_new("It runs on ");
    g_string_append(text, lw_destination_of(state->planner->plan));
    if (region->kernels.count > 1)
        g_string_append_printf(text, " as %zu kernels, since the parts of its body suit different mappings",
                               region->kernels.count);
    if (region->host_seconds &&
        lw_host_cost_of(state->planner->costs, weighing->loop)->basis == LW_SIZE_ASSUMED)
        g_string_append(text, " whenever its size, known only at run time, is large enough to pay");
    g_string_append_c(text, '.');
    for (size_t i = 0; i < region->kernels.count; i++) {
        if (region->kernels.count > 1)
            g_string_append_printf(text, " (%zu)", i + 1);
        g_string_append_printf(text, " %s", region->kernels.items[i].why);
    }
    return (lw_decision){state->planner->options.on_threads ? LW_PLACE_CPU_THREADS : LW_DECISION_ON_GPU,
                         lw_strdup(arena, text->str), region};
}

static const lw_region *region_around(const recorder *state, const lw_loop *loop)
{
    for (; loop; loop = loop->parent) {
        const lw_region *region = lw_weighing_of(state->planner, loop)->choice.region;
        if (region)
            return region;
    }
    return NULL;
}

static const char *part_in_kernel(const lw_region *region, const lw_loop *loop)
{
    LW_EACH(kernel, region->kernels) {
        for (size_t axis = 0; axis < kernel->rank; axis++)
            LW_EACH(each, kernel->axes[axis])
                if ((*each)->stmt == loop->stmt)
                    return "its iterations go to different threads";
        if (kernel->stages)
            LW_EACH(each, kernel->stages->row_loops)
                if ((*each)->stmt == loop->stmt)
                    return "its iterations go to different waves";
        LW_EACH(each, kernel->team_loops)
            if ((*each)->stmt == loop->stmt)
                return "a team of threads shares its iterations";
    }
    return "a thread runs its iterations in order";
}

static lw_decision on_barred(const recorder *state, const lw_weighing *barred)
{
    lw_arena *arena = state->arena;
    lw_costs *costs = state->planner->costs;
    const char *cost = lw_seconds_text(arena, barred->barred_seconds);
    double startup = lw_machine_of(costs)->startup_seconds;
    if (g_str_equal(barred->barred, LW_DECISION_STARTUP_DOMINATES))
        return (lw_decision){
            .id = barred->barred,
            .message = lw_format(arena,
                                 "It stays on the CPU: all the program's kernels together would save about "
                                 "%s, and starting the GPU takes %s.%s",
                                 cost, lw_seconds_text(arena, startup),
                                 barred->barred_seconds > startup
                                     ? " Transfers twice as slow as estimated would wipe out the difference."
                                     : "")};
    if (g_str_equal(barred->barred, LW_DECISION_CALLED_FROM_REGION))
        return (lw_decision){
            .id = barred->barred,
            .message = lw_format(
                arena,
                "Most calls of %s are from ported loops, whose threads run this loop in order. For the "
                "others it stays on the CPU, since a launcher would slow every call there.",
                barred->loop->stmt->function->name)};
    double total = lw_host_cost_of(costs, barred->loop)->seconds * lw_runs_of(costs, barred->loop).value;
    return (lw_decision){.id = barred->barred,
                         .message = lw_format(arena,
                                              "It stays on the CPU, where the nest takes about %s in all: on "
                                              "the GPU, moving its data would add %s to the kernels' time.",
                                              lw_seconds_text(arena, total), cost)};
}

static lw_decision staying(const char *id, const char *message)
{
    return (lw_decision){.id = id, .message = message};
}

static lw_decision on_unmapped(const recorder *state, const lw_weighing *weighing)
{
    const lw_loop *loop = weighing->loop;
    if (lw_is_independent(loop))
        return staying(
            LW_DECISION_CANNOT_WRITE,
            lw_format(state->arena,
                      "It is safe, but stays on the CPU because it cannot be written as a kernel: %s.",
                      weighing->refusal ? weighing->refusal : "no mapping of it was proven legal"));
    if (loop->verdict != LW_SERIAL && loop->verdict != LW_UNKNOWN)
        return staying(LW_DECISION_CANNOT_WRITE,
                       "It is safe, but stays on the CPU because it has something that cannot be rewritten, "
                       "such as recursion, memory whose size varies, or an extreme that starts "
                       "from its first candidate.");
    return staying(LW_DECISION_NOT_INDEPENDENT,
                   loop->verdict == LW_SERIAL
                       ? "It stays on the CPU, because its iterations must run in order."
                       : "It stays on the CPU, because its iterations are not known to be independent.");
}

static lw_decision on_holder(const recorder *state, const lw_weighing *weighing)
{
    const char *message = "It stays on the CPU and launches the kernels of the loops within it.";
    if (lw_is_independent(weighing->loop) && !weighing->candidate && weighing->refusal)
        message =
            lw_format(state->arena, "%s It cannot be written as one kernel: %s.", message, weighing->refusal);
    return staying(LW_DECISION_HOLDS_REGIONS, message);
}

static lw_decision on_host_loop(const recorder *state, const lw_weighing *weighing)
{
    lw_planner *planner = state->planner;
    const lw_loop *loop = weighing->loop;
    if (lw_is_within_any(loop, &planner->options.dropped))
        return staying(LW_DECISION_DROPPED, "It stays on the CPU, because it was dropped from the port.");
    if (weighing->choice.holds_taken)
        return on_holder(state, weighing);
    const lw_candidate *candidate =
        lw_is_independent(loop) ? lw_candidate_for(planner, loop) : weighing->candidate;
    if (!candidate)
        return on_unmapped(state, weighing);
    if (!lw_may_leave_host(planner, loop))
        return planner->options.chosen.count
                   ? staying(LW_DECISION_NOT_CHOSEN,
                             "It could run on the GPU, but is not among the loops that were chosen.")
                   : staying(LW_DECISION_DROPPED,
                             "It stays on the CPU, because a loop within it was dropped from the port.");
    for (const lw_loop *each = loop; each; each = each->parent)
        if (lw_weighing_of(planner, each)->barred)
            return on_barred(state, lw_weighing_of(planner, each));
    lw_size runs = lw_runs_of(planner->costs, loop);
    if (runs.value == 0 || !weighing->choice.is_reached)
        return staying(LW_DECISION_NEVER_RUNS,
                       lw_measurement_of(planner->costs, loop)
                           ? "It stays on the CPU, because it never ran when the program was profiled."
                           : "It stays on the CPU, because nothing in the program runs it.");
    bool is_assumed = lw_host_cost_of(planner->costs, loop)->basis == LW_SIZE_ASSUMED;
    return staying(
        LW_DECISION_TOO_SMALL,
        lw_format(state->arena,
                  "It stays on the CPU, where a run takes about %s%s; a launch and its kernel would take %s.",
                  host_time(state, loop), is_assumed ? " at an assumed size" : "",
                  lw_seconds_text(state->arena, candidate->seconds)));
}

/* What differs when the regions go to the host's threads: no loop leaves the CPU, and none is a kernel. */
static const char *message_for_threads(const recorder *state, const lw_loop *loop,
                                       const lw_decision *decision)
{
    lw_arena *arena = state->arena;
    const lw_weighing *weighing = lw_weighing_of(state->planner, loop);
    if (g_str_equal(decision->id, LW_DECISION_INSIDE_REGION))
        return lw_format(arena, "It is within the loop at line %u, each of whose threads runs it in order.",
                         lw_line_of(decision->region->loop));
    if (g_str_equal(decision->id, LW_DECISION_CALLED_FROM_REGION))
        return lw_format(arena, "The threads of the loop at %s call %s, and each runs this loop in order.",
                         decision->region->loop->id, loop->stmt->function->name);
    if (g_str_equal(decision->id, LW_DECISION_HOLDS_REGIONS))
        return "It stays on one core, and threads share out the loops within it.";
    if (g_str_equal(decision->id, LW_DECISION_TOO_SMALL))
        return lw_format(arena,
                         "It stays on one core, where a run takes about %s; threads would take %s, which is "
                         "no clear gain.",
                         host_time(state, loop), lw_seconds_text(arena, weighing->candidate->seconds));
    g_autoptr(GString) text = g_string_new(decision->message);
    g_string_replace(text, "stays on the CPU", "stays on one core", 1);
    g_string_replace(text, "run on the GPU", "run on the CPU's threads", 1);
    g_string_replace(text, "written as a kernel", "given a directive", 1);
    return lw_strdup(arena, text->str);
}

static lw_decision decision_on(const recorder *state, const lw_loop *loop)
{
    const lw_weighing *weighing = lw_weighing_of(state->planner, loop);
    if (weighing->choice.region)
        return on_region(state, weighing);
    const lw_region *region = region_around(state, loop);
    if (region)
        return (lw_decision){LW_DECISION_INSIDE_REGION,
                             lw_format(state->arena,
                                       "It is part of the kernel for the loop at line %u, where %s.",
                                       lw_line_of(region->loop), part_in_kernel(region, loop)),
                             region};
    region = g_hash_table_lookup(state->region_calling, loop->stmt->function);
    if (region && !g_hash_table_contains(state->planner->host_functions, loop->stmt->function))
        return (lw_decision){LW_DECISION_CALLED_FROM_REGION,
                             lw_format(state->arena,
                                       "Only kernels call %s, among them that for the loop at %s, so each of "
                                       "their threads runs this loop in order.",
                                       loop->stmt->function->name, region->loop->id),
                             region};
    return on_host_loop(state, weighing);
}

void lw_record_decisions(lw_planner *planner)
{
    g_autoptr(GHashTable) region_calling = g_hash_table_new(NULL, NULL);
    recorder state = {planner, planner->arena, region_calling};
    LW_EACH(region, planner->plan->regions)
        LW_EACH(callee, (*region)->loop->callees)
            g_hash_table_insert(region_calling, (void *)*callee, (void *)*region);
    LW_EACH(loop, *lw_all_loops(planner->plan->loops)) {
        lw_decision *decision = LW_NEW(planner->arena, lw_decision);
        *decision = decision_on(&state, *loop);
        if (planner->options.on_threads)
            decision->message = message_for_threads(&state, *loop, decision);
        g_hash_table_insert(planner->plan->decisions, (void *)*loop, decision);
    }
}
