/* Writes one construct: its directive, the condition under which it leaves the host, and the updates that
 * keep the two copies of its data in step where its own clauses do not. */
#include "advisors/writers/directives/offload.h"
#include "ir/tree.h"

#include <string.h>

typedef struct {
    const lw_datum *datum;
    const lw_section *section;
    const char *text;
    bool is_held;     /* a data region may hold it */
    bool is_declared; /* it may be a global that is on the device for good */
    bool may_alias;
} mapped;

typedef struct {
    lw_offload *offload;
    lw_arena *arena;
    const lw_construct *construct;
    const lw_loop *loop;
    LW_VEC(mapped) data;
    lw_sums positives;
    lw_strings tests, test_meanings; /* beyond those */
    lw_pragma_lines before, after;
} draft;

static const lw_line_cause *cause(const draft *d, const char *lesson, const char *why)
{
    return lw_cause_at(d->arena, lesson, why, d->loop, d->loop->stmt->origin.range);
}

const char *lw_use_section(lw_offload *offload, const lw_section *section, const lw_stmt *at)
{
    if (section->kind == LW_WHOLE_MEASURED)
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

static bool is_filled(const lw_datum *datum)
{
    return datum->array->is_overwritten && datum->exact.kind && !datum->exact.is_rounded;
}

static void choose_sections(draft *d)
{
    GHashTable *held = g_hash_table_lookup(d->offload->held, d->construct);
    LW_EACH(datum, d->construct->data) {
        mapped each = {datum, &datum->whole,
                       .is_held = held && !datum->is_private && lw_has_any(held, datum->array->objects),
                       .is_declared = lw_has_any(d->offload->declared, datum->array->objects)};
        if (each.is_held)
            each.section = lw_section_when_held(d->construct, datum);
        else if (datum->exact.kind && !datum->is_private && !(each.is_declared && datum->array->is_storage) &&
                 (!datum->whole.kind || is_filled(datum) ||
                  is_narrower(d->arena, &datum->exact, &datum->whole)))
            each.section = &datum->exact;
        LW_PUSH(d->arena, d->data, each);
    }
}

static mapped *mapping_of(const draft *d, const lw_array *array)
{
    return d->data.items + (lw_datum_of(d->construct, array) - d->construct->data.items);
}

static const lw_section *used(draft *d, mapped *each)
{
    if (!each->text) {
        each->text = lw_use_section(d->offload, each->section, d->loop->stmt);
        LW_EACH(positive, each->section->positives)
            if (!lw_is_positive(d->arena, *positive, &d->positives))
                LW_PUSH(d->arena, d->positives, *positive);
    }
    return each->section;
}

/* ---- The condition ---- */

static const char *address_text(const draft *d, const lw_section *section, const lw_section *other)
{
    const char *cast = lw_same_type(section->pointer->type, other->pointer->type) ? "" : "(void *)";
    return lw_format(d->arena, "%s%s%s", cast, section->pointer->kind == LW_EXPR_ADDRESS ? "&" : "",
                     section->name);
}

static void add_test(draft *d, const char *test, const char *meaning)
{
    size_t count = d->tests.count;
    lw_add_once(d->arena, &d->tests, test);
    if (d->tests.count > count)
        lw_add_once(d->arena, &d->test_meanings, meaning);
}

static bool have_same_shape(const draft *d, const lw_section *a, const lw_section *b)
{
    if (a->kind != LW_EXACT && b->kind != LW_EXACT)
        return (a->kind == LW_WHOLE_MEASURED) == (b->kind == LW_WHOLE_MEASURED);
    return a->kind == b->kind && lw_same_type(a->pointer->type->target, b->pointer->type->target) &&
           lw_same_sum(d->arena, a->first, b->first) && lw_same_sum(d->arena, a->count, b->count);
}

/* Two sections of one directive must be apart or the same. */
static void test_overlap(draft *d, mapped *a, mapped *b, bool same_is_safe, const char *meaning)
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
    add_test(d, lw_format(d->arena, "(%s%s)", same, lw_apart_text(d->arena, used(d, a), used(d, b))),
             meaning);
}

static bool is_kept_apart(const draft *d, const mapped *a, const mapped *b)
{
    LW_EACH(guard, d->construct->region->guards)
        if (guard->kind == LW_GUARD_DISJOINT && !guard->same_is_safe) {
            const mapped *first = mapping_of(d, guard->first), *second = mapping_of(d, guard->second);
            if ((first == a && second == b) || (first == b && second == a))
                return true;
        }
    return false;
}

static bool may_overlap(const mapped *a, const mapped *b)
{
    return !a->datum->is_private && !b->datum->is_private &&
           !(a->datum->array->is_storage && b->datum->array->is_storage) &&
           lw_objects_may_overlap(a->datum->array->objects, b->datum->array->objects);
}

static void find_tests(draft *d)
{
    LW_EACH(guard, d->construct->region->guards)
        if (guard->kind == LW_GUARD_CONDITION)
            add_test(d, lw_format(d->arena, "(%s)", lw_entry_text(d->arena, guard->condition)), guard->text);
        else
            test_overlap(d, mapping_of(d, guard->first), mapping_of(d, guard->second), guard->same_is_safe,
                         guard->text);
    for (size_t i = 0; i < d->data.count && d->construct->dialect != LW_HOST_THREADS; i++)
        for (mapped *a = &d->data.items[i], *b = d->data.items; b < a; b++)
            if (may_overlap(a, b) && !is_kept_apart(d, a, b)) {
                a->may_alias |= b->datum->array->is_written || a->datum->array->is_written;
                b->may_alias |= b->datum->array->is_written || a->datum->array->is_written;
                test_overlap(d, b, a, true,
                             lw_format(d->arena, "%s and %s do not overlap, or are the same array",
                                       b->datum->array->name, a->datum->array->name));
            }
}

static const char *condition_text(lw_arena *arena, const lw_sums *positives, const lw_strings *tests)
{
    lw_strings parts = {0};
    for (size_t i = 0; i < positives->count; i++) {
        lw_sums later = {.items = positives->items + i + 1, .count = positives->count - i - 1};
        if (!lw_is_positive(arena, positives->items[i], &later))
            LW_PUSH(arena, parts, lw_positive_text(arena, positives->items[i]));
    }
    LW_EACH(test, *tests)
        LW_PUSH(arena, parts, *test);
    return parts.count ? lw_join(arena, &parts, " && ") : NULL;
}

/* ---- Updates ---- */

static void add_update(draft *d, lw_pragma_lines *lines, const lw_line_cause *why, bool to_host,
                       const lw_strings *sections, const char *condition)
{
    if (sections->count)
        lw_add_line(d->arena, lines, why, "%s",
                    lw_update_directive(d->offload, to_host, sections, condition));
}

/* If only sizes are tested and they fail, the loop does not touch an array whose own sizes imply them. */
static bool needs_refreshing(const draft *d, const mapped *each)
{
    bool implies_all = each->section->kind == LW_EXACT && !d->tests.count;
    LW_EACH(positive, d->positives)
        implies_all &= lw_is_positive(d->arena, *positive, &each->section->positives);
    bool is_only_the_trips =
        !d->tests.count && d->positives.count == 1 &&
        lw_same_sum(d->arena, d->positives.items[0], lw_sum_of(d->arena, d->loop->trips));
    return each->is_held && !implies_all && !is_only_the_trips && (d->tests.count || d->positives.count);
}

/* When the condition fails, the loop runs on the host, whose copy may be old. Returns the condition to use.
 */
static const char *refresh_for_fall_back(draft *d, const char *condition)
{
    const lw_line_cause *why =
        cause(d, "data-region", "If the loop must run on the host, its data come back first.");
    lw_strings fetched = {0}, sent = {0}, name = {0};
    LW_PUSH(d->arena, name, "!lw_on_device");
    LW_EACH(each, d->data) {
        if (!needs_refreshing(d, each))
            continue;
        if (!d->before.count) {
            lw_add_comment(d->arena, &d->before, why);
            lw_add_line(d->arena, &d->before, why, "const int lw_on_device = %s;", condition);
        }
        lw_strings alone = {0};
        bool is_exact = each->section->kind == LW_EXACT;
        const char *text = lw_use_section(d->offload, each->section, d->loop->stmt);
        if (lw_is_member_pointer(each->section->pointer))
            text = lw_use_alias(d->offload, each->section, d->loop->stmt, &d->before, why,
                                (size_t)(each - d->data.items));
        LW_PUSH(d->arena, *(is_exact ? &alone : &fetched), text);
        if (each->datum->array->is_written && !is_exact)
            LW_PUSH(d->arena, sent, text);
        const char *touches = condition_text(d->arena, &each->section->positives, &name);
        add_update(d, &d->before, why, true, &alone, touches);
        if (each->datum->array->is_written)
            add_update(d, &d->after, why, false, &alone, touches);
    }
    add_update(d, &d->before, why, true, &fetched, name.items[0]);
    add_update(d, &d->after, why, false, &sent, name.items[0]);
    return d->before.count ? "lw_on_device" : condition;
}

static bool is_declared(const draft *d, const lw_var *var)
{
    return !lw_is_automatic(var) &&
           g_hash_table_contains(d->offload->declared, lw_object_of_var(d->construct->plan->whole, var));
}

static bool is_constant(const lw_type *type)
{
    return type->is_const || (type->kind == LW_TYPE_ARRAY && is_constant(type->target));
}

/* Data clauses do nothing for a global that is on the device for good. */
static void update_globals(draft *d, const char *condition)
{
    lw_strings sent = {0}, fetched = {0};
    const lw_vars *const lists[] = {&d->construct->shared, &d->loop->inputs, &d->construct->results};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        LW_EACH(var, *lists[i])
            if (is_declared(d, *var) && !is_constant((*var)->type) && (*var)->type->kind != LW_TYPE_ARRAY)
                lw_add_once(d->arena, &sent, (*var)->name);
    LW_EACH(var, d->construct->results)
        if (is_declared(d, *var))
            lw_add_once(d->arena, &fetched, (*var)->name);
    LW_EACH(each, d->data) {
        const lw_array *array = each->datum->array;
        if (!each->is_declared || each->datum->is_private ||
            (array->is_storage && is_constant(array->root->type)))
            continue;
        lw_add_once(d->arena, &sent, each->text);
        if (array->is_written)
            lw_add_once(d->arena, &fetched, each->text);
    }
    const lw_line_cause *why = cause(
        d, "called-from-region", "Functions on the device use these globals, which no data clause copies.");
    if (sent.count)
        lw_add_comment(d->arena, &d->before, why);
    add_update(d, &d->before, why, false, &sent, condition);
    add_update(d, &d->after, why, true, &fetched, condition);
}

/* ---- The directive ---- */

static lw_copying direction_of(const mapped *each)
{
    const lw_array *array = each->datum->array;
    if (each->may_alias)
        return LW_COPY_BOTH; /* of two clauses for one array, only one takes effect each way */
    if (!array->is_written)
        return LW_COPY_IN;
    return is_filled(each->datum) && each->section->kind == LW_EXACT ? LW_COPY_OUT : LW_COPY_BOTH;
}

static void find_clauses(draft *d, lw_data_clauses *clauses, lw_data_clauses *tables)
{
    LW_EACH(each, d->data) {
        if (d->construct->dialect == LW_HOST_THREADS || each->datum->is_private)
            continue;
        used(d, each);
        /* GCC's OpenACC takes a struct and its members only in two directives, and its OpenMP only in one. */
        lw_data_clauses *list =
            each->datum->is_table && d->construct->dialect == LW_OPENACC ? tables : clauses;
        if (!(each->is_declared && each->datum->array->is_storage))
            lw_add_once(d->arena, &list->sections[direction_of(each)], each->text);
    }
    LW_EACH(var, d->construct->results)
        if (!is_declared(d, *var))
            lw_add_once(d->arena, &clauses->sections[LW_COPY_BOTH], (*var)->name);
}

static const char *reason_for(const draft *d)
{
    const lw_construct *construct = d->construct;
    g_autoptr(GString) text =
        g_string_new(construct->dialect == LW_HOST_THREADS ? "The host's threads share out the iterations."
                                                           : construct->region->kernels.items[0].why);
    if (construct->outer.privates.count)
        g_string_append_printf(text, " Each iteration sets %s before it reads %s.",
                               lw_join(d->arena, &construct->outer.privates, ", "),
                               construct->outer.privates.count > 1 ? "them" : "it");
    if (construct->outer.reductions.count)
        g_string_append(text, " The threads' partial results are combined at the end.");
    if (d->tests.count)
        g_string_append_printf(text, " The loop stays serial unless %s.",
                               lw_join(d->arena, &d->test_meanings, ", and "));
    LW_EACH(guard, construct->region->assumed)
        g_string_append_printf(text, " Assumed, and not tested: %s.", guard->text);
    if (d->loop->assumption)
        g_string_append_printf(text, " Assumed, and not proven: %s.", d->loop->assumption);
    return lw_strdup(d->arena, text->str);
}

static bool find_load(const lw_expr *expr, void *data)
{
    *(bool *)data |= expr->kind == LW_EXPR_DEREF || expr->kind == LW_EXPR_INDEX;
    return true;
}

/* A loop that makes no trip may be given a null pointer, through which the clauses must not load. */
static bool loads_beyond_header(const draft *d)
{
    bool loads = false;
    lw_visitor visitor = {.expr = find_load, .data = &loads};
    LW_EACH(each, d->data) {
        const lw_array *table = each->datum->array->table;
        if (each->text && table && !table->is_storage && !lw_mentions(d->loop->stmt->expr, table->root))
            return true;
        for (size_t i = 0; each->text && each->section->kind == LW_EXACT && i < 2; i++)
            lw_walk_expr(i ? each->datum->array->low : each->datum->array->high, &visitor);
    }
    LW_EACH(guard, d->construct->region->guards)
        lw_walk_expr(guard->condition, &visitor);
    return loads;
}

static void write_inner_directives(draft *d, const char *condition)
{
    static const lw_pragma_lines none;
    LW_EACH(lane, d->construct->lanes) {
        lw_pragma_lines lines = {0};
        const lw_stmt *stmt = lane->loop->stmt;
        lw_add_line(d->arena, &lines,
                    lw_cause_at(d->arena, "mapping", "The threads of a team share out this loop.", d->loop,
                                stmt->origin.range),
                    "%s", lw_lane_directive(d->construct, lane, condition));
        lw_surround(d->offload, stmt, stmt, LW_LAYER_LOOP, &lines, &none, false);
    }
    LW_EACH(stmt, d->construct->atomics) {
        lw_pragma_lines lines = {0};
        const lw_line_cause *why =
            lw_cause_at(d->arena, "atomics", "Several iterations may update the same element.", d->loop,
                        (*stmt)->origin.range);
        lw_add_comment(d->arena, &lines, why);
        lw_add_line(d->arena, &lines, why, "#pragma %s atomic update",
                    d->construct->dialect == LW_OPENACC ? "acc" : "omp");
        const lw_range *at = &(*stmt)->origin.range;
        if (g_hash_table_add(d->offload->marked,
                             lw_format(d->arena, "%p %u atomic", (const void *)at->file, at->begin)))
            lw_surround(d->offload, *stmt, *stmt, LW_LAYER_LOOP, &lines, &none, false);
    }
}

/* What stands outside the test for a loop that makes no trip. */
static void write_outside(draft *d, bool tests_trips)
{
    const lw_stmt *stmt = d->loop->stmt;
    lw_pragma_lines before = {0}, after = {0};
    if (tests_trips)
        lw_add_line(d->arena, &before,
                    cause(d, "data-region", "The clauses are right only for a loop that makes a trip."),
                    "if (%s)", lw_positive_text(d->arena, lw_sum_of(d->arena, d->loop->trips)));
    if (d->construct->last_index)
        lw_add_line(d->arena, &after,
                    cause(d, "last-value", "The index is private, and its final value is used."), "%s",
                    d->construct->last_index);
    if (before.count || after.count)
        lw_surround(d->offload, stmt, stmt, LW_LAYER_UPDATE, &before, &after,
                    stmt->parent->kind != LW_STMT_BLOCK);
}

void lw_write_construct(lw_offload *offload, const lw_construct *construct)
{
    draft d = {offload, offload->arena, construct, .loop = construct->region->loop};
    lw_data_clauses clauses = {0}, tables = {0};
    choose_sections(&d);
    find_tests(&d);
    find_clauses(&d, &clauses, &tables);

    const char *condition = refresh_for_fall_back(&d, condition_text(d.arena, &d.positives, &d.tests));
    /* OpenMP's inner loops would use the host's threads after a fall-back, unless they are told too. */
    bool tells_lanes = construct->dialect == LW_OPENMP && construct->lanes.count && d.tests.count;
    if (tells_lanes && !d.before.count) {
        lw_add_line(d.arena, &d.before,
                    cause(&d, "may-overlap", "The inner loops need the outcome of the tests too."),
                    "const int lw_on_device = %s;", condition);
        condition = "lw_on_device";
    }
    if (construct->dialect != LW_HOST_THREADS)
        update_globals(&d, condition);
    bool is_braced = d.before.count || d.after.count;

    const lw_line_cause *why = cause(&d, "mapping", reason_for(&d));
    lw_add_comment(d.arena, &d.before, why);
    if (tables.sections[LW_COPY_IN].count || tables.sections[LW_COPY_BOTH].count)
        lw_add_line(
            d.arena, &d.before,
            cause(&d, "data-region",
                  "The structs go up first, so that the pointers in them can be set to the device's copies."),
            "%s", lw_data_directive(offload, &tables, condition));
    lw_add_line(d.arena, &d.before, why, "%s", lw_loop_directive(construct, &clauses, condition));
    lw_surround(offload, d.loop->stmt, d.loop->stmt, LW_LAYER_LOOP, &d.before, &d.after, is_braced);
    write_outside(&d, construct->depth && (construct->outer.last_privates.count || loads_beyond_header(&d)));
    write_inner_directives(&d, tells_lanes ? condition : NULL);
}
