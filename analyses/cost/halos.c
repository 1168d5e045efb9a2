/* A halo's width in iterations does not depend on the sizes, so the accesses are evaluated at made-up ones.
 */
#include "analyses/cost/halos.h"

#include "analyses/cost/model.h"
#include "analyses/memory/patterns.h"

#include <math.h>

enum { WIDEST_HALO = 16 }; /* an access that lies further from another is to another field */

/* The bytes of the first iteration, and how each axis moves them. */
typedef struct {
    double low, high, steps[LW_HALO_AXES];
} track;
typedef LW_VEC(track) tracks;

typedef struct {
    double before[LW_HALO_AXES], after[LW_HALO_AXES];
    bool is_read;
} field;

typedef struct {
    lw_arena *arena;
    lw_costs *costs;
    const lw_loop *root;
    const lw_loops *cut;
    lw_access_patterns found;
    tracks writes;
} nest;

/* ---- Accesses as numbers ---- */

/* A periodic subscript is straight in the middle. */
static bool add_curve(const nest *n, const lw_move *move, double trips, track *to)
{
    double middle = floor(trips / 2), least = 0, most = 0, next = 0;
    if (!lw_probed_value(n->costs, n->root, move->least, middle, &least) ||
        !lw_probed_value(n->costs, n->root, move->most, middle, &most) ||
        !lw_probed_value(n->costs, n->root, move->least, middle + 1, &next))
        return false;
    to->steps[move->axis] += next - least;
    to->low += least - middle * (next - least);
    to->high += most - middle * (next - least);
    return true;
}

static bool add_move(const nest *n, const lw_move *move, track *to)
{
    double trips = 0, step = 0;
    if (!lw_probed_value(n->costs, n->root, move->trips, 0, &trips))
        return false;
    if (!move->step)
        return add_curve(n, move, trips, to);
    if (!lw_probed_value(n->costs, n->root, move->step, 0, &step))
        return false;
    if (move->axis != LW_NO_AXIS)
        to->steps[move->axis] += step;
    else
        *(step < 0 ? &to->low : &to->high) += step * fmax(trips - 1, 0);
    return true;
}

static bool track_of(const nest *n, const lw_access_pattern *pattern, track *made)
{
    *made = (track){0};
    if (pattern->indices || !lw_probed_value(n->costs, n->root, pattern->low, 0, &made->low) ||
        !lw_probed_value(n->costs, n->root, pattern->high, 0, &made->high))
        return false;
    LW_EACH(move, pattern->moves)
        if (!add_move(n, move, made))
            return false;
    return true;
}

/* The axis with the longest step below `limit`, or -1. */
static int next_axis(const track *of, double limit)
{
    int found = -1;
    for (int axis = 0; axis < LW_HALO_AXES; axis++) {
        double step = fabs(of->steps[axis]);
        if (step > 0 && step < limit && (found < 0 || step > fabs(of->steps[found])))
            found = axis;
    }
    return found;
}

/* ---- One access beside another ---- */

/* Splits a distance in bytes into iterations along each axis, and widens the field by them. Returns the bytes
 * that are left over, with a little for each iteration; or infinity if it is too far. */
static double widen(field *around, const track *along, double distance)
{
    double iterations = 0;
    for (int axis = next_axis(along, INFINITY); axis >= 0;
         axis = next_axis(along, fabs(along->steps[axis]))) {
        double shift = round(distance / along->steps[axis]);
        if (fabs(shift) > WIDEST_HALO)
            return INFINITY;
        distance -= shift * along->steps[axis];
        iterations += fabs(shift);
        around->before[axis] = fmax(around->before[axis], -shift);
        around->after[axis] = fmax(around->after[axis], shift);
    }
    return fabs(distance) + iterations / (LW_HALO_AXES * WIDEST_HALO + 1);
}

static double place_beside(field *around, const track *read, const track *home)
{
    for (int axis = 0; axis < LW_HALO_AXES; axis++)
        if (read->steps[axis] != home->steps[axis])
            return INFINITY;
    around->is_read = true;
    return widen(around, read, read->low - home->low) + widen(around, read, read->high - home->high);
}

/* The place of the nearest, or their count if none is near. */
static size_t nearest_home(const tracks *homes, const track *read)
{
    size_t nearest = homes->count;
    double least = INFINITY;
    for (size_t k = 0; k < homes->count; k++) {
        double distance = place_beside(&(field){0}, read, &homes->items[k]);
        if (distance < least) {
            least = distance;
            nearest = k;
        }
    }
    return nearest;
}

/* As a vector that every row is multiplied by does, or a matrix that is read turned. */
static bool crosses_boxes(const nest *n, const track *read)
{
    for (int axis = 0; axis < LW_HALO_AXES; axis++)
        if (n->cut[axis].count && read->steps[axis] == 0)
            return true;
    return n->writes.count && next_axis(read, INFINITY) != next_axis(n->writes.items, INFINITY);
}

/* ---- One array ---- */

/* A rank is taken to own, of every array, the elements that lie where it writes. */
static lw_halo halo_of(const nest *n, const lw_array *array)
{
    lw_halo halo = {array, LW_READS_UNKNOWN, {0}};
    tracks homes = {0};
    field *fields = lw_alloc(n->arena, (n->writes.count + n->found.patterns.count + 1) * sizeof *fields);
    LW_EACH(write, n->writes)
        LW_PUSH(n->arena, homes, *write);
    LW_EACH(pattern, n->found.patterns) {
        track read;
        if (pattern->array != array || !pattern->is_read)
            continue;
        if (!track_of(n, pattern, &read))
            return (lw_halo){array, LW_READS_UNKNOWN, {0}};
        halo.reading = LW_READS_NEARBY;
        if (next_axis(&read, INFINITY) < 0 && read.high - read.low <= LW_LINE_BYTES)
            continue;
        if (crosses_boxes(n, &read))
            return (lw_halo){array, LW_READS_ALL, {0}};
        size_t home = nearest_home(&homes, &read);
        if (home == homes.count)
            LW_PUSH(n->arena, homes, read);
        place_beside(&fields[home], &read, &homes.items[home]);
    }
    double count = 0;
    for (size_t k = 0; k < homes.count; k++)
        count += fields[k].is_read;
    for (size_t k = 0; count > 0 && k < homes.count; k++)
        for (int axis = 0; axis < LW_HALO_AXES; axis++)
            halo.layers[axis] += (fields[k].before[axis] + fields[k].after[axis]) / count;
    return halo;
}

lw_halos lw_halos_of(lw_arena *arena, lw_costs *costs, const lw_loop *root, const lw_loops cut[LW_HALO_AXES])
{
    nest n = {arena, costs, root, cut, .found = lw_access_patterns_of(arena, root, cut, LW_HALO_AXES)};
    LW_EACH(pattern, n.found.patterns) {
        track write;
        if (pattern->is_written && track_of(&n, pattern, &write))
            LW_PUSH(arena, n.writes, write);
    }
    lw_halos halos = {0};
    LW_EACH(array, root->arrays)
        if ((*array)->is_read && (*array)->role == LW_ARRAY_SHARED)
            LW_PUSH(arena, halos, halo_of(&n, *array));
    return halos;
}
