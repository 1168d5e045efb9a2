/* Reorders a nest of two loops: interchange, which brings an independent inner loop outside, and the
 * wavefront, which sweeps diagonals where neither loop is independent. */
#include "advisors/transformations/transformations.h"
#include "ir/print.h"

#include <stdlib.h>

enum { STEEPEST_SKEW = 8 };

typedef struct {
    const lw_plain_loop *inner;
    bool outer_carries, inner_carries, crosses_columns;
    int64_t skew; /* the least for which skew * outer + inner orders every dependence */
} nest;

static bool is_private(const lw_draft *draft, const lw_plain_loop *inner, const lw_var *var)
{
    return lw_is_declared_within(draft->plain, var) ||
           (!lw_is_live_after(draft->plan->whole, draft->loop->stmt, var) &&
            (var == inner->header.index || lw_is_set_before_use(inner, var, 0, inner->statements.count)));
}

static bool add_dependence(nest *found, const lw_meeting *meeting)
{
    if (meeting->never)
        return true;
    if (!meeting->is_known[1])
        return false;
    int64_t rows = meeting->distance[0], columns = meeting->distance[1];
    if (!meeting->is_known[0]) {
        found->outer_carries = true;
        return columns == 0;
    }
    found->outer_carries |= rows != 0;
    found->inner_carries |= rows == 0 && columns != 0;
    found->crosses_columns |= columns != 0;
    if (rows != 0 && (rows < 0) != (columns < 0))
        found->skew = MAX(found->skew, llabs(columns) / llabs(rows) + 1);
    return true;
}

/* Fails unless the nest is a rectangle, with nothing between its loops, whose dependences all have known
 * distances. */
static bool read_nest(lw_draft *draft, nest *found)
{
    const lw_plain_loop *outer = draft->plain;
    const lw_plain_loop *inner = outer->statements.count == 1 ? lw_plain_loop_of(draft->arena, outer->whole,
                                                                                 outer->statements.items[0])
                                                              : NULL;
    if (!inner || inner->header.descends || lw_has_ordered_effect(outer, 0, 1) ||
        !lw_is_invariant(outer, inner->header.first) || !lw_is_invariant(outer, inner->header.bound) ||
        g_str_equal(inner->header.index->name, outer->header.index->name))
        return false;
    *found = (nest){.inner = inner, .skew = 1};
    LW_EACH(write, outer->references) {
        if (!write->is_write || lw_is_local_storage(outer, write))
            continue;
        if (write->variable) {
            if (!is_private(draft, inner, write->variable))
                return false;
            continue;
        }
        LW_EACH(other, outer->references) {
            lw_meeting meeting = lw_conflict(draft, write, other, inner->header.index);
            if (!add_dependence(found, &meeting))
                return false;
        }
    }
    return found->outer_carries;
}

/* The original evaluates the inner bounds only if the outer loop runs. */
static void open_nest(lw_draft *draft, const lw_plain_header *inner)
{
    lw_emit(draft, "{");
    if (lw_may_trap(inner->first) || lw_may_trap(inner->bound))
        lw_emit(draft, "if (%s > 0) {", lw_count_of(draft, &draft->plain->header));
}

static void close_nest(lw_draft *draft)
{
    while (draft->depth > 0 && !draft->obstacle)
        lw_emit(draft, "}");
}

bool lw_try_interchange(lw_draft *draft)
{
    nest found;
    if (!read_nest(draft, &found) || found.crosses_columns)
        return false;
    const lw_plain_header *outer = &draft->plain->header, *inner = &found.inner->header;
    draft->id = LW_ADVICE_INTERCHANGE;
    draft->message = lw_format(draft->arena,
                               "Values pass from one %s to the next, but never between values of %s. With "
                               "the two loops swapped, the outer one is independent.",
                               outer->index->name, inner->index->name);
    open_nest(draft, inner);
    lw_emit_for(draft, inner, NULL, NULL);
    lw_emit_for(draft, outer, NULL, NULL);
    lw_emit_statements(draft, found.inner, 0, found.inner->statements.count);
    close_nest(draft);
    return true;
}

static const char *times_skew(lw_arena *arena, int64_t skew, const char *value)
{
    return skew == 1 ? value : lw_format(arena, "%" G_GINT64_FORMAT " * %s", skew, value);
}

/* Every row is tested for a point on the diagonal. That keeps the bounds simple, for the reader and for the
 * analysis, and costs a device only idle threads. */
static void emit_wavefront(lw_draft *draft, const nest *found)
{
    lw_arena *arena = draft->arena;
    const lw_plain_header *outer = &draft->plain->header, *inner = &found->inner->header;
    const char *column = inner->index->name, *wave = lw_fresh_name(draft, outer->index->name, "wave");
    const char *low = lw_operand_of(draft, inner->first), *type = inner->index->type->name;
    const char *rows = times_skew(arena, found->skew, lw_grouped(arena, lw_count_of(draft, outer)));
    open_nest(draft, inner);
    lw_emit(draft, "/* A wavefront: the points of one diagonal need only those of earlier diagonals. */");
    lw_emit(draft, "%s %s;", type, wave);
    lw_emit(draft, "for (%s = 0; %s < %s + %s; %s++) {", wave, wave, rows,
            lw_grouped(arena, lw_count_of(draft, inner)), wave);
    lw_emit_for(draft, outer, NULL, NULL);
    lw_emit(draft, "%s = %s + %s - %s;",
            inner->stmt->init->vars.count ? lw_type_text(arena, inner->index->type, column) : column, low,
            wave, times_skew(arena, found->skew, lw_grouped(arena, lw_position_of(draft, outer))));
    lw_emit(draft, "if (%s >= %s && %s %s %s) {", column, low, column, inner->includes_bound ? "<=" : "<",
            lw_text_of(draft, inner->bound));
    lw_emit_statements(draft, found->inner, 0, found->inner->statements.count);
    close_nest(draft);
}

bool lw_try_wavefront(lw_draft *draft)
{
    nest found;
    if (!read_nest(draft, &found) || !found.inner_carries || found.skew > STEEPEST_SKEW ||
        !lw_is_signed_as_written(found.inner->header.first))
        return false;
    LW_EACH(statement, found.inner->statements)
        LW_EACH(var, (*statement)->vars)
            if (g_str_equal((*var)->name, found.inner->header.index->name))
                return false;
    draft->id = LW_ADVICE_WAVEFRONT;
    draft->message = lw_format(draft->arena,
                               "Each point needs neighbours that both loops have just computed, but the "
                               "points with equal %s + %s need none of each other. Sweeping those diagonals "
                               "in turn gives the same results, with an independent loop along each.",
                               times_skew(draft->arena, found.skew, draft->plain->header.index->name),
                               found.inner->header.index->name);
    emit_wavefront(draft, &found);
    return true;
}
