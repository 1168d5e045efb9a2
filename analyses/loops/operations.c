/* The operations on terms that are not polynomial: division, choice, conversion and logic. */
#include "analyses/loops/terms.h"

#include "ir/tree.h"

#include <math.h>
#include <stdlib.h>

const lw_type lw_type_condition = {.kind = LW_TYPE_BOOL, .name = "_Bool", .size = 1, .align = 1};

static const lw_term *make(lw_atom_kind kind, const lw_type *type, const lw_term *a, const lw_term *b)
{
    return lw_term_of(a->table, (lw_atom){.kind = kind, .type = type, .operands = {a, b}});
}

static const lw_term *truth_value(const lw_term *like, bool value)
{
    return lw_term_constant(like->table, value);
}

/* A 64-bit type counts as unbounded, since a double could not tell its limits from their neighbours. */
void lw_type_range(const lw_type *type, double *least, double *most)
{
    *least = -INFINITY;
    *most = INFINITY;
    if (!lw_is_integer(type))
        return;
    double values = type->size < 8 ? ldexp(1, 8 * (int)type->size) : INFINITY;
    if (type->kind == LW_TYPE_BOOL)
        values = 2;
    bool is_signed = type->kind == LW_TYPE_INT && type->is_signed;
    *least = is_signed ? -values / 2 : 0;
    *most = (is_signed ? values / 2 : values) - 1;
}

/* Division is exact on mathematical values, so its type matters only where a long could not hold them. */
static const lw_type *division_type(const lw_type *type)
{
    return type->size == 8 && !type->is_signed ? &lw_type_unsigned_long : &lw_type_long;
}

static bool divides(const lw_term *divisor, const lw_term *term, const lw_term **quotient)
{
    const lw_term *remainder = NULL;
    lw_term_divide(term, divisor, quotient, &remainder);
    return divisor->count == 0 && divisor->constant != 0 && lw_term_is(remainder, 0);
}

const lw_term *lw_term_div(const lw_term *a, const lw_term *b, const lw_type *type)
{
    const lw_term *quotient = NULL;
    if (lw_term_is(a, 0))
        return a;
    if (divides(b, a, &quotient) || (a->count == 0 && b->count == 0 && b->constant != 0))
        return quotient;
    return make(LW_ATOM_DIV, division_type(type), a, b);
}

const lw_term *lw_term_mod(const lw_term *a, const lw_term *b, const lw_type *type)
{
    const lw_term *quotient = NULL;
    if (divides(b, a, &quotient) || (a->count == 0 && b->count == 0 && b->constant != 0))
        return lw_term_sub(a, lw_term_mul(quotient, b));
    return make(LW_ATOM_MOD, division_type(type), a, b);
}

/* The monomials that two terms share, coefficients and all. */
static const lw_term *common_part(const lw_term *a, const lw_term *b)
{
    const lw_term *common = lw_term_constant(a->table, 0);
    LW_EACH(x, *a)
        LW_EACH(y, *b)
            if (x->coefficient == y->coefficient && x->atoms[0] == y->atoms[0] &&
                lw_term_factors(a, x) == lw_term_factors(b, y))
                common = lw_term_add(common, lw_term_times(lw_term_factors(a, x), x->coefficient));
    return common;
}

static const lw_term *extreme(lw_atom_kind kind, const lw_term *a, const lw_term *b)
{
    const lw_term *gap = lw_term_sub(a, b);
    if (gap->least >= 0 || gap->most <= 0)
        return (gap->least >= 0) == (kind == LW_ATOM_MAX) ? a : b;
    const lw_atom *inner = lw_term_as(a, kind);
    if (inner && (inner->operands[0] == b || inner->operands[1] == b))
        return a;
    const lw_term *common = common_part(a, b);
    return lw_term_add(common, make(kind, &lw_type_long, lw_term_sub(a, common), lw_term_sub(b, common)));
}

const lw_term *lw_term_min(const lw_term *a, const lw_term *b)
{
    return extreme(LW_ATOM_MIN, a, b);
}

const lw_term *lw_term_max(const lw_term *a, const lw_term *b)
{
    return extreme(LW_ATOM_MAX, a, b);
}

static bool is_huge(const lw_atom *atom, G_GNUC_UNUSED const void *data)
{
    return atom->kind == LW_ATOM_WRAP && atom->type->size == 8 && !atom->type->is_signed;
}

bool lw_term_may_be_huge(const lw_term *term)
{
    return lw_term_find(term, is_huge, NULL);
}

const lw_term *lw_term_select(const lw_term *test, const lw_term *yes, const lw_term *no, const lw_type *type)
{
    if (test->count == 0 || yes == no)
        return lw_term_is(test, 0) ? no : yes;
    bool is_number = lw_is_integer(type);
    if (is_number || type->kind == LW_TYPE_POINTER) {
        if (lw_term_is(yes, 1) && lw_term_is(no, 0))
            return test;
        if (lw_term_is(yes, 0) && lw_term_is(no, 1))
            return lw_term_not(test);
        if (is_number && !lw_term_may_be_huge(test)) {
            if (test == lw_term_at_least(yes, no) || test == lw_term_less(no, yes))
                return lw_term_max(yes, no);
            if (test == lw_term_at_least(no, yes) || test == lw_term_less(yes, no))
                return lw_term_min(yes, no);
        }
        const lw_term *common = common_part(yes, no);
        if (is_number || lw_term_base(common))
            type = &lw_type_long;
        if (!lw_term_is(common, 0))
            return lw_term_add(common,
                               lw_term_select(test, lw_term_sub(yes, common), lw_term_sub(no, common), type));
    }
    return lw_term_of(test->table,
                      (lw_atom){.kind = LW_ATOM_SELECT, .type = type, .operands = {test, yes, no}});
}

static bool is_conversion(const lw_atom *atom)
{
    return atom->kind == LW_ATOM_WRAP && !lw_term_base(atom->operands[0]);
}

const lw_term *lw_term_unwrap(const lw_term *term, int64_t size, int depth)
{
    if (term->depth <= depth)
        return term;
    const lw_term *total = lw_term_constant(term->table, term->constant);
    LW_EACH(monomial, *term) {
        const lw_term *part = lw_term_constant(term->table, monomial->coefficient);
        for (int i = 0; i < monomial->degree; i++) {
            const lw_atom *atom = monomial->atoms[i];
            bool drop = is_conversion(atom) && atom->type->size >= size && atom->depth > depth;
            part = lw_term_mul(part, drop ? lw_term_unwrap(atom->operands[0], size, depth) : atom->term);
        }
        total = lw_term_add(total, part);
    }
    return total;
}

/* Sums of sizes and indices do not reach 2^63; the arithmetic of a hash, with its large factors, does. */
static bool is_modest(const lw_term *term)
{
    const int64_t limit = INT64_C(1) << 24;
    LW_EACH(monomial, *term)
        if (llabs(monomial->coefficient) > limit)
            return false;
    return term->count == 0 || llabs(term->constant) <= limit * limit;
}

static bool fits(const lw_term *term, const lw_type *type)
{
    double least = 0, most = 0;
    lw_type_range(type, &least, &most);
    if (type->size == 8 && (!is_modest(term) || lw_term_may_be_huge(term)))
        return false;
    const lw_term *low = term->least >= least ? term : lw_term_bound(term, false, 0, NULL);
    const lw_term *high = term->most <= most ? term : lw_term_bound(term, true, 0, NULL);
    return low && high && low->least >= least && high->most <= most;
}

static int64_t wrap_constant(int64_t value, const lw_type *type)
{
    uint64_t modulus = UINT64_C(1) << (8 * type->size), bits = (uint64_t)value & (modulus - 1);
    return (int64_t)(type->is_signed && bits >= modulus / 2 ? bits - modulus : bits);
}

const lw_term *lw_term_wrap(const lw_term *term, const lw_type *type)
{
    if (term->count == 0 && type->size < 8)
        return lw_term_constant(term->table, wrap_constant(term->constant, type));
    const lw_atom *atom = lw_term_as(term, LW_ATOM_WRAP);
    if ((atom && lw_same_type(atom->type, type)) || fits(term, type))
        return term;
    const lw_term *plain = lw_term_unwrap(term, type->size, 0);
    return plain != term && fits(plain, type) ? plain : make(LW_ATOM_WRAP, type, plain, NULL);
}

const lw_term *lw_term_as_integer(const lw_term *address)
{
    const lw_atom *base = lw_term_base(address);
    if (!base)
        return address;
    return lw_term_add(lw_term_sub(address, base->term), make(LW_ATOM_WRAP, &lw_type_long, base->term, NULL));
}

static int64_t floor_divide(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

const lw_term *lw_term_at_least(const lw_term *a, const lw_term *b)
{
    const lw_term *gap = lw_term_sub(a, b), *scaled = NULL;
    if (gap->least >= 0 || gap->most < 0)
        return truth_value(a, gap->least >= 0);
    int64_t content = lw_term_content(gap);
    divides(lw_term_constant(a->table, content), lw_term_plus(gap, -gap->constant), &scaled);
    return make(LW_ATOM_NONNEGATIVE, &lw_type_condition,
                lw_term_plus(scaled, floor_divide(gap->constant, content)), NULL);
}

const lw_term *lw_term_less(const lw_term *a, const lw_term *b)
{
    return lw_term_at_least(b, lw_term_plus(a, 1));
}

static bool is_condition(const lw_term *term)
{
    return lw_term_atom(term) && lw_term_atom(term)->type->kind == LW_TYPE_BOOL;
}

const lw_term *lw_term_equal(const lw_term *a, const lw_term *b)
{
    const lw_term *gap = lw_term_sub(a, b);
    if (gap->count == 0 || gap->least > 0 || gap->most < 0)
        return truth_value(a, lw_term_is(gap, 0));
    if (gap->items[0].coefficient < 0)
        gap = lw_term_times(gap, -1);
    return is_condition(gap) ? lw_term_not(gap) : make(LW_ATOM_ZERO, &lw_type_condition, gap, NULL);
}

const lw_term *lw_term_truth(const lw_term *term)
{
    return lw_term_not(lw_term_equal(lw_term_as_integer(term), truth_value(term, false)));
}

const lw_term *lw_term_not(const lw_term *a)
{
    const lw_atom *atom = lw_term_atom(a);
    if (!atom)
        return truth_value(a, a->constant == 0);
    if (atom->kind == LW_ATOM_NOT)
        return atom->operands[0];
    if (atom->kind == LW_ATOM_NONNEGATIVE)
        return lw_term_less(atom->operands[0], truth_value(a, false));
    return make(LW_ATOM_NOT, &lw_type_condition, a, NULL);
}

static const lw_term *connect(lw_atom_kind kind, const lw_term *a, const lw_term *b)
{
    bool decisive = kind == LW_ATOM_OR;
    if (a == b || lw_term_is(a, decisive) || lw_term_is(b, !decisive))
        return a;
    if (lw_term_is(b, decisive) || lw_term_is(a, !decisive))
        return b;
    if (a == lw_term_not(b))
        return truth_value(a, decisive);
    return make(kind, &lw_type_condition, a, b);
}

const lw_term *lw_term_and(const lw_term *a, const lw_term *b)
{
    return connect(LW_ATOM_AND, a, b);
}

/* Paths that split and join again leave `c && x || c && y` and `!c || c && x`, which shrink here. */
const lw_term *lw_term_or(const lw_term *a, const lw_term *b)
{
    const lw_atom *left = lw_term_as(a, LW_ATOM_AND), *right = lw_term_as(b, LW_ATOM_AND);
    if (left && right && left->operands[0] == right->operands[0])
        return lw_term_and(left->operands[0], lw_term_or(left->operands[1], right->operands[1]));
    if (left && left->operands[0] == lw_term_not(b))
        return lw_term_or(b, left->operands[1]);
    if (right && right->operands[0] == lw_term_not(a))
        return lw_term_or(a, right->operands[1]);
    return connect(LW_ATOM_OR, a, b);
}

static const lw_term *rebuild(const lw_atom *atom, const lw_term *a, const lw_term *b, const lw_term *c)
{
    switch (atom->kind) {
    case LW_ATOM_DIV:
        return lw_term_div(a, b, atom->type);
    case LW_ATOM_MOD:
        return lw_term_mod(a, b, atom->type);
    case LW_ATOM_MIN:
    case LW_ATOM_MAX:
        return extreme(atom->kind, a, b);
    case LW_ATOM_SELECT:
        return lw_term_select(lw_term_truth(a), b, c, atom->type);
    case LW_ATOM_WRAP:
        return is_conversion(atom) ? lw_term_wrap(a, atom->type) : lw_term_as_integer(a);
    case LW_ATOM_NONNEGATIVE:
        return lw_term_at_least(a, truth_value(a, false));
    case LW_ATOM_ZERO:
    case LW_ATOM_NOT:
        return lw_term_equal(a, truth_value(a, false));
    case LW_ATOM_AND:
        return lw_term_and(lw_term_truth(a), lw_term_truth(b));
    case LW_ATOM_OR:
        return lw_term_or(lw_term_truth(a), lw_term_truth(b));
    default:
        return lw_term_of(a->table, (lw_atom){.kind = atom->kind,
                                              .type = atom->type,
                                              .key = atom->key,
                                              .operands = {a, b, c},
                                              .depth = atom->kind == LW_ATOM_UNKNOWN ? atom->depth : 0,
                                              .source = atom->source});
    }
}

static const lw_term *rewrite_atom(const lw_atom *atom,
                                   const lw_term *(*replace)(const lw_atom *atom, void *data), void *data)
{
    const lw_term *replacement = replace(atom, data), *operands[LW_MAX_OPERANDS] = {0};
    if (replacement)
        return replacement;
    bool changed = false;
    for (int i = 0; i < LW_MAX_OPERANDS && atom->operands[i]; i++) {
        operands[i] = lw_term_rewrite(atom->operands[i], replace, data);
        changed |= operands[i] != atom->operands[i];
    }
    return changed ? rebuild(atom, operands[0], operands[1], operands[2]) : atom->term;
}

const lw_term *lw_term_rewrite(const lw_term *term,
                               const lw_term *(*replace)(const lw_atom *atom, void *data), void *data)
{
    const lw_term *values[LW_MOST_MONOMIALS][LW_MAX_DEGREE];
    bool changed = false;
    for (size_t m = 0; m < term->count; m++)
        for (int i = 0; i < term->items[m].degree; i++) {
            values[m][i] = rewrite_atom(term->items[m].atoms[i], replace, data);
            changed |= values[m][i] != term->items[m].atoms[i]->term;
        }
    const lw_term *total = changed ? lw_term_constant(term->table, term->constant) : term;
    for (size_t m = 0; changed && m < term->count; m++) {
        const lw_term *part = lw_term_constant(term->table, term->items[m].coefficient);
        for (int i = 0; i < term->items[m].degree; i++)
            part = lw_term_mul(part, values[m][i]);
        total = lw_term_add(total, part);
    }
    return total;
}

static const lw_term *replace_one(const lw_atom *atom, void *data)
{
    const lw_term **pair = data;
    return atom->term == pair[0] ? pair[1] : NULL;
}

const lw_term *lw_term_substitute(const lw_term *term, const lw_term *atom, const lw_term *value)
{
    const lw_term *pair[] = {atom, value};
    return lw_term_rewrite(term, replace_one, pair);
}
