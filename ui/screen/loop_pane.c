#include "ui/screen/loop_pane.h"

#include "advisors/estimates.h"
#include "ui/text.h"
#include "ui/views/gains.h"
#include "ui/views/phrases.h"

#include <string.h>

enum { VERDICT_END = 13, FIGURES_WIDTH = 13 };

/* The loop of a nest that the advised plan gains most from, or null if it ports none. */
static const lw_loop *best_region(const lw_plan *plan, const lw_loop *loop)
{
    if (lw_is_region(plan, loop))
        return loop;
    const lw_loop *best = NULL;
    LW_EACH(child, loop->children) {
        const lw_loop *found = best_region(plan, *child);
        if (found &&
            (!best || lw_estimate_of(plan, found)->gain_seconds > lw_estimate_of(plan, best)->gain_seconds))
            best = found;
    }
    return best;
}

static double nest_gain(const lw_plan *plan, const lw_loop *nest)
{
    const lw_loop *region = best_region(plan, nest);
    return region ? MAX(lw_estimate_of(plan, region)->gain_seconds, 0) : -1;
}

/* The nests that are ported come first, and the others by the time that they take. */
static int by_gain(const void *a, const void *b, void *plan)
{
    const lw_loop *first = *(const lw_loop *const *)a, *second = *(const lw_loop *const *)b;
    double lead = nest_gain(plan, second) - nest_gain(plan, first);
    if (lead == 0)
        lead = lw_estimate_of(plan, second)->host_seconds - lw_estimate_of(plan, first)->host_seconds;
    return (lead > 0) - (lead < 0);
}

static bool matches(const lw_loop *loop, const char *text)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const char *fields[] = {lw_verdict_name(loop->verdict), loop->id, loop->stmt->function->name,
                            lw_loop_header(arena, loop)};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (strcasestr(fields[i], text))
            return true;
    LW_EACH(reason, loop->reasons)
        if (strcasestr(reason->id, text))
            return true;
    return false;
}

static bool is_filtered(const lw_loop_pane *pane)
{
    return pane->filter && *pane->filter;
}

static void add_rows(lw_loop_pane *pane, const lw_loop *loop)
{
    LW_PUSH(pane->session->arena, pane->rows, loop);
    size_t count = pane->rows.count;
    if (is_filtered(pane) || !g_hash_table_contains(pane->folded, loop))
        LW_EACH(child, loop->children)
            add_rows(pane, *child);
    if (is_filtered(pane) && pane->rows.count == count && !matches(loop, pane->filter))
        pane->rows.count--;
}

/* Lists the rows anew, and tells if `wanted`, on which it puts the cursor, is among them. */
static bool list_rows(lw_loop_pane *pane, const lw_loop *wanted)
{
    pane->rows.count = 0;
    LW_EACH(nest, *(pane->is_ranked ? &pane->ranked_nests : &pane->nests))
        add_rows(pane, *nest);
    for (pane->cursor = 0; pane->cursor < (int)pane->rows.count; pane->cursor++)
        if (pane->rows.items[pane->cursor] == wanted)
            return true;
    pane->cursor = 0;
    return false;
}

lw_loop_pane lw_new_loop_pane(const lw_session *session)
{
    lw_loop_pane pane = {.session = session, .is_ranked = true, .folded = lw_pointer_map(session->arena)};
    LW_EACH(loop, *lw_all_loops(session->loops)) {
        lw_estimate_of(session->advised, *loop);
        if (!(*loop)->parent) {
            LW_PUSH(session->arena, pane.nests, *loop);
            LW_PUSH(session->arena, pane.ranked_nests, *loop);
        }
    }
    if (!pane.nests.count)
        return pane;
    g_qsort_with_data(pane.ranked_nests.items, (int)pane.nests.count, sizeof(lw_loop *), by_gain,
                      (void *)session->advised);
    list_rows(&pane, best_region(session->advised, pane.ranked_nests.items[0]));
    return pane;
}

const lw_loop *lw_selected_loop(const lw_loop_pane *pane)
{
    return pane->rows.count ? pane->rows.items[pane->cursor] : NULL;
}

void lw_select_loop(lw_loop_pane *pane, const lw_loop *loop)
{
    for (const lw_loop *outer = loop->parent; outer; outer = outer->parent)
        g_hash_table_remove(pane->folded, outer);
    if (!list_rows(pane, loop)) {
        pane->filter = NULL;
        list_rows(pane, loop);
    }
}

void lw_move_selection(lw_loop_pane *pane, int rows)
{
    pane->cursor = CLAMP(pane->cursor + rows, 0, MAX((int)pane->rows.count - 1, 0));
}

void lw_fold_selection(lw_loop_pane *pane, bool fold)
{
    const lw_loop *loop = lw_selected_loop(pane);
    if (!loop)
        return;
    if (!fold)
        g_hash_table_remove(pane->folded, loop);
    else if (loop->children.count && !is_filtered(pane) && !g_hash_table_contains(pane->folded, loop))
        g_hash_table_add(pane->folded, (void *)loop);
    else if (loop->parent)
        loop = loop->parent;
    list_rows(pane, loop);
}

void lw_filter_loops(lw_loop_pane *pane, const char *text)
{
    pane->filter = lw_strdup(pane->session->arena, text);
    const lw_loop *selected = lw_selected_loop(pane);
    bool is_kept = list_rows(pane, selected) && (!*text || matches(selected, text));
    for (size_t row = 0; !is_kept && row < pane->rows.count; row++) {
        pane->cursor = (int)row;
        is_kept = matches(pane->rows.items[row], text);
    }
}

void lw_rank_loops(lw_loop_pane *pane, bool is_ranked)
{
    pane->is_ranked = is_ranked;
    list_rows(pane, lw_selected_loop(pane));
}

static const char *choice_mark(const lw_choices *choices, const lw_loop *loop)
{
    lw_choice choice = lw_choice_on(choices, loop);
    if (choice != LW_AS_ADVISED)
        return choice == LW_ACCEPTED ? "+" : "-";
    return lw_is_region(lw_chosen_plan(choices), loop) ? "*" : " ";
}

static bool is_last_child(const lw_loop *loop)
{
    return loop->parent->children.items[loop->parent->children.count - 1] == loop;
}

static void draw_branches(lw_pen *pen, int ink, const lw_loop *loop, bool is_own_row)
{
    if (!loop->parent)
        return;
    draw_branches(pen, ink, loop->parent, false);
    if (is_own_row)
        lw_put(pen, ink, is_last_child(loop) ? lw_glyph("└ ", "` ") : lw_glyph("├ ", "| "));
    else
        lw_put(pen, ink, is_last_child(loop) ? "  " : lw_glyph("│ ", "| "));
}

static void draw_row(const lw_loop_pane *pane, lw_pen pen, const lw_choices *choices, const lw_loop *loop,
                     int emphasis)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_range at = loop->stmt->origin.range;
    g_autofree char *name = g_path_get_basename(at.file->path);
    const char *place = lw_printable(arena, lw_format(arena, " %s:%u", name, at.line), -1);
    int whole_width = pen.width;

    lw_put(&pen, LW_STYLE_HEADING | emphasis,
           lw_format(arena, "%s%s ", emphasis ? ">" : " ", choice_mark(choices, loop)));
    lw_put(&pen, lw_verdict_style(loop->verdict) | emphasis, lw_verdict_name(loop->verdict));
    lw_pad(&pen, emphasis, " ", VERDICT_END);
    pen.width = MAX(whole_width - FIGURES_WIDTH - lw_text_width(place), whole_width / 2);
    draw_branches(&pen, emphasis, loop, true);
    if (g_hash_table_contains(pane->folded, loop) && !is_filtered(pane))
        lw_put(&pen, emphasis, "[+] ");
    if (!loop->parent)
        lw_put(&pen, LW_STYLE_HEADING | emphasis,
               lw_printable(arena, lw_format(arena, "%s: ", loop->stmt->function->name), -1));
    lw_put(&pen, emphasis, lw_printable(arena, lw_loop_header(arena, loop), -1));
    lw_mark_cut(&pen, emphasis);
    lw_pad(&pen, emphasis, " ", pen.width);
    pen.width = whole_width - FIGURES_WIDTH;
    lw_put(&pen, emphasis ? emphasis : LW_STYLE_FAINT, place);
    pen.width = whole_width;

    const lw_estimate *estimate = lw_estimate_of(pane->session->advised, loop);
    lw_put_right(&pen, emphasis, " ",
                 lw_format(arena, "%4s %6s ", lw_share_text(arena, estimate->share),
                           estimate->speedup > 0 ? lw_speedup_text(arena, estimate->speedup) : ""));
}

void lw_draw_loop_pane(lw_loop_pane *pane, lw_box box, const lw_choices *choices, bool has_focus)
{
    pane->scroll.top = CLAMP(pane->scroll.top, pane->cursor - box.height + 1, pane->cursor);
    lw_settle_scroll(&pane->scroll, (int)pane->rows.count, box.height);
    for (int row = 0; row < box.height && pane->scroll.top + row < pane->scroll.count; row++) {
        int index = pane->scroll.top + row;
        int emphasis = index != pane->cursor ? 0 : has_focus ? LW_INK_REVERSE : LW_INK_BOLD;
        draw_row(pane, lw_pen_at(box, row), choices, pane->rows.items[index], emphasis);
    }
    if (!pane->rows.count) {
        lw_pen pen = lw_pen_at(box, 0);
        lw_put(&pen, LW_STYLE_FAINT,
               is_filtered(pane) ? " No loop matches the filter. Esc clears it." : " No loop was found.");
    }
}
