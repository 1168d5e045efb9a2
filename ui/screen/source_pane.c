#include "ui/screen/source_pane.h"

#include "ui/text.h"

static bool touches(uint32_t begin, uint32_t end, const lw_source_line *line)
{
    return begin < end && begin <= line->end && end > line->begin;
}

static lw_ink ink_at(const lw_row *loop, uint32_t offset)
{
    for (const lw_conflict *access = loop->conflicts; access < loop->conflicts + 2; access++)
        if (offset >= access->begin && offset < access->end)
            return LW_STYLE_BAD | LW_INK_BOLD | (access->writes ? LW_INK_REVERSE : LW_INK_UNDERLINE);
    return loop->listing->styles[offset];
}

/* "w" and "r" for a line that holds the witness's write and read, or "!" for one that the reason points at.
 */
static const char *conflict_mark(const lw_row *loop, int index)
{
    bool writes = false, reads = false;
    for (const lw_conflict *access = loop->conflicts; access < loop->conflicts + 2; access++) {
        bool is_here = touches(access->begin, access->end, &loop->listing->lines.items[index]);
        writes |= is_here && access->writes;
        reads |= is_here && !access->writes;
    }
    if (writes || reads)
        return !reads ? " w " : !writes ? " r " : "w r";
    return index + 1 == loop->blamed_line ? " ! " : "   ";
}

static void draw_margin(lw_pen *pen, const lw_snapshot *snapshot, const lw_row *loop, int index)
{
    static const char *const short_names[] = {
        [LW_PARALLEL] = "par", [LW_REDUCTION] = "red", [LW_GUARDED] = "grd",
        [LW_SERIAL] = "ser",   [LW_UNKNOWN] = "unk",
    };
    const lw_source_line *line = &loop->listing->lines.items[index];
    bool is_within = touches(loop->begin, loop->end, line);
    bool is_first = index + 1 == loop->line;
    const lw_row *opens = is_first ? loop : g_hash_table_lookup(snapshot->by_line, line);
    char number[16];
    g_snprintf(number, sizeof number, "%*d ", loop->listing->lines.count > 9999 ? 6 : 4, index + 1);
    lw_put(pen, is_within ? LW_STYLE_PLAIN : LW_STYLE_FAINT, number);
    if (opens)
        lw_put(pen, lw_verdict_style(opens->verdict) | (is_first ? LW_INK_REVERSE : 0),
               short_names[opens->verdict]);
    else
        lw_put(pen, LW_STYLE_BAD | LW_INK_BOLD, conflict_mark(loop, index));
    lw_put(pen, lw_verdict_style(loop->verdict), is_within ? lw_glyph("┃", "|") : " ");
}

static void draw_code(lw_pen pen, const lw_row *loop, const lw_source_line *line, const char *sought)
{
    /* No character has more bytes than this, so the rest of a very long line would be out of sight. */
    enum { MOST_BYTES = 4 };
    size_t size = MIN(line->end - line->begin, (size_t)(pen.width - pen.column + 2) * MOST_BYTES);
    g_autofree lw_ink *inks = g_new(lw_ink, size + 1);
    for (size_t i = 0; i < size; i++)
        inks[i] = ink_at(loop, line->begin + i);
    lw_put_inked(&pen, loop->listing->text + line->begin, size, inks, sought);
    lw_mark_cut(&pen, LW_STYLE_FAINT);
}

/* The first row to show: a little above the loop, or lower if that would hide what the reason points at. */
static int top_for(const lw_row *loop, int height)
{
    int top = loop->line - 1 - height / 5, blamed = loop->blamed_line - 1;
    bool is_hidden = blamed >= top + height && blamed < (int)loop->listing->lines.count &&
                     loop->listing->lines.items[blamed].begin < loop->end;
    return is_hidden ? blamed - height + 1 + height / 5 : top;
}

void lw_draw_source_pane(lw_source_pane *pane, lw_box box, const lw_snapshot *snapshot, const lw_row *loop,
                         const char *sought)
{
    if (loop && (loop != pane->shown || box.height != pane->scroll.height))
        pane->scroll = (lw_scroll){.top = top_for(loop, box.height)};
    pane->shown = loop;
    lw_settle_scroll(&pane->scroll, loop ? (int)loop->listing->lines.count : 0, box.height);
    for (int row = 0; loop && row < box.height && pane->scroll.top + row < pane->scroll.count; row++) {
        int index = pane->scroll.top + row;
        lw_pen pen = lw_pen_at(box, row);
        draw_margin(&pen, snapshot, loop, index);
        draw_code(lw_rest_of_row(pen, pane->scroll.left), loop, &loop->listing->lines.items[index], sought);
    }
}

static bool line_holds(const void *rows, int row, const char *sought)
{
    const lw_listing *listing = rows;
    const lw_source_line *line = &listing->lines.items[row];
    return lw_find_text(listing->text + line->begin, listing->text + line->end, sought);
}

bool lw_search_source(lw_source_pane *pane, const char *text, int direction)
{
    return pane->shown && lw_search_rows(&pane->scroll, line_holds, pane->shown->listing, text, direction);
}

const lw_row *lw_loop_at_row(const lw_source_pane *pane, const lw_snapshot *snapshot, int row)
{
    if (!pane->shown || pane->scroll.top + row >= pane->scroll.count)
        return NULL;
    const lw_listing *listing = pane->shown->listing;
    const lw_row *found = NULL;
    LW_EACH(loop, snapshot->rows)
        if ((*loop)->listing == listing &&
            touches((*loop)->begin, (*loop)->end, &listing->lines.items[pane->scroll.top + row]))
            found = *loop;
    return found;
}
