#include "advisors/planner.h"

#include <math.h>

/* Less than this is not worth changing a program for. */
static const double least_useful_speedup = 1.5, least_useful_seconds = 1e-3;
/* No kernel comes near an Amdahl's bound beyond this. */
static const double greatest_telling_bound = 1e4;
/* In a long train of launches, each is made while the kernel before it runs, or is replayed from a graph. */
static const double shortest_train = 200, hidden_share_of_launch = 0.55;

const char *lw_placement_name(lw_placement placement)
{
    static const char *const names[] = {"stay", "cpu-threads", "gpu"};
    return names[placement];
}

const char *lw_size_basis_name(lw_size_basis basis)
{
    static const char *const names[] = {"measured", "constant", "assumed"};
    return names[basis];
}

typedef struct {
    lw_planner *planner;
    lw_arena *arena;
    const lw_loop *loop;
    lw_estimate *estimate;
} worksheet;

#define SAY(sheet, ...)                                                                                      \
    LW_PUSH((sheet)->arena, (sheet)->estimate->arithmetic, lw_format((sheet)->arena, __VA_ARGS__))

static const char *seconds(const worksheet *sheet, double value)
{
    return lw_seconds_text(sheet->arena, value);
}

/* ---- The host ---- */

static void append_trips(const worksheet *sheet, GString *text, const lw_loop *loop, int depth)
{
    lw_costs *costs = sheet->planner->costs;
    lw_size trips = lw_mean_trips(costs, loop);
    g_string_append_printf(text, "%s%s%s", depth ? " x " : "", lw_count_text(sheet->arena, trips.value),
                           trips.basis == LW_SIZE_ASSUMED ? " (assumed)" : "");
    const lw_loop *busiest = NULL;
    LW_EACH(inner, *lw_loops_within(costs, loop))
        if (!busiest ||
            lw_host_cost_of(costs, inner->loop)->seconds > lw_host_cost_of(costs, busiest)->seconds)
            busiest = inner->loop;
    if (busiest && depth < 2 * LW_MAX_AXES)
        append_trips(sheet, text, busiest, depth + 1);
}

static void work_out_host(const worksheet *sheet)
{
    lw_costs *costs = sheet->planner->costs;
    lw_estimate *estimate = sheet->estimate;
    const lw_host_cost *host = lw_host_cost_of(costs, sheet->loop);
    const lw_loop_measurement *seen = lw_measurement_of(costs, sheet->loop);
    bool is_timed = seen && seen->host_seconds > 0;
    lw_size runs = lw_runs_of(costs, sheet->loop);
    estimate->basis = is_timed ? LW_SIZE_MEASURED : MAX(MAX(host->basis, runs.basis), LW_SIZE_CONSTANT);
    estimate->runs = runs.value;
    estimate->operations = runs.value * host->operations;
    estimate->bytes = runs.value * host->memory_bytes;
    estimate->host_seconds = runs.value * host->seconds;
    estimate->share = lw_share_of(costs, sheet->loop);

    g_autoptr(GString) trips = g_string_new(NULL);
    append_trips(sheet, trips, sheet->loop, 0);
    SAY(sheet, "Size: %s iterations on average, run %s time%s%s.", trips->str,
        lw_count_text(sheet->arena, runs.value), runs.value == 1 ? "" : "s",
        runs.basis == LW_SIZE_ASSUMED ? " (assumed)" : "");
    if (estimate->basis == LW_SIZE_ASSUMED)
        SAY(sheet, "The sizes marked so are assumed, since only a run knows them; `loopwright profile` "
                   "measures them.");
    if (is_timed)
        SAY(sheet, "CPU: %s in all, measured.", seconds(sheet, estimate->host_seconds));
    else
        SAY(sheet, "CPU: a run has %s operations and %s from memory, and takes %s, limited by %s; %s in all.",
            lw_count_text(sheet->arena, host->operations), lw_bytes_text(sheet->arena, host->memory_bytes),
            seconds(sheet, host->seconds), host->limit ? host->limit : "arithmetic",
            seconds(sheet, estimate->host_seconds));
    if (lw_is_independent(sheet->loop)) {
        estimate->threaded_seconds = runs.value * lw_threaded_seconds(costs, sheet->loop);
        SAY(sheet, "On %.0f CPU threads: %s.", lw_machine_of(costs)->host_cores,
            seconds(sheet, estimate->threaded_seconds));
    }
}

/* ---- The device ---- */

static void say_kernel(const worksheet *sheet, const lw_device_cost *cost)
{
    SAY(sheet,
        "Kernel: %s threads take %s: a launch of %s, then chiefly the longest of arithmetic %s (%s "
        "operations), "
        "memory %s (%s), cache %s, one thread's steps %s and atomics %s.",
        lw_count_text(sheet->arena, cost->threads), seconds(sheet, cost->seconds),
        seconds(sheet, cost->launch_seconds), seconds(sheet, cost->arithmetic_seconds),
        lw_count_text(sheet->arena, cost->operations), seconds(sheet, cost->memory_seconds),
        lw_bytes_text(sheet->arena, cost->memory_bytes), seconds(sheet, cost->cache_seconds),
        seconds(sheet, cost->thread_seconds), seconds(sheet, cost->atomic_seconds));
}

static void conclude(const worksheet *sheet, double left_on_host)
{
    lw_estimate *estimate = sheet->estimate;
    double ported = left_on_host + estimate->kernel_seconds + estimate->transfer_seconds;
    if (ported <= 0)
        return;
    estimate->speedup = estimate->host_seconds / ported;
    estimate->gain_seconds = estimate->host_seconds - ported;
    bool on_threads = sheet->planner->options.on_threads;
    const char *left = lw_format(sheet->arena, "%s left on %s + ", seconds(sheet, left_on_host),
                                 on_threads ? "one core" : "the CPU");
    const char *rest = on_threads ? "on the threads"
                                  : lw_format(sheet->arena, "of kernels + %s of transfers",
                                              seconds(sheet, estimate->transfer_seconds));
    SAY(sheet, "Speed-up: %s / (%s%s %s) = %.*f.", seconds(sheet, estimate->host_seconds),
        left_on_host > 0 ? left : "", seconds(sheet, estimate->kernel_seconds), rest,
        estimate->speedup < 1 ? 2 : 1, estimate->speedup);
}

/* Only the estimate counts on this. The choice of loops and mappings does not. */
static double hidden_launch_seconds(const worksheet *sheet, const lw_candidate *candidate)
{
    const lw_machine *machine = lw_machine_of(sheet->planner->costs);
    double launching = 0;
    LW_EACH(cost, candidate->costs)
        launching += cost->is_awaited ? 0 : sheet->estimate->runs * cost->launch_seconds;
    bool is_train =
        launching >= shortest_train * machine->launch_seconds && !sheet->planner->options.launch_seconds;
    return is_train ? hidden_share_of_launch * launching : 0;
}

static void work_out_region(const worksheet *sheet, const lw_candidate *candidate, const lw_choice *choice)
{
    lw_estimate *estimate = sheet->estimate;
    const lw_loop_measurement *seen = lw_measured_kernel(sheet->planner, sheet->loop);
    double bytes = choice->transfer_bytes;
    estimate->kernel_seconds = estimate->runs * candidate->seconds;
    estimate->transfer_seconds = choice->region
                                     ? choice->transfer_seconds
                                     : lw_lone_transfer_seconds(sheet->planner, sheet->loop, &bytes);
    if (seen) {
        estimate->transfer_seconds = seen->transfer_seconds;
        estimate->is_measured = seen->host_seconds > 0;
        if (sheet->planner->options.on_threads)
            SAY(sheet, "Threads: %s, measured.", seconds(sheet, estimate->kernel_seconds));
        else
            SAY(sheet, "GPU: %s of kernels and %s of transfers and launches, measured.",
                seconds(sheet, estimate->kernel_seconds), seconds(sheet, estimate->transfer_seconds));
    } else if (!sheet->planner->options.on_threads) {
        LW_EACH(cost, candidate->costs)
            say_kernel(sheet, cost);
        double hidden = hidden_launch_seconds(sheet, candidate);
        estimate->kernel_seconds -= hidden;
        if (hidden > 0)
            SAY(sheet, "Launches: they follow each other closely, which hides %s of their time.",
                seconds(sheet, hidden));
        SAY(sheet, "Transfers: %s take %s, %s.", lw_bytes_text(sheet->arena, bytes),
            seconds(sheet, estimate->transfer_seconds),
            choice->region ? "its share of those of the arrays that it uses" : "if its data move only once");
    }
    conclude(sheet, 0);
}

static void work_out_holder(const worksheet *sheet)
{
    lw_estimate *estimate = sheet->estimate;
    lw_costs *costs = sheet->planner->costs;
    double iterations = estimate->runs * lw_mean_trips(costs, sheet->loop).value,
           left = estimate->host_seconds;
    LW_EACH(inner, *lw_loops_within(costs, sheet->loop)) {
        const lw_choice *choice = &lw_weighing_of(sheet->planner, inner->loop)->choice;
        if (!choice->region && !choice->holds_taken)
            continue;
        const lw_estimate *part = lw_estimate_of(sheet->planner->plan, inner->loop);
        double share = part->runs > 0 ? fmin(iterations * inner->runs / part->runs, 1) : 0;
        estimate->kernel_seconds += share * part->kernel_seconds;
        estimate->transfer_seconds += share * part->transfer_seconds;
        left -= share * (part->gain_seconds + part->kernel_seconds + part->transfer_seconds);
    }
    conclude(sheet, left > 1e-3 * estimate->kernel_seconds ? left : 0);
}

/* A loop within a region takes a part of the region's figures. */
static void work_out_part(const worksheet *sheet, const lw_region *region)
{
    lw_estimate *estimate = sheet->estimate;
    const lw_estimate *whole = lw_estimate_of(sheet->planner->plan, region->loop);
    double share = whole->host_seconds > 0 ? fmin(estimate->host_seconds / whole->host_seconds, 1) : 0;
    estimate->kernel_seconds = share * whole->kernel_seconds;
    estimate->transfer_seconds = share * whole->transfer_seconds;
    estimate->gain_seconds = share * whole->gain_seconds;
    estimate->speedup = whole->speedup;
    estimate->placement = whole->placement;
    SAY(sheet, "Speed-up: %.1f, that of the loop at %s, of %s it is a part.", whole->speedup,
        region->loop->id, sheet->planner->options.on_threads ? "which" : "whose kernel");
}

static lw_placement placement_of(const lw_estimate *estimate, const lw_choice *choice)
{
    double on_threads = estimate->threaded_seconds > 0 ? estimate->threaded_seconds : INFINITY;
    bool threads_pay = on_threads * least_useful_speedup < estimate->host_seconds &&
                       estimate->host_seconds - on_threads > least_useful_seconds;
    /* The port will weigh the real sizes, and guessed ones are no ground for advising against that. */
    if (choice->region && estimate->basis == LW_SIZE_ASSUMED)
        return LW_RUN_ON_GPU;
    if (choice->region && (choice->stays_with_data || estimate->gain_seconds > 0)) {
        /* A loop whose data are on the device already should not bring them back for the threads. */
        bool threads_win = threads_pay && on_threads * least_useful_speedup <
                                              estimate->host_seconds - estimate->gain_seconds;
        return threads_win && !choice->stays_with_data ? LW_RUN_ON_THREADS : LW_RUN_ON_GPU;
    }
    return threads_pay && !choice->holds_taken ? LW_RUN_ON_THREADS : LW_RUN_WHERE_IT_IS;
}

const lw_estimate *lw_estimate_of(const lw_plan *plan, const lw_loop *loop)
{
    lw_planner *planner = plan->planner;
    lw_weighing *weighing = lw_weighing_of(planner, loop);
    if (weighing->estimate)
        return weighing->estimate;
    worksheet sheet = {planner, planner->arena, loop, LW_NEW(planner->arena, lw_estimate)};
    weighing->estimate = sheet.estimate;
    sheet.estimate->loop = loop;
    work_out_host(&sheet);
    const lw_choice *choice = &weighing->choice;
    const lw_region *region = lw_decision_on(plan, loop)->region;
    if (region && region->loop != loop) {
        work_out_part(&sheet, region);
        return sheet.estimate;
    }
    if (region)
        work_out_region(&sheet, choice->candidate, choice);
    else if (choice->holds_taken)
        work_out_holder(&sheet);
    else if (weighing->candidate)
        work_out_region(&sheet, weighing->candidate, choice);
    if (planner->options.on_threads)
        sheet.estimate->placement = region ? LW_RUN_ON_THREADS : LW_RUN_WHERE_IT_IS;
    else
        sheet.estimate->placement = placement_of(sheet.estimate, choice);
    return sheet.estimate;
}

/* ---- The whole program ---- */

static int by_gain(const void *first, const void *second)
{
    const lw_estimate *a = *(const lw_estimate *const *)first, *b = *(const lw_estimate *const *)second;
    if (a->gain_seconds != b->gain_seconds)
        return a->gain_seconds > b->gain_seconds ? -1 : 1;
    return a->loop->stmt->id < b->loop->stmt->id ? -1 : 1;
}

static void explain_outlook(const lw_planner *planner, lw_outlook *outlook, double ported, double device)
{
    lw_arena *arena = planner->arena;
    const lw_machine *machine = lw_machine_of(planner->costs);
    static const char *const bases[] = {"measured", "estimated from the sizes in the source",
                                        "estimated from assumed sizes"};
    const char *total = lw_seconds_text(arena, outlook->host_seconds);
    LW_PUSH(arena, outlook->arithmetic,
            lw_format(arena, "The program takes %s (%s), and the loops in the plan %s of that, or %.1f%%.",
                      total, bases[outlook->basis], lw_seconds_text(arena, ported),
                      100 * outlook->ported_share));
    if (!outlook->ranking.count)
        return;
    if (planner->options.on_threads) {
        LW_PUSH(arena, outlook->arithmetic,
                lw_format(arena,
                          "Speed-up: %s / (%s left on one core + %s on the threads) = %.1f, on %.0f cores.",
                          total, lw_seconds_text(arena, outlook->host_seconds - ported),
                          lw_seconds_text(arena, device), outlook->speedup, machine->host_cores));
        return;
    }
    if (outlook->amdahl_bound > 0 && outlook->amdahl_bound < greatest_telling_bound)
        LW_PUSH(arena, outlook->arithmetic,
                lw_format(arena,
                          "Amdahl's bound: %s / %s left on the CPU = %.*f, however fast the kernels are.",
                          total, lw_seconds_text(arena, outlook->host_seconds - ported),
                          outlook->amdahl_bound < 100, outlook->amdahl_bound));
    LW_PUSH(arena, outlook->arithmetic,
            lw_format(arena,
                      "Speed-up: %s / (%s left on the CPU + %s of kernels and transfers + %s of start-up) = "
                      "%.1f, on %s.",
                      total, lw_seconds_text(arena, outlook->host_seconds - ported),
                      lw_seconds_text(arena, device), lw_seconds_text(arena, machine->startup_seconds),
                      outlook->speedup, machine->name));
}

lw_costs *lw_costs_of(const lw_plan *plan)
{
    return plan->planner->costs;
}

const lw_outlook *lw_outlook_of(const lw_plan *plan)
{
    lw_planner *planner = plan->planner;
    if (planner->outlook)
        return planner->outlook;
    lw_outlook *outlook = LW_NEW(planner->arena, lw_outlook);
    double ported = 0, device = 0;
    LW_EACH(region, plan->regions) {
        const lw_estimate *estimate = lw_estimate_of(plan, (*region)->loop);
        LW_PUSH(planner->arena, outlook->ranking, estimate);
        ported += estimate->host_seconds;
        device += estimate->kernel_seconds + estimate->transfer_seconds;
    }
    if (outlook->ranking.count)
        qsort((void *)outlook->ranking.items, outlook->ranking.count, sizeof(const lw_estimate *), by_gain);
    lw_size total = lw_program_seconds(planner->costs);
    outlook->basis = total.basis;
    outlook->host_seconds = fmax(total.value, ported);
    double left = outlook->host_seconds - ported;
    outlook->port_seconds = left + device + (plan->regions.count ? lw_startup_seconds(planner) : 0);
    outlook->speedup = outlook->port_seconds > 0 ? outlook->host_seconds / outlook->port_seconds : 1;
    outlook->ported_share = outlook->host_seconds > 0 ? ported / outlook->host_seconds : 0;
    outlook->amdahl_bound = left > 1e-9 * ported ? outlook->host_seconds / left : 0;
    explain_outlook(planner, outlook, ported, device);
    return planner->outlook = outlook;
}
