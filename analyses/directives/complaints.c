/* The trace's findings, in words. */
#include "analyses/directives/trace.h"

#include "ir/print.h"
#include "ir/tree.h"

#include <inttypes.h>

lw_severity lw_severity_here(const lw_tracer *t)
{
    return t->doubts || t->is_unsure ? LW_WARNING : LW_ERROR;
}

const char *lw_name_of_event(const lw_tracer *t, const lw_event *event)
{
    return lw_expr_text(t->c->input.arena, event->place);
}

static const void *subject_of(const lw_mapping *mapping, const lw_block *block)
{
    if (block->var && lw_is_scalar(block->var->type))
        return block->var;
    return mapping->item ? (const void *)mapping->item : mapping->name;
}

/* ---- Directions ---- */

static const char *opening_for(const lw_directive *directive, unsigned motion)
{
    static const char *const openings[2][4] = {{"map(alloc: ", "map(to: ", "map(from: ", "map(tofrom: "},
                                               {"create(", "copyin(", "copyout(", "copy("}};
    return openings[directive->is_openacc][motion & (LW_MOVES_IN | LW_MOVES_OUT)];
}

static lw_fix fix_direction(const lw_tracer *t, const lw_mapping *mapping, lw_motion lacking)
{
    const lw_directive *directive = mapping->directive;
    unsigned kept = directive->parts & (LW_PART_ENTER | LW_PART_EXIT) ? 0 : mapping->motion;
    if (!mapping->item || (directive->parts & LW_PART_DECLARE) ||
        (mapping->motion & ~(LW_MOVES_IN | LW_MOVES_OUT)))
        return (lw_fix){0};
    return lw_fix_by_moving(t->c->input.arena, directive, mapping->clause, mapping->item,
                            opening_for(directive, kept | lacking));
}

static lw_finding *complain_of_clause(lw_tracer *t, const lw_block *block, const lw_stale_piece *piece,
                                      lw_severity severity)
{
    const lw_mapping *mapping = piece->mapping;
    const lw_directive *directive = mapping->directive;
    const void *subject = subject_of(mapping, block);
    const char *perhaps = severity == LW_ERROR ? "" : "perhaps ";
    lw_finding *finding = NULL;
    if (piece->why == LW_NEVER_SENT) {
        finding = lw_report(t->c, directive, subject, severity, LW_CHECK_WRONG_DIRECTION,
                            "%s is not copied to the device, and what the device never set is %sread.",
                            mapping->name, perhaps);
        finding->fix = fix_direction(t, mapping, LW_MOVES_IN);
        return finding;
    }
    if (piece->why == LW_NEVER_FETCHED) {
        finding = lw_report(t->c, directive, subject, severity, LW_CHECK_WRONG_DIRECTION,
                            "%s is not copied back, and what the device wrote to it is %sneeded later.",
                            mapping->name, perhaps);
        finding->fix = fix_direction(t, mapping, LW_MOVES_OUT);
    } else {
        finding = lw_report(
            t->c, directive, subject, severity, LW_CHECK_MISSING_DATA,
            "The device sets its own copy of %s, which no clause brings back, and that is %sneeded later.",
            mapping->name, perhaps);
        if (!(directive->parts & (LW_PARTS_OF_LOOPS | LW_PART_TEAMS)))
            finding->fix =
                lw_fix_by_adding(t->c->input.arena, directive,
                                 opening_for(directive, LW_MOVES_IN | LW_MOVES_OUT), mapping->name);
    }
    lw_add_clue(t->c, finding, piece->written_at, "the device writes it here");
    return finding;
}

static lw_finding *complain_of_update(lw_tracer *t, const lw_event *read, const lw_stale_piece *piece,
                                      lw_severity severity)
{
    const lw_mapping *mapping = piece->mapping;
    const char *writer = piece->written_on == LW_ON_DEVICE ? "device" : "host";
    lw_finding *finding = lw_report(
        t->c, mapping->directive, subject_of(mapping, read->block), severity, LW_CHECK_STALE_DATA,
        "The %s %s an old value of %s: what the %s wrote was not sent across.", t->kernel ? "device" : "host",
        severity == LW_ERROR ? "reads" : "may read", lw_name_of_event(t, read), writer);
    finding->at = read->at.file && read->at.file->text ? read->at : finding->at;
    lw_add_clue(t->c, finding, mapping->directive->at, "%s has two copies from here on", mapping->name);
    lw_add_clue(t->c, finding, piece->written_at, "the %s writes its copy here", writer);
    finding->fix = lw_fix_by_update(t, read, piece);
    return finding;
}

void lw_complain_of_stale(lw_tracer *t, const lw_event *read, const lw_stale_piece *piece, bool is_certain)
{
    lw_severity severity = is_certain ? lw_severity_here(t) : LW_WARNING;
    if (piece->why == LW_OTHER_SIDE_WROTE)
        complain_of_update(t, read, piece, severity);
    else
        lw_add_clue(t->c, complain_of_clause(t, read->block, piece, severity), read->at,
                    "the %s reads %s here", t->kernel ? "device" : "host", lw_name_of_event(t, read));
}

void lw_complain_of_lost_results(lw_tracer *t)
{
    g_autoptr(GList) blocks = t->state ? lw_blocks_in(t->state) : NULL;
    for (GList *each = blocks; each; each = each->next) {
        const lw_block *block = each->data;
        const lw_contents *contents = lw_contents_of(t, block);
        LW_EACH(piece, contents->stale[LW_ON_HOST]) {
            /* What is only allocated there is a work array. */
            bool is_result = piece->why == LW_NEVER_FETCHED && piece->mapping->motion == LW_MOVES_IN;
            if (block->is_outside && !lw_is_lost(t, block, piece->mapping->objects) &&
                (is_result || piece->why == LW_NEVER_SENT))
                complain_of_clause(t, block, piece,
                                   is_result && piece->is_certain && !piece->is_occasional ? LW_ERROR
                                                                                           : LW_WARNING);
        }
    }
}

/* ---- Absence ---- */

/* With managed memory, programs are written with no data clause at all. */
static bool may_have_one_memory(const lw_tracer *t)
{
    bool has_data_clause = false;
    LW_EACH(directive, t->c->input.directives->all)
        LW_EACH(clause, (*directive)->clauses)
            has_data_clause |= clause->kind == LW_CLAUSE_DATA;
    return t->kernel->is_openacc && (!has_data_clause || (t->kernel->parts & LW_PART_KERNELS));
}

void lw_complain_of_absence(lw_tracer *t, const lw_event *event)
{
    const lw_block *block = event->block;
    const lw_var *var = block->var;
    const lw_type *element = var ? var->type : NULL;
    while (element && element->kind == LW_TYPE_ARRAY)
        element = element->target;
    if (block->holds_mapped || (element && element->is_const && !lw_is_automatic(var)))
        return;
    /* OpenMP's compilers give the device its own copy of a global that a function there names. */
    bool is_implied =
        var && !lw_is_automatic(var) && !t->kernel->is_openacc && lw_named_var(event->place) == var;
    bool is_certain = !block->is_outside && !may_have_one_memory(t) && !is_implied;
    const lw_expr *root = event->place;
    while (root->kind != LW_EXPR_VAR && root->operands.count)
        root = lw_operand(root, 0);
    lw_finding *finding =
        lw_report(t->c, t->kernel, root->kind == LW_EXPR_VAR ? (const void *)root->var : event->place,
                  is_certain ? lw_severity_here(t) : LW_WARNING, LW_CHECK_MISSING_DATA,
                  "The device uses %s, which no data clause has put there%s.", lw_name_of_event(t, event),
                  is_certain          ? ""
                  : block->is_outside ? ", unless a caller's has"
                                      : ", so it rests on the compiler's guess or on managed memory");
    lw_add_clue(t->c, finding, event->at, "it is used here");
}

static bool lists_data(const lw_directive *directive)
{
    LW_EACH(clause, directive->clauses)
        if (clause->kind == LW_CLAUSE_DATA)
            return true;
    return false;
}

/* NVIDIA's compiler looks such a pointer up unasked. A directive that lists no data may be relying on that,
 * unless all the others list theirs. */
static bool may_rely_on_lookup(const lw_tracer *t, const lw_directive *kernel)
{
    int listing = 0, silent = 0;
    LW_EACH(each, t->c->input.directives->all)
        if (*each != kernel && ((*each)->parts & LW_PART_DEVICE))
            *(lists_data(*each) ? &listing : &silent) += 1;
    return !lists_data(kernel) && (silent || !listing);
}

void lw_complain_of_host_address(lw_tracer *t, const lw_directive *kernel, const lw_expr *pointer)
{
    const lw_var *var = pointer->kind == LW_EXPR_VAR ? pointer->var : NULL;
    const char *name = lw_expr_text(t->c->input.arena, pointer);
    /* However an if clause goes, the directive is wrong whenever it offloads. */
    bool is_certain = !t->doubts && (!var || (!may_rely_on_lookup(t, kernel) && lw_is_automatic(var)));
    lw_finding *finding = lw_report(t->c, kernel, var ? (const void *)var : pointer->field,
                                    is_certain ? LW_ERROR : LW_WARNING, LW_CHECK_MISSING_DATA,
                                    "No clause names the pointer %s, so by the standard, and with GCC, the "
                                    "device gets the host's address.",
                                    name);
    lw_add_clue(t->c, finding, pointer->origin.range, "it is followed here");
    if (var)
        finding->fix = lw_fix_by_adding(t->c->input.arena, kernel, "present(",
                                        lw_format(t->c->input.arena, "%s[0:0]", name));
}

void lw_complain_of_absent_holder(lw_tracer *t, const lw_directive *kernel, const lw_var *pointer,
                                  const lw_expr *member)
{
    lw_finding *finding =
        lw_report(t->c, kernel, pointer,
                  !kernel->is_openacc || may_rely_on_lookup(t, kernel) ? LW_WARNING : lw_severity_here(t),
                  LW_CHECK_MISSING_DATA,
                  "A clause moves what a member of *%s points to, but none moves *%s itself, which GCC's "
                  "runtime needs.",
                  pointer->name, pointer->name);
    lw_add_clue(t->c, finding, member->origin.range, "the device reads %s here",
                lw_expr_text(t->c->input.arena, member));
    finding->fix.summary = lw_format(t->c->input.arena, "copy %s[0:1] to the device first", pointer->name);
}

/* ---- Sections ---- */

static const char *elements_text(const lw_tracer *t, const lw_mapping *mapping, const lw_span *span)
{
    int64_t size = MAX(mapping->element_size, 1);
    return lw_format(t->c->input.arena, "elements %" PRId64 " to %" PRId64, span->low.in[0] / size,
                     (span->high.in[0] - 1) / size);
}

static bool runs_past(const lw_span *span, const lw_span *held)
{
    return span->is_bounded && held->is_bounded && lw_is_below(&span->low, &span->high) == LW_ALWAYS &&
           (lw_is_surely_below(&held->high, &span->high) || lw_is_surely_below(&span->low, &held->low));
}

bool lw_complain_if_short(lw_tracer *t, const lw_mapping *mapping, const lw_span *span, lw_range at)
{
    if (!mapping->item || !runs_past(span, &mapping->span))
        return false;
    lw_finding *finding = lw_report(t->c, mapping->directive, &mapping->item->count, lw_severity_here(t),
                                    LW_CHECK_SHORT_SECTION,
                                    "%s does not hold all that is used of it on the device.", mapping->name);
    lw_add_clue(t->c, finding, at, "%sit holds %s of its block, and this needs %s",
                lw_is_known(&span->high) ? "" : "in a sample run ", elements_text(t, mapping, &mapping->span),
                elements_text(t, mapping, span));
    lw_value lacking = lw_compute(&t->unknowns, LW_OP_SUB, span->high, mapping->span.high);
    bool is_constant = lacking.in[0] > 0 && mapping->element_size > 0 && !lacking.from_data;
    for (int i = 0; i < LW_SAMPLES; i++)
        is_constant &= lacking.in[i] == lacking.in[0];
    if (is_constant && mapping->clause && mapping->item->count &&
        lw_is_below(&span->low, &mapping->span.low) == LW_NEVER)
        finding->fix =
            lw_fix_by_lengthening(t->c->input.arena, mapping->directive, mapping->clause, mapping->item,
                                  (lacking.in[0] + mapping->element_size - 1) / mapping->element_size);
    return true;
}

void lw_complain_if_beyond(lw_tracer *t, const lw_mapping *mapping, const lw_event *event)
{
    const lw_block *block = event->block;
    const lw_span *span = &event->span, *held = &mapping->span;
    lw_span whole = lw_span_from(t, lw_known(0), block->size);
    bool may_pass = !span->is_bounded || lw_is_below(&held->high, &span->high) != LW_NEVER ||
                    lw_is_below(&span->low, &held->low) != LW_NEVER;
    if (mapping->item && may_pass && block->has_size && runs_past(&whole, held))
        lw_add_clue(
            t->c,
            lw_report(t->c, mapping->directive, &mapping->item->count, LW_WARNING, LW_CHECK_SHORT_SECTION,
                      "%s is only part of its block, and it is not proven that the device stays within it.",
                      mapping->name),
            event->at, "%s is used here", lw_name_of_event(t, event));
}
