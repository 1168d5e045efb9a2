#include "analyses/pairs/reach.h"

#include "ir/tree.h"

lw_exprs lw_with_formula(lw_arena *arena, lw_exprs list, const lw_expr *formula)
{
    lw_exprs longer = {0};
    LW_EACH(known, list) {
        if (lw_same_expr(*known, formula))
            return list;
        LW_PUSH(arena, longer, *known);
    }
    LW_PUSH(arena, longer, formula);
    return longer;
}

static lw_exprs joined(lw_arena *arena, lw_exprs list, const lw_exprs *more)
{
    LW_EACH(formula, *more)
        list = lw_with_formula(arena, list, *formula);
    return list;
}

static lw_reach with_terms_of_both(lw_arena *arena, const lw_reach *a, const lw_reach *b)
{
    return (lw_reach){.limits = joined(arena, a->limits, &b->limits),
                      .squared_limits = joined(arena, a->squared_limits, &b->squared_limits),
                      .sizes = joined(arena, a->sizes, &b->sizes),
                      .own_factors = joined(arena, a->own_factors, &b->own_factors),
                      .other_factors = joined(arena, a->other_factors, &b->other_factors),
                      .own_radii = joined(arena, a->own_radii, &b->own_radii),
                      .other_radii = joined(arena, a->other_radii, &b->other_radii),
                      .is_single = a->is_single || b->is_single};
}

static const lw_coordinate *find(const lw_reach *reach, const lw_coordinate *wanted)
{
    for (const lw_coordinate *each = reach->coordinates; each < reach->coordinates + reach->rank; each++)
        if (lw_same_expr(each->own, wanted->own) && lw_same_expr(each->other, wanted->other))
            return each;
    return NULL;
}

static const lw_expr *squared(lw_arena *arena, const lw_expr *formula)
{
    formula = lw_make_cast(arena, &lw_type_double, formula);
    return lw_make_binary(arena, LW_OP_MUL, formula, formula);
}

void lw_need_finite(lw_arena *arena, lw_reach *reach, const lw_expr *fixed)
{
    reach->sizes = lw_with_formula(arena, reach->sizes, squared(arena, fixed));
}

/* A NaN along a coordinate that the search leaves out would still get a distant pair past `if (r2 > limit)`.
 */
static void watch_those_left_out(lw_arena *arena, lw_reach *kept, const lw_reach *from)
{
    for (const lw_coordinate *each = from->coordinates; each < from->coordinates + from->rank; each++) {
        const lw_coordinate *twin = find(kept, each);
        if (!twin) {
            kept->own_factors = lw_with_formula(arena, kept->own_factors, each->own);
            kept->other_factors = lw_with_formula(arena, kept->other_factors, each->other);
        }
        if (each->period && !(twin && twin->period && lw_same_expr(twin->period, each->period))) {
            const lw_expr *square = squared(arena, each->period);
            lw_need_finite(arena, kept, lw_make_binary(arena, LW_OP_DIV, square, square));
        }
    }
}

lw_reach lw_reach_of_first(lw_arena *arena, const lw_reach *a, const lw_reach *b)
{
    lw_reach first = with_terms_of_both(arena, a, b);
    for (; first.rank < a->rank; first.rank++)
        first.coordinates[first.rank] = a->coordinates[first.rank];
    watch_those_left_out(arena, &first, b);
    return first;
}

lw_reach lw_reach_of_both(lw_arena *arena, const lw_reach *a, const lw_reach *b)
{
    lw_reach both = *a;
    for (size_t i = 0; i < b->rank && both.rank < LW_MOST_COORDINATES; i++)
        if (!find(&both, &b->coordinates[i]))
            both.coordinates[both.rank++] = b->coordinates[i];
    return lw_reach_of_first(arena, &both, b);
}

/* No image is nearer than the nearest, so a period takes in open space. */
lw_reach lw_reach_of_either(lw_arena *arena, const lw_reach *a, const lw_reach *b)
{
    lw_reach either = with_terms_of_both(arena, a, b);
    for (const lw_coordinate *each = a->coordinates; each < a->coordinates + a->rank; each++) {
        const lw_coordinate *twin = find(b, each);
        if (twin && (!each->period || !twin->period || lw_same_expr(each->period, twin->period)))
            either.coordinates[either.rank++] = each->period ? *each : *twin;
    }
    watch_those_left_out(arena, &either, a);
    watch_those_left_out(arena, &either, b);
    return either;
}
