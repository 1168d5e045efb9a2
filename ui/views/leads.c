#include "ui/views/leads.h"

#include "advisors/advice.h"
#include "advisors/estimates.h"

static const double least_share = 0.01;

static double seconds_of(const lw_plan *plan, const lw_loop *loop)
{
    return lw_estimate_of(plan, loop)->host_seconds;
}

static int longest_first(const void *first, const void *second, void *plan)
{
    const lw_loop *a = *(const lw_loop *const *)first, *b = *(const lw_loop *const *)second;
    double x = seconds_of(plan, a), y = seconds_of(plan, b);
    return x != y ? (x < y) - (x > y) : (a->stmt->id > b->stmt->id) - (a->stmt->id < b->stmt->id);
}

static bool has_same_cause(const lw_loop *a, const lw_loop *b)
{
    const lw_reason *x = a->reasons.items, *y = b->reasons.items;
    return x && y && x->at.file == y->at.file && x->at.begin == y->at.begin && g_str_equal(x->id, y->id);
}

/* A time loop is serial by nature, and what matters is the loops within it. */
static bool only_drives(lw_arena *arena, const lw_plan *plan, const lw_loop *loop)
{
    double within = 0;
    LW_EACH(inner, *lw_loops_within(lw_costs_of(plan), loop))
        within += has_same_cause(loop, inner->loop) ? 0 : seconds_of(plan, inner->loop);
    return loop->verdict == LW_SERIAL && within > seconds_of(plan, loop) / 2 &&
           !lw_advise(arena, plan, loop).count;
}

static void cover(const lw_plan *plan, const lw_loop *loop, GHashTable *covered)
{
    if (g_hash_table_add(covered, (void *)loop))
        LW_EACH(inner, *lw_loops_within(lw_costs_of(plan), loop))
            cover(plan, inner->loop, covered);
}

static bool holds_region(const lw_plan *plan, const lw_loop *loop)
{
    g_autoptr(GHashTable) within = g_hash_table_new(NULL, NULL);
    cover(plan, loop, within);
    LW_EACH(region, plan->regions)
        if (g_hash_table_contains(within, (*region)->loop))
            return true;
    return false;
}

static bool has_profile(const lw_plan *plan)
{
    const lw_measurements *measured = lw_options_of(plan)->measured;
    for (size_t i = 0; measured && i < measured->loops.count; i++)
        if (measured->loops.items[i].iterations > 0)
            return true;
    return false;
}

/* A loop that the profile did not reach still has an estimate, for other inputs. One in a macro may have had
 * no probe. */
static bool is_hot(const lw_plan *plan, const lw_loop *loop, bool is_profiled)
{
    if (is_profiled && !loop->stmt->origin.from_macro && !lw_measurement_of(lw_costs_of(plan), loop))
        return false;
    return lw_estimate_of(plan, loop)->share >= least_share;
}

lw_loops lw_find_leads(lw_arena *arena, const lw_plan *plan)
{
    lw_loops hot = {0}, leads = {0};
    bool is_profiled = has_profile(plan);
    LW_EACH(loop, *lw_all_loops(plan->loops))
        if (!lw_decision_on(plan, *loop)->region && is_hot(plan, *loop, is_profiled))
            LW_PUSH(arena, hot, *loop);
    if (hot.count)
        g_qsort_with_data((const void *)hot.items, (int)hot.count, sizeof(const lw_loop *), longest_first,
                          (void *)plan);
    GHashTable *covered = lw_pointer_map(arena);
    LW_EACH(loop, hot)
        if (!g_hash_table_contains(covered, *loop) && !only_drives(arena, plan, *loop) &&
            !holds_region(plan, *loop)) {
            LW_PUSH(arena, leads, *loop);
            cover(plan, *loop, covered);
        }
    return leads;
}

lw_figure lw_share_beyond_leads(const lw_plan *plan, const lw_loops *leads)
{
    lw_figure whole = lw_original_seconds(plan);
    double share = whole.value > 0 ? 1 - lw_outlook_of(plan)->ported_share : 0;
    LW_EACH(lead, *leads)
        share -= lw_estimate_of(plan, *lead)->share;
    /* A loop that is too short to time is estimated even in a profile. */
    return (lw_figure){share >= 0.2 ? share : 0, LW_FIGURE_SHARE, MIN(whole.basis, LW_BASIS_ESTIMATED)};
}

bool lw_deserves_warning(const lw_loops *leads, const lw_loop *loop)
{
    LW_EACH(lead, *leads)
        if (*lead == loop)
            return loop->verdict >= LW_SERIAL && !loop->assumption;
    return false;
}

lw_obstacle lw_obstacle_to(const lw_plan *plan, const lw_loop *loop)
{
    const lw_decision *decision = lw_decision_on(plan, loop);
    const lw_reason *reason = loop->verdict >= LW_SERIAL && !loop->assumption ? loop->reasons.items : NULL;
    return reason ? (lw_obstacle){reason->id, reason->message, reason}
                  : (lw_obstacle){decision->id, decision->message, NULL};
}
