#include "analyses/memory/patterns.h"

#include "analyses/loops/entry.h"
#include "analyses/loops/publish.h"
#include "analyses/memory/bins.h"
#include "ir/tree.h"

typedef struct {
    lw_arena *arena;
    const lw_loop *root;
    const lw_nest *nest;
    const lw_loops *axes;
    size_t rank;
    lw_access_patterns found;
} reader;

static int axis_of(const reader *r, const lw_level *level)
{
    for (size_t axis = 0; axis < r->rank; axis++)
        LW_EACH(loop, r->axes[axis])
            if (lw_level_of(r->nest, (*loop)->stmt) == level)
                return (int)axis;
    return LW_NO_AXIS;
}

static const lw_expr *entry(const reader *r, const lw_term *term)
{
    return lw_lasting_expr(r->nest->facts, lw_entry_value(r->arena, term, &lw_type_long, NULL));
}

static const lw_array *array_behind(const reader *r, const lw_atom *load)
{
    const lw_memory *memory = g_hash_table_lookup(r->nest->memory_of, lw_term_base(load->operands[0]));
    return memory && !memory->has_rows ? lw_lasting_array(r->nest, r->root, memory) : NULL;
}

/* ---- Moves that are not even ---- */

static bool is_foreign(const lw_atom *atom, const void *level)
{
    return atom->kind == LW_ATOM_UNKNOWN || (atom->kind == LW_ATOM_COUNTER && atom->key != level);
}

static bool is_moving_load(const lw_atom *atom, G_GNUC_UNUSED const void *data)
{
    return atom->kind == LW_ATOM_LOAD && atom->depth > 0;
}

/* The monomials that this level alone moves. */
static const lw_term *own_part(const lw_term *term, const lw_level *level)
{
    const lw_term *part = lw_term_constant(term->table, 0);
    LW_EACH(monomial, *term) {
        const lw_term *factors = lw_term_factors(term, monomial);
        if (factors->depth > 0 && !lw_term_find(factors, is_foreign, level))
            part = lw_term_add(part, lw_term_times(factors, monomial->coefficient));
    }
    return part;
}

static bool note_source(const lw_atom *atom, const void *data)
{
    reader *r = (reader *)data;
    const lw_array *array = is_moving_load(atom, NULL) ? array_behind(r, atom) : NULL;
    LW_EACH(known, r->found.sources)
        if (*known == array)
            return false;
    if (array)
        LW_PUSH(r->arena, r->found.sources, array);
    return is_moving_load(atom, NULL) && !array;
}

/* The launcher makes the curve's loads for every iteration, so the loop must surely make them too. */
static const lw_expr *curve_of(reader *r, const lw_touch *touch, const lw_term *term, const lw_level *level)
{
    if (!term || (touch->path && lw_term_find(term, is_moving_load, NULL)) ||
        lw_term_find(term, note_source, r))
        return NULL;
    term = lw_term_substitute(term, level->counter, r->nest->root->counter);
    return lw_lasting_expr(r->nest->facts, lw_entry_value(r->arena, term, &lw_type_long, r->root->counter));
}

/* ---- One touch ---- */

/* Takes what the level does out of `*rest`. The root's also takes in, by its bounds, all that is left. */
static void take_move(reader *r, const lw_touch *touch, const lw_level *level, const lw_term **rest,
                      lw_access_pattern *pattern)
{
    const lw_term *step = NULL, *others = NULL, *own = own_part(*rest, level);
    lw_move move = {.axis = axis_of(r, level), .trips = entry(r, level->trips)};
    if (!move.trips || pattern->moves.count == LW_MOST_MOVES)
        return;
    bool is_last = !level->parent && move.axis != LW_NO_AXIS && lw_term_sub(*rest, own)->depth > 0;
    if (is_last) {
        own = *rest;
        move.least = curve_of(r, touch, lw_term_bound(own, false, 1, touch->level), level);
        move.most = curve_of(r, touch, lw_term_bound(own, true, 1, touch->level), level);
    } else if (lw_term_linear(own, lw_term_atom(level->counter), &step, &others) && others->count == 0) {
        move.step = step->count || step->constant ? entry(r, step) : NULL;
    } else if (move.axis != LW_NO_AXIS) {
        move.least = move.most = curve_of(r, touch, own, level);
    }
    if (!move.step && !(move.least && move.most))
        return;
    LW_PUSH(r->arena, pattern->moves, move);
    *rest = lw_term_sub(*rest, own);
}

static bool set_ends(const reader *r, const lw_touch *touch, const lw_term *rest, lw_access_pattern *pattern)
{
    pattern->low = entry(r, lw_term_bound(rest, false, 0, touch->level));
    pattern->high = entry(r, lw_term_bound(lw_term_plus(rest, touch->type->size), true, 0, touch->level));
    return pattern->low && pattern->high;
}

static bool read_moves(reader *r, const lw_touch *touch, lw_access_pattern *pattern)
{
    const lw_term *rest = touch->offset;
    for (const lw_level *level = touch->level; level; level = level->parent)
        take_move(r, touch, level, &rest, pattern);
    return !rest->from_data && set_ends(r, touch, rest, pattern);
}

static bool is_plain_list(const lw_array *array, const lw_type *type)
{
    const lw_type *element = array ? array->type->target : NULL;
    while (element && element->kind == LW_TYPE_ARRAY)
        element = element->target;
    return element && !array->is_written && type->kind == LW_TYPE_INT && lw_same_type(element, type);
}

/* As in x[column[k]]. The indices' own subscripts must not come from a list too. */
static bool read_indices(const reader *r, const lw_touch *touch, lw_access_pattern *pattern)
{
    LW_EACH(monomial, *touch->offset) {
        const lw_term *index = lw_term_factors(touch->offset, monomial);
        const lw_atom *load = lw_term_as(index, LW_ATOM_LOAD);
        if (!load || !load->depth || !is_plain_list(array_behind(r, load), load->type))
            continue;
        pattern->moves.count = 0;
        pattern->indices = array_behind(r, load);
        pattern->scale = monomial->coefficient;
        const lw_term *rest = lw_term_sub(touch->offset, lw_term_times(index, pattern->scale));
        return !rest->from_data && set_ends(r, touch, rest, pattern);
    }
    return false;
}

/* ---- One array ---- */

static bool is_alike(const lw_touch *a, const lw_touch *b)
{
    return a->offset == b->offset && a->level == b->level && a->type->size == b->type->size;
}

static bool read_array(reader *r, const lw_memory *memory, const lw_array *array)
{
    lw_touches seen = {0};
    size_t first = r->found.patterns.count;
    LW_EACH(each, memory->touches) {
        const lw_touch *touch = *each;
        size_t place = 0;
        if (touch->is_cell)
            continue;
        while (place < seen.count && !is_alike(seen.items[place], touch))
            place++;
        if (place == seen.count) {
            lw_access_pattern pattern = {.array = array};
            if (memory->has_rows || touch->type->size <= 0 ||
                !(read_moves(r, touch, &pattern) || read_indices(r, touch, &pattern)))
                return false;
            LW_PUSH(r->arena, seen, *each);
            LW_PUSH(r->arena, r->found.patterns, pattern);
        }
        lw_access_pattern *pattern = &r->found.patterns.items[first + place];
        *(touch->is_write ? &pattern->is_written : &pattern->is_read) = true;
        if (pattern->is_written && pattern->indices && !lw_is_only_added_to(r->root, array))
            return false;
    }
    return true;
}

/* An array that is read through a list of indices cannot serve as one, since lists are followed last. */
static bool serves_as_list_too(const reader *r, const lw_array *array)
{
    bool is_list = false, is_indexed = false;
    LW_EACH(pattern, r->found.patterns) {
        is_list |= pattern->indices == array;
        is_indexed |= pattern->indices && pattern->array == array;
    }
    return is_list && is_indexed;
}

static void drop_patterns(reader *r, const lw_array *array)
{
    size_t kept = 0;
    LW_EACH(pattern, r->found.patterns)
        if (pattern->array != array)
            r->found.patterns.items[kept++] = *pattern;
    r->found.patterns.count = kept;
    if (array->is_written && array->role != LW_ARRAY_SCRATCH)
        r->found.lost = array;
}

lw_access_patterns lw_access_patterns_of(lw_arena *arena, const lw_loop *root, const lw_loops *axes,
                                         size_t rank)
{
    reader r = {arena, root, lw_nest_of(root), axes, .rank = rank};
    LW_EACH(memory, r.nest->memories) {
        const lw_array *array = (*memory)->is_private ? NULL : lw_lasting_array(r.nest, root, *memory);
        if (array && (array->role == LW_ARRAY_SCRATCH || !read_array(&r, *memory, array)))
            drop_patterns(&r, array);
    }
    LW_EACH(array, root->arrays)
        if (serves_as_list_too(&r, *array))
            drop_patterns(&r, *array);
    return r.found;
}
