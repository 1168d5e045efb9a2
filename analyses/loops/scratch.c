/* Work arrays: those of which each iteration reads only what it has written itself. */
#include "analyses/loops/judge.h"

#include "ir/tree.h"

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

/* That an earlier run of the write covers the read. Null if that is asked `surely`, and cannot be said. */
static const char *covers_text(lw_nest *nest, lw_problem *p, const lw_touch *read, const lw_touch *write,
                               bool surely)
{
    lw_pair pair = {.nest = nest, .relation.shared_depth = 1, .first = read, .second = write};
    lw_system system = lw_system_of(p->arena, &pair, false);
    lw_equation *within = &system.equations.items[0];
    within->least = MAX(within->least, 0);
    within->most = MIN(within->most, write->type->size - read->type->size);
    const char *same = lw_system_text(p, &system), *runs = lw_levels_text(p, write->level, LW_SECOND);
    const char *taken = lw_path_text(p, write->path, LW_SECOND), *first = precedes_text(p, write, read);
    bool is_sure = !p->has_opaque[LW_SECOND] && runs_surely(write->level);
    const char *text =
        lw_exists_text(p, lw_format(p->arena, "%s and %s and %s and %s", same, runs, taken, first));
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

static bool is_covered(lw_nest *nest, const lw_touches *touches, const lw_touch *read, bool surely)
{
    read = in_written_units(nest, touches, read);
    g_autoptr(lw_problem) p = lw_problem_new(nest->facts->solver, nest->terms, 1);
    const char *runs = lw_levels_text(p, read->level, LW_FIRST),
               *taken = lw_path_text(p, read->path, LW_FIRST);
    const char *formula = lw_format(p->arena, "%s and %s and %s", runs, taken,
                                    lw_subscripts_text(p, read->subscripts, LW_FIRST));
    LW_EACH(write, *touches) {
        const char *covers = (*write)->is_write && !lw_never_meet(read, *write)
                                 ? covers_text(nest, p, read, *write, surely)
                                 : NULL;
        if (covers)
            formula = lw_format(p->arena, "%s and not (%s)", formula, covers);
    }
    lw_problem_add_context(p, nest->context);
    lw_answer uncovered = lw_problem_solve(p, formula);
    if (surely || uncovered != LW_YES)
        return uncovered == LW_NO || !surely;
    /* A read that is uncovered only for some sizes or some data is no proof that a value is carried. */
    bool depends_on_sizes = false;
    const lw_term *safe_sizes = lw_problem_exclude(p, formula, runs);
    if (safe_sizes && safe_sizes->count > 0)
        depends_on_sizes = !lw_is_certain(nest->facts->solver, nest->context, read->level, read->path,
                                          lw_term_not(safe_sizes));
    return read->offset->from_data || depends_on_sizes;
}

static bool is_live(const lw_nest *nest, const lw_memory *memory)
{
    return !memory->array.is_storage ||
           lw_is_live_after(nest->facts->whole, nest->original, memory->array.root);
}

lw_answer lw_try_scratch(lw_nest *nest, lw_memory *memory)
{
    bool has_plain_write = false, all_repeated = true, all_covered = true;
    lw_touches touches = {0};
    LW_EACH(each, memory->touches) {
        const lw_touch *touch = *each;
        if (touch->before_loop || (touch->is_write && lw_term_find(touch->offset, is_root_counter, NULL)))
            return LW_NO;
        has_plain_write |= touch->is_write && (!touch->update || touch->update->combine == LW_COMBINE_NONE);
        LW_PUSH(nest->arena, touches, *each);
    }
    if (!has_plain_write || memory->base->depth > 0)
        return LW_NO;
    LW_EACH(read, touches) {
        if ((*read)->is_write || is_covered(nest, &touches, *read, true))
            continue;
        if (!is_covered(nest, &touches, *read, false))
            return LW_NO;
        all_covered = false;
    }
    /* An update rewrites only what it has read, which some other write has covered. */
    LW_EACH(touch, touches)
        all_repeated &= !(*touch)->is_write || is_repeated(*touch) ||
                        ((*touch)->update && (*touch)->update->combine != LW_COMBINE_NONE &&
                         !(*touch)->update->is_tested);
    bool live_out = is_live(nest, memory);
    if (!all_covered || (live_out && !all_repeated) || memory->has_rows || memory->table)
        return LW_GAVE_UP;
    memory->array.role = LW_ARRAY_SCRATCH;
    memory->array.live_out = live_out;
    nest->is_unportable |= !memory->low;
    return LW_YES;
}
