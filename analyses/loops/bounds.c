/* Symbolic bounds: each varying atom in turn, the deepest first, gives way to one of its own limits. */
#include "analyses/loops/terms.h"

#include "ir/tree.h"

#include <math.h>

enum { MOST_STEPS = 200 };

typedef struct {
    int depth;
    const lw_level *level;
    int steps;
} search;

static const lw_term *bound(search *s, const lw_term *term, bool upper);

static const lw_term *resolve_atom(const lw_atom *atom, G_GNUC_UNUSED void *data)
{
    const lw_term *known = atom->definition ? lw_term_resolve(atom->definition) : NULL;
    return known && known->count == 0 ? lw_term_constant(atom->term->table, known->constant) : NULL;
}

const lw_term *lw_term_resolve(const lw_term *term)
{
    return term->count ? lw_term_rewrite(term, resolve_atom, NULL) : term;
}

/* Code inside a loop runs only if that loop makes a trip, which says something of the sizes. */
static double least_within(const lw_term *term, const lw_level *level)
{
    double least = fmax(term->least, lw_term_resolve(term)->least);
    for (; level; level = level->parent)
        if (level->trips)
            least = fmax(least, 1 + lw_term_sub(term, level->trips)->least);
    return least;
}

bool lw_term_is_nonnegative(const lw_term *term, const lw_level *level)
{
    if (term->least >= 0 || term->most < 0)
        return term->least >= 0;
    double total = (double)term->constant;
    LW_EACH(monomial, *term) {
        double part = monomial->coefficient < 0 ? -INFINITY : (double)monomial->coefficient;
        for (int i = 0; i < monomial->degree && part >= 0; i++) {
            double least = least_within(monomial->atoms[i]->term, level);
            part = least < 0 ? -INFINITY : part * least;
        }
        total += part;
    }
    return total >= 0 || least_within(term, level) >= 0;
}

static const lw_term *wider(const lw_term *a, const lw_term *b, bool upper)
{
    if (!a || !b)
        return NULL;
    return upper ? lw_term_max(a, b) : lw_term_min(a, b);
}

static const lw_term *limit_of_remainder(search *s, const lw_atom *atom, bool upper)
{
    const lw_term *dividend = atom->operands[0], *divisor = atom->operands[1];
    const lw_term *low = bound(s, dividend, false);
    if (!upper && (dividend->least >= 0 || (low && lw_term_is_nonnegative(low, s->level))))
        return lw_term_constant(dividend->table, 0);
    if (!lw_term_is_nonnegative(divisor, s->level))
        divisor = lw_term_max(divisor, lw_term_times(divisor, -1));
    const lw_term *end = lw_term_times(lw_term_plus(divisor, -1), upper ? 1 : -1),
                  *zero = lw_term_constant(dividend->table, 0);
    bool sign_is_known_on_entry = !upper && s->depth == 0 && low && end->depth == 0;
    return sign_is_known_on_entry ? lw_term_select(lw_term_at_least(low, zero), zero, end, &lw_type_long)
                                  : end;
}

/* (m * n - 1) / n is m - 1, given that m * n - 1 is not negative. */
static const lw_term *limit_of_quotient(const search *s, const lw_term *dividend, const lw_term *divisor,
                                        bool upper)
{
    const lw_term *whole = NULL, *rest = NULL;
    if (!dividend)
        return NULL;
    lw_term_divide(dividend, divisor, &whole, &rest);
    bool falls_short =
        upper && divisor->count > 0 && lw_term_is(rest, -1) && lw_term_is_nonnegative(dividend, s->level);
    return falls_short ? lw_term_plus(whole, -1) : lw_term_div(dividend, divisor, &lw_type_long);
}

static const lw_term *limit(search *s, const lw_atom *atom, bool upper)
{
    const lw_term *a = atom->operands[0], *b = atom->operands[1];
    const lw_level *level = atom->key;
    lw_terms *table = atom->term->table;
    switch (atom->kind) {
    case LW_ATOM_COUNTER:
        if (!upper)
            return lw_term_constant(table, 0);
        return level->trips ? lw_term_plus(level->trips, -1) : NULL;
    case LW_ATOM_DIV:
        if (b->depth > s->depth)
            return NULL;
        if (!lw_term_is_nonnegative(b, s->level))
            return wider(limit_of_quotient(s, bound(s, a, false), b, false),
                         limit_of_quotient(s, bound(s, a, true), b, false), upper);
        return limit_of_quotient(s, bound(s, a, upper), b, upper);
    case LW_ATOM_MOD:
        return limit_of_remainder(s, atom, upper);

    default:
        if (!lw_is_integer(atom->type) || atom->type->size > 2)
            return NULL;
        return lw_term_constant(table, (int64_t)(upper ? atom->term->most : atom->term->least));
    }
}

/* Among the deepest atoms a counter goes last, because the others may mention it. */
static const lw_atom *deepest_atom(const lw_term *term)
{
    const lw_atom *deepest = NULL;
    LW_EACH(monomial, *term)
        for (int i = 0; i < monomial->degree; i++) {
            const lw_atom *atom = monomial->atoms[i];
            if (atom->depth == term->depth && (!deepest || atom->term->size > deepest->term->size))
                deepest = atom;
        }
    return deepest;
}

static bool is_varying_in(const lw_atom *atom, const void *term)
{
    return atom->depth > 0 && lw_term_mentions(term, atom);
}

static bool is_beyond_counters(const lw_atom *atom, G_GNUC_UNUSED const void *data)
{
    return atom->depth > 0 && atom->kind != LW_ATOM_COUNTER;
}

/* The least value of a sum of counters, if that is a number; else 1. */
static int64_t least_number(const lw_term *term, const lw_level *level)
{
    const lw_term *least = lw_term_bound(term, false, 0, level);
    return least && least->count == 0 ? least->constant : 1;
}

/* What a condition keeps from being negative, and would be at an edge of the loops; or null. */
static const lw_term *margin_of(const lw_term *condition, const lw_level *level)
{
    const lw_atom *atom = lw_term_atom(condition);
    const lw_atom *zero =
        atom && atom->kind == LW_ATOM_NOT ? lw_term_as(atom->operands[0], LW_ATOM_ZERO) : NULL;
    if (!atom || atom->depth == 0 || (!zero && atom->kind != LW_ATOM_NONNEGATIVE))
        return NULL;
    const lw_term *value = (zero ? zero : atom)->operands[0];
    if (lw_term_find(value, is_beyond_counters, NULL))
        return NULL;
    if (!zero)
        return least_number(value, level) < 0 ? value : NULL;
    for (int sign = 1; sign >= -1; sign -= 2)
        if (least_number(lw_term_times(value, sign), level) == 0)
            return lw_term_plus(lw_term_times(value, sign), -1);
    return NULL;
}

/* Takes away as many of the margin as make its counters cancel. */
const lw_term *lw_term_within(const lw_term *term, bool upper, const lw_term *condition,
                              const lw_level *level)
{
    const lw_atom *both = lw_term_as(condition, LW_ATOM_AND), *negated = lw_term_as(condition, LW_ATOM_NOT);
    const lw_atom *neither = negated ? lw_term_as(negated->operands[0], LW_ATOM_OR) : NULL;
    for (int i = 0; (both || neither) && i < 2; i++)
        term =
            lw_term_within(term, upper, both ? both->operands[i] : lw_term_not(neither->operands[i]), level);
    const lw_term *margin = term->depth > 0 ? margin_of(condition, level) : NULL;
    const lw_atom *counter = margin ? deepest_atom(margin) : NULL;
    const lw_term *step = NULL, *slope = NULL, *rest = NULL;
    if (!counter || !lw_term_linear(margin, counter, &step, &rest) || step->count > 0 ||
        ABS(step->constant) != 1 || !lw_term_linear(term, counter, &slope, &rest))
        return term;
    const lw_term *times = lw_term_mul(slope, step), *cut = lw_term_sub(term, lw_term_mul(times, margin));
    bool is_tighter = lw_term_is_nonnegative(lw_term_times(times, upper ? -1 : 1), level) &&
                      !lw_term_find(cut, is_varying_in, margin);
    return is_tighter ? cut : term;
}

static const lw_term *bound_at_limit(search *s, const lw_term *slope, const lw_term *rest,
                                     const lw_term *value, bool upper)
{
    return value ? bound(s, lw_term_add(lw_term_mul(slope, value), rest), upper) : NULL;
}

/* Each alternative is bounded together with the rest of the term, with which it may cancel. Either operand of
 * a minimum is an upper limit of it, so there the tighter of the two will do. */
static const lw_term *bound_choice(search *s, const lw_atom *atom, const lw_term *slope, const lw_term *rest,
                                   bool upper)
{
    const lw_term *const *choices = atom->operands + (atom->kind == LW_ATOM_SELECT);
    const lw_term *arms[2];
    for (int i = 0; i < 2; i++) {
        arms[i] = lw_term_add(lw_term_mul(slope, choices[i]), rest);
        if (atom->kind == LW_ATOM_SELECT && s->depth == 0)
            arms[i] = lw_term_within(arms[i], upper, i ? lw_term_not(atom->operands[0]) : atom->operands[0],
                                     s->level);
    }
    const lw_term *a = bound(s, arms[0], upper), *b = bound(s, arms[1], upper);
    const lw_term *growth = lw_term_times(slope, (atom->kind == LW_ATOM_MIN) == upper ? 1 : -1);
    if (atom->kind == LW_ATOM_SELECT || !lw_term_is_nonnegative(growth, s->level))
        return wider(a, b, upper);
    return a && b ? wider(a, b, !upper) : a ? a : b;
}

/* A loop that steps by k from a varying start makes span / k trips, and span is positive if it runs. Without
 * the quotient, the start cancels. */
static const lw_term *bound_at_last_step(search *s, const lw_atom *atom, const lw_term *slope,
                                         const lw_term *rest, bool upper)
{
    const lw_level *level = atom->kind == LW_ATOM_COUNTER ? atom->key : NULL;
    const lw_atom *trips = level && level->trips ? lw_term_as(level->trips, LW_ATOM_DIV) : NULL;
    if (!trips || trips->term->depth <= s->depth || trips->operands[1]->count > 0 || slope->count > 0)
        return NULL;
    int64_t step = trips->operands[1]->constant;
    if (step <= 0 || slope->constant % step != 0 || (slope->constant > 0) != upper)
        return NULL;
    return bound_at_limit(s, lw_term_constant(slope->table, slope->constant / step), rest,
                          lw_term_plus(trips->operands[0], -step), upper);
}

/* In slope * atom + rest the slope may mention the atom again; its sign is all that matters. */
static const lw_term *bound(search *s, const lw_term *term, bool upper)
{
    if (term->depth <= s->depth)
        return term;
    if (s->steps++ > MOST_STEPS)
        return NULL;
    const lw_atom *atom = deepest_atom(term);
    const lw_term *slope = NULL, *rest = NULL;
    lw_term_divide(term, atom->term, &slope, &rest);
    if (atom->kind == LW_ATOM_MIN || atom->kind == LW_ATOM_MAX || atom->kind == LW_ATOM_SELECT)
        return bound_choice(s, atom, slope, rest, upper);
    const lw_term *stepped = bound_at_last_step(s, atom, slope, rest, upper);
    if (stepped)
        return stepped;
    if (lw_term_is_nonnegative(slope, s->level))
        return bound_at_limit(s, slope, rest, limit(s, atom, upper), upper);
    if (lw_term_is_nonnegative(lw_term_times(slope, -1), s->level))
        return bound_at_limit(s, slope, rest, limit(s, atom, !upper), upper);
    return wider(bound_at_limit(s, slope, rest, limit(s, atom, false), upper),
                 bound_at_limit(s, slope, rest, limit(s, atom, true), upper), upper);
}

const lw_term *lw_term_bound(const lw_term *term, bool upper, int depth, const lw_level *level)
{
    search s = {.depth = depth, .level = level};
    return bound(&s, term, upper);
}

static bool has_varying_trips(const lw_atom *atom, G_GNUC_UNUSED const void *data)
{
    const lw_level *level = atom->key;
    return atom->kind == LW_ATOM_COUNTER && level->trips && level->trips->depth > 0;
}

/* In a triangular nest, the counter that a condition takes away might have cancelled against an inner loop's.
 */
const lw_term *lw_term_bound_as_cut(const lw_term *term, const lw_term *cut, bool upper,
                                    const lw_level *level)
{
    const lw_term *end = lw_term_bound(cut, upper, 0, level);
    const lw_term *other = end && cut != term && lw_term_find(cut, has_varying_trips, NULL)
                               ? lw_term_bound(term, upper, 0, level)
                               : NULL;
    return other ? wider(end, other, !upper) : end;
}
