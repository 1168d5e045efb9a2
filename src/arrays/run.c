/* Runs a batch: gives each kernel of its recipe this batch's numbers, and its arrays on the right side. */
#include "arrays/engine.h"

#include <string.h>

/* A batch that is small, and whose data are at hand, gains nothing from the device. */
static lw_bc_side side_for(const lw_bc_engine *engine, const lw_bc_batch *batch)
{
    if (!engine->device)
        return LW_BC_HOST;
    for (size_t i = 0; i < batch->outline.task_count; i++)
        if (batch->tasks[i].elements >= engine->least_for_device)
            return LW_BC_DEVICE;
    for (const lw_bc_batch_base *each = batch->bases; each < batch->bases + batch->base_count; each++)
        if (each->base->is_valid[LW_BC_DEVICE] &&
            (!each->base->is_valid[LW_BC_HOST] || (double)each->count >= engine->least_for_device))
            return LW_BC_DEVICE;
    return LW_BC_HOST;
}

static void *address_of(const lw_bc_batch *batch, const lw_bc_source *source, lw_bc_side side)
{
    const lw_bc_array *array = &batch->arrays[source->number];
    lw_bc_base *base = batch->bases[batch->outline.arrays[source->number].base].base;
    lw_bc_access access = !source->is_written                                            ? LW_BC_READ
                          : source->is_read || lw_bc_count_elements(array) < base->count ? LW_BC_UPDATE
                                                                                         : LW_BC_OVERWRITE;
    char *first = lw_bc_place(base, side, access);
    return first ? first + (size_t)array->offset * lw_bc_size_of(base->type) : NULL;
}

static bool find_value(const lw_bc_batch *batch, const lw_bc_source *source, lw_bc_side side,
                       lw_bc_base *cells, lw_bc_word *value)
{
    switch (source->kind) {
    case LW_BC_FROM_ARRAY:
        return (value->address = address_of(batch, source, side)) != NULL;
    case LW_BC_FROM_CELL: {
        char *bytes = lw_bc_place(cells, side, LW_BC_UPDATE);
        value->address = bytes ? bytes + source->number : NULL;
        return bytes != NULL;
    }
    case LW_BC_FROM_STRIDE:
        value->integer = batch->arrays[source->number].strides[source->part];
        break;
    case LW_BC_FROM_EXTENT:
        value->integer = batch->extents[source->number];
        break;
    case LW_BC_FROM_CONSTANT:
        *value = batch->tasks[source->number].slots[source->part].value;
        break;
    case LW_BC_FROM_START:
        *value = source->value;
        break;
    }
    return true;
}

static bool run_step(lw_bc_engine *engine, lw_bc_step *step, lw_bc_base *cells)
{
    const lw_bc_batch *batch = engine->batch;
    lw_bc_side side = step->kernel->layout == LW_BC_ON_HOST ? LW_BC_HOST : LW_BC_DEVICE;
    lw_bc_word *values = g_newa(lw_bc_word, step->sources.count);
    double work = 0;
    for (size_t i = 0; i < step->sources.count; i++)
        if (!find_value(batch, &step->sources.items[i], side, cells, &values[i]))
            return false;
    LW_EACH(task, step->tasks)
        work += batch->tasks[*task].elements;
    step->runs = work == step->work ? step->runs + 1 : 1;
    step->work = work;
    if (!lw_bc_launch(engine, step, values))
        return false;
    LW_EACH(each, step->last_uses)
        if (batch->bases[*each].is_dead && batch->bases[*each].base->is_freed)
            lw_bc_drop_memory(batch->bases[*each].base);
    return true;
}

static bool run_recipe(lw_bc_engine *engine, const lw_bc_recipe *recipe)
{
    lw_bc_base *cells = recipe->cell_bytes ? lw_bc_new_base(engine, LW_BC_UINT8, recipe->cell_bytes) : NULL;
    bool has_run = true;
    for (size_t i = 0; has_run && i < recipe->steps.count; i++)
        has_run = run_step(engine, &recipe->steps.items[i], cells);
    lw_bc_free(engine, cells);
    return has_run;
}

/* The tasks that are still pending may need what the batch was to write. */
static void lose_results(lw_bc_engine *engine)
{
    for (size_t i = 0; i < engine->batch->base_count; i++)
        engine->batch->bases[i].base->is_lost |= engine->batch->bases[i].is_written;
    for (size_t i = 0; i < engine->pending_count; i++)
        engine->pending[i].slots[0].base->is_lost = true;
}

static void drop_pending(lw_bc_engine *engine)
{
    for (lw_bc_task *task = engine->pending; task < engine->pending + engine->pending_count; task++)
        for (lw_bc_slot *slot = task->slots; slot < task->slots + task->count; slot++)
            if (slot->base) {
                slot->base->pending--;
                slot->base->is_freed |= slot->base->is_check;
                lw_bc_settle(slot->base);
            }
    engine->pending_count = 0;
}

/* Returns false if an index was out of range. */
static bool settle_bases(const lw_bc_batch *batch, bool has_run)
{
    bool is_fine = true;
    for (const lw_bc_batch_base *each = batch->bases; each < batch->bases + batch->base_count; each++) {
        if (each->is_check && has_run && is_fine) {
            const bool *is_out = lw_bc_place(each->base, LW_BC_HOST, LW_BC_READ);
            is_fine =
                is_out && (!*is_out || lw_bc_fail("index-out-of-range",
                                                  "an index of a gather or scatter lies outside its axis; "
                                                  "such an element was read as 0, or was not stored"));
        }
        each->base->is_freed |= each->base->is_check;
        lw_bc_settle(each->base);
    }
    return is_fine;
}

bool lw_bc_run_pending(lw_bc_engine *engine, size_t count)
{
    lw_bc_batch *batch = engine->batch;
    lw_bc_task *tasks = engine->pending;
    engine->pending = batch->tasks;
    engine->pending_count -= count;
    memcpy(engine->pending, tasks + count, engine->pending_count * sizeof *tasks);
    batch->tasks = tasks;

    lw_bc_outline_batch(batch, count);
    batch->outline.side = (uint16_t)side_for(engine, batch);
    engine->recipe = lw_bc_recipe_for(engine, &batch->outline);
    engine->counters.batches++;
    bool has_run = engine->recipe && run_recipe(engine, engine->recipe);
    if (!has_run)
        lose_results(engine);
    bool is_in_range = settle_bases(batch, has_run);
    if (!has_run)
        drop_pending(engine);
    return has_run && is_in_range;
}
