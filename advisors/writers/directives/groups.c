/* Keeps deep copies on the device from one loop to the next. They are not tied to a block of the program, as
 * a data region's arrays are: a loop sends what is missing, and host code first calls for what it needs. A
 * group for which no such call can be placed comes back after every loop. */
#include "advisors/planner.h"
#include "advisors/writers/directives/deep.h"
#include "advisors/writers/directives/pointers.h"
#include "ir/tree.h"

#include <string.h>

enum { FEW_RECALLS = 4 };

/* ---- Groups ---- */

lw_deep_group *lw_group_of(const lw_offload *offload, const lw_array *array)
{
    LW_EACH(group, offload->groups)
        if (lw_has_any((*group)->objects, array->objects))
            return *group;
    return offload->groups.items[0]; /* its pointers are all null */
}

/* Joins the groups that hold any of an array or of its table. */
static void add_to_group(lw_offload *offload, const lw_datum *datum)
{
    lw_deep_group *own = LW_NEW(offload->arena, lw_deep_group);
    *own = (lw_deep_group){.objects = lw_pointer_map(offload->arena), .has_rows = !datum->array->base};
    lw_add_objects(own->objects, datum->array->objects);
    if (datum->is_row)
        lw_add_objects(own->objects, datum->array->table->objects);
    size_t kept = 0;
    LW_EACH(other, offload->groups)
        if (lw_has_any((*other)->objects, datum->array->objects) ||
            (datum->is_row && lw_has_any((*other)->objects, datum->array->table->objects))) {
            lw_add_set(own->objects, (*other)->objects);
            own->has_rows |= (*other)->has_rows;
        } else {
            offload->groups.items[kept++] = *other;
        }
    offload->groups.count = kept;
    LW_PUSH(offload->arena, offload->groups, own);
}

/* A loop that uses the memory of some rows by a plain pointer joins in, so that the rows need not leave. */
static bool deepen(lw_offload *offload)
{
    GHashTable *objects = lw_pointer_map(offload->arena);
    bool has_changed = false;
    LW_EACH(group, offload->groups)
        if ((*group)->has_rows)
            lw_add_set(objects, (*group)->objects);
    for (size_t i = 0; i < offload->constructs.count && g_hash_table_size(objects); i++) {
        const lw_construct *old = offload->constructs.items[i];
        lw_construct *deeper =
            lw_new_construct(offload->arena, offload->plan, offload->dialect, old->region, objects);
        if (deeper->refusal || deeper->deep.count <= old->deep.count)
            continue;
        offload->constructs.items[i] = deeper;
        g_hash_table_insert(offload->construct_at, (void *)old->region->loop->stmt, deeper);
        has_changed = true;
    }
    return has_changed;
}

void lw_find_groups(lw_offload *offload)
{
    do {
        LW_EACH(construct, offload->constructs)
            LW_EACH(datum, (*construct)->data)
                if (datum->is_deep && (datum->array->objects->count || !offload->groups.count))
                    add_to_group(offload, datum);
    } while (deepen(offload));
    for (size_t i = 0; i < offload->groups.count; i++) {
        offload->groups.items[i]->number = (int)i;
        offload->groups.items[i]->users = lw_pointer_map(offload->arena);
    }
    LW_EACH(construct, offload->constructs)
        LW_EACH(array, (*construct)->deep)
            lw_mark_ways_to(offload->plan->whole, (*construct)->region->loop->stmt,
                            lw_group_of(offload, *array)->users);
}

/* ---- What host code needs ---- */

typedef enum { NEEDS_NOTHING, NEEDS_FETCH, NEEDS_RELEASE } need;

static need need_of_effects(const lw_holder *h, const lw_deep_group *group, const lw_effects *effects)
{
    if (lw_has_any(group->objects, effects->writes))
        return NEEDS_RELEASE;
    LW_EACH(object, *effects->reads)
        if (g_hash_table_contains(group->objects, *object) && g_hash_table_contains(h->written, *object))
            return NEEDS_FETCH;
    return NEEDS_NOTHING;
}

static bool may_free(const lw_holder *h, const lw_deep_group *group, const lw_stmt *stmt)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, group->objects);
    for (const lw_object *object; g_hash_table_iter_next(&each, (void **)&object, NULL);)
        if (lw_may_free(h->offload->plan, &(lw_objects){.items = &object, .count = 1}, stmt))
            return true;
    return false;
}

static need need_of(const lw_holder *h, const lw_deep_group *group, const lw_stmt *stmt)
{
    return may_free(h, group, stmt) ? NEEDS_RELEASE
                                    : need_of_effects(h, group, lw_effects_of_stmt(h->facts, stmt));
}

static bool sends(const lw_deep_group *group, const lw_stmt *stmt)
{
    return g_hash_table_contains(group->users, stmt);
}

/* Whether the group may have been sent by the time that the statement starts. */
static bool may_follow_launch(const lw_holder *h, const lw_deep_group *group, const lw_stmt *stmt, int calls)
{
    const lw_function *function = stmt->function;
    for (; stmt->parent; stmt = stmt->parent) {
        if (stmt->parent->kind != LW_STMT_BLOCK && sends(group, stmt->parent))
            return true;
        LW_EACH(sibling, stmt->parent->children)
            if ((*sibling)->id < stmt->id && sends(group, *sibling))
                return true;
    }
    bool open = false;
    LW_EACH(site, *lw_callers(h->facts, function, &open))
        if (!site->stmt || !calls || site->stmt->kind != LW_STMT_EXPR || site->stmt->expr != site->call ||
            may_follow_launch(h, group, site->stmt, calls - 1))
            return true;
    return lw_first_label(function) || !lw_is_entered_once(h->offload->plan, function);
}

/* Whether an earlier statement of the block has done as much, with no launch since. */
static bool is_met(const lw_holder *h, const lw_deep_group *group, const lw_stmt *stmt, need needed)
{
    const lw_stmts siblings = stmt && stmt->parent ? stmt->parent->children : (lw_stmts){0};
    for (size_t i = siblings.count; i-- > 0;) {
        const lw_stmt *earlier = siblings.items[i];
        if (earlier->id >= stmt->id)
            continue;
        if (sends(group, earlier) || !lw_can_surround(earlier) || lw_has_jumps_across(earlier))
            return false;
        if (lw_is_stretch(h, earlier) && need_of(h, group, earlier) >= needed)
            return true;
    }
    return false;
}

static need unmet_need(const lw_holder *h, const lw_deep_group *group, const lw_stmt *stmt)
{
    enum { DEEPEST_CALL = 6 };
    need needed = need_of(h, group, stmt);
    return needed && may_follow_launch(h, group, stmt, DEEPEST_CALL) && !is_met(h, group, stmt, needed)
               ? needed
               : NEEDS_NOTHING;
}

/* ---- Which groups can stay ---- */

typedef struct {
    const lw_holder *holder;
    lw_deep_group *group;
    const lw_stmt *stmt;
    double launches, recalls; /* in a run of the program, by the estimates */
} inspection;

/* No call can stand within an expression. */
static bool inspect_expr(const lw_expr *expr, void *data)
{
    inspection *at = data;
    const lw_holder *h = at->holder;
    const lw_function *callee = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    bool is_access =
        (expr->kind == LW_EXPR_LOAD || expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP) &&
        lw_is_place(lw_operand(expr, 0));
    if (is_access) {
        const lw_objects *objects = lw_objects_at(h->facts, lw_operand(expr, 0));
        lw_effects effects = {objects, .writes = expr->kind == LW_EXPR_LOAD ? &(lw_objects){0} : objects};
        at->group->is_held &= !need_of_effects(h, at->group, &effects);
    } else if (expr->kind == LW_EXPR_CALL && !(callee && lw_launches(h, callee))) {
        const lw_effects *effects = lw_effects_of_call(h->facts, expr);
        at->group->is_held &= !need_of_effects(h, at->group, effects) &&
                              !(effects->causes[LW_EFFECT_FREES].what && may_free(h, at->group, at->stmt));
    }
    at->group->is_held &= expr->kind != LW_EXPR_STATEMENTS && expr->kind != LW_EXPR_OPAQUE;
    return true;
}

/* A loop that takes another row at each launch would find none of them there. */
static bool moves_on(lw_arena *arena, const lw_construct *construct, const lw_array *array)
{
    const lw_loop *around = construct->region->loop->parent;
    if (!around || !array->low || !lw_changes_within(array->low, around))
        return false;
    lw_sum low = lw_sum_of(arena, array->low);
    const lw_expr *high = lw_strip_emptiness(arena, array->high, low, &(lw_sums){0});
    return lw_changes_within(high, around);
}

static void inspect_construct(const inspection *at, const lw_construct *construct)
{
    GHashTable *loaded = lw_pointer_map(at->holder->arena);
    lw_lose_what_clauses_load(at->holder, construct, loaded);
    LW_EACH(datum, construct->data)
        if (lw_has_any(at->group->objects, datum->array->objects))
            at->group->is_held &= datum->is_deep && !datum->has_cell && !construct->region->copies_data &&
                                  !lw_has_any(loaded, datum->array->objects) &&
                                  !moves_on(at->holder->arena, construct, datum->array);
    /* A variable that the loop uses by name goes by value. */
    const lw_loop *loop = construct->region->loop;
    LW_EACH(var, loop->inputs) {
        const lw_object *object = lw_object_of_var(at->holder->facts, *var);
        at->group->is_held &= !g_hash_table_contains(at->group->objects, object) ||
                              !g_hash_table_contains(at->holder->written, object);
    }
    LW_EACH(scalar, loop->scalars)
        at->group->is_held &=
            !(*scalar)->var ||
            !g_hash_table_contains(at->group->objects, lw_object_of_var(at->holder->facts, (*scalar)->var));
}

static bool is_in_branch(const lw_stmt *stmt)
{
    return stmt && (stmt->kind == LW_STMT_IF || stmt->kind == LW_STMT_SWITCH || is_in_branch(stmt->parent));
}

static bool inspect_stmt(const lw_stmt *stmt, void *data)
{
    inspection *at = data;
    const lw_holder *h = at->holder;
    const lw_construct *construct = g_hash_table_lookup(h->offload->construct_at, stmt);
    at->stmt = stmt;
    lw_costs *costs = h->offload->plan->planner->costs;
    if (construct) {
        inspect_construct(at, construct);
        at->launches += sends(at->group, stmt) ? lw_runs_of(costs, construct->region->loop).value : 0;
        return false;
    }
    if (!lw_is_stretch(h, stmt) || (stmt->parent && stmt->parent->init == stmt))
        return true;
    at->group->is_held &= (lw_can_surround(stmt) && !lw_has_way_in(stmt)) || !need_of(h, at->group, stmt);
    if (!is_in_branch(stmt) && unmet_need(h, at->group, stmt))
        at->recalls += lw_runs_of_stmt(costs, stmt->parent).value;
    return false;
}

static bool lasts_all_run(const lw_plan *plan, const lw_object *object)
{
    if (object->kind != LW_OBJECT_VAR)
        return object->kind == LW_OBJECT_HEAP && !strstr(object->allocator, "alloca");
    const lw_var *var = object->var;
    return !lw_is_automatic(var) ||
           (var->declaration && var->declaration->parent == plan->program->main->body);
}

void lw_hold_groups(lw_holder *h, GHashTable *barred)
{
    const lw_plan *plan = h->offload->plan;
    LW_EACH(each, h->offload->groups) {
        lw_deep_group *group = *each;
        GHashTableIter objects;
        group->is_held = plan->program->main;
        g_hash_table_iter_init(&objects, group->objects);
        for (const lw_object *object; g_hash_table_iter_next(&objects, (void **)&object, NULL);)
            group->is_held = group->is_held && lasts_all_run(plan, object) && !object->escapes &&
                             !g_hash_table_contains(barred, object);
        inspection at = {h, .group = group};
        LW_EACH(function, plan->program->functions)
            if (group->is_held && lw_launches(h, *function))
                lw_walk_stmt((*function)->body, &(lw_visitor){inspect_stmt, inspect_expr, &at});
        /* If the host keeps calling it back, each loop had better weigh its own copies. */
        group->is_held &= at.recalls <= FEW_RECALLS || 2 * at.recalls < at.launches;
        if (group->is_held)
            lw_add_set(barred, group->objects);
    }
}

bool lw_keeps_deep_copies(const lw_holder *h, const lw_stmts *run)
{
    LW_EACH(group, h->offload->groups)
        LW_EACH(stmt, *run)
            if ((*group)->is_held && sends(*group, *stmt))
                return true;
    return false;
}

/* ---- The calls ---- */

void lw_write_fetches(const lw_holder *h, const lw_stmt *stmt)
{
    const lw_range *at = &stmt->origin.range;
    const lw_line_cause *why = lw_cause_at(
        h->arena, "data-region", "The host uses data of which the device has a deep copy.", NULL, *at);
    lw_pragma_lines lines = {0};
    LW_EACH(group, h->offload->groups) {
        need needed = (*group)->is_held ? unmet_need(h, *group, stmt) : NEEDS_NOTHING;
        if (needed && !lines.count)
            lw_add_comment(h->arena, &lines, why);
        if (needed)
            lw_add_line(h->arena, &lines, why, "lw_%s(%d);", needed == NEEDS_FETCH ? "fetch" : "release",
                        (*group)->number);
    }
    if (!lines.count)
        return;
    g_hash_table_add(h->offload->deep_files, (void *)at->file);
    lw_surround(h->offload, stmt, stmt, &lines, &(lw_pragma_lines){0},
                stmt->kind != LW_STMT_DECLARE && lw_stands_alone(stmt));
    LW_PUSH(h->arena, h->offload->port->notes,
            lw_format(h->arena, "%s:%u: Here the host uses data that the device holds, so they are copied.",
                      at->file->path, at->line));
}

void lw_release_groups(const lw_draft *d, bool all, lw_pragma_lines *lines)
{
    const lw_line_cause *why = lw_loop_cause(d->construct, "data-region",
                                             all ? "The host needs the data behind the pointers."
                                                 : "These data cannot stay on the device after the loop.");
    LW_EACH(group, d->offload->groups) {
        bool is_used = false;
        LW_EACH(array, d->construct->deep)
            is_used |= lw_group_of(d->offload, *array) == *group;
        if (is_used && (all || !(*group)->is_held))
            lw_add_line(d->arena, lines, why, "lw_release(%d);", (*group)->number);
    }
}
