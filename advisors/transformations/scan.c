/* A prefix sum in blocks: each block sums its own steps, which the blocks can do side by side, and one short
 * loop then sums the blocks. */
#include "advisors/transformations/transformations.h"
#include "ir/tree.h"

enum { BLOCK = 256 };

lw_scan lw_begin_scan(lw_draft *draft, const char *name, const lw_type *type, const char *start)
{
    lw_arena *arena = draft->arena;
    lw_scan scan = {
        .count = lw_fresh_name(draft, name, "count"),
        .steps = lw_fresh_name(draft, name, "steps"),
        .bases = lw_fresh_name(draft, name, "bases"),
        .block = lw_fresh_name(draft, name, "block"),
        .item = lw_fresh_name(draft, name, "item"),
        .sum = lw_fresh_name(draft, name, "sum"),
        .type = type,
    };
    LW_PUSH(arena, scan.arrays,
            (lw_temporary){scan.steps, type, lw_format(arena, "%s + %d", scan.count, BLOCK)});
    LW_PUSH(arena, scan.arrays,
            (lw_temporary){scan.bases, type, lw_format(arena, "%s / %d + 2", scan.count, BLOCK)});
    lw_emit(draft, "{");
    lw_emit(draft,
            "/* A prefix sum in blocks of %d: a total is its block's base plus the steps before it there. */",
            BLOCK);
    lw_emit(draft, "long %s, %s;", scan.block, scan.item);
    lw_emit_temporaries(draft, scan.count, &scan.arrays);
    lw_emit(draft, "%s[0] = %s > 0 ? %s : 0;", scan.bases, scan.count, start);
    return scan;
}

void lw_emit_scan(lw_draft *draft, const lw_scan *scan)
{
    const char *block = scan->block, *item = scan->item, *step = lw_fresh_name(draft, scan->sum, "step");
    const char *element = lw_format(draft->arena, "%s[%s * %d + %s]", scan->steps, block, BLOCK, item);
    lw_emit(draft, "for (%s = 0; %s <= %s / %d; %s++) {", block, block, scan->count, BLOCK, block);
    lw_emit(draft, "%s %s = 0;", scan->type->name, scan->sum);
    lw_emit(draft, "for (%s = 0; %s < %d; %s++) {", item, item, BLOCK, item);
    lw_emit(draft, "const %s %s = %s * %d + %s < %s ? %s : 0;", scan->type->name, step, block, BLOCK, item,
            scan->count, element);
    lw_emit(draft, "%s = %s;", element, scan->sum);
    lw_emit(draft, "%s += %s;", scan->sum, step);
    lw_emit(draft, "}");
    lw_emit(draft, "%s[%s + 1] = %s;", scan->bases, block, scan->sum);
    lw_emit(draft, "}");
    /* This test is not a plain one, so the short loop is never offered a scan of its own. */
    lw_emit(draft, "for (%s = 1; %s * %d <= %s; %s++) {", block, block, BLOCK, scan->count, block);
    lw_emit(draft, "%s[%s] += %s[%s - 1];", scan->bases, block, scan->bases, block);
    lw_emit(draft, "}");
}

const char *lw_scan_total(const lw_draft *draft, const lw_scan *scan, const char *position)
{
    return lw_format(draft->arena, "%s[%s / %d] + %s[%s]", scan->bases, lw_grouped(draft->arena, position),
                     BLOCK, scan->steps, position);
}

/* ---- a[i] = a[i - 1] + step ---- */

static const lw_reference *reference_to(const lw_plain_loop *plain, const lw_expr *place, bool is_write)
{
    LW_EACH(reference, plain->references)
        if (reference->place == place && reference->is_write == is_write)
            return reference;
    return NULL;
}

static bool reads_previous(lw_draft *draft, const lw_reference *store, const lw_expr *value)
{
    const lw_reference *read =
        value->kind == LW_EXPR_LOAD ? reference_to(draft->plain, value->operands.items[0], false) : NULL;
    if (!read || read->variable || read->place->kind != LW_EXPR_INDEX)
        return false;
    const lw_expr *const *from = read->place->operands.items, *const *to = store->place->operands.items;
    const lw_expr *index =
        lw_make_load(draft->arena, lw_make_place(draft->arena, draft->plain->header.index));
    int64_t back = 0, offset = 0;
    return lw_same_expr(from[0], to[0]) && lw_is_invariant(draft->plain, to[0]) &&
           lw_constant_difference(to[1], index, &offset) && lw_constant_difference(to[1], from[1], &back) &&
           back == (draft->plain->header.descends ? -1 : 1);
}

static bool steps_are_known_beforehand(lw_draft *draft, const lw_reference *store, const lw_expr *previous)
{
    LW_EACH(reference, draft->plain->references) {
        if (reference == store || reference->place == previous)
            continue;
        lw_meeting meeting = lw_conflict(draft, reference, store, NULL);
        if (reference->is_write || !lw_is_same_iteration(&meeting))
            return false;
    }
    return !lw_has_ordered_effect(draft->plain, 0, 1);
}

static void emit_array_scan(lw_draft *draft, const lw_expr *target, const lw_expr *previous,
                            const lw_expr *step)
{
    lw_arena *arena = draft->arena;
    const lw_plain_header *header = &draft->plain->header;
    const char *position = lw_position_of(draft, header);
    int64_t offset = 0;
    lw_constant_difference(previous->operands.items[1],
                           lw_make_load(arena, lw_make_place(arena, header->index)), &offset);
    const char *start = lw_format(arena, "(%s)[(long)%s %c %" G_GINT64_FORMAT "]",
                                  lw_text_of(draft, previous->operands.items[0]),
                                  lw_operand_of(draft, header->first), offset < 0 ? '-' : '+', ABS(offset));
    lw_scan scan = lw_begin_scan(draft, header->index->name, target->type, start);
    lw_emit_for(draft, header, NULL, NULL);
    lw_emit(draft, "%s[%s] = %s;", scan.steps, position, lw_text_of(draft, step));
    lw_emit(draft, "}");
    lw_emit_scan(draft, &scan);
    lw_emit_for(draft, header, NULL, NULL);
    lw_emit(draft, "%s = %s;", lw_text_of(draft, target),
            lw_scan_total(draft, &scan, lw_format(arena, "%s + 1", position)));
    lw_emit(draft, "}");
    lw_emit_frees(draft, &scan.arrays);
    lw_emit(draft, "}");
}

bool lw_try_array_scan(lw_draft *draft)
{
    const lw_stmts *body = &draft->plain->statements;
    const lw_expr *assignment =
        body->count == 1 && body->items[0]->kind == LW_STMT_EXPR ? body->items[0]->expr : NULL;
    if (!assignment || assignment->kind != LW_EXPR_ASSIGN ||
        assignment->operands.items[0]->kind != LW_EXPR_INDEX)
        return false;
    const lw_expr *target = assignment->operands.items[0];
    const lw_expr *sum = assignment->op == LW_OP_NONE ? assignment->operands.items[1] : assignment;
    if (sum->op != LW_OP_ADD || (sum != assignment && sum->kind != LW_EXPR_BINARY) ||
        !lw_fits_in_temporary(target->type))
        return false;
    const lw_reference *store = reference_to(draft->plain, target, true);
    size_t side = reads_previous(draft, store, sum->operands.items[1]);
    if (!side && !reads_previous(draft, store, sum->operands.items[0]))
        return false;
    const lw_expr *previous = sum->operands.items[side]->operands.items[0];
    if (!steps_are_known_beforehand(draft, store, previous))
        return false;
    draft->id = LW_ADVICE_SCAN;
    draft->message = lw_format(draft->arena,
                               "Each iteration adds to %s, which the one before wrote: a prefix sum. A scan "
                               "finds the same sums in blocks that are independent.%s",
                               lw_text_of(draft, previous),
                               target->type->kind == LW_TYPE_FLOAT ? " They round differently." : "");
    emit_array_scan(draft, target, previous, sum->operands.items[!side]);
    return true;
}
