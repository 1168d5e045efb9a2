#include "analyses/memory/turning.h"

#include "analyses/memory/planes.h"
#include "ir/tree.h"

/* Each takes a tile of a block's shared memory. Elements that are nearer than a sector share their fetches.
 */
enum { MOST_LOADS = 4, SECTOR = 32 };

static bool runs_across(const lw_touch *touch, const lw_plane_motion *motion)
{
    const lw_term *step = lw_term_resolve(motion->steps[0]);
    return lw_term_is(motion->steps[1], touch->type->size) && (step->count || ABS(step->constant) >= SECTOR);
}

/* Turning the loads is of no use to a grid whose stores are scattered. */
static bool stores_along_rows(lw_plane_nest *plane)
{
    LW_EACH(touch, plane->nest->touches) {
        lw_plane_motion motion;
        if ((*touch)->is_write && lw_read_plane_motion(plane, *touch, &motion) &&
            runs_across(*touch, &motion))
            return false;
    }
    return true;
}

const lw_turning *lw_find_turning(lw_arena *arena, const lw_loop *root, const lw_loops *axes, size_t rank)
{
    lw_plane_nest plane;
    if (rank != 2 || root->exits.count || root->watches.count ||
        !lw_read_plane_nest(root, axes, rank, &plane) || !stores_along_rows(&plane))
        return NULL;
    lw_turning *turning = LW_NEW(arena, lw_turning);
    const lw_touch *firsts[MOST_LOADS] = {0};
    LW_EACH(each, plane.nest->touches) {
        const lw_touch *touch = *each;
        lw_plane_motion motion;
        if (touch->path || !lw_read_plane_motion(&plane, touch, &motion) || motion.array->is_written ||
            !runs_across(touch, &motion) || !lw_place_has_one_meaning(&plane, touch))
            continue;
        size_t k = 0;
        while (k < MOST_LOADS && firsts[k] &&
               (firsts[k]->base != touch->base || firsts[k]->offset != touch->offset ||
                !lw_same_type(firsts[k]->type, touch->type)))
            k++;
        if (k == MOST_LOADS)
            continue;
        if (k == turning->loads.count) {
            firsts[k] = touch;
            LW_PUSH(arena, turning->loads,
                    (lw_turned_load){motion.array, touch->type, .first = lw_plane_value(&plane, motion.first),
                                     .step = lw_plane_value(&plane, motion.steps[0])});
        }
        LW_PUSH(arena, turning->loads.items[k].places, touch->place);
    }
    return turning->loads.count && lw_finish_plane_nest(&plane, &turning->guards) ? turning : NULL;
}
