/* Saves a launch in each trip of a host loop that clears an array, adds into it, and reads it element by
 * element. The last reader clears each element for the next trip, so the clearing loop need run only in the
 * first. */
#include "advisors/writers/directives/touches.h"
#include "ir/print.h"
#include "ir/tree.h"

#include <math.h>
#include <string.h>

typedef struct {
    lw_offload *offload;
    lw_program_facts *facts;
    const lw_loop *clearer;
    const lw_stmt *around; /* the host loop */
    const lw_array *array;
} clearing;

static bool is_held(const lw_offload *offload, const lw_construct *construct, const lw_datum *datum)
{
    const lw_held *held = g_hash_table_lookup(offload->held, construct);
    return held && lw_is_surely_held(held, datum) && !lw_is_member_pointer(datum->whole.pointer) &&
           lw_points_to_start(offload->plan->whole, datum->whole.pointer);
}

/* One loop as the user wrote it, which copies nothing and has no fall-back of its own. Null if it is no such.
 */
static const lw_loop *plain_loop(const lw_offload *offload, const lw_stmt *stmt)
{
    const lw_construct *construct = g_hash_table_lookup(offload->construct_at, stmt);
    if (!construct || construct->depth != 1 || construct->nest.count != 1 || construct->shape ||
        construct->lanes.count || construct->is_recounted || construct->region->guards.count ||
        construct->region->assumed.count || construct->region->loop->assumption ||
        construct->inductions.count || construct->finals.count || construct->last_values.count)
        return NULL;
    LW_EACH(datum, construct->data)
        if (!is_held(offload, construct, datum))
            return NULL;
    return construct->region->loop;
}

static bool is_own_element(const lw_expr *place, const lw_loop *loop, const lw_array *array)
{
    return place->kind == LW_EXPR_INDEX && lw_same_expr(lw_operand(place, 0), lw_skip_casts(array->base)) &&
           lw_loaded_variable(lw_operand(place, 1)) == loop->index->var;
}

/* The body must be `a[i] = 0;`. */
static bool read_store(clearing *c)
{
    const lw_stmt *body = c->clearer->stmt->body;
    body = body->children.count == 1 ? body->children.items[0] : body;
    const lw_expr *store = body->kind == LW_STMT_EXPR ? body->expr : NULL;
    if (!store || store->kind != LW_EXPR_ASSIGN || store->op != LW_OP_NONE || c->clearer->arrays.count != 1)
        return false;
    const lw_expr *value = lw_skip_casts(lw_operand(store, 1));
    c->array = c->clearer->arrays.items[0];
    bool is_zero = value->kind == LW_EXPR_INT
                       ? !value->integer
                       : value->kind == LW_EXPR_FLOAT && value->real == 0 && !signbit(value->real);
    return is_zero && is_own_element(lw_operand(store, 0), c->clearer, c->array) &&
           (c->array->is_storage || !lw_may_change(c->facts, c->around, c->array->root));
}

static bool is_cleared_by(const clearing *c, const lw_loop *loop)
{
    clearing other = *c;
    other.clearer = loop;
    return read_store(&other);
}

static bool touches(const clearing *c, const lw_effects *effects)
{
    return lw_objects_may_overlap(effects->reads, c->array->objects) ||
           lw_objects_may_overlap(effects->writes, c->array->objects);
}

/* The last statement of the trip to touch the array, if the clearing loop is the first; else null. */
static const lw_stmt *last_user(const clearing *c)
{
    const lw_stmt *last = NULL;
    LW_EACH(stmt, c->around->body->children) {
        if (!touches(c, lw_effects_of_stmt(c->facts, *stmt)))
            continue;
        if (!last && *stmt != c->clearer->stmt)
            return NULL;
        last = *stmt;
    }
    return last == c->clearer->stmt ? NULL : last;
}

static bool find_unsteady(const lw_expr *expr, void *data)
{
    clearing *c = data;
    if (expr->kind == LW_EXPR_VAR && c->around && lw_may_change(c->facts, c->around, expr->var))
        c->around = NULL;
    return true;
}

static bool has_same_iterations(const clearing *c, const lw_loop *reader)
{
    const lw_range *a = &c->clearer->stmt->origin.range, *b = &reader->stmt->origin.range;
    uint32_t length = lw_header_length(reader);
    clearing trial = *c;
    lw_walk_expr(reader->trips, &(lw_visitor){.expr = find_unsteady, .data = &trial});
    return trial.around && length && length == lw_header_length(c->clearer) &&
           memcmp(a->file->text + a->begin, b->file->text + b->begin, length) == 0 &&
           lw_same_expr(reader->trips, c->clearer->trips) && !lw_loads_memory(reader->trips) &&
           lw_same_expr(lw_operand(reader->stmt->expr, 1), lw_operand(c->clearer->stmt->expr, 1));
}

/* No iteration of it can then see what another has cleared. */
static bool uses_only_own_elements(const clearing *c, const lw_loop *reader)
{
    LW_EACH(access, reader->accesses)
        if (lw_objects_may_overlap(access->array->objects, c->array->objects) &&
            !is_own_element(access->place, reader, c->array))
            return false;
    LW_EACH(scalar, reader->scalars)
        if (!(*scalar)->var)
            return false;
    return !lw_has_jumps_across(reader->stmt->body) && lw_can_edit_body(reader, c->array->base) &&
           lw_can_edit_body(reader, reader->index->place);
}

static bool is_dead_afterwards(const clearing *c)
{
    LW_EACH(object, *c->array->objects)
        if (lw_may_happen(c->offload->plan, *object, LW_READ_AFTER, c->around))
            return false;
    return !touches(c, lw_effects_of_expr(c->facts, c->around->expr)) &&
           !lw_has_jumps_across(c->around->body);
}

/* For `for (t = 0; ...; t++)` it is "t == 0". Null unless the loop has that form. */
static const char *first_trip_test(const clearing *c)
{
    const lw_stmt *loop = c->around;
    const lw_expr *step = loop->step && loop->step->kind == LW_EXPR_STEP ? lw_operand(loop->step, 0) : NULL;
    const lw_var *index = step && step->kind == LW_EXPR_VAR ? step->var : NULL;
    const lw_expr *first = index ? lw_first_value(loop->init, index) : NULL;
    const lw_expr *test = loop->expr;
    if (!first || first->kind != LW_EXPR_INT || !test || test->kind != LW_EXPR_BINARY ||
        lw_loaded_variable(lw_operand(test, 0)) != index || lw_mentions(lw_operand(test, 1), index) ||
        !index->type->is_signed || loop->function->unit->overflow_wraps ||
        lw_may_change(c->facts, loop->body, index) || !lw_is_visible(index, c->clearer->stmt))
        return NULL;
    return lw_format(c->offload->arena, "%s == %s", index->name, lw_expr_text(c->offload->arena, first));
}

static void move_store(const clearing *c, const lw_loop *reader, const char *test)
{
    lw_arena *arena = c->offload->arena;
    const lw_stmt *clearer = c->clearer->stmt;
    const lw_line_cause *why = lw_cause_at(
        arena, "launch-overhead",
        lw_format(arena, "The last loop that reads %s clears it for the next trip, which saves a launch.",
                  c->array->name),
        c->clearer, clearer->origin.range);
    lw_pragma_lines before = {0}, after = {0};
    lw_add_comment(arena, &before, why);
    lw_add_line(arena, &before, why, "if (%s) {", test);
    lw_add_line(arena, &after, why, "}");
    lw_surround(c->offload, clearer, clearer, &before, &after, false);
    lw_construct *construct = g_hash_table_lookup(c->offload->construct_at, reader->stmt);
    LW_PUSH(arena, construct->cleared, c->array->root);
}

void lw_merge_clearings(lw_offload *offload)
{
    LW_EACH(construct, offload->constructs) {
        const lw_stmt *stmt = (*construct)->region->loop->stmt, *block = stmt->parent;
        clearing c = {offload, offload->plan->whole, plain_loop(offload, stmt), .around = block->parent};
        if (!c.clearer || lw_stands_alone(stmt) || !c.around || c.around->kind != LW_STMT_FOR ||
            !read_store(&c))
            continue;
        const lw_stmt *last = last_user(&c);
        const lw_loop *reader = last ? plain_loop(offload, last) : NULL;
        const char *test = reader ? first_trip_test(&c) : NULL;
        if (test && !is_cleared_by(&c, reader) && lw_is_plain_text_between(stmt, last) &&
            has_same_iterations(&c, reader) && uses_only_own_elements(&c, reader) && is_dead_afterwards(&c))
            move_store(&c, reader, test);
    }
}
