#include "analyses/memory/bins.h"

#include "ir/tree.h"

static bool is_part_of_sum(const lw_loop *loop, const lw_expr *place)
{
    if (place->type->kind != LW_TYPE_INT && place->type->kind != LW_TYPE_FLOAT)
        return false;
    LW_EACH(update, loop->updates) {
        const lw_expr *old = update->old_value ? lw_operand(update->old_value, 0) : NULL;
        if (update->combine == LW_COMBINE_SUM && (place == lw_operand(update->assignment, 0) || place == old))
            return true;
    }
    return false;
}

bool lw_is_only_added_to(const lw_loop *loop, const lw_array *array)
{
    bool is_touched = false;
    LW_EACH(access, loop->accesses) {
        if (access->array == array && !is_part_of_sum(loop, access->place))
            return false;
        is_touched |= access->array == array;
    }
    return is_touched && array->role == LW_ARRAY_SHARED;
}
