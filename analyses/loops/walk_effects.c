/* Side effects that need not keep a loop serial: messages, exits and random draws that a test before the loop
 * can rule out, and memory that an iteration allocates for itself. */
#include "analyses/loops/entry.h"
#include "analyses/loops/problem.h"
#include "analyses/loops/reasons.h"
#include "analyses/loops/walk.h"
#include "ir/tree.h"

#include <string.h>

/* ---- Messages and exits ---- */

bool lw_may_be_ruled_out(const lw_effects *effects)
{
    for (lw_effect effect = 0; effect < LW_EFFECT_COUNT; effect++)
        if (effects->causes[effect].what && effect != LW_EFFECT_IO && effect != LW_EFFECT_EXIT &&
            effect != LW_EFFECT_HIDDEN_STATE && effect != LW_EFFECT_SETS_ERRNO &&
            effect != LW_EFFECT_READS_ERRNO)
            return false;
    return effects->causes[LW_EFFECT_IO].what || effects->causes[LW_EFFECT_EXIT].what ||
           effects->causes[LW_EFFECT_HIDDEN_STATE].what;
}

/* The conjuncts that can be evaluated before the loop. */
static const lw_term *fixed_part(const lw_term *condition)
{
    const lw_atom *both = lw_term_as(condition, LW_ATOM_AND);
    if (both)
        return lw_term_and(fixed_part(both->operands[0]), fixed_part(both->operands[1]));
    return condition->depth == 0 && lw_is_computable(condition) ? condition
                                                                : lw_term_constant(condition->table, 1);
}

static bool follows_from(const lw_walker *w, const lw_path *path, const lw_term *condition)
{
    return lw_is_certain(w->facts->solver, w->nest->context, w->level, path, condition);
}

/* The innermost fixed condition on the way here that may fail, given the guards so far; or null. */
static const lw_term *find_switch(const lw_walker *w)
{
    for (const lw_path *path = w->state.path; path; path = path->older) {
        const lw_term *fixed = fixed_part(path->condition);
        if (!follows_from(w, w->ruled_out, fixed))
            return fixed;
    }
    return NULL;
}

static bool stops_from(const lw_stmt *block, size_t first, int calls_left);

static bool never_returns(const lw_expr *expr, int calls_left)
{
    const lw_function *function = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    return function && (function->is_noreturn ||
                        (function->body && calls_left > 0 && stops_from(function->body, 0, calls_left - 1)));
}

/* Whether a block's statements, from one of them on, go straight to a call that never returns. */
static bool stops_from(const lw_stmt *block, size_t first, int calls_left)
{
    for (size_t i = first; i < block->children.count; i++) {
        const lw_stmt *stmt = block->children.items[i];
        if (stmt->kind == LW_STMT_EXPR && never_returns(stmt->expr, calls_left))
            return true;
        if (stmt->kind != LW_STMT_EXPR && stmt->kind != LW_STMT_DECLARE && stmt->kind != LW_STMT_EMPTY)
            return false;
    }
    return false;
}

static bool leads_to_exit(const lw_walker *w, const lw_expr *call)
{
    enum { MOST_CALLS = 3 };
    const lw_stmt *stmt = w->innermost, *block = stmt->parent;
    if (never_returns(call, MOST_CALLS))
        return true;
    for (size_t i = 0; block && stmt->kind == LW_STMT_EXPR && i < block->children.count; i++)
        if (block->children.items[i] == stmt)
            return stops_from(block, i, MOST_CALLS);
    return false;
}

static void need_no_exit(lw_walker *w, const lw_expr *call)
{
    lw_range at = call->origin.range;
    g_autofree char *file = g_path_get_basename(at.file->path);
    w->checks++;
    LW_PUSH(w->arena, w->nest->exits, call);
    LW_PUSH(w->arena, w->nest->assumptions,
            (lw_need){.reason = LW_REASON_DATA_CHECK,
                      .kind = LW_GUARD_WATCHED,
                      .text = lw_format(w->arena, "no iteration fails the check at %s:%u", file, at.line),
                      .cause = lw_operand(call, 0)});
}

static void need_unused(lw_walker *w, const lw_expr *call, const lw_term *trigger)
{
    lw_path *known = LW_NEW(w->arena, lw_path);
    *known = (lw_path){.condition = lw_term_not(trigger), .older = w->ruled_out};
    w->ruled_out = known;
    LW_PUSH(w->arena, w->nest->assumptions,
            (lw_need){.reason = LW_REASON_UNUSED_BRANCH,
                      .condition = lw_term_not(trigger),
                      .cause = lw_operand(call, 0)});
}

/* A fixed condition further out than a check of the data may well hold, so the check is the better guard. */
bool lw_rule_out(lw_walker *w, const lw_expr *call, const lw_effects *effects)
{
    const lw_path *path = w->state.path;
    if (!lw_is_modelling(w) || !w->level || !path || w->nest->ordered.id || w->nest->only_measures ||
        !lw_may_be_ruled_out(effects))
        return false;
    if (!follows_from(w, path->older, lw_term_not(path->condition))) {
        bool is_check =
            lw_term_is(fixed_part(path->condition), 1) && call->origin.range.file && leads_to_exit(w, call);
        const lw_term *trigger = is_check ? NULL : find_switch(w);
        if (is_check)
            need_no_exit(w, call);
        else if (trigger)
            need_unused(w, call, trigger);
        else
            return false;
        if (!w->nest->avoided.id)
            w->nest->avoided = lw_ordered_reason(w, effects);
    }
    w->state.reachable = false;
    return true;
}

/* ---- An iteration's own memory ---- */

static const lw_type bytes_type = {
    .kind = LW_TYPE_ARRAY, .size = -1, .align = 16, .length = -1, .target = &lw_type_char};

const lw_var *lw_own_block(const lw_term *pointer)
{
    const lw_atom *base = lw_term_base(pointer);
    const lw_var *var = base && base->kind == LW_ATOM_ADDRESS ? base->key : NULL;
    return var && var->type == &bytes_type ? var : NULL;
}

/* A thread can be given a block for each request, if its size is known before the loop. */
static const lw_term *allocate(lw_walker *w, const lw_expr *call, const lw_term *size)
{
    const lw_var *block = lw_make_var(w->arena, "the allocated block", &bytes_type);
    lw_declare_local(w, block, NULL);
    if (w->recording) {
        const lw_expr *bytes = lw_entry_value(w->arena, lw_term_unwrap(size, 8, -1), &lw_type_long, NULL);
        w->nest->is_unportable |= !bytes;
        w->nest->pools_blocks |= w->calls > 0 || w->level->depth > 1;
        LW_PUSH(w->arena, w->nest->blocks, (lw_block_request){call, bytes});
        LW_PUSH(w->arena, w->unfreed, (lw_allocation){block, w->level, w->state.path});
    }
    return lw_address_of(w, block);
}

static void release(lw_walker *w, const lw_var *block)
{
    if (!w->recording)
        return;
    size_t kept = 0;
    LW_EACH(each, w->unfreed)
        if (each->block != block)
            w->unfreed.items[kept++] = *each;
        else
            w->nest->may_leak |= each->level != w->level || each->path != w->state.path;
    w->unfreed.count = kept;
}

const lw_term *lw_use_heap(lw_walker *w, const lw_expr *call, const char *name,
                           const lw_term *const *arguments)
{
    size_t count = call->operands.count - 1;
    if (!w->level)
        return NULL;
    if (count == 1 && strcmp(name, "malloc") == 0)
        return allocate(w, call, arguments[0]);
    if (count == 2 && strcmp(name, "calloc") == 0)
        return allocate(w, call, lw_term_mul(arguments[0], arguments[1]));
    if (count != 1 || strcmp(name, "free") != 0 || !lw_own_block(arguments[0]))
        return NULL;
    release(w, lw_own_block(arguments[0]));
    return arguments[0];
}

void lw_check_heap(lw_walker *w)
{
    w->nest->is_unportable |=
        w->nest->pools_blocks && (w->nest->may_leak || w->nest->blocks.count > LW_MOST_POOLED_BLOCKS);
    if (w->unfreed.count > 0)
        lw_note_obstacle(w, LW_REASON_ALLOCATES, w->nest->blocks.items[0].call->origin.range,
                         "Each iteration allocates memory that outlives it.");
}
