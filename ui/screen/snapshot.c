#include "ui/screen/snapshot.h"

#include "ui/views/figure.h"

#include "advisors/estimates.h"
#include "ui/text.h"
#include "ui/views/gains.h"
#include "ui/views/phrases.h"

static void note_conflicts(lw_row *row, const lw_loop *loop)
{
    if (!loop->reasons.count || loop->verdict < LW_SERIAL)
        return;
    const lw_file *file = loop->stmt->origin.range.file;
    const lw_reason *reason = &loop->reasons.items[0];
    row->blamed_line = reason->at.file == file ? (int)reason->at.line : 0;
    for (int side = 0; side < 2 && reason->witness; side++) {
        const lw_expr *place = side ? reason->witness->second : reason->witness->first;
        bool writes = side ? reason->witness->second_writes : reason->witness->first_writes;
        if (place && place->origin.range.file == file)
            row->conflicts[side] = (lw_conflict){place->origin.range.begin, place->origin.range.end, writes};
    }
}

static const char *keywords_of(lw_arena *arena, const lw_row *row, const lw_loop *loop)
{
    static const char *const choices[] = {
        [LW_AS_ADVISED] = "", [LW_ACCEPTED] = "accepted", [LW_REJECTED] = "rejected"};
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s %s %s %s %s", lw_verdict_name(row->verdict), row->id, row->function,
                    row->header, choices[row->choice], row->is_ported ? "ported" : "");
    LW_EACH(reason, loop->reasons)
        g_string_append_printf(text, " %s", reason->id);
    return lw_arena_adopt(arena, g_string_free(text, false), g_free);
}

static lw_row *new_row(lw_arena *arena, const lw_session *session, lw_listings *listings, const lw_loop *loop)
{
    const lw_plan *plan = lw_chosen_plan(session->choices);
    const lw_estimate *advised = lw_estimate_of(session->advised, loop);
    lw_range range = loop->stmt->origin.range;
    lw_row *row = LW_NEW(arena, lw_row);
    *row = (lw_row){
        .id = lw_strdup(arena, loop->id),
        .function = lw_strdup(arena, loop->stmt->function->name),
        .header = lw_printable_line(arena, lw_loop_header(arena, loop), -1),
        .listing = lw_listing_of(listings, range.file),
        .begin = range.begin,
        .end = range.end,
        .line = (int)range.line,
        .verdict = loop->verdict,
        .choice = lw_choice_on(session->choices, loop),
        .is_assumed = loop->assumption != NULL,
        .is_ported = lw_is_region(plan, loop),
        .is_advised = lw_is_region(session->advised, loop),
        .share = advised->share,
    };
    /* The estimate of a loop within a region is the region's. */
    if (row->is_ported)
        row->speedup = lw_estimate_of(plan, loop)->speedup;
    else if (row->is_advised || !lw_decision_on(session->advised, loop)->region)
        row->speedup = advised->speedup;
    row->gain_seconds = row->is_advised ? MAX(advised->gain_seconds, 0) : -1;
    row->keywords = keywords_of(arena, row, loop);
    note_conflicts(row, loop);
    return row;
}

static void add_row(lw_snapshot *snapshot, lw_row *row, const lw_loop *loop)
{
    lw_row *parent = loop->parent ? g_hash_table_lookup(snapshot->by_id, loop->parent->id) : NULL;
    row->parent = parent;
    LW_PUSH(snapshot->arena, snapshot->rows, row);
    g_hash_table_insert(snapshot->by_id, (char *)row->id, row);
    if (parent)
        LW_PUSH(snapshot->arena, parent->children, row);
    for (lw_order order = 0; order < LW_ORDER_COUNT && !parent; order++)
        LW_PUSH(snapshot->arena, snapshot->nests[order], row);
    for (lw_row *outer = parent; outer; outer = (lw_row *)outer->parent)
        outer->gain_seconds = MAX(outer->gain_seconds, row->gain_seconds);

    const lw_source_line *line =
        (size_t)row->line - 1 < row->listing->lines.count ? &row->listing->lines.items[row->line - 1] : NULL;
    if (line && !g_hash_table_contains(snapshot->by_line, line))
        g_hash_table_insert(snapshot->by_line, (void *)line, row);
    snapshot->accepted_count += row->choice == LW_ACCEPTED;
}

/* By gain, the nests that pay come first, and the others by the time that they take. */
static int by_rank(const void *a, const void *b, void *order)
{
    const lw_row *first = *(const lw_row *const *)a, *second = *(const lw_row *const *)b;
    double lead = *(lw_order *)order == LW_BY_GAIN ? second->gain_seconds - first->gain_seconds : 0;
    if (lead == 0)
        lead = second->share - first->share;
    return (lead > 0) - (lead < 0);
}

static void rank(lw_snapshot *snapshot)
{
    for (lw_order order = 0; order < LW_BY_PLACE && snapshot->rows.count; order++)
        g_qsort_with_data(snapshot->nests[order].items, (int)snapshot->nests[order].count, sizeof(lw_row *),
                          by_rank, &order);
    LW_EACH(each, snapshot->rows) {
        const lw_row *row = *each, *best = snapshot->best, *spare = snapshot->spare;
        if (row->is_ported && (!best || row->gain_seconds > best->gain_seconds))
            snapshot->best = row;
        if (row->verdict < LW_SERIAL && row->speedup > 0 && row->choice != LW_REJECTED &&
            (!spare || row->share > spare->share))
            snapshot->spare = row;
    }
}

bool lw_is_profiled(const lw_session *session)
{
    return lw_outlook_of(session->advised)->basis == LW_SIZE_MEASURED;
}

static void describe_program(lw_snapshot *snapshot, const lw_session *session)
{
    lw_arena *arena = snapshot->arena;
    const lw_program *program = session->program;
    const lw_plan *plan = lw_chosen_plan(session->choices);
    const lw_unit *unit = program->main          ? program->main->unit
                          : program->units.count ? program->units.items[0]
                                                 : NULL;
    if (unit && unit->file)
        snapshot->program = lw_arena_adopt(arena, g_canonicalize_filename(unit->file->path, NULL), g_free);
    snapshot->target = lw_strdup(arena, session->target->name);
    snapshot->is_for_threads = session->target->on_threads;
    snapshot->ported_count = plan->regions.count;
    snapshot->error_count = program->errors.count;
    snapshot->note_count = program->notes.count;
    snapshot->speedup = lw_outlook_of(plan)->speedup;
    snapshot->has_guessed_sizes = lw_outlook_of(plan)->basis == LW_SIZE_ASSUMED;
    snapshot->has_older_profile = lw_has_older_profile(plan);
    snapshot->applied_port = lw_copy_or_null(arena, session->applied_port);
    snapshot->has_originals = session->has_originals;
    snapshot->has_main = program->main != NULL;
    snapshot->is_profiled = lw_is_profiled(session);
    LW_EACH(warning, *lw_choices_warnings(session->choices))
        LW_PUSH(arena, snapshot->warnings, lw_strdup(arena, *warning));
}

lw_snapshot *lw_take_snapshot(const lw_session *session, lw_listings *listings)
{
    lw_arena *arena = lw_arena_new();
    lw_snapshot *snapshot = LW_NEW(arena, lw_snapshot);
    *snapshot =
        (lw_snapshot){.arena = arena, .by_id = lw_string_map(arena), .by_line = lw_pointer_map(arena)};
    lw_arena_adopt(arena, lw_hold_listings(listings), lw_release_listings);
    LW_EACH(loop, *lw_all_loops(session->loops))
        add_row(snapshot, new_row(arena, session, listings, *loop), *loop);
    LW_EACH(row, snapshot->rows)
        snapshot->has_several_files |= (*row)->listing != snapshot->rows.items[0]->listing;
    rank(snapshot);
    describe_program(snapshot, session);
    return snapshot;
}

void lw_free_snapshot(lw_snapshot *snapshot)
{
    if (snapshot)
        lw_arena_free(snapshot->arena);
}

/* ---- Bookmarks ---- */

static GPtrArray *loops_of_function(const lw_snapshot *snapshot, const char *path, const char *function)
{
    GPtrArray *rows = g_ptr_array_new();
    LW_EACH(row, snapshot->rows)
        if (g_strcmp0((*row)->function, function) == 0 && g_str_equal((*row)->listing->path, path))
            g_ptr_array_add(rows, (void *)*row);
    return rows;
}

void lw_set_bookmark(lw_bookmark *bookmark, const lw_snapshot *snapshot, const lw_row *row)
{
    g_autoptr(GPtrArray) rows = loops_of_function(snapshot, row->listing->path, row->function);
    guint ordinal = 0;
    g_ptr_array_find(rows, row, &ordinal);
    lw_clear_bookmark(bookmark);
    *bookmark = (lw_bookmark){g_strdup(row->listing->path), g_strdup(row->function), g_strdup(row->header),
                              (int)ordinal, (int)rows->len};
}

void lw_clear_bookmark(lw_bookmark *bookmark)
{
    g_free(bookmark->path);
    g_free(bookmark->function);
    g_free(bookmark->header);
    *bookmark = (lw_bookmark){0};
}

const lw_row *lw_find_bookmark(const lw_snapshot *snapshot, const lw_bookmark *bookmark)
{
    g_autoptr(GPtrArray) rows = loops_of_function(snapshot, bookmark->path, bookmark->function);
    int count = (int)rows->len, least = G_MAXINT;
    if (count && count == bookmark->count)
        return rows->pdata[bookmark->ordinal];
    const lw_row *found = NULL;
    for (int i = 0; i < count; i++) {
        const lw_row *row = rows->pdata[i];
        int distance = ABS(i - bookmark->ordinal) + (g_str_equal(row->header, bookmark->header) ? 0 : count);
        if (distance < least) {
            least = distance;
            found = row;
        }
    }
    return found;
}
