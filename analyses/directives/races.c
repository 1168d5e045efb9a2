/* Whether two iterations of a shared-out loop can meet in memory. It asks the questions behind the loop's
 * verdict again, leaving out what the directives make private or exclusive. */
#include "analyses/directives/checker.h"

#include "analyses/loops/judge.h"
#include "analyses/loops/publish.h"
#include "analyses/loops/reasons.h"
#include "ir/print.h"
#include "ir/tree.h"

enum { MOST_PAIRS = 4000, MOST_GUARDS_SHOWN = 3 };

typedef struct {
    lw_checker *c;
    const lw_team *team;
    const lw_loop *loop;
    lw_nest *nest;
    lw_needs needs;
    int pairs;
} inquiry;

/* ---- What is out of the question ---- */

static bool is_copied(const inquiry *q, const lw_memory *memory)
{
    const lw_array *array = &memory->array;
    lw_privacy privacy = array->root ? lw_privacy_in(q->c, q->team, array->root) : (lw_privacy){0};
    return memory->is_private ||
           (privacy.is_private && (array->is_storage || (privacy.item && privacy.item->is_section)));
}

static bool is_copied_at(const inquiry *q, const lw_touch *touch)
{
    const lw_array *array = &touch->memory->array;
    if (touch->is_private || !array->root || !touch->stmt)
        return touch->is_private;
    for (const lw_directive *each = lw_directive_around(q->c->input.directives, touch->stmt);
         each && each != q->team->directive; each = each->outer) {
        const lw_item *item = lw_item_for(each, LW_CLAUSE_PRIVATE, array->root, NULL);
        if (item && (array->is_storage || item->is_section))
            return true;
    }
    return false;
}

static bool is_varying_atom(const lw_atom *atom, const void *team)
{
    return (atom->kind == LW_ATOM_VAR || atom->kind == LW_ATOM_ADDRESS) &&
           lw_is_among(&((const lw_team *)team)->varying, atom->key);
}

static bool differs_by_thread(const inquiry *q, const lw_touch *touch)
{
    const lw_var *root = touch->memory->array.root;
    bool is_so = lw_term_find(touch->base->term, is_varying_atom, q->team) ||
                 lw_term_find(touch->offset, is_varying_atom, q->team) ||
                 (touch->memory->table && root && is_copied(q, touch->memory->table));
    for (const lw_path *path = touch->path; path; path = path->older)
        is_so = is_so || lw_term_find(path->condition, is_varying_atom, q->team);
    return is_so;
}

/* A loop's facts allow that a[0][i] runs on into a[1]. A program that is right by C's rules does not. */
static bool are_in_different_rows(const lw_expr *a, const lw_expr *b, bool differ)
{
    if (a->kind != b->kind || (a->kind != LW_EXPR_INDEX && a->kind != LW_EXPR_DECAY))
        return differ && a->kind == LW_EXPR_VAR && lw_same_expr(a, b);
    const lw_expr *first = a->kind == LW_EXPR_INDEX ? lw_skip_casts(lw_operand(a, 1)) : a;
    const lw_expr *second = b->kind == LW_EXPR_INDEX ? lw_skip_casts(lw_operand(b, 1)) : b;
    differ |= first->kind == LW_EXPR_INT && second->kind == LW_EXPR_INT && first->integer != second->integer;
    return are_in_different_rows(lw_operand(a, 0), lw_operand(b, 0), differ);
}

/* ---- How sure a dependence is ---- */

static bool depends_on_data(const lw_touch *touch)
{
    for (const lw_path *path = touch->path; path; path = path->older)
        if (path->condition->from_data)
            return true;
    return false;
}

static bool stores_constant(const lw_touch *touch)
{
    return touch->node && lw_stores_constant(touch->node);
}

/* Whether the condition of an `if` clause reads the variable, perhaps through a constant of its own. */
static bool is_tested_by(const inquiry *q, const lw_expr *condition, const lw_var *var)
{
    const lw_var *read = condition->kind == LW_EXPR_VAR ? condition->var : NULL;
    LW_EACH(operand, condition->operands)
        if (is_tested_by(q, *operand, var))
            return true;
    return read && (read == var ||
                    (read->init && lw_is_automatic(read) && !lw_expr_names(read->init, read) &&
                     lw_is_never_reassigned(q->c->input.whole, read) && is_tested_by(q, read->init, var)));
}

static bool is_tested(const inquiry *q, const lw_var *var)
{
    for (const lw_directive *each = q->team->directive; each; each = each->outer)
        LW_EACH(clause, each->clauses)
            if (!(each->parts & LW_PART_DATA) && g_str_equal(clause->name, "if") && clause->value &&
                is_tested_by(q, clause->value, var))
                return true;
    return false;
}

static bool is_tested_atom(const lw_atom *atom, const void *q)
{
    return atom->kind == LW_ATOM_VAR && is_tested(q, atom->key);
}

/* Null if the two surely meet, and that matters. */
static const char *doubt_about(const inquiry *q, const lw_touch *write, const lw_touch *other)
{
    bool is_update = write->offset == other->offset && !other->is_write;
    if (!is_update && (depends_on_data(write) || (other->is_write && depends_on_data(other))))
        return "The data decide whether both happen.";
    if (stores_constant(write) && stores_constant(other) &&
        lw_same_expr(lw_operand(write->node, 1), lw_operand(other->node, 1)))
        return "Both store the same value.";
    if (lw_term_find(lw_term_sub(write->offset, other->offset), is_tested_atom, q))
        return "The if clause may rule that out.";
    return NULL;
}

/* How many iterations after `a` has touched an element `b` does, if that is always the same. */
static bool distance_of(const inquiry *q, const lw_touch *a, const lw_touch *b, int64_t *distance)
{
    const lw_term *slope = NULL, *rest = NULL, *gap = lw_term_resolve(lw_term_sub(a->offset, b->offset));
    if (gap->count || !lw_term_linear(a->offset, lw_term_atom(q->nest->root->counter), &slope, &rest) ||
        slope->count || !slope->constant || rest->depth > 0)
        return false;
    *distance = gap->constant / slope->constant;
    return true;
}

/* An index that is worked out from data, as a bin's is, repeats. One that is only looked up may not. */
static bool is_computed_from_data(const lw_atom *atom, G_GNUC_UNUSED const void *data)
{
    return atom->term->from_data && atom->kind == LW_ATOM_APPLY && atom->type->kind == LW_TYPE_FLOAT;
}

static bool is_folded(const lw_atom *atom, G_GNUC_UNUSED const void *data)
{
    return atom->term->from_data && (atom->kind == LW_ATOM_MOD || atom->kind == LW_ATOM_DIV);
}

static bool surely_repeats(const lw_touch *touch)
{
    const lw_expr *update = touch->update->assignment;
    bool counts = update->kind == LW_EXPR_STEP ||
                  (update->op == LW_OP_ADD && lw_skip_casts(lw_operand(update, 1))->kind == LW_EXPR_INT);
    return touch->offset->from_data && (counts || lw_term_find(touch->offset, is_computed_from_data, NULL) ||
                                        lw_term_find(touch->offset, is_folded, NULL));
}

/* ---- Findings ---- */

static void add_witness(const inquiry *q, lw_finding *finding, const lw_reason *reason)
{
    const lw_witness *w = reason->witness;
    const char *given = w && w->given ? lw_format(q->c->input.arena, "with %s, ", w->given) : "";
    if (!w || !w->first || !w->second) {
        lw_add_clue(q->c, finding, reason->at, "it is here");
        return;
    }
    lw_add_clue(q->c, finding, w->first->origin.range, "%s%s %s %s here", given, w->first_iteration,
                w->first_writes ? "writes" : "reads", w->element);
    lw_add_clue(q->c, finding, w->second->origin.range, "%s %s it here", w->second_iteration,
                w->second_writes ? "writes" : "reads");
}

static const void *subject_of(const inquiry *q, const lw_memory *memory)
{
    return memory->array.root ? (const void *)memory->array.root : q->loop;
}

static void report_update(const inquiry *q, const lw_touch *touch, const lw_reason *reason, bool is_certain)
{
    lw_checker *c = q->c;
    const lw_directive *directive = q->team->directive;
    const lw_expr *update = touch->update->assignment;
    lw_finding *finding =
        lw_report(c, directive, subject_of(q, touch->memory), is_certain ? LW_ERROR : LW_WARNING,
                  LW_CHECK_MISSING_ATOMIC,
                  is_certain ? "Several iterations update the same %s, and updates that meet are lost."
                             : "If two iterations update the same %s, one update may be lost.",
                  lw_expr_text(c->input.arena, touch->place));
    add_witness(q, finding, reason);
    if (!touch->in_callee && touch->stmt->kind == LW_STMT_EXPR && touch->stmt->expr == update &&
        update->op != LW_OP_NONE && !g_hash_table_contains(c->protectors, touch->place))
        finding->fix = lw_fix_by_atomic(c->input.arena, directive, touch->stmt);
}

static void report_scratch(const inquiry *q, const lw_touch *touch, const lw_reason *reason)
{
    const lw_array *array = &touch->memory->array;
    const lw_directive *directive = q->team->directive;
    const lw_clause *shared = NULL;
    const lw_item *item = lw_item_for(directive, LW_CLAUSE_SHARED, array->root, &shared);
    lw_finding *finding =
        lw_report(q->c, directive, subject_of(q, touch->memory), LW_ERROR, LW_CHECK_MISSING_PRIVATE,
                  "%s is shared, but each iteration needs its own: threads overwrite each other's values.",
                  array->name);
    add_witness(q, finding, reason);
    if (!array->is_storage || array->live_out || !lw_is_automatic(array->root) ||
        lw_item_for(directive, LW_CLAUSE_DATA, array->root, NULL))
        return;
    finding->fix = item ? lw_fix_by_moving(q->c->input.arena, directive, shared, item, "private(")
                        : lw_fix_by_adding(q->c->input.arena, directive, "private(", array->name);
}

static void report_unproven(const inquiry *q, const void *subject, const lw_reason *reason, const char *doubt)
{
    add_witness(q,
                lw_report(q->c, q->team->directive, subject, LW_WARNING, LW_CHECK_UNPROVEN,
                          "The iterations are not proven independent. %s%s%s", reason->message,
                          doubt ? " " : "", doubt ? doubt : ""),
                reason);
}

/* ---- Pairs ---- */

/* Lanes in step keep a dependence that runs down the text, and any that is longer than they are wide. */
static lw_outcome test_in_step(inquiry *q, lw_pair pair, lw_reason *reason)
{
    const lw_touch *later = pair.first->order >= pair.second->order ? pair.first : pair.second;
    pair.second = later == pair.first ? pair.second : pair.first;
    pair.first = later;
    pair.relation.only_earlier = true;
    int64_t distance = 0, safe = q->team->safe_length;
    bool is_known = distance_of(q, pair.first, pair.second, &distance);
    if (safe == 1 || (safe && is_known && distance >= safe))
        return LW_INDEPENDENT;
    lw_outcome outcome = lw_test_pair(&pair, &q->needs, reason);
    return outcome == LW_DEPENDENT && safe && !is_known && lw_moves_with_root(later->offset) ? LW_UNDECIDED
                                                                                             : outcome;
}

/* Returns whether it has found an error. */
static bool check_pair(inquiry *q, const lw_touch *write, const lw_touch *other, const lw_term *displacement)
{
    lw_checker *c = q->c;
    const lw_directive *protector = g_hash_table_lookup(c->protectors, write->place);
    bool is_excluded = lw_exclude_each_other(c, write->place, other->place);
    bool commute = lw_updates_commute(write->update, other->update);
    /* Exclusion keeps two iterations apart, but does not say which goes first. */
    bool needs_order = write->offset != other->offset && !commute && !other->is_write &&
                       lw_moves_with_root(write->offset) && !write->offset->from_data;
    if (is_excluded && (lw_enclosing(protector, LW_PART_ORDERED) || !needs_order))
        return false;
    const lw_level *root = q->nest->root;
    lw_pair pair = {q->nest, {.first = root, .second = root}, write, other, displacement, true, true};
    if (!displacement && (lw_never_meet(write, other) || lw_subscripts_differ(&pair) ||
                          are_in_different_rows(write->place, other->place, false)))
        return false;
    lw_reason reason = {LW_REASON_BUDGET, write->place->origin.range,
                        "The loop has more pairs of accesses than the budget allows.", NULL};
    lw_outcome outcome = q->pairs++ > MOST_PAIRS             ? LW_UNDECIDED
                         : q->team->is_simd && !displacement ? test_in_step(q, pair, &reason)
                                                             : lw_test_pair(&pair, &q->needs, &reason);
    if (outcome == LW_INDEPENDENT)
        return false;
    if (differs_by_thread(q, write) || differs_by_thread(q, other)) {
        lw_report(c, q->team->directive, subject_of(q, write->memory), LW_NOTE, LW_CHECK_NOT_CHECKED,
                  "Each thread may reach its own part of %s, so races on it were not checked.",
                  write->memory->array.name);
        return false;
    }
    const char *doubt = outcome == LW_DEPENDENT ? doubt_about(q, write, other) : NULL;
    bool is_certain = outcome == LW_DEPENDENT && !doubt;
    if (commute) {
        is_certain = is_certain || surely_repeats(write);
        report_update(q, write, &reason, is_certain);
    } else if (!is_certain)
        report_unproven(q, subject_of(q, write->memory), &reason, doubt);
    else if (write->memory->array.role == LW_ARRAY_SCRATCH && !lw_moves_with_root(write->offset))
        report_scratch(q, write, &reason);
    else
        add_witness(q,
                    lw_report(c, q->team->directive, subject_of(q, write->memory), LW_ERROR, LW_CHECK_RACE,
                              "The iterations of the loop at line %u cannot run at once. %s%s",
                              q->loop->stmt->origin.range.line, reason.message,
                              is_excluded ? " Keeping them apart does not keep them in order." : ""),
                    &reason);
    return is_certain;
}

static bool check_memories(inquiry *q, const lw_memory *written, const lw_memory *other)
{
    const lw_term *displacement = written == other ? NULL : lw_displacement(q->nest, written, other);
    if (written != other && !displacement)
        return false;
    lw_touches writes = lw_distinct_touches(q->nest, written), others = lw_distinct_touches(q->nest, other);
    for (int both_write = 0; both_write < 2; both_write++)
        for (size_t i = 0; i < writes.count; i++)
            for (size_t k = both_write && written == other ? i : 0; k < others.count; k++) {
                const lw_touch *a = writes.items[i], *b = others.items[k];
                if (a->is_write && b->is_write == both_write && !is_copied_at(q, a) && !is_copied_at(q, b) &&
                    check_pair(q, a, b, displacement))
                    return true;
            }
    return false;
}

/* ---- Loops ---- */

static void check_copied(const inquiry *q, const lw_memory *memory)
{
    const lw_array *array = &memory->array;
    lw_privacy privacy = memory->is_private ? (lw_privacy){0} : lw_privacy_in(q->c, q->team, array->root);
    const lw_touch *first = memory->touches.count ? memory->touches.items[0] : NULL;
    if (!privacy.clause || !first)
        return;
    if (privacy.clause->kind == LW_CLAUSE_REDUCTION && first->update)
        lw_check_operator(q->c, privacy, first->update->combine, first->update->assignment);
    if (privacy.clause->kind != LW_CLAUSE_PRIVATE || privacy.directive != q->team->directive ||
        q->loop->stmt != privacy.directive->stmt || first->is_write || (array->is_written && first->path))
        return;
    lw_finding *finding = lw_report(
        q->c, privacy.directive, array->root, LW_ERROR, LW_CHECK_MISSING_FIRSTPRIVATE,
        "%s is private, so it starts with no value, but the loop reads it before it sets it.", array->name);
    lw_add_clue(q->c, finding, first->place->origin.range, "it is read here");
    if (!array->is_written)
        finding->fix = lw_fix_by_moving(q->c->input.arena, privacy.directive, privacy.clause, privacy.item,
                                        "firstprivate(");
}

static bool is_covered(const inquiry *q, const lw_need *need)
{
    const lw_memory *const both[] = {need->first, need->second};
    bool are_tested = need->first != NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        if (both[i] && need->kind == LW_GUARD_DISJOINT && is_copied(q, both[i]))
            return true;
        are_tested &= !both[i] || (both[i]->array.root && is_tested(q, both[i]->array.root));
    }
    return are_tested || (need->condition && lw_term_find(need->condition, is_tested_atom, q));
}

static void check_needs(inquiry *q)
{
    lw_nest *nest = q->nest;
    lw_needs open = {0};
    LW_EACH(need, nest->separations)
        LW_PUSH(nest->arena, q->needs, *need);
    LW_EACH(need, q->needs)
        if (!is_covered(q, need))
            LW_PUSH(nest->arena, open, *need);
    lw_guards guards = {0};
    lw_strings texts = {0};
    bool is_complete = lw_make_guards(nest, &open, &guards) && nest->is_separated && nest->root->is_exact;
    GHashTable *said = lw_string_map(q->c->input.arena);
    LW_EACH(guard, guards)
        if (g_hash_table_add(said, lw_strdup(q->c->input.arena, guard->text)) &&
            texts.count <= MOST_GUARDS_SHOWN)
            LW_PUSH(q->c->input.arena, texts, texts.count < MOST_GUARDS_SHOWN ? guard->text : "more");
    if (!is_complete && q->loop->reasons.count)
        report_unproven(q, q->team->directive, q->loop->reasons.items, NULL);
    else if (texts.count)
        lw_report(q->c, q->team->directive, &q->team->directive->stmt, LW_WARNING, LW_CHECK_UNPROVEN,
                  "The iterations are independent only if %s, which no if clause tests.",
                  lw_join(q->c->input.arena, &texts, ", and "));
}

static bool find_exit(const lw_stmt *stmt, void *data)
{
    const lw_stmt **loop = data;
    if (stmt->kind == LW_STMT_RETURN || (stmt->kind == LW_STMT_BREAK && stmt->target == loop[0]))
        loop[1] = stmt;
    return true;
}

static void explain_unmodelled(const inquiry *q)
{
    const lw_stmt *loop_and_exit[] = {q->loop->stmt, NULL};
    const lw_directive *directive = q->team->directive;
    const lw_expr *asks = lw_find_call(q->loop->stmt, "^omp_get_(thread|team)_num$");
    lw_walk_stmt(q->loop->stmt, &(lw_visitor){.stmt = find_exit, .data = (void *)loop_and_exit});
    if (loop_and_exit[1])
        lw_add_clue(q->c,
                    lw_report(q->c, directive, directive, LW_ERROR, LW_CHECK_RACE,
                              "An iteration may leave the loop, and later ones must then not run."),
                    loop_and_exit[1]->origin.range, "it leaves here");
    else if (asks)
        lw_report(
            q->c, directive, directive, LW_NOTE, LW_CHECK_NOT_CHECKED,
            "The loop asks for its thread's number, which is not modelled, so its arrays were not checked.");
    else if (q->loop->reasons.count)
        report_unproven(q, directive, q->loop->reasons.items, "So its arrays were not checked.");
}

static void check_loop(inquiry *q)
{
    lw_nest *nest = q->nest;
    if (!nest || nest->ordered.id || nest->obstacle.id || !nest->root) {
        explain_unmodelled(q);
        return;
    }
    bool has_error = false;
    LW_EACH(written, nest->memories) {
        if ((*written)->base && is_copied(q, *written))
            check_copied(q, *written);
        if (!(*written)->base || !(*written)->array.is_written || is_copied(q, *written))
            continue;
        LW_EACH(other, nest->memories)
            if ((*other)->base && check_memories(q, *written, *other)) {
                has_error = true;
                break;
            }
    }
    if (!has_error)
        check_needs(q);
}

void lw_check_arrays(lw_checker *c, const lw_team *team)
{
    LW_EACH(stmt, team->loops) {
        const lw_loop *loop = lw_loop_of(c->input.loops, *stmt);
        if (loop)
            check_loop(&(inquiry){c, team, loop, .nest = loop->recipe ? lw_nest_of(loop) : NULL});
    }
}
