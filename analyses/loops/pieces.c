/* Splitting a loop's body into pieces, each of which runs for all iterations before the next starts. */
#include "analyses/loops/nests.h"

#include "analyses/loops/judge.h"
#include "analyses/loops/publish.h"
#include "ir/tree.h"

static const lw_stmts *statements_of(const lw_loop *loop)
{
    return loop->stmt->body->kind == LW_STMT_BLOCK ? &loop->stmt->body->children : NULL;
}

static bool comes_before(const lw_loop *root, const lw_touch *touch, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (lw_stmt_contains(statements_of(root)->items[i], touch->stmt))
            return true;
    return false;
}

/* A piece's cells are loaded before all the pieces run, and stored after them all. */
static bool shares_cells(const lw_nest *piece, const lw_nest *other)
{
    LW_EACH(touch, piece->touches)
        LW_EACH(memory, other->memories)
            if ((*touch)->is_cell && (*memory)->touches.count > 0 &&
                (*memory)->array.root == (*touch)->memory->array.root)
                return true;
    return false;
}

/* A piece stands alone if it takes no value from a variable that another piece sets. */
static bool stands_alone(const lw_loop *root, const lw_loop *piece, const lw_loop *other)
{
    if (!piece->trips || !other->trips || lw_nest_of(piece)->uses_foreign_local)
        return false;
    const lw_nest *others = lw_nest_of(other);
    if (shares_cells(lw_nest_of(piece), others))
        return false;
    LW_EACH(each, piece->scalars) {
        const lw_scalar *scalar = *each;
        if (!scalar->var || (root->index && scalar->var == root->index->var))
            continue;
        bool is_shared = false;
        LW_EACH(usage, others->usages)
            is_shared |= (*usage)->var == scalar->var && ((*usage)->exposure != LW_NOT_EXPOSED ||
                                                          (scalar->live_out && (*usage)->writes.count > 0));
        if (is_shared && scalar->writes.count > 0)
            return false;
    }
    return true;
}

typedef struct {
    const lw_stmt *loop;
    bool found;
} jump_search;

static bool find_jump(const lw_stmt *stmt, void *data)
{
    jump_search *search = data;
    search->found |= stmt->kind == LW_STMT_GOTO || stmt->target == search->loop;
    return true;
}

bool lw_has_jump(const lw_stmt *body, const lw_stmt *loop)
{
    jump_search search = {loop, false};
    lw_walk_stmt(body, &(lw_visitor){.stmt = find_jump, .data = &search});
    return search.found;
}

static bool steps_in_header(const lw_loop *root)
{
    const lw_range body = root->stmt->body->origin.range;
    for (size_t i = 0; root->index && i < root->index->writes.count; i++) {
        lw_range write = root->index->writes.items[i]->origin.range;
        if (write.file != body.file || (write.begin >= body.begin && write.begin < body.end))
            return false;
    }
    return root->index != NULL;
}

bool lw_split_is_legal(const lw_loop *root, size_t index, lw_guards *guards)
{
    lw_nest *nest = lw_nest_of(root);
    const lw_stmts *body = statements_of(root);
    if (!body || root->watches.count || index == 0 || index >= body->count ||
        lw_has_jump(root->stmt->body, nest->original) || !steps_in_header(root))
        return false;
    const lw_loop *first = lw_loop_piece(root, 0, index),
                  *second = lw_loop_piece(root, index, body->count - index);
    if (!stands_alone(root, first, second) || !stands_alone(root, second, first))
        return false;
    lw_needs needs = {0};
    lw_relation backwards = {nest->root, nest->root, .only_earlier = true};
    LW_EACH(memory, nest->memories) {
        if ((*memory)->is_private || !(*memory)->array.is_written)
            continue;
        lw_touches touches = lw_distinct_touches(nest, *memory);
        LW_EACH(late, touches)
            LW_EACH(early, touches)
                if (((*late)->is_write || (*early)->is_write) && !comes_before(root, *late, index) &&
                    comes_before(root, *early, index) &&
                    (!(*memory)->base || !lw_are_independent(nest, backwards, *late, *early, &needs)))
                    return false;
    }
    return lw_finish_guards(root, &needs, false, guards);
}

const lw_loop *lw_loop_piece(const lw_loop *root, size_t first, size_t count)
{
    lw_loop_facts *facts = root->recipe->facts;
    LW_EACH(known, root->recipe->pieces)
        if (statements_of(*known)->items == statements_of(root)->items + first &&
            statements_of(*known)->count == count)
            return *known;
    lw_stmt *stmt = LW_NEW(facts->arena, lw_stmt), *body = LW_NEW(facts->arena, lw_stmt);
    *body = *root->stmt->body;
    body->children = (lw_stmts){statements_of(root)->items + first, count, count};
    *stmt = *root->stmt;
    stmt->body = body;
    lw_loop *piece = lw_judge_loop(facts, stmt, root, false);
    piece->id = root->id;
    piece->parent = root->parent;
    LW_EACH(child, root->children)
        LW_EACH(kept, body->children)
            if (lw_stmt_contains(*kept, (*child)->stmt))
                LW_PUSH(facts->arena, piece->children, *child);
    LW_PUSH(facts->arena, root->recipe->pieces, piece);
    return piece;
}
