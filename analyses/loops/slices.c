/* Arrays that give each iteration a slice of one length, of which the data decide how much is used: the
 * neighbours of an atom in list[i * MOST + count++]. Nothing proves that such a subscript stays in its slice,
 * so the kernel checks it. */
#include "analyses/loops/entry.h"
#include "analyses/loops/judge.h"
#include "analyses/loops/reasons.h"

#include "ir/tree.h"

/* A subscript is from start + k * length to before the next such start in iteration k. If it does not `move`,
 * the pointer does, and it is from 0. */
typedef struct {
    const lw_subscript *subscript;
    const lw_term *start, *length;
    bool moves;
} slice;
typedef LW_VEC(slice) slices;

static bool follows_data(const lw_atom *atom, G_GNUC_UNUSED const void *data)
{
    const lw_level *level = atom->key;
    return atom->kind == LW_ATOM_COUNTER && atom->depth > 1 && (!level->trips || level->trips->from_data);
}

static const lw_term *step_of(const lw_nest *nest, const lw_term *term)
{
    const lw_term *step = NULL, *rest = NULL;
    lw_term_divide(term, nest->root->counter, &step, &rest);
    return step;
}

static const lw_term *invariant_part(const lw_term *term)
{
    const lw_term *part = lw_term_constant(term->table, term->constant);
    LW_EACH(monomial, *term)
        if (lw_term_factors(term, monomial)->depth == 0)
            part = lw_term_add(part, lw_term_times(lw_term_factors(term, monomial), monomial->coefficient));
    return part;
}

static bool is_length(const lw_term *term)
{
    return lw_is_computable(term) && (term->count > 0 ? term->items[0].coefficient > 0 : term->constant > 1);
}

static bool find_slice(const lw_nest *nest, const lw_subscript *subscript, slice *found)
{
    const lw_term *index = subscript->index, *length = step_of(nest, index), *rows = NULL, *rest = NULL;
    if (!index->from_data && !lw_term_find(index, follows_data, NULL))
        return false;
    if (!lw_term_is(length, 0)) {
        lw_term_divide(invariant_part(index), length, &rows, &rest);
        *found = (slice){subscript, lw_term_mul(rows, length), length, true};
        return is_length(length) && lw_is_computable(found->start);
    }
    lw_term_divide(step_of(nest, subscript->array), subscript->stride, &length, &rest);
    *found = (slice){subscript, lw_term_constant(nest->terms, 0), length, false};
    return !subscript->extent && lw_term_is(rest, 0) && is_length(length);
}

/* Fails if the same text already has another slice, as it may in a loop's test. */
static bool note_slice(lw_arena *arena, slices *all, slice new)
{
    LW_EACH(old, *all)
        if (old->subscript->node == new.subscript->node)
            return old->start == new.start && old->length == new.length && old->moves == new.moves;
    LW_PUSH(arena, *all, new);
    return true;
}

static const lw_path *with_condition(lw_arena *arena, const lw_path *older, const lw_term *condition)
{
    lw_path *path = LW_NEW(arena, lw_path);
    *path = (lw_path){condition, older, older ? older->length + 1 : 1};
    return path;
}

static lw_touch *confined(const lw_nest *nest, const lw_touch *touch, slices *all)
{
    lw_touch *copy = LW_NEW(nest->arena, lw_touch);
    *copy = *touch;
    for (const lw_subscript *each = touch->subscripts; each && !touch->in_callee; each = each->outer) {
        slice found;
        if (!find_slice(nest, each, &found) || !note_slice(nest->arena, all, found))
            continue;
        const lw_term *low = found.moves
                                 ? lw_term_add(found.start, lw_term_mul(found.length, nest->root->counter))
                                 : found.start;
        const lw_term *within = lw_term_sub(each->index, low);
        copy->path = with_condition(nest->arena, copy->path,
                                    lw_term_at_least(within, lw_term_constant(nest->terms, 0)));
        copy->path = with_condition(nest->arena, copy->path, lw_term_less(within, found.length));
    }
    return copy;
}

/* Until the alarm is seen, threads may read what a stray one should have written first. As a subscript, that
 * could make the kernel fault. */
static bool may_read_subscripts(const lw_touches *touches)
{
    LW_EACH(touch, *touches)
        if (!(*touch)->is_write && (*touch)->type->kind != LW_TYPE_FLOAT &&
            (*touch)->type->kind != LW_TYPE_COMPLEX)
            return true;
    return false;
}

lw_slices lw_confine_touches(const lw_nest *nest, lw_touches *touches)
{
    slices found = {0};
    lw_touches copies = {0};
    lw_slices checks = {0};
    if (may_read_subscripts(touches))
        return checks;
    LW_EACH(touch, *touches)
        LW_PUSH(nest->arena, copies, confined(nest, *touch, &found));
    LW_EACH(each, found) {
        lw_slice check = {lw_operand(each->subscript->node, 1),
                          lw_entry_value(nest->arena, each->start, &lw_type_long, NULL),
                          lw_entry_value(nest->arena, each->length, &lw_type_long, NULL), each->moves};
        if (!check.start || !check.length)
            return (lw_slices){0};
        LW_PUSH(nest->arena, checks, check);
    }
    *touches = copies;
    return checks;
}
