#include "analyses/loops/publish.h"

#include "analyses/loops/judge.h"
#include "ir/tree.h"

#include <string.h>

/* Copies a vector's items, with no room to spare. */
#define LASTING_VEC(arena, vec)                                                                              \
    ((vec).capacity = (vec).count,                                                                           \
     (vec).items = lasting_bytes(arena, (vec).items, (vec).count * sizeof(__typeof__(*(vec).items)[1])))

static void *lasting_bytes(lw_arena *arena, const void *bytes, size_t size)
{
    return size ? memcpy(lw_alloc(arena, size), bytes, size) : NULL;
}

/* The analysis makes no types but pointers. */
static const lw_type *lasting_type(lw_loop_facts *facts, const lw_type *type)
{
    if (!type || type->kind != LW_TYPE_POINTER)
        return type;
    const lw_type *target = lasting_type(facts, type->target);
    const lw_type *kept = g_hash_table_lookup(facts->pointer_types, target);
    if (!kept) {
        kept = lw_pointer_to(facts->arena, target);
        g_hash_table_insert(facts->pointer_types, (void *)target, (void *)kept);
    }
    return kept;
}

static guint hash_node(gconstpointer key)
{
    const lw_expr *expr = key;
    guint hash = expr->kind + 31 * expr->op + 131 * (guint)expr->integer;
    LW_EACH(operand, expr->operands)
        hash = hash * 31 + g_direct_hash(*operand);
    return hash;
}

static gboolean same_node(gconstpointer left, gconstpointer right)
{
    const lw_expr *a = left, *b = right;
    bool same = a->kind == b->kind && a->op == b->op && a->type == b->type && a->integer == b->integer &&
                a->is_implicit == b->is_implicit && a->operands.count == b->operands.count;
    for (size_t i = 0; same && i < a->operands.count; i++)
        same = a->operands.items[i] == b->operands.items[i];
    return same;
}

const lw_expr *lw_lasting_expr(lw_loop_facts *facts, const lw_expr *expr)
{
    if (!expr || expr->id != 0)
        return expr;
    if (!facts->nodes)
        facts->nodes = lw_arena_adopt(facts->arena, g_hash_table_new(hash_node, same_node),
                                      (GDestroyNotify)g_hash_table_unref);
    const lw_expr *operands[LW_MAX_OPERANDS + 1];
    lw_expr node = *expr;
    g_assert(expr->operands.count <= G_N_ELEMENTS(operands));
    for (size_t i = 0; i < expr->operands.count; i++)
        operands[i] = lw_lasting_expr(facts, expr->operands.items[i]);
    node.operands.items = operands;
    node.type = lasting_type(facts, expr->type);
    lw_expr *kept = g_hash_table_lookup(facts->nodes, &node);
    if (!kept) {
        LASTING_VEC(facts->arena, node.operands);
        kept = lasting_bytes(facts->arena, &node, sizeof node);
        g_hash_table_add(facts->nodes, kept);
    }
    return kept;
}

static const lw_array *counterpart(const lw_nest *nest, const lw_loop *loop, const lw_array *array)
{
    for (size_t i = 0; array && i < nest->loop->arrays.count; i++)
        if (nest->loop->arrays.items[i] == array)
            return loop->arrays.items[i];
    return NULL;
}

const lw_array *lw_lasting_array(const lw_nest *nest, const lw_loop *loop, const lw_memory *memory)
{
    return counterpart(nest, loop, &memory->array);
}

void lw_add_lasting_guards(const lw_nest *nest, const lw_loop *loop, const lw_guards *guards, lw_guards *to)
{
    LW_EACH(each, *guards) {
        lw_guard guard = *each;
        guard.text = g_intern_string(each->text);
        guard.condition = lw_lasting_expr(nest->facts, each->condition);
        guard.first = counterpart(nest, loop, each->first);
        guard.second = counterpart(nest, loop, each->second);
        lw_add_guard(nest->facts->arena, to, guard);
    }
}

static void keep_arrays(const lw_nest *nest, lw_loop *loop)
{
    lw_loop_facts *facts = nest->facts;
    LASTING_VEC(facts->arena, loop->arrays);
    LW_EACH(each, loop->arrays) {
        lw_array *array = lasting_bytes(facts->arena, *each, sizeof *array);
        lw_objects *objects = lasting_bytes(facts->arena, array->objects, sizeof *objects);
        LASTING_VEC(facts->arena, *objects);
        array->objects = objects;
        array->name = g_intern_string(array->name);
        array->table = counterpart(nest, loop, array->table);
        array->type = lasting_type(facts, array->type);
        array->base = lw_lasting_expr(facts, array->base);
        array->low = lw_lasting_expr(facts, array->low);
        array->high = lw_lasting_expr(facts, array->high);
        array->sample = lw_lasting_expr(facts, array->sample);
        array->gather.low = lw_lasting_expr(facts, array->gather.low);
        array->gather.high = lw_lasting_expr(facts, array->gather.high);
        *each = array;
    }
    LW_EACH(each, loop->arrays)
        ((lw_array *)*each)->gather.indices = counterpart(nest, loop, (*each)->gather.indices);
    LASTING_VEC(facts->arena, loop->accesses);
    LW_EACH(access, loop->accesses) {
        access->place = lw_lasting_expr(facts, access->place);
        access->array = counterpart(nest, loop, access->array);
    }
}

static void keep_scalars(const lw_nest *nest, lw_loop *loop)
{
    lw_loop_facts *facts = nest->facts;
    size_t count = loop->scalars.count;
    lw_scalar *kept = LW_NEW_ARRAY(facts->arena, lw_scalar, count);
    LASTING_VEC(facts->arena, loop->scalars);
    for (size_t i = 0; i < count; i++) {
        const lw_scalar *original = nest->loop->scalars.items[i];
        lw_scalar *scalar = &kept[i];
        *scalar = *original;
        scalar->name = g_intern_string(scalar->name);
        const lw_expr **exprs[] = {&scalar->place, &scalar->value, &scalar->final, &scalar->initial};
        for (size_t e = 0; e < G_N_ELEMENTS(exprs); e++)
            *exprs[e] = lw_lasting_expr(facts, *exprs[e]);
        LASTING_VEC(facts->arena, scalar->uses);
        LASTING_VEC(facts->arena, scalar->writes);
        for (size_t other = 0; other < count; other++)
            if (nest->loop->scalars.items[other] == original->leader)
                scalar->leader = &kept[other];
        if (loop->index == original)
            loop->index = scalar;
        loop->scalars.items[i] = scalar;
    }
}

lw_loop *lw_lasting_loop(const lw_nest *nest)
{
    lw_arena *arena = nest->facts->arena;
    lw_loop *loop = lasting_bytes(arena, nest->loop, sizeof *loop);
    loop->trips = lw_lasting_expr(nest->facts, loop->trips);
    keep_arrays(nest, loop);
    keep_scalars(nest, loop);
    loop->guards = (lw_guards){0};
    lw_add_lasting_guards(nest, loop, &nest->loop->guards, &loop->guards);
    LASTING_VEC(arena, loop->updates);
    LASTING_VEC(arena, loop->nan_risks);
    LASTING_VEC(arena, loop->exits);
    LASTING_VEC(arena, loop->slices);
    LW_EACH(slice, loop->slices) {
        slice->start = lw_lasting_expr(nest->facts, slice->start);
        slice->length = lw_lasting_expr(nest->facts, slice->length);
    }
    LASTING_VEC(arena, loop->watches);
    LW_EACH(watch, loop->watches)
        LASTING_VEC(arena, watch->reads);
    LASTING_VEC(arena, loop->assumed_scratch);
    LASTING_VEC(arena, loop->blocks);
    LW_EACH(block, loop->blocks)
        block->size = lw_lasting_expr(nest->facts, block->size);
    LASTING_VEC(arena, loop->inputs);
    LASTING_VEC(arena, loop->callees);
    LASTING_VEC(arena, loop->reasons);
    LW_EACH(reason, loop->reasons) {
        reason->message = g_intern_string(reason->message);
        if (!reason->witness)
            continue;
        lw_witness *witness = lasting_bytes(arena, reason->witness, sizeof *witness);
        const char **texts[] = {&witness->first_iteration, &witness->second_iteration, &witness->element,
                                &witness->given};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            *texts[i] = g_intern_string(*texts[i]);
        witness->first = lw_lasting_expr(nest->facts, witness->first);
        witness->second = lw_lasting_expr(nest->facts, witness->second);
        reason->witness = witness;
    }
    return loop;
}
