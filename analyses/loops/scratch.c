/* Work arrays: those of which each iteration reads only what it has written itself. */
#include "analyses/loops/covers.h"
#include "analyses/loops/judge.h"
#include "analyses/loops/reasons.h"

#include "ir/tree.h"

#include <inttypes.h>

/* That may cover one read. Beyond this, the solver would only run out of its budget. */
enum { MOST_WRITES = 48 };

static bool is_iteration_dependent(const lw_atom *atom, G_GNUC_UNUSED const void *data)
{
    const lw_level *level = atom->key;
    if (atom->kind != LW_ATOM_COUNTER)
        return atom->depth > 0 && (atom->kind == LW_ATOM_UNKNOWN || atom->kind == LW_ATOM_LOAD);
    return atom->depth == 1 || !level->is_exact || lw_term_find(level->trips, is_iteration_dependent, NULL);
}

static bool is_root_counter(const lw_atom *atom, G_GNUC_UNUSED const void *data)
{
    return atom->kind == LW_ATOM_COUNTER && atom->depth == 1;
}

/* Whether every iteration of the root makes this write to the same elements. */
static bool is_repeated(const lw_touch *write)
{
    for (const lw_level *level = write->level; level->parent; level = level->parent)
        if (lw_term_find(level->counter, is_iteration_dependent, NULL))
            return false;
    for (const lw_path *path = write->path; path; path = path->older)
        if (lw_term_find(path->condition, is_iteration_dependent, NULL))
            return false;
    return !lw_term_find(write->offset, is_iteration_dependent, NULL);
}

static const lw_level *level_at(const lw_level *level, int depth)
{
    while (level->depth > depth)
        level = level->parent;
    return level;
}

/* That the write comes first within one iteration of the root. */
static const char *precedes_text(lw_problem *p, const lw_touch *write, const lw_touch *read)
{
    const char *text = write->order < read->order ? "true" : "false";
    for (int depth = MIN(write->level->depth, read->level->depth); depth > 1; depth--) {
        const lw_level *level = level_at(write->level, depth);
        if (level == level_at(read->level, depth))
            text = lw_format(p->arena, "(0 < %1$s - %2$s or (0 = %1$s - %2$s and %3$s))",
                             lw_value_text(p, level->counter, LW_FIRST),
                             lw_value_text(p, level->counter, LW_SECOND), text);
    }
    return text;
}

static bool runs_surely(const lw_level *level)
{
    return level->depth == 1 || (level->is_exact && runs_surely(level->parent));
}

/* That the write, in the same iteration, is to all that the read takes. */
static const char *meets_text(lw_nest *nest, lw_problem *p, const lw_touch *read, const lw_touch *write)
{
    lw_pair pair = {.nest = nest, .relation.shared_depth = 1, .first = read, .second = write};
    lw_system system = lw_system_of(p->arena, &pair, LW_PLAINLY);
    lw_equation *within = &system.equations.items[0];
    within->least = MAX(within->least, 0);
    within->most = MIN(within->most, write->type->size - read->type->size);
    const char *same = lw_system_text(p, &system), *runs = lw_levels_text(p, write->level, LW_SECOND);
    return lw_format(p->arena, "%s and %s and %s", same, runs, lw_path_text(p, write->path, LW_SECOND));
}

/* That an earlier run of the write covers the read. Null if that is asked `surely`, and cannot be said. */
static const char *covers_text(lw_nest *nest, lw_problem *p, const lw_touch *read, const lw_touch *write,
                               bool surely)
{
    const char *meets = meets_text(nest, p, read, write), *first = precedes_text(p, write, read);
    bool is_sure = !p->has_opaque[LW_SECOND] && runs_surely(write->level);
    const char *text = lw_exists_text(p, lw_format(p->arena, "%s and %s", meets, first));
    return surely && !is_sure ? NULL : text;
}

/* A read that is wider than some write, as of a struct set member by member, is taken a byte at a time. */
static const lw_touch *in_written_units(lw_nest *nest, const lw_touches *touches, const lw_touch *read)
{
    LW_EACH(write, *touches)
        if ((*write)->is_write && (*write)->type->size < read->type->size && !lw_never_meet(read, *write)) {
            lw_touch *byte = LW_NEW(nest->arena, lw_touch);
            *byte = *read;
            byte->level =
                lw_byte_level(nest->arena, read->level, lw_term_constant(nest->terms, read->type->size));
            byte->offset = lw_term_add(read->offset, byte->level->counter);
            byte->type = &lw_type_char;
            return byte;
        }
    return read;
}

static bool may_precede(const lw_touch *write, const lw_touch *read)
{
    return write->order < read->order || (write->level->depth > 1 && read->level->depth > 1 &&
                                          level_at(write->level, 2) == level_at(read->level, 2));
}

static size_t count_earlier_writes(const lw_touches *touches, const lw_touch *read)
{
    size_t count = 0;
    LW_EACH(write, *touches)
        count += (*write)->is_write && !lw_never_meet(read, *write) && may_precede(*write, read);
    return count;
}

/* However its subscript is found, a read of a variable lies within it. */
static const char *within_variable_text(lw_problem *p, const lw_touch *read)
{
    const lw_array *array = &read->memory->array;
    if (!array->is_storage || array->root->type->size <= 0 || !read->offset->from_data)
        return "true";
    return lw_format(p->arena, "0 <= %s < %" PRId64, lw_value_text(p, read->offset, LW_FIRST),
                     array->root->type->size);
}

/* That the read happens with no earlier write of its element. */
static const char *uncovered_text(lw_nest *nest, lw_problem *p, const lw_touches *touches,
                                  const lw_touch *read, bool surely)
{
    read = in_written_units(nest, touches, read);
    const char *runs = lw_levels_text(p, read->level, LW_FIRST),
               *taken = lw_path_text(p, read->path, LW_FIRST);
    const char *formula = lw_format(p->arena, "%s and %s and %s", runs, taken,
                                    lw_subscripts_text(p, read->subscripts, LW_FIRST));
    formula = lw_format(p->arena, "%s and %s", formula, within_variable_text(p, read));
    LW_EACH(write, *touches) {
        const char *covers = (*write)->is_write && !lw_never_meet(read, *write) && may_precede(*write, read)
                                 ? covers_text(nest, p, read, *write, surely)
                                 : NULL;
        if (covers)
            formula = lw_format(p->arena, "%s and not (%s)", formula, covers);
    }
    lw_problem_add_context(p, nest->context);
    return formula;
}

static bool is_covered(lw_nest *nest, const lw_touches *touches, const lw_touch *read, bool surely)
{
    LW_EACH(write, *touches)
        if ((*write)->is_write && lw_plainly_covers(*write, read))
            return true;
    size_t writes = count_earlier_writes(touches, read);
    if (writes == 0 || writes > MOST_WRITES)
        return writes > 0 && !surely;
    g_autoptr(lw_problem) p = lw_problem_new(nest->facts->solver, nest->terms, 1);
    const char *formula = uncovered_text(nest, p, touches, read, surely);
    lw_answer uncovered = lw_problem_solve(p, formula);
    if (surely || uncovered != LW_YES)
        return uncovered == LW_NO || !surely;
    /* A read that is uncovered only for some sizes or some data is no proof that a value is carried. */
    bool depends_on_sizes = false;
    const lw_term *safe_sizes = lw_problem_exclude(p, formula, lw_levels_text(p, read->level, LW_FIRST));
    if (safe_sizes && safe_sizes->count > 0)
        depends_on_sizes = !lw_is_certain(nest->facts->solver, nest->context, read->level, read->path,
                                          lw_term_not(safe_sizes));
    return read->offset->from_data || depends_on_sizes;
}

static bool may_read_before_write(lw_nest *nest, const lw_touches *touches, const lw_touch *read,
                                  const lw_touch *write)
{
    g_autoptr(lw_problem) p = lw_problem_new(nest->facts->solver, nest->terms, 1);
    const char *uncovered = uncovered_text(nest, p, touches, read, true);
    const char *meets = lw_exists_text(p, meets_text(nest, p, read, write));
    return lw_problem_solve(p, lw_format(p->arena, "%s and %s", uncovered, meets)) != LW_NO;
}

bool lw_is_partly_preset(lw_nest *nest, const lw_touches *touches)
{
    if (touches->count > MOST_WRITES)
        return false;
    LW_EACH(touch, *touches)
        if ((*touch)->before_loop || (*touch)->type->size != touches->items[0]->type->size ||
            ((*touch)->is_write && !is_repeated(*touch)))
            return false;
    bool has_preset = false;
    LW_EACH(read, *touches) {
        if ((*read)->is_write || is_covered(nest, touches, *read, true))
            continue;
        has_preset = true;
        LW_EACH(write, *touches)
            if ((*write)->is_write && !lw_never_meet(*read, *write) &&
                may_read_before_write(nest, touches, *read, *write))
                return false;
    }
    return has_preset;
}

/* Appends a condition on the sizes under which the read is covered, as d[m - 1] is by a sweep unless m < 1.
 */
static bool guard_read(lw_nest *nest, const lw_touches *touches, const lw_touch *read, lw_needs *needs)
{
    if (count_earlier_writes(touches, read) > MOST_WRITES)
        return false;
    g_autoptr(lw_problem) p = lw_problem_new(nest->facts->solver, nest->terms, 1);
    const char *formula = uncovered_text(nest, p, touches, read, true);
    const lw_term *guard = lw_problem_exclude(p, formula, lw_levels_text(p, read->level, LW_FIRST));
    LW_EACH(write, *touches)
        if ((*write)->is_write &&
            !lw_is_plausible_guard(&(lw_pair){.nest = nest, .first = read, .second = *write}, guard))
            return false;
    LW_PUSH(nest->arena, *needs,
            (lw_need){.reason = LW_REASON_SIZE_DEPENDENT, .condition = guard, .cause = read->place});
    return true;
}

typedef struct {
    lw_program_facts *whole;
    const lw_memory *memory;
    bool found;
} reader_search;

static bool is_own_place(const lw_memory *memory, const lw_expr *place)
{
    LW_EACH(touch, memory->touches)
        if ((*touch)->place == place && !(*touch)->in_callee)
            return true;
    return false;
}

static bool find_reading_expr(const lw_expr *expr, void *data)
{
    reader_search *search = data;
    const lw_function *callee = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    const lw_objects *read = NULL;
    if (expr->kind == LW_EXPR_LOAD || expr->kind == LW_EXPR_STEP ||
        (expr->kind == LW_EXPR_ASSIGN && expr->op)) {
        if (!is_own_place(search->memory, expr->operands.items[0]))
            read = lw_objects_at(search->whole, expr->operands.items[0]);
    } else if (expr->kind == LW_EXPR_OPAQUE || (expr->kind == LW_EXPR_CALL && !(callee && callee->body))) {
        read = lw_effects_of_expr(search->whole, expr)->reads;
    }
    search->found |= read && lw_objects_may_overlap(read, search->memory->array.objects);
    return !search->found;
}

static bool find_reading_stmt(const lw_stmt *stmt, void *data)
{
    reader_search *search = data;
    search->found |= stmt->kind == LW_STMT_OPAQUE;
    return !search->found;
}

/* Memory on the heap is dead only if nothing in the program but this loop ever reads it. */
static bool is_live(const lw_nest *nest, const lw_memory *memory)
{
    const lw_program *program = nest->facts->program;
    reader_search search = {nest->facts->whole, memory, !program->is_whole};
    if (memory->array.is_storage)
        return lw_is_live_after(search.whole, nest->original, memory->array.root);
    LW_EACH(object, *memory->array.objects)
        search.found |= (*object)->escapes || (*object)->kind != LW_OBJECT_HEAP;
    LW_EACH(function, program->functions)
        if (!search.found && (*function)->body &&
            lw_objects_may_overlap(lw_effects_of_function(search.whole, *function)->reads,
                                   memory->array.objects))
            lw_walk_stmt((*function)->body, &(lw_visitor){find_reading_stmt, find_reading_expr, &search});
    return search.found;
}

/* A loop that reads only what it has just written takes nothing from its own earlier runs, unless it can
 * reach the same variable by another name. */
static bool only_this_loop_reads(const lw_nest *nest, const lw_memory *memory)
{
    if (!memory->array.is_storage || nest->stmt->body != nest->original->body)
        return false;
    LW_EACH(other, nest->memories)
        if (*other != memory && (*other)->array.is_read &&
            lw_objects_may_overlap((*other)->array.objects, memory->array.objects))
            return false;
    return !lw_is_live_outside(nest->facts->whole, nest->original, memory->array.root);
}

/* Whether the last iteration writes all that any does. An update rewrites only what it has read, which some
 * other write has covered. */
static bool last_writes_all(lw_nest *nest, const lw_touches *touches)
{
    lw_touches repeated = {0};
    LW_EACH(touch, *touches)
        if ((*touch)->is_write && is_repeated(*touch))
            LW_PUSH(nest->arena, repeated, *touch);
    LW_EACH(each, *touches) {
        const lw_touch *touch = *each;
        bool is_update =
            touch->update && touch->update->combine != LW_COMBINE_NONE && !touch->update->is_tested;
        if (touch->is_write && !is_update && !is_repeated(touch) && !is_covered(nest, &repeated, touch, true))
            return false;
    }
    return true;
}

lw_answer lw_try_scratch(lw_nest *nest, lw_memory *memory, bool is_trusted)
{
    bool moves = false, has_plain_write = false, all_covered = true;
    lw_needs needs = {0};
    lw_touches touches = {0};
    LW_EACH(each, memory->touches) {
        const lw_touch *touch = *each;
        if (touch->before_loop)
            return LW_NO;
        moves |= touch->is_write && lw_term_find(touch->offset, is_root_counter, NULL);
        has_plain_write |= touch->is_write && (!touch->update || touch->update->combine == LW_COMBINE_NONE);
        LW_PUSH(nest->arena, touches, *each);
    }
    if (!has_plain_write || memory->base->depth > 0)
        return LW_NO;
    bool live_out = is_live(nest, memory);
    /* Elements that are only written, and used later, are results that the iterations overwrite. */
    bool holds_results = live_out && !memory->array.is_read && touches.items[0]->subscripts;
    if (holds_results || (moves && (live_out || !memory->array.is_read)))
        return LW_NO;
    const lw_covers *covers = lw_list_covers(nest->arena, &touches);
    LW_EACH(read, touches) {
        if ((*read)->is_write || lw_is_surely_covered(covers, *read) ||
            is_covered(nest, &touches, *read, true))
            continue;
        if (!is_covered(nest, &touches, *read, false))
            return LW_NO;
        all_covered = all_covered && (is_trusted || (!moves && guard_read(nest, &touches, *read, &needs)));
    }
    /* A later run whose guard fails may read what this one leaves. */
    if (needs.count > 0)
        live_out |= !memory->array.is_storage;
    else if (all_covered && live_out && only_this_loop_reads(nest, memory))
        live_out = false;
    if (!all_covered || (live_out && !last_writes_all(nest, &touches)) || memory->has_rows)
        return LW_GAVE_UP;
    memory->array.role = LW_ARRAY_SCRATCH;
    memory->array.live_out = live_out;
    memory->array.is_scratch_by_guard = needs.count > 0;
    LW_EACH(need, needs)
        LW_PUSH(nest->arena, nest->separations, *need);
    nest->is_unportable |= !memory->low;
    return LW_YES;
}
