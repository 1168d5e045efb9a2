/* A region as directives see it: whether they can express it, and the data that it needs. */
#include "advisors/writers/directives/deep.h"
#include "advisors/writers/directives/parts.h"
#include "advisors/writers/directives/pointers.h"
#include "advisors/writers/directives/shapes.h"
#include "ir/tree.h"

bool lw_refuse(lw_construct *construct, const char *format, ...)
{
    if (construct->refusal)
        return false;
    va_list values;
    va_start(values, format);
    construct->refusal = lw_arena_adopt(construct->arena, g_strdup_vprintf(format, values), g_free);
    va_end(values);
    return false;
}

/* ---- Arrays ---- */

static bool is_table(const lw_loop *loop, const lw_array *array)
{
    LW_EACH(other, loop->arrays)
        if ((*other)->table == array)
            return true;
    return false;
}

static bool make_private(lw_construct *construct, lw_datum *datum)
{
    const lw_array *array = datum->array;
    if (construct->has_parts && (!array->is_storage || array->root->type->size < 0))
        return lw_read_work_array(construct, datum);
    const lw_var *var = array->root;
    bool is_shared = false;
    LW_EACH(each, construct->shared)
        is_shared |= *each == var;
    bool on_threads = construct->dialect == LW_HOST_THREADS;
    if (!array->is_storage || is_shared || array->live_out ||
        !lw_is_visible(var, construct->region->loop->stmt) || construct->lanes.count ||
        (!on_threads && (var->type->size < 0 || !lw_is_automatic(var))))
        return lw_refuse(construct,
                         "each iteration needs its own %s, which a private clause cannot give here; declare "
                         "it in the loop's body, with a fixed length",
                         array->name);
    LW_EACH(callee, construct->region->loop->callees)
        if (!lw_is_automatic(var) &&
            lw_objects_may_include(lw_effects_of_function(construct->plan->whole, *callee)->writes,
                                   lw_object_of_var(construct->plan->whole, var)))
            return lw_refuse(
                construct,
                "%s writes %s, of which each iteration needs its own; declare it in the loop's body",
                (*callee)->name, array->name);
    lw_add_once(construct->arena, &construct->outer.privates, array->name);
    return true;
}

/* A struct that holds pointers goes up whole, and each pointer that the loop follows is attached to it. */
static bool read_table(lw_construct *construct, lw_datum *datum)
{
    const lw_array *array = datum->array;
    const lw_expr *pointer = lw_skip_casts(array->base);
    bool is_surely_there = datum->whole.kind == LW_WHOLE_COUNTED && !datum->whole.may_be_null &&
                           !lw_degree_of(datum->whole.count);
    if (!array->is_storage && !array->bounds_are_reached && !is_surely_there)
        return lw_refuse(construct,
                         "it uses %s only under a condition, and a data clause would use it always",
                         array->name);
    if (pointer->kind == LW_EXPR_LOAD)
        datum->whole = (lw_section){LW_WHOLE_COUNTED, pointer, datum->whole.name,
                                    .count = lw_constant_sum(construct->arena, 1)};
    datum->exact.kind = LW_NO_SECTION;
    return true;
}

static bool is_stepped(const lw_construct *construct, const lw_var *var)
{
    LW_EACH(scalar, construct->region->loop->scalars)
        if ((*scalar)->var == var)
            return construct->depth > 0;
    return false;
}

static bool has_cell(const lw_construct *construct, const lw_array *array)
{
    LW_EACH(cell, construct->outer.cells)
        if (lw_objects_may_overlap(lw_objects_at(construct->plan->whole, (*cell)->uses.items[0]),
                                   array->objects))
            return true;
    return false;
}

static bool check_mapping(lw_construct *construct, lw_datum *datum)
{
    const lw_array *array = datum->array;
    if (!datum->whole.pointer && !datum->is_row)
        return lw_refuse(construct, "no data clause can name %s; copy its pointer to a local variable",
                         array->name);
    if (array->stores_pointers ||
        (!array->is_read && !array->is_written && !is_table(construct->region->loop, array)))
        return lw_refuse(construct,
                         "it stores or compares pointers to or in %s, which have other values on the device",
                         array->name);
    if (datum->is_table && !read_table(construct, datum))
        return false;
    if (!datum->is_deep && !datum->whole.kind && !datum->exact.kind && !is_stepped(construct, array->root))
        datum->whole = lw_located_section(construct->arena, construct->plan, datum->whole.pointer,
                                          construct->region->loop->stmt);
    return datum->is_row || datum->whole.kind || datum->exact.kind ||
           lw_refuse(
               construct,
               "a data clause needs the length of %s, which neither its subscripts nor its allocation tell",
               array->name);
}

static bool read_array(lw_construct *construct, const lw_array *array)
{
    const lw_loop *loop = construct->region->loop;
    lw_datum datum = {.array = array,
                      .is_table = is_table(loop, array),
                      .has_cell = has_cell(construct, array),
                      .is_private = array->role == LW_ARRAY_SCRATCH && construct->depth};
    const lw_expr *pointer = array->base ? lw_skip_casts(array->base) : NULL;
    if (pointer && lw_can_name_pointer(pointer)) {
        datum.whole = lw_whole_section(construct->arena, construct->plan, pointer, loop->stmt);
        datum.exact = lw_exact_section(construct->arena, loop, array);
    }
    if (datum.whole.pointer && lw_loaded_variable(pointer) && is_stepped(construct, array->root))
        datum.whole.name = datum.exact.name = lw_first_name(construct->arena, array->root);
    bool is_only_counted_with =
        construct->is_recounted && !array->is_read && !array->is_written && !datum.is_table && array->root &&
        !lw_stmt_mentions(loop->stmt->body, array->root) && !is_stepped(construct, array->root);
    LW_EACH(scalar, construct->inductions)
        is_only_counted_with &= !lw_mentions((*scalar)->value, array->root);
    if (is_only_counted_with)
        return true;
    if (lw_is_deep(construct, array) && !lw_read_deep_datum(construct, &datum))
        return false;
    if (datum.is_private ? !make_private(construct, &datum)
                         : construct->dialect != LW_HOST_THREADS && !check_mapping(construct, &datum))
        return false;
    LW_PUSH(construct->arena, construct->data, datum);
    return true;
}

/* ---- Guards ---- */

const lw_datum *lw_datum_of(const lw_construct *construct, const lw_array *array)
{
    LW_EACH(datum, construct->data)
        if (datum->array == array || g_str_equal(datum->array->name, array->name))
            return datum;
    return NULL;
}

bool lw_both_start(const lw_construct *construct, const lw_datum *a, const lw_datum *b)
{
    return a->whole.pointer && b->whole.pointer &&
           lw_points_to_start(construct->plan->whole, a->whole.pointer) &&
           lw_points_to_start(construct->plan->whole, b->whole.pointer);
}

bool lw_are_apart(const lw_construct *construct, const lw_datum *a, const lw_datum *b)
{
    return (a->array->is_storage && b->array->is_storage && a != b) ||
           !lw_objects_may_overlap(a->array->objects, b->array->objects) ||
           (lw_both_start(construct, a, b) &&
            lw_always_differ(construct->plan, a->whole.pointer, b->whole.pointer));
}

bool lw_is_filled(const lw_datum *datum)
{
    return datum->array->is_overwritten && datum->exact.kind && !datum->exact.is_rounded && !datum->has_cell;
}

/* A guard's condition may load where the original would not have. */
static bool loads_safely(const lw_construct *construct, const lw_expr *expr)
{
    if (expr->kind == LW_EXPR_DEREF || expr->kind == LW_EXPR_INDEX) {
        bool is_reached = false;
        LW_EACH(datum, construct->data)
            is_reached |= datum->whole.pointer && datum->array->bounds_are_reached &&
                          lw_same_expr(datum->whole.pointer, lw_skip_casts(lw_operand(expr, 0)));
        if (!is_reached)
            return false;
    }
    LW_EACH(operand, expr->operands)
        if (!loads_safely(construct, *operand))
            return false;
    return true;
}

/* What only an inner loop loads is there only if that loop has trips, and its bounds then say so. */
static const lw_expr *after_inner_trips(const lw_construct *construct, const lw_expr *expr,
                                        const lw_expr *test)
{
    if (expr->kind == LW_EXPR_DEREF || expr->kind == LW_EXPR_INDEX)
        LW_EACH(datum, construct->data) {
            const lw_expr *high = datum->array->high ? lw_skip_casts(datum->array->high) : NULL;
            if (high && high->kind == LW_EXPR_CONDITIONAL && high->op == LW_OP_NONE && datum->whole.pointer &&
                lw_same_expr(datum->whole.pointer, lw_skip_casts(lw_operand(expr, 0))) &&
                !(test->op == LW_OP_AND && lw_same_expr(lw_operand(test, 0), lw_operand(high, 0))))
                test = lw_make_binary(construct->arena, LW_OP_AND, lw_operand(high, 0), test);
        }
    LW_EACH(operand, expr->operands)
        test = after_inner_trips(construct, *operand, test);
    return test;
}

static bool takes_address(const lw_expr *expr)
{
    LW_EACH(operand, expr->operands)
        if (takes_address(*operand))
            return true;
    return expr->kind == LW_EXPR_ADDRESS;
}

/* Whether the construct takes a copy of it, or counts its trips by it. */
static bool is_read_once(const lw_construct *construct, const lw_datum *datum)
{
    const lw_expr *pointer = datum->whole.pointer;
    if (pointer && pointer->kind == LW_EXPR_ADDRESS && lw_is_scalar(pointer->type->target))
        return true;
    bool is_loaded = false;
    LW_EACH(loop, construct->nest)
        is_loaded |=
            lw_objects_may_overlap(lw_effects_of_expr(construct->plan->whole, (*loop)->stmt->expr)->reads,
                                   datum->array->objects) &&
            lw_mentions((*loop)->stmt->expr, datum->array->root);
    return is_loaded || datum->is_private;
}

static bool is_about_overlap(const lw_guard *guard)
{
    return guard->kind == LW_GUARD_DISJOINT || guard->kind == LW_GUARD_DISTINCT_ROWS;
}

static const lw_datum *second_datum(const lw_construct *construct, const lw_guard *guard)
{
    return lw_datum_of(construct, guard->kind == LW_GUARD_DISJOINT ? guard->second : guard->first);
}

bool lw_stays_unchanged(const lw_construct *construct, const lw_array *array)
{
    const lw_stmt *stmt = construct->region->loop->stmt;
    LW_EACH(object, *array->objects)
        if (lw_may_happen(construct->plan, *object, LW_WRITTEN_AFTER, stmt))
            return false;
    return !array->is_written && !lw_may_have_been_freed(construct->plan, array->objects, stmt);
}

/* The host reads the whole index array, which would cost more than the loop if it did so at every launch. */
static bool can_test_indices(const lw_construct *construct, const lw_guard *guard)
{
    const lw_datum *datum = lw_datum_of(construct, guard->first);
    const lw_stmt *at = construct->region->loop->stmt;
    return datum && !datum->is_deep && datum->whole.pointer &&
           datum->whole.pointer->kind != LW_EXPR_ADDRESS && lw_can_write_expr(datum->whole.pointer, at) &&
           guard->first->low && guard->first->bounds_are_reached &&
           lw_can_write_expr(guard->first->low, at) && lw_can_write_expr(guard->first->high, at) &&
           (lw_stays_unchanged(construct, datum->array) || lw_is_reached_once(construct->plan, at));
}

static bool can_test(const lw_construct *construct, const lw_guard *guard)
{
    const lw_stmt *at = construct->region->loop->stmt;
    if (guard->kind == LW_GUARD_CONDITION)
        return lw_can_write_expr(guard->condition, at) && loads_safely(construct, guard->condition) &&
               (!guard->hides_code || construct->dialect == LW_HOST_THREADS || construct->unreached.count);
    if (!is_about_overlap(guard))
        return (guard->kind == LW_GUARD_NO_REPEATS || guard->kind == LW_GUARD_ASCENDING) &&
               can_test_indices(construct, guard);
    const lw_datum *a = lw_datum_of(construct, guard->first), *b = second_datum(construct, guard);
    if (a && b && (a->is_deep || b->is_deep || guard->kind == LW_GUARD_DISTINCT_ROWS))
        return a->is_deep && b->is_deep;
    if (!a || !b || !a->whole.pointer || !b->whole.pointer || !lw_can_write_expr(a->whole.pointer, at) ||
        !lw_can_write_expr(b->whole.pointer, at))
        return false;
    return lw_both_start(construct, a, b) ||
           ((a->whole.kind || a->exact.kind) && (b->whole.kind || b->exact.kind));
}

static bool may_wrap(const lw_loop *loop)
{
    const lw_expr *test = loop->stmt->expr;
    return !lw_operand(test, 0)->type->is_signed ||
           !lw_same_type(lw_operand(test, 0)->type, loop->index->var->type) ||
           loop->stmt->function->unit->overflow_wraps;
}

/* When its if clause is false, a construct runs on the host in order. It still has its private copies, the
 * trips that it counted at the start and our changes to its text, any of which the guard may be there for. */
static bool is_faithful_without(const lw_construct *construct, const lw_guard *guard)
{
    bool differs = construct->is_reordered || construct->is_recounted || construct->outer.cells.count;
    LW_EACH(lane, construct->lanes)
        differs |= lane->cells.count > 0;
    if (differs || is_about_overlap(guard))
        return !differs && !is_read_once(construct, lw_datum_of(construct, guard->first)) &&
               !is_read_once(construct, second_datum(construct, guard));
    LW_EACH(datum, construct->data)
        differs |= datum->is_private;
    LW_EACH(loop, construct->nest)
        differs |= may_wrap(*loop);
    LW_EACH(lane, construct->lanes)
        differs |= may_wrap(lane->loop);
    return !differs && !construct->inductions.count && !construct->finals.count &&
           !construct->last_values.count && !guard->hides_code &&
           (!guard->condition || !takes_address(guard->condition));
}

static void read_guard(lw_construct *construct, lw_guard guard)
{
    if (guard.kind == LW_GUARD_CONDITION)
        guard.condition = after_inner_trips(construct, guard.condition, guard.condition);
    const lw_datum *a = guard.kind == LW_GUARD_DISJOINT ? lw_datum_of(construct, guard.first) : NULL;
    const lw_datum *b = a ? lw_datum_of(construct, guard.second) : NULL;
    if (b && a != b && lw_are_apart(construct, a, b))
        return;
    if (!can_test(construct, &guard)) {
        lw_refuse(construct,
                  "it is safe only if %s, which the host cannot test cheaply before the loop; an expert may "
                  "assume it",
                  guard.text);
        return;
    }
    LW_PUSH(construct->arena, construct->guards, guard);
    construct->has_two_versions |= !is_faithful_without(construct, &guard);
    if (construct->has_two_versions && !lw_can_copy_loop(construct->region->loop))
        lw_refuse(construct,
                  "it is safe only if %s, and a label, a static variable or a # line in it forbids a second "
                  "copy for when that fails",
                  guard.text);
}

static bool find_our_name(const lw_expr *expr, void *data)
{
    if (expr->kind == LW_EXPR_VAR && g_str_has_prefix(expr->var->name, "lw_"))
        lw_refuse(data, "the names that start with lw_ are kept for the port's own variables; rename %s",
                  expr->var->name);
    return true;
}

lw_construct *lw_new_construct(lw_arena *arena, const lw_plan *plan, lw_dialect dialect,
                               const lw_region *region, GHashTable *deep)
{
    lw_construct *construct = LW_NEW(arena, lw_construct);
    *construct = (lw_construct){.arena = arena,
                                .plan = plan,
                                .dialect = dialect,
                                .region = region,
                                .refusal = lw_why_not_editable(plan, region->loop)};
    lw_walk_stmt(region->loop->stmt, &(lw_visitor){.expr = find_our_name, .data = construct});
    lw_find_unreached_branches(construct);
    if (construct->refusal || !lw_read_nest(construct) || !lw_read_routines(construct))
        return construct;
    if (dialect != LW_HOST_THREADS)
        lw_choose_deep_arrays(construct, deep);
    LW_EACH(array, region->loop->arrays)
        if (!read_array(construct, *array))
            return construct;
    LW_EACH(guard, region->guards)
        read_guard(construct, *guard);
    lw_improve_shape(construct);
    return construct;
}

/* ---- Within a data region ---- */

static bool has_conditions(const lw_construct *construct)
{
    LW_EACH(guard, construct->guards)
        if (!is_about_overlap(guard))
            return true;
    return construct->has_two_versions;
}

/* Bounds hold only while the guards' conditions do, so the fall-back cannot go by them. */
const lw_section *lw_section_when_held(const lw_construct *construct, const lw_datum *datum)
{
    bool is_measured = datum->whole.kind == LW_WHOLE_MEASURED;
    if (datum->whole.kind && (!is_measured || !datum->exact.kind || has_conditions(construct)))
        return &datum->whole;
    return has_conditions(construct) ? NULL : &datum->exact;
}
