#include "advisors/writers/cuda/kernel.h"

#include "advisors/estimates.h"
#include "advisors/foresight.h"
#include "advisors/writers/cuda/methods.h"
#include "advisors/writers/cuda/products.h"
#include "analyses/loops/nests.h"

#include <inttypes.h>
#include <string.h>

/* ---- Parameters ---- */

bool lw_cu_is_enclosed(const lw_loop *loop, const lw_var *var)
{
    return var->function && var->storage != LW_STORAGE_GLOBAL &&
           (var->function != loop->stmt->function ||
            (var->declaration && var->declaration->id >= loop->stmt->id));
}

static bool is_hidden(const lw_stmt *loop, const lw_var *var)
{
    if (lw_any_in_stmt(loop, lw_cu_is_variable, var))
        return false;
    const lw_var *local = lw_local_named(loop, var->name);
    if (local || var->function)
        return local != var;
    const lw_range *defined = &var->origin.range, *used = &loop->function->origin.range;
    return var->unit != loop->function->unit || defined->file != used->file || defined->begin > used->begin;
}

static bool is_result(const lw_region *region, const lw_var *var)
{
    const lw_scalar *scalar = lw_find_scalar(region->loop, var);
    bool found = scalar && scalar->live_out;
    LW_EACH(kernel, region->kernels) {
        scalar = lw_find_scalar(kernel->loop, var);
        found |= scalar && scalar->live_out;
    }
    return found;
}

static bool is_address_of(const lw_expr *expr, const void *var)
{
    return expr->kind == LW_EXPR_ADDRESS && lw_cu_is_variable(expr->operands.items[0], var);
}

/* A guard that a pointer does not point at a variable needs the variable itself, not a copy. */
bool lw_cu_is_in_memory(const lw_cu_launcher *launcher, const lw_var *var)
{
    LW_EACH(guard, launcher->guards)
        if (guard->condition && lw_any_in_expr(guard->condition, is_address_of, var))
            return true;
    return !lw_is_scalar(var->type) || lw_cu_array_of(launcher->region->loop, var, true);
}

static const char *c_type_of(lw_cu_source *source, const lw_cu_argument *argument)
{
    if (argument->is_result)
        return "void *";
    if (argument->by_address || argument->var->type->kind == LW_TYPE_POINTER)
        return "const void *";
    return argument->var->type->kind == LW_TYPE_BOOL ? "_Bool" : lw_cu_type(source, argument->var->type);
}

/* See lw_cu_function_address. */
static lw_cu_binding import_function(lw_cu_printer *printer, const lw_var *var)
{
    lw_cu_launcher *launcher = printer->owner;
    const char *name = lw_cu_outer_name(printer, var->name);
    LW_PUSH(printer->arena, launcher->parameters, lw_format(printer->arena, "const void *%s", name));
    LW_PUSH(printer->arena, launcher->arguments,
            (lw_cu_argument){.var = var, .type = "const void *", .is_hidden = true});
    return (lw_cu_binding){.name = lw_format(printer->arena, "(unsigned long)%s", name)};
}

static lw_cu_binding import_variable(lw_cu_printer *printer, const lw_var *var)
{
    lw_cu_launcher *launcher = printer->owner;
    const lw_region *region = launcher->region;
    lw_cu_binding binding = {.name = "0"};
    if (var->id > printer->source->plan->program->var_count)
        return import_function(printer, var);
    if (!var->id || lw_cu_is_enclosed(region->loop, var)) {
        if (!var->id || !lw_cu_define_constant(printer, var, &binding))
            lw_cu_refuse(
                printer->source,
                "it needs %s, which cannot be reached from before the loop; declare that at file scope",
                var->name);
        return binding;
    }
    lw_cu_argument argument = {
        .var = var, .is_result = is_result(region, var), .is_hidden = is_hidden(region->loop->stmt, var)};
    if (argument.is_hidden && var->function)
        lw_cu_refuse(printer->source,
                     "it depends on a %s that another of that name hides; rename one of them", var->name);
    if (argument.is_hidden && !var->unit)
        lw_cu_refuse(printer->source,
                     "it uses %s, which none of the given files defines; add the file that does", var->name);
    argument.by_address = argument.is_result || argument.is_hidden || lw_cu_is_in_memory(launcher, var);
    argument.type = c_type_of(printer->source, &argument);
    binding =
        (lw_cu_binding){.name = lw_cu_outer_name(printer, var->name), .is_indirect = argument.by_address};
    const lw_type *type = binding.is_indirect ? lw_cu_indirect_type(printer->arena, var) : var->type;
    LW_PUSH(printer->arena, launcher->parameters, lw_cu_declaration(printer->source, type, binding.name));
    LW_PUSH(printer->arena, launcher->arguments, argument);
    return binding;
}

/* Only sizeof knows the length that a declaration saw, for its variables may have changed since. */
static const char *import_length(lw_cu_printer *printer, const lw_type *array)
{
    lw_cu_launcher *launcher = printer->owner;
    for (size_t i = 0; i < launcher->arguments.count; i++) {
        const lw_var *var = launcher->arguments.items[i].var;
        int depth = 0;
        const lw_type *type = var->type;
        for (; type->target && type->variable_length != array->variable_length; type = type->target)
            depth++;
        if (!type->variable_length)
            continue;
        const char *noun = !depth ? "length" : lw_cu_is_variable_array(type->target) ? "plane" : "row";
        const char *name = lw_cu_outer_name(printer, lw_format(printer->arena, "%s_%s", var->name, noun));
        LW_PUSH(printer->arena, launcher->parameters, lw_format(printer->arena, "long %s", name));
        LW_PUSH(printer->arena, launcher->arguments,
                (lw_cu_argument){.var = var, .type = "long", .length_depth = depth, .array = type});
        return name;
    }
    return NULL;
}

/* ---- The function ---- */

static void write_finals(lw_cu_launcher *launcher)
{
    lw_cu_printer *printer = launcher->printer;
    LW_EACH(each, launcher->region->loop->scalars) {
        const lw_scalar *scalar = *each;
        if (scalar->role != LW_SCALAR_INDUCTION || !scalar->live_out)
            continue;
        printer->cause = lw_cu_mark(
            printer, LW_REASON_LAST_VALUE,
            "%s is read after the loop, so it gets the value that the loop would have left.", scalar->name);
        const char *address = lw_cu_address_of(printer, scalar->place).text;
        lw_cu_line(printer, "lw_final(run, %s, %s, %s);",
                   lw_cu_quote(printer->arena, scalar->name, strlen(scalar->name)), address,
                   lw_cu_expr(printer, scalar->final, LW_CU_ASSIGNMENT));
    }
}

static void write_foresight(lw_cu_launcher *launcher)
{
    lw_arena *arena = launcher->printer->arena;
    lw_foresight ahead = lw_foresight_of(arena, launcher->printer->source->plan, launcher->region);
    const char *basis = ahead.is_complete ? "LW_RUNS_IN_ALL" : "LW_RUNS_AT_LEAST", *outermost = "LW_NO_LOOP";
    lw_strings factors = {0};
    if (!ahead.loops.count && !ahead.is_complete)
        return;
    if (ahead.calls > 1 || !ahead.loops.count)
        LW_PUSH(arena, factors, lw_format(arena, "%.0f", ahead.calls));
    LW_EACH(each, ahead.loops) {
        outermost = each->trips ? lw_format(arena, "%u", each->loop->stmt->id) : "LW_NO_LOOP";
        basis = each->profiled_trips > 0 ? "LW_RUNS_AS_PROFILED" : basis;
        LW_PUSH(arena, factors,
                !each->trips ? lw_format(arena, "%.0f.0", each->profiled_trips)
                : each->profiled_trips > 0
                    ? lw_format(arena, "lw_trips_up_to(%s, %.0f.0)", outermost, each->profiled_trips)
                    : lw_format(arena, "lw_trips_of(%s)", outermost));
    }
    lw_cu_line(launcher->printer, "lw_expect_runs(run, %s, %s, %s);", lw_join(arena, &factors, " * "),
               outermost, basis);
}

/* How many threads one iteration keeps busy. A loop whose length the data decide is mostly a short row. */
static const char *threads_an_iteration(const lw_kernel *kernel)
{
    if (kernel->mapping != LW_MAPPING_TEAMS)
        return "1.0";
    bool is_uniform = false;
    LW_EACH(inner, kernel->team_loops)
        if (kernel->stages || lw_most_trips(kernel->loop, *inner, &is_uniform))
            return "32.0";
    return "4.0";
}

/* Comes before the arrays, so that a loop which is too small to pay costs little each time that it is
 * reached. */
static void write_expectation(lw_cu_launcher *launcher)
{
    lw_cu_printer *printer = launcher->printer;
    const lw_kernel *kernel = &launcher->region->kernels.items[0];
    printer->cause = lw_cu_mark(
        printer, LW_CAUSE_SIZE_TEST,
        "This estimates the loop's time on the CPU, and leaves it there if the GPU would not win.");
    lw_strings factors = {0};
    LW_PUSH(printer->arena, factors, threads_an_iteration(kernel));
    for (size_t axis = 0; kernel->mapping != LW_MAPPING_SINGLE && axis < kernel->rank; axis++)
        if (kernel->extents[axis])
            LW_PUSH(printer->arena, factors, lw_cu_expr(printer, kernel->extents[axis], LW_CU_PREFIX));
    const char *launches = kernel->stages ? lw_cu_expr(printer, kernel->stages->count, LW_CU_ASSIGNMENT)
                                          : lw_format(printer->arena, "%zu", launcher->region->kernels.count);
    lw_cu_line(printer, "lw_expect(run, %s, %s, %s);",
               lw_cu_expr(printer, launcher->region->host_seconds, LW_CU_ASSIGNMENT),
               lw_join(printer->arena, &factors, " * "), launches);
    write_foresight(launcher);
    launcher->tiny_estimate = lw_cu_tiny_estimate(launcher);
    if (launcher->tiny_estimate)
        lw_cu_line(printer, "lw_allow_passes(run, &%s_passes);", launcher->name);
    lw_cu_line(printer, "if (lw_leaves_early(run))");
    lw_cu_line(printer, "    return 0;");
}

/* Kernels run one after another, so two of them cannot both build up one result. */
static void check_results_apart(lw_cu_source *source, const lw_cu_kernel *first, const lw_cu_kernel *second)
{
    LW_EACH(a, first->results)
        LW_EACH(b, second->results)
            if (lw_same_expr(a->scalar->place, b->scalar->place))
                lw_cu_refuse(source, "both parts of the split loop set %s; give each its own variable",
                             a->scalar->name);
}

/* The array from which the team's loop takes its bounds. */
static const char *limits_of_rows(const lw_cu_kernel *kernel)
{
    const lw_stmt *row = kernel->plan->team_loops.items[0]->stmt;
    LW_EACH(access, kernel->loop->accesses) {
        lw_stride stride = lw_stride_along(kernel->loop, access, kernel->loop);
        if (!access->array->is_written && lw_is_integer(access->place->type) &&
            stride.kind == LW_STRIDE_CONSTANT && stride.bytes == access->place->type->size &&
            access->stmt->id < row->body->id && g_hash_table_contains(kernel->on_device, access->array))
            return lw_cu_data_of(kernel, access->array);
    }
    return "nullptr";
}

static void narrow_teams(const lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->launcher->printer;
    const lw_access *entries = kernel->plan->row_entries;
    if (!entries)
        return;
    lw_stride stride = lw_stride_along(kernel->loop, entries, kernel->plan->team_loops.items[0]);
    lw_cu_line(printer, "%slw_narrow_teams(&%s, %s, %s, %" PRId64 ", %s);",
               lw_cu_mark(printer, LW_OPTIMISATION_NARROW,
                          "This fits the teams to the lengths of the rows in %s.", entries->array->name),
               kernel->geometry, kernel->launcher->trips, lw_cu_data_of(kernel, entries->array),
               ABS(stride.bytes), limits_of_rows(kernel));
}

static void write_launch(const lw_cu_kernel *kernel, const char *where)
{
    lw_cu_printer *printer = kernel->launcher->printer;
    narrow_teams(kernel);
    const char *geometry = kernel->plan->stages   ? lw_cu_open_stages(kernel)
                           : kernel->context.turn ? lw_cu_open_colours(kernel)
                           : kernel->box          ? lw_cu_open_boxes(kernel)
                                                  : kernel->geometry;
    printer->cause =
        lw_cu_mark(printer, LW_CAUSE_LAUNCH, "This starts the kernel, and does not wait for it.");
    lw_cu_start_product(kernel, where);
    lw_cu_start_pairs(kernel, where);
    lw_cu_find_room_for_bins(kernel);
    lw_cu_offer_sweep(kernel, where);
    lw_cu_line(printer, "LW_LAUNCH(run, %s, %s, %s, %s);", where, lw_cu_qualified(printer, kernel->name),
               geometry, lw_join(printer->arena, &kernel->arguments, ", "));
    lw_cu_end_pairs(kernel);
    if (kernel->plan->stages || kernel->context.turn || kernel->box)
        lw_cu_line(printer, "}");
}

/* The original loop also runs when the guards against overlap fail, or have not been tested. */
static bool may_change(const lw_cu_launcher *launcher, const lw_expr *condition)
{
    lw_program_facts *whole = launcher->printer->source->plan->whole;
    return lw_objects_may_overlap(lw_effects_of_expr(whole, condition)->reads,
                                  lw_effects_of_stmt(whole, launcher->region->loop->stmt)->writes);
}

static void write_body(lw_cu_launcher *launcher, const char *stem)
{
    lw_cu_printer *printer = launcher->printer;
    lw_arena *arena = printer->arena;
    const lw_region *region = launcher->region;
    const char *where = lw_cu_quote(arena, launcher->where, strlen(launcher->where));
    lw_cu_line(printer, "static lw_site site = {%s};", where);
    lw_cu_line(printer, "lw_run *run = lw_begin(&site);");
    launcher->trips = lw_cu_evaluate(launcher, "trips", region->loop->trips);
    lw_cu_line(printer, "lw_trips(run, %s);", launcher->trips);
    LW_EACH(guard, region->guards)
        if (guard->hides_code && may_change(launcher, guard->condition))
            lw_cu_line(printer, "lw_reaches_further(run, true);");
        else if (guard->hides_code)
            lw_cu_line(printer, "lw_reaches_further(run, !%s);",
                       lw_cu_expr(printer, guard->condition, LW_CU_PREFIX));
    if (region->host_seconds)
        write_expectation(launcher);

    LW_VEC(const lw_cu_kernel *) kernels = {0};
    LW_EACH(plan, region->kernels) {
        const lw_cu_kernel *kernel = lw_cu_write_kernel(launcher, plan, stem);
        LW_EACH(earlier, kernels)
            check_results_apart(printer->source, *earlier, kernel);
        LW_PUSH(arena, kernels, kernel);
    }
    lw_cu_write_guards(launcher);
    write_finals(launcher);
    LW_EACH(kernel, kernels)
        lw_cu_offer_trial(*kernel);
    printer->cause =
        lw_cu_mark(printer, LW_CAUSE_FALL_BACK,
                   "If a guard fails, the GPU would not pay or there is none, the original loop runs.");
    lw_cu_line(printer, "if (!lw_ready(run))");
    lw_cu_line(printer, "    return 0;");
    LW_EACH(kernel, kernels)
        write_launch(*kernel, where);
    printer->cause =
        lw_cu_mark(printer, LW_CAUSE_RESIDENCY,
                   "This fetches the scalar results, and notes which arrays are now newer on the device.");
    lw_cu_line(printer, "return lw_end(run);");
}

lw_cu_launcher *lw_cu_new_launcher(lw_cu_source *source, const lw_region *region, const char *name,
                                   const lw_residency *residency)
{
    static const lw_cu_dialect dialect = {
        .import = import_variable, .import_length = import_length, .expr = lw_cu_print_entry};
    lw_arena *arena = source->arena;
    source->loop = region->loop;
    lw_cu_launcher *launcher = LW_NEW(arena, lw_cu_launcher);
    lw_cu_printer *printer = lw_cu_new_printer(source, &dialect, launcher);
    *launcher = (lw_cu_launcher){
        .name = lw_format(arena, "lw_%s", name),
        .where = lw_site_of(arena, region->loop),
        .region = region,
        .residency = residency,
        .printer = printer,
        .data = lw_pointer_map(arena),
        .gathers = lw_pointer_map(arena),
    };
    LW_EACH(guard, region->guards)
        LW_PUSH(arena, launcher->guards, *guard);
    LW_EACH(guard, region->assumed)
        LW_PUSH(arena, launcher->guards, *guard);
    printer->line = region->loop->stmt->origin.range.line;
    lw_cu_outer_name(printer, "run");
    lw_cu_outer_name(printer, "site");
    return launcher;
}

const lw_cu_launcher *lw_cu_write_region(lw_cu_source *source, const lw_region *region, const char *name,
                                         const lw_residency *residency)
{
    lw_arena *arena = source->arena;
    lw_cu_launcher *launcher = lw_cu_new_launcher(source, region, name, residency);
    lw_cu_printer *printer = launcher->printer;
    const char *frame =
        lw_cu_mark(printer, LW_DECISION_ON_GPU, "The host calls this launcher in place of the loop at %s.",
                   launcher->where);
    printer->cause = frame;
    write_body(launcher, name);

    g_string_append(source->code, frame);
    if (launcher->tiny_estimate)
        g_string_append_printf(source->code, "extern \"C\" lw_tiny_passes %s_passes;\n\n", launcher->name);
    lw_append_comment(source->code, 0,
                      lw_format(arena,
                                "Called in place of the loop at %s. Returns 0 if the original is to run.",
                                launcher->where));
    lw_cu_append_line(source->code, 0,
                      lw_format(arena, "extern \"C\" int %s(%s)", launcher->name,
                                lw_join(arena, &launcher->parameters, ", ")));
    g_string_append_printf(source->code, "{\n%s%s%s}\n\n", printer->prologue->str, printer->out->str, frame);
    return launcher;
}
