#include "ui/screen/loop_pane.h"

#include "ui/text.h"
#include "ui/views/gains.h"

#include <string.h>

enum { VERDICT_END = 13, FIGURES_WIDTH = 13, WIDTH_FOR_FILE_NAMES = 70 };

lw_loop_pane lw_new_loop_pane(void)
{
    return (lw_loop_pane){.folded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          .rows = g_ptr_array_new()};
}

void lw_free_loop_pane(lw_loop_pane *pane)
{
    g_free(pane->filter);
    g_hash_table_unref(pane->folded);
    g_ptr_array_unref(pane->rows);
    lw_clear_bookmark(&pane->wanted);
}

static bool matches(const lw_row *row, char **words)
{
    for (; *words; words++)
        if (!strcasestr(row->keywords, *words))
            return false;
    return true;
}

static bool is_folded(const lw_loop_pane *pane, const lw_row *row)
{
    return !pane->filter && row->children.count && g_hash_table_contains(pane->folded, row->id);
}

static void add_rows(lw_loop_pane *pane, const lw_row *row, char **words)
{
    g_ptr_array_add(pane->rows, (void *)row);
    guint count = pane->rows->len;
    if (!is_folded(pane, row))
        LW_EACH(child, row->children)
            add_rows(pane, *child, words);
    if (pane->rows->len == count && !matches(row, words))
        g_ptr_array_remove_index(pane->rows, count - 1);
}

/* Lists the rows anew, and tells if `wanted`, on which it puts the cursor, is among them. */
static bool list_rows(lw_loop_pane *pane, const lw_row *wanted)
{
    g_auto(GStrv) words = g_strsplit(pane->filter ? pane->filter : "", " ", -1);
    g_ptr_array_set_size(pane->rows, 0);
    if (pane->snapshot)
        LW_EACH(nest, pane->snapshot->nests[pane->order])
            add_rows(pane, *nest, words);
    guint index = 0;
    bool is_listed = g_ptr_array_find(pane->rows, wanted, &index);
    pane->cursor = (int)index;
    return is_listed;
}

void lw_show_snapshot(lw_loop_pane *pane, const lw_snapshot *snapshot)
{
    const lw_row *selected = lw_selected_row(pane);
    if (selected && !pane->wanted.path)
        lw_set_bookmark(&pane->wanted, pane->snapshot, selected);
    pane->snapshot = snapshot;
    const lw_row *found = lw_find_bookmark(snapshot, &pane->wanted);
    if (!snapshot->error_count)
        lw_clear_bookmark(&pane->wanted);
    list_rows(pane, found ? found : snapshot->best);
}

const lw_row *lw_selected_row(const lw_loop_pane *pane)
{
    return pane->rows->len ? pane->rows->pdata[pane->cursor] : NULL;
}

void lw_select_row(lw_loop_pane *pane, const lw_row *row)
{
    lw_clear_bookmark(&pane->wanted);
    for (const lw_row *outer = row->parent; outer; outer = outer->parent)
        g_hash_table_remove(pane->folded, outer->id);
    if (!list_rows(pane, row)) {
        g_clear_pointer(&pane->filter, g_free);
        list_rows(pane, row);
    }
}

void lw_move_selection(lw_loop_pane *pane, int rows)
{
    if (!pane->rows->len)
        return;
    lw_clear_bookmark(&pane->wanted);
    pane->cursor = CLAMP(pane->cursor + rows, 0, (int)pane->rows->len - 1);
}

void lw_fold_selection(lw_loop_pane *pane, bool fold)
{
    const lw_row *row = lw_selected_row(pane);
    if (!row)
        return;
    if (!fold)
        g_hash_table_remove(pane->folded, row->id);
    else if (row->children.count && !pane->filter && !is_folded(pane, row))
        g_hash_table_add(pane->folded, g_strdup(row->id));
    else if (row->parent)
        row = row->parent;
    list_rows(pane, row);
}

void lw_filter_loops(lw_loop_pane *pane, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    const lw_row *selected = lw_selected_row(pane);
    g_free(pane->filter);
    pane->filter = *text ? g_strdup(text) : NULL;
    bool is_kept = list_rows(pane, selected) && matches(selected, words);
    for (guint index = 0; !is_kept && index < pane->rows->len; index++) {
        pane->cursor = (int)index;
        is_kept = matches(pane->rows->pdata[index], words);
    }
}

void lw_sort_loops(lw_loop_pane *pane, lw_order order)
{
    pane->order = order;
    list_rows(pane, lw_selected_row(pane));
}

static bool is_last_child(const lw_row *row)
{
    return row->parent->children.items[row->parent->children.count - 1] == row;
}

static void draw_branches(lw_pen *pen, int ink, const lw_row *row, bool is_own_row)
{
    if (!row->parent)
        return;
    draw_branches(pen, ink, row->parent, false);
    if (is_own_row)
        lw_put(pen, ink, is_last_child(row) ? lw_glyph("└ ", "` ") : lw_glyph("├ ", "| "));
    else
        lw_put(pen, ink, is_last_child(row) ? "  " : lw_glyph("│ ", "| "));
}

static void draw_marks(lw_pen *pen, const lw_row *row, int emphasis)
{
    const char *mark = row->choice == LW_ACCEPTED   ? "+"
                       : row->choice == LW_REJECTED ? "-"
                       : row->is_ported             ? "*"
                                                    : " ";
    lw_put(pen, emphasis, emphasis ? ">" : " ");
    lw_put(pen, LW_INK_BOLD | emphasis, mark);
    lw_put(pen, emphasis, " ");
    lw_put(pen, emphasis & LW_INK_REVERSE ? emphasis : (int)lw_verdict_style(row->verdict) | emphasis,
           row->is_assumed ? "assumed" : lw_verdict_name(row->verdict));
    lw_pad(pen, emphasis, " ", VERDICT_END);
}

/* A narrow pane names the file once for each nest, and only if that tells nests apart. A long name loses its
 * middle, so that the line's number stays. */
static const char *place_of(lw_arena *arena, const lw_loop_pane *pane, const lw_row *row, int width)
{
    bool is_named = width >= WIDTH_FOR_FILE_NAMES || (!row->parent && pane->snapshot->has_several_files);
    const char *name = is_named ? row->listing->name : "";
    glong most = width / 5, length = g_utf8_strlen(name, -1);
    if (length <= most)
        return lw_format(arena, " %s:%d", name, row->line);
    return lw_format(arena, " %.*s%s%s:%d", (int)(g_utf8_offset_to_pointer(name, most / 2) - name), name,
                     lw_glyph("…", "~"), g_utf8_offset_to_pointer(name, length - (most - 1) / 2), row->line);
}

static void draw_row(const lw_loop_pane *pane, lw_pen pen, const lw_row *row, int emphasis)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    int whole_width = pen.width, faint = emphasis ? emphasis : LW_STYLE_FAINT;
    const char *place = place_of(arena, pane, row, whole_width);

    draw_marks(&pen, row, emphasis);
    pen.width = MAX(whole_width - FIGURES_WIDTH - lw_text_width(place), whole_width / 2);
    draw_branches(&pen, faint, row, true);
    if (is_folded(pane, row))
        lw_put(&pen, emphasis, "[+] ");
    if (!row->parent)
        lw_put(&pen, LW_INK_BOLD | emphasis,
               lw_printable(arena, lw_format(arena, "%s: ", row->function), -1));
    lw_put(&pen, emphasis, row->header);
    lw_mark_cut(&pen, emphasis);
    lw_pad(&pen, emphasis, " ", pen.width);
    pen.width = whole_width - FIGURES_WIDTH;
    lw_put(&pen, faint, place);
    lw_mark_cut(&pen, faint);
    pen.width = whole_width;
    lw_put(&pen, row->share < 0.01 ? faint : emphasis,
           lw_format(arena, " %4s ", lw_share_text(arena, row->share)));
    lw_put_right(&pen, emphasis || !row->is_ported || row->speedup < 1 ? faint : LW_STYLE_GOOD, " ",
                 lw_format(arena, "%s ", row->speedup > 0 ? lw_speedup_text(arena, row->speedup) : ""));
}

void lw_draw_loop_pane(lw_loop_pane *pane, lw_box box, bool has_focus)
{
    lw_settle_scroll(&pane->scroll, (int)pane->rows->len, box.height);
    lw_reveal_rows(&pane->scroll, pane->cursor, pane->cursor + 1);
    for (int row = 0; row < box.height && pane->scroll.top + row < pane->scroll.count; row++) {
        int index = pane->scroll.top + row;
        int emphasis = index != pane->cursor ? 0 : has_focus ? LW_INK_REVERSE : LW_INK_BOLD;
        draw_row(pane, lw_pen_at(box, row), pane->rows->pdata[index], emphasis);
    }
    if (!pane->rows->len && pane->snapshot) {
        lw_pen pen = lw_pen_at(box, 0);
        lw_put(&pen, LW_STYLE_FAINT,
               pane->filter ? " No loop matches the filter. Esc clears it." : " No loop was found.");
    }
}
