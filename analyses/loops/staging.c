#include "analyses/loops/staging.h"

#include "analyses/loops/entry.h"
#include "analyses/loops/publish.h"
#include "ir/tree.h"

enum { MOST_CONTESTS = 600 };

lw_stmts lw_body_statements(const lw_loop *loop)
{
    const lw_stmt *stmt = loop->stmt;
    return stmt->body->kind == LW_STMT_BLOCK ? stmt->body->children
                                             : (lw_stmts){(const lw_stmt **)&stmt->body, 1, 1};
}

/* ---- Touches ---- */

/* That a load is pure is proven only within its row, and other rows may be that one. */
bool lw_is_ordered_touch(const lw_touch *touch)
{
    const lw_memory *memory = touch->memory;
    return memory->array.is_written && !memory->is_private && !touch->is_cell && !touch->before_loop &&
           (!touch->is_pure || memory->has_rows);
}

bool lw_has_ordered_touch(const lw_nest *nest, const lw_stmt *stmt)
{
    LW_EACH(touch, nest->touches)
        if (lw_is_ordered_touch(*touch) && lw_stmt_contains(stmt, (*touch)->stmt))
            return true;
    return false;
}

bool lw_list_contests(const lw_staging *staging, lw_contests *contests)
{
    lw_nest *nest = staging->nest;
    LW_EACH(memory, nest->memories) {
        if (!(*memory)->array.is_written || (*memory)->is_private)
            continue;
        if (!(*memory)->base)
            return false;
        lw_touches touches = lw_distinct_touches(nest, *memory);
        LW_EACH(a, touches)
            LW_EACH(b, touches)
                if (((*a)->is_write || (*b)->is_write) && lw_is_ordered_touch(*a) && lw_is_ordered_touch(*b))
                    LW_PUSH(nest->arena, *contests, (lw_contest){*a, *b});
    }
    return contests->count <= MOST_CONTESTS;
}

bool lw_keeps_order(lw_staging *staging, lw_contest contest, size_t depth, const lw_term *first_stage,
                    const lw_term *second_stage)
{
    const lw_level *level = staging->levels[depth];
    lw_relation too_late = {level,
                            level,
                            .only_earlier = true,
                            .shared_depth = level->depth - 1,
                            .first_stage = first_stage,
                            .second_stage = second_stage};
    return lw_are_independent(staging->nest, too_late, contest.first, contest.second, &staging->needs);
}

/* ---- Scalars ---- */

static bool is_plain_reduction(const lw_scalar *scalar)
{
    return scalar->role == LW_SCALAR_REDUCTION && !scalar->key && !scalar->initial;
}

static bool is_reduced_by(const lw_loop *root, const lw_var *var)
{
    LW_EACH(scalar, root->scalars)
        if ((*scalar)->var == var)
            return is_plain_reduction(*scalar);
    return false;
}

static bool root_scalars_fit(const lw_loop *root)
{
    LW_EACH(each, root->scalars) {
        const lw_scalar *scalar = *each;
        if (scalar->role != LW_SCALAR_INDUCTION && !is_plain_reduction(scalar) &&
            (scalar->role != LW_SCALAR_PRIVATE || scalar->live_out))
            return false;
    }
    return true;
}

bool lw_can_enter_anywhere(const lw_staging *staging, const lw_loop *loop)
{
    const lw_level *level = lw_level_of(staging->nest, loop->stmt);
    if (!level || !level->is_exact || !loop->trips)
        return false;
    LW_EACH(each, loop->scalars) {
        const lw_scalar *scalar = *each;
        bool is_own = scalar->role == LW_SCALAR_INDUCTION || scalar->role == LW_SCALAR_PRIVATE;
        bool is_cell = !scalar->var; /* it is judged as memory */
        if (!is_cell && (is_own ? scalar->live_out
                                : !is_plain_reduction(scalar) || !is_reduced_by(staging->root, scalar->var)))
            return false;
    }
    return true;
}

static bool is_within(const lw_staging *staging, const lw_loops *loops, const lw_level *level)
{
    LW_EACH(loop, *loops)
        if (lw_level_contains(lw_level_of(staging->nest, (*loop)->stmt), level))
            return true;
    return false;
}

bool lw_keeps_within(const lw_staging *staging, const lw_loops *loops)
{
    const lw_nest *nest = staging->nest;
    LW_EACH(usage, nest->usages)
        LW_EACH(level, (*usage)->write_levels)
            if (is_reduced_by(staging->root, (*usage)->var) && !is_within(staging, loops, *level))
                return false;
    LW_EACH(each, nest->touches) {
        const lw_touch *touch = *each;
        if (touch->is_cell && !is_within(staging, loops, touch->level))
            return false;
        if (touch->is_write && touch->memory->is_private &&
            !(touch->base && is_within(staging, loops, g_hash_table_lookup(nest->locals, touch->base->key))))
            return false;
    }
    return true;
}

/* ---- The loops ---- */

static bool has_only_shared_arrays(const lw_loop *root)
{
    LW_EACH(array, root->arrays)
        if ((*array)->role != LW_ARRAY_SHARED)
            return false;
    return true;
}

/* The loop of the root's body that holds every ordered touch. */
static const lw_loop *working_child(const lw_staging *staging)
{
    const lw_stmt *body = staging->root->stmt->body;
    LW_EACH(child, staging->root->children)
        if (((*child)->stmt == body || (*child)->stmt->parent == body) &&
            lw_has_ordered_touch(staging->nest, (*child)->stmt))
            return *child;
    return NULL;
}

static bool add_loop(lw_staging *staging, const lw_loop *loop)
{
    const lw_level *level = lw_level_of(staging->nest, loop->stmt);
    if (!level || !level->is_exact || !lw_is_computable(level->trips) ||
        lw_has_jump(loop->stmt->body, loop->stmt))
        return false;
    LW_EACH(touch, staging->nest->touches)
        if (lw_is_ordered_touch(*touch) && (!lw_level_contains(level, (*touch)->level) ||
                                            !lw_stmt_contains(loop->stmt->body, (*touch)->stmt)))
            return false;
    staging->levels[staging->stages.rank] = level;
    staging->stages.loops[staging->stages.rank++].loop = loop;
    return true;
}

bool lw_start_staging(lw_staging *staging, const lw_loop *root, size_t rank)
{
    if (!root->trips || root->assumption || root->updates.count || root->blocks.count || root->exits.count ||
        root->slices.count || root->watches.count || !root_scalars_fit(root) || !has_only_shared_arrays(root))
        return false;
    *staging = (lw_staging){.root = root, .nest = lw_nest_of(root)};
    if (!staging->nest->is_separated || !add_loop(staging, root))
        return false;
    if (rank == 1)
        return true;
    const lw_loop *child = working_child(staging);
    return child && lw_can_enter_anywhere(staging, child) && add_loop(staging, child);
}

/* ---- The answer ---- */

const lw_expr *lw_lasting_long(const lw_staging *staging, const lw_term *term)
{
    const lw_nest *nest = staging->nest;
    return lw_lasting_expr(nest->facts, lw_entry_value(nest->arena, term, &lw_type_long, NULL));
}

const lw_stages *lw_finish_staging(lw_staging *staging)
{
    lw_arena *arena = staging->nest->facts->arena;
    lw_stages stages = staging->stages;
    if (!stages.count || !lw_finish_guards(staging->root, &staging->needs, false, &stages.guards))
        return NULL;
    lw_stages *lasting = LW_NEW(arena, lw_stages);
    *lasting = stages;
    memset(&lasting->row, 0, sizeof lasting->row);
    lasting->row_loops = (lw_loops){0};
    LW_EACH(stretch, stages.row)
        LW_PUSH(arena, lasting->row, *stretch);
    LW_EACH(loop, stages.row_loops)
        LW_PUSH(arena, lasting->row_loops, *loop);
    return lasting;
}
