#include "ui/views/rationale.h"

#include "advisors/advice.h"
#include "ir/print.h"
#include "ui/text.h"
#include "ui/views/gains.h"
#include "ui/views/internals.h"
#include "ui/views/phrases.h"

static const char *access_text(lw_arena *arena, const lw_expr *place, bool writes)
{
    return lw_format(arena, "%-6s %s, line %u", writes ? "writes" : "reads", lw_expr_text(arena, place),
                     place->origin.range.line);
}

/* The two iterations, one above the other, joined by the element that they share. */
static void draw_witness(lw_page *page, const lw_witness *witness)
{
    lw_arena *arena = page->arena;
    int width = (int)MAX(strlen(witness->first_iteration), strlen(witness->second_iteration));
    lw_page_line(page, LW_STYLE_CODE, "    %-*s  %s", width, witness->first_iteration,
                 access_text(arena, witness->first, witness->first_writes));
    lw_page_line(page, LW_STYLE_CODE, "    %*s    | both are %s%s%s", width, "", witness->element,
                 witness->given ? ", with " : "", witness->given ? witness->given : "");
    lw_page_line(page, LW_STYLE_CODE, "    %-*s  %s", width, witness->second_iteration,
                 access_text(arena, witness->second, witness->second_writes));
}

static void describe_reason(lw_page *page, const lw_loop *loop, const lw_reason *reason)
{
    lw_range at = lw_reason_place(loop, reason);
    lw_range whole = loop->stmt->origin.range;
    bool is_inside = at.file == whole.file && at.begin >= whole.begin && at.begin < whole.end;
    const char *place =
        is_inside ? lw_format(page->arena, "Line %u", at.line) : lw_place_text(page->arena, at);
    lw_page_say(page, LW_STYLE_PLAIN, "  %s: %s [%s]", place, reason->message, reason->id);
    const lw_witness *witness = reason->witness;
    if (witness && witness->first && witness->second && witness->first_iteration && witness->second_iteration)
        draw_witness(page, witness);
    else if (witness)
        lw_page_say(page, LW_STYLE_CODE, "    For example: %s", lw_witness_text(page->arena, witness));
}

static void describe_sharing(lw_page *page, const lw_loop *loop)
{
    LW_EACH(guard, loop->guards)
        if (!lw_reasons_name_guard(loop, guard))
            lw_page_say(page, LW_STYLE_PLAIN, "  Checked before the loop: %s.", guard->text);
    lw_strings private = lw_private_names(page->arena, loop);
    if (private.count)
        lw_page_say(page, LW_STYLE_PLAIN, "  Each thread has its own %s.",
                    lw_join(page->arena, &private, ", "));
    lw_combined_list reductions = lw_loop_reductions(page->arena, loop);
    LW_EACH(each, reductions)
        lw_page_say(page, LW_STYLE_PLAIN, "  %s is a %s: %s.", each->name, lw_combine_name(each->combine),
                    each->is_atomic ? "threads update each element one at a time (atomically)"
                                    : "each thread keeps a part, and the parts are combined");
}

static void describe_decision(lw_page *page, const lw_decision *decision, const lw_loop *loop, lw_tier tier)
{
    lw_page_heading(page, "In the port");
    lw_page_say(page, LW_STYLE_PLAIN, "  %s [%s]", decision->message, decision->id);
    if (!decision->region || decision->region->loop != loop || tier == LW_NOVICE)
        return;
    LW_EACH(kernel, decision->region->kernels)
        if (!strstr(decision->message, kernel->why))
            lw_page_say(page, LW_STYLE_PLAIN, "  %s", kernel->why);
    if (tier == LW_EXPERT)
        lw_describe_region(page, decision->region);
}

static void describe_advice(lw_page *page, const lw_plan *plan, const lw_loop *loop)
{
    lw_advices advices = lw_advise(page->arena, plan, loop);
    if (advices.count)
        lw_page_heading(page, "Ways forward");
    LW_EACH(advice, advices) {
        lw_page_say(page, LW_STYLE_PLAIN, "  %s [%s]", advice->message, advice->id);
        if (advice->changes_results)
            lw_page_say(page, LW_STYLE_CAUTION,
                        "    This changes the results, so it is yours to decide and to write.");
        if (advice->replacement)
            lw_page_say(page, LW_STYLE_CODE, "    To see the change: loopwright apply %s %s INPUT",
                        advice->id, lw_shell_word(page->arena, loop->id));
    }
}

void lw_describe_loop(lw_page *page, const lw_plan *plan, const lw_loop *loop, lw_tier tier)
{
    lw_describe_loop_within(page, plan, loop, tier, LW_NARROWEST_PICTURE);
}

void lw_describe_loop_within(lw_page *page, const lw_plan *plan, const lw_loop *loop, lw_tier tier,
                             G_GNUC_UNUSED int width)
{
    lw_page_say(page, lw_verdict_style(loop->verdict), "%s: %s in %s", lw_verdict_name(loop->verdict),
                lw_loop_header(page->arena, loop), loop->stmt->function->name);
    if (tier == LW_NOVICE || !loop->reasons.count)
        lw_page_say(page, LW_STYLE_PLAIN, "  %s", lw_verdict_meaning(loop->verdict));
    LW_EACH(reason, loop->reasons)
        describe_reason(page, loop, reason);
    if (loop->assumption)
        lw_page_say(page, LW_STYLE_CAUTION, "  Assumed on your word, and not proven: %s", loop->assumption);
    if (loop->verdict < LW_SERIAL || loop->assumption)
        describe_sharing(page, loop);
    describe_decision(page, lw_decision_on(plan, loop), loop, tier);
    describe_advice(page, plan, loop);
    lw_describe_estimate(page, lw_estimate_of(plan, loop), tier);
    if (tier == LW_EXPERT) {
        lw_page_heading(page, "The model");
        lw_describe_model(page, loop);
    }
}

static void add_once(lw_arena *arena, lw_strings *ids, const char *id)
{
    LW_EACH(known, *ids)
        if (g_str_equal(*known, id))
            return;
    LW_PUSH(arena, *ids, id);
}

lw_strings lw_lessons_for(lw_arena *arena, const lw_plan *plan, const lw_loop *loop)
{
    lw_strings ids = {0};
    LW_EACH(reason, loop->reasons)
        add_once(arena, &ids, reason->id);
    if (loop->verdict == LW_PARALLEL)
        add_once(arena, &ids, lw_verdict_name(loop->verdict));
    lw_advices advices = lw_advise(arena, plan, loop);
    LW_EACH(advice, advices)
        add_once(arena, &ids, advice->id);
    add_once(arena, &ids, lw_decision_on(plan, loop)->id);
    return ids;
}
