/* Peeling: where one iteration writes what all the others use, it runs on its own. The iterations keep their
 * order, so this is always legal. */
#include "advisors/transformations/transformations.h"
#include "ir/tree.h"

/* The one value of the index that every dependence involves, or null. */
static const lw_expr *find_pivot(const lw_draft *draft)
{
    const lw_plain_loop *plain = draft->plain;
    const lw_expr *pivot = NULL;
    LW_EACH(write, plain->references) {
        const lw_scalar *scalar = write->variable ? lw_scalar_of(draft->loop, write->variable) : NULL;
        if (scalar && scalar->role == LW_SCALAR_CARRIED)
            return NULL;
        if (!write->is_write || write->variable || lw_is_local_storage(plain, write))
            continue;
        LW_EACH(other, plain->references) {
            lw_meeting meeting = lw_meeting_of(plain, write, other, NULL);
            int64_t apart = 0;
            if (lw_is_same_iteration(&meeting))
                continue;
            if (!meeting.pivot || (pivot && (!lw_constant_difference(pivot, meeting.pivot, &apart) || apart)))
                return NULL;
            pivot = meeting.pivot;
        }
    }
    return pivot;
}

/* Whether the pivot is the index of a loop around this one that covers the same range. */
static bool is_always_in_range(const lw_draft *draft, const lw_expr *pivot)
{
    const lw_plain_header *own = &draft->plain->header;
    if (pivot->kind != LW_EXPR_LOAD || pivot->operands.items[0]->kind != LW_EXPR_VAR)
        return false;
    for (const lw_loop *loop = draft->loop->parent; loop; loop = loop->parent) {
        const lw_plain_loop *outer = lw_plain_loop_of(draft->arena, draft->plan->whole, loop->stmt);
        if (outer && !outer->header.descends && outer->header.index == pivot->operands.items[0]->var)
            return lw_same_expr(outer->header.first, own->first) &&
                   lw_same_expr(outer->header.bound, own->bound) &&
                   outer->header.includes_bound == own->includes_bound;
    }
    return false;
}

static void emit_part(lw_draft *draft, const char *start, const char *end)
{
    lw_emit_for(draft, &draft->plain->header, start, end);
    lw_emit_statements(draft, draft->plain, 0, draft->plain->statements.count);
    lw_emit(draft, "}");
}

static void emit_peeled(lw_draft *draft, const char *value, const char *test)
{
    const lw_plain_header *header = &draft->plain->header;
    if (test)
        lw_emit(draft, "if (%s) {", test);
    else
        lw_emit(draft, "{");
    lw_emit(draft, "%s%s%s = %s;", header->stmt->init->vars.count ? header->index->type->name : "",
            header->stmt->init->vars.count ? " " : "", header->index->name, value);
    lw_emit_statements(draft, draft->plain, 0, draft->plain->statements.count);
    lw_emit(draft, "}");
}

static void emit_around_pivot(lw_draft *draft, const lw_expr *pivot)
{
    lw_arena *arena = draft->arena;
    const lw_plain_header *header = &draft->plain->header;
    const char *value = lw_operand_of(draft, pivot), *next = lw_format(arena, "%s + 1", value);
    const char *low = lw_operand_of(draft, header->first), *end = lw_end_of(draft, header);
    int64_t apart = 0;
    if (lw_constant_difference(pivot, header->first, &apart) && apart == 0) {
        emit_peeled(draft, value, lw_format(arena, "%s < %s", value, end));
        emit_part(draft, next, NULL);
    } else if (lw_constant_difference(header->bound, pivot, &apart) && apart == !header->includes_bound) {
        emit_part(draft, NULL, value);
        emit_peeled(draft, value, lw_format(arena, "%s < %s", low, end));
    } else if (is_always_in_range(draft, pivot)) {
        emit_part(draft, NULL, value);
        emit_peeled(draft, value, NULL);
        emit_part(draft, next, NULL);
    } else {
        lw_emit(draft, "if (%s <= %s && %s < %s) {", low, value, value, end);
        emit_part(draft, NULL, value);
        emit_peeled(draft, value, NULL);
        emit_part(draft, next, NULL);
        lw_emit(draft, "} else {");
        emit_part(draft, NULL, NULL);
        lw_emit(draft, "}");
    }
}

/* The last form that emit_around_pivot writes keeps the whole loop, which must not be peeled again. */
static bool is_left_over(const lw_stmt *loop)
{
    const lw_stmt *block = loop->parent, *choice = block ? block->parent : NULL;
    return choice && choice->kind == LW_STMT_IF && choice->otherwise == block &&
           choice->body->children.count == 3 && lw_is_loop(choice->body->children.items[0]) &&
           lw_is_loop(choice->body->children.items[2]);
}

bool lw_try_peeling(lw_draft *draft)
{
    const lw_plain_loop *plain = draft->plain;
    const lw_expr *pivot = draft->loop->trips && !plain->header.descends ? find_pivot(draft) : NULL;
    if (!pivot || lw_may_trap(pivot) || !lw_is_signed_as_written(pivot) ||
        !lw_is_signed_as_written(plain->header.first) || is_left_over(draft->loop->stmt))
        return false;
    draft->id = LW_ADVICE_PEELING;
    draft->message = lw_format(draft->arena,
                               "The iteration with %s = %s writes what the others use. With that one run on "
                               "its own, in its turn, the rest are independent.",
                               plain->header.index->name, lw_text_of(draft, pivot));
    lw_emit(draft, "{");
    emit_around_pivot(draft, pivot);
    lw_emit(draft, "}");
    return true;
}
