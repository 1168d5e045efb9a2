#include "analyses/loops/entry.h"

#include "ir/tree.h"

#include <stdlib.h>

typedef struct {
    lw_arena *arena;
    const lw_var *counter;
} builder;

static const lw_expr *value_of(const builder *b, const lw_term *term);

static bool is_out_of_reach(const lw_atom *atom, const void *counter)
{
    return atom->kind == LW_ATOM_UNKNOWN || (atom->kind == LW_ATOM_COUNTER && (!counter || atom->depth != 1));
}

bool lw_is_computable(const lw_term *term)
{
    return term && !lw_term_find(term, is_out_of_reach, NULL);
}

static const lw_expr *convert(const builder *b, const lw_type *type, const lw_expr *value)
{
    return lw_make_cast(b->arena, type, value);
}

/* A widening that changes no value is marked implicit, which keeps it out of the text for people. */
static const lw_expr *widen(const builder *b, const lw_type *type, const lw_expr *value)
{
    if (lw_same_type(type, value->type))
        return value;
    lw_expr *cast = lw_make_expr(b->arena, LW_EXPR_CAST, type, value, NULL);
    cast->is_implicit = lw_is_integer(value->type);
    return cast;
}

static const lw_expr *long_of(const builder *b, const lw_term *term)
{
    return widen(b, &lw_type_long, value_of(b, term));
}

static const lw_expr *element(const builder *b, const lw_expr *pointer, const lw_term **offset)
{
    const lw_type *target = pointer->type->target;
    const lw_term *index = NULL;
    lw_term_divide(*offset, lw_term_constant((*offset)->table, MAX(target->size, 0)), &index, offset);
    if ((*offset)->constant < 0 && target->size > 0) {
        index = lw_term_plus(index, -1);
        *offset = lw_term_plus(*offset, target->size);
    }
    if (lw_term_is(index, 0) && pointer->kind == LW_EXPR_ADDRESS)
        return pointer->operands.items[0];
    if (lw_term_is(index, 0) && pointer->kind != LW_EXPR_DECAY)
        return lw_make_expr(b->arena, LW_EXPR_DEREF, target, pointer, NULL);
    return lw_make_expr(b->arena, LW_EXPR_INDEX, target, pointer, long_of(b, index));
}

static const lw_expr *decay(const builder *b, const lw_expr *array)
{
    return lw_make_expr(b->arena, LW_EXPR_DECAY, lw_pointer_to(b->arena, array->type->target), array, NULL);
}

static const lw_expr *member(const builder *b, const lw_expr *record, const lw_term **offset)
{
    if (record->type->record->is_union)
        return NULL;
    LW_EACH(field, record->type->record->fields) {
        int64_t within = (*offset)->constant - field->offset;
        if (field->bit_width == 0 && within >= 0 && within < field->type->size) {
            lw_expr *place = lw_make_expr(b->arena, LW_EXPR_MEMBER, field->type, record, NULL);
            place->field = field;
            *offset = lw_term_plus(*offset, -field->offset);
            return place;
        }
    }
    return NULL;
}

static const lw_expr *atom_value(const builder *b, const lw_atom *atom);

static const lw_expr *pointer_value(const builder *b, const lw_atom *base, const lw_term *offset)
{
    const lw_expr *pointer = atom_value(b, base);
    if (lw_term_is(offset, 0))
        return pointer;
    const lw_term *index = NULL, *rest = NULL;
    lw_term_divide(offset, lw_term_constant(offset->table, MAX(pointer->type->target->size, 0)), &index,
                   &rest);
    if (!lw_term_is(rest, 0)) {
        pointer = convert(b, lw_pointer_to(b->arena, &lw_type_char), pointer);
        index = offset;
    }
    return lw_make_binary(b->arena, LW_OP_ADD, pointer, long_of(b, index));
}

static bool is_like(const lw_type *a, const lw_type *b)
{
    return lw_same_type(a, b) || (a->kind == LW_TYPE_POINTER && b->kind == LW_TYPE_POINTER);
}

static const lw_expr *place_at(const builder *b, const lw_term *address, const lw_type *type)
{
    const lw_atom *base = lw_term_base(address);
    const lw_term *offset = base ? lw_term_sub(address, base->term) : NULL;
    const lw_expr *place = base ? element(b, atom_value(b, base), &offset) : NULL;
    while (place && !(is_like(place->type, type) && lw_term_is(offset, 0))) {
        if (place->type->kind == LW_TYPE_ARRAY)
            place = element(b, decay(b, place), &offset);
        else
            place = place->type->kind == LW_TYPE_RECORD ? member(b, place, &offset) : NULL;
    }
    if (place)
        return place;
    const lw_expr *pointer = convert(b, lw_pointer_to(b->arena, type), value_of(b, address));
    return lw_make_expr(b->arena, LW_EXPR_DEREF, type, pointer, NULL);
}

static const lw_expr *application(const builder *b, const lw_atom *atom)
{
    const lw_expr *model = atom->source;
    if (!atom->operands[0])
        return model;
    lw_expr *copy = lw_make_expr(b->arena, model->kind, model->type, NULL, NULL);
    copy->op = model->op;
    copy->is_implicit = model->is_implicit;
    size_t next = 0;
    LW_EACH(operand, model->operands) {
        bool is_callee = model->kind == LW_EXPR_CALL && operand == model->operands.items;
        LW_PUSH(b->arena, copy->operands,
                is_callee ? *operand : convert(b, (*operand)->type, value_of(b, atom->operands[next++])));
    }
    return copy;
}

/* The term's positive monomials, which with the negative ones on the other side make a tidy comparison. */
static const lw_term *positive_part(const lw_term *term)
{
    const lw_term *part = lw_term_constant(term->table, MAX(term->constant, 0));
    LW_EACH(monomial, *term)
        if (monomial->coefficient > 0)
            part = lw_term_add(part, lw_term_times(lw_term_factors(term, monomial), monomial->coefficient));
    return part;
}

static bool is_unsigned_long(const lw_atom *atom, G_GNUC_UNUSED const void *data)
{
    return atom->type->kind == LW_TYPE_INT && atom->type->size == 8 && !atom->type->is_signed;
}

/* A size_t may be too large for a long, as a limit of SIZE_MAX is. */
static const lw_type *type_to_compare(const lw_term *left, const lw_term *right)
{
    bool is_unsigned = left->least >= 0 && right->least >= 0 &&
                       lw_term_find(lw_term_sub(left, right), is_unsigned_long, NULL);
    return is_unsigned ? &lw_type_unsigned_long : &lw_type_long;
}

/* The term is the least, or the greatest, of those that this appends: n + min(a, b) of n + a and n + b. */
static void list_rivals(const builder *b, lw_atom_kind kind, const lw_term *term, lw_term_list *rivals)
{
    const lw_atom *inner = NULL;
    int found = 0;
    LW_EACH(monomial, *term)
        if (monomial->degree == 1 && monomial->coefficient == 1 && monomial->atoms[0]->kind == kind) {
            inner = monomial->atoms[0];
            found++;
        }
    for (int i = 0; found == 1 && i < 2; i++)
        list_rivals(b, kind, lw_term_add(lw_term_sub(term, inner->term), inner->operands[i]), rivals);
    if (found != 1)
        LW_PUSH(b->arena, *rivals, term);
}

/* An extreme names each operand twice, so a chain of them would double in size at each link. */
static const lw_expr *extreme(const builder *b, lw_op op, const lw_term *const *rivals, size_t count)
{
    if (count == 1)
        return value_of(b, rivals[0]);
    bool is_unsigned = false, may_be_negative = false;
    for (size_t i = 0; i < count; i++) {
        is_unsigned |= i > 0 && type_to_compare(rivals[0], rivals[i]) != &lw_type_long;
        may_be_negative |= rivals[i]->least < 0;
    }
    const lw_type *type = is_unsigned && !may_be_negative ? &lw_type_unsigned_long : &lw_type_long;
    size_t half = (count + 1) / 2;
    const lw_expr *x = extreme(b, op, rivals, half), *y = extreme(b, op, rivals + half, count - half);
    return lw_make_extreme(b->arena, op, lw_make_binary(b->arena, op, widen(b, type, x), widen(b, type, y)),
                           widen(b, &lw_type_long, x), widen(b, &lw_type_long, y));
}

static const lw_expr *ordered(const builder *b, lw_op op, const lw_term *left, const lw_term *right)
{
    const lw_type *type = type_to_compare(left, right);
    return lw_make_binary(b->arena, op, widen(b, type, value_of(b, left)),
                          widen(b, type, value_of(b, right)));
}

static const lw_expr *comparison(const builder *b, lw_op op, const lw_term *gap)
{
    if (op == LW_OP_GE && gap->constant < 0) {
        op = LW_OP_GT;
        gap = lw_term_plus(gap, 1);
    }
    const lw_term *left = positive_part(gap), *right = lw_term_sub(left, gap);
    if (left->count == 0 && (op == LW_OP_GE || op == LW_OP_GT))
        return ordered(b, op == LW_OP_GE ? LW_OP_LE : LW_OP_LT, right, left);
    return ordered(b, op, left, right);
}

static const lw_expr *negation(const builder *b, const lw_term *condition)
{
    const lw_atom *zero = lw_term_as(condition, LW_ATOM_ZERO);
    if (zero)
        return comparison(b, LW_OP_NE, zero->operands[0]);
    lw_expr *opposite = lw_make_expr(b->arena, LW_EXPR_UNARY, &lw_type_int, value_of(b, condition), NULL);
    opposite->op = LW_OP_NOT;
    return opposite;
}

static bool compares_reals(const lw_term *term)
{
    const lw_atom *atom = lw_term_as(term, LW_ATOM_APPLY);
    return atom && atom->source->kind == LW_EXPR_BINARY && atom->source->op >= LW_OP_LT &&
           atom->source->op <= LW_OP_NE;
}

static const lw_expr *atom_value(const builder *b, const lw_atom *atom)
{
    lw_arena *arena = b->arena;
    const lw_term *x = atom->operands[0], *y = atom->operands[1];
    switch (atom->kind) {
    case LW_ATOM_VAR:
        return lw_make_load(arena, lw_make_place(arena, atom->key));
    case LW_ATOM_COUNTER:
        return lw_make_load(arena, lw_make_place(arena, b->counter));
    case LW_ATOM_ADDRESS: {
        const lw_expr *place = lw_make_place(arena, atom->key);
        if (place->type->kind == LW_TYPE_ARRAY)
            return decay(b, place);
        return lw_make_expr(arena, LW_EXPR_ADDRESS, lw_pointer_to(arena, place->type), place, NULL);
    }
    case LW_ATOM_LOAD:
        return lw_make_load(arena, place_at(b, x, atom->type));
    case LW_ATOM_DIV:
    case LW_ATOM_MOD:
        return lw_make_binary(arena, atom->kind == LW_ATOM_DIV ? LW_OP_DIV : LW_OP_MOD,
                              widen(b, atom->type, value_of(b, x)), widen(b, atom->type, value_of(b, y)));
    case LW_ATOM_MIN:
    case LW_ATOM_MAX: {
        lw_term_list rivals = {0};
        list_rivals(b, atom->kind, atom->term, &rivals);
        return extreme(b, atom->kind == LW_ATOM_MIN ? LW_OP_LT : LW_OP_GT, rivals.items, rivals.count);
    }
    case LW_ATOM_SELECT:
        return lw_make_conditional(arena, value_of(b, x), widen(b, atom->type, value_of(b, y)),
                                   widen(b, atom->type, value_of(b, atom->operands[2])));
    case LW_ATOM_WRAP:
        return convert(b, atom->type, value_of(b, x));
    case LW_ATOM_NONNEGATIVE:
        return comparison(b, LW_OP_GE, x);
    case LW_ATOM_ZERO:
        return compares_reals(x) ? negation(b, x) : comparison(b, LW_OP_EQ, x);
    case LW_ATOM_NOT:
        return negation(b, x);
    case LW_ATOM_AND:
    case LW_ATOM_OR:
        return lw_make_binary(arena, atom->kind == LW_ATOM_AND ? LW_OP_AND : LW_OP_OR, value_of(b, x),
                              value_of(b, y));
    default:
        return application(b, atom);
    }
}

static const lw_expr *monomial_value(const builder *b, const lw_monomial *monomial, int64_t coefficient)
{
    const lw_expr *product = coefficient != 1 ? lw_make_long(b->arena, coefficient) : NULL;
    for (int i = 0; i < monomial->degree; i++) {
        const lw_expr *factor = widen(b, &lw_type_long, atom_value(b, monomial->atoms[i]));
        product = product ? lw_make_binary(b->arena, LW_OP_MUL, product, factor) : factor;
    }
    return product ? product : lw_make_long(b->arena, 1);
}

static const lw_expr *append(const builder *b, const lw_expr *total, const lw_monomial *monomial)
{
    int64_t coefficient = monomial->coefficient;
    if (!total)
        return monomial_value(b, monomial, coefficient);
    return lw_make_binary(b->arena, coefficient > 0 ? LW_OP_ADD : LW_OP_SUB, total,
                          monomial_value(b, monomial, llabs(coefficient)));
}

static const lw_expr *value_of(const builder *b, const lw_term *term)
{
    if (lw_term_atom(term))
        return atom_value(b, lw_term_atom(term));
    const lw_atom *base = lw_term_base(term);
    if (base)
        return pointer_value(b, base, lw_term_sub(term, base->term));
    const lw_expr *total = NULL;
    for (int sign = 1; sign >= -1; sign -= 2) {
        LW_EACH(monomial, *term)
            if ((monomial->coefficient > 0) == (sign > 0))
                total = append(b, total, monomial);
        if (sign > 0 ? term->constant > 0 : term->constant < 0)
            total = append(b, total, &(lw_monomial){.coefficient = term->constant});
    }
    return total ? total : lw_make_long(b->arena, 0);
}

const lw_expr *lw_entry_value(lw_arena *arena, const lw_term *term, const lw_type *type,
                              const lw_var *counter)
{
    if (!term || lw_term_find(term, is_out_of_reach, counter))
        return NULL;
    builder b = {arena, counter};
    const lw_expr *value = value_of(&b, term);
    return type == &lw_type_long ? widen(&b, type, value) : convert(&b, type, value);
}

const lw_expr *lw_entry_place(lw_arena *arena, const lw_term *address, const lw_type *type)
{
    return lw_is_computable(address) ? place_at(&(builder){arena, NULL}, address, type) : NULL;
}
