#include "ui/views/outcome.h"

#include "advisors/estimates.h"
#include "rewrite/diff.h"
#include "ui/text.h"
#include "ui/views/phrases.h"

enum { MOST_LEFT_SHOWN = 10 };

static bool is_outermost_safe_loop(const lw_loop *loop)
{
    for (const lw_loop *outer = loop->parent; outer; outer = outer->parent)
        if (outer->verdict < LW_SERIAL)
            return false;
    return loop->verdict < LW_SERIAL;
}

static void describe_loops_left(lw_page *page, const lw_plan *plan)
{
    size_t count = 0;
    LW_EACH(loop, *lw_all_loops(plan->loops)) {
        const lw_decision *decision = lw_decision_on(plan, *loop);
        if (!decision->region && is_outermost_safe_loop(*loop) && ++count <= MOST_LEFT_SHOWN)
            lw_page_line(page, LW_STYLE_FAINT, "%s: not ported: %s [%s]",
                         lw_place_text(page->arena, (*loop)->stmt->origin.range), decision->message,
                         decision->id);
    }
    if (count > MOST_LEFT_SHOWN)
        lw_page_say(page, LW_STYLE_FAINT,
                    "%zu more safe loops are not ported; `loopwright analyze` says why.",
                    count - MOST_LEFT_SHOWN);
}

static void describe_unsafe_loops(lw_page *page, const lw_plan *plan)
{
    size_t count = 0;
    LW_EACH(loop, *lw_all_loops(plan->loops))
        count += (*loop)->verdict >= LW_SERIAL && !lw_decision_on(plan, *loop)->region &&
                 !lw_is_callers_model(plan, (*loop)->stmt);
    if (count)
        lw_page_say(page, LW_STYLE_FAINT,
                    "Left on the host as serial or unknown: %s; `loopwright analyze` says why.",
                    lw_counted(page->arena, count, "loop"));
}

void lw_describe_port(lw_page *page, const lw_plan *plan, const lw_port *port, const char *folder)
{
    LW_EACH(region, plan->regions) {
        const lw_loop *loop = (*region)->loop;
        lw_page_line(page, LW_STYLE_GOOD, "%s: ported: %s in %s",
                     lw_place_text(page->arena, loop->stmt->origin.range), lw_loop_header(page->arena, loop),
                     loop->stmt->function->name);
        LW_EACH(kernel, (*region)->kernels)
            lw_page_say(page, loop->assumption ? LW_STYLE_CAUTION : LW_STYLE_PLAIN, "    %s", kernel->why);

        g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
        LW_EACH(guard, (*region)->guards)
            if (g_hash_table_add(said, (char *)guard->text))
                lw_page_say(page, LW_STYLE_PLAIN, "    checked %s: %s",
                            guard->kind == LW_GUARD_WATCHED ? "by the kernel" : "first", guard->text);
    }
    describe_loops_left(page, plan);
    describe_unsafe_loops(page, plan);
    LW_EACH(note, port->notes)
        lw_page_line(page, LW_STYLE_CAUTION, "%s", *note);
    const lw_plan_options *options = lw_options_of(plan);
    if (plan->regions.count && options->ignores_sizes && !options->all &&
        lw_outlook_of(plan)->basis == LW_SIZE_ASSUMED)
        lw_page_say(page, LW_STYLE_CAUTION,
                    "These loops were chosen at assumed sizes, and their directives apply at every size. Run "
                    "`loopwright profile` first, so that only those that pay at yours are ported.");
    lw_page_gap(page);
    lw_page_line(page, LW_STYLE_HEADING, "Wrote %s, with %s ported.", folder,
                 lw_counted(page->arena, plan->regions.count, "loop"));
}

void lw_describe_diff(lw_page *page, const char *diff)
{
    size_t first = page->paragraphs.count;
    lw_page_line(page, LW_STYLE_PLAIN, "%s", diff);
    for (size_t i = first; i < page->paragraphs.count; i++) {
        lw_paragraph *line = &page->paragraphs.items[i];
        if (i < first + 2)
            line->style = LW_STYLE_HEADING;
        else if (line->text[0] == '+' || line->text[0] == '-')
            line->style = line->text[0] == '+' ? LW_STYLE_GOOD : LW_STYLE_BAD;
        else if (line->text[0] == '@')
            line->style = LW_STYLE_CODE;
    }
}

static void describe_edits(lw_page *page, const lw_port_file *file)
{
    g_autoptr(GError) error = NULL;
    const char *diff = lw_unified_diff(page->arena, file->path, file->original->text, file->original->size,
                                       file->text, file->size, &error);
    if (!diff)
        lw_page_say(page, LW_STYLE_BAD, "%s", error->message);
    else if (*diff)
        lw_describe_diff(page, diff);
}

void lw_describe_changes(lw_page *page, const lw_port *port)
{
    LW_EACH(file, port->files)
        if (file->original)
            describe_edits(page, file);
    LW_EACH(file, port->files)
        if (file->is_kernel_source) {
            lw_page_heading(page, lw_format(page->arena, "New file: %s", file->path));
            lw_page_line(page, LW_STYLE_PLAIN, "%.*s", (int)file->size, file->text);
        }
}
