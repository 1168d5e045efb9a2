#include "advisors/writers/cuda/methods.h"

#include "advisors/wording.h"

/* A sum or an extreme goes on from launch to launch, but the order of the iterations is lost. */
static void check_results(const lw_cu_kernel *kernel)
{
    LW_EACH(result, kernel->results)
        if (result->scalar->role != LW_SCALAR_REDUCTION || result->when || result->scalar->initial)
            lw_cu_refuse(kernel->printer->source, "%s cannot be built up one colour at a time",
                         result->scalar->name);
    LW_EACH(update, kernel->loop->updates)
        if (update->combine != LW_COMBINE_SUM && update->combine != LW_COMBINE_PRODUCT)
            lw_cu_refuse(kernel->printer->source, "it makes updates that are neither sums nor products");
    /* A thread that gives up in the dry run would leave its later iterations without their colours. */
    if (kernel->context.alarm && kernel->results.count)
        lw_cu_refuse(kernel->printer->source,
                     "a loop that may stop the program cannot build up a result in colours");
}

void lw_cu_prepare_colours(lw_cu_kernel *kernel)
{
    if (!lw_uses(kernel->plan, LW_COLOURS))
        return;
    lw_cu_printer *printer = kernel->printer;
    check_results(kernel);
    printer->source->uses_colours = true;
    kernel->reorders_for_good = true;
    kernel->host_stage = lw_cu_outer_name(kernel->launcher->printer, "turn");
    kernel->context.turn = lw_cu_add_helper(printer, "lw_turn", "turn");
    LW_PUSH(printer->arena, kernel->parameters,
            lw_format(printer->arena, "lw_turn %s", kernel->context.turn->name));
    LW_PUSH(printer->arena, kernel->arguments, kernel->host_stage);
}

bool lw_cu_open_colour(lw_cu_kernel *kernel, const char *number)
{
    lw_cu_printer *printer = kernel->printer;
    if (!kernel->context.turn)
        return false;
    const char *turn = kernel->context.turn->name, *place = lw_cu_outer_name(printer, "place");
    printer->cause =
        lw_cu_mark(printer, LW_OPTIMISATION_COLOURING,
                   "Each thread takes the values of %s that its place among this colour's picks.",
                   lw_counter_name(kernel->loop));
    lw_cu_line(printer, "for (long %s = lw_first_x(); %s < %s.plan.count; %s += lw_step_x()) {", place, place,
               turn, place);
    lw_cu_line(printer, "long %s = %s.take(%s);", number, turn, place);
    return true;
}

void lw_cu_end_dry_run(const lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer;
    if (kernel->context.turn && kernel->results.count)
        lw_cu_line(printer, "%sif (%s.is_dry()) return;",
                   lw_cu_mark(printer, LW_OPTIMISATION_COLOURING,
                              "A dry run only notes what each iteration updates."),
                   kernel->context.turn->name);
}

const char *lw_cu_open_colours(const lw_cu_kernel *kernel)
{
    lw_cu_printer *host = kernel->launcher->printer;
    const char *colouring = lw_cu_outer_name(host, "colouring"), *turn = kernel->host_stage;
    host->cause =
        lw_cu_mark(host, LW_OPTIMISATION_COLOURING,
                   "After a dry run, which shows whether the colours still hold, each colour has a launch.");
    lw_cu_line(host, "static lw_colouring %s;", colouring);
    lw_cu_line(host, "for (lw_turn %s = lw_turns_of(&%s, %s, %s); lw_next_turn(&%s, &%s.plan);) {", turn,
               colouring, kernel->launcher->trips, kernel->geometry, colouring, turn);
    return lw_format(host->arena, "%s.plan.geometry", turn);
}
