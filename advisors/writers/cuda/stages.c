/* A kernel that is launched once for each stage of its nest. The launcher tells it which part of each axis
 * the stage takes in. In a wave, a thread works out which place of its row is due, and runs only that. */
#include "advisors/writers/cuda/kernel.h"

#include "advisors/wording.h"

static const lw_stages *stages_of(const lw_cu_kernel *kernel)
{
    return kernel->plan->stages;
}

static const char *lesson_of(const lw_cu_kernel *kernel)
{
    return lw_are_waves(stages_of(kernel)) ? LW_OPTIMISATION_WAVES : LW_OPTIMISATION_PIVOTS;
}

static lw_cu_axis *axis_of(lw_cu_kernel *kernel, const lw_staged_loop *staged)
{
    return &kernel->axes[lw_axis_of(kernel->plan, staged->loop->stmt)];
}

static const char *times(lw_arena *arena, int factor, const char *text)
{
    return factor == 1 ? text : lw_format(arena, "%d * %s", factor, text);
}

/* ---- The launcher's side ---- */

/* An iteration is at work for as many waves as its row, and the other loop's delays, take. */
static const char *part_of_wave(lw_cu_kernel *kernel, const lw_staged_loop *staged, const char *places)
{
    lw_arena *arena = kernel->printer->arena;
    const lw_stages *stages = stages_of(kernel);
    const char *span = places;
    for (const lw_staged_loop *other = stages->loops; other < stages->loops + stages->rank; other++)
        if (other != staged && other->delay)
            span = lw_format(arena, "%s + %s", span,
                             times(arena, other->delay,
                                   lw_format(arena, "(%s - 1)", axis_of(kernel, other)->host_extent)));
    return lw_format(arena, "lw_part_of_wave(%s, %s, %d, %s)", kernel->host_stage,
                     axis_of(kernel, staged)->host_extent, staged->delay, span);
}

static const char *part_around_pivot(lw_cu_kernel *kernel, const lw_staged_loop *staged)
{
    lw_arena *arena = kernel->printer->arena;
    const lw_stages *stages = stages_of(kernel);
    const char *pivot = lw_cu_evaluate(
        kernel->launcher, lw_format(arena, "%s_pivot", lw_counter_name(staged->loop)), staged->pivot);
    const char *which = stages->rank == 1 ? "" : staged == stages->loops ? " / 3" : " % 3";
    return lw_format(arena, "lw_part_around(%s, %s, %s%s)", pivot, axis_of(kernel, staged)->host_extent,
                     kernel->host_stage, which);
}

void lw_cu_prepare_stages(lw_cu_kernel *kernel)
{
    const lw_stages *stages = stages_of(kernel);
    lw_cu_printer *host = kernel->launcher->printer;
    lw_arena *arena = host->arena;
    bool in_waves = lw_are_waves(stages);
    host->cause = lw_cu_mark(host, lesson_of(kernel), "This works out the stages in which the nest runs.");
    kernel->host_stage = lw_cu_outer_name(host, in_waves ? "wave" : "stage");
    kernel->host_stage_count = lw_cu_evaluate(kernel->launcher, in_waves ? "waves" : "stages", stages->count);
    const char *places = in_waves ? lw_cu_evaluate(kernel->launcher, "places", stages->most_places) : NULL;
    if (in_waves)
        kernel->wave = lw_cu_add_parameter(kernel, "long", "wave", kernel->host_stage);
    for (const lw_staged_loop *staged = stages->loops; staged < stages->loops + stages->rank; staged++) {
        lw_cu_axis *axis = axis_of(kernel, staged);
        const char *name = lw_format(arena, "%s_part", lw_counter_name(staged->loop));
        if (!lw_cu_fills_axis(kernel, staged->loop, (size_t)(axis - kernel->axes)))
            lw_cu_refuse(host->source, "the loop at line %u is not equally long each time",
                         lw_line_of(staged->loop));
        axis->host_part = lw_cu_outer_name(host, name);
        axis->part = lw_cu_add_parameter(kernel, "lw_part", name, axis->host_part);
        axis->extent = lw_format(arena, "%s.end", axis->part);
        LW_PUSH(
            arena, kernel->stage_start,
            lw_format(arena, "lw_part %s = %s;", axis->host_part,
                      in_waves ? part_of_wave(kernel, staged, places) : part_around_pivot(kernel, staged)));
    }
}

const char *lw_cu_open_stages(const lw_cu_kernel *kernel)
{
    lw_cu_printer *host = kernel->launcher->printer;
    const char *stage = kernel->host_stage;
    host->cause =
        lw_cu_mark(host, lesson_of(kernel),
                   "The kernel is launched for each stage in turn, on the iterations that are due.");
    lw_cu_line(host, "for (long %s = 0; %s < %s; %s++) {", stage, stage, kernel->host_stage_count, stage);
    LW_EACH(line, kernel->stage_start)
        lw_cu_line(host, "%s", *line);
    const char *shape = lw_cu_outer_name(host, "shape");
    lw_cu_line(host, "lw_geometry %s = %s;", shape, kernel->geometry);
    lw_strings fits = {0};
    for (size_t axis = 0; axis < kernel->plan->rank; axis++)
        LW_PUSH(host->arena, fits,
                lw_format(host->arena, "lw_cut_to(&%s, %zu, %s)", shape, axis, kernel->axes[axis].host_part));
    lw_cu_line(host, "if (!%s)", lw_join(host->arena, &fits, " || !"));
    lw_cu_line(host, "    continue;");
    return shape;
}

/* ---- A row of a wave ---- */

bool lw_cu_has_rows(const lw_cu_kernel *kernel, const lw_loop *loop)
{
    const lw_stages *stages = stages_of(kernel);
    return lw_are_waves(stages) && loop == stages->loops[stages->rank - 1].loop;
}

static const char *declare_place(lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_stages *stages = stages_of(kernel);
    const char *value = kernel->wave, *place = lw_cu_block_name(printer, "place");
    for (const lw_staged_loop *staged = stages->loops; staged < stages->loops + stages->rank; staged++)
        if (staged->delay)
            value = lw_format(printer->arena, "%s - %s", value,
                              times(printer->arena, staged->delay, axis_of(kernel, staged)->coordinate));
    lw_cu_line(printer, "long %s = %s;", place, value);
    return place;
}

static void print_statements(lw_cu_printer *printer, const lw_stmts *row, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        lw_cu_stmt(printer, row->items[i]);
}

/* Returns how many places the stretch takes. */
static const char *print_stretch(lw_cu_kernel *kernel, const lw_stmts *row, const lw_row_stretch *stretch,
                                 const char *place)
{
    lw_cu_printer *printer = kernel->printer;
    if (stretch->loop)
        return lw_format(printer->arena, "lw_places(%s)",
                         lw_cu_print_one_iteration(kernel, stretch->loop, place));
    size_t names = printer->block_names.count;
    lw_cu_line(printer, "if (%s == 0) {", place);
    print_statements(printer, row, stretch->first, stretch->first + stretch->count);
    lw_cu_line(printer, "}");
    printer->block_names.count = names;
    return "1";
}

void lw_cu_print_row(lw_cu_kernel *kernel, const lw_loop *loop)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_stages *stages = stages_of(kernel);
    lw_stmts row = lw_body_statements(loop);
    const char *outer_cause = printer->cause, *passed = NULL;
    size_t names = printer->block_names.count, next = 0;
    printer->cause = lw_cu_mark(printer, LW_OPTIMISATION_WAVES,
                                "Of its row, a thread runs only the place that this wave has reached.");
    const char *place = declare_place(kernel);
    LW_EACH(stretch, stages->row) {
        if (passed)
            lw_cu_line(printer, "%s -= %s;", place, passed);
        print_statements(printer, &row, next, stretch->first);
        passed = print_stretch(kernel, &row, stretch, place);
        next = stretch->first + stretch->count;
    }
    print_statements(printer, &row, next, row.count);
    printer->block_names.count = names;
    printer->cause = outer_cause;
}
