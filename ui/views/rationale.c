#include "ui/views/rationale.h"

#include "advisors/advice.h"
#include "advisors/plugins/plugins.h"
#include "ui/pictures/pictures.h"
#include "ui/text.h"
#include "ui/views/gains.h"
#include "ui/views/internals.h"
#include "ui/views/phrases.h"
#include "ui/views/plain.h"

enum { MOST_PLAIN_GUARDS = 3 };

static void describe_reason(lw_page *page, const lw_loop *loop, const lw_reason *reason)
{
    lw_range at = lw_reason_place(loop, reason);
    lw_range whole = loop->stmt->origin.range;
    bool is_inside = at.file == whole.file && at.begin >= whole.begin && at.begin < whole.end;
    const char *place =
        is_inside ? lw_format(page->arena, "Line %u", at.line) : lw_place_text(page->arena, at);
    lw_page_say(page, LW_STYLE_PLAIN, "  %s: %s [%s]", place, reason->message, reason->id);
}

/* A novice is told of each kind of guard once. */
static bool repeats_a_guard(const lw_loop *loop, const lw_reason *reason)
{
    for (const lw_reason *earlier = loop->reasons.items; earlier < reason; earlier++)
        if (g_str_equal(earlier->id, reason->id) && strstr(reason->message, "checks before the loop"))
            return true;
    return false;
}

static void describe_reasons(lw_page *page, const lw_plan *plan, const lw_loop *loop, lw_tier tier, int width)
{
    LW_EACH(reason, loop->reasons) {
        if (tier != LW_NOVICE)
            describe_reason(page, loop, reason);
        else if (!repeats_a_guard(loop, reason))
            lw_say_reason_plainly(page, loop, reason);
        lw_picture_dependence(page, plan->whole, loop, reason, width);
    }
}

static void list_guards_plainly(lw_page *page, const lw_guards *guards)
{
    lw_strings texts = {0};
    for (size_t i = 0; i < MIN(guards->count, MOST_PLAIN_GUARDS); i++)
        LW_PUSH(page->arena, texts, guards->items[i].text);
    if (texts.count < guards->count)
        LW_PUSH(page->arena, texts, lw_format(page->arena, "and %zu more", guards->count - texts.count));
    if (texts.count)
        lw_page_say(page, LW_STYLE_PLAIN, "  The port tests this for you: %s.",
                    lw_join(page->arena, &texts, "; "));
}

static void describe_sharing_plainly(lw_page *page, const lw_plan *plan, const lw_loop *loop, int width)
{
    lw_picture_independence(page, plan->whole, loop, width);
    list_guards_plainly(page, &loop->guards);
    lw_strings private = lw_private_names(page->arena, loop);
    if (!private.count)
        return;
    lw_page_say(page, LW_STYLE_PLAIN, "  Each thread gets its own ");
    lw_page_span(page, LW_STYLE_CODE, "%s", lw_join(page->arena, &private, ", "));
    lw_page_span(page, LW_STYLE_PLAIN, ", since no iteration needs what another left there.");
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

static void describe_decision(lw_page *page, const lw_plan *plan, const lw_loop *loop, lw_tier tier)
{
    const lw_decision *decision = lw_decision_on(plan, loop);
    lw_page_heading(page, "In the port");
    if (tier == LW_NOVICE)
        lw_say_decision_plainly(page, plan, loop);
    else
        lw_page_say(page, LW_STYLE_PLAIN, "  %s [%s]", decision->message, decision->id);
    if (!decision->region || decision->region->loop != loop || tier == LW_NOVICE)
        return;
    LW_EACH(kernel, decision->region->kernels)
        if (!strstr(decision->message, kernel->why))
            lw_page_say(page, LW_STYLE_PLAIN, "  %s", kernel->why);
    if (tier == LW_EXPERT)
        lw_describe_region(page, decision->region);
}

static void show_command(lw_page *page, const lw_loop *loop, const lw_advice *advice)
{
    lw_page_say(page, LW_STYLE_CODE, "    To see the change: loopwright apply %s %s%s INPUT", advice->id,
                lw_shell_word(page->arena, loop->id), advice->plugin ? " --plugin FILE" : "");
}

static void describe_advice(lw_page *page, const lw_loop *loop, const lw_advices *advices)
{
    if (advices->count)
        lw_page_heading(page, "Ways forward");
    LW_EACH(advice, *advices) {
        lw_page_say(page, LW_STYLE_PLAIN, "  %s [%s]", advice->message, advice->id);
        if (advice->changes_results)
            lw_page_say(page, LW_STYLE_CAUTION,
                        "    This changes the results, so it is yours to decide and to write.");
        if (advice->replacement)
            show_command(page, loop, advice);
    }
}

/* Only what is proven to keep the results is offered. The rest is named, as something to read about. */
static void describe_advice_plainly(lw_page *page, const lw_loop *loop, const lw_advices *advices)
{
    size_t offered = 0, withheld = 0;
    LW_EACH(advice, *advices) {
        if (!lw_is_safe_advice(advice))
            continue;
        if (!offered++)
            lw_page_heading(page, "A safe way forward");
        lw_say_advice_plainly(page, loop, advice);
        show_command(page, loop, advice);
    }
    LW_EACH(advice, *advices) {
        if (lw_is_safe_advice(advice))
            continue;
        if (!withheld++)
            lw_page_heading(page, "Ideas that are not offered here");
        lw_say_advice_plainly(page, loop, advice);
        lw_page_say(page, LW_STYLE_CAUTION, "    %s",
                    advice->changes_results ? "It would change your results."
                                            : "Loopwright cannot make this change and vouch for it.");
    }
}

static void describe_plugin_facts(lw_page *page, const lw_plan *plan, const lw_loop *loop)
{
    lw_plugin_facts facts = lw_plugin_facts_on(plan->plugin_findings, loop);
    LW_EACH(fact, facts)
        lw_page_say(page, LW_STYLE_PLAIN, "  From the plug-in %s: %s = %s", fact->plugin, fact->name,
                    fact->value);
}

void lw_describe_why(lw_page *page, const lw_plan *plan, const lw_loop *loop, lw_tier tier, int width)
{
    if (!loop->reasons.count || (tier == LW_NOVICE && loop->verdict != LW_SERIAL))
        lw_page_say(page, LW_STYLE_PLAIN, "  %s", lw_verdict_meaning(loop->verdict));
    describe_reasons(page, plan, loop, tier, width);
    if (loop->assumption)
        lw_page_say(page, LW_STYLE_CAUTION, "  Assumed on your word, and not proven: %s", loop->assumption);
    if (tier == LW_NOVICE && loop->verdict < LW_SERIAL)
        describe_sharing_plainly(page, plan, loop, width);
    else if (loop->verdict < LW_SERIAL || loop->assumption)
        describe_sharing(page, loop);
}

void lw_describe_loop(lw_page *page, const lw_plan *plan, const lw_loop *loop, lw_tier tier)
{
    lw_describe_loop_within(page, plan, loop, tier, LW_NARROWEST_PICTURE);
}

void lw_describe_loop_within(lw_page *page, const lw_plan *plan, const lw_loop *loop, lw_tier tier, int width)
{
    lw_page_say(page, lw_verdict_style(loop->verdict), "%s: ", lw_verdict_name(loop->verdict));
    lw_page_span(page, LW_STYLE_CODE, "%s in %s", lw_loop_header(page->arena, loop),
                 loop->stmt->function->name);
    lw_describe_why(page, plan, loop, tier, width);
    if (tier != LW_NOVICE)
        describe_plugin_facts(page, plan, loop);
    describe_decision(page, plan, loop, tier);
    lw_advices advices = lw_advise(page->arena, plan, loop);
    (tier == LW_NOVICE ? describe_advice_plainly : describe_advice)(page, loop, &advices);
    lw_describe_estimate(page, lw_estimate_of(plan, loop), tier);
    if (tier == LW_EXPERT)
        lw_describe_internals(page, plan, loop);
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
