/* Expansion: values that tie iterations together are worked out for all of them beforehand, into an array.
 * That frees a loop from scalars that it carries, and from reading what later iterations overwrite. */
#include "advisors/transformations/transformations.h"
#include "ir/tree.h"

/* Whether a read sees what was there before the loop, because all writes to its element come after it. */
static bool precedes_all_writes(lw_draft *draft, const lw_reference *read)
{
    LW_EACH(write, draft->plain->references) {
        if (!write->is_write)
            continue;
        lw_meeting meeting = lw_conflict(draft, read, write, NULL);
        bool is_later =
            meeting.is_known[0] &&
            (meeting.distance[0] > 0 || (meeting.distance[0] == 0 && write->statement > read->statement));
        if (!meeting.never && !is_later)
            return false;
    }
    return true;
}

/* ---- Carried scalars ---- */

/* The statements that the carried scalars' values depend on. */
typedef struct {
    lw_vars carried;
    bool *has_statement;
} slice;

static bool grow_slice(const lw_plain_loop *plain, slice *part, const lw_var *var)
{
    bool grew = false;
    for (size_t i = 0; i < plain->statements.count; i++)
        if (var->declaration == plain->statements.items[i] && !part->has_statement[i])
            grew = part->has_statement[i] = true;
    LW_EACH(write, plain->references)
        if (write->is_write && write->variable == var && !part->has_statement[write->statement])
            grew = part->has_statement[write->statement] = true;
    return grew;
}

static bool can_run_beforehand(lw_draft *draft, const slice *part, const lw_reference *reference)
{
    const lw_var *var = reference->variable;
    if (!var)
        return !reference->is_write && precedes_all_writes(draft, reference);
    if (!reference->is_write || lw_vars_include(&part->carried, var) ||
        lw_is_declared_within(draft->plain, var))
        return true;
    /* The loop itself will set it again, and must not see what the first pass left. */
    return lw_is_set_before_use(draft->plain, var, 0, draft->plain->statements.count);
}

static bool find_slice(lw_draft *draft, slice *part)
{
    const lw_plain_loop *plain = draft->plain;
    *part = (slice){.has_statement = LW_NEW_ARRAY(draft->arena, bool, plain->statements.count + 1)};
    LW_EACH(scalar, draft->loop->scalars) {
        const lw_var *var = (*scalar)->var;
        if ((*scalar)->role != LW_SCALAR_CARRIED)
            continue;
        if (!var || !lw_is_automatic(var) || var->address_taken || !lw_fits_in_temporary(var->type))
            return false;
        LW_PUSH(draft->arena, part->carried, var);
        grow_slice(plain, part, var);
    }
    for (bool grew = true; grew;) {
        grew = false;
        LW_EACH(reference, plain->references)
            if (reference->variable && part->has_statement[reference->statement])
                grew |= grow_slice(plain, part, reference->variable);
    }
    bool leaves_work = false;
    LW_EACH(reference, plain->references) {
        if (!part->has_statement[reference->statement])
            leaves_work |= reference->is_write;
        else if (!can_run_beforehand(draft, part, reference))
            return false;
    }
    return part->carried.count && leaves_work;
}

static void emit_slice(lw_draft *draft, const slice *part)
{
    for (size_t i = 0; i < draft->plain->statements.count; i++)
        if (part->has_statement[i])
            lw_emit_statement(draft, draft->plain, i, NULL);
}

static bool is_var(const lw_expr *expr, const lw_var *var)
{
    if (expr->kind == LW_EXPR_LOAD)
        expr = expr->operands.items[0];
    return expr->kind == LW_EXPR_VAR && expr->var == var;
}

typedef struct {
    const lw_var *total;
    size_t additions;
} addition_count;

static bool count_addition(const lw_stmt *stmt, void *data)
{
    addition_count *count = data;
    const lw_expr *expr = stmt->kind == LW_STMT_EXPR ? stmt->expr : NULL;
    if (!expr || (expr->kind != LW_EXPR_ASSIGN && expr->kind != LW_EXPR_STEP) ||
        !is_var(expr->operands.items[0], count->total))
        return true;
    const lw_expr *sum = expr->op == LW_OP_NONE ? expr->operands.items[1] : expr;
    bool adds_to_total =
        sum == expr || (sum->kind == LW_EXPR_BINARY && is_var(sum->operands.items[0], count->total));
    bool keeps_type = sum->kind == LW_EXPR_STEP ||
                      (adds_to_total && lw_same_type(sum->operands.items[1]->type, count->total->type));
    count->additions += adds_to_total && keeps_type && (sum->op == LW_OP_ADD || sum->op == LW_OP_SUB);
    return true;
}

/* Whether the slice only adds to its one scalar, and never looks at it. */
static bool is_running_total(const lw_draft *draft, const slice *part)
{
    addition_count count = {part->carried.items[0], 0};
    size_t references = 0;
    for (size_t i = 0; i < draft->plain->statements.count; i++)
        if (part->has_statement[i])
            lw_walk_stmt(draft->plain->statements.items[i],
                         &(lw_visitor){.stmt = count_addition, .data = &count});
    LW_EACH(reference, draft->plain->references)
        references += reference->variable == count.total && part->has_statement[reference->statement];
    return part->carried.count == 1 && count.total->type->kind != LW_TYPE_BOOL &&
           references == 2 * count.additions;
}

static void offer_scan(lw_draft *draft, const slice *part)
{
    const lw_plain_loop *plain = draft->plain;
    const lw_var *total = part->carried.items[0];
    const char *position = lw_position_of(draft, &plain->header);
    draft->id = LW_ADVICE_SCAN;
    draft->message =
        lw_format(draft->arena,
                  "Each iteration needs the running total %s. A scan finds all the totals beforehand, in "
                  "blocks that are independent, and then so are the iterations.%s",
                  total->name, total->type->kind == LW_TYPE_FLOAT ? " The sums round differently." : "");
    lw_scan scan = lw_begin_scan(draft, total->name, total->type, total->name);
    lw_emit_for(draft, &plain->header, NULL, NULL);
    lw_emit(draft, "%s = 0;", total->name);
    emit_slice(draft, part);
    lw_emit(draft, "%s[%s] = %s;", scan.steps, position, total->name);
    lw_emit(draft, "}");
    lw_emit_scan(draft, &scan);
    lw_emit_for(draft, &plain->header, NULL, NULL);
    lw_emit(draft, "%s = %s;", total->name, lw_scan_total(draft, &scan, position));
    lw_emit_statements(draft, plain, 0, plain->statements.count);
    lw_emit(draft, "}");
    lw_emit_frees(draft, &scan.arrays);
    lw_emit(draft, "}");
}

static void offer_expansion(lw_draft *draft, const slice *part)
{
    const lw_plain_loop *plain = draft->plain;
    const char *position = lw_position_of(draft, &plain->header);
    const char *count = lw_fresh_name(draft, plain->header.index->name, "count");
    draft->id = LW_ADVICE_SCALAR_EXPANSION;
    draft->message = lw_format(
        draft->arena,
        "Each iteration needs the value that the one before left in %s. A first loop can store all those "
        "values in an array, without the rest of the work, and then the iterations are independent.",
        part->carried.items[0]->name);
    lw_temporaries arrays = {0};
    LW_EACH(var, part->carried)
        LW_PUSH(draft->arena, arrays,
                (lw_temporary){lw_fresh_name(draft, (*var)->name, "at"), (*var)->type,
                               lw_format(draft->arena, "%s + 1", count)});
    lw_emit(draft, "{");
    lw_emit_temporaries(draft, count, &arrays);
    for (size_t i = 0; i < arrays.count; i++)
        lw_emit(draft, "%s[0] = %s;", arrays.items[i].name, part->carried.items[i]->name);
    lw_emit_for(draft, &plain->header, NULL, NULL);
    emit_slice(draft, part);
    for (size_t i = 0; i < arrays.count; i++)
        lw_emit(draft, "%s[%s + 1] = %s;", arrays.items[i].name, position, part->carried.items[i]->name);
    lw_emit(draft, "}");
    lw_emit_for(draft, &plain->header, NULL, NULL);
    for (size_t i = 0; i < arrays.count; i++)
        lw_emit(draft, "%s = %s[%s];", part->carried.items[i]->name, arrays.items[i].name, position);
    lw_emit_statements(draft, plain, 0, plain->statements.count);
    lw_emit(draft, "}");
    lw_emit_frees(draft, &arrays);
    lw_emit(draft, "}");
}

bool lw_try_carried_scalars(lw_draft *draft)
{
    slice part;
    if (!draft->loop->trips || !find_slice(draft, &part) ||
        !lw_statements_are_free(draft, 0, draft->plain->statements.count, &part.carried, NULL))
        return false;
    if (is_running_total(draft, &part))
        offer_scan(draft, &part);
    else
        offer_expansion(draft, &part);
    return true;
}

/* ---- Reads of elements that later iterations overwrite ---- */

typedef struct {
    const lw_plain_loop *plain;
    bool is_fixed;
} address_check;

static bool check_address_part(const lw_expr *expr, void *data)
{
    address_check *check = data;
    if (lw_is_invariant(check->plain, expr) || is_var(expr, check->plain->header.index))
        return false;
    check->is_fixed &= expr->kind == LW_EXPR_BINARY || expr->kind == LW_EXPR_CAST ||
                       expr->kind == LW_EXPR_INDEX || expr->kind == LW_EXPR_MEMBER ||
                       expr->kind == LW_EXPR_DECAY;
    return true;
}

/* Whether every iteration reads the place once, at an address that the index alone decides. */
static bool can_be_saved(const lw_plain_loop *plain, const lw_reference *read)
{
    address_check check = {plain, read->place && !read->is_conditional && read->loop == plain->header.stmt &&
                                      lw_fits_in_temporary(read->place->type)};
    LW_EACH(write, plain->references)
        check.is_fixed &= !write->is_write || write->place != read->place;
    if (check.is_fixed)
        lw_walk_expr(read->place, &(lw_visitor){.expr = check_address_part, .data = &check});
    return check.is_fixed;
}

static bool is_overwritten_later(const lw_plain_loop *plain, const lw_reference *read)
{
    LW_EACH(write, plain->references) {
        lw_meeting meeting =
            write->is_write ? lw_meeting_of(plain, read, write, NULL) : (lw_meeting){.never = true};
        if (!lw_is_same_iteration(&meeting))
            return true;
    }
    return false;
}

static void emit_with_saved_reads(lw_draft *draft, const lw_exprs *saved)
{
    const lw_plain_loop *plain = draft->plain;
    const char *position = lw_position_of(draft, &plain->header);
    const char *count = lw_fresh_name(draft, plain->header.index->name, "count");
    lw_temporaries arrays = {0};
    lw_edits edits = {0};
    LW_EACH(place, *saved) {
        const lw_origin *origin = &(*place)->origin;
        const char *name = lw_fresh_name(draft, lw_format(draft->arena, "old%zu", arrays.count + 1), "at");
        if (!draft->obstacle &&
            (!origin->exact || (edits.count && edits.items[edits.count - 1].end > origin->range.begin)))
            draft->obstacle = "a macro makes the read";
        LW_PUSH(draft->arena, arrays,
                (lw_temporary){name, (*place)->type, lw_format(draft->arena, "%s + 1", count)});
        LW_PUSH(draft->arena, edits,
                (lw_edit){.begin = origin->range.begin,
                          .end = origin->range.end,
                          .text = lw_format(draft->arena, "%s[%s]", name, position)});
    }
    lw_emit(draft, "{");
    lw_emit_temporaries(draft, count, &arrays);
    lw_emit_for(draft, &plain->header, NULL, NULL);
    for (size_t i = 0; i < edits.count; i++)
        lw_emit(draft, "%s = %s;", edits.items[i].text, lw_text_of(draft, saved->items[i]));
    lw_emit(draft, "}");
    lw_emit_for(draft, &plain->header, NULL, NULL);
    for (size_t i = 0; i < plain->statements.count; i++)
        lw_emit_statement(draft, plain, i, &edits);
    lw_emit(draft, "}");
    lw_emit_frees(draft, &arrays);
    lw_emit(draft, "}");
}

bool lw_try_array_expansion(lw_draft *draft)
{
    const lw_plain_loop *plain = draft->plain;
    lw_exprs saved = {0};
    LW_EACH(read, plain->references)
        if (!read->is_write && !read->variable && can_be_saved(plain, read) &&
            is_overwritten_later(plain, read) && precedes_all_writes(draft, read))
            LW_PUSH(draft->arena, saved, read->place);
    if (!saved.count || !lw_statements_are_free(draft, 0, plain->statements.count, NULL, &saved))
        return false;
    draft->id = LW_ADVICE_ARRAY_EXPANSION;
    draft->message = lw_format(draft->arena,
                               "Each iteration must read %s before a later one overwrites it. With the old "
                               "values copied to a second array first, the iterations are independent.",
                               lw_text_of(draft, saved.items[0]));
    emit_with_saved_reads(draft, &saved);
    return true;
}
