#include "ui/views/figure.h"

#include <math.h>

#include "advisors/estimates.h"
#include "advisors/wording.h"
#include "ui/views/gains.h"

lw_figure lw_seconds(double value, lw_basis basis)
{
    return (lw_figure){value, LW_FIGURE_SECONDS, basis};
}

lw_figure lw_figure_sum(lw_figure a, lw_figure b)
{
    return (lw_figure){a.value + b.value, a.kind, MIN(a.basis, b.basis)};
}

lw_figure lw_figure_ratio(lw_figure a, lw_figure b, lw_figure_kind kind)
{
    return (lw_figure){b.value > 0 ? a.value / b.value : 0, kind, MIN(a.basis, b.basis)};
}

const char *lw_figure_text(lw_arena *arena, lw_figure figure)
{
    const char *text = figure.kind == LW_FIGURE_SECONDS   ? lw_seconds_text(arena, figure.value)
                       : figure.kind == LW_FIGURE_SPEEDUP ? lw_speedup_text(arena, figure.value)
                                                          : lw_share_text(arena, figure.value);
    if (figure.basis > LW_BASIS_ESTIMATED)
        return text;
    /* An estimate has no bound to give: one that is too small to show is about nothing. */
    if (*text == '<')
        return figure.kind == LW_FIGURE_SHARE ? "~0%" : "~0.0x";
    return lw_format(arena, "~%s", text);
}

const char *lw_basis_name(lw_basis basis)
{
    static const char *const names[] = {
        [LW_BASIS_GUESSED] = "estimated from assumed sizes",
        [LW_BASIS_ESTIMATED] = "estimated",
        [LW_BASIS_OTHER_PORT] = "measured on another port",
        [LW_BASIS_MEASURED] = "measured",
    };
    return names[basis];
}

lw_basis lw_basis_of_sizes(lw_size_basis sizes)
{
    return sizes == LW_SIZE_MEASURED   ? LW_BASIS_MEASURED
           : sizes == LW_SIZE_CONSTANT ? LW_BASIS_ESTIMATED
                                       : LW_BASIS_GUESSED;
}

lw_figure lw_original_seconds(const lw_plan *plan)
{
    const lw_outlook *outlook = lw_outlook_of(plan);
    /* The outlook stretches the program to hold its regions, whose times may be estimates. */
    bool is_stretched = outlook->host_seconds > lw_program_seconds(lw_costs_of(plan)).value;
    return lw_seconds(outlook->host_seconds, MIN(lw_basis_of_sizes(outlook->basis),
                                                 is_stretched ? LW_BASIS_ESTIMATED : LW_BASIS_MEASURED));
}

lw_figure lw_ported_seconds(const lw_plan *plan)
{
    const lw_outlook *outlook = lw_outlook_of(plan);
    return lw_seconds(outlook->port_seconds, MIN(lw_basis_of_sizes(outlook->basis), LW_BASIS_ESTIMATED));
}

lw_loop_figures lw_figures_of(const lw_plan *plan, const lw_loop *loop)
{
    const lw_estimate *estimate = lw_estimate_of(plan, loop);
    const lw_loop_measurement *seen = lw_measurement_of(lw_costs_of(plan), loop);
    lw_basis host = lw_basis_of_sizes(estimate->basis);
    /* The planner passes over a time that was of another kernel than the loop's settings give. */
    bool is_timed = lw_is_region(plan, loop) && seen && seen->kernel_seconds > 0 &&
                    fabs(estimate->kernel_seconds / seen->kernel_seconds - 1) < 1e-9;
    lw_basis device = is_timed ? LW_BASIS_MEASURED : MIN(host, LW_BASIS_ESTIMATED);
    return (lw_loop_figures){
        .host = lw_seconds(estimate->host_seconds, host),
        .share = {estimate->share, LW_FIGURE_SHARE, MIN(host, lw_basis_of_sizes(lw_outlook_of(plan)->basis))},
        .kernels = lw_seconds(is_timed ? seen->kernel_seconds : estimate->kernel_seconds, device),
        .transfers = lw_seconds(estimate->transfer_seconds, device),
        .speedup = {estimate->speedup, LW_FIGURE_SPEEDUP, MIN(host, device)},
    };
}

bool lw_has_older_profile(const lw_plan *plan)
{
    const lw_measurements *measured = lw_options_of(plan)->measured;
    return measured && measured->is_older;
}

const char lw_older_profile_note[] = "The profile is from before an edit, and serves for the loops that did "
                                     "not change. `loopwright profile` makes a new one.";
