#include "ui/screen/pager.h"

#include "ui/text.h"

lw_page *lw_open_pager(lw_pager *pager, const char *title)
{
    lw_close_pager(pager);
    pager->page.arena = lw_arena_new();
    pager->title = lw_printable(pager->page.arena, title, -1);
    return &pager->page;
}

void lw_close_pager(lw_pager *pager)
{
    if (pager->page.arena)
        lw_arena_free(pager->page.arena);
    *pager = (lw_pager){0};
}

void lw_draw_pager(lw_pager *pager, lw_box box)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_page lines = lw_wrap_page(arena, &pager->page, box.width - 2);
    lw_settle_scroll(&pager->scroll, (int)lines.paragraphs.count, box.height);
    for (int row = 0; row < box.height && pager->scroll.top + row < pager->scroll.count; row++) {
        const lw_paragraph *line = &lines.paragraphs.items[pager->scroll.top + row];
        lw_pen pen = lw_pen_at(box, row);
        pen.column = 1 - pager->scroll.left;

        lw_put(&pen, line->style, line->text);
        lw_mark_cut(&pen, LW_STYLE_FAINT);
    }
}
