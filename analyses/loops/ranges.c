/* A test for subscripts that are not linear: the bytes that an iteration touches lie between two limits, and
 * those limits move on, from one iteration to the next, by at least their distance. */
#include "analyses/loops/dependence.h"

#include "ir/tree.h"

enum { MOST_PARITY_ATOMS = 4 };

static const lw_atom *first_atom(const lw_term *term)
{
    return term->count > 0 ? term->items[0].atoms[0] : NULL;
}

/* A polynomial's parity depends only on that of its atoms, so each is tried as 0 and as 1. */
static bool is_even(const lw_term *term, int atoms_left)
{
    if (term->count == 0 || atoms_left == 0)
        return term->count == 0 && term->constant % 2 == 0;
    for (int64_t value = 0; value < 2; value++)
        if (!is_even(lw_term_substitute(term, first_atom(term)->term, lw_term_constant(term->table, value)),
                     atoms_left - 1))
            return false;
    return true;
}

/* Twice the term, with each exact half such as i * (i + 1) / 2 multiplied out. */
static const lw_term *doubled(const lw_term *term)
{
    const lw_term *total = lw_term_constant(term->table, 2 * term->constant);
    LW_EACH(monomial, *term) {
        const lw_term *part = lw_term_times(lw_term_factors(term, monomial), 2);
        const lw_atom *half = lw_term_as(lw_term_factors(term, monomial), LW_ATOM_DIV);
        if (half && lw_term_is(half->operands[1], 2) && is_even(half->operands[0], MOST_PARITY_ATOMS))
            part = half->operands[0];
        total = lw_term_add(total, lw_term_times(part, monomial->coefficient));
    }
    return total;
}

static const lw_term *in_next_iteration(const lw_term *term, const lw_level *level)
{
    return lw_term_substitute(term, level->counter, lw_term_plus(level->counter, 1));
}

/* In an iteration that has a successor. */
static bool is_never_negative(const lw_pair *pair, const lw_term *term)
{
    const lw_level *level = pair->relation.first;
    term = doubled(term);
    lw_path not_last = {lw_term_less(lw_term_plus(level->counter, 1), level->trips), NULL, 1};
    return lw_term_is_nonnegative(term, level) ||
           lw_is_certain(pair->nest->facts->solver, pair->nest->context, level, &not_last,
                         lw_term_at_least(term, lw_term_constant(term->table, 0)));
}

/* A quotient by a positive size grows if its dividend does, though by steps that have no formula. */
static bool never_falls(const lw_pair *pair, const lw_term *term)
{
    const lw_level *level = pair->relation.first;
    if (is_never_negative(pair, lw_term_sub(in_next_iteration(term, level), term)))
        return true;
    LW_EACH(monomial, *term) {
        const lw_term *part = lw_term_factors(term, monomial);
        const lw_atom *quotient = lw_term_as(part, LW_ATOM_DIV);
        if (quotient && part->depth == level->depth && monomial->coefficient > 0 &&
            quotient->operands[1]->depth < level->depth && is_never_negative(pair, quotient->operands[1]))
            return never_falls(pair, quotient->operands[0]) &&
                   never_falls(pair, lw_term_sub(term, lw_term_times(part, monomial->coefficient)));
    }
    return false;
}

/* Whether the term moves one way only, be it up or down, as i * n / 4 does. */
static bool is_monotone(const lw_term *term, const lw_level *level)
{
    const lw_term *slope = NULL, *rest = NULL;
    if (lw_term_linear(term, lw_term_atom(level->counter), &slope, &rest))
        return slope->depth < level->depth && rest->depth < level->depth;
    LW_EACH(monomial, *term) {
        const lw_term *part = lw_term_factors(term, monomial);
        const lw_atom *quotient = lw_term_as(part, LW_ATOM_DIV);
        if (quotient && lw_term_sub(term, lw_term_times(part, monomial->coefficient))->depth < level->depth)
            return quotient->operands[1]->depth < level->depth && is_monotone(quotient->operands[0], level);
    }
    return false;
}

static const lw_term *start_of(const lw_touch *touch, const lw_level *level)
{
    return lw_term_bound(touch->offset, false, level->depth, touch->level);
}

/* Whether all that `earlier` touches lies below all that `later` does in any later iteration. */
static bool stays_below(const lw_pair *pair, const lw_touch *earlier, const lw_touch *later)
{
    const lw_level *level = pair->relation.first;
    const lw_term *end =
        lw_term_bound(lw_term_plus(earlier->offset, earlier->type->size), true, level->depth, earlier->level);
    const lw_term *start = start_of(later, level);
    if (!end || !start || end->from_data || start->from_data ||
        !is_never_negative(pair, lw_term_sub(in_next_iteration(start, level), end)))
        return false;
    /* If one start serves both and it falls, there is no room for a touch between it and the next. */
    return (start == start_of(earlier, level) && is_monotone(start, level)) || never_falls(pair, start);
}

static bool is_curved(const lw_atom *atom, const void *data)
{
    const lw_level *level = data;
    return atom->kind == LW_ATOM_DIV && lw_term_mentions(atom->term, lw_term_atom(level->counter));
}

static bool is_beyond_linear(const lw_touch *touch, const lw_level *level)
{
    const lw_term *slope = NULL, *rest = NULL;
    return !touch->offset->from_data &&
           (lw_term_find(touch->offset, is_curved, level) ||
            !lw_term_linear(touch->offset, lw_term_atom(level->counter), &slope, &rest));
}

bool lw_ranges_differ(const lw_pair *pair)
{
    const lw_level *level = pair->relation.first;
    const lw_touch *a = pair->first, *b = pair->second;
    return level && level == pair->relation.second && level->trips &&
           level->depth == pair->relation.shared_depth + 1 && !pair->displacement && a->base == b->base &&
           a->base->depth == 0 && a->type->size > 0 && b->type->size > 0 && is_beyond_linear(a, level) &&
           stays_below(pair, a, b) && (a == b || stays_below(pair, b, a));
}
