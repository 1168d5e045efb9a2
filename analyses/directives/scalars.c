/* Whether each variable that a shared-out loop uses has the clause that its role needs. */
#include "analyses/directives/checker.h"

#include "analyses/loops/nests.h"
#include "analyses/loops/publish.h"
#include "ir/print.h"
#include "ir/tree.h"

/* One variable in one loop. */
typedef struct {
    lw_checker *c;
    const lw_team *team;
    const lw_stmt *loop;
    const lw_var *var;
    lw_uses uses;
    const lw_use *write, *read; /* the first of each */
    lw_scalar_role role;
    lw_combine combine;
    bool is_proven;        /* the role is from the loop's facts, and not from its text alone */
    bool starts_with_read; /* an iteration's first use of it */
} variable;

static const char *const operators[] = {NULL, "+", "*", "min", "max", "&&", "||", "&", "|", "^"};

const char *lw_reduction_opening(lw_arena *arena, lw_combine combine)
{
    return operators[combine] ? lw_format(arena, "reduction(%s:", operators[combine]) : NULL;
}

/* ---- Roles ---- */

static lw_combine combine_of(const lw_expr *assignment)
{
    lw_op op = assignment->op;
    return op == LW_OP_ADD || op == LW_OP_SUB ? LW_COMBINE_SUM
           : op == LW_OP_MUL                  ? LW_COMBINE_PRODUCT
                                              : LW_COMBINE_NONE;
}

static void guess_role(variable *v)
{
    size_t reads = 0, updates = 0;
    v->combine = combine_of(v->write->assignment);
    LW_EACH(use, v->uses) {
        reads += !use->assignment;
        updates += use->assignment && v->combine && combine_of(use->assignment) == v->combine &&
                   use->stmt->expr == use->assignment;
    }
    v->role = updates == reads && 2 * reads == v->uses.count ? LW_SCALAR_REDUCTION
              : v->starts_with_read                          ? LW_SCALAR_CARRIED
                                                             : LW_SCALAR_PRIVATE;
    v->is_proven = v->role == LW_SCALAR_REDUCTION;
}

static void find_role(variable *v, const lw_loop *loop)
{
    guess_role(v);
    bool is_counter = v->role == LW_SCALAR_REDUCTION;
    LW_EACH(each, loop->scalars)
        if ((*each)->var == v->var && !(is_counter && (*each)->role == LW_SCALAR_INDUCTION)) {
            v->role = (*each)->key ? LW_SCALAR_COMPANION : (*each)->role;
            /* A clause's copies start at the far ends, where the `else` between two extremes matters. */
            if (loop->has_rivals &&
                ((*each)->combine == LW_COMBINE_MIN || (*each)->combine == LW_COMBINE_MAX))
                v->role = LW_SCALAR_CARRIED;
            v->combine = (*each)->combine;
            v->is_proven = v->role != LW_SCALAR_CARRIED;
        }
    /* One that each iteration sets afresh is a temporary, even if it has a closed form. */
    if (v->role == LW_SCALAR_INDUCTION && !v->starts_with_read)
        v->role = LW_SCALAR_PRIVATE;
    LW_EACH(reason, loop->reasons)
        v->is_proven |=
            reason->witness && reason->witness->second && lw_named_var(reason->witness->second) == v->var;
}

/* ---- Findings ---- */

static lw_finding *report(const variable *v, lw_severity severity, const char *id, const char *problem)
{
    return lw_report(v->c, v->team->directive, v->var, severity, id, "%s %s", v->var->name, problem);
}

static void add_use_clues(const variable *v, lw_finding *finding)
{
    lw_add_clue(v->c, finding, v->write->place->origin.range, "one iteration sets %s here", v->var->name);
    if (v->read)
        lw_add_clue(v->c, finding, v->read->place->origin.range, "another reads it here");
}

static void offer(const variable *v, lw_finding *finding, lw_privacy privacy, const char *opening)
{
    const lw_directive *directive = v->team->directive;
    const lw_clause *clause = privacy.directive == directive ? privacy.clause : NULL;
    const lw_item *item = clause ? privacy.item : lw_item_for(directive, LW_CLAUSE_SHARED, v->var, &clause);
    if (opening && !v->write->in_callee && (!privacy.is_private || clause || !privacy.clause))
        finding->fix = item ? lw_fix_by_moving(v->c->input.arena, directive, clause, item, opening)
                            : lw_fix_by_adding(v->c->input.arena, directive, opening, v->var->name);
}

static void report_reduction(const variable *v, lw_privacy privacy, const char *problem)
{
    lw_finding *finding = report(v, LW_ERROR, LW_CHECK_MISSING_REDUCTION, problem);
    lw_add_clue(v->c, finding, v->write->place->origin.range, "the iterations gather into %s here",
                v->var->name);
    offer(v, finding, privacy, lw_reduction_opening(v->c->input.arena, v->combine));
}

static void report_carried(const variable *v, bool is_certain)
{
    add_use_clues(
        v, report(v, is_certain ? LW_ERROR : LW_WARNING, is_certain ? LW_CHECK_RACE : LW_CHECK_UNPROVEN,
                  is_certain ? "passes a value from one iteration to the next, so they cannot run at once."
                             : "may pass a value from one iteration to the next, so the result may "
                               "depend on how they are shared out."));
}

/* ---- A variable that the threads share ---- */

static bool tests_equality(const lw_expr *test, const lw_var *index)
{
    LW_EACH(operand, test->operands)
        if (tests_equality(*operand, index))
            return true;
    const lw_expr *left = test->op == LW_OP_EQ ? lw_skip_casts(lw_operand(test, 0)) : NULL;
    const lw_expr *right = left ? lw_skip_casts(lw_operand(test, 1)) : NULL;
    return left && ((left->kind == LW_EXPR_LOAD && lw_named_var(lw_operand(left, 0)) == index) ||
                    (right->kind == LW_EXPR_LOAD && lw_named_var(lw_operand(right, 0)) == index));
}

/* As under `if (i == 0)`, or a test of the thread's number. */
static bool may_run_once(const variable *v, const lw_use *use)
{
    if (use->is_conditional && (v->team->asks_thread || use->in_callee))
        return true;
    for (const lw_stmt *stmt = use->stmt; stmt && stmt != v->loop; stmt = stmt->parent)
        if (stmt->kind == LW_STMT_IF && tests_equality(stmt->expr, lw_index_of(v->loop)))
            return true;
    return false;
}

typedef enum { NO_RACE, POSSIBLE_RACE, CERTAIN_RACE } race;

static race race_on(const variable *v)
{
    bool is_excluded = true, is_flag = true, has_bare_write = false, always_writes = false;
    LW_EACH(use, v->uses) {
        is_excluded &= lw_exclude_each_other(v->c, use->place, v->write->place);
        if (!use->assignment)
            continue;
        is_flag = is_flag && lw_stores_constant(use->assignment) &&
                  lw_same_expr(lw_operand(use->assignment, 1), lw_operand(v->write->assignment, 1));
        has_bare_write |= !lw_exclude_each_other(v->c, use->place, v->write->place) && !may_run_once(v, use);
        always_writes |= !use->is_conditional;
    }
    if (is_excluded ||
        (v->uses.count == 1 && !v->write->in_callee && !v->team->asks_thread && may_run_once(v, v->write)))
        return NO_RACE;
    return has_bare_write && !is_flag && (v->read || always_writes) ? CERTAIN_RACE : POSSIBLE_RACE;
}

static void check_temporary(const variable *v, lw_severity severity)
{
    const lw_expr *later = v->team->directive->is_openacc ? NULL : lw_sure_read_after(v->c, v->loop, v->var);
    lw_finding *finding =
        later ? report(v, severity, LW_CHECK_MISSING_LASTPRIVATE,
                       "is shared, so after the loop it holds the value of whichever iteration ended last.")
              : report(
                    v, severity, LW_CHECK_MISSING_PRIVATE,
                    severity == LW_ERROR
                        ? "is shared, but each iteration needs its own: threads overwrite each other's value."
                        : "is shared among vector lanes unless the compiler makes it private, as most do.");
    add_use_clues(v, finding);
    if (later)
        lw_add_clue(v->c, finding, later->origin.range, "it is read after the loop here");
    if (!later || !v->write->is_conditional)
        offer(v, finding, (lw_privacy){0}, later ? "lastprivate(" : "private(");
}

static void check_shared(const variable *v)
{
    const lw_directive *directive = v->team->directive;
    /* OpenACC gives each gang a copy of a scalar that no data clause names. */
    bool is_copied =
        directive->is_openacc && !v->write->in_callee && !lw_is_visibly_mapped(directive, v->var);
    bool has_lanes = lw_clause_named(directive, "vector") || lw_clause_named(directive, "worker");
    race kind = race_on(v);
    if (kind == NO_RACE)
        return;
    if (v->role == LW_SCALAR_PRIVATE && (is_copied || v->team->is_simd)) {
        if (has_lanes && v->read)
            check_temporary(v, LW_WARNING);
    } else if (kind == POSSIBLE_RACE) {
        add_use_clues(
            v, report(v, LW_WARNING, LW_CHECK_UNPROVEN,
                      "is shared, and nothing keeps one iteration from using it while another sets it."));
    } else if (v->role == LW_SCALAR_REDUCTION) {
        if (!is_copied || lw_is_live_after(v->c->input.whole, v->loop, v->var))
            report_reduction(
                v, (lw_privacy){0},
                is_copied ? "gathers a result, but has no reduction clause, so the parts are never combined."
                          : "gathers a result, but is shared, so updates that meet are lost.");
    } else if (v->role == LW_SCALAR_PRIVATE) {
        check_temporary(v, LW_ERROR);
    } else if (!v->team->is_simd || v->role != LW_SCALAR_INDUCTION) {
        report_carried(v, v->is_proven || v->starts_with_read || (!is_copied && !v->team->is_simd));
    }
}

/* ---- A variable of which each has a copy ---- */

void lw_check_operator(lw_checker *c, lw_privacy privacy, lw_combine combine, const lw_expr *update)
{
    const char *written = privacy.clause->modifier;
    lw_combine named = g_str_equal(written, "-") ? LW_COMBINE_SUM : LW_COMBINE_NONE;
    for (lw_combine each = LW_COMBINE_SUM; each < G_N_ELEMENTS(operators); each++)
        named = g_str_equal(written, operators[each]) ? each : named;
    if (named == combine || !combine)
        return;
    /* Of truth values, several operators give the same answer. */
    bool is_any = combine == LW_COMBINE_OR || combine == LW_COMBINE_BIT_OR || named == LW_COMBINE_OR;
    bool is_all = combine == LW_COMBINE_AND || combine == LW_COMBINE_BIT_AND || named == LW_COMBINE_AND;
    unsigned both = 1U << named | 1U << combine;
    unsigned anys =
        1U << LW_COMBINE_OR | 1U << LW_COMBINE_BIT_OR | 1U << LW_COMBINE_MAX | 1U << LW_COMBINE_SUM;
    unsigned alls =
        1U << LW_COMBINE_AND | 1U << LW_COMBINE_BIT_AND | 1U << LW_COMBINE_MIN | 1U << LW_COMBINE_PRODUCT;
    bool may_agree = !named || (is_any && !(both & ~anys)) || (is_all && !(both & ~alls));
    lw_finding *finding =
        lw_report(c, privacy.directive, privacy.item->var, may_agree ? LW_WARNING : LW_ERROR,
                  named ? LW_CHECK_WRONG_REDUCTION : LW_CHECK_UNPROVEN,
                  "The clause combines %s with %s, but the loop gathers it with %s.", privacy.item->var->name,
                  written, operators[combine]);
    lw_add_clue(c, finding, update->origin.range, "it is gathered here");
    if (named)
        finding->fix = lw_fix_by_moving(c->input.arena, privacy.directive, privacy.clause, privacy.item,
                                        lw_reduction_opening(c->input.arena, combine));
}

static bool is_set_in_region(const variable *v, const lw_directive *region)
{
    lw_uses uses = lw_uses_in(v->c, region->stmt, false);
    LW_EACH(use, uses)
        if (use->var == v->var && use->assignment && !lw_stmt_contains(v->loop, use->stmt))
            return true;
    return v->var->address_taken;
}

static bool is_never_read_first(const variable *v)
{
    const lw_loop *loop = lw_loop_of(v->c->input.loops, v->loop);
    return loop && loop->trips && lw_is_scalar(v->var->type) && !v->var->address_taken &&
           !lw_is_among(&loop->inputs, v->var);
}

static void check_first_value(const variable *v, lw_privacy privacy)
{
    if (!v->starts_with_read || is_never_read_first(v) ||
        lw_item_for(privacy.directive, LW_CLAUSE_FIRSTPRIVATE, v->var, NULL) ||
        is_set_in_region(v, privacy.directive) || (v->write && v->read->is_conditional))
        return;
    lw_finding *finding = lw_report(
        v->c, privacy.directive, v->var, LW_ERROR, LW_CHECK_MISSING_FIRSTPRIVATE,
        "%s is private, so it starts with no value, but the loop reads it before it sets it.", v->var->name);
    lw_add_clue(v->c, finding, v->read->place->origin.range, "it is read here");
    finding->fix =
        privacy.clause->kind == LW_CLAUSE_PRIVATE
            ? lw_fix_by_moving(v->c->input.arena, privacy.directive, privacy.clause, privacy.item,
                               "firstprivate(")
            : lw_fix_by_adding(v->c->input.arena, privacy.directive, "firstprivate(", v->var->name);
}

static void check_last_value(const variable *v, lw_privacy privacy)
{
    const lw_directive *directive = v->team->directive;
    const lw_expr *later = lw_sure_read_after(v->c, v->loop, v->var);
    /* The index of a simd or an OpenMP `loop` is handed back. */
    if (!later ||
        (!privacy.clause && !directive->is_openacc && (directive->parts & (LW_PART_SIMD | LW_PART_LOOP))))
        return;
    /* To ask for a copy of a variable that has a value may be to ask that the value be kept. */
    bool may_be_meant = privacy.clause && privacy.clause->kind == LW_CLAUSE_FIRSTPRIVATE;
    lw_finding *finding =
        report(v, may_be_meant ? LW_WARNING : LW_ERROR, LW_CHECK_MISSING_LASTPRIVATE,
               "is private, so the code after the loop does not get the value that the loop left.");
    lw_add_clue(v->c, finding, v->write->place->origin.range, "the loop sets it here");
    lw_add_clue(v->c, finding, later->origin.range, "it is read after the loop here");
    if (!directive->is_openacc && !v->write->is_conditional && !may_be_meant)
        offer(v, finding, privacy, "lastprivate(");
}

static void check_private(const variable *v, lw_privacy privacy)
{
    lw_clause_kind kind = privacy.clause ? privacy.clause->kind : LW_CLAUSE_OTHER;
    bool is_loops_own = privacy.directive == v->team->directive;
    bool carries = v->write && v->role != LW_SCALAR_PRIVATE && v->role != LW_SCALAR_REDUCTION;
    if (kind == LW_CLAUSE_REDUCTION && v->write) {
        if (v->role == LW_SCALAR_REDUCTION)
            lw_check_operator(v->c, privacy, v->combine, v->write->assignment);
        else if (carries)
            report_carried(v, v->is_proven && v->role != LW_SCALAR_COMPANION && is_loops_own);
        return;
    }
    if (kind == LW_CLAUSE_LINEAR || kind == LW_CLAUSE_REDUCTION)
        return;
    if (v->write && is_loops_own && privacy.clause && v->role == LW_SCALAR_REDUCTION &&
        lw_is_live_after(v->c->input.whole, v->loop, v->var))
        report_reduction(v, privacy,
                         "gathers a result, but each thread has a copy, and those are never combined.");
    else if (carries && is_loops_own && privacy.clause && v->var != lw_index_of(v->loop) &&
             v->starts_with_read)
        report_carried(v, v->is_proven && (kind != LW_CLAUSE_FIRSTPRIVATE || v->role == LW_SCALAR_INDUCTION));
    if (privacy.clause)
        check_first_value(v, privacy);
    if (!v->write || !is_loops_own)
        return;
    if (kind != LW_CLAUSE_LASTPRIVATE)
        check_last_value(v, privacy);
    else if (v->write->is_conditional && !*privacy.clause->modifier && v->role == LW_SCALAR_PRIVATE) {
        bool is_always_set = false;
        LW_EACH(each, lw_loop_of(v->c->input.loops, v->loop)->scalars)
            is_always_set |= (*each)->var == v->var && (*each)->always_assigned;
        if (!is_always_set)
            report(
                v, LW_WARNING, LW_CHECK_UNPROVEN,
                "is lastprivate, which takes the last iteration's copy, but that iteration may not set it.");
    }
}

/* ---- Each variable in turn ---- */

static void gather(variable *v, const lw_uses *all, bool in_callee_only)
{
    LW_EACH(use, *all)
        if (use->var == v->var && (use->in_callee || !in_callee_only) &&
            !lw_is_private_further_in(v->c, v->team, v->var, use->stmt))
            LW_PUSH(v->c->input.arena, v->uses, *use);
    for (size_t i = v->uses.count; i-- > 0;)
        *(v->uses.items[i].assignment ? &v->write : &v->read) = &v->uses.items[i];
    v->starts_with_read = v->read && v->read == v->uses.items;
}

/* A counted loop's facts name all that it can change. Any other assignment is in code that no run comes to.
 */
static bool is_never_set(const lw_loop *loop, const lw_var *var)
{
    LW_EACH(array, loop->arrays)
        if ((*array)->is_written && (!(*array)->root || (*array)->root == var))
            return false;
    return !lw_find_scalar(loop, var) && loop->trips && lw_is_scalar(var->type) && !var->address_taken;
}

static void check_variable(variable v, const lw_uses *all, const lw_loop *loop)
{
    lw_privacy privacy = lw_privacy_in(v.c, v.team, v.var);
    variable original = v;
    gather(&v, all, false);
    if (v.write && is_never_set(loop, v.var))
        return;
    if (v.write && lw_is_scalar(v.var->type))
        find_role(&v, loop);
    if (!lw_is_scalar(v.var->type)) {
        if (privacy.clause && privacy.clause->kind == LW_CLAUSE_PRIVATE && !v.write && !v.var->address_taken)
            check_first_value(&v, privacy);
    } else if (privacy.is_private) {
        check_private(&v, privacy);
    } else if (v.write) {
        check_shared(&v);
    }
    /* A clause gives no copy to the functions that the loop calls. */
    gather(&original, all, true);
    if (privacy.clause && original.write && lw_is_scalar(v.var->type) && race_on(&original) != NO_RACE)
        add_use_clues(&original,
                      report(&original, LW_WARNING, LW_CHECK_UNPROVEN,
                             "is private in the loop, but a called function sets the shared one."));
}

void lw_check_scalars(lw_checker *c, const lw_team *team)
{
    const lw_stmt *stmt = team->directive->stmt;
    const lw_loop *loop = lw_loop_of(c->input.loops, stmt);
    lw_uses uses = lw_uses_in(c, stmt, true);
    GHashTable *seen = lw_pointer_map(c->input.arena);
    LW_EACH(use, uses) {
        const lw_var *var = use->var;
        bool is_inside = lw_is_automatic(var) && var->declaration && lw_stmt_contains(stmt, var->declaration);
        if (loop && !is_inside && g_hash_table_add(seen, (void *)var))
            check_variable((variable){c, team, stmt, .var = var}, &uses, loop);
    }
}
