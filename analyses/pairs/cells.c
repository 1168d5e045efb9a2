#include "analyses/pairs/follower.h"

#include "analyses/loops/nests.h"
#include "ir/tree.h"

enum { MOST_PARTS = 40 };

/* ---- Whose a variable is ---- */

static const lw_array *storage_of(const lw_loop *loop, const lw_var *var)
{
    LW_EACH(array, loop->arrays)
        if ((*array)->is_storage && (*array)->root == var)
            return *array;
    return NULL;
}

static bool lives_within(const lw_loop *loop, const lw_var *var)
{
    return lw_is_automatic(var) && (var->function != loop->stmt->function ||
                                    (var->declaration && lw_stmt_contains(loop->stmt, var->declaration)));
}

bool lw_is_nests_own(const lw_follower *follower, const lw_var *var)
{
    const lw_loop *outer = follower->pairs->outer;
    const lw_array *storage = storage_of(outer, var);
    return lives_within(outer, var) || lw_find_scalar(outer, var) ||
           (storage && storage->role == LW_ARRAY_SCRATCH);
}

/* Whether nothing later can tell if an iteration has set the variable. A writer works out the inductions. */
static bool is_passing(const lw_loop *loop, const lw_var *var)
{
    const lw_scalar *scalar = lw_find_scalar(loop, var);
    const lw_array *storage = storage_of(loop, var);
    if (scalar)
        return scalar->role == LW_SCALAR_INDUCTION ||
               (scalar->role == LW_SCALAR_PRIVATE && !scalar->live_out);
    if (storage)
        return storage->role == LW_ARRAY_SCRATCH && !storage->live_out && !storage->is_scratch_by_guard;
    return lives_within(loop, var) && !(var->declaration && var->declaration == loop->stmt->init);
}

/* Liveness does not see that a function sets a variable through a pointer before it reads it, but the loops'
 * own facts do. */
static bool dies_with_inner(const lw_follower *follower, const lw_var *var)
{
    const lw_pairs *pairs = follower->pairs;
    const lw_stmt *outer = pairs->outer->stmt;
    const lw_scalar *scalar = lw_find_scalar(pairs->inner, var), *around = lw_find_scalar(pairs->outer, var);
    if (!var->address_taken || !scalar || scalar->role != LW_SCALAR_PRIVATE ||
        !lw_is_directly_nested(pairs) ||
        (around ? around->role != LW_SCALAR_PRIVATE || around->live_out : !lives_within(pairs->outer, var)))
        return false;
    const lw_object *object = lw_object_of_var(follower->whole, var);
    if (outer->body != pairs->inner->stmt)
        LW_EACH(stmt, outer->body->children)
            if ((*stmt)->id > pairs->inner->stmt->id &&
                lw_objects_may_include(lw_effects_of_stmt(follower->whole, *stmt)->reads, object))
                return false;
    const lw_expr *header[] = {outer->expr, outer->step};
    for (size_t i = 0; i < G_N_ELEMENTS(header); i++)
        if (header[i] &&
            lw_objects_may_include(lw_effects_of_expr(follower->whole, header[i])->reads, object))
            return false;
    return true;
}

/* ---- Places ---- */

const lw_meaning *lw_cell_of(lw_follower *follower, const lw_var *var, int64_t offset)
{
    lw_meaning *cell = LW_NEW(follower->arena, lw_meaning);
    *cell = (lw_meaning){.kind = LW_MEANS_ADDRESS, .var = var, .offset = offset};
    return cell;
}

static const lw_meaning *moved(lw_follower *follower, const lw_meaning *cell, bool is_known, int64_t bytes)
{
    return lw_cell_of(follower, cell->var, is_known && cell->offset >= 0 ? cell->offset + bytes : -1);
}

static const lw_meaning *element_of(lw_follower *follower, const lw_expr *place)
{
    const lw_meaning *operands[] = {lw_follow_expr(follower, lw_operand(place, 0)), NULL};
    int64_t index = 0;
    if (place->kind == LW_EXPR_INDEX)
        operands[1] = lw_follow_expr(follower, lw_operand(place, 1));
    if (operands[0]->var) {
        bool is_known = place->type->size > 0 && (!operands[1] || lw_is_whole_constant(operands[1], &index));
        return moved(follower, operands[0], is_known, index * place->type->size);
    }
    lw_meaning *cell = lw_formula_like(follower->arena, place, operands, place->operands.count);
    if (cell->formula && !operands[1] && operands[0]->formula->kind == LW_EXPR_ADDRESS)
        cell->formula = lw_operand(operands[0]->formula, 0);
    return cell;
}

const lw_meaning *lw_follow_place(lw_follower *follower, const lw_expr *place)
{
    if (place->kind == LW_EXPR_VAR && lw_is_nests_own(follower, place->var))
        return lw_cell_of(follower, place->var, 0);
    if (place->kind == LW_EXPR_VAR && place->var->function && place->var->storage == LW_STORAGE_STATIC)
        return &lw_no_meaning;
    if (place->kind == LW_EXPR_VAR)
        return lw_formula_like(follower->arena, place, NULL, 0);
    if (place->kind == LW_EXPR_DEREF || place->kind == LW_EXPR_INDEX)
        return element_of(follower, place);
    follower->is_lost |= place->kind != LW_EXPR_MEMBER && place->kind != LW_EXPR_STRING;
    if (place->kind != LW_EXPR_MEMBER)
        return &lw_no_meaning;
    const lw_meaning *whole = lw_follow_place(follower, lw_operand(place, 0));
    return whole->var ? moved(follower, whole, !place->field->bit_width, place->field->offset)
                      : lw_formula_like(follower->arena, place, &whole, 1);
}

const lw_meaning *lw_address_of_cell(lw_follower *follower, const lw_expr *expr, const lw_meaning *cell)
{
    return cell->var ? cell : lw_formula_like(follower->arena, expr, &cell, 1);
}

/* ---- Which memory the nest never writes ---- */

/* A called function's `a[0]` does not show which member it is, but the formulas of its stores do. */
static bool is_stored_elsewhere(const lw_follower *follower, const lw_expr *place, const lw_expr *formula)
{
    bool is_known = false;
    for (size_t i = 0; follower->known_stores && i < follower->known_stores->count; i++) {
        const lw_pair_store *store = &follower->known_stores->items[i];
        if (lw_operand(store->write, 0) != place)
            continue;
        if (!store->place || !lw_are_different_members(formula, store->place))
            return false;
        is_known = true;
    }
    return is_known;
}

static bool is_spared(const lw_follower *follower, const lw_array *array, const lw_expr *formula)
{
    const lw_loop *outer = follower->pairs->outer;
    LW_EACH(access, outer->accesses)
        if (access->is_write && access->array == array && !lw_are_different_members(formula, access->place) &&
            !is_stored_elsewhere(follower, access->place, formula))
            return false;
    LW_EACH(cell, outer->scalars)
        if (!(*cell)->var && !lw_are_different_members(formula, (*cell)->place) &&
            lw_objects_may_overlap(array->objects, lw_objects_at(follower->whole, (*cell)->place)))
            return false;
    return array->role != LW_ARRAY_SCRATCH;
}

/* `formula` is the place, or a part of it. The guards keep the loop's other arrays away. */
static bool is_steady(const lw_follower *follower, const lw_expr *place, const lw_expr *formula)
{
    const lw_loop *outer = follower->pairs->outer;
    bool is_known = place->kind == LW_EXPR_VAR && !storage_of(outer, place->var);
    LW_EACH(access, outer->accesses) {
        if (access->place != place && (place->id || !lw_same_expr(access->place, place)))
            continue;
        if (access->array->is_written && !is_spared(follower, access->array, formula))
            return false;
        is_known = true;
    }
    return is_known;
}

/* ---- Loads ---- */

/* Every place that one in a small table of fixed size may be. Empty for any other place that varies. */
static lw_exprs entries_like(lw_arena *arena, const lw_expr *place)
{
    lw_exprs entries = {0};
    if (!lw_indices_in(place)) {
        LW_PUSH(arena, entries, place);
        return entries;
    }
    const lw_expr *decay = place->kind == LW_EXPR_INDEX ? lw_operand(place, 0) : NULL;
    if (!decay || decay->kind != LW_EXPR_DECAY)
        return entries;
    lw_exprs rows = entries_like(arena, lw_operand(decay, 0));
    int64_t length = lw_operand(decay, 0)->type->length;
    /* An array of one element at the end of a struct may be longer than it says. */
    if (length < 2 || length > LW_MOST_CHOICES || (int64_t)rows.count * length > LW_MOST_CHOICES)
        return entries;
    LW_EACH(row, rows)
        for (int64_t k = 0; k < length; k++)
            LW_PUSH(arena, entries,
                    lw_make_expr(arena, LW_EXPR_INDEX, place->type,
                                 lw_make_expr(arena, LW_EXPR_DECAY, decay->type, *row, NULL),
                                 lw_make_long(arena, k)));
    return entries;
}

static const lw_meaning *load_shared_scalar(lw_follower *follower, const lw_expr *place,
                                            const lw_meaning *cell)
{
    if (!cell->formula || !is_steady(follower, place, cell->formula))
        return &lw_no_meaning;
    const lw_type *type = cell->formula->type;
    lw_meaning *value =
        lw_formula_like(follower->arena, lw_make_load(follower->arena, cell->formula), &cell, 1);
    lw_exprs entries = cell->varies && type->kind == LW_TYPE_FLOAT
                           ? entries_like(follower->arena, cell->formula)
                           : (lw_exprs){0};
    LW_EACH(entry, entries)
        LW_PUSH(follower->arena, value->choices, lw_make_load(follower->arena, *entry));
    /* Under a condition, the element need not exist for every particle. */
    if (!value->formula || !follower->path.is_conditional || !cell->varies)
        return value;
    g_hash_table_add(follower->doubtful_loads, (void *)value->formula);
    return type->kind == LW_TYPE_FLOAT ? value : &lw_no_meaning;
}

static void load_parts(lw_follower *follower, const lw_expr *place, const lw_meaning *cell, int64_t offset,
                       lw_slots *parts)
{
    lw_arena *arena = follower->arena;
    const lw_type *type = cell->formula->type;
    if (lw_is_scalar(type)) {
        LW_PUSH(arena, *parts, (lw_slot){NULL, offset, type, load_shared_scalar(follower, place, cell)});
        return;
    }
    bool is_struct = type->kind == LW_TYPE_RECORD && !type->record->is_union;
    int64_t count = is_struct                     ? (int64_t)type->record->fields.count
                    : type->kind == LW_TYPE_ARRAY ? type->length
                                                  : 0;
    for (int64_t k = 0; k < count && k < MOST_PARTS && parts->count < MOST_PARTS; k++) {
        const lw_field *field = is_struct ? &type->record->fields.items[k] : NULL;
        lw_expr *inner =
            field ? lw_make_expr(arena, LW_EXPR_MEMBER, field->type, cell->formula, NULL)
                  : lw_make_expr(arena, LW_EXPR_INDEX, type->target,
                                 lw_make_expr(arena, LW_EXPR_DECAY, lw_pointer_to(arena, type->target),
                                              cell->formula, NULL),
                                 lw_make_long(arena, k));
        inner->field = field;
        lw_meaning part = *cell;
        part.formula = inner;
        if (!field || !field->bit_width)
            load_parts(follower, place, &part, offset + (field ? field->offset : k * type->target->size),
                       parts);
    }
}

static const lw_meaning *load_own(lw_follower *follower, const lw_type *type, const lw_meaning *cell)
{
    lw_meaning *value = LW_NEW(follower->arena, lw_meaning);
    value->kind = lw_is_scalar(type) ? LW_MEANS_NOTHING : LW_MEANS_PARTS;
    LW_EACH(slot, follower->path.slots) {
        int64_t offset = slot->offset - cell->offset;
        if (slot->var != cell->var || cell->offset < 0 || offset < 0 ||
            offset + slot->type->size > type->size)
            continue;
        if (value->kind == LW_MEANS_PARTS)
            LW_PUSH(follower->arena, value->parts, (lw_slot){NULL, offset, slot->type, slot->meaning});
        else if (lw_same_type(slot->type, type) ||
                 (type->kind == LW_TYPE_POINTER && slot->type->kind == type->kind))
            return slot->meaning;
    }
    return value;
}

const lw_meaning *lw_load_cell(lw_follower *follower, const lw_expr *place, const lw_meaning *cell)
{
    if (cell->var)
        return load_own(follower, place->type, cell);
    if (place->kind == LW_EXPR_VAR && place->var->type->is_const &&
        place->var->storage == LW_STORAGE_STATIC && place->var->function && place->var->init)
        return lw_follow_expr(follower, place->var->init);
    if (lw_is_scalar(place->type) || !cell->formula)
        return load_shared_scalar(follower, place, cell);
    lw_meaning *value = LW_NEW(follower->arena, lw_meaning);
    value->kind = LW_MEANS_PARTS;
    load_parts(follower, place, cell, 0, &value->parts);
    return value;
}

/* ---- Stores ---- */

static bool may_be_hit(const lw_slot *slot, const lw_type *type, const lw_meaning *cell)
{
    if (!cell->var)
        return !cell->formula && slot->var->address_taken;
    return slot->var == cell->var &&
           (cell->offset < 0 || type->size < 0 ||
            (slot->offset < cell->offset + type->size && cell->offset < slot->offset + slot->type->size));
}

void lw_set_cell(lw_follower *follower, const lw_type *type, const lw_meaning *cell, const lw_meaning *value)
{
    lw_arena *arena = follower->arena;
    lw_slots slots = {0};
    LW_EACH(slot, follower->path.slots)
        if (!may_be_hit(slot, type, cell))
            LW_PUSH(arena, slots, *slot);
    if (cell->var && cell->offset >= 0) {
        if (lw_is_scalar(type))
            LW_PUSH(arena, slots, (lw_slot){cell->var, cell->offset, type, value});
        LW_EACH(part, value->parts)
            LW_PUSH(arena, slots,
                    (lw_slot){cell->var, cell->offset + part->offset, part->type, part->meaning});
    }
    follower->path.slots = slots;
}

void lw_store_cell(lw_follower *follower, const lw_expr *write, const lw_type *type, const lw_meaning *cell,
                   const lw_meaning *value)
{
    lw_pairs *pairs = follower->pairs;
    lw_set_cell(follower, type, cell, value);
    if (!follower->path.is_reached)
        return;
    if (!cell->var)
        LW_PUSH(follower->arena, pairs->stores, (lw_pair_store){write, cell->formula});
    if (!follower->is_in_pair ||
        (cell->var && (is_passing(pairs->inner, cell->var) || dies_with_inner(follower, cell->var))))
        return;
    if (cell->var)
        LW_PUSH(follower->arena, pairs->local_stores, (lw_local_store){write, cell->var, cell->offset});
    pairs->reach = follower->has_effects
                       ? lw_reach_of_either(follower->arena, &pairs->reach, &follower->path.reach)
                       : follower->path.reach;
    follower->has_effects = true;
}

lw_slots lw_either_slots(lw_arena *arena, const lw_path *a, const lw_path *b)
{
    lw_slots slots = {0};
    LW_EACH(first, a->slots)
        LW_EACH(second, b->slots)
            if (first->var == second->var && first->offset == second->offset &&
                lw_same_type(first->type, second->type))
                LW_PUSH(arena, slots,
                        (lw_slot){
                            first->var, first->offset, first->type,
                            lw_either_meaning(arena, first->meaning, &a->reach, second->meaning, &b->reach)});
    return slots;
}
