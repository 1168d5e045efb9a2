/* From a batch's outline to the kernels that run it, in the order in which the data flow. */
#include "advisors/fusion/fusion.h"
#include "arrays/writing.h"
#include "ir/tree.h"

/* A kernel has 32 KiB for its arguments, and a task needs at most 36 words of them. */
enum { MOST_TASKS_IN_KERNEL = 110 };

typedef struct {
    lw_bc_engine *engine;
    const lw_bc_outline *outline;
    lw_arena *scratch;
    lw_bc_lowered lowered;
    lw_bc_recipe *recipe;
    lw_bc_kernels fresh; /* that are still to be compiled */
} cooking;

static const lw_bc_source *source_of(const cooking *c, const lw_var *var)
{
    return g_hash_table_lookup(c->lowered.sources, var);
}

static double trips_of(const lw_expr *bound, void *data)
{
    const cooking *c = data;
    const lw_bc_source *extent = source_of(c, lw_loaded_variable(bound));
    return extent ? lw_bc_typical_extent(c->outline->magnitudes[extent->number]) : 1;
}

static lw_bc_kernel *kernel_for(cooking *c, const lw_bc_nest *nest, lw_bc_side side)
{
    lw_bc_library *library = &c->engine->library;
    const char *name =
        lw_bc_name_record(c->scratch, library, side, lw_bc_describe_nest(c->scratch, nest, c->outline, side));
    LW_EACH(kernel, c->fresh)
        if (g_str_equal((*kernel)->name, name))
            return *kernel;
    lw_bc_kernel *kernel = lw_bc_find_kernel(library, name);
    if (!kernel && (kernel = lw_bc_write_kernel(library->arena, nest, c->outline, side, name)))
        LW_PUSH(c->scratch, c->fresh, kernel);
    return kernel;
}

static void note_accesses(const cooking *c, const lw_bc_step *step, lw_bc_source *array)
{
    LW_EACH(number, step->tasks) {
        const lw_bc_task_outline *task = &c->outline->tasks[*number];
        for (int slot = 0; slot < task->count; slot++) {
            array->is_written |= task->uses[slot].array == array->number && slot == 0;
            array->is_read |=
                task->uses[slot].array == array->number && (slot > 0 || lw_bc_scatters(task->op));
        }
    }
}

static bool add_step(cooking *c, const lw_fused *fused, size_t rival)
{
    lw_arena *arena = c->recipe->arena;
    lw_bc_step step = {.rival = rival,
                       .why_apart = fused->why_apart ? lw_strdup(arena, fused->why_apart) : NULL};
    lw_bc_side side = c->outline->side;
    LW_EACH(part, fused->parts) {
        int number = GPOINTER_TO_INT(g_hash_table_lookup(c->lowered.tasks, *part));
        LW_PUSH(arena, step.tasks, number);
        side = c->outline->tasks[number].is_huge ? LW_BC_HOST : side;
    }
    lw_bc_nest nest = lw_bc_isolate(c->scratch, &c->lowered, fused->stmt);
    LW_EACH(source, nest.sources) {
        source->name = lw_strdup(arena, source->name);
        if (source->kind == LW_BC_FROM_ARRAY)
            note_accesses(c, &step, source);
        LW_PUSH(arena, step.sources, *source);
    }
    step.kernel = kernel_for(c, &nest, side);
    LW_PUSH(arena, c->recipe->steps, step);
    return step.kernel != NULL;
}

static void find_last_uses(const cooking *c)
{
    bool *is_used_later = LW_NEW_ARRAY(c->scratch, bool, c->outline->array_count);
    for (size_t i = c->recipe->steps.count; i-- > 0;) {
        lw_bc_step *step = &c->recipe->steps.items[i];
        LW_EACH(source, step->sources) {
            int base =
                source->kind == LW_BC_FROM_ARRAY ? c->outline->arrays[source->number].base : LW_BC_NONE;
            if (base != LW_BC_NONE && !is_used_later[base]) {
                LW_PUSH(c->recipe->arena, step->last_uses, base);
                is_used_later[base] = true;
            }
        }
    }
}

/* The statements between the loops only store totals, which each kernel does for itself. */
bool lw_bc_make_recipe(lw_bc_engine *engine, const lw_bc_outline *outline, lw_bc_recipe *recipe)
{
    g_autoptr(lw_arena) scratch = lw_arena_new();
    cooking *c = &(cooking){engine, outline, scratch, .recipe = recipe};
    c->lowered = lw_bc_lower(c->scratch, c->outline);
    lw_program_facts *whole = lw_analyze_program(c->scratch, c->lowered.program);
    lw_fusion_options options = {c->lowered.temporaries, c->lowered.serial, MOST_TASKS_IN_KERNEL, trips_of,
                                 c};
    lw_fusion fusion = lw_fuse(c->scratch, whole, &c->lowered.statements, &options);
    size_t *steps = LW_NEW_ARRAY(c->scratch, size_t, fusion.count);
    for (size_t i = 0; i < fusion.count; i++) {
        const lw_fused *fused = &fusion.items[i];
        steps[i] = c->recipe->steps.count;
        if (lw_is_loop(fused->stmt) && !add_step(c, fused, steps[fused->rival]))
            return false;
    }
    c->recipe->cell_bytes = c->lowered.cell_bytes;
    find_last_uses(c);
    return lw_bc_add_kernels(&c->engine->library, &c->fresh, &c->engine->counters.compilations);
}
