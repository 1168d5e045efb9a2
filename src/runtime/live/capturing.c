/* Takes the snapshot of a launch; see snapshot.h. */
#include "held.h"

#include "channel.h"
#include "device.h"
#include "transfers.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A store that misses its array by less than the margin is found by the comparison. */
enum { WORD = sizeof(uintptr_t), MARGIN = 65536, PAGE = 4096 };

typedef struct {
    lw_interval range;
    const struct lw_chunk *chunk;
} piece;

typedef struct {
    lw_held *held;
    LW_LIST(lw_allocation *) allocations;
    LW_LIST(piece) pieces;
    LW_LIST(lw_region) regions;
    LW_LIST(lw_relocation) relocations;
    size_t image_size;
} capture;

/* ---- The memory that the launch uses ---- */

static void add_block(capture *c, const lw_block *block)
{
    if (block->address)
        LW_APPEND(c->pieces, (piece){{(uintptr_t)block->address, (uintptr_t)block->end}, block->chunk});
}

static int by_address(const void *a, const void *b)
{
    uintptr_t first = ((const piece *)a)->range.low, second = ((const piece *)b)->range.low;
    return (first > second) - (first < second);
}

/* Neighbours in one chunk become one piece, since there may be a million rows. */
static void join_pieces(capture *c)
{
    size_t kept = 0;
    if (c->pieces.count)
        qsort(c->pieces.items, c->pieces.count, sizeof(piece), by_address);
    for (size_t k = 0; k < c->pieces.count; k++) {
        piece next = c->pieces.items[k], *last = kept ? &c->pieces.items[kept - 1] : NULL;
        if (last && last->chunk == next.chunk && next.range.low <= last->range.high + MARGIN)
            last->range.high = LW_MAX(last->range.high, next.range.high);
        else
            c->pieces.items[kept++] = next;
    }
    c->pieces.count = kept;
}

static void find_pieces(capture *c, const lw_run *run)
{
    uint64_t visit = lw_fresh_number();
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *data = run->arrays.items[k];
        size_t count = data->rows ? lw_span_count(data) : data->allocation != NULL;
        for (size_t s = 0; lw_goes_to_device(data) && s < count; s++) {
            lw_allocation *allocation = lw_span_of(data, s).allocation;
            if (allocation->visit == visit || !allocation->mirror.address)
                continue;
            allocation->visit = visit;
            LW_APPEND(c->allocations, allocation);
            add_block(c, &allocation->mirror);
        }
    }
    add_block(c, &run->cell_block);
    for (size_t k = 0; k < run->works.count; k++)
        add_block(c, &run->works.items[k]->block);
    join_pieces(c);
}

static void lay_out_regions(capture *c)
{
    lw_intervals padded = {0};
    for (const piece *each = c->pieces.items; each < c->pieces.items + c->pieces.count; each++)
        lw_include(&padded, (lw_interval){each->range.low / PAGE * PAGE - MARGIN,
                                          LW_ROUND_UP(each->range.high, PAGE) + MARGIN});
    for (size_t k = 0; k < padded.count; k++) {
        LW_APPEND(c->regions, (lw_region){padded.items[k].low, lw_length(padded.items[k]), c->image_size});
        c->image_size += lw_length(padded.items[k]);
    }
    lw_release(padded.items);
}

static int region_at(const capture *c, uintptr_t device)
{
    for (size_t k = 0; k < c->regions.count; k++)
        if (device - c->regions.items[k].address < c->regions.items[k].size)
            return (int)k;
    return LW_NO_REGION;
}

static size_t offset_at(const capture *c, uintptr_t device)
{
    int number = region_at(c, device);
    if (number == LW_NO_REGION)
        lw_fatal("the launch uses device memory that its snapshot lacks");
    const lw_region *region = &c->regions.items[number];
    return region->offset + (device - region->address);
}

static size_t offset_of(const capture *c, const lw_allocation *allocation, uintptr_t host)
{
    return offset_at(c, (uintptr_t)lw_mirror_of(allocation, host));
}

static int region_of(const capture *c, const lw_allocation *allocation)
{
    return allocation ? region_at(c, (uintptr_t)allocation->mirror.address) : LW_NO_REGION;
}

/* ---- Its pointers ---- */

static void add_relocation(capture *c, const lw_allocation *table, uintptr_t slot, const lw_allocation *row)
{
    if (region_of(c, row) != LW_NO_REGION &&
        region_at(c, (uintptr_t)lw_mirror_of(table, slot)) != LW_NO_REGION)
        LW_APPEND(c->relocations, (lw_relocation){offset_of(c, table, slot), region_of(c, row)});
}

static void find_relocations(capture *c, const lw_data *data)
{
    if (!data->table || !lw_goes_to_device(data->table))
        return;
    if (!data->rows && data->slot)
        add_relocation(c, data->table->allocation, data->slot, data->allocation);
    for (size_t k = 0; data->rows && k < data->rows->rows.count; k++) {
        const lw_row *row = &data->rows->rows.items[k];
        add_relocation(c, row->table, row->slot, row->allocation);
    }
}

static void find_slots(const capture *c, const lw_allocation *table)
{
    for (uintptr_t slot = LW_ROUND_UP(table->translated.low, WORD);
         table->translations && slot + WORD <= table->translated.high; slot += WORD) {
        const lw_translation *translation = lw_translation_at(table, slot);
        size_t offset = offset_of(c, table, slot);
        if (translation->device &&
            memcmp(lw_image_before(c->held->snapshot) + offset, &translation->device, WORD) == 0)
            LW_APPEND(c->held->slots, (lw_slot){offset, translation->host});
    }
}

/* A base may stand far outside the memory that it serves. */
static int region_of_argument(const capture *c, const lw_run *run, uintptr_t value)
{
    for (size_t k = 0; k < run->works.count; k++) {
        const lw_work *work = run->works.items[k];
        if (work->is_slab && value == (uintptr_t)work->slab.base)
            return region_at(c, (uintptr_t)work->block.address);
    }
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *data = run->arrays.items[k];
        if (region_of(c, data->allocation) != LW_NO_REGION && value == (uintptr_t)lw_device_base(data))
            return region_of(c, data->allocation);
    }
    return region_at(c, value);
}

/* ---- Its arrays ---- */

static void add_view(const capture *c, const lw_allocation *allocation, lw_view view)
{
    if (!lw_length(view.range))
        return;
    view.offset = offset_of(c, allocation, view.range.low);
    view.around.low = offset_of(c, allocation, allocation->extent.low);
    view.around.high = view.around.low + lw_length(allocation->extent);
    LW_APPEND(c->held->views, view);
    if (lw_is_written_there(view.data))
        lw_include(&c->held->writable, (lw_interval){view.offset, view.offset + lw_length(view.range)});
}

static void add_rows(const capture *c, const lw_data *data)
{
    uint64_t visit = lw_fresh_number();
    for (size_t k = 0; k < data->rows->rows.count; k++) {
        lw_side_copy part = lw_checked_part_of_row(data, k, visit);
        add_view(c, data->rows->rows.items[k].allocation,
                 (lw_view){.data = data, .base = part.base, .row = part.row, .range = part.range});
    }
}

/* What lies there may be an earlier launch's results, which would hide that an attempt stores too little. */
static bool may_be_unset(const lw_held *held, const lw_view *view)
{
    if (view->data->rows || !(view->data->use & LW_OVERWRITTEN) || view->data->allocation->translations)
        return false;
    for (const lw_view *other = held->views.items; other < held->views.items + held->views.count; other++)
        if (other != view && lw_length(lw_overlap(other->range, view->range)))
            return false;
    return true;
}

static void add_label(lw_snapshot *snapshot, const lw_view *view)
{
    if (!lw_is_written_there(view->data) || snapshot->label_count == LW_MOST_LABELS)
        return;
    lw_label *label = &snapshot->labels[snapshot->label_count++];
    *label = (lw_label){.low = view->offset,
                        .high = view->offset + lw_length(view->range),
                        .origin = (long)(view->offset + view->base - view->range.low)};
    snprintf(label->name, sizeof label->name, "%s", view->data->name);
}

static void find_views(const capture *c, const lw_run *run)
{
    lw_held *held = c->held;
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *data = run->arrays.items[k];
        if (!lw_goes_to_device(data) || !lw_span_count(data))
            continue;
        if (data->rows)
            add_rows(c, data);
        else
            add_view(c, data->allocation, (lw_view){.data = data, .base = data->base, .range = data->range});
    }
    for (lw_view *view = held->views.items; view < held->views.items + held->views.count; view++) {
        add_label(held->snapshot, view);
        view->is_unset = may_be_unset(held, view);
        if (view->is_unset)
            memset(lw_image_before(held->snapshot) + view->offset, LW_UNSET, lw_length(view->range));
    }
}

static void allow_block(const capture *c, const lw_block *block)
{
    if (!block->address)
        return;
    size_t offset = offset_at(c, (uintptr_t)block->address);
    lw_include(&c->held->writable, (lw_interval){offset, offset + (size_t)(block->end - block->address)});
}

/* ---- The whole ---- */

static bool map_snapshot(const capture *c)
{
    lw_held *held = c->held;
    size_t tables = c->regions.count * sizeof(lw_region) + c->relocations.count * sizeof(lw_relocation);
    size_t start = LW_ROUND_UP(sizeof(lw_snapshot) + tables, PAGE), size = start + 2 * c->image_size;
    if (ftruncate(LW_SHARED_MEMORY, 0) != 0 || posix_fallocate(LW_SHARED_MEMORY, 0, (off_t)size) != 0)
        return false;
    lw_snapshot *snapshot = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, LW_SHARED_MEMORY, 0);
    if (snapshot == MAP_FAILED)
        return false;
    held->snapshot = snapshot;
    held->mapped_size = size;
    *snapshot = (lw_snapshot){.region_count = c->regions.count,
                              .relocation_count = c->relocations.count,
                              .image_start = start,
                              .image_size = c->image_size};
    for (size_t k = 0; k < c->regions.count; k++)
        lw_regions_of(snapshot)[k] = c->regions.items[k];
    for (size_t k = 0; k < c->relocations.count; k++)
        lw_relocations_of(snapshot)[k] = c->relocations.items[k];
    return true;
}

static void fill_snapshot(const capture *c, const lw_run *run, const lw_kernel_launch *launch)
{
    lw_snapshot *snapshot = c->held->snapshot;
    snapshot->launch = *launch;
    snprintf(snapshot->where, sizeof snapshot->where, "%s", launch->where);
    for (size_t k = 0; k < launch->size / WORD; k++) {
        uintptr_t value;
        memcpy(&value, launch->arguments + k * WORD, WORD);
        snapshot->argument_regions[k] = region_of_argument(c, run, value);
        for (size_t w = 0; w < run->works.count; w++)
            snapshot->is_for_checks[k] |= value == (uintptr_t)run->works.items[w]->partials.magnitude;
    }
    memset(lw_image_before(snapshot), LW_UNSET, c->image_size);
    for (const piece *each = c->pieces.items; each < c->pieces.items + c->pieces.count; each++)
        lw_device_download(lw_image_before(snapshot) + offset_at(c, each->range.low),
                           (const char *)each->range.low, lw_length(each->range));
    for (size_t k = 0; k < c->allocations.count; k++)
        find_slots(c, c->allocations.items[k]);
    find_views(c, run);
    allow_block(c, &run->cell_block);
    for (size_t k = 0; k < run->works.count; k++)
        allow_block(c, &run->works.items[k]->block);
    if (run->cell_block.address)
        c->held->cells_offset = offset_at(c, (uintptr_t)run->cell_block.address);
}

const char *lw_capture(lw_held *held, lw_run *run, const lw_kernel_launch *launch)
{
    capture c = {.held = held};
    *held = (lw_held){.run = run};
    find_pieces(&c, run);
    lay_out_regions(&c);
    for (size_t k = 0; k < run->arrays.count; k++)
        find_relocations(&c, run->arrays.items[k]);
    bool is_mapped = map_snapshot(&c);
    if (is_mapped)
        fill_snapshot(&c, run, launch);
    lw_release((void *)c.allocations.items);
    lw_release(c.pieces.items);
    lw_release(c.regions.items);
    lw_release(c.relocations.items);
    return is_mapped ? NULL
                     : "the host has no room for two copies of its arrays; give the program a smaller input";
}

void lw_let_go(lw_held *held)
{
    munmap(held->snapshot, held->mapped_size);
    lw_release(held->views.items);
    lw_release(held->slots.items);
    lw_release(held->writable.items);
    *held = (lw_held){0};
}
