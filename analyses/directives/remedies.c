/* The update or the wait that puts a use right, where the trace shows that one will do. */
#include "analyses/directives/trace.h"

#include "ir/tree.h"

void lw_mark_statement(lw_tracer *t, const lw_stmt *stmt)
{
    lw_frame *frame = t->frame;
    const lw_stmt *marked = frame->marked;
    bool is_in_host_loop = marked && lw_is_loop(marked) && lw_stmt_contains(marked, stmt) &&
                           !lw_leads_to_directive(t, marked->body);
    if (t->kernel || is_in_host_loop || !stmt->parent || stmt->parent->kind != LW_STMT_BLOCK)
        return;
    frame->marked = stmt;
    frame->marked_at = ++t->moments;
}

static bool is_shadowed(const lw_frame *frame, const lw_mapping *mapping)
{
    g_auto(GStrv) words = g_regex_split_simple("\\W+", mapping->item->text, G_REGEX_RAW, 0);
    LW_EACH(local, frame->locals) {
        const lw_stmt *declaration = (*local)->declaration;
        if (declaration && declaration->origin.range.begin > mapping->directive->at.begin &&
            lw_stmt_contains(declaration->parent, frame->marked) &&
            g_strv_contains((const char *const *)words, (*local)->name))
            return true;
    }
    return false;
}

/* Pointers may have been exchanged since the directive, so any of its items may be the one. */
static bool find_item_for(lw_tracer *t, const lw_block *block, const lw_mapping *held, lw_mapping *found)
{
    LW_EACH(clause, held->directive->clauses)
        LW_EACH(item, clause->items) {
            lw_data_request r;
            if (clause->kind == LW_CLAUSE_DATA && lw_read_data_item(t, held->directive, clause, item, &r) &&
                r.block == block && lw_same_span(&r.mapping.span, &held->span)) {
                *found = r.mapping;
                return true;
            }
        }
    return false;
}

/* The line of the statement's own directives comes first. Null if a data region starts there too. */
static const lw_range *start_of(const lw_tracer *t, const lw_stmt *stmt)
{
    lw_directive_list before = lw_directives_before(t->c->input.directives, stmt);
    const lw_range *start = stmt->origin.exact ? &stmt->origin.range : NULL;
    for (size_t i = before.count; i-- > 0 && lw_has_statement(before.items[i]);) {
        if ((before.items[i]->parts & LW_PART_DATA) || before.items[i]->from_macro)
            return NULL;
        start = &before.items[i]->at;
    }
    return start;
}

lw_fix lw_fix_by_update(lw_tracer *t, const lw_event *read, const lw_stale_piece *piece)
{
    const lw_directive *directive = piece->mapping->directive;
    lw_side_of_copy reader = t->kernel ? LW_ON_DEVICE : LW_ON_HOST;
    const char *words = piece->written_on == LW_ON_DEVICE
                            ? (directive->is_openacc ? "acc update self" : "omp target update from")
                            : (directive->is_openacc ? "acc update device" : "omp target update to");
    lw_fix by_hand = {.summary =
                          lw_format(t->c->input.arena, "after that write, put `#pragma %s(...)` for %s",
                                    words, piece->mapping->name)};
    const lw_frame *frame = t->frame;
    while (frame && (!directive->within || frame->function != directive->within->function))
        frame = frame->caller;
    const lw_contents *contents = lw_contents_of(t, read->block);
    /* The update copies the whole section, so it must not bury what the reading side has written. */
    bool is_safe = piece->written_on != reader && contents->mappings.count == 1 &&
                   !contents->stale[!reader].count && !contents->may_hold_more[!reader];
    lw_mapping named;
    if (!is_safe || !frame || !frame->marked || frame->marked_at <= piece->written_when ||
        !lw_stmt_contains(lw_has_statement(directive) ? directive->stmt : directive->within, frame->marked) ||
        !find_item_for(t, read->block, piece->mapping, &named) || is_shadowed(frame, &named))
        return by_hand;
    const lw_range *start = start_of(t, frame->marked);
    const char *section = lw_spelling_of(t->c->input.arena, directive, named.clause, named.item);
    if (!start || !section)
        return by_hand;
    return lw_fix_by_inserting(t->c->input.arena,
                               lw_format(t->c->input.arena, "#pragma %s(%s)", words, section), start);
}

lw_fix lw_fix_by_waiting(lw_tracer *t, const lw_pending *work)
{
    const lw_directive *later = t->turn.directive;
    const lw_frame *frame = t->frame;
    const lw_range *start = NULL;
    if (later && !later->from_macro && !(later->parts & LW_PART_DATA) && later->within &&
        later->within->kind == LW_STMT_BLOCK)
        start = &later->at;
    else if (!later && frame->marked &&
             (frame->marked_at > work->begun_when ||
              (work->directive->stmt == frame->marked && !lw_has_statement(work->directive))))
        start = start_of(t, frame->marked);
    return start ? lw_fix_by_inserting(t->c->input.arena, "#pragma acc wait", start)
                 : (lw_fix){.summary = "put `#pragma acc wait` before that use"};
}
