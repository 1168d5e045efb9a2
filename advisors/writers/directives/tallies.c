#include "advisors/writers/directives/tallies.h"

#include "advisors/writers/directives/deep.h"
#include "ir/tree.h"

static lw_tally new_tally(const lw_holder *h)
{
    return (lw_tally){lw_pointer_map(h->arena), lw_pointer_map(h->arena), lw_pointer_map(h->arena)};
}

static int count_of(GHashTable *counts, const void *object)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(counts, object));
}

static void add_count(GHashTable *counts, const void *object, int times)
{
    g_hash_table_insert(counts, (void *)object, GINT_TO_POINTER(MIN(count_of(counts, object) + times, 2)));
}

static void add_counts(GHashTable *into, GHashTable *from, int times)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, from);
    for (void *object, *count; g_hash_table_iter_next(&each, &object, &count);)
        add_count(into, object, times * GPOINTER_TO_INT(count));
}

void lw_add_set(GHashTable *into, GHashTable *from)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, from);
    for (void *object; g_hash_table_iter_next(&each, &object, NULL);)
        g_hash_table_add(into, object);
}

static void add_tally(lw_tally *into, const lw_tally *from, int times)
{
    add_counts(into->uses, from->uses, times);
    add_counts(into->updates, from->updates, times);
    lw_add_set(into->lost, from->lost);
}

static void lose_effects(GHashTable *lost, const lw_effects *effects)
{
    lw_add_objects(lost, effects->reads);
    lw_add_objects(lost, effects->writes);
}

/* ---- What may be held at all ---- */

void lw_mark_ways_to(lw_program_facts *facts, const lw_stmt *stmt, GHashTable *marked)
{
    const lw_function *function = stmt->function;
    for (; stmt; stmt = stmt->parent)
        g_hash_table_add(marked, (void *)stmt);
    if (!g_hash_table_add(marked, (void *)function))
        return;
    bool open = false;
    LW_EACH(site, *lw_callers(facts, function, &open))
        if (site->stmt)
            lw_mark_ways_to(facts, site->stmt, marked);
}

/* It may run where no update can stand. */
static bool is_unruly(const lw_holder *h, const lw_function *function)
{
    bool open = false;
    if (!lw_launches(h, function))
        return function->runs_unasked;
    lw_callers(h->facts, function, &open);
    return function->runs_unasked || (open && function->address_taken) || lw_is_recursive(h->facts, function);
}

typedef struct {
    const lw_holder *holder;
    GHashTable *lost;
} loss;

static bool lose_loaded(const lw_expr *expr, void *data)
{
    loss *into = data;
    if (expr->kind == LW_EXPR_LOAD && lw_operand(expr, 0)->kind != LW_EXPR_VAR)
        LW_EACH(object, *lw_objects_at(into->holder->facts, lw_operand(expr, 0)))
            if (g_hash_table_contains(into->holder->written, *object))
                g_hash_table_add(into->lost, (void *)*object);
    return true;
}

void lw_lose_what_clauses_load(const lw_holder *h, const lw_construct *construct, GHashTable *lost)
{
    loss into = {h, lost};
    lw_visitor visitor = {.expr = lose_loaded, .data = &into};
    lw_walk_expr(construct->region->loop->trips, &visitor);
    LW_EACH(loop, construct->nest) {
        lw_walk_stmt((*loop)->stmt->init, &visitor);
        lw_walk_expr((*loop)->stmt->expr, &visitor);
    }
    LW_EACH(guard, construct->guards) {
        lw_walk_expr(guard->condition, &visitor);
        if (guard->element_type && lw_has_any(h->written, guard->first->objects))
            lw_add_objects(lost, guard->first->objects);
    }
    LW_EACH(datum, construct->data) {
        lw_walk_expr(datum->array->low, &visitor);
        lw_walk_expr(datum->array->high, &visitor);
    }
    LW_EACH(scalar, construct->finals)
        lw_walk_expr((*scalar)->final, &visitor);
}

static bool can_hold(const lw_object *object)
{
    bool is_array = object->kind == LW_OBJECT_VAR && object->var->type->kind == LW_TYPE_ARRAY;
    return (is_array || object->kind == LW_OBJECT_HEAP) && !object->escapes;
}

void lw_note_length(lw_holder *h, const lw_section *section, const lw_objects *objects)
{
    if (section->kind == LW_WHOLE_MEASURED)
        lw_add_objects(h->measured, objects);
    if (section->is_located)
        lw_add_objects(h->offload->located, objects);
}

static void find_wanted(lw_holder *h)
{
    GHashTable *barred = lw_pointer_map(h->arena);
    lw_add_set(barred, h->offload->declared);
    LW_EACH(construct, h->offload->constructs) {

        LW_EACH(datum, (*construct)->data) {
            const lw_section *section = lw_section_when_held(*construct, datum);
            lw_add_objects(h->wanted, datum->array->objects);
            if (datum->array->is_written)
                lw_add_objects(h->written, datum->array->objects);
            if (section)
                lw_note_length(h, section, datum->array->objects);
        }
    }

    LW_EACH(handler, *lw_exit_handlers(h->facts))
        lose_effects(barred, lw_effects_of_function(h->facts, *handler));
    LW_EACH(function, h->offload->plan->program->functions)
        if (is_unruly(h, *function))
            lose_effects(barred, lw_effects_of_function(h->facts, *function));
    lw_hold_groups(h, barred);
    GHashTableIter each;
    g_hash_table_iter_init(&each, h->wanted);
    for (void *object; g_hash_table_iter_next(&each, &object, NULL);)
        if (g_hash_table_contains(barred, object) || !can_hold(object))
            g_hash_table_iter_remove(&each);
}

/* ---- Tallies ---- */

bool lw_launches(const lw_holder *h, const void *stmt_or_function)
{
    return g_hash_table_contains(h->offload->launching, stmt_or_function);
}

lw_stmts lw_parts_of(lw_arena *arena, const lw_stmt *stmt)
{
    lw_stmts parts = {0};
    LW_EACH(child, stmt->children)
        LW_PUSH(arena, parts, *child);
    for (size_t i = 0; i < 2; i++)
        if (i ? stmt->otherwise : stmt->body)
            LW_PUSH(arena, parts, i ? stmt->otherwise : stmt->body);
    return parts;
}

lw_exprs lw_header_of(lw_arena *arena, const lw_stmt *stmt)
{
    lw_exprs own = lw_own_exprs(arena, stmt),
             first = stmt->init ? lw_own_exprs(arena, stmt->init) : (lw_exprs){0};
    LW_EACH(expr, first)
        LW_PUSH(arena, own, *expr);
    return own;
}

bool lw_is_stretch(const lw_holder *h, const lw_stmt *stmt)
{
    if (lw_launches(h, stmt) || lw_is_label(stmt))
        return false;
    if (stmt->kind != LW_STMT_IF || stmt->origin.from_macro)
        return stmt->kind != LW_STMT_BLOCK || stmt->origin.from_macro;
    const lw_effects *test = lw_effects_of_expr(h->facts, stmt->expr);
    LW_EACH(group, h->offload->groups)
        if (lw_has_any((*group)->objects, test->reads) || lw_has_any((*group)->objects, test->writes))
            return true;
    return lw_has_any(h->wanted, test->reads) || lw_has_any(h->wanted, test->writes);
}

static void tally_stretch(lw_holder *h, const lw_stmt *stmt, lw_tally *into)
{
    lw_host_sections *touches = LW_NEW(h->arena, lw_host_sections);
    *touches = lw_sections_touched(h->offload, stmt, h->wanted, into->lost);
    LW_EACH(touch, *touches) {
        bool needs_alias = lw_needs_alias(&touch->section) && touch->writes && stmt->kind == LW_STMT_DECLARE;
        if (!lw_can_surround(stmt) || (touch->writes && lw_has_jumps_across(stmt)) || needs_alias)
            lw_add_objects(into->lost, touch->objects);
        lw_note_length(h, &touch->section, touch->objects);
        LW_EACH(object, *touch->objects)
            if (touch->section.kind != LW_EXACT && touch->writes && stmt->kind != LW_STMT_IF)
                add_count(into->updates, *object, 1 + g_hash_table_contains(h->written, *object));
    }
    g_hash_table_insert(h->touches, (void *)stmt, touches);
}

static void tally_construct(lw_holder *h, const lw_construct *construct, lw_tally *into)
{
    LW_EACH(datum, construct->data) {
        if (datum->is_table || datum->is_deep || datum->is_private || datum->has_cell ||
            construct->region->copies_data || !lw_section_when_held(construct, datum))
            lw_add_objects(into->lost, datum->array->objects);
        else
            LW_EACH(object, *datum->array->objects)
                g_hash_table_insert(into->uses, (void *)*object, GINT_TO_POINTER(1));
    }
    lw_lose_what_clauses_load(h, construct, into->lost);
}

/* An array that the host rewrites on each trip, more often than kernels use it, is better left on the host.
 */
static void lose_restless(const lw_tally *trip, GHashTable *lost)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, trip->updates);
    for (void *object, *count; g_hash_table_iter_next(&each, &object, &count);)
        if (GPOINTER_TO_INT(count) > count_of(trip->uses, object))
            g_hash_table_add(lost, object);
}

static const lw_tally *tally_of(lw_holder *h, const lw_stmt *stmt);

typedef struct {
    lw_holder *holder;
    const lw_stmt *stmt;
    lw_tally *into;
} call_search;

/* No update can stand within an expression, so what one touches beside its launches is lost. */
static bool tally_expression(const lw_expr *expr, void *data)
{
    call_search *search = data;
    lw_holder *h = search->holder;
    if (expr->kind == LW_EXPR_STATEMENTS || expr->kind == LW_EXPR_OPAQUE)
        lw_add_set(search->into->lost, h->wanted);
    if ((expr->kind == LW_EXPR_LOAD || expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP) &&
        lw_is_place(lw_operand(expr, 0)))
        lw_add_objects(search->into->lost, lw_objects_at(h->facts, lw_operand(expr, 0)));
    if (expr->kind != LW_EXPR_CALL)
        return true;
    const lw_function *callee = lw_direct_callee(expr);
    const lw_effects *effects = lw_effects_of_call(h->facts, expr);
    if (callee && lw_launches(h, callee) && !lw_is_recursive(h->facts, callee))
        add_tally(search->into, tally_of(h, callee->body), 1);
    else if (effects->causes[LW_EFFECT_FREES].what)
        lw_add_set(search->into->lost, h->wanted);
    else
        lose_effects(search->into->lost, effects);
    if (effects->causes[LW_EFFECT_ALLOCATES].what)
        lw_lose_new_blocks(h->offload, expr, search->stmt, h->wanted, search->into->lost);
    return true;
}

static const lw_tally *tally_of(lw_holder *h, const lw_stmt *stmt)
{
    lw_tally *own = g_hash_table_lookup(h->tallies, stmt);
    if (own)
        return own;
    own = LW_NEW(h->arena, lw_tally);
    *own = new_tally(h);
    g_hash_table_insert(h->tallies, (void *)stmt, own);
    const lw_construct *construct = g_hash_table_lookup(h->offload->construct_at, stmt);
    if (construct) {
        tally_construct(h, construct, own);
    } else if (lw_is_stretch(h, stmt)) {
        tally_stretch(h, stmt, own);
    } else {
        lw_exprs header = lw_header_of(h->arena, stmt);
        lw_stmts parts = lw_parts_of(h->arena, stmt);
        LW_EACH(expr, header)
            lw_walk_expr(*expr,
                         &(lw_visitor){.expr = tally_expression, .data = &(call_search){h, stmt, own}});
        LW_EACH(part, parts)
            add_tally(own, tally_of(h, *part), lw_is_loop(stmt) ? 2 : 1);
        if (lw_is_loop(stmt))
            lose_restless(tally_of(h, stmt->body), own->lost);
        if (stmt->kind == LW_STMT_IF || stmt->kind == LW_STMT_SWITCH)
            g_hash_table_remove_all(own->updates);
    }
    return own;
}

lw_tally lw_tally_of(lw_holder *h, const lw_stmts *run)
{
    lw_tally total = new_tally(h);
    LW_EACH(stmt, *run)
        add_tally(&total, tally_of(h, *stmt), 1);
    return total;
}

lw_holder *lw_new_holder(lw_offload *offload)
{
    lw_arena *arena = offload->arena;
    lw_holder *h = LW_NEW(arena, lw_holder);
    *h = (lw_holder){offload,
                     arena,
                     offload->plan->whole,
                     lw_pointer_map(arena),
                     offload->written,
                     lw_pointer_map(arena),
                     lw_pointer_map(arena),
                     lw_pointer_map(arena)};
    find_wanted(h);
    return h;
}
