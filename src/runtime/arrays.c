/* Moves a run's arrays to the side that will run the loop, and notes what that side has written. */
#include "residency.h"
#include "run.h"
#include "transfers.h"

size_t lw_span_count(const lw_data *data)
{
    if (data->rows)
        return data->use & (LW_READ | LW_WRITE | LW_GUARD_ONLY) ? data->rows->allocations.count : 0;
    return data->allocation && lw_length(data->range);
}

lw_span lw_span_of(const lw_data *data, size_t index)
{
    if (!data->rows)
        return (lw_span){data->allocation, data->range};
    lw_allocation *allocation = data->rows->allocations.items[index];
    return (lw_span){allocation, allocation->extent};
}

bool lw_goes_to_device(const lw_data *data)
{
    return !(data->use & (LW_SCRATCH | LW_GUARD_ONLY));
}

bool lw_is_written_there(const lw_data *data)
{
    return data->use & LW_WRITE && lw_goes_to_device(data);
}

static uint64_t losses_of(const lw_data *data)
{
    return lw_class_numbered(data->class_number)->losses + 1;
}

static void queue_downloads(const lw_data *data)
{
    for (size_t k = 0; k < lw_span_count(data); k++)
        lw_to_host(lw_span_of(data, k).allocation, lw_span_of(data, k).range);
}

static void note_host_changes(const lw_data *data)
{
    for (size_t k = 0; k < lw_span_count(data); k++)
        lw_host_changes(lw_span_of(data, k).allocation, lw_span_of(data, k).range);
}

/* ---- For the original loop ---- */

bool lw_may_be_resident(const lw_run *run)
{
    const lw_history *history = run->history;
    for (size_t k = 0; lw_is_watching && k < history->uses.count; k++) {
        const lw_class *class = lw_class_numbered(history->uses.items[k].class_number);
        if (class->may_be_dirty || (history->uses.items[k].is_written && class->is_watched))
            return true;
    }
    return false;
}

void lw_arrays_to_host(lw_run *run)
{
    if (!run->is_checking && !run->alarm && !lw_may_be_resident(run))
        return;
    if (!run->bases_are_unknown)
        lw_resolve(run);
    /* The trips and the bounds were worked out on the assumption that the guards hold. */
    bool may_stray = run->fails_condition || run->failure == LW_GUARD;
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *data = run->arrays.items[k];
        if (data->is_resolved)
            queue_downloads(data);
        if ((!data->is_resolved || may_stray) && data->class_number != LW_ESCAPED)
            lw_class_to_host(lw_class_numbered(data->class_number), data->use & LW_WRITE);
    }
    lw_settle();
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *data = run->arrays.items[k];
        if (data->is_resolved && (data->use & LW_WRITE || data->class_number == LW_ESCAPED))
            note_host_changes(data);
    }
}

/* ---- For the kernels ---- */

static bool give_mirrors(lw_data *data)
{
    lw_row_set *set = data->rows;
    if (!set)
        return !data->allocation || lw_give_mirror(data->allocation);
    for (size_t k = 0; set->mirrored != lw_mirror_epoch + 1 && k < set->allocations.count; k++)
        if (!lw_give_mirror(set->allocations.items[k]))
            return false;
    set->mirrored = lw_mirror_epoch + 1;
    return true;
}

bool lw_give_mirrors(lw_run *run)
{
    for (size_t k = 0; k < run->arrays.count; k++)
        if (lw_goes_to_device(run->arrays.items[k]) && !give_mirrors(run->arrays.items[k]))
            return false;
    return true;
}

static void translate_slots(lw_data *data)
{
    lw_row_set *set = data->rows;
    if (!data->table || !lw_goes_to_device(data->table))
        return;
    if (!set && data->slot && data->allocation)
        lw_translate(data->table->allocation, data->slot,
                     (lw_translation){data->base, (uintptr_t)lw_device_base(data)});
    if (!set || set->translated == lw_mirror_epoch + 1)
        return;
    for (const lw_row *row = set->rows.items; row < set->rows.items + set->rows.count; row++)
        lw_translate(row->table, row->slot,
                     (lw_translation){row->base, (uintptr_t)lw_mirror_of(row->allocation, row->base)});
    set->translated = lw_mirror_epoch + 1;
}

static bool is_still_dirty(const lw_data *data)
{
    return data->rows && data->rows->dirtied == losses_of(data);
}

static void queue_uploads(const lw_data *data)
{
    if (data->rows && data->rows->uploaded == losses_of(data) &&
        !(data->use & LW_WRITE && !is_still_dirty(data)))
        return;
    if (!data->rows && data->use & LW_OVERWRITTEN && data->allocation && !data->allocation->translations)
        return;
    for (size_t k = 0; k < lw_span_count(data); k++)
        lw_to_device(lw_span_of(data, k).allocation, lw_span_of(data, k).range);
    if (data->rows && lw_span_count(data))
        data->rows->uploaded = losses_of(data);
}

void lw_arrays_to_device(lw_run *run)
{
    lw_data **first = run->arrays.items, **end = first + run->arrays.count;
    for (lw_data **data = first; data < end; data++)
        if (lw_goes_to_device(*data))
            translate_slots(*data);

    /* LW_CHECK's original loop starts from what the kernels start from. */
    for (lw_data **data = first; lw_set.check && data < end; data++)
        queue_downloads(*data);
    lw_settle();

    for (lw_data **data = first; data < end; data++)
        for (size_t k = 0; lw_is_written_there(*data) && !is_still_dirty(*data) && k < lw_span_count(*data);
             k++)
            lw_before_device_changes(lw_span_of(*data, k).allocation);
    for (lw_data **data = first; data < end; data++)
        if (lw_goes_to_device(*data))
            queue_uploads(*data);
    lw_settle();
}

void lw_arrays_after_kernels(lw_run *run)
{
    lw_data **first = run->arrays.items, **end = first + run->arrays.count;
    for (lw_data **data = first; data < end; data++) {
        if (!lw_is_written_there(*data) || is_still_dirty(*data))
            continue;
        for (size_t k = 0; k < lw_span_count(*data); k++)
            lw_device_changes(lw_span_of(*data, k).allocation, lw_span_of(*data, k).range);
        if ((*data)->rows)
            (*data)->rows->dirtied = losses_of(*data);
    }
    for (lw_data **data = first; data < end; data++)
        if ((*data)->class_number == LW_ESCAPED)
            queue_downloads(*data);
    lw_settle();
    for (lw_data **data = first; data < end; data++)
        if ((*data)->class_number == LW_ESCAPED)
            note_host_changes(*data);
}
