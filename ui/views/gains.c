#include "ui/views/gains.h"

#include "ui/text.h"

enum { MOST_RANKED = 10 };

bool lw_is_region(const lw_plan *plan, const lw_loop *loop)
{
    const lw_region *region = lw_decision_on(plan, loop)->region;
    return region && region->loop == loop;
}

const char *lw_share_text(lw_arena *arena, double share)
{
    return share < 0.01 ? "<1%" : lw_format(arena, "%.0f%%", 100 * share);
}

const char *lw_speedup_text(lw_arena *arena, double speedup)
{
    return speedup < 0.1 ? "<0.1x" : lw_format(arena, "%.*fx", speedup < 10, speedup);
}

static const char *time_text(lw_arena *arena, double seconds)
{
    double scale = seconds >= 1 ? 1 : seconds >= 1e-3 ? 1e3 : 1e6;
    return lw_format(arena, "%.*f %s", seconds * scale < 10, seconds * scale,
                     scale == 1     ? "s"
                     : scale == 1e3 ? "ms"
                                    : "us");
}

const char *lw_estimate_text(lw_arena *arena, const lw_estimate *estimate)
{
    static const char *const places[] = {
        [LW_RUN_WHERE_IT_IS] = "where it is",
        [LW_RUN_ON_THREADS] = "on the CPU's threads",
        [LW_RUN_ON_GPU] = "on the GPU",
    };
    const char *speedup = estimate->speedup > 0 ? lw_format(arena, ", speed-up %s if ported",
                                                            lw_speedup_text(arena, estimate->speedup))
                                                : "";
    return lw_format(arena, "%s, %s of the program%s; best run %s", time_text(arena, estimate->host_seconds),
                     lw_share_text(arena, estimate->share), speedup, places[estimate->placement]);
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
    if (tier != LW_NOVICE)
        describe_arithmetic(page, &estimate->arithmetic);
}

static void describe_ranking(lw_page *page, const lw_outlook *outlook, size_t most)
{
    lw_arena *arena = page->arena;
    lw_page_line(page, LW_STYLE_FAINT, "  %8s %5s %8s  %s", "now", "share", "speed-up", "loop");
    for (size_t i = 0; i < MIN(outlook->ranking.count, most); i++) {
        const lw_estimate *estimate = outlook->ranking.items[i];
        lw_page_line(page, LW_STYLE_PLAIN, "  %8s %5s %8s  %s in %s%s",
                     time_text(arena, estimate->host_seconds), lw_share_text(arena, estimate->share),
                     lw_speedup_text(arena, estimate->speedup), estimate->loop->id,
                     estimate->loop->stmt->function->name, estimate->is_measured ? " (measured)" : "");
    }
    if (outlook->ranking.count > most)
        lw_page_line(page, LW_STYLE_FAINT, "  and %zu more", outlook->ranking.count - most);
}

void lw_describe_outlook(lw_page *page, const lw_plan *plan, lw_tier tier)
{
    lw_arena *arena = page->arena;
    const lw_outlook *outlook = lw_outlook_of(plan);
    lw_page_heading(page, lw_format(arena, "What a port would gain, estimated from %s sizes",
                                    lw_size_basis_name(outlook->basis)));
    if (outlook->ranking.count) {
        describe_ranking(page, outlook, tier == LW_EXPERT ? SIZE_MAX : MOST_RANKED);
        lw_page_say(page, LW_STYLE_PLAIN,
                    "  The whole program: from %s to %s with the GPU's start-up, a speed-up of %s.",
                    time_text(arena, outlook->host_seconds), time_text(arena, outlook->port_seconds),
                    lw_speedup_text(arena, outlook->speedup));
        if (outlook->speedup < 1)
            lw_page_say(page, LW_STYLE_PLAIN, "  At these sizes the GPU does not pay.");
    } else if (plan->program->errors.count) {
        lw_page_say(page, LW_STYLE_PLAIN,
                    "  No gain can be seen until the errors in the input are corrected.");
        return;
    } else {
        lw_page_say(page, LW_STYLE_PLAIN, "  No loop is expected to pay on the GPU.");
    }
    if (tier != LW_NOVICE)
        describe_arithmetic(page, &outlook->arithmetic);
    if (outlook->basis == LW_SIZE_ASSUMED)
        lw_page_say(page, LW_STYLE_PLAIN,
                    "  Some sizes are known only at run time. `loopwright profile` measures them.");
}
