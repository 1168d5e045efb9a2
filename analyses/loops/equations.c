/* From two addresses to linear equations. A flattened subscript multiplies a counter by a size, which is not
 * linear, so it is divided by that size into a row and a column. */
#include "analyses/loops/dependence.h"

#include "analyses/loops/entry.h"
#include "ir/tree.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_SPLITS = 6 };
enum { SHORTEST_ROW = 16 }; /* in elements; a smaller step is that of a struct, or of an unrolled loop */

typedef struct {
    lw_arena *arena;
    const lw_pair *pair;
    lw_reading reading;
    lw_system system;
} builder;

typedef struct {
    const lw_term *moving, *stride;
} dimension;
typedef LW_VEC(dimension) dimensions;

/* Whether a factor of the monomial is the step of a loop whose counter is another. */
static bool is_step(const lw_monomial *monomial, const lw_term *factor)
{
    for (int i = 0; i < monomial->degree; i++) {
        const lw_atom *counter = monomial->atoms[i];
        const lw_level *level = counter->key;
        const lw_term *step = NULL, *start = NULL;
        if (counter->kind == LW_ATOM_COUNTER && level->index_value &&
            lw_term_linear(level->index_value, counter, &step, &start) && step == factor)
            return true;
    }
    return false;
}

static void collect_dimensions(const builder *b, const lw_term *term, dimensions *found)
{
    size_t first = found->count;
    LW_EACH(monomial, *term) {
        dimension part = {lw_term_constant(term->table, 1),
                          lw_term_constant(term->table, monomial->coefficient)};
        for (int i = 0; i < monomial->degree; i++) {
            const lw_term *atom = monomial->atoms[i]->term;
            bool moves = atom->depth > b->pair->relation.shared_depth ||
                         (b->reading == LW_BY_BLOCKS && is_step(monomial, atom));
            const lw_term **factor = moves ? &part.moving : &part.stride;
            *factor = lw_term_mul(*factor, atom);
        }
        size_t at = first;
        while (at < found->count && found->items[at].moving != part.moving)
            at++;
        if (at < found->count)
            found->items[at].stride = lw_term_add(found->items[at].stride, part.stride);
        else if (part.moving->count > 0)
            LW_PUSH(b->arena, *found, part);
    }
}

static bool is_multiple(const lw_term *term, const lw_term *divisor, const lw_term **quotient)
{
    const lw_term *remainder = NULL;
    lw_term_divide(term, divisor, quotient, &remainder);
    return lw_term_is(remainder, 0);
}

/* The stride without its numeric factor, with a positive lead. */
static const lw_term *primitive(const lw_term *stride)
{
    int64_t factor = lw_gcd(lw_term_content(stride), stride->constant);
    const lw_term *quotient = NULL;
    is_multiple(stride, lw_term_constant(stride->table, stride->items[0].coefficient < 0 ? -factor : factor),
                &quotient);
    return quotient;
}

/* The largest multiple of `unit` that divides every stride that is not a number, or null. */
static const lw_term *common_stride(const dimensions *all, const lw_term *unit)
{
    int64_t factor = 0;
    const lw_term *quotient = NULL;
    LW_EACH(each, *all)
        if (each->stride->count > 0) {
            if (!is_multiple(each->stride, unit, &quotient))
                return NULL;
            factor = lw_gcd(factor, lw_gcd(lw_term_content(quotient), quotient->constant));
        }
    return lw_term_times(unit, factor);
}

static bool bounds_a_level(const lw_touch *touch, const lw_atom *atom)
{
    for (const lw_level *level = touch->level; level; level = level->parent)
        if (level->trips && lw_term_mentions(level->trips, atom))
            return true;
    return false;
}

/* The size with its ghost cells: m + 2, if the gap is n * (m + 2) and more. */
static const lw_term *padded(const lw_term *gap, const lw_term *size)
{
    const lw_term *rows = NULL, *rest = NULL;
    lw_term_divide(gap, size, &rows, &rest);
    LW_EACH(monomial, *rest)
        if (rows->count > 0 && lw_term_factors(rest, monomial) == lw_term_factors(rows, &rows->items[0]) &&
            monomial->coefficient % rows->items[0].coefficient == 0)
            return lw_term_plus(size, monomial->coefficient / rows->items[0].coefficient);
    return size;
}

static const lw_term *fixed_part(const lw_term *term)
{
    const lw_term *fixed = term;
    LW_EACH(monomial, *term)
        if (lw_term_factors(term, monomial)->depth > 0)
            fixed = lw_term_sub(fixed, lw_term_times(lw_term_factors(term, monomial), monomial->coefficient));
    return fixed;
}

/* A factor of the gap such as n + 2 * ghosts, in which n is the size; or null. */
static const lw_term *padded_factor(const lw_term *gap, const lw_atom *size)
{
    LW_EACH(monomial, *gap)
        for (int i = 0; monomial->degree == 2 && i < 2; i++) {
            const lw_term *row = NULL, *rest = NULL, *rows = NULL;
            if (monomial->atoms[i] != size)
                continue;
            lw_term_divide(gap, monomial->atoms[!i]->term, &row, &rest);
            if (row->count > 1 && row->depth == 0 && is_multiple(gap, primitive(row), &rows))
                return lw_term_times(primitive(row), lw_gcd(lw_term_content(row), row->constant));
        }
    return NULL;
}

/* Between a[i * n + j] and a[k * n + j] in a loop over j, the stride is the factor that bounds j. */
static const lw_term *invariant_stride(const builder *b, const lw_equation *equation)
{
    const lw_term *gap = lw_term_sub(equation->first, equation->second), *stride = NULL;
    if (b->reading != LW_BY_ROWS || gap->count == 0 || gap->items[0].degree < 2)
        return NULL;
    for (const lw_level *level = b->pair->first->level; level; level = level->parent)
        for (size_t i = 0; level->trips && i < level->trips->count; i++)
            if ((stride = padded_factor(fixed_part(gap), level->trips->items[i].atoms[0])))
                return stride;
    for (int i = 0; i < gap->items[0].degree; i++)
        if (gap->items[0].atoms[i]->depth == 0 && bounds_a_level(b->pair->first, gap->items[0].atoms[i]))
            stride =
                lw_term_times(padded(gap, gap->items[0].atoms[i]->term), llabs(gap->items[0].coefficient));
    return stride;
}

/* A loop that starts on the diagonal moves by n + 1, beside another that moves by a whole row of n. */
static const lw_term *plainest_like(const dimensions *all, const lw_term *stride)
{
    LW_EACH(each, *all)
        if (lw_term_sub(each->stride, stride)->count == 0 &&
            ABS(each->stride->constant) < ABS(stride->constant))
            stride = each->stride;
    return stride;
}

static bool lies_further_out(const builder *b, const dimension *one, const dimension *other)
{
    int inward = one->moving->depth - other->moving->depth;
    return b->reading == LW_INSIDE_OUT ? inward > 0 : inward < 0;
}

static bool are_unrelated(const lw_term *a, const lw_term *b)
{
    return a->count > 0 && a->items[0].degree == b->items[0].degree &&
           lw_term_factors(a, &a->items[0]) != lw_term_factors(b, &b->items[0]);
}

/* The stride that divides all others if there is one, and otherwise that of the outermost loop. */
static const lw_term *choose_stride(builder *b, const lw_equation *equation)
{
    dimensions all = {0};
    collect_dimensions(b, equation->first, &all);
    collect_dimensions(b, equation->second, &all);
    const dimension *outermost = NULL;
    LW_EACH(each, all) {
        if (each->stride->count == 0)
            continue;
        const lw_term *common = common_stride(&all, primitive(each->stride));
        if (common)
            return common;
        int degree = each->stride->items[0].degree;
        if (!outermost || degree > outermost->stride->items[0].degree ||
            (degree == outermost->stride->items[0].degree && lies_further_out(b, each, outermost)))
            outermost = each;
    }
    LW_EACH(each, all)
        b->system.is_guessed |= outermost && are_unrelated(each->stride, outermost->stride);
    if (!outermost)
        return invariant_stride(b, equation);
    const lw_term *stride = plainest_like(&all, outermost->stride);
    return lw_term_times(stride, stride->items[0].coefficient < 0 ? -1 : 1);
}

/* A column counted back from the row's end belongs to that row, not to the next. */
static void divide(const lw_term *offset, const lw_term *stride, const lw_term **row, const lw_term **column)
{
    lw_term_divide(offset, stride, row, column);
    if ((*column)->most <= 0 && (*column)->least < 0) {
        *row = lw_term_plus(*row, -1);
        *column = lw_term_add(*column, stride);
    }
}

static void add_equation(builder *b, lw_equation equation)
{
    const lw_term *stride = b->system.splits.count < MOST_SPLITS ? choose_stride(b, &equation) : NULL;
    if (!stride) {
        LW_PUSH(b->arena, b->system.equations, equation);
        return;
    }
    lw_split split = {.stride = stride, .within = equation};
    lw_equation rows = {0};
    divide(equation.first, stride, &rows.first, &split.within.first);
    divide(equation.second, stride, &rows.second, &split.within.second);
    size_t index = b->system.splits.count;
    LW_PUSH(b->arena, b->system.splits, split);
    split.inner = b->system.equations.count;
    add_equation(b, split.within);
    split.outer = b->system.equations.count;
    add_equation(b, rows);
    b->system.splits.items[index] = split;
}

/* The distances at which two touches overlap, narrowed to those that their strides allow. */
static lw_equation overlap_of(const lw_term *first, int64_t first_size, const lw_term *second,
                              int64_t second_size)
{
    lw_equation equation = {first, second, 1 - MAX(first_size, 1), MAX(second_size, 1) - 1};
    int64_t unit = lw_gcd(lw_term_content(first), lw_term_content(second));
    int64_t gap = first->constant - second->constant;
    if (unit > 0) {
        equation.least += ((gap - equation.least) % unit + unit) % unit;
        equation.most -= ((equation.most - gap) % unit + unit) % unit;
    } else {
        equation.least = MAX(equation.least, gap);
        equation.most = MIN(equation.most, gap);
    }
    return equation;
}

bool lw_never_meet(const lw_touch *a, const lw_touch *b)
{
    lw_equation equation = overlap_of(a->offset, a->type->size, b->offset, b->type->size);
    return equation.least > equation.most;
}

lw_system lw_system_of(lw_arena *arena, const lw_pair *pair, lw_reading reading)
{
    builder b = {.arena = arena, .pair = pair, .reading = reading};
    const lw_touch *first = pair->first, *second = pair->second;
    const lw_term *offset =
        pair->displacement ? lw_term_add(second->offset, pair->displacement) : second->offset;
    add_equation(&b, overlap_of(first->offset, first->type->size, offset, second->type->size));
    for (const lw_atom *x = first->base, *y = second->base; !pair->displacement && x->kind == LW_ATOM_LOAD;
         x = lw_term_base(x->operands[0]), y = lw_term_base(y->operands[0]))
        add_equation(&b, (lw_equation){lw_slot_of(x), lw_slot_of(y), 0, 0});
    return b.system;
}

static const char *gap_text(lw_problem *p, const lw_equation *equation)
{
    const char *first = lw_value_text(p, equation->first, LW_FIRST);
    return lw_format(p->arena, "%s - %s", first, lw_value_text(p, equation->second, LW_SECOND));
}

static const char *equation_text(lw_problem *p, const lw_equation *equation, const char *shift)
{
    return lw_format(p->arena, "%" PRId64 " <= %s%s <= %" PRId64, equation->least, gap_text(p, equation),
                     shift, equation->most);
}

const char *lw_system_text(lw_problem *p, const lw_system *system)
{
    const char *text = "true";
    LW_EACH(equation, system->equations)
        text = lw_format(p->arena, "%s and %s", text, equation_text(p, equation, ""));
    return text;
}

const char *lw_overflow_text(lw_problem *p, const lw_split *split)
{
    const char *gap = gap_text(p, &split->within), *stride = lw_value_text(p, split->stride, LW_FIRST);
    const char *high = lw_format(p->arena, "%s - (%" PRId64 ")", gap, split->within.least);
    const char *low = lw_format(p->arena, "%s - (%" PRId64 ")", gap, split->within.most);
    return lw_format(p->arena,
                     "((0 <= %1$s - %3$s and 0 <= %1$s + %3$s) or (0 >= %2$s - %3$s and 0 >= %2$s + %3$s))",
                     high, low, stride);
}

/* The equation at `outer` is the innermost of those that count strides, so a carry of one lands there. */
const char *lw_spill_text(lw_problem *p, const lw_system *system, const lw_split *split)
{
    if (split->outer != split->inner + 1)
        return "false";
    const char *stride = lw_value_text(p, split->stride, LW_FIRST), *cases[2];
    for (int down = 0; down < 2; down++) {
        cases[down] = "true";
        for (size_t i = 0; i < system->equations.count; i++) {
            const char *shift = "";
            if (i == split->outer)
                shift = down ? " + 1" : " - 1";
            else if (i == split->inner)
                shift = lw_format(p->arena, " %c %s", down ? '-' : '+', stride);
            cases[down] = lw_format(p->arena, "%s and %s", cases[down],
                                    equation_text(p, &system->equations.items[i], shift));
        }
    }
    return lw_format(p->arena, "((%s) or (%s))", cases[0], cases[1]);
}

/* That the term is positive, with a part for each side of a maximum that is taken away. */
static const lw_term *is_positive(const lw_term *term)
{
    LW_EACH(monomial, *term) {
        const lw_atom *atom = monomial->atoms[0];
        if (monomial->degree == 1 && monomial->coefficient == -1 && atom->kind == LW_ATOM_MAX) {
            const lw_term *rest = lw_term_add(term, atom->term), *zero = lw_term_constant(term->table, 0);
            return lw_term_and(lw_term_less(zero, lw_term_sub(rest, atom->operands[0])),
                               lw_term_less(zero, lw_term_sub(rest, atom->operands[1])));
        }
    }
    return lw_term_less(lw_term_constant(term->table, 0), term);
}

static const lw_term *reach(const lw_pair *pair, const lw_term *high, const lw_touch *high_touch,
                            const lw_term *low, const lw_touch *low_touch)
{
    int depth = pair->relation.shared_depth;
    high = lw_term_bound(high, true, depth, high_touch->level);
    low = lw_term_bound(low, false, depth, low_touch->level);
    return high && low ? lw_term_sub(high, low) : NULL;
}

const lw_term *lw_gap_guard(const lw_pair *pair, const lw_equation *equation)
{
    const lw_term *up = reach(pair, equation->first, pair->first, equation->second, pair->second);
    const lw_term *down = reach(pair, equation->second, pair->second, equation->first, pair->first);
    up = up ? lw_term_bound(up, true, 0, pair->first->level) : NULL;
    down = down ? lw_term_bound(down, true, 0, pair->first->level) : NULL;
    if (!up || !lw_is_computable(up) || !lw_is_computable(down))
        return NULL;
    return lw_term_or(lw_term_less(up, lw_term_constant(up->table, equation->least)),
                      lw_term_less(down, lw_term_constant(up->table, -equation->most)));
}

const lw_term *lw_split_width(const lw_pair *pair, const lw_split *split)
{
    const lw_equation *within = &split->within;
    const lw_term *up = reach(pair, within->first, pair->first, within->second, pair->second);
    const lw_term *down = reach(pair, within->second, pair->second, within->first, pair->first);
    if (!up || !down)
        return NULL;
    return lw_term_max(lw_term_plus(up, -within->least), lw_term_plus(down, within->most));
}

const lw_term *lw_window_guard(const lw_pair *pair, const lw_equation *equation)
{
    const lw_level *level = pair->relation.first;
    const lw_term *step = NULL, *other_step = NULL;
    lw_split split = {.within = *equation};
    if (!level || level != pair->relation.second ||
        !lw_term_linear(equation->first, lw_term_atom(level->counter), &step, &split.within.first) ||
        !lw_term_linear(equation->second, lw_term_atom(level->counter), &other_step, &split.within.second) ||
        step != other_step || step->count > 0 || ABS(step->constant) < SHORTEST_ROW * pair->first->type->size)
        return NULL;
    const lw_term *width = lw_split_width(pair, &split);
    width = width ? lw_term_bound(width, true, 0, pair->first->level) : NULL;
    return lw_is_computable(width) ? is_positive(lw_term_plus(lw_term_times(width, -1), ABS(step->constant)))
                                   : NULL;
}

/* The width if the strides within the split are not negative, which is added to `given`. Each
 * stands in as max(stride, 0), whose sign the bounds can see. */
static const lw_term *width_in_positive_strides(const lw_pair *pair, const lw_system *system,
                                                const lw_split *split, const lw_term **given)
{
    lw_split signed_split = *split;
    const lw_term *zero = lw_term_constant(split->stride->table, 0), *strides[MOST_SPLITS];
    size_t count = 0;
    for (const lw_split *inner = split + 1; inner < system->splits.items + system->splits.count; inner++) {
        const lw_term *unit = primitive(inner->stride);
        if (inner->inner >= split->outer || !lw_term_atom(unit) || unit->least >= 0 ||
            !lw_is_computable(unit))
            continue;
        strides[count++] = unit;
        signed_split.within.first =
            lw_term_substitute(signed_split.within.first, unit, lw_term_max(unit, zero));
        signed_split.within.second =
            lw_term_substitute(signed_split.within.second, unit, lw_term_max(unit, zero));
        *given = lw_term_and(*given, lw_term_at_least(unit, zero));
    }
    const lw_term *width = lw_split_width(pair, &signed_split);
    for (size_t i = 0; width && i < count; i++)
        width = lw_term_substitute(width, lw_term_max(strides[i], zero), strides[i]);
    return width;
}

const lw_term *lw_split_guard(const lw_pair *pair, const lw_system *system, const lw_split *split)
{
    const lw_term *given = lw_term_constant(split->stride->table, 1);
    const lw_term *width = system->is_guessed ? width_in_positive_strides(pair, system, split, &given)
                                              : lw_split_width(pair, split);
    if (!width)
        return NULL;
    const lw_term *unit = primitive(split->stride), *zero = lw_term_constant(unit->table, 0);
    if (width->most < (double)lw_gcd(lw_term_content(split->stride), split->stride->constant) &&
        lw_is_computable(unit))
        return lw_term_and(given, lw_term_not(lw_term_equal(unit, zero)));
    const lw_term *margin = lw_term_bound(lw_term_sub(split->stride, width), false, 0, pair->first->level);
    return lw_is_computable(margin) ? lw_term_and(given, is_positive(margin)) : NULL;
}
