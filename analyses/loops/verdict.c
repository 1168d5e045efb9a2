/* The whole judgement of one loop, from its walk to its verdict. */
#include "analyses/loops/entry.h"
#include "analyses/loops/judge.h"
#include "analyses/loops/publish.h"
#include "analyses/loops/reasons.h"

#include "ir/print.h"
#include "ir/tree.h"

#include <stdarg.h>
#include <string.h>

enum { MOST_WALKS = 5, MOST_TOUCHES = 3000 };

void lw_add_reason(lw_judgement *j, lw_reasons *list, const char *id, lw_range at, const char *format, ...)
{
    lw_arena *arena = j->nest->arena;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    at = at.file ? at : j->nest->original->origin.range;
    LW_EACH(said, *list)
        if (said->at.file == at.file && said->at.begin == at.begin && g_str_equal(said->message, message))
            return;
    LW_PUSH(arena, *list, (lw_reason){id, at, lw_strdup(arena, message), NULL});
}

static bool is_clobbered(lw_nest *nest, const lw_touch *read)
{
    LW_EACH(memory, nest->memories) {
        if (!(*memory)->array.is_written ||
            (*memory != read->memory && !lw_displacement(nest, read->memory, *memory)))
            continue;
        LW_EACH(write, (*memory)->touches)
            if ((*write)->is_write && lw_may_meet(nest, read, *write))
                return true;
    }
    return false;
}

/* Finds the loads that the walk took to be pure, though the loop may write what they read. Writes through
 * other paths are left to the overlap guards. */
static bool finds_clobbered_loads(lw_nest *nest)
{
    bool found = false;
    LW_EACH(each, nest->touches) {
        const lw_touch *touch = *each;
        if (!touch->is_pure || g_hash_table_contains(nest->clobbered, touch->place) ||
            !is_clobbered(nest, touch))
            continue;
        if (touch->before_loop)
            nest->is_unportable = true;
        else
            found |= g_hash_table_add(nest->clobbered, (void *)touch->place);
    }
    return found;
}

static void add_to_set(void *key, G_GNUC_UNUSED void *value, void *set)
{
    g_hash_table_add(set, key);
}

/* A piece runs after the pieces before it, so whatever the whole loop clobbers is not pure in it either. */
static lw_nest *build_model(const struct lw_recipe *recipe)
{
    lw_loop_facts *facts = recipe->facts;
    const lw_stmt *stmt = recipe->stmt;
    const lw_loop *whole_loop = recipe->whole_loop;
    const lw_nest *whole = whole_loop ? lw_nest_of(whole_loop) : NULL;
    const lw_stmt *original = whole ? whole->original : stmt;
    lw_arena *arena = lw_arena_new();
    const lw_context *context = lw_context_of(facts, arena, original);
    lw_solver_renew(facts->solver);
    lw_nest *nest = LW_NEW(arena, lw_nest);
    lw_nest start = {
        facts, arena, stmt, original, context, recipe->slicing, .clobbered = lw_pointer_map(arena)};
    if (whole)
        g_hash_table_foreach(whole->clobbered, add_to_set, start.clobbered);
    for (int walks = 0; walks < MOST_WALKS; walks++) {
        *nest = start;
        lw_walk_nest(nest);
        if (nest->ordered.id || !nest->root)
            return nest;
        if (nest->touches.count > MOST_TOUCHES)
            break;
        lw_find_memories(nest);
        if (nest->obstacle.id || !finds_clobbered_loads(nest))
            return nest;
    }
    nest->obstacle = (lw_reason){LW_REASON_BUDGET, original->origin.range,
                                 "The loop has more accesses to memory than the budget allows.", NULL};
    nest->touches.count = 0;
    return nest;
}

static bool is_moving_load(const lw_atom *atom, G_GNUC_UNUSED const void *data)
{
    return (atom->kind == LW_ATOM_LOAD || atom->kind == LW_ATOM_UNKNOWN) && atom->operands[0] &&
           atom->operands[0]->depth > 0;
}

static void add_ordered(lw_judgement *j, lw_reason reason)
{
    lw_witness *witness = LW_NEW(j->nest->arena, lw_witness);
    *witness = *reason.witness;
    witness->first_iteration = lw_iteration_text(j->nest, 0);
    witness->second_iteration = lw_iteration_text(j->nest, 1);
    reason.witness = witness;
    LW_PUSH(j->nest->arena, j->serial, reason);
}

static void judge_trips(lw_judgement *j)
{
    const lw_nest *nest = j->nest;
    lw_arena *arena = nest->arena;
    const lw_expr *test = nest->stmt->expr;
    if (nest->root->is_exact || j->serial.count > 0 || nest->obstacle.id)
        return;
    if (!test || !lw_term_find(nest->test, is_moving_load, NULL)) {
        lw_add_reason(j, &j->unknown, LW_REASON_UNKNOWN_TRIPS, nest->original->origin.range,
                      "The number of iterations cannot be worked out before the loop starts.");
        return;
    }
    lw_witness witness = {.element = lw_expr_text(arena, test)};
    add_ordered(j,
                (lw_reason){LW_REASON_EARLY_EXIT, test->origin.range,
                            lw_format(arena,
                                      "The test %s reads the data, so an iteration may run only if all the "
                                      "earlier tests have passed.",
                                      witness.element),
                            &witness});
}

/* Code that was not understood may set any variable that it can reach, but no other. */
static void keep_certain_reasons(lw_judgement *j, size_t from)
{
    size_t kept = from;
    for (size_t i = from; i < j->serial.count; i++) {
        const lw_expr *read = j->serial.items[i].witness->second;
        if (read->kind == LW_EXPR_VAR && lw_is_automatic(read->var) && !read->var->address_taken &&
            strcmp(j->nest->obstacle.id, LW_REASON_UNKNOWN_CONSTRUCT) != 0)
            j->serial.items[kept++] = j->serial.items[i];
    }
    j->serial.count = kept;
}

static void examine(lw_judgement *j)
{
    lw_nest *nest = j->nest;
    if (nest->ordered.id) {
        add_ordered(j, nest->ordered);
        return;
    }
    if (nest->obstacle.id) {
        LW_PUSH(nest->arena, j->unknown, nest->obstacle);
        nest->touches.count = 0;
        lw_judge_scalars(j);
        keep_certain_reasons(j, 0);
        return;
    }
    lw_tidy_subscripts(nest);
    lw_find_aliased_updates(nest);
    lw_find_footprints(nest);
    lw_judge_scalars(j);
    nest->is_separated = lw_judge_overlaps(j);
    LW_EACH(need, nest->assumptions)
        LW_PUSH(nest->arena, j->needs, *need);
    nest->separations = j->needs;
    j->needs = (lw_needs){0};
    lw_judge_arrays(j);
    lw_find_mirrors(j);
    LW_EACH(need, nest->separations)
        LW_PUSH(nest->arena, j->needs, *need);
    judge_trips(j);
}

static void add_reasons(lw_judgement *j, const lw_reasons *reasons)
{
    LW_EACH(reason, *reasons)
        LW_PUSH(j->nest->arena, j->loop->reasons, *reason);
}

static bool has_results(const lw_judgement *j)
{
    LW_EACH(memory, j->nest->memories)
        if ((*memory)->array.is_written && !(*memory)->is_private)
            return true;
    return j->reductions.count > 0;
}

/* Where ruling a message out frees nothing, the message is a reason as good as any, unless it would hide a
 * doubt. */
static void restore_avoided(lw_judgement *j)
{
    lw_nest *nest = j->nest;
    if (!nest->avoided.id || nest->ordered.id || (j->serial.count + j->unknown.count == 0 && has_results(j)))
        return;
    nest->is_unportable = true;
    if (j->serial.count > 0 || j->unknown.count == 0)
        add_ordered(j, nest->avoided);
}

static void pronounce(lw_judgement *j)
{
    lw_loop *loop = j->loop;
    if (j->serial.count + j->unknown.count == 0 && !lw_make_guards(j->nest, &j->needs, &loop->guards))
        lw_add_reason(j, &j->unknown, LW_REASON_BUDGET, (lw_range){0},
                      "The loop needs a check that is too large to make before it starts.");
    if (j->serial.count + j->unknown.count > 0) {
        loop->verdict = j->serial.count > 0 ? LW_SERIAL : LW_UNKNOWN;
        loop->guards = (lw_guards){0};
        loop->slices = (lw_slices){0};
        add_reasons(j, j->serial.count > 0 ? &j->serial : &j->unknown);
        return;
    }
    lw_reasons guarded = {0};
    lw_explain_needs(j, &guarded);
    add_reasons(j, &guarded);
    add_reasons(j, &j->reductions);
    loop->verdict = guarded.count > 0 ? LW_GUARDED : j->reductions.count > 0 ? LW_REDUCTION : LW_PARALLEL;
}

static void list_arrays(lw_nest *nest, lw_loop *loop)
{
    LW_EACH(memory, nest->memories)
        if (!(*memory)->is_private)
            LW_PUSH(nest->arena, loop->arrays, &(*memory)->array);
    LW_EACH(each, nest->touches) {
        lw_touch *touch = *each;
        if (touch->is_private || touch->is_cell)
            continue;
        bool is_invariant = touch->is_pure && touch->offset->depth == 0 && touch->base->depth == 0;
        LW_PUSH(nest->arena, nest->listed, touch);
        LW_PUSH(nest->arena, loop->accesses,
                (lw_access){touch->place, &touch->memory->array,
                            touch->stmt == nest->stmt ? nest->original : touch->stmt, touch->is_write,
                            touch->path != NULL, is_invariant});
    }
}

static void complete(lw_nest *nest, lw_loop *loop)
{
    if (nest->root->is_exact && !nest->is_unportable && !nest->obstacle.id)
        loop->trips = lw_entry_value(nest->arena, nest->root->trips, &lw_type_long, NULL);
    if (!loop->trips && (loop->verdict == LW_SERIAL || loop->verdict == LW_UNKNOWN)) {
        *loop = (lw_loop){.stmt = loop->stmt, .verdict = loop->verdict, .reasons = loop->reasons};
        return;
    }
    list_arrays(nest, loop);
    loop->callees = nest->callees;
    loop->blocks = nest->blocks;
    loop->pools_blocks = nest->pools_blocks;
    loop->exits = nest->exits;
    loop->sets_live_errno = nest->sets_errno && lw_errno_is_live_after(nest->facts->whole, nest->original);
}

static lw_judgement judge(const struct lw_recipe *recipe, bool watches)
{
    lw_nest *nest = build_model(recipe);
    nest->loop = LW_NEW(nest->arena, lw_loop);
    *nest->loop = (lw_loop){.stmt = recipe->stmt, .counter = recipe->counter};
    lw_judgement j = {
        .nest = nest, .loop = nest->loop, .trusts_subscripts = recipe->trusts_subscripts, .watches = watches};
    examine(&j);
    restore_avoided(&j);
    pronounce(&j);
    complete(nest, nest->loop);
    return j;
}

/* A watch holds only in a kernel, so the facts of a loop that stays serial must not rest on one. */
lw_nest *lw_model_and_judge(const struct lw_recipe *recipe)
{
    lw_judgement plain = judge(recipe, false);
    if (!plain.could_watch || !plain.nest->root->is_exact || lw_is_independent(plain.loop) ||
        recipe->trusts_subscripts)
        return plain.nest;
    lw_judgement watched = judge(recipe, true);
    bool is_freed = lw_is_independent(watched.loop);
    lw_arena_free(is_freed ? plain.nest->arena : watched.nest->arena);
    return is_freed ? watched.nest : plain.nest;
}
