/* Questions that several transformations ask of a loop. */
#include "advisors/transformations/transformations.h"
#include "ir/tree.h"

lw_meeting lw_conflict(lw_draft *draft, const lw_reference *first, const lw_reference *second,
                       const lw_var *inner)
{
    if (!first->is_write && !second->is_write)
        return (lw_meeting){.never = true};
    lw_meeting meeting = lw_meeting_of(draft->plain, first, second, inner);
    if (!draft->proviso)
        draft->proviso = meeting.proviso;
    return meeting;
}

bool lw_is_local_storage(const lw_plain_loop *plain, const lw_reference *reference)
{
    if (reference->variable)
        return lw_is_declared_within(plain, reference->variable);
    LW_EACH(object, *reference->objects)
        if (!(*object)->var || !lw_is_declared_within(plain, (*object)->var))
            return false;
    return reference->objects->count > 0;
}

bool lw_has_ordered_effect(const lw_plain_loop *plain, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        if (lw_ordered_effect(plain, i))
            return true;
    return false;
}

const lw_scalar *lw_scalar_of(const lw_loop *loop, const lw_var *var)
{
    LW_EACH(scalar, loop->scalars)
        if (loop->trips && (*scalar)->var == var)
            return *scalar;
    return NULL;
}

bool lw_is_signed_as_written(const lw_expr *expr)
{
    const lw_type *type = lw_skip_casts(expr)->type;
    return type->kind == LW_TYPE_INT && type->is_signed;
}

bool lw_may_trap(const lw_expr *expr)
{
    bool divides = expr->op == LW_OP_DIV || expr->op == LW_OP_MOD;
    if (expr->kind == LW_EXPR_DEREF || expr->kind == LW_EXPR_INDEX ||
        (divides && lw_skip_casts(expr->operands.items[1])->kind != LW_EXPR_INT))
        return true;
    LW_EACH(operand, expr->operands)
        if (lw_may_trap(*operand))
            return true;
    return false;
}

bool lw_vars_include(const lw_vars *vars, const lw_var *var)
{
    if (vars)
        LW_EACH(each, *vars)
            if (*each == var)
                return true;
    return false;
}

static bool is_saved(const lw_exprs *saved, const lw_reference *reference)
{
    if (saved)
        LW_EACH(place, *saved)
            if (*place == reference->place)
                return true;
    return false;
}

bool lw_statements_are_free(lw_draft *draft, size_t first, size_t end, const lw_vars *given,
                            const lw_exprs *saved)
{
    const lw_plain_loop *plain = draft->plain;
    LW_EACH(write, plain->references) {
        if (!write->is_write || write->statement < first || write->statement >= end ||
            lw_is_local_storage(plain, write))
            continue;
        if (write->variable) {
            const lw_scalar *scalar = lw_scalar_of(draft->loop, write->variable);
            if (!lw_vars_include(given, write->variable) && !(scalar && scalar->role != LW_SCALAR_CARRIED) &&
                !lw_is_set_before_use(plain, write->variable, first, end))
                return false;
            continue;
        }
        LW_EACH(other, plain->references) {
            if (other->statement < first || other->statement >= end || is_saved(saved, other))
                continue;
            /* A proviso here becomes a guard of the freed loop, and so is not the draft's. */
            lw_meeting meeting = lw_meeting_of(plain, write, other, NULL);
            if (!lw_is_same_iteration(&meeting))
                return false;
        }
    }
    return !lw_has_ordered_effect(plain, first, end);
}
