#include "ui/views/page.h"

#include "ui/text.h"

#include <langinfo.h>
#include <locale.h>
#include <string.h>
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

void lw_page_span(lw_page *page, lw_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *bytes = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!page->paragraphs.count)
        lw_page_line(page, LW_STYLE_PLAIN, "%s", "");
    lw_paragraph *last = &page->paragraphs.items[page->paragraphs.count - 1];
    const char *text = lw_printable_line(page->arena, g_strdelimit(bytes, "\n", ' '), -1);
    size_t start = strlen(last->text);
    last->text = lw_format(page->arena, "%s%s", last->text, text);
    if (!*text || style == last->style)
        return;
    lw_styled_span *previous = last->spans.count ? &last->spans.items[last->spans.count - 1] : NULL;
    if (previous && previous->end == start && previous->style == style)
        previous->end += strlen(text);
    else
        LW_PUSH(page->arena, last->spans, (lw_styled_span){start, start + strlen(text), style});
}

void lw_page_append(lw_page *page, const lw_page *other)
{
    LW_EACH(paragraph, other->paragraphs)
        LW_PUSH(page->arena, page->paragraphs, *paragraph);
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

/* Wrapping drops and adds only spaces, so each line's words are found again in order. */
void lw_page_add_wrapped(lw_page *page, const lw_paragraph *paragraph, int width)
{
    if (paragraph->is_verbatim || lw_text_width(paragraph->text) <= width) {
        LW_PUSH(page->arena, page->paragraphs, *paragraph);
        return;
    }
    lw_strings lines = lw_wrap(page->arena, paragraph->text, width);
    size_t from = 0;
    LW_EACH(text, lines) {
        lw_paragraph line = {.style = paragraph->style, .is_verbatim = true, .text = *text};
        size_t indent = strspn(*text, " ");
        from += strspn(paragraph->text + from, " ");
        size_t to = from + strlen(*text) - indent;
        LW_EACH(span, paragraph->spans)
            if (span->start < to && span->end > from)
                LW_PUSH(page->arena, line.spans,
                        (lw_styled_span){MAX(span->start, from) - from + indent,
                                         MIN(span->end, to) - from + indent, span->style});
        LW_PUSH(page->arena, page->paragraphs, line);
        from = to;
    }
}

lw_page lw_wrap_page(lw_arena *arena, const lw_page *page, int width)
{
    lw_page wrapped = {.arena = arena};
    LW_EACH(paragraph, page->paragraphs)
        lw_page_add_wrapped(&wrapped, paragraph, width);
    return wrapped;
}

lw_styled_texts lw_paragraph_pieces(lw_arena *arena, const lw_paragraph *paragraph)
{
    lw_styled_texts pieces = {0};
    size_t at = 0;
    LW_EACH(span, paragraph->spans) {
        const char *before = lw_format(arena, "%.*s", (int)(span->start - at), paragraph->text + at);
        const char *text =
            lw_format(arena, "%.*s", (int)(span->end - span->start), paragraph->text + span->start);
        if (*before)
            LW_PUSH(arena, pieces, (lw_styled_text){paragraph->style, before});
        LW_PUSH(arena, pieces, (lw_styled_text){span->style, text});
        at = span->end;
    }
    if (paragraph->text[at])
        LW_PUSH(arena, pieces, (lw_styled_text){paragraph->style, paragraph->text + at});
    return pieces;
}

static bool locale_is_utf8(void)
{
    locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    if (!locale)
        return false;
    bool is_wanted = g_str_equal(nl_langinfo_l(CODESET, locale), "UTF-8");
    freelocale(locale);
    return is_wanted;
}

bool lw_unicode_is_wanted(void)
{
    static _Thread_local enum { UNKNOWN, YES, NO } answer;
    if (answer == UNKNOWN)
        answer = locale_is_utf8() ? YES : NO;
    return answer == YES;
}

const char *lw_glyph(const char *unicode, const char *ascii)
{
    return lw_unicode_is_wanted() ? unicode : ascii;
}

bool lw_colour_is_wanted(void)
{
    const char *refusal = g_getenv("NO_COLOR");
    return !(refusal && *refusal) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

int lw_stream_width(FILE *stream)
{
    struct winsize size;
    bool is_known = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return is_known ? MIN(size.ws_col, WIDEST_PROSE) : WIDEST_PROSE;
}

void lw_print_page(FILE *stream, const lw_page *page)
{
    static const char *const attributes[LW_STYLE_COUNT] = {
        [LW_STYLE_HEADING] = "1", [LW_STYLE_FAINT] = "2",  [LW_STYLE_GOOD] = "32", [LW_STYLE_CAUTION] = "33",
        [LW_STYLE_BAD] = "31",    [LW_STYLE_DOUBT] = "35", [LW_STYLE_CODE] = "36", [LW_STYLE_STRONG] = "1",
        [LW_STYLE_ACCENT] = "34", [LW_STYLE_MARKED] = "7",
    };
    bool has_colour = isatty(fileno(stream)) && lw_colour_is_wanted();
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_page wrapped = lw_wrap_page(arena, page, lw_stream_width(stream));
    LW_EACH(line, wrapped.paragraphs) {
        lw_styled_texts pieces = lw_paragraph_pieces(arena, line);
        LW_EACH(piece, pieces) {
            if (has_colour && attributes[piece->style])
                fprintf(stream, "\033[%sm%s\033[m", attributes[piece->style], piece->text);
            else
                fputs(piece->text, stream);
        }
        fputc('\n', stream);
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
