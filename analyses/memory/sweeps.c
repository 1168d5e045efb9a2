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
    bool is_nest = stmt->id == body->root->stmt->id || stmt == body->root->children.items[0]->stmt;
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
            s->sweep.column_axis = !lw_term_is(motion.steps[0], touch->type->size);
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

/* Writes a distance in bytes as rows and columns, the fewest rows first. */
static bool split_distance(const search *s, const lw_term *distance, const lw_term *pitch, int most,
                           lw_tap *tap)
{
    int64_t size = s->sweep.type->size;
    for (int k = 0; k <= 2 * most; k++) {
        int down = k % 2 ? -(k + 1) / 2 : k / 2;
        const lw_term *rest = lw_term_sub(distance, lw_term_times(pitch, down));
        if (!rest->count && rest->constant % size == 0 && ABS(rest->constant / size) <= most) {
            *tap = (lw_tap){tap->place, down, (int)(rest->constant / size)};
            return true;
        }
    }
    return false;
}

/* The element that has the same subscripts as the one stored, or failing that the middle one. The guess
 * matters only to whether sweeps are later found to go back and forth. */
static lw_tap centre_of(const search *s, const lw_sweep *sweep, const lw_plane_motion *from)
{
    size_t row_axis = !sweep->column_axis;
    lw_tap centre = {0}, least = {0}, most = {0};
    if (from->steps[row_axis] == s->to.steps[row_axis] &&
        split_distance(s, lw_term_sub(s->to.first, from->first), from->steps[row_axis], LW_FURTHEST_TAP,
                       &centre))
        return centre;
    LW_EACH(tap, sweep->taps) {
        least = (lw_tap){NULL, MIN(least.down, tap->down), MIN(least.across, tap->across)};
        most = (lw_tap){NULL, MAX(most.down, tap->down), MAX(most.across, tap->across)};
    }
    return (lw_tap){NULL, (least.down + most.down) / 2, (least.across + most.across) / 2};
}

/* Takes `memory` for the array that is swept. */
static bool read_taps(search *s, const lw_memory *memory, lw_sweep *sweep)
{
    size_t row_axis = !sweep->column_axis;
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
        if (motion.steps[row_axis] != from.steps[row_axis] ||
            !split_distance(s, lw_term_sub(motion.first, from.first), from.steps[row_axis],
                            2 * LW_FURTHEST_TAP, &tap))
            return false;
        LW_PUSH(s->arena, sweep->taps, tap);
    }
    if (!from.array || lw_term_is(from.steps[row_axis], 0))
        return false;
    lw_tap centre = centre_of(s, sweep, &from);
    LW_EACH(tap, sweep->taps) {
        *tap = (lw_tap){tap->place, tap->down - centre.down, tap->across - centre.across};
        sweep->reach = MAX(sweep->reach, MAX(abs(tap->down), abs(tap->across)));
    }
    const lw_term *first =
        lw_term_plus(lw_term_add(from.first, lw_term_times(from.steps[row_axis], centre.down)),
                     centre.across * sweep->type->size);
    sweep->from = (lw_swept_array){from.array, lw_plane_value(&s->plane, first),
                                   lw_plane_value(&s->plane, from.steps[row_axis])};
    return sweep->reach <= LW_FURTHEST_TAP;
}

const lw_sweep *lw_find_sweep(lw_arena *arena, const lw_loop *root, const lw_loops *axes, size_t rank)
{
    search s = {.arena = arena};
    if (!lw_read_plane_nest(root, axes, rank, &s.plane) || !is_harmless(root) || !read_stores(&s))
        return NULL;
    s.sweep.to = (lw_swept_array){s.to.array, lw_plane_value(&s.plane, s.to.first),
                                  lw_plane_value(&s.plane, s.to.steps[!s.sweep.column_axis])};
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
