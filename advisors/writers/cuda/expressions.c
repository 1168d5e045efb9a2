/* Expressions as C++. Arithmetic converts alike in both languages, so those conversions stay unwritten; every
 * conversion of a pointer is written out. */
#include "advisors/writers/cuda/language.h"

#include "ir/print.h"

#include <string.h>

const char *lw_cu_wrap(lw_arena *arena, lw_cu_code code, int least)
{
    return code.precedence < least ? lw_format(arena, "(%s)", code.text) : code.text;
}

const char *lw_cu_expr(lw_cu_printer *printer, const lw_expr *expr, int least)
{
    return lw_cu_wrap(printer->arena, lw_cu_print(printer, expr), least);
}

const char *lw_cu_test_text(lw_cu_printer *printer, const lw_expr *expr)
{
    const lw_cu_language *language = printer->source->language;
    return language ? language->test_text(printer, expr) : lw_cu_expr(printer, expr, LW_CU_CONDITIONAL);
}

const char *lw_cu_effect(lw_cu_printer *printer, const lw_expr *expr)
{
    const lw_cu_language *language = printer->source->language;
    return language ? language->effect(printer, expr) : lw_cu_expr(printer, expr, LW_CU_COMMA);
}

lw_cu_code lw_cu_prefixed(lw_arena *arena, const char *prefix, lw_cu_code code)
{
    const char *text = lw_cu_wrap(arena, code, LW_CU_PREFIX);
    bool would_merge = *text == '-' && g_str_has_suffix(prefix, "-");
    return (lw_cu_code){lw_format(arena, would_merge ? "%s(%s)" : "%s%s", prefix, text), LW_CU_PREFIX};
}

static lw_cu_code cast_code(lw_cu_printer *printer, const lw_type *type, lw_cu_code code)
{
    return lw_cu_prefixed(printer->arena,
                          lw_format(printer->arena, "(%s)", lw_cu_type(printer->source, type)), code);
}

lw_cu_code lw_cu_cast(lw_cu_printer *printer, const lw_type *type, const lw_expr *value)
{
    if (printer->source->language)
        return printer->source->language->cast(printer, type, value);
    return cast_code(printer, type, lw_cu_print(printer, value));
}

/* A value that C++ will widen to a long by itself, without the casts and suffixes that the analysis added. */
static lw_cu_code print_unwidened(lw_cu_printer *printer, const lw_expr *expr)
{
    if (expr->id || !lw_same_type(expr->type, &lw_type_long))
        return lw_cu_print(printer, expr);
    if (expr->kind == LW_EXPR_INT && expr->integer > INT32_MIN && expr->integer <= INT32_MAX)
        return (lw_cu_code){lw_format(printer->arena, "%d", (int)expr->integer), LW_CU_PREFIX};
    bool widens = expr->kind == LW_EXPR_CAST && lw_same_type(lw_operand(expr, 0)->type, &lw_type_int);
    return lw_cu_print(printer, widens ? lw_operand(expr, 0) : expr);
}

const char *lw_cu_converted(lw_cu_printer *printer, const lw_expr *value, const lw_type *type)
{
    if (printer->source->language)
        return printer->source->language->converted(printer, value, type);
    if (type->kind == LW_TYPE_POINTER) {
        const char *from = lw_cu_type(printer->source, value->type), *to = lw_cu_type(printer->source, type);
        bool adds_const = g_str_has_prefix(to, "const ") && strcmp(to + strlen("const "), from) == 0 &&
                          type->target->kind != LW_TYPE_POINTER;
        if (strcmp(from, to) != 0 && !adds_const)
            return lw_cu_cast(printer, type, value).text;
    }
    return lw_cu_wrap(printer->arena, print_unwidened(printer, value), LW_CU_ASSIGNMENT);
}

static lw_cu_code print_cast(lw_cu_printer *printer, const lw_expr *expr)
{
    const lw_type *from = lw_operand(expr, 0)->type, *to = expr->type;
    const char *name = lw_cu_type(printer->source, to);
    bool from_pointer = from->kind == LW_TYPE_POINTER, to_pointer = to->kind == LW_TYPE_POINTER;
    /* The analysis makes such casts too, but only to subtract addresses within one array. */
    if (from_pointer && to->kind == LW_TYPE_INT && expr->id)
        return lw_cu_refuse(printer->source,
                            "line %u makes an integer of a pointer, and addresses differ on the GPU; use an "
                            "index instead",
                            printer->line);
    if (to->kind == LW_TYPE_RECORD && !lw_same_type(from, to))
        return lw_cu_refuse(printer->source, "line %u casts to a union; assign to its member", printer->line);
    if (from->kind == LW_TYPE_COMPLEX && lw_is_scalar(to) && to->kind != LW_TYPE_BOOL)
        return cast_code(printer, to,
                         (lw_cu_code){lw_format(printer->arena, "%s.re",
                                                lw_cu_expr(printer, lw_operand(expr, 0), LW_CU_POSTFIX)),
                                      LW_CU_POSTFIX});
    bool is_plain = !from_pointer && from->kind != LW_TYPE_COMPLEX && to->kind != LW_TYPE_COMPLEX;
    bool is_unwritten = to_pointer ? strcmp(name, lw_cu_type(printer->source, from)) == 0
                                   : expr->is_implicit && expr->id && is_plain;
    return is_unwritten ? lw_cu_print(printer, lw_operand(expr, 0))
                        : lw_cu_cast(printer, to, lw_operand(expr, 0));
}

/* ---- Places ---- */

static lw_cu_code print_variable(lw_cu_printer *printer, const lw_var *var)
{
    lw_cu_binding binding = lw_cu_binding_of(printer, var);
    lw_cu_code name = {binding.name, LW_CU_PRIMARY};
    return binding.is_indirect && var->type->kind != LW_TYPE_ARRAY ? lw_cu_prefixed(printer->arena, "*", name)
                                                                   : name;
}

/* How far `pointer + index` moves, in the elements that the printed pointer has. */
static lw_cu_code scaled(lw_cu_printer *printer, const lw_type *pointer, lw_cu_code index)
{
    lw_arena *arena = printer->arena;
    if (pointer->target->kind == LW_TYPE_VOID || pointer->target->kind == LW_TYPE_FUNCTION)
        return lw_cu_refuse(printer->source,
                            "line %u does arithmetic on a void pointer; make it a char pointer",
                            printer->line);
    lw_cu_complete(printer->source, pointer->target);
    if (!lw_cu_is_variable_array(pointer->target))
        return index;
    const char *length = lw_cu_wrap(arena, lw_cu_flat_length(printer, pointer->target), LW_CU_PREFIX);
    return (lw_cu_code){lw_format(arena, "%s * %s", lw_cu_wrap(arena, index, LW_CU_PRODUCT), length),
                        LW_CU_PRODUCT};
}

static lw_cu_code sum_of(lw_arena *arena, lw_cu_code left, lw_cu_code right)
{
    return (lw_cu_code){lw_format(arena, "%s + %s", lw_cu_wrap(arena, left, LW_CU_SUM),
                                  lw_cu_wrap(arena, right, LW_CU_PRODUCT)),
                        LW_CU_SUM};
}

/* Whether a place is part of a constant that the C did not declare const. */
static bool is_made_const(lw_cu_printer *printer, const lw_expr *place)
{
    if (place->kind == LW_EXPR_VAR)
        return lw_cu_binding_of(printer, place->var).is_const;
    if (place->kind == LW_EXPR_MEMBER)
        return is_made_const(printer, lw_operand(place, 0));
    if (place->kind == LW_EXPR_INDEX || place->kind == LW_EXPR_DEREF)
        return lw_operand(place, 0)->kind == LW_EXPR_DECAY &&
               is_made_const(printer, lw_operand(lw_operand(place, 0), 0));
    return place->kind == LW_EXPR_STRING;
}

/* Splits an INDEX into a pointer and one offset, which takes in the variable-length dimensions before it. */
static lw_cu_code split_index(lw_cu_printer *printer, const lw_expr *expr, lw_cu_code *offset)
{
    const lw_expr *pointer = lw_operand(expr, 0);
    const lw_expr *array = pointer->kind == LW_EXPR_DECAY ? lw_operand(pointer, 0) : NULL;
    bool is_row = array && array->kind == LW_EXPR_INDEX && lw_cu_is_variable_array(array->type);
    lw_cu_code base =
        is_row ? split_index(printer, array, offset) : lw_cu_print(printer, array ? array : pointer);
    lw_cu_code index = scaled(printer, pointer->type, print_unwidened(printer, lw_operand(expr, 1)));
    *offset = is_row ? sum_of(printer->arena, *offset, index) : index;
    return base;
}

/* A place that is a variable-length array is printed as the address of its first flat element. */
static lw_cu_code print_index(lw_cu_printer *printer, const lw_expr *expr)
{
    lw_cu_code offset, base = split_index(printer, expr, &offset);
    if (lw_cu_is_variable_array(expr->type))
        return sum_of(printer->arena, base, offset);
    return (lw_cu_code){lw_format(printer->arena, "%s[%s]", lw_cu_wrap(printer->arena, base, LW_CU_POSTFIX),
                                  lw_cu_wrap(printer->arena, offset, LW_CU_ASSIGNMENT)),
                        LW_CU_POSTFIX};
}

static lw_cu_code print_member(lw_cu_printer *printer, const lw_expr *expr)
{
    const lw_expr *base = lw_operand(expr, 0);
    while (base->kind == LW_EXPR_MEMBER && !*base->field->name)
        base = lw_operand(base, 0);
    lw_cu_complete(printer->source, base->type);
    bool arrow = base->kind == LW_EXPR_DEREF ||
                 (base->kind == LW_EXPR_VAR && lw_cu_binding_of(printer, base->var).is_indirect);
    lw_cu_code record = base->kind == LW_EXPR_DEREF ? lw_cu_print(printer, lw_operand(base, 0))
                        : arrow ? (lw_cu_code){lw_cu_binding_of(printer, base->var).name, LW_CU_PRIMARY}
                                : lw_cu_print(printer, base);
    return (lw_cu_code){lw_format(printer->arena, "%s%s%s", lw_cu_wrap(printer->arena, record, LW_CU_POSTFIX),
                                  arrow ? "->" : ".", lw_cu_legal_name(printer->source, expr->field->name)),
                        LW_CU_POSTFIX};
}

/* In C a compound literal lasts as long as its block, but in C++ only as long as its expression. */
static lw_cu_code print_lasting_literal(lw_cu_printer *printer, const lw_expr *expr)
{
    lw_arena *arena = printer->arena;
    const char *name = lw_cu_outer_name(printer, "literal");
    lw_cu_prologue_line(printer,
                        lw_format(arena, "%s;", lw_cu_declaration(printer->source, expr->type, name)));
    const char *setting = lw_format(arena, "({ %s = %s; memcpy(&%s, &lw_value, sizeof %s); })",
                                    lw_cu_declaration(printer->source, expr->type, "lw_value"),
                                    lw_cu_initializer(printer, expr->type, expr->var->init), name, name);
    return (lw_cu_code){lw_format(arena, "%s, %s", setting, name), LW_CU_COMMA};
}

static lw_cu_code print_load(lw_cu_printer *printer, const lw_expr *expr)
{
    const lw_expr *place = lw_operand(expr, 0);
    if (expr->type->kind != LW_TYPE_POINTER)
        lw_cu_type(printer->source, expr->type); /* refuses what the device lacks */
    if (place->kind != LW_EXPR_LITERAL || place->type->kind != LW_TYPE_RECORD)
        return lw_cu_print(printer, place);
    return (lw_cu_code){lw_format(printer->arena, "(%s)%s", lw_cu_type(printer->source, place->type),
                                  lw_cu_initializer(printer, place->type, place->var->init)),
                        LW_CU_PREFIX};
}

lw_cu_code lw_cu_address_of(lw_cu_printer *printer, const lw_expr *place)
{
    if (printer->source->language)
        return printer->source->language->address_of(printer, place);
    lw_cu_code code = lw_cu_print(printer, place);
    bool is_indirect = place->kind == LW_EXPR_VAR && lw_cu_binding_of(printer, place->var).is_indirect;
    bool is_array = place->type->kind == LW_TYPE_ARRAY;
    if (code.precedence == LW_CU_PREFIX && *code.text == '*' && !lw_cu_is_variable_array(place->type))
        code.text++;
    else if (!lw_cu_is_variable_array(place->type) && !(is_indirect && is_array))
        code = lw_cu_prefixed(printer->arena, "&", code);
    if (is_made_const(printer, place) || (is_indirect && is_array))
        return cast_code(printer, lw_pointer_to(printer->arena, place->type), code);
    return code;
}

/* ---- Operators ---- */

static bool is_comparison(lw_op op)
{
    return op >= LW_OP_LT && op <= LW_OP_NE;
}

/* Parentheses that C does not need, but that readers and compilers' warnings do. */
static int least_for_operand(const lw_expr *expr, int least)
{
    bool is_bitwise = expr->op >= LW_OP_SHL && expr->op <= LW_OP_BIT_XOR;
    if (is_bitwise)
        return LW_CU_PRODUCT;
    return is_comparison(expr->op) ? LW_CU_SUM - 1 : least;
}

/* A constant needs no suffix beside a long, and a long needs no cast beside another. */
static lw_cu_code print_beside(lw_cu_printer *printer, const lw_expr *expr, const lw_expr *other)
{
    bool other_is_wide = lw_same_type(other->type, &lw_type_long) && other->kind != LW_EXPR_INT &&
                         (other->kind != LW_EXPR_CAST || !other->is_implicit || !other->id);
    bool may_narrow = other_is_wide && (expr->kind == LW_EXPR_INT || other->kind != LW_EXPR_CAST);
    return may_narrow ? print_unwidened(printer, expr) : lw_cu_print(printer, expr);
}

static lw_cu_code print_binary(lw_cu_printer *printer, const lw_expr *expr)
{
    lw_arena *arena = printer->arena;
    const lw_expr *a = lw_operand(expr, 0), *b = lw_operand(expr, 1);
    bool converts_both = expr->op <= LW_OP_MOD || is_comparison(expr->op);
    lw_cu_code left = converts_both ? print_beside(printer, a, b) : lw_cu_print(printer, a);
    lw_cu_code right = converts_both ? print_beside(printer, b, a) : lw_cu_print(printer, b);
    bool moves_pointer = a->type->kind == LW_TYPE_POINTER && (expr->op == LW_OP_ADD || expr->op == LW_OP_SUB);
    bool is_difference = moves_pointer && b->type->kind == LW_TYPE_POINTER;
    if (moves_pointer && !is_difference)
        right = scaled(printer, a->type, right);

    int precedence = lw_precedence(expr);
    lw_cu_code code = {lw_format(arena, "%s%s%s %s",
                                 lw_cu_wrap(arena, left, least_for_operand(expr, precedence)),
                                 expr->op == LW_OP_COMMA ? "" : " ", lw_op_text(expr->op),
                                 lw_cu_wrap(arena, right, least_for_operand(expr, precedence + 1))),
                       precedence};
    if (!is_difference)
        return code;
    lw_cu_code unit = scaled(printer, a->type, (lw_cu_code){"1", LW_CU_PRIMARY});
    if (!lw_cu_is_variable_array(a->type->target))
        return code;
    return (lw_cu_code){lw_format(arena, "(%s) / (%s)", code.text, unit.text), LW_CU_PRODUCT};
}

static lw_cu_code print_assignment(lw_cu_printer *printer, const lw_expr *expr)
{
    const lw_expr *place = lw_operand(expr, 0), *value = lw_operand(expr, 1);
    const char *left = lw_cu_expr(printer, place, LW_CU_PREFIX), *right = NULL;
    bool is_complex = place->type->kind == LW_TYPE_COMPLEX || value->type->kind == LW_TYPE_COMPLEX;
    if (is_complex && expr->op != LW_OP_NONE && !lw_same_type(place->type, value->type) &&
        (place->type->kind != LW_TYPE_COMPLEX || value->type->kind == LW_TYPE_COMPLEX ||
         value->type->size > place->type->target->size))
        return lw_cu_refuse(printer->source,
                            "line %u mixes complex types in a compound assignment; write it as a plain one",
                            printer->line);
    if (expr->op == LW_OP_NONE)
        right = lw_cu_converted(printer, value, place->type);
    else if (place->type->kind == LW_TYPE_POINTER)
        right = lw_cu_wrap(printer->arena, scaled(printer, place->type, lw_cu_print(printer, value)),
                           LW_CU_ASSIGNMENT);
    else
        right = lw_cu_expr(printer, value, LW_CU_ASSIGNMENT);
    return (lw_cu_code){lw_format(printer->arena, "%s %s= %s", left, lw_op_text(expr->op), right),
                        LW_CU_ASSIGNMENT};
}

static lw_cu_code print_step(lw_cu_printer *printer, const lw_expr *expr)
{
    lw_arena *arena = printer->arena;
    const lw_type *type = lw_operand(expr, 0)->type;
    const char *sign = lw_op_text(expr->op), *twice = expr->op == LW_OP_ADD ? "++" : "--";
    if (type->kind == LW_TYPE_BOOL || type->kind == LW_TYPE_COMPLEX)
        return lw_cu_refuse(printer->source, "line %u applies %s to a %s, which C++ forbids; assign to it",
                            printer->line, twice, lw_type_text(arena, type, ""));
    lw_cu_code place = lw_cu_print(printer, lw_operand(expr, 0));
    if (type->kind == LW_TYPE_POINTER) {
        const char *unit = scaled(printer, type, (lw_cu_code){"1", LW_CU_PRIMARY}).text;
        const char *moved = lw_format(arena, "%s %s= %s", place.text, sign, unit);
        if (lw_cu_is_variable_array(type->target) && !expr->is_postfix)
            return (lw_cu_code){moved, LW_CU_ASSIGNMENT};
        if (lw_cu_is_variable_array(type->target))
            return (lw_cu_code){lw_format(arena, "(%s) %c %s", moved, *sign == '+' ? '-' : '+', unit),
                                LW_CU_SUM};
    }
    if (!expr->is_postfix)
        return lw_cu_prefixed(arena, twice, place);
    return (lw_cu_code){lw_format(arena, "%s%s", lw_cu_wrap(arena, place, LW_CU_POSTFIX), twice),
                        LW_CU_POSTFIX};
}

static lw_cu_code print_write(lw_cu_printer *printer, const lw_expr *expr)
{
    lw_cu_type(printer->source, expr->type); /* refuses what the device lacks */
    const lw_update *update = printer->context ? g_hash_table_lookup(printer->context->updates, expr) : NULL;
    if (update)
        return lw_cu_atomic(printer, update);
    lw_cu_code code =
        expr->kind == LW_EXPR_STEP ? print_step(printer, expr) : print_assignment(printer, expr);
    const char *mark = g_hash_table_lookup(printer->marks, expr);
    return mark ? (lw_cu_code){lw_format(printer->arena, "%s, %s", mark, code.text), LW_CU_COMMA} : code;
}

static lw_cu_code print_conditional(lw_cu_printer *printer, const lw_expr *expr)
{
    const char *test = lw_cu_expr(printer, lw_operand(expr, 0), LW_CU_CONDITIONAL + 1), *arms[2];
    for (size_t i = 0; i < 2; i++) {
        const lw_expr *arm = lw_operand(expr, i + 1);
        arms[i] = expr->type->kind == LW_TYPE_VOID ? lw_cu_cast(printer, expr->type, arm).text
                                                   : lw_cu_expr(printer, arm, LW_CU_CONDITIONAL);
    }
    return (lw_cu_code){lw_format(printer->arena, "%s ? %s : %s", test, arms[0], arms[1]), LW_CU_CONDITIONAL};
}

static lw_cu_code print_size(lw_cu_printer *printer, const lw_type *type)
{
    const char *length = lw_cu_wrap(printer->arena, lw_cu_flat_length(printer, type), LW_CU_PREFIX);
    return (lw_cu_code){lw_format(printer->arena, "sizeof(%s) * %s",
                                  lw_cu_type(printer->source, lw_cu_flat_element(type)), length),
                        LW_CU_PRODUCT};
}

static lw_cu_code print_statements(lw_cu_printer *printer, const lw_expr *expr)
{
    GString *out = printer->out;
    printer->out = lw_cu_new_text(printer->arena);
    printer->depth++;
    lw_cu_contents(printer, expr->body);
    printer->depth--;
    const char *text = lw_format(printer->arena, "({\n%s%*s})", printer->out->str, 4 * printer->depth, "");
    printer->out = out;
    return (lw_cu_code){text, LW_CU_PRIMARY};
}

static lw_cu_code print_node(lw_cu_printer *printer, const lw_expr *expr)
{
    lw_arena *arena = printer->arena;
    if (printer->source->language)
        return printer->source->language->node(printer, expr);
    switch (expr->kind) {
    case LW_EXPR_VAR:
        return print_variable(printer, expr->var);
    case LW_EXPR_DEREF: {
        lw_cu_code pointer = lw_cu_print(printer, lw_operand(expr, 0));
        return lw_cu_is_variable_array(expr->type) ? pointer : lw_cu_prefixed(arena, "*", pointer);
    }
    case LW_EXPR_INDEX:
        return print_index(printer, expr);
    case LW_EXPR_MEMBER:
        return print_member(printer, expr);
    case LW_EXPR_STRING:
        if (expr->type->target->size != 1)
            return lw_cu_refuse(printer->source, "line %u has a wide string; use an array", printer->line);
        return (lw_cu_code){
            lw_cu_quote(arena, expr->text, (size_t)expr->type->size - !expr->text[expr->type->size - 1]),
            LW_CU_PRIMARY};
    case LW_EXPR_LITERAL:
        return print_lasting_literal(printer, expr);
    case LW_EXPR_INT:
        return lw_cu_integer(printer, expr);
    case LW_EXPR_FLOAT:
        return lw_cu_real(printer, expr);
    case LW_EXPR_LOAD:
        return print_load(printer, expr);
    case LW_EXPR_ADDRESS:
        return lw_cu_address_of(printer, lw_operand(expr, 0));
    case LW_EXPR_DECAY: {
        lw_cu_code array = lw_cu_print(printer, lw_operand(expr, 0));
        return is_made_const(printer, lw_operand(expr, 0)) ? cast_code(printer, expr->type, array) : array;
    }
    case LW_EXPR_CAST:
        return print_cast(printer, expr);
    case LW_EXPR_UNARY:
        return lw_cu_prefixed(arena, lw_op_text(expr->op), lw_cu_print(printer, lw_operand(expr, 0)));
    case LW_EXPR_BINARY:
        return print_binary(printer, expr);
    case LW_EXPR_ASSIGN:
    case LW_EXPR_STEP:
        return print_write(printer, expr);
    case LW_EXPR_CONDITIONAL:
        return print_conditional(printer, expr);
    case LW_EXPR_CALL:
        return lw_cu_call(printer, expr);
    case LW_EXPR_SIZEOF:
        return print_size(printer, expr->operand_type);
    case LW_EXPR_STATEMENTS:
        return print_statements(printer, expr);
    case LW_EXPR_FUNCTION:
        return lw_cu_function_address(printer, expr->function);
    default:
        return lw_cu_refuse(printer->source,
                            "line %u has %s, which cannot be written in CUDA; move it out of the loop",
                            printer->line, expr->text ? expr->text : "a braced list");
    }
}

static lw_cu_code in_slice(lw_cu_printer *printer, const lw_slice *slice, lw_cu_code subscript)
{
    const char *start = lw_cu_expr(printer, slice->start, LW_CU_PREFIX);
    const char *length = lw_cu_expr(printer, slice->length, LW_CU_PREFIX);
    if (slice->moves)
        start = lw_format(printer->arena, "%s + long(%s) * %s", start,
                          lw_cu_binding_of(printer, printer->context->loop->counter).name, length);
    return (lw_cu_code){lw_format(printer->arena, "lw_in_slice(%s, %s, %s, %s)",
                                  lw_cu_wrap(printer->arena, subscript, LW_CU_ASSIGNMENT), start, length,
                                  lw_cu_binding_of(printer, printer->context->alarm).name),
                        LW_CU_POSTFIX};
}

lw_cu_code lw_cu_print(lw_cu_printer *printer, const lw_expr *expr)
{
    const char *stand_in = g_hash_table_lookup(printer->replaced, expr);
    if (stand_in)
        return (lw_cu_code){stand_in, LW_CU_PRIMARY};
    const lw_cu_detour *detour = printer->context && printer->context->detours
                                     ? g_hash_table_lookup(printer->context->detours, expr)
                                     : NULL;
    if (detour)
        return (lw_cu_code){
            lw_format(printer->arena, "%s%s", lw_cu_helper(printer, detour->helper), detour->suffix),
            LW_CU_POSTFIX};
    lw_cu_code own = printer->dialect->expr ? printer->dialect->expr(printer, expr) : (lw_cu_code){0};
    lw_cu_code code = own.text ? own : print_node(printer, expr);
    for (size_t i = 0; printer->context && i < printer->context->slices.count; i++)
        if (printer->context->slices.items[i].subscript == expr)
            code = in_slice(printer, &printer->context->slices.items[i], code);
    for (size_t i = 0; printer->context && i < printer->context->doubtful_reads.count; i++)
        if (printer->context->doubtful_reads.items[i] == expr)
            return (lw_cu_code){lw_format(printer->arena, "lw_if_set(%s, %s)",
                                          lw_cu_wrap(printer->arena, code, LW_CU_ASSIGNMENT),
                                          lw_cu_binding_of(printer, printer->context->alarm).name),
                                LW_CU_POSTFIX};
    for (size_t i = 0; printer->context && i < printer->context->nan_risks.count; i++)
        if (printer->context->nan_risks.items[i] == expr)
            return (lw_cu_code){lw_format(printer->arena, "lw_watch_for_nan(%s, %s)",
                                          lw_cu_wrap(printer->arena, code, LW_CU_ASSIGNMENT),
                                          lw_cu_binding_of(printer, printer->context->alarm).name),
                                LW_CU_POSTFIX};
    return code;
}
