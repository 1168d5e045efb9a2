/* Blocks, the values in them, and what is left of those where two ways meet. */
#include "analyses/directives/trace.h"

#include "ir/tree.h"

enum { MOST_CELLS = 48 };

lw_value lw_unknown(lw_tracer *t)
{
    return lw_new_unknown(&t->unknowns, true);
}

lw_block *lw_new_block(lw_tracer *t)
{
    lw_block *block = LW_NEW(t->arena, lw_block);
    *block = (lw_block){.id = ++t->block_count, .is_devices = t->kernel != NULL};
    return block;
}

static bool is_tracked(const lw_type *type)
{
    return lw_is_integer(type) || type->kind == LW_TYPE_POINTER;
}

static void set_initial_value(lw_tracer *t, lw_block *block, const lw_var *var)
{
    block->is_devices = false;
    block->is_outside = !t->from_main;
    if (!is_tracked(var->type) || !var->unit || (!t->from_main && !var->type->is_const))
        return;
    bool is_simple = var->init && var->init->kind != LW_EXPR_INIT;
    LW_PUSH(t->arena, block->initial.cells,
            (lw_cell){0, is_simple   ? lw_peek(t, var->init)
                         : var->init ? lw_unknown(t)
                                     : lw_known(0)});
}

lw_value lw_home_of(lw_tracer *t, const lw_var *var)
{
    lw_block *block = g_hash_table_lookup(t->blocks, var);
    if (!block) {
        block = lw_new_block(t);
        block->var = var;
        block->has_size = var->type->size >= 0;
        block->size = lw_known(var->type->size);
        g_hash_table_insert(t->blocks, (void *)var, block);
        if (!lw_is_automatic(var))
            set_initial_value(t, block, var);
    }
    return (lw_value){.block = block};
}

static const lw_contents *contents_in(lw_state state, const lw_block *block)
{
    const lw_contents *contents = state ? g_hash_table_lookup(state, block) : NULL;
    return contents ? contents : &block->initial;
}

const lw_contents *lw_contents_of(const lw_tracer *t, const lw_block *block)
{
    return contents_in(t->state, block);
}

lw_contents *lw_change(lw_tracer *t, const lw_block *block)
{
    lw_contents *contents = LW_NEW(t->arena, lw_contents);
    *contents = *lw_contents_of(t, block);
    if (t->state)
        g_hash_table_insert(t->state, (void *)block, contents);
    return contents;
}

/* ---- Cells ---- */

static const lw_cell *cell_at(const lw_contents *contents, int64_t offset)
{
    LW_EACH(cell, contents->cells)
        if (cell->offset == offset)
            return cell;
    return NULL;
}

/* A struct's value is the address of a block that holds a copy of it. */
static lw_value load_record(lw_tracer *t, lw_value address, const lw_type *type)
{
    lw_block *copy = lw_new_block(t);
    LW_EACH(cell, lw_contents_of(t, address.block)->cells)
        if (cell->offset >= address.in[0] && cell->offset - address.in[0] < type->size)
            LW_PUSH(t->arena, copy->initial.cells, (lw_cell){cell->offset - address.in[0], cell->value});
    return (lw_value){.block = copy};
}

lw_value lw_load(lw_tracer *t, lw_value address, const lw_type *type)
{
    if (!address.block || !lw_is_known(&address) || (!is_tracked(type) && type->kind != LW_TYPE_RECORD))
        return lw_unknown(t);
    if (type->kind == LW_TYPE_RECORD)
        return load_record(t, address, type);
    const lw_contents *contents = lw_contents_of(t, address.block);
    const lw_cell *cell = cell_at(contents, address.in[0]);
    if (cell)
        return cell->value;
    bool is_given = address.block->is_outside && !contents->is_overwritten;
    lw_value value = lw_new_unknown(&t->unknowns, !is_given);
    if (is_given && type->kind == LW_TYPE_POINTER) {
        lw_block *block = lw_new_block(t);
        *block = (lw_block){.id = block->id, .is_outside = true};
        value = (lw_value){.block = block};
    }
    lw_store(t, address, type, value);
    return value;
}

void lw_store(lw_tracer *t, lw_value address, const lw_type *type, lw_value value)
{
    const lw_contents *old = address.block ? lw_contents_of(t, address.block) : NULL;
    bool is_record = type->kind == LW_TYPE_RECORD;
    if (!old || (!old->cells.count && !is_tracked(type) && !is_record))
        return;
    if (!lw_is_known(&address)) {
        lw_clobber(t, address.block, NULL);
        return;
    }
    int64_t offset = address.in[0];
    lw_contents *new = lw_change(t, address.block);
    new->cells = (__typeof__(new->cells)){LW_NEW_ARRAY(t->arena, lw_cell, old->cells.count + 1), 0,
                                          old->cells.count + 1};
    LW_EACH(cell, old->cells)
        if (cell->offset < offset || cell->offset - offset >= type->size)
            LW_PUSH(t->arena, new->cells, *cell);
    new->is_overwritten |= is_record || new->cells.count >= MOST_CELLS;
    if (is_tracked(type) && new->cells.count < MOST_CELLS)
        LW_PUSH(t->arena, new->cells, (lw_cell){offset, value});
    for (size_t i = 0; is_record && value.block && i < value.block->initial.cells.count; i++) {
        lw_cell cell = value.block->initial.cells.items[i];
        LW_PUSH(t->arena, new->cells, (lw_cell){offset + cell.offset, cell.value});
    }
}

static void clobber_block(lw_tracer *t, const lw_block *block)
{
    const lw_contents *old = lw_contents_of(t, block);
    if (!old->cells.count && (old->is_overwritten || !block->is_outside))
        return;
    lw_contents *new = lw_change(t, block);
    new->cells = (__typeof__(new->cells)){0};
    new->is_overwritten = true;
}

void lw_clobber(lw_tracer *t, const lw_block *block, const lw_objects *objects)
{
    if (block) {
        clobber_block(t, block);
        return;
    }
    bool has_heap = false;
    LW_EACH(object, *objects)
        if ((*object)->var)
            clobber_block(t, lw_home_of(t, (*object)->var).block);
        else
            has_heap = true;
    g_autoptr(GList) blocks = has_heap && t->state ? g_hash_table_get_keys(t->state) : NULL;
    for (GList *each = blocks; each; each = each->next) {
        const lw_block *other = each->data;
        if (other->var ? lw_objects_may_include(objects, lw_object_of_var(t->c->input.whole, other->var))
                       : !other->objects || lw_objects_may_overlap(other->objects, objects))
            clobber_block(t, other);
    }
}

/* ---- States ---- */

lw_state lw_copy_state(lw_state state)
{
    if (!state)
        return NULL;
    lw_state copy = g_hash_table_new(NULL, NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, state);
    for (void *block, *contents; g_hash_table_iter_next(&each, &block, &contents);)
        g_hash_table_insert(copy, block, contents);
    return copy;
}

void lw_free_state(lw_state state)
{
    if (state)
        g_hash_table_unref(state);
}

static bool has_same_hold(const lw_contents *a, const lw_contents *b)
{
    bool is_so = a->mappings.count == b->mappings.count;
    for (size_t i = 0; is_so && i < a->mappings.count; i++) {
        const lw_mapping *first = a->mappings.items[i], *second = b->mappings.items[i];
        is_so = first->directive == second->directive && first->regions == second->regions &&
                first->entries == second->entries && lw_same_value(&first->span.high, &second->span.high);
    }
    return is_so;
}

static lw_stale_pieces join_pieces(lw_arena *arena, const lw_stale_pieces *a, const lw_stale_pieces *b,
                                   int since)
{
    lw_stale_pieces joined = {0};
    for (int turn = 0; turn < 2; turn++)
        LW_EACH(piece, *(turn ? b : a)) {
            lw_stale_piece kept = *piece;
            const lw_stale_piece *twin = NULL;
            LW_EACH(other, *(turn ? a : b))
                twin = lw_same_span(&piece->span, &other->span) ? other : twin;
            kept.is_certain &= twin ? twin->is_certain : piece->written_when >= since;
            kept.is_occasional |= !twin || twin->is_occasional;
            if (!turn || !twin)
                LW_PUSH(arena, joined, kept);
        }
    return joined;
}

/* Where one way allocates and the other leaves a null, later code uses the allocation. */
static bool join_cells(const lw_cell *a, const lw_cell *b, lw_cell *joined)
{
    bool is_null = b && !b->value.block && lw_is_known(&b->value) && !b->value.in[0];
    *joined = *a;
    return b && (lw_same_value(&a->value, &b->value) || (a->value.block && is_null));
}

static lw_contents *join_contents(lw_tracer *t, const lw_contents *a, const lw_contents *b, int since)
{
    lw_contents *joined = LW_NEW(t->arena, lw_contents);
    *joined = (lw_contents){.mappings = a->mappings,
                            .is_lost = a->is_lost || b->is_lost || !has_same_hold(a, b),
                            .pending = lw_join_pending(t->arena, &a->pending, &b->pending),
                            .attached = a->attached | b->attached,
                            .just_left = a->just_left && b->just_left,
                            .is_overwritten = a->is_overwritten || b->is_overwritten};
    LW_EACH(cell, a->cells) {
        const lw_cell *other = cell_at(b, cell->offset);
        lw_cell kept;
        if (other && (join_cells(cell, other, &kept) || join_cells(other, cell, &kept)))
            LW_PUSH(t->arena, joined->cells, kept);
    }
    joined->is_overwritten |= joined->cells.count < MAX(a->cells.count, b->cells.count);
    for (int side = 0; side < 2; side++) {
        joined->stale[side] = join_pieces(t->arena, &a->stale[side], &b->stale[side], since);
        joined->may_hold_more[side] = a->may_hold_more[side] || b->may_hold_more[side];
    }
    return joined;
}

lw_state lw_join_branches(lw_tracer *t, lw_state a, lw_state b, int since)
{
    if (!a || !b)
        return a ? a : b;
    GHashTableIter each;
    g_hash_table_iter_init(&each, b);
    for (void *block; g_hash_table_iter_next(&each, &block, NULL);)
        if (!g_hash_table_contains(a, block))
            g_hash_table_insert(a, block, &((lw_block *)block)->initial);
    g_hash_table_iter_init(&each, a);
    for (void *block, *contents; g_hash_table_iter_next(&each, &block, &contents);)
        if (contents != contents_in(b, block))
            g_hash_table_iter_replace(&each, join_contents(t, contents, contents_in(b, block), since));
    t->steps += (int)g_hash_table_size(a) / 16;
    lw_free_state(b);
    return a;
}

lw_state lw_join_states(lw_tracer *t, lw_state a, lw_state b)
{
    return lw_join_branches(t, a, b, INT_MAX);
}

void lw_doubt_occasional(lw_tracer *t, int moment)
{
    g_autoptr(GList) blocks = t->state ? g_hash_table_get_keys(t->state) : NULL;
    for (GList *each = blocks; each; each = each->next)
        for (int side = 0; side < 2; side++) {
            lw_stale_pieces doubted = {0};
            bool has_changed = false;
            LW_EACH(old, lw_contents_of(t, each->data)->stale[side]) {
                lw_stale_piece piece = *old;
                piece.is_certain &= !piece.is_occasional || piece.written_when >= moment;
                has_changed |= piece.is_certain != old->is_certain;
                LW_PUSH(t->arena, doubted, piece);
            }
            if (has_changed)
                lw_change(t, each->data)->stale[side] = doubted;
        }
}

static gint by_id(gconstpointer a, gconstpointer b)
{
    return (int)((const lw_block *)a)->id - (int)((const lw_block *)b)->id;
}

GList *lw_blocks_in(lw_state state)
{
    return g_list_sort(g_hash_table_get_keys(state), by_id);
}

static void replace_cell(lw_tracer *t, const lw_block *block, int64_t offset, lw_value value)
{
    lw_value address = lw_known(offset);
    address.block = block;
    lw_store(t, address, &lw_type_char, value);
}

void lw_blur_changes(lw_tracer *t, lw_state before)
{
    g_autoptr(GList) blocks = t->state ? lw_blocks_in(t->state) : NULL;
    for (GList *each = blocks; each; each = each->next) {
        const lw_contents *old = contents_in(before, each->data), *now = lw_contents_of(t, each->data);
        for (size_t i = 0; old != now && i < now->cells.count; i++) {
            const lw_cell *cell = &now->cells.items[i], *was = cell_at(old, cell->offset);
            if (!was || lw_same_value(&was->value, &cell->value) || was->value.block != cell->value.block)
                continue;
            lw_value blurred = lw_unknown(t);
            blurred.block = cell->value.block;
            replace_cell(t, each->data, cell->offset, blurred);
        }
    }
}

void lw_select_numbers(lw_tracer *t, const lw_value *test, lw_state if_so)
{
    lw_state otherwise = t->state;
    g_autoptr(GList) blocks = lw_blocks_in(if_so);
    for (GList *each = blocks; each; each = each->next) {
        const lw_contents *yes = contents_in(if_so, each->data), *no = contents_in(otherwise, each->data);
        for (size_t i = 0; yes != no && i < yes->cells.count; i++) {
            const lw_cell *cell = &yes->cells.items[i], *other = cell_at(no, cell->offset);
            if (!other || cell->value.block || other->value.block ||
                lw_same_value(&cell->value, &other->value))
                continue;
            lw_value selected = lw_select_value(&t->unknowns, test, cell->value, other->value);
            t->state = if_so;
            replace_cell(t, each->data, cell->offset, selected);
            t->state = otherwise;
            replace_cell(t, each->data, cell->offset, selected);
        }
    }
}
