/* Which bytes of a block are out of date on each side, as code writes and clauses copy. */
#include "analyses/directives/trace.h"

#include "ir/tree.h"

enum { MOST_PIECES = 12 };

/* ---- Spans ---- */

lw_span lw_anywhere(void)
{
    return (lw_span){.fields = UINT64_MAX};
}

lw_span lw_span_from(lw_tracer *t, lw_value start, lw_value size)
{
    start.block = NULL;
    return (lw_span){true, start, lw_compute(&t->unknowns, LW_OP_ADD, start, size),
                     true, true,  .fields = UINT64_MAX};
}

uint64_t lw_fields_of(const lw_expr *place)
{
    const lw_field *outermost = NULL;
    for (; place->kind == LW_EXPR_MEMBER ||
           (place->kind == LW_EXPR_INDEX && lw_operand(place, 0)->kind == LW_EXPR_DECAY);
         place = lw_operand(place->kind == LW_EXPR_INDEX ? lw_operand(place, 0) : place, 0))
        outermost = place->kind == LW_EXPR_MEMBER ? place->field : outermost;
    return outermost ? (uint64_t)1 << (outermost->offset / 4 % 61) : UINT64_MAX;
}

bool lw_same_span(const lw_span *a, const lw_span *b)
{
    return a->is_bounded == b->is_bounded && a->fields == b->fields &&
           (!a->is_bounded || (lw_same_value(&a->low, &b->low) && lw_same_value(&a->high, &b->high)));
}

lw_truth lw_spans_meet(const lw_span *a, const lw_span *b)
{
    if (!(a->fields & b->fields))
        return LW_NEVER;
    if (!a->is_bounded || !b->is_bounded)
        return LW_PERHAPS;
    return MIN(lw_is_below(&a->low, &b->high), lw_is_below(&b->low, &a->high));
}

static bool lies_within(const lw_span *inner, const lw_span *outer)
{
    return inner->is_bounded && outer->is_bounded && lw_is_below(&inner->low, &outer->low) == LW_NEVER &&
           lw_is_below(&outer->high, &inner->high) == LW_NEVER;
}

/* ---- Pieces ---- */

/* Keeps only what is sure to be left. */
static lw_stale_pieces without(lw_arena *arena, const lw_stale_pieces *pieces, const lw_span *span)
{
    lw_stale_pieces left = {0};
    LW_EACH(piece, *pieces) {
        const lw_span *own = &piece->span;
        lw_stale_piece part = *piece;
        part.is_remnant = true;
        if (lw_spans_meet(own, span) == LW_NEVER) {
            LW_PUSH(arena, left, *piece);
        } else if (own->fields & ~span->fields) {
            part.span.fields &= ~span->fields;
            part.is_remnant = piece->is_remnant;
            LW_PUSH(arena, left, part);
        } else if (span->is_bounded && (!own->is_bounded || own->low.from_data) && piece->mapping &&
                   piece->mapping->span.is_bounded &&
                   lw_is_surely_below(&span->high, &piece->mapping->span.high)) {
            /* It lies somewhere in the section, perhaps beyond this part. */
            part.span = piece->mapping->span;
            part.span.low = span->high;
            part.is_certain = false;
            LW_PUSH(arena, left, part);
        } else if (own->is_bounded && span->is_bounded) {
            part.is_certain &= own->is_reached;
            part.span.high = span->low;
            if (lw_is_surely_below(&own->low, &span->low))
                LW_PUSH(arena, left, part);
            part.span.low = span->high;
            part.span.high = own->high;
            if (lw_is_surely_below(&span->high, &own->high))
                LW_PUSH(arena, left, part);
        }
    }
    return left;
}

void lw_add_stale(lw_tracer *t, const lw_block *block, lw_side_of_copy side, lw_stale_piece piece)
{
    const lw_stale_pieces *old = &lw_contents_of(t, block)->stale[side];
    lw_stale_pieces all = {0};
    piece.is_certain &= !t->is_unsure;
    LW_EACH(each, *old)
        if (!lw_same_span(&each->span, &piece.span) && all.count < MOST_PIECES)
            LW_PUSH(t->arena, all, *each);
    LW_PUSH(t->arena, all, piece);
    lw_change(t, block)->stale[side] = all;
}

static void refresh(lw_tracer *t, const lw_block *block, lw_side_of_copy side, const lw_span *span)
{
    const lw_stale_pieces *old = &lw_contents_of(t, block)->stale[side];
    if (!old->count)
        return;
    lw_contents *new = lw_change(t, block);
    LW_EACH(piece, *old)
        new->may_hold_more[side] |=
            lw_spans_meet(&piece->span, span) != LW_NEVER && !lies_within(&piece->span, span);
    new->stale[side] = without(t->arena, old, span);
}

/* After writes that may have put all of it right, or only some. */
static void doubt(lw_tracer *t, const lw_block *block, lw_side_of_copy side)
{
    lw_stale_pieces doubted = {0};
    LW_EACH(piece, lw_contents_of(t, block)->stale[side]) {
        LW_PUSH(t->arena, doubted, *piece);
        doubted.items[doubted.count - 1].is_certain = false;
    }
    if (doubted.count)
        lw_change(t, block)->stale[side] = doubted;
}

/* What was wrong where it came from is wrong where it goes. */
void lw_copy_to(lw_tracer *t, const lw_block *block, lw_side_of_copy side, const lw_mapping *section)
{
    const lw_span *span = &section->span;
    lw_note_in_turn(t, block, (lw_pending){!side, *span, false, .name = section->name},
                    section->directive->at);
    lw_note_in_turn(t, block, (lw_pending){side, *span, true, .name = section->name}, section->directive->at);
    const lw_stale_pieces *source = &lw_contents_of(t, block)->stale[!side];
    refresh(t, block, side, span);
    LW_EACH(each, *source) {
        lw_stale_piece piece = *each;
        lw_truth meets = lw_spans_meet(&piece.span, span);
        bool takes_all = meets == LW_PERHAPS && piece.mapping && lies_within(&piece.mapping->span, span);
        piece.is_certain &=
            (meets == LW_ALWAYS || takes_all) && (!piece.is_occasional || piece.written_when >= t->forked_at);
        if (meets == LW_ALWAYS && lw_is_below(&piece.span.low, &span->low) != LW_NEVER)
            piece.span.low = span->low;
        if (meets == LW_ALWAYS && lw_is_below(&span->high, &piece.span.high) != LW_NEVER)
            piece.span.high = span->high;
        if (meets != LW_NEVER)
            lw_add_stale(t, block, side, piece);
    }
}

/* ---- Losing track ---- */

void lw_lose_track(lw_tracer *t, const lw_block *block, const lw_objects *objects)
{
    if (block) {
        lw_change(t, block)->is_lost = true;
        return;
    }
    LW_EACH(known, t->murky)
        if (*known == objects)
            return;
    LW_PUSH(t->arena, t->murky, objects);
}

bool lw_is_lost(const lw_tracer *t, const lw_block *block, const lw_objects *objects)
{
    LW_EACH(murky, t->murky)
        if (lw_objects_may_overlap(*murky, objects))
            return true;
    return block && lw_contents_of(t, block)->is_lost;
}

/* A write that cannot be placed may put right any of them. */
static void refresh_somewhere(lw_tracer *t, const lw_objects *objects, lw_side_of_copy side)
{
    g_autoptr(GList) blocks = g_hash_table_get_keys(t->state);
    for (GList *each = blocks; each; each = each->next) {
        const lw_stale_pieces *pieces = &lw_contents_of(t, each->data)->stale[side];
        if (pieces->count && lw_objects_may_overlap(pieces->items[0].mapping->objects, objects))
            lw_change(t, each->data)->stale[side] = (lw_stale_pieces){0};
    }
}

/* ---- Events ---- */

static lw_span sure_part_of(lw_tracer *t, const lw_event *event)
{
    lw_span span = event->span;
    span.is_reached &= event->slack[0] >= 0;
    span.low = lw_compute(&t->unknowns, LW_OP_ADD, span.low, lw_known(MAX(event->slack[0], 0)));
    span.high = lw_compute(&t->unknowns, LW_OP_SUB, span.high, lw_known(MAX(event->slack[1], 0)));
    return span;
}

static void check_read(lw_tracer *t, const lw_event *read, lw_side_of_copy side)
{
    const lw_span *span = &read->span;
    lw_span sure = sure_part_of(t, read);
    LW_EACH(piece, lw_contents_of(t, read->block)->stale[side]) {
        lw_truth meets = lw_spans_meet(span, &piece->span);
        bool hits = !piece->is_remnant || lies_within(span, &piece->span) ||
                    (sure.is_reached && lw_spans_meet(&sure, &piece->span) == LW_ALWAYS);
        hits &= !piece->is_occasional || piece->written_when >= t->forked_at;
        if (meets != LW_NEVER)
            lw_complain_of_stale(t, read, piece,
                                 piece->is_certain && hits && !read->may_not_read &&
                                     (!span->is_sparse || piece->span.is_dense));
    }
}

static const lw_mapping *mapping_for(const lw_contents *contents, const lw_span *span)
{
    LW_EACH(mapping, contents->mappings)
        if (lw_spans_meet(&(*mapping)->span, span) != LW_NEVER)
            return *mapping;
    return contents->mappings.count == 1 ? contents->mappings.items[0] : NULL;
}

static void use_copy(lw_tracer *t, const lw_event *event, lw_side_of_copy side)
{
    const lw_mapping *mapping = mapping_for(lw_contents_of(t, event->block), &event->span);
    if (t->follows_queues)
        lw_note_in_turn(
            t, event->block,
            (lw_pending){side, event->span, event->is_write, .name = mapping ? mapping->name : "its data"},
            event->at);
    if (!event->is_write) {
        check_read(t, event, side);
        return;
    }
    if (t->is_uncounted && (!event->span.is_bounded || event->span.low.from_data))
        doubt(t, event->block, side);
    else
        refresh(t, event->block, side, &event->span);

    bool is_beyond_device = mapping && side == LW_ON_HOST && mapping->span.is_bounded &&
                            event->span.is_bounded && lw_is_known(&mapping->span.high) &&
                            lw_is_below(&event->span.low, &mapping->span.high) == LW_NEVER;
    if (mapping && !is_beyond_device)
        lw_add_stale(t, event->block, !side,
                     (lw_stale_piece){sure_part_of(t, event), LW_OTHER_SIDE_WROTE, event->at, mapping, true,
                                      .written_on = side, .written_when = t->moments});
}

static void use_copied_scalar(lw_tracer *t, const lw_event *event)
{
    lw_mapping *mapping = LW_NEW(t->arena, lw_mapping);
    *mapping = (lw_mapping){t->kernel, .name = event->block->var->name, .objects = event->objects};
    if (event->is_write) {
        lw_add_stale(
            t, event->block, LW_ON_HOST,
            (lw_stale_piece){event->span, LW_SCALAR_DROPPED, event->at, mapping, .is_certain = true});
        g_hash_table_add(t->kernel_own, (void *)event->block);
    } else
        check_read(t, event, LW_ON_HOST);
}

static void use_on_device(lw_tracer *t, const lw_event *event)
{
    const lw_block *block = event->block;
    const lw_contents *contents = lw_contents_of(t, block);
    if (block->is_devices || g_hash_table_contains(t->kernel_own, block))
        return;
    if (g_hash_table_contains(t->kernel_copied, block)) {
        use_copied_scalar(t, event);
    } else if (!contents->mappings.count) {
        lw_complain_of_absence(t, event);
    } else {
        if (contents->mappings.count == 1 && !block->holds_mapped &&
            !(event->span.is_reached &&
              lw_complain_if_short(t, contents->mappings.items[0], &event->span, event->at)))
            lw_complain_if_beyond(t, contents->mappings.items[0], event);
        use_copy(t, event, LW_ON_DEVICE);
    }
}

void lw_note_event(lw_tracer *t, const lw_event *event)
{
    if (t->is_quiet || !t->state)
        return;
    bool is_lost = lw_is_lost(t, event->block, event->objects);
    if (t->kernel && (is_lost || !event->block))
        lw_report(t->c, t->kernel, &t->kernel->clauses, LW_WARNING, LW_CHECK_UNPROVEN,
                  "It is not proven that %s is on the device and up to date, since its memory could not be "
                  "followed.",
                  lw_name_of_event(t, event));
    if (!event->block && event->is_write)
        refresh_somewhere(t, event->objects, t->kernel ? LW_ON_DEVICE : LW_ON_HOST);
    if (!event->block || is_lost)
        return;
    if (t->kernel) {
        use_on_device(t, event);
        return;
    }
    if (lw_contents_of(t, event->block)->just_left)
        lw_change(t, event->block)->just_left = false;
    use_copy(t, event, LW_ON_HOST);
}
