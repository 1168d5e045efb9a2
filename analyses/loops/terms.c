/* The table of terms, and polynomial arithmetic. */
#include "analyses/loops/terms.h"

#include "ir/tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_ATOM = 160 };

struct lw_terms {
    lw_arena *arena;
    GHashTable *terms, *atoms;
    uint32_t atom_count;
};

/* A sum being collected. */
typedef struct {
    lw_terms *table;
    int64_t constant;
    size_t count;
    int depth;
    bool overflowed;
    lw_monomial items[LW_MOST_MONOMIALS];
} sum;

static int compare_factors(const lw_monomial *a, const lw_monomial *b)
{
    if (a->degree != b->degree)
        return b->degree - a->degree;
    for (int i = 0; i < a->degree; i++)
        if (a->atoms[i] != b->atoms[i])
            return a->atoms[i]->id < b->atoms[i]->id ? -1 : 1;
    return 0;
}

static guint hash_term(gconstpointer key)
{
    const lw_term *term = key;
    guint hash = (guint)term->constant;
    LW_EACH(monomial, *term) {
        hash = hash * 31 + (guint)monomial->coefficient;
        for (int i = 0; i < monomial->degree; i++)
            hash = hash * 131 + monomial->atoms[i]->id;
    }
    return hash;
}

static gboolean same_term(gconstpointer left, gconstpointer right)
{
    const lw_term *a = left, *b = right;
    if (a->constant != b->constant || a->count != b->count)
        return FALSE;
    for (size_t i = 0; i < a->count; i++)
        if (a->items[i].coefficient != b->items[i].coefficient || compare_factors(&a->items[i], &b->items[i]))
            return FALSE;
    return TRUE;
}

static guint hash_atom(gconstpointer key)
{
    const lw_atom *atom = key;
    guint hash = atom->kind + 17 * g_direct_hash(atom->key);
    for (int i = 0; i < LW_MAX_OPERANDS; i++)
        hash = hash * 31 + g_direct_hash(atom->operands[i]);
    return hash;
}

static bool same_operation(const lw_atom *a, const lw_atom *b)
{
    const lw_expr *x = a->source, *y = b->source;
    if (!a->operands[0])
        return x == y || (x->kind == LW_EXPR_FLOAT && lw_same_expr(x, y));
    if (x->kind != y->kind || x->op != y->op)
        return false;
    if (x->kind == LW_EXPR_CALL)
        return lw_direct_callee(x) == lw_direct_callee(y);
    return lw_same_type(x->operands.items[0]->type, y->operands.items[0]->type);
}

static gboolean same_atom(gconstpointer left, gconstpointer right)
{
    const lw_atom *a = left, *b = right;
    if (a->kind != b->kind || a->key != b->key || memcmp(a->operands, b->operands, sizeof a->operands) != 0)
        return FALSE;
    if (a->kind == LW_ATOM_VAR || a->kind == LW_ATOM_ADDRESS)
        return TRUE;
    bool both_pointers = a->type->kind == LW_TYPE_POINTER && b->type->kind == LW_TYPE_POINTER;
    return (both_pointers || lw_same_type(a->type, b->type)) &&
           (a->kind != LW_ATOM_APPLY || same_operation(a, b));
}

lw_terms *lw_terms_new(lw_arena *arena)
{
    lw_terms *table = LW_NEW(arena, lw_terms);
    GDestroyNotify destroy = (GDestroyNotify)g_hash_table_unref;
    table->arena = arena;
    table->terms = lw_arena_adopt(arena, g_hash_table_new(hash_term, same_term), destroy);
    table->atoms = lw_arena_adopt(arena, g_hash_table_new(hash_atom, same_atom), destroy);
    return table;
}

static double product(double a, double b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

static void multiply_range(double *least, double *most, const lw_term *factor)
{
    double a = product(*least, factor->least), b = product(*least, factor->most);
    double c = product(*most, factor->least), d = product(*most, factor->most);
    *least = fmin(fmin(a, b), fmin(c, d));
    *most = fmax(fmax(a, b), fmax(c, d));
}

static void summarise(lw_term *term)
{
    term->least = term->most = (double)term->constant;
    LW_EACH(monomial, *term) {
        double least = (double)monomial->coefficient, most = least;
        for (int i = 0; i < monomial->degree; i++) {
            const lw_term *factor = monomial->atoms[i]->term;
            multiply_range(&least, &most, factor);
            term->depth = MAX(term->depth, factor->depth);
            term->size += factor->size;
            term->from_data |= factor->from_data;
        }
        term->least += least;
        term->most += most;
    }
}

static void start(sum *total, lw_terms *table)
{
    total->table = table;
    total->constant = 0;
    total->count = 0;
    total->depth = 0;
    total->overflowed = false;
}

static const lw_term *finish(const sum *total)
{
    lw_terms *table = total->table;
    if (total->overflowed)
        return lw_term_unknown(table, &lw_type_long, total->depth, NULL);
    lw_term probe = {
        .table = table, .constant = total->constant, .count = total->count, .items = total->items};
    lw_term *term = g_hash_table_lookup(table->terms, &probe);
    if (term)
        return term;
    term = LW_NEW(table->arena, lw_term);
    *term = probe;
    term->items = memcpy(LW_NEW_ARRAY(table->arena, lw_monomial, total->count), total->items,
                         total->count * sizeof(lw_monomial));
    summarise(term);
    g_hash_table_add(table->terms, term);
    return term;
}

/* The most negative number counts as an overflow, so that every coefficient can be negated. */
static int64_t checked_add(sum *total, int64_t a, int64_t b)
{
    int64_t result = 0;
    total->overflowed |= __builtin_add_overflow(a, b, &result) || result == INT64_MIN;
    return result;
}

static int64_t checked_mul(sum *total, int64_t a, int64_t b)
{
    int64_t result = 0;
    total->overflowed |= __builtin_mul_overflow(a, b, &result) || result == INT64_MIN;
    return result;
}

static void add_monomial(sum *total, lw_monomial monomial)
{
    size_t at = 0;
    while (at < total->count && compare_factors(&total->items[at], &monomial) < 0)
        at++;
    lw_monomial *slot = &total->items[at];
    if (at < total->count && compare_factors(slot, &monomial) == 0) {
        slot->coefficient = checked_add(total, slot->coefficient, monomial.coefficient);
        if (slot->coefficient == 0)
            memmove(slot, slot + 1, (--total->count - at) * sizeof *slot);
    } else if (total->count == LW_MOST_MONOMIALS) {
        total->overflowed = true;
    } else if (monomial.coefficient != 0) {
        memmove(slot + 1, slot, (total->count++ - at) * sizeof *slot);
        *slot = monomial;
    }
}

static void add_product(sum *total, const lw_monomial *a, const lw_monomial *b)
{
    if (a->degree + b->degree > LW_MAX_DEGREE) {
        total->overflowed = true;
        return;
    }
    lw_monomial both = {.coefficient = checked_mul(total, a->coefficient, b->coefficient)};
    for (int i = 0, j = 0; i < a->degree || j < b->degree;) {
        bool from_a = j == b->degree || (i < a->degree && a->atoms[i]->id < b->atoms[j]->id);
        both.atoms[both.degree++] = from_a ? a->atoms[i++] : b->atoms[j++];
    }
    if (both.degree == 0)
        total->constant = checked_add(total, total->constant, both.coefficient);
    else
        add_monomial(total, both);
}

static void add_multiple(sum *total, const lw_term *term, const lw_monomial *factor)
{
    total->depth = MAX(total->depth, term->depth);
    for (int i = 0; i < factor->degree; i++)
        total->depth = MAX(total->depth, factor->atoms[i]->depth);
    add_product(total, &(lw_monomial){.coefficient = term->constant}, factor);
    LW_EACH(monomial, *term)
        add_product(total, monomial, factor);
}

static void start_from(sum *total, const lw_term *term)
{
    start(total, term->table);
    total->depth = term->depth;
    total->constant = term->constant;
    total->count = term->count;
    memcpy(total->items, term->items, term->count * sizeof(lw_monomial));
}

static const lw_term *combine(const lw_term *a, const lw_term *b, int64_t b_factor)
{
    sum total;
    start_from(&total, a);
    add_multiple(&total, b, &(lw_monomial){.coefficient = b_factor});
    return finish(&total);
}

const lw_term *lw_term_constant(lw_terms *table, int64_t value)
{
    sum total;
    start(&total, table);
    total.constant = checked_add(&total, value, 0);
    return finish(&total);
}

const lw_term *lw_term_add(const lw_term *a, const lw_term *b)
{
    if (lw_term_is(b, 0))
        return a;
    return lw_term_is(a, 0) && a->table == b->table ? b : combine(a, b, 1);
}

const lw_term *lw_term_sub(const lw_term *a, const lw_term *b)
{
    return lw_term_is(b, 0) ? a : combine(a, b, -1);
}

const lw_term *lw_term_plus(const lw_term *a, int64_t amount)
{
    if (amount == 0)
        return a;
    sum total;
    start_from(&total, a);
    total.constant = checked_add(&total, a->constant, amount);
    return finish(&total);
}

const lw_term *lw_term_times(const lw_term *a, int64_t factor)
{
    if (factor == 1)
        return a;
    sum total;
    start(&total, a->table);
    add_multiple(&total, a, &(lw_monomial){.coefficient = factor});
    return finish(&total);
}

const lw_term *lw_term_mul(const lw_term *a, const lw_term *b)
{
    if (b->count == 0)
        return lw_term_times(a, b->constant);
    if (a->count == 0 && a->table == b->table)
        return lw_term_times(b, a->constant);
    sum total;
    start(&total, a->table);
    add_multiple(&total, a, &(lw_monomial){.coefficient = b->constant});
    LW_EACH(monomial, *b)
        add_multiple(&total, a, monomial);
    return finish(&total);
}

static const lw_term *term_of_monomial(lw_terms *table, const lw_monomial *monomial)
{
    sum total;
    start(&total, table);
    add_product(&total, monomial, &(lw_monomial){.coefficient = 1});
    return finish(&total);
}

const lw_term *lw_term_factors(const lw_term *term, const lw_monomial *monomial)
{
    if (monomial->degree == 1 && monomial->atoms[0]->term->table == term->table)
        return monomial->atoms[0]->term;
    lw_monomial factors = *monomial;
    factors.coefficient = 1;
    return term_of_monomial(term->table, &factors);
}

static void range_of_atom(const lw_atom *atom, double *least, double *most)
{
    const lw_term *a = atom->operands[0], *b = atom->operands[1], *c = atom->operands[2];
    lw_type_range(atom->type, least, most);
    switch (atom->kind) {
    case LW_ATOM_COUNTER:
        *least = 0;
        break;
    case LW_ATOM_DIV:
        if (b->least >= 1) {
            *least = fmin(0, trunc(a->least / b->least));
            *most = fmax(0, trunc(a->most / b->least));
        }
        break;
    case LW_ATOM_MOD:
        *most = fmax(b->most, -b->least) - 1;
        *least = a->least >= 0 ? 0 : -*most;
        break;
    case LW_ATOM_MIN:
        *least = fmin(a->least, b->least);
        *most = fmin(a->most, b->most);
        break;
    case LW_ATOM_MAX:
        *least = fmax(a->least, b->least);
        *most = fmax(a->most, b->most);
        break;
    case LW_ATOM_SELECT:
        *least = fmin(b->least, c->least);
        *most = fmax(b->most, c->most);
        break;
    default:
        break;
    }
}

const lw_term *lw_term_of(lw_terms *table, lw_atom atom)
{
    const lw_atom *known = g_hash_table_lookup(table->atoms, &atom);
    if (known)
        return known->term;
    lw_term alone = {.table = table, .count = 1, .size = 1};
    for (int i = 0; i < LW_MAX_OPERANDS && atom.operands[i]; i++) {
        atom.depth = MAX(atom.depth, atom.operands[i]->depth);
        alone.size += atom.operands[i]->size;
        alone.from_data |= atom.operands[i]->from_data;
    }
    if (alone.size > LARGEST_ATOM)
        return lw_term_unknown(table, atom.type, atom.depth, atom.source);
    alone.depth = atom.depth;
    alone.from_data |= atom.depth > 0 && (atom.kind == LW_ATOM_LOAD || atom.kind == LW_ATOM_UNKNOWN);
    range_of_atom(&atom, &alone.least, &alone.most);

    lw_atom *stored = LW_NEW(table->arena, lw_atom);
    lw_monomial *monomial = LW_NEW(table->arena, lw_monomial);
    lw_term *term = LW_NEW(table->arena, lw_term);
    atom.id = table->atom_count++;
    atom.term = term;
    *stored = atom;
    *monomial = (lw_monomial){.coefficient = 1, .degree = 1, .atoms = {stored}};
    alone.items = monomial;
    *term = alone;
    g_hash_table_add(table->atoms, stored);
    g_hash_table_add(table->terms, term);
    return term;
}

const lw_term *lw_term_unknown(lw_terms *table, const lw_type *type, int depth, const lw_expr *source)
{
    const void *key = lw_alloc(table->arena, 1);
    return lw_term_of(
        table,
        (lw_atom){.kind = LW_ATOM_UNKNOWN, .type = type, .key = key, .depth = depth, .source = source});
}

bool lw_term_is(const lw_term *term, int64_t value)
{
    return term->count == 0 && term->constant == value;
}

const lw_atom *lw_term_atom(const lw_term *term)
{
    return term->count == 1 && term->items[0].atoms[0]->term == term ? term->items[0].atoms[0] : NULL;
}

const lw_atom *lw_term_as(const lw_term *term, lw_atom_kind kind)
{
    const lw_atom *atom = lw_term_atom(term);
    return atom && atom->kind == kind ? atom : NULL;
}

const lw_atom *lw_term_base(const lw_term *address)
{
    LW_EACH(monomial, *address)
        if (monomial->degree == 1 && monomial->coefficient == 1 &&
            monomial->atoms[0]->type->kind == LW_TYPE_POINTER)
            return monomial->atoms[0];
    return NULL;
}

const lw_term *lw_slot_of(const lw_atom *load)
{
    return lw_term_sub(load->operands[0], lw_term_base(load->operands[0])->term);
}

int64_t lw_gcd(int64_t a, int64_t b)
{
    return b == 0 ? llabs(a) : lw_gcd(b, a % b);
}

int64_t lw_term_content(const lw_term *term)
{
    int64_t content = 0;
    LW_EACH(monomial, *term)
        content = lw_gcd(content, monomial->coefficient);
    return content;
}

static bool divide_monomial(const lw_monomial *a, const lw_monomial *b, lw_monomial *quotient)
{
    *quotient = (lw_monomial){.coefficient = a->coefficient / b->coefficient};
    int matched = 0;
    for (int i = 0; i < a->degree; i++)
        if (matched < b->degree && a->atoms[i] == b->atoms[matched])
            matched++;
        else
            quotient->atoms[quotient->degree++] = a->atoms[i];
    return matched == b->degree && a->coefficient % b->coefficient == 0;
}

static const lw_term *next_quotient(const lw_term *term, const lw_term *divisor)
{
    lw_monomial lead = divisor->count ? divisor->items[0] : (lw_monomial){.coefficient = divisor->constant};
    lw_monomial part;
    LW_EACH(monomial, *term)
        if (divide_monomial(monomial, &lead, &part))
            return term_of_monomial(term->table, &part);
    if (divisor->count == 0 && term->constant / divisor->constant != 0)
        return lw_term_constant(term->table, term->constant / divisor->constant);
    return NULL;
}

void lw_term_divide(const lw_term *term, const lw_term *divisor, const lw_term **quotient,
                    const lw_term **remainder)
{
    *quotient = lw_term_constant(term->table, 0);
    *remainder = term;
    for (int steps = 0; steps < 4 * LW_MOST_MONOMIALS && !lw_term_is(divisor, 0); steps++) {
        const lw_term *part = next_quotient(*remainder, divisor);
        if (!part)
            return;
        *quotient = lw_term_add(*quotient, part);
        *remainder = lw_term_sub(*remainder, lw_term_mul(part, divisor));
    }
}

bool lw_term_linear(const lw_term *term, const lw_atom *atom, const lw_term **slope, const lw_term **rest)
{
    lw_term_divide(term, atom->term, slope, rest);
    return !lw_term_mentions(*slope, atom) && !lw_term_mentions(*rest, atom);
}

const lw_atom *lw_term_find(const lw_term *term, bool (*test)(const lw_atom *atom, const void *data),
                            const void *data)
{
    LW_EACH(monomial, *term)
        for (int i = 0; i < monomial->degree; i++) {
            const lw_atom *atom = monomial->atoms[i], *found = NULL;
            if (test(atom, data))
                return atom;
            for (int j = 0; !found && j < LW_MAX_OPERANDS && atom->operands[j]; j++)
                found = lw_term_find(atom->operands[j], test, data);
            if (found)
                return found;
        }
    return NULL;
}

static bool is_that_atom(const lw_atom *atom, const void *wanted)
{
    return atom == wanted;
}

bool lw_term_mentions(const lw_term *term, const lw_atom *atom)
{
    return term->depth >= atom->depth && lw_term_find(term, is_that_atom, atom);
}
