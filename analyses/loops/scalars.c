/* The role of each scalar that a loop assigns: variables, and fixed cells that it only updates. */
#include "analyses/loops/entry.h"
#include "analyses/loops/judge.h"
#include "analyses/loops/reasons.h"

#include "ir/print.h"
#include "ir/tree.h"

typedef struct {
    const lw_usage *usage;
    lw_touches touches; /* of a cell */
    lw_scalar *scalar;
} candidate;

typedef struct {
    lw_judgement *j;
    lw_nest *nest;
    LW_VEC(candidate) candidates;
} census;

const char *lw_combine_name(lw_combine combine)
{
    static const char *const names[] = {"none", "sum", "product", "min",    "max",
                                        "and",  "or",  "bit-and", "bit-or", "bit-xor"};
    return names[combine];
}

bool lw_touch_same_cell(const lw_touch *a, const lw_touch *b)
{
    return a->base == b->base && a->offset == b->offset && lw_same_type(a->type, b->type);
}

static void add_once(lw_arena *arena, lw_exprs *list, const lw_expr *expr)
{
    if (!lw_exprs_hold(list, expr))
        LW_PUSH(arena, *list, expr);
}

static const lw_expr *assignment_to(const lw_touch *write)
{
    LW_EACH(companion, write->update->companions)
        if ((*companion)->operands.items[0] == write->place)
            return *companion;
    return write->update->assignment;
}

static bool is_cell_use(const lw_touch *touch)
{
    return touch->update && touch->update->combine != LW_COMBINE_NONE && !touch->in_callee &&
           !touch->before_loop;
}

static bool is_plain_setting(const lw_touch *touch)
{
    return touch->node && !touch->update && touch->path && !touch->in_callee && !touch->before_loop &&
           !touch->subscripts && lw_is_computable(touch->offset) && lw_is_scalar(touch->type) &&
           touch->type->kind != LW_TYPE_POINTER;
}

/* The touches of the cell that `first` is the first to write, if `fits` allows them all and no other touch
 * can reach it; else none. A port stores a cell's result even where none of them has run, so their conditions
 * are no help in keeping the others away. */
static lw_touches touches_of_cell(lw_nest *nest, const lw_touch *first, bool (*fits)(const lw_touch *touch))
{
    lw_touches found = {0};
    lw_touch always = *first;
    always.path = NULL;
    always.level = nest->root;
    LW_EACH(each, first->memory->touches) {
        lw_touch *touch = *each;
        bool is_same = lw_touch_same_cell(touch, first);
        if (is_same ? !fits(touch) || (touch->is_write && touch->order < first->order)
                    : lw_may_meet(nest, &always, touch))
            return (lw_touches){0};
        if (is_same)
            LW_PUSH(nest->arena, found, touch);
    }
    return found;
}

/* A cell is a fixed address that nothing but updates ever touch. */
static void consider_cell(census *c, const lw_touch *first)
{
    lw_arena *arena = c->nest->arena;
    lw_touches touches = touches_of_cell(c->nest, first, is_cell_use);
    if (touches.count == 0)
        return;
    lw_usage *usage = LW_NEW(arena, lw_usage);
    *usage = (lw_usage){.exposure = LW_EXPOSED, .update = first->update};
    LW_EACH(touch, touches) {
        usage->has_mixed_writes |= !lw_updates_commute((*touch)->update, first->update);
        if ((*touch)->is_write) {
            add_once(arena, &usage->writes, assignment_to(*touch));
            LW_PUSH(arena, usage->write_levels, (*touch)->level);
        }
    }
    LW_PUSH(arena, c->candidates, (candidate){.usage = usage, .touches = touches});
}

static bool only_sets(const lw_touch *touch)
{
    return touch->is_write && is_plain_setting(touch);
}

/* `if (x[i] > 0) *changed = 1;` leaves a last value, as it would in a variable. */
static void consider_last_value(census *c, const lw_touch *first)
{
    LW_EACH(touch, first->memory->touches)
        if ((*touch)->is_write ? !is_plain_setting(*touch) && !is_cell_use(*touch)
                               : !(*touch)->is_pure && !(*touch)->update)
            return;
    lw_arena *arena = c->nest->arena;
    lw_touches touches = touches_of_cell(c->nest, first, only_sets);
    if (touches.count == 0)
        return;
    lw_usage *usage = LW_NEW(arena, lw_usage);
    usage->has_mixed_writes = true;
    LW_EACH(touch, touches)
        add_once(arena, &usage->writes, (*touch)->node);
    LW_PUSH(arena, c->candidates, (candidate){.usage = usage, .touches = touches});
}

static bool stays_in_iteration(const lw_nest *nest, const lw_var *carrier)
{
    LW_EACH(usage, nest->usages)
        if ((*usage)->var == carrier)
            return (*usage)->exposure == LW_NOT_EXPOSED &&
                   !lw_is_live_after(nest->facts->whole, nest->original, carrier);
    return g_hash_table_contains(nest->locals, carrier);
}

/* A variable whose updates pass through temporaries is given the usage of one that is updated directly. */
static void follow_relay(lw_nest *nest, lw_usage *usage)
{
    if (usage->exposure == LW_NOT_EXPOSED || usage->value || !usage->has_plain_read)
        return;
    lw_relay relay = lw_find_relay(nest->facts->updates, nest->stmt, usage->var);
    bool is_whole = relay.combine != LW_COMBINE_NONE;
    LW_EACH(node, usage->reads)
        is_whole = is_whole && lw_exprs_hold(&relay.nodes, *node);
    LW_EACH(node, usage->writes)
        is_whole = is_whole && lw_exprs_hold(&relay.nodes, *node);
    LW_EACH(carrier, relay.carriers)
        is_whole = is_whole && stays_in_iteration(nest, *carrier);
    if (!is_whole)
        return;
    lw_update_form *form = LW_NEW(nest->arena, lw_update_form);
    *form = (lw_update_form){.combine = relay.combine, .nan_risks = relay.nan_risks};
    usage->update = form;
    usage->has_plain_read = usage->has_mixed_writes = usage->is_suspect = false;
}

static void find_candidates(census *c)
{
    LW_EACH(usage, c->nest->usages)
        if ((*usage)->writes.count > 0)
            follow_relay(c->nest, *usage);
    LW_EACH(usage, c->nest->usages)
        if ((*usage)->writes.count > 0 || (*usage)->initial)
            LW_PUSH(c->nest->arena, c->candidates, (candidate){.usage = *usage});
    LW_EACH(each, c->nest->touches) {
        const lw_touch *touch = *each;
        if (!touch->is_write || !touch->base || touch->is_private || touch->memory->has_rows)
            continue;
        if (is_cell_use(touch) && lw_is_computable(touch->offset) &&
            (lw_is_scalar(touch->type) || touch->type->kind == LW_TYPE_COMPLEX ||
             touch->type->kind == LW_TYPE_RECORD))
            consider_cell(c, touch);
        else if (is_plain_setting(touch))
            consider_last_value(c, touch);
    }
}

static bool only_updates(const lw_usage *usage)
{
    return usage->writes.count > 0 && !usage->has_mixed_writes && !usage->has_plain_read &&
           !usage->is_suspect;
}

static candidate *set_only_by(const census *c, const lw_expr *assignment)
{
    LW_EACH(each, c->candidates) {
        const lw_usage *usage = each->usage;
        if (only_updates(usage) && usage->write_levels.count == 1 && usage->writes.items[0] == assignment)
            return each;
    }
    return NULL;
}

typedef struct {
    const census *c;
    const lw_var *leader;
    bool is_fixed;
} key_check;

static bool check_key_part(const lw_expr *expr, void *data)
{
    key_check *check = data;
    if (expr->kind != LW_EXPR_VAR || expr->var == check->leader)
        return true;
    check->is_fixed &= !g_hash_table_contains(check->c->nest->locals, expr->var);
    LW_EACH(each, check->c->candidates)
        check->is_fixed &= each->usage->var != expr->var;
    return true;
}

/* An extreme and what is set with it are a reduction together or not at all. */
static bool is_sound(const census *c, const lw_update_form *form)
{
    if (lw_is_simple_update(form))
        return true;
    if (lw_exprs_hold(&c->nest->loose_openers, form->opener))
        return false;
    const candidate *leader = set_only_by(c, form->assignment);
    if (!leader)
        return false;
    key_check check = {c, leader->usage->var, !form->key || leader->usage->var};
    lw_walk_expr(form->key, &(lw_visitor){.expr = check_key_part, .data = &check});
    LW_EACH(companion, form->companions)
        check.is_fixed &= set_only_by(c, *companion) != NULL;
    return check.is_fixed;
}

static lw_scalar_role role_of(const census *c, const lw_usage *usage)
{
    const lw_update_form *form = usage->update;
    if (usage->writes.count == 0)
        return LW_SCALAR_INDUCTION;
    if (only_updates(usage) && is_sound(c, form)) {
        bool leads = form->companions.count == 0 || usage->writes.items[0] == form->assignment;
        const candidate *leader = leads ? NULL : set_only_by(c, form->assignment);
        if ((leader ? leader->usage : usage)->exposure != LW_NOT_EXPOSED)
            return leads ? LW_SCALAR_REDUCTION : LW_SCALAR_COMPANION;
    }
    if (usage->value)
        return LW_SCALAR_INDUCTION;
    return usage->exposure == LW_NOT_EXPOSED ? LW_SCALAR_PRIVATE : LW_SCALAR_CARRIED;
}

static void describe_variable(census *c, const lw_usage *usage, lw_scalar *scalar)
{
    lw_nest *nest = c->nest;
    const lw_var *var = usage->var;
    scalar->name = var->name;
    scalar->var = var;
    scalar->place = lw_make_place(nest->arena, var);
    scalar->always_assigned = usage->always_assigned;
    scalar->live_out = var->declaration != nest->original->init || !var->declaration
                           ? lw_is_live_after(nest->facts->whole, nest->original, var)
                           : false;
    if (scalar->role != LW_SCALAR_INDUCTION) {
        scalar->initial = lw_entry_value(nest->arena, usage->initial, var->type, NULL);
        nest->is_unportable |= usage->initial && !scalar->initial;
        return;
    }
    bool is_fixed = usage->writes.count == 0;
    scalar->value =
        lw_entry_value(nest->arena, is_fixed ? usage->initial : usage->value, var->type, c->j->loop->counter);
    scalar->final = lw_entry_value(nest->arena, is_fixed ? usage->initial : usage->final, var->type, NULL);
    nest->is_unportable |= !scalar->value || !scalar->final;
}

static void describe_cell(census *c, const candidate *cell, lw_scalar *scalar)
{
    const lw_touch *first = cell->touches.items[0];
    scalar->name = lw_expr_text(c->nest->arena, first->place);
    scalar->place =
        lw_entry_place(c->nest->arena, lw_term_add(first->base->term, first->offset), first->type);
    scalar->live_out = true;
    c->nest->is_unportable |= !scalar->place;
    scalar->may_be_untouched = true;
    LW_EACH(touch, cell->touches) {
        (*touch)->is_cell = true;
        scalar->may_be_untouched &= (*touch)->path || (*touch)->level != c->nest->root;
        add_once(c->nest->arena, &scalar->uses, (*touch)->place);
    }
}

static bool may_be_reduction(const lw_usage *usage)
{
    if (usage->has_plain_read || usage->steers)
        return false;
    bool is_replaced = usage->always_assigned && !usage->update && usage->writes.count == 1;
    return usage->is_suspect ? !usage->accumulates && !is_replaced : !usage->has_mixed_writes;
}

static void explain_carried(census *c, const lw_usage *usage)
{
    lw_judgement *j = c->j;
    const char *doubt = NULL;
    lw_reason reason = {0};
    if (usage->exposure == LW_PERHAPS_EXPOSED)
        doubt =
            "is set under one condition and read under another, so it may keep an earlier iteration's value";
    else if (usage->is_regular)
        doubt = "changes by steps for which no closed form was found";
    else if (may_be_reduction(usage))
        doubt = "carries a value between iterations, in a way that may be a reduction but is not a known one";
    else if (!lw_find_carried_value(c->nest, usage, &reason))
        doubt = "is read before it is set, though no two iterations were found that pass a value in it";
    if (doubt)
        lw_add_reason(j, &j->unknown, LW_REASON_UNKNOWN_SCALAR,
                      usage->exposed_reads.items[0].node->origin.range, "%s %s.", usage->var->name, doubt);
    else
        LW_PUSH(c->nest->arena, j->serial, reason);
}

static void explain(census *c, const candidate *each)
{
    static const char *const gathers[] = {"",
                                          "a sum",
                                          "a product",
                                          "a minimum",
                                          "a maximum",
                                          "a logical and",
                                          "a logical or",
                                          "a bitwise and",
                                          "a bitwise or",
                                          "a bitwise xor"};
    lw_judgement *j = c->j;
    const lw_scalar *scalar = each->scalar;
    if (scalar->role == LW_SCALAR_CARRIED)
        explain_carried(c, each->usage);
    else if (scalar->role == LW_SCALAR_REDUCTION)
        lw_add_reason(j, &j->reductions, LW_REASON_REDUCTION, scalar->writes.items[0]->origin.range,
                      "%s %s %s. Each thread can gather its own part, and the parts be combined.",
                      scalar->name, scalar->key ? "tracks the position of" : "gathers",
                      gathers[scalar->combine]);
    else if (scalar->role == LW_SCALAR_PRIVATE && scalar->live_out && !scalar->always_assigned)
        lw_add_reason(j, &j->reductions, LW_REASON_LAST_VALUE, scalar->writes.items[0]->origin.range,
                      "%s is set by some iterations and used after the loop, so the last of them must win.",
                      scalar->name);
}

void lw_note_nan_risks(lw_judgement *j, const lw_update_form *form)
{
    for (size_t i = 0; form && i < form->nan_risks.count; i++)
        add_once(j->nest->arena, &j->loop->nan_risks, form->nan_risks.items[i]);
}

void lw_judge_scalars(lw_judgement *j)
{
    lw_nest *nest = j->nest;
    census c = {.j = j, .nest = nest};
    lw_judge_rivals(j);
    find_candidates(&c);
    LW_EACH(each, c.candidates) {
        const lw_usage *usage = each->usage;
        lw_scalar *scalar = LW_NEW(nest->arena, lw_scalar);
        scalar->role = role_of(&c, usage);
        bool is_watched = scalar->role == LW_SCALAR_CARRIED && lw_watch_scalar(j, usage);
        if (is_watched)
            scalar->role = LW_SCALAR_PRIVATE;
        scalar->writes = usage->writes;
        if (!usage->var && scalar->role == LW_SCALAR_CARRIED)
            continue;
        if (scalar->role == LW_SCALAR_REDUCTION) {
            scalar->combine = usage->update->combine;
            scalar->key = usage->update->key;
            scalar->last_wins = usage->update->last_wins;
            /* A thread's copy would start from a value that the original discards. */
            nest->is_unportable |= usage->update->opener != NULL;
            lw_note_nan_risks(j, usage->update);
            LW_EACH(write, usage->writes)
                lw_note_nan_risks(j, lw_update_at(nest->facts->updates, *write));
        }
        if (usage->var)
            describe_variable(&c, usage, scalar);
        else
            describe_cell(&c, each, scalar);
        scalar->live_out &= !is_watched;
        if (usage->var && usage->var == nest->root->index)
            j->loop->index = scalar;
        each->scalar = scalar;
        LW_PUSH(nest->arena, j->loop->scalars, scalar);
        explain(&c, each);
    }
    LW_EACH(each, c.candidates)
        if (each->scalar && each->scalar->role == LW_SCALAR_COMPANION)
            each->scalar->leader = set_only_by(&c, each->usage->update->assignment)->scalar;
    LW_EACH(usage, nest->usages)
        if ((*usage)->is_input)
            LW_PUSH(nest->arena, j->loop->inputs, (*usage)->var);
}
