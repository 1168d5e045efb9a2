#include "cells/tokens.h"

#include "front/scan.h"

#include <string.h>

static const char *past_directive(const char *at)
{
    while (*at && *at != '\n') {
        if (g_str_has_prefix(at, "/*")) {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : strchr(at, 0);
        } else if (g_str_has_prefix(at, "//")) {
            return at;
        } else if (*at == '\\') {
            at += g_str_has_prefix(at, "\\\r\n") ? 3 : at[1] ? 2 : 1;
        } else {
            at = lw_skip_quoted(at);
            if (at[-1] == '\n')
                return at - 1;
        }
    }
    return at;
}

static const char *past_raw_string(const char *at)
{
    g_autofree char *closer = g_strdup_printf(")%.*s\"", (int)strcspn(at + 2, "("), at + 2);
    const char *end = strstr(at, closer);
    return end ? end + strlen(closer) : strchr(at, 0);
}

static const char *past_token(const char *at)
{
    static const char *const joined[] = {"<<<", "<<", "::", "->", "==", "<=", "!="};
    if (g_str_has_prefix(at, "R\""))
        return past_raw_string(at);
    if (g_ascii_isdigit(*at)) {
        while (g_ascii_isalnum(*at) || *at == '.' || (*at == '\'' && g_ascii_isalnum(at[1])))
            at++;
        return at;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(joined); i++)
        if (g_str_has_prefix(at, joined[i]))
            return at + strlen(joined[i]);
    return lw_skip_token(at);
}

const lw_token *lw_tokenise(lw_arena *arena, const char *text, bool opens_directives)
{
    LW_VEC(lw_token) tokens = {0};
    const char *counted = text, *line_start = text;
    int line = 1;
    for (const char *at = lw_skip_blanks(text);; at = lw_skip_blanks(at)) {
        for (; counted < at; counted++)
            if (*counted == '\n') {
                line++;
                line_start = counted + 1;
            }
        const char *end = *at == '#' && !opens_directives ? past_directive(at) : past_token(at);
        LW_PUSH(
            arena, tokens,
            (lw_token){lw_format(arena, "%.*s", (int)(end - at), at), at, end, line, (int)(at - line_start)});
        if (!*at)
            return tokens.items;
        at = end;
    }
}

bool lw_is_last(const lw_token *token)
{
    return !*token->spelling;
}

bool lw_is_word(const lw_token *token)
{
    return (g_ascii_isalpha(*token->spelling) || *token->spelling == '_') && !strchr(token->spelling, '"');
}

bool lw_spelled(const lw_token *token, const char *spellings)
{
    size_t length = strlen(token->spelling);
    for (const char *at = spellings; *at; at += *at == ' ') {
        size_t size = strcspn(at, " ");
        if (size == length && strncmp(at, token->spelling, size) == 0)
            return true;
        at += size;
    }
    return false;
}

bool lw_is_directive(lw_arena *arena, const lw_token *token, const char *names)
{
    return *token->spelling == '#' && lw_spelled(lw_tokenise(arena, token->spelling + 1, true), names);
}

bool lw_is_basic_type(const lw_token *token)
{
    return lw_spelled(token,
                      "void char short int long float double signed unsigned bool _Bool _Complex FILE") ||
           (lw_is_word(token) && g_str_has_suffix(token->spelling, "_t"));
}

const lw_token *lw_past(const lw_token *token)
{
    int depth = 0;
    while (!lw_is_last(token)) {
        depth += lw_spelled(token, "( [ {") - lw_spelled(token, ") ] }");
        token++;
        if (depth <= 0)
            break;
    }
    return token;
}

const lw_token *lw_past_angles(const lw_token *token)
{
    int depth = 0;
    for (const lw_token *at = token;
         lw_spelled(token, "<") && !lw_is_last(at) && !lw_spelled(at, "; { ) <<<"); at = lw_past(at)) {
        depth += lw_spelled(at, "<") - lw_spelled(at, ">");
        if (!depth)
            return at + 1;
    }
    return token;
}

const lw_token *lw_seek(const lw_token *token, const lw_token *end, const char *spellings)
{
    while (token < end && !lw_spelled(token, spellings))
        token = lw_past(token);
    return MIN(token, end);
}

char *lw_text_between(lw_arena *arena, const lw_token *first, const lw_token *end)
{
    return lw_format(arena, "%.*s", first < end ? (int)(end[-1].end - first->begin) : 0, first->begin);
}
