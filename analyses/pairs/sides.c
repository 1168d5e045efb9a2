#include "analyses/pairs/sides.h"

#include "analyses/loops/nests.h"
#include "analyses/pairs/follower.h"
#include "ir/tree.h"

/* ---- Whose element a store is to ---- */

/* Each particle has `length` neighbouring elements from `base` on. */
typedef struct {
    const lw_array *array;
    const lw_expr *base;
    int64_t length;
} layout;
typedef LW_VEC(layout) layouts;

/* The subscript with the index at 0; LW_NOT_LINEAR unless that is a small constant. */
static int64_t offset_of(const lw_expr *subscript, const lw_var *index)
{
    if (subscript->kind == LW_EXPR_INT)
        return subscript->integer >= 0 ? MIN(subscript->integer, LW_NOT_LINEAR) : LW_NOT_LINEAR;
    if (subscript->kind == LW_EXPR_LOAD)
        return lw_slope_of(subscript, index) == 1 ? 0 : LW_NOT_LINEAR;
    if (subscript->kind == LW_EXPR_CAST)
        return offset_of(lw_operand(subscript, 0), index);
    if (subscript->kind != LW_EXPR_BINARY || (subscript->op != LW_OP_ADD && subscript->op != LW_OP_MUL))
        return LW_NOT_LINEAR;
    int64_t a = offset_of(lw_operand(subscript, 0), index), b = offset_of(lw_operand(subscript, 1), index);
    return MAX(a, b) == LW_NOT_LINEAR ? LW_NOT_LINEAR
                                      : MIN(subscript->op == LW_OP_ADD ? a + b : a * b, LW_NOT_LINEAR);
}

static bool is_within_element(const lw_expr *place, const lw_var *index)
{
    if (place->kind == LW_EXPR_MEMBER)
        return true;
    return place->kind == LW_EXPR_INDEX && lw_operand(place, 0)->kind == LW_EXPR_DECAY &&
           !lw_slope_of(lw_operand(place, 1), index) &&
           offset_of(lw_operand(place, 1), index) < lw_operand(lw_operand(place, 0), 0)->type->length;
}

/* It has no base unless the place is among the elements of the particle with that index. */
static layout layout_of(const lw_expr *place, const lw_var *index, const lw_var *other_index)
{
    while (is_within_element(place, index))
        place = place->kind == LW_EXPR_MEMBER ? lw_operand(place, 0) : lw_operand(lw_operand(place, 0), 0);
    if (place->kind != LW_EXPR_INDEX || lw_slope_of(lw_operand(place, 0), index) ||
        lw_slope_of(place, other_index))
        return (layout){0};
    int64_t length = lw_slope_of(lw_operand(place, 1), index);
    bool is_own = length > 0 && length < LW_NOT_LINEAR && offset_of(lw_operand(place, 1), index) < length;
    return (layout){NULL, is_own ? lw_operand(place, 0) : NULL, length};
}

/* ---- The stores ---- */

static bool add_statement(lw_arena *arena, const lw_pairs *pairs, const lw_expr *write, lw_stmts *list)
{
    const lw_stmt *found = lw_statement_that_is(pairs, pairs->outer, write);
    if (found)
        LW_PUSH(arena, *list, found);
    return found;
}

static const lw_array *array_written_at(const lw_loop *outer, const lw_expr *place)
{
    LW_EACH(access, outer->accesses)
        if (access->is_write && access->place == place)
            return access->array;
    return NULL;
}

/* Threads keep to their own particles as long as each array has one layout, and no two overlap. */
static bool add_layout(lw_arena *arena, layouts *known, layout added, lw_guards *guards)
{
    LW_EACH(old, *known)
        if (old->array == added.array)
            return old->length == added.length && lw_same_expr(old->base, added.base);
    LW_EACH(old, *known)
        if (lw_objects_may_overlap(old->array->objects, added.array->objects))
            LW_PUSH(arena, *guards, lw_guard_apart(arena, old->array, added.array));
    LW_PUSH(arena, *known, added);
    return true;
}

static bool take_stores(lw_arena *arena, const lw_pairs *pairs, lw_sides *sides)
{
    layouts known = {0};
    LW_EACH(store, pairs->stores) {
        const lw_array *array = array_written_at(pairs->outer, lw_operand(store->write, 0));
        if (!array && store->write->kind != LW_EXPR_CALL)
            continue; /* a result's cell */
        if (!store->place)
            return false;
        layout own = layout_of(store->place, pairs->own, pairs->other);
        layout found = own.base ? own : layout_of(store->place, pairs->other, pairs->own);
        found.array = array;
        if (!found.base || !add_layout(arena, &known, found, &sides->guards) ||
            !add_statement(arena, pairs, store->write, own.base ? &sides->of_own : &sides->of_other))
            return false;
    }
    LW_EACH(own, sides->of_own)
        LW_EACH(other, sides->of_other)
            if (*own == *other)
                return false;
    return sides->of_other.count;
}

/* ---- The scalars and the bounds ---- */

static bool take_scalars(lw_arena *arena, const lw_pairs *pairs, const lw_loop *loop, lw_sides *sides)
{
    bool is_outer = loop == pairs->outer;
    LW_EACH(each, loop->scalars) {
        const lw_scalar *scalar = *each;
        if (scalar->role == LW_SCALAR_INDUCTION ? scalar != loop->index : scalar->initial != NULL)
            return false;
        if (scalar->role == LW_SCALAR_PRIVATE && scalar->live_out && is_outer)
            return false;
        if (scalar->role != LW_SCALAR_REDUCTION && scalar->role != LW_SCALAR_COMPANION)
            continue;
        /* The inner loop's sums would do no harm, but are of no use either. */
        LW_EACH(write, scalar->writes)
            if ((is_outer || scalar->var) && !add_statement(arena, pairs, *write, &sides->of_own) && is_outer)
                return false;
    }
    LW_EACH(array, loop->arrays)
        if ((*array)->role == LW_ARRAY_SCRATCH && (*array)->live_out && is_outer)
            return false;
    return loop->stmt->kind == LW_STMT_FOR && !lw_sets_anything(pairs->whole, loop->stmt->expr);
}

static void add_condition(lw_arena *arena, lw_sides *sides, const lw_expr *a, lw_op op, const lw_expr *b)
{
    LW_PUSH(arena, sides->guards,
            (lw_guard){.kind = LW_GUARD_CONDITION,
                       .text = "each pair is of two different particles",
                       .condition = lw_make_binary(arena, op, a, b)});
}

/* A particle then gets all its updates as the other one before all those as the own one, or after them. */
static void take_bounds(lw_arena *arena, const lw_pairs *pairs, lw_sides *sides)
{
    if (pairs->meeting == LW_MEETS_LATER)
        add_condition(arena, sides, pairs->other_first, LW_OP_GT, pairs->own_first);
    else
        add_condition(arena, sides, lw_make_binary(arena, LW_OP_ADD, pairs->other_first, pairs->other_count),
                      LW_OP_LT, lw_make_binary(arena, LW_OP_ADD, pairs->own_first, pairs->outer->trips));
}

const lw_sides *lw_find_sides(lw_arena *arena, const lw_pairs *pairs)
{
    const lw_loop *outer = pairs->outer, *inner = pairs->inner;
    lw_sides *sides = LW_NEW(arena, lw_sides);
    if (pairs->meeting == LW_MEETS_ALL || pairs->passes_itself || !lw_is_directly_nested(pairs) ||
        outer->blocks.count || outer->slices.count || !take_stores(arena, pairs, sides) ||
        lw_reads_its_results(outer, false) || !take_scalars(arena, pairs, outer, sides) ||
        !take_scalars(arena, pairs, inner, sides) || !lw_inner_is_independent(outer, inner, &sides->guards))
        return NULL;
    take_bounds(arena, pairs, sides);
    return sides;
}
