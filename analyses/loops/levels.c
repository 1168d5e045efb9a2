/* The loops of a nest, as the model has them. */
#include "analyses/loops/model.h"

#include "ir/tree.h"

lw_level *lw_new_level(lw_arena *arena, lw_terms *terms, const lw_level *parent, const lw_stmt *loop)
{
    lw_level *level = LW_NEW(arena, lw_level);
    *level = (lw_level){.stmt = loop, .parent = parent, .depth = parent ? parent->depth + 1 : 1};
    level->counter = lw_term_of(
        terms,
        (lw_atom){.kind = LW_ATOM_COUNTER, .type = &lw_type_long, .key = level, .depth = level->depth});
    return level;
}

const lw_level *lw_byte_level(lw_arena *arena, const lw_level *parent, const lw_term *bytes)
{
    lw_level *level = lw_new_level(arena, bytes->table, parent, NULL);
    level->trips = bytes;
    level->runs = lw_term_less(level->counter, bytes);
    level->is_exact = true;
    return level;
}

const lw_level *lw_level_of(const lw_nest *nest, const lw_stmt *loop)
{
    if (loop == nest->original || loop == nest->stmt)
        return nest->root;
    LW_EACH(level, nest->levels)
        if ((*level)->stmt == loop)
            return *level;
    return NULL;
}

bool lw_level_contains(const lw_level *outer, const lw_level *inner)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}

static bool moves_with_root(const lw_atom *atom, G_GNUC_UNUSED const void *data)
{
    return atom->kind == LW_ATOM_COUNTER ? atom->depth == 1
                                         : atom->kind == LW_ATOM_UNKNOWN && atom->depth > 0;
}

bool lw_moves_with_root(const lw_term *term)
{
    return lw_term_find(term, moves_with_root, NULL);
}
