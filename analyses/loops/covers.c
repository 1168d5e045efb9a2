/* Which bytes of a small work array are sure to be set when a read comes. A large body fills its temporaries
 * with hundreds of constant subscripts and short loops, which is easy to follow but too much for the solver.
 */
#include "analyses/loops/covers.h"

#include <string.h>

enum { MOST_BYTES = 4096, MOST_ELEMENTS = 1024 }; /* of the array, and of one write */

typedef struct {
    const lw_touch *touch;
    const lw_level *outermost; /* of the loops that move it; null if none does */
    LW_VEC(int64_t) offsets;
} filling;

struct lw_covers {
    LW_VEC(filling) fillings;
};

static bool is_number(const lw_term *term, int64_t *value)
{
    term = term ? lw_term_resolve(term) : NULL;
    *value = term ? term->constant : 0;
    return term && term->count == 0 && ABS(*value) <= MOST_BYTES;
}

static bool has_fixed_trips(const lw_level *level, int64_t *trips)
{
    return level->is_exact && is_number(level->trips, trips) && *trips > 0;
}

static bool list_offsets(lw_arena *arena, filling *write)
{
    const lw_term *rest = lw_term_resolve(write->touch->offset), *slope = NULL;
    int64_t step = 0, trips = 0;
    LW_PUSH(arena, write->offsets, 0);
    for (const lw_level *level = write->touch->level; level->parent; level = level->parent) {
        if (!lw_term_linear(rest, lw_term_atom(level->counter), &slope, &rest) || !is_number(slope, &step))
            return false;
        if (step == 0)
            continue;
        int64_t count = (int64_t)write->offsets.count;
        if (!has_fixed_trips(level, &trips) || count * trips > MOST_ELEMENTS)
            return false;
        for (int64_t i = 0; i < count * (trips - 1); i++) {
            int64_t next = write->offsets.items[i] + step;
            LW_PUSH(arena, write->offsets, next);
        }
        write->outermost = level;
    }
    int64_t start = 0;
    if (!is_number(rest, &start))
        return false;
    LW_EACH(offset, write->offsets)
        *offset += start;
    return true;
}

const lw_covers *lw_list_covers(lw_arena *arena, const lw_touches *touches)
{
    lw_covers *covers = LW_NEW(arena, lw_covers);
    LW_EACH(touch, *touches) {
        filling write = {.touch = *touch};
        if ((*touch)->is_write && (*touch)->type->size > 0 && list_offsets(arena, &write))
            LW_PUSH(arena, covers->fillings, write);
    }
    return covers;
}

static bool is_done_before(const filling *write, const lw_touch *read)
{
    const lw_touch *touch = write->touch;
    if (touch->order >= read->order || touch->base != read->base ||
        !lw_path_implies(read->path, touch->path) ||
        (write->outermost && lw_level_contains(write->outermost, read->level)))
        return false;
    int64_t trips = 0;
    for (const lw_level *level = touch->level; !lw_level_contains(level, read->level); level = level->parent)
        if (!has_fixed_trips(level, &trips))
            return false;
    return true;
}

/* However its subscript is found, a read of a variable lies within it. */
static bool find_reach(const lw_touch *read, int64_t *low, int64_t *high)
{
    const lw_array *array = &read->memory->array;
    if (is_number(lw_term_bound(read->offset, false, 0, read->level), low) &&
        is_number(lw_term_bound(lw_term_plus(read->offset, read->type->size), true, 0, read->level), high))
        return *low >= 0;
    *low = 0;
    *high = array->is_storage ? array->root->type->size : 0;
    return *high <= MOST_BYTES;
}

bool lw_is_surely_covered(const lw_covers *covers, const lw_touch *read)
{
    int64_t low = 0, high = 0;
    if (covers->fillings.count == 0 || read->type->size <= 0 || !find_reach(read, &low, &high) || low >= high)
        return false;
    bool is_set[MOST_BYTES] = {0};
    LW_EACH(write, covers->fillings)
        if (is_done_before(write, read))
            LW_EACH(offset, write->offsets)
                for (int64_t byte = MAX(*offset, low); byte < MIN(*offset + write->touch->type->size, high);
                     byte++)
                    is_set[byte] = true;
    return !memchr(is_set + low, false, (size_t)(high - low));
}
