#include "arrays/writing.h"

#include "advisors/settings/knobs.h"
#include "advisors/writers/bare/bare.h"
#include "ir/build.h"
#include "ir/print.h"

/* A longer serial loop is worth moving its data to the host. */
static const double most_for_one_thread = 1024;
/* Teams abreast share a block, so fewer would leave most multiprocessors without one. */
static const double least_abreast = 256;

/* ---- The nest's program ---- */

typedef struct {
    const lw_bc_lowered *batch;
    lw_bc_nest *nest;
    GHashTable *counts; /* of the variables with each stem */
    lw_stmts before, after;
} isolation;

static const char *next_name(lw_arena *arena, const isolation *self, const char *stem)
{
    int count = GPOINTER_TO_INT(g_hash_table_lookup(self->counts, stem));
    g_hash_table_insert(self->counts, (void *)stem, GINT_TO_POINTER(count + 1));
    return lw_format(arena, "%s%d", stem, count);
}

static void declare_pointer(lw_arena *arena, isolation *self, lw_var *pointer)
{
    pointer->init = lw_bc_own_memory(arena, pointer->type);
    LW_PUSH(arena, self->before, lw_make_declaration(arena, pointer));
}

/* The store after the loop is what makes a total a result. */
static void declare_total(lw_arena *arena, isolation *self, const lw_var *original, lw_var *total)
{
    lw_var *cell = lw_make_var(arena, next_name(arena, self, "cell"), lw_pointer_to(arena, total->type));
    total->init = lw_copy_expr(&(lw_copier){.arena = arena}, original->init);
    LW_PUSH(arena, self->before, lw_make_declaration(arena, total));
    declare_pointer(arena, self, cell);
    LW_PUSH(arena, self->after,
            lw_make_assignment(arena,
                               lw_make_element(arena, lw_make_value(arena, cell), lw_make_long(arena, 0)),
                               LW_OP_NONE, lw_make_value(arena, total)));
}

static void adapt(lw_copier *copier, const lw_var *original, lw_var *copy, bool is_declared)
{
    lw_arena *arena = copier->arena;
    isolation *self = copier->data;
    const lw_bc_source *known = is_declared ? NULL : g_hash_table_lookup(self->batch->sources, original);
    copy->name = next_name(arena, self, known && known->kind == LW_BC_FROM_ARRAY ? "a" : original->name);
    if (!known)
        return;
    lw_bc_source source = *known;
    source.name = copy->name;
    LW_PUSH(arena, self->nest->sources, source);
    g_hash_table_insert(self->nest->numbers, copy, GSIZE_TO_POINTER(self->nest->sources.count));
    if (copy->type->kind == LW_TYPE_POINTER)
        declare_pointer(arena, self, copy);
    int depth = 0;
    for (const lw_type *row = copy->type->target; row && row->variable_length; row = row->target)
        LW_PUSH(arena, self->nest->sources,
                (lw_bc_source){LW_BC_FROM_STRIDE, source.number, depth++, .name = source.name});
    if (source.kind == LW_BC_FROM_START) {
        source.kind = LW_BC_FROM_CELL;
        LW_PUSH(arena, self->nest->sources, source);
        declare_total(arena, self, original, copy);
    }
}

lw_bc_nest lw_bc_isolate(lw_arena *arena, const lw_bc_lowered *batch, const lw_stmt *loop)
{
    lw_bc_nest nest = {.numbers = lw_pointer_map(arena)};
    isolation self = {batch, &nest, .counts = lw_string_map(arena)};
    nest.loop = lw_copy_stmt(&(lw_copier){.arena = arena, .adapt = adapt, .data = &self}, loop);
    LW_PUSH(arena, self.before, nest.loop);
    LW_EACH(stmt, self.after)
        LW_PUSH(arena, self.before, *stmt);
    nest.program = lw_link_body(arena, "kernel", lw_make_block(arena, self.before));
    return nest;
}

static int number_of(const lw_bc_nest *nest, const lw_var *var)
{
    return (int)GPOINTER_TO_SIZE(g_hash_table_lookup(nest->numbers, var)) - 1;
}

/* The number in the outline of a loop's extent; LW_BC_NONE if it goes over no axis. */
static int extent_of(const lw_bc_nest *nest, const lw_stmt *loop)
{
    int source = number_of(nest, lw_loaded_variable(lw_operand(loop->expr, 1)));
    return source == LW_BC_NO_VARIABLE ? LW_BC_NONE : nest->sources.items[source].number;
}

static bool is_for_scalars(const lw_bc_nest *nest)
{
    return extent_of(nest, nest->loop) == 0;
}

/* A host's kernel is the same at every size but 1. */
const char *lw_bc_describe_nest(lw_arena *arena, const lw_bc_nest *nest, const lw_bc_outline *outline,
                                lw_bc_side side)
{
    g_autoptr(GString) text = g_string_new(is_for_scalars(nest) ? "once " : "");
    lw_dump_program(nest->program, text);
    LW_EACH(source, nest->sources)
        if (source->kind == LW_BC_FROM_EXTENT && side == LW_BC_DEVICE)
            g_string_append_printf(text, " %d", outline->magnitudes[source->number]);
    return lw_strdup(arena, text->str);
}

/* ---- Its kernel ---- */

/* The planner takes the sizes of this batch as it would a profile's. */
static void measure(lw_arena *arena, const lw_bc_nest *nest, const lw_bc_outline *outline,
                    const lw_loop *loop, double runs, lw_measurements *sizes)
{
    int extent = extent_of(nest, loop->stmt);
    if (extent == LW_BC_NONE)
        return;
    double iterations = runs * lw_bc_typical_extent(outline->magnitudes[extent]);
    LW_PUSH(arena, sizes->loops,
            (lw_loop_measurement){loop->id, runs, .iterations = iterations, .host_seconds = 1});
    LW_EACH(child, loop->children)
        measure(arena, nest, outline, *child, iterations, sizes);
}

static lw_bc_layout layout_of(const lw_bare_kernel *bare)
{
    const lw_kernel *plan = bare->plan;
    if (!plan)
        return LW_BC_ON_HOST;
    if (plan->mapping == LW_MAPPING_SINGLE)
        return LW_BC_SINGLE;
    if (plan->mapping == LW_MAPPING_TEAMS)
        return plan->is_abreast ? LW_BC_TEAMS_ABREAST : LW_BC_TEAMS;
    if (plan->has_strips)
        return bare->has_deep_strips ? LW_BC_DEEP_STRIPS : LW_BC_STRIPS;
    return plan->has_thin_warps ? LW_BC_THIN_WARPS : LW_BC_GRID;
}

static lw_bc_kernel *keep(lw_arena *keeper, const lw_bc_nest *nest, const lw_bare_kernel *bare,
                          const char *name)
{
    lw_bc_kernel *kernel = LW_NEW(keeper, lw_bc_kernel);
    *kernel = (lw_bc_kernel){.name = lw_strdup(keeper, name),
                             .text = lw_strdup(keeper, bare->text),
                             .why = lw_strdup(keeper, bare->why),
                             .layout = layout_of(bare),
                             .strip_axis = bare->strip_axis,
                             .takes_points = bare->takes_points,
                             .is_divisible = bare->is_divisible};
    for (size_t axis = 0; axis < LW_MAX_AXES; axis++)
        kernel->trips[axis] =
            number_of(nest, axis == 1 && bare->team_trips ? bare->team_trips : bare->trips[axis]);
    LW_EACH(parameter, bare->parameters) {
        int further = parameter->role == LW_BARE_VALUE ? 0 : 1 + parameter->depth;
        if (parameter->var && number_of(nest, parameter->var) == LW_BC_NO_VARIABLE) {
            lw_bc_fail("cannot-write", "a kernel needs %s, which the batch does not give it",
                       parameter->var->name);
            return NULL;
        }
        kernel->result_count += parameter->role == LW_BARE_RESULT;
        LW_PUSH(keeper, kernel->arguments,
                parameter->var ? number_of(nest, parameter->var) + further : LW_BC_PARTIALS);
    }
    return kernel;
}

lw_bc_kernel *lw_bc_write_kernel(lw_arena *keeper, const lw_bc_nest *nest, const lw_bc_outline *outline,
                                 lw_bc_side side, const char *name)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_program_facts *whole = lw_analyze_program(arena, nest->program);
    const lw_loop_facts *loops = lw_analyze_loops(arena, nest->program, whole, NULL);
    const lw_loop *loop = lw_loop_of(loops, nest->loop);
    lw_plan_options options = {.all = true};
    LW_PUSH(arena, options.chosen, loop);
    double trips = lw_bc_typical_extent(outline->magnitudes[extent_of(nest, nest->loop)]);
    if (side == LW_BC_DEVICE && (lw_is_independent(loop) || trips <= most_for_one_thread)) {
        lw_measurements sizes = {0};
        lw_plan_options for_device = options;
        measure(arena, nest, outline, loop, 1, &sizes);
        for_device.measured = &sizes;
        for_device.settings = lw_bare_settings(arena, loop);
        if (trips < least_abreast)
            LW_PUSH(arena, for_device.settings, (lw_setting){loop, LW_OPTIMISATION_ABREAST, "off"});
        if (!lw_is_independent(loop))
            LW_PUSH(arena, for_device.settings, (lw_setting){loop, LW_KNOB_MAPPING, LW_MAPPING_BY_ONE});
        for_device.refusal = lw_bare_refusal;
        const lw_plan *plan = lw_make_plan(arena, nest->program, whole, loops, &for_device);
        const lw_region *region = lw_decision_on(plan, loop)->region;
        lw_bare_kernel bare = region ? lw_write_bare_cuda(arena, plan, region, name) : (lw_bare_kernel){0};
        if (region && !bare.refusal)
            return keep(keeper, nest, &bare, name);
    }
    options.on_threads = true;
    lw_bare_kernel bare = lw_write_bare_c(arena, lw_make_plan(arena, nest->program, whole, loops, &options),
                                          loop, is_for_scalars(nest), name);
    if (!bare.refusal)
        return keep(keeper, nest, &bare, name);
    lw_bc_fail("cannot-write", "a loop of this batch cannot be written in C: %s", bare.refusal);
    return NULL;
}
