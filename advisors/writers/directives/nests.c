/* Reads a region's loops, scalars and updates as directives need them. The loops stay as the user wrote them,
 * so each that gets a directive must have the form that OpenACC and OpenMP call canonical. */
#include "advisors/writers/directives/offload.h"
#include "ir/print.h"
#include "ir/tree.h"

static uint32_t line_of(const lw_loop *loop)
{
    return loop->stmt->origin.range.line;
}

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

static bool changes_within(const lw_expr *expr, const lw_loop *loop)
{
    mention search = {loop, false};
    lw_walk_expr(expr, &(lw_visitor){.expr = find_changing, .data = &search});
    return search.found;
}

/* ---- Canonical loops ---- */

typedef struct {
    const lw_expr *first, *bound;
    int direction;
} header;

static const lw_expr *first_value(const lw_stmt *init, const lw_var *index)
{
    if (init && init->kind == LW_STMT_DECLARE)
        return init->vars.count == 1 && init->vars.items[0] == index ? index->init : NULL;
    const lw_expr *expr = init ? init->expr : NULL;
    bool sets = expr && expr->kind == LW_EXPR_ASSIGN && expr->op == LW_OP_NONE &&
                is_variable(lw_operand(expr, 0), index);
    return sets ? lw_operand(expr, 1) : NULL;
}

/* The sign of the step, or 0 unless it is a constant. */
static int direction_of(const lw_construct *construct, const lw_expr *step, const lw_var *index)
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
    return ((amount > 0) - (amount < 0)) * (step->op == LW_OP_ADD ? 1 : -1);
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
    *parts = (header){first_value(stmt->init, index), lw_operand(test, is_left),
                      direction_of(construct, stmt->step, index)};
    return parts->first && is_variable(lw_operand(test, !is_left), index) &&
           parts->direction == (is_left == is_less ? 1 : -1) && !lw_may_assign(stmt->body, index);
}

/* GCC converts the bound to the index's type, where C would have converted the index. */
static bool compares_alike(const lw_construct *construct, const lw_loop *loop, const header *parts)
{
    const lw_type *index = loop->index->var->type, *compared = parts->bound->type;
    int64_t first = -1;
    if (index->size < (int64_t)sizeof(int) || index->is_signed == compared->is_signed)
        return index->size >= (int64_t)sizeof(int);
    return index->is_signed && parts->direction > 0 &&
           lw_constant_value(construct->plan->whole, parts->first, &first) && first >= 0;
}

/* Its first value and its bound must be the same throughout `around`. */
static bool check_form(lw_construct *construct, const lw_loop *loop, const lw_loop *around)
{
    header parts;
    if (!read_header(construct, loop, &parts) || changes_within(parts.first, loop) ||
        changes_within(parts.bound, loop))
        return lw_refuse(
            construct,
            "a directive needs the loop at line %u in the form `for (i = first; i < bound; i += constant)`",
            line_of(loop));
    if (!compares_alike(construct, loop, &parts))
        return lw_refuse(construct,
                         "a directive would count the trips of the loop at line %u in the type of %s; give "
                         "that the type of its bound",
                         line_of(loop), loop->index->name);
    if (changes_within(parts.first, around) || changes_within(parts.bound, around))
        return lw_refuse(construct, "the bounds of the loop at line %u change, so it cannot be collapsed",
                         line_of(loop));
    return true;
}

static bool check_place(lw_construct *construct, const lw_loop *loop)
{
    return (lw_can_surround(loop->stmt) && loop->stmt->origin.range.file) ||
           lw_refuse(construct,
                     "the loop at line %u is entangled with a macro or an #include, so no directive can "
                     "stand before it; write the loop out where it is used",
                     line_of(loop));
}

/* ---- Scalars ---- */

static bool is_truth_value(const lw_expr *expr)
{
    expr = lw_skip_casts(expr);
    if (expr->kind == LW_EXPR_INT)
        return expr->integer == 0 || expr->integer == 1;
    return (expr->kind == LW_EXPR_BINARY && expr->op >= LW_OP_LT && expr->op <= LW_OP_OR) ||
           (expr->kind == LW_EXPR_UNARY && expr->op == LW_OP_NOT);
}

typedef struct {
    const lw_var *var;
    bool has_other_values;
} truth_search;

static bool find_other_value(const lw_expr *expr, void *data)
{
    truth_search *search = data;
    if ((expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP) &&
        is_variable(lw_operand(expr, 0), search->var))
        search->has_other_values |= expr->op != LW_OP_NONE || !is_truth_value(lw_operand(expr, 1));
    return true;
}

/* A logical reduction turns any other true value into 1. */
static bool holds_only_truth(const lw_var *var)
{
    if (var->type->kind == LW_TYPE_BOOL)
        return true;
    if (var->storage != LW_STORAGE_LOCAL || var->address_taken || (var->init && !is_truth_value(var->init)))
        return false;
    truth_search search = {var, false};
    lw_walk_stmt(var->function->body, &(lw_visitor){.expr = find_other_value, .data = &search});
    return !search.has_other_values;
}

typedef struct {
    const lw_expr *wanted;
    const lw_stmt *found;
} statement_search;

static bool find_statement(const lw_stmt *stmt, void *data)
{
    statement_search *search = data;
    if (stmt->kind == LW_STMT_EXPR && stmt->expr == search->wanted && stmt->parent->init != stmt)
        search->found = stmt;
    return !search->found;
}

static bool has_atomic_form(const lw_expr *update)
{
    const lw_expr *place = lw_operand(update, 0);
    if ((place->type->size != 4 && place->type->size != 8) || place->type->kind == LW_TYPE_POINTER ||
        (place->kind == LW_EXPR_MEMBER && place->field->bit_width))
        return false;
    if (update->op != LW_OP_NONE)
        return true;
    const lw_expr *value = lw_operand(update, 1);
    bool is_plain = value->op == LW_OP_ADD || value->op == LW_OP_SUB || value->op == LW_OP_MUL ||
                    (value->op >= LW_OP_BIT_AND && value->op <= LW_OP_BIT_XOR);
    for (size_t side = 0; side < 2 && value->kind == LW_EXPR_BINARY && is_plain; side++)
        if (lw_operand(value, side)->kind == LW_EXPR_LOAD &&
            lw_same_expr(lw_operand(lw_operand(value, side), 0), place))
            return true;
    return false;
}

static bool add_atomic(lw_construct *construct, const lw_expr *update)
{
    const lw_loop *root = construct->region->loop;
    statement_search search = {update, NULL};
    lw_visitor visitor = {.stmt = find_statement, .data = &search};
    lw_walk_stmt(root->stmt, &visitor);
    LW_EACH(callee, root->callees)
        lw_walk_stmt((*callee)->body, &visitor);
    if (!search.found || !lw_can_surround(search.found) || !has_atomic_form(update))
        return lw_refuse(construct,
                         "%s must be atomic, and the atomic directive takes only a statement such as `x += "
                         "y` on 4 or 8 bytes",
                         lw_expr_text(construct->arena, update));
    LW_EACH(known, construct->atomics)
        if (*known == search.found)
            return true;
    LW_PUSH(construct->arena, construct->atomics, search.found);
    return true;
}

static bool add_reduction(lw_construct *construct, lw_shared_loop *level, const lw_scalar *scalar)
{
    static const char *const operators[] = {
        [LW_COMBINE_SUM] = "+",     [LW_COMBINE_PRODUCT] = "*", [LW_COMBINE_MIN] = "min",
        [LW_COMBINE_MAX] = "max",   [LW_COMBINE_AND] = "&&",    [LW_COMBINE_OR] = "||",
        [LW_COMBINE_BIT_AND] = "&", [LW_COMBINE_BIT_OR] = "|",  [LW_COMBINE_BIT_XOR] = "^"};
    bool is_logical = scalar->combine == LW_COMBINE_AND || scalar->combine == LW_COMBINE_OR;
    if (!scalar->var) {
        if (level != &construct->outer)
            return lw_refuse(
                construct,
                "a reduction clause takes only variables; add into one, and store it in %s after the loop",
                scalar->name);
        LW_EACH(write, scalar->writes)
            if (!add_atomic(construct, *write))
                return false;
        return true;
    }
    if (scalar->key || scalar->var->type->kind == LW_TYPE_POINTER)
        return lw_refuse(construct, "%s is chosen by another value, which no reduction clause can say",
                         scalar->name);
    if (is_logical && !holds_only_truth(scalar->var))
        return lw_refuse(construct,
                         "a logical reduction would turn any true value of %s into 1; make it a bool",
                         scalar->name);
    LW_PUSH(construct->arena, level->reductions,
            lw_format(construct->arena, "%s:%s", operators[scalar->combine], scalar->name));
    if (level == &construct->outer)
        LW_PUSH(construct->arena, construct->results, scalar->var);
    return true;
}

static bool is_collapsed_index(const lw_construct *construct, const lw_var *var)
{
    LW_EACH(loop, construct->nest)
        if ((*loop)->index->var == var)
            return true;
    return false;
}

static bool set_last_index(lw_construct *construct, const lw_loop *loop)
{
    const lw_expr *final = loop->index->final;
    if (loop != construct->region->loop || !lw_can_write_expr(final, loop->stmt) ||
        changes_within(final, loop))
        return lw_refuse(construct, "the value that %s has after the loop is used", loop->index->name);
    construct->last_index =
        lw_format(construct->arena, "%s = %s;", loop->index->name, lw_entry_text(construct->arena, final));
    return true;
}

static bool read_scalar(lw_construct *construct, lw_shared_loop *level, const lw_scalar *scalar)
{
    const lw_var *var = scalar->var;
    if (scalar == level->loop->index)
        return !scalar->live_out || set_last_index(construct, level->loop);
    if (var && !lw_is_visible(var, level->loop->stmt))
        return lw_refuse(
            construct,
            "each iteration needs its own %s, which is out of a clause's sight; make it a local variable",
            scalar->name);
    switch (scalar->role) {
    case LW_SCALAR_REDUCTION:
        return add_reduction(construct, level, scalar);
    case LW_SCALAR_PRIVATE:
        if (!var || (scalar->live_out &&
                     (construct->dialect == LW_OPENACC || !scalar->always_assigned ||
                      level != &construct->outer || construct->depth > 1 || construct->lanes.count)))
            return lw_refuse(construct,
                             "the last value of %s is used after the loop, which no clause here can give",
                             scalar->name);
        if (!is_collapsed_index(construct, var))
            lw_add_once(construct->arena, scalar->live_out ? &level->last_privates : &level->privates,
                        scalar->name);
        if (scalar->live_out)
            LW_PUSH(construct->arena, construct->results, var);
        return true;
    case LW_SCALAR_INDUCTION:
        return lw_refuse(
            construct,
            "%s steps along with the index, which directives cannot say; compute it from the index",
            scalar->name);
    default:
        return lw_refuse(construct, "%s is chosen by another value, which no reduction clause can say",
                         scalar->name);
    }
}

static bool read_level(lw_construct *construct, lw_shared_loop *level)
{
    LW_EACH(scalar, level->loop->scalars)
        if (!read_scalar(construct, level, *scalar))
            return false;
    LW_EACH(update, level->loop->updates) {
        if (update->combine == LW_COMBINE_MIN || update->combine == LW_COMBINE_MAX)
            return lw_refuse(construct, "%s would need an atomic minimum or maximum",
                             lw_expr_text(construct->arena, update->assignment));
        if (!add_atomic(construct, update->assignment))
            return false;
    }
    return !level->loop->nan_risks.count ||
           lw_refuse(construct, "a NaN would make its minimum or maximum depend on the "
                                "order; write it as `if (x > m) m = x;`");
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

/* The axes must be the outermost loops of a perfect nest, with the last of them the fastest. */
static bool read_axes(lw_construct *construct, const lw_kernel *kernel)
{
    const lw_loop *loop = kernel->loop;
    construct->depth = kernel->rank;
    for (size_t level = 0; level < kernel->rank; level++, loop = only_child(loop)) {
        size_t axis = 0;
        while (loop && axis < kernel->rank &&
               (kernel->axes[axis].count != 1 || kernel->axes[axis].items[0] != loop))
            axis++;
        if (!loop || axis == kernel->rank || (axis == 0 && level + 1 < kernel->rank))
            return lw_refuse(
                construct, "directives can share out only the outer loops of a perfect nest, in their order");
        if (!check_form(construct, loop, kernel->loop))
            return false;
        LW_PUSH(construct->arena, construct->nest, loop);
    }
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
    if (kernel->block[0])
        return lw_refuse(construct, "the compiler chooses the block for a directive");
    if (!check_place(construct, region->loop))
        return false;
    if (kernel->mapping == LW_MAPPING_SINGLE)
        return read_single(construct);
    LW_EACH(loop, kernel->team_loops)
        LW_PUSH(construct->arena, construct->lanes, (lw_shared_loop){.loop = *loop});
    if (!read_axes(construct, kernel) || !read_level(construct, &construct->outer))
        return false;
    LW_EACH(lane, construct->lanes)
        if (!check_form(construct, lane->loop, lane->loop) || !check_place(construct, lane->loop) ||
            !read_level(construct, lane))
            return false;
    return true;
}
