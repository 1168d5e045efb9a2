/* What data clauses and compute constructs do in the trace. */
#include "analyses/directives/trace.h"

#include "ir/tree.h"

/* ---- Items ---- */

static const lw_expr *pointer_of(lw_arena *arena, const lw_expr *place)
{
    if (place->type->kind == LW_TYPE_POINTER)
        return lw_make_load(arena, place);
    bool is_array = place->type->kind == LW_TYPE_ARRAY;
    return lw_make_expr(arena, is_array ? LW_EXPR_DECAY : LW_EXPR_ADDRESS,
                        lw_pointer_to(arena, is_array ? place->type->target : place->type), place, NULL);
}

static lw_span span_of(lw_tracer *t, const lw_item *item, lw_value start)
{
    const lw_type *type = item->place->type;
    if (!item->count && type->kind == LW_TYPE_POINTER)
        return lw_anywhere();
    lw_span whole = lw_span_from(t, start, lw_size_in_trace(t, type));
    if (!item->is_section)
        return whole;
    lw_value size = lw_size_in_trace(t, type->target),
             first = item->first ? lw_peek(t, item->first) : lw_known(0);
    start = lw_compute(&t->unknowns, LW_OP_ADD, start, lw_compute(&t->unknowns, LW_OP_MUL, first, size));
    lw_span span = lw_span_from(
        t, start, item->count ? lw_compute(&t->unknowns, LW_OP_MUL, lw_peek(t, item->count), size) : size);
    span.high = item->count ? span.high : whole.high;
    return span;
}

static void note_holder(lw_tracer *t, const lw_expr *place)
{
    lw_block *holder = place->kind == LW_EXPR_VAR ? NULL : (lw_block *)lw_peek_place(t, place).block;
    if (!holder)
        return;
    holder->holds_mapped = true;
    lw_change(t, holder)->attached |= lw_fields_of(place);
}

bool lw_read_data_item(lw_tracer *t, const lw_directive *directive, const lw_clause *clause,
                       const lw_item *item, lw_data_request *r)
{
    const lw_expr *pointer = pointer_of(t->c->input.arena, item->place);
    const lw_type *element = pointer->type->target;
    lw_value start = lw_peek(t, pointer);
    *r = (lw_data_request){start.block,
                           {directive, clause, item, item->text, lw_size_in_trace(t, element).in[0],
                            lw_points_to(t->c->input.whole, pointer), span_of(t, item, start),
                            .motion = clause ? clause->motion : LW_MOVES_IN | LW_MOVES_OUT}};
    bool is_pointer = item->place->type->kind == LW_TYPE_POINTER;
    if (is_pointer)
        note_holder(t, item->place);
    if (item->has_rows && element->kind == LW_TYPE_POINTER)
        lw_lose_track(
            t, NULL,
            lw_points_to(t->c->input.whole,
                         lw_make_load(t->c->input.arena, lw_make_expr(t->c->input.arena, LW_EXPR_DEREF,
                                                                      element, pointer, NULL))));
    if (!start.block && lw_is_known(&start))
        return false;
    if (!start.block || (clause && clause->kind == LW_CLAUSE_DEVICE_POINTER))
        lw_lose_track(t, start.block, r->mapping.objects);
    const lw_span *span = &r->mapping.span;
    return !lw_is_lost(t, start.block, r->mapping.objects) &&
           (!span->is_bounded || !lw_same_value(&span->low, &span->high));
}

static lw_data_requests read_clauses(lw_tracer *t, const lw_directive *directive)
{
    lw_data_requests all = {0};
    LW_EACH(clause, directive->clauses)
        LW_EACH(item, clause->items) {
            lw_data_request r;
            if ((clause->kind == LW_CLAUSE_DATA || clause->kind == LW_CLAUSE_DEVICE_POINTER) &&
                lw_read_data_item(t, directive, clause, item, &r))
                LW_PUSH(t->arena, all, r);
        }
    /* Two clauses for the same bytes act as one. */
    LW_EACH(a, all)
        LW_EACH(b, all)
            if (a->block == b->block && lw_spans_meet(&a->mapping.span, &b->mapping.span) != LW_NEVER &&
                !(directive->parts & LW_PART_UPDATE))
                a->mapping.motion |= b->mapping.motion & (LW_MOVES_IN | LW_MOVES_OUT);
    return all;
}

/* ---- The table of what is present ---- */

static const lw_mapping *find_present(const lw_tracer *t, const lw_data_request *r)
{
    LW_EACH(mapping, lw_contents_of(t, r->block)->mappings)
        if (lw_spans_meet(&(*mapping)->span, &r->mapping.span) != LW_NEVER)
            return *mapping;
    return NULL;
}

/* Either may be null. */
static const lw_mapping *replace(lw_tracer *t, const lw_block *block, const lw_mapping *old,
                                 const lw_mapping *new)
{
    const lw_contents *before = lw_contents_of(t, block);
    lw_contents *after = lw_change(t, block);
    lw_mapping *kept = new ? LW_NEW(t->arena, lw_mapping) : NULL;
    after->mappings = (__typeof__(after->mappings)){0};
    LW_EACH(mapping, before->mappings)
        if (*mapping != old)
            LW_PUSH(t->arena, after->mappings, *mapping);
    if (kept) {
        *kept = *new;
        LW_PUSH(t->arena, after->mappings, kept);
    }
    return kept;
}

/* Returns what is present, after reporting it if it should be and is not. */
static const lw_mapping *require_present(lw_tracer *t, const lw_data_request *r)
{
    const lw_mapping *present = find_present(t, r);
    if (present)
        return present;
    if (r->block->is_outside) {
        lw_mapping assumed = {r->mapping.directive, .name = r->mapping.name, .objects = r->mapping.objects,
                              lw_anywhere(), .regions = 1};
        return replace(t, r->block, NULL, &assumed);
    }
    lw_report(t->c, r->mapping.directive, r->mapping.name, lw_severity_here(t), LW_CHECK_MISSING_DATA,
              "%s must be on the device here, but no data clause has put it there.", r->mapping.name);
    lw_lose_track(t, r->block, NULL);
    return NULL;
}

static void check_repetition(lw_tracer *t, const lw_data_request *r)
{
    const lw_mapping *mapping = &r->mapping;
    bool is_small =
        lw_is_known(&mapping->span.high) && mapping->span.high.in[0] - mapping->span.low.in[0] < 1024;
    if (t->repeated && lw_contents_of(t, r->block)->just_left && !is_small &&
        (mapping->motion & (LW_MOVES_IN | LW_MOVES_OUT)))
        lw_add_clue(
            t->c,
            lw_report(
                t->c, mapping->directive, &mapping->directive->parts, LW_WARNING, LW_CHECK_TRANSFER_IN_LOOP,
                "%s is copied in each round of a loop, though the host does not use it in between. A data "
                "region around the loop would keep it on the device.",
                mapping->name),
            t->repeated->origin.range, "this is the loop");
}

static bool names_pointer_alone(const lw_data_request *r)
{
    const lw_item *item = r->mapping.item;
    return item && !item->is_section && item->place->type->kind == LW_TYPE_POINTER;
}

static void hold(lw_tracer *t, const lw_data_request *r, bool is_entry)
{
    lw_mapping mapping = r->mapping;
    const lw_mapping *present =
        mapping.motion & LW_MUST_BE_PRESENT ? require_present(t, r) : find_present(t, r);
    if (lw_contents_of(t, r->block)->is_lost)
        return;
    if (!present && names_pointer_alone(r)) {
        lw_report(t->c, mapping.directive, mapping.item, LW_WARNING, LW_CHECK_SHORT_SECTION,
                  "%s is a pointer, so the clause may move none of what it points to. Give a section, as in "
                  "%s[0:n].",
                  mapping.name, mapping.name);
        lw_lose_track(t, r->block, NULL);
        return;
    }
    if (present && mapping.item && !r->block->holds_mapped)
        lw_complain_if_short(t, present, &mapping.span, mapping.directive->at);
    if (!present)
        check_repetition(t, r);
    lw_mapping counted = present ? *present : mapping;
    *(is_entry ? &counted.entries : &counted.regions) += 1;
    const lw_mapping *kept = replace(t, r->block, present, &counted);
    if ((mapping.motion & LW_MOVES_IN) && (!present || (mapping.motion & LW_MOVES_ALWAYS)))
        lw_copy_to(t, r->block, LW_ON_DEVICE, &mapping);
    else if (!present)
        lw_add_stale(t, r->block, LW_ON_DEVICE,
                     (lw_stale_piece){mapping.span, LW_NEVER_SENT, .mapping = kept, .is_certain = true});
}

/* What the device wrote and nothing fetched is now the fault of the clause that let it go. */
static void drop_device_copy(lw_tracer *t, const lw_data_request *r, const lw_mapping *present)
{
    lw_note_in_turn(t, r->block, (lw_pending){LW_ON_DEVICE, present->span, true, .name = present->name},
                    r->mapping.directive->at);
    const lw_contents *before = lw_contents_of(t, r->block);
    replace(t, r->block, present, NULL);
    lw_contents *after = lw_change(t, r->block);
    lw_mapping *blamed = LW_NEW(t->arena, lw_mapping);
    *blamed = r->mapping;
    after->just_left = true;
    after->attached = after->mappings.count ? after->attached : 0;
    after->stale[LW_ON_HOST] = after->stale[LW_ON_DEVICE] = (lw_stale_pieces){0};
    LW_EACH(each, before->stale[LW_ON_HOST]) {
        lw_stale_piece piece = *each;
        if (piece.why == LW_OTHER_SIDE_WROTE && piece.written_on == LW_ON_DEVICE &&
            !(blamed->motion & LW_MOVES_OUT)) {
            piece.why = LW_NEVER_FETCHED;
            piece.mapping = blamed;
        }
        LW_PUSH(t->arena, after->stale[LW_ON_HOST], piece);
    }
}

static void release(lw_tracer *t, const lw_data_request *r, bool is_exit)
{
    const lw_mapping *present = lw_is_lost(t, r->block, r->mapping.objects) ? NULL : find_present(t, r);
    if (!present)
        return;
    lw_mapping counted = *present;
    unsigned motion = r->mapping.motion;
    bool is_final = (motion & LW_DELETES) || lw_clause_named(r->mapping.directive, "finalize");
    if (is_exit)
        counted.entries = is_final ? 0 : MAX(counted.entries - 1, 0);
    else
        counted.regions--;
    bool leaves = counted.regions + counted.entries <= 0;
    if ((motion & LW_MOVES_OUT) && (leaves || (motion & LW_MOVES_ALWAYS)))
        lw_copy_to(t, r->block, LW_ON_HOST, &r->mapping);
    if (leaves)
        drop_device_copy(t, r, present);
    else
        replace(t, r->block, present, &counted);
}

static void update(lw_tracer *t, const lw_data_request *r)
{
    const lw_directive *directive = r->mapping.directive;
    bool insists =
        (directive->is_openacc && !lw_clause_named(directive, "if_present")) || r->block->is_outside;
    const lw_mapping *present = insists ? require_present(t, r) : find_present(t, r);
    if (!present)
        return;
    lw_complain_if_short(t, present, &r->mapping.span, directive->at);
    lw_copy_to(t, r->block, r->mapping.motion & LW_MOVES_IN ? LW_ON_DEVICE : LW_ON_HOST, &r->mapping);
}

/* ---- Directives ---- */

/* Where the samples cannot tell, the first of them decides, so that all clauses that ask agree. */
static bool is_switched_on(lw_tracer *t, const lw_directive *directive)
{
    bool is_on = true;
    LW_EACH(clause, directive->clauses) {
        bool is_for_other_part = (directive->parts & LW_PART_DEVICE) && *clause->modifier &&
                                 !g_str_equal(clause->modifier, "target");
        if (!g_str_equal(clause->name, "if") || !clause->value)
            continue;
        lw_value test = lw_peek(t, clause->value);
        bool is_flag = !lw_is_known(&test) && !test.block && test.in[0] != 0 && test.in[0] != 1;
        bool holds = test.in[0] || test.block;
        /* A test of sizes may fail only when there is nothing to do. */
        t->has_guessed_off = !holds && lw_truth_of(&test) == LW_PERHAPS;
        t->is_unsure |= test.is_toss || is_flag || t->has_guessed_off;
        t->is_serial |= !holds;
        is_on &= holds || is_for_other_part;
    }
    return is_on;
}

static void run_region(lw_tracer *t, const lw_directive_list *list, size_t index, const lw_stmt *stmt)
{
    const lw_directive *directive = list->items[index];
    const lw_turn turn = t->turn = lw_take_turn(t, directive);
    lw_data_requests held = read_clauses(t, directive);
    LW_EACH(r, held)
        hold(t, r, false);
    if (directive->parts & LW_PART_DEVICE) {
        lw_data_requests implicit = lw_implicit_requests(t, directive);
        LW_EACH(r, implicit) {
            hold(t, r, false);
            LW_PUSH(t->arena, held, *r);
        }
        lw_check_overlaps(t, directive);
        t->kernel = directive;
    }
    t->turn = t->kernel ? turn : (lw_turn){0};
    lw_trace_directives(t, list, index + 1, stmt);
    t->kernel = NULL;
    t->turn = turn;
    for (size_t i = held.count; t->state && i-- > 0;)
        release(t, &held.items[i], false);
    t->turn = (lw_turn){0};
}

static void run_standalone(lw_tracer *t, const lw_directive *directive)
{
    lw_data_requests all = read_clauses(t, directive);
    if (directive->parts & LW_PART_UPDATE) {
        /* The clauses have no order. Where two name the same bytes, this one shows a stale host. */
        for (int sends = 1; sends >= 0; sends--)
            LW_EACH(r, all)
                if (!(r->mapping.motion & LW_MOVES_IN) == !sends)
                    update(t, r);
        return;
    }
    LW_EACH(r, all)
        if (directive->parts & LW_PART_EXIT)
            release(t, r, true);
        else if (directive->parts & LW_PART_ENTER)
            hold(t, r, true);
        else
            lw_lose_track(t, r->block, NULL);
}

void lw_trace_directives(lw_tracer *t, const lw_directive_list *list, size_t index, const lw_stmt *stmt)
{
    if (index == list->count) {
        lw_trace_bare_stmt(t, stmt);
        return;
    }
    const lw_directive *directive = list->items[index];
    const bool was_unsure = t->is_unsure, was_serial = t->is_serial, was_foreign = t->is_foreign;
    bool is_on = is_switched_on(t, directive) && t->state, has_statement = lw_has_statement(directive);
    bool moves_data = !t->kernel && is_on;
    if (directive->fault && (!directive->parts || (directive->parts & LW_PARTS_OF_DATA)))
        t->gave_up =
            lw_format(t->c->input.arena, "the directive at line %u was not understood", directive->at.line);
    if (moves_data && (directive->parts &
                       (LW_PART_ENTER | LW_PART_EXIT | LW_PART_UPDATE | LW_PART_DECLARE | LW_PART_WAIT))) {
        t->turn = lw_take_turn(t, directive);
        run_standalone(t, directive);
        t->turn = (lw_turn){0};
    }
    t->is_foreign |= directive->is_openacc && (directive->parts & LW_PART_OTHER_BLOCK);
    if (!has_statement || (directive->parts & LW_PART_DATA))
        t->is_serial = was_serial;
    t->has_unsure_entry |= t->is_unsure && (directive->parts & (LW_PART_ENTER | LW_PART_EXIT));
    if (!has_statement)
        t->is_unsure = was_unsure;
    if (moves_data && has_statement && (directive->parts & (LW_PART_DATA | LW_PART_DEVICE))) {
        run_region(t, list, index, stmt);
    } else {
        lw_check_overlaps(t, directive);
        lw_trace_directives(t, list, index + 1, stmt);
    }
    t->is_unsure = was_unsure;
    t->is_serial = was_serial;
    t->is_foreign = was_foreign;
}

/* Both sides start with a global's initial value. */
void lw_trace_declarations(lw_tracer *t)
{
    LW_EACH(each, t->c->input.directives->all) {
        const lw_directive *directive = *each;
        bool is_elsewhere = !t->from_main && (directive->parts & LW_PART_ENTER) && directive->within &&
                            directive->within->function != t->root;
        if (!is_elsewhere && (!(directive->parts & LW_PART_DECLARE) || directive->within))
            continue;
        LW_EACH(clause, directive->clauses)
            LW_EACH(item, clause->items) {
                lw_data_request r;
                if (is_elsewhere)
                    lw_lose_track(
                        t, NULL, lw_points_to(t->c->input.whole, pointer_of(t->c->input.arena, item->place)));
                else if (item->place->type->kind != LW_TYPE_POINTER &&
                         lw_read_data_item(t, directive, clause, item, &r) && !find_present(t, &r)) {
                    r.mapping.regions = 1;
                    replace(t, r.block, NULL, &r.mapping);
                }
            }
    }
}
