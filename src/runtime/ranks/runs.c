/* One run of a loop on several ranks. It is shared out if no two ranks could write the same byte. Otherwise
 * every rank runs all of it, on whole copies of its arrays. */
#include "exchange.h"
#include "footprints.h"
#include "ranks.h"
#include "results.h"
#include "sums.h"
#include "world.h"

#include <stdio.h>
#include <string.h>

enum { MARGINS = 4 }; /* an interior is tried 1, 2, 4 and 8 iterations in from the sides */

/* What a site keeps, for as long as its launcher describes the same nest. */
typedef struct lw_layout {
    lw_bytes key;
    size_t arrays;
    /* For each array, first of every rank's box and then of this rank's interiors. */
    lw_footprint *footprints;
    bool has_interior[MARGINS];
} lw_layout;

/* What the run does to one allocation. Each is a set for every rank. */
typedef struct {
    lw_allocation *allocation;
    lw_intervals *needed, *written;
} use;

typedef struct {
    lw_cell *cell;
    lw_combination how;
} result;

/* Of the run in hand. A launcher holds the lock, and one that is reached from another's loop never launches.
 */
static struct {
    uint64_t number;
    const char *why_whole; /* null if it is shared out */
    lw_cuts cuts;
    lw_patterns patterns;
    lw_bytes key;
    LW_LIST(result) results;
    LW_LIST(use) uses;
    LW_LIST(lw_sum_shares) sums;
    lw_box boxes[1 + LW_MOST_FACES];
    int box_count, next_box;
    bool starts_with_interior, may_differ, cuts_evenly;
} now;

/* ---- The description ---- */

static void begin(const lw_run *run, long x, long y, long z, const char *why_whole)
{
    now.number = run->number;
    now.why_whole = why_whole;
    now.cuts = (lw_cuts){{x, y, z}, {1, 1, 1}};
    now.patterns.count = now.key.count = now.results.count = 0;
    now.boxes[0] = (lw_box){{0, 0, 0}, {x, y, z}};
    now.box_count = 1;
    now.next_box = 0;
    now.starts_with_interior = now.may_differ = now.cuts_evenly = false;
}

void lw_share_out(lw_run *run, long x, long y, long z)
{
    begin(run, x, y, z, NULL);
    lw_depends_on_bytes(run, now.cuts.extents, sizeof now.cuts.extents);
    /* What stands outside an inner loop must run even if that has no iterations. */
    if (lw_is_empty_box(now.boxes))
        now.why_whole = "an inner loop has no iterations";
}

void lw_cut_evenly(lw_run *run)
{
    (void)run;
    now.cuts_evenly = true;
}

void lw_only_adds_to(lw_data *data)
{
    data->is_only_added_to = now.may_differ = true;
}

void lw_runs_whole(lw_run *run, const char *why)
{
    begin(run, 1, 1, 1, why);
}

void lw_may_differ(lw_run *run)
{
    (void)run;
    now.may_differ = true;
}

void lw_depends_on_bytes(lw_run *run, const void *value, size_t size)
{
    (void)run;
    if (!lw_ranks)
        return;
    if (now.key.count + size > now.key.capacity) {
        now.key.capacity = 2 * (now.key.count + size);
        now.key.items = lw_resized(now.key.items, now.key.capacity);
    }
    memcpy(now.key.items + now.key.count, value, size);
    now.key.count += size;
}

void lw_depends_on_contents(lw_data *data)
{
    data->shapes_footprints = true;
}

void lw_touches(lw_data *data, unsigned how, long low, long high, const lw_dimension *dimensions, int count)
{
    lw_pattern pattern = {data, how, low, high, .count = count};
    lw_depends_on_bytes(data->run, (long[]){low, high}, 2 * sizeof(long));
    if (count > LW_MOST_DIMENSIONS)
        lw_fatal("lw_touches takes at most %d dimensions", LW_MOST_DIMENSIONS);
    for (int k = 0; k < count; k++) {
        pattern.dimensions[k] = dimensions[k];
        lw_depends_on_bytes(data->run, (long[]){dimensions[k].trips, dimensions[k].step}, 2 * sizeof(long));
    }
    LW_APPEND(now.patterns, pattern);
}

void lw_touches_through(lw_data *data, lw_data *indices, long scale, long low, long high)
{
    lw_touches(data, LW_READ, low, high, NULL, 0);
    now.patterns.items[now.patterns.count - 1].indices = indices;
    now.patterns.items[now.patterns.count - 1].scale = scale;
    lw_depends_on_contents(indices);
}

void lw_combines(lw_cell *cell, lw_combination how)
{
    LW_APPEND(now.results, (result){cell, how});
}

/* ---- Footprints ---- */

static lw_footprint *footprints_at(const lw_layout *layout, int place)
{
    return layout->footprints + (size_t)place * layout->arrays;
}

static void empty_layout(lw_layout *layout)
{
    for (lw_footprint *each = layout->footprints; each < footprints_at(layout, lw_world.size + MARGINS);
         each++) {
        lw_clear_set(&each->touched);
        lw_clear_set(&each->written);
    }
    memset(layout->has_interior, 0, sizeof layout->has_interior);
    layout->key.count = 0;
}

static void lay_out(lw_run *run)
{
    lw_layout *layout = run->history->layout;
    if (!layout) {
        layout = run->history->layout = lw_zeroed(sizeof *layout);
        layout->arrays = run->arrays.count;
        layout->footprints =
            lw_zeroed((size_t)(lw_world.size + MARGINS) * layout->arrays * sizeof(lw_footprint) + 1);
    }
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *data = run->arrays.items[k];
        if (data->shapes_footprints && data->allocation)
            lw_depends_on_bytes(run, (uint64_t[]){data->allocation->version, data->base},
                                2 * sizeof(uint64_t));
    }
    if (layout->key.count == now.key.count && memcmp(layout->key.items, now.key.items, now.key.count) == 0)
        return;
    empty_layout(layout);
    lw_agree_on_indices(&now.patterns);
    for (int rank = 0; rank < lw_world.size; rank++) {
        lw_box box = lw_box_of(&now.cuts, rank);
        lw_find_footprints(run, &now.patterns, &now.cuts, &box, footprints_at(layout, rank));
    }
    for (size_t k = 0; !run->failure && k < now.key.count; k++)
        LW_APPEND(layout->key, now.key.items[k]);
}

/* ---- What each rank needs and writes ---- */

static void forget_uses(void)
{
    while (now.sums.count)
        lw_forget_sums(&now.sums.items[--now.sums.count]);
    for (; now.uses.count; now.uses.count--) {
        use *last = &now.uses.items[now.uses.count - 1];
        for (int k = 0; k < 2 * lw_world.size; k++)
            lw_clear_set(&last->needed[k]);
        lw_release(last->needed);
    }
}

static use *use_of(lw_allocation *allocation)
{
    size_t *place = &lw_share_of(allocation)->place_in_run;
    if (*place >= now.uses.count || now.uses.items[*place].allocation != allocation) {
        lw_intervals *sets = lw_zeroed(2 * (size_t)lw_world.size * sizeof *sets);
        *place = now.uses.count;
        LW_APPEND(now.uses, (use){allocation, sets, sets + lw_world.size});
    }
    return &now.uses.items[*place];
}

static void add_sums(const lw_data *data, size_t place, use *own)
{
    lw_intervals *touched = lw_zeroed(2 * (size_t)lw_world.size * sizeof *touched);
    for (int rank = 0; rank < lw_world.size; rank++)
        lw_add_addresses(&touched[rank], data,
                         &footprints_at(data->run->history->layout, rank)[place].touched);
    LW_APPEND(now.sums, lw_share_sums(data, touched));
    const lw_intervals *kept = now.sums.items[now.sums.count - 1].kept;
    for (int rank = 0; rank < lw_world.size; rank++) {
        lw_unite(&own->needed[rank], &kept[rank]);
        lw_unite(&own->written[rank], &kept[rank]);
    }
}

/* A rank needs what it only may write too, since it will own that. */
static void add_span(const lw_data *data, size_t place, lw_span span)
{
    use *own = use_of(span.allocation);
    if (data->is_only_added_to && !now.why_whole) {
        add_sums(data, place, own);
        return;
    }
    bool needs_none = !data->rows && data->use & LW_OVERWRITTEN && !span.allocation->translations;
    lw_intervals all = lw_set_of(&span.range);
    for (int rank = 0; rank < lw_world.size; rank++) {
        const lw_footprint *part =
            now.why_whole || data->rows ? NULL : &footprints_at(data->run->history->layout, rank)[place];
        if (part && !needs_none)
            lw_add_addresses(&own->needed[rank], data, &part->touched);
        else if (!needs_none)
            lw_unite(&own->needed[rank], &all);
        if (part)
            lw_add_addresses(&own->written[rank], data, &part->written);
        else if (data->use & LW_WRITE)
            lw_unite(&own->written[rank], &all);
    }
}

static void find_uses(const lw_run *run)
{
    forget_uses();
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *data = run->arrays.items[k];
        for (size_t s = 0; lw_goes_to_device(data) && s < lw_span_count(data); s++)
            add_span(data, k, lw_span_of(data, s));
    }
}

/* Returns whether each byte has one writer. */
static bool unite_writes(const use *own, lw_intervals *all)
{
    size_t bytes = 0;
    for (int rank = 0; rank < lw_world.size; rank++) {
        lw_unite(all, &own->written[rank]);
        bytes += lw_bytes_in(&own->written[rank]);
    }
    return bytes == lw_bytes_in(all);
}

/* A rank clears the bytes that it is lent, so no other array of the run may lie there. */
static bool stands_apart(const lw_data *summed)
{
    const lw_run *run = summed->run;
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *other = run->arrays.items[k];
        for (size_t s = 0; other != summed && lw_goes_to_device(other) && s < lw_span_count(other); s++)
            if (lw_length(lw_overlap(lw_span_of(other, s).range, summed->range)))
                return false;
    }
    return (summed->base - summed->range.low) % summed->element.size == 0 &&
           lw_length(summed->range) % summed->element.size == 0;
}

static bool has_one_writer_each(void)
{
    for (size_t k = 0; k < now.sums.count; k++)
        if (!stands_apart(now.sums.items[k].data))
            return false;
    for (size_t k = 0; k < now.uses.count; k++) {
        LW_SET(all);
        if (!unite_writes(&now.uses.items[k], &all))
            return false;
    }
    return true;
}

/* A mirror whose address stands in a table on the device must never move, so it is made whole. */
static void give_windows(const lw_run *run)
{
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *data = run->arrays.items[k];
        for (size_t s = 0;
             data->table && lw_goes_to_device(data) && data->rows && s < data->rows->allocations.count; s++)
            lw_widen_window(data->rows->allocations.items[s], data->rows->allocations.items[s]->extent);
        if (data->allocation && lw_goes_to_device(data) && data->table)
            lw_widen_window(data->allocation, data->allocation->extent);
    }
    for (const use *each = now.uses.items; each < now.uses.items + now.uses.count; each++) {
        lw_interval needed = lw_hull_of(&each->needed[lw_world.rank]),
                    written = lw_hull_of(&each->written[lw_world.rank]);
        if (lw_length(needed) && lw_length(written))
            needed = (lw_interval){LW_MIN(needed.low, written.low), LW_MAX(needed.high, written.high)};
        lw_widen_window(each->allocation, lw_length(needed) ? needed : written);
    }
    for (const lw_sum_shares *each = now.sums.items; each < now.sums.items + now.sums.count; each++)
        lw_widen_window(each->data->allocation, lw_hull_of(&each->lent[lw_world.rank]));
}

static void trace_cuts(const lw_run *run)
{
    const int *parts = now.cuts.parts;
    if (now.why_whole)
        fprintf(stderr, "lw: whole %s %s\n", run->history->account->where, now.why_whole);
    else
        fprintf(stderr, "lw: shared %s %dx%dx%d\n", run->history->account->where, parts[2], parts[1],
                parts[0]);
}

static bool share_out(lw_run *run)
{
    if (now.number != run->number)
        lw_runs_whole(run, "its launcher does not share it out");
    if (!now.why_whole && run->reorders && lw_set.strict)
        now.why_whole = "LW_STRICT keeps its sums in order";
    for (size_t k = 0; !now.why_whole && k < now.results.count; k++)
        now.why_whole = lw_holds_nan(now.results.items[k].cell) ? "a result starts as a NaN" : NULL;
    if (!now.why_whole) {
        now.cuts = lw_choose_cuts(now.cuts.extents, now.cuts_evenly);
        lay_out(run);
        if (run->failure)
            return false;
        find_uses(run);
        now.why_whole =
            has_one_writer_each() ? NULL : "the ranks' parts of an array that it writes are not apart";
    }
    if (now.why_whole)
        find_uses(run);
    give_windows(run);
    if (lw_set.trace)
        trace_cuts(run);
    return true;
}

/* ---- The kernels ---- */

static bool needs_halos(const lw_run *run, const lw_footprint *footprints)
{
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *data = run->arrays.items[k];
        LW_SET(addresses);
        if (data->rows)
            return true;
        lw_add_addresses(&addresses, data, &footprints[k].touched);
        if (lw_is_awaited(data->allocation, &addresses))
            return true;
    }
    return false;
}

static void choose_boxes(const lw_run *run)
{
    lw_layout *layout = run->history->layout;
    lw_box own = lw_box_of(&now.cuts, lw_world.rank), interior;
    now.boxes[0] = own;
    now.box_count = !lw_is_empty_box(&own);
    for (int k = 0; k < MARGINS && now.box_count && lw_awaits_any() && !lw_set.check; k++) {
        lw_footprint *footprints = footprints_at(layout, lw_world.size + k);
        if (!lw_find_interior(&now.cuts, &own, 1L << k, &interior))
            return;
        if (!layout->has_interior[k])
            lw_find_footprints(run, &now.patterns, &now.cuts, &interior, footprints);
        layout->has_interior[k] = true;
        if (!needs_halos(run, footprints)) {
            now.boxes[0] = interior;
            now.box_count = 1 + lw_find_faces(own, &interior, now.boxes + 1);
            now.starts_with_interior = true;
            return;
        }
    }
}

static void before_kernels(lw_run *run)
{
    for (const use *each = now.uses.items; each < now.uses.items + now.uses.count; each++)
        lw_plan_exchange(each->allocation, each->needed);
    lw_start_exchange();
    if (now.why_whole) {
        lw_finish_exchange();
        return;
    }
    for (size_t k = 0; k < now.results.count; k++)
        lw_start_cell(now.results.items[k].cell, now.results.items[k].how);
    for (size_t k = 0; k < now.sums.count; k++)
        lw_start_sums(&now.sums.items[k]);
    choose_boxes(run);
}

bool lw_next_box(lw_run *run, lw_box *box)
{
    (void)run;
    if (now.next_box >= now.starts_with_interior)
        lw_finish_exchange();
    if (now.next_box == now.box_count)
        return false;
    *box = now.boxes[now.next_box++];
    return true;
}

static void note_whole_writes(const use *own)
{
    lw_note_writer(own->allocation, 0, &own->written[0]);
    for (int rank = 1; !now.may_differ && rank < lw_world.size; rank++)
        lw_unite(&own->allocation->share->ranks[rank].present, &own->written[0]);
}

static void after_kernels(lw_run *run)
{
    for (size_t k = 0; k < now.sums.count; k++)
        lw_finish_sums(&now.sums.items[k]);
    for (const use *each = now.uses.items; each < now.uses.items + now.uses.count; each++) {
        LW_SET(all);
        unite_writes(each, &all);
        lw_drop_copies(each->allocation, &all);
        if (now.why_whole)
            note_whole_writes(each);
        for (int rank = 0; !now.why_whole && rank < lw_world.size; rank++)
            lw_note_writer(each->allocation, rank, &each->written[rank]);
    }
    if (now.why_whole && now.may_differ)
        lw_broadcast(run->cell_bytes.items, run->cell_bytes.count, 0);
    for (size_t k = 0; !now.why_whole && k < now.results.count; k++)
        lw_combine_cell(now.results.items[k].cell, now.results.items[k].how);
}

static double total_of(double value)
{
    if (!now.why_whole)
        lw_combine_all(&value, 1, MPI_DOUBLE, MPI_SUM);
    return value;
}

void lw_hook_ranks(void)
{
    static const lw_rank_hooks hooks = {lw_leave_on_hosts, lw_gather,       lw_copy_shares,
                                        lw_fill_shares,    lw_forget_share, share_out,
                                        before_kernels,    after_kernels,   total_of};
    lw_ranks = &hooks;
}
