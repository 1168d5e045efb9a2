/* What lies around the shared-out loops: the code that every thread of a region runs, the barriers between
 * loops, and the order in which a device's threads meet memory. */
#include "analyses/directives/checker.h"

#include "analyses/loops/nests.h"
#include "ir/print.h"
#include "ir/tree.h"

/* ---- Code that every thread runs ---- */

typedef struct {
    lw_checker *c;
    const lw_team *team;
    const lw_stmt *stmt; /* whose own expressions are being looked at */
} survey;

static bool names_varying(const lw_team *team, const lw_expr *expr)
{
    LW_EACH(var, team->varying)
        if (lw_expr_names(expr, *var))
            return true;
    LW_EACH(operand, expr->operands)
        if (names_varying(team, *operand))
            return true;
    return expr->kind == LW_EXPR_CALL;
}

static bool is_run_by_all(const survey *s)
{
    for (const lw_stmt *stmt = s->stmt; stmt != s->team->directive->stmt; stmt = stmt->parent)
        if (stmt->parent->expr && names_varying(s->team, stmt->parent->expr))
            return false;
    return true;
}

/* The variable through which a place is reached; `*is_own` tells if the place lies in its storage. */
static const lw_var *root_of(const lw_expr *place, bool *is_own)
{
    *is_own = true;
    for (; place->kind != LW_EXPR_VAR && place->operands.count; place = lw_operand(place, 0))
        *is_own &= place->kind != LW_EXPR_LOAD;
    return place->kind == LW_EXPR_VAR ? place->var : NULL;
}

static const char *pattern_for(lw_arena *arena, const lw_function *function)
{
    g_autofree char *name = g_regex_escape_string(function->name, -1);
    return lw_format(arena, "^%s$", name);
}

static bool has_directive(const lw_checker *c, const lw_function *function, unsigned parts)
{
    LW_EACH(each, c->input.directives->all)
        if (((*each)->parts & parts) && (*each)->within &&
            ((*each)->within->function == function ||
             (!(*each)->outer &&
              lw_find_call(function->body, pattern_for(c->input.arena, (*each)->within->function)))))
            return true;
    return false;
}

/* A function with a `for` directive of its own is checked there. */
static void check_call(const survey *s, const lw_expr *call)
{
    lw_checker *c = s->c;
    const lw_directive *directive = s->team->directive;
    const lw_function *callee = lw_direct_callee(call);
    if (callee && (!callee->body || has_directive(c, callee, LW_PART_FOR)))
        return;
    LW_EACH(object, *lw_effects_of_call(c->input.whole, call)->writes)
        if (!(*object)->var || !lw_privacy_in(c, s->team, (*object)->var).is_private) {
            bool is_divided = !callee || has_directive(c, callee, UINT_MAX) || s->team->asks_thread;
            lw_add_clue(c,
                        lw_report(c, directive, directive, is_divided ? LW_NOTE : LW_WARNING,
                                  is_divided ? LW_CHECK_NOT_CHECKED : LW_CHECK_UNPROVEN,
                                  "Every thread of the region calls a function that writes %s, and races "
                                  "within it were not checked.",
                                  (*object)->name),
                        call->origin.range, "the call is here");
            return;
        }
}

static bool check_store(const lw_expr *expr, void *data)
{
    const survey *s = data;
    if (expr->kind == LW_EXPR_CALL)
        check_call(s, expr);
    lw_checker *c = s->c;
    const lw_directive *directive = s->team->directive;
    const lw_expr *place =
        expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP ? lw_operand(expr, 0) : NULL;
    bool is_own = false;
    const lw_var *root = place ? root_of(place, &is_own) : NULL;
    if (!root || g_hash_table_contains(c->protectors, place) ||
        (is_own && lw_privacy_in(c, s->team, root).is_private))
        return true;
    if (names_varying(s->team, place) || !is_run_by_all(s)) {
        lw_report(
            c, directive, directive, LW_NOTE, LW_CHECK_NOT_CHECKED,
            "The threads divide some work among themselves, which is not modelled, so it was not checked.");
        return true;
    }
    bool is_update =
        expr->op != LW_OP_NONE || (place->kind == LW_EXPR_VAR && lw_expr_names(lw_operand(expr, 1), root));
    bool is_temporary =
        place->kind == LW_EXPR_VAR && (is_update ? s->stmt->step == expr : names_varying(s->team, expr));
    const char *text = lw_expr_text(c->input.arena, place);
    lw_finding *finding =
        lw_report(c, directive, root, is_update || is_temporary ? LW_ERROR : LW_WARNING,
                  is_temporary ? LW_CHECK_MISSING_PRIVATE
                  : is_update  ? LW_CHECK_RACE
                               : LW_CHECK_UNPROVEN,
                  "Every thread of the region %s the shared %s, and nothing keeps them apart.",
                  is_update ? "updates" : "sets", text);
    lw_add_clue(c, finding, place->origin.range,
                "no for, single, critical or atomic directive is around this");
    if (is_temporary && !lw_item_for(directive, LW_CLAUSE_SHARED, root, NULL) &&
        !lw_is_live_after(c->input.whole, directive->stmt, root))
        finding->fix = lw_fix_by_adding(c->input.arena, directive, "private(", root->name);
    return true;
}

static bool survey_statement(const lw_stmt *stmt, void *data)
{
    survey *s = data;
    const lw_directive *around = lw_directive_around(s->c->input.directives, stmt);
    if (around != s->team->directive && !(around->parts & LW_PART_ATOMIC))
        return false;
    lw_exprs own = lw_own_exprs(s->c->input.arena, stmt);
    s->stmt = stmt;
    LW_EACH(expr, own)
        lw_walk_expr(*expr, &(lw_visitor){.expr = check_store, .data = s});
    return true;
}

/* ---- Barriers ---- */

static bool ends_in_barrier(const lw_directive *directive)
{
    return (directive->parts & (LW_PART_FOR | LW_PART_SINGLE)) && !lw_clause_named(directive, "nowait");
}

static const lw_object *shared_in_both(lw_checker *c, const lw_team *team, const lw_objects *a,
                                       const lw_objects *b)
{
    LW_EACH(object, *a)
        if (lw_objects_may_include(b, *object) &&
            !((*object)->var && lw_privacy_in(c, team, (*object)->var).is_private))
            return *object;
    return NULL;
}

static bool is_exclusive(const lw_directive *a, const lw_directive *b)
{
    return a && b && (a->parts & b->parts & (LW_PART_MASTER | LW_PARTS_THAT_EXCLUDE));
}

/* The name of something shared that one statement writes and the other uses; or null. */
static const char *clash_of(lw_checker *c, const lw_team *team, const lw_stmt *first, const lw_stmt *second)
{
    lw_uses ours = lw_uses_in(c, first, false), theirs = lw_uses_in(c, second, false);
    LW_EACH(a, ours) {
        if (lw_privacy_in(c, team, a->var).is_private || lw_is_private_further_in(c, team, a->var, a->stmt))
            continue;
        LW_EACH(b, theirs)
            if (a->var == b->var && (a->assignment || b->assignment) &&
                !lw_exclude_each_other(c, a->place, b->place) &&
                !lw_is_private_further_in(c, team, b->var, b->stmt))
                return a->var->name;
    }
    const lw_effects *a = lw_effects_of_stmt(c->input.whole, first),
                     *b = lw_effects_of_stmt(c->input.whole, second);
    const lw_object *object = shared_in_both(c, team, a->writes, b->reads);
    object = object ? object : shared_in_both(c, team, b->writes, a->reads);
    object = object ? object : shared_in_both(c, team, a->writes, b->writes);
    return object && !(object->var && lw_is_scalar(object->var->type)) ? object->name : NULL;
}

static const lw_directive *own_directive(const lw_checker *c, const lw_team *team, const lw_stmt *stmt)
{
    const lw_directive *around = lw_directive_around(c->input.directives, stmt);
    return around == team->directive ? NULL : around;
}

static bool follows_barrier(const lw_checker *c, const lw_stmt *stmt)
{
    lw_directive_list before = lw_directives_before(c->input.directives, stmt);
    LW_EACH(each, before)
        if ((*each)->parts & (LW_PART_BARRIER | LW_PART_OTHER_BLOCK))
            return true;
    return false;
}

/* Looks at each of a block's statements that no barrier ends, and at those that follow before the next. */
static bool check_barriers(const lw_stmt *block, void *data)
{
    const survey *s = data;
    const lw_stmts *all = &block->children;
    if (own_directive(s->c, s->team, block))
        return false;
    for (size_t i = 0; i < all->count; i++) {
        const lw_directive *first = own_directive(s->c, s->team, all->items[i]);
        if (first && (ends_in_barrier(first) || (first->parts & LW_PART_OTHER_BLOCK)))
            continue;
        for (size_t k = i + 1; k < all->count && !follows_barrier(s->c, all->items[k]); k++) {
            const lw_directive *second = own_directive(s->c, s->team, all->items[k]);
            bool is_simple = (first || !all->items[i]->body) && (second || !all->items[k]->body);
            const char *name = (first || second) && is_simple && !is_exclusive(first, second)
                                   ? clash_of(s->c, s->team, all->items[i], all->items[k])
                                   : NULL;
            if (name)
                lw_add_clue(
                    s->c,
                    lw_report(
                        s->c, first ? first : second, all->items[i], LW_WARNING, LW_CHECK_UNPROVEN,
                        "No barrier stands between lines %u and %u, and one sets %s, which the other uses.",
                        all->items[i]->origin.range.line, all->items[k]->origin.range.line, name),
                    all->items[k]->origin.range, "a thread may be here while another is still there");
            if (second && ends_in_barrier(second))
                break;
        }
    }
    return true;
}

void lw_check_region(lw_checker *c, const lw_team *team)
{
    survey s = {c, team, NULL};
    lw_walk_stmt(team->directive->stmt, &(lw_visitor){.stmt = survey_statement, .data = &s});
    lw_walk_stmt(team->directive->stmt, &(lw_visitor){.stmt = check_barriers, .data = &s});
}

/* ---- Coalescing ---- */

static bool holds_shared_loop(lw_checker *c, const lw_directive *outer)
{
    LW_EACH(each, c->input.directives->all)
        if (((*each)->parts & LW_PARTS_OF_LOOPS) && !lw_clause_named(*each, "seq") && *each != outer &&
            (*each)->stmt && lw_stmt_contains(outer->stmt, (*each)->stmt))
            return true;
    return false;
}

static int count_neighbours(const lw_loop *root, const lw_loop *along, const lw_access **scattered)
{
    int count = 0;
    LW_EACH(access, root->accesses) {
        lw_stride stride = lw_stride_along(root, access, along);
        bool is_constant = stride.kind == LW_STRIDE_CONSTANT;
        count += is_constant && ABS(stride.bytes) == access->place->type->size;
        if (stride.kind == LW_STRIDE_ROW ||
            (is_constant && ABS(stride.bytes) > 8 * access->place->type->size)) {
            *scattered = *scattered ? *scattered : access;
            count--;
        }
    }
    return count;
}

void lw_check_coalescing(lw_checker *c, const lw_team *team)
{
    const lw_directive *directive = team->directive;
    const lw_loop *lanes = lw_loop_of(c->input.loops, team->loops.items[team->loops.count - 1]),
                  *root = lanes;
    if (!lanes || !lw_enclosing(directive, LW_PART_DEVICE) || holds_shared_loop(c, directive))
        return;
    const lw_stmt *kernel = lw_enclosing(directive, LW_PART_DEVICE)->stmt;
    while (root->parent && root->parent->trips && lw_stmt_contains(kernel, root->parent->stmt))
        root = root->parent;
    const lw_access *scattered = NULL, *unused = NULL;
    if (!root->trips || count_neighbours(root, lanes, &scattered) >= 0)
        return;
    lw_loops others = {0};
    LW_PUSH(c->input.arena, others, lanes == root ? NULL : lanes->parent);
    LW_EACH(child, lanes->children)
        LW_PUSH(c->input.arena, others, *child);
    LW_EACH(other, others)
        if (*other && lw_is_independent(*other) && (*other)->verdict != LW_REDUCTION &&
            count_neighbours(root, *other, &unused) > 0) {
            lw_add_clue(
                c,
                lw_report(
                    c, directive, lanes, LW_WARNING, LW_CHECK_UNCOALESCED,
                    "Neighbouring threads take the loop at line %u, along which %s jumps through memory. "
                    "Give them the loop at line %u instead.",
                    lanes->stmt->origin.range.line, lw_expr_text(c->input.arena, scattered->place),
                    (*other)->stmt->origin.range.line),
                scattered->place->origin.range, "each thread's access here needs a transaction of its own");
            return;
        }
}
