/* Values as GLSL, which converts little by itself, keeps truth apart from numbers, leaves % on negative
 * numbers undefined, and may divide floats inexactly. */
#include "advisors/writers/vulkan/glsl.h"

#include "ir/print.h"

#include <inttypes.h>
#include <string.h>

enum { OR = 4, AND = 5, EQUALITY = 9, SHIFT = 11 };

bool lw_gl_varies(const lw_expr *expr, G_GNUC_UNUSED const void *data)
{
    return expr->kind == LW_EXPR_VAR || expr->kind == LW_EXPR_CALL;
}

static lw_cu_code infix(lw_arena *arena, lw_cu_code left, const char *op, lw_cu_code right, int precedence)
{
    /* Readers want brackets round what is compared, shifted or masked. */
    int least = precedence <= AND ? precedence : precedence < LW_CU_SUM ? LW_CU_SUM - 1 : precedence;
    return (lw_cu_code){lw_format(arena, "%s %s %s", lw_cu_wrap(arena, left, least), op,
                                  lw_cu_wrap(arena, right, MAX(least, precedence + 1))),
                        precedence};
}

static lw_cu_code called(lw_arena *arena, const char *name, lw_cu_code first, lw_cu_code second)
{
    return (lw_cu_code){lw_format(arena, "%s(%s, %s)", name, lw_cu_wrap(arena, first, LW_CU_ASSIGNMENT),
                                  lw_cu_wrap(arena, second, LW_CU_ASSIGNMENT)),
                        LW_CU_POSTFIX};
}

/* ---- Conversions ---- */

lw_cu_code lw_gl_narrowed(lw_arena *arena, const lw_type *type, lw_cu_code value)
{
    if (type->kind == LW_TYPE_BOOL)
        return lw_gl_apply(arena, "int", lw_gl_apply(arena, "bool", value));
    return lw_gl_apply(
        arena, lw_format(arena, "lw_%s%s", type->is_signed ? "" : "u", type->size == 1 ? "char" : "short"),
        value);
}

static bool holds_all_of(const lw_type *to, const lw_type *from)
{
    return from->kind == LW_TYPE_BOOL ||
           (lw_is_integer(from) &&
            (to->is_signed == from->is_signed ? to->size >= from->size
                                              : to->is_signed && to->size > from->size));
}

static lw_cu_code convert(lw_cu_printer *printer, const lw_type *to, const lw_expr *value)
{
    lw_arena *arena = printer->arena;
    const lw_type *from = value->type;
    if (to->kind == LW_TYPE_BOOL && from->kind != LW_TYPE_BOOL)
        return lw_gl_apply(arena, "int", lw_gl_truth(printer, value));
    lw_cu_code code = lw_cu_print(printer, value);
    const char *name = lw_cu_type(printer->source, to), *old = lw_cu_type(printer->source, from);
    if (!lw_is_scalar(to) && !lw_same_type(from, to))
        return lw_cu_refuse(printer->source, "line %u casts to a union; assign to its member", printer->line);
    if ((from->kind == LW_TYPE_POINTER) != (to->kind == LW_TYPE_POINTER))
        code = lw_gl_apply(arena, "ulong", code);
    if (!g_str_equal(name, old))
        code = lw_gl_apply(arena, name, code);
    return lw_gl_is_narrow(to) && !holds_all_of(to, from) ? lw_gl_narrowed(arena, to, code) : code;
}

lw_cu_code lw_gl_cast(lw_cu_printer *printer, const lw_type *type, const lw_expr *value)
{
    if (lw_same_type(type, value->type))
        return lw_cu_print(printer, value);
    lw_cu_code constant = lw_gl_constant(printer, lw_make_cast(printer->arena, type, value));
    return constant.text ? constant : convert(printer, type, value);
}

const char *lw_gl_converted(lw_cu_printer *printer, const lw_expr *value, const lw_type *type)
{
    return lw_cu_wrap(printer->arena, lw_gl_cast(printer, type, value), LW_CU_ASSIGNMENT);
}

static lw_cu_code print_cast(lw_cu_printer *printer, const lw_expr *expr)
{
    const lw_expr *value = lw_operand(expr, 0);
    if (expr->type->kind == LW_TYPE_VOID)
        return (lw_cu_code){lw_gl_effect(printer, value), LW_CU_COMMA};
    /* The analysis makes such casts too, but only to subtract addresses within one array. */
    if (value->type->kind == LW_TYPE_POINTER && expr->type->kind == LW_TYPE_INT && expr->id)
        return lw_cu_refuse(printer->source,
                            "line %u needs an address as a number, and the device's differ; use an index",
                            printer->line);
    return convert(printer, expr->type, value);
}

/* ---- Operators ---- */

static bool is_comparison(const lw_expr *expr)
{
    return expr->kind == LW_EXPR_BINARY && expr->op >= LW_OP_LT && expr->op <= LW_OP_NE;
}

static bool is_logical(const lw_expr *expr)
{
    return (expr->kind == LW_EXPR_BINARY && (expr->op == LW_OP_AND || expr->op == LW_OP_OR)) ||
           (expr->kind == LW_EXPR_UNARY && expr->op == LW_OP_NOT);
}

/* Beside a long, a small constant needs no suffix. */
static lw_cu_code print_operand(lw_cu_printer *printer, const lw_type *type, const lw_expr *operand,
                                const lw_expr *other)
{
    const lw_expr *digits = operand->kind == LW_EXPR_CAST ? lw_operand(operand, 0) : operand;
    bool is_small = digits->kind == LW_EXPR_INT && digits->integer >= 0 && digits->integer <= INT32_MAX &&
                    lw_same_type(operand->type, &lw_type_long);
    if (is_small && lw_same_type(type, &lw_type_long) && lw_any_in_expr(other, lw_gl_varies, NULL))
        return lw_gl_cast(printer, &lw_type_int, digits);
    if (type->kind == LW_TYPE_POINTER)
        return lw_gl_apply(printer->arena, "ulong", lw_cu_print(printer, operand));
    return lw_gl_cast(printer, type, operand);
}

static lw_cu_code print_comparison(lw_cu_printer *printer, const lw_expr *expr)
{
    const lw_expr *a = lw_operand(expr, 0), *b = lw_operand(expr, 1);
    lw_cu_code left = print_operand(printer, a->type, a, b), right = print_operand(printer, b->type, b, a);
    return infix(printer->arena, left, lw_op_text(expr->op), right, lw_precedence(expr));
}

static lw_cu_code print_logical(lw_cu_printer *printer, const lw_expr *expr)
{
    lw_cu_code first = lw_gl_truth(printer, lw_operand(expr, 0));
    if (expr->op == LW_OP_NOT)
        return (lw_cu_code){lw_format(printer->arena, "!%s", lw_cu_wrap(printer->arena, first, LW_CU_PREFIX)),
                            LW_CU_PREFIX};
    return infix(printer->arena, first, lw_op_text(expr->op), lw_gl_truth(printer, lw_operand(expr, 1)),
                 expr->op == LW_OP_AND ? AND : OR);
}

lw_cu_code lw_gl_truth(lw_cu_printer *printer, const lw_expr *expr)
{
    bool is_as_written = !g_hash_table_contains(printer->replaced, expr);
    if (is_as_written && is_comparison(expr))
        return print_comparison(printer, expr);
    if (is_as_written && is_logical(expr))
        return print_logical(printer, expr);
    lw_cu_code value = lw_cu_print(printer, expr);
    if (expr->type->kind == LW_TYPE_POINTER)
        value = lw_gl_apply(printer->arena, "ulong", value);
    return infix(printer->arena, value, "!=", (lw_cu_code){"0", LW_CU_PRIMARY}, EQUALITY);
}

const char *lw_gl_function_for(lw_op op, const lw_type *type)
{
    if (op == LW_OP_MOD && type->is_signed)
        return "lw_remainder";
    return op == LW_OP_DIV && type->kind == LW_TYPE_FLOAT && type->size == 4 ? "lw_divide" : NULL;
}

static lw_cu_code print_binary(lw_cu_printer *printer, const lw_expr *expr)
{
    lw_arena *arena = printer->arena;
    const lw_expr *a = lw_operand(expr, 0), *b = lw_operand(expr, 1);
    if (expr->op == LW_OP_COMMA) {
        const char *first = lw_gl_effect(printer, a);
        return (lw_cu_code){lw_format(arena, "%s, %s", first, lw_cu_expr(printer, b, LW_CU_ASSIGNMENT)),
                            LW_CU_COMMA};
    }
    if (a->type->kind == LW_TYPE_POINTER)
        return lw_gl_pointer_sum(printer, expr);
    const char *function = lw_gl_function_for(expr->op, expr->type);
    bool shifts = expr->op == LW_OP_SHL || expr->op == LW_OP_SHR;
    lw_cu_code left =
        function || shifts ? lw_gl_cast(printer, expr->type, a) : print_operand(printer, expr->type, a, b);
    lw_cu_code right = function ? lw_gl_cast(printer, expr->type, b)
                       : shifts ? lw_gl_cast(printer, &lw_type_int, b)
                                : print_operand(printer, expr->type, b, a);
    return function ? called(arena, function, left, right)
                    : infix(arena, left, lw_op_text(expr->op), right, shifts ? SHIFT : lw_precedence(expr));
}

static lw_cu_code print_unary(lw_cu_printer *printer, const lw_expr *expr)
{
    const char *operand =
        lw_cu_wrap(printer->arena, lw_gl_cast(printer, expr->type, lw_operand(expr, 0)), LW_CU_POSTFIX);
    return (lw_cu_code){lw_format(printer->arena, "%s%s", lw_op_text(expr->op), operand), LW_CU_PREFIX};
}

/* glslang makes invalid SPIR-V of a choice between structs if one is in memory, but not of a function's
 * result. */
static lw_cu_code print_arm(lw_cu_printer *printer, const lw_type *type, const lw_expr *arm)
{
    lw_cu_code code = lw_gl_cast(printer, type, arm);
    if (type->kind != LW_TYPE_RECORD)
        return code;
    const char *name = lw_cu_type(printer->source, type);
    if (g_hash_table_add(lw_gl_shader_of(printer->source)->declared, (char *)name))
        g_string_append_printf(printer->source->types, "%s lw_loaded(%s value) { return value; }\n", name,
                               name);
    return lw_gl_apply(printer->arena, "lw_loaded", code);
}

static lw_cu_code print_conditional(lw_cu_printer *printer, const lw_expr *expr)
{
    lw_arena *arena = printer->arena;
    const char *test = lw_cu_wrap(arena, lw_gl_truth(printer, lw_operand(expr, 0)), OR), *arms[2];
    for (size_t i = 0; i < 2; i++) {
        const lw_expr *arm = lw_operand(expr, i + 1);
        arms[i] = expr->type->kind == LW_TYPE_VOID
                      ? lw_format(arena, "(%s, 0)", lw_gl_effect(printer, arm))
                      : lw_cu_wrap(arena, print_arm(printer, expr->type, arm), LW_CU_CONDITIONAL);
    }
    return (lw_cu_code){lw_format(arena, "%s ? %s : %s", test, arms[0], arms[1]), LW_CU_CONDITIONAL};
}

/* ---- The rest ---- */

static lw_cu_code loaded(lw_cu_printer *printer, const lw_expr *place, lw_cu_code code)
{
    return lw_gl_is_stored(printer, place) ? lw_gl_from_stored(printer->source, place->type, code) : code;
}

static lw_cu_code print_load(lw_cu_printer *printer, const lw_expr *expr)
{
    const lw_expr *place = lw_operand(expr, 0);
    if (place->kind == LW_EXPR_LITERAL)
        return (lw_cu_code){lw_gl_initializer(printer, place->type, place->var->init), LW_CU_ASSIGNMENT};
    if (place->kind == LW_EXPR_VAR && lw_gl_alias(printer, place->var))
        return lw_gl_refuse_address(printer, place->var, NULL);
    return loaded(printer, place, lw_cu_print(printer, place));
}

static lw_cu_code print_size(lw_cu_printer *printer, const lw_type *type)
{
    lw_cu_code unit = {lw_format(printer->arena, "%" PRId64 "UL", lw_cu_flat_element(type)->size),
                       LW_CU_PRIMARY};
    return infix(printer->arena, unit, "*",
                 lw_gl_apply(printer->arena, "ulong", lw_cu_flat_length(printer, type)), LW_CU_PRODUCT);
}

static lw_cu_code print_function(lw_cu_printer *printer, const lw_expr *expr)
{
    const char *pointer = lw_cu_type(printer->source, lw_pointer_to(printer->arena, expr->function->type));
    return lw_gl_apply(printer->arena, pointer, lw_cu_function_address(printer, expr->function));
}

lw_cu_code lw_gl_node(lw_cu_printer *printer, const lw_expr *expr)
{
    lw_cu_code constant = lw_gl_constant(printer, expr);
    if (constant.text)
        return constant;
    if (lw_is_place(expr))
        return lw_gl_place(printer, expr);
    if (is_comparison(expr) || is_logical(expr))
        return lw_gl_apply(printer->arena, "int", lw_gl_truth(printer, expr));
    switch (expr->kind) {
    case LW_EXPR_MEMBER:
        return loaded(printer, expr, lw_gl_place(printer, expr));
    case LW_EXPR_LOAD:
        return print_load(printer, expr);
    case LW_EXPR_ADDRESS:
        return lw_gl_address_of(printer, lw_operand(expr, 0));
    case LW_EXPR_DECAY:
        return lw_gl_decay(printer, expr);
    case LW_EXPR_CAST:
        return print_cast(printer, expr);
    case LW_EXPR_UNARY:
        return print_unary(printer, expr);
    case LW_EXPR_BINARY:
        return print_binary(printer, expr);
    case LW_EXPR_ASSIGN:
    case LW_EXPR_STEP:
        return lw_gl_write(printer, expr, true);
    case LW_EXPR_CONDITIONAL:
        return print_conditional(printer, expr);
    case LW_EXPR_CALL:
        return lw_gl_call(printer, expr);
    case LW_EXPR_FUNCTION:
        return print_function(printer, expr);
    case LW_EXPR_SIZEOF:
        return print_size(printer, expr->operand_type);
    default:
        return lw_cu_refuse(printer->source, "line %u has %s, which GLSL lacks; move it out of the loop",
                            printer->line,
                            expr->kind == LW_EXPR_STATEMENTS ? "statements within an expression"
                            : expr->text                     ? expr->text
                                                             : "a braced list");
    }
}
