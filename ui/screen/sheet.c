#include "ui/screen/sheet.h"

#include "ui/text.h"

lw_sheet *lw_new_sheet(void)
{
    lw_arena *arena = lw_arena_new();
    lw_sheet *sheet = LW_NEW(arena, lw_sheet);
    sheet->page.arena = arena;
    return sheet;
}

void lw_free_sheet(lw_sheet *sheet)
{
    if (sheet)
        lw_arena_free(sheet->page.arena);
}

void lw_begin_item(lw_sheet *sheet, lw_item item)
{
    lw_arena *arena = sheet->page.arena;
    lw_item kept = {.first = (int)sheet->page.paragraphs.count,
                    .name = lw_copy_or_null(arena, item.name),
                    .value = lw_copy_or_null(arena, item.value),
                    .lesson = lw_copy_or_null(arena, item.lesson),
                    .note = lw_copy_or_null(arena, item.note),
                    .path = lw_copy_or_null(arena, item.path),
                    .line = item.line};

    LW_PUSH(arena, sheet->items, kept);
}

void lw_end_item(lw_sheet *sheet)
{
    sheet->items.items[sheet->items.count - 1].end = (int)sheet->page.paragraphs.count;
}

void lw_wrap_sheet(lw_sheet *sheet, int width)
{
    size_t count = sheet->page.paragraphs.count;
    g_autofree int *first_lines = g_new(int, count + 1);
    lw_page lines = {.arena = sheet->page.arena};
    for (size_t i = 0; i < count; i++) {
        first_lines[i] = (int)lines.paragraphs.count;
        lw_page_add_wrapped(&lines, &sheet->page.paragraphs.items[i], width);
    }
    first_lines[count] = (int)lines.paragraphs.count;
    LW_EACH(item, sheet->items) {
        item->first = first_lines[item->first];
        item->end = first_lines[item->end];
    }
    sheet->page = lines;
}
