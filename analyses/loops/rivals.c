/* `if (x < lo) lo = x; else if (x > hi) hi = x;`. While lo is not above hi, no value passes both tests, so
 * the `else` changes nothing; and the two only move apart. So they are reductions if they start in that
 * order. */
#include "analyses/loops/entry.h"
#include "analyses/loops/judge.h"
#include "analyses/loops/reasons.h"
#include "analyses/loops/walk.h"

#include "ir/print.h"
#include "ir/tree.h"

/* One of the two extremes, before the loop. */
typedef struct {
    const lw_expr *value; /* an entry expression for what the test compares with; null if there is none */
    const lw_term *known; /* may be null */
} start;

/* Casts are not applied: the result only decides whether a guard is worth making. */
static bool read_literal(const lw_term *term, double *number)
{
    const lw_atom *atom = lw_term_as(term, LW_ATOM_APPLY);
    *number = atom && atom->source->kind == LW_EXPR_FLOAT ? atom->source->real : (double)term->constant;
    if (!atom || atom->source->kind == LW_EXPR_FLOAT)
        return atom || term->count == 0;
    bool negates = atom->source->kind == LW_EXPR_UNARY && atom->source->op == LW_OP_NEGATE;
    if ((!negates && atom->source->kind != LW_EXPR_CAST) || !read_literal(atom->operands[0], number))
        return false;
    *number = negates ? -*number : *number;
    return true;
}

static bool require_order(lw_judgement *j, const lw_update_form *form, start first, start second)
{
    lw_arena *arena = j->nest->arena;
    const start low = form->combine == LW_COMBINE_MIN ? first : second,
                high = form->combine == LW_COMBINE_MIN ? second : first;
    double least = 0, most = 0;
    if (!low.value || !high.value ||
        (low.known && high.known && read_literal(low.known, &least) && read_literal(high.known, &most) &&
         least > most))
        return false;
    j->loop->has_rivals = true;
    if (low.known && low.known == high.known)
        return true;
    /* A NaN at either end is never replaced, with or without the `else`. */
    const lw_expr *is_above = lw_make_binary(arena, LW_OP_GT, low.value, high.value);
    LW_PUSH(arena, j->needs,
            (lw_need){.reason = LW_REASON_ORDERED_START,
                      .kind = LW_GUARD_CONDITION,
                      .test = lw_make_binary(arena, LW_OP_EQ, lw_make_cast(arena, &lw_type_long, is_above),
                                             lw_make_long(arena, 0)),
                      .text = lw_format(arena, "%s does not start above %s", lw_expr_text(arena, low.value),
                                        lw_expr_text(arena, high.value)),
                      .cause = form->rival->assignment});
    return true;
}

/* ---- In variables ---- */

static const lw_update_form *form_of(const lw_nest *nest, const lw_expr *write)
{
    const lw_update_form *form = lw_update_at(nest->facts->updates, write);
    return form && form->assignment == write ? form : NULL;
}

static start start_of_variable(const lw_nest *nest, const lw_update_form *form)
{
    const lw_usage *found = NULL;
    LW_EACH(usage, nest->usages)
        if (lw_exprs_hold(&(*usage)->writes, form->assignment)) {
            if (found)
                return (start){0};
            found = *usage;
        }
    if (!found || found->has_mixed_writes || (form->key && found->initial))
        return (start){0};
    if (form->key)
        return (start){.value = form->key};
    if (found->initial)
        return (start){lw_entry_value(nest->arena, found->initial, found->var->type, NULL), found->initial};
    return (start){lw_make_load(nest->arena, lw_make_place(nest->arena, found->var)),
                   nest->stmt == nest->original ? lw_context_value(nest, found->var) : NULL};
}

static void judge_variable(lw_judgement *j, lw_usage *usage)
{
    if (usage->exposure == LW_NOT_EXPOSED || usage->has_mixed_writes || usage->has_plain_read)
        return;
    LW_EACH(write, usage->writes) {
        const lw_update_form *form = form_of(j->nest, *write);
        if (form && form->rival)
            usage->is_suspect |= !require_order(j, form, start_of_variable(j->nest, form),
                                                start_of_variable(j->nest, form->rival));
    }
}

/* ---- In memory ---- */

static start start_of_cell(lw_nest *nest, const lw_touch *write)
{
    if (!write || !write->base || write->is_private || write->memory->has_rows || write->update->key ||
        !lw_is_computable(write->offset))
        return (start){0};
    LW_EACH(other, write->memory->touches)
        if ((*other)->is_write && !lw_updates_commute((*other)->update, write->update) &&
            lw_may_meet(nest, write, *other))
            return (start){0};
    const lw_expr *place =
        lw_entry_place(nest->arena, lw_term_add(write->base->term, write->offset), write->type);
    return (start){.value = place ? lw_make_load(nest->arena, place) : NULL};
}

static bool is_leading_write(const lw_touch *touch, const lw_update_form *form)
{
    return touch->update == form && touch->is_write && touch->node == form->assignment;
}

/* The write in the `else` that follows this one's branch; null if the walk has none, or several. */
static const lw_touch *rival_of(const lw_nest *nest, const lw_touch *write)
{
    const lw_touch *found = NULL;
    for (size_t i = write->order + 1; i < nest->touches.count; i++) {
        const lw_touch *touch = nest->touches.items[i];
        if (touch->update == write->update && (!touch->is_write || touch->node == write->node))
            break;
        if (is_leading_write(touch, write->update->rival) && found)
            return NULL;
        found = is_leading_write(touch, write->update->rival) ? touch : found;
    }
    return found;
}

static void judge_cell(lw_judgement *j, const lw_touch *write)
{
    static const lw_update_form near_miss;
    const lw_update_form *form = write->update;
    if (require_order(j, form, start_of_cell(j->nest, write),
                      start_of_cell(j->nest, rival_of(j->nest, write))))
        return;
    LW_EACH(touch, j->nest->touches)
        if ((*touch)->update == form)
            (*touch)->update = &near_miss;
}

void lw_judge_rivals(lw_judgement *j)
{
    LW_EACH(usage, j->nest->usages)
        judge_variable(j, *usage);
    LW_EACH(touch, j->nest->touches)
        if ((*touch)->update && (*touch)->update->rival && is_leading_write(*touch, (*touch)->update))
            judge_cell(j, *touch);
}
