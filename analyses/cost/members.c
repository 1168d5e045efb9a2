/* What the program stores in the integer members of its structs, which is where many keep their sizes. Only
 * estimates depend on it. */
#include "analyses/cost/model.h"
#include "ir/tree.h"

typedef struct {
    lw_exprs values;
    LW_VEC(const lw_objects *) homes; /* from which it is read, alone or with its struct */
    bool varies;
} member_stores;

struct lw_stores {
    GHashTable *by_field;
    GHashTable
        *unnamed; /* the sets of objects in which something may store an integer, but names no member */
};

static member_stores *stores_in(lw_costs *costs, const lw_field *field)
{
    member_stores *stores = g_hash_table_lookup(costs->stores->by_field, field);
    if (!stores) {
        stores = LW_NEW(costs->arena, member_stores);
        g_hash_table_insert(costs->stores->by_field, (void *)field, stores);
    }
    return stores;
}

static bool is_in_union(const lw_expr *place)
{
    for (; place->kind == LW_EXPR_MEMBER; place = lw_operand(place, 0))
        if (lw_operand(place, 0)->type->record->is_union)
            return true;
    return false;
}

static void note_copy(lw_costs *costs, const lw_type *type, const lw_objects *home, bool varies)
{
    if (type->kind == LW_TYPE_ARRAY)
        note_copy(costs, type->target, home, varies);
    if (type->kind != LW_TYPE_RECORD)
        return;
    varies |= type->record->is_union;
    LW_EACH(field, type->record->fields) {
        LW_PUSH(costs->arena, stores_in(costs, field)->homes, home);
        stores_in(costs, field)->varies |= varies;
        note_copy(costs, field->type, home, varies);
    }
}

static void note_load(lw_costs *costs, const lw_expr *place)
{
    if (place->type->kind == LW_TYPE_RECORD)
        note_copy(costs, place->type, lw_objects_at(costs->whole, place), is_in_union(place));
    if (place->kind != LW_EXPR_MEMBER || !lw_is_integer(place->type))
        return;
    member_stores *stores = stores_in(costs, place->field);
    LW_PUSH(costs->arena, stores->homes, lw_objects_at(costs->whole, place));
    stores->varies |= is_in_union(place);
}

static void note_store(lw_costs *costs, const lw_expr *store)
{
    const lw_expr *place = lw_operand(store, 0);
    if (place->kind == LW_EXPR_VAR || !lw_is_integer(place->type))
        return;
    if (place->kind != LW_EXPR_MEMBER)
        g_hash_table_add(costs->stores->unnamed, (void *)lw_objects_at(costs->whole, place));
    else if (store->kind == LW_EXPR_ASSIGN && store->op == LW_OP_NONE)
        LW_PUSH(costs->arena, stores_in(costs, place->field)->values, lw_operand(store, 1));
    else
        stores_in(costs, place->field)->varies = true;
}

static void note_initial_value(lw_costs *costs, const lw_type *type, int64_t offset, const lw_expr *value)
{
    if (type->kind == LW_TYPE_ARRAY && type->target->size > 0)
        note_initial_value(costs, type->target, offset % type->target->size, value);
    if (type->kind != LW_TYPE_RECORD)
        return;
    LW_EACH(field, type->record->fields) {
        if (offset < field->offset || offset >= field->offset + field->type->size)
            continue;
        if (lw_is_integer(field->type) && lw_is_integer(value->type))
            LW_PUSH(costs->arena, stores_in(costs, field)->values, value);
        note_initial_value(costs, field->type, offset - field->offset, value);
    }
}

static const lw_type *pointee_of(const lw_expr *argument)
{
    const lw_type *type = lw_skip_casts(argument)->type;
    return type->kind == LW_TYPE_POINTER ? type->target : &lw_type_double;
}

static bool copies_structs(const lw_library_function *library, const lw_expr *call)
{
    return (g_str_equal(library->name, "memcpy") || g_str_equal(library->name, "memmove")) &&
           call->operands.count == 4 && pointee_of(lw_operand(call, 1))->kind == LW_TYPE_RECORD &&
           lw_same_type(pointee_of(lw_operand(call, 1)), pointee_of(lw_operand(call, 2)));
}

static void note_call(lw_costs *costs, const lw_expr *call)
{
    const lw_function *callee = lw_direct_callee(call);
    const lw_library_function *library = callee ? lw_library_function_of(callee) : NULL;
    /* What memset stores is no size. */
    if (!library || g_str_equal(library->name, "memset") || library->effects & 1U << LW_EFFECT_FREES)
        return;
    if (copies_structs(library, call)) {
        const lw_expr *source = lw_operand(call, 2);
        note_copy(costs, pointee_of(source), lw_points_to(costs->whole, source), false);
        return;
    }
    for (size_t k = 1; k < call->operands.count; k++) {
        char use = lw_argument_letter(library, k - 1);
        if ((use == 'w' || use == 'm') && pointee_of(lw_operand(call, k))->kind != LW_TYPE_FLOAT)
            g_hash_table_add(costs->stores->unnamed, (void *)lw_points_to(costs->whole, lw_operand(call, k)));
    }
}

static bool note_expr(const lw_expr *expr, void *data)
{
    if (lw_is_assignment(expr))
        note_store(data, expr);
    if (expr->kind == LW_EXPR_LOAD)
        note_load(data, lw_operand(expr, 0));
    if (expr->kind == LW_EXPR_CALL)
        note_call(data, expr);
    for (size_t k = 0; expr->kind == LW_EXPR_INIT && k < expr->operands.count; k++)
        note_initial_value(data, expr->type, expr->offsets[k], lw_operand(expr, k));
    return true;
}

static void survey(lw_costs *costs)
{
    costs->stores = LW_NEW(costs->arena, lw_stores);
    *costs->stores = (lw_stores){lw_pointer_map(costs->arena), lw_pointer_map(costs->arena)};
    lw_visitor visitor = {NULL, note_expr, costs};
    LW_EACH(function, costs->program->functions)
        if (lw_is_reachable(costs->whole, *function))
            lw_walk_stmt((*function)->body, &visitor);
    LW_EACH(var, costs->program->globals)
        lw_walk_expr((*var)->init, &visitor);
}

static bool may_get_unnamed_store(const lw_costs *costs, const lw_objects *objects)
{
    LW_EACH(object, *objects)
        if ((*object)->escapes || (*object)->kind == LW_OBJECT_OUTSIDE)
            return true;
    GHashTableIter each;
    g_hash_table_iter_init(&each, costs->stores->unnamed);
    for (void *written = NULL; g_hash_table_iter_next(&each, &written, NULL);)
        if (lw_objects_may_overlap(written, objects))
            return true;
    return false;
}

const lw_exprs *lw_values_stored_in(lw_costs *costs, const lw_field *field)
{
    if (!costs->program->is_whole || !lw_is_integer(field->type) || field->bit_width)
        return NULL;
    if (!costs->stores)
        survey(costs);
    const member_stores *stores = stores_in(costs, field);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    LW_EACH(home, stores->homes)
        if (g_hash_table_add(seen, (void *)*home) && may_get_unnamed_store(costs, *home))
            return NULL;
    return stores->varies ? NULL : &stores->values;
}
