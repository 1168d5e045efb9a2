/* Each written array against itself: independent, scratch, updated atomically, or in the way. */
#include "analyses/loops/judge.h"
#include "analyses/loops/reasons.h"
#include "analyses/loops/solver.h"

#include "ir/print.h"
#include "ir/tree.h"

enum { MOST_PAIRS = 4000 };

typedef struct {
    lw_judgement *j;
    lw_needs needs;
    lw_touches atomic;
    lw_reason blocker;
    lw_outcome outcome;
} findings;

static bool repeats(const lw_touch *a, const lw_touch *b)
{
    return a->base == b->base && a->offset == b->offset && a->type->size == b->type->size &&
           a->level == b->level && a->is_write == b->is_write && a->update == b->update &&
           a->is_cell == b->is_cell && a->path == b->path && a->stmt == b->stmt;
}

lw_touches lw_distinct_touches(lw_nest *nest, const lw_memory *memory)
{
    lw_touches distinct = {0};
    LW_EACH(touch, memory->touches) {
        bool is_new = !(*touch)->before_loop;
        for (size_t i = distinct.count; is_new && i-- > 0;)
            is_new = !repeats(distinct.items[i], *touch);
        if (is_new)
            LW_PUSH(nest->arena, distinct, *touch);
    }
    return distinct;
}

bool lw_may_meet(lw_nest *nest, const lw_touch *a, const lw_touch *b)
{
    lw_needs unused = {0};
    lw_pair pair = {.nest = nest, .first = a, .second = b};
    if (a->memory != b->memory)
        pair.displacement = lw_displacement(nest, a->memory, b->memory);
    return lw_test_pair(&pair, &unused, NULL) != LW_INDEPENDENT;
}

static bool can_be_atomic(const lw_touch *a, const lw_touch *b)
{
    return lw_updates_commute(a->update, b->update) && !a->update->cannot_be_atomic &&
           !b->update->cannot_be_atomic && lw_same_type(a->type, b->type) && lw_is_scalar(a->type);
}

/* As in `if (p[i].v > best.v) best = p[i];`. */
static bool is_kept_by_test(const lw_touch *write, const lw_touch *other)
{
    bool is_compared = other->update && other->update->combine == LW_COMBINE_NONE;
    return !write->update && write->path && write->path->condition->from_data &&
           (is_compared || (other->is_write && other->path)) && !lw_moves_with_root(write->offset) &&
           !lw_moves_with_root(other->offset);
}

static bool is_near_miss(const lw_touch *a, const lw_touch *b)
{
    if (is_kept_by_test(a, b))
        return true;
    return a->update && b->update &&
           (a->update->combine == LW_COMBINE_NONE || b->update->combine == LW_COMBINE_NONE ||
            lw_updates_commute(a->update, b->update));
}

static void test_pair(findings *found, lw_touch *a, lw_touch *b, bool is_final)
{
    lw_nest *nest = found->j->nest;
    bool is_atomic = can_be_atomic(a, b);
    lw_pair pair = {.nest = nest,
                    .relation = {nest->root, nest->root},
                    .first = a,
                    .second = b,
                    .may_guard = is_final,
                    .wants_witness = is_final && !is_atomic};
    lw_reason reason = {0};
    lw_outcome outcome = lw_test_pair(&pair, &found->needs, &reason);
    if (outcome == LW_INDEPENDENT)
        return;
    if (is_atomic) {
        LW_PUSH(nest->arena, found->atomic, a);
        LW_PUSH(nest->arena, found->atomic, b);
        return;
    }
    if (outcome == LW_UNDECIDED && is_final && found->j->trusts_subscripts)
        return;
    if (outcome == LW_DEPENDENT && is_near_miss(a, b)) {
        outcome = LW_UNDECIDED;
        reason =
            (lw_reason){LW_REASON_UNKNOWN_SCALAR, reason.at,
                        lw_format(nest->arena,
                                  "%s carries a value between iterations, in a way that may be a reduction "
                                  "but is not a known one.",
                                  lw_expr_text(nest->arena, a->place)),
                        NULL};
    }
    if (found->outcome == LW_INDEPENDENT || outcome == LW_DEPENDENT) {
        found->outcome = outcome;
        found->blocker = reason;
    }
}

/* Pairs of a write and a read go first, since they make the plainest witnesses. A pass that is not final
 * stops at the first doubt, and tries no guard. */
static findings test_pairs(lw_judgement *j, const lw_touches *touches, bool is_final)
{
    findings found = {.j = j};
    for (int both_write = 0; both_write < 2; both_write++)
        LW_EACH(a, *touches)
            for (lw_touch **b = both_write ? a : touches->items; b < touches->items + touches->count; b++) {
                if (!(*a)->is_write || (*b)->is_write != both_write || (*a)->is_cell || (*b)->is_cell)
                    continue;
                lw_pair pair = {
                    j->nest, {.first = j->nest->root, .second = j->nest->root}, .first = *a, .second = *b};
                if (!lw_never_meet(*a, *b) && !lw_subscripts_differ(&pair) &&
                    j->pairs_tested++ > MOST_PAIRS) {
                    found.outcome = LW_UNDECIDED;
                    found.blocker =
                        (lw_reason){LW_REASON_BUDGET, (*a)->place->origin.range,
                                    "The loop has more pairs of accesses than the budget allows.", NULL};
                    return found;
                }
                test_pair(&found, *a, *b, is_final);
                if (found.outcome == LW_DEPENDENT || (found.outcome == LW_UNDECIDED && !is_final))
                    return found;
            }
    return found;
}

static void add_update(lw_judgement *j, const lw_touch *touch)
{
    const lw_update_form *form = touch->update;
    LW_EACH(known, j->loop->updates)
        if (known->assignment == form->assignment)
            return;
    LW_PUSH(j->nest->arena, j->loop->updates, (lw_update){form->assignment, form->combine, form->old_value});
    lw_note_nan_risks(j, form);
    /* The one statement cannot be atomic for one caller and plain for another. */
    j->nest->is_unportable |= g_hash_table_contains(j->nest->variable_writes, form->assignment);
    lw_add_reason(j, &j->reductions, LW_REASON_SCATTER_UPDATE, form->assignment->origin.range,
                  "Several iterations may update the same %s. Their order does not matter, as long as each "
                  "update is atomic.",
                  lw_expr_text(j->nest->arena, form->assignment->operands.items[0]));
}

static bool has_cells(const lw_memory *memory)
{
    LW_EACH(touch, memory->touches)
        if ((*touch)->is_cell)
            return true;
    return false;
}

/* A guard that no iteration's list could be longer than its slice would seldom pass, so this is tried first.
 */
static bool keeps_to_slices(lw_judgement *j, const lw_memory *memory, findings *found)
{
    lw_touches touches = {0};
    LW_EACH(touch, memory->touches)
        if (!(*touch)->before_loop)
            LW_PUSH(j->nest->arena, touches, *touch);
    lw_slices slices = lw_confine_touches(j->nest, &touches);
    if (slices.count == 0 || j->trusts_subscripts)
        return false;
    findings confined = test_pairs(j, &touches, true);
    if (confined.outcome != LW_INDEPENDENT || confined.atomic.count > 0)
        return false;
    *found = confined;
    LW_EACH(slice, slices)
        LW_PUSH(j->nest->arena, j->loop->slices, *slice);
    const lw_expr *cause = NULL;
    LW_EACH(touch, touches)
        cause = !cause && (*touch)->is_write ? (*touch)->place : cause;
    LW_PUSH(j->nest->arena, found->needs,
            (lw_need){.reason = LW_REASON_OWN_SLICE,
                      .kind = LW_GUARD_WATCHED,
                      .text = lw_format(j->nest->arena, "each iteration keeps to its own slice of %s",
                                        memory->array.name),
                      .cause = cause});
    return true;
}

/* Whether some write goes to the same elements in every iteration, so that to vouch for the loop is to vouch
 * for a work array. */
static bool is_rewritten(const lw_touches *touches)
{
    LW_EACH(touch, *touches)
        if ((*touch)->is_write && !lw_moves_with_root((*touch)->offset))
            return true;
    return false;
}

static void judge_array(lw_judgement *j, lw_memory *memory)
{
    lw_nest *nest = j->nest;
    lw_touches touches = lw_distinct_touches(nest, memory);
    findings found = test_pairs(j, &touches, false);
    lw_answer is_scratch = LW_NO;
    if (found.outcome != LW_INDEPENDENT && !has_cells(memory))
        is_scratch = lw_try_scratch(nest, memory, false);
    if (is_scratch == LW_GAVE_UP && j->trusts_subscripts && is_rewritten(&touches)) {
        is_scratch = lw_try_scratch(nest, memory, true) == LW_YES ? LW_YES : LW_GAVE_UP;
        if (is_scratch == LW_YES)
            LW_PUSH(nest->arena, j->loop->assumed_scratch, g_intern_string(memory->array.name));
    }
    if (is_scratch == LW_YES)
        return;
    if (is_scratch == LW_GAVE_UP && lw_watch_array(j, memory)) {
        lw_solver_renew(nest->facts->solver); /* the vain search for a proof may have used it up */
        return;
    }
    if (found.outcome == LW_INDEPENDENT ? found.atomic.count > 0 : !keeps_to_slices(j, memory, &found))
        found = test_pairs(j, &touches, true);
    if (found.outcome != LW_INDEPENDENT && is_scratch == LW_GAVE_UP) {
        lw_add_reason(j, &j->unknown, LW_REASON_UNKNOWN_SCRATCH, found.blocker.at,
                      "All iterations write %s. It may be a work array, but it is not certain that each one "
                      "writes all that it reads, and that the last one writes all that is used afterwards.",
                      memory->array.name);
    } else if (found.outcome != LW_INDEPENDENT) {
        lw_reasons *list = found.outcome == LW_DEPENDENT ? &j->serial : &j->unknown;
        if (found.outcome == LW_DEPENDENT && lw_is_partly_preset(nest, &memory->touches))
            found.blocker.message = lw_format(
                nest->facts->arena,
                "%1$s But %2$s is a work array, apart from elements that are set before the loop. Set "
                "those in each iteration, and every thread can have its own %2$s.",
                found.blocker.message, memory->array.name);
        LW_PUSH(nest->arena, *list, found.blocker);
    } else {
        LW_EACH(need, found.needs)
            LW_PUSH(nest->arena, j->needs, *need);
        LW_EACH(touch, found.atomic)
            add_update(j, *touch);
    }
}

void lw_judge_arrays(lw_judgement *j)
{
    LW_EACH(memory, j->nest->memories)
        if ((*memory)->base && (*memory)->array.is_written && !(*memory)->is_private && j->serial.count < 2 &&
            (j->unknown.count < 3 || (j->serial.count == 0 && (*memory)->array.stores_pointers)))
            judge_array(j, *memory);
}
