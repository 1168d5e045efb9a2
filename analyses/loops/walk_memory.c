/* Reads and writes: of variables, whose values the walk follows, and of memory, where it records touches. */
#include "analyses/loops/problem.h"
#include "analyses/loops/reasons.h"
#include "analyses/loops/walk.h"

#include "ir/print.h"
#include "ir/tree.h"

/* A read, or with a value a write. */
typedef struct {
    lw_place place;
    const lw_type *type;
    const lw_term *value;
    const lw_expr *node;
} transfer;

void lw_note_ordered(lw_walker *w, const char *id, lw_range at, const char *what, const char *message)
{
    if (!lw_is_modelling(w) || !w->state.reachable)
        return;
    w->nest->is_unportable = true;
    if (!w->level || w->nest->ordered.id)
        return;
    lw_witness *witness = LW_NEW(w->arena, lw_witness);
    witness->element = lw_strdup(w->arena, what);
    w->nest->ordered = (lw_reason){id, at, lw_strdup(w->arena, message), witness};
}

static bool may_write_any(const lw_walker *w, const lw_effects *effects, GHashTable *variables)
{
    g_autoptr(GList) all = g_hash_table_get_keys(variables);
    for (const GList *each = all; each; each = each->next) {
        const lw_var *var = each->data;
        if (var->id && lw_objects_may_include(effects->writes, lw_object_of_var(w->facts->whole, var)))
            return true;
    }
    return false;
}

/* A measure goes on past a call that is not followed, unless that may change a value that the walk knows. */
static bool measures_past(lw_walker *w, const char *id)
{
    if (!g_str_equal(id, LW_REASON_UNKNOWN_CALL) && !g_str_equal(id, LW_REASON_BUDGET))
        return g_str_equal(id, LW_REASON_ALLOCATES);
    lw_exprs exprs = lw_own_exprs(w->arena, w->innermost);
    LW_EACH(expr, exprs) {
        const lw_effects *effects = lw_effects_of_expr(w->facts->whole, *expr);
        lw_read_somewhere(w, *expr, effects->reads);
        lw_read_somewhere(w, *expr, effects->writes);
        if (may_write_any(w, effects, w->nest->locals) || may_write_any(w, effects, w->usages))
            return false;
    }
    return true;
}

void lw_note_obstacle(lw_walker *w, const char *id, lw_range at, const char *message)
{
    if (!lw_is_modelling(w) || !w->state.reachable)
        return;
    w->nest->is_unportable = true;
    if (w->level && !w->nest->obstacle.id && !(w->nest->only_measures && measures_past(w, id)))
        w->nest->obstacle = (lw_reason){id, at, lw_strdup(w->arena, message), NULL};
}

lw_usage *lw_usage_of(lw_walker *w, const lw_var *var)
{
    lw_usage *usage = g_hash_table_lookup(w->usages, var);
    if (!usage) {
        usage = LW_NEW(w->arena, lw_usage);
        usage->var = var;
        g_hash_table_insert(w->usages, (void *)var, usage);
        LW_PUSH(w->arena, w->nest->usages, usage);
    }
    return usage;
}

static const lw_update_form *update_at(const lw_walker *w, const lw_expr *node)
{
    return node ? lw_update_at(w->facts->updates, node) : NULL;
}

/* A value set under one condition and read under another may be private after all. */
static lw_exposure exposure_of(const lw_walker *w, const lw_term *assigned)
{
    if (lw_path_has(w->state.path, assigned))
        return LW_NOT_EXPOSED;
    if (assigned->count == 0)
        return LW_EXPOSED;
    if (lw_is_certain(w->facts->solver, w->nest->context, w->level, w->state.path, assigned))
        return LW_NOT_EXPOSED;
    if (assigned->depth > 1 && !assigned->from_data)
        return LW_EXPOSED; /* in the first pass of an inner loop */
    return w->state.path || (assigned->depth == 0 && !assigned->from_data) ? LW_PERHAPS_EXPOSED : LW_EXPOSED;
}

static void note_read(lw_walker *w, const transfer *t, const lw_binding *binding)
{
    lw_usage *usage = lw_usage_of(w, binding->var);
    bool is_settled = usage->exposure == LW_EXPOSED && binding->assigned->count > 0;
    lw_exposure exposure = is_settled ? LW_EXPOSED : exposure_of(w, binding->assigned);
    usage->is_input |= exposure != LW_NOT_EXPOSED && !usage->initial;
    if (!w->level)
        return;
    const lw_update_form *update = update_at(w, t->node);
    LW_PUSH(w->arena, usage->reads, t->node);
    usage->has_plain_read |= !update;
    usage->is_suspect |= update && update->combine == LW_COMBINE_NONE;
    if (exposure > usage->exposure) {
        usage->exposure = exposure;
        usage->exposed_reads.count = 0;
    }
    if (exposure == usage->exposure && exposure != LW_NOT_EXPOSED)
        LW_PUSH(w->arena, usage->exposed_reads,
                (lw_occasion){t->place.expr, w->level, w->state.path, binding->assigned});
}

static bool is_earlier_value(const lw_atom *atom, const void *var)
{
    return atom->kind == LW_ATOM_UNKNOWN && atom->source && atom->source->kind == LW_EXPR_VAR &&
           atom->source->var == var;
}

/* A variable that is only compared may be an extreme, unless its every value leaves a trace. */
static void note_steering(lw_walker *w, const transfer *t)
{
    LW_EACH(each, w->nest->usages) {
        lw_usage *usage = *each;
        if (usage->has_plain_read || usage->accumulates || usage->steers || usage->exposure == LW_NOT_EXPOSED)
            continue;
        usage->steers = lw_term_find(t->value, is_earlier_value, usage->var) ||
                        lw_term_find(t->place.address, is_earlier_value, usage->var);
        for (const lw_path *path = w->state.path; path && !usage->steers; path = path->older)
            usage->steers = lw_term_find(path->condition, is_earlier_value, usage->var);
    }
}

static bool accumulates(const lw_update_form *update)
{
    return update && (update->combine == LW_COMBINE_SUM || update->combine == LW_COMBINE_PRODUCT ||
                      update->combine == LW_COMBINE_BIT_XOR);
}

static void note_write(lw_walker *w, const transfer *t, const lw_var *var)
{
    lw_usage *usage = lw_usage_of(w, var);
    if (!w->level) {
        usage->initial = w->state.path ? lw_walk_unknown(w, var->type, NULL) : t->value;
        return;
    }
    const lw_update_form *update = update_at(w, t->node);
    if (usage->writes.count == 0)
        usage->update = update;
    usage->has_mixed_writes |= !lw_updates_commute(update, usage->update);
    usage->accumulates |= accumulates(update);
    if (accumulates(update) && usage->exposure == LW_EXPOSED)
        note_steering(w, t);
    LW_PUSH(w->arena, usage->write_levels, w->level);
    LW_PUSH(w->arena, usage->settings,
            (lw_occasion){t->node ? t->node : t->place.expr, w->level, w->state.path, NULL});
    LW_EACH(known, usage->writes)
        if (*known == t->node)
            return;
    LW_PUSH(w->arena, usage->writes, t->node ? t->node : t->place.expr);
}

static void note_pointer(lw_walker *w, const lw_term *value)
{
    const lw_atom *base = lw_is_modelling(w) ? lw_term_base(value) : NULL;
    /* A function's address leads to no memory, and keeps its value on the device. */
    if (base && (base->kind == LW_ATOM_VAR ||
                 (base->kind == LW_ATOM_LOAD && base->type->target->kind != LW_TYPE_FUNCTION)))
        LW_PUSH(w->arena, w->nest->pointers, base);
}

static const lw_objects *objects_of(const lw_walker *w, const lw_expr *expr)
{
    return lw_is_place(expr) ? lw_objects_at(w->facts->whole, expr) : lw_points_to(w->facts->whole, expr);
}

static lw_touch *record_touch(lw_walker *w, const transfer *t, const lw_atom *base, const lw_objects *objects)
{
    lw_touch *touch = LW_NEW(w->arena, lw_touch);
    const lw_update_form *update = update_at(w, t->node);
    *touch = (lw_touch){
        .place = t->place.expr,
        .node = t->node,
        .stmt = w->stmt,
        .type = t->type,
        .base = base,
        .offset = base ? lw_term_sub(t->place.address, base->term) : lw_walk_unknown(w, &lw_type_long, NULL),
        .objects = objects,
        .subscripts = t->place.subscripts,
        .level = w->level,
        .path = w->state.path,
        .update = update,
        .order = w->nest->touches.count,
        .is_write = t->value != NULL,
        .before_loop = !w->level,
        .in_callee = w->calls > 0,
    };
    w->nest->is_unportable |= touch->before_loop && touch->is_write;
    LW_PUSH(w->arena, w->nest->touches, touch);
    return touch;
}

void lw_read_somewhere(lw_walker *w, const lw_expr *cause, const lw_objects *objects)
{
    if (lw_is_modelling(w) && objects->count > 0)
        record_touch(w, &(transfer){.place.expr = cause, .type = &lw_type_char}, NULL, objects);
}

static void clobber(lw_walker *w, const lw_var *var)
{
    lw_bind_cell(w, (lw_binding){.var = var,
                                 .type = var->type,
                                 .value = lw_walk_unknown(w, var->type, NULL),
                                 .assigned = lw_term_constant(w->terms, 0)});
}

static const lw_term *transfer_variable(lw_walker *w, const transfer *t, const lw_atom *base)
{
    const lw_var *var = base->key;
    const lw_term *offset = lw_term_sub(t->place.address, base->term);
    lw_binding cell = {.var = var, .offset = offset->constant, .type = t->type};
    bool is_whole = offset->count == 0 && lw_same_cell(&cell, &(lw_binding){.var = var, .type = var->type});
    bool is_private = lw_is_private_var(w, var), is_outer = lw_is_modelling(w) && !is_private;
    if (lw_is_modelling(w) && is_private && !lw_is_scalar(var->type))
        record_touch(w, t, base, objects_of(w, t->place.expr))->is_private = true;
    if (lw_is_modelling(w) && is_private && !g_hash_table_contains(w->nest->locals, var))
        w->nest->uses_foreign_local = true;
    if (lw_is_modelling(w) && t->value)
        g_hash_table_add(w->nest->variable_writes, (void *)t->node);
    if (is_outer && !is_whole && !t->value && offset->count == 0) {
        lw_binding whole = lw_look_up(w, w->state.bindings, (lw_binding){.var = var, .type = var->type});
        note_read(w, &(transfer){.place = t->place}, &whole);
    } else if (is_outer && !is_whole)
        lw_note_obstacle(w, LW_REASON_UNKNOWN_CONSTRUCT, t->place.expr->origin.range,
                         lw_format(w->arena, "%s is accessed as another type than its own.", var->name));
    if (offset->count > 0 || (!is_whole && !(w->nest && is_private))) {
        if (t->value)
            clobber(w, var);
        return lw_walk_unknown(w, t->type, t->place.expr);
    }
    if (t->value) {
        if (is_outer)
            note_write(w, t, var);
        cell.value = t->value;
        cell.assigned = lw_term_constant(w->terms, 1);
        lw_bind_cell(w, cell);
        return t->value;
    }
    cell = lw_look_up(w, w->state.bindings, cell);
    if (is_outer)
        note_read(w, t, &cell);
    note_pointer(w, cell.value);
    return cell.value;
}

/* A pointer of unknown origin may still be one to the nest's own variables. */
static void transfer_lost(lw_walker *w, const transfer *t)
{
    const lw_objects *objects = objects_of(w, t->place.expr);
    bool is_private = objects->count > 0;
    LW_EACH(object, *objects) {
        const lw_var *var = (*object)->kind == LW_OBJECT_VAR ? (*object)->var : NULL;
        bool is_local = var && g_hash_table_contains(w->nest->locals, var);
        if (is_local && t->value)
            clobber(w, var);
        is_private &= is_local && !lw_is_recursive(w->facts->whole, var->function);
    }
    if (w->nest->blocks.count > 0)
        lw_note_obstacle(w, LW_REASON_ALLOCATES, w->nest->blocks.items[0].call->origin.range,
                         "Each iteration allocates memory, and the pointers into it cannot all be followed.");
    if (w->recording)
        record_touch(w, t, w->nest->only_measures ? lw_term_base(t->place.address) : NULL, objects)
            ->is_private = is_private;
}

/* A real that is loaded from a varying address matters to no subscript, so nothing is assumed of it. It only
 * equals itself until the next store, which is enough to see that two tests of it agree. */
static const lw_term *loaded_value(lw_walker *w, const transfer *t, bool *is_pure)
{
    lw_atom atom = {
        .kind = LW_ATOM_LOAD, .type = t->type, .operands = {t->place.address}, .source = t->place.expr};
    *is_pure = !w->nest->only_measures && !g_hash_table_contains(w->nest->clobbered, t->place.expr) &&
               (t->type->kind != LW_TYPE_FLOAT || t->place.address->depth == 0);
    if (!*is_pure) {
        atom.kind = LW_ATOM_UNKNOWN;
        atom.key = GUINT_TO_POINTER(w->stores + 1);
        atom.depth = lw_walk_depth(w);
    }
    return lw_term_of(w->terms, atom);
}

static bool is_traceable(const lw_atom *base)
{
    return base && (base->kind == LW_ATOM_VAR || base->kind == LW_ATOM_ADDRESS || base->kind == LW_ATOM_LOAD);
}

static const lw_term *transfer_memory(lw_walker *w, const transfer *t, const lw_atom *base)
{
    if (!w->nest) {
        if (t->value)
            lw_forget_objects(w, objects_of(w, t->place.expr));
        return lw_walk_unknown(w, t->type, t->place.expr);
    }
    w->stores += t->value != NULL;
    if (t->value && w->nest->blocks.count > 0 && lw_holds_pointers(t->type))
        lw_note_obstacle(w, LW_REASON_ALLOCATES, t->place.expr->origin.range,
                         "Each iteration allocates memory, and may store a pointer to it where it outlives "
                         "the iteration.");
    if (!is_traceable(base)) {
        bool is_string = base && base->kind == LW_ATOM_APPLY && base->source->kind == LW_EXPR_DECAY;
        if (!is_string)
            transfer_lost(w, t);
        return lw_walk_unknown(w, t->type, t->place.expr);
    }
    bool is_pure = false;
    const lw_term *value = t->value ? t->value : loaded_value(w, t, &is_pure);
    if (w->recording)
        record_touch(w, t, base, objects_of(w, t->place.expr))->is_pure = is_pure;
    if (w->recording && t->value &&
        (accumulates(update_at(w, t->node)) || lw_moves_with_root(t->place.address)))
        note_steering(w, t);
    note_pointer(w, value);
    return value;
}

static const lw_term *transfer_at(lw_walker *w, transfer t);

/* Through a pointer that is one of two, it is one of two transfers. */
static const lw_term *transfer_either(lw_walker *w, transfer t, const lw_atom *choice)
{
    const lw_term *offset = lw_term_sub(t.place.address, choice->term), *values[2];
    lw_state before = w->state, first = before;
    for (int arm = 0; arm < 2; arm++) {
        first = w->state;
        w->state = before;
        lw_assume(w, arm ? lw_term_not(choice->operands[0]) : choice->operands[0]);
        t.place.address = lw_term_add(choice->operands[1 + arm], offset);
        bool is_null = lw_term_is(choice->operands[1 + arm], 0);
        values[arm] = is_null ? lw_walk_unknown(w, t.type, NULL) : transfer_at(w, t);
    }
    return lw_term_select(lw_join_state(w, first), values[0], values[1], t.type);
}

static const lw_term *transfer_at(lw_walker *w, transfer t)
{
    const lw_atom *base = lw_term_base(t.place.address);
    if (!w->state.reachable)
        return lw_walk_unknown(w, t.type, NULL);
    if (base && base->kind == LW_ATOM_SELECT)
        return transfer_either(w, t, base);
    if (base && base->kind == LW_ATOM_ADDRESS && lw_is_bound_var(w, base->key))
        return transfer_variable(w, &t, base);
    return transfer_memory(w, &t, base);
}

static bool is_bit_field(const lw_expr *place)
{
    return place->kind == LW_EXPR_MEMBER && place->field->bit_width > 0;
}

static bool is_volatile(lw_walker *w, const lw_expr *place)
{
    if (!lw_is_place(place) || !place->type->is_volatile)
        return false;
    if (lw_is_modelling(w)) {
        const char *name = lw_expr_text(w->arena, place);
        lw_note_ordered(w, LW_REASON_HIDDEN_STATE, place->origin.range, name,
                        lw_format(w->arena, "%s is volatile, so its accesses must keep their order.", name));
    }
    return true;
}

const lw_term *lw_read_place(lw_walker *w, lw_place place, const lw_type *type, const lw_expr *node)
{
    const lw_term *value = transfer_at(w, (transfer){place, type, NULL, node});
    return is_volatile(w, place.expr) || is_bit_field(place.expr) ? lw_walk_unknown(w, type, place.expr)
                                                                  : value;
}

/* Storing a bit-field rewrites its neighbours too. */
void lw_write_place(lw_walker *w, lw_place place, const lw_type *type, const lw_term *value,
                    const lw_expr *node)
{
    if (is_volatile(w, place.expr) || is_bit_field(place.expr))
        value = lw_read_place(w, place, type, NULL);
    transfer_at(w, (transfer){place, type, value, node});
}
