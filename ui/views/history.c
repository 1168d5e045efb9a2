#include "ui/views/history.h"

#include "advisors/wording.h"
#include "ui/charts/canvas.h"
#include "ui/text.h"

#include <math.h>
#include <string.h>

enum { SHOWN_TOTALS = 20, HASH_DIGITS = 12, LABEL_COLUMNS = 24, FIGURE_COLUMNS = 11, DEVICE_COLUMNS = 15 };
/* Two runs of one program differ by about this much anyway. */
static const double least_change = 0.05;

const char lw_how_to_measure[] =
    "Run `loopwright verify PORT` on a machine with a GPU, or `make check` in the "
    "port's folder there and then `loopwright import` on its results.";

static const char *arguments_of(lw_arena *arena, const lw_strings *arguments)
{
    lw_strings words = {0};
    LW_EACH(argument, *arguments)
        LW_PUSH(arena, words, lw_shell_word(arena, *argument));
    return lw_join(arena, &words, " ");
}

const char *lw_invocation_text(lw_arena *arena, const char *program, const lw_strings *arguments)
{
    return lw_format(arena, "%s%s%s", program, arguments->count ? " " : "", arguments_of(arena, arguments));
}

static lw_style outcome_style(const lw_run *run)
{
    if (g_str_equal(run->outcome, "verified"))
        return LW_STYLE_GOOD;
    if (g_str_equal(run->outcome, "ran"))
        return LW_STYLE_PLAIN;
    return g_str_equal(run->outcome, "no-kernel") || g_str_equal(run->outcome, "ill-conditioned")
               ? LW_STYLE_CAUTION
               : LW_STYLE_BAD;
}

static double speedup_of(const lw_run *run)
{
    return run->port_seconds > 0 ? run->original_seconds / run->port_seconds : 0;
}

static const char *speedup_text(lw_arena *arena, double speedup)
{
    return speedup > 0 ? lw_format(arena, "%.2f", speedup) : "-";
}

/* The column of targets, with the gap after it, is there only if it tells runs apart. */
static int target_columns(const lw_runs *runs)
{
    int widest = (int)strlen("target");
    bool has_several = false;
    LW_EACH(run, *runs) {
        widest = MAX(widest, MIN(lw_text_width(run->target), DEVICE_COLUMNS));
        has_several |= !g_str_equal(run->target, runs->items[0].target);
    }
    return has_several ? widest + 2 : 0;
}

static const char *target_cell(lw_arena *arena, const char *target, int columns)
{
    return columns ? lw_format(arena, "%s  ", lw_padded(arena, target, columns - 2)) : "";
}

void lw_describe_runs(lw_page *page, const lw_runs *runs, int width)
{
    lw_arena *arena = page->arena;
    int outcomes = (int)strlen("outcome"), devices = (int)strlen("device"), targets = target_columns(runs);
    LW_EACH(run, *runs) {
        outcomes = MAX(outcomes, (int)strlen(run->outcome));
        devices = MAX(devices, lw_text_width(lw_fitted(arena, run->device, MAX(width / 4, DEVICE_COLUMNS))));
    }
    lw_page_line(page, LW_STYLE_FAINT, "%4s  %-16s  %s%-*s  %8s  %-*s  ", "run", "started (UTC)",
                 target_cell(arena, "target", targets), outcomes, "outcome", "speed-up", devices, "device");
    int room = width - lw_text_width(page->paragraphs.items[page->paragraphs.count - 1].text);
    lw_page_span(page, LW_STYLE_FAINT, "program");
    LW_EACH(run, *runs) {
        lw_page_line(page, LW_STYLE_PLAIN, "%4" G_GINT64_FORMAT "  %-16.16s  %s", run->number,
                     g_strdelimit(lw_strdup(arena, run->started), "T\n", ' '),
                     target_cell(arena, run->target, targets));
        lw_page_span(page, outcome_style(run), "%-*s", outcomes, run->outcome);
        lw_page_span(
            page, LW_STYLE_PLAIN, "  %8s  %s  %s", speedup_text(arena, speedup_of(run)),
            lw_padded(arena, run->device, devices),
            lw_fitted(arena, lw_invocation_text(arena, run->program, &run->arguments), MAX(room, 1)));
    }
}

static bool is_prose(const char *line)
{
    return g_ascii_isgraph(*line) && *line != '$' && !strstr(line, " | ") && !strstr(line, "│");
}

void lw_describe_output(lw_page *page, const char *text)
{
    enum { PRINTED_COLUMNS = 100 };
    char *joined = g_strchomp(lw_strdup(page->arena, text));
    g_auto(GStrv) lines = g_strsplit(joined, "\n", -1);
    char *end = joined;
    for (char **line = lines; line[0] && line[1]; line++, end++) {
        size_t length = strlen(line[0]);
        end += length;
        if (length <= PRINTED_COLUMNS && length + 1 + strcspn(line[1], " ") > PRINTED_COLUMNS &&
            is_prose(line[0]) && is_prose(line[1]))
            *end = ' ';
    }
    lw_page_say(page, LW_STYLE_PLAIN, "%s", joined);
}

void lw_describe_run(lw_page *page, const lw_run *run)
{
    lw_page_line(page, LW_STYLE_HEADING, "%s",
                 lw_invocation_text(page->arena, run->program, &run->arguments));
    lw_page_line(page, LW_STYLE_PLAIN, "  started  %s on %s\n  flags    %s\n  source   %s\n", run->started,
                 run->host, run->flags, run->source_hash);
    lw_page_gap(page);
    lw_describe_output(page, run->summary);
    if (!run->totals.count)
        return;
    lw_page_heading(page, g_str_equal(run->timed_by, "timestamps")
                              ? "What Vulkan's timestamps recorded, the longest first:"
                              : "What CUPTI recorded, the longest first:");
    lw_page_line(page, LW_STYLE_FAINT, "  %10s %9s %13s  %-6s  %-20s  %s", "ms", "count", "bytes", "kind",
                 "loop", "name");
    for (size_t i = 0; i < MIN(run->totals.count, SHOWN_TOTALS); i++) {
        const lw_cupti_total *total = &run->totals.items[i];
        lw_page_line(page, LW_STYLE_PLAIN, "  %10.3f %9.0f %13.0f  %-6s  %-20s  %.*s", 1e3 * total->seconds,
                     total->count, total->bytes, total->kind, total->site, (int)strcspn(total->name, "("),
                     total->name);
    }
}

/* ---- Two runs ---- */

typedef struct {
    const char *label, *values[2];
    bool spoils_times; /* if it differs, the two runs did different work, or on different machines */
} fact;

static const char *build_of(const lw_run *run)
{
    return run->is_emulated ? (run->is_strict ? "emulated, strict" : "emulated")
           : run->is_strict ? "strict"
                            : "normal";
}

static const char *short_hash(lw_arena *arena, const char *hash)
{
    return lw_format(arena, "%.*s", HASH_DIGITS, hash);
}

static void compare_facts(lw_page *page, const lw_run *a, const lw_run *b)
{
    lw_arena *arena = page->arena;
    const fact facts[] = {
        {"outcome", {a->outcome, b->outcome}, false},
        {"program", {a->program, b->program}, true},
        {"source", {short_hash(arena, a->source_hash), short_hash(arena, b->source_hash)}, false},
        {"port", {short_hash(arena, a->port_hash), short_hash(arena, b->port_hash)}, false},
        {"target", {a->target, b->target}, false},
        {"build", {build_of(a), build_of(b)}, false},
        {"flags", {a->flags, b->flags}, false},
        {"arguments", {arguments_of(arena, &a->arguments), arguments_of(arena, &b->arguments)}, true},
        {"device", {a->device, b->device}, true},
        {"host", {a->host, b->host}, true},
    };
    lw_strings same = {0}, spoilers = {0};
    for (const fact *each = facts; each < facts + G_N_ELEMENTS(facts); each++) {
        if (g_str_equal(each->values[0], each->values[1])) {
            LW_PUSH(arena, same, each == facts ? lw_format(arena, "outcome (%s)", a->outcome) : each->label);
            continue;
        }
        lw_page_say(page, LW_STYLE_PLAIN, "  %-10s ", each->label);
        lw_page_span(page, each == facts ? outcome_style(a) : LW_STYLE_PLAIN, "%s",
                     *each->values[0] ? each->values[0] : "(none)");
        lw_page_span(page, LW_STYLE_FAINT, " %s ", lw_glyph("→", "->"));
        lw_page_span(page, each == facts ? outcome_style(b) : LW_STYLE_STRONG, "%s",
                     *each->values[1] ? each->values[1] : "(none)");
        if (each->spoils_times)
            LW_PUSH(arena, spoilers, each->label);
    }
    if (same.count)
        lw_page_say(page, LW_STYLE_FAINT, "  The same: %s.", lw_join(arena, &same, ", "));
    if (spoilers.count)
        lw_page_say(page, LW_STYLE_CAUTION,
                    "  Since these differ, a change in time need not be the port's doing: %s.",
                    lw_join(arena, &spoilers, ", "));
}

typedef struct {
    lw_page *page;
    int label_columns;
} table;

static void add_row(const table *out, lw_style style, const char *label, const char *before,
                    const char *after)
{
    lw_arena *arena = out->page->arena;
    lw_page_line(out->page, style, "%s %*s %*s",
                 lw_padded(arena, lw_fitted_end(arena, label, out->label_columns), out->label_columns),
                 FIGURE_COLUMNS, before, FIGURE_COLUMNS, after);
}

/* A figure of 0 was not measured. `words` are for a fall and a rise. */
static void add_change(const table *out, double before, double after, const char *const words[2],
                       bool rise_is_good)
{
    if (before <= 0 || after <= 0)
        return;
    double ratio = fmax(after / before, before / after);
    if (ratio < 1 + least_change)
        lw_page_span(out->page, LW_STYLE_FAINT, "  about the same");
    else
        lw_page_span(out->page, (after > before) == rise_is_good ? LW_STYLE_GOOD : LW_STYLE_BAD,
                     "  %.*f times %s", ratio < 10 ? 2 : 0, ratio, words[after > before]);
}

static void add_seconds(const table *out, const char *label, double before, double after)
{
    lw_arena *arena = out->page->arena;
    if (before <= 0 && after <= 0)
        return;
    add_row(out, LW_STYLE_PLAIN, label, before > 0 ? lw_seconds_text(arena, before) : "-",
            after > 0 ? lw_seconds_text(arena, after) : "-");
    add_change(out, before, after, (const char *const[]){"faster", "slower"}, false);
}

static void add_amounts(const table *out, const char *label, const char *(*text)(lw_arena *, double),
                        double before, double after)
{
    if (before <= 0 && after <= 0)
        return;
    add_row(out, LW_STYLE_PLAIN, label, text(out->page->arena, before), text(out->page->arena, after));
    if (before != after)
        add_change(out, before, after, (const char *const[]){"less", "more"}, false);
}

static const char *use_of(lw_arena *arena, const lw_run_region *region)
{
    if (!region)
        return "not ported";
    return region->device_runs > 0
               ? lw_format(arena, "%.0f run%s", region->device_runs, region->device_runs == 1 ? "" : "s")
           : region->fallbacks > 0 ? "on the host"
                                   : "not run";
}

static void compare_region(const table *out, const lw_run_region *before, const lw_run_region *after)
{
    static const lw_run_region none = {0};
    const lw_run_region *a = before ? before : &none, *b = after ? after : &none;
    lw_arena *arena = out->page->arena;
    add_row(out, LW_STYLE_STRONG, before ? a->site : b->site, use_of(arena, before), use_of(arena, after));
    if (a->is_tuned || b->is_tuned)
        add_row(out, LW_STYLE_PLAIN, "  settings", a->is_tuned ? "yours" : "auto",
                b->is_tuned ? "yours" : "auto");
    add_seconds(out, "  kernels", a->kernel_seconds, b->kernel_seconds);
    add_seconds(out, "  copies", a->copy_seconds, b->copy_seconds);
    add_amounts(out, "  bytes copied", lw_bytes_text, a->bytes_up + a->bytes_down,
                b->bytes_up + b->bytes_down);
    if (a->device_runs + b->device_runs > 0)
        add_amounts(out, "  runs on the host", lw_count_text, a->fallbacks, b->fallbacks);
}

void lw_compare_runs(lw_page *page, const lw_run *before, const lw_run *after, int width)
{
    lw_arena *arena = page->arena;
    const char *names[] = {lw_format(arena, "run %" G_GINT64_FORMAT, before->number),
                           lw_format(arena, "run %" G_GINT64_FORMAT, after->number)};
    lw_page_heading(page, lw_format(arena, "From %s to %s", names[0], names[1]));
    compare_facts(page, before, after);
    lw_page_gap(page);
    table out = {page, MAX(LABEL_COLUMNS, width / 3)};
    add_row(&out, LW_STYLE_FAINT, "measured", names[0], names[1]);
    add_seconds(&out, "the original", before->original_seconds, after->original_seconds);
    add_seconds(&out, "the port", before->port_seconds, after->port_seconds);
    add_seconds(&out, "  its ported loops", before->port_part_seconds, after->port_part_seconds);
    add_row(&out, LW_STYLE_PLAIN, "speed-up", speedup_text(arena, speedup_of(before)),
            speedup_text(arena, speedup_of(after)));
    add_change(&out, speedup_of(before), speedup_of(after), (const char *const[]){"less", "more"}, true);
    lw_page_gap(page);
    LW_EACH(region, before->regions)
        compare_region(&out, region, lw_region_in_run(after, region->loop_id));
    LW_EACH(region, after->regions)
        if (!lw_region_in_run(before, region->loop_id))
            compare_region(&out, NULL, region);
    if (!g_str_equal(before->source_hash, after->source_hash)) {
        lw_page_gap(page);
        lw_page_say(page, LW_STYLE_FAINT,
                    "Loops are matched by their places, so one that an edit moved is listed twice.");
    }
}
