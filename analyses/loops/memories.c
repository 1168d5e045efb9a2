/* Grouping touches by the path through which they reach memory. */
#include "analyses/loops/entry.h"
#include "analyses/loops/publish.h"

#include "ir/print.h"
#include "ir/tree.h"

#include <stdlib.h>

typedef LW_VEC(const lw_atom *) atoms;

static const lw_atom *table_base(const lw_atom *pointer)
{
    return pointer->kind == LW_ATOM_LOAD ? lw_term_base(pointer->operands[0]) : NULL;
}

static int indirections(const lw_atom *pointer)
{
    return table_base(pointer) ? 1 + indirections(table_base(pointer)) : 0;
}

static void add_pointer(lw_nest *nest, atoms *all, GHashTable *seen, const lw_atom *pointer)
{
    if (!pointer || !g_hash_table_add(seen, (void *)pointer))
        return;
    add_pointer(nest, all, seen, table_base(pointer));
    LW_PUSH(nest->arena, *all, pointer);
}

static int by_id(const void *a, const void *b)
{
    return (int)(*(const lw_object *const *)a)->id - (int)(*(const lw_object *const *)b)->id;
}

static const lw_objects *unite(lw_arena *arena, const lw_objects *a, const lw_objects *b)
{
    if (a == b || a->count == 0 || b->count == 0)
        return a->count == 0 ? b : a;
    lw_objects *both = LW_NEW(arena, lw_objects);
    LW_EACH(object, *a)
        LW_PUSH(arena, *both, *object);
    LW_EACH(object, *b)
        if (!bsearch(object, a->items, a->count, sizeof(const lw_object *), by_id))
            LW_PUSH(arena, *both, *object);
    qsort(both->items, both->count, sizeof(const lw_object *), by_id);
    return both;
}

static lw_memory *new_memory(lw_nest *nest, const lw_atom *base)
{
    static const lw_objects none;
    lw_memory *memory = LW_NEW(nest->arena, lw_memory);
    memory->base = base;
    memory->array.objects = &none;
    LW_PUSH(nest->arena, nest->memories, memory);
    return memory;
}

static lw_memory *memory_of(const lw_nest *nest, const lw_atom *pointer)
{
    return g_hash_table_lookup(nest->memory_of, pointer);
}

/* The spacing of the slots from which any pointer is loaded out of this table; 0 if all are fixed. */
static int64_t slot_stride(const lw_nest *nest, const atoms *all, const lw_memory *table)
{
    int64_t stride = 0;
    LW_EACH(pointer, *all)
        if (table_base(*pointer) && memory_of(nest, table_base(*pointer)) == table)
            stride = lw_gcd(stride, lw_term_content(lw_slot_of(*pointer)));
    return stride;
}

static lw_memory *memory_in_table(lw_nest *nest, const atoms *all, const lw_atom *pointer)
{
    lw_memory *table = memory_of(nest, table_base(pointer));
    int64_t stride = slot_stride(nest, all, table), offset = lw_slot_of(pointer)->constant;
    if (stride > 0)
        offset = (offset % stride + stride) % stride;
    LW_EACH(known, nest->memories)
        if ((*known)->table == table && (*known)->array.slot_offset == offset) {
            (*known)->has_rows = true;
            return *known;
        }
    lw_memory *memory = new_memory(nest, pointer);
    memory->table = table;
    memory->has_rows = pointer->depth > 0;
    memory->array.table = &table->array;
    memory->array.root = table->array.root;
    memory->array.slot_offset = offset;
    memory->array.slot_stride = stride;
    return memory;
}

/* An expression with the pointer's value, good enough to ask what it points to; or null. The entry expression
 * is the sharper one, because a called function's parameters stand for those of all its calls. */
static const lw_expr *spelling(const lw_nest *nest, const lw_atom *pointer)
{
    if (pointer->kind == LW_ATOM_ADDRESS)
        return NULL;
    const lw_expr *value = lw_entry_value(nest->arena, pointer->term, pointer->type, NULL);
    return lw_lasting_expr(nest->facts,
                           value || !pointer->source ? value : lw_make_load(nest->arena, pointer->source));
}

static void place_pointer(lw_nest *nest, const atoms *all, const lw_atom *pointer)
{
    lw_program_facts *whole = nest->facts->whole;
    lw_memory *memory = table_base(pointer) ? memory_in_table(nest, all, pointer) : new_memory(nest, pointer);
    lw_array *array = &memory->array;
    g_hash_table_insert(nest->memory_of, (void *)pointer, memory);
    if (!table_base(pointer))
        array->root = pointer->key;
    array->is_storage = pointer->kind == LW_ATOM_ADDRESS;
    const lw_expr *value = spelling(nest, pointer);
    if (value) {
        array->objects = unite(nest->arena, array->objects, lw_points_to(whole, value));
        array->may_point_before |= lw_may_point_before(whole, value);
        memory->may_point_far_before |= lw_may_point_far_before(whole, value);
    }
}

static void describe(lw_nest *nest, lw_memory *memory)
{
    lw_array *array = &memory->array;
    const lw_atom *base = memory->base;
    array->type = base->type;
    if (array->is_storage) {
        const lw_type *type = array->root->type;
        array->type = lw_pointer_to(nest->arena, type->kind == LW_TYPE_ARRAY ? type->target : type);
    }
    if (!memory->has_rows && !memory->is_private)
        array->base = lw_entry_value(nest->arena, base->term, array->type, NULL);
    if (!memory->table)
        array->name = array->root->name;
    else if (array->base)
        array->name = lw_expr_text(nest->arena, array->base);
    else if (base->source && base->source->kind == LW_EXPR_MEMBER)
        array->name = lw_format(nest->arena, "%s[].%s", memory->table->array.name, base->source->field->name);
    else
        array->name = lw_format(nest->arena, "%s[]", memory->table->array.name);
}

static void attach(lw_nest *nest, lw_touch *touch)
{
    lw_memory *memory = touch->base ? memory_of(nest, touch->base) : new_memory(nest, NULL);
    lw_array *array = &memory->array;
    touch->memory = memory;
    LW_PUSH(nest->arena, memory->touches, touch);
    memory->is_private = touch->is_private;
    array->is_written |= touch->is_write;
    array->is_read |= !touch->is_write;
    if (!touch->base) {
        array->name = lw_expr_text(nest->arena, touch->place);
        array->type = lw_pointer_to(nest->arena, touch->type);
    }
    if (array->is_storage && !touch->is_private)
        array->objects = lw_objects_at(nest->facts->whole, lw_make_place(nest->arena, array->root));
    else if (!touch->base || (touch->base->kind == LW_ATOM_LOAD && !spelling(nest, touch->base)))
        array->objects = unite(nest->arena, array->objects, touch->objects);
    /* memcpy stores what its argument points to. */
    const lw_type *stored = lw_is_place(touch->place) ? touch->type : touch->place->type->target;
    if (!lw_is_place(touch->place) && touch->is_write)
        stored = lw_skip_casts(touch->place)->type->target;
    array->stores_pointers |= touch->is_write && stored && lw_holds_pointers(stored);
}

void lw_find_memories(lw_nest *nest)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    atoms all = {0};
    nest->memory_of = lw_pointer_map(nest->arena);
    LW_EACH(touch, nest->touches)
        add_pointer(nest, &all, seen, (*touch)->base);
    LW_EACH(pointer, nest->pointers)
        add_pointer(nest, &all, seen, *pointer);
    for (int distance = 0; g_hash_table_size(nest->memory_of) < all.count; distance++)
        LW_EACH(pointer, all)
            if (indirections(*pointer) == distance)
                place_pointer(nest, &all, *pointer);
    LW_EACH(touch, nest->touches)
        attach(nest, *touch);
    LW_EACH(memory, nest->memories)
        if ((*memory)->base)
            describe(nest, *memory);
}

/* The base of a memory in the context's terms: a variable's storage, or what a variable was set to. */
static const lw_term *origin_of(const lw_nest *nest, const lw_memory *memory)
{
    const lw_atom *base = memory->base;
    if (!base || !nest->context || memory->is_private || memory->table)
        return NULL;
    if (base->kind == LW_ATOM_VAR)
        return base->definition;
    return lw_term_of(nest->context->terms,
                      (lw_atom){.kind = LW_ATOM_ADDRESS, .type = base->type, .key = base->key});
}

const lw_term *lw_displacement(const lw_nest *nest, const lw_memory *first, const lw_memory *second)
{
    const lw_term *a = origin_of(nest, first), *b = origin_of(nest, second);
    if (!a || !b || !lw_term_base(a) || lw_term_base(a) != lw_term_base(b))
        return NULL;
    return lw_import_term(nest, lw_term_sub(b, a));
}

const lw_memory *lw_indexed_memory(const lw_nest *nest, const lw_atom *atom)
{
    if (!atom || atom->kind != LW_ATOM_LOAD || atom->type->kind != LW_TYPE_INT)
        return NULL;
    return g_hash_table_lookup(nest->memory_of, lw_term_base(atom->operands[0]));
}

bool lw_is_varying_index(const lw_atom *atom, const void *nest)
{
    return atom->depth > 0 && lw_indexed_memory(nest, atom);
}
