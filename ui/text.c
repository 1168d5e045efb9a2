#include "ui/text.h"

#include <string.h>

/* These reorder the text around them, so that a line of code reads as something that it is not. */
static bool overrides_direction(gunichar c)
{
    return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

const char *lw_printable(lw_arena *arena, const char *bytes, gssize size)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, size);
    GString *out = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (c == '\n' || c == '\t' || !(g_unichar_iscntrl(c) || overrides_direction(c)))
            g_string_append_unichar(out, c);
        else if (c < 0x80)
            g_string_append_printf(out, "^%c", (char)(c ^ 0x40));
        else
            g_string_append_printf(out, "<U+%04X>", c);
    }
    return lw_arena_adopt(arena, g_string_free(out, false), g_free);
}

const char *lw_printable_line(lw_arena *arena, const char *bytes, gssize size)
{
    size = size < 0 ? (gssize)strlen(bytes) : size;
    const char *text = lw_printable(arena, bytes, size - (size && bytes[size - 1] == '\r'));
    if (!strchr(text, '\t'))
        return text;
    GString *out = g_string_new(NULL);
    int column = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        int width = c == '\t' ? LW_TAB_WIDTH - column % LW_TAB_WIDTH : lw_char_width(c);
        if (c == '\t')
            g_string_append_printf(out, "%*s", width, "");
        else
            g_string_append_unichar(out, c);
        column += width;
    }
    return lw_arena_adopt(arena, g_string_free(out, false), g_free);
}

const char *lw_copy_or_null(lw_arena *arena, const char *text)
{
    return text ? lw_strdup(arena, text) : NULL;
}

const char *lw_counted(lw_arena *arena, size_t count, const char *noun)
{
    return lw_format(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

const char *lw_shell_word(lw_arena *arena, const char *word)
{
    bool is_plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=:,./")];
    return is_plain ? word : lw_arena_adopt(arena, g_shell_quote(word), g_free);
}

const char *lw_loopwright_command(lw_arena *arena, const lw_strings *arguments)
{
    lw_strings words = {0};
    LW_PUSH(arena, words, "loopwright");
    LW_EACH(argument, *arguments)
        LW_PUSH(arena, words, lw_shell_word(arena, *argument));
    return lw_join(arena, &words, " ");
}

void lw_print(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(lw_arena) arena = lw_arena_new();
    fputs(lw_printable(arena, text, -1), stream);
}

int lw_char_width(gunichar c)
{
    if (g_unichar_iszerowidth(c))
        return 0;
    return g_unichar_iswide(c) ? 2 : 1;
}

int lw_text_width(const char *text)
{
    int width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        width += lw_char_width(g_utf8_get_char(at));
    return width;
}

const char *lw_break_point(const char *text, int width)
{
    const char *space = NULL, *at = text;
    for (int used = 0; *at; at = g_utf8_next_char(at)) {
        if (*at == ' ')
            space = at;
        used += lw_char_width(g_utf8_get_char(at));
        if (used > width && at > text)
            return space ? space : at;
    }
    return at;
}

lw_strings lw_wrap(lw_arena *arena, const char *text, int width)
{
    lw_strings lines = {0};
    g_auto(GStrv) paragraphs = g_strsplit(text, "\n", -1);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        const char *rest = *paragraph + strspn(*paragraph, " ");
        int indent = MIN((int)(rest - *paragraph), width / 2);
        do {
            const char *end = lw_break_point(rest, width - indent);
            LW_PUSH(arena, lines, lw_format(arena, "%*s%.*s", indent, "", (int)(end - rest), rest));
            rest = end + strspn(end, " ");
        } while (*rest);
    }
    return lines;
}

const char *lw_find_text(const char *at, const char *end, const char *sought)
{
    size_t size = sought ? strlen(sought) : 0;
    if (!size)
        return NULL;
    char lower = g_ascii_tolower(*sought), upper = g_ascii_toupper(*sought);
    for (; at + size <= end; at++)
        if ((*at == lower || *at == upper) && g_ascii_strncasecmp(at, sought, size) == 0)
            return at;
    return NULL;
}
