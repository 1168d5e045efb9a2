/* Touches that lie in different planes of one array, or behind different slots of one table, never meet,
 * whatever their other subscripts are. Time levels are kept so: u[(t + 1) % 3][i][j], or grid[1 - now].v[k].
 */
#include "analyses/loops/dependence.h"

static const lw_term *or_differ(const lw_pair *pair, const lw_term *known, const lw_term *a, const lw_term *b)
{
    bool are_fixed = MAX(a->depth, b->depth) <= pair->relation.shared_depth;
    return are_fixed ? lw_term_or(known, lw_term_not(lw_term_equal(a, b))) : known;
}

const lw_term *lw_planes_differ(const lw_pair *pair)
{
    const lw_term *differ = lw_term_constant(pair->nest->terms, 0);
    for (const lw_atom *x = pair->first->base, *y = pair->second->base;
         !pair->displacement && x->kind == LW_ATOM_LOAD;
         x = lw_term_base(x->operands[0]), y = lw_term_base(y->operands[0]))
        differ = or_differ(pair, differ, lw_slot_of(x), lw_slot_of(y));
    if (lw_are_subscripted_alike(pair))
        for (const lw_subscript *a = pair->first->subscripts, *b = pair->second->subscripts; a;
             a = a->outer, b = b->outer)
            differ = or_differ(pair, differ, a->index, b->index);
    return differ;
}
