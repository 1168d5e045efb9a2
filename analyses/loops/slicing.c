#include "analyses/loops/slicing.h"

#include "analyses/loops/judge.h"
#include "analyses/loops/publish.h"
#include "ir/tree.h"

enum { MOST_STORES = 4 };

lw_slicing lw_slicing_of(const lw_loop *loop)
{
    return loop->recipe ? loop->recipe->slicing : (lw_slicing){0};
}

bool lw_slicing_skips(lw_slicing slicing, const lw_stmt *stmt)
{
    if (!slicing.store || !slicing.is_alone)
        return slicing.store == stmt;
    return stmt->parent && stmt->parent->kind == LW_STMT_BLOCK &&
           lw_stmt_contains(stmt->parent, slicing.store) && !lw_stmt_contains(stmt, slicing.store);
}

/* ---- Which stores can stand alone ---- */

typedef struct {
    lw_slicing alone;
    GHashTable *set_elsewhere; /* the variables that the skipped statements declare or assign */
    bool is_tied;
} tie_search;

static const lw_var *assigned_by(const lw_expr *expr)
{
    bool assigns = expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP;
    return assigns && lw_operand(expr, 0)->kind == LW_EXPR_VAR ? lw_operand(expr, 0)->var : NULL;
}

static bool note_assignment(const lw_expr *expr, void *data)
{
    if (assigned_by(expr))
        g_hash_table_add(((tie_search *)data)->set_elsewhere, (void *)assigned_by(expr));
    return true;
}

static bool note_declaration(const lw_stmt *stmt, void *data)
{
    tie_search *search = data;
    LW_EACH(var, stmt->vars)
        g_hash_table_add(search->set_elsewhere, (void *)*var);
    bool jumps_out = stmt->target && lw_stmt_contains(stmt->target, search->alone.store);
    search->is_tied |= jumps_out || stmt->kind == LW_STMT_GOTO;
    return true;
}

static bool note_skipped(const lw_stmt *stmt, void *data)
{
    bool is_skipped = lw_slicing_skips(((tie_search *)data)->alone, stmt);
    if (is_skipped)
        lw_walk_stmt(stmt, &(lw_visitor){note_declaration, note_assignment, data});
    return !is_skipped;
}

static bool is_kept(const lw_stmt *stmt, void *data)
{
    return !lw_slicing_skips(((tie_search *)data)->alone, stmt);
}

static bool find_use(const lw_expr *expr, void *data)
{
    tie_search *search = data;
    search->is_tied |= expr->kind == LW_EXPR_VAR && g_hash_table_contains(search->set_elsewhere, expr->var);
    return true;
}

static bool find_assignment(const lw_expr *expr, void *data)
{
    ((tie_search *)data)->is_tied |= assigned_by(expr) || expr->kind == LW_EXPR_STATEMENTS;
    return true;
}

static bool shares_scalars(const lw_loop *root, const lw_stmt *store)
{
    g_autoptr(GHashTable) set_elsewhere = g_hash_table_new(NULL, NULL);
    tie_search search = {{store, true}, set_elsewhere, false};
    lw_walk_stmt(root->stmt, &(lw_visitor){.stmt = note_skipped, .data = &search});
    lw_walk_stmt(root->stmt, &(lw_visitor){is_kept, find_use, &search});
    lw_walk_stmt(store, &(lw_visitor){.expr = find_assignment, .data = &search});
    return search.is_tied;
}

static bool is_among_others(const lw_loop *root, const lw_stmt *store)
{
    const lw_stmt *block = store->parent;
    if (store->kind != LW_STMT_EXPR || block->children.count < 2 || block->parent == root->stmt)
        return false;
    for (const lw_stmt *around = block; around != root->stmt; around = around->parent)
        if (around->kind != LW_STMT_BLOCK && around->kind != LW_STMT_FOR)
            return false;
    return block->parent->kind == LW_STMT_FOR;
}

/* Whether every scalar is set by its name, in the nest's own text. */
static bool has_plain_scalars(const lw_loop *root)
{
    LW_EACH(scalar, root->scalars)
        if (!(*scalar)->var || (*scalar)->var->address_taken)
            return false;
    return !root->callees.count && !root->exits.count && !root->slices.count && !root->watches.count &&
           !root->blocks.count && !root->assumption;
}

lw_stmts lw_separable_stores(lw_arena *arena, const lw_loop *root)
{
    lw_stmts stores = {0};
    if (!has_plain_scalars(root))
        return stores;
    LW_EACH(access, root->accesses) {
        const lw_stmt *stmt = access->stmt;
        bool is_new = !stores.count || stores.items[stores.count - 1] != stmt;
        if (access->is_write && is_new && stmt != root->stmt && is_among_others(root, stmt) &&
            stores.count < MOST_STORES && !shares_scalars(root, stmt))
            LW_PUSH(arena, stores, stmt);
    }
    return stores;
}

/* ---- Which slice may go first ---- */

/* Whether `late` never touches an element before `early` does. */
static bool never_precedes(lw_nest *nest, const lw_touch *late, const lw_touch *early, lw_needs *needs)
{
    const lw_level *common = late->level;
    while (!lw_level_contains(common, early->level))
        common = common->parent;
    if (late->order < early->order &&
        !lw_are_independent(nest, (lw_relation){.shared_depth = common->depth}, late, early, needs))
        return false;
    for (const lw_level *level = common; level; level = level->parent) {
        lw_relation earlier = {level, level, .only_earlier = true, .shared_depth = level->depth - 1};
        if (!lw_are_independent(nest, earlier, late, early, needs))
            return false;
    }
    return true;
}

/* The loops around the store run in both slices, so their headers must read nothing that changes. */
static bool has_steady_headers(const lw_nest *nest, const lw_stmt *store)
{
    LW_EACH(each, nest->touches) {
        const lw_touch *touch = *each;
        const lw_stmt *stmt = touch->stmt;
        bool is_in_header =
            stmt != store && (lw_stmt_contains(stmt, store) ||
                              (stmt->parent->init == stmt && lw_stmt_contains(stmt->parent, store)));
        if ((is_in_header && touch->memory->array.is_written) ||
            ((is_in_header || stmt == store) && touch->memory->is_private))
            return false;
    }
    return true;
}

bool lw_slice_may_go_first(const lw_loop *root, lw_slicing first, lw_guards *guards)
{
    lw_nest *nest = lw_nest_of(root);
    lw_needs needs = {0};
    if (!has_steady_headers(nest, first.store))
        return false;
    LW_EACH(memory, nest->memories) {
        if ((*memory)->is_private || !(*memory)->array.is_written)
            continue;
        lw_touches touches = lw_distinct_touches(nest, *memory);
        LW_EACH(early, touches)
            LW_EACH(late, touches)
                if (((*early)->is_write || (*late)->is_write) &&
                    ((*early)->stmt == first.store) == first.is_alone &&
                    ((*late)->stmt == first.store) != first.is_alone &&
                    (!(*memory)->base || !never_precedes(nest, *late, *early, &needs)))
                    return false;
    }
    return lw_finish_guards(root, &needs, false, guards);
}

/* ---- The slices' facts ---- */

static const lw_loop *sliced(const lw_loop *loop, lw_slicing slicing)
{
    lw_loop_facts *facts = loop->recipe->facts;
    lw_loop *slice = lw_judge_slice(loop, slicing);
    slice->id = loop->id;
    slice->parent = loop->parent;
    LW_EACH(child, loop->children) {
        bool holds_store = lw_stmt_contains((*child)->stmt, slicing.store);
        const lw_loop *kept = holds_store && (*child)->trips ? sliced(*child, slicing) : *child;
        if (holds_store || !slicing.is_alone)
            LW_PUSH(facts->arena, slice->children, kept);
    }
    return slice;
}

/* A cell is loaded before both slices and stored after both, and a work array's values may be thrown away. */
static bool leaves_all_in_memory(const lw_loop *slice)
{
    LW_EACH(array, slice->arrays)
        if ((*array)->role == LW_ARRAY_SCRATCH)
            return false;
    return slice->trips && has_plain_scalars(slice);
}

const lw_loop *lw_slice_of(const lw_loop *root, lw_slicing slicing)
{
    const lw_loop *slice = NULL;
    LW_EACH(known, root->recipe->slices)
        if (lw_slicing_of(*known).store == slicing.store &&
            lw_slicing_of(*known).is_alone == slicing.is_alone)
            slice = *known;
    if (!slice) {
        slice = sliced(root, slicing);
        LW_PUSH(root->recipe->facts->arena, root->recipe->slices, slice);
    }
    return leaves_all_in_memory(slice) ? slice : NULL;
}
