#include "ui/views/gains.h"

#include "advisors/estimates.h"
#include "ui/text.h"
#include "ui/views/figure.h"
#include "ui/views/leads.h"

enum { FEWEST_RANKED = 3, MOST_RANKED = 10 };

static const char timed_speedup[] = "counts the kernels and copies of the last run on a GPU, and a share of "
                                    "the CPU's time for launching and staging.";

bool lw_is_region(const lw_plan *plan, const lw_loop *loop)
{
    const lw_region *region = lw_decision_on(plan, loop)->region;
    return region && region->loop == loop;
}

bool lw_is_a_gain(double speedup)
{
    return speedup >= 1.05;
}

const char *lw_share_text(lw_arena *arena, double share)
{
    return share < 0.01 ? "<1%" : lw_format(arena, "%.0f%%", 100 * share);
}

const char *lw_speedup_text(lw_arena *arena, double speedup)
{
    return speedup < 0.1 ? "<0.1x" : lw_format(arena, "%.*fx", speedup < 10, speedup);
}

const char *lw_estimate_text(lw_arena *arena, const lw_estimate *estimate)
{
    static const char *const places[] = {
        [LW_RUN_WHERE_IT_IS] = "where it is",
        [LW_RUN_ON_THREADS] = "on the CPU's threads",
        [LW_RUN_ON_GPU] = "on the GPU",
    };
    lw_basis host = lw_basis_of_sizes(estimate->basis);
    lw_figure speedup = {estimate->speedup, LW_FIGURE_SPEEDUP,
                         estimate->is_measured ? host : MIN(host, LW_BASIS_ESTIMATED)};
    bool is_for_data = estimate->placement == LW_RUN_ON_GPU && estimate->speedup < 1;
    return lw_format(
        arena, "%s, %s of the program%s; best run %s%s",
        lw_figure_text(arena, lw_seconds(estimate->host_seconds, host)),
        lw_figure_text(arena, (lw_figure){estimate->share, LW_FIGURE_SHARE, host}),
        speedup.value > 0 ? lw_format(arena, ", speed-up %s if ported", lw_figure_text(arena, speedup)) : "",
        places[estimate->placement], is_for_data ? " all the same, where its data are" : "");
}

static void describe_arithmetic(lw_page *page, const lw_strings *steps)
{
    LW_EACH(step, *steps)
        lw_page_say(page, LW_STYLE_FAINT, "    %s", *step);
}

void lw_describe_estimate(lw_page *page, const lw_estimate *estimate, lw_tier tier)
{
    lw_page_heading(page, estimate->is_measured ? "Measured"
                                                : lw_format(page->arena, "Estimate, from %s sizes",
                                                            lw_size_basis_name(estimate->basis)));
    lw_page_say(page, LW_STYLE_PLAIN, "  %s.", lw_estimate_text(page->arena, estimate));
    if (estimate->is_measured && estimate->transfer_seconds > 0)
        lw_page_say(page, LW_STYLE_FAINT, "  The speed-up %s", timed_speedup);
    if (tier != LW_NOVICE)
        describe_arithmetic(page, &estimate->arithmetic);
}

static void describe_row(lw_page *page, const lw_plan *plan, const lw_loop *loop, const char *third)
{
    lw_loop_figures figures = lw_figures_of(plan, loop);
    lw_range at = loop->stmt->origin.range;
    lw_page_line(page, LW_STYLE_PLAIN, "  %8s %5s %9s  %s:%u in %s",
                 lw_figure_text(page->arena, figures.host), lw_figure_text(page->arena, figures.share), third,
                 at.file->path, at.line, loop->stmt->function->name);
}

static void describe_ranking(lw_page *page, const lw_plan *plan, size_t most)
{
    const lw_outlook *outlook = lw_outlook_of(plan);
    bool has_timed = false;
    size_t shown = 0;
    lw_page_line(page, LW_STYLE_FAINT, "  %8s %5s %9s  %s", "now", "share", "speed-up", "ported loop");
    LW_EACH(estimate, outlook->ranking) {
        bool is_slight = most < SIZE_MAX && shown >= FEWEST_RANKED && (*estimate)->share < 0.01;
        if (shown == most || is_slight)
            continue;
        shown++;
        const lw_loop *loop = (*estimate)->loop;
        lw_figure speedup = lw_figures_of(plan, loop).speedup;
        describe_row(page, plan, loop, lw_figure_text(page->arena, speedup));
        has_timed |= speedup.basis == LW_BASIS_MEASURED;
    }
    if (shown < outlook->ranking.count)
        lw_page_line(page, LW_STYLE_FAINT, "  and %zu more", outlook->ranking.count - shown);
    if (has_timed && !lw_is_for_threads(plan))
        lw_page_say(page, LW_STYLE_FAINT, "  A speed-up with no ~ %s", timed_speedup);
}

static void describe_leads(lw_page *page, const lw_plan *plan, const lw_loops *leads, size_t most)
{
    if (!leads->count)
        return;
    lw_page_heading(page, lw_is_for_threads(plan) ? "Costly loops that stay on one core"
                                                  : "Costly loops that stay on the CPU");
    lw_page_line(page, LW_STYLE_FAINT, "  %8s %5s %9s  %s", "now", "share", "verdict", "loop, and why");
    for (size_t i = 0; i < MIN(leads->count, most); i++) {
        describe_row(page, plan, leads->items[i], lw_verdict_name(leads->items[i]->verdict));
        lw_page_span(page, LW_STYLE_FAINT, " [%s]", lw_obstacle_to(plan, leads->items[i]).id);
    }
    if (leads->count > most)
        lw_page_line(page, LW_STYLE_FAINT, "  and %zu more", leads->count - most);
}

static void describe_whole(lw_page *page, const lw_plan *plan)
{
    lw_arena *arena = page->arena;
    lw_figure before = lw_original_seconds(plan), after = lw_ported_seconds(plan);
    lw_figure speedup = lw_figure_ratio(before, after, LW_FIGURE_SPEEDUP);
    lw_page_say(page, LW_STYLE_STRONG, "  The whole program: from %s to %s %s, a speed-up of %s.",
                lw_figure_text(arena, before), lw_figure_text(arena, after),
                lw_is_for_threads(plan) ? "on the CPU's threads" : "with the GPU's start-up",
                lw_figure_text(arena, speedup));
    if (!lw_is_a_gain(speedup.value) && !lw_is_for_threads(plan))
        lw_page_say(page, LW_STYLE_PLAIN, "  At these sizes the GPU does not pay%s.",
                    lw_outlook_of(plan)->basis == LW_SIZE_ASSUMED && !lw_options_of(plan)->ignores_sizes
                        ? ", but at larger ones it may. The port uses it only when a loop is large enough"
                        : "");
}

void lw_describe_outlook(lw_page *page, const lw_plan *plan, lw_tier tier)
{
    const lw_outlook *outlook = lw_outlook_of(plan);
    size_t most = tier == LW_EXPERT ? SIZE_MAX : MOST_RANKED;
    lw_page_heading(page, lw_format(page->arena,
                                    "What a port would gain, estimated from %s sizes (~ marks an estimate)",
                                    lw_size_basis_name(outlook->basis)));
    if (lw_has_older_profile(plan))
        lw_page_say(page, LW_STYLE_CAUTION, "  %s", lw_older_profile_note);
    if (!outlook->ranking.count && plan->program->errors.count) {
        lw_page_say(page, LW_STYLE_PLAIN,
                    "  No gain can be seen until the errors in the input are corrected.");
        return;
    }
    if (outlook->ranking.count) {
        describe_whole(page, plan);
        describe_ranking(page, plan, most);
    } else {
        lw_page_say(page, LW_STYLE_PLAIN, "  No loop is expected to pay on %s.", lw_destination_of(plan));
    }
    if (tier != LW_NOVICE && outlook->ranking.count)
        describe_arithmetic(page, &outlook->arithmetic);
    lw_loops leads = lw_find_leads(page->arena, plan);
    describe_leads(page, plan, &leads, most);
    lw_figure rest = lw_share_beyond_leads(plan, &leads);
    if (rest.value > 0)
        lw_page_say(page, LW_STYLE_PLAIN,
                    "  Another %s of the time is spent outside loops, or in many small ones.",
                    lw_figure_text(page->arena, rest));
}
