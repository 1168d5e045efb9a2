/* Pivots: where all iterations depend on just one, as each row does on row k in a step of Floyd's algorithm,
 * those before it, that one and those after it are three stages. The subscripts suggest which it may be. */
#include "analyses/loops/entry.h"
#include "analyses/loops/staging.h"

#include "ir/tree.h"

enum { MOST_CANDIDATES = 4, PARTS = 3 };

typedef struct {
    lw_staging staging;
    lw_contests contests;
    lw_term_list candidates; /* values of an index */
    const lw_term *pivots[LW_MOST_STAGED_LOOPS];
} search;

/* ---- Candidates ---- */

/* A variable that a counter is multiplied by is the length of a row. */
static bool is_stride(const search *s, const lw_atom *atom)
{
    LW_EACH(contest, s->contests)
        LW_EACH(monomial, *contest->first->offset) {
            const lw_term *product = lw_term_factors(contest->first->offset, monomial);
            if (product->depth > 0 && lw_term_mentions(product, atom))
                return true;
        }
    return false;
}

static bool note_candidate(const lw_atom *atom, const void *data)
{
    search *s = (search *)data;
    bool is_new = (atom->kind == LW_ATOM_VAR || atom->kind == LW_ATOM_LOAD) && atom->depth == 0 &&
                  lw_is_integer(atom->type) && lw_is_computable(atom->term);
    for (size_t i = 0; i < s->staging.stages.rank; i++)
        is_new = is_new && !lw_term_mentions(s->staging.levels[i]->trips, atom);
    LW_EACH(known, s->candidates)
        is_new = is_new && *known != atom->term;
    if (is_new && s->candidates.count < MOST_CANDIDATES && !is_stride(s, atom))
        LW_PUSH(s->staging.nest->arena, s->candidates, atom->term);
    return false;
}

static void find_candidates(search *s)
{
    LW_EACH(contest, s->contests) {
        lw_term_find(contest->first->offset, note_candidate, s);
        lw_term_find(contest->first->base->term, note_candidate, s);
    }
}

/* The number of the iteration in which a level's index has the value, if it steps by one; else null. */
static const lw_term *iteration_at(const lw_level *level, const lw_term *value)
{
    const lw_term *step = NULL, *start = NULL;
    if (!level->index_value ||
        !lw_term_linear(level->index_value, lw_term_atom(level->counter), &step, &start) ||
        !lw_is_computable(start) || (!lw_term_is(step, 1) && !lw_term_is(step, -1)))
        return NULL;
    return lw_term_times(lw_term_sub(value, start), step->constant);
}

/* ---- The test ---- */

static const lw_term *stage_of(const search *s)
{
    const lw_term *stage = lw_term_constant(s->staging.nest->terms, 0);
    for (size_t i = 0; i < s->staging.stages.rank; i++) {
        const lw_term *counter = s->staging.levels[i]->counter;
        const lw_term *part =
            lw_term_add(lw_term_at_least(counter, s->pivots[i]), lw_term_less(s->pivots[i], counter));
        stage = lw_term_add(lw_term_times(stage, PARTS), part);
    }
    return stage;
}

static bool is_pivot(search *s, const lw_term *value)
{
    lw_stages *stages = &s->staging.stages;
    for (size_t i = 0; i < stages->rank; i++) {
        s->pivots[i] = iteration_at(s->staging.levels[i], value);
        stages->loops[i].pivot = s->pivots[i] ? lw_lasting_long(&s->staging, s->pivots[i]) : NULL;
        if (!stages->loops[i].pivot)
            return false;
    }
    const lw_term *stage = stage_of(s);
    s->staging.needs.count = 0;
    for (size_t depth = 0; depth < stages->rank; depth++)
        LW_EACH(contest, s->contests)
            if (!lw_keeps_order(&s->staging, *contest, depth, stage, stage))
                return false;
    return true;
}

const lw_stages *lw_pivots_of(const lw_loop *root, size_t rank)
{
    search s = {0};
    lw_stages *stages = &s.staging.stages;
    if ((rank > 1 && !root->children.count) || !lw_start_staging(&s.staging, root, rank) ||
        !lw_keeps_within(&s.staging, &(lw_loops){&stages->loops[rank - 1].loop, 1, 1}) ||
        !lw_list_contests(&s.staging, &s.contests))
        return NULL;
    find_candidates(&s);
    stages->count = lw_lasting_long(
        &s.staging, lw_term_constant(s.staging.nest->terms, rank > 1 ? PARTS * PARTS : PARTS));
    LW_EACH(candidate, s.candidates)
        if (is_pivot(&s, *candidate))
            return lw_finish_staging(&s.staging);
    return NULL;
}
