/* What the stored runs show of the port in hand, and what they do not. */
#include "ui/report/sections.h"

#include "ui/text.h"

enum { MOST_RUNS_LISTED = 20, MOST_LOOPS_NAMED = 12 };

/* ---- Sorting the runs ---- */

static lw_standing standing_of(const lw_reporter *r, const lw_run *run)
{
    return lw_standing_of(run, r->testimony.source_hash, r->testimony.port_hash);
}

static bool is_verified(const lw_run *run)
{
    return g_str_equal(run->outcome, "verified");
}

static bool has_failed(const lw_run *run)
{
    return g_str_equal(run->outcome, "different") || g_str_equal(run->outcome, "port-failed");
}

static bool has_speed(const lw_run *run)
{
    return is_verified(run) && !run->is_emulated && !run->is_strict && run->port_seconds > 0;
}

static const char *arguments_text(lw_arena *arena, const lw_run *run)
{
    lw_strings words = {0};
    LW_EACH(argument, run->arguments)
        LW_PUSH(arena, words, lw_shell_word(arena, *argument));
    return lw_join(arena, &words, " ");
}

static void sort_run(lw_reporter *r, const lw_run *run, GHashTable *seen)
{
    lw_testimony *t = &r->testimony;
    if (standing_of(r, run) != LW_OF_THIS_PORT) {
        t->other = !t->other && has_speed(run) ? run : t->other;
        return;
    }
    char *way = lw_format(r->arena, "%d%d%s|%s", run->is_emulated, run->is_strict, run->device,
                          arguments_text(r->arena, run));
    /* The same port on the same input may fail only now and then, so no later run wipes a failure out. */
    if (!g_hash_table_add(seen, way) && (!has_failed(run) || t->failed))
        return;
    LW_PUSH(r->arena, t->checks, run);
    if (has_failed(run) && !t->failed)
        t->failed = run;
    if (is_verified(run) && (!t->verified || (t->verified->is_emulated && !run->is_emulated)))
        t->verified = run;
    if (has_speed(run) && !t->timed)
        t->timed = t->verified = run;
}

bool lw_gather_testimony(lw_reporter *r, GError **error)
{
    lw_testimony *t = &r->testimony;
    t->source_hash = lw_source_hash(r->arena, r->plan->program);
    t->port_hash = lw_port_hash(r->arena, r->port);
    if (!lw_load_history(r->arena, r->store, r->plan->program, &t->history, error))
        return false;
    GHashTable *seen = lw_string_map(r->arena);
    for (size_t i = t->history.current.count; i-- > 0;)
        sort_run(r, &t->history.current.items[i], seen);
    const lw_run *charted = t->timed ? t->timed : t->other;
    t->charted = charted ? lw_load_run(r->arena, r->store, charted->number, error) : NULL;
    return !charted || t->charted;
}

/* ---- Figures ---- */

lw_figure lw_run_seconds(const lw_reporter *r, const lw_run *run, double seconds)
{
    return lw_seconds(seconds,
                      standing_of(r, run) == LW_OF_THIS_PORT ? LW_BASIS_MEASURED : LW_BASIS_OTHER_PORT);
}

lw_figure lw_run_speedup(const lw_reporter *r, const lw_run *run)
{
    return lw_figure_ratio(lw_run_seconds(r, run, run->original_seconds),
                           lw_run_seconds(r, run, run->port_seconds), LW_FIGURE_SPEEDUP);
}

static const lw_run_region *region_in(const lw_run *run, const lw_loop *loop)
{
    LW_EACH(region, run->regions)
        if (g_str_equal(region->loop_id, loop->id))
            return region;
    return NULL;
}

/* The planner is given the times of any port of these sources, and not told of which. */
static bool is_timed_on_this_port(const lw_reporter *r, const lw_loop *loop, double kernel_seconds)
{
    LW_EACH(run, r->testimony.history.current) {
        const lw_run_region *region = region_in(run, loop);
        if (region && region->kernel_seconds == kernel_seconds && standing_of(r, run) == LW_OF_THIS_PORT)
            return true;
    }
    return false;
}

lw_loop_figures lw_reported_figures(const lw_reporter *r, const lw_loop *loop)
{
    lw_loop_figures figures = lw_figures_of(r->plan, loop);
    if (figures.kernels.basis == LW_BASIS_MEASURED &&
        !is_timed_on_this_port(r, loop, figures.kernels.value)) {
        figures.kernels.basis = figures.transfers.basis = LW_BASIS_OTHER_PORT;
        figures.speedup.basis = MIN(figures.speedup.basis, LW_BASIS_OTHER_PORT);
    }
    return figures;
}

lw_coverage lw_coverage_of(const lw_reporter *r, const lw_loop *loop)
{
    lw_coverage coverage = LW_UNCHECKED;
    LW_EACH(run, r->testimony.checks) {
        const lw_run_region *region = region_in(*run, loop);
        if (is_verified(*run) && region && region->device_runs > 0)
            coverage = MAX(coverage, (*run)->is_emulated ? LW_CHECKED_EMULATED : LW_CHECKED_ON_GPU);
    }
    return coverage;
}

size_t lw_count_unchecked(const lw_reporter *r)
{
    size_t count = 0;
    LW_EACH(loop, r->ported)
        count += lw_coverage_of(r, *loop) == LW_UNCHECKED;
    return count;
}

/* ---- The section ---- */

lw_line *lw_ink_circumstances(lw_line *line, const lw_run *run)
{
    lw_ink_styled(lw_ink(line, "on "), LW_STYLE_PLAIN, run->is_emulated ? "the CPU emulation" : run->device);
    lw_ink(line, "%s, with %s", run->is_strict ? ", in the strict mode" : "",
           run->arguments.count ? "the arguments " : "no arguments");
    return lw_ink_code(line, arguments_text(line->document->arena, run), NULL);
}

void lw_report_region_run(const lw_reporter *r, lw_block *parent, const lw_loop *loop)
{
    const lw_run *run = r->testimony.verified;
    const lw_run_region *region = run ? region_in(run, loop) : NULL;
    if (!region)
        return;
    lw_line *line = lw_ink(lw_add_paragraph(parent, LW_STYLE_PLAIN), "In ");
    lw_ink_link(line, lw_format(r->arena, "run %" G_GINT64_FORMAT, run->number), "checks");
    lw_ink(line, " it ran %s on the %s", lw_counted(r->arena, (size_t)region->device_runs, "time"),
           run->is_emulated             ? "emulation"
           : lw_is_for_threads(r->plan) ? "CPU's threads"
                                        : "GPU");
    if (has_speed(run) && region->kernel_seconds > 0)
        lw_ink_figure(lw_ink(line, ", where its kernels took "),
                      lw_run_seconds(r, run, region->kernel_seconds));
    if (region->fallbacks > 0)
        lw_ink(line, "; it stayed on the CPU %s (%s)",
               lw_counted(r->arena, (size_t)region->fallbacks, "time"), region->fallback_reason);
    lw_ink(line, ".");
}

static void put_outcome(lw_line *line, const lw_run *run, bool is_evidence)
{
    lw_style style = is_verified(run) ? LW_STYLE_GOOD : has_failed(run) ? LW_STYLE_BAD : LW_STYLE_CAUTION;
    lw_ink_badge(line, is_evidence ? style : LW_STYLE_FAINT, run->outcome);
}

static void add_summary(lw_reporter *r, lw_block *parent, const lw_run *run)
{
    lw_page page = {.arena = r->arena};
    lw_page_line(&page, LW_STYLE_PLAIN, "%s", run->summary);
    lw_add_page(parent, &page);
}

static void report_check(lw_reporter *r, lw_block *section, const lw_run *run)
{
    const lw_testimony *t = &r->testimony;
    lw_line *line = lw_add_paragraph(section, LW_STYLE_PLAIN);
    put_outcome(line, run, true);
    lw_ink_circumstances(lw_ink(line, " Run %" G_GINT64_FORMAT ", of %.10s, ", run->number, run->started),
                         run);
    lw_ink(line, ".%s", run->is_emulated ? " An emulated run says nothing of speed." : "");
    lw_explain_line(r, section, line);
    bool decides = run == (t->failed ? t->failed : t->verified ? t->verified : t->checks.items[0]);
    add_summary(r, decides ? section : lw_add_section(section, LW_BLOCK_FOLD, NULL, "What the checker said"),
                run);
}

static void report_gaps(lw_reporter *r, lw_block *section)
{
    size_t count = lw_count_unchecked(r), named = 0;
    lw_ink(lw_add_paragraph(section, LW_STYLE_PLAIN), "A check holds for the arguments and the input that it "
                                                      "was given. For other inputs, the port rests on "
                                                      "each loop's verdict and guards.");
    if (!count)
        return;
    lw_line *line = lw_add_notice(section, LW_STYLE_CAUTION);
    lw_ink(line, "No check ran the kernels of %s: ", lw_counted(r->arena, count, "ported loop"));
    LW_EACH(loop, r->ported)
        if (lw_coverage_of(r, *loop) == LW_UNCHECKED && named < MOST_LOOPS_NAMED)
            lw_ink_loop(lw_ink(line, "%s", named++ ? ", " : ""), *loop);
    lw_ink(line, "%s.", named < count ? lw_format(r->arena, " and %zu more", count - named) : "");
}

static void add_run_row(const lw_reporter *r, lw_block *table, const lw_run *run)
{
    static const char *const subjects[] = {[LW_OF_OTHER_SOURCES] = "other sources or flags",
                                           [LW_OF_OTHER_PORT] = "another port",
                                           [LW_OF_THIS_PORT] = "this port"};
    bool is_evidence = standing_of(r, run) == LW_OF_THIS_PORT;
    lw_ink(lw_next_line(table), "%" G_GINT64_FORMAT, run->number);
    lw_ink(lw_next_line(table), "%.10s", run->started);
    lw_ink_styled(lw_next_line(table), is_evidence ? LW_STYLE_STRONG : LW_STYLE_PLAIN,
                  subjects[standing_of(r, run)]);
    lw_ink_styled(lw_next_line(table), LW_STYLE_PLAIN, run->is_emulated ? "emulated" : run->device);
    lw_ink_code(lw_next_line(table), arguments_text(r->arena, run), NULL);
    put_outcome(lw_next_line(table), run, is_evidence);
    lw_line *speed = lw_next_line(table);
    if (has_speed(run))
        lw_ink_figure(speed, lw_run_speedup(r, run));
}

static int latest_first(const void *a, const void *b)
{
    gint64 first = (*(const lw_run *const *)a)->number, second = (*(const lw_run *const *)b)->number;
    return (first < second) - (first > second);
}

static void report_history(lw_reporter *r, lw_block *section)
{
    const lw_testimony *t = &r->testimony;
    lw_run_list runs = {0};
    LW_EACH(run, t->history.current)
        LW_PUSH(r->arena, runs, run);
    LW_EACH(run, t->history.earlier)
        LW_PUSH(r->arena, runs, run);
    if (runs.count <= t->checks.count)
        return;
    qsort((void *)runs.items, runs.count, sizeof(const lw_run *), latest_first);
    lw_add_label(section, runs.count > MOST_RUNS_LISTED ? "The latest runs of this program"
                                                        : "All runs of this program");
    lw_ink(lw_add_paragraph(section, LW_STYLE_PLAIN),
           "Only a run of this port is evidence for it. Another port has the same sources but other code: it "
           "came "
           "from other decisions or options, from another version of loopwright, or from edits by hand.");
    lw_block *table = lw_add_table(section, "rlllllr", "Run|Date|Of|Device|Arguments|Outcome|Speed-up");
    for (size_t i = 0; i < MIN(runs.count, MOST_RUNS_LISTED); i++)
        add_run_row(r, table, runs.items[i]);
    if (t->other && !t->timed)
        add_summary(r,
                    lw_add_section(
                        section, LW_BLOCK_FOLD, NULL,
                        lw_format(r->arena, "What the checker said of another port, in run %" G_GINT64_FORMAT,
                                  t->other->number)),
                    t->other);
}

void lw_report_checks(lw_reporter *r, lw_block *section)
{
    if (!r->testimony.checks.count)
        lw_ink(lw_add_paragraph(section, LW_STYLE_PLAIN), "%s",
               r->ported.count ? "Nothing. No run of this port is stored."
                               : "No loop is ported, so there is nothing to verify.");
    LW_EACH(run, r->testimony.checks)
        report_check(r, section, *run);
    if (r->testimony.verified)
        report_gaps(r, section);
    report_history(r, section);
}
