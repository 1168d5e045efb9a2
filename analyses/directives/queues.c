/* OpenACC's queues. The trace runs each directive where it stands, and remembers which of them may in truth
 * not have ended, so that a use which could overtake one is found. */
#include "analyses/directives/trace.h"

#include "ir/tree.h"

enum { LAST_QUEUE = 62, DEFAULT_QUEUE = 63, MOST_PENDING = 16 };

/* A bit for each queue in a clause's list, or `unlisted` if it has none. Zero if one is not a small number.
 */
static uint64_t queues_in(const lw_clause *clause, uint64_t unlisted)
{
    g_auto(GStrv) words = g_strsplit(clause->argument, ",", 0);
    uint64_t queues = 0;
    for (char **word = words; *word; word++) {
        guint64 number = 0;
        if (!g_ascii_string_to_unsigned(g_strstrip(*word), 10, 0, LAST_QUEUE, &number, NULL))
            return 0;
        queues |= (uint64_t)1 << number;
    }
    return *words ? queues : unlisted;
}

static bool is_about_queues(const lw_clause *clause)
{
    return g_str_equal(clause->name, "async") || g_str_equal(clause->name, "wait");
}

bool lw_queues_are_plain(const lw_checker *c)
{
    LW_EACH(directive, c->input.directives->all) {
        if (g_str_equal((*directive)->name, "acc set"))
            return false;
        LW_EACH(clause, (*directive)->clauses)
            if (is_about_queues(clause) && !queues_in(clause, UINT64_MAX))
                return false;
    }
    LW_EACH(function, c->input.program->functions)
        if ((*function)->body &&
            lw_find_call((*function)->body, "^(acc_(wait|async|set_default_async)\\w*|cu\\w+Synchronize)$"))
            return false;
    return true;
}

/* With a `queue`, its later work comes after theirs. Without one, the host waits for them. */
static void wait_for(lw_tracer *t, uint64_t awaited, uint64_t queue)
{
    g_autoptr(GList) blocks = g_hash_table_get_keys(t->state);
    for (GList *each = blocks; each; each = each->next) {
        const lw_pendings *old = &lw_contents_of(t, each->data)->pending;
        lw_pendings left = {0};
        LW_EACH(work, *old) {
            lw_pending kept = *work;
            kept.queues |= work->queues & awaited ? queue : 0;
            if (queue || !(work->queues & awaited))
                LW_PUSH(t->arena, left, kept);
        }
        if (old->count)
            lw_change(t, each->data)->pending = left;
    }
}

lw_turn lw_take_turn(lw_tracer *t, const lw_directive *directive)
{
    const lw_clause *async = lw_clause_named(directive, "async"), *wait = lw_clause_named(directive, "wait");
    lw_turn turn = {directive,
                    async && t->follows_queues ? queues_in(async, (uint64_t)1 << DEFAULT_QUEUE) : 0};
    if (t->state && t->follows_queues && (wait || (directive->parts & LW_PART_WAIT)))
        wait_for(t, wait ? queues_in(wait, UINT64_MAX) : UINT64_MAX, turn.queue);
    return turn;
}

static void complain(lw_tracer *t, const lw_pending *work, lw_range at, bool is_certain)
{
    const lw_directive *later = t->turn.directive;
    lw_finding *finding = lw_report(t->c, work->directive, lw_clause_named(work->directive, "async"),
                                    is_certain ? lw_severity_here(t) : LW_WARNING, LW_CHECK_MISSING_WAIT,
                                    "This may still be %s %s when %s, since nothing waits for its queue.",
                                    work->is_write ? "writing" : "reading", work->name,
                                    later ? "a later directive uses it" : "the host uses it");
    lw_add_clue(t->c, finding, at, "it is used here");
    finding->fix = lw_fix_by_waiting(t, work);
}

void lw_note_in_turn(lw_tracer *t, const lw_block *block, lw_pending access, lw_range at)
{
    const lw_pendings *old = &lw_contents_of(t, block)->pending;
    LW_EACH(work, *old) {
        lw_truth meets = lw_spans_meet(&work->span, &access.span);
        if (work->side == access.side && (work->is_write || access.is_write) &&
            !(work->queues & t->turn.queue) && meets != LW_NEVER)
            complain(t, work, at, meets == LW_ALWAYS && work->is_certain);
    }
    if (!t->turn.queue)
        return;
    access.directive = t->turn.directive;
    access.queues = t->turn.queue;
    access.begun_when = t->moments;
    access.is_certain = !t->is_unsure;
    lw_pendings all = {0};
    LW_EACH(work, *old)
        if (!lw_same_pending(work, &access) && all.count < MOST_PENDING)
            LW_PUSH(t->arena, all, *work);
    LW_PUSH(t->arena, all, access);
    lw_change(t, block)->pending = all;
}

bool lw_same_pending(const lw_pending *a, const lw_pending *b)
{
    return a->directive == b->directive && a->side == b->side && a->is_write == b->is_write &&
           lw_same_span(&a->span, &b->span);
}

/* Work that only one way has left unfinished may go with a later branch that waits. */
lw_pendings lw_join_pending(lw_arena *arena, const lw_pendings *a, const lw_pendings *b)
{
    lw_pendings joined = {0};
    for (int turn = 0; turn < 2; turn++)
        LW_EACH(work, *(turn ? b : a)) {
            const lw_pending *twin = NULL;
            LW_EACH(other, *(turn ? a : b))
                twin = lw_same_pending(work, other) ? other : twin;
            lw_pending kept = *work;
            kept.is_certain &= twin && twin->is_certain;
            kept.queues |= twin ? twin->queues : 0;
            if (!turn || !twin)
                LW_PUSH(arena, joined, kept);
        }
    return joined;
}
