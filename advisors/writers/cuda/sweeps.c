/* A sweep of a stencil is also written as a function of one point, from which lw_sweeps.cuh makes kernels
 * that take several sweeps at once. Its launcher hands it to the runtime, and starts the ordinary kernel only
 * if that declines. */
#include "advisors/writers/cuda/kernel.h"

#include "analyses/memory/sweeps.h"

#include <string.h>

struct lw_cu_sweep {
    const lw_kernel *plan;
    const char *type, *partner; /* the points' structs */
    const char *call;           /* the arguments of lw_sweep_later that follow the site */
};

/* Sends the loads to the neighbours' values, and the stores to a variable. Returns those two. */
static void divert(lw_cu_kernel *point, const lw_sweep *sweep, const lw_var **near, const lw_var **result)
{
    lw_cu_printer *printer = point->printer;
    lw_arena *arena = printer->arena;
    const char *type = lw_cu_type(printer->source, sweep->type);
    *near = lw_cu_add_helper(printer, lw_format(arena, "lw_near<%s, %d>", type, sweep->reach),
                             lw_format(arena, "%s_near", lw_cu_name_from(arena, sweep->from.array->name)));
    *result = lw_cu_add_helper(printer, type,
                               lw_format(arena, "%s_new", lw_cu_name_from(arena, sweep->to.array->name)));
    LW_EACH(tap, sweep->taps)
        lw_cu_add_detour(printer, tap->place, *near, lw_format(arena, "(%d, %d)", tap->down, tap->across));
    LW_EACH(store, sweep->stores)
        lw_cu_add_detour(printer, *store, *result, "");
    lw_cu_prologue_line(printer, lw_format(arena, "%s %s = 0;", type, (*result)->name));
}

static void define(const lw_cu_kernel *point, const lw_sweep *sweep, const lw_var *near, const char *other)
{
    lw_cu_printer *printer = point->printer;
    lw_arena *arena = printer->arena;
    GString *code = g_string_append(printer->source->code, printer->cause);
    lw_append_comment(code, 0,
                      lw_format(arena,
                                "One point of the loop at %s. %s(down, across) is an element of %s, so far "
                                "from the point's own.",
                                point->launcher->where, near->name, sweep->from.array->name));
    g_string_append_printf(code, "struct %s {\n    typedef %s value;\n    static constexpr int reach = %d;\n",
                           point->name, lw_cu_type(printer->source, sweep->type), sweep->reach);
    lw_strings tests = {0};
    for (size_t i = 0; i < point->parameters.count; i++) {
        const char *name = point->parameter_names.items[i];
        lw_cu_append_line(code, 1, lw_format(arena, "%s;", point->parameters.items[i]));
        LW_PUSH(arena, tests, lw_format(arena, "lw_same_bits(%s, %s.%s)", name, other, name));
    }
    g_string_append_printf(code, "\n    bool is_same(const struct %s &%s) const\n    {\n", point->name,
                           tests.count ? other : "");
    lw_cu_append_line(code, 2,
                      lw_format(arena, "return %s;", tests.count ? lw_join(arena, &tests, " && ") : "true"));
    g_string_append_printf(code, "    }\n    __device__ value operator()(long, long, %s) const;\n};\n\n",
                           near->type->name);
    lw_cu_append_line(code, 0,
                      lw_format(arena, "__device__ inline %s %s::operator()(long %s, long %s, %s %s) const",
                                lw_cu_type(printer->source, sweep->type), point->name,
                                point->axes[!sweep->column_axis].coordinate,
                                point->axes[sweep->column_axis].coordinate, near->type->name, near->name));
    g_string_append_printf(code, "{\n%s%s%s}\n\n", printer->prologue->str, printer->out->str, printer->cause);
}

/* The body may still work out addresses in the two arrays, but it uses none of them. */
static const char *members_of(const lw_cu_kernel *kernel, const lw_cu_kernel *point)
{
    lw_arena *arena = kernel->printer->arena;
    const lw_sweep *sweep = kernel->plan->sweep;
    const char *from = lw_format(arena, "lw_on_device(%s)", lw_cu_data_of(kernel, sweep->from.array));
    const char *to = lw_format(arena, "lw_on_device(%s)", lw_cu_data_of(kernel, sweep->to.array));
    lw_strings members = {0};
    LW_EACH(argument, point->arguments)
        LW_PUSH(arena, members,
                g_str_equal(*argument, from) || g_str_equal(*argument, to) ? "nullptr" : *argument);
    return lw_join(arena, &members, ", ");
}

static const char *plane_of(const lw_cu_kernel *kernel, const lw_swept_array *swept)
{
    lw_cu_printer *host = kernel->launcher->printer;
    const char *first = lw_cu_converted(host, swept->first, &lw_type_long);
    const char *pitch = lw_cu_converted(host, swept->pitch, &lw_type_long);
    const char *name = lw_cu_outer_name(
        host, lw_format(host->arena, "%s_grid", lw_cu_name_from(host->arena, swept->array->name)));
    lw_cu_line(host, "%slw_plane %s = {%s, %s, %s};",
               lw_cu_mark(host, LW_OPTIMISATION_TIME_BLOCKS,
                          "This is where the first point is in %s, and how many bytes a row takes.",
                          swept->array->name),
               name, lw_cu_data_of(kernel, swept->array), first, pitch);
    return name;
}

static const lw_cu_kernel *write_point(const lw_cu_kernel *kernel)
{
    lw_arena *arena = kernel->printer->arena;
    const lw_sweep *sweep = kernel->plan->sweep;
    lw_cu_kernel *point =
        lw_cu_new_kernel(kernel->launcher, kernel->plan, lw_format(arena, "%s_point", kernel->name));
    lw_cu_printer *printer = point->printer;
    printer->cause =
        lw_cu_mark(printer, LW_OPTIMISATION_TIME_BLOCKS,
                   "This is the loop's body again, for a kernel that makes several sweeps at once.");
    point->on_device = kernel->on_device;
    point->root_axis = kernel->root_axis;
    lw_cu_outer_name(printer, "value");
    lw_cu_outer_name(printer, "reach");
    lw_cu_outer_name(printer, "is_same");
    lw_cu_outer_name(printer, point->name);
    const char *other = lw_cu_outer_name(printer, "other");
    for (size_t axis = 0; axis < kernel->plan->rank; axis++) {
        const char *name = lw_cu_outer_name(printer, kernel->axes[axis].coordinate);
        point->axes[axis] = (lw_cu_axis){.coordinate = name,
                                         .iteration = name,
                                         .host_extent = kernel->axes[axis].host_extent,
                                         .is_outermost = true};
    }
    const lw_var *near = NULL, *result = NULL;
    divert(point, sweep, &near, &result);
    lw_cu_print_root(point);
    lw_cu_line(printer, "return %s;", result->name);
    if (point->setup.count)
        lw_cu_refuse(printer->source, "a point of it needs memory of its own");
    define(point, sweep, near, other);
    return point;
}

void lw_cu_write_sweep(lw_cu_kernel *kernel)
{
    const lw_sweep *sweep = kernel->plan->sweep;
    lw_cu_source *source = kernel->printer->source;
    if (!sweep || source->refusal)
        return;
    const lw_cu_kernel *point = write_point(kernel);
    const struct lw_cu_sweep *last = source->last_sweep;
    bool may_follow = last && lw_same_type(last->plan->sweep->type, sweep->type) &&
                      last->plan->loop->parent == kernel->loop->parent;
    const char *from = plane_of(kernel, &sweep->from), *to = plane_of(kernel, &sweep->to);
    kernel->sweep = LW_NEW(source->arena, struct lw_cu_sweep);
    *kernel->sweep = (struct lw_cu_sweep){
        .plan = kernel->plan,
        .type = point->name,
        .partner = may_follow ? last->type : point->name,
        .call = lw_format(source->arena, "%s, %s{%s}, %s, %s, %s, %s",
                          lw_cu_quote(source->arena, point->name, strlen(point->name)),
                          lw_cu_qualified(kernel->launcher->printer, point->name), members_of(kernel, point),
                          kernel->axes[!sweep->column_axis].host_extent,
                          kernel->axes[sweep->column_axis].host_extent, from, to),
    };
    source->last_sweep = kernel->sweep;
}

void lw_cu_offer_sweep(const lw_cu_kernel *kernel, const char *where)
{
    lw_cu_printer *host = kernel->launcher->printer;
    if (!kernel->sweep)
        return;
    const char *mark =
        lw_cu_mark(host, LW_OPTIMISATION_TIME_BLOCKS,
                   "The runtime holds this sweep back, to make it in one pass with the next ones.");
    lw_cu_line(host, "%sif (lw_sweep_later<%s>(run, %s, %s))", mark,
               lw_cu_qualified(host, kernel->sweep->partner), where, kernel->sweep->call);
    lw_cu_line(host, "%s    return lw_end(run);", mark);
}
