/* The original and the port side by side. Each generated line is an item that names the decision behind it.
 */
#include "ir/tree.h"
#include "ui/screen/highlight.h"
#include "ui/screen/views.h"
#include "ui/text.h"

#include <string.h>

enum { CONTEXT = 3, MARGIN = 6 };

/* What is left to draw of one side of a row. */
typedef struct {
    uint32_t number; /* 0 once it is drawn, and in a gap */
    const char *text;
    const uint8_t *styles;
    int indent; /* of the lines that continue it */
} side;

typedef struct {
    lw_sheet *sheet;
    const lw_query *query;
    int left_width, right_width;
    bool has_start;
} table;

/* The line alone does not show that it is within a comment, so one that begins as such lines do is taken to.
 */
static side new_side(lw_arena *arena, uint32_t number, const char *bytes, size_t length, int width)
{
    const char *text = bytes ? lw_printable_line(arena, bytes, (gssize)length) : "";
    /* Halving the indent leaves more of the column to the code. */
    size_t indent = strspn(text, " ");
    text += indent / 2;
    indent = strspn(text, " ");
    uint8_t *styles = (uint8_t *)lw_highlight(arena, text, strlen(text));
    if (g_str_has_prefix(text + indent, "* "))
        memset(styles, LW_STYLE_FAINT, strlen(text));
    return (side){number, text, styles, MIN((int)indent + 2, width / 3)};
}

/* Draws as much as fits, and pads it to the width. */
static void draw_side(lw_page *page, side *rest, int width, bool is_first, lw_style mark_style, char mark)
{
    int used = is_first ? 0 : rest->indent;
    if (rest->number)
        lw_page_span(page, LW_STYLE_FAINT, "%*u", MARGIN - 2, rest->number);
    else
        lw_page_span(page, LW_STYLE_PLAIN, "%*s", MARGIN - 2, "");
    lw_page_span(page, mark_style, "%c %*s", mark, used, "");
    width -= MARGIN + (rest->number > 9999) + (rest->number > 99999);
    size_t size = lw_break_point(rest->text, width - used) - rest->text;
    for (size_t at = 0, end; at < size; at = end) {
        for (end = at + 1; end < size && rest->styles[end] == rest->styles[at];)
            end++;
        lw_page_span(page, rest->styles[at], "%.*s", (int)(end - at), rest->text + at);
    }
    used += lw_text_width(lw_format(page->arena, "%.*s", (int)size, rest->text));
    lw_page_span(page, LW_STYLE_PLAIN, "%*s", MAX(width - used, 0), "");
    size += strspn(rest->text + size, " ");
    *rest = (side){0, rest->text + size, rest->styles + size, rest->indent};
}

static const lw_line_cause *cause_of(const lw_line_pair *pair)
{
    return pair->ported ? pair->ported->cause : NULL;
}

static void draw_row(const table *drawn, const lw_line_pair *pair)
{
    lw_page *page = &drawn->sheet->page;
    const lw_port_line *ported = pair->ported;
    side left = new_side(page->arena, pair->original_line, pair->original_text, pair->original_length,
                         drawn->left_width);
    side right = new_side(page->arena, pair->ported_line, ported ? ported->text : NULL,
                          ported ? ported->length : 0, drawn->right_width);
    for (bool is_first = true; is_first || *left.text || *right.text; is_first = false) {
        lw_page_line(page, LW_STYLE_PLAIN, "%s", "");
        draw_side(page, &left, drawn->left_width - 1, is_first, LW_STYLE_PLAIN, ' ');
        lw_page_span(page, LW_STYLE_FAINT, " %s", lw_glyph("│", "|"));
        draw_side(page, &right, drawn->right_width, is_first, LW_STYLE_GOOD, cause_of(pair) ? '+' : ' ');
    }
}

static bool nests_with(const lw_loop *one, const lw_loop *other)
{
    return one && other &&
           (lw_stmt_contains(one->stmt, other->stmt) || lw_stmt_contains(other->stmt, one->stmt));
}

static void add_row(table *drawn, const lw_line_pair *pair)
{
    lw_sheet *sheet = drawn->sheet;
    const lw_line_cause *cause = cause_of(pair);
    lw_item item = {.path = pair->file ? pair->file->path : NULL,
                    .line = (int)pair->original_line,
                    .note = pair->ported && pair->ported->length ? "Your own line, unchanged." : ""};
    if (cause) {
        item.name = cause->loop ? cause->loop->id : NULL;
        item.lesson = cause->lesson;
        item.note = lw_format(sheet->page.arena, "%s [%s]", cause->why, cause->lesson);
        item.path = cause->file ? cause->file->path : item.path;
        item.line = cause->file ? (int)cause->line : item.line;
    }
    if (cause && !drawn->has_start && nests_with(cause->loop, drawn->query->loop) &&
        cause->line == cause->loop->stmt->origin.range.line) {
        sheet->start = (int)sheet->items.count;
        drawn->has_start = true;
    }
    lw_begin_item(sheet, item);
    draw_row(drawn, pair);
    lw_end_item(sheet);
}

static bool is_near_change(const lw_line_pairs *pairs, size_t index)
{
    for (size_t i = index - MIN(index, CONTEXT); i < MIN(index + CONTEXT + 1, pairs->count); i++)
        if (cause_of(&pairs->items[i]) || !pairs->items[i].ported)
            return true;
    return false;
}

static void add_heading(const table *drawn, const lw_port_file *file)
{
    lw_page *page = &drawn->sheet->page;
    const char *left =
        lw_printable_line(page->arena, file->original ? file->original->path : "your code", -1);
    lw_page_gap(page);
    lw_page_line(page, LW_STYLE_HEADING, "%s%*s %s, %s", left,
                 MAX(drawn->left_width - lw_text_width(left), 0), "", file->path,
                 file->original ? "in the port" : "a new file");
}

static void add_file(table *drawn, const lw_port_file *file)
{
    lw_page *page = &drawn->sheet->page;
    lw_line_pairs pairs = lw_align_lines(page->arena, file);
    size_t skipped = 0, shown = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        if (file->original && !is_near_change(&pairs, i)) {
            skipped++;
            continue;
        }
        if (!shown++)
            add_heading(drawn, file);
        if (skipped > CONTEXT) {
            lw_page_line(page, LW_STYLE_FAINT, "     ... %zu lines unchanged", skipped);
            skipped = 0;
        }
        for (size_t row = i - skipped; row <= i; row++)
            add_row(drawn, &pairs.items[row]);
        skipped = 0;
    }
}

static void write_comparison(lw_sheet *sheet, const lw_query *query)
{
    g_autoptr(GError) error = NULL;
    const lw_port *port = lw_engine_port(query->engine, &error);
    if (!port) {
        lw_page_say(&sheet->page, LW_STYLE_CAUTION, "There is no port: %s.", error->message);
        return;
    }
    table drawn = {sheet, query, .left_width = query->width * 9 / 20};
    drawn.right_width = query->width - drawn.left_width - 1;
    LW_EACH(file, port->files)
        if (file->original)
            add_file(&drawn, file);
    LW_EACH(file, port->files)
        if (file->is_kernel_source)
            add_file(&drawn, file);
}

static void open_decision(lw_screen *screen, const lw_item *item)
{
    if (lw_select_id(screen, item->name))
        lw_open_view(screen, &lw_why_view, NULL);
    else if (item->lesson)
        lw_open_view(screen, &lw_lesson_view, item->lesson);
    else
        lw_tell(screen, LW_STYLE_FAINT, "No decision is behind this line. Those with one are marked +.");
}

const lw_view lw_comparison_view = {"diff",           "Original and port", LW_OF_PROGRAM,
                                    write_comparison, open_decision,       .verb = "decision"};
