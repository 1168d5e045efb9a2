#include "front/scan.h"

#include <glib.h>
#include <string.h>

static size_t splice_length(const char *text)
{
    if (text[0] != '\\')
        return 0;
    return text[1] == '\n' ? 2 : g_str_has_prefix(text + 1, "\r\n") ? 3 : 0;
}

const char *lw_skip_blanks(const char *text)
{
    for (;;) {
        if (g_ascii_isspace(*text) || splice_length(text))
            text++;
        else if (text[0] == '/' && text[1] == '*') {
            const char *end = strstr(text + 2, "*/");
            text = end ? end + 2 : strchr(text, 0);
        } else if (text[0] == '/' && text[1] == '/') {
            while (*text && *text != '\n' && *text != '\r')
                text += MAX(splice_length(text), 1);
        } else
            return text;
    }
}

const char *lw_skip_quoted(const char *text)
{
    char quote = *text;
    if (quote == '"' || quote == '\'')
        for (text++; *text && *text != quote && *text != '\n'; text++)
            text += splice_length(text) ? splice_length(text) - 1 : text[0] == '\\' && text[1];
    return text + (*text != 0);
}

const char *lw_skip_token(const char *text)
{
    const char *end = text;
    while (g_ascii_isalnum(*end) || *end == '_')
        end++;
    return end > text ? end : lw_skip_quoted(text);
}

bool lw_token_is(const char *text, const char *word)
{
    return *text == *word && strncmp(text, word, strlen(word)) == 0 &&
           lw_skip_token(text) == text + strlen(word);
}

const char *lw_skip_arguments(const char *text)
{
    int depth = 0;
    do {
        text = lw_skip_blanks(text);
        depth += (*text == '(') - (*text == ')');
        text = lw_skip_quoted(text);
    } while (depth > 0 && *text);
    return text;
}
