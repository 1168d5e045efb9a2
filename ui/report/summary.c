/* The report's first page: whether the port is right, how much faster it is, and what that rests on. */
#include "ui/report/sections.h"

#include "advisors/ids.h"
#include "session/choices.h"
#include "ui/text.h"
#include "ui/views/findings.h"
#include "ui/views/gains.h"

enum { MOST_RANKED = 12 };

static lw_line *announce(lw_block *section, lw_style style, const char *verdict)
{
    return lw_ink(lw_ink_styled(lw_add_notice(section, style), LW_STYLE_STRONG, verdict), " ");
}

static lw_line *announce_speed(const lw_reporter *r, lw_block *section, const lw_run *run)
{
    bool is_faster = lw_is_a_gain(lw_run_speedup(r, run).value);
    lw_line *line = announce(section, is_faster ? LW_STYLE_GOOD : LW_STYLE_CAUTION,
                             is_faster ? "Verified, and faster." : "Verified, but no faster.");
    lw_ink_circumstances(lw_ink(line, "The port gave the original's results "), run);
    return lw_ink(line, ".");
}

static lw_line *announce_status(const lw_reporter *r, lw_block *section)
{
    const lw_testimony *t = &r->testimony;
    if (!r->ported.count)
        return lw_ink(
            announce(section, LW_STYLE_PLAIN, "No loop is ported."), "%s",
            lw_all_loops(r->plan->loops)->count
                ? lw_format(r->arena,
                            "As things stand, none is both safe to run on %s and expected to pay there.",
                            lw_destination_of(r->plan))
                : "The program has no loop.");
    if (t->failed) {
        lw_line *line = announce(section, LW_STYLE_BAD, "Do not use this port.");
        lw_ink(line, g_str_equal(t->failed->outcome, "different")
                         ? "Its results differed from the original's "
                         : "It crashed or hung ");
        return lw_ink(lw_ink_circumstances(line, t->failed), ".");
    }
    if (t->timed)
        return announce_speed(r, section, t->timed);
    if (t->verified) {
        lw_line *line = announce(section, LW_STYLE_CAUTION,
                                 t->verified->is_emulated ? "Verified on the emulation only."
                                                          : "Verified, but not timed.");
        lw_ink_circumstances(lw_ink(line, "The port gave the original's results "), t->verified);
        return lw_ink(line, ". That proves no speed, so the gains below are estimates.");
    }
    lw_line *line = announce(section, LW_STYLE_CAUTION, "Not verified yet.");
    if (!t->checks.count)
        return lw_ink(line, "This port has not been run, so the gain for the whole program is an estimate.");
    lw_ink_circumstances(lw_ink(line, "Its last check, "), t->checks.items[0]);
    if (g_str_equal(t->checks.items[0]->outcome, "no-kernel"))
        return lw_ink(line, ", ran no ported loop on %s, and so shows nothing.", lw_destination_of(r->plan));
    return lw_ink(line, ", ended as %s.", t->checks.items[0]->outcome);
}

static void add_headline_figure(lw_block *headline, lw_figure figure, const char *caption)
{
    lw_ink_figure(lw_next_line(headline), figure);
    lw_ink(lw_next_line(headline), "%s, %s", caption, lw_basis_name(figure.basis));
}

static void report_headline(lw_reporter *r, lw_block *section)
{
    const lw_run *run = r->testimony.timed;
    lw_figure before = run ? lw_run_seconds(r, run, run->original_seconds) : lw_original_seconds(r->plan);
    lw_figure after = run ? lw_run_seconds(r, run, run->port_seconds) : lw_ported_seconds(r->plan);
    lw_block *headline = lw_add_block(section, LW_BLOCK_HEADLINE);
    if (r->ported.count)
        add_headline_figure(headline, lw_figure_ratio(before, after, LW_FIGURE_SPEEDUP), "speed-up");
    add_headline_figure(headline, before, "the original");
    if (r->ported.count)
        add_headline_figure(headline, after, "the port");
    lw_ink(lw_next_line(headline), "%zu", r->ported.count);
    lw_ink(lw_next_line(headline), "%s ported", r->ported.count == 1 ? "loop nest" : "loop nests");
    if (!r->ported.count)
        return;
    lw_line *line = lw_add_paragraph(section, LW_STYLE_PLAIN);
    bool on_threads = lw_is_for_threads(r->plan);
    const lw_machine *machine = r->session->machine ? r->session->machine : &lw_default_machine;
    lw_ink(line, "The times and the speed-up are the whole program's%s.",
           on_threads ? "" : ", with the GPU's start-up and all transfers");
    if (!run && on_threads)
        lw_ink(line, " The estimates are for %.0f cores.", machine->host_cores);
    else if (!run)
        lw_ink_styled(lw_ink(line, " The estimates are for "), LW_STYLE_PLAIN,
                      lw_format(r->arena, "%s.", machine->name));
    lw_explain_line(r, section, line);
}

static void report_other_port(lw_reporter *r, lw_block *section)
{
    const lw_run *run = r->testimony.other;
    if (!run || r->testimony.timed)
        return;
    lw_line *line = lw_add_notice(section, LW_STYLE_PLAIN);
    lw_ink_circumstances(lw_ink(line, "Another port of the same sources was verified "), run);
    lw_ink_figure(lw_ink(line, ". It took "), lw_run_seconds(r, run, run->port_seconds));
    lw_ink_figure(lw_ink(line, " against "), lw_run_seconds(r, run, run->original_seconds));
    lw_ink_figure(lw_ink(line, ", a speed-up of "), lw_run_speedup(r, run));
    lw_ink(line, ". Its code is not this port's, so that is ");
    lw_ink(lw_ink_link(line, "no evidence for this one", "checks"), ".");
}

static void report_errors(lw_reporter *r, lw_block *section)
{
    size_t count = r->plan->program->errors.count;
    if (!count)
        return;
    lw_ink(announce(section, LW_STYLE_BAD,
                    lw_format(r->arena, "The input has %s.", lw_counted(r->arena, count, "error"))),
           "No loop that an error may touch is ported, and the port may not build.");
    lw_page page = {.arena = r->arena};
    lw_describe_errors(&page, r->plan->program);
    lw_add_page(lw_add_section(section, LW_BLOCK_FOLD, NULL, "The errors"), &page);
}

/* Everything that the port takes on trust is on the first page, however many there are. */
static void report_assumptions(lw_reporter *r, lw_block *section)
{
    LW_EACH(loop, *lw_all_loops(r->plan->loops)) {
        const lw_region *region = lw_decision_on(r->plan, *loop)->region;
        lw_strings claims = {0};
        if (region && (*loop)->assumption)
            LW_PUSH(r->arena, claims, (*loop)->assumption);
        for (size_t i = 0; region && region->loop == *loop && i < region->assumed.count; i++)
            LW_PUSH(r->arena, claims,
                    lw_format(r->arena, "The port does not test that %s.", region->assumed.items[i].text));
        if (claims.count)
            lw_ink(lw_ink_loop(lw_ink(announce(section, LW_STYLE_CAUTION, "Assumed, and not proven."), "At "),
                               *loop),
                   ": %s", lw_join(r->arena, &claims, " "));
    }
    LW_EACH(warning, *lw_choices_warnings(r->session->choices))
        lw_ink(lw_add_notice(section, LW_STYLE_CAUTION), "%s", *warning);
}

static void add_ranking_row(const lw_reporter *r, lw_block *table, const lw_loop *loop)
{
    const char *const coverages[] = {"not yet", "emulated",
                                     lw_is_for_threads(r->plan) ? "on threads" : "on the GPU"};
    lw_loop_figures figures = lw_reported_figures(r, loop);
    lw_line *place = lw_ink_loop(lw_next_line(table), loop);
    lw_ink_styled(place, LW_STYLE_FAINT, lw_format(r->arena, " in %s", loop->stmt->function->name));
    lw_ink_badge(lw_next_line(table), lw_verdict_style(loop->verdict), lw_verdict_name(loop->verdict));
    lw_ink_figure(lw_next_line(table), figures.share);
    lw_ink_figure(lw_next_line(table), figures.host);
    lw_ink_figure(lw_next_line(table), lw_figure_sum(figures.kernels, figures.transfers));
    lw_ink_figure(lw_next_line(table), figures.speedup);
    lw_coverage coverage = lw_coverage_of(r, loop);
    lw_ink_styled(lw_next_line(table), coverage ? LW_STYLE_GOOD : LW_STYLE_FAINT, coverages[coverage]);
}

static void report_ranking(lw_reporter *r, lw_block *section)
{
    lw_block *table =
        lw_add_table(section, "llrrrrl",
                     lw_is_for_threads(r->plan)
                         ? "Ported loop|Verdict|Share|On one core|On threads|Ratio|Checked"
                         : "Ported loop|Verdict|Share|On the CPU|Kernels and transfers|Ratio|Checked");
    bool has_timed = false, has_loser = false;
    for (size_t i = 0; i < MIN(r->ported.count, MOST_RANKED); i++) {
        add_ranking_row(r, table, r->ported.items[i]);
        has_timed |= lw_figures_of(r->plan, r->ported.items[i]).kernels.basis == LW_BASIS_MEASURED;
        has_loser |=
            g_str_equal(lw_decision_on(r->plan, r->ported.items[i])->id, LW_DECISION_STAYS_WITH_DATA);
    }
    lw_line *line = lw_add_paragraph(section, LW_STYLE_FAINT);
    if (r->ported.count > MOST_RANKED)
        lw_ink(line, "The table leaves out %s with less gain. ",
               lw_counted(r->arena, r->ported.count - MOST_RANKED, "ported loop"));
    lw_ink(
        line,
        "Share is a loop's part of the original's time, and each verdict says why it may run in parallel.");
    if (has_loser)
        lw_ink(line,
               " Some loops gain nothing themselves, and are ported so that their data can stay on the GPU.");
    if (has_timed && !lw_is_for_threads(r->plan))
        lw_ink(line, " A measured time on the GPU is that of the loop's kernels and copies, with a share of "
                     "the copies that other lines forced, and of the CPU's time for launching and staging.");
    lw_explain_line(r, section, line);
}

void lw_report_outcome(lw_reporter *r, lw_block *section)
{
    lw_line *status = announce_status(r, section);
    size_t unchecked = r->testimony.verified && !r->testimony.failed ? lw_count_unchecked(r) : 0;
    if (unchecked)
        lw_ink(status, " No check ran the kernels of %zu of the %zu ported loops.", unchecked,
               r->ported.count);
    LW_EACH(run, r->testimony.checks)
        if (r->testimony.verified && g_str_equal((*run)->outcome, "ill-conditioned")) {
            lw_ink_circumstances(lw_ink(status, " Its results differed, no more than rounding explains, "),
                                 *run);
            lw_ink(status, ".");
            break;
        }
    lw_explain_line(r, section, status);
    report_errors(r, section);
    report_assumptions(r, section);
    if (!r->testimony.failed && lw_all_loops(r->plan->loops)->count)
        report_headline(r, section);
    report_other_port(r, section);
    if (lw_has_older_profile(r->plan))
        lw_ink(lw_add_paragraph(section, LW_STYLE_CAUTION), "%s", lw_older_profile_note);
    lw_line *next = lw_add_paragraph(section, LW_STYLE_PLAIN);
    if (!lw_ink_next_step(r, lw_ink(lw_ink_styled(next, LW_STYLE_STRONG, "Next step."), " ")))
        lw_ink(next, "None: nothing more is known that would gain much.");
    lw_explain_line(r, section, next);
    if (r->ported.count)
        report_ranking(r, section);
}

void lw_ink_legend(lw_line *line)
{
    unsigned bases = line->document->bases;
    if (bases & (1u << LW_BASIS_GUESSED | 1u << LW_BASIS_ESTIMATED))
        lw_ink(line, "A figure with ~ is an estimate%s. ",
               bases & 1u << LW_BASIS_GUESSED ? ", and some rest on sizes that are only assumed" : "");
    if (bases & 1u << LW_BASIS_OTHER_PORT)
        lw_ink(line, "A figure with † was measured on another port. ");
    if (bases & 1u << LW_BASIS_MEASURED)
        lw_ink(line, "A figure in bold was measured.");
    else
        lw_ink(line, "Nothing has been measured for this port.");
}
