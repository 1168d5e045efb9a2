/* The list of a program's loops. */
#include "analyses/loops/judge.h"
#include "analyses/loops/publish.h"

#include "base/error.h"
#include "ir/tree.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    lw_loop_facts *facts;
    GHashTable *id_counts;
    lw_stmts found;
} listing;

const char *lw_verdict_name(lw_verdict verdict)
{
    static const char *const names[] = {"parallel", "reduction", "guarded", "serial", "unknown"};
    return names[verdict];
}

bool lw_runs_once(const lw_stmt *loop)
{
    const lw_expr *test = loop->kind == LW_STMT_DO ? lw_skip_casts(loop->expr) : NULL;
    return test && test->kind == LW_EXPR_INT && test->integer == 0;
}

static const char *new_id(listing *list, lw_range at)
{
    lw_arena *arena = list->facts->arena;
    char *id = lw_format(arena, "%s:%u:%u", at.file->path, at.line, at.column);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(list->id_counts, id)) + 1;
    g_hash_table_insert(list->id_counts, id, GINT_TO_POINTER(count));
    return count == 1 ? id : lw_format(arena, "%s#%d", id, count);
}

static bool find_loop(const lw_stmt *stmt, void *data)
{
    listing *list = data;
    const lw_file *file = stmt->origin.range.file;
    bool wraps_macro = stmt->origin.from_macro && lw_runs_once(stmt);
    if (lw_is_loop(stmt) && file && !file->is_system && !wraps_macro)
        LW_PUSH(list->facts->arena, list->found, stmt);
    return true;
}

static void add_loop(listing *list, const lw_stmt *stmt)
{
    lw_loop_facts *facts = list->facts;
    lw_loop *loop = lw_judge_loop(facts, stmt, NULL, false), *parent = NULL;
    for (const lw_stmt *outer = stmt->parent; outer && !parent; outer = outer->parent)
        parent = g_hash_table_lookup(facts->by_stmt, outer);
    loop->id = new_id(list, stmt->origin.range);
    loop->parent = parent;
    g_autoptr(lw_arena) holder = lw_arena_new();
    loop->is_unreachable =
        !lw_context_of(facts, holder, stmt) && facts->contexts->is_complete && !lw_runs_once(stmt);
    if (parent)
        LW_PUSH(facts->arena, parent->children, loop);
    LW_PUSH(facts->arena, facts->loops, loop);
    g_hash_table_insert(facts->by_stmt, (void *)stmt, loop);
}

static int by_position(const void *left, const void *right)
{
    const lw_function *a = *(const lw_function *const *)left, *b = *(const lw_function *const *)right;
    return a->body->id < b->body->id ? -1 : 1;
}

lw_loop_facts *lw_analyze_loops(lw_arena *arena, const lw_program *program, lw_program_facts *whole,
                                const lw_progress *progress)
{
    lw_loop_facts *facts = LW_NEW(arena, lw_loop_facts);
    *facts = (lw_loop_facts){.arena = arena,
                             .program = program,
                             .whole = whole,
                             .solver = lw_solver_new(arena),
                             .updates = lw_update_table_new(arena, program, whole),
                             .wild_labels = lw_pointer_map(arena),
                             .lasting_lengths = lw_pointer_map(arena),
                             .by_stmt = lw_pointer_map(arena),
                             .pointer_types = lw_pointer_map(arena)};
    lw_arena_adopt(arena, facts, (GDestroyNotify)lw_drop_models);
    LW_EACH(unit, program->units)
        facts->overflow_wraps |= (*unit)->overflow_wraps;
    lw_functions defined = {0};
    LW_EACH(function, program->functions)
        if ((*function)->body)
            LW_PUSH(arena, defined, *function);
    if (defined.count > 0)
        qsort(defined.items, defined.count, sizeof(const lw_function *), by_position);
    listing list = {.facts = facts, .id_counts = lw_string_map(arena)};
    LW_EACH(function, defined)
        lw_walk_stmt((*function)->body, &(lw_visitor){.stmt = find_loop, .data = &list});
    for (size_t i = 0; i < list.found.count; i++) {
        if (!lw_proceed(progress, "Deciding each loop", i, list.found.count))
            return NULL;
        add_loop(&list, list.found.items[i]);
    }
    return facts;
}

const lw_loops *lw_all_loops(const lw_loop_facts *facts)
{
    return &facts->loops;
}

const lw_loop *lw_loop_of(const lw_loop_facts *facts, const lw_stmt *stmt)
{
    return g_hash_table_lookup(facts->by_stmt, stmt);
}

bool lw_is_independent(const lw_loop *loop)
{
    return loop->trips && (loop->assumption || (loop->verdict != LW_SERIAL && loop->verdict != LW_UNKNOWN));
}

bool lw_is_watched(const lw_loop *loop, const lw_var *var)
{
    LW_EACH(watch, loop->watches)
        if (watch->var == var)
            return true;
    return false;
}

bool lw_is_never_made(const lw_loop *loop, const lw_expr *call)
{
    const lw_function *function = lw_direct_callee(call);
    LW_EACH(callee, loop->callees)
        if (*callee == function)
            return false;
    const lw_library_function *library = lw_library_function_of(function);
    const unsigned harmless = 1U << LW_EFFECT_SETS_ERRNO | 1U << LW_EFFECT_ALLOCATES | 1U << LW_EFFECT_FREES;
    return function && (!library || (library->effects & ~harmless) != 0);
}

bool lw_assume_independent(lw_loop_facts *facts, const lw_loop *loop, GError **error)
{
    if (lw_is_independent(loop))
        return true;
    lw_loop *listed = g_hash_table_lookup(facts->by_stmt, loop->stmt);
    lw_loop *trusted = lw_judge_loop(facts, loop->stmt, NULL, true);
    if (trusted->verdict == LW_SERIAL)
        return lw_fail(error, "the loop at %s cannot be assumed independent, because it is not. %s", loop->id,
                       trusted->reasons.items[0].message);
    if (!lw_is_independent(trusted))
        return lw_fail(
            error,
            "an assumption settles only what subscripts and work arrays leave open, and the loop at %s has "
            "more in its way. %s",
            loop->id,
            trusted->verdict == LW_UNKNOWN ? trusted->reasons.items[0].message
                                           : "Its number of iterations is not known before it starts.");
    trusted->id = loop->id;
    trusted->parent = loop->parent;
    trusted->children = loop->children;
    trusted->verdict = loop->verdict;
    trusted->reasons = loop->reasons;
    const char *but =
        trusted->assumed_scratch.count == 0
            ? ""
            : lw_format(facts->arena, ", except in %s, of which each reads only what it has written itself",
                        lw_join(facts->arena, &trusted->assumed_scratch, " and "));
    trusted->assumption =
        lw_format(facts->arena,
                  "ASSUMED by the user, not proven: no two iterations of the loop at line %u "
                  "touch the same element%s. In CUDA, LW_CHECK=1 tests that on a given input.",
                  loop->stmt->origin.range.line, but);
    trusted->unassumed = memcpy(LW_NEW(facts->arena, lw_loop), listed, sizeof *listed);
    *listed = *trusted;
    return true;
}

void lw_retract_assumption(lw_loop_facts *facts, const lw_loop *loop)
{
    lw_loop *listed = g_hash_table_lookup(facts->by_stmt, loop->stmt);
    if (listed->unassumed)
        *listed = *listed->unassumed;
}
