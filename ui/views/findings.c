#include "ui/views/findings.h"

#include "advisors/advice.h"
#include "ui/text.h"
#include "ui/views/gains.h"
#include "ui/views/internals.h"
#include "ui/views/phrases.h"

static void describe_diagnostics(lw_page *page, const lw_diagnostic *all, size_t count, bool are_errors)
{
    for (size_t i = 0; i < count; i++) {
        const lw_diagnostic *each = &all[i];
        const char *position = each->line ? lw_format(page->arena, ":%u:%u", each->line, each->column) : "";
        lw_page_line(page, are_errors ? LW_STYLE_BAD : LW_STYLE_CAUTION, "%s%s: %s: %s [%s]", each->path,
                     position, are_errors ? "error" : "note", each->message, each->id);
        if (each->remedy && (i == 0 || g_strcmp0(each->remedy, all[i - 1].remedy) != 0))
            lw_page_line(page, LW_STYLE_PLAIN, "    %s", each->remedy);
    }
}

void lw_describe_errors(lw_page *page, const lw_program *program)
{
    describe_diagnostics(page, program->errors.items, program->errors.count, true);
    describe_diagnostics(page, program->notes.items, program->notes.count, false);
}

static const char *verdict_totals(lw_arena *arena, const lw_loops *loops)
{
    size_t counts[LW_UNKNOWN + 1] = {0};
    LW_EACH(loop, *loops)
        counts[(*loop)->verdict]++;
    lw_strings parts = {0};
    for (lw_verdict verdict = 0; verdict <= LW_UNKNOWN; verdict++)
        if (counts[verdict])
            LW_PUSH(arena, parts, lw_format(arena, "%zu %s", counts[verdict], lw_verdict_name(verdict)));
    return lw_format(arena, "%s%s%s", lw_counted(arena, loops->count, "loop"), parts.count ? ": " : "",
                     lw_join(arena, &parts, ", "));
}

static void list_reasons(lw_page *page, const lw_loop *loop, lw_tier tier)
{
    LW_EACH(reason, loop->reasons) {
        lw_page_line(page, LW_STYLE_PLAIN, "%s: note: %s [%s]",
                     lw_place_text(page->arena, lw_reason_place(loop, reason)), reason->message, reason->id);
        if (reason->witness)
            lw_page_line(page, LW_STYLE_PLAIN, "    for example: %s",
                         lw_witness_text(page->arena, reason->witness));
        if (tier == LW_NOVICE)
            break;
    }
}

static void list_prospects(lw_page *page, const lw_plan *plan, const lw_loop *loop, lw_tier tier)
{
    const lw_decision *decision = lw_decision_on(plan, loop);
    const lw_estimate *estimate = lw_estimate_of(plan, loop);
    bool is_region = lw_is_region(plan, loop);
    if (loop->verdict < LW_SERIAL || decision->region || tier == LW_EXPERT)
        lw_page_line(page, is_region ? LW_STYLE_PLAIN : LW_STYLE_FAINT, "    port: %s [%s]",
                     decision->message, decision->id);
    if (is_region || estimate->placement == LW_RUN_ON_THREADS || tier == LW_EXPERT)
        lw_page_line(page, LW_STYLE_PLAIN, "    %s: %s", estimate->is_measured ? "measured" : "estimate",
                     lw_estimate_text(page->arena, estimate));
    lw_advices advices = lw_advise(page->arena, plan, loop);
    LW_EACH(advice, advices)
        if (tier != LW_NOVICE || !advice->changes_results)
            lw_page_line(page, LW_STYLE_CODE, "    advice%s: %s [%s]",
                         advice->changes_results ? " (changes the results)" : "", advice->message,
                         advice->id);
}

static void list_loop(lw_page *page, const lw_session *session, const lw_loop *loop, lw_tier tier)
{
    lw_arena *arena = page->arena;
    lw_page_line(page, lw_verdict_style(loop->verdict), "%s: %s: %s in %s",
                 lw_place_text(arena, loop->stmt->origin.range), lw_verdict_name(loop->verdict),
                 lw_loop_header(arena, loop), loop->stmt->function->name);
    list_reasons(page, loop, tier);
    if (loop->assumption)
        lw_page_line(page, LW_STYLE_CAUTION, "    assumed, and not proven: %s", loop->assumption);
    if (tier >= LW_INTERMEDIATE) {
        LW_EACH(guard, loop->guards)
            if (!lw_reasons_name_guard(loop, guard))
                lw_page_line(page, LW_STYLE_PLAIN, "    checked first: %s", guard->text);
        lw_strings private = lw_private_names(arena, loop);
        if (private.count && loop->verdict < LW_SERIAL)
            lw_page_line(page, LW_STYLE_PLAIN, "    private: %s", lw_join(arena, &private, ", "));
    }

    list_prospects(page, session->advised, loop, tier);
    if (tier == LW_EXPERT)
        lw_describe_model(page, loop);
}

static void explain_verdicts(lw_page *page, const lw_loops *loops)
{
    unsigned seen = 0;
    LW_EACH(loop, *loops)
        seen |= 1u << (*loop)->verdict;
    for (lw_verdict verdict = 0; verdict <= LW_UNKNOWN; verdict++)
        if (seen & 1u << verdict)
            lw_page_say(page, LW_STYLE_PLAIN, "  %s: %s", lw_verdict_name(verdict),
                        lw_verdict_meaning(verdict));
}

void lw_list_findings(lw_page *page, const lw_session *session, lw_tier tier)
{
    const lw_loops *loops = lw_all_loops(session->loops);
    LW_EACH(loop, *loops)
        list_loop(page, session, *loop, tier);
    lw_page_heading(page, verdict_totals(page->arena, loops));
    if (tier == LW_NOVICE)
        explain_verdicts(page, loops);
    if (loops->count)
        lw_describe_outlook(page, session->advised, tier);
}
