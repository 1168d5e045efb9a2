/* Places and pointers as GLSL. */
#include "advisors/writers/vulkan/glsl.h"

#include "ir/print.h"

#include <inttypes.h>
#include <string.h>

static bool is_in_memory(lw_cu_printer *printer, const lw_var *var)
{
    return lw_cu_binding_of(printer, var).is_indirect;
}

bool lw_gl_is_stored(lw_cu_printer *printer, const lw_expr *place)
{
    if (g_hash_table_contains(printer->replaced, place))
        return false;
    return place->kind != LW_EXPR_VAR || is_in_memory(printer, place->var);
}

/* ---- Pointers ---- */

/* A pointer and a number of its elements. The compiler takes 64 bits there only as a ulong. */
typedef struct {
    lw_cu_code base, offset;
    bool is_wide, is_ulong;
} position;

static lw_cu_code joined(lw_arena *arena, lw_cu_code left, char sign, lw_cu_code right)
{
    int precedence = sign == '*' ? LW_CU_PRODUCT : LW_CU_SUM;
    return (lw_cu_code){lw_format(arena, "%s %c %s", lw_cu_wrap(arena, left, precedence), sign,
                                  lw_cu_wrap(arena, right, precedence + 1)),
                        precedence};
}

static const lw_expr *unwidened(const lw_expr *index)
{
    bool widens = index->kind == LW_EXPR_CAST && index->type->size == lw_type_long.size &&
                  lw_same_type(lw_operand(index, 0)->type, &lw_type_int);
    return widens ? lw_operand(index, 0) : index;
}

/* Rows of variable length add up to one offset. */
static position position_of(lw_cu_printer *printer, const lw_expr *pointer, const lw_expr *index)
{
    lw_arena *arena = printer->arena;
    const lw_type *target = pointer->type->target;
    if (g_str_equal(lw_cu_type(printer->source, pointer->type), "void_ptr"))
        lw_cu_refuse(printer->source, "line %u does arithmetic on a void pointer; make it a char pointer",
                     printer->line);
    const lw_expr *row = pointer->kind == LW_EXPR_DECAY ? lw_operand(pointer, 0) : NULL;
    bool is_in_row = row && row->kind == LW_EXPR_INDEX && lw_cu_is_variable_array(row->type);
    position at = is_in_row ? position_of(printer, lw_operand(row, 0), lw_operand(row, 1))
                            : (position){.base = lw_cu_print(printer, pointer)};
    lw_cu_code offset = lw_cu_print(printer, index);
    if (lw_cu_is_variable_array(target))
        offset = joined(arena, offset, '*', lw_cu_flat_length(printer, target));
    at.offset = is_in_row ? joined(arena, at.offset, '+', offset) : offset;
    at.is_wide |= index->type->size > lw_type_int.size || lw_cu_is_variable_array(target);
    at.is_ulong =
        !is_in_row && lw_same_type(index->type, &lw_type_unsigned_long) && !lw_cu_is_variable_array(target);
    return at;
}

static lw_cu_code moved(lw_arena *arena, position at, char sign)
{
    return joined(arena, at.base, sign,
                  at.is_wide && !at.is_ulong ? lw_gl_apply(arena, "ulong", at.offset) : at.offset);
}

static lw_cu_code address_as_number(lw_cu_printer *printer, const lw_expr *pointer)
{
    return lw_gl_apply(printer->arena, "ulong", lw_cu_print(printer, pointer));
}

lw_cu_code lw_gl_pointer_sum(lw_cu_printer *printer, const lw_expr *expr)
{
    lw_arena *arena = printer->arena;
    const lw_expr *pointer = lw_operand(expr, 0), *other = lw_operand(expr, 1);
    const lw_type *target = pointer->type->target;
    if (other->type->kind != LW_TYPE_POINTER && expr->op == LW_OP_ADD)
        return moved(arena, position_of(printer, pointer, other), '+');
    if (other->type->kind != LW_TYPE_POINTER) {
        lw_expr *back = lw_make_expr(arena, LW_EXPR_UNARY, &lw_type_long,
                                     lw_make_cast(arena, &lw_type_long, other), NULL);
        back->op = LW_OP_NEGATE;
        return moved(arena, position_of(printer, pointer, back), '+');
    }
    lw_cu_code from = address_as_number(printer, pointer);
    lw_cu_code bytes =
        lw_gl_apply(arena, "long", joined(arena, from, '-', address_as_number(printer, other)));
    lw_cu_code unit = {lw_format(arena, "%" PRId64, MAX(lw_cu_flat_element(target)->size, 1)), LW_CU_PRIMARY};
    if (lw_cu_is_variable_array(target))
        unit = joined(arena, unit, '*', lw_cu_flat_length(printer, target));
    return (lw_cu_code){lw_format(arena, "%s / %s", bytes.text, lw_cu_wrap(arena, unit, LW_CU_PREFIX)),
                        LW_CU_PRODUCT};
}

static lw_cu_code retyped(lw_cu_printer *printer, lw_cu_code pointer, const lw_type *from, const lw_type *to)
{
    const char *name = lw_cu_type(printer->source, to);
    return g_str_equal(name, lw_cu_type(printer->source, from)) ? pointer
                                                                : lw_gl_apply(printer->arena, name, pointer);
}

/* The address of a place, as a pointer of any type. */
static lw_cu_code address_as(lw_cu_printer *printer, const lw_expr *place, const lw_type *type)
{
    lw_arena *arena = printer->arena;
    const lw_var *own = lw_gl_own_variable_at(printer, place);
    if (own || g_hash_table_contains(printer->replaced, place))
        return lw_gl_refuse_address(printer, own, lw_expr_text(arena, place));
    if (place->kind == LW_EXPR_VAR)
        return retyped(printer, (lw_cu_code){lw_cu_binding_of(printer, place->var).name, LW_CU_PRIMARY},
                       lw_cu_indirect_type(arena, place->var), type);
    const lw_expr *base = place->operands.count ? lw_operand(place, 0) : NULL;
    if (base && place->kind == LW_EXPR_DEREF)
        return retyped(printer, lw_cu_print(printer, base), base->type, type);
    if (base && place->kind == LW_EXPR_INDEX)
        return retyped(printer, moved(arena, position_of(printer, base, lw_operand(place, 1)), '+'),
                       base->type, type);
    if (!base || place->kind != LW_EXPR_MEMBER)
        return lw_gl_refuse_address(printer, NULL, "a literal or a result");
    lw_cu_code start = lw_gl_apply(arena, "ulong", lw_gl_address_of(printer, base));
    lw_cu_code offset = {lw_format(arena, "%" PRId64 " /* .%s */", place->field->offset, place->field->name),
                         LW_CU_PRIMARY};
    return lw_gl_apply(arena, lw_cu_type(printer->source, type), joined(arena, start, '+', offset));
}

lw_cu_code lw_gl_address_of(lw_cu_printer *printer, const lw_expr *place)
{
    return address_as(printer, place, lw_pointer_to(printer->arena, place->type));
}

lw_cu_code lw_gl_decay(lw_cu_printer *printer, const lw_expr *expr)
{
    return address_as(printer, lw_operand(expr, 0), expr->type);
}

/* ---- Places ---- */

static lw_cu_code behind(lw_arena *arena, lw_cu_code pointer)
{
    return (lw_cu_code){lw_format(arena, "%s.v", lw_cu_wrap(arena, pointer, LW_CU_POSTFIX)), LW_CU_POSTFIX};
}

/* The compiler rejects a constant subscript out of range, even in code that is never reached. */
static lw_cu_code element_of(lw_cu_printer *printer, const char *array, const lw_type *type,
                             const lw_expr *index)
{
    lw_cu_code number = lw_gl_cast(printer, &lw_type_int, unwidened(index));
    if (!lw_any_in_expr(index, lw_gl_varies, NULL) &&
        (index->kind != LW_EXPR_INT || index->integer < 0 || index->integer >= type->length))
        number = lw_gl_apply(printer->arena, "lw_subscript", number);
    return (lw_cu_code){
        lw_format(printer->arena, "%s[%s]", array, lw_cu_wrap(printer->arena, number, LW_CU_ASSIGNMENT)),
        LW_CU_POSTFIX};
}

/* A member or a row that GLSL knows as an array. One of a single element may stand for a longer one. */
static bool is_declared_array(const lw_expr *array)
{
    return array->kind != LW_EXPR_VAR && array->kind != LW_EXPR_STRING && array->kind != LW_EXPR_LITERAL &&
           !lw_cu_is_variable_array(array->type) && array->type->length > 1;
}

static lw_cu_code print_followed(lw_cu_printer *printer, const lw_expr *place)
{
    lw_arena *arena = printer->arena;
    const lw_expr *pointer = lw_operand(place, 0);
    const lw_expr *index = place->kind == LW_EXPR_INDEX ? lw_operand(place, 1) : NULL;
    lw_gl_local local = lw_gl_local_behind(printer, pointer);
    if (local.text && local.type->kind == LW_TYPE_ARRAY)
        return element_of(printer, local.text, local.type, index ? index : lw_make_long(arena, 0));
    /* Programs walk over a struct's members as `(&v.x)[k]`, which only memory allows. */
    if (local.text && index && (index->kind != LW_EXPR_INT || index->integer != 0))
        return lw_gl_refuse_address(printer, local.root, NULL);
    if (local.text)
        return (lw_cu_code){local.text, LW_CU_POSTFIX};
    if (!index)
        return behind(arena, lw_cu_print(printer, pointer));
    const lw_expr *array = pointer->kind == LW_EXPR_DECAY ? lw_operand(pointer, 0) : NULL;
    if (array && is_declared_array(array))
        return element_of(printer, lw_cu_expr(printer, array, LW_CU_POSTFIX), array->type, index);
    position at = position_of(printer, pointer, index);
    if (at.is_wide)
        return behind(arena, moved(arena, at, '+'));
    return (lw_cu_code){lw_format(arena, "%s[%s].v", lw_cu_wrap(arena, at.base, LW_CU_POSTFIX),
                                  lw_cu_wrap(arena, at.offset, LW_CU_ASSIGNMENT)),
                        LW_CU_POSTFIX};
}

static lw_cu_code print_member(lw_cu_printer *printer, const lw_expr *place)
{
    const lw_expr *record = lw_operand(place, 0);
    const char *whole = lw_cu_expr(printer, record, LW_CU_POSTFIX);
    LW_EACH(member, *lw_gl_members_of(printer->source, record->type))
        if (member->field && member->offset == place->field->offset && !place->field->bit_width &&
            g_str_equal(member->field->name, place->field->name))
            return (lw_cu_code){lw_format(printer->arena, "%s.%s", whole, member->name), LW_CU_POSTFIX};
    return lw_cu_refuse(
        printer->source,
        "line %u uses %s, which is a bit-field, in a union, packed or of a type that GLSL lacks; "
        "make it a plain member",
        printer->line, lw_expr_text(printer->arena, place));
}

lw_cu_code lw_gl_place(lw_cu_printer *printer, const lw_expr *place)
{
    lw_arena *arena = printer->arena;
    if (place->type->align != LW_CU_RUNTIME_TYPE)
        lw_cu_type(printer->source, lw_cu_flat_element(place->type)); /* refuses what GLSL lacks */
    switch (place->kind) {
    case LW_EXPR_VAR: {
        lw_cu_code name = {lw_cu_binding_of(printer, place->var).name, LW_CU_PRIMARY};
        return is_in_memory(printer, place->var) ? behind(arena, lw_gl_address_of(printer, place)) : name;
    }
    case LW_EXPR_MEMBER:
        return print_member(printer, place);
    case LW_EXPR_DEREF:
    case LW_EXPR_INDEX:
        return print_followed(printer, place);
    default:
        return lw_gl_refuse_address(printer, NULL, "a literal");
    }
}
