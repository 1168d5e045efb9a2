/* The kernel is the one that a port would have. What it adds to its launcher is dropped. */
#include "advisors/writers/bare/bare.h"

#include "advisors/writers/cuda/kernel.h"
#include "analyses/loops/nests.h"

#include <string.h>

/* These need work of the launcher's own, before or between launches. */
static const char *const needing_launcher[] = {
    LW_OPTIMISATION_WAVES,      LW_OPTIMISATION_PIVOTS,       LW_OPTIMISATION_PRODUCT,
    LW_OPTIMISATION_FISSION,    LW_OPTIMISATION_NEIGHBOURS,   LW_OPTIMISATION_GATHER,
    LW_OPTIMISATION_PAIR_TILES, LW_OPTIMISATION_INVERSE_ROOT, LW_OPTIMISATION_COLOURING,
    LW_OPTIMISATION_BINS,       LW_OPTIMISATION_TIME_BLOCKS,  LW_OPTIMISATION_NARROW,
    LW_OPTIMISATION_TURNING,
};

lw_settings lw_bare_settings(lw_arena *arena, const lw_loop *loop)
{
    lw_settings settings = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(needing_launcher); i++)
        LW_PUSH(arena, settings, (lw_setting){loop, needing_launcher[i], "off"});
    return settings;
}

lw_bare_parameter lw_bare_stride(const lw_loop *loop, const lw_expr *length)
{
    LW_EACH(array, loop->arrays) {
        const lw_var *pointer = (*array)->root;
        int depth = 0;
        for (const lw_type *type = pointer ? pointer->type->target : NULL; type; type = type->target, depth++)
            if (type->variable_length == length)
                return (lw_bare_parameter){LW_BARE_STRIDE, pointer, depth};
    }
    return (lw_bare_parameter){0};
}

static const lw_var *variable_in(const lw_expr *expr)
{
    return expr ? lw_loaded_variable(lw_skip_casts(expr)) : NULL;
}

/* The key under which a table holds the name, or a binding to it. */
static const void *key_for(GHashTable *table, const char *name, bool holds_bindings)
{
    GHashTableIter each;
    void *key = NULL, *value = NULL;
    for (g_hash_table_iter_init(&each, table); g_hash_table_iter_next(&each, &key, &value);)
        if (g_str_equal(holds_bindings ? ((const lw_cu_binding *)value)->name : value, name))
            return key;
    return NULL;
}

/* Its variable is null if the parameter stands for nothing that the caller has. */
static lw_bare_parameter meaning_of(const lw_cu_kernel *kernel, const char *name)
{
    for (size_t axis = 0; axis < kernel->plan->rank; axis++)
        if (name == kernel->axes[axis].extent)
            return (lw_bare_parameter){LW_BARE_VALUE, .var = variable_in(kernel->plan->extents[axis])};
    LW_EACH(result, kernel->results)
        if (name == result->cell)
            return (lw_bare_parameter){LW_BARE_RESULT, .var = result->scalar->var};
    const lw_expr *length = key_for(kernel->printer->lengths, name, false);
    if (length)
        return lw_bare_stride(kernel->loop, length);
    const lw_var *var = key_for(kernel->starts, name, false);
    return (lw_bare_parameter){LW_BARE_VALUE,
                               .var = var ? var : key_for(kernel->printer->bindings, name, true)};
}

static void describe(const lw_cu_kernel *kernel, lw_bare_kernel *bare)
{
    const lw_kernel *plan = kernel->plan;
    lw_cu_source *source = kernel->printer->source;
    for (size_t i = 0; i < kernel->parameters.count; i++) {
        lw_bare_parameter parameter = meaning_of(kernel, kernel->parameter_names.items[i]);
        if (g_str_has_prefix(kernel->parameters.items[i], "lw_partials "))
            parameter = (lw_bare_parameter){.role = LW_BARE_PARTIALS};
        else if (!parameter.var)
            lw_cu_refuse(source, "only a launcher could work out %s", kernel->parameter_names.items[i]);
        LW_PUSH(source->arena, bare->parameters, parameter);
    }
    bool is_known = true, is_uniform = false;
    for (size_t axis = 0; plan->mapping != LW_MAPPING_SINGLE && axis < plan->rank; axis++)
        is_known &= (bare->trips[axis] = variable_in(plan->extents[axis])) != NULL;
    if (plan->team_loops.count)
        bare->team_trips = variable_in(lw_most_trips(plan->loop, plan->team_loops.items[0], &is_uniform));
    if (!is_known || kernel->lead || (plan->team_loops.count && !bare->team_trips))
        lw_cu_refuse(source, "only a launcher could work out its grid");
    bare->takes_points = kernel->takes_points;
    bare->strip_axis = (int)lw_cu_strip_axis(plan);
    bare->has_deep_strips = lw_cu_has_deep_strips(kernel);
}

lw_bare_kernel lw_write_bare_cuda(lw_arena *arena, const lw_plan *plan, const lw_region *region,
                                  const char *name)
{
    const lw_kernel *only = &region->kernels.items[0];
    if (region->kernels.count > 1 || region->guards.count || only->stages || only->method)
        return (lw_bare_kernel){.refusal =
                                    "it would need a launcher, for its guards or its several launches"};
    LW_EACH(array, region->loop->arrays)
        if ((*array)->role == LW_ARRAY_SCRATCH)
            return (lw_bare_kernel){.refusal = "it would need a launcher, for its work arrays"};
    lw_cu_source *source = lw_cu_new_source(arena, plan, name);
    lw_cu_launcher *launcher = lw_cu_new_launcher(source, region, name, NULL);
    launcher->trips = "trips";
    const lw_cu_kernel *kernel = lw_cu_write_kernel(launcher, only, name);
    lw_bare_kernel bare = {.plan = only, .why = only->why};
    describe(kernel, &bare);
    bare.refusal = source->refusal;
    bare.text =
        lw_format(arena, "%sextern \"C\" %s", source->types->str, strstr(source->code->str, "__global__"));
    return bare;
}

const char *lw_bare_refusal(lw_arena *arena, const lw_plan *plan, const lw_region *region)
{
    g_autoptr(lw_arena) trial = lw_arena_new();
    const char *why = lw_write_bare_cuda(trial, plan, region, "trial").refusal;
    return why ? lw_strdup(arena, why) : NULL;
}
