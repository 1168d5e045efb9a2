#include "ui/charts/canvas.h"

#include "ui/text.h"

#include <math.h>
#include <string.h>

/* ---- Pieces of text ---- */

static const char *one_line(lw_arena *arena, const char *bytes)
{
    return lw_printable_line(arena, g_strdelimit(lw_strdup(arena, bytes), "\n", ' '), -1);
}

const char *lw_fitted(lw_arena *arena, const char *bytes, int width)
{
    const char *text = one_line(arena, bytes), *end = text;
    if (lw_text_width(text) <= width)
        return text;
    for (int room = width - 1; (room -= lw_char_width(g_utf8_get_char(end))) >= 0;)
        end = g_utf8_next_char(end);
    return lw_format(arena, "%.*s%s", (int)(end - text), text, width > 0 ? lw_glyph("…", "~") : "");
}

const char *lw_fitted_end(lw_arena *arena, const char *bytes, int width)
{
    const char *text = one_line(arena, bytes);
    int excess = lw_text_width(text) - width;
    if (excess <= 0)
        return text;
    for (; excess >= 0 && *text; text = g_utf8_next_char(text))
        excess -= lw_char_width(g_utf8_get_char(text));
    return lw_format(arena, "%s%s", lw_glyph("…", "~"), text);
}

const char *lw_padded(lw_arena *arena, const char *bytes, int width)
{
    const char *text = lw_fitted(arena, bytes, width);
    return lw_format(arena, "%s%*s", text, MAX(width - lw_text_width(text), 0), "");
}

const char *lw_without_folders(const char *site)
{
    const char *slash = strrchr(site, '/');
    return slash ? slash + 1 : site;
}

const char *lw_bar(lw_arena *arena, double share, int width)
{
    static const char *const parts[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    enum { FULL = 8 };
    g_autoptr(GString) bar = g_string_new(NULL);
    int eighths = share > 0 ? (int)fmax(round(fmin(share, 1) * width * FULL), 1) : 0;
    for (int i = 0; i < width; i++) {
        int part = CLAMP(eighths - i * FULL, 0, FULL);
        g_string_append(bar, lw_glyph(parts[part], part >= FULL / 2 ? "#" : part ? "|" : " "));
    }
    return lw_strdup(arena, bar->str);
}

/* ---- The grid ---- */

enum { UP = 1, DOWN = 2, LEFT = 4, RIGHT = 8, CROSS = 15 };

typedef struct {
    const char *text; /* empty for the second half of a wide character */
    lw_style style;
    unsigned ways; /* in which lines leave it */
    bool is_joint;
} square;

struct lw_canvas {
    lw_arena *arena;
    int width, height;
    square *squares;
};

lw_canvas *lw_new_canvas(lw_arena *arena, int width, int height)
{
    lw_canvas *canvas = LW_NEW(arena, lw_canvas);
    *canvas = (lw_canvas){arena, width, height, LW_NEW_ARRAY(arena, square, (size_t)width * (size_t)height)};
    return canvas;
}

static square *square_at(const lw_canvas *canvas, int x, int y)
{
    bool is_inside = x >= 0 && x < canvas->width && y >= 0 && y < canvas->height;
    return is_inside ? &canvas->squares[y * canvas->width + x] : NULL;
}

void lw_canvas_text(lw_canvas *canvas, lw_cell at, lw_style style, const char *text)
{
    while (*text) {
        const char *end = g_utf8_next_char(text);
        while (*end && lw_char_width(g_utf8_get_char(end)) == 0)
            end = g_utf8_next_char(end);
        int width = lw_char_width(g_utf8_get_char(text));
        for (int i = 0; i < width; i++) {
            square *each = square_at(canvas, at.x + i, at.y);
            if (each && at.x >= 0 && at.x + width <= canvas->width)
                *each = (square){.text = i ? "" : lw_format(canvas->arena, "%.*s", (int)(end - text), text),
                                 .style = style};
        }
        at.x += width;
        text = end;
    }
}

void lw_canvas_line(lw_canvas *canvas, lw_cell from, lw_cell to, lw_style style)
{
    bool is_upright = from.x == to.x;
    int first = is_upright ? MIN(from.y, to.y) : MIN(from.x, to.x);
    int last = is_upright ? MAX(from.y, to.y) : MAX(from.x, to.x);
    for (int i = first; i <= last && first < last; i++) {
        square *each = is_upright ? square_at(canvas, from.x, i) : square_at(canvas, i, from.y);
        if (!each || each->text)
            continue;
        if (!each->ways || is_upright)
            each->style = style;
        each->ways |=
            (i > first ? (is_upright ? UP : LEFT) : 0) | (i < last ? (is_upright ? DOWN : RIGHT) : 0);
        each->is_joint |= i == first || i == last;
    }
}

bool lw_canvas_is_blank(const lw_canvas *canvas, lw_cell at, int width)
{
    for (int i = 0; i < width; i++) {
        const square *each = square_at(canvas, at.x + i, at.y);
        if (!each || each->text || each->ways)
            return false;
    }
    return true;
}

static const char *text_of(const square *each)
{
    static const char *const lines[] = {" ", "│", "│", "│", "─", "╯", "╮", "┤",
                                        "─", "╰", "╭", "├", "─", "┴", "┬", "┼"};
    if (each->text)
        return each->text;
    unsigned ways = each->ways == CROSS && !each->is_joint ? UP | DOWN : each->ways;
    bool is_upright = ways & (UP | DOWN), is_level = ways & (LEFT | RIGHT);
    return lw_glyph(lines[ways], is_upright ? (is_level ? "+" : "|") : is_level ? "-" : " ");
}

void lw_page_canvas(lw_page *page, const lw_canvas *canvas)
{
    g_autoptr(GString) piece = g_string_new(NULL);
    for (int y = 0; y < canvas->height; y++) {
        const square *row = square_at(canvas, 0, y);
        int end = canvas->width;
        while (end > 0 && g_str_equal(text_of(&row[end - 1]), " "))
            end--;
        lw_page_line(page, LW_STYLE_PLAIN, "%s", "");
        for (int x = 0; x < end; x++) {
            g_string_append(piece, text_of(&row[x]));
            if (x + 1 == end || row[x + 1].style != row[x].style) {
                lw_page_span(page, row[x].style, "%s", piece->str);
                g_string_truncate(piece, 0);
            }
        }
    }
}
