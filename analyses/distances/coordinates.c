#include "analyses/distances/coordinates.h"

#include "analyses/loops/publish.h"
#include "ir/tree.h"

lw_nest *lw_whole_model_of(const lw_loop *loop)
{
    lw_nest *nest = loop->recipe ? lw_nest_of(loop) : NULL;
    return nest && !nest->ordered.id && !nest->obstacle.id ? nest : NULL;
}

static lw_coordinate coordinate_of(lw_arena *arena, const lw_level *level)
{
    const lw_term *slope = NULL, *start = NULL;
    if (level->index && lw_is_integer(level->index->type) && level->index_value &&
        lw_term_linear(level->index_value, lw_term_atom(level->counter), &slope, &start) &&
        slope->count == 0 && slope->constant != 0)
        return (lw_coordinate){level, level->index->name, level->index_value, slope->constant};
    const char *name = level->index  ? level->index->name
                       : level->stmt ? lw_format(arena, "line%u", level->stmt->origin.range.line)
                                     : "byte";
    return (lw_coordinate){level, lw_format(arena, "%s#", name), level->counter, 1};
}

lw_coordinates lw_coordinates_of(lw_arena *arena, const lw_level *level)
{
    if (!level)
        return (lw_coordinates){0};
    lw_coordinates all = lw_coordinates_of(arena, level->parent);
    lw_coordinate own = coordinate_of(arena, level);
    /* A called function may use its caller's name for an index of its own. */
    LW_EACH(outer, all)
        if (g_str_equal(outer->name, own.name))
            own.name = lw_format(arena, "%s_%d", own.name, level->depth);
    LW_PUSH(arena, all, own);
    return all;
}
