/* Statements and jumps, and the two ways into the walk. */
#include "analyses/loops/problem.h"
#include "analyses/loops/reasons.h"
#include "analyses/loops/walk.h"

#include "ir/tree.h"

static const lw_stmt *loop_around(const lw_stmt *stmt)
{
    for (stmt = stmt->parent; stmt && !lw_is_loop(stmt);)
        stmt = stmt->parent;
    return stmt;
}

typedef struct {
    GHashTable *wild;
    GPtrArray *labels;
    bool has_computed_goto;
} label_search;

static bool find_wild_label(const lw_stmt *stmt, void *data)
{
    label_search *search = data;
    bool is_case = stmt->kind == LW_STMT_CASE || stmt->kind == LW_STMT_DEFAULT;
    if (stmt->kind == LW_STMT_LABEL)
        g_ptr_array_add(search->labels, (void *)stmt);
    search->has_computed_goto |= stmt->kind == LW_STMT_GOTO && !stmt->target;
    if (!is_case && !(stmt->kind == LW_STMT_GOTO && stmt->target))
        return true;
    const lw_stmt *label = is_case ? stmt : stmt->target, *from = is_case ? stmt->target : stmt;
    const lw_stmt *loop = loop_around(label);
    if (label->id < from->id || (loop && !lw_stmt_contains(loop, from)))
        g_hash_table_add(search->wild, (void *)label);
    return true;
}

/* The walk goes forwards and enters loops at the top. A label reached in any other way is wild. */
static GHashTable *wild_labels(lw_loop_facts *facts, const lw_function *function)
{
    GHashTable *wild = g_hash_table_lookup(facts->wild_labels, function);
    if (wild)
        return wild;
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    label_search search = {lw_pointer_map(facts->arena), labels, false};
    lw_walk_stmt(function->body, &(lw_visitor){.stmt = find_wild_label, .data = &search});
    for (size_t i = 0; search.has_computed_goto && i < labels->len; i++)
        g_hash_table_add(search.wild, labels->pdata[i]);
    g_hash_table_insert(facts->wild_labels, (void *)function, search.wild);
    return search.wild;
}

static void jump(lw_walker *w, const lw_stmt *from, const lw_stmt *target)
{
    if (w->state.reachable)
        LW_PUSH(w->arena, w->jumps, (lw_jump){from, target, w->state});
    w->state.reachable = false;
}

/* The latest jump joins first, since it shares the most with the current state. */
void lw_land(lw_walker *w, lw_stmt_kind kind, const lw_stmt *target)
{
    for (size_t i = w->jumps.count; i-- > 0;)
        if (w->jumps.items[i].target == target && w->jumps.items[i].from->kind == kind) {
            lw_join_state(w, w->jumps.items[i].state);
            w->jumps.items[i].from = NULL;
        }
    size_t kept = 0;
    for (size_t i = 0; i < w->jumps.count; i++)
        if (w->jumps.items[i].from)
            w->jumps.items[kept++] = w->jumps.items[i];
    w->jumps.count = kept;
}

static const lw_term *peek_at_condition(lw_walker *w, const lw_expr *condition)
{
    w->recording = false;
    const lw_term *value = lw_evaluate_condition(w, condition);
    w->recording = true;
    return value;
}

/* After an extreme's assignments: its opener must have closed for good. */
static void check_opener(lw_walker *w, const lw_update_form *form, const lw_term *before)
{
    const lw_level *root = w->level;
    while (root && root->parent)
        root = root->parent;
    const lw_term *closes = form->opener_is_sentinel || !root
                                ? lw_term_not(peek_at_condition(w, form->opener))
                                : lw_term_or(lw_term_not(before), lw_term_not(lw_term_truth(root->counter)));
    if (!lw_is_certain(w->facts->solver, w->nest->context, w->level, w->state.path, closes))
        LW_PUSH(w->arena, w->nest->loose_openers, form->opener);
}

static void run_if(lw_walker *w, const lw_stmt *stmt)
{
    if (w->nest)
        lw_recognise_test(w->facts->updates, stmt);
    const lw_update_form *form = lw_is_modelling(w) ? lw_update_of_test(w->facts->updates, stmt) : NULL;
    const lw_term *opens = form && form->opener ? peek_at_condition(w, form->opener) : NULL;
    const lw_term *test = lw_evaluate_condition(w, stmt->expr);
    lw_state before = w->state;
    unsigned checks = w->checks;
    size_t jumps = w->jumps.count;
    lw_assume(w, test);
    lw_run_stmt(w, stmt->body);
    if (opens && w->state.reachable)
        check_opener(w, form, opens);
    lw_state after = w->state;
    w->state = before;
    lw_assume(w, lw_term_not(test));
    if (stmt->otherwise)
        lw_run_stmt(w, stmt->otherwise);
    bool is_check = w->checks > checks && w->jumps.count == jumps && after.reachable != w->state.reachable;
    lw_join_state(w, after);
    /* Every iteration passes a check, so what follows one is not conditional. */
    if (is_check && w->state.path && w->state.path->older == before.path)
        w->state.path = before.path;
}

static const lw_term *selects(lw_walker *w, const lw_stmt *label)
{
    const lw_term *low = lw_term_constant(w->terms, label->low),
                  *high = lw_term_constant(w->terms, label->high);
    if (label->low < 0 && w->selector->least >= 0)
        return lw_term_of(w->terms, (lw_atom){.kind = LW_ATOM_UNKNOWN,
                                              .type = &lw_type_condition,
                                              .key = label,
                                              .operands = {w->selector}});
    if (low == high)
        return lw_term_equal(w->selector, low);
    return lw_term_and(lw_term_at_least(w->selector, low), lw_term_at_least(high, w->selector));
}

typedef struct {
    lw_walker *w;
    const lw_stmt *owner;
    const lw_term *unmatched;
    bool has_default;
} case_search;

static bool note_case(const lw_stmt *stmt, void *data)
{
    case_search *search = data;
    if (stmt->kind == LW_STMT_CASE && stmt->target == search->owner)
        search->unmatched = lw_term_and(search->unmatched, lw_term_not(selects(search->w, stmt)));
    search->has_default |= stmt->kind == LW_STMT_DEFAULT && stmt->target == search->owner;
    return true;
}

static case_search find_cases(lw_walker *w, const lw_stmt *owner)
{
    case_search search = {w, owner, lw_term_constant(w->terms, 1), false};
    lw_walk_stmt(owner->body, &(lw_visitor){.stmt = note_case, .data = &search});
    return search;
}

static void join_from_switch(lw_walker *w, const lw_term *condition)
{
    lw_state fallen = w->state;
    w->state = w->switched;
    lw_assume(w, condition);
    lw_state jumped = w->state;
    w->state = fallen;
    lw_join_state(w, jumped);
}

static void run_switch(lw_walker *w, const lw_stmt *stmt)
{
    const lw_term *outer_selector = w->selector, *selector = lw_evaluate(w, stmt->expr);
    lw_state outer = w->switched;
    w->selector = selector;
    w->switched = w->state;
    w->state.reachable = false;
    lw_run_stmt(w, stmt->body);
    case_search cases = find_cases(w, stmt);
    if (!cases.has_default)
        join_from_switch(w, cases.unmatched);
    lw_land(w, LW_STMT_BREAK, stmt);
    w->selector = outer_selector;
    w->switched = outer;
}

static void run_label(lw_walker *w, const lw_stmt *stmt)
{
    if (g_hash_table_contains(wild_labels(w->facts, stmt->function), stmt)) {
        w->state.reachable = true;
        lw_note_obstacle(w, LW_REASON_UNKNOWN_CONSTRUCT, stmt->origin.range,
                         "Control jumps back to this label, or to it from outside its loop.");
    } else if (stmt->kind == LW_STMT_LABEL) {
        lw_land(w, LW_STMT_GOTO, stmt);
    } else {
        join_from_switch(w, stmt->kind == LW_STMT_CASE ? selects(w, stmt)
                                                       : find_cases(w, stmt->target).unmatched);
    }
    lw_run_stmt(w, stmt->body);
}

static void run_return(lw_walker *w, const lw_stmt *stmt)
{
    const lw_term *value = stmt->expr ? lw_evaluate(w, stmt->expr) : NULL;
    if (value && w->result && lw_same_type(stmt->expr->type, w->result->type))
        lw_bind_cell(w, (lw_binding){.var = w->result,
                                     .type = w->result->type,
                                     .value = value,
                                     .assigned = lw_term_constant(w->terms, 1)});
    jump(w, stmt, stmt->function->body);
}

static void run_opaque(lw_walker *w, const lw_stmt *stmt)
{
    const char *what = stmt->kind == LW_STMT_GOTO ? "a computed goto" : stmt->text;
    lw_note_obstacle(w, LW_REASON_UNKNOWN_CONSTRUCT, stmt->origin.range,
                     lw_format(w->arena, "The loop contains %s, which the analysis does not model.", what));
    if (w->nest)
        return;
    lw_forget_objects(w, lw_effects_of_stmt(w->facts->whole, stmt)->writes);
    LW_EACH(var, stmt->vars)
        if (lw_is_bound_var(w, *var))
            lw_declare_local(w, *var, lw_walk_unknown(w, (*var)->type, NULL));
}

/* Its label has been noted as an obstacle, and it is no exit. */
static bool jumps_back_within(const lw_walker *w, const lw_stmt *stmt)
{
    return stmt->kind == LW_STMT_GOTO && stmt->target->id < stmt->id && w->nest &&
           (w->calls > 0 || lw_stmt_contains(w->nest->original, stmt->target));
}

static void run_reachable(lw_walker *w, const lw_stmt *stmt)
{
    switch (stmt->kind) {
    case LW_STMT_EXPR:
        lw_evaluate_and_drop(w, stmt->expr);
        break;
    case LW_STMT_DECLARE:
        LW_EACH(length, stmt->lengths)
            g_hash_table_insert(w->lengths, (void *)*length, (void *)lw_evaluate(w, *length));
        LW_EACH(var, stmt->vars)
            if (lw_is_automatic(*var))
                lw_declare_local(w, *var, NULL);
        break;
    case LW_STMT_RETURN:
        run_return(w, stmt);
        break;
    case LW_STMT_GOTO:
    case LW_STMT_BREAK:
    case LW_STMT_CONTINUE:
        if (!stmt->target)
            run_opaque(w, stmt);
        else if (jumps_back_within(w, stmt))
            w->state.reachable = false;
        else
            jump(w, stmt, stmt->target);
        break;
    case LW_STMT_OPAQUE:
        run_opaque(w, stmt);
        break;
    default:
        break;
    }
}

/* Unreachable code is still gone through, for the labels in it. */
void lw_run_stmt(lw_walker *w, const lw_stmt *stmt)
{
    const lw_stmt *outer = w->stmt, *around = w->innermost;
    if (w->nest && lw_slicing_skips(w->nest->slicing, stmt))
        return;
    w->innermost = stmt;
    if (w->calls == 0)
        w->stmt = stmt;
    if (stmt->kind == LW_STMT_IF)
        run_if(w, stmt);
    else if (stmt->kind == LW_STMT_SWITCH)
        run_switch(w, stmt);
    else if (lw_is_loop(stmt))
        lw_run_loop(w, stmt);
    else if (stmt->kind == LW_STMT_LABEL || stmt->kind == LW_STMT_CASE || stmt->kind == LW_STMT_DEFAULT)
        run_label(w, stmt);
    else if (w->state.reachable)
        run_reachable(w, stmt);
    LW_EACH(child, stmt->children)
        lw_run_stmt(w, *child);
    w->stmt = outer;
    w->innermost = around;
}

static void walk(lw_walker w, const lw_stmt *stmt)
{
    g_autoptr(lw_arena) maps = lw_arena_new();
    w.state.reachable = w.recording = true;
    w.lengths = lw_pointer_map(maps);
    w.copies = lw_pointer_map(maps);
    w.changed = lw_pointer_map(maps);
    w.usages = lw_pointer_map(maps);
    lw_run_stmt(&w, stmt);
}

void lw_find_contexts(lw_loop_facts *facts, lw_contexts *contexts)
{
    const lw_function *function = contexts->function;
    contexts->is_complete = g_hash_table_size(wild_labels(facts, function)) == 0 &&
                            !lw_effects_of_function(facts->whole, function)->causes[LW_EFFECT_SETJMP].what;
    if (contexts->is_complete)
        walk((lw_walker){.facts = facts,
                         .arena = contexts->arena,
                         .terms = lw_terms_new(contexts->arena),
                         .contexts = contexts->by_loop},
             function->body);
}

void lw_walk_nest(lw_nest *nest)
{
    nest->terms = lw_terms_new(nest->arena);
    nest->variable_writes = lw_pointer_map(nest->arena);
    nest->locals = lw_pointer_map(nest->arena);
    walk((lw_walker){.facts = nest->facts, .arena = nest->arena, .terms = nest->terms, .nest = nest},
         nest->stmt);
}
