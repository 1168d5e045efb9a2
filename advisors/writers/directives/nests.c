/* Reads a region's loops as directives need them. Each that gets a directive must have the form that OpenACC
 * and OpenMP call canonical, or be given it. */
#include "advisors/planner.h"
#include "advisors/writers/directives/parts.h"
#include "advisors/writers/directives/shapes.h"
#include "ir/tree.h"

#include <stdlib.h>

static bool is_variable(const lw_expr *expr, const lw_var *var)
{
    while (expr->kind == LW_EXPR_LOAD || (expr->kind == LW_EXPR_CAST && expr->is_implicit))
        expr = lw_operand(expr, 0);
    return expr->kind == LW_EXPR_VAR && expr->var == var;
}

typedef struct {
    const lw_loop *loop;
    bool found;
} mention;

/* A variable that the loop assigns or declares. */
static bool find_changing(const lw_expr *expr, void *data)
{
    mention *search = data;
    search->found |= expr->kind == LW_EXPR_VAR && lw_may_assign(search->loop->stmt, expr->var);
    return !search->found;
}

bool lw_changes_within(const lw_expr *expr, const lw_loop *loop)
{
    mention search = {loop, false};
    lw_walk_expr(expr, &(lw_visitor){.expr = find_changing, .data = &search});
    return search.found;
}

static bool follows_pointer(const lw_expr *expr, G_GNUC_UNUSED const void *data)
{
    return expr->kind == LW_EXPR_DEREF || expr->kind == LW_EXPR_INDEX;
}

bool lw_loads_memory(const lw_expr *expr)
{
    return lw_any_in_expr(expr, follows_pointer, NULL);
}

/* ---- Canonical loops ---- */

typedef struct {
    const lw_expr *first, *bound;
    int64_t step;
} header;

const lw_expr *lw_first_value(const lw_stmt *init, const lw_var *index)
{
    if (init && init->kind == LW_STMT_DECLARE)
        return init->vars.count == 1 && init->vars.items[0] == index ? index->init : NULL;
    const lw_expr *expr = init ? init->expr : NULL;
    bool sets = expr && expr->kind == LW_EXPR_ASSIGN && expr->op == LW_OP_NONE &&
                is_variable(lw_operand(expr, 0), index);
    return sets ? lw_operand(expr, 1) : NULL;
}

/* 0 unless it is a constant. */
static int64_t step_of(const lw_construct *construct, const lw_expr *step, const lw_var *index)
{
    if (!step || (step->kind != LW_EXPR_STEP && step->kind != LW_EXPR_ASSIGN) ||
        !is_variable(lw_operand(step, 0), index))
        return 0;
    if (step->kind == LW_EXPR_ASSIGN && step->op == LW_OP_NONE) {
        step = lw_operand(step, 1);
        if (step->kind != LW_EXPR_BINARY || !is_variable(lw_operand(step, 0), index))
            return 0;
    }
    int64_t amount = 1;
    if ((step->op != LW_OP_ADD && step->op != LW_OP_SUB) ||
        (step->kind != LW_EXPR_STEP &&
         !lw_constant_value(construct->plan->whole, lw_operand(step, 1), &amount)))
        return 0;
    return amount < -INT_MAX ? 0 : step->op == LW_OP_ADD ? amount : -amount;
}

static bool read_header(const lw_construct *construct, const lw_loop *loop, header *parts)
{
    const lw_stmt *stmt = loop->stmt;
    const lw_var *index = loop->index ? loop->index->var : NULL;
    const lw_expr *test = stmt->expr;
    if (stmt->kind != LW_STMT_FOR || !index || index->type->kind != LW_TYPE_INT || !test ||
        test->kind != LW_EXPR_BINARY || test->op < LW_OP_LT || test->op > LW_OP_GE ||
        !lw_is_integer(lw_operand(test, 0)->type))
        return false;
    bool is_left = is_variable(lw_operand(test, 0), index),
         is_less = test->op == LW_OP_LT || test->op == LW_OP_LE;
    *parts = (header){lw_first_value(stmt->init, index), lw_operand(test, is_left),
                      step_of(construct, stmt->step, index)};
    return parts->first && is_variable(lw_operand(test, !is_left), index) &&
           (is_left == is_less ? parts->step > 0 : parts->step < 0) && !lw_may_assign(stmt->body, index) &&
           !lw_changes_within(parts->first, loop) && !lw_changes_within(parts->bound, loop);
}

/* GCC converts the bound to the index's type, where C would have converted the index. */
static bool compares_alike(const lw_construct *construct, const lw_loop *loop, const header *parts)
{
    const lw_type *index = loop->index->var->type, *compared = parts->bound->type;
    int64_t first = -1;
    if (index->size < (int64_t)sizeof(int) || index->is_signed == compared->is_signed)
        return index->size >= (int64_t)sizeof(int);
    return index->is_signed && parts->step > 0 &&
           lw_constant_value(construct->plan->whole, parts->first, &first) && first >= 0;
}

bool lw_check_form(lw_construct *construct, const lw_loop *loop, const lw_loop *around)
{
    header parts;
    if (!read_header(construct, loop, &parts))
        return lw_refuse(
            construct,
            "a directive needs the loop at line %u in the form `for (i = first; i < bound; i += constant)`",
            lw_line_of(loop));
    if (!compares_alike(construct, loop, &parts))
        return lw_refuse(construct,
                         "a directive would count the trips of the loop at line %u in the type of %s; give "
                         "that the type of its bound",
                         lw_line_of(loop), loop->index->name);
    if (lw_changes_within(parts.first, around) || lw_changes_within(parts.bound, around))
        return lw_refuse(construct, "the bounds of the loop at line %u change, so it cannot be collapsed",
                         lw_line_of(loop));
    if (construct->is_reordered &&
        (!loop->trips || !lw_header_length(loop) || lw_loads_memory(parts.first) ||
         lw_loads_memory(parts.bound) || !lw_can_write_expr(parts.first, around->stmt) ||
         !lw_can_write_expr(parts.bound, around->stmt)))
        return lw_refuse(construct, "the header of the loop at line %u cannot be moved", lw_line_of(loop));
    return true;
}

typedef struct {
    const lw_stmt *loop;
    bool may_break, found;
} exit_search;

static bool find_exit(const lw_stmt *stmt, void *data)
{
    exit_search *search = data;
    const lw_stmt *loop = search->loop;
    search->found |= stmt->kind == LW_STMT_RETURN ||
                     (stmt->kind == LW_STMT_BREAK && stmt->target == loop && !search->may_break) ||
                     (stmt->kind == LW_STMT_GOTO && (!stmt->target || !lw_stmt_contains(loop, stmt->target)));
    return true;
}

static bool check_exits(lw_construct *construct, const lw_loop *loop)
{
    exit_search search = {loop->stmt, .may_break = !construct->depth};
    lw_walk_stmt(loop->stmt, &(lw_visitor){.stmt = find_exit, .data = &search});
    return !search.found || lw_refuse(construct,
                                      "a directive allows no break, return or goto out of the loop at line "
                                      "%u; put the test in its header",
                                      lw_line_of(loop));
}

static bool check_place(lw_construct *construct, const lw_loop *loop)
{
    return (lw_can_surround(loop->stmt) && loop->stmt->origin.range.file) ||
           lw_refuse(construct,
                     "the loop at line %u is entangled with a macro or an #include, so no directive can "
                     "stand before it; write the loop out where it is used",
                     lw_line_of(loop));
}

/* ---- Mappings ---- */

static const lw_loop *only_child(const lw_loop *loop)
{
    const lw_stmt *body = loop->stmt->body;
    if (body->kind == LW_STMT_BLOCK && body->children.count == 1)
        body = body->children.items[0];
    return loop->children.count == 1 && loop->children.items[0]->stmt == body ? loop->children.items[0]
                                                                              : NULL;
}

static bool is_axis(const lw_kernel *kernel, const lw_loop *loop)
{
    for (size_t axis = 0; axis < kernel->rank; axis++)
        if (kernel->axes[axis].count == 1 && kernel->axes[axis].items[0] == loop)
            return true;
    return false;
}

/* No header may hide a name from another that is moved within it. */
static bool check_names(lw_construct *construct, const lw_loop *innermost)
{
    LW_EACH(loop, construct->nest)
        if (!lw_can_write_expr((*loop)->stmt->expr, innermost->stmt->body) ||
            !lw_can_write_expr(lw_first_value((*loop)->stmt->init, (*loop)->index->var),
                               innermost->stmt->body))
            return lw_refuse(construct, "the header of the loop at line %u cannot be moved",
                             lw_line_of(*loop));
    return true;
}

/* The axes must lie in a perfect nest. They become its outer loops, with the fastest of them last. */
static bool read_axes(lw_construct *construct, const lw_kernel *kernel)
{
    lw_loops written = {0};
    const lw_loop *innermost = kernel->loop;
    size_t found = 0;
    for (const lw_loop *loop = kernel->loop; loop && found < kernel->rank; loop = only_child(loop)) {
        LW_PUSH(construct->arena, written, loop);
        found += is_axis(kernel, loop);
        innermost = loop;
    }
    const lw_loop *fastest = kernel->axes[0].items[0];
    construct->depth = kernel->rank;
    construct->is_reordered = written.count > found || fastest != innermost;
    if (found < kernel->rank && construct->dialect != LW_HOST_THREADS && !construct->lanes.count)
        return lw_lift_axes(construct, kernel);
    if (found < kernel->rank || (construct->is_reordered && construct->dialect == LW_HOST_THREADS))
        return lw_refuse(construct, "directives can share out only the outer loops of a perfect nest");
    for (int place = 0; place < 3; place++)
        LW_EACH(loop, written)
            if (place == (*loop == fastest ? 1 : is_axis(kernel, *loop) ? 0 : 2))
                LW_PUSH(construct->arena, construct->nest, *loop);
    LW_EACH(loop, written)
        if (!lw_check_form(construct, *loop, kernel->loop))
            return false;
    return !construct->is_reordered || check_names(construct, innermost);
}

/* ---- Counting ---- */

typedef struct {
    bool may_assign, found;
} effect_search;

static bool find_effect(const lw_expr *expr, void *data)
{
    effect_search *search = data;
    if (expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP)
        search->found |= !search->may_assign || lw_operand(expr, 0)->kind != LW_EXPR_VAR;
    search->found |= expr->kind == LW_EXPR_CALL || expr->kind == LW_EXPR_STATEMENTS;
    return true;
}

const lw_expr *lw_step_in_test(const lw_loop *loop)
{
    const lw_expr *test = loop->stmt->expr;
    bool compares = test && test->kind == LW_EXPR_BINARY && test->op >= LW_OP_LT && test->op <= LW_OP_NE;
    const lw_expr *step = test ? lw_skip_casts(compares ? lw_operand(test, 0) : test) : NULL;
    bool steps_index = step && step->kind == LW_EXPR_STEP && loop->index &&
                       is_variable(lw_operand(step, 0), loop->index->var);
    return steps_index ? step : NULL;
}

/* The header can go if all that it does is to step inductions, whose values are known. */
static bool can_recount(const lw_loop *loop)
{
    effect_search search = {false, false};
    lw_visitor visitor = {.expr = find_effect, .data = &search};
    const lw_expr *step = lw_step_in_test(loop);
    if (!step)
        lw_walk_expr(loop->stmt->expr, &visitor);
    else if (loop->stmt->expr->kind == LW_EXPR_BINARY)
        lw_walk_expr(lw_operand(loop->stmt->expr, 1), &visitor);
    search.may_assign = true;
    lw_walk_stmt(loop->stmt->init, &visitor);
    lw_walk_expr(loop->stmt->step, &visitor);
    LW_EACH(scalar, loop->scalars)
        search.found |= (*scalar)->role != LW_SCALAR_INDUCTION && (*scalar)->var && loop->stmt->step &&
                        lw_mentions(loop->stmt->step, (*scalar)->var);
    for (size_t i = 0; loop->stmt->init && i < loop->stmt->init->vars.count; i++) {
        bool is_listed = false;
        LW_EACH(scalar, loop->scalars)
            is_listed |= (*scalar)->var == loop->stmt->init->vars.items[i];
        search.found |= !is_listed;
    }
    return !search.found && lw_header_length(loop) && lw_can_write_expr(loop->trips, loop->stmt);
}

/* A loop that stands alone may be counted by its own index, or be given a header that counts it. */
static bool read_lone_loop(lw_construct *construct, const lw_loop *loop)
{
    lw_arena *arena = construct->arena;
    header parts;
    bool is_canonical = read_header(construct, loop, &parts) && compares_alike(construct, loop, &parts);
    construct->depth = 1;
    LW_PUSH(arena, construct->nest, loop);
    construct->has_parts = lw_wants_parts(construct) && can_recount(loop);
    if (construct->has_parts || (!is_canonical && can_recount(loop))) {
        construct->is_recounted = true;
        construct->counter =
            lw_make_load(arena, lw_make_place(arena, lw_make_var(arena, "lw_trip", &lw_type_long)));
        return true;
    }
    if (!is_canonical)
        return lw_check_form(construct, loop, loop);
    const lw_expr *index = lw_make_cast(arena, &lw_type_long, lw_make_load(arena, loop->index->place));
    int64_t constant;
    const lw_expr *first = lw_constant_value(construct->plan->whole, parts.first, &constant)
                               ? lw_make_long(arena, constant)
                               : lw_make_cast(arena, &lw_type_long, parts.first);
    const lw_expr *distance =
        lw_make_binary(arena, LW_OP_SUB, parts.step > 0 ? index : first, parts.step > 0 ? first : index);
    /* The text of a first value leaves out its conversion. */
    if ((first->kind == LW_EXPR_INT || parts.first->kind != LW_EXPR_CAST) && !lw_loads_memory(first) &&
        lw_can_edit_body(loop, distance))
        construct->counter = llabs(parts.step) == 1 ? distance
                                                    : lw_make_binary(arena, LW_OP_DIV, distance,
                                                                     lw_make_long(arena, llabs(parts.step)));
    return true;
}

static bool read_single(lw_construct *construct)
{
    LW_EACH(scalar, construct->region->loop->scalars) {
        const lw_var *var = (*scalar)->var;
        if (!var || (var->declaration && lw_stmt_contains(construct->region->loop->stmt, var->declaration)))
            continue;
        if (var->type->kind == LW_TYPE_POINTER || var->is_register ||
            !lw_is_visible(var, construct->region->loop->stmt))
            return lw_refuse(construct, "%s cannot be brought back from the device", var->name);
        if ((*scalar)->live_out)
            LW_PUSH(construct->arena, construct->results, var);
    }
    return true;
}

bool lw_read_nest(lw_construct *construct)
{
    const lw_region *region = construct->region;
    const lw_kernel *kernel = region->kernels.items;
    construct->outer.loop = region->loop;
    if (region->kernels.count > 1)
        return lw_refuse(construct, "directives cannot split a loop's body");
    if (construct->dialect == LW_HOST_THREADS && (kernel->mapping != LW_MAPPING_GRID || kernel->rank > 1))
        return lw_refuse(construct, "the host's threads share out one loop");
    if (kernel->stages || kernel->is_abreast || lw_is_refined(kernel))
        return lw_refuse(construct, "directives cannot run a nest in stages, or say which thread runs what");
    if (kernel->block[0])
        return lw_refuse(construct, "the compiler chooses the block for a directive");
    if (!check_place(construct, region->loop))
        return false;
    if (kernel->mapping == LW_MAPPING_SINGLE)
        return check_exits(construct, region->loop) && read_single(construct);
    LW_EACH(loop, kernel->team_loops)
        LW_PUSH(construct->arena, construct->lanes, (lw_shared_loop){.loop = *loop});
    if ((construct->dialect == LW_OPENMP || region->loop->updates.count) && lw_has_ragged_lanes(construct))
        return lw_refuse(
            construct,
            "with these directives, rows whose lengths the data give do better with a thread each");
    bool is_lone = kernel->rank == 1 && is_axis(kernel, kernel->loop) && !construct->lanes.count;
    if (!(is_lone ? read_lone_loop(construct, kernel->loop) : read_axes(construct, kernel)) ||
        !lw_read_scalars(construct, &construct->outer))
        return false;
    LW_EACH(loop, construct->nest)
        if (!check_exits(construct, *loop))
            return false;
    LW_EACH(lane, construct->lanes)
        if (!check_exits(construct, lane->loop) || !lw_check_form(construct, lane->loop, lane->loop) ||
            !check_place(construct, lane->loop) || !lw_read_scalars(construct, lane))
            return false;
    return true;
}
