/* Loops in the trace. A counted loop with no directive in it is taken whole, from its facts. Any other goes
 * round as often as it takes to show a transfer that repeats, and to leave swapped pointers as a run does. */
#include "analyses/directives/trace.h"

#include "analyses/distances/distances.h"
#include "analyses/loops/nests.h"
#include "ir/tree.h"

enum { MOST_EXACT_ROUNDS = 10 };

/* ---- From a loop's facts ---- */

static bool moves_by(const lw_loop *root, const lw_access *access, const lw_loop *along, bool by_one)
{
    lw_stride stride = lw_stride_along(root, access, along);
    const lw_type *element = access->array->type->target;
    while (element && element->kind == LW_TYPE_ARRAY)
        element = element->target;
    int64_t size = MAX(element ? element->size : 0, access->place->type->size);
    bool is_near = stride.kind == LW_STRIDE_IRREGULAR ||
                   (stride.kind == LW_STRIDE_CONSTANT && ABS(stride.bytes) <= size);
    bool is_still = stride.kind == LW_STRIDE_CONSTANT && !stride.bytes;
    LW_EACH(child, along->children)
        if (moves_by(root, access, *child, by_one))
            return true;
    return !is_still && is_near == by_one;
}

static lw_event event_of(lw_tracer *t, const lw_loop *loop, const lw_array *array, bool is_write)
{
    lw_value base = array->base ? lw_peek(t, array->base) : lw_unknown(t);
    lw_event event = {base.block,  array->objects,           {.fields = 0},
                      array->base, loop->stmt->origin.range, .is_write = is_write};
    if (array->low && base.block) {
        lw_value low = lw_peek(t, array->low),
                 size = lw_compute(&t->unknowns, LW_OP_SUB, lw_peek(t, array->high), low);
        event.span = lw_span_from(t, lw_compute(&t->unknowns, LW_OP_ADD, base, low), size);
        event.span.fields = 0;
    }
    event.span.is_reached = array->bounds_are_reached;
    event.span.is_dense = array->is_overwritten;
    bool is_first = true, has_neighbours = false, has_gaps = false, is_data = false;
    LW_EACH(access, loop->accesses) {
        if (access->array != array || access->is_write != is_write)
            continue;
        event.place = is_first ? access->place : event.place;
        event.at = is_first ? access->place->origin.range : event.at;
        event.span.fields |= access->place->type->kind == LW_TYPE_POINTER ? 0 : lw_fields_of(access->place);
        is_data |= access->place->type->kind != LW_TYPE_POINTER;
        is_first = false;
        bool matters =
            base.block && (lw_contents_of(t, base.block)->stale[t->kernel != NULL].count) && !is_write;
        has_neighbours |= matters && moves_by(loop, access, loop, true);
        has_gaps |= matters && moves_by(loop, access, loop, false);
    }
    event.span.is_sparse = has_gaps && !has_neighbours;
    event.place = is_data ? event.place : NULL;
    return event;
}

/* How many bytes `a` always lies above `b`, or 0 if it lies below; -1 if that varies. */
static int64_t gap_between(const lw_expr *a, const lw_expr *b)
{
    int64_t elements = 0;
    if (lw_same_expr(a, b))
        return 0;
    bool are_alike = a->kind == LW_EXPR_INDEX && b->kind == LW_EXPR_INDEX &&
                     lw_same_expr(lw_operand(a, 0), lw_operand(b, 0));
    return are_alike && lw_constant_difference(lw_operand(a, 1), lw_operand(b, 1), &elements) &&
                   elements > -1000 && elements < 1000
               ? MAX(elements, 0) * a->type->size
               : -1;
}

/* An array's bounds are those of its reads and writes together. This is how far those of one kind may fall
 * short of one of them. */
static int64_t slack_of(const lw_loop *loop, const lw_array *array, bool is_write, bool is_high)
{
    int64_t slack = 0;
    LW_EACH(other, loop->accesses) {
        if (other->array != array || other->is_write == is_write)
            continue;
        int64_t nearest = -1;
        LW_EACH(own, loop->accesses) {
            if (own->array != array || own->is_write != is_write)
                continue;
            int64_t gap =
                is_high ? gap_between(other->place, own->place) : gap_between(own->place, other->place);
            nearest = gap >= 0 && (nearest < 0 || gap < nearest) ? gap : nearest;
        }
        if (nearest < 0)
            return -1;
        slack = MAX(slack, nearest);
    }
    return slack;
}

static bool starts_with_write(const lw_loop *loop, const lw_array *array)
{
    LW_EACH(access, loop->accesses)
        if (access->array == array)
            return access->is_write;
    return false;
}

static bool is_always_read(const lw_loop *loop, const lw_array *array)
{
    LW_EACH(access, loop->accesses)
        if (access->array == array && !access->is_write && !access->is_conditional)
            return true;
    return false;
}

static void use_array(lw_tracer *t, const lw_loop *loop, const lw_array *array, bool is_write)
{
    if (is_write ? !array->is_written : !array->is_read || (array->is_written && !array->is_updated_in_place))
        return;
    lw_event event = event_of(t, loop, array, is_write);
    event.may_not_read = starts_with_write(loop, array);
    for (int is_high = 0; is_high < 2; is_high++)
        event.slack[is_high] = slack_of(loop, array, is_write, is_high);
    /* A read under a condition of its own may go with the branch that made the data stale. */
    int forked_at = t->forked_at;
    t->forked_at = is_always_read(loop, array) ? forked_at : INT_MAX;
    if (event.place && (is_write || !event.may_not_read || event.slack[0] || event.slack[1]))
        lw_note_event(t, &event);
    t->forked_at = forked_at;
    if (is_write)
        lw_clobber(t, event.block, array->objects);
}

static void use_scalar(lw_tracer *t, const lw_expr *place, lw_range at, bool is_write)
{
    lw_value address = lw_peek_place(t, place);
    lw_event event = {address.block,
                      lw_objects_at(t->c->input.whole, place),
                      lw_span_from(t, address, lw_known(place->type->size)),
                      place,
                      at,
                      .is_write = is_write};
    if (place->type->kind != LW_TYPE_POINTER)
        lw_note_event(t, &event);
}

static void forget_scalars(lw_tracer *t, const lw_loop *loop)
{
    LW_EACH(each, loop->scalars)
        if ((*each)->var)
            lw_store(t, lw_home_of(t, (*each)->var), (*each)->var->type, lw_unknown(t));
}

static void trace_from_facts(lw_tracer *t, const lw_loop *loop)
{
    lw_range at = loop->stmt->origin.range;
    lw_value trips = lw_peek(t, loop->trips);
    lw_value has_trips = lw_compute(&t->unknowns, LW_OP_GT, trips, lw_known(0));
    const bool runs = lw_truth_of(&has_trips) != LW_NEVER, was_unsure = t->is_unsure;
    /* In the sample that has just failed an if clause, this loop has nothing to do. */
    t->is_unsure |= t->has_guessed_off && !has_trips.in[0];
    LW_EACH(input, loop->inputs)
        use_scalar(t, lw_make_place(t->c->input.arena, *input), at, false);
    LW_EACH(each, loop->scalars)
        if (runs && !(*each)->var && (*each)->role == LW_SCALAR_REDUCTION)
            use_scalar(t, (*each)->place, (*each)->uses.items[0]->origin.range, false);
    for (int is_write = 0; runs && is_write < 2; is_write++)
        LW_EACH(array, loop->arrays)
            use_array(t, loop, *array, is_write);
    LW_EACH(each, loop->scalars) {
        const lw_scalar *scalar = *each;
        bool is_own = scalar->var && scalar->var->declaration && scalar->var->declaration == loop->stmt->init;
        if (runs && !is_own)
            use_scalar(t, scalar->place, scalar->writes.count ? scalar->writes.items[0]->origin.range : at,
                       true);
    }
    t->is_unsure = was_unsure;
    forget_scalars(t, loop);
}

/* ---- Round by round ---- */

static lw_value trips_of(lw_tracer *t, const lw_stmt *loop)
{
    lw_plain_header header;
    if (!lw_read_plain_header(loop, &header))
        return lw_unknown(t);
    lw_value end =
        lw_compute(&t->unknowns, LW_OP_ADD, lw_peek(t, header.bound), lw_known(header.includes_bound));
    return lw_compute(&t->unknowns, LW_OP_SUB, end, lw_peek(t, header.first));
}

static int rounds_for(const lw_value *trips)
{
    bool is_odd = !trips->from_data;
    for (int i = 0; i < LW_SAMPLES; i++)
        is_odd &= trips->in[i] & 1;
    return !is_odd ? 2 : lw_is_known(trips) && trips->in[0] == 1 ? 1 : 3;
}

static bool moves_pointers(const lw_loop *loop)
{
    LW_EACH(scalar, loop->scalars)
        if ((*scalar)->role == LW_SCALAR_CARRIED && (*scalar)->place->type->kind == LW_TYPE_POINTER)
            return true;
    LW_EACH(array, loop->arrays)
        if (!(*array)->root)
            return true;
    return false;
}

static bool find_early_exit(const lw_stmt *stmt, void *found)
{
    *(bool *)found |=
        stmt->kind == LW_STMT_BREAK || stmt->kind == LW_STMT_RETURN || stmt->kind == LW_STMT_GOTO;
    return true;
}

/* The index of the last iteration of a host loop that surely gets there. A round with it shows whether the
 * far end of an array is up to date, in a loop whose facts give no bounds. */
static bool find_last_index(lw_tracer *t, const lw_stmt *stmt, lw_plain_header *header, lw_value *last)
{
    const lw_loop *loop = lw_loop_of(t->c->input.loops, stmt);
    if (t->kernel || !loop || !lw_read_plain_header(stmt, header) || lw_leads_to_directive(t, stmt->body))
        return false;
    bool may_stray = false;
    lw_walk_stmt(stmt->body, &(lw_visitor){.stmt = find_early_exit, .data = &may_stray});
    lw_uses uses = lw_uses_in(t->c, stmt->body, true);
    LW_EACH(use, uses)
        may_stray |=
            use->assignment && (use->var == header->index || lw_expr_names(header->bound, use->var) ||
                                use->place->type->kind == LW_TYPE_POINTER);
    lw_value third = lw_compute(&t->unknowns, LW_OP_ADD, lw_peek(t, header->first), lw_known(2));
    *last = lw_compute(&t->unknowns, LW_OP_SUB, lw_peek(t, header->bound), lw_known(!header->includes_bound));
    return !may_stray && !moves_pointers(loop) && !last->from_data && lw_is_below(&third, last) == LW_ALWAYS;
}

/* Returns whether the body may run. The loop is left if it may not. */
static bool passes_test(lw_tracer *t, const lw_stmt *loop, bool *is_endless)
{
    lw_value test = loop->expr ? lw_trace_test(t, loop->expr) : lw_known(1);
    *is_endless = !loop->expr || lw_skip_casts(loop->expr)->kind == LW_EXPR_INT;
    return !lw_is_known(&test) || test.in[0];
}

static bool has_occasional_write_since(const lw_tracer *t, int moment)
{
    g_autoptr(GList) all = t->state ? g_hash_table_get_values(t->state) : NULL;
    for (GList *each = all; each; each = each->next)
        LW_EACH(piece, ((const lw_contents *)each->data)->stale[LW_ON_DEVICE])
            if (piece->is_occasional && piece->is_certain && piece->written_when > moment)
                return true;
    return false;
}

/* An index that has become unknown still lies between its first value and the bound in the loop's test.
 * Samples beyond those would put a[k][k] outside row k. */
static void confine_index(lw_tracer *t, const lw_stmt *loop, const lw_var *index, const lw_value *first)
{
    const lw_expr *test = loop->expr ? lw_skip_casts(loop->expr) : NULL;
    if (!t->state || !test || test->kind != LW_EXPR_BINARY || test->op < LW_OP_LT || test->op > LW_OP_NE)
        return;
    const lw_expr *other = lw_operand(test, lw_expr_names(lw_operand(test, 0), index));
    lw_value home = lw_home_of(t, index), value = lw_load(t, home, index->type), bound = lw_peek(t, other);
    if (!value.from_data || value.block || lw_expr_names(other, index))
        return;
    for (int i = 0; i < LW_SAMPLES; i++) {
        uint64_t low = (uint64_t)MIN(first->in[i], bound.in[i]),
                 range = (uint64_t)MAX(first->in[i], bound.in[i]) - low;
        value.in[i] = (int64_t)(low + (range ? (uint64_t)value.in[i] % range : 0));
    }
    lw_store(t, home, index->type, value);
}

static void trace_rounds(lw_tracer *t, const lw_stmt *loop)
{
    const lw_stmt *repeated = t->repeated;
    lw_state left = NULL;
    bool is_endless = false, was_uncounted = t->is_uncounted;
    int entered_at = ++t->moments;
    t->is_uncounted = loop->kind != LW_STMT_FOR && !lw_leads_to_directive(t, loop->body);
    lw_plain_header header;
    lw_value last;
    bool ends_at_last = find_last_index(t, loop, &header, &last);
    lw_value trips = trips_of(t, loop);
    bool is_exact = !t->is_exact && lw_is_known(&trips) && trips.in[0] <= MOST_EXACT_ROUNDS &&
                    lw_leads_to_directive(t, loop->body);
    int rounds = is_exact ? (int)MAX(trips.in[0], 0) : ends_at_last ? 3 : rounds_for(&trips);
    t->is_exact |= is_exact;
    lw_trace_stmt(t, loop->init);
    const lw_var *index = loop->kind == LW_STMT_FOR ? lw_index_of(loop) : NULL;
    lw_value first = index ? lw_load(t, lw_home_of(t, index), index->type) : lw_known(0);
    bool goes_on = loop->kind == LW_STMT_DO || passes_test(t, loop, &is_endless);
    for (int round = 0; goes_on && round < rounds && t->state; round++) {
        lw_state before = lw_copy_state(t->state);
        int started = t->moments;
        t->repeated = round ? loop : repeated;
        if (index && round)
            confine_index(t, loop, index, &first);
        if (ends_at_last && round == 2)
            lw_store(t, lw_home_of(t, header.index), header.index->type, last);
        lw_trace_stmt(t, loop->body);
        t->state = lw_join_states(t, t->state, lw_take_jumps(t->frame->continues, loop));
        if (loop->step)
            lw_trace_expr(t, loop->step);
        if (!is_exact)
            lw_blur_changes(t, before);
        lw_free_state(before);
        /* What the first round never does, as under `t % 10 == 9`, must still meet the next one's kernels. */
        if (rounds == 2 && round == 1 && lw_leads_to_directive(t, loop->body) &&
            has_occasional_write_since(t, started))
            rounds += 2;
        /* A run that goes on is the typical one, so only the last round's breaks count. */
        lw_state broken = lw_take_jumps(t->frame->jumps, loop);
        if (broken)
            lw_free_state(g_steal_pointer(&left));
        left = left ? left : broken;
        goes_on = passes_test(t, loop, &is_endless);
    }
    t->repeated = repeated;
    t->is_exact &= !is_exact;
    if (is_endless && goes_on)
        lw_free_state(g_steal_pointer(&t->state));
    t->is_uncounted = was_uncounted;
    t->state = lw_join_branches(t, t->state, left, entered_at);
}

/* Facts bound all of an array's accesses together, and one odd subscript loosens them for the rest. The last
 * iteration shows where each access really ends. */
static void trace_last_round(lw_tracer *t, const lw_loop *loop, const lw_var *index, lw_value last)
{
    lw_store(t, lw_home_of(t, index), index->type, last);
    lw_trace_stmt(t, loop->stmt->body);
    forget_scalars(t, loop);
    lw_store(t, lw_home_of(t, index), index->type, lw_unknown(t));
}

static bool has_loose_bounds(const lw_loop *loop)
{
    LW_EACH(each, loop->arrays) {
        const lw_array *array = *each;
        if ((array->is_read || array->is_written) &&
            (!array->bounds_are_reached || (array->is_written && slack_of(loop, array, true, true) < 0)))
            return true;
    }
    return false;
}

void lw_trace_loop(lw_tracer *t, const lw_stmt *stmt)
{
    const lw_loop *loop = lw_loop_of(t->c->input.loops, stmt);
    if (!loop || !loop->trips || moves_pointers(loop) ||
        (!t->kernel && lw_leads_to_directive(t, stmt->body))) {
        trace_rounds(t, stmt);
        return;
    }
    lw_plain_header header;
    lw_value last;
    bool ends_at_last = has_loose_bounds(loop) && find_last_index(t, stmt, &header, &last);
    trace_from_facts(t, loop);
    if (ends_at_last)
        trace_last_round(t, loop, header.index, last);
}

/* ---- Overlaps ---- */

/* Whether the loop leaves no gap in the array's bounds, in which another array could lie. */
static bool steps_through(const lw_loop *loop, const lw_array *array, bool is_write)
{
    LW_EACH(access, loop->accesses)
        if (access->array == array && access->is_write == is_write && !access->is_conditional &&
            (moves_by(loop, access, loop, true) || access->is_invariant))
            return array->bounds_are_reached && lw_fields_of(access->place) == UINT64_MAX;
    return false;
}

static void note_whether_apart(lw_tracer *t, const lw_directive *directive, const lw_loop *loop)
{
    bool may_overlap = !t->from_main || g_hash_table_lookup(t->c->overlaps, directive);
    LW_EACH(guard, loop->guards) {
        bool has_bases = guard->kind == LW_GUARD_DISJOINT && guard->first->base && guard->second->base;
        const lw_block *first = has_bases ? lw_peek(t, guard->first->base).block : NULL;
        const lw_block *second = has_bases ? lw_peek(t, guard->second->base).block : NULL;
        may_overlap |= !first || !second || first == second;
    }
    g_hash_table_insert(t->c->overlaps, (void *)directive, may_overlap ? (void *)directive : NULL);
}

void lw_check_overlaps(lw_tracer *t, const lw_directive *directive)
{
    const lw_loop *loop = directive->stmt && t->state ? lw_loop_of(t->c->input.loops, directive->stmt) : NULL;
    lw_team team;
    if (!loop || !loop->guards.count || t->is_serial || directive->fault ||
        !lw_team_of(t->c, directive, &team) || team.is_simd || team.varying.count)
        return;
    note_whether_apart(t, directive, loop);
    LW_EACH(guard, loop->guards) {
        const lw_array *written = guard->kind != LW_GUARD_DISJOINT ? NULL
                                  : guard->first->is_written       ? guard->first
                                                                   : guard->second;
        const lw_array *other = written == guard->first ? guard->second : guard->first;
        if (!written || !steps_through(loop, written, true) || !steps_through(loop, other, false))
            continue;
        lw_event write = event_of(t, loop, written, true), read = event_of(t, loop, other, false);
        if (!write.block || write.block != read.block ||
            lw_spans_meet(&write.span, &read.span) != LW_ALWAYS ||
            (lw_same_span(&write.span, &read.span) && (guard->same_is_safe || !loop->children.count)) ||
            !write.place || !read.place || g_hash_table_contains(t->c->protectors, write.place))
            continue;
        lw_finding *finding = lw_report(
            t->c, directive, &directive->stmt, t->splits ? LW_WARNING : lw_severity_here(t), LW_CHECK_RACE,
            "The iterations are independent only if %s, and here they do.", guard->text);
        lw_add_clue(t->c, finding, write.at, "one iteration writes %s here", lw_name_of_event(t, &write));
        lw_add_clue(t->c, finding, read.at, "another reads the same memory as %s",
                    lw_name_of_event(t, &read));
        if (t->frame->call)
            lw_add_clue(t->c, finding, t->frame->call->origin.range, "this call passes them");
    }
}
