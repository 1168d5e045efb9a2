/* From needs to guards, with their words. */
#include "analyses/loops/entry.h"
#include "analyses/loops/judge.h"
#include "analyses/loops/reasons.h"

#include "ir/print.h"
#include "ir/tree.h"

#include <string.h>

static const char *text_of(lw_arena *arena, const lw_need *need)
{
    switch (need->kind) {
    case LW_GUARD_DISJOINT:
        return lw_format(arena, "%s and %s do not overlap%s", need->first->array.name,
                         need->second->array.name, need->same_is_safe ? ", or are the same array" : "");
    case LW_GUARD_DISTINCT_ROWS:
        return lw_format(arena, "the rows %s do not overlap each other", need->first->array.name);
    case LW_GUARD_NO_REPEATS:
        return lw_format(arena, "%s holds no value twice", need->first->array.name);
    case LW_GUARD_ASCENDING:
        return lw_format(arena, "the values in %s never decrease", need->first->array.name);
    default:
        return need->text ? need->text
                          : lw_expr_text(arena, lw_entry_value(arena, need->condition, &lw_type_long, NULL));
    }
}

void lw_add_guard(lw_arena *arena, lw_guards *guards, lw_guard guard)
{
    LW_EACH(known, *guards)
        if (known->kind == guard.kind && known->first == guard.first && known->second == guard.second &&
            (guard.kind != LW_GUARD_WATCHED || strcmp(known->text, guard.text) == 0) &&
            (!guard.condition || lw_same_expr(known->condition, guard.condition))) {
            known->text = known->same_is_safe && !guard.same_is_safe ? guard.text : known->text;
            known->same_is_safe &= guard.same_is_safe;
            known->hides_code |= guard.hides_code;
            return;
        }
    LW_PUSH(arena, *guards, guard);
}

/* A size_t offset that is really a negative number would pass a test that it is large. */
static const lw_term *with_sane_sizes(const lw_term *condition, const lw_term *part)
{
    LW_EACH(monomial, *part)
        for (int i = 0; i < monomial->degree; i++) {
            const lw_atom *atom = monomial->atoms[i];
            if (atom->type->kind == LW_TYPE_INT && atom->type->size == 8 && !atom->type->is_signed)
                condition = lw_term_and(
                    condition, lw_term_at_least(lw_term_constant(part->table, INT64_C(1) << 60), atom->term));
            for (int j = 0; atom->kind >= LW_ATOM_NONNEGATIVE && j < 2 && atom->operands[j]; j++)
                condition = with_sane_sizes(condition, atom->operands[j]);
        }
    return condition;
}

static const lw_term *margin_of(const lw_need *need)
{
    const lw_atom *atom =
        need->kind == LW_GUARD_CONDITION && g_str_equal(need->reason, LW_REASON_SIZE_DEPENDENT)
            ? lw_term_as(need->condition, LW_ATOM_NONNEGATIVE)
            : NULL;
    return atom ? atom->operands[0] : NULL;
}

/* `n > k + 1` is needless beside `n > k + 3`. */
static bool is_needless(const lw_needs *all, const lw_need *need)
{
    const lw_term *margin = margin_of(need);
    for (size_t i = 0; margin && i < all->count; i++) {
        const lw_term *other = margin_of(&all->items[i]);
        if (other && other->constant < margin->constant && lw_term_sub(margin, other)->count == 0)
            return true;
    }
    return need->condition && lw_term_is(need->condition, 1);
}

bool lw_make_guards(const lw_nest *nest, const lw_needs *needs, lw_guards *guards)
{
    LW_EACH(need, *needs) {
        if (is_needless(needs, need))
            continue;
        const lw_term *condition = need->condition ? with_sane_sizes(need->condition, need->condition) : NULL;
        if (condition && !lw_is_computable(condition))
            return false;
        lw_guard guard = {.kind = need->kind,
                          .text = text_of(nest->arena, need),
                          .condition = need->test
                                           ? need->test
                                           : lw_entry_value(nest->arena, condition, &lw_type_long, NULL),
                          .first = need->first ? &need->first->array : NULL,
                          .second = need->second ? &need->second->array : NULL,
                          .same_is_safe = need->same_is_safe,
                          .hides_code = strcmp(need->reason, LW_REASON_UNUSED_BRANCH) == 0,
                          .element_type = need->element_type};
        lw_add_guard(nest->arena, guards, guard);
    }
    return true;
}

static const char *doubt_of(const lw_need *need)
{
    static const char *const doubts[][2] = {
        {LW_REASON_MAY_OVERLAP, "may be reached through another name too"},
        {LW_REASON_SHARED_ROWS, "goes through a table of pointers, two of which may lead to the same place"},
        {LW_REASON_INDEX_WRAPS, "is computed in a type that may wrap round"},
        {LW_REASON_INDEX_REPEATS, "takes its subscript from an array, which may repeat a value"},
        {LW_REASON_UNUSED_BRANCH, "would keep the iterations in order, but it is called only under a "
                                  "condition that the loop does not change"},
        {LW_REASON_DATA_CHECK,
         "would keep the iterations in order, but it is called only on the way to stopping the program"},
        {LW_REASON_OWN_SLICE, "has a subscript that the data decide"},
        {LW_REASON_SET_FIRST,
         "has no value before the loop, and the data decide whether an iteration gives it one"},
        {LW_REASON_ORDERED_START, "is tried only if the opposite extreme has not just been set"},
        {LW_REASON_RANGES_OVERLAP, "runs over a range that an array gives, and two ranges may overlap"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(doubts); i++)
        if (strcmp(doubts[i][0], need->reason) == 0)
            return doubts[i][1];
    return "is shared between iterations for some sizes";
}

void lw_explain_needs(lw_judgement *j, lw_reasons *reasons)
{
    lw_arena *arena = j->nest->arena;
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    LW_EACH(need, j->needs)
        if (!is_needless(&j->needs, need) && g_hash_table_add(said, (void *)text_of(arena, need)))
            lw_add_reason(j, reasons, need->reason, need->cause->origin.range, "%s %s. The %s that %s.",
                          lw_expr_text(arena, need->cause), doubt_of(need),
                          need->kind == LW_GUARD_WATCHED ? "kernel checks" : "port checks before the loop",
                          text_of(arena, need));
}
