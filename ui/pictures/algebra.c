#include "ui/pictures/algebra.h"

#include "ir/tree.h"

enum { MOST_NODES = 40 };

const lw_expr *lw_number_of_type(lw_arena *arena, const lw_type *type, int64_t value)
{
    lw_expr *number = lw_make_expr(arena, LW_EXPR_INT, type, NULL, NULL);
    number->integer = value;
    return number;
}

bool lw_is_number(const lw_expr *expr, int64_t *value)
{
    if (!expr || expr->kind != LW_EXPR_INT)
        return false;
    *value = expr->integer;
    return true;
}

static size_t size_of(const lw_expr *expr)
{
    size_t size = 1;
    LW_EACH(operand, expr->operands)
        size += size_of(*operand);
    return size;
}

/* A sum, as what varies and a number. */
typedef struct {
    const lw_expr *varying; /* null if nothing does */
    int64_t number;
} sum;

static bool is_small_number(const lw_expr *expr, int64_t *value)
{
    return lw_is_number(expr, value) && *value > INT32_MIN && *value < INT32_MAX;
}

static bool is_addition(const lw_expr *expr)
{
    return expr->kind == LW_EXPR_BINARY && (expr->op == LW_OP_ADD || expr->op == LW_OP_SUB);
}

static sum sum_of(const lw_expr *expr)
{
    int64_t number = 0;
    if (is_small_number(expr, &number))
        return (sum){NULL, number};
    if (is_addition(expr) && is_small_number(expr->operands.items[1], &number))
        return (sum){expr->operands.items[0], expr->op == LW_OP_ADD ? number : -number};
    return (sum){expr, 0};
}

static const lw_expr *expr_of(lw_arena *arena, sum total)
{
    if (!total.varying)
        return lw_make_long(arena, total.number);
    if (!total.number)
        return total.varying;
    return lw_make_binary(arena, total.number > 0 ? LW_OP_ADD : LW_OP_SUB, total.varying,
                          lw_make_long(arena, ABS(total.number)));
}

static const lw_expr *added(lw_arena *arena, lw_op op, const lw_expr *left, const lw_expr *right)
{
    sum a = sum_of(left), b = sum_of(right);
    if (op == LW_OP_SUB && b.varying && !a.varying)
        return lw_make_binary(arena, op, left, right);
    sum total = {a.varying ? a.varying : b.varying, a.number + (op == LW_OP_ADD ? b.number : -b.number)};
    if (a.varying && b.varying)
        total.varying = lw_make_binary(arena, op, a.varying, b.varying);
    return expr_of(arena, total);
}

static const lw_expr *multiplied(const lw_expr *product)
{
    int64_t number = 0;
    for (int side = 0; side < 2; side++)
        if (lw_is_number(product->operands.items[side], &number) && (number == 0 || number == 1))
            return product->operands.items[number ? !side : side];
    return product;
}

/* pointer[index], with any offset of the pointer's moved into the subscript. */
static const lw_expr *element(lw_arena *arena, const lw_type *type, const lw_expr *pointer,
                              const lw_expr *index)
{
    if (is_addition(pointer))
        return element(arena, type, pointer->operands.items[0],
                       added(arena, pointer->op, index, pointer->operands.items[1]));
    if (pointer->kind == LW_EXPR_ADDRESS && pointer->operands.items[0]->kind == LW_EXPR_INDEX) {
        const lw_expr *const *inner = pointer->operands.items[0]->operands.items;
        return element(arena, type, inner[0], added(arena, LW_OP_ADD, inner[1], index));
    }
    return lw_make_expr(arena, LW_EXPR_INDEX, type, pointer, index);
}

static const lw_expr *dereferenced(lw_arena *arena, const lw_expr *place)
{
    const lw_expr *pointer = place->operands.items[0];
    if (pointer->kind == LW_EXPR_ADDRESS)
        return pointer->operands.items[0];
    bool is_element = is_addition(pointer) || pointer->kind == LW_EXPR_DECAY;
    return is_element ? element(arena, place->type, pointer, lw_make_long(arena, 0)) : place;
}

/* A conversion that may change the value must show, and any other is noise. */
static const lw_expr *converted(lw_expr *cast)
{
    const lw_expr *operand = cast->operands.items[0];
    if (lw_same_type(cast->type, operand->type))
        return operand;
    if (lw_is_integer(cast->type) && lw_is_integer(operand->type) && cast->type->size >= lw_type_int.size)
        return operand;
    cast->is_implicit &= !lw_is_integer(cast->type);
    return cast;
}

static const lw_expr *tidied(lw_arena *arena, lw_expr *node)
{
    const lw_expr *const *operands = node->operands.items;
    bool is_exact = lw_is_integer(node->type) || node->type->kind == LW_TYPE_POINTER;
    if (node->kind == LW_EXPR_INDEX)
        return element(arena, node->type, operands[0], operands[1]);
    if (node->kind == LW_EXPR_DEREF)
        return dereferenced(arena, node);
    if (node->kind == LW_EXPR_CAST)
        return converted(node);
    if (is_exact && is_addition(node))
        return added(arena, node->op, operands[0], operands[1]);
    if (is_exact && node->kind == LW_EXPR_BINARY && node->op == LW_OP_MUL)
        return multiplied(node);
    return node;
}

const lw_expr *lw_rebuilt(lw_arena *arena, lw_program_facts *whole, const lw_expr *model, lw_exprs operands)
{
    LW_EACH(operand, operands)
        if (!*operand)
            return NULL;
    lw_expr *node = LW_NEW(arena, lw_expr);
    *node = *model;
    node->id = 0;
    node->operands = operands;
    int64_t value = 0;
    if (lw_constant_value(whole, node, &value))
        return lw_number_of_type(arena, node->type, value);
    const lw_expr *tidy = tidied(arena, node);
    return size_of(tidy) <= MOST_NODES ? tidy : NULL;
}
