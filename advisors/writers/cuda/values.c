/* Constants and initialisers as C++, which has no designators and no narrowing within braces. */
#include "advisors/writers/cuda/language.h"

#include "ir/print.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An enumerator's name, if that can stand for `value` here. */
static const char *enumerator(lw_cu_printer *printer, const char *text, const char *value)
{
    lw_cu_source *source = printer->source;
    const char *key = lw_format(printer->arena, "%s = %s", text, value);
    const char *name = g_hash_table_lookup(source->enumerators, key);
    if (!name) {
        name = lw_cu_file_name(source, text);
        g_hash_table_insert(source->enumerators, (char *)key, (char *)name);
        g_string_append_printf(source->constants, "    %s = %s,\n", name, value);
    }
    return lw_cu_qualified(printer, name);
}

static bool is_name(const char *text)
{
    return text && g_regex_match_simple("^[A-Za-z]\\w*$", text, G_REGEX_RAW, 0);
}

lw_cu_code lw_cu_integer(lw_cu_printer *printer, const lw_expr *expr)
{
    lw_arena *arena = printer->arena;
    const lw_type *type = expr->type;
    int64_t value = expr->integer;
    const char *name = lw_cu_type(printer->source, type);
    if (type->kind == LW_TYPE_POINTER)
        return (lw_cu_code){lw_format(arena, "(%s)%" PRId64, name, value), LW_CU_PREFIX};
    const char *suffix = type->size == 8                       ? (type->is_signed ? "L" : "UL")
                         : type->size == 4 && !type->is_signed ? "U"
                                                               : "";
    if (type->is_signed && value == (type->size == 8 ? INT64_MIN : INT32_MIN))
        return (lw_cu_code){lw_format(arena, "%" PRId64 "%s - 1", value + 1, suffix), LW_CU_SUM};
    if (type->is_signed && value < 0)
        return (lw_cu_code){lw_format(arena, "%" PRId64 "%s", value, suffix), LW_CU_PREFIX};

    uint64_t bits = type->size == 8 ? (uint64_t)value : (uint32_t)value;
    bool is_hex = expr->text && g_ascii_strncasecmp(expr->text, "0x", 2) == 0;
    const char *text = lw_format(arena, is_hex ? "0x%" PRIx64 "%s" : "%" PRIu64 "%s", bits, suffix);
    if (!*suffix && is_name(expr->text))
        text = enumerator(printer, expr->text, text);
    else if (!*suffix && expr->text && *expr->text == '\'' && bits < 128 && g_ascii_isalnum((char)bits))
        text = lw_format(arena, "'%c'", (char)bits);
    return (lw_cu_code){text, LW_CU_PRIMARY};
}

static bool reads_as(const char *digits, double value, bool is_float)
{
    char *end = NULL;
    double read = g_ascii_strtod(digits, &end);
    return (is_float ? (float)read : read) == value && strcmp(end, "") == 0;
}

lw_cu_code lw_cu_real(lw_cu_printer *printer, const lw_expr *expr)
{
    if (expr->type->kind == LW_TYPE_COMPLEX) {
        lw_expr part = {.kind = LW_EXPR_FLOAT, .type = expr->type->target, .real = expr->real};
        return (lw_cu_code){lw_format(printer->arena, "%s(0, %s)", lw_cu_type(printer->source, expr->type),
                                      lw_cu_real(printer, &part).text),
                            LW_CU_POSTFIX};
    }
    bool is_float = expr->type->size == 4;
    const char *suffix = is_float ? "f" : "";
    int precedence = signbit(expr->real) ? LW_CU_PREFIX : LW_CU_PRIMARY;
    lw_cu_type(printer->source, expr->type); /* refuses long double */
    if (!isfinite(expr->real))
        return (lw_cu_code){lw_format(printer->arena, "%s__builtin_%s%s(%s)", signbit(expr->real) ? "-" : "",
                                      isnan(expr->real) ? "nan" : "huge_val", suffix,
                                      isnan(expr->real) ? "\"\"" : ""),
                            precedence};
    if (!is_float && expr->text && strpbrk(expr->text, ".eE") && reads_as(expr->text, expr->real, false))
        return (lw_cu_code){expr->text, precedence};

    static const char *const formats[] = {"%.6g", "%.9g", "%.15g", "%.17g"};
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (reads_as(g_ascii_formatd(digits, sizeof digits, formats[i], expr->real), expr->real, is_float))
            break;
    return (lw_cu_code){
        lw_format(printer->arena, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", suffix), precedence};
}

const char *lw_cu_identity(lw_combine combine, const lw_type *type)
{
    switch (combine) {
    case LW_COMBINE_SUM:
        /* Adding +0.0 would turn a sum of -0.0 into +0.0. */
        return type->kind != LW_TYPE_FLOAT ? "0" : type->size == 4 ? "-0.0f" : "-0.0";
    case LW_COMBINE_BIT_OR:
    case LW_COMBINE_BIT_XOR:
        return "0";
    case LW_COMBINE_PRODUCT:
        return "1";
    case LW_COMBINE_BIT_AND:
        return "~0";
    default:
        return NULL;
    }
}

/* ---- Braced lists ---- */

typedef struct {
    lw_cu_printer *printer;
    GHashTable *by_offset; /* the last operand at each offset */
    int64_t end;           /* no operand starts here or later */
    size_t placed;
} braces;

static const lw_expr *string_in(const lw_expr *value)
{
    value = value->kind == LW_EXPR_LOAD ? value->operands.items[0] : value;
    return value->kind == LW_EXPR_STRING ? value : NULL;
}

static const char *element_text(lw_cu_printer *printer, const lw_type *type, const lw_expr *value)
{
    if (!lw_is_scalar(type) || type->kind == LW_TYPE_POINTER)
        return lw_cu_converted(printer, value, type);
    const lw_expr *written = value;
    while (written->kind == LW_EXPR_CAST && written->is_implicit)
        written = written->operands.items[0];
    const lw_expr *digits = written->kind == LW_EXPR_UNARY ? written->operands.items[0] : written;
    bool is_small = digits->kind == LW_EXPR_INT && digits->type->is_signed && digits->integer >= 0 &&
                    digits->integer < 128 && (type->kind == LW_TYPE_FLOAT || type->is_signed);
    return is_small || lw_same_type(written->type, type)
               ? lw_cu_expr(printer, written, LW_CU_ASSIGNMENT)
               : lw_cu_wrap(printer->arena, lw_cu_cast(printer, type, written), LW_CU_ASSIGNMENT);
}

static const char *part_text(braces *b, const lw_type *type, int64_t offset);

/* Adds one part to a list, after zeros for the `*skipped` parts before it. */
static void add_part(braces *b, lw_strings *parts, size_t *skipped, const lw_type *type, int64_t offset)
{
    const char *text = part_text(b, type, offset);
    if (!text) {
        ++*skipped;
        return;
    }
    for (; *skipped > 0; --*skipped)
        LW_PUSH(b->printer->arena, *parts, "{}");
    LW_PUSH(b->printer->arena, *parts, text);
}

/* Null if the part is all zeros. */
static const char *part_text(braces *b, const lw_type *type, int64_t offset)
{
    const lw_expr *value = g_hash_table_lookup(b->by_offset, GSIZE_TO_POINTER(offset));
    bool is_text =
        value && string_in(value) && type->kind == LW_TYPE_ARRAY && type->target->kind == LW_TYPE_INT;
    if (value && (is_text || lw_same_type(value->type, type))) {
        b->placed++;
        return is_text ? lw_cu_initializer(b->printer, type, value) : element_text(b->printer, type, value);
    }
    lw_strings parts = {0};
    size_t skipped = 0;
    if (type->kind == LW_TYPE_ARRAY)
        for (int64_t i = 0; i < type->length && offset + i * type->target->size < b->end; i++)
            add_part(b, &parts, &skipped, type->target, offset + i * type->target->size);
    else if (type->kind == LW_TYPE_RECORD) {
        int64_t end = 0;
        LW_EACH(field, type->record->fields) {
            /* Bit-fields share offsets, and the members that fill gaps would take a part's place. */
            if (field->bit_width || field->offset - end >= MAX(field->type->align, 1))
                return NULL;
            add_part(b, &parts, &skipped, field->type, offset + field->offset);
            end = field->offset + field->type->size;
            if (type->record->is_union)
                break;
        }
    }
    return parts.count ? lw_format(b->printer->arena, "{%s}", lw_join(b->printer->arena, &parts, ", "))
                       : NULL;
}

static const char *characters(lw_cu_printer *printer, const lw_type *type, const lw_expr *string)
{
    if (type->target->size != 1 ||
        (string->type->size <= type->size && !string->text[string->type->size - 1]))
        return lw_cu_print(printer, string).text;
    /* C, unlike C++, lets an array leave no room for the NUL. */
    lw_strings parts = {0};
    for (int64_t i = 0; i < MIN(type->size, string->type->size); i++)
        LW_PUSH(printer->arena, parts,
                lw_format(printer->arena, "%d",
                          type->target->is_signed ? (signed char)string->text[i]
                                                  : (unsigned char)string->text[i]));
    return lw_format(printer->arena, "{%s}", lw_join(printer->arena, &parts, ", "));
}

const char *lw_cu_initializer(lw_cu_printer *printer, const lw_type *type, const lw_expr *init)
{
    if (printer->source->language)
        return printer->source->language->initializer(printer, type, init);
    if (!init)
        return "{}";
    if (string_in(init) && type->kind == LW_TYPE_ARRAY)
        return characters(printer, type, string_in(init));
    if (init->kind != LW_EXPR_INIT)
        return lw_cu_converted(printer, init, type);

    braces b = {.printer = printer, .by_offset = lw_pointer_map(printer->arena)};
    for (size_t i = 0; i < init->operands.count; i++) {
        g_hash_table_insert(b.by_offset, GSIZE_TO_POINTER(init->offsets[i]), (void *)init->operands.items[i]);
        b.end = MAX(b.end, init->offsets[i] + 1);
    }
    const char *text = part_text(&b, type, 0);
    if (b.placed != init->operands.count)
        lw_cu_refuse(
            printer->source,
            "the braced list for %s at line %u sets a bit-field, a union's later member or one place "
            "twice, which C++ cannot; assign the members one by one",
            lw_type_text(printer->arena, type, ""), printer->line);
    return text ? text : "{}";
}
