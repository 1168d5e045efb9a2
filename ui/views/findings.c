#include "ui/views/findings.h"

#include "advisors/advice.h"
#include "advisors/ids.h"
#include "advisors/plugins/plugins.h"
#include "session/choices.h"
#include "ui/text.h"
#include "ui/views/figure.h"
#include "ui/views/gains.h"
#include "ui/views/glossary.h"
#include "ui/views/internals.h"
#include "ui/views/leads.h"
#include "ui/views/phrases.h"
#include "ui/views/plain.h"

enum { MOST_REASONS = 3 };

void lw_describe_diagnostics(lw_page *page, const lw_diagnostic *all, size_t count, bool are_errors)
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
    lw_describe_diagnostics(page, program->errors.items, program->errors.count, true);
    lw_describe_diagnostics(page, program->notes.items, program->notes.count, false);
}

const char *lw_verdict_totals(lw_arena *arena, const lw_loops *loops)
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

typedef struct {
    lw_page *page;
    const lw_plan *plan;
    lw_tier tier;
    lw_loops leads;
    GRegex *place;
} lister;

/* An editor takes any line with "NAME:NUMBER:" in it for a place, with all that goes before as the file's
 * name. So the paragraphs from `first` on, which are not places, keep only "NAME:NUMBER". */
static void hide_places(const lister *l, size_t first)
{
    for (size_t i = first; i < l->page->paragraphs.count; i++) {
        lw_paragraph *paragraph = &l->page->paragraphs.items[i];
        if (paragraph->spans.count || !g_regex_match(l->place, paragraph->text, 0, NULL))
            continue;
        g_autofree char *text = g_regex_replace(l->place, paragraph->text, -1, 0, "\\1", 0, NULL);
        paragraph->text = lw_strdup(l->page->arena, text);
    }
}

static bool is_same_reason(const lw_reason *a, const lw_reason *b)
{
    return a->at.file == b->at.file && a->at.begin == b->at.begin && g_str_equal(a->message, b->message);
}

/* Whether the loop around it has said all that there is to say. */
static bool repeats_parent(const lw_loop *loop)
{
    const lw_loop *parent = loop->parent;
    if (!parent || parent->verdict != loop->verdict || parent->reasons.count != loop->reasons.count)
        return false;
    for (size_t i = 0; i < loop->reasons.count; i++)
        if (!is_same_reason(&loop->reasons.items[i], &parent->reasons.items[i]))
            return false;
    return loop->reasons.count > 0;
}

/* Null if the reason's own words give the example already, or it has no element to show. */
static const char *example_for(lw_arena *arena, const lw_reason *reason)
{
    const lw_witness *witness = reason->witness;
    if (!witness || !witness->first_iteration || (!witness->first_writes && !witness->second_writes))
        return NULL;
    if (!strstr(reason->message, witness->first_iteration))
        return lw_format(arena, "for example: %s", lw_witness_text(arena, witness));
    return witness->given ? lw_format(arena, "for example with %s", witness->given) : NULL;
}

static void list_reasons(const lister *l, const lw_loop *loop)
{
    lw_arena *arena = l->page->arena;
    size_t count = l->tier == LW_EXPERT ? loop->reasons.count : MIN(loop->reasons.count, MOST_REASONS);
    for (size_t i = 0; i < count; i++) {
        const lw_reason *reason = &loop->reasons.items[i];
        lw_page_line(l->page, LW_STYLE_PLAIN, "%s: note: %s [%s]",
                     lw_place_text(arena, lw_reason_place(loop, reason)), reason->message, reason->id);
        const char *example = i == 0 || l->tier == LW_EXPERT ? example_for(arena, reason) : NULL;
        if (example)
            lw_page_line(l->page, LW_STYLE_PLAIN, "    %s", example);
    }
    if (count < loop->reasons.count)
        lw_page_line(l->page, LW_STYLE_FAINT, "    and %zu more, which --tier expert lists",
                     loop->reasons.count - count);
}

static void list_sharing(lw_page *page, const lw_loop *loop)
{
    LW_EACH(guard, loop->guards)
        if (!lw_reasons_name_guard(loop, guard))
            lw_page_line(page, LW_STYLE_PLAIN, "    checked first: %s", guard->text);
    lw_strings private = lw_private_names(page->arena, loop);
    if (private.count && loop->verdict < LW_SERIAL)
        lw_page_line(page, LW_STYLE_PLAIN, "    private: %s", lw_join(page->arena, &private, ", "));
}

static void list_prospects(const lister *l, const lw_loop *loop)
{
    lw_page *page = l->page;
    const lw_decision *decision = lw_decision_on(l->plan, loop);
    const lw_estimate *estimate = lw_estimate_of(l->plan, loop);
    bool is_region = lw_is_region(l->plan, loop);
    if (l->tier == LW_EXPERT || !g_str_equal(decision->id, LW_DECISION_NOT_INDEPENDENT))
        lw_page_line(page, is_region ? LW_STYLE_PLAIN : LW_STYLE_FAINT, "    port: %s [%s]",
                     decision->message, decision->id);
    if (is_region || estimate->placement == LW_RUN_ON_THREADS || l->tier == LW_EXPERT ||
        lw_deserves_warning(&l->leads, loop))
        lw_page_line(page, LW_STYLE_PLAIN, "    %s: %s", estimate->is_measured ? "measured" : "estimate",
                     lw_estimate_text(page->arena, estimate));
}

static void list_advice(const lister *l, const lw_loop *loop)
{
    lw_advices advices = lw_advise(l->page->arena, l->plan, loop);
    LW_EACH(advice, advices)
        lw_page_line(l->page, LW_STYLE_CODE, "    advice%s: %s [%s]",
                     advice->changes_results ? " (changes the results)" : "", advice->message, advice->id);
    lw_plugin_facts facts = lw_plugin_facts_on(l->plan->plugin_findings, loop);
    LW_EACH(fact, facts)
        lw_page_line(l->page, LW_STYLE_PLAIN, "    fact from the plug-in %s: %s = %s", fact->plugin,
                     fact->name, fact->value);
}

static void list_plainly(const lister *l, const lw_loop *loop, bool is_part, bool repeats)
{
    const lw_decision *decision = lw_decision_on(l->plan, loop);
    if (!is_part && loop->verdict >= LW_SERIAL && !repeats)
        lw_say_reason_plainly(l->page, loop, loop->reasons.items);
    if (!is_part && !g_str_equal(decision->id, LW_DECISION_NOT_INDEPENDENT))
        lw_say_decision_plainly(l->page, l->plan, loop);
    lw_advices advices = lw_advise(l->page->arena, l->plan, loop);
    LW_EACH(advice, advices)
        if (lw_is_safe_advice(advice))
            lw_say_advice_plainly(l->page, loop, advice);
}

static void list_loop(const lister *l, const lw_loop *loop)
{
    lw_page *page = l->page;
    const lw_region *region = lw_decision_on(l->plan, loop)->region;
    bool is_brief = l->tier != LW_EXPERT, is_part = is_brief && region && region->loop != loop;
    bool warns = lw_deserves_warning(&l->leads, loop), repeats = is_brief && !warns && repeats_parent(loop);
    lw_page_line(page, lw_verdict_style(loop->verdict), "%s: %s: %s: %s in %s",
                 lw_place_text(page->arena, loop->stmt->origin.range), warns ? "warning" : "note",
                 lw_verdict_name(loop->verdict), lw_loop_header(page->arena, loop),
                 loop->stmt->function->name);
    if (is_part)
        lw_page_span(page, LW_STYLE_FAINT, "; ported with the loop at line %u",
                     region->loop->stmt->origin.range.line);
    else if (repeats)
        lw_page_span(page, LW_STYLE_FAINT, "; for the same reason as the loop around it");
    if (l->tier != LW_NOVICE && !repeats)
        list_reasons(l, loop);

    size_t details = page->paragraphs.count;
    if (loop->assumption)
        lw_page_line(page, LW_STYLE_CAUTION, "    %s", loop->assumption);
    if (l->tier == LW_NOVICE) {
        list_plainly(l, loop, is_part, repeats);
    } else {
        if (!is_part) {
            list_sharing(page, loop);
            list_prospects(l, loop);
        }
        list_advice(l, loop);
    }
    if (l->tier == LW_EXPERT)
        lw_describe_model(page, loop);
    hide_places(l, details);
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

/* The end of a long list is all that a terminal shows of it, so this repeats the outcome. */
static void say_next_step(const lister *l)
{
    lw_arena *arena = l->page->arena;
    const lw_plan *plan = l->plan;
    lw_figure before = lw_original_seconds(plan);
    lw_figure speedup = lw_figure_ratio(before, lw_ported_seconds(plan), LW_FIGURE_SPEEDUP);
    lw_page_gap(l->page);
    if (!plan->regions.count)
        lw_page_say(l->page, LW_STYLE_STRONG, "A port would take no loop to %s.", lw_destination_of(plan));
    else
        lw_page_say(l->page, LW_STYLE_STRONG, "A port would take %s to %s, %s.",
                    lw_counted(arena, plan->regions.count, "loop"), lw_destination_of(plan),
                    lw_is_a_gain(speedup.value)
                        ? lw_format(arena, "for a speed-up of %s", lw_figure_text(arena, speedup))
                        : "but would gain nothing at these sizes");
    if (plan->program->errors.count)
        lw_page_say(l->page, LW_STYLE_PLAIN, "Next: correct the errors in the input.");
    else if (before.basis == LW_BASIS_GUESSED && plan->program->main)
        lw_page_say(l->page, LW_STYLE_PLAIN,
                    "Next: some sizes are known only at run time, and `loopwright profile` measures them.");
    else if (plan->regions.count)
        lw_page_say(l->page, LW_STYLE_PLAIN, "Next: `loopwright port -o DIR INPUT` writes it.");
    else if (l->leads.count)
        lw_page_say(
            l->page, LW_STYLE_PLAIN, "Next: `loopwright explain %s INPUT` tells of the costliest loop.",
            lw_shell_word(arena, lw_format(arena, "%s:%u", l->leads.items[0]->stmt->origin.range.file->path,
                                           l->leads.items[0]->stmt->origin.range.line)));
}

void lw_list_findings(lw_page *page, const lw_session *session, lw_tier tier)
{
    const lw_loops *loops = lw_all_loops(session->loops);
    lw_page_heading(page, lw_verdict_totals(page->arena, loops));
    if (!loops->count)
        return;
    g_autoptr(GRegex) place = g_regex_new("(\\w:\\d+)(:\\d+(#\\d+)?)*:?", 0, 0, NULL);
    const lw_plan *plan = lw_chosen_plan(session->choices);
    lister l = {page, plan, tier, lw_find_leads(page->arena, plan), place};
    if (tier == LW_NOVICE)
        explain_verdicts(page, loops);
    lw_describe_outlook(page, plan, tier);
    lw_page_heading(page, "Each loop");
    LW_EACH(loop, *loops)
        list_loop(&l, *loop);
    say_next_step(&l);
    if (tier == LW_NOVICE)
        lw_explain_terms(page, NULL);
}
