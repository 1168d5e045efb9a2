/* Whether a loop reads what it writes. */
#include "analyses/pairs/pairs.h"

#include "ir/tree.h"

/* The next member outwards within one object; null if there is none. */
static const lw_expr *member_around(const lw_expr *place)
{
    while (place->kind == LW_EXPR_INDEX && lw_operand(place, 0)->kind == LW_EXPR_DECAY)
        place = lw_operand(lw_operand(place, 0), 0);
    return place->kind == LW_EXPR_MEMBER ? place : NULL;
}

bool lw_are_different_members(const lw_expr *first, const lw_expr *second)
{
    bool differ = false, has_union = false;
    for (const lw_expr *a = member_around(first); a; a = member_around(lw_operand(a, 0)))
        for (const lw_expr *b = member_around(second); b; b = member_around(lw_operand(b, 0))) {
            const lw_record *record = lw_operand(a, 0)->type->record, *other = lw_operand(b, 0)->type->record;
            has_union |= record->is_union || other->is_union;
            differ |= record == other && a->field->offset != b->field->offset;
        }
    return differ && !has_union;
}

static bool is_for_update(const lw_loop *loop, const lw_expr *place, bool only_atomically)
{
    LW_EACH(update, loop->updates)
        if (lw_operand(update->assignment, 0) == place ||
            (update->old_value && lw_operand(update->old_value, 0) == place))
            return true;
    LW_EACH(access, loop->accesses)
        if (access->is_write && access->place == place && !only_atomically)
            return true;
    return false;
}

bool lw_reads_its_results(const lw_loop *loop, bool only_atomically)
{
    LW_EACH(read, loop->accesses) {
        if (read->is_write || !read->array->is_written || read->array->role == LW_ARRAY_SCRATCH ||
            is_for_update(loop, read->place, only_atomically))
            continue;
        LW_EACH(write, loop->accesses)
            if (write->is_write && write->array == read->array &&
                !lw_are_different_members(read->place, write->place))
                return true;
    }
    return false;
}

lw_guard lw_guard_apart(lw_arena *arena, const lw_array *first, const lw_array *second)
{
    return (lw_guard){.kind = LW_GUARD_DISJOINT,
                      .text = lw_format(arena, "%s and %s do not overlap", first->name, second->name),
                      .first = first,
                      .second = second};
}

void lw_keep_results_apart(lw_arena *arena, const lw_loop *loop, lw_guards *guards)
{
    LW_EACH(guard, loop->guards)
        if (guard->same_is_safe)
            LW_PUSH(arena, *guards, lw_guard_apart(arena, guard->first, guard->second));
}
