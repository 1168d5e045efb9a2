/* Which bytes of each array a nest may touch, and whether it surely does. */
#include "analyses/loops/entry.h"
#include "analyses/loops/model.h"

#include "ir/tree.h"

typedef struct {
    const lw_touch *touch;
    const lw_term *low, *high;
} span;
typedef LW_VEC(span) spans;

static bool is_not_counter(const lw_atom *atom, G_GNUC_UNUSED const void *data)
{
    return atom->depth > 0 && atom->kind != LW_ATOM_COUNTER;
}

/* Whether the touch happens at every point of a box of counters, and is linear in each. */
static bool fills_box(const lw_touch *touch)
{
    for (const lw_level *level = touch->level; level; level = level->parent) {
        const lw_term *slope = NULL, *rest = NULL;
        if (!level->is_exact || !lw_is_computable(level->trips) ||
            !lw_term_linear(touch->offset, lw_term_atom(level->counter), &slope, &rest) || slope->depth > 0)
            return false;
    }
    return !touch->path && !touch->before_loop && !lw_term_find(touch->offset, is_not_counter, NULL);
}

/* The condition under which the loops inside the root, around this touch, all make a trip. */
static const lw_term *runs_at_all(const lw_touch *touch)
{
    lw_terms *table = touch->offset->table;
    const lw_term *all = lw_term_constant(table, 1);
    for (const lw_level *level = touch->level; level->parent; level = level->parent)
        all = lw_term_and(lw_term_less(lw_term_constant(table, 0), level->trips), all);
    return all;
}

static bool runs_whenever(const lw_touch *touch, const lw_touch *other)
{
    for (const lw_level *level = touch->level; level->parent; level = level->parent) {
        const lw_level *match = other->level;
        while (match && (!match->is_exact || match->trips != level->trips))
            match = match->parent;
        if (!match && level->trips->least < 1)
            return false;
    }
    return true;
}

/* A sure touch that reaches `end` whenever any touch of the array happens; or null. */
static const lw_touch *sure_to_reach(const spans *all, const lw_term *end, bool is_high)
{
    LW_EACH(candidate, *all) {
        bool fits = (is_high ? candidate->high : candidate->low) == end && fills_box(candidate->touch);
        LW_EACH(other, *all)
            fits = fits && runs_whenever(candidate->touch, other->touch);
        if (fits)
            return candidate->touch;
    }
    return NULL;
}

/* Whether each loop's stride is the whole extent of those with smaller strides. */
static bool is_dense(const lw_touch *touch)
{
    const lw_term *covered = lw_term_constant(touch->offset->table, touch->type->size);
    int moving = 0, matched = 0;
    for (int round = 0; round < touch->level->depth; round++)
        for (const lw_level *level = touch->level; level; level = level->parent) {
            const lw_term *slope = NULL, *rest = NULL;
            lw_term_linear(touch->offset, lw_term_atom(level->counter), &slope, &rest);
            moving += round == 0 && !lw_term_is(slope, 0);
            if (lw_term_resolve(slope) == covered && !lw_term_is(lw_term_resolve(level->trips), 1)) {
                covered = lw_term_mul(covered, lw_term_resolve(level->trips));
                matched++;
            }
        }
    return moving == matched;
}

static bool has_same_levels(const lw_touch *a, const lw_touch *b)
{
    return a->level == b->level && a->offset == b->offset && a->type->size == b->type->size;
}

/* The first touch writes it all, and every read is of the element that this has just written. */
static bool is_overwritten(const lw_memory *memory, const spans *all)
{
    const span *first = &all->items[0];
    if (!first->touch->is_write || !fills_box(first->touch) || !is_dense(first->touch) ||
        first->low != memory->low || first->high != memory->high)
        return false;
    LW_EACH(other, *all) {
        const lw_touch *touch = other->touch;
        bool rereads =
            has_same_levels(touch, first->touch) ||
            (touch->offset == first->touch->offset && touch->type->size == first->touch->type->size &&
             lw_level_contains(first->touch->level, touch->level));
        if ((!touch->is_write && !rereads) || !runs_whenever(first->touch, touch))
            return false;
    }
    return true;
}

static const lw_term *end_of(const span *each, bool is_high)
{
    return is_high ? each->high : each->low;
}

/* Whether `end` is at least as far out as the span's own, whenever its touch happens. */
static bool covers(const lw_term *end, const span *each, bool is_high)
{
    const lw_term *lead = lw_term_sub(end, end_of(each, is_high));
    return lw_term_is_nonnegative(is_high ? lead : lw_term_times(lead, -1), each->touch->level);
}

/* The fewest ends that cover all the spans, chosen greedily, make the shortest expression. */
static const lw_term *outermost(lw_nest *nest, const spans *all, bool is_high)
{
    const lw_term *total = NULL;
    for (spans open = *all; open.count > 0;) {
        const lw_term *end = end_of(&open.items[0], is_high);
        const span *holder = &open.items[0];
        LW_EACH(each, open)
            if (end_of(each, is_high) != end && covers(end_of(each, is_high), holder, is_high)) {
                holder = each;
                end = end_of(each, is_high);
            }
        spans rest = {0};
        LW_EACH(each, open)
            if (!covers(end, each, is_high))
                LW_PUSH(nest->arena, rest, *each);
        open = rest;
        total = !total ? end : is_high ? lw_term_max(total, end) : lw_term_min(total, end);
    }
    return total;
}

static const lw_term *end_of_touch(const lw_touch *touch, bool is_high)
{
    const lw_term *offset = lw_term_plus(touch->offset, is_high ? touch->type->size : 0), *cut = offset;
    for (const lw_path *path = touch->path; path; path = path->older)
        cut = lw_term_within(cut, is_high, path->condition, touch->level);
    return lw_term_bound_as_cut(offset, cut, is_high, touch->level);
}

static bool find_spans(lw_nest *nest, lw_memory *memory, spans *all)
{
    LW_EACH(each, memory->touches) {
        const lw_touch *touch = *each;
        span found = {touch, end_of_touch(touch, false), end_of_touch(touch, true)};
        if (!lw_is_computable(found.low) || !lw_is_computable(found.high))
            return false;
        LW_PUSH(nest->arena, *all, found);
    }
    memory->low = outermost(nest, all, false);
    memory->high = outermost(nest, all, true);
    return lw_is_computable(memory->low) && lw_is_computable(memory->high);
}

bool lw_path_implies(const lw_path *path, const lw_path *other)
{
    while (path && path != other)
        path = path->older;
    return path == other;
}

bool lw_plainly_covers(const lw_touch *write, const lw_touch *read)
{
    return write->order < read->order && lw_path_implies(read->path, write->path) &&
           write->base == read->base && write->offset == read->offset &&
           write->type->size >= read->type->size && lw_level_contains(write->level, read->level);
}

static bool reads_earlier_values(const lw_memory *memory)
{
    LW_EACH(read, memory->touches) {
        bool is_covered = (*read)->is_write;
        for (lw_touch **write = memory->touches.items; !is_covered && write < read; write++)
            is_covered = (*write)->is_write && lw_plainly_covers(*write, *read);
        if (!is_covered)
            return true;
    }
    return false;
}

static void find_footprint(lw_nest *nest, lw_memory *memory)
{
    lw_array *array = &memory->array;
    spans all = {0};
    const lw_term *high = NULL;
    array->may_be_unused = memory->touches.count > 0 && !array->is_storage;
    LW_EACH(touch, memory->touches)
        array->may_be_unused &= (*touch)->path != NULL;
    array->is_updated_in_place = array->is_written && reads_earlier_values(memory);
    if (find_spans(nest, memory, &all)) {
        const lw_touch *lowest = sure_to_reach(&all, memory->low, false);
        array->bounds_are_reached = lowest && sure_to_reach(&all, memory->high, true) && !memory->has_rows;
        array->is_overwritten = array->bounds_are_reached && is_overwritten(memory, &all);
        high = array->bounds_are_reached
                   ? lw_term_select(runs_at_all(lowest), memory->high, memory->low, &lw_type_long)
                   : memory->high;
    } else if (array->is_storage && array->root->type->size >= 0) {
        memory->low = lw_term_constant(nest->terms, 0);
        high = memory->high = lw_term_constant(nest->terms, array->root->type->size);
    }
    if (!lw_is_computable(high)) {
        memory->low = memory->high = NULL;
        array->bounds_are_reached = array->is_overwritten = false;
        return;
    }
    array->low = lw_entry_value(nest->arena, memory->low, &lw_type_long, NULL);
    array->high = lw_entry_value(nest->arena, high, &lw_type_long, NULL);
}

static const int64_t nowhere = INT64_C(1) << 62; /* as an offset */

static const lw_term *at_start(const lw_atom *atom, G_GNUC_UNUSED void *data)
{
    return atom->kind == LW_ATOM_COUNTER ? lw_term_constant(atom->term->table, 0) : NULL;
}

/* The offset of a touch's first access, if all that this takes is a trip of each loop; or null. */
static const lw_term *first_offset(const lw_touch *touch)
{
    if (!touch->level || touch->path || touch->before_loop)
        return NULL;
    for (const lw_level *level = touch->level; level; level = level->parent)
        if (!level->is_exact)
            return NULL;
    const lw_term *offset = lw_term_select(runs_at_all(touch), touch->offset,
                                           lw_term_constant(touch->offset->table, nowhere), &lw_type_long);
    return lw_term_rewrite(offset, at_start, NULL);
}

/* The search ends at a write, which might change the indices that a later touch loads. */
static const lw_expr *sample_of(const lw_nest *nest, const lw_memory *memory)
{
    LW_EACH(touch, memory->touches) {
        if (memory->has_rows || nest->exits.count > 0)
            break;
        const lw_expr *sample = lw_entry_value(nest->arena, first_offset(*touch), &lw_type_long, NULL);
        if (sample)
            return sample;
        if ((*touch)->is_write)
            break;
    }
    return lw_make_long(nest->arena, nowhere);
}

/* Whether it is a plain array of what the atom loads, and the atom loads a whole element. */
static bool is_list_of(const lw_memory *memory, const lw_atom *index)
{
    const lw_term *slot = lw_slot_of(index);
    return !memory->has_rows && !memory->is_private && !memory->array.is_written && memory->array.base &&
           lw_same_type(memory->array.type->target, index->type) &&
           lw_gcd(lw_term_content(slot), slot->constant) % index->type->size == 0;
}

static void find_gather(lw_nest *nest, lw_memory *memory)
{
    const lw_memory *indices = NULL;
    int64_t stride = 0;
    lw_memory rests = {0};
    LW_EACH(touch, memory->touches) {
        const lw_atom *index = lw_term_find((*touch)->offset, lw_is_varying_index, nest);
        const lw_memory *list = lw_indexed_memory(nest, index);
        const lw_term *slope = NULL;
        lw_touch *rest = LW_NEW(nest->arena, lw_touch);
        *rest = **touch;
        if (!list || !is_list_of(list, index) ||
            !lw_term_linear((*touch)->offset, index, &slope, &rest->offset) || slope->count > 0 ||
            slope->constant <= 0 || (indices && (list != indices || slope->constant != stride)))
            return;
        indices = list;
        stride = slope->constant;
        LW_PUSH(nest->arena, rests.touches, rest);
    }
    if (!indices || !find_spans(nest, &rests, &(spans){0}))
        return;
    lw_array *array = &memory->array;
    array->gather.low = lw_entry_value(nest->arena, rests.low, &lw_type_long, NULL);
    array->gather.high = lw_entry_value(nest->arena, rests.high, &lw_type_long, NULL);
    array->gather.stride = stride;
    array->gather.indices = array->gather.low && array->gather.high ? &indices->array : NULL;
}

void lw_find_footprints(lw_nest *nest)
{
    LW_EACH(memory, nest->memories)
        if ((*memory)->base && !(*memory)->is_private) {
            find_footprint(nest, *memory);
            if (!(*memory)->array.bounds_are_reached && !(*memory)->has_rows)
                find_gather(nest, *memory);
            if ((*memory)->may_point_far_before && !(*memory)->array.bounds_are_reached)
                (*memory)->array.sample = sample_of(nest, *memory);
        }
}
