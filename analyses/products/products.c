/* Finds a product in two steps. The statements say which loop only adds up products, and the nest's model
 * then says how the address of each factor moves with the counters. */
#include "analyses/products/accumulation.h"

#include "analyses/loops/entry.h"
#include "analyses/loops/judge.h"
#include "analyses/loops/publish.h"
#include "ir/tree.h"

enum { ROW, COLUMN, K, BATCH, COUNTERS };

typedef struct {
    lw_arena *arena;
    const lw_loop *root;
    const lw_loops *axes;
    size_t rank;
    lw_loops around; /* the statement in hand, the outermost first */
    lw_product product;
    lw_accumulation sum;
    lw_nest *nest;
    const lw_level *levels[COUNTERS]; /* that of the batch may be null */
    GHashTable *taken;                /* the touches that are factors */
    lw_needs needs;
} search;

/* ---- The statements ---- */

static int axis_of(const search *s, const lw_loop *loop)
{
    for (size_t axis = 0; axis < s->rank; axis++)
        LW_EACH(member, s->axes[axis])
            if (*member == loop)
                return (int)axis;
    return -1;
}

static bool note_jump(const lw_stmt *stmt, void *found)
{
    *(bool *)found |= stmt->kind == LW_STMT_GOTO || stmt->kind == LW_STMT_BREAK ||
                      stmt->kind == LW_STMT_CONTINUE || stmt->kind == LW_STMT_LABEL;
    return true;
}

static bool is_set_only_by(const lw_scalar *scalar, const lw_expr *update)
{
    return scalar->writes.count == 1 && scalar->writes.items[0] == update;
}

/* Whether the statement alone sets the sum, and later code sees nothing else that the loop sets. */
static bool leaves_only_sum(const lw_loop *loop, const lw_accumulation *sum)
{
    const lw_var *total = sum->target->kind == LW_EXPR_VAR ? sum->target->var : NULL;
    bool jumps = false;
    lw_walk_stmt(loop->stmt, &(lw_visitor){.stmt = note_jump, .data = &jumps});
    LW_EACH(each, loop->scalars) {
        const lw_scalar *scalar = *each;
        if (!scalar->var || scalar->var == total ? !is_set_only_by(scalar, sum->stmt->expr)
                                                 : scalar->live_out)
            return false;
    }
    LW_EACH(access, loop->accesses)
        if (access->is_write && access->place != sum->target)
            return false;
    return !jumps;
}

/* ---- Addresses ---- */

typedef struct {
    const lw_term *first, *steps[COUNTERS];
} motion;

static bool read_motion(const search *s, const lw_term *offset, motion *result)
{
    result->first = offset;
    result->steps[BATCH] = lw_term_constant(s->nest->terms, 0);
    for (size_t i = 0; i < (s->levels[BATCH] ? COUNTERS : BATCH); i++)
        if (!lw_term_linear(result->first, lw_term_atom(s->levels[i]->counter), &result->steps[i],
                            &result->first) ||
            !lw_is_computable(result->steps[i]))
            return false;
    return lw_is_computable(result->first);
}

static const lw_expr *entry_value(const search *s, const lw_term *term)
{
    return lw_lasting_expr(s->nest->facts, lw_entry_value(s->nest->arena, term, &lw_type_long, NULL));
}

static lw_steps steps_of(const search *s, const motion *m, size_t line)
{
    return (lw_steps){entry_value(s, m->first), entry_value(s, m->steps[line]), entry_value(s, m->steps[K]),
                      entry_value(s, m->steps[BATCH])};
}

/* In an upper triangle a row's first column is its own number, and the counter starts from there. */
static bool moves_only_with(const search *s, const motion *m, size_t line)
{
    if (line == COLUMN && s->product.outline == LW_UPPER_TRIANGLE)
        return m->steps[ROW] == m->steps[COLUMN];
    return lw_term_is(m->steps[line == ROW ? COLUMN : ROW], 0);
}

static double distance_of(const lw_term *element_step, const lw_term *slot_step)
{
    element_step = lw_term_resolve(element_step);
    return element_step->count || !lw_term_is(slot_step, 0) ? G_MAXDOUBLE
                                                            : ABS((double)element_step->constant);
}

/* `line` is ROW for a left factor and COLUMN for a right one. */
static bool read_matrix(search *s, const lw_touch *touch, size_t line, lw_matrix *matrix)
{
    const lw_array *array = touch->base ? lw_lasting_array(s->nest, s->root, touch->memory) : NULL;
    if (!array || touch->is_private || array->role != LW_ARRAY_SHARED || touch->path)
        return false;
    if (!array->base && (touch->base->kind != LW_ATOM_LOAD || !array->table || !array->table->base))
        return false;
    lw_touch plain = *touch;
    lw_drop_conversions(s->nest, &plain, &s->needs);
    motion element, slot;
    if (!read_motion(s, plain.offset, &element) ||
        !read_motion(s, array->base ? lw_term_constant(s->nest->terms, 0) : lw_slot_of(touch->base), &slot) ||
        !moves_only_with(s, &element, line) || !moves_only_with(s, &slot, line))
        return false;
    double along_line = distance_of(element.steps[line], slot.steps[line]),
           along_k = distance_of(element.steps[K], slot.steps[K]);
    *matrix =
        (lw_matrix){array, steps_of(s, &element, line), steps_of(s, &slot, line), along_k <= along_line};
    return along_line > 0 && along_k > 0;
}

static bool moves_with_k(const lw_atom *atom, const void *data)
{
    const lw_level *level = data;
    return atom->term == level->counter || (atom->kind == LW_ATOM_UNKNOWN && atom->depth > 0);
}

static bool stores_only_sum(const search *s)
{
    bool has_store = false;
    LW_EACH(each, s->nest->touches) {
        const lw_touch *touch = *each;
        if (!touch->is_write || !lw_level_contains(s->levels[K], touch->level))
            continue;
        if (touch->place != s->sum.target || !touch->base ||
            lw_term_find(lw_term_add(touch->base->term, touch->offset), moves_with_k, s->levels[K]))
            return false;
        has_store = true;
    }
    return has_store || s->sum.target->kind == LW_EXPR_VAR;
}

/* The guards keep other arrays apart from it. */
static bool is_never_written(search *s, const lw_touch *read)
{
    LW_EACH(write, read->memory->touches)
        if ((*write)->is_write && !lw_are_independent(s->nest, (lw_relation){0}, *write, read, &s->needs))
            return false;
    return true;
}

/* ---- Factors ---- */

typedef struct {
    const search *s;
    bool varies, loads;
} scale_check;

/* The first that is within the loop over k and is no factor yet. */
static const lw_touch *touch_at(const search *s, const lw_expr *place)
{
    LW_EACH(touch, s->nest->touches)
        if ((*touch)->place == place && lw_level_contains(s->levels[K], (*touch)->level) &&
            !g_hash_table_contains(s->taken, *touch))
            return *touch;
    return NULL;
}

static bool check_scale(const lw_expr *expr, void *data)
{
    scale_check *check = data;
    if (expr->kind == LW_EXPR_VAR) {
        check->varies |= lw_is_set_within(check->s->product.k_loop, expr->var);
    } else if (expr->kind == LW_EXPR_LOAD) {
        const lw_touch *touch = touch_at(check->s, lw_operand(expr, 0));
        check->loads |= lw_operand(expr, 0)->kind != LW_EXPR_VAR;
        check->varies |=
            touch ? !touch->is_pure || touch->path || touch->offset->depth > 0 || touch->base->term->depth > 0
                  : lw_operand(expr, 0)->kind != LW_EXPR_VAR;
    } else if (expr->kind == LW_EXPR_BINARY) {
        check->varies |= lw_is_integer(expr->type) && (expr->op == LW_OP_DIV || expr->op == LW_OP_MOD);
    } else {
        check->varies |= expr->kind == LW_EXPR_CALL || expr->kind == LW_EXPR_ASSIGN ||
                         expr->kind == LW_EXPR_STEP || expr->kind == LW_EXPR_STATEMENTS ||
                         expr->kind == LW_EXPR_LITERAL || expr->kind == LW_EXPR_OPAQUE;
    }
    return true;
}

static bool read_summand(search *s, const lw_addend *addend, lw_summand *summand)
{
    *summand = (lw_summand){.node = addend->node, .is_negated = addend->is_negated};
    const lw_touch *pair[2];
    size_t count = 0;
    LW_EACH(factor, addend->factors) {
        scale_check check = {.s = s};
        lw_walk_expr(factor->value, &(lw_visitor){.expr = check_scale, .data = &check});
        if (!check.varies) {
            LW_PUSH(s->arena, summand->scales, *factor);
            summand->scales_load |= check.loads;
            continue;
        }
        /* The calls of one accessor share a place, so which is whose is known only if it does not matter. */
        bool is_ambiguous = factor->value->kind == LW_EXPR_CALL && s->sum.addends.count > 1;
        const lw_expr *place = lw_place_of_factor(factor->value);
        const lw_touch *touch = place ? touch_at(s, place) : NULL;
        if (!touch || factor->divides || is_ambiguous || count == 2)
            return false;
        g_hash_table_add(s->taken, (void *)touch);
        pair[count++] = touch;
    }
    if (count < 2 || !lw_same_type(pair[0]->type, pair[1]->type) || touch_at(s, pair[0]->place) ||
        touch_at(s, pair[1]->place))
        return false;
    g_hash_table_remove_all(s->taken);
    summand->element_type = pair[0]->type;
    summand->sum_type =
        addend->node->type->size > s->sum.target->type->size ? addend->node->type : s->sum.target->type;
    for (size_t left = 0; left < 2; left++)
        if (read_matrix(s, pair[left], ROW, &summand->left) &&
            read_matrix(s, pair[1 - left], COLUMN, &summand->right))
            return is_never_written(s, pair[0]) && is_never_written(s, pair[1]);
    return false;
}

/* ---- The loops ---- */

/* Null unless the loop is in the model just once, and makes all its trips. The model does not list the loops
 * of called functions, so those are found by what they touch. */
static const lw_level *level_of(const search *s, const lw_loop *loop)
{
    const lw_level *level = lw_level_of(s->nest, loop->stmt);
    LW_EACH(touch, s->nest->touches) {
        const lw_level *around = (*touch)->level;
        if (!around || around->stmt != loop->stmt)
            continue;
        if (level && level != around)
            return NULL;
        level = around;
    }
    return level && level->is_exact ? level : NULL;
}

static bool read_side(search *s, size_t counter, const lw_loop *loop, const lw_term *trips,
                      lw_dimension *side)
{
    s->levels[counter] = level_of(s, loop);
    if (!s->levels[counter] || !lw_is_computable(trips = trips ? trips : s->levels[counter]->trips))
        return false;
    *side = (lw_dimension){loop, (size_t)axis_of(s, loop), entry_value(s, trips)};
    return true;
}

/* If neither's trips depend on the other, the columns are those that neighbouring threads differ in. */
static bool read_outline(search *s, const lw_loop *outer, const lw_loop *inner)
{
    lw_product *product = &s->product;
    const lw_level *around = level_of(s, outer), *within = level_of(s, inner);
    const lw_term *slope = NULL, *first = NULL;
    if (!around || !within || !lw_term_linear(within->trips, lw_term_atom(around->counter), &slope, &first) ||
        slope->count || ABS(slope->constant) > 1)
        return false;
    product->outline = slope->constant > 0   ? LW_LOWER_TRIANGLE
                       : slope->constant < 0 ? LW_UPPER_TRIANGLE
                                             : LW_RECTANGLE;
    bool is_turned = slope->constant == 0 && axis_of(s, outer) < axis_of(s, inner);
    return read_side(s, ROW, is_turned ? inner : outer, NULL, &product->rows) &&
           read_side(s, COLUMN, is_turned ? outer : inner, is_turned ? NULL : first, &product->columns);
}

/* `batch` may be null. */
static bool read_product(search *s, const lw_loop *batch, const lw_loop *outer, const lw_loop *inner)
{
    lw_product *product = &s->product;
    s->needs = (lw_needs){0};
    s->levels[BATCH] = NULL;
    product->summands.count = 0;
    g_hash_table_remove_all(s->taken);
    if ((batch && !read_side(s, BATCH, batch, NULL, &product->batch)) || !read_outline(s, outer, inner))
        return false;
    LW_EACH(addend, s->sum.addends) {
        lw_summand summand;
        if (!read_summand(s, addend, &summand) || (product->call && summand.scales.count))
            return false;
        LW_PUSH(s->arena, product->summands, summand);
    }
    return lw_finish_guards(s->root, &s->needs, true, &product->guards);
}

/* Whether a statement of the loop over k is a product's sum. Every other loop around it must have an axis. */
static bool is_product(search *s, const lw_loop *k_loop, const lw_stmt *stmt)
{
    const lw_loop *spread[COUNTERS] = {0};
    size_t count = 0;
    LW_EACH(loop, s->around)
        if (axis_of(s, *loop) >= 0)
            spread[count++] = *loop;
    if (count != s->rank || !k_loop->trips || k_loop->stmt->kind != LW_STMT_FOR ||
        lw_has_assignment(k_loop->stmt->expr) || !lw_read_accumulation(s->arena, k_loop, stmt, &s->sum) ||
        !leaves_only_sum(k_loop, &s->sum))
        return false;
    s->nest = lw_nest_of(s->root);
    s->levels[K] = level_of(s, k_loop);
    if (!s->levels[K] || !lw_is_computable(s->levels[K]->trips) || !stores_only_sum(s))
        return false;
    s->product.k_loop = k_loop;
    s->product.depth = entry_value(s, s->levels[K]->trips);
    s->product.target = s->sum.target;
    if (s->rank == 2)
        return read_product(s, NULL, spread[0], spread[1]);
    return read_product(s, spread[0], spread[1], spread[2]) ||
           read_product(s, spread[1], spread[0], spread[2]) ||
           read_product(s, spread[2], spread[0], spread[1]);
}

/* ---- Searching ---- */

static bool note_summing_call(const lw_expr *expr, void *found)
{
    const lw_var *total = NULL;
    if (expr->kind == LW_EXPR_CALL && !lw_has_assignment(expr) &&
        lw_summing_loop_of(lw_direct_callee(expr), &total))
        *(const lw_expr **)found = expr;
    return true;
}

/* The call's arguments go unevaluated with it. */
static bool calls_to_store(const lw_loop *root)
{
    LW_EACH(callee, root->callees)
        if (lw_effects_of_function(root->recipe->facts->whole, *callee)->writes->count)
            return true;
    return false;
}

static bool calls_for_product(search *s, const lw_stmt *stmt)
{
    const lw_expr *call = NULL;
    const lw_var *total = NULL;
    if (stmt->kind == LW_STMT_EXPR || (stmt->kind == LW_STMT_DECLARE && stmt->vars.count == 1))
        lw_walk_stmt(stmt, &(lw_visitor){.expr = note_summing_call, .data = (void *)&call});
    const lw_stmt *summing = call ? lw_summing_loop_of(lw_direct_callee(call), &total) : NULL;
    const lw_loop *k_loop = summing ? lw_loop_of(s->root->recipe->facts, summing) : NULL;
    if (!k_loop || calls_to_store(s->root))
        return false;
    const lw_stmts *block = &summing->body->children;
    s->product = (lw_product){.stmt = stmt, .call = call};
    return is_product(s, k_loop, block->count == 1 ? block->items[0] : summing->body) &&
           s->sum.target->kind == LW_EXPR_VAR && s->sum.target->var == total && s->sum.addends.count == 1 &&
           !s->sum.subtracts;
}

static bool adds_to_product(search *s, const lw_stmt *stmt)
{
    LW_EACH(loop, s->around)
        if (axis_of(s, *loop) < 0) {
            s->product = (lw_product){.stmt = (*loop)->stmt};
            return is_product(s, *loop, stmt);
        }
    return false;
}

/* Tries each statement that stands in enough loops, and under no condition. */
static bool find_within(search *s, const lw_stmt *stmt)
{
    if (stmt->kind == LW_STMT_BLOCK) {
        LW_EACH(child, stmt->children)
            if (find_within(s, *child))
                return true;
        return false;
    }
    if (s->around.count > s->rank)
        return adds_to_product(s, stmt);
    LW_EACH(child, s->around.items[s->around.count - 1]->children)
        if ((*child)->stmt == stmt) {
            LW_PUSH(s->arena, s->around, *child);
            bool is_found = find_within(s, stmt->body);
            s->around.count--;
            return is_found;
        }
    return s->around.count == s->rank && calls_for_product(s, stmt);
}

const lw_product *lw_find_product(lw_arena *arena, const lw_loop *root, const lw_loops *axes, size_t rank)
{
    /* A check that may stop the program has to see every term. */
    if (rank < 2 || root->exits.count || root->watches.count)
        return NULL;
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    search s = {.arena = arena, .root = root, .axes = axes, .rank = rank, .taken = taken};
    LW_PUSH(arena, s.around, root);
    if (!find_within(&s, root->stmt->body))
        return NULL;
    lw_product *product = LW_NEW(arena, lw_product);
    *product = s.product;
    return product;
}
