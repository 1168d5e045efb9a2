/* Distribution: one loop becomes two, so that what must run in order no longer holds back the rest. Scalars
 * that pass from the first part to the second are kept in arrays. */
#include "advisors/transformations/transformations.h"
#include "ir/tree.h"

typedef struct {
    size_t index; /* of the first statement of the second loop */
    lw_vars passed, redeclared;
    bool frees_head;
    size_t freed_weight;
    const char *proviso;
} cut;

typedef struct {
    bool reads, writes;
} usage;

static usage usage_of(const lw_plain_loop *plain, const lw_var *var, size_t first, size_t end)
{
    usage found = {0};
    LW_EACH(reference, plain->references)
        if (reference->variable == var && reference->statement >= first && reference->statement < end)
            *(reference->is_write ? &found.writes : &found.reads) = true;
    return found;
}

static bool always_sets(const lw_plain_loop *plain, const lw_var *var, size_t first, size_t end)
{
    LW_EACH(reference, plain->references)
        if (reference->variable == var && reference->is_write && !reference->is_conditional &&
            reference->statement >= first && reference->statement < end)
            return true;
    return false;
}

static bool is_declared_before(const lw_plain_loop *plain, const lw_var *var, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (var->declaration == plain->statements.items[i])
            return true;
    return false;
}

/* Arranges for a variable that the second part uses to have the values that it had. */
static bool carry_variable(lw_draft *draft, cut *at, const lw_var *var)
{
    const lw_plain_loop *plain = draft->plain;
    size_t end = plain->statements.count;
    usage head = usage_of(plain, var, 0, at->index), tail = usage_of(plain, var, at->index, end);
    bool is_local = is_declared_before(plain, var, at->index);
    if (lw_vars_include(&at->passed, var) || lw_vars_include(&at->redeclared, var))
        return true;
    if (!is_local && tail.writes && (head.reads || head.writes))
        return lw_is_set_before_use(plain, var, 0, at->index) &&
               lw_is_set_before_use(plain, var, at->index, end) &&
               (always_sets(plain, var, at->index, end) ||
                !lw_is_live_after(plain->whole, plain->header.stmt, var));
    if (head.writes && !lw_is_set_before_use(plain, var, at->index, end))
        LW_PUSH(draft->arena, at->passed, var);
    else if (is_local)
        LW_PUSH(draft->arena, at->redeclared, var);
    else
        return true;
    return lw_fits_in_temporary(var->type);
}

typedef struct {
    lw_draft *draft;
    cut *at;
    bool is_legal;
} tail_check;

static bool check_mention(const lw_expr *expr, void *data)
{
    tail_check *check = data;
    if (expr->kind != LW_EXPR_VAR)
        return true;
    if (lw_is_automatic(expr->var) && !expr->var->address_taken)
        check->is_legal &= carry_variable(check->draft, check->at, expr->var);
    else
        check->is_legal &= !is_declared_before(check->draft->plain, expr->var, check->at->index);
    return true;
}

static bool is_legal(lw_draft *draft, cut *at)
{
    const lw_plain_loop *plain = draft->plain;
    size_t end = plain->statements.count;
    tail_check check = {draft, at,
                        !lw_has_ordered_effect(plain, 0, at->index) ||
                            !lw_has_ordered_effect(plain, at->index, end)};
    for (size_t i = at->index; i < end; i++)
        lw_walk_stmt(plain->statements.items[i], &(lw_visitor){.expr = check_mention, .data = &check});
    LW_EACH(head, plain->references)
        LW_EACH(tail, plain->references) {
            if (!check.is_legal || head->statement >= at->index || tail->statement < at->index ||
                head->variable)
                continue;
            lw_meeting meeting = lw_conflict(draft, head, tail, NULL);
            check.is_legal = meeting.never || (meeting.is_known[0] && meeting.distance[0] >= 0);
        }
    return check.is_legal;
}

/* How much there is in a part that is worth freeing: nothing unless it stores, calls or loops. */
static size_t weight_of(const lw_draft *draft, size_t first, size_t end)
{
    const lw_plain_loop *plain = draft->plain;
    size_t weight = 0;
    bool is_substantial = false;
    LW_EACH(reference, plain->references)
        if (reference->statement >= first && reference->statement < end) {
            weight++;
            is_substantial |=
                (reference->is_write && !reference->variable) || reference->loop != plain->header.stmt;
        }
    for (size_t i = first; i < end; i++)
        is_substantial |=
            lw_effects_of_stmt(plain->whole, plain->statements.items[i])->causes[LW_EFFECT_SETS_ERRNO].what !=
            NULL;
    return is_substantial ? weight : 0;
}

static cut best_cut(lw_draft *draft)
{
    size_t end = draft->plain->statements.count;
    cut best = {0};
    for (size_t index = 1; index < end; index++) {
        cut at = {.index = index};
        draft->proviso = NULL;
        if (!is_legal(draft, &at))
            continue;
        at.proviso = draft->proviso;
        at.frees_head = lw_statements_are_free(draft, 0, index, NULL, NULL);
        bool frees_tail = lw_statements_are_free(draft, index, end, &at.passed, NULL);
        at.freed_weight = (at.frees_head ? weight_of(draft, 0, index) : 0) +
                          (frees_tail ? weight_of(draft, index, end) : 0);
        at.frees_head &= weight_of(draft, 0, index) > 0;
        if (at.freed_weight > best.freed_weight)
            best = at;
    }
    draft->proviso = best.proviso;
    return best;
}

static void emit_parts(lw_draft *draft, const cut *at)
{
    const lw_plain_loop *plain = draft->plain;
    const char *position = lw_position_of(draft, &plain->header);
    const char *count = lw_fresh_name(draft, plain->header.index->name, "count");
    lw_temporaries arrays = {0};
    LW_EACH(var, at->passed)
        LW_PUSH(draft->arena, arrays,
                (lw_temporary){lw_fresh_name(draft, (*var)->name, "at"), (*var)->type,
                               lw_format(draft->arena, "%s + 1", count)});
    lw_emit(draft, "{");
    if (arrays.count)
        lw_emit_temporaries(draft, count, &arrays);
    lw_emit_for(draft, &plain->header, NULL, NULL);
    lw_emit_statements(draft, plain, 0, at->index);
    for (size_t i = 0; i < arrays.count; i++)
        lw_emit(draft, "%s[%s] = %s;", arrays.items[i].name, position, at->passed.items[i]->name);
    lw_emit(draft, "}");
    lw_emit_for(draft, &plain->header, NULL, NULL);
    LW_EACH(var, at->redeclared)
        lw_emit(draft, "%s %s;", (*var)->type->name, (*var)->name);
    for (size_t i = 0; i < arrays.count; i++) {
        const lw_var *var = at->passed.items[i];
        bool is_local = lw_is_declared_within(plain, var);
        lw_emit(draft, "%s%s%s = %s[%s];", is_local ? var->type->name : "", is_local ? " " : "", var->name,
                arrays.items[i].name, position);
    }
    lw_emit_statements(draft, plain, at->index, plain->statements.count);
    lw_emit(draft, "}");
    lw_emit_frees(draft, &arrays);
    lw_emit(draft, "}");
}

static const char *blocker_of(const lw_draft *draft)
{
    for (size_t i = 0; i < draft->plain->statements.count; i++) {
        const char *effect = lw_ordered_effect(draft->plain, i);
        if (effect)
            return lw_format(draft->arena, "The calls of %s must keep their order", effect);
    }
    return "Part of the body waits for an earlier iteration";
}

bool lw_try_distribution(lw_draft *draft)
{
    cut at = best_cut(draft);
    if (!at.freed_weight)
        return false;
    draft->id = LW_ADVICE_DISTRIBUTION;
    draft->message = lw_format(
        draft->arena,
        "%s, but the statements %s line %u need not. In a loop of their own they are independent%s.",
        blocker_of(draft), at.frees_head ? "before" : "from",
        draft->plain->statements.items[at.index]->origin.range.line,
        at.passed.count ? lw_format(draft->arena, ", with %s kept in an array between the two loops",
                                    at.passed.items[0]->name)
                        : "");
    emit_parts(draft, &at);
    return true;
}
