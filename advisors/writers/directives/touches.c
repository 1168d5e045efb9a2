#include "advisors/writers/directives/tallies.h"

#include "ir/tree.h"

enum { MOST_CALLS = 2000 };

void lw_add_objects(GHashTable *set, const lw_objects *objects)
{
    LW_EACH(object, *objects)
        g_hash_table_add(set, (void *)*object);
}

bool lw_has_any(GHashTable *set, const lw_objects *objects)
{
    LW_EACH(object, *objects)
        if (g_hash_table_contains(set, *object))
            return true;
    return false;
}

typedef struct {
    const lw_stmt *root;
    bool found;
} jump_search;

static bool find_jump(const lw_stmt *stmt, void *data)
{
    jump_search *search = data;
    search->found |= stmt->kind == LW_STMT_RETURN || stmt->kind == LW_STMT_GOTO ||
                     stmt->kind == LW_STMT_LABEL ||
                     (stmt->target && !lw_stmt_contains(search->root, stmt->target));
    return !search->found;
}

bool lw_has_jumps_across(const lw_stmt *stmt)
{
    jump_search search = {stmt, false};
    lw_walk_stmt(stmt, &(lw_visitor){.stmt = find_jump, .data = &search});
    return search.found;
}

static bool find_way_in(const lw_stmt *stmt, void *data)
{
    jump_search *search = data;
    bool is_case = stmt->kind == LW_STMT_CASE || stmt->kind == LW_STMT_DEFAULT;
    search->found |=
        stmt->kind == LW_STMT_LABEL || (is_case && !lw_stmt_contains(search->root, stmt->target));
    return !search->found;
}

bool lw_has_way_in(const lw_stmt *stmt)
{
    jump_search search = {stmt, false};
    lw_walk_stmt(stmt, &(lw_visitor){.stmt = find_way_in, .data = &search});
    return search.found;
}

/* ---- New blocks ---- */

typedef struct {
    lw_program_facts *facts;
    GHashTable *calls, *entered;
} call_search;

static bool collect_calls(const lw_expr *expr, void *data)
{
    call_search *search = data;
    bool open = false;
    if (expr->kind != LW_EXPR_CALL ||
        !lw_effects_of_call(search->facts, expr)->causes[LW_EFFECT_ALLOCATES].what)
        return true;
    g_hash_table_add(search->calls, (void *)expr);
    LW_EACH(callee, *lw_callees(search->facts, expr, &open))
        if (g_hash_table_add(search->entered, (void *)*callee))
            lw_walk_stmt((*callee)->body, &(lw_visitor){.expr = collect_calls, .data = search});
    return true;
}

/* The site of a block that a wrapper makes is the wrapper's call, which may lie outside the code in hand. */
static bool is_made_within_wrapper(const call_search *search, const lw_object *object, GHashTable *ways)
{
    if (object->kind != LW_OBJECT_HEAP || !g_hash_table_contains(ways, lw_direct_callee(object->site)))
        return false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, search->calls);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
        const lw_expr *call = key;
        const lw_function *callee = lw_direct_callee(call);
        if (callee && g_str_equal(callee->name, object->allocator) &&
            (call->type->kind != LW_TYPE_POINTER ||
             lw_objects_may_include(lw_points_to(search->facts, call), object)))
            return true;
    }
    return false;
}

static void lose_sites(const call_search *search, const lw_stmt *at, GHashTable *wanted, GHashTable *lost)
{
    g_autoptr(GHashTable) ways = g_hash_table_new(NULL, NULL);
    lw_mark_ways_to(search->facts, at, ways);
    GHashTableIter each;
    g_hash_table_iter_init(&each, wanted);
    for (void *object; g_hash_table_iter_next(&each, &object, NULL);)
        if (g_hash_table_contains(search->calls, ((const lw_object *)object)->site) ||
            is_made_within_wrapper(search, object, ways))
            g_hash_table_add(lost, object);
}

void lw_lose_new_blocks(const lw_offload *offload, const lw_expr *call, const lw_stmt *at, GHashTable *wanted,
                        GHashTable *lost)
{
    g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL), entered = g_hash_table_new(NULL, NULL);
    call_search search = {offload->plan->whole, calls, entered};
    collect_calls(call, &search);
    lose_sites(&search, at, wanted, lost);
}

/* ---- Roots ---- */

/* One call that the run makes, or with no caller the run itself. */
typedef struct frame {
    const struct frame *caller;
    const lw_function *function;
    const lw_expr *call;
} frame;

typedef struct {
    lw_arena *arena;
    lw_program_facts *facts;
    const lw_stmts *run;
    GHashTable *wanted, *lost;
    const frame *frame;
    int calls;
    lw_exprs roots;
} root_search;

static bool run_assigns(const root_search *search, const lw_var *var)
{
    LW_EACH(stmt, *search->run)
        if (lw_may_change(search->facts, *stmt, var))
            return true;
    return false;
}

static const lw_expr *argument_for(const frame *in, const lw_var *var)
{
    for (size_t i = 0; in->call && i < in->function->parameters.count && i + 1 < in->call->operands.count;
         i++)
        if (in->function->parameters.items[i] == var)
            return lw_operand(in->call, i + 1);
    return NULL;
}

static const lw_expr *place_before(const root_search *search, const frame *in, const lw_expr *place);

/* The pointer to a struct, in the terms of the run's start; null if it has none. */
static const lw_expr *pointer_before(const root_search *search, const frame *in, const lw_expr *pointer)
{
    const lw_type *type = pointer->type;
    pointer = lw_skip_casts(pointer);
    if ((pointer->kind != LW_EXPR_LOAD && pointer->kind != LW_EXPR_ADDRESS) ||
        !lw_same_type(type, pointer->type))
        return NULL;
    const lw_var *var = pointer->kind == LW_EXPR_LOAD && lw_operand(pointer, 0)->kind == LW_EXPR_VAR
                            ? lw_operand(pointer, 0)->var
                            : NULL;
    if (var && in->caller && lw_is_automatic(var)) {
        const lw_expr *value = var->init ? var->init : argument_for(in, var);
        return value && lw_is_never_reassigned(search->facts, var)
                   ? pointer_before(search, var->init ? in : in->caller, value)
                   : NULL;
    }
    const lw_expr *place =
        var && run_assigns(search, var) ? NULL : place_before(search, in, lw_operand(pointer, 0));
    return place ? lw_make_expr(search->arena, pointer->kind, pointer->type, place, NULL) : NULL;
}

static const lw_expr *place_before(const root_search *search, const frame *in, const lw_expr *place)
{
    if (place->kind == LW_EXPR_VAR && in->caller && lw_is_automatic(place->var)) {
        const lw_expr *copied =
            lw_is_never_reassigned(search->facts, place->var) ? argument_for(in, place->var) : NULL;
        return copied && copied->kind == LW_EXPR_LOAD && place->type->kind == LW_TYPE_RECORD
                   ? place_before(search, in->caller, lw_operand(copied, 0))
                   : NULL;
    }
    if (place->kind != LW_EXPR_MEMBER && place->kind != LW_EXPR_DEREF)
        return place->kind == LW_EXPR_VAR ? place : NULL;
    const lw_expr *inner =
        (place->kind == LW_EXPR_MEMBER ? place_before : pointer_before)(search, in, lw_operand(place, 0));
    if (!inner || (place->kind == LW_EXPR_DEREF && inner->kind == LW_EXPR_ADDRESS))
        return inner ? lw_operand(inner, 0) : NULL;
    lw_expr *copy = lw_make_expr(search->arena, place->kind, place->type, inner, NULL);
    copy->field = place->field;
    return copy;
}

static const lw_stmt *statement_before(const lw_stmt *stmt)
{
    LW_EACH(sibling, stmt->parent->children)
        if (*sibling == stmt)
            return sibling > stmt->parent->children.items ? sibling[-1] : NULL;
    return NULL;
}

/* Whether every value that the run finds in the variable was put there by the run. */
static bool is_set_within(const root_search *search, const lw_var *var)
{
    if (!lw_is_automatic(var))
        return false;
    const lw_stmt *first = search->run->items[0], *before = statement_before(first);
    LW_EACH(stmt, *search->run)
        if (var->declaration && lw_stmt_contains(*stmt, var->declaration))
            return true;
    return search->frame->caller || (before && first->kind != LW_STMT_LABEL && !lw_has_jumps_across(before) &&
                                     !var->address_taken && !lw_is_live_after(search->facts, before, var));
}

static void add_root(root_search *search, const lw_expr *root, const lw_objects *objects)
{
    if (!root || !lw_can_name_pointer(root) || !lw_can_write_expr(root, search->run->items[0])) {
        lw_add_objects(search->lost, objects);
        return;
    }
    LW_EACH(known, search->roots)
        if (lw_same_expr(*known, root))
            return;
    LW_PUSH(search->arena, search->roots, root);
}

static bool find_roots(const lw_expr *expr, void *data);

static void lose_all(root_search *search)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, search->wanted);
    for (void *object; g_hash_table_iter_next(&each, &object, NULL);)
        g_hash_table_add(search->lost, object);
}

/* A call that touches no array may still fetch a pointer to one, from somewhere that the run does not name.
 */
static bool may_move_pointers(const lw_effects *effects, const lw_expr *call)
{
    LW_EACH(object, *effects->writes)
        if ((*object)->kind != LW_OBJECT_VAR || lw_holds_pointers((*object)->var->type))
            return true;
    return lw_holds_pointers(call->type);
}

static bool copies_pointers(const lw_expr *call)
{
    const lw_function *callee = lw_direct_callee(call);
    bool copies = callee && !callee->body &&
                  (g_str_has_suffix(callee->name, "memcpy") || g_str_has_suffix(callee->name, "memmove"));
    for (size_t i = 1; copies && i < MIN(call->operands.count, 3); i++) {
        const lw_type *type = lw_skip_casts(lw_operand(call, i))->type;
        if (type->kind == LW_TYPE_POINTER && lw_holds_pointers(type->target))
            return true;
    }
    return false;
}

/* Copying a struct reads each pointer in it. */
static void find_roots_within(root_search *search, const lw_expr *place)
{
    const lw_var *var = lw_named_var(place);
    if (!lw_holds_pointers(place->type) || (var && is_set_within(search, var)))
        return;
    if (place->type->kind == LW_TYPE_POINTER)
        find_roots(lw_make_load(search->arena, place), search);
    else if (place->type->kind != LW_TYPE_RECORD)
        lose_all(search);
    else
        LW_EACH(field, place->type->record->fields) {
            lw_expr *member = lw_make_expr(search->arena, LW_EXPR_MEMBER, field->type, place, NULL);
            member->field = field;
            find_roots_within(search, member);
        }
}

static void enter_call(root_search *search, const lw_expr *call)
{
    if (copies_pointers(call))
        lose_all(search);
    const lw_effects *effects = lw_effects_of_call(search->facts, call);
    const lw_function *direct = lw_direct_callee(call);
    if (direct && !direct->body && effects->causes[LW_EFFECT_FREES].what && call->operands.count > 1)
        lw_add_objects(search->lost, lw_points_to(search->facts, lw_operand(call, 1)));
    bool open = false,
         matters = lw_has_any(search->wanted, effects->reads) || lw_has_any(search->wanted, effects->writes);
    if (!matters && !effects->causes[LW_EFFECT_FREES].what && !may_move_pointers(effects, call))
        return;
    const lw_functions *const lists[] = {lw_callees(search->facts, call, &open),
                                         lw_callbacks(search->facts, call)};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        LW_EACH(callee, *lists[i]) {
            if ((*callee)->body &&
                (++search->calls > MOST_CALLS || lw_is_recursive(search->facts, *callee))) {
                GHashTableIter each;
                g_hash_table_iter_init(&each, search->wanted);
                for (void *object; g_hash_table_iter_next(&each, &object, NULL);)
                    if (effects->causes[LW_EFFECT_FREES].what || may_move_pointers(effects, call) ||
                        lw_objects_may_include(effects->reads, object) ||
                        lw_objects_may_include(effects->writes, object))
                        g_hash_table_add(search->lost, object);
                return;
            }
            frame inner = {search->frame, *callee, i ? NULL : call};
            search->frame = &inner;
            lw_walk_stmt((*callee)->body, &(lw_visitor){.expr = find_roots, .data = search});
            search->frame = inner.caller;
        }
}

static bool find_roots(const lw_expr *expr, void *data)
{
    root_search *search = data;
    if (expr->kind == LW_EXPR_CALL)
        enter_call(search, expr);
    if (expr->kind == LW_EXPR_MEMBER && !lw_is_place(expr) && expr->type->kind == LW_TYPE_POINTER)
        add_root(search, NULL, lw_points_to(search->facts, expr));
    if (expr->kind == LW_EXPR_VAR && expr->type->kind == LW_TYPE_ARRAY &&
        g_hash_table_contains(search->wanted, lw_object_of_var(search->facts, expr->var)) &&
        (!lw_is_automatic(expr->var) || lw_is_visible(expr->var, search->run->items[0])))
        add_root(search,
                 lw_make_expr(search->arena, LW_EXPR_DECAY, lw_pointer_to(search->arena, expr->type->target),
                              expr, NULL),
                 lw_objects_at(search->facts, expr));
    if (expr->kind == LW_EXPR_LOAD && expr->type->kind == LW_TYPE_RECORD)
        find_roots_within(search, lw_operand(expr, 0));
    bool loads = expr->kind == LW_EXPR_LOAD || expr->kind == LW_EXPR_STEP ||
                 (expr->kind == LW_EXPR_ASSIGN && expr->op != LW_OP_NONE);
    if (!loads || expr->type->kind != LW_TYPE_POINTER)
        return true;
    const lw_expr *place = lw_operand(expr, 0);
    const lw_objects *objects = lw_points_to(search->facts, expr);
    if (lw_has_any(search->wanted, objects) &&
        !(place->kind == LW_EXPR_VAR && is_set_within(search, place->var))) {
        place = place_before(search, search->frame, place);
        add_root(search, place ? lw_make_load(search->arena, place) : NULL, objects);
    }
    return true;
}

lw_exprs lw_roots_of(const lw_offload *offload, const lw_stmts *run, GHashTable *wanted, GHashTable *lost)
{
    frame top = {.function = run->items[0]->function};
    root_search search = {offload->arena, offload->plan->whole, run, wanted, lost, .frame = &top};
    LW_EACH(stmt, *run)
        lw_walk_stmt(*stmt, &(lw_visitor){.expr = find_roots, .data = &search});
    return search.roots;
}

/* ---- Single elements ---- */

typedef struct {
    const lw_offload *offload;
    const lw_stmt *stmt;
    GHashTable *wanted;
    lw_host_sections touches;
    bool failed;
} element_search;

static bool touches_wanted(const element_search *search, const lw_effects *effects)
{
    return lw_has_any(search->wanted, effects->reads) || lw_has_any(search->wanted, effects->writes);
}

static bool is_steady(const element_search *search, const lw_expr *expr)
{
    lw_program_facts *facts = search->offload->plan->whole;
    if (expr->kind == LW_EXPR_DEREF || expr->kind == LW_EXPR_INDEX)
        return false;
    if (expr->kind == LW_EXPR_VAR && expr->type->kind != LW_TYPE_ARRAY)
        return !lw_may_change(facts, search->stmt, expr->var);
    LW_EACH(operand, expr->operands)
        if (!is_steady(search, *operand))
            return false;
    return lw_can_write_expr(expr, search->stmt);
}

static const lw_expr *outermost_element(const lw_expr *place)
{
    while (place->kind == LW_EXPR_MEMBER ||
           (place->kind == LW_EXPR_INDEX && lw_operand(place, 0)->kind == LW_EXPR_DECAY &&
            lw_operand(lw_operand(place, 0), 0)->kind != LW_EXPR_VAR))
        place = place->kind == LW_EXPR_MEMBER ? lw_operand(place, 0) : lw_operand(lw_operand(place, 0), 0);
    return place;
}

/* The section is one element of the outermost array: a row, if that has more dimensions. */
static void note_element(element_search *search, const lw_expr *access, const lw_objects *objects)
{
    lw_arena *arena = search->offload->arena;
    const lw_expr *place = outermost_element(lw_operand(access, 0));
    const lw_expr *pointer = place->kind == LW_EXPR_INDEX ? lw_operand(place, 0) : NULL;
    if (!pointer || !lw_can_name_pointer(pointer) || !is_steady(search, pointer) ||
        !is_steady(search, lw_operand(place, 1))) {
        search->failed = true;
        return;
    }
    bool replaces =
        access->kind == LW_EXPR_ASSIGN && access->op == LW_OP_NONE && place == lw_operand(access, 0);
    lw_section section = {LW_EXACT, pointer, lw_entry_text(arena, pointer),
                          lw_sum_of(arena, lw_operand(place, 1)), .count = lw_constant_sum(arena, 1)};
    LW_PUSH(arena, search->touches,
            (lw_host_section){section, objects, !replaces, access->kind != LW_EXPR_LOAD});
}

static bool find_elements(const lw_expr *expr, void *data)
{
    element_search *search = data;
    lw_program_facts *facts = search->offload->plan->whole;
    bool is_conditional = expr->kind == LW_EXPR_CONDITIONAL || expr->kind == LW_EXPR_STATEMENTS ||
                          expr->kind == LW_EXPR_OPAQUE ||
                          (expr->kind == LW_EXPR_BINARY && (expr->op == LW_OP_AND || expr->op == LW_OP_OR));
    if (is_conditional || expr->kind == LW_EXPR_CALL)
        search->failed |=
            touches_wanted(search, (is_conditional ? lw_effects_of_expr : lw_effects_of_call)(facts, expr));
    if (expr->kind == LW_EXPR_LOAD || expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP) {
        const lw_objects *objects =
            lw_is_place(lw_operand(expr, 0)) ? lw_objects_at(facts, lw_operand(expr, 0)) : NULL;
        if (objects && lw_has_any(search->wanted, objects))
            note_element(search, expr, objects);
    }
    return !search->failed;
}

/* ---- A loop's own bounds ---- */

/* The subscript `i`, if every store is to `a[i][...]` and one is sure to be made whenever the array is used.
 */
static const lw_expr *only_row_written(const element_search *search, const lw_loop *loop,
                                       const lw_array *array)
{
    const lw_expr *row = NULL;
    bool is_sure = false;
    LW_EACH(access, loop->accesses) {
        if (access->array != array || !access->is_write)
            continue;
        const lw_expr *element = outermost_element(access->place);
        if (element == access->place || element->kind != LW_EXPR_INDEX ||
            !lw_same_expr(lw_operand(element, 0), lw_skip_casts(array->base)) ||
            !is_steady(search, lw_operand(element, 1)) || (row && !lw_same_expr(row, lw_operand(element, 1))))
            return NULL;
        row = lw_operand(element, 1);
        is_sure |= !access->is_conditional && lw_stmt_contains(loop->stmt, access->stmt) &&
                   (access->stmt->parent == loop->stmt || access->stmt->parent == loop->stmt->body);
    }
    return is_sure ? row : NULL;
}

static bool find_bounds(element_search *search, const lw_loop *loop)
{
    lw_arena *arena = search->offload->arena;
    LW_EACH(guard, loop->guards)
        if (guard->kind == LW_GUARD_CONDITION)
            return false;
    LW_EACH(each, loop->arrays) {
        const lw_array *array = *each;
        if (!lw_has_any(search->wanted, array->objects))
            continue;
        if (!array->base || !lw_can_name_pointer(lw_skip_casts(array->base)) || !array->low ||
            !is_steady(search, lw_skip_casts(array->base)) || !is_steady(search, array->low) ||
            !is_steady(search, array->high) || !is_steady(search, loop->trips))
            return false;
        lw_section section = lw_exact_section(arena, loop, array);
        if (!section.kind)
            return false;
        const lw_expr *row = array->is_written ? only_row_written(search, loop, array) : NULL;
        LW_PUSH(arena, search->touches,
                (lw_host_section){section, array->objects, !array->is_overwritten || section.is_rounded,
                                  array->is_written && !row});
        section.first = row ? lw_sum_of(arena, row) : section.first;
        section.count = lw_constant_sum(arena, 1);
        if (row)
            LW_PUSH(arena, search->touches, (lw_host_section){section, array->objects, .writes = true});
    }
    return loop->verdict != LW_UNKNOWN && loop->verdict != LW_GUARDED;
}

/* ---- Whole allocations ---- */

static bool stays_put(const root_search *search, const lw_expr *root)
{
    const lw_expr *place = lw_operand(root, 0);
    if (root->kind != LW_EXPR_LOAD || place->kind == LW_EXPR_VAR)
        return root->kind != LW_EXPR_LOAD || !run_assigns(search, place->var);
    return true; /* a member is copied to a variable first */
}

lw_host_sections lw_sections_touched(const lw_offload *offload, const lw_stmt *stmt, GHashTable *wanted,
                                     GHashTable *lost)
{
    lw_program_facts *facts = offload->plan->whole;
    const lw_effects *effects = lw_effects_of_stmt(facts, stmt);
    const lw_loop *loop = lw_loop_of(offload->plan->loops, stmt);
    element_search elements = {offload, stmt, .wanted = wanted};
    bool frees = effects->causes[LW_EFFECT_FREES].what;
    if (effects->causes[LW_EFFECT_ALLOCATES].what) {
        g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL), entered = g_hash_table_new(NULL, NULL);
        call_search search = {facts, calls, entered};
        lw_walk_stmt(stmt, &(lw_visitor){.expr = collect_calls, .data = &search});
        lose_sites(&search, stmt, wanted, lost);
    }
    if (!frees && !touches_wanted(&elements, effects))
        return elements.touches;
    if (!frees && (stmt->kind == LW_STMT_EXPR || stmt->kind == LW_STMT_DECLARE)) {
        lw_walk_stmt(stmt, &(lw_visitor){.expr = find_elements, .data = &elements});
        if (!elements.failed)
            return elements.touches;
    } else if (!frees && loop && loop->trips && find_bounds(&elements, loop)) {
        return elements.touches;
    }
    lw_host_sections touches = {0};
    lw_stmts run = {.items = &stmt, .count = 1};
    lw_exprs roots = lw_roots_of(offload, &run, wanted, lost);
    root_search search = {.facts = facts, .run = &run};
    LW_EACH(root, roots) {
        lw_host_section touch = {lw_whole_section(offload->arena, offload->plan, *root, stmt),
                                 .objects = lw_points_to(facts, *root)};
        if (!touch.section.kind && lw_has_any(offload->located, touch.objects))
            touch.section = lw_located_section(offload->arena, offload->plan, *root, stmt);
        touch.writes = lw_objects_may_overlap(touch.objects, effects->writes);
        touch.reads = touch.writes || lw_objects_may_overlap(touch.objects, effects->reads);
        if (touch.reads && (!touch.section.kind || (touch.writes && !stays_put(&search, *root))))
            lw_add_objects(lost, touch.objects);
        else if (touch.reads)
            LW_PUSH(offload->arena, touches, touch);
    }
    return touches;
}
