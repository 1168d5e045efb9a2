/* The frame of a kernel: its axes, its geometry and its definition. */
#include "advisors/writers/cuda/language.h"

#include "advisors/writers/cuda/methods.h"
#include "advisors/writers/cuda/products.h"
#include "advisors/writers/mpi/ranks.h"
#include "analyses/loops/nests.h"

#include <string.h>

enum { WARP = 32, MOST_THREADS = 1024, MOST_THREADS_ALONG_Z = 64, THREADS_THAT_ALWAYS_FIT = 256 };
/* What the runtime's bins leave of a block's 48 KiB of shared memory. */
enum { SHARED_BYTES_BESIDE_BINS = 16 << 10 };

static const lw_cu_team teams_apart = {"lw_team_number()", "lw_team_count()", "lw_member()",
                                       "lw_team_size()",   "lw_team_wait()",  "lw_team_reduce"};
static const lw_cu_team teams_narrow = {"lw_team_number()", "lw_team_count()",  "lw_member()",
                                        "lw_team_size()",   "lw_narrow_wait()", "lw_narrow_reduce"};
static const lw_cu_team teams_abreast = {"lw_abreast_number()", "lw_abreast_count()", "lw_abreast_member()",
                                         "lw_abreast_size()",   "lw_abreast_wait()",  "lw_abreast_reduce"};

const char *lw_cu_add_parameter(lw_cu_kernel *kernel, const char *type, const char *name,
                                const char *argument)
{
    lw_arena *arena = kernel->printer->arena;
    name = lw_cu_outer_name(kernel->printer, name);
    LW_PUSH(arena, kernel->parameters,
            lw_format(arena, "%s%s%s", type, g_str_has_suffix(type, "*") ? "" : " ", name));
    LW_PUSH(arena, kernel->parameter_names, name);
    LW_PUSH(arena, kernel->arguments, argument);
    return name;
}

static const char *index_name(const lw_cu_kernel *kernel, size_t axis)
{
    const lw_loop *loop = kernel->plan->axes[axis].items[0];
    return loop->index ? loop->index->name : "loop";
}

const char *lw_cu_extent(lw_cu_kernel *kernel, size_t axis)
{
    lw_cu_axis *self = &kernel->axes[axis];
    if (!self->extent)
        self->extent = lw_cu_add_parameter(
            kernel, "long", lw_format(kernel->printer->arena, "%s_trips", index_name(kernel, axis)),
            self->host_count ? self->host_count : self->host_extent);
    return self->extent;
}

bool lw_cu_fills_axis(const lw_cu_kernel *kernel, const lw_loop *loop, size_t axis)
{
    bool is_uniform = false;
    const lw_expr *most = lw_most_trips(kernel->loop, loop, &is_uniform),
                  *extent = kernel->plan->extents[axis];
    return most && extent && is_uniform && lw_same_expr(most, extent);
}

const lw_loop *lw_cu_innermost(const lw_cu_kernel *kernel)
{
    const lw_loop *innermost = kernel->loop;
    for (size_t axis = 0; axis < kernel->plan->rank; axis++) {
        const lw_loops *loops = &kernel->plan->axes[axis];
        const lw_loop *loop = loops->items[0];
        if ((int)axis == kernel->root_axis)
            continue;
        if (loops->count > 1 || !lw_cu_fills_axis(kernel, loop, axis))
            return NULL;
        if (innermost == kernel->loop || lw_stmt_contains(innermost->stmt, loop->stmt))
            innermost = loop;
        else if (!lw_stmt_contains(loop->stmt, innermost->stmt))
            return NULL;
    }
    /* Under a condition, the last iteration might not run. */
    for (const lw_stmt *stmt = innermost->stmt; stmt->id != kernel->loop->stmt->id; stmt = stmt->parent)
        if (stmt->parent->id != kernel->loop->stmt->id && stmt->parent->kind != LW_STMT_BLOCK &&
            lw_axis_of(kernel->plan, stmt->parent) < 0)
            return NULL;
    return innermost;
}

const char *lw_cu_is_last(lw_cu_kernel *kernel)
{
    lw_arena *arena = kernel->printer->arena;
    lw_strings tests = {0};
    for (size_t axis = kernel->plan->rank; axis-- > 0;)
        LW_PUSH(arena, tests,
                lw_format(arena, "%s == %s - 1", kernel->axes[axis].coordinate, lw_cu_extent(kernel, axis)));
    return lw_join(arena, &tests, " && ");
}

static bool is_within_plain_loop(const lw_cu_kernel *kernel, const lw_loop *loop)
{
    for (loop = loop->parent; loop && loop->stmt->id > kernel->loop->stmt->id; loop = loop->parent)
        if (lw_axis_of(kernel->plan, loop->stmt) < 0)
            return true;
    return kernel->root_axis < 0;
}

static void name_axes(lw_cu_kernel *kernel)
{
    lw_arena *arena = kernel->printer->arena;
    for (size_t axis = 0; kernel->plan->mapping != LW_MAPPING_SINGLE && axis < kernel->plan->rank; axis++) {
        lw_cu_axis *self = &kernel->axes[axis];
        const char *index = index_name(kernel, axis);
        const lw_expr *extent = kernel->plan->extents[axis];
        self->iteration = self->coordinate =
            lw_cu_outer_name(kernel->printer, lw_format(arena, "nth_%s", index));
        if ((int)axis == kernel->root_axis)
            self->host_extent = kernel->launcher->trips;
        else
            self->host_extent =
                extent ? lw_cu_evaluate(kernel->launcher, lw_format(arena, "%s_trips", index), extent)
                       : "LW_UNKNOWN_EXTENT";
    }
}

/* With its coordinate fixed outside them, a thread can keep its element in a register through the loops that
 * it runs whole. That changes the order of its work, so the kernel must have no results that depend on one.
 */
static void choose_outermost_axes(lw_cu_kernel *kernel)
{
    if (kernel->plan->mapping != LW_MAPPING_GRID || kernel->results.count || kernel->reorders ||
        kernel->iteration_start.count) {
        if (kernel->plan->has_strips || kernel->plan->sweep || kernel->plan->turning)
            lw_cu_refuse(kernel->printer->source, "its results depend on the order of a thread's iterations");
        return;
    }
    lw_cu_prepare_points(kernel);
    for (size_t axis = 0; axis < kernel->plan->rank; axis++) {
        const lw_loops *loops = &kernel->plan->axes[axis];
        if (kernel->plan->turning || kernel->plan->has_strips || kernel->takes_points)
            kernel->axes[axis].is_outermost = true;
        else if ((int)axis != kernel->root_axis && kernel->plan->extents[axis])
            kernel->axes[axis].is_outermost =
                loops->count > 1 || is_within_plain_loop(kernel, loops->items[0]);
    }
}

static void note_updates(lw_cu_kernel *kernel, const lw_loop *loop)
{
    LW_EACH(risk, loop->nan_risks)
        LW_PUSH(kernel->printer->arena, kernel->context.nan_risks, *risk);
    LW_EACH(update, loop->updates) {
        g_hash_table_insert(kernel->context.updates, (void *)update->assignment, update);
        kernel->reorders |= update->assignment->type->kind == LW_TYPE_FLOAT &&
                            (update->combine == LW_COMBINE_SUM || update->combine == LW_COMBINE_PRODUCT);
    }
}

void lw_cu_print_root(lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer;
    gssize start = (gssize)printer->out->len;
    lw_cu_stmt(printer, kernel->loop->stmt);

    GString *resets = lw_cu_new_text(printer->arena);
    LW_EACH(line, kernel->resets)
        lw_cu_append_line(resets, printer->depth, *line);
    g_string_insert(printer->out, start, resets->str);
}

static void print_nest(lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer;
    int depth = printer->depth;
    if (kernel->plan->has_strips || kernel->takes_points) {
        lw_cu_print_points(kernel);
    } else if (kernel->plan->turning) {
        lw_cu_open_squares(kernel);
        lw_cu_print_root(kernel);
    } else {
        for (size_t axis = kernel->plan->rank; axis-- > 0;)
            if (kernel->axes[axis].is_outermost)
                lw_cu_open_axis(kernel, axis, lw_cu_extent(kernel, axis));
        lw_cu_print_root(kernel);
    }
    while (printer->depth > depth)
        lw_cu_line(printer, "}");
}

static double block_threads(const lw_kernel *plan)
{
    return (double)plan->block[0] * plan->block[1] * plan->block[2];
}

static void check_block(const lw_cu_kernel *kernel)
{
    lw_cu_source *source = kernel->printer->source;
    double threads = block_threads(kernel->plan);
    if ((kernel->plan->is_abreast || kernel->plan->has_thin_warps || kernel->plan->row_entries) &&
        kernel->combined)
        lw_cu_refuse(source, "threads that are laid out so cannot combine their values of %s",
                     kernel->combined);
    else if (kernel->bins.count && kernel->reduction_bytes > SHARED_BYTES_BESIDE_BINS)
        lw_cu_refuse(source, "its reductions leave a block too little shared memory for bins");
    else if (threads > MOST_THREADS)
        lw_cu_refuse(source, "a block holds at most %d threads, and this one would have %.0f", MOST_THREADS,
                     threads);
    else if (kernel->plan->block[2] > MOST_THREADS_ALONG_Z)
        lw_cu_refuse(source, "a block has at most %d threads along z", MOST_THREADS_ALONG_Z);
    else if ((unsigned)threads % WARP && kernel->plan->mapping == LW_MAPPING_TEAMS)
        lw_cu_refuse(source, "a team is made of whole warps, and %.0f is no multiple of %d", threads, WARP);
    else if ((unsigned)threads % WARP && kernel->combined)
        lw_cu_refuse(source,
                     "the threads combine their values of %s a warp at a time, and %.0f is no multiple of %d",
                     kernel->combined, threads, WARP);
}

/* Left alone, the compiler may give each thread more registers than a large block has to share. */
static const char *launch_bounds(const lw_cu_kernel *kernel)
{
    double threads = block_threads(kernel->plan);
    if (kernel->plan->is_abreast)
        return "LW_ABREAST_BOUNDS ";
    if (kernel->plan->has_strips && lw_cu_has_light_body(kernel->loop))
        return lw_cu_has_deep_strips(kernel) ? "LW_DEEP_STRIP_BOUNDS " : "LW_STRIP_BOUNDS ";
    if (lw_uses(kernel->plan, LW_SHARES_TILES) && !kernel->plan->block[0])
        return "LW_TILE_BOUNDS ";
    return threads > THREADS_THAT_ALWAYS_FIT
               ? lw_format(kernel->printer->arena, "__launch_bounds__(%.0f) ", threads)
               : "";
}

static const char *grid_of(const lw_cu_kernel *kernel, bool of_box)
{
    lw_arena *arena = kernel->printer->arena;
    if (kernel->plan->mapping == LW_MAPPING_SINGLE)
        return "lw_single()";
    const unsigned *block = kernel->plan->block;
    if (kernel->plan->mapping == LW_MAPPING_TEAMS && block[0])
        return lw_format(arena, "lw_teams_of(%s, %u)", kernel->launcher->trips, block[0]);
    /* In GLSL a team is a group, and groups of one warp would leave a multiprocessor half empty. */
    if (lw_uses(kernel->plan, LW_SHARES_TILES) && kernel->printer->source->language)
        return lw_format(arena, "lw_teams_of(%s, %d)", kernel->launcher->trips, 2 * WARP);
    if (lw_uses(kernel->plan, LW_SHARES_TILES))
        return lw_format(arena, "lw_teams_at_tiles(%s)", kernel->launcher->trips);
    if (kernel->plan->mapping == LW_MAPPING_TEAMS) {
        bool is_uniform = false;
        const lw_loops *loops = &kernel->plan->team_loops;
        const lw_expr *inner =
            loops->count ? lw_most_trips(kernel->loop, loops->items[0], &is_uniform) : NULL;
        return lw_format(arena, "%s(%s, %s)", kernel->plan->is_abreast ? "lw_teams_abreast" : "lw_teams",
                         kernel->launcher->trips,
                         inner ? lw_cu_expr(kernel->launcher->printer, inner, LW_CU_ASSIGNMENT)
                               : "LW_UNKNOWN_EXTENT");
    }
    lw_strings extents = {0};
    for (size_t axis = 0; axis < LW_MAX_AXES; axis++)
        LW_PUSH(arena, extents,
                axis >= kernel->plan->rank                ? "1"
                : of_box && kernel->axes[axis].host_count ? kernel->axes[axis].host_count
                                                          : kernel->axes[axis].host_extent);
    if (kernel->lead)
        extents.items[0] = lw_format(arena, "%s + %d", extents.items[0], kernel->lead);
    if (block[0])
        return lw_format(arena, "lw_grid_in_blocks(%s, %u, %u, %u)", lw_join(arena, &extents, ", "), block[0],
                         block[1], block[2]);
    if (kernel->plan->turning)
        return lw_format(arena, "lw_grid_of_squares(%s, %s)", extents.items[0], extents.items[1]);
    if (kernel->plan->has_thin_warps)
        return lw_format(arena, "lw_thin_grid(%s)", extents.items[0]);
    if (kernel->plan->has_strips)
        return lw_format(arena, "lw_grid_of_strips(%s, %zu, %s)", lw_join(arena, &extents, ", "),
                         lw_cu_strip_axis(kernel->plan),
                         lw_cu_has_deep_strips(kernel) ? "LW_DEEP_STRIP_ROWS" : "LW_STRIP_ROWS");
    return lw_format(arena, "lw_grid(%s)", lw_join(arena, &extents, ", "));
}

static const char *geometry_of(const lw_cu_kernel *kernel, bool of_box)
{
    const char *grid = grid_of(kernel, of_box);
    return kernel->takes_points ? lw_format(kernel->printer->arena, "lw_one_point_each(run, %s)", grid)
                                : grid;
}

static bool may_shrink_grid(const lw_cu_kernel *kernel)
{
    LW_EACH(line, kernel->setup)
        if (strstr(*line, lw_format(kernel->printer->arena, "&%s", kernel->geometry)))
            return true;
    return false;
}

static void prepare_launch(lw_cu_kernel *kernel)
{
    lw_cu_printer *host = kernel->launcher->printer;
    if (kernel->takes_points && (kernel->reorders || may_shrink_grid(kernel)))
        lw_cu_refuse(host->source, "its threads need work space, and there cannot be one for every point");
    if (!kernel->parameters.count)
        lw_cu_add_parameter(kernel, "long", "trips", kernel->launcher->trips);
    lw_cu_describe_arrays(kernel);
    lw_cu_describe_product(kernel);
    host->cause = kernel->plan->block[0]
                      ? lw_cu_mark(host, LW_SETTING_BLOCK,
                                   "This sizes the grid, in blocks of the shape that the user set.")
                      : lw_cu_mark(host, LW_SETTING_MAPPING,
                                   "This shapes the grid and its blocks from the sizes of this run.");
    lw_cu_line(host, "lw_geometry %s = %s;", kernel->geometry, geometry_of(kernel, false));
    if (kernel->reorders_for_good)
        lw_cu_line(
            host, "%slw_cannot_keep_order(run);",
            lw_cu_mark(
                host, LW_CAUSE_ROUNDING,
                "The stages combine reals in another order, so under LW_STRICT=1 the original loop runs."));
    else if (kernel->reorders)
        lw_cu_line(host, "%slw_reorders(run, &%s);",
                   lw_cu_mark(host, LW_CAUSE_ROUNDING,
                              "The kernel combines reals in another order, which LW_STRICT=1 forbids."),
                   kernel->geometry);
    LW_EACH(line, kernel->setup)
        lw_cu_line(host, "%s", *line);
    lw_cu_describe_to_ranks(kernel);
}

/* Work space is made for the whole loop's geometry, which may then only shrink. */
const char *lw_cu_open_boxes(const lw_cu_kernel *kernel)
{
    lw_cu_printer *host = kernel->launcher->printer;
    bool is_fixed = kernel->plan->mapping != LW_MAPPING_GRID || kernel->reorders || may_shrink_grid(kernel);
    host->cause =
        lw_cu_mark(host, LW_CAUSE_HALOS,
                   "This rank runs the interior of its box while the halos travel, and then its faces.");
    lw_cu_line(host, "for (lw_box %s; lw_next_box(run, &%s);) {", kernel->box, kernel->box);
    const char *shape = lw_cu_outer_name(host, "shape");
    lw_cu_line(host, "lw_geometry %s = %s;", shape, is_fixed ? kernel->geometry : geometry_of(kernel, true));
    for (size_t axis = 0; is_fixed && axis < kernel->plan->rank; axis++)
        if (kernel->axes[axis].host_count)
            lw_cu_line(host, "lw_cut_to(&%s, %zu, {0, %s});", shape, axis, kernel->axes[axis].host_count);
    return shape;
}

static void define(lw_cu_kernel *kernel, const char *frame)
{
    const lw_cu_printer *printer = kernel->printer;
    lw_arena *arena = printer->arena;
    const char *comment = lw_format(arena, "The loop at %s, in %s. %s", kernel->launcher->where,
                                    kernel->launcher->region->loop->stmt->function->name,
                                    kernel->plan->why ? kernel->plan->why : "");
    if (printer->source->language) {
        kernel->printer->cause = frame;
        printer->source->language->define(kernel, comment);
        return;
    }
    GString *code = g_string_append(printer->source->code, frame);
    lw_append_comment(code, 0, comment);
    lw_cu_append_line(code, 0,
                      lw_format(arena, "__global__ void %s%s(%s)", launch_bounds(kernel), kernel->name,
                                lw_join(arena, &kernel->parameters, ", ")));
    g_string_append_printf(code, "{\n%s%s%s}\n\n", printer->prologue->str, printer->out->str, frame);
}

lw_cu_kernel *lw_cu_new_kernel(lw_cu_launcher *launcher, const lw_kernel *plan, const char *name)
{
    static const lw_cu_dialect dialect = {lw_cu_import, lw_cu_import_length, lw_cu_import_load, lw_cu_share,
                                          lw_cu_declare_on_slab};
    lw_cu_source *source = launcher->printer->source;
    lw_arena *arena = source->arena;
    name = lw_cu_file_name(source, name);
    lw_cu_kernel *kernel = LW_NEW(arena, lw_cu_kernel);
    *kernel = (lw_cu_kernel){
        .plan = plan,
        .loop = plan->loop,
        .launcher = launcher,
        .team = plan->is_abreast    ? &teams_abreast
                : plan->row_entries ? &teams_narrow
                                    : &teams_apart,
        .printer = lw_cu_new_printer(lw_cu_source_for_kernel(source, name), &dialect, kernel),
        .context = {.updates = lw_pointer_map(arena), .callees = lw_pointer_map(arena), .loop = plan->loop},
        .name = name,
        .starts = lw_pointer_map(arena),
        .pointers = lw_pointer_map(arena),
        .on_device = lw_pointer_map(arena),
        .host_loads = lw_pointer_map(arena),
    };
    kernel->printer->context = &kernel->context;
    kernel->printer->line = launcher->printer->line;
    return kernel;
}

const lw_cu_kernel *lw_cu_write_kernel(lw_cu_launcher *launcher, const lw_kernel *plan, const char *name)
{
    lw_cu_kernel *kernel = lw_cu_new_kernel(launcher, plan, name);
    kernel->geometry = lw_cu_outer_name(launcher->printer, "geometry");
    const char *frame =
        lw_cu_mark(kernel->printer, LW_DECISION_ON_GPU,
                   "The loop at %s becomes this kernel, which every thread runs.", launcher->where);
    kernel->printer->cause = frame;
    launcher->printer->cause =
        lw_cu_mark(launcher->printer, LW_SETTING_MAPPING, "The grid needs to know how far this axis goes.");
    kernel->root_axis = lw_axis_of(kernel->plan, plan->loop->stmt);
    if (kernel->root_axis >= 0)
        note_updates(kernel, plan->loop);
    LW_EACH(loop, plan->team_loops)
        note_updates(kernel, *loop);

    lw_cu_check_arrays(kernel);
    name_axes(kernel);
    lw_cu_prepare_ranks(kernel);
    lw_cu_prepare_trial(kernel);
    if (plan->stages)
        lw_cu_prepare_stages(kernel);
    lw_cu_prepare_scratch(kernel);
    lw_cu_prepare_heap(kernel);
    lw_cu_prepare_results(kernel);
    lw_cu_prepare_alarm(kernel);
    choose_outermost_axes(kernel);
    lw_cu_prepare_bins(kernel);
    lw_cu_prepare_pairs(kernel);
    lw_cu_prepare_colours(kernel);
    print_nest(kernel);
    lw_cu_flush_bins(kernel);
    lw_cu_sit_out_tiles(kernel);
    lw_cu_end_dry_run(kernel);
    kernel->nest_length = kernel->printer->out->len;
    lw_cu_finish_results(kernel);
    check_block(kernel);
    prepare_launch(kernel);
    define(kernel, frame);
    lw_cu_write_sweep(kernel);
    return kernel;
}
