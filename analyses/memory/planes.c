#include "analyses/memory/planes.h"

#include "analyses/loops/entry.h"
#include "analyses/loops/judge.h"
#include "analyses/loops/publish.h"
#include "ir/tree.h"

bool lw_read_plane_nest(const lw_loop *root, const lw_loops *axes, size_t rank, lw_plane_nest *plane)
{
    const lw_loop *inner = root;
    size_t depth = 1;
    for (; inner->children.count == 1; inner = inner->children.items[0])
        depth++;
    if (rank < 2 || rank != depth || inner->children.count || lw_slicing_of(root).store)
        return false;
    *plane = (lw_plane_nest){.root = root, .nest = lw_nest_of(root), .rank = rank};
    for (size_t axis = 0; axis < rank; axis++) {
        const lw_loop *loop = axes[axis].items[0];
        const lw_level *level = loop == root ? plane->nest->root : lw_level_of(plane->nest, loop->stmt);
        if (!level || !level->is_exact || !level->trips || !lw_is_computable(level->trips))
            return false;
        plane->levels[axis] = level;
        plane->inner = loop == inner ? level : plane->inner;
    }
    return plane->inner != NULL;
}

typedef struct {
    lw_program_facts *whole;
    bool is_found;
} effect_search;

static bool note_effect(const lw_expr *expr, void *data)
{
    effect_search *search = data;
    const lw_function *callee = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    search->is_found |= expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP ||
                        (expr->kind == LW_EXPR_CALL &&
                         (!callee || lw_effects_of_function(search->whole, callee)->writes->count));
    return true;
}

/* Whether a value may stand in for the place, which is then never evaluated. */
static bool is_plain_number(const lw_plane_nest *plane, const lw_touch *touch)
{
    effect_search search = {plane->nest->facts->whole, false};
    lw_walk_expr(touch->place, &(lw_visitor){.expr = note_effect, .data = &search});
    return (touch->type->kind == LW_TYPE_INT || touch->type->kind == LW_TYPE_FLOAT) && touch->node &&
           !touch->type->is_volatile && !search.is_found &&
           !(touch->place->kind == LW_EXPR_MEMBER && touch->place->field->bit_width);
}

bool lw_read_plane_motion(lw_plane_nest *plane, const lw_touch *touch, lw_plane_motion *motion)
{
    const lw_array *array = touch->base ? lw_lasting_array(plane->nest, plane->root, touch->memory) : NULL;
    if (!array || !array->base || array->role != LW_ARRAY_SHARED || touch->is_private || touch->is_cell ||
        touch->level != plane->inner || !is_plain_number(plane, touch))
        return false;
    lw_touch plain = *touch;
    lw_drop_conversions(plane->nest, &plain, &plane->needs);
    *motion = (lw_plane_motion){.array = array, .first = plain.offset};
    for (size_t axis = 0; axis < plane->rank; axis++)
        if (!lw_term_linear(motion->first, lw_term_atom(plane->levels[axis]->counter), &motion->steps[axis],
                            &motion->first) ||
            !lw_is_computable(motion->steps[axis]))
            return false;
    return lw_is_computable(motion->first);
}

bool lw_place_has_one_meaning(const lw_plane_nest *plane, const lw_touch *touch)
{
    LW_EACH(each, plane->nest->touches) {
        const lw_touch *other = *each;
        if (other->place == touch->place && (other->base != touch->base || other->offset != touch->offset ||
                                             other->is_write != touch->is_write))
            return false;
    }
    return true;
}

const lw_expr *lw_plane_value(const lw_plane_nest *plane, const lw_term *term)
{
    return lw_lasting_expr(plane->nest->facts, lw_entry_value(plane->nest->arena, term, &lw_type_long, NULL));
}

bool lw_finish_plane_nest(lw_plane_nest *plane, lw_guards *guards)
{
    return lw_finish_guards(plane->root, &plane->needs, true, guards);
}
