/* Different paths may still lead to the same memory. Points-to facts rule that out, or a guard does. */
#include "analyses/loops/entry.h"
#include "analyses/loops/judge.h"
#include "analyses/loops/reasons.h"

#include "ir/tree.h"

static const lw_touch *first_write(const lw_memory *a, const lw_memory *b)
{
    LW_EACH(touch, (a->array.is_written ? a : b)->touches)
        if ((*touch)->is_write)
            return *touch;
    return a->touches.items[0];
}

static bool is_fixed_parameter(lw_program_facts *whole, const lw_memory *memory)
{
    const lw_var *root = memory->array.root;
    return !memory->table && (memory->array.is_storage ||
                              (root->storage == LW_STORAGE_PARAMETER && lw_is_never_reassigned(whole, root)));
}

static bool is_restricted(lw_program_facts *whole, const lw_memory *memory)
{
    return is_fixed_parameter(whole, memory) && memory->array.root->type->is_restrict;
}

static bool may_overlap(lw_program_facts *whole, const lw_memory *a, const lw_memory *b)
{
    if (a->is_private || b->is_private || a->touches.count == 0 || b->touches.count == 0 ||
        !lw_objects_may_overlap(a->array.objects, b->array.objects))
        return false;
    return !a->base || !b->base || !is_fixed_parameter(whole, a) || !is_fixed_parameter(whole, b) ||
           !(is_restricted(whole, a) || is_restricted(whole, b));
}

static bool is_plainly_used(const lw_memory *memory)
{
    LW_EACH(touch, memory->touches)
        if ((*touch)->is_cell || (*touch)->before_loop)
            return false;
    return memory->array.role == LW_ARRAY_SHARED;
}

/* Tests two memories as one, with the second's base `displacement` bytes past the first's. */
static lw_outcome test_together(lw_judgement *j, const lw_memory *a, const lw_memory *b,
                                const lw_term *displacement, lw_reason *reason)
{
    lw_nest *nest = j->nest;
    if (!is_plainly_used(a) || !is_plainly_used(b) || a->has_rows || b->has_rows)
        return LW_UNDECIDED;
    lw_touches firsts = lw_distinct_touches(nest, a), seconds = lw_distinct_touches(nest, b);
    lw_outcome worst = LW_INDEPENDENT;
    LW_EACH(x, firsts)
        LW_EACH(y, seconds) {
            lw_needs needs = {0};
            lw_pair pair = {nest,
                            {.first = nest->root, .second = nest->root},
                            *x,
                            *y,
                            displacement,
                            reason != NULL,
                            reason != NULL};
            pair.wants_witness &= !lw_updates_commute((*x)->update, (*y)->update);
            if (!(*x)->is_write && !(*y)->is_write)
                continue;
            lw_outcome outcome = lw_test_pair(&pair, &needs, reason);
            if (outcome == LW_DEPENDENT || (outcome == LW_UNDECIDED && !reason))
                return outcome;
            if (outcome == LW_UNDECIDED || needs.count > 0)
                worst = LW_UNDECIDED;
        }
    return worst;
}

/* The walk relies on what it loads staying as it is, unless that is a real at a varying address. */
static bool assumes_nothing_of(const lw_memory *memory)
{
    LW_EACH(touch, memory->touches)
        if ((*touch)->is_pure)
            return false;
    return true;
}

static void judge_two(lw_judgement *j, const lw_memory *a, const lw_memory *b)
{
    lw_nest *nest = j->nest;
    const lw_expr *cause = first_write(a, b)->place;
    if (!a->base || !b->base) {
        const lw_memory *lost = a->base ? b : a;
        if (g_str_equal(a->array.name, b->array.name))
            lw_add_reason(j, &j->unknown, LW_REASON_UNKNOWN_POINTER, cause->origin.range,
                          "It is not known where %s lies, so two iterations may write the same place.",
                          a->array.name);
        else
            lw_add_reason(j, &j->unknown, LW_REASON_UNKNOWN_POINTER,
                          lost->touches.items[0]->place->origin.range,
                          "It is not known where %s lies, and it may be part of %s.", lost->array.name,
                          (lost == a ? b : a)->array.name);
        return;
    }
    const lw_term *displacement = lw_displacement(nest, a, b);
    lw_reason reason = {0};
    lw_outcome outcome = displacement ? test_together(j, a, b, displacement, &reason) : LW_UNDECIDED;
    if (outcome == LW_DEPENDENT)
        LW_PUSH(nest->arena, j->serial, reason);
    if (outcome == LW_DEPENDENT)
        return;
    lw_need apart = {
        .reason = LW_REASON_MAY_OVERLAP, .kind = LW_GUARD_DISJOINT, .first = a, .second = b, .cause = cause};
    if (outcome == LW_INDEPENDENT) {
        LW_PUSH(nest->arena, nest->neighbours, apart);
        return;
    }
    apart.same_is_safe = assumes_nothing_of(a) && assumes_nothing_of(b) &&
                         j->serial.count + j->unknown.count == 0 &&
                         test_together(j, a, b, lw_term_constant(nest->terms, 0), NULL) == LW_INDEPENDENT;
    LW_PUSH(nest->arena, j->needs, apart);
}

/* A variable's value is followed by name, which is right only if no pointer reaches it meanwhile. */
static void judge_variable(lw_judgement *j, const lw_usage *usage, const lw_memory *memory)
{
    lw_nest *nest = j->nest;
    const lw_var *var = usage->var;
    lw_program_facts *whole = nest->facts->whole;
    if ((usage->writes.count == 0 && !usage->initial && !memory->array.is_written) || var->type->is_const ||
        memory->is_private || memory->touches.count == 0 || (memory->base && is_restricted(whole, memory)) ||
        !lw_objects_may_include(memory->array.objects, lw_object_of_var(whole, var)))
        return;
    const lw_expr *cause = memory->touches.items[0]->place;
    if (!memory->base || !memory->low || memory->has_rows) {
        lw_add_reason(j, &j->unknown, LW_REASON_UNKNOWN_POINTER, cause->origin.range,
                      "%s may point at the variable %s, which the loop also uses by name.",
                      memory->array.name, var->name);
        return;
    }
    const lw_term *address = lw_term_as_integer(
        lw_term_of(nest->terms, (lw_atom){.kind = LW_ATOM_ADDRESS, .type = memory->base->type, .key = var}));
    const lw_term *base = lw_term_as_integer(memory->base->term);
    const lw_term *below =
        lw_term_at_least(lw_term_add(base, memory->low), lw_term_plus(address, var->type->size));
    const lw_term *above = lw_term_at_least(address, lw_term_add(base, memory->high));
    LW_PUSH(
        nest->arena, j->needs,
        (lw_need){.reason = LW_REASON_MAY_OVERLAP,
                  .condition = lw_term_or(below, above),
                  .text = lw_format(nest->arena, "%s does not point at %s", memory->array.name, var->name),
                  .cause = cause});
}

bool lw_judge_overlaps(lw_judgement *j)
{
    enum { MOST_DOUBTS = 3 };
    lw_nest *nest = j->nest;
    size_t doubts = j->unknown.count, dependences = j->serial.count;
    lw_program_facts *whole = nest->facts->whole;
    LW_EACH(a, nest->memories) {
        for (lw_memory **b = nest->memories.items; b <= a && j->unknown.count < doubts + MOST_DOUBTS; b++) {
            bool is_written = (*a)->array.is_written || (*b)->array.is_written;
            if (is_written && (a != b || !(*a)->base) && may_overlap(whole, *a, *b))
                judge_two(j, (*b)->array.is_written ? *b : *a, (*b)->array.is_written ? *a : *b);
        }
        LW_EACH(usage, nest->usages)
            if (((*usage)->var->address_taken || !lw_is_automatic((*usage)->var)) &&
                j->unknown.count < doubts + MOST_DOUBTS)
                judge_variable(j, *usage, *a);
    }
    return j->unknown.count == doubts && j->serial.count == dependences;
}

/* ---- Updates in place ---- */

/* Whether `written` is touched wherever `read` is, once the pointer `from` is replaced by `to`. */
static bool has_twin(const lw_memory *written, const lw_touch *read, const lw_term *from, const lw_term *to)
{
    const lw_term *base = lw_term_substitute(read->base->term, from, to);
    LW_EACH(each, written->touches) {
        const lw_touch *twin = *each;
        if (twin->base->term == base && twin->offset == read->offset && twin->level == read->level &&
            twin->type->size == read->type->size && lw_path_implies(read->path, twin->path))
            return true;
    }
    return false;
}

static bool only_mirrors(const lw_memory *read, const lw_memory *written)
{
    if (read->array.is_written || !is_plainly_used(written) || !is_plainly_used(read) ||
        !assumes_nothing_of(written) || !assumes_nothing_of(read))
        return false;
    const lw_memory *from = read, *to = written;
    for (; from->has_rows && to->has_rows; from = from->table, to = to->table)
        if (!from->table || !to->table)
            return false;
    LW_EACH(touch, read->touches)
        if (from->has_rows || to->has_rows || !has_twin(written, *touch, from->base->term, to->base->term))
            return false;
    return true;
}

void lw_find_mirrors(lw_judgement *j)
{
    LW_EACH(need, j->nest->separations)
        if (need->kind == LW_GUARD_DISJOINT && j->loop->updates.count == 0 &&
            only_mirrors(need->second, need->first))
            need->same_is_safe = need->is_mirror = true;
}
