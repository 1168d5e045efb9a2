#include "analyses/memory/sweeps.h"

#include "analyses/memory/planes.h"
#include "ir/tree.h"

#include <stdlib.h>

typedef struct {
    lw_arena *arena;
    lw_plane_nest plane;
    lw_sweep sweep;
    lw_plane_motion to;
} search;

/* ---- A body that is harmless on junk ---- */

typedef struct {
    const lw_loop *root;
    bool is_harmless;
} inspection;

static bool note_loop(const lw_stmt *stmt, void *data)
{
    inspection *body = data;
    bool is_nest = stmt->id == body->root->stmt->id;
    for (const lw_loop *loop = body->root; loop->children.count; loop = loop->children.items[0])
        is_nest |= stmt == loop->children.items[0]->stmt;
    if (stmt->kind == LW_STMT_GOTO || (lw_is_loop(stmt) && !is_nest && !lw_runs_once(stmt)))
        body->is_harmless = false;
    return true;
}

static bool note_division(const lw_expr *expr, void *data)
{
    bool divides = (expr->kind == LW_EXPR_BINARY || expr->kind == LW_EXPR_ASSIGN) &&
                   (expr->op == LW_OP_DIV || expr->op == LW_OP_MOD);
    if (divides && lw_is_integer(lw_operand(expr, 1)->type) &&
        lw_skip_casts(lw_operand(expr, 1))->kind != LW_EXPR_INT)
        ((inspection *)data)->is_harmless = false;
    return true;
}

static bool is_harmless(const lw_loop *root)
{
    inspection body = {root, !root->updates.count && !root->exits.count && !root->slices.count &&
                                 !root->watches.count && !root->blocks.count && !root->assumption};
    LW_EACH(scalar, root->scalars)
        if ((*scalar)->role != LW_SCALAR_INDUCTION &&
            ((*scalar)->role != LW_SCALAR_PRIVATE || (*scalar)->live_out))
            return false;
    lw_visitor visitor = {note_loop, note_division, &body};
    lw_walk_stmt(root->stmt, &visitor);
    LW_EACH(callee, root->callees)
        lw_walk_stmt((*callee)->body, &visitor);
    return body.is_harmless;
}

static bool follows_data(const lw_touch *touch)
{
    for (const lw_path *path = touch->path; path && !touch->is_private; path = path->older)
        if (path->condition->from_data)
            return true;
    return !touch->base || touch->offset->from_data || touch->base->term->from_data;
}

/* ---- The stores ---- */

static bool cover_all_points(const lw_touch *a, const lw_touch *b)
{
    return !a->path || (b->path && a->path->length == 1 && b->path->length == 1 &&
                        lw_term_not(a->path->condition) == b->path->condition);
}

static bool moves_by_rows(const search *s, const lw_touch *touch, const lw_plane_motion *motion)
{
    return lw_same_type(touch->type, s->sweep.type) &&
           lw_term_is(motion->steps[s->sweep.column_axis], s->sweep.type->size) &&
           lw_place_has_one_meaning(&s->plane, touch);
}

/* A guess, which lets two sweeps with their loops in different orders agree on what a row is. */
static bool seems_longer(const lw_term *a, const lw_term *b)
{
    int degrees[] = {a->count ? a->items[0].degree : 0, b->count ? b->items[0].degree : 0};
    return degrees[0] != degrees[1] ? degrees[0] > degrees[1] : !a->count && a->constant > b->constant;
}

static void name_axes(lw_sweep *sweep, const lw_plane_motion *to)
{
    size_t column = 0;
    while (column + 1 < sweep->rank && !lw_term_is(to->steps[column], sweep->type->size))
        column++;
    sweep->column_axis = column;
    size_t first = column == 0, second = column == 2 ? 1 : 2;
    bool is_reversed = sweep->rank == 3 && seems_longer(to->steps[first], to->steps[second]);
    sweep->row_axis = is_reversed ? second : first;
    sweep->layer_axis = is_reversed ? first : second;
}

static lw_swept_array swept(const search *s, const lw_plane_motion *motion, const lw_term *first)
{
    const lw_sweep *sweep = &s->sweep;
    return (lw_swept_array){motion->array, lw_plane_value(&s->plane, first),
                            lw_plane_value(&s->plane, motion->steps[sweep->row_axis]),
                            sweep->rank == 3 ? lw_plane_value(&s->plane, motion->steps[sweep->layer_axis])
                                             : NULL};
}

static bool read_stores(search *s)
{
    lw_touches stores = {0};
    bool is_filled = false;
    LW_EACH(each, s->plane.nest->touches) {
        lw_touch *touch = *each;
        lw_plane_motion motion;
        if (!touch->is_write || touch->is_private)
            continue;
        if (!lw_read_plane_motion(&s->plane, touch, &motion) || motion.array->is_read)
            return false;
        if (!stores.count) {
            s->to = motion;
            s->sweep.type = touch->type;
            name_axes(&s->sweep, &motion);
        }
        LW_PUSH(s->arena, stores, touch);
        LW_PUSH(s->arena, s->sweep.stores, touch->place);
        if (touch->base != stores.items[0]->base || touch->offset != stores.items[0]->offset ||
            !moves_by_rows(s, touch, &motion))
            return false;
        LW_EACH(other, stores)
            is_filled |= cover_all_points(touch, *other);
    }
    return is_filled;
}

/* ---- The loads ---- */

/* 0, -1, 1, -2, 2 ... */
static int nth_nearest(int nth)
{
    return nth % 2 ? -(nth + 1) / 2 : nth / 2;
}

/* In bytes, for an array that moves so. */
static const lw_term *distance_to(const search *s, const lw_plane_motion *motion, lw_tap tap)
{
    const lw_term *distance = lw_term_plus(lw_term_times(motion->steps[s->sweep.row_axis], tap.down),
                                           tap.across * s->sweep.type->size);
    return tap.deep ? lw_term_add(distance, lw_term_times(motion->steps[s->sweep.layer_axis], tap.deep))
                    : distance;
}

/* Writes the way from an array's first place to another as layers, rows and columns, the fewest layers and
 * rows first. */
static bool find_tap(const search *s, const lw_plane_motion *from, const lw_term *place, int most,
                     lw_tap *tap)
{
    int64_t size = s->sweep.type->size;
    int side = 2 * most + 1;
    for (int k = 0; k < (s->sweep.rank == 3 ? side * side : side); k++) {
        lw_tap found = {tap->place, nth_nearest(k / side), nth_nearest(k % side), 0};
        const lw_term *rest = lw_term_sub(lw_term_sub(place, from->first), distance_to(s, from, found));
        if (!rest->count && rest->constant % size == 0 && ABS(rest->constant / size) <= most) {
            found.across = (int)(rest->constant / size);
            *tap = found;
            return true;
        }
    }
    return false;
}

static bool move_alike(const lw_plane_motion *a, const lw_plane_motion *b)
{
    return a->steps[0] == b->steps[0] && a->steps[1] == b->steps[1] && a->steps[2] == b->steps[2];
}

/* The element that has the same subscripts as the one stored, or failing that the middle one. The guess
 * matters only to whether sweeps are later found to go back and forth. */
static lw_tap centre_of(const search *s, const lw_sweep *sweep, const lw_plane_motion *from)
{
    lw_tap centre = {0}, least = {0}, most = {0};
    if (move_alike(from, &s->to) && find_tap(s, from, s->to.first, LW_FURTHEST_TAP, &centre))
        return centre;
    LW_EACH(tap, sweep->taps) {
        least = (lw_tap){NULL, MIN(least.deep, tap->deep), MIN(least.down, tap->down),
                         MIN(least.across, tap->across)};
        most = (lw_tap){NULL, MAX(most.deep, tap->deep), MAX(most.down, tap->down),
                        MAX(most.across, tap->across)};
    }
    return (lw_tap){NULL, (least.deep + most.deep) / 2, (least.down + most.down) / 2,
                    (least.across + most.across) / 2};
}

/* False if the taps then reach too far. */
static bool centre_taps(lw_sweep *sweep, lw_tap centre)
{
    LW_EACH(tap, sweep->taps) {
        *tap = (lw_tap){tap->place, tap->deep - centre.deep, tap->down - centre.down,
                        tap->across - centre.across};
        sweep->reach = MAX(MAX(sweep->reach, abs(tap->deep)), MAX(abs(tap->down), abs(tap->across)));
        sweep->has_corners |= tap->down && tap->across;
        if (tap->deep && (tap->down || tap->across))
            return false;
    }
    return sweep->reach <= (sweep->rank == 3 ? 1 : LW_FURTHEST_TAP);
}

/* Takes `memory` for the array that is swept. */
static bool read_taps(search *s, const lw_memory *memory, lw_sweep *sweep)
{
    lw_plane_motion from = {0}, motion;
    LW_EACH(each, s->plane.nest->touches) {
        const lw_touch *touch = *each;
        lw_tap tap = {.place = touch->place};
        if (touch->memory != memory) {
            if ((!touch->is_write || touch->is_private) && follows_data(touch))
                return false;
            continue;
        }
        if (touch->is_write || !lw_read_plane_motion(&s->plane, touch, &motion) ||
            !moves_by_rows(s, touch, &motion))
            return false;
        from = from.array ? from : motion;
        if (!move_alike(&motion, &from) || !find_tap(s, &from, motion.first, 2 * LW_FURTHEST_TAP, &tap))
            return false;
        LW_PUSH(s->arena, sweep->taps, tap);
    }
    if (!from.array)
        return false;
    for (size_t axis = 0; axis < sweep->rank; axis++)
        if (lw_term_is(from.steps[axis], 0))
            return false;
    lw_tap centre = centre_of(s, sweep, &from);
    sweep->from = swept(s, &from, lw_term_add(from.first, distance_to(s, &from, centre)));
    return centre_taps(sweep, centre);
}

const lw_sweep *lw_find_sweep(lw_arena *arena, const lw_loop *root, const lw_loops *axes, size_t rank)
{
    search s = {.arena = arena, .sweep.rank = rank};
    if (!lw_read_plane_nest(root, axes, rank, &s.plane) || !is_harmless(root) || !read_stores(&s))
        return NULL;
    s.sweep.to = swept(&s, &s.to, s.to.first);
    /* Coefficients and sources are read too, but at fewer places than the solution. */
    lw_sweep best = {0};
    LW_EACH(memory, s.plane.nest->memories) {
        lw_sweep sweep = s.sweep;
        if (read_taps(&s, *memory, &sweep) && sweep.taps.count > best.taps.count)
            best = sweep;
    }
    if (!best.taps.count || !lw_finish_plane_nest(&s.plane, &best.guards))
        return NULL;
    lw_sweep *found = LW_NEW(arena, lw_sweep);
    *found = best;
    return found;
}
