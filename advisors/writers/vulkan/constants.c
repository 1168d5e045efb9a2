/* Constants and initialisers as GLSL. Its literals are floats unless they end in lf, and its compiler works
 * out constant floats in double precision, so those are worked out here. */
#include "advisors/writers/vulkan/glsl.h"

#include "ir/print.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* ---- Literals ---- */

static lw_cu_code print_real(lw_cu_printer *printer, const lw_type *type, double value, const char *written)
{
    lw_arena *arena = printer->arena;
    bool is_float = type->size == 4;
    lw_cu_type(printer->source, type); /* refuses what GLSL lacks */
    if (isnan(value) || isinf(value)) {
        const char *text = lw_format(arena, "%s%s%s", signbit(value) ? "-" : "",
                                     isnan(value) ? "LW_NAN" : "LW_INFINITY", is_float ? "F" : "");
        return (lw_cu_code){text, LW_CU_PREFIX};
    }
    lw_expr literal = {.kind = LW_EXPR_FLOAT, .type = type, .real = value};
    literal.text = written && !strpbrk(written, "xX") ? written : NULL;
    lw_cu_code code = lw_cu_real(printer, &literal);
    code.text = is_float ? code.text : lw_format(arena, "%slf", code.text);
    return code;
}

static int64_t wrapped(const lw_type *type, int64_t value)
{
    if (type->kind == LW_TYPE_BOOL)
        return value != 0;
    int spare = 64 - 8 * (int)type->size;
    uint64_t high = (uint64_t)value << spare;
    return type->is_signed ? (int64_t)high >> spare : (int64_t)(high >> spare);
}

static lw_cu_code print_integer(lw_cu_printer *printer, const lw_type *type, int64_t value,
                                const char *written)
{
    if (type->kind == LW_TYPE_POINTER)
        return lw_gl_apply(printer->arena, lw_cu_type(printer->source, type),
                           print_integer(printer, &lw_type_unsigned_long, value, NULL));
    lw_expr literal = {.kind = LW_EXPR_INT, .type = type, .integer = value};
    literal.text = written && g_ascii_isdigit(*written) ? written : NULL;
    return lw_cu_integer(printer, &literal);
}

/* ---- Folding ---- */

static bool is_real(const lw_type *type)
{
    return type->kind == LW_TYPE_FLOAT && type->size <= lw_type_double.size;
}

static double rounded(const lw_type *type, double value)
{
    return type->size == 4 ? (float)value : value;
}

/* `has_float` is set if single precision has a part in the value. */
static bool evaluate(const lw_expr *expr, double *value, bool *has_float)
{
    double a = 0, b = 0;
    if (expr->kind == LW_EXPR_INT && lw_is_integer(expr->type)) {
        *value = expr->type->is_signed ? (double)expr->integer : (double)(uint64_t)expr->integer;
        return fabs(*value) < 0x1p53;
    }
    if (!is_real(expr->type))
        return false;
    *has_float |= expr->type->size == 4;
    bool is_arithmetic = expr->kind == LW_EXPR_BINARY && expr->op <= LW_OP_DIV;
    if (expr->kind == LW_EXPR_FLOAT)
        a = expr->real;
    else if (!(is_arithmetic || expr->kind == LW_EXPR_CAST || expr->kind == LW_EXPR_UNARY) ||
             !evaluate(lw_operand(expr, 0), &a, has_float) ||
             (is_arithmetic && !evaluate(lw_operand(expr, 1), &b, has_float)))
        return false;
    *value = rounded(expr->type, expr->op == LW_OP_ADD      ? a + b
                                 : expr->op == LW_OP_SUB    ? a - b
                                 : expr->op == LW_OP_MUL    ? a * b
                                 : expr->op == LW_OP_DIV    ? a / b
                                 : expr->op == LW_OP_NEGATE ? -a
                                                            : a);
    return true;
}

lw_cu_code lw_gl_constant(lw_cu_printer *printer, const lw_expr *expr)
{
    const lw_type *type = expr->type;
    if (expr->kind == LW_EXPR_INT)
        return print_integer(printer, type, expr->integer, expr->text);
    if (expr->kind == LW_EXPR_FLOAT)
        return print_real(printer, type, rounded(type, expr->real), expr->text);
    const lw_expr *digits = expr->kind == LW_EXPR_CAST ? lw_operand(expr, 0) : NULL;
    bool casts_digits = digits && digits->kind == LW_EXPR_INT && type->size <= lw_type_long.size;
    if (casts_digits && (lw_is_integer(type) || type->kind == LW_TYPE_POINTER))
        return print_integer(printer, type, wrapped(type, digits->integer), digits->text);
    double value = 0;
    bool has_float = false;
    if (is_real(type) && evaluate(expr, &value, &has_float) && (has_float || casts_digits))
        return print_real(printer, type, value, NULL);
    return (lw_cu_code){0};
}

/* ---- Initialisers ---- */

typedef struct {
    lw_cu_printer *printer;
    GHashTable *values; /* the last at each offset */
    size_t placed;
} listing;

static const lw_expr *string_behind(const lw_expr *value)
{
    while (value->kind == LW_EXPR_LOAD)
        value = lw_operand(value, 0);
    return value->kind == LW_EXPR_STRING && value->type->target->size == 1 ? value : NULL;
}

static void put(listing *list, int64_t offset, const lw_expr *value)
{
    g_hash_table_insert(list->values, GSIZE_TO_POINTER(offset), (void *)value);
}

static void spell_out(listing *list, int64_t offset, const lw_expr *string, int64_t room)
{
    for (int64_t i = 0; i < MIN(room, string->type->size); i++)
        put(list, offset + i, lw_make_long(list->printer->arena, string->text[i]));
    list->placed -= (size_t)MIN(room, string->type->size) - 1;
}

static const char *stored_part(listing *list, const lw_type *type, int64_t offset)
{
    lw_cu_printer *printer = list->printer;
    lw_arena *arena = printer->arena;
    const lw_expr *value = offset < 0 ? NULL : g_hash_table_lookup(list->values, GSIZE_TO_POINTER(offset));
    if (value && string_behind(value) && type->kind == LW_TYPE_ARRAY && type->target->size == 1)
        spell_out(list, offset, string_behind(value), type->size);
    else if (lw_is_scalar(type) || (value && lw_same_type(value->type, type))) {
        list->placed += value != NULL;
        return lw_cu_wrap(arena,
                          lw_gl_to_stored(printer->source, type,
                                          lw_gl_cast(printer, type, value ? value : lw_make_long(arena, 0))),
                          LW_CU_ASSIGNMENT);
    }
    const char *name = lw_gl_stored_type(printer->source, type);
    lw_strings parts = {0};
    for (int64_t i = 0; type->kind == LW_TYPE_ARRAY && i < type->length && !printer->source->refusal; i++)
        LW_PUSH(arena, parts,
                stored_part(list, type->target, offset < 0 ? -1 : offset + i * type->target->size));
    if (type->kind == LW_TYPE_RECORD)
        LW_EACH(member, *lw_gl_members_of(printer->source, type))
            LW_PUSH(arena, parts,
                    stored_part(list, member->type, member->field ? offset + member->offset : -1));
    return lw_format(arena, "%s(%s)", name, lw_join(arena, &parts, ", "));
}

const char *lw_gl_initializer(lw_cu_printer *printer, const lw_type *type, const lw_expr *init)
{
    bool is_list = init && init->kind == LW_EXPR_INIT;
    if (lw_is_scalar(type)) {
        const lw_expr *value = !is_list ? init : init->operands.count ? lw_operand(init, 0) : NULL;
        return lw_gl_converted(printer, value ? value : lw_make_long(printer->arena, 0), type);
    }
    if (type->size > LW_CU_MOST_LOCAL_BYTES)
        return lw_cu_refuse(printer->source,
                            "line %u needs a large table of its own; declare that at file scope",
                            printer->line)
            .text;
    listing list = {.printer = printer, .values = lw_pointer_map(printer->arena)};
    size_t count = is_list ? init->operands.count : init != NULL;
    for (size_t i = 0; i < count; i++)
        put(&list, is_list ? init->offsets[i] : 0, is_list ? lw_operand(init, i) : init);
    const char *text = stored_part(&list, type, 0);
    if (list.placed != count)
        lw_cu_refuse(
            printer->source,
            "the braced list for %s at line %u sets a bit-field, a union or one place twice; assign the "
            "members one by one",
            lw_type_text(printer->arena, type, ""), printer->line);
    return text;
}
