#include "advisors/plugins/plugins.h"
#include "advisors/settings/knobs.h"
#include "advisors/transformations/transformations.h"
#include "ir/print.h"

/* The most useful first. */
static bool (*const transformations[])(lw_draft *draft) = {
    lw_try_interchange, lw_try_array_scan,   lw_try_carried_scalars, lw_try_array_expansion,
    lw_try_peeling,     lw_try_distribution, lw_try_wavefront,       lw_try_fusion,
};

static lw_advice finished(const lw_draft *draft)
{
    lw_advice advice = {.id = draft->id, .message = draft->message};
    if (draft->proviso) {
        advice.message =
            lw_format(draft->arena, "%s This holds if %s, which is not proven, so the change is left to you.",
                      draft->message, draft->proviso);
    } else if (draft->obstacle) {
        advice.message = lw_format(draft->arena, "%s The change is left to you, because %s.", draft->message,
                                   draft->obstacle);
    } else {
        advice.replacement = lw_strdup(draft->arena, draft->code->str);
        advice.replaces = draft->loop->stmt->origin.range;
        if (draft->last)
            advice.replaces.end = draft->last->origin.range.end;
    }
    return advice;
}

/* ---- Advice that changes the results ---- */

/* The array that a loop relaxes in place, reading both neighbours that it has updated and ones that it has
 * not; or null. */
static const lw_expr *relaxed_in_place(const lw_plain_loop *plain)
{
    LW_EACH(write, plain->references) {
        bool reads_new = false, reads_old = false;
        if (!write->is_write || write->variable || !write->place || write->place->type->kind != LW_TYPE_FLOAT)
            continue;
        LW_EACH(read, plain->references) {
            lw_meeting meeting = lw_meeting_of(plain, write, read, NULL);
            if (read->is_write || meeting.never || !meeting.is_known[0])
                continue;
            reads_new |= meeting.distance[0] > 0;
            reads_old |= meeting.distance[0] < 0;
        }
        if (reads_new && reads_old)
            return write->place;
    }
    return NULL;
}

static const char *generator_in(const lw_plan *plan, const lw_loop *loop)
{
    const char *what = lw_effects_of_stmt(plan->whole, loop->stmt)->causes[LW_EFFECT_HIDDEN_STATE].what;
    return what && strstr(what, "rand") && !g_str_has_prefix(what, "srand") ? what : NULL;
}

static lw_advices built_in_advice(lw_arena *arena, const lw_plan *plan, const lw_loop *loop)
{
    lw_advices advices = {0};
    bool is_free = loop->verdict == LW_PARALLEL || loop->verdict == LW_REDUCTION;
    if (is_free && !lw_decision_on(plan, loop)->region)
        return advices;
    g_autoptr(GString) copying = g_string_new(NULL);
    lw_draft members = {.arena = arena, .plan = plan, .loop = loop, .code = copying};
    if (loop->verdict == LW_SERIAL && lw_try_copying_members(&members))
        LW_PUSH(arena, advices, finished(&members));
    const lw_plain_loop *plain = lw_plain_loop_of(arena, plan->whole, loop->stmt);
    for (size_t i = 0; plain && i < G_N_ELEMENTS(transformations); i++) {
        /* A guard fails whenever the iteration that peeling would take out is among the loop's. */
        bool is_needed = loop->verdict >= LW_SERIAL || transformations[i] == lw_try_fusion ||
                         (loop->verdict == LW_GUARDED && transformations[i] == lw_try_peeling);
        if (!is_needed)
            continue;
        g_autoptr(GString) code = g_string_new(NULL);
        lw_draft draft = {.arena = arena, .plan = plan, .loop = loop, .plain = plain, .code = code};
        draft.obstacle = lw_textual_obstacle(&draft);
        if (transformations[i](&draft))
            LW_PUSH(arena, advices, finished(&draft));
    }
    if (is_free)
        return advices;
    const lw_expr *relaxed = plain ? relaxed_in_place(plain) : NULL;
    if (relaxed)
        LW_PUSH(arena, advices,
                (lw_advice){.id = LW_ADVICE_USE_JACOBI,
                            .changes_results = true,
                            .message = lw_format(
                                arena,
                                "%s is computed from neighbours that this sweep has already updated, as in "
                                "Gauss-Seidel. Writing to a second array (Jacobi), or updating the points in "
                                "red and black, frees every point. That changes the results of each sweep "
                                "and how fast they converge, so it is advice only.",
                                lw_expr_text(arena, relaxed))});
    const char *generator = loop->verdict == LW_GUARDED ? NULL : generator_in(plan, loop);
    if (generator)
        LW_PUSH(arena, advices,
                (lw_advice){.id = LW_ADVICE_COUNTER_RNG,
                            .changes_results = true,
                            .message = lw_format(
                                arena,
                                "Each call of %s depends on the one before. A counter-based generator, such "
                                "as Philox, computes each number from the seed and the index alone. It draws "
                                "different numbers and so changes the results: this is advice only.",
                                generator)});
    return advices;
}

lw_advices lw_advise(lw_arena *arena, const lw_plan *plan, const lw_loop *loop)
{
    lw_advices advices = built_in_advice(arena, plan, loop);
    const lw_region *region = lw_decision_on(plan, loop)->region;
    lw_advise_of_optimisations(arena, region && region->loop == loop ? region : NULL, &advices);
    lw_advices added = lw_plugin_advice_on(plan->plugin_findings, loop);
    LW_EACH(advice, added)
        LW_PUSH(arena, advices, *advice);
    return advices;
}
