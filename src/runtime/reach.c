/* Finds the memory behind each array of a run. */
#include "marks.h"
#include "ranks.h"
#include "residency.h"
#include "run.h"

enum { WORD = sizeof(uintptr_t) };

static uintptr_t moved(uintptr_t base, long offset)
{
    uintptr_t sum = base + (uintptr_t)offset;
    if (offset < 0 ? sum > base : sum < base)
        return offset < 0 ? 0 : UINTPTR_MAX;
    return sum;
}

lw_interval lw_bounds_from(const lw_data *data, uintptr_t base)
{
    if (!data->has_bounds)
        return (lw_interval){0, UINTPTR_MAX};
    return (lw_interval){moved(base, data->low), moved(base, data->high)};
}

void lw_sample(lw_data *data, long offset)
{
    data->has_sample = true;
    data->sample = offset;
}

static bool starts_at(const lw_allocation *allocation, uintptr_t address)
{
    return allocation && allocation->extent.low == address;
}

/* A pointer that was moved backwards may stand in a neighbour, so mere containment proves nothing. */
static bool locate_before(const lw_data *data, uintptr_t base, lw_allocation **allocation)
{
    lw_interval bounds = lw_bounds_from(data, base);
    bool is_bounded = data->has_bounds && lw_length(bounds);
    *allocation = is_bounded ? lw_find(bounds.low) : NULL;
    if (*allocation && lw_encloses((*allocation)->extent, bounds))
        return true;

    uintptr_t second = base + LW_MAX(data->element.step, data->element.size);
    lw_allocation *here = lw_find(base), *next = lw_find(second);
    /* From further away, it may stand at a neighbour's start by chance. */
    if (data->has_sample) {
        *allocation = next;
        return is_bounded ? next && next == lw_find(bounds.low + lw_length(bounds) / 2) : data->has_bounds;
    }
    if (starts_at(here, base) != starts_at(next, second)) {
        *allocation = starts_at(here, base) ? here : next;
        return !is_bounded || lw_length(lw_overlap(bounds, (*allocation)->extent));
    }
    *allocation = here;
    if (data->has_bounds && !is_bounded)
        return true;
    return here && here == next && (!is_bounded || here == lw_find(bounds.low + lw_length(bounds) / 2));
}

bool lw_looks_back(const lw_data *data)
{
    return data->has_bounds && data->low < 0 && data->low < data->high && data->low / 2 + data->high / 2 <= 0;
}

bool lw_locate(const lw_data *data, uintptr_t base, lw_allocation **allocation)
{
    *allocation = base && data->has_sample ? lw_find(moved(base, data->sample)) : NULL;
    if (!base || *allocation)
        return true;
    if (data->use & LW_BEFORE)
        return locate_before(data, base, allocation);
    *allocation = lw_find(base);
    if (!*allocation)
        *allocation = lw_find(base - 1);
    /* The start of one variable may be the end of another. */
    return !(lw_looks_back(data) && starts_at(*allocation, base) && lw_find(base - 1));
}

/* Unregistered memory gets an allocation for this run. Arrays that overlap must share it. */
static bool borrow(lw_data *data, lw_interval range)
{
    lw_run *run = data->run;
    if (!lw_is_readable(range.low, lw_length(range)))
        return lw_fail(run, LW_POINTER, data->name);
    for (size_t k = 0; k < run->borrowed.count; k++) {
        lw_allocation *other = run->borrowed.items[k];
        if (!lw_length(lw_overlap(other->extent, range)))
            continue;
        if (data->allocation)
            return lw_fail(run, LW_POINTER, data->name);
        data->allocation = other;
    }
    if (data->allocation) {
        lw_interval *extent = &data->allocation->extent;
        *extent = (lw_interval){LW_MIN(extent->low, range.low), LW_MAX(extent->high, range.high)};
    } else {
        data->allocation = lw_zeroed(sizeof *data->allocation);
        data->allocation->extent = range;
        lw_adopt(data->allocation, LW_ESCAPED, false);
        LW_APPEND(run->borrowed, data->allocation);
    }
    data->class_number = LW_ESCAPED;
    data->range = range;
    return true;
}

void lw_return_borrowed(lw_run *run)
{
    while (run->borrowed.count) {
        lw_allocation *allocation = run->borrowed.items[--run->borrowed.count];
        lw_disown(allocation);
        lw_release(allocation);
    }
}

static bool is_accessed(const lw_data *data)
{
    return data->use & (LW_READ | LW_WRITE | LW_GUARD_ONLY);
}

static bool resolve_unregistered(lw_data *data)
{
    lw_interval bounds = lw_bounds_from(data, data->base);
    if (!is_accessed(data) || !lw_length(bounds))
        return true;
    if (data->use & LW_REACHED)
        return borrow(data, bounds);
    /* Null or junk, which the original could not use either. */
    if (!lw_is_readable(data->base, 1) && !lw_is_readable(data->base - 1, 1))
        return true;
    if (!lw_goes_to_device(data) && (data->has_bounds || data->use & LW_GUARD_ONLY)) {
        data->range = bounds;
        data->has_unknown_extent = !data->has_bounds;
        return true;
    }
    return lw_fail(data->run, LW_POINTER, data->name);
}

static bool resolve_one(lw_data *data)
{
    lw_interval bounds = lw_bounds_from(data, data->base);
    lw_allocation *allocation;
    if (data->use & LW_REACHED && is_accessed(data)) {
        allocation = lw_find(bounds.low);
        if (allocation ? !lw_encloses(allocation->extent, bounds) : lw_find(bounds.high - 1) != NULL)
            return lw_fail(data->run, LW_POINTER, data->name);
    } else if (!lw_locate(data, data->base, &allocation)) {
        return lw_fail(data->run, LW_POINTER, data->name);
    }
    if (!allocation)
        return resolve_unregistered(data);
    lw_interval range = is_accessed(data) ? lw_overlap(bounds, allocation->extent) : data->range;
    /* An offset that was negative only at run time has left the pointer in a neighbour. */
    if (is_accessed(data) && lw_length(bounds) && !lw_length(range) && lw_find(bounds.low))
        return lw_fail(data->run, LW_POINTER, data->name);
    /* Ranks must agree, and their heaps differ. */
    bool may_dangle = data->use & LW_UNDER_CONDITION && (lw_ranks || lw_may_have_been_freed(data->base));
    if ((lw_length(range) || !allocation->class) &&
        !lw_adopt(allocation, lw_length(range) ? data->class_number : LW_ESCAPED, may_dangle))
        return lw_fail(data->run, LW_POINTER, data->name);
    data->allocation = allocation;
    data->range = range;
    return true;
}

static bool resolve_single_slot(lw_data *data)
{
    const lw_data *table = data->table;
    uintptr_t slot = table->base + (uintptr_t)data->slot_offset;
    lw_interval word = {slot, slot + WORD};
    if (!lw_length(table->range) || !lw_encloses(table->range, word))
        return true;
    if (slot % WORD || (!table->allocation && !lw_is_readable(slot, WORD)))
        return lw_fail(data->run, LW_POINTER, data->name);
    data->slot = slot;
    data->base = table->allocation ? lw_pointer_at(table->allocation, slot) : *(const uintptr_t *)slot;
    return resolve_one(data);
}

static bool resolve_array(lw_data *data)
{
    if (!data->table)
        return resolve_one(data);
    if (!data->table->rows && !data->slot_stride)
        return resolve_single_slot(data);
    bool is_private = (data->use | data->table->use) & LW_SCRATCH;
    data->rows = is_private ? NULL : lw_rows_of(data);
    return data->rows || lw_fail(data->run, LW_POINTER, data->name);
}

/* A pointer that is only compared must be translated with the array that it points into, or just past. */
static void join_compared(lw_data *data)
{
    const lw_run *run = data->run;
    lw_allocation *ending = NULL;
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *other = run->arrays.items[k];
        if (!other->allocation || !lw_length(other->range))
            continue;
        if (other->allocation == data->allocation)
            return;
        if (data->base >= other->allocation->extent.low && data->base <= other->allocation->extent.high)
            ending = other->allocation;
    }
    if (ending)
        data->allocation = ending;
}

bool lw_resolve(lw_run *run)
{
    bool all = true;
    for (size_t k = 0; k < run->arrays.count; k++) {
        lw_data *data = run->arrays.items[k];
        if (!data->is_resolved)
            data->is_resolved = (!data->table || data->table->is_resolved) && resolve_array(data);
        lw_watch(lw_class_numbered(data->class_number));
        all = all && data->is_resolved;
    }
    for (size_t k = 0; all && k < run->arrays.count; k++)
        if (!is_accessed(run->arrays.items[k]) && !run->arrays.items[k]->rows)
            join_compared(run->arrays.items[k]);
    return all;
}
