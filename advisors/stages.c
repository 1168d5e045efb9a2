/* The layouts of a nest whose iterations depend on each other, but can run in stages: in waves, or around a
 * pivot. One kernel is launched for each stage. */
#include "advisors/settings/knobs.h"

static const double shortest_axis = 16;

static const lw_stages *stages_of(lw_planner *planner, const lw_loop *root, size_t rank, bool in_waves)
{
    lw_groundwork *ground = planner->ground;
    g_autofree char *key = g_strdup_printf("stages %p %zu %d", (void *)root->recipe, rank, in_waves);
    void *stages = NULL;
    if (!g_hash_table_lookup_extended(ground->rulings, key, NULL, &stages)) {
        stages = (void *)(in_waves ? lw_waves_of(root, rank) : lw_pivots_of(root, rank));
        g_hash_table_insert(ground->rulings, lw_strdup(ground->arena, key), stages);
    }
    return stages;
}

/* Each of the loops has a turn as the first axis. */
static void add_grids(lw_arena *arena, const lw_stages *stages, lw_kernels *kernels)
{
    for (size_t first = stages->rank; first-- > 0;) {
        lw_kernel kernel = {.mapping = LW_MAPPING_GRID, .rank = stages->rank, .stages = stages};
        for (size_t axis = 0; axis < stages->rank; axis++)
            LW_PUSH(arena, kernel.axes[axis], stages->loops[(first + axis) % stages->rank].loop);
        LW_PUSH(arena, *kernels, kernel);
    }
}

static void add_teams(lw_planner *planner, const lw_stages *stages, lw_kernels *kernels)
{
    lw_arena *arena = planner->ground->arena;
    const lw_loop *root = stages->loops[0].loop;
    lw_loop_sets choices = lw_team_choices_beside(arena, planner->costs, root, &stages->row_loops);
    LW_EACH(choice, choices) {
        lw_kernel kernel = {.mapping = LW_MAPPING_TEAMS, .rank = 1, .team_loops = *choice, .stages = stages};
        LW_PUSH(arena, kernel.axes[0], root);
        LW_PUSH(arena, *kernels, kernel);
    }
}

static bool has_condition(const lw_guards *guards, const lw_guard *wanted)
{
    LW_EACH(guard, *guards)
        if (guard->kind == LW_GUARD_CONDITION && (!wanted || g_str_equal(guard->text, wanted->text)))
            return true;
    return false;
}

/* A loop may be independent only by a guard that its pivot is not among its iterations, which seldom holds.
 */
static bool spares_a_guard(const lw_stages *stages, const lw_loop *root)
{
    LW_EACH(guard, root->guards)
        if (guard->kind == LW_GUARD_CONDITION && !has_condition(&stages->guards, guard))
            return true;
    return false;
}

lw_kernels lw_staged_kernels(lw_planner *planner, const lw_loop *root, bool in_waves)
{
    lw_kernels kernels = {0};
    bool is_independent = lw_is_independent(root);
    if (is_independent && (in_waves || !has_condition(&root->guards, NULL)))
        return kernels;
    for (size_t rank = LW_MOST_STAGED_LOOPS; rank > 0; rank--) {
        const lw_stages *stages = stages_of(planner, root, rank, in_waves);
        if (!stages || (is_independent && !spares_a_guard(stages, root)))
            continue;
        add_grids(planner->ground->arena, stages, &kernels);
        if (rank == 1)
            add_teams(planner, stages, &kernels);
        /* Fewer launches win only at sizes at which the host is faster still. */
        if (!in_waves && lw_mean_trips(planner->costs, stages->loops[rank - 1].loop).value >= shortest_axis)
            break;
    }
    return kernels;
}
