#include "ui/screen/pager.h"

#include "ui/text.h"

#include <string.h>

static int item_count(const lw_pager *pager)
{
    return pager->sheet ? (int)pager->sheet->items.count : 0;
}

static const lw_item *item_at(const lw_pager *pager, int index)
{
    return &pager->sheet->items.items[index];
}

void lw_load_pager(lw_pager *pager, lw_sheet *sheet, bool keeps_place)
{
    if (!keeps_place)
        *pager = (lw_pager){.cursor = sheet ? sheet->start : 0};
    pager->sheet = sheet;
    pager->seeks_cursor = pager->cursor > 0;
    pager->cursor = CLAMP(pager->cursor, 0, MAX(item_count(pager) - 1, 0));
    pager->scroll.count = sheet ? (int)sheet->page.paragraphs.count : 0;
}

const lw_item *lw_current_item(const lw_pager *pager)
{
    return item_count(pager) ? item_at(pager, pager->cursor) : NULL;
}

/* The first item that ends after a line, or else the last. There must be one. */
static int item_near(const lw_pager *pager, int line)
{
    int low = 0, high = item_count(pager) - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (item_at(pager, middle)->end > line)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void scroll_by(lw_scroll *scroll, int rows)
{
    scroll->top += rows;
    lw_settle_scroll(scroll, scroll->count, scroll->height);
}

/* Text that lies between two items, or beyond the last, is scrolled through and never jumped over. */
static void step(lw_pager *pager, int direction)
{
    lw_scroll *scroll = &pager->scroll;
    int next = pager->cursor + direction;
    const lw_item *item = next >= 0 && next < item_count(pager) ? item_at(pager, next) : NULL;
    bool is_near = item && (direction > 0 ? item->first <= scroll->top + scroll->height + 1
                                          : item->end >= scroll->top - 1);
    if (!is_near) {
        scroll_by(scroll, direction);
        return;
    }
    pager->cursor = next;
    lw_reveal_rows(scroll, item->first, item->end);
}

void lw_move_in_pager(lw_pager *pager, int rows)
{
    const lw_item *item = lw_current_item(pager);
    if (item && ABS(rows) == 1) {
        step(pager, rows);
        return;
    }
    scroll_by(&pager->scroll, rows);
    if (item)
        pager->cursor = item_near(pager, item->first + rows);
}

bool lw_point_in_pager(lw_pager *pager, int row)
{
    int line = pager->scroll.top + row;
    int index = item_count(pager) ? item_near(pager, line) : -1;
    if (index < 0 || line < item_at(pager, index)->first || line >= item_at(pager, index)->end)
        return false;
    pager->cursor = index;
    return true;
}

static bool line_holds(const void *sheet, int row, const char *sought)
{
    const char *text = ((const lw_sheet *)sheet)->page.paragraphs.items[row].text;
    return lw_find_text(text, text + strlen(text), sought);
}

bool lw_search_pager(lw_pager *pager, const char *text, int direction)
{
    if (!pager->sheet || !lw_search_rows(&pager->scroll, line_holds, pager->sheet, text, direction))
        return false;
    lw_point_in_pager(pager, pager->scroll.found - pager->scroll.top);
    return true;
}

void lw_draw_pager(lw_pager *pager, lw_box box, bool has_focus, const char *sought)
{
    lw_scroll *scroll = &pager->scroll;
    const lw_item *item = lw_current_item(pager);
    lw_settle_scroll(scroll, scroll->count, box.height);
    if (item && pager->seeks_cursor && (item->first < scroll->top || item->end > scroll->top + box.height))
        scroll_by(scroll, item->first - box.height / 4 - scroll->top);
    pager->seeks_cursor = false;
    for (int row = 0; row < box.height && scroll->top + row < scroll->count; row++) {
        int line = scroll->top + row;
        bool is_current = has_focus && item && line >= item->first && line < item->end;
        int emphasis = is_current && line == item->first ? LW_INK_REVERSE : 0;
        lw_pen pen = lw_pen_at(box, row);
        lw_put(&pen, emphasis ? emphasis : LW_STYLE_CODE,
               emphasis     ? ">"
               : is_current ? lw_glyph("▌", "|")
                            : " ");
        pen = lw_rest_of_row(pen, scroll->left);
        lw_put_paragraph(&pen, &pager->sheet->page.paragraphs.items[line], emphasis, sought);
        lw_mark_cut(&pen, LW_STYLE_FAINT);
        if (emphasis)
            lw_pad(&pen, emphasis, " ", pen.width);
    }
}
