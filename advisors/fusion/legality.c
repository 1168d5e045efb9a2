/* Whether two loops may become one. */
#include "advisors/fusion/fusion.h"

static bool uses_variable(const lw_plain_loop *plain, const lw_var *var)
{
    LW_EACH(reference, plain->references)
        if (reference->variable == var)
            return true;
    return false;
}

/* Both loops may use one variable as a temporary. */
static bool is_temporary(const lw_plain_loop *first, const lw_plain_loop *second, const lw_var *var)
{
    return lw_is_set_before_use(first, var, 0, first->statements.count) &&
           lw_is_set_before_use(second, var, 0, second->statements.count) &&
           !lw_is_live_after(first->whole, second->header.stmt, var);
}

static const lw_plain_loop *joined(const lw_plain_loop *first, const lw_plain_loop *second)
{
    const lw_plain_loop *both = lw_joined_loops(first, second);
    if (first->header.index != second->header.index &&
        (uses_variable(first, second->header.index) || uses_variable(second, first->header.index)))
        return NULL;
    for (size_t i = 0; both && i < both->statements.count; i++)
        if (lw_ordered_effect(both, i))
            return NULL;
    return both;
}

lw_fusibility lw_fusibility_of(const lw_plain_loop *first, const lw_plain_loop *second)
{
    lw_fusibility found = {.joined = joined(first, second)};
    if (!found.joined)
        return found;
    const lw_reference *heads = found.joined->references.items, *tails = heads + first->references.count;
    for (const lw_reference *head = heads; head < tails; head++)
        for (const lw_reference *tail = tails; tail < tails + second->references.count; tail++) {
            bool conflicts = head->is_write || tail->is_write;
            if (!lw_may_share_storage(head, tail) || (!conflicts && found.shared) ||
                (head->variable && conflicts && is_temporary(first, second, head->variable)))
                continue;
            lw_meeting meeting = lw_meeting_of(found.joined, head, tail, NULL);
            if (conflicts && !lw_is_same_iteration(&meeting))
                return (lw_fusibility){.joined = found.joined, .head = head, .tail = tail};
            if (conflicts && meeting.proviso && !found.proviso) {
                found.proviso = meeting.proviso;
                found.unproven = tail;
            }
            if (!found.shared && !meeting.never && lw_is_same_iteration(&meeting))
                found.shared = head->place;
        }
    found.is_legal = true;
    return found;
}
