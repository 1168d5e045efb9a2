/* Data regions, which keep arrays on the device from one loop to the next.
 *
 * Every construct has its own data clauses, which do nothing for what is already present. A data region is
 * therefore right whatever it holds, as long as host code within it, in called functions too, fetches what it
 * will read and sends back what it has written. An array for which that cannot be arranged is not held. */
#include "advisors/writers/directives/touches.h"
#include "ir/tree.h"

/* What some code would gain from a data region, and what such a region must leave out. */
typedef struct {
    GHashTable *uses; /* from an object to how often kernels use it, counted up to 2 */
    GHashTable *lost;
} tally;

typedef struct {
    bool launches, is_ordered;
    GHashTable *held; /* by its callers, perhaps */
} function_state;

typedef struct {
    lw_offload *offload;
    lw_arena *arena;
    lw_program_facts *facts;
    GHashTable *wanted;   /* the objects that may be held at all */
    GHashTable *written;  /* by kernels */
    GHashTable *measured; /* named somewhere by the C library's size, which may exceed the text's */
    GHashTable *launching, *tallies, *touches; /* by statement */
    function_state *functions;
} holder;

static tally new_tally(const holder *h)
{
    return (tally){lw_pointer_map(h->arena), lw_pointer_map(h->arena)};
}

static void count_use(tally *into, const void *object, int times)
{
    int sum = GPOINTER_TO_INT(g_hash_table_lookup(into->uses, object)) + times;
    g_hash_table_insert(into->uses, (void *)object, GINT_TO_POINTER(MIN(sum, 2)));
}

static void add_set(GHashTable *into, GHashTable *from)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, from);
    for (void *object; g_hash_table_iter_next(&each, &object, NULL);)
        g_hash_table_add(into, object);
}

static void add_tally(tally *into, const tally *from, int times)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, from->uses);
    for (void *object, *count; g_hash_table_iter_next(&each, &object, &count);)
        count_use(into, object, times * GPOINTER_TO_INT(count));
    add_set(into->lost, from->lost);
}

static void lose_effects(GHashTable *lost, const lw_effects *effects)
{
    lw_add_objects(lost, effects->reads);
    lw_add_objects(lost, effects->writes);
}

/* ---- What may be held at all ---- */

static void mark_launching(holder *h, const lw_stmt *stmt, GHashTable *barred)
{
    const lw_function *function = stmt->function;
    for (; stmt; stmt = stmt->parent)
        g_hash_table_add(h->launching, (void *)stmt);
    if (h->functions[function->id].launches)
        return;
    h->functions[function->id].launches = true;
    bool open = false;
    LW_EACH(site, *lw_callers(h->facts, function, &open))
        if (site->stmt)
            mark_launching(h, site->stmt, barred);
    if ((open && function->address_taken) || lw_is_recursive(h->facts, function))
        lose_effects(barred, lw_effects_of_function(h->facts, function));
}

typedef struct {
    holder *holder;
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

/* The host evaluates a construct's clauses and bounds, so it must not find old values there. */
static void bar_what_clauses_load(holder *h, const lw_construct *construct, GHashTable *barred)
{
    loss into = {h, barred};
    lw_visitor visitor = {.expr = lose_loaded, .data = &into};
    lw_walk_expr(construct->region->loop->trips, &visitor);
    LW_EACH(loop, construct->nest) {
        lw_walk_stmt((*loop)->stmt->init, &visitor);
        lw_walk_expr((*loop)->stmt->expr, &visitor);
    }
    LW_EACH(guard, construct->region->guards)
        lw_walk_expr(guard->condition, &visitor);
    LW_EACH(datum, construct->data) {
        lw_walk_expr(datum->array->low, &visitor);
        lw_walk_expr(datum->array->high, &visitor);
    }
}

static bool can_hold(const lw_object *object)
{
    bool is_array = object->kind == LW_OBJECT_VAR && object->var->type->kind == LW_TYPE_ARRAY;
    return (is_array || object->kind == LW_OBJECT_HEAP) && !object->escapes;
}

static void find_wanted(holder *h)
{
    GHashTable *barred = lw_pointer_map(h->arena);
    add_set(barred, h->offload->declared);
    LW_EACH(construct, h->offload->constructs) {
        mark_launching(h, (*construct)->region->loop->stmt, barred);
        LW_EACH(datum, (*construct)->data) {
            const lw_section *section = lw_section_when_held(*construct, datum);
            bool is_barred =
                datum->is_table || datum->is_private || !section || (*construct)->region->copies_data;
            lw_add_objects(is_barred ? barred : h->wanted, datum->array->objects);
            if (datum->array->is_written)
                lw_add_objects(h->written, datum->array->objects);
            if (section && section->kind == LW_WHOLE_MEASURED)
                lw_add_objects(h->measured, datum->array->objects);
        }
    }
    LW_EACH(construct, h->offload->constructs)
        bar_what_clauses_load(h, *construct, barred);
    LW_EACH(handler, *lw_exit_handlers(h->facts))
        lose_effects(barred, lw_effects_of_function(h->facts, *handler));
    GHashTableIter each;
    g_hash_table_iter_init(&each, h->wanted);
    for (void *object; g_hash_table_iter_next(&each, &object, NULL);)
        if (g_hash_table_contains(barred, object) || !can_hold(object))
            g_hash_table_iter_remove(&each);
}

/* ---- Tallies ---- */

static bool launches(const holder *h, const lw_stmt *stmt)
{
    return g_hash_table_contains(h->launching, stmt);
}

static lw_stmts parts_of(const holder *h, const lw_stmt *stmt)
{
    lw_stmts parts = {0};
    LW_EACH(child, stmt->children)
        LW_PUSH(h->arena, parts, *child);
    for (size_t i = 0; i < 2; i++)
        if (i ? stmt->otherwise : stmt->body)
            LW_PUSH(h->arena, parts, i ? stmt->otherwise : stmt->body);
    return parts;
}

static lw_exprs header_of(const holder *h, const lw_stmt *stmt)
{
    lw_exprs own = lw_own_exprs(h->arena, stmt),
             first = stmt->init ? lw_own_exprs(h->arena, stmt->init) : (lw_exprs){0};
    LW_EACH(expr, first)
        LW_PUSH(h->arena, own, *expr);
    return own;
}

/* Code that gets its updates all at once. A branch gets its own, so that output on every hundredth step
 * copies only then. */
static bool is_stretch(const holder *h, const lw_stmt *stmt)
{
    if (launches(h, stmt) || stmt->kind == LW_STMT_LABEL || stmt->kind == LW_STMT_CASE ||
        stmt->kind == LW_STMT_DEFAULT)
        return false;
    if (stmt->kind != LW_STMT_IF || stmt->origin.from_macro)
        return stmt->kind != LW_STMT_BLOCK || stmt->origin.from_macro;
    const lw_effects *test = lw_effects_of_expr(h->facts, stmt->expr);
    return lw_has_any(h->wanted, test->reads) || lw_has_any(h->wanted, test->writes);
}

static void tally_stretch(holder *h, const lw_stmt *stmt, tally *into)
{
    lw_host_sections *touches = LW_NEW(h->arena, lw_host_sections);
    *touches = lw_sections_touched(h->offload, stmt, h->wanted, into->lost);
    LW_EACH(touch, *touches) {
        bool needs_alias =
            lw_is_member_pointer(touch->section.pointer) && touch->writes && stmt->kind == LW_STMT_DECLARE;
        if (!lw_can_surround(stmt) || (touch->writes && lw_has_jumps_across(stmt)) || needs_alias)
            lw_add_objects(into->lost, touch->objects);
        if (touch->section.kind == LW_WHOLE_MEASURED)
            lw_add_objects(h->measured, touch->objects);
    }
    g_hash_table_insert(h->touches, (void *)stmt, touches);
}

static const tally *tally_of(holder *h, const lw_stmt *stmt);

typedef struct {
    holder *holder;
    tally *into;
    GHashTable *held;
} call_search;

static lw_functions launching_callees(const holder *h, const lw_expr *call)
{
    lw_functions found = {0};
    bool open = false;
    LW_EACH(callee, *lw_callees(h->facts, call, &open))
        if (h->functions[(*callee)->id].launches)
            LW_PUSH(h->arena, found, *callee);
    return found;
}

/* No update can stand within an expression, so what one touches beside its launches is lost. */
static bool tally_expression(const lw_expr *expr, void *data)
{
    call_search *search = data;
    holder *h = search->holder;
    if (expr->kind == LW_EXPR_STATEMENTS || expr->kind == LW_EXPR_OPAQUE)
        add_set(search->into->lost, h->wanted);
    if ((expr->kind == LW_EXPR_LOAD || expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP) &&
        lw_is_place(lw_operand(expr, 0)))
        lw_add_objects(search->into->lost, lw_objects_at(h->facts, lw_operand(expr, 0)));
    if (expr->kind != LW_EXPR_CALL)
        return true;
    const lw_function *callee = lw_direct_callee(expr);
    const lw_effects *effects = lw_effects_of_call(h->facts, expr);
    if (callee && h->functions[callee->id].launches && !lw_is_recursive(h->facts, callee))
        add_tally(search->into, tally_of(h, callee->body), 1);
    else if (effects->causes[LW_EFFECT_FREES].what)
        add_set(search->into->lost, h->wanted);
    else
        lose_effects(search->into->lost, effects);
    return true;
}

static const tally *tally_of(holder *h, const lw_stmt *stmt)
{
    tally *own = g_hash_table_lookup(h->tallies, stmt);
    if (own)
        return own;
    own = LW_NEW(h->arena, tally);
    *own = new_tally(h);
    g_hash_table_insert(h->tallies, (void *)stmt, own);
    const lw_construct *construct = g_hash_table_lookup(h->offload->construct_at, stmt);
    if (construct) {
        LW_EACH(datum, construct->data)
            LW_EACH(object, *datum->array->objects)
                g_hash_table_insert(own->uses, (void *)*object, GINT_TO_POINTER(1));
    } else if (is_stretch(h, stmt)) {
        tally_stretch(h, stmt, own);
    } else {
        lw_exprs header = header_of(h, stmt);
        lw_stmts parts = parts_of(h, stmt);
        LW_EACH(expr, header)
            lw_walk_expr(*expr,
                         &(lw_visitor){.expr = tally_expression, .data = &(call_search){h, .into = own}});
        LW_EACH(part, parts)
            add_tally(own, tally_of(h, *part), lw_is_loop(stmt) ? 2 : 1);
    }
    return own;
}

/* ---- Writing ---- */

const char *lw_use_alias(lw_offload *offload, const lw_section *section, const lw_stmt *at,
                         lw_pragma_lines *lines, const lw_line_cause *cause, size_t number)
{
    lw_section alias = *section;
    const lw_expr *place = lw_operand(section->pointer, 0);
    alias.name = lw_format(offload->arena, "lw_%s_%zu", place->field->name, number + 1);
    while (place->kind == LW_EXPR_MEMBER)
        place = lw_operand(place, 0);
    const char *value = place->kind == LW_EXPR_DEREF
                            ? lw_format(offload->arena, "%s ? %s : 0",
                                        lw_entry_text(offload->arena, lw_operand(place, 0)), section->name)
                            : section->name;
    lw_add_line(offload->arena, lines, cause, "__typeof__(%s) %s = %s;", section->name, alias.name, value);
    return lw_use_section(offload, &alias, at);
}

static const char *section_before(holder *h, const lw_section *section, const lw_stmt *at,
                                  lw_pragma_lines *lines, const lw_line_cause *cause)
{
    return lw_is_member_pointer(section->pointer)
               ? lw_use_alias(h->offload, section, at, lines, cause, lines->count - 1)
               : lw_use_section(h->offload, section, at);
}

static void write_updates(holder *h, const lw_stmt *stmt, GHashTable *held)
{
    lw_arena *arena = h->arena;
    lw_pragma_lines before = {0}, after = {0};
    lw_strings fetched = {0}, sent = {0};
    bool has_alias = false;
    const lw_line_cause *why = lw_cause_at(arena, "data-region", "The host uses data that the device holds.",
                                           NULL, stmt->origin.range);
    lw_add_comment(arena, &before, why);
    LW_EACH(touch, *(lw_host_sections *)g_hash_table_lookup(h->touches, stmt)) {
        bool fetches = touch->reads && lw_has_any(h->written, touch->objects);
        if (!lw_has_any(held, touch->objects) || (!fetches && !touch->writes))
            continue;
        has_alias |= lw_is_member_pointer(touch->section.pointer);
        lw_strings alone = {0}, conditions = {0};
        LW_PUSH(arena, alone, section_before(h, &touch->section, stmt, &before, why));
        LW_EACH(positive, touch->section.positives)
            LW_PUSH(arena, conditions, lw_positive_text(arena, *positive));
        for (int to_host = !touch->writes; to_host <= fetches; to_host++)
            if (conditions.count)
                lw_add_line(
                    arena, to_host ? &before : &after, why, "%s",
                    lw_update_directive(h->offload, to_host, &alone, lw_join(arena, &conditions, " && ")));
            else
                lw_add_once(arena, to_host ? &fetched : &sent, alone.items[0]);
    }
    for (int to_host = 0; to_host < 2; to_host++)
        LW_EACH(section, *(to_host ? &fetched : &sent)) {
            lw_strings alone = {.items = section, .count = 1};
            lw_add_line(arena, to_host ? &before : &after, why, "%s",
                        lw_update_directive(h->offload, to_host, &alone, NULL));
        }
    if (before.count == 1 && !after.count)
        return;
    if (has_alias && stmt->kind == LW_STMT_DECLARE) {
        before.items[0].text = lw_format(arena, "{ %s", before.items[0].text);
        lw_add_line(arena, &before, why, "}");
    }
    lw_surround(h->offload, stmt, stmt, LW_LAYER_UPDATE, &before, &after,
                stmt->kind != LW_STMT_DECLARE &&
                    (has_alias || stmt->parent->kind != LW_STMT_BLOCK || stmt->parent->text));
    const lw_range *at = &stmt->origin.range;
    LW_PUSH(arena, h->offload->port->notes,
            lw_format(arena, "%s:%u: Here the host uses data that the device holds, so they are copied.",
                      at->file->path, at->line));
}

static bool is_worth_holding(const holder *h, const lw_objects *objects, const tally *total, GHashTable *held)
{
    bool is_reused = false;
    LW_EACH(object, *objects) {
        if (!g_hash_table_contains(h->wanted, *object) || g_hash_table_contains(total->lost, *object) ||
            g_hash_table_contains(held, *object))
            return false;
        is_reused |= GPOINTER_TO_INT(g_hash_table_lookup(total->uses, *object)) > 1;
    }
    return is_reused;
}

/* A section within a data region must not be longer than the region's. */
static void lengthen(holder *h, lw_host_sections *handles, const lw_stmt *at)
{
    for (size_t before = SIZE_MAX; before != g_hash_table_size(h->measured);) {
        before = g_hash_table_size(h->measured);
        LW_EACH(handle, *handles) {
            if (handle->section.kind && lw_has_any(h->measured, handle->objects))
                handle->section =
                    lw_measured_section(h->arena, h->offload->plan, handle->section.pointer, at);
            if (handle->section.kind == LW_WHOLE_MEASURED)
                lw_add_objects(h->measured, handle->objects);
        }
    }
}

/* Returns all that is held within the run. */
static GHashTable *hold_around(holder *h, const lw_stmts *run, GHashTable *held)
{
    const lw_stmt *first = run->items[0];
    tally total = new_tally(h);
    LW_EACH(stmt, *run)
        add_tally(&total, tally_of(h, *stmt), 1);
    lw_exprs roots = lw_roots_of(h->offload, run, h->wanted, lw_pointer_map(h->arena));
    lw_host_sections handles = {0};
    LW_EACH(root, roots)
        if (is_worth_holding(h, lw_points_to(h->facts, *root), &total, held))
            LW_PUSH(h->arena, handles,
                    (lw_host_section){lw_whole_section(h->arena, h->offload->plan, *root, first),
                                      .objects = lw_points_to(h->facts, *root)});
    lengthen(h, &handles, first);

    GHashTable *within = lw_pointer_map(h->arena);
    lw_pragma_lines before = {0}, after = {0};
    lw_data_clauses clauses = {0};
    const lw_line_cause *why =
        lw_cause_at(h->arena, "data-region", "These arrays stay on the device from one loop to the next.",
                    NULL, first->origin.range);
    lw_add_comment(h->arena, &before, why);
    LW_EACH(handle, handles)
        if (handle->section.kind) {
            lw_add_objects(within, handle->objects);
            lw_add_once(
                h->arena,
                &clauses.sections[lw_has_any(h->written, handle->objects) ? LW_COPY_BOTH : LW_COPY_IN],
                section_before(h, &handle->section, first, &before, why));
        }
    if (!g_hash_table_size(within))
        return held;
    bool has_alias = before.count > 1;
    lw_add_line(h->arena, &before, why, "%s\n{", lw_data_directive(h->offload, &clauses, NULL));
    lw_add_line(h->arena, &after, why, "}");
    lw_surround(h->offload, first, run->items[run->count - 1], LW_LAYER_DATA, &before, &after, has_alias);
    add_set(within, held);
    return within;
}

static bool pass_on_held(const lw_expr *expr, void *data)
{
    call_search *search = data;
    lw_functions callees =
        expr->kind == LW_EXPR_CALL ? launching_callees(search->holder, expr) : (lw_functions){0};
    LW_EACH(callee, callees)
        add_set(search->holder->functions[(*callee)->id].held, search->held);
    return true;
}

static bool can_enclose(const lw_stmt *stmt)
{
    return lw_can_surround(stmt) && stmt->kind != LW_STMT_DECLARE && !lw_has_jumps_across(stmt);
}

/* From a statement that launches to the last such that one pair of braces can take in. */
static lw_stmts run_from(const holder *h, const lw_stmts *parts, size_t first, bool are_in_turn)
{
    lw_stmts run = {.items = parts->items + first};
    for (size_t i = first; i < parts->count && can_enclose(parts->items[i]) &&
                           launches(h, parts->items[first]) && (are_in_turn || i == first);
         i++)
        if (launches(h, parts->items[i]) && lw_is_plain_text_between(parts->items[first], parts->items[i]))
            run.count = i + 1 - first;
    return run;
}

static void visit(holder *h, const lw_stmt *stmt, GHashTable *held)
{
    const lw_construct *construct = g_hash_table_lookup(h->offload->construct_at, stmt);
    tally_of(h, stmt);
    if (construct) {
        g_hash_table_insert(h->offload->held, (void *)construct, held);
        return;
    }
    if (is_stretch(h, stmt)) {
        write_updates(h, stmt, held);
        return;
    }
    lw_exprs header = header_of(h, stmt);
    lw_stmts parts = parts_of(h, stmt);
    LW_EACH(expr, header)
        lw_walk_expr(*expr, &(lw_visitor){.expr = pass_on_held, .data = &(call_search){h, .held = held}});
    for (size_t i = 0; i < parts.count;) {
        lw_stmts run = run_from(h, &parts, i, stmt->kind == LW_STMT_BLOCK && !stmt->text);
        GHashTable *within = run.count ? hold_around(h, &run, held) : held;
        for (size_t end = i + MAX(run.count, 1); i < end; i++)
            visit(h, parts.items[i], within);
    }
}

static void order_callers_first(holder *h, const lw_function *function, lw_functions *order)
{
    function_state *state = &h->functions[function->id];
    bool open = false;
    if (!state->launches || state->is_ordered)
        return;
    state->is_ordered = true;
    state->held = lw_pointer_map(h->arena);
    LW_EACH(site, *lw_callers(h->facts, function, &open))
        if (site->stmt)
            order_callers_first(h, site->stmt->function, order);
    LW_PUSH(h->arena, *order, function);
}

void lw_write_data_regions(lw_offload *offload)
{
    lw_arena *arena = offload->arena;
    const lw_program *program = offload->plan->program;
    holder h = {offload,
                arena,
                offload->plan->whole,
                lw_pointer_map(arena),
                lw_pointer_map(arena),
                lw_pointer_map(arena),
                lw_pointer_map(arena),
                lw_pointer_map(arena),
                lw_pointer_map(arena),
                LW_NEW_ARRAY(arena, function_state, program->functions.count + 1)};
    /* A longjmp could leave a data region by the side. */
    LW_EACH(function, program->functions)
        if ((*function)->body && lw_effects_of_function(h.facts, *function)->causes[LW_EFFECT_SETJMP].what)
            return;
    find_wanted(&h);
    lw_functions order = {0};
    LW_EACH(function, program->functions)
        order_callers_first(&h, *function, &order);
    LW_EACH(function, order)
        visit(&h, (*function)->body, h.functions[(*function)->id].held);
}
