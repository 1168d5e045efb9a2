#include "analyses/pairs/sums.h"

#include "analyses/pairs/follower.h"
#include "ir/tree.h"

enum { MOST_PLACES = 4, MOST_LOCAL_PLACES = 9 };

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

/* ---- Sums in the nest's own variables ---- */

/* The part of a place that is a real of this type, so many bytes into it; or null. */
static const lw_expr *part_at(lw_arena *arena, const lw_expr *place, int64_t offset, const lw_type *wanted)
{
    const lw_type *type = place->type;
    if (type->kind == LW_TYPE_ARRAY && type->size > offset) {
        const lw_expr *first =
            lw_make_expr(arena, LW_EXPR_DECAY, lw_pointer_to(arena, type->target), place, NULL);
        const lw_expr *index = lw_whole_constant(arena, &lw_type_int, offset / type->target->size)->formula;
        return part_at(arena, lw_make_expr(arena, LW_EXPR_INDEX, type->target, first, index),
                       offset % type->target->size, wanted);
    }
    if (type->kind == LW_TYPE_RECORD && !type->record->is_union)
        LW_EACH(field, type->record->fields)
            if (field->offset <= offset && offset < field->offset + field->type->size && !field->bit_width) {
                lw_expr *member = lw_make_expr(arena, LW_EXPR_MEMBER, field->type, place, NULL);
                member->field = field;
                return part_at(arena, member, offset - field->offset, wanted);
            }
    return type->kind == LW_TYPE_FLOAT && !offset && lw_same_type(type, wanted) ? place : NULL;
}

/* A called function's one statement may also store elsewhere, and a stray pointer anywhere. */
static bool may_be_mixed_up(const lw_pairs *pairs, const lw_local_store *local)
{
    LW_EACH(store, pairs->stores)
        if (store->write == local->write || !store->place)
            return true;
    LW_EACH(store, pairs->local_stores)
        if (store->write == local->write && store->var != local->var)
            return true;
    return false;
}

static bool take_local_places(lw_arena *arena, const lw_pairs *pairs, lw_local_sum *sum)
{
    LW_EACH(store, pairs->local_stores) {
        if (store->var != sum->var)
            continue;
        const lw_expr *place = store->offset < 0 ? NULL
                                                 : part_at(arena, lw_make_place(arena, sum->var),
                                                           store->offset, store->write->type);
        if (!place || !is_inner_sum(pairs, store->write) || may_be_mixed_up(pairs, store))
            return false;
        sum->places = lw_with_formula(arena, sum->places, place);
        LW_PUSH(arena, sum->writes, store->write);
    }
    return sum->places.count <= MOST_LOCAL_PLACES;
}

lw_local_sums lw_find_local_sums(lw_arena *arena, const lw_pairs *pairs)
{
    lw_local_sums sums = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    LW_EACH(store, pairs->local_stores) {
        lw_local_sum sum = {.var = store->var};
        if (!lw_is_scalar(sum.var->type) && g_hash_table_add(seen, (void *)sum.var) &&
            take_local_places(arena, pairs, &sum))
            LW_PUSH(arena, sums, sum);
    }
    return sums;
}
