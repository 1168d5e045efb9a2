/* The sections that a construct names, and the condition under which it leaves the host. */
#include "advisors/writers/directives/deep.h"
#include "ir/print.h"
#include "ir/tree.h"

enum { AND_PRECEDENCE = 5 };

const char *lw_use_section(lw_offload *offload, const lw_section *section, const lw_stmt *at)
{
    if (section->is_located)
        lw_note_blocks(offload, section, at);
    else if (section->kind == LW_WHOLE_MEASURED)
        g_hash_table_add(offload->measuring, (void *)at->function->unit);
    return lw_section_text(offload->arena, section);
}

/* ---- Sections ---- */

static bool is_narrower(lw_arena *arena, const lw_section *exact, const lw_section *whole)
{
    if (whole->kind == LW_WHOLE_MEASURED || lw_degree_of(exact->count) < lw_degree_of(whole->count))
        return true;
    return !lw_degree_of(whole->count) && !exact->is_rounded &&
           !lw_same_sum(arena, exact->count, whole->count);
}

bool lw_touches_all(lw_arena *arena, const lw_datum *datum)
{
    return datum->exact.kind && datum->whole.kind && datum->whole.kind != LW_WHOLE_MEASURED &&
           !datum->exact.first.count && !datum->whole.may_be_null &&
           lw_same_sum(arena, datum->exact.count, datum->whole.count);
}

bool lw_is_surely_held(const lw_held *held, const lw_datum *datum)
{
    LW_EACH(object, *datum->array->objects)
        if (!g_hash_table_contains(held->surely, *object))
            return false;
    return datum->array->objects->count > 0;
}

void lw_choose_sections(lw_draft *d)
{
    const lw_held *held = g_hash_table_lookup(d->offload->held, d->construct);
    LW_EACH(datum, d->construct->data) {
        lw_mapped each = {datum, &datum->whole,
                          .is_held = held && !datum->is_private && !datum->is_deep &&
                                     lw_has_any(held->maybe, datum->array->objects),
                          .is_declared = lw_has_any(d->offload->declared, datum->array->objects)};
        each.is_present =
            each.is_held && !lw_is_member_pointer(datum->whole.pointer) && lw_is_surely_held(held, datum);
        if (each.is_held)
            each.section = lw_section_when_held(d->construct, datum);
        else if (datum->is_deep)
            each.section = datum->exact.kind ? &datum->exact : &datum->whole;
        else if (datum->exact.kind && !datum->is_private && !(each.is_declared && datum->array->is_storage) &&
                 (datum->exact.positives.count || !lw_touches_all(d->arena, datum)) &&
                 (!datum->whole.kind || lw_is_filled(datum) ||
                  is_narrower(d->arena, &datum->exact, &datum->whole)))
            each.section = &datum->exact;
        LW_PUSH(d->arena, d->data, each);
    }
}

static lw_mapped *mapping_of(const lw_draft *d, const lw_array *array)
{
    return d->data.items + (lw_datum_of(d->construct, array) - d->construct->data.items);
}

const lw_section *lw_name_section(lw_draft *d, lw_mapped *each)
{
    if (!each->text) {
        each->text = lw_use_section(d->offload, each->section, d->loop->stmt);
        LW_EACH(positive, each->section->positives)
            if (!lw_is_positive(d->arena, *positive, &d->positives))
                LW_PUSH(d->arena, d->positives, *positive);
    }
    return each->section;
}

static bool is_a_size(const lw_draft *d, const lw_expr *atom)
{
    LW_EACH(datum, d->construct->data)
        LW_EACH(term, datum->whole.count)
            LW_EACH(other, term->atoms)
                if (datum->whole.kind && lw_same_expr(*other, atom))
                    return true;
    return false;
}

bool lw_may_be_negative(const lw_draft *d, lw_sum sum)
{
    double total = 0; /* of the terms that are known */
    LW_EACH(term, sum) {
        double product = (double)term->factor;
        bool is_known = true;
        LW_EACH(atom, term->atoms) {
            int64_t value;
            if (lw_constant_value(d->construct->plan->whole, *atom, &value))
                product *= (double)value;
            else if (is_a_size(d, *atom))
                is_known = false;
            else
                return true;
        }
        if (!is_known && product < 0)
            return true;
        total += is_known ? product : 0;
    }
    return total < 0;
}

/* ---- The condition ---- */

static const char *address_text(const lw_draft *d, const lw_section *section, const lw_section *other)
{
    const char *cast = lw_same_type(section->pointer->type, other->pointer->type) ? "" : "(void *)";
    return lw_format(d->arena, "%s%s%s", cast, section->pointer->kind == LW_EXPR_ADDRESS ? "&" : "",
                     section->name);
}

static void add_test(lw_draft *d, const char *test, const char *meaning)
{
    size_t count = d->tests.count;
    lw_add_once(d->arena, &d->tests, test);
    if (d->tests.count > count)
        lw_add_once(d->arena, &d->test_meanings, meaning);
}

static bool have_same_shape(const lw_draft *d, const lw_section *a, const lw_section *b)
{
    if (a->kind != LW_EXACT && b->kind != LW_EXACT)
        return (a->kind == LW_WHOLE_MEASURED) == (b->kind == LW_WHOLE_MEASURED);
    return a->kind == b->kind && lw_same_type(a->pointer->type->target, b->pointer->type->target) &&
           lw_same_sum(d->arena, a->first, b->first) && lw_same_sum(d->arena, a->count, b->count);
}

/* Two sections of one directive must be apart or the same. */
static void test_overlap(lw_draft *d, lw_mapped *a, lw_mapped *b, bool same_is_safe, const char *meaning)
{
    bool on_threads = d->construct->dialect == LW_HOST_THREADS;
    bool may_be_same = same_is_safe && (on_threads || have_same_shape(d, a->section, b->section));
    const char *first = address_text(d, a->section, b->section),
               *second = address_text(d, b->section, a->section);
    if (lw_both_start(d->construct, a->datum, b->datum)) {
        if (!may_be_same)
            add_test(d, lw_format(d->arena, "%s != %s", first, second), meaning);
        return;
    }
    const char *same = may_be_same ? lw_format(d->arena, "%s == %s || ", first, second) : "";
    add_test(d,
             lw_format(d->arena, "(%s%s)", same,
                       lw_apart_text(d->arena, lw_name_section(d, a), lw_name_section(d, b))),
             meaning);
}

static bool is_kept_apart(const lw_draft *d, const lw_mapped *a, const lw_mapped *b)
{
    LW_EACH(guard, d->construct->guards)
        if (guard->kind == LW_GUARD_DISJOINT && !guard->same_is_safe) {
            const lw_mapped *first = mapping_of(d, guard->first), *second = mapping_of(d, guard->second);
            if ((first == a && second == b) || (first == b && second == a))
                return true;
        }
    return false;
}

static bool may_overlap(const lw_draft *d, const lw_mapped *a, const lw_mapped *b)
{
    return !a->datum->is_private && !b->datum->is_private && !a->datum->is_deep && !b->datum->is_deep &&
           !(a->is_present && b->is_present) && !lw_are_apart(d->construct, a->datum, b->datum);
}

static bool repeats_a_guard(const lw_draft *d, const lw_guard *guard)
{
    for (const lw_guard *earlier = d->construct->guards.items; earlier < guard; earlier++)
        if (earlier->kind == LW_GUARD_DISJOINT && earlier->first == guard->second &&
            earlier->second == guard->first && earlier->same_is_safe <= guard->same_is_safe)
            return true;
    return false;
}

static void test_condition(lw_draft *d, const lw_guard *guard)
{
    const lw_expr *test = guard->condition;
    while (test->kind == LW_EXPR_CAST && test->type->size >= lw_operand(test, 0)->type->size)
        test = lw_operand(test, 0);
    add_test(d,
             lw_format(d->arena, lw_precedence(test) < AND_PRECEDENCE ? "(%s)" : "%s",
                       lw_entry_text(d->arena, test)),
             guard->text);
}

static void test_indices(lw_draft *d, const lw_guard *guard)
{
    lw_arena *arena = d->arena;
    const lw_datum *datum = mapping_of(d, guard->first)->datum;
    const char *memo = "0";
    if (!lw_is_reached_once(d->construct->plan, d->loop->stmt)) {
        memo = lw_format(arena, "&lw_memos[%zu]", d->memos);
        d->memos++;
    }
    g_hash_table_add(d->offload->index_files, (void *)d->loop->stmt->origin.range.file);
    add_test(d,
             lw_format(arena, "lw_test_indices(%s, %s, %s, %s, %d, %s)",
                       guard->kind == LW_GUARD_NO_REPEATS ? "lw_has_no_repeats" : "lw_is_ascending",
                       datum->whole.name, lw_sum_text(arena, lw_sum_of(arena, guard->first->low)),
                       lw_sum_text(arena, lw_sum_of(arena, guard->first->high)),
                       (int)guard->element_type->size * (guard->element_type->is_signed ? -1 : 1), memo),
             guard->text);
    d->has_costly_test = true;
}

void lw_find_tests(lw_draft *d)
{
    LW_EACH(guard, d->construct->guards)
        if (guard->kind == LW_GUARD_CONDITION)
            test_condition(d, guard);
        else if (guard->kind == LW_GUARD_NO_REPEATS || guard->kind == LW_GUARD_ASCENDING)
            test_indices(d, guard);
        else if (guard->kind == LW_GUARD_DISJOINT && repeats_a_guard(d, guard))
            continue;
        else if (mapping_of(d, guard->first)->datum->is_deep)
            add_test(d, lw_rows_test(d, guard), guard->text);
        else
            test_overlap(d, mapping_of(d, guard->first), mapping_of(d, guard->second), guard->same_is_safe,
                         guard->text);
    for (size_t i = 0; i < d->data.count && d->construct->dialect != LW_HOST_THREADS; i++)
        for (lw_mapped *a = &d->data.items[i], *b = d->data.items; b < a; b++)
            if (may_overlap(d, a, b) && !is_kept_apart(d, a, b)) {
                a->may_alias |= b->datum->array->is_written || a->datum->array->is_written;
                b->may_alias |= b->datum->array->is_written || a->datum->array->is_written;
                test_overlap(d, b, a, true,
                             lw_format(d->arena, "%s and %s do not overlap, or are the same array",
                                       b->datum->array->name, a->datum->array->name));
            }
}

const char *lw_tests_text(lw_arena *arena, const lw_sums *positives, const lw_sums *given,
                          const lw_strings *tests)
{
    lw_strings parts = {0};
    for (size_t i = 0; i < positives->count; i++) {
        lw_sums known = {0};
        for (size_t k = 0; given && k < given->count; k++)
            LW_PUSH(arena, known, given->items[k]);
        for (size_t later = positives->count; --later > i;)
            LW_PUSH(arena, known, positives->items[later]);
        if (!lw_is_positive(arena, positives->items[i], &known))
            LW_PUSH(arena, parts, lw_positive_text(arena, positives->items[i]));
    }
    LW_EACH(test, *tests)
        LW_PUSH(arena, parts, *test);
    return parts.count ? lw_join(arena, &parts, " && ") : NULL;
}
