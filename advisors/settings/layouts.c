/* Mappings as text: "grid:j,i", "team:k", "single" and "split". A set of loops goes by the names of its
 * indices, which outlast edits as line numbers would not. Only the sets that the planner itself would weigh
 * are passed on to the dependence analysis; any other is refused here, with what keeps it from being one. */
#include "advisors/methods.h"
#include "advisors/settings/knobs.h"
#include "analyses/loops/nests.h"
#include "ir/print.h"
#include "ir/tree.h"

#include <string.h>

static const char grid_prefix[] = "grid:", team_prefix[] = "team:", split_value[] = "split";

typedef struct {
    const char *name;
    lw_loops loops;
    bool is_weighed;
} named_set;

typedef struct {
    lw_arena *arena;
    GHashTable *taken;
    LW_VEC(named_set) sets; /* from the outermost inwards */
} catalogue;

/* ---- Naming the sets ---- */

static void add_set(catalogue *all, lw_loops loops, bool is_weighed)
{
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    LW_EACH(loop, loops)
        if (g_hash_table_add(seen, (void *)lw_counter_name(*loop)))
            g_string_append_printf(name, "%s%s", name->len ? "+" : "", lw_counter_name(*loop));
    LW_PUSH(all->arena, all->sets,
            (named_set){lw_distinct_name(all->arena, all->taken, lw_strdup(all->arena, name->str)), loops,
                        is_weighed});
}

static void gather_named(lw_arena *arena, const lw_loop *loop, const char *name, lw_loops *found)
{
    LW_EACH(child, loop->children)
        if (g_str_equal(lw_counter_name(*child), name))
            LW_PUSH(arena, *found, *child);
        else
            gather_named(arena, *child, name, found);
}

static void add_other_loops(catalogue *all, const lw_loop *root, const lw_loop *loop)
{
    LW_EACH(child, loop->children) {
        lw_loops namesakes = {0};
        if (!g_hash_table_contains(all->taken, lw_counter_name(*child))) {
            gather_named(all->arena, root, lw_counter_name(*child), &namesakes);
            add_set(all, namesakes, false);
        }
        add_other_loops(all, root, *child);
    }
}

static lw_loops alone(lw_arena *arena, const lw_loop *loop)
{
    lw_loops loops = {0};
    LW_PUSH(arena, loops, loop);
    return loops;
}

static catalogue catalogue_of(lw_arena *arena, lw_planner *planner, const lw_loop *root, lw_mapping mapping)
{
    catalogue all = {.arena = arena, .taken = lw_string_map(arena)};
    lw_loop_sets sets = {0};
    if (mapping == LW_MAPPING_GRID)
        add_set(&all, alone(arena, root), lw_is_independent(root));
    if (root->trips)
        sets = mapping == LW_MAPPING_GRID ? lw_inner_axes(arena, root)
                                          : lw_team_choices(arena, planner->costs, root, true);
    if (mapping == LW_MAPPING_TEAMS)
        lw_add_teams_for_pairs(planner, root, &sets);
    LW_EACH(set, sets)
        add_set(&all, *set, true);
    add_other_loops(&all, root, root);
    return all;
}

static const char *name_of(const catalogue *all, const lw_loops *loops)
{
    LW_EACH(set, all->sets)
        if (lw_same_loops(&set->loops, loops))
            return set->name;
    return lw_counter_name(loops->items[0]);
}

const char *lw_mapping_value(lw_arena *arena, lw_planner *planner, const lw_region *region)
{
    const lw_kernel *kernel = &region->kernels.items[0];
    if (region->kernels.count > 1 || kernel->mapping == LW_MAPPING_SINGLE)
        return region->kernels.count > 1 ? split_value : LW_MAPPING_BY_ONE;
    if (kernel->stages)
        return lw_are_waves(kernel->stages) ? LW_OPTIMISATION_WAVES : LW_OPTIMISATION_PIVOTS;
    catalogue all = catalogue_of(arena, planner, region->loop, kernel->mapping);
    if (kernel->mapping == LW_MAPPING_TEAMS)
        return lw_format(arena, "%s%s", team_prefix, name_of(&all, &kernel->team_loops));
    const char *text = grid_prefix;
    for (size_t axis = 0; axis < kernel->rank; axis++)
        text = lw_format(arena, "%s%s%s", text, axis ? "," : "", name_of(&all, &kernel->axes[axis]));
    return text;
}

lw_strings lw_mapping_values(lw_arena *arena, lw_planner *planner, const lw_loop *loop)
{
    lw_strings values = {0};
    lw_kernels grids = loop->trips ? lw_grids_of(arena, loop) : (lw_kernels){0};
    LW_EACH(kernel, grids)
        LW_PUSH(arena, values,
                lw_mapping_value(arena, planner, &(lw_region){.loop = loop, .kernels = {kernel, 1}}));
    catalogue axes = catalogue_of(arena, planner, loop, LW_MAPPING_GRID);
    LW_EACH(set, axes.sets)
        if (!set->is_weighed)
            LW_PUSH(arena, values, lw_format(arena, "%s%s", grid_prefix, set->name));
    catalogue teams = catalogue_of(arena, planner, loop, LW_MAPPING_TEAMS);
    LW_EACH(set, teams.sets)
        if (set->is_weighed && lw_is_independent(loop))
            LW_PUSH(arena, values, lw_format(arena, "%s%s", team_prefix, set->name));
    static const char *const if_possible[] = {split_value, LW_OPTIMISATION_WAVES, LW_OPTIMISATION_PIVOTS};
    for (size_t i = 0; i < G_N_ELEMENTS(if_possible); i++)
        if (lw_attempt_of(planner, loop, if_possible[i], NULL)->candidate)
            LW_PUSH(arena, values, if_possible[i]);
    LW_PUSH(arena, values, LW_MAPPING_BY_ONE);
    return values;
}

/* ---- Refusals ---- */

static lw_attempt refused(const char *why)
{
    return (lw_attempt){.refusal = why};
}

static lw_attempt refused_by_verdict(lw_arena *arena, const lw_loop *loop, const char *fault)
{
    bool has_reason = loop->verdict >= LW_SERIAL && loop->reasons.count;
    return (lw_attempt){.refusal =
                            lw_format(arena, "The loop at line %u %s. %s", lw_line_of(loop), fault,
                                      has_reason ? loop->reasons.items[0].message
                                                 : "Its number of iterations is not known before it starts."),
                        .witness = has_reason ? loop->reasons.items[0].witness : NULL};
}

static lw_attempt refused_as_dependent(lw_arena *arena, const lw_loop *loop)
{
    return refused_by_verdict(
        arena, loop, loop->verdict == LW_SERIAL ? "must run in order" : "is not known to be independent");
}

static const lw_access *store_outside(const lw_loop *root, const lw_loops *loops)
{
    LW_EACH(access, root->accesses) {
        bool is_within = false;
        LW_EACH(loop, *loops)
            is_within |= lw_stmt_contains((*loop)->stmt, access->stmt);
        if (access->is_write && !is_within)
            return access;
    }
    return NULL;
}

static lw_attempt why_not_axis(lw_arena *arena, const lw_loop *root, const named_set *set)
{
    bool is_uniform = false;
    LW_EACH(loop, set->loops) {
        if (!lw_is_independent(*loop))
            return refused_as_dependent(arena, *loop);
        if (!lw_most_trips(root, *loop, &is_uniform))
            return refused(lw_format(arena,
                                     "The data decide how long the loop at line %u is, so a grid cannot be "
                                     "sized for it; a team can share it.",
                                     lw_line_of(*loop)));
    }
    const lw_access *store = store_outside(root, &set->loops);
    if (!store)
        return refused(lw_format(
            arena,
            "Other loops stand beside those over %s, and every thread along that axis would repeat them.",
            set->name));
    return refused(lw_format(arena,
                             "Line %u writes %s outside the loop over %s, so every thread along that axis "
                             "would write that one element.",
                             store->stmt->origin.range.line, lw_expr_text(arena, store->place), set->name));
}

static lw_attempt why_not_team(lw_arena *arena, const named_set *set)
{
    LW_EACH(loop, set->loops)
        if (!lw_is_independent(*loop))
            return refused_as_dependent(arena, *loop);
    return refused(lw_format(arena,
                             "A team shares the outermost or the innermost loops that it can, and none that "
                             "fills an array of the iteration's own; the loop over %s is not among them.",
                             set->name));
}

static const named_set *find_set(const catalogue *all, const char *name, lw_attempt *failure)
{
    g_autoptr(GString) names = g_string_new(NULL);
    LW_EACH(set, all->sets) {
        if (g_str_equal(set->name, name))
            return set;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", set->name);
    }
    *failure =
        refused(names->len ? lw_format(all->arena, "`%s` names no loop that could serve here; there are: %s.",
                                       name, names->str)
                           : "The loop has no loop within it for a team to share.");
    return NULL;
}

/* ---- Reading a value ---- */

static lw_attempt try_grid(lw_planner *planner, const lw_loop *root, const char *list)
{
    lw_arena *arena = planner->ground->arena;
    catalogue all = catalogue_of(arena, planner, root, LW_MAPPING_GRID);
    g_auto(GStrv) names = g_strsplit(list, ",", 0);
    lw_kernel kernel = {.mapping = LW_MAPPING_GRID};
    if (!names[0] || g_strv_length(names) > LW_MAX_AXES)
        return refused(lw_format(arena, "A grid has from 1 to %d axes.", LW_MAX_AXES));
    for (char **name = names; *name; name++) {
        lw_attempt failure = {0};
        const named_set *set = find_set(&all, *name, &failure);
        if (!set || !set->is_weighed)
            return set ? why_not_axis(arena, root, set) : failure;
        kernel.axes[kernel.rank++] = set->loops;
    }
    if (!lw_axes_are_apart(&kernel))
        return refused("A loop can be on only one axis.");
    return lw_try_kernel(planner, root, kernel);
}

static lw_attempt try_teams(lw_planner *planner, const lw_loop *root, const char *name)
{
    lw_arena *arena = planner->ground->arena;
    if (!lw_is_independent(root))
        return refused_as_dependent(arena, root);
    catalogue all = catalogue_of(arena, planner, root, LW_MAPPING_TEAMS);
    lw_attempt failure = {0};
    const named_set *set = find_set(&all, name, &failure);
    if (!set || !set->is_weighed)
        return set ? why_not_team(arena, set) : failure;
    lw_kernel kernel = {
        .mapping = LW_MAPPING_TEAMS, .rank = 1, .axes = {alone(arena, root)}, .team_loops = set->loops};
    lw_attempt placed = lw_try_kernel(
        planner, root, lw_with_teams_placed(planner, (lw_layout){.loop = root, .whole = root}, kernel));
    return placed.candidate ? placed : lw_try_kernel(planner, root, kernel);
}

lw_attempt lw_try_mapping(lw_planner *planner, const lw_loop *loop, const char *value)
{
    lw_arena *arena = planner->ground->arena;
    if (!loop->trips)
        return refused_by_verdict(arena, loop, "cannot be a kernel");
    if (g_str_has_prefix(value, grid_prefix))
        return try_grid(planner, loop, value + strlen(grid_prefix));
    if (g_str_has_prefix(value, team_prefix))
        return try_teams(planner, loop, value + strlen(team_prefix));
    if (g_str_equal(value, split_value))
        return lw_try_split(planner, loop);
    if (g_str_equal(value, LW_OPTIMISATION_WAVES) || g_str_equal(value, LW_OPTIMISATION_PIVOTS))
        return lw_try_stages(planner, loop, g_str_equal(value, LW_OPTIMISATION_WAVES));
    if (g_str_equal(value, LW_MAPPING_BY_ONE))
        return lw_try_kernel(planner, loop, (lw_kernel){.mapping = LW_MAPPING_SINGLE});
    return refused("A mapping is grid:X[,Y[,Z]] or team:X, with the names of the loops' indices; or single, "
                   "split, waves or pivots.");
}
