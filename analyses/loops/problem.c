#include "analyses/loops/problem.h"

#include "analyses/loops/entry.h"
#include "ir/tree.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Each choice doubles the solver's work. */
enum { MOST_CONTEXT_CHOICES = 5, LARGEST_PATH = 60, LARGEST_CONTEXT_CONDITION = 12 };

static void free_text(void *text)
{
    g_string_free(text, TRUE);
}

static GString *new_text(lw_problem *p, const char *start)
{
    return lw_arena_adopt(p->arena, g_string_new(start), free_text);
}

lw_problem *lw_problem_new(lw_solver *solver, lw_terms *terms, int shared_depth)
{
    lw_arena *arena = lw_arena_new();
    lw_problem *p = LW_NEW(arena, lw_problem);
    *p = (lw_problem){.arena = arena, .solver = solver, .terms = terms, .shared_depth = shared_depth};
    for (int side = 0; side < LW_SIDES; side++) {
        p->facts[side] = new_text(p, "");
        p->exact[side] = new_text(p, "");
    }
    return p;
}

void lw_problem_free(lw_problem *p)
{
    lw_arena_free(p->arena);
}

static lw_side side_of(const lw_problem *p, const lw_term *term, lw_side side)
{
    return term->table != p->terms || term->depth <= p->shared_depth ? LW_SHARED : side;
}

static const lw_variable *find_variable(const lw_problem *p, const lw_term *term, lw_side side)
{
    LW_EACH(variable, p->variables)
        if (variable->term == term && variable->side == side_of(p, term, side))
            return variable;
    return NULL;
}

static void add(GString *conjunction, const char *formula)
{
    g_string_append_printf(conjunction, " and (%s)", formula);
}

static const char *quotient_fact(lw_problem *p, const lw_term *dividend, const char *a, int64_t divisor,
                                 const char *q)
{
    const char *rest = lw_format(p->arena, "%s - %" PRId64 " * %s", a, divisor, q);
    const char *up = lw_format(p->arena, "0 <= %s < %" PRId64, rest, divisor);
    if (dividend->least >= 0)
        return up;
    return lw_format(p->arena, "(%s >= 0 and %s) or (%s < 0 and -%" PRId64 " < %s <= 0)", a, up, a, divisor,
                     rest);
}

static const char *new_variable(lw_problem *p, const lw_term *term, lw_side side)
{
    lw_variable variable = {term, side, lw_format(p->arena, "v%d", p->names++), 0};
    LW_PUSH(p->arena, p->variables, variable);
    return variable.name;
}

/* A remainder by a size is modelled over the few periods that a wrapped index spans. */
static const char *remainder_fact(lw_problem *p, const lw_atom *atom, const char *v, lw_side side)
{
    const lw_term *dividend = atom->operands[0], *divisor = atom->operands[1];
    const char *a = lw_value_text(p, dividend, side), *b = lw_value_text(p, divisor, side);
    if (divisor->count == 0 && divisor->constant > 0)
        return lw_format(p->arena, "%s = %s - %" PRId64 " * %s", v, a, divisor->constant,
                         lw_value_text(p, lw_term_div(dividend, divisor, atom->type), side));
    if (p->has_loose_remainders)
        return lw_format(p->arena, "%2$s < 0 or (-%2$s < %3$s < %2$s and (%1$s < 0 or 0 <= %3$s))", a, b, v);
    add(p->exact[side], lw_format(p->arena, "%s > 0 and -%s < %s < 3 * %s", b, b, a, b));
    return lw_format(p->arena,
                     "%2$s < 0 or (-%2$s < %1$s < %2$s and %3$s = %1$s) or "
                     "(%2$s <= %1$s < 2 * %2$s and %3$s = %1$s - %2$s) or "
                     "(2 * %2$s <= %1$s < 3 * %2$s and %3$s = %1$s - 2 * %2$s) or "
                     "(%1$s >= 3 * %2$s and 0 <= %3$s < %2$s) or (%1$s <= -%2$s and -%2$s < %3$s <= 0)",
                     a, b, v);
}

static const char *wrap_fact(lw_problem *p, const lw_atom *atom, const char *v, lw_side side)
{
    const lw_term *operand = atom->operands[0];
    const char *t = lw_value_text(p, operand, side);
    double values = ldexp(1, 8 * (int)atom->type->size), least = atom->type->is_signed ? -values / 2 : 0;
    const char *range = lw_format(p->arena, "%.0f <= %s < %.0f", least, v, least + values);
    /* A byte is often meant to wrap round. No witness rests on a wider type's doing so. */
    if (atom->type->size > 1)
        add(p->exact[side], lw_format(p->arena, "%s = %s", v, t));
    if (atom->type->size <= 2)
        return lw_format(p->arena, "%s and (%s - %s) mod %.0f = 0", range, t, v, values);
    GString *cases = new_text(p, "");
    g_string_append_printf(cases, "%s and (%s = %s", range, v, t);
    if (operand->least < least)
        g_string_append_printf(cases, " or %s >= %s + %.0f", v, t, values);
    if (operand->most >= least + values)
        g_string_append_printf(cases, " or %s <= %s - %.0f", v, t, values);
    return g_string_append(cases, ")")->str;
}

/* Null for an opaque atom. */
static const char *fact_of(lw_problem *p, const lw_atom *atom, const char *v, lw_side side)
{
    const lw_term *a = atom->operands[0], *b = atom->operands[1];
    if (atom->kind == LW_ATOM_COUNTER)
        return "true";
    if (atom->kind < LW_ATOM_DIV || (atom->kind == LW_ATOM_WRAP && lw_term_base(a)) ||
        !lw_is_integer(atom->type))
        return NULL;
    if (atom->term->table != p->terms && p->context_choices++ >= MOST_CONTEXT_CHOICES)
        return NULL;
    switch (atom->kind) {
    case LW_ATOM_DIV:
        if (b->count > 0 || b->constant <= 0)
            return NULL;
        return quotient_fact(p, a, lw_value_text(p, a, side), b->constant, v);
    case LW_ATOM_MOD:
        return remainder_fact(p, atom, v, side);
    case LW_ATOM_MIN:
    case LW_ATOM_MAX:
        return lw_format(p->arena, "%1$s %2$s %3$s and %1$s %2$s %4$s and (%1$s = %3$s or %1$s = %4$s)", v,
                         atom->kind == LW_ATOM_MIN ? "<=" : ">=", lw_value_text(p, a, side),
                         lw_value_text(p, b, side));
    case LW_ATOM_SELECT:
        return lw_format(p->arena, "(%2$s and %1$s = %3$s) or (not (%2$s) and %1$s = %4$s)", v,
                         lw_condition_text(p, a, side), lw_value_text(p, b, side),
                         lw_value_text(p, atom->operands[2], side));
    case LW_ATOM_WRAP:
        return wrap_fact(p, atom, v, side);
    default:
        return lw_format(p->arena, "(%2$s and %1$s = 1) or (not (%2$s) and %1$s = 0)", v,
                         lw_condition_text(p, atom->term, side));
    }
}

static const char *variable_text(lw_problem *p, const lw_term *term, lw_side side)
{
    const lw_variable *known = find_variable(p, term, side);
    if (known)
        return known->name;
    side = side_of(p, term, side);
    const char *name = new_variable(p, term, side);
    double limit = p->has_full_ranges ? UINT32_MAX : UINT16_MAX;
    if (fabs(term->least) <= limit)
        add(p->facts[side], lw_format(p->arena, "%s >= %.0f", name, term->least));
    if (fabs(term->most) <= limit)
        add(p->facts[side], lw_format(p->arena, "%s <= %.0f", name, term->most));
    const char *fact = lw_term_atom(term) ? fact_of(p, lw_term_atom(term), name, side) : NULL;
    if (fact)
        add(p->facts[side], fact);
    p->has_opaque[side] |= !fact;
    return name;
}

const char *lw_value_text(lw_problem *p, const lw_term *term, lw_side side)
{
    GString *text = new_text(p, "");
    g_string_printf(text, "(%" PRId64, term->constant);
    LW_EACH(monomial, *term)
        g_string_append_printf(text, " %c %" PRId64 " * %s", monomial->coefficient < 0 ? '-' : '+',
                               (int64_t)llabs(monomial->coefficient),
                               variable_text(p, lw_term_factors(term, monomial), side));
    return g_string_append(text, ")")->str;
}

const char *lw_condition_text(lw_problem *p, const lw_term *condition, lw_side side)
{
    const lw_atom *atom = lw_term_atom(condition);
    const lw_term *a = atom ? atom->operands[0] : NULL;
    if (condition->count == 0)
        return condition->constant ? "true" : "false";
    switch (atom ? atom->kind : LW_ATOM_UNKNOWN) {
    case LW_ATOM_NONNEGATIVE:
        return lw_format(p->arena, "0 <= %s", lw_value_text(p, a, side));
    case LW_ATOM_ZERO:
        return lw_format(p->arena, "0 = %s", lw_value_text(p, a, side));
    case LW_ATOM_NOT:
        return lw_format(p->arena, "(not (%s))", lw_condition_text(p, a, side));
    case LW_ATOM_AND:
    case LW_ATOM_OR:
        return lw_format(p->arena, "(%s %s %s)", lw_condition_text(p, a, side),
                         atom->kind == LW_ATOM_AND ? "and" : "or",
                         lw_condition_text(p, atom->operands[1], side));
    default:
        return lw_format(p->arena, "1 <= %s", lw_value_text(p, condition, side));
    }
}

const char *lw_levels_text(lw_problem *p, const lw_level *level, lw_side side)
{
    if (!level)
        return "true";
    GString *text = new_text(p, lw_levels_text(p, level->parent, side));
    lw_value_text(p, level->counter, side);
    if (level->runs)
        add(text, lw_condition_text(p, level->runs, side));
    /* A negative size that became a size_t would keep the loop going for centuries. */
    if (level->is_exact && lw_term_may_be_huge(level->trips))
        add(text, lw_format(p->arena, "%s < %.0f", lw_value_text(p, level->trips, side), ldexp(1, 60)));
    return text->str;
}

/* Leaving conditions out only admits more points, but the side is then no longer exact. */
const char *lw_path_text(lw_problem *p, const lw_path *path, lw_side side)
{
    GString *text = new_text(p, "true");
    for (int size = 0; path; path = path->older)
        if (size + path->condition->size <= LARGEST_PATH) {
            size += path->condition->size;
            add(text, lw_condition_text(p, path->condition, side));
        } else {
            p->has_opaque[side] = true;
        }
    return text->str;
}

const char *lw_subscripts_text(lw_problem *p, const lw_subscript *subscript, lw_side side)
{
    GString *text = new_text(p, "true");
    for (; subscript; subscript = subscript->outer)
        if (subscript->extent)
            add(text, lw_format(p->arena, "0 <= %s < %s", lw_value_text(p, subscript->index, side),
                                lw_value_text(p, subscript->extent, side)));
    return text->str;
}

static void append_name(GString *list, const char *name)
{
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", name);
}

static const char *quantified(lw_problem *p, const GString *names, const char *formula)
{
    return names->len ? lw_format(p->arena, "exists (%s : %s)", names->str, formula) : formula;
}

const char *lw_exists_text(lw_problem *p, const char *formula)
{
    GString *names = new_text(p, "");
    size_t kept = 0;
    LW_EACH(variable, p->variables)
        if (variable->side == LW_SECOND)
            append_name(names, variable->name);
        else
            p->variables.items[kept++] = *variable;
    p->variables.count = kept;
    formula = lw_format(p->arena, "(%s)%s%s", formula, p->facts[LW_SECOND]->str, p->exact[LW_SECOND]->str);
    g_string_truncate(p->facts[LW_SECOND], 0);
    g_string_truncate(p->exact[LW_SECOND], 0);
    p->has_opaque[LW_SECOND] = false;
    return quantified(p, names, formula);
}

static bool is_variable(const lw_atom *atom, const void *problem)
{
    return find_variable(problem, atom->term, LW_SHARED);
}

static void add_if_relevant(lw_problem *p, const lw_term *condition)
{
    if (!condition || condition->size > LARGEST_CONTEXT_CONDITION || !lw_term_find(condition, is_variable, p))
        return;
    if (!lw_term_as(condition, LW_ATOM_NONNEGATIVE) && !lw_term_as(condition, LW_ATOM_ZERO) &&
        p->context_choices++ >= MOST_CONTEXT_CHOICES)
        return;
    add(p->facts[LW_SHARED], lw_condition_text(p, condition, LW_SHARED));
}

static const lw_term *definition_of(const lw_term *term)
{
    const lw_atom *atom = lw_term_atom(term);
    const lw_atom *pointer = atom && atom->kind == LW_ATOM_WRAP ? lw_term_base(atom->operands[0]) : NULL;
    if (pointer)
        return pointer->definition ? lw_term_as_integer(pointer->definition) : NULL;
    if (atom)
        return atom->definition;
    const lw_term *product = NULL;
    for (int i = 0; i < term->items[0].degree; i++) {
        const lw_term *factor = term->items[0].atoms[i]->definition;
        if (!factor)
            return NULL;
        product = product ? lw_term_mul(product, factor) : factor;
    }
    return product;
}

void lw_problem_add_context(lw_problem *p, const lw_context *context)
{
    if (!context)
        return;
    for (size_t i = 0, count = p->variables.count; i < count; i++) {
        lw_variable variable = p->variables.items[i];
        const lw_term *definition = definition_of(variable.term);
        if (definition)
            add(p->facts[LW_SHARED],
                lw_format(p->arena, "%s = %s", variable.name, lw_value_text(p, definition, LW_SHARED)));
    }
    for (const lw_level *level = context->level; level; level = level->parent)
        add_if_relevant(p, level->runs);
    for (const lw_path *path = context->path; path; path = path->older)
        add_if_relevant(p, path->condition);
}

/* Of two divisions by one size: equal remainders have dividends that are equal or a whole size apart, and
 * equal quotients have dividends as far apart as their remainders. */
static const char *division_facts(lw_problem *p)
{
    GString *text = new_text(p, "");
    LW_EACH(rest, p->variables) {
        const lw_atom *atom = rest->side == LW_FIRST ? lw_term_as(rest->term, LW_ATOM_MOD) : NULL;
        if (!atom || atom->operands[1]->count == 0 || atom->operands[1]->depth > p->shared_depth)
            continue;
        const lw_term *dividend = atom->operands[0],
                      *quotient = lw_term_div(dividend, atom->operands[1], atom->type);
        const lw_variable *first = find_variable(p, quotient, LW_FIRST),
                          *second = find_variable(p, quotient, LW_SECOND);
        const lw_variable *other_rest = find_variable(p, rest->term, LW_SECOND);
        if (!other_rest)
            continue;
        const char *gap = lw_format(p->arena, "%s - %s", lw_value_text(p, dividend, LW_FIRST),
                                    lw_value_text(p, dividend, LW_SECOND));
        add(text,
            lw_format(p->arena, "%1$s != %2$s or 0 = %3$s or 0 <= %3$s - %4$s or 0 >= %3$s + %4$s",
                      rest->name, other_rest->name, gap, lw_value_text(p, atom->operands[1], LW_SHARED)));
        if (first && second)
            add(text, lw_format(p->arena, "%s != %s or 0 = %s - %s + %s", first->name, second->name, gap,
                                rest->name, other_rest->name));
    }
    return text->str;
}

/* Whether a variable is a counter times an invariant that the problem also has by itself. */
static bool is_block_start(const lw_problem *p, const lw_term *term, const lw_atom **counter,
                           const lw_atom **step)
{
    const lw_monomial *product = &term->items[0];
    if (product->degree != 2)
        return false;
    bool counts_first = product->atoms[0]->kind == LW_ATOM_COUNTER;
    *counter = product->atoms[!counts_first];
    *step = product->atoms[counts_first];
    return (*counter)->kind == LW_ATOM_COUNTER && (*step)->depth == 0 &&
           find_variable(p, (*step)->term, LW_SHARED);
}

/* With a positive step no block starts below 0, and two blocks start at least a step apart. */
static const char *block_facts(lw_problem *p)
{
    GString *text = new_text(p, "");
    LW_EACH(start, p->variables) {
        const lw_atom *counter = NULL, *step = NULL;
        if (!is_block_start(p, start->term, &counter, &step))
            continue;
        const char *size = find_variable(p, step->term, LW_SHARED)->name;
        add(text, lw_format(p->arena, "%s < 1 or %s >= 0", size, start->name));
        const lw_variable *other = start->side == LW_FIRST ? find_variable(p, start->term, LW_SECOND) : NULL;
        const lw_variable *first = find_variable(p, counter->term, LW_FIRST),
                          *second = find_variable(p, counter->term, LW_SECOND);
        if (other && first && second)
            add(text,
                lw_format(
                    p->arena,
                    "%1$s < 1 or (%2$s = %3$s and %4$s = %5$s) or (%2$s < %3$s and %4$s + %1$s <= %5$s) or "
                    "(%3$s < %2$s and %5$s + %1$s <= %4$s)",
                    size, first->name, second->name, start->name, other->name));
    }
    return text->str;
}

static const char *with_facts(lw_problem *p, const char *formula)
{
    return lw_format(p->arena, "(%s)%s%s%s%s%s", formula, p->facts[LW_SHARED]->str, p->facts[LW_FIRST]->str,
                     p->facts[LW_SECOND]->str, division_facts(p), block_facts(p));
}

static const char *set_text(lw_problem *p, const char *formula)
{
    GString *names = new_text(p, "");
    LW_EACH(variable, p->variables)
        append_name(names, variable->name);
    return lw_format(p->arena, "{ [%s] : %s }", names->str, with_facts(p, formula));
}

lw_answer lw_problem_solve(lw_problem *p, const char *formula)
{
    return lw_solver_has_point(p->solver, set_text(p, formula));
}

static bool take_sample(lw_problem *p, const char *formula)
{
    int64_t *point = LW_NEW_ARRAY(p->arena, int64_t, p->variables.count);
    const char *set = set_text(p, lw_format(p->arena, "(%s)%s%s%s", formula, p->exact[LW_SHARED]->str,
                                            p->exact[LW_FIRST]->str, p->exact[LW_SECOND]->str));
    if (lw_solver_has_point(p->solver, set) != LW_YES || !lw_solver_small_point(p->solver, set, point))
        return false;
    for (size_t i = 0; i < p->variables.count; i++)
        p->variables.items[i].sample = point[i];
    return true;
}

/* Fixes all factors but one of each product, which makes it linear. */
static const char *with_true_products(lw_problem *p, const char *formula, int64_t factor)
{
    GString *text = new_text(p, "");
    add(text, formula);
    for (size_t i = 0, count = p->variables.count; i < count; i++) {
        lw_variable product = p->variables.items[i];
        const lw_monomial *parts = &product.term->items[0];
        int64_t scale = 1;
        if (product.term->table != p->terms || product.side != LW_SHARED || parts->degree < 2)
            continue;
        for (int k = 1; k < parts->degree; k++) {
            const lw_term *known = lw_term_resolve(parts->atoms[k]->term);
            int64_t value = known->count == 0 ? known->constant : factor;
            add(text, lw_format(p->arena, "%" PRId64 " = %s", value,
                                lw_value_text(p, parts->atoms[k]->term, LW_SHARED)));
            if (__builtin_mul_overflow(scale, value, &scale))
                return "false";
        }
        add(text, lw_format(p->arena, "%s = %" PRId64 " * %s", product.name, scale,
                            variable_text(p, parts->atoms[0]->term, LW_SHARED)));
    }
    return lw_format(p->arena, "true%s", text->str);
}

bool lw_problem_sample(lw_problem *p, const char *formula)
{
    static const int64_t factors[] = {4, 1, 2, 64};
    if (!take_sample(p, formula))
        return false;
    for (size_t i = 0; p->needs_true_products && i < G_N_ELEMENTS(factors); i++)
        if (take_sample(p, with_true_products(p, formula, factors[i])))
            return true;
    return !p->needs_true_products;
}

bool lw_problem_sampled(const lw_problem *p, const lw_term *term, lw_side side, int64_t *value)
{
    *value = term->constant;
    LW_EACH(monomial, *term) {
        int64_t product = monomial->coefficient;
        for (int i = 0; i < monomial->degree; i++) {
            const lw_variable *variable = find_variable(p, monomial->atoms[i]->term, side);
            if (!variable || __builtin_mul_overflow(product, variable->sample, &product))
                return false;
        }
        if (__builtin_add_overflow(*value, product, value))
            return false;
    }
    return true;
}

const lw_term *lw_problem_exclude(lw_problem *p, const char *formula, const char *known)
{
    GString *kept = new_text(p, ""), *others = new_text(p, "");
    lw_term_list coordinates = {0};
    LW_EACH(variable, p->variables) {
        bool is_kept = variable->term->table == p->terms && lw_is_computable(variable->term) &&
                       lw_is_integer(variable->term->items[0].atoms[0]->type);
        append_name(is_kept ? kept : others, variable->name);
        if (is_kept)
            LW_PUSH(p->arena, coordinates, variable->term);
    }
    if (coordinates.count == 0)
        return NULL;
    return lw_solver_outside(
        p->solver,
        lw_format(p->arena, "{ [%s] : %s }", kept->str, quantified(p, others, with_facts(p, formula))),
        lw_format(p->arena, "{ [%s] : %s }", kept->str, quantified(p, others, with_facts(p, known))),
        coordinates.items);
}

bool lw_is_certain(lw_solver *solver, const lw_context *context, const lw_level *level, const lw_path *path,
                   const lw_term *condition)
{
    if (condition->count == 0)
        return condition->constant != 0;
    g_autoptr(lw_problem) p = lw_problem_new(solver, condition->table, 0);
    p->has_full_ranges = true;
    const char *fails = lw_condition_text(p, lw_term_not(condition), LW_FIRST);
    const char *runs = lw_levels_text(p, level, LW_FIRST), *taken = lw_path_text(p, path, LW_FIRST);
    lw_problem_add_context(p, context);
    return lw_problem_solve(p, lw_format(p->arena, "%s and %s and %s", fails, runs, taken)) == LW_NO;
}
