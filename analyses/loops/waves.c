/* Waves: each row of a nest starts a fixed number of steps after the one before, and all rows then advance a
 * place at a time. The least delays that keep every dependence in order are found, the inner loop's first. */
#include "analyses/loops/staging.h"

#include "ir/tree.h"

enum { LONGEST_DELAY = 8, MOST_STRETCHES = 6 };

typedef struct {
    lw_staging staging;
    lw_stmts statements;                   /* of a row */
    const lw_term *starts[MOST_STRETCHES]; /* the first place of each stretch */
    const lw_term *places;                 /* in a row */
} search;

static const lw_level *row_level(const search *s)
{
    return s->staging.levels[s->staging.stages.rank - 1];
}

static const lw_loop *row_owner(const search *s)
{
    return s->staging.stages.loops[s->staging.stages.rank - 1].loop;
}

/* ---- Cutting a row into stretches ---- */

/* A loop that only gathers a sum is better left whole, to one point. */
static const lw_loop *storing_loop(const search *s, const lw_stmt *stmt)
{
    const lw_loop *loop = lw_is_loop(stmt) ? lw_loop_of(s->staging.nest->facts, stmt) : NULL;
    if (loop)
        LW_EACH(access, loop->accesses)
            if (access->is_write)
                return loop;
    return NULL;
}

static void cut_row(search *s)
{
    lw_stages *stages = &s->staging.stages;
    lw_arena *arena = s->staging.nest->arena;
    for (size_t i = 0; i < s->statements.count; i++) {
        const lw_stmt *stmt = s->statements.items[i];
        const lw_loop *loop = storing_loop(s, stmt);
        if (!loop && !lw_has_ordered_touch(s->staging.nest, stmt))
            continue;
        lw_row_stretch *last = stages->row.count ? &stages->row.items[stages->row.count - 1] : NULL;
        if (!loop && last && !last->loop)
            last->count = i + 1 - last->first;
        else
            LW_PUSH(arena, stages->row, (lw_row_stretch){loop, i, 1});
        if (loop)
            LW_PUSH(arena, stages->row_loops, loop);
    }
}

/* ---- Statements that one thread runs for the whole row ---- */

typedef struct {
    const search *s;
    const lw_row_stretch *stretch;
    bool is_inside;
    bool leaks;
} leak_search;

static bool holds(const search *s, const lw_row_stretch *stretch, const lw_stmt *stmt)
{
    for (size_t i = stretch->first; stmt && i < stretch->first + stretch->count; i++)
        if (lw_stmt_contains(s->statements.items[i], stmt))
            return true;
    return false;
}

static bool find_leak(const lw_expr *expr, void *data)
{
    leak_search *found = data;
    const search *s = found->s;
    const lw_row_stretch *stretch = found->stretch;
    if (expr->kind == LW_EXPR_VAR && !found->is_inside)
        found->leaks |= holds(s, stretch, expr->var->declaration);
    if ((expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP) && found->is_inside &&
        lw_operand(expr, 0)->kind == LW_EXPR_VAR)
        found->leaks |= lw_is_live_after(s->staging.nest->facts->whole,
                                         s->statements.items[stretch->first + stretch->count - 1],
                                         lw_operand(expr, 0)->var);
    return true;
}

/* Whether a variable may be set other than by its name, where find_leak would not see it. */
static bool has_hidden_assignments(const search *s)
{
    const lw_loop *root = s->staging.root;
    LW_EACH(scalar, root->scalars) {
        const lw_var *var = (*scalar)->var;
        if (var && (var->address_taken || (!lw_is_automatic(var) && root->callees.count)))
            return true;
    }
    GHashTableIter locals;
    void *var = NULL;
    g_hash_table_iter_init(&locals, s->staging.nest->locals);
    while (g_hash_table_iter_next(&locals, &var, NULL))
        if (((const lw_var *)var)->address_taken)
            return true;
    return false;
}

/* The other threads do not run these statements, so no scalar may carry a value out of them. */
static bool stands_alone(const search *s, const lw_row_stretch *stretch)
{
    leak_search found = {.s = s, .stretch = stretch};
    for (size_t i = 0; i < s->statements.count; i++) {
        found.is_inside = holds(s, stretch, s->statements.items[i]);
        lw_walk_stmt(s->statements.items[i], &(lw_visitor){.expr = find_leak, .data = &found});
    }
    return !found.leaks && !has_hidden_assignments(s);
}

/* ---- Places ---- */

static const lw_term *length_of(const search *s, const lw_row_stretch *stretch)
{
    const lw_nest *nest = s->staging.nest;
    const lw_term *zero = lw_term_constant(nest->terms, 0);
    if (!stretch->loop)
        return lw_term_plus(zero, 1);
    const lw_term *trips = lw_level_of(nest, stretch->loop->stmt)->trips;
    return lw_is_certain(nest->facts->solver, nest->context, row_level(s), NULL,
                         lw_term_at_least(trips, zero))
               ? trips
               : lw_term_max(trips, zero);
}

static bool number_places(search *s)
{
    const lw_stages *stages = &s->staging.stages;
    s->places = lw_term_constant(s->staging.nest->terms, 0);
    for (size_t i = 0; i < stages->row.count; i++) {
        const lw_row_stretch *stretch = &stages->row.items[i];
        if (stretch->loop ? !lw_can_enter_anywhere(&s->staging, stretch->loop) : !stands_alone(s, stretch))
            return false;
        s->starts[i] = s->places;
        s->places = lw_term_add(s->places, length_of(s, stretch));
    }
    return true;
}

/* Null for a touch in the header of a row's loop, which every thread evaluates. */
static const lw_term *place_of(const search *s, const lw_touch *touch)
{
    const lw_stages *stages = &s->staging.stages;
    for (size_t i = 0; i < stages->row.count; i++) {
        const lw_loop *loop = stages->row.items[i].loop;
        if (!holds(s, &stages->row.items[i], touch->stmt))
            continue;
        if (!loop)
            return s->starts[i];
        const lw_level *level = lw_level_of(s->staging.nest, loop->stmt);
        bool is_in_body =
            lw_level_contains(level, touch->level) && lw_stmt_contains(loop->stmt->body, touch->stmt);
        return is_in_body ? lw_term_add(s->starts[i], level->counter) : NULL;
    }
    return NULL;
}

/* ---- Delays ---- */

static const lw_term *wave_of(const search *s, const lw_touch *touch)
{
    const lw_term *wave = place_of(s, touch);
    for (size_t i = 0; i < s->staging.stages.rank; i++)
        wave =
            lw_term_add(wave, lw_term_times(s->staging.levels[i]->counter, s->staging.stages.loops[i].delay));
    return wave;
}

/* A longer delay only moves the later point further on, so the contests that have passed stay in order. */
static bool find_delay(search *s, const lw_contests *contests, size_t depth)
{
    int *delay = &s->staging.stages.loops[depth].delay;
    LW_EACH(contest, *contests)
        while (!lw_keeps_order(&s->staging, *contest, depth, wave_of(s, contest->first),
                               wave_of(s, contest->second)))
            if (++*delay > LONGEST_DELAY)
                return false;
    return true;
}

static bool find_delays(search *s)
{
    lw_contests contests = {0};
    LW_EACH(touch, s->staging.nest->touches)
        if (lw_is_ordered_touch(*touch) && !place_of(s, *touch))
            return false;
    if (!lw_list_contests(&s->staging, &contests))
        return false;
    for (size_t depth = s->staging.stages.rank; depth-- > 0;)
        if (!find_delay(s, &contests, depth))
            return false;
    return true;
}

/* Where a row's loops are all independent, a launch for each row does as well. */
static bool has_dependent_loop(const lw_loops *loops)
{
    LW_EACH(loop, *loops)
        if (!lw_is_independent(*loop))
            return true;
    return false;
}

static bool may_have_waves(const lw_loop *loop, size_t rank)
{
    LW_EACH(child, loop->children)
        if (!lw_is_independent(*child) && (rank == 1 || may_have_waves(*child, rank - 1)))
            return true;
    return false;
}

const lw_stages *lw_waves_of(const lw_loop *root, size_t rank)
{
    search s = {0};
    lw_stages *stages = &s.staging.stages;
    if (!may_have_waves(root, rank) || !lw_start_staging(&s.staging, root, rank))
        return NULL;
    s.statements = lw_body_statements(row_owner(&s));
    cut_row(&s);
    if (stages->row.count > MOST_STRETCHES || !has_dependent_loop(&stages->row_loops) || !number_places(&s) ||
        !lw_keeps_within(&s.staging, &stages->row_loops))
        return NULL;
    const lw_term *count = lw_term_bound(s.places, true, 0, row_level(&s));
    stages->most_places = count ? lw_lasting_long(&s.staging, count) : NULL;
    if (!stages->most_places || !find_delays(&s))
        return NULL;
    for (size_t i = 0; i < rank; i++)
        count = lw_term_add(
            count, lw_term_times(lw_term_plus(s.staging.levels[i]->trips, -1), stages->loops[i].delay));
    stages->count = lw_lasting_long(&s.staging, count);
    return lw_finish_staging(&s.staging);
}
