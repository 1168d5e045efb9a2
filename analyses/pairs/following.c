#include "analyses/pairs/follower.h"

#include "ir/tree.h"

enum { MOST_TURNS = 6, MOST_CALLS = 6, MOST_STEPS = 6000 };

static void follow(lw_follower *follower, const lw_stmt *stmt);

/* ---- Paths ---- */

static lw_path either_path(lw_arena *arena, lw_path a, lw_path b)
{
    if (!a.is_reached || !b.is_reached)
        return a.is_reached ? a : b;
    return (lw_path){true, a.is_conditional || b.is_conditional,
                     lw_reach_of_either(arena, &a.reach, &b.reach), lw_either_slots(arena, &a, &b)};
}

/* What held at a fork, which holds again where its paths meet unless one of them has jumped away. */
typedef struct {
    bool is_conditional;
    int jumps;
} parting;

static parting fork_here(const lw_follower *follower)
{
    return (parting){follower->path.is_conditional, follower->jumps};
}

static void meet(lw_follower *follower, parting from, lw_path other)
{
    follower->path = either_path(follower->arena, follower->path, other);
    if (follower->jumps == from.jumps)
        follower->path.is_conditional = from.is_conditional;
}

static bool is_index(const lw_expr *formula, const lw_var *index)
{
    formula = lw_skip_casts(formula);
    return formula->kind == LW_EXPR_LOAD && lw_operand(formula, 0)->kind == LW_EXPR_VAR &&
           lw_operand(formula, 0)->var == index;
}

static bool compares_indices(const lw_pairs *pairs, const lw_expr *formula, lw_op op)
{
    if (!formula || formula->kind != LW_EXPR_BINARY || formula->op != op)
        return false;
    const lw_expr *a = lw_operand(formula, 0), *b = lw_operand(formula, 1);
    return (is_index(a, pairs->own) && is_index(b, pairs->other)) ||
           (is_index(a, pairs->other) && is_index(b, pairs->own));
}

static lw_path path_if(const lw_follower *follower, const lw_meaning *test, bool outcome)
{
    lw_path path = follower->path;
    int64_t constant = 0;
    if (lw_is_whole_constant(test, &constant))
        path.is_reached &= (constant != 0) == outcome;
    else
        path.is_conditional |=
            !compares_indices(follower->pairs, test->formula, outcome ? LW_OP_NE : LW_OP_EQ);
    bool is_near =
        outcome ? test->kind == LW_MEANS_NEAR || test->kind == LW_MEANS_LOCAL : test->kind == LW_MEANS_FAR;
    if (is_near && test->reach.rank > path.reach.rank)
        path.reach = test->reach;
    return path;
}

/* Goes on along the path on which the test has that outcome, and returns the other. */
static lw_path branch(lw_follower *follower, const lw_expr *test, bool outcome)
{
    if (test->kind == LW_EXPR_UNARY && test->op == LW_OP_NOT)
        return branch(follower, lw_operand(test, 0), !outcome);
    if (test->kind != LW_EXPR_BINARY || (test->op != LW_OP_AND && test->op != LW_OP_OR)) {
        const lw_meaning *value = lw_follow_expr(follower, test);
        lw_path other = path_if(follower, value, !outcome);
        follower->path = path_if(follower, value, outcome);
        return other;
    }
    bool goes_on = test->op == LW_OP_AND;
    lw_path decided = branch(follower, lw_operand(test, 0), goes_on);
    decided = either_path(follower->arena, decided, branch(follower, lw_operand(test, 1), goes_on));
    if (outcome == goes_on)
        return decided;
    lw_path undecided = follower->path;
    follower->path = decided;
    return undecided;
}

static void jump(lw_follower *follower, const lw_stmt *target, const lw_meaning *result)
{
    lw_landing *landing = follower->landings;
    while (landing && landing->target != target)
        landing = landing->outer;
    follower->is_lost |= !landing;
    if (landing && follower->path.is_reached) {
        landing->result = landing->result
                              ? lw_either_meaning(follower->arena, landing->result, &landing->path.reach,
                                                  result, &follower->path.reach)
                              : result;
        landing->path = either_path(follower->arena, landing->path, follower->path);
        follower->jumps++;
        landing->jumps++;
    }
    follower->path.is_reached = false;
}

/* Follows the body of a loop or a function to its end, wherever the jumps to `target` come from. */
static const lw_meaning *follow_to_landing(lw_follower *follower, const lw_stmt *body, const lw_stmt *target)
{
    lw_landing landing = {.target = target, .outer = follower->landings};
    parting start = fork_here(follower);
    follower->landings = &landing;
    follow(follower, body);
    follower->landings = landing.outer;
    follower->jumps -= landing.jumps;
    meet(follower, start, landing.path);
    return landing.result ? landing.result : &lw_no_meaning;
}

/* ---- Expressions ---- */

static bool has_variable_length(const lw_type *type)
{
    return type && (type->variable_length || has_variable_length(type->target));
}

static void set_variable(lw_follower *follower, const lw_var *var, const lw_meaning *value)
{
    lw_set_cell(follower, var->type, lw_cell_of(follower, var, 0),
                has_variable_length(var->type) ? &lw_no_meaning : value);
}

static const lw_meaning *follow_call(lw_follower *follower, const lw_expr *call)
{
    /* A guard rules out such a call. A check of the data may fail for any pair, however distant. */
    const lw_loop *outer = follower->pairs->outer;
    if (!outer->exits.count && lw_is_never_made(outer, call)) {
        follower->path.is_reached = false;
        return &lw_no_meaning;
    }
    size_t count = call->operands.count;
    const lw_meaning **operands = LW_NEW_ARRAY(follower->arena, const lw_meaning *, count);
    for (size_t i = 0; i < count; i++)
        operands[i] = lw_follow_expr(follower, lw_operand(call, i));
    const lw_function *callee = lw_direct_callee(call);
    const lw_library_function *library = callee ? lw_library_function_of(callee) : NULL;
    bool is_pure = library && library->is_maths;
    for (size_t i = 1; is_pure && i < count; i++)
        is_pure = lw_argument_letter(library, i - 1) == '-';
    if (is_pure)
        return lw_meaning_of(follower->arena, call, operands, count);
    if (library || !callee || !callee->body) {
        lw_store_cell(follower, call, call->type, &lw_no_meaning, &lw_no_meaning);
        return &lw_no_meaning;
    }
    follower->is_lost |= follower->calls == MOST_CALLS || callee->parameters.count != count - 1 ||
                         lw_is_recursive(follower->whole, callee);
    if (follower->is_lost)
        return &lw_no_meaning;
    for (size_t i = 1; i < count; i++) {
        const lw_var *parameter = callee->parameters.items[i - 1];
        bool fits = callee->type->has_prototype || lw_same_type(parameter->type, lw_operand(call, i)->type);
        set_variable(follower, parameter, fits ? operands[i] : &lw_no_meaning);
    }
    follower->calls++;
    const lw_meaning *result = follow_to_landing(follower, callee->body, callee->body);
    follower->calls--;
    return result;
}

static const lw_meaning *converted(lw_arena *arena, const lw_meaning *value, const lw_expr *from,
                                   const lw_type *to)
{
    return lw_meaning_of(arena, lw_make_expr(arena, LW_EXPR_CAST, to, from, NULL), &value, 1);
}

/* Null unless the write adds a term that is zero beyond some reach. `value` is that of its right side. */
static const lw_reach *reach_of_term(lw_follower *follower, const lw_expr *write, const lw_meaning *value)
{
    bool subtracts = false;
    const lw_expr *term = lw_term_added_by(write, &subtracts);
    if (!term || lw_is_integer(term->type) != lw_is_integer(write->type) ||
        lw_sets_anything(follower->whole, lw_operand(write, 0)))
        return NULL;
    if (write->op == LW_OP_NONE) {
        bool was_repeating = follower->is_repeating;
        follower->is_repeating = true;
        value = lw_sets_anything(follower->whole, term) ? &lw_no_meaning : lw_follow_expr(follower, term);
        follower->is_repeating = was_repeating;
    }
    return value->kind == LW_MEANS_LOCAL || value->kind == LW_MEANS_NEAR ? &value->reach : NULL;
}

static const lw_meaning *follow_write(lw_follower *follower, const lw_expr *write)
{
    lw_arena *arena = follower->arena;
    const lw_expr *place = lw_operand(write, 0);
    bool is_step = write->kind == LW_EXPR_STEP;
    const lw_meaning *cell = lw_follow_place(follower, place);
    const lw_meaning *value =
        is_step ? lw_whole_constant(arena, place->type, 1) : lw_follow_expr(follower, lw_operand(write, 1));
    const lw_reach *only_within = reach_of_term(follower, write, value);
    if (write->op != LW_OP_NONE && (!cell->var || (is_step && place->type->kind != LW_TYPE_INT))) {
        value = &lw_no_meaning;
    } else if (write->op != LW_OP_NONE) {
        const lw_type *type = is_step ? place->type : write->operand_type;
        lw_expr *result = lw_make_expr(arena, LW_EXPR_BINARY, type, lw_make_cast(arena, type, place), NULL);
        result->op = write->op;
        const lw_meaning *operands[] = {converted(arena, lw_load_cell(follower, place, cell), place, type),
                                        value};
        value = converted(arena, lw_meaning_of(arena, result, operands, 2), result, place->type);
    }
    lw_reach around = follower->path.reach;
    if (only_within && only_within->rank > around.rank)
        follower->path.reach = *only_within;
    lw_store_cell(follower, write, place->type, cell, value);
    follower->path.reach = around;
    return is_step || (place->kind == LW_EXPR_MEMBER && place->field->bit_width) ? &lw_no_meaning : value;
}

static const lw_meaning *follow_choice(lw_follower *follower, const lw_expr *expr)
{
    parting start = fork_here(follower);
    lw_path otherwise = branch(follower, lw_operand(expr, 0), true);
    const lw_meaning *yes = lw_follow_expr(follower, lw_operand(expr, 1));
    lw_path then = follower->path;
    follower->path = otherwise;
    const lw_meaning *no = lw_follow_expr(follower, lw_operand(expr, 2));
    const lw_meaning *value =
        !then.is_reached ? no
        : !follower->path.is_reached
            ? yes
            : lw_either_meaning(follower->arena, yes, &then.reach, no, &follower->path.reach);
    meet(follower, start, then);
    return value;
}

static const lw_meaning *follow_operator(lw_follower *follower, const lw_expr *expr)
{
    if (expr->op == LW_OP_AND || expr->op == LW_OP_OR) {
        parting start = fork_here(follower);
        meet(follower, start, branch(follower, expr, true));
        return &lw_no_meaning;
    }
    const lw_meaning *operands[2] = {&lw_no_meaning, &lw_no_meaning};
    for (size_t i = 0; i < expr->operands.count; i++)
        operands[i] = lw_follow_expr(follower, lw_operand(expr, i));
    int64_t divisor = 0;
    bool may_trap = (expr->op == LW_OP_DIV || expr->op == LW_OP_MOD) && lw_is_integer(expr->type) &&
                    !(lw_is_whole_constant(operands[1], &divisor) && divisor > 0);
    if (expr->op == LW_OP_COMMA)
        return operands[1];
    if ((may_trap && follower->path.is_conditional) || has_variable_length(expr->type))
        return &lw_no_meaning;
    if (expr->kind == LW_EXPR_CAST && operands[0]->var && expr->type->kind == LW_TYPE_POINTER)
        return operands[0];
    const lw_meaning *value = lw_meaning_of(follower->arena, expr, operands, expr->operands.count);
    follower->pairs->has_gaps |= value->kind == LW_MEANS_GAP;
    return value;
}

static const lw_meaning *follow_list(lw_follower *follower, const lw_expr *list)
{
    lw_meaning *value = LW_NEW(follower->arena, lw_meaning);
    value->kind = LW_MEANS_PARTS;
    int64_t end = 0;
    for (size_t i = 0; i < list->operands.count; i++) {
        const lw_expr *item = lw_operand(list, i);
        const lw_meaning *part = lw_follow_expr(follower, item);
        if (list->offsets[i] < end)
            value->parts = (lw_slots){0};
        if (item->type->kind == LW_TYPE_FLOAT)
            LW_PUSH(follower->arena, value->parts, (lw_slot){NULL, list->offsets[i], item->type, part});
        end = MAX(end, list->offsets[i] + item->type->size);
    }
    return lw_is_scalar(list->type) ? &lw_no_meaning : value;
}

static void drop_load(lw_pair_loads *loads, const lw_expr *load)
{
    for (size_t i = 0; i < loads->count; i++)
        if (loads->items[i].load == load)
            loads->items[i] = loads->items[--loads->count];
}

/* A node that is followed more than once stands for no one load. */
static void note_load(lw_follower *follower, const lw_expr *load, const lw_meaning *value)
{
    lw_pairs *pairs = follower->pairs;
    drop_load(&pairs->loads, load);
    drop_load(&pairs->own_loads, load);
    if (!g_hash_table_add(follower->seen_loads, (void *)load) || !follower->is_in_pair ||
        !follower->path.is_reached || follower->path.is_conditional || follower->calls || !value->formula ||
        load->type->kind != LW_TYPE_FLOAT)
        return;
    if (value->varies == LW_BY_OTHER)
        LW_PUSH(follower->arena, pairs->loads, (lw_pair_load){load, value->formula});
    else if (value->varies == LW_BY_OWN)
        LW_PUSH(follower->arena, pairs->own_loads, (lw_pair_load){load, value->formula});
}

static const lw_meaning *follow_load(lw_follower *follower, const lw_expr *load)
{
    const lw_expr *place = lw_operand(load, 0);
    int64_t number = 0;
    if (place->kind == LW_EXPR_LITERAL)
        return lw_follow_expr(follower, place->var->init);
    if (place->kind == LW_EXPR_VAR && lw_is_integer(load->type) && !lw_is_nests_own(follower, place->var) &&
        lw_constant_value(follower->whole, load, &number) && number >= 0 && number <= MOST_TURNS)
        return lw_whole_constant(follower->arena, load->type, number);
    const lw_meaning *cell = lw_follow_place(follower, place), *value = lw_load_cell(follower, place, cell);
    if (!cell->var && value->formula)
        g_hash_table_add(follower->pairs->steady_loads, (void *)load);
    else
        g_hash_table_remove(follower->pairs->steady_loads, load);
    if (!follower->is_repeating)
        note_load(follower, load, cell->var ? &lw_no_meaning : value);
    return value;
}

const lw_meaning *lw_follow_expr(lw_follower *follower, const lw_expr *expr)
{
    follower->is_lost |= ++follower->steps > MOST_STEPS;
    if (!expr || follower->is_lost)
        return &lw_no_meaning;
    switch (expr->kind) {
    case LW_EXPR_INT:
    case LW_EXPR_FLOAT:
    case LW_EXPR_FUNCTION:
        return lw_formula_like(follower->arena, expr, NULL, 0);
    case LW_EXPR_LOAD:
        return follow_load(follower, expr);
    case LW_EXPR_ADDRESS:
    case LW_EXPR_DECAY:
        return lw_address_of_cell(follower, expr, lw_follow_place(follower, lw_operand(expr, 0)));
    case LW_EXPR_CAST:
    case LW_EXPR_UNARY:
    case LW_EXPR_BINARY:
        return follow_operator(follower, expr);
    case LW_EXPR_ASSIGN:
    case LW_EXPR_STEP:
        return follow_write(follower, expr);
    case LW_EXPR_CONDITIONAL:
        return follow_choice(follower, expr);
    case LW_EXPR_CALL:
        return follow_call(follower, expr);
    case LW_EXPR_INIT:
        return follow_list(follower, expr);
    case LW_EXPR_STATEMENTS:
        follow(follower, expr->body);
        return &lw_no_meaning;
    default:
        follower->is_lost = true;
        return &lw_no_meaning;
    }
}

/* ---- Code whose turns are not counted ---- */

static bool forget_if_set(const lw_expr *expr, void *data)
{
    lw_follower *follower = data;
    bool writes = expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP;
    const lw_var *var = writes ? lw_named_var(lw_operand(expr, 0)) : NULL;
    if (var)
        set_variable(follower, var, &lw_no_meaning);
    return true;
}

/* Keeps only what no turn of the loop can change. */
static void forget_all_set_in(lw_follower *follower, const lw_stmt *loop)
{
    const lw_effects *effects = lw_effects_of_stmt(follower->whole, loop);
    lw_slots before = follower->path.slots;
    LW_EACH(slot, before)
        if ((slot->var->address_taken || !lw_is_automatic(slot->var)) &&
            ((lw_is_automatic(slot->var) && slot->var->function != loop->function) ||
             lw_objects_may_include(effects->writes, lw_object_of_var(follower->whole, slot->var))))
            set_variable(follower, slot->var, &lw_no_meaning);
    const lw_visitor visitor = {.expr = forget_if_set, .data = follower};
    lw_walk_stmt(loop->body, &visitor);
    lw_walk_expr(loop->expr, &visitor);
    lw_walk_expr(loop->step, &visitor);
}

static void follow_any_turns(lw_follower *follower, const lw_stmt *loop)
{
    forget_all_set_in(follower, loop);
    lw_path before = follower->path;
    int jumps = follower->jumps;
    if (loop->kind != LW_STMT_DO)
        lw_follow_expr(follower, loop->expr);
    follower->path.is_conditional = true;
    follow_to_landing(follower, loop->body, loop);
    lw_follow_expr(follower, loop->kind == LW_STMT_DO ? loop->expr : loop->step);
    follower->path = before;
    follower->path.is_conditional |= follower->jumps != jumps;
}

static bool is_load_of(const lw_expr *expr, const lw_expr *place)
{
    return expr->kind == LW_EXPR_LOAD && lw_same_expr(lw_operand(expr, 0), place);
}

/* Follows `while (dx > half) dx -= box;` and its like. */
static bool follow_wrapping(lw_follower *follower, const lw_stmt *loop)
{
    const lw_stmt *body = loop->body->children.count == 1 ? loop->body->children.items[0] : loop->body;
    const lw_expr *test = loop->expr, *move = body->kind == LW_STMT_EXPR ? body->expr : NULL;
    if (loop->kind != LW_STMT_WHILE || !move || move->kind != LW_EXPR_ASSIGN ||
        (move->op != LW_OP_ADD && move->op != LW_OP_SUB) || test->kind != LW_EXPR_BINARY ||
        test->op < LW_OP_LT || test->op > LW_OP_GE ||
        !is_load_of(lw_skip_casts(lw_operand(test, 0)), lw_operand(move, 0)))
        return false;
    lw_path before = follower->path;
    const lw_expr *place = lw_operand(move, 0);
    const lw_meaning *threshold = lw_follow_expr(follower, lw_operand(test, 1));
    const lw_meaning *cell = lw_follow_place(follower, place);
    bool is_by_period = lw_is_fixed(lw_follow_expr(follower, lw_operand(move, 1)));
    const lw_meaning *gap = lw_moved_until(follower->arena, lw_follow_expr(follower, move), threshold);
    bool sets_nothing_else = !lw_sets_anything(follower->whole, test) &&
                             !lw_sets_anything(follower->whole, place) &&
                             !lw_sets_anything(follower->whole, lw_operand(move, 1));
    follower->path = before;
    if (!cell->var || !is_by_period || !sets_nothing_else)
        return false;
    lw_set_cell(follower, place->type, cell, gap);
    return true;
}

/* ---- Statements ---- */

static bool find_break(const lw_stmt *stmt, void *found)
{
    *(bool *)found |= stmt->kind == LW_STMT_BREAK;
    return true;
}

/* Follows a short loop, such as one over the coordinates, turn by turn. */
static bool follow_each_turn(lw_follower *follower, const lw_stmt *loop)
{
    bool breaks = false;
    lw_walk_stmt(loop->body, &(lw_visitor){.stmt = find_break, .data = &breaks});
    for (int turn = 0; turn <= MOST_TURNS && !breaks && loop->kind != LW_STMT_DO; turn++) {
        int64_t goes_on = 0;
        if (lw_sets_anything(follower->whole, loop->expr) ||
            !lw_is_whole_constant(lw_follow_expr(follower, loop->expr), &goes_on))
            return false;
        if (!goes_on)
            return true;
        follow_to_landing(follower, loop->body, loop);
        lw_follow_expr(follower, loop->step);
    }
    return false;
}

static void follow_pairs(lw_follower *follower)
{
    const lw_loop *inner = follower->pairs->inner;
    follower->is_lost |= follower->trips != NULL;
    follower->trips = lw_follow_expr(follower, inner->trips);
    follower->first = lw_follow_expr(follower, lw_first_index(follower->arena, inner));
    follow(follower, inner->stmt->init);
    forget_all_set_in(follower, inner->stmt);
    lw_path before = follower->path;
    set_variable(follower, inner->index->var,
                 lw_index_meaning(follower->arena, follower->pairs->other, LW_BY_OTHER));
    follower->is_in_pair = true;
    lw_follow_expr(follower, inner->stmt->expr);
    follow_to_landing(follower, inner->stmt->body, inner->stmt);
    lw_follow_expr(follower, inner->stmt->step);
    follower->is_in_pair = false;
    follower->path = before;
}

static void follow_loop(lw_follower *follower, const lw_stmt *loop)
{
    if (loop == follower->pairs->inner->stmt) {
        follow_pairs(follower);
        return;
    }
    follow(follower, loop->init);
    if (!follow_each_turn(follower, loop) && !follow_wrapping(follower, loop))
        follow_any_turns(follower, loop);
}

static void follow_if(lw_follower *follower, const lw_stmt *stmt)
{
    parting start = fork_here(follower);
    lw_path otherwise = branch(follower, stmt->expr, true);
    follow(follower, stmt->body);
    lw_path then = follower->path;
    follower->path = otherwise;
    follow(follower, stmt->otherwise);
    meet(follower, start, then);
}

typedef struct {
    const lw_stmt *stmt;
    lw_path entry;
    int labels_left; /* one within another statement is never come to */
    bool has_default;
} selection;

static bool count_label(const lw_stmt *stmt, void *data)
{
    selection *cases = data;
    cases->labels_left += lw_is_label(stmt) && stmt->target == cases->stmt;
    return true;
}

static void follow_cases(lw_follower *follower, const lw_stmt *stmt, selection *cases)
{
    if (stmt->kind == LW_STMT_BLOCK) {
        LW_EACH(child, stmt->children)
            follow_cases(follower, *child, cases);
    } else if (lw_is_label(stmt) && stmt->target == cases->stmt) {
        cases->labels_left--;
        cases->has_default |= stmt->kind == LW_STMT_DEFAULT;
        follower->path = either_path(follower->arena, follower->path, cases->entry);
        follow_cases(follower, stmt->body, cases);
    } else {
        follow(follower, stmt);
    }
}

static void follow_switch(lw_follower *follower, const lw_stmt *stmt)
{
    lw_follow_expr(follower, stmt->expr);
    lw_landing landing = {.target = stmt, .outer = follower->landings};
    parting start = fork_here(follower);
    selection cases = {stmt, follower->path, 0, false};
    lw_walk_stmt(stmt->body, &(lw_visitor){.stmt = count_label, .data = &cases});
    cases.entry.is_conditional = true;
    follower->path.is_reached = false;
    follower->landings = &landing;
    follow_cases(follower, stmt->body, &cases);
    follower->landings = landing.outer;
    follower->jumps -= landing.jumps;
    follower->is_lost |= cases.labels_left > 0;
    meet(follower, start,
         cases.has_default ? landing.path : either_path(follower->arena, landing.path, cases.entry));
}

static void follow_return(lw_follower *follower, const lw_stmt *stmt)
{
    const lw_landing *landing = follower->landings;
    while (landing->target->kind == LW_STMT_SWITCH)
        landing = landing->outer;
    follower->is_lost |= landing->target != stmt->function->body;
    jump(follower, stmt->function->body, lw_follow_expr(follower, stmt->expr));
}

static void follow(lw_follower *follower, const lw_stmt *stmt)
{
    if (!stmt || !follower->path.is_reached || follower->is_lost)
        return;
    if (lw_is_loop(stmt)) {
        follow_loop(follower, stmt);
    } else if (stmt->kind == LW_STMT_IF) {
        follow_if(follower, stmt);
    } else if (stmt->kind == LW_STMT_SWITCH) {
        follow_switch(follower, stmt);
    } else if (stmt->kind == LW_STMT_RETURN) {
        follow_return(follower, stmt);
    } else if (stmt->kind == LW_STMT_BREAK || stmt->kind == LW_STMT_CONTINUE) {
        jump(follower, stmt->target, &lw_no_meaning);
    } else {
        follower->is_lost |= stmt->kind > LW_STMT_BLOCK || stmt->lengths.count;
        lw_follow_expr(follower, stmt->expr);
        LW_EACH(var, stmt->vars)
            if (lw_is_automatic(*var))
                set_variable(follower, *var, lw_follow_expr(follower, (*var)->init));
        LW_EACH(child, stmt->children)
            follow(follower, *child);
    }
}

void lw_follow_nest(lw_follower *follower)
{
    const lw_loop *outer = follower->pairs->outer;
    follower->path = (lw_path){.is_reached = true};
    set_variable(follower, outer->index->var,
                 lw_index_meaning(follower->arena, follower->pairs->own, LW_BY_OWN));
    follower->is_lost |= lw_sets_anything(follower->whole, outer->stmt->expr);
    follow_to_landing(follower, outer->stmt->body, outer->stmt);
    lw_follow_expr(follower, outer->stmt->step);
}
