/* The test of one pair of touches. Proof comes first, then a guard that would usually pass, then a witness.
 */
#include "analyses/loops/dependence.h"

#include "analyses/loops/entry.h"
#include "analyses/loops/reasons.h"
#include "ir/print.h"
#include "ir/tree.h"

/* In atoms. Nobody could read a larger one, and it would seldom pass. */
enum { LARGEST_GUARD = 14 };

typedef enum {
    LOOSE, /* as FULL, but with little said of remainders; for grids that wrap round in several directions */
    BARE,  /* the loops' bounds alone, which decide most pairs */
    FULL,  /* conditions, declared lengths and the context too */
} detail;

/* What a guard on an array of indices, or on the sizes, lets the solver take for granted. */
typedef struct {
    const lw_memory *indices; /* null for nothing */
    lw_guard_kind kind;
    const lw_term *sizes; /* a condition on them, or null */
} premise;

typedef struct {
    const lw_pair *pair;
    lw_arena *arena;
    lw_system system;
    premise premise;
    lw_needs needs;
    bool gave_up;
} test;

static lw_problem *new_problem(const lw_pair *pair)
{
    return lw_problem_new(pair->nest->facts->solver, pair->nest->terms, pair->relation.shared_depth);
}

static const char *relation_text(const lw_pair *pair, lw_problem *p)
{
    const lw_relation *relation = &pair->relation;
    if (!relation->first)
        return "true";
    const char *first = lw_value_text(p, relation->first->counter, LW_FIRST);
    const char *second = lw_value_text(p, relation->second->counter, LW_SECOND);
    bool is_symmetric = pair->first == pair->second;
    const char *differ = lw_format(p->arena, "0 %s %s - %s",
                                   relation->only_earlier || is_symmetric ? "<" : "!=", second, first);
    if (!relation->first_stage)
        return differ;
    first = lw_value_text(p, relation->first_stage, LW_FIRST);
    return lw_format(p->arena, "%s and 0 <= %s - %s", differ, first,
                     lw_value_text(p, relation->second_stage, LW_SECOND));
}

static const char *domain_text(const lw_touch *touch, lw_problem *p, lw_side side, detail level)
{
    const char *runs = lw_levels_text(p, touch->level, side);
    if (level == BARE)
        return runs;
    const char *taken = lw_path_text(p, touch->path, side);
    return lw_format(p->arena, "%s and %s and %s", runs, taken,
                     lw_subscripts_text(p, touch->subscripts, side));
}

static const char *premise_text(const test *t, lw_problem *p)
{
    LW_VEC(lw_variable) loads = {0};
    LW_EACH(variable, p->variables)
        if (t->premise.indices &&
            lw_indexed_memory(t->pair->nest, lw_term_atom(variable->term)) == t->premise.indices)
            LW_PUSH(p->arena, loads, *variable);
    const char *text = t->premise.sizes ? lw_condition_text(p, t->premise.sizes, LW_FIRST) : "true";
    LW_EACH(a, loads)
        for (const lw_variable *b = loads.items; b < a; b++) {
            const char *x = lw_value_text(p, lw_term_atom(a->term)->operands[0], a->side);
            const char *y = lw_value_text(p, lw_term_atom(b->term)->operands[0], b->side);
            const char *form =
                t->premise.kind == LW_GUARD_ASCENDING
                    ? "%1$s and ((0 < %3$s - %2$s and %4$s <= %5$s) or (0 = %3$s - %2$s and %4$s = %5$s)"
                      " or (0 > %3$s - %2$s and %4$s >= %5$s))"
                    : "%1$s and (0 = %3$s - %2$s or %4$s != %5$s)";
            text = lw_format(p->arena, form, text, x, y, a->name, b->name);
        }
    return text;
}

/* That both touches happen, in iterations that count, and that `event` holds. The root's counters are named
 * first, so that a sample keeps them small. */
static const char *formula_of(const test *t, lw_problem *p, const char *relation, const char *event,
                              detail level)
{
    const char *first = domain_text(t->pair->first, p, LW_FIRST, level);
    const char *second = domain_text(t->pair->second, p, LW_SECOND, level);
    const char *given = premise_text(t, p);
    if (level != BARE) {
        given = lw_format(p->arena, "%s%s", given, lw_tables_text(t->pair->nest, p));
        lw_problem_add_context(p, t->pair->nest->context);
    }
    return lw_format(p->arena, "%s and %s and %s and %s and %s", event, relation, first, second, given);
}

static bool is_other_wrap(const lw_atom *atom, const void *known)
{
    return atom != known && atom->kind == LW_ATOM_MOD && atom->depth > 0 && atom->operands[1]->count > 0;
}

static bool wraps_twice(const lw_touch *touch)
{
    const lw_atom *first = lw_term_find(touch->offset, is_other_wrap, NULL);
    return first && lw_term_find(touch->offset, is_other_wrap, first);
}

/* Whether the touches can meet, or with a split, whether that can overflow. */
static bool is_possible(test *t, const lw_split *split)
{
    if (split ? lw_plainly_fits(t->pair, split) : lw_plainly_differ(t->pair, &t->system))
        return false;
    lw_answer answer = LW_YES;
    for (detail level = wraps_twice(t->pair->first) ? LOOSE : BARE; level <= FULL && answer != LW_NO;
         level++) {
        g_autoptr(lw_problem) p = new_problem(t->pair);
        p->has_loose_remainders = level == LOOSE;
        const char *relation = relation_text(t->pair, p);
        const char *event = split ? lw_overflow_text(p, split) : lw_system_text(p, &t->system);
        answer = lw_problem_solve(p, formula_of(t, p, relation, event, level));
    }
    t->gave_up |= answer == LW_GAVE_UP;
    return answer != LW_NO;
}

static const char *long_running_text(lw_problem *p, const lw_touch *touch, lw_side side, int least, int inner)
{
    const char *text = domain_text(touch, p, side, FULL);
    for (const lw_level *level = touch->level; level; level = level->parent)
        if (!level->trips || (level->trips->count > 0 && level->trips->most > inner))
            text = lw_format(p->arena, "%s and %d <= %s", text, level->parent ? MIN(least, inner) : least,
                             lw_value_text(p, level->counter, side));
    return text;
}

/* Whether two loops move the touch by different fixed strides, as in a[i * 300 + j]. */
static bool has_rows(const lw_touch *touch)
{
    int64_t stride = 0;
    LW_EACH(monomial, *touch->offset) {
        if (monomial->degree > 1 || monomial->atoms[0]->kind != LW_ATOM_COUNTER)
            continue;
        if (stride != 0 && stride != ABS(monomial->coefficient))
            return true;
        stride = ABS(monomial->coefficient);
    }
    return false;
}

/* A size that is kept in a struct is no harder to read than one in a variable. */
static int readable_size(const lw_term *term)
{
    int size = 0;
    LW_EACH(monomial, *term)
        for (int i = 0; i < monomial->degree; i++) {
            const lw_atom *atom = monomial->atoms[i];
            size++;
            for (int k = 0; atom->kind != LW_ATOM_LOAD && k < LW_MAX_OPERANDS && atom->operands[k]; k++)
                size += readable_size(atom->operands[k]);
        }
    return size;
}

/* A guard is worth having only if it can hold while the loops are as long as they can be. Rows of a fixed
 * length are meant to limit the sizes, so there it is enough that they are not tiny. */
static bool may_hold_when_long(const lw_pair *pair, const lw_term *guard)
{
    static const int lengths[] = {1 << 20, 100, 16, 1};
    bool in_rows = has_rows(pair->first) || has_rows(pair->second);
    int inner = in_rows ? 2 : 8;
    for (size_t i = in_rows ? 2 : 0; i < G_N_ELEMENTS(lengths); i++) {
        g_autoptr(lw_problem) p = new_problem(pair);
        const char *holds = lw_condition_text(p, guard, LW_FIRST);
        const char *first = long_running_text(p, pair->first, LW_FIRST, lengths[i], inner);
        const char *second = long_running_text(p, pair->second, LW_SECOND, lengths[i], inner);
        const char *runs = lw_format(p->arena, "%s and %s", first, second);
        lw_problem_add_context(p, pair->nest->context);
        if (lw_problem_solve(p, runs) != LW_NO)
            return lw_problem_solve(p, lw_format(p->arena, "%s and %s", runs, holds)) == LW_YES;
    }
    return false;
}

bool lw_is_plausible_guard(const lw_pair *pair, const lw_term *guard)
{
    return guard && readable_size(guard) <= LARGEST_GUARD && may_hold_when_long(pair, guard);
}

static bool need(test *t, const lw_term *guard)
{
    const lw_touch *writer = t->pair->first->is_write ? t->pair->first : t->pair->second;
    LW_PUSH(t->arena, t->needs,
            (lw_need){.reason = LW_REASON_SIZE_DEPENDENT, .condition = guard, .cause = writer->place});
    return true;
}

static bool need_condition(test *t, const lw_term *guard)
{
    return lw_is_plausible_guard(t->pair, guard) && need(t, guard);
}

static void list_parts(lw_arena *arena, const lw_term *guard, lw_term_list *parts)
{
    const lw_atom *both = lw_term_as(guard, LW_ATOM_AND);
    for (int i = 0; both && i < 2; i++)
        list_parts(arena, both->operands[i], parts);
    if (!both)
        LW_PUSH(arena, *parts, guard);
}

/* Many pairs need the same parts, or weaker ones, which are then tested only once. */
static bool need_parts(test *t, const lw_term *guard)
{
    lw_term_list parts = {0};
    if (guard)
        list_parts(t->arena, guard, &parts);
    LW_EACH(part, parts)
        if (readable_size(*part) > LARGEST_GUARD)
            return false;
    if (!guard || !may_hold_when_long(t->pair, guard))
        return false;
    LW_EACH(part, parts)
        need(t, *part);
    return true;
}

static bool is_exact(const lw_term *term, int depth);

static bool has_varying_product(const lw_term *term, int depth)
{
    LW_EACH(monomial, *term)
        if (monomial->degree > 1 && lw_term_factors(term, monomial)->depth > depth)
            return true;
    return false;
}

static bool is_inexact_atom(const lw_atom *atom, const void *data)
{
    const lw_level *level = atom->key;
    if (atom->depth <= *(const int *)data)
        return false;
    if (atom->kind == LW_ATOM_COUNTER)
        return atom->depth > 1 &&
               (!level->is_exact || level->trips->from_data || !is_exact(level->trips, *(const int *)data));
    if (atom->kind <= LW_ATOM_APPLY || (atom->kind == LW_ATOM_DIV && atom->operands[1]->count > 0))
        return true;
    for (int i = 0; i < LW_MAX_OPERANDS && atom->operands[i]; i++)
        if (has_varying_product(atom->operands[i], *(const int *)data))
            return true;
    return false;
}

static bool is_exact(const lw_term *term, int depth)
{
    return !has_varying_product(term, depth) && !lw_term_find(term, is_inexact_atom, &depth);
}

/* Where the solver cannot follow a subscript, a solution is no proof of anything. */
static bool is_exact_system(const test *t)
{
    int depth = t->pair->relation.shared_depth;
    LW_EACH(equation, t->system.equations)
        if (!is_exact(equation->first, depth) || !is_exact(equation->second, depth))
            return false;
    return true;
}

static bool moves_by_data(const lw_touch *touch)
{
    return touch->offset->from_data || touch->base->term->from_data;
}

/* Where only some sizes make the touches meet, as in a[i] = a[i + m], the guard rules those out. */
static bool guard_sizes(test *t)
{
    if (!is_exact_system(t))
        return false;
    g_autoptr(lw_problem) p = new_problem(t->pair);
    const char *relation = relation_text(t->pair, p);
    const char *meet = formula_of(t, p, relation, lw_system_text(p, &t->system), FULL);
    if (need_condition(t, lw_problem_exclude(p, meet, "true")))
        return true;
    /* A guard that also lists the ways in which the touches may not happen at all can be too long. */
    const char *first = domain_text(t->pair->first, p, LW_FIRST, FULL);
    const char *happen =
        lw_format(p->arena, "%s and %s", first, domain_text(t->pair->second, p, LW_SECOND, FULL));
    return need_condition(t, lw_problem_exclude(p, meet, happen));
}

/* For u[i] and u[i + size], it is enough that the gap between them is wider than the loop is long. For
 * a[j * 300 + k] and a[j * 300 + pivot], it is also enough that they are less than a row apart. Only the run
 * can show which is meant. */
static bool guard_gap(test *t)
{
    for (size_t i = 0; i < t->system.equations.count && is_exact_system(t); i++) {
        const lw_equation *equation = &t->system.equations.items[i];
        const lw_term *far = lw_gap_guard(t->pair, equation), *near = lw_window_guard(t->pair, equation);
        const lw_term *ways[] = {far && near ? lw_term_or(near, far) : NULL, near, far};
        for (size_t way = 0; way < G_N_ELEMENTS(ways); way++)
            if (ways[way] && ways[way]->count > 0 && need_parts(t, ways[way]))
                return true;
    }
    return false;
}

static bool is_parity(const lw_atom *atom, G_GNUC_UNUSED const void *data)
{
    return atom->kind == LW_ATOM_MOD && atom->depth > 0 && lw_term_is(atom->operands[1], 2);
}

static bool has_colours(const lw_touch *touch)
{
    for (const lw_path *path = touch->path; path; path = path->older)
        if (lw_term_find(path->condition, is_parity, NULL))
            return true;
    return lw_term_find(touch->offset, is_parity, NULL);
}

/* A chessboard that wraps round keeps its colours apart only if its side is even. */
static bool guard_even_side(test *t)
{
    const lw_level *level = t->pair->relation.first;
    if (!level || !lw_is_computable(level->trips) || level->trips->count == 0 || !has_colours(t->pair->first))
        return false;
    const lw_term *rest = lw_term_mod(level->trips, lw_term_constant(level->trips->table, 2), &lw_type_long);
    const lw_term *even = t->premise.sizes = lw_term_not(lw_term_truth(rest));
    bool helps = !is_possible(t, NULL);
    t->premise.sizes = NULL;
    return helps && need_condition(t, even);
}

static bool is_dense_list(const lw_memory *memory, const lw_type *type)
{
    LW_EACH(touch, memory->touches)
        if (!lw_same_type((*touch)->type, type))
            return false;
    return memory->low && !memory->has_rows && !memory->array.is_written;
}

static bool is_range_end(const lw_touch *touch, const lw_atom *start)
{
    for (const lw_level *level = touch->level; level; level = level->parent)
        if (level->trips && lw_term_mentions(level->trips, start))
            return true;
    return false;
}

/* Updates that commute need no promise that the indices differ, which would seldom be kept. */
static bool guard_indices(test *t)
{
    const lw_pair *pair = t->pair;
    const lw_atom *index = NULL;
    LW_EACH(equation, t->system.equations)
        index = index ? index : lw_term_find(equation->first, lw_is_varying_index, pair->nest);
    const lw_memory *indices = index ? lw_indexed_memory(pair->nest, index) : NULL;
    if (!indices || !is_dense_list(indices, index->type))
        return false;
    bool is_range = is_range_end(pair->first, index);
    if (!is_range && lw_updates_commute(pair->first->update, pair->second->update))
        return false;
    t->premise = (premise){indices, is_range ? LW_GUARD_ASCENDING : LW_GUARD_NO_REPEATS, NULL};
    bool helps = !is_possible(t, NULL);
    if (helps)
        LW_PUSH(t->arena, t->needs,
                (lw_need){.reason = is_range ? LW_REASON_RANGES_OVERLAP : LW_REASON_INDEX_REPEATS,
                          .kind = t->premise.kind,
                          .first = indices,
                          .element_type = index->type,
                          .cause = pair->first->place});
    t->premise.indices = NULL;
    return helps;
}

static bool has_witness(const test *t, const lw_split *split, lw_reason *reason)
{
    if (!t->pair->wants_witness || !is_exact_system(t))
        return false;
    g_autoptr(lw_problem) p = new_problem(t->pair);
    const char *relation = relation_text(t->pair, p);
    const char *event = split ? lw_spill_text(p, &t->system, split) : lw_system_text(p, &t->system);
    LW_EACH(equation, t->system.equations)
        LW_EACH(monomial, *lw_term_sub(equation->first, equation->second))
            p->needs_true_products |= monomial->degree > 1;
    return lw_find_witness(t->pair, p, formula_of(t, p, relation, event, FULL), reason);
}

static lw_outcome fail(const test *t, const lw_split *split, lw_reason *reason)
{
    if (has_witness(t, split, reason))
        return LW_DEPENDENT;
    if (!t->pair->wants_witness)
        return LW_UNDECIDED;
    lw_arena *arena = t->pair->nest->arena;
    const lw_touch *first = t->pair->first, *second = t->pair->second;
    const lw_touch *unclear = moves_by_data(second) ? second : first;
    const char *a = lw_expr_text(arena, first->place), *b = lw_expr_text(arena, second->place);
    const char *question = lw_same_expr(first->place, second->place)
                               ? lw_format(arena, "%s may be the same element in two iterations", a)
                               : lw_format(arena, "%s in one iteration may be %s in another", a, b);
    const char *cause = "the subscripts are beyond what the analysis can solve";
    if (t->gave_up)
        cause = "deciding that went over the solver's budget";
    else if (moves_by_data(unclear))
        cause = "that depends on data that are known only at run time";
    *reason = (lw_reason){t->gave_up ? LW_REASON_BUDGET : LW_REASON_UNKNOWN_SUBSCRIPT,
                          unclear->place->origin.range, lw_format(arena, "%s: %s.", question, cause), NULL};
    return LW_UNDECIDED;
}

static bool is_proven(test *t)
{
    LW_EACH(split, t->system.splits)
        if (is_possible(t, split))
            return false;
    return t->system.splits.count > 0 && !is_possible(t, NULL);
}

/* The condition under which one reading of the strides holds and keeps the touches apart; or null. */
static const lw_term *guard_of_reading(const test *t, lw_reading reading)
{
    test other = {.pair = t->pair, .arena = t->arena, .system = lw_system_of(t->arena, t->pair, reading)};
    if (is_possible(&other, NULL))
        return NULL;
    const lw_term *all = lw_term_constant(t->pair->nest->terms, 1);
    LW_EACH(split, other.system.splits) {
        if (!is_possible(&other, split))
            continue;
        const lw_term *guard = lw_split_guard(t->pair, &other.system, split);
        if (!guard || readable_size(guard) > 2 * LARGEST_GUARD)
            return NULL;
        all = lw_term_and(all, guard);
    }
    return lw_term_is(all, 0) ? NULL : all;
}

/* In a[i + j * row + k * plane], only the run can show which stride is the larger. */
static bool guard_strides(test *t)
{
    const lw_term *usual = guard_of_reading(t, LW_PLAINLY), *reversed = guard_of_reading(t, LW_INSIDE_OUT);
    if (!usual || !reversed)
        return (usual || reversed) && need(t, usual ? usual : reversed);
    return need(t, lw_term_or(usual, reversed));
}

static lw_outcome decide(test *t, lw_reason *reason)
{
    const lw_pair *pair = t->pair;
    t->system = lw_system_of(t->arena, pair, LW_PLAINLY);
    if (t->system.splits.count > 1) {
        test by_blocks = {
            .pair = pair, .arena = t->arena, .system = lw_system_of(t->arena, pair, LW_BY_BLOCKS)};
        if (by_blocks.system.splits.count < t->system.splits.count && is_proven(&by_blocks))
            return LW_INDEPENDENT;
    }
    if (t->system.is_guessed && pair->may_guard && !is_proven(t) && guard_strides(t))
        return LW_INDEPENDENT;
    if (is_possible(t, NULL)) {
        if (lw_ranges_differ(pair))
            return LW_INDEPENDENT;
        test by_rows = {.pair = pair, .arena = t->arena, .system = lw_system_of(t->arena, pair, LW_BY_ROWS)};
        if (by_rows.system.splits.count > t->system.splits.count && is_proven(&by_rows))
            return LW_INDEPENDENT;
        bool commute = lw_updates_commute(pair->first->update, pair->second->update);
        if (!pair->may_guard ||
            !((!commute && (guard_even_side(t) || guard_sizes(t) || guard_gap(t))) || guard_indices(t)))
            return fail(t, NULL, reason);
    }
    LW_EACH(split, t->system.splits)
        if (is_possible(t, split) && !lw_ranges_differ(pair) &&
            !(pair->may_guard && need_parts(t, lw_split_guard(pair, &t->system, split))))
            return fail(t, split, reason);
    return LW_INDEPENDENT;
}

/* If they are, that takes the place of any other guard. */
static bool are_in_different_planes(test *t, bool may_guard)
{
    const lw_pair *pair = t->pair;
    const lw_term *differ = lw_planes_differ(pair);
    bool is_certain = lw_is_certain(pair->nest->facts->solver, pair->nest->context, NULL, NULL, differ);
    if (!is_certain && !(may_guard && differ->count > 0 && lw_is_computable(differ) &&
                         !lw_updates_commute(pair->first->update, pair->second->update) &&
                         lw_is_plausible_guard(pair, differ)))
        return false;
    t->needs.count = 0;
    return is_certain || need(t, differ);
}

static bool may_differ_in_row(const lw_pair *pair)
{
    const lw_atom *first = pair->first->base;
    return !pair->displacement && (first != pair->second->base || first->depth > pair->relation.shared_depth);
}

lw_outcome lw_test_pair(const lw_pair *pair, lw_needs *needs, lw_reason *reason)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    test t = {.pair = pair, .arena = arena};
    bool is_plain =
        (!pair->displacement && lw_never_meet(pair->first, pair->second)) || lw_subscripts_differ(pair);
    lw_outcome outcome = is_plain ? LW_INDEPENDENT : decide(&t, reason);
    if (outcome != LW_INDEPENDENT && !are_in_different_planes(&t, pair->may_guard))
        return outcome;
    if (outcome == LW_INDEPENDENT && t.needs.count > 0)
        are_in_different_planes(&t, t.system.is_guessed);
    if (may_differ_in_row(pair))
        LW_PUSH(arena, t.needs,
                (lw_need){.reason = LW_REASON_SHARED_ROWS,
                          .kind = LW_GUARD_DISTINCT_ROWS,
                          .first = pair->first->memory,
                          .cause = pair->first->place});
    LW_EACH(need, t.needs)
        LW_PUSH(pair->nest->arena, *needs, *need);
    return LW_INDEPENDENT;
}
