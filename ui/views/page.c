#include "ui/views/page.h"

#include "ui/text.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { WIDEST_PROSE = 100 };

G_GNUC_PRINTF(3, 0)
static void add(lw_page *page, lw_paragraph paragraph, const char *format, va_list arguments)
{
    g_autofree char *bytes = g_strdup_vprintf(format, arguments);
    g_auto(GStrv) lines = g_strsplit(bytes, "\n", -1);
    for (char **line = lines; *line; line++) {
        paragraph.text = lw_printable_line(page->arena, *line, -1);
        LW_PUSH(page->arena, page->paragraphs, paragraph);
    }
    if (!*lines)
        LW_PUSH(page->arena, page->paragraphs, (lw_paragraph){.is_verbatim = true, .text = ""});
}

void lw_page_say(lw_page *page, lw_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(page, (lw_paragraph){.style = style}, format, arguments);
    va_end(arguments);
}

void lw_page_line(lw_page *page, lw_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(page, (lw_paragraph){.style = style, .is_verbatim = true}, format, arguments);
    va_end(arguments);
}

void lw_page_gap(lw_page *page)
{
    if (page->paragraphs.count && *page->paragraphs.items[page->paragraphs.count - 1].text)
        lw_page_line(page, LW_STYLE_PLAIN, "%s", "");
}

void lw_page_heading(lw_page *page, const char *title)
{
    lw_page_gap(page);
    lw_page_say(page, LW_STYLE_HEADING, "%s", title);
}

void lw_let_wrap(lw_page *page)
{
    LW_EACH(paragraph, page->paragraphs)
        paragraph->is_verbatim = false;
}

lw_page lw_wrap_page(lw_arena *arena, const lw_page *page, int width)
{
    lw_page wrapped = {.arena = arena};
    LW_EACH(paragraph, page->paragraphs) {
        if (paragraph->is_verbatim || lw_text_width(paragraph->text) <= width) {
            LW_PUSH(arena, wrapped.paragraphs, *paragraph);
            continue;
        }
        lw_strings lines = lw_wrap(arena, paragraph->text, width);
        LW_EACH(line, lines)
            LW_PUSH(arena, wrapped.paragraphs, (lw_paragraph){paragraph->style, true, *line});
    }
    return wrapped;
}

bool lw_colour_is_wanted(void)
{
    const char *refusal = g_getenv("NO_COLOR");
    return !(refusal && *refusal) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static int prose_width(FILE *stream)
{
    struct winsize size;
    bool is_known = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return is_known ? MIN(size.ws_col, WIDEST_PROSE) : WIDEST_PROSE;
}

void lw_print_page(FILE *stream, const lw_page *page)
{
    static const char *const attributes[] = {
        [LW_STYLE_HEADING] = "1", [LW_STYLE_FAINT] = "2",  [LW_STYLE_GOOD] = "32", [LW_STYLE_CAUTION] = "33",
        [LW_STYLE_BAD] = "31",    [LW_STYLE_DOUBT] = "35", [LW_STYLE_CODE] = "36",
    };
    bool has_colour = isatty(fileno(stream)) && lw_colour_is_wanted();
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_page wrapped = lw_wrap_page(arena, page, prose_width(stream));
    LW_EACH(line, wrapped.paragraphs) {
        if (has_colour && attributes[line->style])
            fprintf(stream, "\033[%sm%s\033[m\n", attributes[line->style], line->text);
        else
            fprintf(stream, "%s\n", line->text);
    }
}

lw_style lw_verdict_style(lw_verdict verdict)
{
    static const lw_style styles[] = {
        [LW_PARALLEL] = LW_STYLE_GOOD, [LW_REDUCTION] = LW_STYLE_GOOD, [LW_GUARDED] = LW_STYLE_CAUTION,
        [LW_SERIAL] = LW_STYLE_BAD,    [LW_UNKNOWN] = LW_STYLE_DOUBT,
    };
    return styles[verdict];
}
