#include "ui/charts/svg.h"

#include "ui/text.h"

#include <math.h>

enum { MARGIN = 20, TITLE_HEIGHT = 36, NOTE_HEIGHT = 17, NOTE_GAP = 5, LEAST_WIDTH = 620, WIDEST_NOTE = 130 };
/* Generous means for the proportional font. */
static const double note_column = 6.7, title_column = 9.8;

static const struct {
    const char *ink, *wash;
} palette[LW_STYLE_COUNT] = {
    [LW_STYLE_PLAIN] = {"#28323c", "#f6f8fa"},   [LW_STYLE_HEADING] = {"#28323c", "#f6f8fa"},
    [LW_STYLE_FAINT] = {"#6b7682", "#fbfcfd"},   [LW_STYLE_GOOD] = {"#17753a", "#e4f5e9"},
    [LW_STYLE_CAUTION] = {"#a35f00", "#fff3dc"}, [LW_STYLE_BAD] = {"#c0272d", "#fdeaea"},
    [LW_STYLE_DOUBT] = {"#8040b8", "#f4ecfb"},   [LW_STYLE_CODE] = {"#0b7285", "#e3f6f9"},
    [LW_STYLE_STRONG] = {"#28323c", "#eef1f4"},  [LW_STYLE_ACCENT] = {"#1c5fc4", "#e7f0fd"},
    [LW_STYLE_MARKED] = {"#28323c", "#dfe4e9"},
};

const char *lw_ink_of(lw_style style)
{
    return palette[style].ink;
}

const char *lw_wash_of(lw_style style)
{
    return palette[style].wash;
}

static void free_string(void *string)
{
    g_string_free(string, true);
}

lw_svg lw_start_svg(lw_arena *arena)
{
    return (lw_svg){arena, lw_arena_adopt(arena, g_string_new(NULL), free_string)};
}

void lw_svg_add(lw_svg *svg, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(svg->body, format, arguments);
    va_end(arguments);
    g_string_append_c(svg->body, '\n');
}

const char *lw_svg_escaped(lw_arena *arena, const char *bytes)
{
    g_autoptr(GString) text = g_string_new(lw_printable(arena, bytes, -1));
    /* These two are valid UTF-8, but XML allows them in no form. */
    g_string_replace(text, "\xef\xbf\xbe", "\xef\xbf\xbd", 0);
    g_string_replace(text, "\xef\xbf\xbf", "\xef\xbf\xbd", 0);
    return lw_arena_adopt(arena, g_markup_escape_text(text->str, -1), g_free);
}

void lw_svg_label(lw_svg *svg, lw_point at, lw_alignment alignment, lw_style style, const char *bytes)
{
    static const char *const anchors[] = {"", " text-anchor=\"middle\"", " text-anchor=\"end\""};
    lw_svg_add(svg, "<text x=\"%.1f\" y=\"%.1f\" fill=\"%s\"%s%s>%s</text>", at.x, at.y + 4, lw_ink_of(style),
               anchors[alignment], style == LW_STYLE_STRONG ? " font-weight=\"bold\"" : "",
               lw_svg_escaped(svg->arena, bytes));
}

void lw_svg_line(lw_svg *svg, lw_point from, lw_point to, const char *colour)
{
    lw_svg_add(svg, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\"/>", from.x, from.y, to.x, to.y, colour);
}

/* Returns the height at which they end. */
static double add_notes(lw_svg *svg, const lw_strings *notes, double width, double y)
{
    LW_EACH(note, *notes) {
        lw_strings lines = lw_wrap(svg->arena, lw_printable_line(svg->arena, *note, -1),
                                   (int)fmin(width / note_column, WIDEST_NOTE));
        y += NOTE_GAP;
        LW_EACH(line, lines)
            lw_svg_label(svg, (lw_point){MARGIN, y += NOTE_HEIGHT}, LW_FROM_POINT, LW_STYLE_FAINT, *line);
    }
    return y;
}

const char *lw_finish_svg(lw_svg *svg, lw_point size, const char *title, const lw_strings *notes)
{
    lw_arena *arena = svg->arena;
    double width =
        fmax(fmax(size.x, LEAST_WIDTH), title_column * lw_text_width(lw_printable_line(arena, title, -1)));
    lw_svg below = lw_start_svg(arena), whole = lw_start_svg(arena);
    double height = ceil(add_notes(&below, notes, width, MARGIN + TITLE_HEIGHT + size.y) + MARGIN);
    double outer = ceil(width + 2 * MARGIN);
    title = lw_svg_escaped(arena, title);
    lw_svg_add(
        &whole,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %.0f "
        "%.0f\" role=\"img\" font-size=\"12\" font-family=\"system-ui, Helvetica, Arial, sans-serif\">\n"
        "<title>%s</title>\n<rect width=\"%.0f\" height=\"%.0f\" rx=\"6\" fill=\"#fff\"/>",
        outer, height, outer, height, title, outer, height);
    lw_svg_add(&whole, "<text x=\"%d\" y=\"%d\" font-size=\"16\" font-weight=\"bold\" fill=\"%s\">%s</text>",
               MARGIN, MARGIN + 12, lw_ink_of(LW_STYLE_PLAIN), title);
    lw_svg_add(&whole,
               "<g transform=\"translate(%.0f %d)\" font-family=\"DejaVu Sans Mono, Menlo, Consolas, "
               "monospace\">\n%s</g>\n%s</svg>",
               MARGIN + (width - size.x) / 2, MARGIN + TITLE_HEIGHT, svg->body->str, below.body->str);
    return whole.body->str;
}
