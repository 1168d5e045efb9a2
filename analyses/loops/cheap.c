/* Tests of a pair that need no solver. */
#include "analyses/loops/dependence.h"

/* Whether first - second is never from `least` to `most`, in the iterations that count. */
static bool is_unsolvable(const lw_pair *pair, lw_equation equation)
{
    const lw_relation *relation = &pair->relation;
    const lw_term *first = equation.first, *second = equation.second;
    const lw_term *slope = lw_term_constant(first->table, 0), *other_slope = slope;
    if (relation->first &&
        (!lw_term_linear(first, lw_term_atom(relation->first->counter), &slope, &first) ||
         !lw_term_linear(second, lw_term_atom(relation->second->counter), &other_slope, &second)))
        return false;
    const lw_term *gap = lw_term_sub(first, second);
    if (slope != other_slope || slope->count > 0 || gap->count > 0 || first->depth > relation->shared_depth)
        return false;
    int64_t least = equation.least - gap->constant, most = equation.most - gap->constant;
    int64_t step = ABS(slope->constant);
    if (step == 0)
        return least > 0 || most < 0;
    return least > -step && most < step;
}

bool lw_plainly_differ(const lw_pair *pair, const lw_system *system)
{
    LW_EACH(equation, system->equations)
        if (is_unsolvable(pair, *equation))
            return true;
    return false;
}

bool lw_plainly_fits(const lw_pair *pair, const lw_split *split)
{
    const lw_term *width = lw_split_width(pair, split);
    return width && lw_term_sub(split->stride, width)->least > 0;
}

/* `shift` turns an address that starts from the first's base into the same from the second's. */
static bool are_alike(const lw_subscript *a, const lw_subscript *b, const lw_term *shift, int shared_depth)
{
    if (!a || !b || a->stride != b->stride || a->stride->depth > shared_depth)
        return false;
    if (!a->outer || !b->outer)
        return a->outer == b->outer && lw_term_add(a->array, shift) == b->array &&
               a->array->depth <= shared_depth;
    return a->extent && a->extent == b->extent && are_alike(a->outer, b->outer, shift, shared_depth) &&
           lw_term_sub(a->array, a->outer->element) == lw_term_sub(b->array, b->outer->element);
}

bool lw_are_subscripted_alike(const lw_pair *pair)
{
    const lw_term *shift = lw_term_constant(pair->nest->terms, 0);
    if (pair->displacement)
        shift =
            lw_term_sub(lw_term_sub(pair->second->base->term, pair->first->base->term), pair->displacement);
    return are_alike(pair->first->subscripts, pair->second->subscripts, shift, pair->relation.shared_depth);
}

bool lw_subscripts_differ(const lw_pair *pair)
{
    if (!lw_are_subscripted_alike(pair))
        return false;
    for (const lw_subscript *a = pair->first->subscripts, *b = pair->second->subscripts; a;
         a = a->outer, b = b->outer)
        if (is_unsolvable(pair, (lw_equation){a->index, b->index, 0, 0}))
            return true;
    return false;
}
