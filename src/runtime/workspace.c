/* Device memory that lasts for one run. The cells and the partials' counters travel together. */
#include "device.h"
#include "hooks.h"
#include "ranks.h"
#include "run.h"
#include "transfers.h"

#include <string.h>

enum { WARP = 32 };

typedef struct {
    double magnitude;
    unsigned arrivals;
} counters;

/* Appends zeros, and returns where they start. */
static size_t reserve(lw_bytes *bytes, size_t size)
{
    size_t offset = bytes->count;
    bytes->count += LW_ROUND_UP(size, sizeof(double));
    if (bytes->count > bytes->capacity)
        bytes->items = lw_resized(bytes->items, bytes->capacity = 2 * bytes->count);
    memset(bytes->items + offset, 0, bytes->count - offset);
    return offset;
}

/* ---- Cells ---- */

static lw_cell *new_cell(lw_run *run, const char *name, void *host, lw_element element, bool is_final)
{
    lw_cell *cell = lw_new_record(run);
    size_t offset = reserve(is_final ? &run->finals : &run->cell_bytes, element.size);
    *cell = (lw_cell){run, name, host, element, is_final, offset};
    LW_APPEND(run->cells, cell);
    return cell;
}

lw_cell *lw_result_bytes(lw_run *run, const char *name, void *host, lw_element element)
{
    lw_cell *cell = new_cell(run, name, host, element, false);
    lw_peek_bytes(run, run->cell_bytes.items + cell->offset, host, element.size);
    return cell;
}

void lw_final_bytes(lw_run *run, const char *name, void *host, const void *value, lw_element element)
{
    lw_cell *cell = new_cell(run, name, host, element, true);
    memcpy(run->finals.items + cell->offset, value, element.size);
}

void *lw_device_cell(const lw_cell *cell)
{
    return cell->run->cell_block.address + cell->offset;
}

const char *lw_value_of(const lw_cell *cell)
{
    return (cell->is_final ? cell->run->finals.items : cell->run->cell_bytes.items) + cell->offset;
}

void lw_fetch_cells(lw_run *run)
{
    bool is_needed = lw_set.check && run->cell_bytes.count;
    for (size_t k = 0; k < run->cells.count; k++)
        is_needed = is_needed || !run->cells.items[k]->is_final;
    if (is_needed)
        lw_download(run->cell_bytes.items, run->cell_block.address, run->cell_bytes.count);
}

void lw_store_cells(lw_run *run)
{
    for (size_t k = 0; k < run->cells.count; k++) {
        const lw_cell *cell = run->cells.items[k];
        uintptr_t host = (uintptr_t)cell->host;
        lw_touch_range((lw_interval){host, host + cell->element.size}, LW_OVERWRITES);
        memcpy(cell->host, lw_value_of(cell), cell->element.size);
    }
}

/* ---- Slabs and partials ---- */

enum { SMALL_BLOCK = 64, MORE_IF_SMALL = 16 };

static lw_work *new_work(lw_run *run, lw_geometry *geometry, size_t size, bool is_slab)
{
    lw_work *work = lw_new_record(run);
    work->geometry = geometry;
    work->size = size;
    work->is_slab = is_slab;
    /* The usual number of such small blocks would leave most of the device idle. */
    bool is_small =
        !is_slab && geometry->has_teams && geometry->threads[0] * geometry->threads[1] <= SMALL_BLOCK;
    lw_limit_blocks(geometry, lw_device_blocks * (is_small ? MORE_IF_SMALL : 1));
    LW_APPEND(run->works, work);
    return work;
}

const lw_slab *lw_private(lw_data *data, lw_geometry *geometry)
{
    lw_work *work = new_work(data->run, geometry, 0, true);
    work->scratch = data;
    return &work->slab;
}

const lw_slab *lw_private_bytes(lw_run *run, long size, lw_geometry *geometry)
{
    return &new_work(run, geometry, (size_t)LW_MAX(size, 0), true)->slab;
}

const lw_partials *lw_partials_for(lw_run *run, size_t value_size, lw_geometry *geometry)
{
    lw_work *work = new_work(run, geometry, value_size, false);
    work->counters_offset = reserve(&run->cell_bytes, sizeof(counters));
    return &work->partials;
}

double lw_magnitude_of_terms(const lw_run *run)
{
    double most = 0;
    for (size_t k = 0; k < run->works.count; k++) {
        counters each = {0};
        if (!run->works.items[k]->is_slab)
            memcpy(&each, run->cell_bytes.items + run->works.items[k]->counters_offset, sizeof each);
        most = LW_MAX(most, each.magnitude);
    }
    return lw_ranks ? lw_ranks->total_of(most) : most;
}

static void fit_slab(lw_work *work, size_t budget)
{
    lw_geometry *geometry = work->geometry;
    size_t size = work->scratch ? lw_length(work->scratch->range) : work->size;
    work->slab.stride = LW_ROUND_UP(LW_MAX(LW_MIN(size, SIZE_MAX / 2), 1), 16);
    size_t owners = budget / work->slab.stride;
    if (owners < lw_owners_in_block(geometry) && lw_owners_in_block(geometry) > 1)
        *geometry =
            (lw_geometry){.blocks = {1, 1, 1}, .threads = {WARP, 1, 1}, .has_teams = geometry->has_teams};
    lw_limit_blocks(geometry, LW_MAX(owners / lw_owners_in_block(geometry), 1));
}

static bool give_slab(lw_work *work)
{
    const lw_data *scratch = work->scratch;
    size_t size, owners = lw_block_count(work->geometry) * lw_owners_in_block(work->geometry);
    if (__builtin_mul_overflow(owners, work->slab.stride, &size) || (scratch && scratch->rows) ||
        !lw_take_block(&work->block, size, scratch ? scratch->range.low % 16 : 0))
        return false;
    work->slab.base =
        (char *)((uintptr_t)work->block.address + (scratch ? scratch->base - scratch->range.low : 0));
    return true;
}

static bool give_partials(const lw_run *run, lw_work *work)
{
    if (!lw_take_block(&work->block, lw_block_count(work->geometry) * work->size, 0))
        return false;
    counters *own = (counters *)(run->cell_block.address + work->counters_offset);
    work->partials =
        (lw_partials){work->block.address, &own->arrivals, lw_set.check ? &own->magnitude : NULL};
    return true;
}

bool lw_give_workspace(lw_run *run, size_t slab_budget)
{
    if (!lw_give_backup(run) ||
        (run->cell_bytes.count && !lw_take_block(&run->cell_block, run->cell_bytes.count, 0)))
        return false;
    for (size_t k = 0; k < run->works.count; k++)
        if (run->works.items[k]->is_slab)
            fit_slab(run->works.items[k], slab_budget);
    for (size_t k = 0; k < run->works.count; k++) {
        lw_work *work = run->works.items[k];
        if (!(work->is_slab ? give_slab(work) : give_partials(run, work)))
            return false;
    }
    return true;
}

void lw_workspace_to_device(lw_run *run)
{
    if (run->cell_bytes.count)
        lw_upload(run->cell_block.address, run->cell_bytes.items, run->cell_bytes.count);
    lw_make_backup(run);
}

void lw_return_workspace(lw_run *run)
{
    while (run->loans.count > 0)
        lw_return_block(&run->loans.items[--run->loans.count]);
    for (size_t k = run->works.count; k-- > 0;)
        lw_return_block(&run->works.items[k]->block);
    lw_return_block(&run->cell_block);
    lw_return_block(&run->backup);
}
