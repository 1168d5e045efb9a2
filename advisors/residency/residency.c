/* The order of residency planning. */
#include "advisors/residency/keeper.h"

/* Which side is valid at exit is not known statically, and by then the device may have shut down. */
static void protect_exit_handlers(lw_keeper *keeper)
{
    LW_EACH(handler, *lw_exit_handlers(keeper->facts)) {
        const lw_effects *effects = lw_effects_of_function(keeper->facts, *handler);
        const char *why = lw_format(keeper->arena, "%s uses it while the program exits", (*handler)->name);
        for (int writes = 0; writes < 2; writes++) {
            LW_EACH(object, *(writes ? effects->writes : effects->reads))
                if (lw_is_at_risk(keeper, *object, writes, LW_ANY_TRAFFIC))
                    lw_let_escape(keeper, lw_tracked_class(keeper, *object), (*handler)->origin.range, why);
        }
    }
}

const lw_residency *lw_plan_residency(lw_arena *arena, const lw_plan *plan)
{
    g_autoptr(lw_arena) scratch = lw_arena_new();
    lw_residency *result = LW_NEW(arena, lw_residency);
    result->class_of = lw_pointer_map(arena);
    result->region_of = lw_pointer_map(arena);
    result->work_arrays = lw_pointer_map(arena);
    if (plan->regions.count == 0)
        return result;
    lw_keeper keeper = {
        .arena = arena, .scratch = scratch, .plan = plan, .facts = plan->whole, .result = result};
    lw_survey_host(&keeper);
    lw_find_work_arrays(&keeper);
    lw_form_classes(&keeper);
    /* A class that escapes needs none of the hooks that it was given, and its copies become host accesses. */
    do {
        keeper.has_new_escape = false;
        result->hooks.count = 0;
        lw_trace_launches(&keeper);
        protect_exit_handlers(&keeper);
        LW_EACH(function, plan->program->functions)
            lw_place_hooks(&keeper, *function);
    } while (keeper.has_new_escape);
    return result;
}
