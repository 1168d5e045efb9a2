/* Objects, sets of them, and the answers about what pointers point to. */
#include "analyses/program/facts.h"

#include <string.h>

lw_object *lw_new_object(lw_program_facts *facts, lw_object_kind kind, const char *name)
{
    lw_object *object = LW_NEW(facts->arena, lw_object);
    *object = (lw_object){.id = (uint32_t)facts->objects.count, .kind = kind, .name = name};
    LW_PUSH(facts->arena, facts->objects, object);
    return object;
}

lw_object *lw_var_object(lw_program_facts *facts, const lw_var *var)
{
    lw_object *object = var->id ? facts->vars[var->id].object : g_hash_table_lookup(facts->made_vars, var);
    if (object)
        return object;
    object = lw_new_object(facts, LW_OBJECT_VAR, var->name && *var->name ? var->name : "a compound literal");
    object->var = var;
    if (var->id)
        facts->vars[var->id].object = object;
    else
        g_hash_table_insert(facts->made_vars, (void *)var, object);
    return object;
}

const lw_object *lw_object_of_var(lw_program_facts *facts, const lw_var *var)
{
    return lw_var_object(facts, var);
}

const lw_var *lw_named_var(const lw_expr *place)
{
    while (place->kind == LW_EXPR_MEMBER)
        place = place->operands.items[0];
    return place->kind == LW_EXPR_VAR || place->kind == LW_EXPR_LITERAL ? place->var : NULL;
}

/* ---- Sets ---- */

static int compare_ids(const void *a, const void *b)
{
    uint32_t first = (*(const lw_object *const *)a)->id, second = (*(const lw_object *const *)b)->id;
    return (first > second) - (first < second);
}

static guint hash_set(gconstpointer set)
{
    guint hash = 0;
    LW_EACH(object, *(const lw_objects *)set)
        hash = hash * 31 + (*object)->id + 1;
    return hash;
}

static gboolean sets_are_equal(gconstpointer first, gconstpointer second)
{
    const lw_objects *a = first, *b = second;
    return a->count == b->count && (a->count == 0 || !memcmp(a->items, b->items, a->count * sizeof(void *)));
}

const lw_objects *lw_make_set(lw_program_facts *facts, GPtrArray *members)
{
    if (!facts->sets)
        facts->sets = lw_arena_adopt(facts->arena, g_hash_table_new(hash_set, sets_are_equal),
                                     (GDestroyNotify)g_hash_table_unref);
    g_ptr_array_sort(members, compare_ids);
    lw_objects wanted = {.items = (const lw_object **)members->pdata};
    for (guint i = 0; i < members->len; i++)
        if (wanted.count == 0 || wanted.items[wanted.count - 1] != wanted.items[i])
            wanted.items[wanted.count++] = wanted.items[i];
    lw_objects *set = g_hash_table_lookup(facts->sets, &wanted);
    if (set)
        return set;
    set = LW_NEW(facts->arena, lw_objects);
    set->items = LW_NEW_ARRAY(facts->arena, const lw_object *, wanted.count + 1);
    LW_EACH(object, wanted)
        set->items[set->count++] = *object;
    set->capacity = set->count;
    g_hash_table_add(facts->sets, set);
    return set;
}

static bool stands_for(const lw_object *outside, const lw_object *object)
{
    if (outside->kind != LW_OBJECT_OUTSIDE)
        return false;
    return object->escapes || (outside->is_hypothetical && lw_may_be_passed(object));
}

/* The OUTSIDE objects have the lowest ids, so they lead a set. */
static bool outside_of_covers(const lw_objects *set, const lw_object *object)
{
    for (size_t i = 0; i < set->count && set->items[i]->kind == LW_OBJECT_OUTSIDE; i++)
        if (stands_for(set->items[i], object))
            return true;
    return false;
}

bool lw_objects_may_include(const lw_objects *set, const lw_object *object)
{
    if (object->kind == LW_OBJECT_OUTSIDE) {
        LW_EACH(member, *set)
            if (stands_for(object, *member))
                return true;
    }
    return outside_of_covers(set, object) ||
           (set->count > 0 && bsearch(&object, set->items, set->count, sizeof(void *), compare_ids));
}

bool lw_objects_may_overlap(const lw_objects *a, const lw_objects *b)
{
    const lw_objects *smaller = a->count < b->count ? a : b, *larger = smaller == a ? b : a;
    LW_EACH(object, *smaller)
        if (lw_objects_may_include(larger, *object))
            return true;
    return false;
}

/* ---- Questions ---- */

const lw_objects *lw_objects_behind(lw_program_facts *facts, const lw_expr *expr)
{
    if (expr->id && facts->exprs[expr->id].objects)
        return facts->exprs[expr->id].objects;
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    const lw_var *var = lw_named_var(expr);
    if (var && lw_is_place(expr)) {
        g_ptr_array_add(members, lw_var_object(facts, var));
    } else {
        const lw_node *node = lw_node_of(facts, expr);
        for (size_t i = 0; node && i < node->locations.count; i++)
            if (node->locations.items[i]->area->object)
                g_ptr_array_add(members, node->locations.items[i]->area->object);
    }
    const lw_objects *set = lw_make_set(facts, members);
    if (expr->id)
        facts->exprs[expr->id].objects = set;
    return set;
}

/* No run uses a pointer that nothing sets, but code that does must not look independent for that. */
static const lw_objects *never_empty(lw_program_facts *facts, const lw_objects *set)
{
    if (set->count > 0)
        return set;
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    g_ptr_array_add(members, facts->hypothetical);
    return lw_make_set(facts, members);
}

/* A place that is given for a pointer stands for its value. */
static const lw_expr *as_value(lw_program_facts *facts, const lw_expr *pointer)
{
    bool is_loaded = lw_is_place(pointer) && pointer->type->kind == LW_TYPE_POINTER;
    return is_loaded ? lw_make_load(facts->arena, pointer) : pointer;
}

const lw_objects *lw_points_to(lw_program_facts *facts, const lw_expr *pointer)
{
    const lw_objects *set = lw_objects_behind(facts, as_value(facts, pointer));
    return lw_skip_casts(pointer)->kind == LW_EXPR_INT ? set : never_empty(facts, set);
}

const lw_objects *lw_objects_at(lw_program_facts *facts, const lw_expr *place)
{
    return never_empty(facts, lw_objects_behind(facts, place));
}

bool lw_may_point_before(lw_program_facts *facts, const lw_expr *pointer)
{
    const lw_node *node = lw_node_of(facts, as_value(facts, pointer));
    for (size_t i = 0; node && i < node->locations.count; i++) {
        const lw_location *location = node->locations.items[i];
        if (location->moved_back || location->area == facts->solver.outside)
            return true;
    }
    return false;
}

/* One row or one struct back is far for a pointer that is then cast to the numbers in it. */
static bool is_short(lw_program_facts *facts, const lw_step_back *step)
{
    enum { LARGEST_NUMBER = 16 };
    int64_t amount = 0;
    if (step->element_size < 0 || step->element_size > LARGEST_NUMBER)
        return false;
    return !step->offset || (lw_constant_value(facts, step->offset, &amount) &&
                             (step->op == LW_OP_SUB ? amount <= 1 : amount >= -1));
}

static void find_left_behind(lw_program_facts *facts)
{
    facts->left_behind = lw_pointer_map(facts->arena);
    LW_EACH(step, facts->steps_back) {
        if (is_short(facts, step))
            continue;
        LW_EACH(location, step->pointer->locations)
            g_hash_table_add(facts->left_behind, (*location)->area);
    }
}

bool lw_may_point_far_before(lw_program_facts *facts, const lw_expr *pointer)
{
    if (!facts->left_behind)
        find_left_behind(facts);
    const lw_node *node = lw_node_of(facts, as_value(facts, pointer));
    for (size_t i = 0; node && i < node->locations.count; i++)
        if (node->locations.items[i]->moved_back &&
            g_hash_table_contains(facts->left_behind, node->locations.items[i]->area))
            return true;
    return false;
}

bool lw_points_to_start(lw_program_facts *facts, const lw_expr *pointer)
{
    const lw_node *node = lw_node_of(facts, as_value(facts, pointer));
    for (size_t i = 0; node && i < node->locations.count; i++) {
        const lw_location *location = node->locations.items[i];
        const lw_object *object = location->area->object;
        if (location->offset != 0 || location->stride != 0 || !object ||
            (object->kind != LW_OBJECT_VAR && object->kind != LW_OBJECT_HEAP))
            return false;
    }
    return node && node->locations.count;
}

bool lw_points_inside(lw_program_facts *facts, const lw_expr *pointer)
{
    const lw_node *node = lw_node_of(facts, as_value(facts, pointer));
    for (size_t i = 0; node && i < node->locations.count; i++)
        if (node->locations.items[i]->stride != 0 || node->locations.items[i]->width != 0)
            return false;
    return true;
}
