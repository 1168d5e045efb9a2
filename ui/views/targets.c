#include "ui/views/targets.h"

#include "advisors/estimates.h"
#include "advisors/limits.h"
#include "advisors/wording.h"
#include "ui/charts/canvas.h"
#include "ui/text.h"
#include "ui/views/figure.h"
#include "ui/views/gains.h"
#include "ui/views/phrases.h"

#include <string.h>

enum { NARROWEST_COLUMN = 37, AMPLE_COLUMN = 56, GUTTER = 3, MOST_LINES = 60 };

/* ---- The times ---- */

#define ROW "  %-15s%10s%10s%10s%9s  %s"

static bool is_of_this_port(const lw_rival *rival)
{
    return g_strcmp0(rival->timed->port_hash, rival->port_hash) == 0;
}

static const char *results_text(const lw_rival *rival)
{
    const lw_run *run = rival->checked;
    if (!run || !rival->region)
        return rival->region ? "not checked" : "cannot port it";
    if (!g_str_equal(run->outcome, "verified"))
        return run->outcome;
    const lw_run_region *region = lw_region_in_run(run, rival->region->loop->id);
    if (!region || region->device_runs == 0)
        return "loop not reached";
    return run->is_emulated ? "same, emulated" : "same";
}

/* A loop that sometimes stayed on the host was timed for only a part of its work. */
static const char *measured_loop_text(lw_arena *arena, const lw_rival *rival)
{
    const lw_run_region *region =
        rival->timed && rival->region ? lw_region_in_run(rival->timed, rival->region->loop->id) : NULL;
    if (!region || region->kernel_seconds <= 0)
        return "-";
    return lw_format(arena, "%s%s", region->fallbacks > 0 ? ">" : "",
                     lw_seconds_text(arena, region->kernel_seconds));
}

static void add_row(lw_page *page, lw_style style, const char *name, const char *estimate, const char *loop,
                    const lw_run *run, const char *results)
{
    lw_arena *arena = page->arena;
    lw_page_line(page, style, ROW, name, estimate, loop,
                 run ? lw_seconds_text(arena, run->port_seconds) : "-",
                 run ? lw_speedup_text(arena, run->original_seconds / run->port_seconds) : "-", results);
}

static void add_rival_row(lw_page *page, const lw_rival *rival)
{
    lw_arena *arena = page->arena;
    const lw_limits *limits = rival->region ? lw_limits_of(arena, rival->plan, rival->region->loop) : NULL;
    bool is_wrong = rival->checked && (g_str_equal(rival->checked->outcome, "different") ||
                                       g_str_equal(rival->checked->outcome, "port-failed"));
    add_row(page, is_wrong ? LW_STYLE_BAD : LW_STYLE_PLAIN,
            lw_format(arena, "%s%s", rival->target->name, rival->timed && !is_of_this_port(rival) ? "*" : ""),
            limits ? lw_figure_text(arena,
                                    lw_seconds(limits->estimated_seconds * limits->runs, LW_BASIS_ESTIMATED))
                   : "-",
            measured_loop_text(arena, rival), rival->timed, results_text(rival));
}

static void add_original_row(lw_page *page, const lw_rivals *rivals)
{
    lw_arena *arena = page->arena;
    lw_figure host = lw_figures_of(rivals->all.items[0].plan, rivals->loop).host;
    bool is_measured = host.basis == LW_BASIS_MEASURED;
    bool is_comparable = is_measured && !(rivals->latest && rivals->latest->differs_from_profile);
    lw_page_line(page, LW_STYLE_PLAIN, ROW, "original", is_measured ? "-" : lw_figure_text(arena, host),
                 is_comparable ? lw_figure_text(arena, host) : "-",
                 rivals->latest ? lw_seconds_text(arena, rivals->latest->original_seconds) : "-", "", "");
}

static void name_run(lw_arena *arena, lw_strings *runs, const char *target, const lw_run *run)
{
    if (run)
        LW_PUSH(arena, *runs,
                lw_format(arena, "%s on %s (run %" G_GINT64_FORMAT ")", target, run->device, run->number));
}

static void describe_sources(lw_page *page, const lw_rivals *rivals, const char *how_to_measure)
{
    lw_arena *arena = page->arena;
    lw_strings runs = {0}, arguments = {0};
    bool has_other = false, has_gap = false;
    LW_EACH(rival, rivals->all) {
        name_run(arena, &runs, rival->target->name, rival->timed);
        has_other |= rival->timed && !is_of_this_port(rival);
        has_gap |= rival->region && !rival->timed;
    }
    name_run(arena, &runs, "your command", rivals->command);
    lw_size_basis sizes = lw_estimate_of(rivals->all.items[0].plan, rivals->loop)->basis;
    bool is_apart = rivals->latest && (sizes == LW_SIZE_ASSUMED || rivals->latest->differs_from_profile);
    lw_page_say(page, LW_STYLE_FAINT,
                "A loop's time is that of all its runs, without transfers. ~ marks an estimate, at %s sizes, "
                "which takes every compiler to be as good.%s",
                lw_size_basis_name(sizes),
                is_apart ? " The runs had other sizes, so compare the two only after `loopwright profile` "
                           "with their arguments."
                         : "");
    for (size_t i = 0; rivals->latest && i < rivals->latest->arguments.count; i++)
        LW_PUSH(arena, arguments, lw_shell_word(arena, rivals->latest->arguments.items[i]));
    if (runs.count)
        lw_page_say(page, LW_STYLE_FAINT,
                    "Measured with %s%s: %s. Each speed-up is over the original in the same run.",
                    arguments.count ? "the arguments " : "no arguments", lw_join(arena, &arguments, " "),
                    lw_join(arena, &runs, "; "));
    if (has_other)
        lw_page_say(page, LW_STYLE_CAUTION,
                    "* Measured on another port of these sources, whose code may not be that below.");
    if (has_gap && how_to_measure)
        lw_page_say(page, LW_STYLE_PLAIN, "%s", how_to_measure);
}

static void describe_times(lw_page *page, const lw_rivals *rivals, const char *how_to_measure)
{
    lw_page_line(page, LW_STYLE_FAINT, "  %-15s%20s%19s", "", "this loop", "whole program");
    lw_page_line(page, LW_STYLE_HEADING, ROW, "target", "estimated", "measured", "measured", "speed-up",
                 "results");
    add_original_row(page, rivals);
    LW_EACH(rival, rivals->all)
        add_rival_row(page, rival);
    if (rivals->command)
        add_row(page, LW_STYLE_PLAIN, "your command", "-", "-", rivals->command, "same");
    describe_sources(page, rivals, how_to_measure);
}

/* ---- The code ---- */

static bool is_for(const lw_port_line *line, const lw_loop *loop)
{
    return line->cause && line->cause->loop == loop;
}

static bool starts_with(const lw_port_line *line, const char *start)
{
    size_t indent = strspn(line->text, " \t");
    return indent + strlen(start) <= line->length && strncmp(line->text + indent, start, strlen(start)) == 0;
}

/* A directive or a list that the writer broke is joined, to be broken anew at the column's width. */
static void take_line(lw_arena *arena, lw_page *code, const lw_port_line *line, bool is_new)
{
    bool is_comment = line->cause && (starts_with(line, "/*") || starts_with(line, "* "));
    if (is_comment || starts_with(line, "#pragma unroll") || starts_with(line, "#line"))
        return;
    const char *text = lw_printable_line(arena, line->text, (gssize)line->length);
    lw_paragraph *last =
        code->paragraphs.count && line->cause ? &code->paragraphs.items[code->paragraphs.count - 1] : NULL;
    bool is_escaped = last && g_str_has_suffix(last->text, " \\");
    if (is_escaped || (last && g_str_has_suffix(last->text, ",")))
        last->text = lw_format(arena, "%.*s %s", (int)strlen(last->text) - 2 * is_escaped, last->text,
                               text + strspn(text, " "));
    else
        lw_page_line(code, is_new ? LW_STYLE_GOOD : LW_STYLE_PLAIN, "%s", text);
}

/* The loop's kernels, and the statements that launch them. */
static void take_kernels(lw_arena *arena, lw_page *code, const lw_port_file *file, const lw_loop *loop)
{
    char last = '\0';
    LW_EACH(line, file->lines) {
        bool is_kernel = starts_with(line, "__global__") || starts_with(line, "void main()");
        bool opens = !last && is_for(line, loop) && (is_kernel || starts_with(line, "LW_LAUNCH"));
        if (opens)
            last = is_kernel ? '}' : ';';
        if (opens && last == ';')
            lw_page_line(code, LW_STYLE_FAINT, "/* on the host, after the copies: */");
        if (last)
            take_line(arena, code, line, opens);
        if (last && line->length && line->text[line->length - 1] == last &&
            (last == ';' || line->length == 1))
            last = '\0';
    }
}

/* The loop's own lines, and those that were added for it. */
static void take_edited_loop(lw_arena *arena, lw_page *code, const lw_port_file *file, const lw_loop *loop)
{
    lw_range at = loop->stmt->origin.range;
    uint32_t last = at.line;
    for (uint32_t i = at.begin; i < at.end; i++)
        last += at.file->text[i] == '\n';
    LW_EACH(line, file->lines)
        if (is_for(line, loop) || (line->original_line >= at.line && line->original_line <= last))
            take_line(arena, code, line, line->cause != NULL);
}

static lw_page code_of(lw_arena *arena, const lw_rival *rival)
{
    lw_page code = {.arena = arena};
    if (!rival->region)
        return code;
    const lw_loop *loop = rival->region->loop;
    LW_EACH(file, rival->port->files)
        if (file->is_kernel_source)
            take_kernels(arena, &code, file, loop);
    LW_EACH(file, rival->port->files)
        if (!code.paragraphs.count && file->original == loop->stmt->origin.range.file)
            take_edited_loop(arena, &code, file, loop);
    return code;
}

/* Indents are halved, and a line that is too long goes on in the next, further in. */
static void add_folded(lw_page *column, const lw_paragraph *line, size_t least_indent, int width)
{
    size_t spaces = strspn(line->text, " ");
    int indent = MIN((int)(spaces - MIN(spaces, least_indent)) / 2, width / 3);
    for (const char *rest = line->text + spaces, *first = rest; *rest || rest == first;) {
        int own = indent + (rest == first ? 0 : 4);
        const char *end =
            lw_text_width(rest) <= width - own ? rest + strlen(rest) : lw_break_point(rest, width - own);
        lw_page_line(column, line->style, "%*s%.*s", own, "", (int)(end - rest), rest);
        if (!*end)
            break;
        rest = end + strspn(end, " ");
    }
}

static lw_page column_of(lw_arena *arena, const lw_rivals *rivals, const lw_rival *rival, const lw_page *code,
                         int width)
{
    lw_page column = {.arena = arena};
    lw_page_line(&column, LW_STYLE_MARKED, "%s", rival->target->name);
    if (!rival->region)
        lw_page_say(&column, LW_STYLE_CAUTION, "%s", rival->refusal);
    else if (rival->region->loop != rivals->loop)
        lw_page_say(&column, LW_STYLE_FAINT, "As a part of the loop at %s.", rival->region->loop->id);
    else if (rival->is_forced)
        lw_page_say(&column, LW_STYLE_FAINT, "Not expected to pay, so ported only if you accept it.");
    column = lw_wrap_page(arena, &column, width);
    size_t least_indent = SIZE_MAX;
    LW_EACH(line, code->paragraphs)
        least_indent = *line->text ? MIN(least_indent, strspn(line->text, " ")) : least_indent;
    for (size_t i = 0; i < MIN(code->paragraphs.count, MOST_LINES); i++)
        add_folded(&column, &code->paragraphs.items[i], least_indent, width);
    if (code->paragraphs.count > MOST_LINES)
        lw_page_line(&column, LW_STYLE_FAINT, "and %zu more lines", code->paragraphs.count - MOST_LINES);
    return column;
}

static void add_columns(lw_page *page, const lw_page *columns, size_t count, int width)
{
    size_t height = 0;
    for (size_t i = 0; i < count; i++)
        height = MAX(height, columns[i].paragraphs.count);
    lw_page_gap(page);
    for (size_t row = 0; row < height; row++) {
        lw_page_line(page, LW_STYLE_PLAIN, "%s", "");
        for (size_t i = 0; i < count; i++) {
            const lw_paragraph *cell =
                row < columns[i].paragraphs.count ? &columns[i].paragraphs.items[row] : NULL;
            if (cell)
                lw_page_span(page, cell->style, "%s%s", i ? " " : "", cell->text);
            if (i + 1 < count)
                lw_page_span(page, LW_STYLE_FAINT, "%*s%s",
                             (cell ? MAX(width - lw_text_width(cell->text), 0) : width + (i > 0)) + 1, "",
                             lw_glyph("│", "|"));
        }
    }
}

/* ---- From the directive to CUDA ---- */

static const struct {
    const char *signs[2]; /* in a directive's text */
    const char *words, *meaning, *lesson;
} phrasebook[] = {
    {{"parallel loop", "teams distribute"},
     "parallel loop; target teams",
     "The body becomes a __global__ function, which the host launches.",
     "on-gpu"},
    {{" gang", " teams"},
     "gang, vector; teams, parallel",
     "Blocks, and the threads of each. lw_first_x() and lw_point_x() are blockIdx.x * blockDim.x + "
     "threadIdx.x, and lw_step_x() is the grid's width.",
     "mapping"},
    {{"collapse("},
     "collapse",
     "The grid has an axis for each loop, and the innermost is x, so that neighbouring threads touch "
     "neighbouring memory.",
     "coalescing"},
    {{"private("}, "private", "A variable declared in the kernel.", "mapping"},
    {{"reduction("},
     "reduction",
     "Each thread gathers its own part, and the kernel ends by combining the parts.",
     "reduction"},
    {{" atomic"}, "atomic", "atomicAdd and its kin.", "atomics"},
    {{" copy", " map("},
     "copy, copyin, present; map",
     "cudaMalloc and cudaMemcpy. The CUDA port's runtime makes them, only when the other side's copy is "
     "stale.",
     "transfers"},
    {{" if("},
     "if",
     "The launcher's guards, which leave the original loop to run if one fails.",
     "may-overlap"},
};

static bool uses(const lw_page *code, const char *sign)
{
    LW_EACH(line, code->paragraphs)
        if (sign && line->style == LW_STYLE_GOOD && strstr(line->text, sign))
            return true;
    return false;
}

static void describe_phrases(lw_page *page, const lw_page *directives)
{
    if (!directives->paragraphs.count)
        return;
    lw_page_heading(page, "What the directives are in CUDA");
    for (size_t i = 0; i < G_N_ELEMENTS(phrasebook); i++)
        if (uses(directives, phrasebook[i].signs[0]) || uses(directives, phrasebook[i].signs[1])) {
            lw_page_line(page, LW_STYLE_CODE, "  %s", phrasebook[i].words);
            lw_page_say(page, LW_STYLE_PLAIN, "    %s [%s]", phrasebook[i].meaning, phrasebook[i].lesson);
        }
}

void lw_describe_rivals(lw_page *page, const lw_rivals *rivals, int width, const char *how_to_measure)
{
    lw_arena *arena = page->arena;
    lw_page_line(page, LW_STYLE_HEADING, "%s",
                 lw_fitted(arena,
                           lw_format(arena, "%s: %s", rivals->loop->id, lw_loop_header(arena, rivals->loop)),
                           width));
    lw_page_gap(page);
    describe_times(page, rivals, how_to_measure);
    size_t count = rivals->all.count;
    size_t abreast = (width + GUTTER) / (int)count >= AMPLE_COLUMN ? count
                     : (width - GUTTER) / 2 >= NARROWEST_COLUMN    ? 2
                                                                   : 1;
    int each = (width + GUTTER) / (int)abreast - GUTTER;
    lw_page *columns = lw_alloc(arena, count * sizeof *columns), directives = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        const lw_rival *rival = &rivals->all.items[i];
        lw_page code = code_of(arena, rival);
        columns[i] = column_of(arena, rivals, rival, &code, each);
        if (!rival->target->on_threads && uses(&code, "#pragma"))
            lw_page_append(&directives, &code);
    }
    for (size_t i = 0; i < count; i += abreast)
        add_columns(page, columns + i, MIN(abreast, count - i), each);
    describe_phrases(page, &directives);
}
