/* Writes the fused loops, with scalars in place of the temporaries that no longer outlive an iteration. */
#include "advisors/fusion/groups.h"

#include "ir/build.h"

/* The elements of a temporary that differ only in the loops' indices. */
typedef struct {
    lw_exprs subscripts; /* of its first use, the last first */
    const lw_group *home;
    const lw_stmt *first_store;
    lw_var *scalar;
} element;

typedef struct {
    const lw_var *array;
    bool must_stay;
    LW_VEC(element *) elements;
} temporary;

typedef struct {
    lw_arena *arena;
    GHashTable *temporaries; /* by their arrays */
    GHashTable *loops;       /* from each index to its group */
    GHashTable *elements;    /* by the places that use them */
    const lw_group *group;   /* of the statement that is being read */
} contraction;

static bool is_loop(const lw_group *group)
{
    return lw_is_loop(group->parts.items[0]) && group->body.count;
}

static const lw_var *index_of(const lw_stmt *loop)
{
    return loop->init->vars.items[0];
}

static temporary *temporary_at(const contraction *c, const lw_expr *place)
{
    return place->type->kind == LW_TYPE_ARRAY
               ? NULL
               : g_hash_table_lookup(c->temporaries, lw_subscripted_var(place));
}

static lw_exprs subscripts_of(lw_arena *arena, const lw_expr *place)
{
    lw_exprs subscripts = {0};
    for (; place->kind == LW_EXPR_INDEX; place = lw_operand(lw_operand(place, 0), 0))
        LW_PUSH(arena, subscripts, lw_operand(place, 1));
    return subscripts;
}

static const lw_group *loop_of(const contraction *c, const lw_expr *subscript)
{
    return g_hash_table_lookup(c->loops, lw_loaded_variable(subscript));
}

static bool lies_within(const lw_group *inner, const lw_group *outer)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}

typedef enum { SAME, APART, UNKNOWN } relation;

static relation relation_of(const contraction *c, const lw_exprs *a, const lw_exprs *b)
{
    relation found = SAME;
    for (size_t i = 0; i < MIN(a->count, b->count); i++) {
        const lw_expr *one = a->items[i], *other = b->items[i];
        if (one->kind == LW_EXPR_INT && other->kind == LW_EXPR_INT && one->integer != other->integer)
            return APART;
        if (!lw_same_expr(one, other) && (!loop_of(c, one) || loop_of(c, one) != loop_of(c, other)))
            found = UNKNOWN;
    }
    return found;
}

/* An element's first use must be a store that every iteration makes, at subscripts that only the fused loops
 * around it move. All later uses within that iteration then see this store or a later one. */
static bool starts_element(const contraction *c, const lw_expr *place, const lw_exprs *subscripts)
{
    const lw_expr *store = c->group->parts.items[0]->expr;
    LW_EACH(subscript, *subscripts)
        if ((*subscript)->kind != LW_EXPR_INT && !loop_of(c, *subscript))
            return false;
    return c->group->parent && c->group->parts.items[0]->kind == LW_STMT_EXPR &&
           store->kind == LW_EXPR_ASSIGN && store->op == LW_OP_NONE && lw_operand(store, 0) == place &&
           !lw_mentions(lw_operand(store, 1), lw_subscripted_var(place));
}

static bool note_use(const lw_expr *place, void *data)
{
    contraction *c = data;
    temporary *self = temporary_at(c, place);
    if (!self)
        return true;
    lw_exprs subscripts = subscripts_of(c->arena, place);
    element *found = NULL;
    LW_EACH(each, self->elements) {
        relation seen = relation_of(c, &(*each)->subscripts, &subscripts);
        found = seen == SAME ? *each : found;
        self->must_stay |= seen == UNKNOWN;
    }
    if (!found) {
        found = LW_NEW(c->arena, element);
        *found = (element){subscripts, c->group->parent, c->group->parts.items[0], NULL};
        LW_PUSH(c->arena, self->elements, found);
        self->must_stay |= !starts_element(c, place, &subscripts);
    }
    self->must_stay |= !lies_within(c->group, found->home);
    g_hash_table_insert(c->elements, (void *)place, found);
    return true;
}

static void note_uses(contraction *c, const lw_groups *groups)
{
    LW_EACH(group, *groups) {
        if (is_loop(*group)) {
            LW_EACH(part, (*group)->parts)
                g_hash_table_insert(c->loops, (void *)index_of(*part), *group);
            note_uses(c, &(*group)->body);
        } else {
            c->group = *group;
            lw_walk_stmt((*group)->parts.items[0], &(lw_visitor){.expr = note_use, .data = c});
        }
    }
}

/* ---- Writing ---- */

static element *contracted_at(const contraction *c, const lw_expr *place)
{
    element *found = g_hash_table_lookup(c->elements, place);
    return found && !temporary_at(c, place)->must_stay ? found : NULL;
}

static const lw_expr *replace_element(lw_copier *copier, const lw_expr *expr)
{
    const element *found = contracted_at(copier->data, expr);
    return found ? lw_make_place(copier->arena, found->scalar) : NULL;
}

static const lw_stmt *write_statement(lw_copier *copier, const lw_stmt *stmt)
{
    bool assigns = stmt->kind == LW_STMT_EXPR && stmt->expr->kind == LW_EXPR_ASSIGN;
    element *stored = assigns ? contracted_at(copier->data, lw_operand(stmt->expr, 0)) : NULL;
    if (!stored || stored->first_store != stmt)
        return lw_copy_stmt(copier, stmt);
    stored->scalar = lw_make_var(copier->arena, "t", stmt->expr->type);
    stored->scalar->init = lw_copy_expr(copier, lw_operand(stmt->expr, 1));
    return lw_make_declaration(copier->arena, stored->scalar);
}

static const lw_stmt *write_group(lw_copier *copier, const lw_group *group)
{
    const lw_stmt *first = group->parts.items[0];
    if (!is_loop(group))
        return write_statement(copier, first);
    lw_stmt *loop = LW_NEW(copier->arena, lw_stmt);
    *loop = (lw_stmt){.kind = LW_STMT_FOR, .init = lw_copy_stmt(copier, first->init)};
    loop->expr = lw_copy_expr(copier, first->expr);
    loop->step = lw_copy_expr(copier, first->step);
    LW_EACH(part, group->parts)
        lw_substitute(copier, index_of(*part), index_of(loop));
    lw_stmts body = {0};
    LW_EACH(inner, group->body)
        LW_PUSH(copier->arena, body, write_group(copier, *inner));
    loop->body = lw_make_block(copier->arena, body);
    return loop;
}

lw_fusion lw_fuse(lw_arena *arena, lw_program_facts *whole, const lw_stmts *statements,
                  const lw_fusion_options *options)
{
    lw_groups groups = lw_group_loops(arena, whole, statements, options);
    contraction c = {arena, lw_pointer_map(arena), lw_pointer_map(arena), lw_pointer_map(arena), NULL};
    temporary *temporaries = LW_NEW_ARRAY(arena, temporary, options->temporaries.count + 1);
    for (size_t i = 0; i < options->temporaries.count; i++) {
        temporaries[i].array = options->temporaries.items[i];
        g_hash_table_insert(c.temporaries, (void *)temporaries[i].array, &temporaries[i]);
    }
    note_uses(&c, &groups);

    lw_fusion fusion = {0};
    lw_copier copier = {.arena = arena, .replace = replace_element, .data = &c};
    LW_EACH(group, groups)
        LW_PUSH(
            arena, fusion,
            (lw_fused){write_group(&copier, *group), (*group)->parts, (*group)->rival, (*group)->why_apart});
    return fusion;
}
