/* Numbers and strings. */
#include "front/lower.h"

#include "ir/tree.h"

#include <string.h>

static size_t number_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '.' ||
           (length && (text[length] == '+' || text[length] == '-') && strchr("eEpP", text[length - 1])))
        length++;
    return length;
}

/* The literal as written, if it can be copied into other C and mean the same there. */
static const char *token_of(lw_lowering *l, const lw_expr *literal)
{
    const char *text = lw_spelled_text(&literal->origin);
    size_t length = 0;
    if (g_ascii_isdigit(*text) || *text == '.')
        length = number_length(text);
    else if (*text == '\'' && literal->integer >= 0 && literal->integer < 128)
        length = lw_skip_quoted(text) - text;
    if (!length || text[length] == '\\' || memchr(text, '\n', length))
        return NULL;
    return lw_format(l->arena, "%.*s", (int)length, text);
}

const lw_expr *lw_fold(lw_lowering *l, CXCursor cursor, const lw_origin *origin)
{
    const lw_type *type = lw_value_type(l, cursor);
    if (!lw_is_integer(type) && type->kind != LW_TYPE_FLOAT)
        return NULL;
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    CXEvalResultKind kind = result ? clang_EvalResult_getKind(result) : CXEval_UnExposed;
    lw_expr *expr = NULL;
    if (kind == CXEval_Int) {
        expr = lw_new_expr(l, LW_EXPR_INT, type, origin);
        expr->integer = clang_EvalResult_getAsLongLong(result);
    } else if (kind == CXEval_Float) {
        expr = lw_new_expr(l, LW_EXPR_FLOAT, type, origin);
        expr->real = clang_EvalResult_getAsDouble(result);
    }
    clang_EvalResult_dispose(result);
    if (expr && (cursor.kind == CXCursor_IntegerLiteral || cursor.kind == CXCursor_FloatingLiteral ||
                 cursor.kind == CXCursor_CharacterLiteral))
        expr->text = token_of(l, expr);
    /* clang casts such a constant to float, but loses that cast when another follows. */
    if (expr && cursor.kind == CXCursor_FloatingLiteral && type->size == sizeof(double) &&
        l->has_single_constants) {
        expr->real = (float)expr->real;
        expr->text = NULL;
    }
    return expr;
}

static uint32_t read_digits(const char **text, int base, int most)
{
    uint32_t value = 0;
    for (; most > 0 && g_ascii_isxdigit(**text) && g_ascii_xdigit_value(**text) < base; most--)
        value = value * base + g_ascii_xdigit_value(*(*text)++);
    return value;
}

/* Reads one character of a literal as clang prints it. */
static uint32_t read_character(const char **text)
{
    static const char letters[] = "abfnrtv";
    if (*(*text)++ != '\\')
        return (unsigned char)(*text)[-1];
    if (g_ascii_isdigit(**text))
        return read_digits(text, 8, 3);
    char escape = *(*text)++;
    if (escape == 'x' || escape == 'u' || escape == 'U')
        return read_digits(text, 16, escape == 'u' ? 4 : 8);
    const char *letter = strchr(letters, escape);
    return (unsigned char)(letter ? "\a\b\f\n\r\t\v"[letter - letters] : escape);
}

/* Evaluating a string would cut it at its first zero, so its spelling is decoded instead. */
const lw_expr *lw_lower_string(lw_lowering *l, CXCursor cursor, const lw_origin *origin)
{
    const lw_type *type = lw_lower_type(l, clang_getCursorType(cursor));
    const char *text = strchr(lw_take_string(l, clang_getCursorSpelling(cursor)), '"');
    if (!text || type->kind != LW_TYPE_ARRAY || type->size < 0)
        return lw_new_opaque(l, "unusual string", lw_decayed_type(l, type), origin);
    int64_t width = type->target->size;
    char *bytes = lw_alloc(l->arena, type->size + 1);
    for (int64_t at = 0; *text && at < type->size;) {
        if (*text == '"') {
            text++;
            continue;
        }
        uint32_t character = read_character(&text);
        if (width == 2 && character > UINT16_MAX)
            return lw_new_opaque(l, "unusual string", lw_decayed_type(l, type), origin);
        for (int64_t i = 0; i < width; i++)
            bytes[at++] = (char)(character >> 8 * i);
    }
    lw_expr *expr = lw_new_expr(l, LW_EXPR_STRING, type, origin);
    expr->text = bytes;
    return expr;
}
