/* Walking a loop. A trial pass starts with an unknown in each cell that the loop changes, and so shows which
 * cells move by a fixed step, and what the test is. The pass that counts then starts from closed forms. */
#include "analyses/loops/problem.h"
#include "analyses/loops/reasons.h"
#include "analyses/loops/solver.h"
#include "analyses/loops/walk.h"

#include "ir/print.h"
#include "ir/tree.h"

enum { LARGEST_ALTERNATION = 12 }; /* in atoms */

typedef struct {
    lw_binding start;
    const lw_term *incoming; /* its unknown in the trial */
    const lw_term *plain;    /* its closed form in the counter, before any wrapping; or null */
    bool wraps;
    bool is_reset;        /* it is put back to the literal that it starts as */
    bool is_regular;      /* its steps depend on no data, though they may have no closed form */
    int64_t largest_step; /* if it has no closed form but never falls; else 0 */
    bool is_set_at_once;  /* by the first iteration, if that comes to its end */
    bool keeps_base;      /* a pointer that moves, but within one array */
} cell;
typedef LW_VEC(cell) cells;

/* One pass over the body. */
typedef struct {
    const lw_term *test;
    lw_state tested; /* as the test leaves things */
    lw_state end;
    bool test_roams; /* the test touches memory at an address that changes with the iteration */
} pass;

typedef struct {
    lw_walker *w;
    const lw_stmt *stmt;
    lw_level *level;
    lw_state entry;
    cells changed;
    const lw_term *iteration;  /* for which closed forms are wanted */
    const lw_term *made_trips; /* of an exact level: its trips, but never negative */
    size_t first_jump;
    bool is_root;
} loop_walk;

/* Jumps in a piece of a loop name the whole loop. */
static const lw_stmt *jump_target(const loop_walk *loop)
{
    return loop->is_root ? loop->w->nest->original : loop->stmt;
}

/* Takes note of the touches that the test has just made. */
static void review_test(const loop_walk *loop, size_t first_touch, pass *result)
{
    lw_walker *w = loop->w;
    for (size_t i = first_touch; w->nest && i < w->nest->touches.count; i++) {
        const lw_touch *touch = w->nest->touches.items[i];
        result->test_roams |=
            !touch->base || MAX(touch->base->depth, touch->offset->depth) >= w->level->depth;
        if (loop->is_root && loop->level->is_exact && touch->is_write && !touch->is_private)
            lw_note_obstacle(
                w, LW_REASON_UNKNOWN_CONSTRUCT, touch->place->origin.range,
                "The loop's test stores to memory, which it does once more than there are iterations.");
    }
}

static const lw_term *evaluate_test(lw_walker *w, const lw_stmt *loop)
{
    const lw_stmt *exit = lw_leading_exit(loop);
    const lw_expr *test = loop->expr;
    if (exit) {
        lw_expr *stays = lw_make_expr(w->arena, LW_EXPR_UNARY, &lw_type_int, exit->expr, NULL);
        stays->op = LW_OP_NOT;
        test = test ? lw_make_binary(w->arena, LW_OP_AND, test, stays) : stays;
    }
    bool outer = w->in_loop_test;
    w->in_loop_test = true;
    const lw_term *value = test ? lw_evaluate_condition(w, test) : lw_term_constant(w->terms, 1);
    w->in_loop_test = outer;
    return value;
}

static void run_rest_of_body(lw_walker *w, const lw_stmt *loop)
{
    if (!lw_leading_exit(loop))
        lw_run_stmt(w, loop->body);
    else
        for (size_t i = 1; i < loop->body->children.count; i++)
            lw_run_stmt(w, loop->body->children.items[i]);
}

static pass run_body(loop_walk *loop)
{
    lw_walker *w = loop->w;
    const lw_stmt *stmt = loop->stmt;
    pass result = {.test = lw_term_constant(w->terms, 1)};
    w->jumps.count = loop->first_jump;
    w->stores++;
    if (stmt->kind != LW_STMT_DO) {
        size_t first_touch = w->nest ? w->nest->touches.count : 0;
        result.test = evaluate_test(w, stmt);
        review_test(loop, first_touch, &result);
        result.tested = w->state;
        if (!loop->level->is_exact && !(loop->is_root && w->recording))
            lw_assume(w, result.test);
    }
    run_rest_of_body(w, stmt);
    lw_land(w, LW_STMT_CONTINUE, jump_target(loop));
    if (stmt->step)
        lw_evaluate_and_drop(w, stmt->step);
    if (stmt->kind == LW_STMT_DO) {
        result.test = evaluate_test(w, stmt);
        result.tested = w->state;
    }
    result.end = w->state;
    w->stores++;
    return result;
}

static cell *find_cell(const cells *list, const lw_binding *wanted)
{
    LW_EACH(each, *list)
        if (lw_same_cell(&each->start, wanted))
            return each;
    return NULL;
}

static bool add_cell(loop_walk *loop, cells *list, const lw_binding *binding)
{
    if (!binding->var || find_cell(list, binding) || !lw_cell_exists(loop->w, loop->entry.bindings, binding))
        return false;
    cell added = {.start = lw_look_up(loop->w, loop->entry.bindings, *binding)};
    if (loop->is_root)
        added.start.assigned = lw_term_constant(loop->w->terms, 0);
    LW_PUSH(loop->w->arena, *list, added);
    return true;
}

static bool add_changes(loop_walk *loop, cells *list, const lw_state *state)
{
    bool grew = false;
    for (const lw_binding *each = state->bindings; state->reachable && each != loop->entry.bindings;
         each = each->older)
        grew |= add_cell(loop, list, each);
    return grew;
}

static void forget_unseen_writes(const loop_walk *loop)
{
    if (!loop->w->nest)
        lw_forget_objects(loop->w, lw_effects_of_stmt(loop->w->facts->whole, loop->stmt)->writes);
}

static void start_iteration(const loop_walk *loop)
{
    loop->w->state = loop->entry;
    forget_unseen_writes(loop);
    for (const lw_binding *each = loop->entry.bindings; loop->is_root && each; each = each->older) {
        lw_binding earlier = lw_look_up(loop->w, loop->entry.bindings, *each);
        earlier.assigned = lw_term_constant(loop->w->terms, 0);
        if (loop->w->recording)
            lw_bind_cell(loop->w, earlier);
    }
}

static void bind_cell(lw_walker *w, const cell *c, const lw_term *value, const lw_term *assigned)
{
    lw_binding binding = c->start;
    binding.value = value;
    binding.assigned = assigned;
    lw_bind_cell(w, binding);
}

/* What a loop changes is remembered, so that the trials of nested loops do not multiply. */
static pass run_trials(loop_walk *loop)
{
    lw_walker *w = loop->w;
    const cells *seen = g_hash_table_lookup(w->changed, loop->stmt);
    for (size_t i = 0; seen && i < seen->count; i++)
        add_cell(loop, &loop->changed, &seen->items[i].start);
    bool recording = w->recording;
    w->recording = false;
    pass trial;
    do {
        start_iteration(loop);
        LW_EACH(each, loop->changed) {
            each->incoming = lw_walk_unknown(w, each->start.type, NULL);
            bind_cell(w, each, each->incoming, each->start.assigned);
        }
        trial = run_body(loop);
    } while (add_changes(loop, &loop->changed, &trial.end));
    w->recording = recording;
    cells *kept = LW_NEW(w->arena, cells);
    *kept = loop->changed;
    g_hash_table_insert(w->changed, (void *)loop->stmt, kept);
    return trial;
}

static const lw_term *closed_form(const loop_walk *loop, const cell *c)
{
    const lw_term *value = lw_term_substitute(c->plain, loop->level->counter, loop->iteration);
    return c->wraps ? lw_term_wrap(value, c->start.type) : value;
}

static const lw_term *replace_incoming(const lw_atom *atom, void *data)
{
    const loop_walk *loop = data;
    if (atom->depth < loop->level->depth)
        return atom->term;
    LW_EACH(each, loop->changed)
        if (each->incoming == atom->term && each->plain)
            return closed_form(loop, each);
    return NULL;
}

/* A term of the trial, as it is in iteration `iteration`. */
static const lw_term *in_iteration(loop_walk *loop, const lw_term *term, const lw_term *iteration)
{
    loop->iteration = iteration;
    return lw_term_rewrite(term, replace_incoming, loop);
}

static bool is_minus_one(const lw_term *term)
{
    const lw_atom *atom = lw_term_as(term, LW_ATOM_APPLY);
    if (!atom || atom->type->kind != LW_TYPE_FLOAT || !atom->operands[0])
        return lw_term_is(term, -1);
    if (atom->source->kind == LW_EXPR_CAST)
        return is_minus_one(atom->operands[0]);
    const lw_atom *one = lw_term_as(atom->operands[0], LW_ATOM_APPLY);
    return atom->source->op == LW_OP_NEGATE && one && one->source->kind == LW_EXPR_FLOAT &&
           one->source->real == 1;
}

static bool negates_real(const lw_term *result, const lw_term *value)
{
    const lw_atom *atom = lw_term_as(result, LW_ATOM_APPLY);
    if (!atom || atom->type->kind != LW_TYPE_FLOAT)
        return false;
    const lw_term *a = atom->operands[0], *b = atom->operands[1];
    if (atom->source->op == LW_OP_MUL)
        return (a == value && is_minus_one(b)) || (b == value && is_minus_one(a));
    return atom->source->op == LW_OP_NEGATE && a == value;
}

/* A colour or a sign, as in `c = 3 - c` or `s = -s`, is back at its start after every second iteration. */
static bool find_alternation(const loop_walk *loop, cell *c, const lw_term *outgoing)
{
    const lw_term *k = loop->level->counter;
    if (c->start.type->kind == LW_TYPE_POINTER || outgoing->size > LARGEST_ALTERNATION ||
        !lw_term_mentions(outgoing, lw_term_atom(c->incoming)))
        return false;
    const lw_term *known = lw_term_resolve(c->start.value), *first = known->count ? c->start.value : known;
    const lw_term *second = lw_term_substitute(outgoing, c->incoming, first);
    if (second == first || second->depth >= loop->level->depth ||
        (lw_term_substitute(outgoing, c->incoming, second) != first && !negates_real(outgoing, c->incoming)))
        return false;
    const lw_term *parity = lw_term_mod(k, lw_term_constant(k->table, 2), &lw_type_long);
    c->plain = first->count + second->count == 0
                   ? lw_term_add(first, lw_term_mul(parity, lw_term_sub(second, first)))
                   : lw_term_select(lw_term_truth(parity), second, first, c->start.type);
    c->is_regular = true;
    return true;
}

/* A step of a + b * k sums to a * k + b * k * (k - 1) / 2. */
static bool find_closed_form(loop_walk *loop, cell *c, const pass *trial)
{
    const lw_type *type = c->start.type;
    const lw_term *outgoing = lw_look_up(loop->w, trial->end.bindings, c->start).value;
    const lw_term *k = loop->level->counter, *growth = NULL, *first_step = NULL;
    int depth = loop->level->depth;
    if (!trial->end.reachable || outgoing == c->incoming) {
        c->plain = c->start.value;
        return true;
    }
    const lw_term *reset = lw_reset_value(outgoing, c->incoming);
    if (reset && type->kind != LW_TYPE_POINTER && lw_starts_as(loop->w->nest, c->start.value, reset)) {
        c->plain = reset;
        c->is_reset = true;
        return true;
    }
    if (lw_is_scalar(type) && find_alternation(loop, c, outgoing))
        return true;
    if (type->kind != LW_TYPE_INT && type->kind != LW_TYPE_POINTER)
        return false;
    c->keeps_base = type->kind == LW_TYPE_POINTER && lw_term_base(outgoing) == lw_term_atom(c->incoming);
    const lw_term *unwrapped = lw_term_unwrap(outgoing, type->size, depth - 1);
    const lw_term *step = in_iteration(loop, lw_term_sub(unwrapped, c->incoming), k);
    c->is_regular = !step->from_data;
    bool only_rises =
        type->kind == LW_TYPE_INT && unwrapped == outgoing && step->least >= 0 && step->most <= INT16_MAX;
    c->largest_step = only_rises && !loop->is_root ? (int64_t)step->most : 0;
    if (!lw_term_linear(step, lw_term_atom(k), &growth, &first_step) || growth->depth >= depth ||
        first_step->depth >= depth)
        return false;
    const lw_term *pairs =
        lw_term_div(lw_term_mul(k, lw_term_plus(k, -1)), lw_term_constant(k->table, 2), &lw_type_long);
    c->plain =
        lw_term_add(c->start.value, lw_term_add(lw_term_mul(first_step, k), lw_term_mul(growth, pairs)));
    c->wraps = unwrapped != outgoing && type->kind == LW_TYPE_INT;
    return true;
}

static void find_closed_forms(loop_walk *loop, const pass *trial)
{
    for (bool progress = true; progress;) {
        progress = false;
        LW_EACH(each, loop->changed)
            progress |= !each->plain && find_closed_form(loop, each, trial);
    }
    LW_EACH(each, loop->changed) {
        const lw_term *assigned = lw_look_up(loop->w, trial->end.bindings, each->start).assigned;
        each->is_set_at_once =
            !loop->is_root && trial->end.reachable &&
            lw_term_is(in_iteration(loop, assigned, lw_term_constant(assigned->table, 0)), 1);
    }
    LW_EACH(each, loop->changed)
        if (!loop->level->index && each->plain && each->plain->depth == loop->level->depth &&
            lw_term_mentions(trial->test, lw_term_atom(each->incoming))) {
            loop->level->index = each->start.var;
            loop->level->index_value = each->plain;
        }
}

/* A narrow index that the test keeps within its type is as good as a wide one. */
static void drop_needless_wraps(loop_walk *loop, lw_term_list in_range)
{
    loop->iteration = loop->level->counter;
    LW_EACH(each, loop->changed)
        LW_EACH(wrap, in_range)
            if (each->wraps && each->start.type->size < lw_type_int.size &&
                closed_form(loop, each) == *wrap && lw_term_atom(*wrap)->operands[0] == each->plain)
                each->wraps = false;
}

static const lw_term *unknown_value(lw_walker *w, const cell *c, bool keeps_base)
{
    if (keeps_base)
        return lw_term_add(c->start.value, lw_walk_unknown(w, &lw_type_long, NULL));
    return lw_walk_unknown(w, c->start.type, lw_make_place(w->arena, c->start.var));
}

/* A number from 0 to `most`, which may be null. */
static const lw_term *some_count(lw_walker *w, const lw_term *most)
{
    const lw_term *count =
        lw_term_max(lw_walk_unknown(w, &lw_type_long, NULL), lw_term_constant(w->terms, 0));
    return most ? lw_term_min(count, most) : count;
}

static const lw_term *value_at_start(const loop_walk *loop, const cell *c)
{
    if (c->plain)
        return closed_form(loop, c);
    if (c->largest_step && loop->w->nest)
        return lw_term_add(c->start.value,
                           some_count(loop->w, lw_term_times(loop->iteration, c->largest_step)));
    return unknown_value(loop->w, c, c->keeps_base);
}

/* What is known of a cell after a loop that ends at its test, though not exactly when; or null. */
static const lw_term *bounded_value(loop_walk *loop, const cell *c, const pass *trial)
{
    const lw_term *trips = loop->level->trips;
    if (!loop->w->nest || !trips || loop->stmt->kind == LW_STMT_DO || c->start.type->kind != LW_TYPE_INT ||
        !(c->plain || c->largest_step) ||
        lw_look_up(loop->w, trial->tested.bindings, c->start).value != c->incoming)
        return NULL;
    loop->iteration = loop->level->is_exact ? loop->made_trips : some_count(loop->w, lw_term_plus(trips, -1));
    return value_at_start(loop, c);
}

/* After such a loop, a cell that it resets holds that value or its first. Null for any other cell. */
static const lw_term *value_after_resets(const loop_walk *loop, const cell *c, const pass *trial)
{
    lw_walker *w = loop->w;
    if (!trial->end.reachable || c->start.type->kind == LW_TYPE_POINTER ||
        lw_look_up(w, trial->tested.bindings, c->start).value != c->incoming)
        return NULL;
    const lw_term *reset = lw_reset_value(lw_look_up(w, trial->end.bindings, c->start).value, c->incoming);
    return reset ? lw_term_select(lw_walk_unknown(w, &lw_type_condition, NULL), reset, c->start.value,
                                  c->start.type)
                 : NULL;
}

/* The cell's value when the test fails, if the loop is counted and that has a closed form. */
static const lw_term *final_value(loop_walk *loop, const cell *c, const pass *trial)
{
    if (!loop->level->is_exact)
        return NULL;
    const lw_term *trips = loop->made_trips;
    const lw_term *last = loop->stmt->kind == LW_STMT_DO ? lw_term_plus(trips, -1) : trips;
    const lw_term *value =
        in_iteration(loop, lw_look_up(loop->w, trial->tested.bindings, c->start).value, last);
    return value->depth < loop->level->depth ? value : NULL;
}

static void note_exit(lw_walker *w, const lw_jump *exit)
{
    const char *word = exit->from->kind == LW_STMT_BREAK  ? "break"
                       : exit->from->kind == LW_STMT_GOTO ? "goto"
                                                          : "return";
    bool reads_data = false;
    for (const lw_path *path = exit->state.path; path; path = path->older)
        reads_data |= path->condition->from_data;
    w->state = exit->state;
    if (reads_data)
        lw_note_ordered(
            w, LW_REASON_EARLY_EXIT, exit->from->origin.range, word,
            lw_format(w->arena,
                      "This %s leaves the loop, so an iteration may run only if no earlier one took it.",
                      word));
    else
        lw_note_obstacle(
            w, LW_REASON_UNKNOWN_TRIPS, exit->from->origin.range,
            lw_format(w->arena,
                      "The loop ends at this %s, so its test does not say how many iterations it has.",
                      word));
}

static void finish_root(loop_walk *loop, const pass *trial, const pass *real)
{
    lw_walker *w = loop->w;
    w->nest->root = loop->level;
    w->nest->test = real->test;
    lw_check_heap(w);
    for (size_t i = loop->first_jump; i < w->jumps.count; i++)
        note_exit(w, &w->jumps.items[i]);
    LW_EACH(each, loop->changed) {
        if (lw_is_private_var(w, each->start.var))
            continue;
        lw_usage *usage = lw_usage_of(w, each->start.var);
        usage->is_regular = each->is_regular;
        usage->always_assigned = lw_term_is(lw_look_up(w, real->end.bindings, each->start).assigned, 1);
        /* One that each iteration sets before it reads it is plainer as a private. */
        if (each->plain && !(each->is_reset && usage->exposure == LW_NOT_EXPOSED)) {
            loop->iteration = loop->level->counter;
            usage->value = closed_form(loop, each);
            usage->final = final_value(loop, each, trial);
        }
    }
}

/* The state outside the loop, after an iteration that is not known left it as `inside` shows. */
static void step_outside(loop_walk *loop, const cells *changed, const lw_state *inside)
{
    lw_walker *w = loop->w;
    w->state = loop->entry;
    forget_unseen_writes(loop);
    LW_EACH(each, *changed) {
        lw_binding there = lw_look_up(w, inside->bindings, each->start);
        bool same = there.value->depth < loop->level->depth;
        bind_cell(w, each, same ? there.value : unknown_value(w, each, false),
                  there.assigned->depth < loop->level->depth ? there.assigned : each->start.assigned);
    }
}

/* Jumps past the loop's end go on from outside it, each under a condition of its own. */
static void pass_on_jumps(loop_walk *loop, cells *at_end)
{
    lw_walker *w = loop->w;
    size_t kept = loop->first_jump;
    for (size_t i = loop->first_jump; i < w->jumps.count; i++) {
        lw_jump each = w->jumps.items[i];
        if (each.from->kind == LW_STMT_BREAK && each.target == loop->stmt) {
            add_changes(loop, at_end, &each.state);
            continue;
        }
        cells changed = {0};
        add_changes(loop, &changed, &each.state);
        const lw_term *taken = lw_walk_unknown(w, &lw_type_condition, NULL);
        step_outside(loop, &changed, &each.state);
        lw_assume(w, taken);
        each.state = w->state;
        w->jumps.items[kept++] = each;
        w->state = loop->entry;
        lw_assume(w, lw_term_not(taken));
        loop->entry = w->state;
    }
    w->jumps.count = kept;
}

static const lw_term *assigned_after(loop_walk *loop, const cell *c, const pass *last, bool has_breaks)
{
    lw_walker *w = loop->w;
    const lw_term *inside = lw_look_up(w, last->end.bindings, c->start).assigned;
    if (inside == c->start.assigned || lw_term_is(c->start.assigned, 1))
        return c->start.assigned;
    if (!has_breaks && lw_term_is(lw_look_up(w, last->tested.bindings, c->start).assigned, 1))
        return lw_term_constant(w->terms, 1);
    const lw_term *sets_it = lw_walk_unknown(w, &lw_type_condition, NULL);
    if (loop->level->is_exact && (c->is_set_at_once || inside->depth < loop->level->depth))
        sets_it = lw_term_and(lw_term_less(lw_term_constant(w->terms, 0), loop->level->trips),
                              c->is_set_at_once ? lw_term_constant(w->terms, 1) : inside);
    return lw_term_or(c->start.assigned, sets_it);
}

static void finish_inner(loop_walk *loop, const pass *trial, const pass *last)
{
    lw_walker *w = loop->w;
    bool has_breaks = w->jumps.count > loop->first_jump;
    cells at_end = {0};
    LW_EACH(each, loop->changed)
        LW_PUSH(w->arena, at_end, *each);
    add_changes(loop, &at_end, &trial->tested);
    pass_on_jumps(loop, &at_end);
    w->state = loop->entry;
    forget_unseen_writes(loop);
    LW_EACH(each, at_end) {
        const lw_term *value = each->incoming ? final_value(loop, each, trial) : NULL;
        if (!value && each->incoming && !has_breaks)
            value = bounded_value(loop, each, trial);
        if (!value && each->incoming && !has_breaks)
            value = value_after_resets(loop, each, trial);
        bool keeps_base = each->keeps_base && !has_breaks &&
                          lw_term_base(lw_look_up(w, trial->tested.bindings, each->start).value) ==
                              lw_term_atom(each->incoming);
        bind_cell(w, each, value ? value : unknown_value(w, each, keeps_base),
                  assigned_after(loop, each, last, has_breaks));
    }
}

static void note_context(const lw_walker *w, const lw_stmt *stmt)
{
    lw_context *context = LW_NEW(w->arena, lw_context);
    *context = (lw_context){w->terms, w->state.bindings, w->state.path, w->level};
    g_hash_table_insert(w->contexts, (void *)stmt, context);
}

static lw_level *new_level(lw_walker *w, const lw_stmt *stmt)
{
    lw_level *level = lw_new_level(w->arena, w->terms, w->level, stmt);
    if (lw_is_modelling(w) && w->calls == 0)
        LW_PUSH(w->arena, w->nest->levels, level);
    return level;
}

static pass run_for_real(loop_walk *loop)
{
    lw_walker *w = loop->w;
    start_iteration(loop);
    loop->iteration = loop->level->counter;
    const lw_term *is_later = lw_term_less(lw_term_constant(w->terms, 0), loop->iteration);
    LW_EACH(each, loop->changed)
        bind_cell(w, each, value_at_start(loop, each),
                  each->is_set_at_once ? lw_term_or(each->start.assigned, is_later) : each->start.assigned);
    return run_body(loop);
}

/* A loop that makes no trip still runs its test, which is therefore also recorded outside it. */
static void run_lone_test(lw_walker *w, const lw_stmt *stmt)
{
    lw_state before = w->state;
    size_t jumps = w->jumps.count;
    if (stmt->kind != LW_STMT_DO)
        evaluate_test(w, stmt);
    w->state = before;
    w->jumps.count = jumps;
}

/* The test that fails belongs to no iteration of an exact level, and may touch what none of them does. */
static void run_last_test(loop_walk *loop)
{
    lw_walker *w = loop->w;
    w->state = loop->entry;
    loop->iteration = loop->made_trips;
    LW_EACH(each, loop->changed)
        bind_cell(w, each, value_at_start(loop, each), each->start.assigned);
    run_lone_test(w, loop->stmt);
}

/* A second counter, as in a packed triangle, has a closed form in the loop around only if these are a
 * polynomial. */
static const lw_term *made_trips(const loop_walk *loop)
{
    const lw_walker *w = loop->w;
    const lw_term *trips = loop->level->trips, *zero = lw_term_constant(w->terms, 0);
    size_t counters = 0;
    LW_EACH(each, loop->changed)
        counters += each->plain && each->plain->depth == loop->level->depth;
    bool is_certain = w->nest && trips->depth > 0 && counters > 1 &&
                      lw_is_certain(w->facts->solver, w->nest->context, loop->level->parent, loop->entry.path,
                                    lw_term_at_least(trips, zero));
    return is_certain ? trips : lw_term_max(trips, zero);
}

void lw_run_loop(lw_walker *w, const lw_stmt *stmt)
{
    loop_walk loop = {.w = w, .stmt = stmt, .first_jump = w->jumps.count};
    loop.is_root = w->nest && stmt == w->nest->stmt && !w->level;
    if (!w->state.reachable || (!loop.is_root && lw_runs_once(stmt))) {
        lw_run_stmt(w, stmt->body);
        lw_land(w, LW_STMT_CONTINUE, stmt);
        lw_land(w, LW_STMT_BREAK, stmt);
        return;
    }
    if (!w->nest && w->recording) {
        note_context(w, stmt);
        lw_solver_renew(w->facts->solver);
    }
    if (stmt->init)
        lw_run_stmt(w, stmt->init);
    if (lw_is_modelling(w) && !loop.is_root)
        run_lone_test(w, stmt);
    loop.entry = w->state;
    w->level = loop.level = new_level(w, stmt);
    pass trial = run_trials(&loop);
    find_closed_forms(&loop, &trial);
    w->state = loop.entry;
    lw_term_list in_range =
        lw_count_trips(w, loop.level, in_iteration(&loop, trial.test, loop.level->counter),
                       w->jumps.count > loop.first_jump || !trial.end.reachable);
    drop_needless_wraps(&loop, in_range);
    loop.made_trips = loop.level->is_exact ? made_trips(&loop) : NULL;
    pass last = w->recording ? run_for_real(&loop) : trial;
    if (loop.is_root)
        finish_root(&loop, &trial, &last);
    w->level = loop.level->parent;
    if (!loop.is_root && last.test_roams && loop.level->is_exact)
        run_last_test(&loop);
    if (!loop.is_root)
        finish_inner(&loop, &trial, &last);
}
