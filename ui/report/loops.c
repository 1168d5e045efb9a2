/* The loops: those that matter in full, and the others a row each, up to a limit that keeps the report
 * usable. */
#include "ui/report/sections.h"

#include "advisors/ids.h"
#include "session/choices.h"
#include "ui/text.h"
#include "ui/views/alternatives.h"
#include "ui/views/findings.h"
#include "ui/views/gains.h"
#include "ui/views/kernels.h"
#include "ui/views/phrases.h"
#include "ui/views/rationale.h"
#include "ui/views/settings.h"

enum { MOST_PORTED_IN_FULL = 20, MOST_ROWS = 600, MOST_NOTES = 40 };
/* A loop's alternatives take a new plan of the whole program, and those that rewrite it a new analysis. So a
 * large program gets the former only for the first loops of each list, and the latter for none. */
enum { MOST_LOOPS_OF_SMALL_PROGRAM = 200, MOST_WEIGHED_IN_LARGE_PROGRAM = 3 };

/* ---- In full ---- */

static void add_fold(lw_reporter *r, lw_block *parent, const char *title, lw_page *page)
{
    if (page->paragraphs.count)
        lw_show(r, lw_add_section(parent, LW_BLOCK_FOLD, NULL, title), page);
    *page = (lw_page){.arena = r->arena};
}

static void report_choices(lw_reporter *r, lw_block *section, const lw_loop *loop, size_t rank)
{
    bool is_small = lw_all_loops(r->plan->loops)->count <= MOST_LOOPS_OF_SMALL_PROGRAM;
    if (!is_small && rank >= MOST_WEIGHED_IN_LARGE_PROGRAM)
        return;
    bool is_ported = lw_is_region(r->plan, loop);
    lw_page page = {.arena = r->arena};
    if (is_ported) {
        lw_describe_movement(&page, r->plan, loop, r->testimony.timed ? r->testimony.charted : NULL);
        lw_describe_limits(&page, r->plan, loop);
        add_fold(r, section, "The data that it moves, and what limits its kernels", &page);
    }

    lw_describe_alternatives(&page,
                             is_small && !is_ported
                                 ? lw_weigh_alternatives(r->arena, r->session, r->plan, loop)
                                 : lw_alternatives_of(r->arena, r->plan, loop, NULL),
                             LW_REPORT_WIDTH);
    add_fold(r, section, "The alternatives", &page);
    if (r->tier == LW_EXPERT && is_ported) {
        lw_describe_occupancy(&page, r->session, r->plan, loop,
                              r->testimony.timed ? r->testimony.charted : NULL, r->store);
        lw_describe_knobs(&page, r->plan, loop);
        add_fold(r, section, "Registers, occupancy and settings", &page);
    }
}

static void put_figures(const lw_reporter *r, lw_line *line, const lw_loop *loop)
{
    lw_loop_figures figures = lw_reported_figures(r, loop);
    lw_ink_figure(lw_ink(line, " It takes "), figures.host);
    lw_ink_figure(lw_ink(line, " on the CPU, "), figures.share);
    lw_ink(line, " of the program");
    if (lw_is_region(r->plan, loop) && lw_is_for_threads(r->plan)) {
        lw_ink_figure(lw_ink(line, "; on its threads, "), figures.kernels);
    } else if (lw_is_region(r->plan, loop)) {
        lw_ink_figure(lw_ink(line, "; on the GPU, "), figures.kernels);
        lw_ink_figure(lw_ink(line, " of kernels and "), figures.transfers);
        lw_ink(line, " of transfers%s",
               figures.transfers.basis >= LW_BASIS_OTHER_PORT ? " and launches" : "");
    }
    lw_ink(line, ".%s",
           figures.kernels.basis == LW_BASIS_OTHER_PORT
               ? " The port's times, here and below, were measured on another port."
               : "");
}

/* The rationale's first line repeats the section's title. Its estimate repeats the figures under the title,
 * so that part is folded away. */
static void report_rationale(lw_reporter *r, lw_block *section, const lw_loop *loop)
{
    lw_page whole = {.arena = r->arena}, estimate = whole, rest = whole;
    lw_describe_loop_within(&whole, r->plan, loop, r->tier, LW_REPORT_WIDTH);
    lw_describe_estimate(&estimate, lw_estimate_of(r->plan, loop), r->tier);
    for (size_t i = 1; i < whole.paragraphs.count; i++)
        if (g_str_equal(whole.paragraphs.items[i].text, estimate.paragraphs.items[0].text))
            i += estimate.paragraphs.count - 1;
        else
            LW_PUSH(r->arena, rest.paragraphs, whole.paragraphs.items[i]);
    lw_show(r, section, &rest);
    if (r->tier != LW_NOVICE)
        add_fold(r, section, "How its figures were worked out", &estimate);
}

static void report_loop(lw_reporter *r, lw_block *parent, const lw_loop *loop, size_t rank)
{
    lw_block *section = lw_add_section(parent, LW_BLOCK_SECTION, lw_loop_anchor(r->arena, loop), "");
    lw_range at = loop->stmt->origin.range;
    g_autofree char *name = g_path_get_basename(at.file->path);
    lw_ink_code(section->line, lw_format(r->arena, "%s:%u", name, at.line), NULL);
    lw_ink_styled(section->line, LW_STYLE_PLAIN, lw_format(r->arena, " in %s", loop->stmt->function->name));
    lw_line *line = lw_add_paragraph(section, LW_STYLE_PLAIN);
    put_figures(r, lw_ink_badge(line, lw_verdict_style(loop->verdict), lw_verdict_name(loop->verdict)), loop);
    if (!g_str_equal(name, at.file->path))
        lw_ink_styled(line, LW_STYLE_FAINT, lw_format(r->arena, " In %s.", at.file->path));
    lw_report_region_run(r, section, loop);
    lw_list_loop(r, section, loop);

    report_rationale(r, section, loop);
    lw_strings lessons = lw_lessons_for(r->arena, r->plan, loop);
    if (r->tier == LW_NOVICE) {
        lw_ink(lw_add_paragraph(section, LW_STYLE_PLAIN), "To learn more: [%s]",
               lw_join(r->arena, &lessons, "] ["));
        return;
    }
    LW_EACH(id, lessons)
        lw_refer_to_lesson(parent->document, *id);
    lw_list_kernels(r, section, loop);
    report_choices(r, section, loop, rank);
    if (loop->verdict == LW_SERIAL || r->tier == LW_EXPERT) {
        const lw_graph *graph = lw_dependence_graph(r->arena, r->plan, loop);
        if (graph->edges.count)
            lw_add_graph(r, lw_add_section(section, LW_BLOCK_FOLD, NULL, "Its dependences as a graph"),
                         graph);
    }
}

/* ---- A row each ---- */

static void add_row(const lw_reporter *r, lw_block *table, const lw_loop *loop)
{
    const lw_decision *decision = lw_decision_on(r->plan, loop);
    lw_line *place = lw_next_line(table);
    lw_ink_code(place, lw_format(r->arena, "%u", loop->stmt->origin.range.line), NULL);
    lw_ink_styled(place, LW_STYLE_FAINT, lw_format(r->arena, " %s", loop->stmt->function->name));
    lw_ink_badge(lw_next_line(table), lw_verdict_style(loop->verdict), lw_verdict_name(loop->verdict));
    lw_ink_figure(lw_next_line(table), lw_figures_of(r->plan, loop).share);
    lw_line *why = lw_next_line(table);
    if (decision->region && decision->region->loop != loop) {
        lw_ink_loop(lw_ink(why, "Ported, as a part of "), decision->region->loop);
        return;
    }
    if (loop->reasons.count && (loop->verdict >= LW_SERIAL || decision->region))
        lw_ink(why, "%s [%s] ", loop->reasons.items[0].message, loop->reasons.items[0].id);
    if (!g_str_equal(decision->id, LW_DECISION_NOT_INDEPENDENT))
        lw_ink(why, "%s [%s]", decision->message, decision->id);
}

static double weight_of(const lw_plan *plan, const lw_loop *loop)
{
    const lw_region *region = lw_decision_on(plan, loop)->region;
    return region && region->loop != loop ? -1 : lw_estimate_of(plan, loop)->share + (region != NULL);
}

static int heaviest_first(const void *first, const void *second, void *plan)
{
    double a = weight_of(plan, *(const lw_loop *const *)first),
           b = weight_of(plan, *(const lw_loop *const *)second);
    return (a < b) - (a > b);
}

static GHashTable *heaviest_of(const lw_reporter *r, const lw_loops *loops)
{
    lw_loops sorted = {0};
    LW_EACH(loop, *loops)
        LW_PUSH(r->arena, sorted, *loop);
    g_qsort_with_data((const void *)sorted.items, (int)sorted.count, sizeof(const lw_loop *), heaviest_first,
                      (void *)r->plan);
    GHashTable *kept = lw_pointer_map(r->arena);
    for (size_t i = 0; i < MIN(sorted.count, MOST_ROWS); i++)
        g_hash_table_add(kept, (void *)sorted.items[i]);
    return kept;
}

static void report_file(const lw_reporter *r, lw_block *section, const lw_loops *loops, GHashTable *kept)
{
    size_t count = 0;
    LW_EACH(loop, *loops)
        count += g_hash_table_contains(kept, *loop);
    if (!count)
        return;
    const char *title = lw_format(r->arena, "%s: %s%s", loops->items[0]->stmt->origin.range.file->path,
                                  lw_verdict_totals(r->arena, loops),
                                  count < loops->count ? lw_format(r->arena, "; %zu shown", count) : "");
    lw_block *table =
        lw_add_table(lw_add_section(section, LW_BLOCK_FOLD, NULL, title), "llrl", "Line|Verdict|Share|Why");
    LW_EACH(loop, *loops)
        if (g_hash_table_contains(kept, *loop))
            add_row(r, table, *loop);
}

static void report_the_rest(lw_reporter *r, lw_block *root)
{
    lw_loops rest = {0};
    LW_EACH(loop, *lw_all_loops(r->plan->loops))
        if (!g_hash_table_contains(root->document->anchors, lw_loop_anchor(r->arena, *loop)))
            LW_PUSH(r->arena, rest, *loop);
    if (!rest.count)
        return;
    lw_block *section = lw_add_section(root, LW_BLOCK_SECTION, "other-loops", "The other loops");
    lw_line *line =
        lw_ink(lw_add_paragraph(section, LW_STYLE_PLAIN), "%s.", lw_verdict_totals(r->arena, &rest));
    if (rest.count > MOST_ROWS)
        lw_ink(line, " The %d that matter most are below; `loopwright analyze` lists them all.", MOST_ROWS);
    lw_ink(line, " `loopwright explain FILE:LINE INPUT` gives any one in full.");
    GHashTable *kept = heaviest_of(r, &rest);
    for (size_t first = 0, end = 0; first < rest.count; first = end) {
        while (end < rest.count &&
               rest.items[end]->stmt->origin.range.file == rest.items[first]->stmt->origin.range.file)
            end++;
        report_file(r, section, &(lw_loops){rest.items + first, end - first, end - first}, kept);
    }
}

/* ---- The sections ---- */

static void report_decisions(lw_reporter *r, lw_block *section)
{
    const lw_stored_decisions *decisions = lw_list_decisions(r->session->choices);
    if (decisions->count) {
        lw_add_label(section, "Decided by the user");
        lw_block *table = lw_add_table(section, "ll", "Loop|Decision");
        LW_EACH(decision, *decisions) {
            lw_ink_code(lw_next_line(table), decision->place,
                        decision->loop ? lw_loop_anchor(r->arena, decision->loop) : NULL);
            lw_ink(lw_next_line(table), "%s%s%s", decision->text, decision->why_aside ? "; set aside: " : "",
                   decision->why_aside ? decision->why_aside : "");
        }
    }
    lw_page page = {.arena = r->arena};
    lw_describe_settings(&page, r->plan);
    lw_show(r, section, &page);
}

static void report_changes(lw_reporter *r, lw_block *section)
{
    lw_ink(
        lw_add_paragraph(section, LW_STYLE_PLAIN), "%s",
        !r->session->target->has_kernels
            ? "The port is a copy of the program with directives added. A compiler that ignores them builds "
              "the serial program."
            : "The port is a copy of the program, in which each ported loop stays as the path for a machine "
              "with no GPU. "
              "Other new lines keep the CPU's data and the GPU's in step.");
    lw_list_edits(r, section);
    lw_page page = {.arena = r->arena};
    for (size_t i = 0; i < MIN(r->port->notes.count, MOST_NOTES); i++)
        lw_page_say(&page, LW_STYLE_PLAIN, "%s", r->port->notes.items[i]);
    if (r->port->notes.count > MOST_NOTES)
        lw_page_say(&page, LW_STYLE_FAINT, "`loopwright port` gives %zu more.",
                    r->port->notes.count - MOST_NOTES);
    add_fold(r, section, "Notes on the port", &page);
    report_decisions(r, section);
}

void lw_report_loops(lw_reporter *r, lw_block *root)
{
    if (r->ported.count) {
        lw_block *section = lw_add_section(root, LW_BLOCK_SECTION, "ported", "The ported loops");
        lw_ink(lw_add_paragraph(section, LW_STYLE_PLAIN),
               "The greatest gain is first. Lines with + are the port's.%s",
               r->ported.count > MOST_PORTED_IN_FULL ? " Those that gain least are among the other loops."
                                                     : "");
        for (size_t i = 0; i < MIN(r->ported.count, MOST_PORTED_IN_FULL); i++)
            report_loop(r, section, r->ported.items[i], i);
    }
    if (r->leads.count) {
        lw_block *section = lw_add_section(root, LW_BLOCK_SECTION, "hot", "Costly loops left on the CPU");
        for (size_t i = 0; i < r->leads.count; i++)
            report_loop(r, section, r->leads.items[i], i);
    }
    report_the_rest(r, root);
    if (r->ported.count)
        report_changes(r, lw_add_section(root, LW_BLOCK_SECTION, "changes", "All changes to the sources"));
    else if (lw_list_decisions(r->session->choices)->count)
        report_decisions(r, lw_add_section(root, LW_BLOCK_SECTION, "decisions", "Decisions"));
}
