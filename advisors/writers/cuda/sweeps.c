/* A sweep of a stencil is also written as a function of one point, from which lw_sweeps.cuh makes kernels
 * that take several sweeps at once. Its launcher hands it to the runtime, and starts the ordinary kernel only
 * if that declines. */
#include "advisors/writers/cuda/language.h"

#include "analyses/memory/sweeps.h"

#include <string.h>

/* Sends the loads to the neighbours' values, and the stores to a variable, which it returns. */
static const lw_var *divert(lw_cu_sweep *self, const char *type)
{
    const lw_sweep *sweep = self->point->plan->sweep;
    lw_cu_printer *printer = self->point->printer;
    lw_arena *arena = printer->arena;
    const lw_var *result = lw_cu_add_helper(
        printer, type, lw_format(arena, "%s_new", lw_cu_name_from(arena, sweep->to.array->name)));
    LW_EACH(tap, sweep->taps)
        lw_cu_add_detour(printer, tap->place, self->near,
                         sweep->rank == 3
                             ? lw_format(arena, "(%d, %d, %d)", tap->deep, tap->down, tap->across)
                             : lw_format(arena, "(%d, %d)", tap->down, tap->across));
    LW_EACH(store, sweep->stores)
        lw_cu_add_detour(printer, *store, result, "");
    lw_cu_prologue_line(
        printer, lw_format(arena, "%s %s%s;", type, result->name, printer->source->language ? "" : " = 0"));
    return result;
}

static void define(const lw_cu_sweep *self, const char *comment, const char *other)
{
    const lw_cu_kernel *point = self->point;
    const lw_sweep *sweep = point->plan->sweep;
    lw_cu_printer *printer = point->printer;
    lw_arena *arena = printer->arena;
    const char *type = lw_cu_type(printer->source, sweep->type);
    const char *parameters =
        lw_format(arena, "%s, %s %s", self->coordinates, self->near->type->name, self->near->name);
    GString *code = g_string_append(printer->source->code, printer->cause);
    lw_append_comment(code, 0, comment);
    g_string_append_printf(
        code, "struct %s {\n    typedef %s value;\n    static constexpr int rank = %zu, reach = %d;\n",
        point->name, type, sweep->rank, sweep->reach);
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
    g_string_append_printf(code, "    }\n    __device__ value operator()(%s) const;\n};\n\n", parameters);
    lw_cu_append_line(
        code, 0,
        lw_format(arena, "__device__ inline %s %s::operator()(%s) const", type, point->name, parameters));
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
    const char *layer_pitch =
        swept->layer_pitch ? lw_cu_converted(host, swept->layer_pitch, &lw_type_long) : "0";
    const char *name = lw_cu_outer_name(
        host, lw_format(host->arena, "%s_grid", lw_cu_name_from(host->arena, swept->array->name)));
    lw_cu_line(
        host, "%slw_plane %s = {%s, %s, %s, %s};",
        lw_cu_mark(host, LW_OPTIMISATION_TIME_BLOCKS,
                   "This is where the first point is in %s, and how many bytes a row and a layer take.",
                   swept->array->name),
        name, lw_cu_data_of(kernel, swept->array), first, pitch, layer_pitch);
    return name;
}

static void name_coordinates(lw_cu_sweep *self, const lw_cu_kernel *kernel)
{
    const lw_sweep *sweep = kernel->plan->sweep;
    lw_cu_printer *printer = self->point->printer;
    const size_t axes[] = {sweep->layer_axis, sweep->row_axis, sweep->column_axis};
    lw_strings parameters = {0};
    for (size_t k = G_N_ELEMENTS(axes) - sweep->rank; k < G_N_ELEMENTS(axes); k++) {
        const lw_cu_axis *axis = &kernel->axes[axes[k]];
        const char *name = lw_cu_outer_name(printer, axis->coordinate);
        self->point->axes[axes[k]] = (lw_cu_axis){
            .coordinate = name, .iteration = name, .host_extent = axis->host_extent, .is_outermost = true};
        LW_PUSH(printer->arena, parameters, lw_format(printer->arena, "long %s", name));
    }
    self->coordinates = lw_join(printer->arena, &parameters, ", ");
}

static void write_point(lw_cu_sweep *self, const lw_cu_kernel *kernel)
{
    static const char *const members[] = {"value", "rank", "reach", "is_same"};
    lw_arena *arena = kernel->printer->arena;
    const lw_sweep *sweep = kernel->plan->sweep;
    lw_cu_kernel *point = self->point =
        lw_cu_new_kernel(kernel->launcher, kernel->plan, lw_format(arena, "%s_point", kernel->name));
    lw_cu_printer *printer = point->printer;
    const lw_cu_language *language = printer->source->language;
    printer->cause =
        lw_cu_mark(printer, LW_OPTIMISATION_TIME_BLOCKS,
                   "This is the loop's body again, for a kernel that makes several sweeps at once.");
    point->on_device = kernel->on_device;
    point->root_axis = kernel->root_axis;
    const char *type = language ? language->begin_point(self) : lw_cu_type(printer->source, sweep->type);
    for (size_t k = 0; k < G_N_ELEMENTS(members) && !language; k++)
        lw_cu_outer_name(printer, members[k]);
    lw_cu_outer_name(printer, point->name);
    const char *other = language ? NULL : lw_cu_outer_name(printer, "other");
    name_coordinates(self, kernel);
    self->near =
        lw_cu_add_helper(printer,
                         sweep->rank == 3 ? lw_format(arena, "lw_near_in_box<%s>", type)
                                          : lw_format(arena, "lw_near<%s, %d>", type, sweep->reach),
                         lw_format(arena, "%s_near", lw_cu_name_from(arena, sweep->from.array->name)));
    const lw_var *result = divert(self, type);
    lw_cu_print_root(point);
    lw_cu_line(printer, "return %s;", result->name);
    if (point->setup.count)
        lw_cu_refuse(printer->source, "a point of it needs memory of its own");
    const char *comment = lw_format(
        arena,
        "One point of the loop at %s. %s(%sdown, across) is an element of %s, so far from the point's own.",
        point->launcher->where, self->near->name, sweep->rank == 3 ? "deep, " : "", sweep->from.array->name);
    if (language)
        language->define_point(self, comment);
    else
        define(self, comment, other);
}

static bool may_follow(const lw_kernel *later, const lw_kernel *earlier)
{
    return lw_same_type(earlier->sweep->type, later->sweep->type) && earlier->rank == later->rank &&
           earlier->loop->parent == later->loop->parent;
}

void lw_cu_write_sweep(lw_cu_kernel *kernel)
{
    const lw_sweep *sweep = kernel->plan->sweep;
    lw_cu_printer *host = kernel->launcher->printer;
    lw_cu_source *source = host->source;
    if (!sweep || source->refusal)
        return;
    lw_cu_sweep *self = kernel->sweep = LW_NEW(source->arena, lw_cu_sweep);
    const lw_cu_sweep *last = source->last_sweep;
    self->partner = last && may_follow(kernel->plan, last->point->plan) ? last : self;
    write_point(self, kernel);
    const char *name = self->point->name, *from = plane_of(kernel, &sweep->from),
               *to = plane_of(kernel, &sweep->to);
    self->call = lw_format(
        source->arena, "%s, %s{%s}, %s, %s, %s, %s, %s", lw_cu_quote(source->arena, name, strlen(name)),
        lw_cu_qualified(host, name), members_of(kernel, self->point),
        sweep->rank == 3 ? kernel->axes[sweep->layer_axis].host_extent : "1",
        kernel->axes[sweep->row_axis].host_extent, kernel->axes[sweep->column_axis].host_extent, from, to);
    source->last_sweep = self;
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
               lw_cu_qualified(host, kernel->sweep->partner->point->name), where, kernel->sweep->call);
    lw_cu_line(host, "%s    return lw_end(run);", mark);
}
