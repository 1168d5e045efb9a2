/* Tidying the subscripts of written arrays, so that the dependence test can read them. */
#include "analyses/loops/entry.h"
#include "analyses/loops/judge.h"
#include "analyses/loops/reasons.h"

#include "ir/print.h"
#include "ir/tree.h"

#include <math.h>

static const lw_atom *varying_atom(const lw_term *term, lw_atom_kind kind, size_t skip)
{
    LW_EACH(monomial, *term)
        for (int i = 0; i < monomial->degree; i++)
            if (monomial->atoms[i]->kind == kind && monomial->atoms[i]->depth > 0 && skip-- == 0)
                return monomial->atoms[i];
    return NULL;
}

/* i % n is i - i / n * n, and i / m / n is i / (m * n). */
static const lw_term *in_quotients(const lw_atom *atom, void *data)
{
    if (atom->depth == 0 || (atom->kind != LW_ATOM_DIV && atom->kind != LW_ATOM_MOD))
        return atom->term;
    const lw_term *a = lw_term_rewrite(atom->operands[0], in_quotients, data), *b = atom->operands[1];
    const lw_atom *inner = lw_term_as(a, LW_ATOM_DIV);
    const lw_term *quotient =
        inner ? lw_term_div(inner->operands[0], lw_term_mul(inner->operands[1], b), atom->type)
              : lw_term_div(a, b, atom->type);
    return atom->kind == LW_ATOM_DIV ? quotient : lw_term_sub(a, lw_term_mul(b, quotient));
}

/* `i / n * n + i % n` is i. */
static void rejoin_divisions(lw_touch *touch)
{
    const lw_term *whole = lw_term_rewrite(touch->offset, in_quotients, NULL);
    if (!varying_atom(whole, LW_ATOM_DIV, 0) && whole->from_data == touch->offset->from_data)
        touch->offset = whole;
    const lw_atom *remainder = NULL;
    for (size_t skip = 0; (remainder = varying_atom(touch->offset, LW_ATOM_MOD, skip));) {
        const lw_term *a = remainder->operands[0], *b = remainder->operands[1];
        const lw_term *quotient = lw_term_div(a, b, remainder->type);
        const lw_term *joined =
            lw_term_substitute(touch->offset, remainder->term, lw_term_sub(a, lw_term_mul(b, quotient)));
        if (joined->size < touch->offset->size &&
            (b->count == 0 || !lw_term_mentions(joined, lw_term_atom(quotient))))
            touch->offset = joined;
        else
            skip++;
    }
}

/* The invariant condition under which `margin` is never negative at the touch; null if there is none. */
static const lw_term *keeps_margin(const lw_nest *nest, const lw_touch *touch, const lw_term *margin)
{
    const lw_term *zero = lw_term_constant(nest->terms, 0);
    if (lw_is_certain(nest->facts->solver, nest->context, touch->level, touch->path,
                      lw_term_at_least(margin, zero)))
        return lw_term_constant(nest->terms, 1);
    const lw_term *least = lw_term_bound(margin, false, 0, touch->level);
    return lw_is_computable(least) && least->most >= 0 ? lw_term_at_least(least, zero) : NULL;
}

void lw_drop_conversions(lw_nest *nest, lw_touch *touch, lw_needs *needs)
{
    const lw_atom *wrap = NULL;
    for (size_t skip = 0; (wrap = varying_atom(touch->offset, LW_ATOM_WRAP, skip));) {
        double least = 0, most = 0;
        lw_type_range(wrap->type, &least, &most);
        const lw_term *value = wrap->operands[0], *above = NULL, *below = NULL;
        if (wrap->type->size == 2 || wrap->type->size == 4) {
            above = keeps_margin(nest, touch, lw_term_plus(value, -(int64_t)least));
            below = keeps_margin(nest, touch, lw_term_plus(lw_term_times(value, -1), (int64_t)most));
        }
        if (!above || !below) {
            skip++;
            continue;
        }
        touch->offset = lw_term_substitute(touch->offset, wrap->term, value);
        LW_PUSH(nest->arena, *needs,
                (lw_need){.reason = LW_REASON_INDEX_WRAPS,
                          .condition = lw_term_and(above, below),
                          .text = lw_format(nest->arena, "the subscript of %s does not wrap round",
                                            lw_expr_text(nest->arena, touch->place)),
                          .cause = touch->place});
    }
}

/* A pointer that an inner loop walks moves by max(n, 0) in each outer iteration. Within that loop, this is n.
 */
static const lw_term *without_idle_loops(const lw_atom *atom, void *data)
{
    const lw_touch *touch = data;
    if (atom->kind != LW_ATOM_MAX || atom->depth > 0)
        return NULL;
    for (int i = 0; i < 2; i++)
        if (lw_term_is_nonnegative(lw_term_sub(atom->operands[i], atom->operands[!i]), touch->level))
            return atom->operands[i];
    return NULL;
}

void lw_tidy_subscripts(lw_nest *nest)
{
    LW_EACH(touch, nest->touches)
        if ((*touch)->memory->array.is_written && !(*touch)->is_private) {
            (*touch)->offset = lw_term_rewrite((*touch)->offset, without_idle_loops, *touch);
            lw_drop_conversions(nest, *touch, &nest->assumptions);
            rejoin_divisions(*touch);
        }
}
