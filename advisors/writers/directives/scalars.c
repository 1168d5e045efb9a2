/* Reads a loop's scalars and updates as clauses and atomic directives need them. */
#include "advisors/writers/directives/parts.h"
#include "ir/print.h"
#include "ir/tree.h"

#include <string.h>

/* ---- Reductions ---- */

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
        lw_named_var(lw_operand(expr, 0)) == search->var)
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

const lw_stmt *lw_statement_of(const lw_stmt *root, const lw_expr *expr)
{
    statement_search search = {expr, NULL};
    lw_walk_stmt(root, &(lw_visitor){.stmt = find_statement, .data = &search});
    return search.found;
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
    const lw_stmt *stmt = lw_statement_of(root->stmt, update);
    LW_EACH(callee, root->callees)
        stmt = stmt ? stmt : lw_statement_of((*callee)->body, update);
    if (!stmt || !lw_can_surround(stmt) || !has_atomic_form(update))
        return lw_refuse(construct,
                         "%s must be atomic, and the atomic directive takes only a statement such as `x += "
                         "y` on 4 or 8 bytes",
                         lw_expr_text(construct->arena, update));
    LW_EACH(known, construct->atomics)
        if (*known == stmt)
            return true;
    LW_PUSH(construct->arena, construct->atomics, stmt);
    return true;
}

static bool is_atomic(const lw_construct *construct, const lw_expr *write)
{
    LW_EACH(stmt, construct->atomics)
        if ((*stmt)->expr == write)
            return true;
    return false;
}

static bool is_outer_cell(const lw_construct *construct, const lw_expr *use)
{
    LW_EACH(cell, construct->outer.cells)
        LW_EACH(other, (*cell)->uses)
            if (*other == use)
                return true;
    return false;
}

/* A clause takes only variables, so one of ours stands in for the element while the loop runs. */
static bool can_stand_in(const lw_construct *construct, const lw_loop *loop, const lw_scalar *cell)
{
    const lw_expr *model = cell->uses.count ? cell->uses.items[0] : NULL;
    if (!model || cell->may_be_untouched || model->type->is_volatile || !model->type->name ||
        (model->kind == LW_EXPR_MEMBER && model->field->bit_width) || !lw_can_write_expr(model, loop->stmt) ||
        lw_changes_within(model, loop) || !lw_can_write_expr(loop->trips, loop->stmt) ||
        construct->is_reordered)
        return false;
    const lw_expr *element = model;
    while (element->kind == LW_EXPR_MEMBER)
        element = lw_operand(element, 0);
    /* The host could find an old subscript. */
    LW_EACH(operand, element->operands)
        if (loop == construct->region->loop && lw_loads_memory(*operand))
            return false;
    LW_EACH(use, cell->uses) {
        const lw_range *at = &(*use)->origin.range;
        if (!(*use)->origin.exact || at->file != loop->stmt->origin.range.file ||
            is_outer_cell(construct, *use) || memchr(at->file->text + at->begin, '\n', at->end - at->begin))
            return false;
    }
    LW_EACH(write, cell->writes) {
        bool is_use = false;
        LW_EACH(use, cell->uses)
            is_use |= *use == lw_operand(*write, 0);
        if (!is_use || is_atomic(construct, *write))
            return false;
    }
    return true;
}

static bool add_atomics(lw_construct *construct, const lw_shared_loop *level, const lw_scalar *cell)
{
    if (level != &construct->outer)
        return lw_refuse(
            construct,
            "a reduction clause takes only variables; add into one, and store it in %s after the loop",
            cell->name);
    LW_EACH(write, cell->writes)
        if (!add_atomic(construct, *write))
            return false;
    return true;
}

static bool add_reduction(lw_construct *construct, lw_shared_loop *level, const lw_scalar *scalar)
{
    static const char *const operators[] = {
        [LW_COMBINE_SUM] = "+",     [LW_COMBINE_PRODUCT] = "*", [LW_COMBINE_MIN] = "min",
        [LW_COMBINE_MAX] = "max",   [LW_COMBINE_AND] = "&&",    [LW_COMBINE_OR] = "||",
        [LW_COMBINE_BIT_AND] = "&", [LW_COMBINE_BIT_OR] = "|",  [LW_COMBINE_BIT_XOR] = "^"};
    bool is_logical = scalar->combine == LW_COMBINE_AND || scalar->combine == LW_COMBINE_OR;
    if (scalar->key || scalar->place->type->kind == LW_TYPE_POINTER)
        return lw_refuse(construct, "%s is chosen by another value, which no reduction clause can say",
                         scalar->name);
    if (!scalar->var) {
        bool is_shared_further = level == &construct->outer && construct->lanes.count;
        if (is_logical || is_shared_further || !can_stand_in(construct, level->loop, scalar))
            return add_atomics(construct, level, scalar);
        LW_PUSH(construct->arena, level->cells, scalar);
        LW_PUSH(construct->arena, level->reductions,
                lw_format(construct->arena, "%s:%s", operators[scalar->combine],
                          lw_cell_name(construct, level, level->cells.count - 1)));
        return true;
    }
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

/* ---- Inductions and private scalars ---- */

static bool is_collapsed_index(const lw_construct *construct, const lw_var *var)
{
    for (size_t i = 0; i < construct->depth && !construct->is_recounted; i++)
        if (construct->nest.items[i]->index->var == var)
            return true;
    return false;
}

static bool is_declared_within(const lw_var *var, const lw_loop *loop)
{
    return var->declaration && lw_stmt_contains(loop->stmt, var->declaration);
}

static bool has_plain_type(const lw_var *var)
{
    return var->type->kind == LW_TYPE_INT || (var->type->kind == LW_TYPE_POINTER && var->type->target->name);
}

static bool compute_from_counter(lw_construct *construct, lw_shared_loop *level, const lw_scalar *scalar)
{
    const lw_loop *loop = level->loop;
    if (!lw_stmt_mentions(loop->stmt->body, scalar->var) && construct->is_recounted)
        return true;
    if (level != &construct->outer || !construct->counter || !has_plain_type(scalar->var) ||
        lw_loads_memory(scalar->value) || !lw_can_write_expr(scalar->value, loop->stmt) ||
        !lw_can_edit_body(loop, scalar->value) || !lw_can_edit_body(loop, scalar->place))
        return lw_refuse(
            construct,
            "%s steps along with the index, which directives cannot say here; compute it from the index",
            scalar->name);
    LW_PUSH(construct->arena, construct->inductions, scalar);
    if (!is_declared_within(scalar->var, loop))
        lw_add_once(construct->arena, &level->privates, scalar->name);
    return true;
}

static bool read_induction(lw_construct *construct, lw_shared_loop *level, const lw_scalar *scalar)
{
    const lw_loop *loop = level->loop;
    bool is_outer = level == &construct->outer, is_local = is_declared_within(scalar->var, loop);
    if (scalar->live_out && !is_local) {
        if (!is_outer || !lw_can_write_expr(scalar->final, loop->stmt))
            return lw_refuse(construct, "the value that %s has after the loop is used", scalar->name);
        LW_PUSH(construct->arena, construct->finals, scalar);
    }
    if (scalar != loop->index || (is_outer && construct->is_recounted))
        return compute_from_counter(construct, level, scalar);
    if (is_outer && !is_local && !is_collapsed_index(construct, scalar->var))
        lw_add_once(construct->arena, &level->privates, scalar->name);
    return true;
}

static bool find_jump(const lw_stmt *stmt, void *data)
{
    const lw_stmt **loop = data;
    if (stmt->kind == LW_STMT_GOTO || (stmt->kind == LW_STMT_CONTINUE && stmt->target == *loop))
        *loop = NULL;
    return true;
}

/* OpenACC has no lastprivate, and clang 19's brings nothing back from a GPU, so the last iteration stores the
 * value. */
static bool read_last_value(lw_construct *construct, lw_shared_loop *level, const lw_scalar *scalar)
{
    const lw_loop *loop = level->loop;
    const lw_stmt *ends_normally = loop->stmt;
    lw_walk_stmt(loop->stmt->body, &(lw_visitor){.stmt = find_jump, .data = (void *)&ends_normally});
    bool is_simple = scalar->var && scalar->always_assigned && level == &construct->outer &&
                     construct->nest.count == 1 && !construct->lanes.count &&
                     (construct->dialect == LW_HOST_THREADS || !lw_holds_pointers(scalar->var->type));
    if (is_simple && construct->dialect == LW_HOST_THREADS) {
        lw_add_once(construct->arena, &level->last_privates, scalar->name);
        return true;
    }
    if (!is_simple || !construct->counter || !ends_normally || !scalar->var->type->name ||
        !lw_can_edit_body(loop, scalar->place) || !lw_can_write_expr(loop->trips, loop->stmt))
        return lw_refuse(construct,
                         "the last value of %s is used after the loop, which no clause here can give",
                         scalar->name);
    lw_add_once(construct->arena, &level->privates, scalar->name);
    LW_PUSH(construct->arena, construct->last_values, scalar->var);
    return true;
}

static bool read_scalar(lw_construct *construct, lw_shared_loop *level, const lw_scalar *scalar)
{
    const lw_var *var = scalar->var;
    if (var && !is_declared_within(var, level->loop) && !lw_is_visible(var, level->loop->stmt))
        return lw_refuse(
            construct,
            "each iteration needs its own %s, which is out of a clause's sight; make it a local variable",
            scalar->name);
    if (scalar->place->type->kind == LW_TYPE_RECORD)
        return lw_refuse(construct, "no reduction clause takes the struct %s; add to each member in the loop",
                         scalar->name);
    if (var && scalar->role == LW_SCALAR_INDUCTION)
        return read_induction(construct, level, scalar);
    if (scalar->initial || (var && is_declared_within(var, level->loop)))
        return lw_refuse(construct, "its header sets %s; do that before the loop", scalar->name);
    if (construct->has_parts &&
        (lw_is_picked(level->loop, scalar) || (scalar->role == LW_SCALAR_PRIVATE && scalar->live_out)))
        return lw_read_picked(construct, scalar);
    if (scalar->role == LW_SCALAR_REDUCTION)
        return add_reduction(construct, level, scalar);
    if (scalar->role != LW_SCALAR_PRIVATE)
        return lw_refuse(construct,
                         scalar->role == LW_SCALAR_COMPANION
                             ? "%s is chosen by another value, which no reduction clause can say"
                             : "%s passes from one iteration to the next",
                         scalar->name);
    if (!var || scalar->live_out)
        return read_last_value(construct, level, scalar);
    if (!is_collapsed_index(construct, var))
        lw_add_once(construct->arena, &level->privates, scalar->name);
    return true;
}

bool lw_read_scalars(lw_construct *construct, lw_shared_loop *level)
{
    if (level->loop->has_rivals)
        return lw_refuse(construct, "a reduction clause starts its minimum above its maximum, and the `else` "
                                    "between them would then lose values; remove the `else`");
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
