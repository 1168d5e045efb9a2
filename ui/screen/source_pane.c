#include "ui/screen/source_pane.h"

#include "rewrite/edits.h"
#include "ui/screen/highlight.h"
#include "ui/text.h"

typedef struct {
    uint32_t begin, end;  /* without the line's ending */
    const lw_loop *opens; /* the outermost loop that starts on it */
} source_line;

typedef struct {
    const lw_file *file;
    const uint8_t *styles;
    LW_VEC(source_line) lines;
} listing;

/* The accesses of a witness that lie in the file on show. */
typedef struct {
    lw_range places[2];
    bool writes[2];
    uint32_t blamed_line; /* where the first reason points */
} marks;

lw_source_pane lw_new_source_pane(lw_arena *arena, const lw_loops *loops)
{
    return (lw_source_pane){.arena = arena, .loops = loops, .listings = lw_pointer_map(arena)};
}

static void split_lines(lw_arena *arena, listing *shown)
{
    const char *text = shown->file->text;
    uint32_t size = shown->file->size;
    uint32_t begin = lw_text_start(shown->file);
    while (begin < size) {
        uint32_t end = begin;
        while (end < size && text[end] != '\n' && text[end] != '\r')
            end++;
        LW_PUSH(arena, shown->lines, (source_line){.begin = begin, .end = end});
        begin = end + (end + 1 < size && text[end] == '\r' && text[end + 1] == '\n' ? 2 : 1);
    }
}

static const listing *listing_of(const lw_source_pane *pane, const lw_file *file)
{
    listing *shown = g_hash_table_lookup(pane->listings, file);
    if (shown)
        return shown;
    shown = LW_NEW(pane->arena, listing);
    shown->file = file;
    shown->styles = lw_highlight(pane->arena, file->text, file->size);
    split_lines(pane->arena, shown);
    LW_EACH(loop, *pane->loops) {
        lw_range range = (*loop)->stmt->origin.range;
        if (range.file == file && range.line - 1 < shown->lines.count &&
            !shown->lines.items[range.line - 1].opens)
            shown->lines.items[range.line - 1].opens = *loop;
    }
    g_hash_table_insert(pane->listings, (void *)file, shown);
    return shown;
}

static bool touches(lw_range range, const source_line *line)
{
    return range.file && range.begin <= line->end && range.end > line->begin;
}

static marks marks_of(const lw_loop *loop)
{
    marks found = {0};
    if (!loop->reasons.count || loop->verdict < LW_SERIAL)
        return found;
    const lw_file *file = loop->stmt->origin.range.file;
    const lw_reason *reason = &loop->reasons.items[0];
    found.blamed_line = reason->at.file == file ? reason->at.line : 0;
    for (int side = 0; side < 2 && reason->witness; side++) {
        const lw_expr *place = side ? reason->witness->second : reason->witness->first;
        if (place && place->origin.range.file == file)
            found.places[side] = place->origin.range;
        found.writes[side] = side ? reason->witness->second_writes : reason->witness->first_writes;
    }
    return found;
}

static int ink_at(const listing *shown, const marks *marked, uint32_t offset)
{
    for (int side = 0; side < 2; side++)
        if (offset >= marked->places[side].begin && offset < marked->places[side].end)
            return LW_STYLE_BAD | LW_INK_BOLD | (marked->writes[side] ? LW_INK_REVERSE : LW_INK_UNDERLINE);
    return shown->styles[offset];
}

/* "w" and "r" for a line that holds the witness's write and read, or "!" for one that the reason points at.
 */
static const char *conflict_mark(const marks *marked, const source_line *line, uint32_t number)
{
    bool writes = false, reads = false;
    for (int side = 0; side < 2; side++) {
        writes |= touches(marked->places[side], line) && marked->writes[side];
        reads |= touches(marked->places[side], line) && !marked->writes[side];
    }
    if (writes || reads)
        return !reads ? " w " : !writes ? " r " : "w r";
    return number == marked->blamed_line ? " ! " : "   ";
}

static void draw_margin(lw_pen *pen, const listing *shown, const lw_loop *loop, const marks *marked,
                        int index)
{
    static const char *const short_names[] = {
        [LW_PARALLEL] = "par", [LW_REDUCTION] = "red", [LW_GUARDED] = "grd",
        [LW_SERIAL] = "ser",   [LW_UNKNOWN] = "unk",
    };
    const source_line *line = &shown->lines.items[index];
    bool is_within = touches(loop->stmt->origin.range, line);
    bool is_first = (uint32_t)index + 1 == loop->stmt->origin.range.line;
    const lw_loop *opens = is_first ? loop : line->opens;
    char number[16];
    g_snprintf(number, sizeof number, "%*d ", shown->lines.count > 9999 ? 6 : 4, index + 1);
    lw_put(pen, is_within ? LW_STYLE_PLAIN : LW_STYLE_FAINT, number);
    if (opens)
        lw_put(pen, lw_verdict_style(opens->verdict) | (is_first ? LW_INK_REVERSE : 0),
               short_names[opens->verdict]);
    else
        lw_put(pen, LW_STYLE_BAD | LW_INK_BOLD, conflict_mark(marked, line, index + 1));
    lw_put(pen, lw_verdict_style(loop->verdict), is_within ? lw_glyph("┃", "|") : " ");
}

static void draw_code(lw_pen pen, const listing *shown, const marks *marked, const source_line *line)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const char *text = shown->file->text;
    int origin = pen.column;
    for (uint32_t at = line->begin, end; at < line->end && pen.column <= pen.width; at = end) {
        end = at + 1;
        if (text[at] == '\t') {
            pen.column += LW_TAB_WIDTH - (pen.column - origin) % LW_TAB_WIDTH;
            continue;
        }
        int ink = ink_at(shown, marked, at);
        while (end < line->end && text[end] != '\t' && ink_at(shown, marked, end) == ink)
            end++;
        lw_put(&pen, ink, lw_printable(arena, text + at, end - at));
    }
    lw_mark_cut(&pen, LW_STYLE_FAINT);
}

/* The first row to show: a little above the loop, or lower if that would hide what the reason points at. */
static int top_for(const lw_loop *loop, const marks *marked, int height)
{
    int top = (int)loop->stmt->origin.range.line - 1 - height / 4;
    int blamed = (int)marked->blamed_line - 1;
    bool is_inside = loop->reasons.count && loop->reasons.items[0].at.begin < loop->stmt->origin.range.end;
    return is_inside && blamed >= top + height ? blamed - height + 1 + height / 4 : top;
}

void lw_draw_source_pane(lw_source_pane *pane, lw_box box, const lw_loop *loop)
{
    const listing *shown = listing_of(pane, loop->stmt->origin.range.file);
    marks marked = marks_of(loop);
    if (loop != pane->shown)
        pane->scroll = (lw_scroll){.top = top_for(loop, &marked, box.height)};
    pane->shown = loop;
    lw_settle_scroll(&pane->scroll, (int)shown->lines.count, box.height);
    for (int row = 0; row < box.height && pane->scroll.top + row < pane->scroll.count; row++) {
        int index = pane->scroll.top + row;
        lw_pen pen = lw_pen_at(box, row);
        draw_margin(&pen, shown, loop, &marked, index);
        lw_pen code = {.row = pen.row,
                       .left = pen.left + pen.column,
                       .width = pen.width - pen.column,
                       .column = -pane->scroll.left};
        draw_code(code, shown, &marked, &shown->lines.items[index]);
    }
}

const lw_loop *lw_loop_at_row(const lw_source_pane *pane, int row)
{
    if (!pane->shown || pane->scroll.top + row >= pane->scroll.count)
        return NULL;
    const listing *shown = listing_of(pane, pane->shown->stmt->origin.range.file);
    const lw_loop *found = NULL;
    LW_EACH(loop, *pane->loops)
        if ((*loop)->stmt->origin.range.file == shown->file &&
            touches((*loop)->stmt->origin.range, &shown->lines.items[pane->scroll.top + row]))
            found = *loop;
    return found;
}
