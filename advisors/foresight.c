#include "advisors/foresight.h"

#include "advisors/planner.h"
#include "ir/tree.h"

#include <string.h>

/* ---- The trips of a host loop ---- */

typedef struct {
    lw_arena *arena;
    lw_program_facts *whole;
    const lw_stmt *loop;
    const lw_var *index;
} header;

static const lw_var *var_in(const lw_expr *expr)
{
    expr = lw_skip_casts(expr);
    expr = expr->kind == LW_EXPR_LOAD ? lw_operand(expr, 0) : expr;
    return expr->kind == LW_EXPR_VAR ? expr->var : NULL;
}

typedef struct {
    const lw_var *var;
    bool is_found;
} search;

static bool note_assignment(const lw_expr *expr, void *data)
{
    search *sought = data;
    if (expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP)
        sought->is_found |= var_in(lw_operand(expr, 0)) == sought->var;
    return !sought->is_found;
}

static bool body_may_change(const header *of, const lw_var *var)
{
    search sought = {var, false};
    lw_walk_stmt(of->loop->body, &(lw_visitor){NULL, note_assignment, &sought});
    return sought.is_found || lw_objects_may_include(lw_effects_of_stmt(of->whole, of->loop->body)->writes,
                                                     lw_object_of_var(of->whole, var));
}

/* Whether it has no effect, stays the same, and cannot trap even on a value that the device has made stale.
 */
static bool is_plain(const header *of, const lw_expr *expr)
{
    if (expr->type->is_volatile)
        return false;
    switch (expr->kind) {
    case LW_EXPR_INT:
    case LW_EXPR_FLOAT:
        return true;
    case LW_EXPR_VAR:
        return expr->var != of->index && (!lw_is_scalar(expr->type) || !body_may_change(of, expr->var));
    case LW_EXPR_LOAD:
    case LW_EXPR_CAST:
    case LW_EXPR_UNARY:
    case LW_EXPR_MEMBER:
        return is_plain(of, lw_operand(expr, 0));
    case LW_EXPR_DEREF:
        return var_in(lw_operand(expr, 0)) && is_plain(of, lw_operand(expr, 0));
    case LW_EXPR_BINARY: {
        bool divides = expr->op == LW_OP_DIV && lw_is_integer(expr->type);
        const lw_expr *right = lw_skip_casts(lw_operand(expr, 1));
        return expr->op >= LW_OP_ADD && expr->op <= LW_OP_DIV && expr->type->kind != LW_TYPE_POINTER &&
               (!divides || (right->kind == LW_EXPR_INT && right->integer > 0)) &&
               is_plain(of, lw_operand(expr, 0)) && is_plain(of, right);
    }
    default:
        return false;
    }
}

/* The source's own text, which means the same just before the loop; null if there is no such. */
static const char *operand_text(const header *of, const lw_expr *expr)
{
    const lw_range *at = &expr->origin.range;
    if (!is_plain(of, expr) || !expr->origin.exact || at->file != of->loop->origin.range.file)
        return NULL;
    const char *text = lw_format(of->arena, "%.*s", (int)(at->end - at->begin), at->file->text + at->begin);
    bool is_word =
        !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] && !expr->origin.from_macro;
    return strpbrk(text, "\r\n") ? NULL : is_word ? text : lw_format(of->arena, "(%s)", text);
}

static const char *first_text(const header *of)
{
    const lw_stmt *init = of->loop->init;
    if (init && init->vars.count == 1 && init->vars.items[0] == of->index && of->index->init)
        return operand_text(of, of->index->init);
    const lw_expr *set = init ? init->expr : NULL;
    bool sets_index = set && set->kind == LW_EXPR_ASSIGN && set->op == LW_OP_NONE &&
                      var_in(lw_operand(set, 0)) == of->index;
    return sets_index ? operand_text(of, lw_operand(set, 1)) : NULL;
}

/* The original evaluates its step only after an iteration, so that may load through no pointer. */
static const char *stride_text(const header *of, const lw_expr *step)
{
    if (step->kind == LW_EXPR_STEP)
        return "1";
    const lw_expr *stride = lw_skip_casts(lw_operand(step, 1));
    bool is_simple = var_in(stride) || stride->kind == LW_EXPR_INT || stride->kind == LW_EXPR_FLOAT;
    return is_simple ? operand_text(of, stride) : NULL;
}

/* For a `for` that steps one number towards a bound. It may be out by one. */
static const char *trips_text(header of, const lw_expr *test)
{
    const lw_expr *step = of.loop->step;
    if (!step || (step->kind != LW_EXPR_STEP && step->kind != LW_EXPR_ASSIGN) || test->kind != LW_EXPR_BINARY)
        return NULL;
    bool rises = step->op == LW_OP_ADD && (test->op == LW_OP_LT || test->op == LW_OP_LE);
    bool falls = step->op == LW_OP_SUB && (test->op == LW_OP_GT || test->op == LW_OP_GE);
    of.index = var_in(lw_operand(step, 0));
    if (!(rises || falls) || !of.index || var_in(lw_operand(test, 0)) != of.index ||
        of.index->type->kind == LW_TYPE_POINTER || body_may_change(&of, of.index))
        return NULL;
    const char *first = first_text(&of), *bound = operand_text(&of, lw_operand(test, 1)),
               *stride = stride_text(&of, step);
    if (!first || !bound || !stride)
        return NULL;
    const char *low = rises ? first : bound, *high = rises ? bound : first;
    bool is_by_one = g_str_equal(stride, "1"),
         has_one_more = is_by_one && (test->op == LW_OP_LE || test->op == LW_OP_GE);
    if (has_one_more && g_str_equal(low, "1"))
        return lw_format(of.arena, "(double)%s", high);
    const char *span = g_str_equal(low, "0") ? lw_format(of.arena, "(double)%s", high)
                                             : lw_format(of.arena, "(double)%s - %s", high, low);
    return is_by_one ? lw_format(of.arena, "%s%s", span, has_one_more ? " + 1" : "")
                     : lw_format(of.arena, "(%s) / %s", span, stride);
}

/* ---- The way from the region outwards ---- */

typedef struct {
    const lw_stmt *scope; /* a loop, or a function's body */
    const lw_stmt *stmt;  /* within it */
    bool may_skip, may_leave;
} jumps;

static bool note_jump(const lw_stmt *stmt, void *data)
{
    jumps *found = data;
    bool is_jump = stmt->kind == LW_STMT_RETURN || stmt->kind == LW_STMT_GOTO ||
                   stmt->kind == LW_STMT_BREAK || stmt->kind == LW_STMT_CONTINUE;
    bool goes_far = stmt->kind == LW_STMT_RETURN || stmt->kind == LW_STMT_GOTO ||
                    (is_jump && lw_stmt_contains(stmt->target, found->scope));
    found->may_leave |= goes_far && stmt->kind != LW_STMT_CONTINUE;
    found->may_skip |= goes_far && stmt->id < found->stmt->id &&
                       (stmt->kind == LW_STMT_CONTINUE || !lw_is_loop(found->scope));
    return true;
}

typedef struct {
    const lw_stmt *scope;
    bool is_certain; /* the statement runs whenever the scope's body does */
    bool may_leave;  /* the scope, before its end */
} enclosure;

static enclosure enclosure_of(const lw_stmt *stmt)
{
    const lw_stmt *scope = stmt->parent;
    bool is_certain = true;
    for (; scope->parent && !lw_is_loop(scope); scope = scope->parent)
        is_certain &= scope->kind != LW_STMT_IF && scope->kind != LW_STMT_SWITCH;
    jumps found = {.scope = scope, .stmt = stmt};
    lw_walk_stmt(scope, &(lw_visitor){note_jump, NULL, &found});
    return (enclosure){scope, is_certain && !found.may_skip, found.may_leave};
}

typedef struct {
    lw_arena *arena;
    lw_planner *planner;
    lw_foresight found;
    bool is_certain; /* of the way so far */
    bool has_other_ways;
} walk;

static bool add_loop(walk *way, enclosure around)
{
    const lw_plan *plan = way->planner->plan;
    const lw_loop *loop = lw_loop_of(plan->loops, around.scope);
    const lw_expr *test = around.scope->expr;
    if (!loop || !way->is_certain || !around.is_certain)
        return false;
    const lw_choice *choice = &lw_weighing_of(way->planner, loop)->choice;
    if (!choice->is_reached || choice->is_taken)
        return false;
    bool may_end_early = around.may_leave;
    for (; test && test->kind == LW_EXPR_BINARY && test->op == LW_OP_AND; test = lw_operand(test, 0))
        may_end_early = true;
    lw_repeater repeater = {.loop = loop};
    if (test && loop->stmt->origin.exact && loop->stmt->origin.range.file == loop->stmt->function->unit->file)
        repeater.trips = trips_text((header){way->arena, plan->whole, loop->stmt, NULL}, test);
    if (!repeater.trips || may_end_early) {
        lw_size trips = lw_mean_trips(way->planner->costs, loop);
        if (trips.basis != LW_SIZE_MEASURED || trips.value < 1)
            return false;
        repeater.profiled_trips = trips.value;
        way->has_other_ways = true;
    }
    LW_PUSH(way->arena, way->found.loops, repeater);
    return true;
}

static bool note_choice(const lw_expr *expr, void *data)
{
    *(bool *)data |= expr->kind == LW_EXPR_CONDITIONAL ||
                     (expr->kind == LW_EXPR_BINARY && (expr->op == LW_OP_AND || expr->op == LW_OP_OR));
    return true;
}

static bool is_sure_call(const lw_call_site *site)
{
    bool chooses = false;
    if (!site->stmt || !lw_direct_callee(site->call) || lw_is_loop(site->stmt))
        return false;
    lw_walk_expr(site->stmt->expr, &(lw_visitor){NULL, note_choice, &chooses});
    return !chooses;
}

/* The call that is made most often. Those beside it count with it. */
static const lw_stmt *follow_callers(walk *way, const lw_function *function)
{
    const lw_plan *plan = way->planner->plan;
    bool open = false;
    const lw_call_sites *sites = lw_callers(plan->whole, function, &open);
    const lw_stmt *chief = NULL;
    double most = 0, beside = 0;
    LW_EACH(site, *sites) {
        double runs = is_sure_call(site) ? lw_runs_of_stmt(way->planner->costs, site->stmt->parent).value : 0;
        chief = runs > most ? site->stmt : chief;
        most = MAX(most, runs);
    }
    if (!chief || lw_is_recursive(plan->whole, function))
        return NULL;
    LW_EACH(site, *sites)
        beside += is_sure_call(site) && site->stmt->parent == chief->parent;
    way->has_other_ways |= open || beside < (double)sites->count;
    way->found.calls *= beside;
    return chief;
}

lw_foresight lw_foresight_of(lw_arena *arena, const lw_plan *plan, const lw_region *region)
{
    walk way = {arena, plan->planner, {.calls = 1}, .is_certain = true};
    const lw_choice *choice = &lw_weighing_of(plan->planner, region->loop)->choice;
    /* More runs are no promise if host code takes the data back between them. */
    double saving = lw_runs_of(plan->planner->costs, region->loop).value * choice->saving;
    if (!region->host_seconds || (choice->repeated_seconds > 0 && 2 * choice->repeated_seconds > saving))
        return way.found;
    double calls_within = 1;
    for (const lw_stmt *stmt = region->loop->stmt; stmt;) {
        enclosure around = enclosure_of(stmt);
        if (lw_is_loop(around.scope)) {
            stmt = add_loop(&way, around) ? around.scope : NULL;
            calls_within = stmt ? way.found.calls : calls_within;
        } else if (stmt->function == plan->program->main) {
            way.found.is_complete = !way.has_other_ways && way.found.calls == calls_within;
            break;
        } else {
            way.is_certain &= around.is_certain;
            stmt = follow_callers(&way, stmt->function);
        }
    }
    way.found.calls = calls_within;
    return way.found;
}
