#include "analyses/pairs/sums.h"

#include "analyses/pairs/follower.h"
#include "ir/tree.h"

enum { MOST_PLACES = 4 };

static bool is_among(const lw_exprs *list, const lw_expr *wanted)
{
    LW_EACH(expr, *list)
        if (*expr == wanted)
            return true;
    return false;
}

/* A cell of the outer loop is a result of the whole kernel. */
static bool is_inner_sum(const lw_pairs *pairs, const lw_expr *write)
{
    LW_EACH(scalar, pairs->outer->scalars)
        if (is_among(&(*scalar)->writes, write))
            return false;
    LW_EACH(scalar, pairs->inner->scalars)
        if (is_among(&(*scalar)->writes, write))
            return (*scalar)->role == LW_SCALAR_REDUCTION && (*scalar)->combine == LW_COMBINE_SUM;
    LW_EACH(update, pairs->inner->updates)
        if (update->assignment == write)
            return update->combine == LW_COMBINE_SUM;
    LW_EACH(update, pairs->outer->updates)
        if (update->assignment == write)
            return update->combine == LW_COMBINE_SUM;
    return false;
}

static bool take_places(lw_arena *arena, const lw_pairs *pairs, const lw_var *moving, lw_pair_sum *sum)
{
    LW_EACH(store, pairs->stores) {
        if (store->write != sum->write)
            continue;
        if (!store->place || lw_slope_of(store->place, moving))
            return false;
        sum->places = lw_with_formula(arena, sum->places, store->place);
    }
    return sum->places.count <= MOST_PLACES;
}

lw_pair_sums lw_find_sums(lw_arena *arena, const lw_pairs *pairs, const lw_var *moving)
{
    lw_pair_sums sums = {0};
    lw_exprs seen = {0};
    LW_EACH(store, pairs->stores) {
        lw_pair_sum sum = {.write = store->write};
        if (is_among(&seen, sum.write))
            continue;
        LW_PUSH(arena, seen, sum.write);
        sum.term = lw_term_added_by(sum.write, &sum.subtracts);
        if (sum.term && sum.write->type->kind == LW_TYPE_FLOAT &&
            lw_same_type(sum.term->type, sum.write->type) &&
            lw_statement_that_is(pairs, pairs->inner, sum.write) && is_inner_sum(pairs, sum.write) &&
            take_places(arena, pairs, moving, &sum))
            LW_PUSH(arena, sums, sum);
    }
    return sums;
}
