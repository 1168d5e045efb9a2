#include "ui/screen/highlight.h"

#include <string.h>

static const char keywords[] = " break case continue default do else for goto if return sizeof switch while ";
static const char type_words[] =
    " _Bool _Complex auto bool char const double enum extern float inline int long "
    "register restrict short signed size_t static struct typedef union unsigned "
    "void volatile ";

static bool is_word_byte(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (unsigned char)c >= 0x80;
}

static bool is_among(const char *words, const char *word, size_t length)
{
    char spaced[16];
    return g_snprintf(spaced, sizeof spaced, " %.*s ", (int)length, word) < (int)sizeof spaced &&
           strstr(words, spaced);
}

/* Just after the next `closer`, or the end of the text. */
static const char *after(const char *at, const char *end, const char *closer)
{
    const char *found = memmem(at, end - at, closer, strlen(closer));
    return found ? found + strlen(closer) : end;
}

static const char *after_quoted(const char *at, const char *end)
{
    char quote = *at++;
    while (at < end && *at != quote && *at != '\n')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at < end ? at + 1 : end;
}

static const char *after_word(const char *at, const char *end, bool is_number)
{
    for (at++; at < end && (is_word_byte(*at) || (is_number && *at == '.'));)
        at++;
    return at;
}

/* Moves `*cursor` over one token, and returns its style. */
static lw_style scan(const char **cursor, const char *end)
{
    const char *at = *cursor;
    if (*at == '/' && at + 1 < end && (at[1] == '*' || at[1] == '/')) {
        *cursor = after(at + 2, end, at[1] == '*' ? "*/" : "\n");
        return LW_STYLE_FAINT;
    }
    if (*at == '"' || *at == '\'') {
        *cursor = after_quoted(at, end);
        return LW_STYLE_CAUTION;
    }
    if (*at != '#' && !is_word_byte(*at)) {
        *cursor = at + 1;
        return LW_STYLE_PLAIN;
    }
    *cursor = after_word(at, end, g_ascii_isdigit(*at));
    if (*at == '#' || g_ascii_isdigit(*at))
        return *at == '#' ? LW_STYLE_DOUBT : LW_STYLE_CAUTION;
    if (is_among(keywords, at, *cursor - at))
        return LW_STYLE_HEADING;
    return is_among(type_words, at, *cursor - at) ? LW_STYLE_CODE : LW_STYLE_PLAIN;
}

const uint8_t *lw_highlight(lw_arena *arena, const char *text, size_t size)
{
    uint8_t *styles = lw_alloc(arena, size + 1);
    for (const char *at = text; at < text + size;) {
        const char *start = at;
        lw_style style = scan(&at, text + size);
        memset(styles + (start - text), style, at - start);
    }
    return styles;
}
