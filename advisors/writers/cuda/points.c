/* The frame of a grid that has a thread for every point, or for every strip of points; see lw_points.cuh. A
 * kernel with no loop over its coordinates needs fewer registers and far less arithmetic for each address. */
#include "advisors/writers/cuda/language.h"

#include "advisors/wording.h"
#include "analyses/loops/reuse.h"
#include "analyses/pairs/pairs.h"

/* The widest rim of a stencil that is worth idle threads. */
enum { MOST_LEAD = 4, MOST_START = 1000 };
enum { MOST_ACCESSES_IN_LIGHT_BODY = 12 };

static bool find_large_local(const lw_stmt *stmt, void *found)
{
    LW_EACH(var, stmt->vars)
        *(bool *)found |= lw_is_automatic(*var) && !lw_cu_fits_in_thread(*var);
    return true;
}

/* Work space is laid out for a limited number of threads, and results are gathered from as few. An alarm
 * must be raised even where an inner loop has no iterations. */
static bool can_take_points(const lw_cu_kernel *kernel)
{
    const lw_kernel *plan = kernel->plan;
    bool needs_more = kernel->printer->source->language || plan->method || plan->stages || plan->turning ||
                      plan->has_bins || kernel->setup.count || kernel->context.alarm ||
                      kernel->loop->blocks.count;
    for (size_t axis = 0; axis < plan->rank; axis++)
        needs_more |= (int)axis == kernel->root_axis ? kernel->axes[axis].done != NULL : !plan->extents[axis];
    LW_EACH(array, kernel->loop->arrays)
        needs_more |= lw_cu_is_private(kernel, *array) &&
                      !g_hash_table_contains(kernel->printer->bindings, (*array)->root);
    lw_walk_stmt(kernel->loop->stmt, &(lw_visitor){.stmt = find_large_local, .data = &needs_more});
    return !needs_more;
}

/* A block's warps lie along y and share those rows in the cache already, so strips gain most along z. */
size_t lw_cu_strip_axis(const lw_kernel *plan)
{
    if (plan->rank == 3 && lw_share_of_loads_reused(plan->loop, plan->axes[2].items[0]) > 0)
        return 2;
    return plan->rank > 1;
}

static bool is_library_call(const lw_expr *expr, G_GNUC_UNUSED const void *data)
{
    return expr->kind == LW_EXPR_CALL && !(lw_direct_callee(expr) && lw_direct_callee(expr)->body);
}

bool lw_cu_has_light_body(const lw_loop *loop)
{
    LW_EACH(callee, loop->callees)
        if (lw_any_in_stmt((*callee)->body, is_library_call, NULL))
            return false;
    return lw_count_varying_accesses(loop) <= MOST_ACCESSES_IN_LIGHT_BODY &&
           !lw_any_in_stmt(loop->stmt, is_library_call, NULL);
}

bool lw_cu_has_deep_strips(const lw_cu_kernel *kernel)
{
    return kernel->takes_points && lw_cu_strip_axis(kernel->plan) == 2 && lw_cu_has_light_body(kernel->loop);
}

/* Where a loop's index starts, if that is a small constant and it counts up by one; otherwise -1. */
static int start_of(lw_arena *arena, const lw_loop *loop)
{
    if (!loop->index || !lw_is_integer(loop->index->value->type) ||
        lw_slope_of(loop->index->value, loop->counter) != 1)
        return -1;
    const lw_expr *first = lw_first_index(arena, loop);
    return first->kind == LW_EXPR_INT && first->integer >= 0 && first->integer <= MOST_START
               ? (int)first->integer
               : -1;
}

/* If the loop along x starts just after a row does, so many threads before it stand idle. Each warp then
 * stores whole lines of memory. */
static int lead_of(const lw_cu_kernel *kernel)
{
    int start = start_of(kernel->printer->arena, kernel->plan->axes[0].items[0]);
    bool is_spread = (kernel->plan->has_strips && kernel->plan->rank == 1) || kernel->plan->has_thin_warps;
    return start > 0 && start <= MOST_LEAD && !is_spread ? start : 0;
}

/* Closed forms are written for a long. One that only adds a constant cannot overflow an int either, and the
 * compiler then sees that one row loads what the next needs. */
static const char *type_of_coordinate(const lw_cu_kernel *kernel, size_t axis)
{
    bool is_plain = kernel->plan->rank > 1;
    LW_EACH(loop, kernel->plan->axes[axis]) {
        is_plain = is_plain && start_of(kernel->printer->arena, *loop) >= 0;
        LW_EACH(scalar, (*loop)->scalars)
            is_plain = is_plain && ((*scalar)->role != LW_SCALAR_INDUCTION || *scalar == (*loop)->index);
    }
    return is_plain ? "int" : "long";
}

void lw_cu_prepare_points(lw_cu_kernel *kernel)
{
    kernel->takes_points = can_take_points(kernel);
    kernel->lead = kernel->takes_points ? lead_of(kernel) : 0;
    if (kernel->plan->has_strips && !kernel->takes_points && !kernel->printer->source->language)
        lw_cu_refuse(kernel->printer->source, "its grid cannot have a thread for every strip");
    for (size_t axis = 0; kernel->takes_points && axis < kernel->plan->rank; axis++)
        for (size_t k = 0; k < kernel->parameters.count; k++)
            if (kernel->parameter_names.items[k] == kernel->axes[axis].first)
                kernel->parameters.items[k] =
                    lw_format(kernel->printer->arena, "%s %s", type_of_coordinate(kernel, axis),
                              kernel->axes[axis].first);
}

static const char *coordinate_of(const lw_cu_kernel *kernel, size_t axis)
{
    return lw_format(kernel->printer->arena, "lw_%s_%c()", kernel->plan->rank == 1 ? "first" : "point",
                     "xyz"[axis]);
}

static void open_point(lw_cu_kernel *kernel, size_t but)
{
    lw_cu_printer *printer = kernel->printer;
    lw_strings tests = {0};
    for (size_t axis = kernel->plan->rank; axis-- > 0;) {
        if (axis == but)
            continue;
        const char *number = kernel->axes[axis].coordinate, *place = coordinate_of(kernel, axis);
        const char *type = type_of_coordinate(kernel, axis);
        printer->cause = lw_cu_mark(printer, LW_SETTING_MAPPING,
                                    "Each thread takes the value of %s that its place in the grid picks.",
                                    lw_counter_name(kernel->plan->axes[axis].items[0]));
        if (axis == 0 && kernel->lead) {
            lw_cu_line(printer, "%s %s = %s - %d; /* so that warps start where lines of memory do */", type,
                       number, place, kernel->lead);
            LW_PUSH(printer->arena, tests, lw_format(printer->arena, "%s >= 0", number));
        } else {
            lw_cu_line(printer, "%s %s = %s;", type, number, place);
        }
        LW_PUSH(printer->arena, tests,
                lw_format(printer->arena, "%s < %s", number, lw_cu_extent(kernel, axis)));
    }
    printer->cause = lw_cu_mark(printer, LW_SETTING_MAPPING,
                                "The grid is made of whole blocks, so some threads have no point.");
    if (tests.count)
        lw_cu_line(printer, "if (%s) {", lw_join(printer->arena, &tests, " && "));
}

static void print_in_strips(lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer;
    size_t along = lw_cu_strip_axis(kernel->plan);
    if (kernel->takes_points)
        open_point(kernel, along);
    for (size_t axis = kernel->plan->rank; !kernel->takes_points && axis-- > 0;)
        if (axis != along)
            lw_cu_open_axis(kernel, axis, lw_cu_extent(kernel, axis));
    printer->cause = lw_cu_mark(printer, LW_OPTIMISATION_STRIPS, "A thread takes a few values of %s.",
                                lw_counter_name(kernel->plan->axes[along].items[0]));
    const char *trips = lw_cu_extent(kernel, along), *number = kernel->axes[along].coordinate;
    if (printer->source->language) {
        printer->source->language->open_strips(printer, "xyz"[along], trips, number);
        lw_cu_print_root(kernel);
        return;
    }
    if (along)
        lw_cu_line(printer, "lw_for_strip%s(%s, lw_step_%c(), %s, [&](%s %s) {",
                   lw_cu_has_deep_strips(kernel) ? "<LW_DEEP_STRIP_ROWS>" : "", coordinate_of(kernel, along),
                   "xyz"[along], trips, type_of_coordinate(kernel, along), number);
    else
        lw_cu_line(printer, "lw_for_strip_along_x(%s, [&](long %s) {", trips, number);
    lw_cu_print_root(kernel);
    lw_cu_line(printer, "});");
}

static void guard_lengths(lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer;
    lw_strings lengths = {0};
    for (size_t axis = 0; kernel->plan->rank > 1 && axis < kernel->plan->rank; axis++)
        LW_PUSH(printer->arena, lengths, kernel->axes[axis].host_extent);
    LW_EACH(length, kernel->pitches)
        LW_PUSH(printer->arena, lengths, *length);
    if (lengths.count)
        LW_PUSH(
            printer->arena, kernel->setup,
            lw_format(
                printer->arena,
                "%slw_guard_condition(run, lw_are_short(%s), \"no axis, row or plane has over 500 million "
                "elements\");",
                lw_cu_mark(
                    printer, LW_SETTING_MAPPING,
                    "The kernel counts its coordinates and the lengths of rows in ints, which is quicker."),
                lw_join(printer->arena, &lengths, ", ")));
}

void lw_cu_print_points(lw_cu_kernel *kernel)
{
    if (kernel->plan->has_strips) {
        print_in_strips(kernel);
    } else {
        open_point(kernel, LW_MAX_AXES);
        lw_cu_print_root(kernel);
    }
    guard_lengths(kernel);
}
