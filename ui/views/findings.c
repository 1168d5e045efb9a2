#include "ui/views/findings.h"

#include "ui/text.h"
#include "ui/views/internals.h"
#include "ui/views/phrases.h"

void lw_describe_errors(lw_page *page, const lw_program *program)
{
    const char *last_remedy = NULL;
    LW_EACH(error, program->errors) {
        const char *position =
            error->line ? lw_format(page->arena, ":%u:%u", error->line, error->column) : "";
        lw_page_line(page, LW_STYLE_BAD, "%s%s: error: %s [%s]", error->path, position, error->message,
                     error->id);
        if (error->remedy && g_strcmp0(error->remedy, last_remedy) != 0)
            lw_page_line(page, LW_STYLE_PLAIN, "    %s", error->remedy);
        last_remedy = error->remedy;
    }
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

static void list_loop(lw_page *page, const lw_session *session, const lw_loop *loop, lw_tier tier)
{
    lw_arena *arena = page->arena;
    lw_page_line(page, lw_verdict_style(loop->verdict), "%s: %s: %s in %s",
                 lw_place_text(arena, loop->stmt->origin.range), lw_verdict_name(loop->verdict),
                 lw_loop_header(arena, loop), loop->stmt->function->name);
    list_reasons(page, loop, tier);
    if (tier >= LW_INTERMEDIATE) {
        LW_EACH(guard, loop->guards)
            lw_page_line(page, LW_STYLE_PLAIN, "    checked first: %s", guard->text);
        lw_strings private = lw_private_names(arena, loop);
        if (private.count && loop->verdict < LW_SERIAL)
            lw_page_line(page, LW_STYLE_PLAIN, "    private: %s", lw_join(arena, &private, ", "));
    }
    if (session->advised) {
        const lw_decision *decision = lw_decision_on(session->advised, loop);
        lw_page_line(page, LW_STYLE_FAINT, "    port: %s [%s]", decision->message, decision->id);
    }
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
    lw_page_heading(page, lw_verdict_totals(page->arena, loops));
    if (tier == LW_NOVICE)
        explain_verdicts(page, loops);
}
