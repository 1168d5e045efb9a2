/* Sorts the objects that kernels reach into classes, and finds those that the runtime cannot follow. */
#include "advisors/residency/keeper.h"

#include "advisors/estimates.h"

#include <string.h>

enum { MOST_NAMES = 4 }; /* in the name of a class */

typedef LW_VEC(const lw_array *) arrays;

static void add_arrays(lw_arena *arena, arrays *list, const lw_loop *loop)
{
    LW_EACH(array, loop->arrays)
        if ((*array)->objects)
            LW_PUSH(arena, *list, *array);
}

static arrays arrays_of(lw_arena *arena, const lw_region *region)
{
    arrays list = {0};
    add_arrays(arena, &list, region->loop);
    LW_EACH(kernel, region->kernels)
        if (kernel->loop != region->loop)
            add_arrays(arena, &list, kernel->loop);
    return list;
}

/* ---- Questions ---- */

lw_class *lw_tracked_class(const lw_keeper *keeper, const lw_object *object)
{
    lw_class *class = g_hash_table_lookup(keeper->result->class_of, object);
    return class && !class->escape ? class : NULL;
}

uint64_t lw_class_bit(const lw_class *class)
{
    return UINT64_C(1) << class->number % 64;
}

bool lw_is_at_risk(const lw_keeper *keeper, const lw_object *object, bool writes, lw_traffic traffic)
{
    const lw_class *class = lw_tracked_class(keeper, object);
    if (!class)
        return false;
    if (writes)
        return traffic.copied & lw_class_bit(class);
    return (traffic.written & lw_class_bit(class)) && g_hash_table_contains(keeper->written, object);
}

uint64_t lw_classes_at_risk(const lw_keeper *keeper, const lw_objects *objects, bool writes,
                            lw_traffic traffic)
{
    uint64_t bits = 0;
    LW_EACH(object, *objects)
        if (lw_is_at_risk(keeper, *object, writes, traffic))
            bits |= lw_class_bit(lw_tracked_class(keeper, *object));
    return bits;
}

void lw_add_traffic(lw_keeper *keeper, lw_traffic *traffic, const lw_objects *objects, bool writes)
{
    traffic->launches = true;
    LW_EACH(object, *objects) {
        const lw_class *class = lw_tracked_class(keeper, *object);
        if (!class)
            continue;
        traffic->copied |= lw_class_bit(class);
        if (writes) {
            traffic->written |= lw_class_bit(class);
            g_hash_table_add(keeper->written, (void *)*object);
        }
    }
}

lw_traffic lw_region_traffic(lw_keeper *keeper, const lw_region *region)
{
    lw_traffic traffic = {.launches = true};
    arrays list = arrays_of(keeper->scratch, region);
    LW_EACH(array, list)
        lw_add_traffic(keeper, &traffic, (*array)->objects, (*array)->is_written);
    return traffic;
}

int lw_class_of_array(const lw_residency *residency, const lw_array *array)
{
    const lw_class *found = NULL;
    for (size_t i = 0; array->objects && i < array->objects->count; i++) {
        const lw_class *class = g_hash_table_lookup(residency->class_of, array->objects->items[i]);
        if (class && class->escape)
            return LW_ESCAPED_CLASS;
        found = class ? class : found;
    }
    return found ? found->number : LW_ESCAPED_CLASS;
}

const lw_region *lw_region_behind(const lw_residency *residency, const lw_objects *objects)
{
    const lw_region *region = NULL;
    LW_EACH(object, *objects)
        region = region ? region : g_hash_table_lookup(residency->region_of, *object);
    return region;
}

void lw_let_escape(lw_keeper *keeper, lw_class *class, lw_range at, const char *why)
{
    if (class->escape)
        return;
    class->escape = lw_format(keeper->arena, "%s is copied at every launch, because %s.", class->name, why);
    class->escape_at = at;
    keeper->has_new_escape = true;
}

/* ---- Registration ---- */

static bool is_bypassed(const lw_keeper *keeper, const lw_stmt *declaration)
{
    const lw_stmt *scope = declaration->parent;
    LW_EACH(jump, keeper->jumps)
        if (jump->to->function == declaration->function && jump->to->id > declaration->id &&
            lw_stmt_contains(scope, jump->to) &&
            (jump->from->id < declaration->id || !lw_stmt_contains(scope, jump->from)))
            return true;
    return false;
}

static bool program_uses_longjmp(const lw_keeper *keeper)
{
    LW_EACH(function, keeper->plan->program->functions) {
        const lw_library_function *library = lw_library_function_of(*function);
        if (library && library->effects & 1U << LW_EFFECT_SETJMP)
            return true;
    }
    return false;
}

/* Why a variable cannot be registered, or null. */
static const char *registration_obstacle(const lw_keeper *keeper, const lw_var *var)
{
    const lw_stmt *spot = var->storage == LW_STORAGE_PARAMETER ? var->function->body : var->declaration;
    bool is_variable_array = var->type->kind == LW_TYPE_ARRAY && lw_is_automatic(var);
    if (!var->name || !*var->name)
        return "has no name";
    if (var->is_thread_local || var->is_register)
        return "has no fixed address";
    if ((!lw_is_automatic(var) && !var->unit) || (var->type->size <= 0 && !is_variable_array))
        return "has a size that is not known here";
    if (g_hash_table_contains(keeper->macro_names, var->name))
        return "shares its name with a macro";
    if (lw_is_automatic(var) && program_uses_longjmp(keeper))
        return "is on the stack, which longjmp may unwind unseen";
    if (!spot)
        return NULL;
    if (!spot->origin.exact || spot->origin.range.file->is_system ||
        (!spot->parent && spot->origin.from_macro))
        return "is declared inside a macro";
    if (spot->parent && (spot->parent->kind != LW_STMT_BLOCK || is_bypassed(keeper, spot)))
        return "has a declaration that the code may jump past";
    return NULL;
}

static bool is_volatile(const lw_type *type)
{
    while (type->kind == LW_TYPE_ARRAY && !type->is_volatile)
        type = type->target;
    return type->is_volatile;
}

static const char *var_obstacle(lw_keeper *keeper, const lw_var *var)
{
    const char *obstacle = registration_obstacle(keeper, var);
    if (obstacle)
        return obstacle;
    /* It is registered even if it escapes, because that is how the runtime learns its size. */
    LW_PUSH(keeper->arena, keeper->result->variables, var);
    if (is_volatile(var->type))
        return "is volatile";
    bool is_aggregate = var->type->kind == LW_TYPE_ARRAY || var->type->kind == LW_TYPE_RECORD;
    return is_aggregate ? NULL : "is a single value, which the host uses freely";
}

static bool is_watched_allocator(const char *name)
{
    static const char *const watched[] = {"malloc",         "calloc",        "realloc", "reallocarray",
                                          "posix_memalign", "memalign",      "valloc",  "strdup",
                                          "strndup",        "aligned_alloc", NULL};
    return g_strv_contains(watched, name);
}

/* Why an object cannot stay on the device, as the rest of a sentence about it; or null. */
static const char *obstacle_of(lw_keeper *keeper, const lw_object *object)
{
    const char *obstacle = object->var ? var_obstacle(keeper, object->var) : NULL;
    if (object->kind == LW_OBJECT_OUTSIDE)
        return "may be among what it points to";
    if (object->escapes)
        return "may be used by code that loopwright cannot see, by a thread, or through an integer";
    if (object->kind == LW_OBJECT_HEAP && !is_watched_allocator(object->allocator))
        return lw_format(keeper->scratch, "comes from %s, which the port cannot watch", object->allocator);
    if (object->kind == LW_OBJECT_STRING || object->kind == LW_OBJECT_FUNCTION)
        return "is not memory that can be registered";
    return obstacle;
}

static void check_objects(lw_keeper *keeper, lw_class *class)
{
    LW_EACH(each, class->objects) {
        const lw_object *object = *each;
        const char *obstacle = obstacle_of(keeper, object);
        lw_range at = object->var ? object->var->origin.range : (lw_range){0};
        const char *missing = lw_what_is_missing(keeper->facts);
        if (object->escapes && missing)
            obstacle =
                lw_format(keeper->scratch, "%s (part of the program is unseen: %s)", obstacle, missing);
        if (obstacle)
            lw_let_escape(keeper, class, object->site ? object->site->origin.range : at,
                          lw_format(keeper->scratch, "%s %s", object->name, obstacle));
    }
}

/* ---- Unification ---- */

/* A set of objects in the making. It is part of another unless `parent` is null. */
typedef struct group {
    struct group *parent;
    lw_objects objects;
    lw_strings names;
    bool is_volatile, is_listed;
} group;

static group *leader_of(group *g)
{
    while (g->parent) {
        if (g->parent->parent)
            g->parent = g->parent->parent;
        g = g->parent;
    }
    return g;
}

/* What is declared within a region exists on the host only while the original loop runs, and launches
 * nothing. */
static bool may_reach_device(const lw_keeper *keeper, const lw_object *object)
{
    const lw_var *var = object->var;
    return !object->is_hypothetical && !g_hash_table_contains(keeper->result->work_arrays, var) &&
           !(var && lw_is_automatic(var) && var->declaration && lw_is_in_region(keeper, var->declaration));
}

/* Returns the group of the array's objects, or null if it has none. */
static group *unite(lw_keeper *keeper, GHashTable *groups, const lw_array *array)
{
    group *all = NULL;
    LW_EACH(object, *array->objects) {
        if (!may_reach_device(keeper, *object))
            continue;
        group *own = g_hash_table_lookup(groups, *object);
        if (!own)
            g_hash_table_insert(groups, (void *)*object, own = LW_NEW(keeper->scratch, group));
        own = leader_of(own);
        if (all && own != all)
            own->parent = all;
        all = all ? all : own;
    }
    return all;
}

static void add_name(lw_arena *arena, lw_strings *names, const char *name)
{
    LW_EACH(known, *names)
        if (strcmp(*known, name) == 0)
            return;
    if (names->count < MOST_NAMES)
        LW_PUSH(arena, *names, name);
}

static const char *join_names(lw_arena *arena, const lw_strings *names)
{
    const char *text = names->items[0];
    for (size_t i = 1; i < names->count; i++)
        text = lw_format(arena, "%s or %s", text, names->items[i]);
    return text;
}

static void describe(lw_keeper *keeper, GHashTable *seen, group *g, const lw_array *array)
{
    add_name(keeper->scratch, &g->names, array->name);
    g->is_volatile |= array->type && array->type->target && is_volatile(array->type->target);
    LW_EACH(object, *array->objects)
        if (may_reach_device(keeper, *object) && g_hash_table_add(seen, (void *)*object))
            LW_PUSH(keeper->arena, g->objects, *object);
}

/* Later entries win, so the readers go in before the writers, and the busiest of each goes in last. */
static void note_users(lw_keeper *keeper, bool writers)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    LW_EACH(region, keeper->plan->regions) {
        arrays list = arrays_of(keeper->scratch, *region);
        double seconds = lw_estimate_of(keeper->plan, (*region)->loop)->host_seconds;
        LW_EACH(array, list)
            LW_EACH(object, *(*array)->objects) {
                const lw_region *rival = g_hash_table_lookup(keeper->result->region_of, *object);
                if ((*array)->is_written == writers &&
                    (g_hash_table_add(seen, (void *)*object) ||
                     seconds > lw_estimate_of(keeper->plan, rival->loop)->host_seconds))
                    g_hash_table_insert(keeper->result->region_of, (void *)*object, (void *)*region);
            }
    }
}

static void let_copied_escape(lw_keeper *keeper, const lw_region *region)
{
    arrays list = arrays_of(keeper->scratch, region);
    LW_EACH(array, list)
        LW_EACH(object, *(*array)->objects)
            if (lw_tracked_class(keeper, *object))
                lw_let_escape(keeper, lw_tracked_class(keeper, *object), region->loop->stmt->origin.range,
                              lw_format(keeper->scratch, "the loop at %s has data=copy", region->loop->id));
}

void lw_form_classes(lw_keeper *keeper)
{
    lw_arena *scratch = keeper->scratch;
    lw_residency *result = keeper->result;
    GHashTable *groups = lw_pointer_map(scratch), *seen = lw_pointer_map(scratch);
    arrays all = {0};
    LW_EACH(region, keeper->plan->regions) {
        arrays own = arrays_of(scratch, *region);
        LW_EACH(array, own)
            if (unite(keeper, groups, *array))
                LW_PUSH(scratch, all, *array);
    }
    LW_VEC(group *) leaders = {0};
    LW_EACH(array, all) {
        group *g = unite(keeper, groups, *array);
        describe(keeper, seen, g, *array);
        if (!g->is_listed)
            LW_PUSH(scratch, leaders, g);
        g->is_listed = true;
    }
    result->classes.items = LW_NEW_ARRAY(keeper->arena, lw_class, leaders.count + 1);
    result->classes.count = leaders.count;
    for (size_t i = 0; i < leaders.count; i++) {
        const group *g = leaders.items[i];
        lw_class *class = &result->classes.items[i];
        *class =
            (lw_class){.number = (int)i, .name = join_names(keeper->arena, &g->names), .objects = g->objects};
        LW_EACH(object, class->objects)
            g_hash_table_insert(result->class_of, (void *)*object, class);
        check_objects(keeper, class);
        if (g->is_volatile)
            lw_let_escape(keeper, class, (lw_range){0}, "it is volatile");
    }
    LW_EACH(region, keeper->plan->regions)
        if ((*region)->copies_data)
            let_copied_escape(keeper, *region);
    note_users(keeper, false);
    note_users(keeper, true);
}
