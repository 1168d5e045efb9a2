#include "advisors/limits.h"

#include "advisors/planner.h"
#include "ir/tree.h"

#include <math.h>
#include <stdlib.h>

static const double least_coalesced_share = 0.9;

/* ---- Divergence ---- */

typedef struct {
    lw_arena *arena;
    const lw_kernel *kernel;
    GHashTable *varying; /* the variables in which neighbouring threads may differ */
    bool found;
    lw_stmts divergent;
} spreading;

static bool find_varying(const lw_expr *expr, void *data)
{
    spreading *state = data;
    state->found |= expr->kind == LW_EXPR_VAR && g_hash_table_contains(state->varying, expr->var);
    return !state->found;
}

static bool varies(spreading *state, const lw_expr *expr)
{
    state->found = false;
    lw_walk_expr(expr, &(lw_visitor){.expr = find_varying, .data = state});
    return state->found;
}

static void take_value(spreading *state, const lw_var *var, const lw_expr *value)
{
    if (var && varies(state, value))
        g_hash_table_add(state->varying, (void *)var);
}

static bool spread_by_expr(const lw_expr *expr, void *data)
{
    const lw_function *callee = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    if (expr->kind == LW_EXPR_ASSIGN)
        take_value(data, lw_named_var(expr->operands.items[0]), expr->operands.items[1]);
    for (size_t i = 0; callee && i < MIN(callee->parameters.count, expr->operands.count - 1); i++)
        take_value(data, callee->parameters.items[i], expr->operands.items[i + 1]);
    return true;
}

static bool spread_by_stmt(const lw_stmt *stmt, void *data)
{
    if (stmt->kind == LW_STMT_DECLARE)
        LW_EACH(var, stmt->vars)
            take_value(data, *var, (*var)->init);
    return true;
}

static bool is_shared_out(const lw_kernel *kernel, const lw_stmt *stmt)
{
    for (size_t axis = 0; axis <= kernel->rank; axis++)
        LW_EACH(loop, *(axis < kernel->rank ? &kernel->axes[axis] : &kernel->team_loops))
            if ((*loop)->stmt == stmt)
                return true;
    return false;
}

static bool note_divergent(const lw_stmt *stmt, void *data)
{
    spreading *state = data;
    bool has_test = stmt->kind == LW_STMT_IF || stmt->kind == LW_STMT_SWITCH || lw_is_loop(stmt);
    if (has_test && !is_shared_out(state->kernel, stmt) && varies(state, stmt->expr))
        LW_PUSH(state->arena, state->divergent, stmt);
    return true;
}

static void walk_kernel(const lw_loop *loop, const lw_visitor *visitor)
{
    lw_walk_stmt(loop->stmt->body, visitor);
    LW_EACH(callee, loop->callees)
        lw_walk_stmt((*callee)->body, visitor);
}

static lw_stmts divergent_stmts(lw_arena *arena, const lw_kernel *kernel)
{
    g_autoptr(GHashTable) varying = g_hash_table_new(NULL, NULL);
    spreading state = {.arena = arena, .kernel = kernel, .varying = varying};
    LW_EACH(lane, *(kernel->team_loops.count ? &kernel->team_loops : &kernel->axes[0]))
        LW_EACH(scalar, (*lane)->scalars)
            if ((*scalar)->role == LW_SCALAR_INDUCTION && (*scalar)->var)
                g_hash_table_add(varying, (void *)(*scalar)->var);
    for (guint known = 0; known < g_hash_table_size(varying);) {
        known = g_hash_table_size(varying);
        walk_kernel(kernel->loop, &(lw_visitor){spread_by_stmt, spread_by_expr, &state});
    }
    walk_kernel(kernel->loop, &(lw_visitor){.stmt = note_divergent, .data = &state});
    return state.divergent;
}

/* ---- Limits ---- */

static int by_seconds(const void *first, const void *second)
{
    const lw_limit *a = first, *b = second;
    return a->seconds != b->seconds ? (a->seconds < b->seconds ? 1 : -1) : (int)a->kind - (int)b->kind;
}

static lw_kernel_limits limits_of_kernel(lw_arena *arena, const lw_machine *machine, const lw_kernel *kernel,
                                         lw_device_cost cost, double transfer_seconds)
{
    lw_limit limits[] = {
        {LW_LIMIT_MEMORY, cost.memory_seconds},
        {LW_LIMIT_ARITHMETIC, cost.arithmetic_seconds},
        {LW_LIMIT_LAUNCH, cost.launch_seconds},
        {LW_LIMIT_TRANSFERS, transfer_seconds},
        {cost.threads < machine->device_threads ? LW_LIMIT_FEW_THREADS : LW_LIMIT_LATENCY,
         cost.thread_seconds},
        {cost.coalesced_share < least_coalesced_share ? LW_LIMIT_SCATTER : LW_LIMIT_CACHE,
         cost.cache_seconds},
        {LW_LIMIT_ATOMICS, cost.atomic_seconds},
    };
    qsort(limits, G_N_ELEMENTS(limits), sizeof *limits, by_seconds);
    lw_kernel_limits found = {kernel, cost, .divergent = divergent_stmts(arena, kernel)};
    for (size_t i = 0; i < G_N_ELEMENTS(limits) && (i == 0 || limits[i].seconds > 0); i++)
        LW_PUSH(arena, found.limits, limits[i]);
    return found;
}

static const lw_candidate *candidate_of(lw_planner *planner, const lw_loop *loop, bool is_planned)
{
    const lw_weighing *weighing = lw_weighing_of(planner, loop);
    if (is_planned)
        return weighing->choice.candidate;
    return lw_is_independent(loop) ? lw_candidate_for(planner, loop) : NULL;
}

const lw_limits *lw_limits_of(lw_arena *arena, const lw_plan *plan, const lw_loop *loop)
{
    lw_planner *planner = plan->planner;
    const lw_region *region = lw_decision_on(plan, loop)->region;
    loop = region ? region->loop : loop;
    const lw_candidate *candidate = candidate_of(planner, loop, region);
    if (!candidate)
        return NULL;
    lw_size runs = lw_runs_of(planner->costs, loop);
    lw_limits *all = LW_NEW(arena, lw_limits);
    *all = (lw_limits){loop, lw_machine_of(planner->costs), region, runs.value,
                       .basis = lw_host_cost_of(planner->costs, loop)->basis};
    double divisor = fmax(runs.value, 1), bytes = 0;
    const lw_loop_measurement *seen = lw_measurement_of(planner->costs, loop);
    all->measured_seconds = seen ? seen->kernel_seconds / divisor : 0;
    double transfer_seconds = seen && seen->kernel_seconds > 0 ? seen->transfer_seconds
                              : region ? lw_weighing_of(planner, loop)->choice.transfer_seconds
                                       : lw_lone_transfer_seconds(planner, loop, &bytes);
    for (size_t i = 0; i < candidate->costs.count; i++) {
        lw_device_cost cost = candidate->costs.items[i];
        LW_PUSH(arena, all->kernels,
                limits_of_kernel(arena, all->machine, &candidate->region.kernels.items[i], cost,
                                 transfer_seconds / divisor / (double)candidate->costs.count));
        all->operations += cost.operations;
        all->bytes += cost.memory_bytes;
        all->estimated_seconds += cost.seconds;
    }
    return all;
}
