/* Finds a product in two steps. The statements say which loop only adds up products, and the nest's model
 * then says how the address of each factor moves with the three counters. */
#include "analyses/products/accumulation.h"

#include "analyses/loops/entry.h"
#include "analyses/loops/judge.h"
#include "analyses/loops/publish.h"
#include "ir/tree.h"

enum { ROW, COLUMN, K, COUNTERS };

typedef struct {
    lw_arena *arena;
    const lw_loop *root;
    const lw_loops *axes;
    lw_product product;
    lw_accumulation sum;
    lw_nest *nest;
    const lw_level *levels[COUNTERS];
    GHashTable *taken; /* the touches that are factors */
    lw_needs needs;
} search;

/* ---- The statements ---- */

static int axis_of(const search *s, const lw_loop *loop)
{
    for (int axis = 0; axis < 2; axis++)
        LW_EACH(member, s->axes[axis])
            if (*member == loop)
                return axis;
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
    for (size_t i = 0; i < COUNTERS; i++)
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
    return (lw_steps){entry_value(s, m->first), entry_value(s, m->steps[line]), entry_value(s, m->steps[K])};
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

static const lw_array *lasting_array(const search *s, const lw_memory *memory)
{
    for (size_t i = 0; i < s->nest->loop->arrays.count; i++)
        if (s->nest->loop->arrays.items[i] == &memory->array)
            return s->root->arrays.items[i];
    return NULL;
}

/* `line` is ROW for a left factor and COLUMN for a right one. */
static bool read_matrix(const search *s, const lw_touch *touch, size_t line, lw_matrix *matrix)
{
    const lw_array *array = touch->base ? lasting_array(s, touch->memory) : NULL;
    if (!array || touch->is_private || array->role != LW_ARRAY_SHARED || touch->path)
        return false;
    if (!array->base && (touch->base->kind != LW_ATOM_LOAD || !array->table || !array->table->base))
        return false;
    motion element, slot;
    if (!read_motion(s, touch->offset, &element) ||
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

/* The grid's guards keep other arrays apart from it. */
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

/* ---- The three loops ---- */

/* If neither's trips depend on the other, the columns are those that neighbouring threads differ in. */
static bool read_shape(search *s, const lw_loop *outer, const lw_loop *inner)
{
    lw_product *product = &s->product;
    const lw_level *around = lw_level_of(s->nest, outer->stmt), *within = lw_level_of(s->nest, inner->stmt),
                   *k = lw_level_of(s->nest, product->k_loop->stmt);
    const lw_term *slope = NULL, *first = NULL;
    if (!around || !within || !k || !around->is_exact || !within->is_exact || !k->is_exact ||
        !lw_term_linear(within->trips, lw_term_atom(around->counter), &slope, &first) || slope->count ||
        ABS(slope->constant) > 1 || !lw_is_computable(first) || !lw_is_computable(around->trips) ||
        !lw_is_computable(k->trips))
        return false;
    bool is_turned = slope->constant == 0 && axis_of(s, outer) == 0;
    product->row_loop = is_turned ? inner : outer;
    product->column_loop = is_turned ? outer : inner;
    product->row_axis = (size_t)axis_of(s, product->row_loop);
    product->outline = slope->constant > 0   ? LW_LOWER_TRIANGLE
                       : slope->constant < 0 ? LW_UPPER_TRIANGLE
                                             : LW_RECTANGLE;
    product->rows = entry_value(s, is_turned ? first : around->trips);
    product->columns = entry_value(s, is_turned ? around->trips : first);
    product->depth = entry_value(s, k->trips);
    s->levels[ROW] = is_turned ? within : around;
    s->levels[COLUMN] = is_turned ? around : within;
    s->levels[K] = k;
    return true;
}

/* `loops` are those around the statement, the outermost first. */
static bool read_product(search *s, const lw_loop *const loops[COUNTERS], const lw_stmt *stmt)
{
    const lw_loop *spread[COUNTERS];
    size_t count = 0;
    s->product = (lw_product){0};
    for (size_t i = 0; i < COUNTERS; i++)
        *(axis_of(s, loops[i]) < 0 ? &s->product.k_loop : &spread[count++]) = loops[i];
    const lw_loop *k_loop = s->product.k_loop;
    if (count != 2 || axis_of(s, spread[0]) == axis_of(s, spread[1]) || !k_loop->trips ||
        k_loop->stmt->kind != LW_STMT_FOR || lw_has_assignment(k_loop->stmt->expr) ||
        !lw_read_accumulation(s->arena, k_loop, stmt, &s->sum) || !leaves_only_sum(k_loop, &s->sum))
        return false;
    s->nest = lw_nest_of(s->root);
    s->needs = (lw_needs){0};
    g_hash_table_remove_all(s->taken);
    if (!read_shape(s, spread[0], spread[1]) || !stores_only_sum(s))
        return false;
    s->product.target = s->sum.target;
    LW_EACH(addend, s->sum.addends) {
        lw_summand summand;
        if (!read_summand(s, addend, &summand))
            return false;
        LW_PUSH(s->arena, s->product.summands, summand);
    }
    return !s->needs.count || lw_finish_guards(s->root, &s->needs, true, &s->product.guards);
}

/* Tries each statement that stands in three loops, and under no condition. */
static bool find_within(search *s, const lw_loop *loops[COUNTERS], size_t depth, const lw_stmt *stmt)
{
    if (stmt->kind == LW_STMT_BLOCK) {
        LW_EACH(child, stmt->children)
            if (find_within(s, loops, depth, *child))
                return true;
        return false;
    }
    if (depth == COUNTERS)
        return read_product(s, loops, stmt);
    LW_EACH(child, loops[depth - 1]->children)
        if ((*child)->stmt == stmt) {
            loops[depth] = *child;
            return find_within(s, loops, depth + 1, stmt->body);
        }
    return false;
}

const lw_product *lw_find_product(lw_arena *arena, const lw_loop *root, const lw_loops axes[2])
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    search s = {.arena = arena, .root = root, .axes = axes, .taken = taken};
    /* A check that may stop the program has to see every term. */
    if (root->exits.count || !find_within(&s, (const lw_loop *[COUNTERS]){root}, 1, root->stmt->body))
        return NULL;
    lw_product *product = LW_NEW(arena, lw_product);
    *product = s.product;
    return product;
}
