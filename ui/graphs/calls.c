/* The call graph, weighted by time. Only loops are timed. A function's time is its own, and a part of that of
 * each function that it calls, which the callers share by their counts. */
#include "advisors/estimates.h"
#include "advisors/wording.h"
#include "ir/tree.h"
#include "ui/graphs/graph.h"
#include "ui/text.h"
#include "ui/views/gains.h"

#include <math.h>

static const double least_shown_share = 0.001, least_hot_share = 0.1;

typedef struct routine routine;

typedef struct {
    routine *callee;
    double count, count_outside_loops;
    bool closes_cycle; /* then it takes no part */
} call;

struct routine {
    size_t node;
    LW_VEC(call) calls;
    double times_called;
    double seconds; /* its own at first, and in the end with all that it calls */
    bool is_called, is_entered, is_left;
    size_t regions;
};

static bool is_in_loop(const lw_stmt *stmt)
{
    while (stmt && !lw_is_loop(stmt))
        stmt = stmt->parent;
    return stmt != NULL;
}

static void add_calls_of(lw_arena *arena, const lw_plan *plan, routine *routines, const lw_function *function)
{
    routine *callee = &routines[function->id];
    bool is_open = false;
    LW_EACH(site, *lw_callers(plan->whole, function, &is_open)) {
        if (!site->stmt)
            continue;
        routine *caller = &routines[site->stmt->function->id];
        if (!caller->calls.count || caller->calls.items[caller->calls.count - 1].callee != callee)
            LW_PUSH(arena, caller->calls, (call){.callee = callee});
        call *made = &caller->calls.items[caller->calls.count - 1];
        double count = lw_runs_of_stmt(lw_costs_of(plan), site->stmt).value;
        made->count += count;
        made->count_outside_loops += is_in_loop(site->stmt) ? 0 : count;
        callee->is_called |= caller != callee;
    }
}

typedef LW_VEC(routine *) routines_in_order;

/* Lists each function after those that it calls. */
static void visit(lw_arena *arena, routine *caller, routines_in_order *order)
{
    if (caller->is_entered)
        return;
    caller->is_entered = true;
    LW_EACH(each, caller->calls) {
        visit(arena, each->callee, order);
        each->closes_cycle = !each->callee->is_left;
        each->callee->times_called += each->closes_cycle ? 0 : each->count;
    }
    caller->is_left = true;
    LW_PUSH(arena, *order, caller);
}

static double part_of(const call *made, double count)
{
    const routine *callee = made->callee;
    return callee->times_called > 0 && !made->closes_cycle ? callee->seconds * count / callee->times_called
                                                           : 0;
}

/* A profile times a loop with all that it calls. Estimates are summed from each loop's own time instead, so
 * that the parts add up even where recursion makes nonsense of the counts. */
static double seconds_of(lw_costs *costs, const lw_loop *loop, bool is_measured)
{
    double seconds = lw_host_cost_of(costs, loop)->seconds, runs = lw_runs_of(costs, loop).value;
    if (is_measured)
        return loop->parent ? 0 : seconds * runs;
    LW_EACH(inner, *lw_loops_within(costs, loop))
        seconds -=
            lw_mean_trips(costs, loop).value * inner->runs * lw_host_cost_of(costs, inner->loop)->seconds;
    return fmax(seconds, 0) * runs;
}

static void sum_up(lw_arena *arena, routine *routines, const lw_functions *functions, bool is_measured)
{
    routines_in_order order = {0};
    for (int takes_all = 0; takes_all < 2; takes_all++)
        LW_EACH(function, *functions)
            if (takes_all || !routines[(*function)->id].is_called)
                visit(arena, &routines[(*function)->id], &order);
    LW_EACH(caller, order)
        LW_EACH(each, (*caller)->calls)
            (*caller)->seconds += part_of(each, is_measured ? each->count_outside_loops : each->count);
}

static lw_node node_of(lw_arena *arena, const lw_function *function, const routine *each, double total,
                       lw_size_basis basis, const char *destination)
{
    double share = fmin(each->seconds / total, 1);
    lw_node node = {.title = function->name, .weight = share, .style = LW_STYLE_FAINT};
    if (share >= least_shown_share) {
        node.share = share;
        node.style = share >= least_hot_share ? LW_STYLE_CAUTION : LW_STYLE_PLAIN;
        LW_PUSH(arena, node.details,
                basis == LW_SIZE_ASSUMED ? lw_share_text(arena, share)
                                         : lw_format(arena, "%s, %s", lw_share_text(arena, share),
                                                     lw_seconds_text(arena, share * total)));
    }
    if (each->regions) {
        node.style = LW_STYLE_GOOD;
        LW_PUSH(arena, node.details,
                lw_format(arena, "%s to %s", lw_counted(arena, each->regions, "loop"), destination));
    }
    return node;
}

static void add_notes(lw_arena *arena, lw_graph *graph, lw_size_basis basis)
{
    static const char *const sources[] = {
        [LW_SIZE_MEASURED] = "Times are the original's, from its profile. Loops too short for the profile to "
                             "time are estimated.",
        [LW_SIZE_CONSTANT] = "Times are estimated from the sizes in the source; `loopwright profile` "
                             "measures them.",
        [LW_SIZE_ASSUMED] =
            "Times are estimated from assumed sizes, and may be far off; `loopwright profile` "
            "measures them.",
    };
    graph->title = basis == LW_SIZE_MEASURED ? "Calls, by measured time" : "Calls, by estimated time";
    LW_PUSH(arena, graph->notes, sources[basis]);
    LW_PUSH(arena, graph->notes,
            "A function's time takes in all that it calls. Only loops are timed, so a function with no loop "
            "below it has no figure, nor has one under 0.1%. Library functions are left out.");
}

/* A port's run gives the program's time too, but nothing of where the original spent it. */
static lw_size_basis basis_of(const lw_plan *plan)
{
    lw_size_basis basis = LW_SIZE_CONSTANT;
    LW_EACH(loop, *lw_all_loops(plan->loops)) {
        const lw_loop_measurement *seen = lw_measurement_of(lw_costs_of(plan), *loop);
        if (seen && seen->host_seconds > 0)
            return LW_SIZE_MEASURED;
        if (lw_mean_trips(lw_costs_of(plan), *loop).basis == LW_SIZE_ASSUMED)
            basis = LW_SIZE_ASSUMED;
    }
    return basis;
}

static bool is_users(const lw_function *function)
{
    return function->body && !(function->origin.range.file && function->origin.range.file->is_system);
}

const lw_graph *lw_call_graph(lw_arena *arena, const lw_plan *plan)
{
    lw_costs *costs = lw_costs_of(plan);
    lw_size_basis basis = basis_of(plan);
    routine *routines = LW_NEW_ARRAY(arena, routine, plan->program->functions.count + 1);
    double total = 0;
    LW_EACH(loop, *lw_all_loops(plan->loops)) {
        routine *owner = &routines[(*loop)->stmt->function->id];
        double seconds = seconds_of(costs, *loop, basis == LW_SIZE_MEASURED);
        owner->regions += lw_is_region(plan, *loop);
        owner->seconds += seconds;
        total += seconds;
    }
    total = basis == LW_SIZE_MEASURED || total == 0 ? lw_program_seconds(costs).value : total;
    lw_functions shown = {0};
    LW_EACH(function, plan->program->functions)
        if (is_users(*function)) {
            routines[(*function)->id].node = shown.count;
            LW_PUSH(arena, shown, *function);
            add_calls_of(arena, plan, routines, *function);
        }
    sum_up(arena, routines, &shown, basis == LW_SIZE_MEASURED);

    lw_graph *graph = LW_NEW(arena, lw_graph);
    graph->is_hierarchy = true;
    LW_EACH(function, shown) {
        const routine *caller = &routines[(*function)->id];
        LW_PUSH(arena, graph->nodes,
                node_of(arena, *function, caller, total, basis, lw_destination_of(plan)));
        LW_EACH(each, caller->calls) {
            lw_edge edge = {caller->node, each->callee->node, .weight = part_of(each, each->count) / total};
            edge.style = edge.weight >= least_hot_share ? LW_STYLE_PLAIN : LW_STYLE_FAINT;
            if (each->callee == caller)
                LW_PUSH(arena, edge.label, "recursive");
            LW_PUSH(arena, graph->edges, edge);
        }
    }
    add_notes(arena, graph, basis);
    return graph;
}
