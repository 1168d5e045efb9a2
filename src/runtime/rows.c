#include "rows.h"

#include "residency.h"
#include "run.h"

#include <limits.h>
#include <string.h>

enum { WORD = sizeof(uintptr_t), KEPT_SETS = 128 };

static LW_LIST(lw_row_set *) sets;

static long table_low(const lw_data *data)
{
    return data->table->has_bounds ? data->table->low : LONG_MIN;
}

static long table_high(const lw_data *data)
{
    return data->table->has_bounds ? data->table->high : LONG_MAX;
}

bool lw_row_is_used(const lw_data *data, const lw_row *row)
{
    return row->offset >= table_low(data) && row->offset + WORD <= table_high(data);
}

/* ---- The walk ---- */

static bool add_row(lw_row_set *set, const lw_data *data, lw_row row)
{
    memcpy(&row.base, (void *)row.slot, WORD);
    if (!lw_locate(data, row.base, &row.allocation))
        return false;
    if (!row.allocation) {
        /* Every object of a tracked class is registered, so this is none of them. */
        bool is_junk = !row.base || (set->is_doubtful && data->class_number != LW_ESCAPED);
        return is_junk || !lw_is_readable(row.base, 1);
    }
    if (row.allocation->visit != set->number) {
        if (!lw_adopt(row.allocation, data->class_number, set->is_doubtful))
            return true;
        row.allocation->visit = set->number;
        row.allocation->is_in_rows = true;
        LW_APPEND(set->allocations, row.allocation);
    }
    LW_APPEND(set->rows, row);
    return true;
}

static bool walk_table(lw_row_set *set, const lw_data *data, lw_allocation *table, uintptr_t base)
{
    lw_interval range = lw_overlap(lw_bounds_from(data->table, base), table->extent);
    if (!lw_length(range))
        return true;
    uintptr_t slot = base + (uintptr_t)data->slot_offset, stride = (uintptr_t)data->slot_stride;
    if (stride && slot >= range.low)
        slot -= (slot - range.low) / stride * stride;
    else if (stride)
        slot += LW_ROUND_UP(range.low - slot, stride);
    for (; slot >= range.low && slot + WORD <= range.high; slot += stride) {
        lw_row row = {.table = table, .slot = slot, .offset = (long)(slot - base)};
        if (slot % WORD || !add_row(set, data, row))
            return false;
        if (!stride)
            break;
    }
    return true;
}

static bool walk(lw_row_set *set, const lw_data *data)
{
    const lw_data *table = data->table;
    if (!table->rows && !table->allocation)
        return !lw_length(table->range);
    for (size_t k = 0; k < lw_span_count(table); k++)
        lw_to_host(lw_span_of(table, k).allocation, lw_span_of(table, k).range);
    lw_settle();

    bool is_walked =
        table->rows || !lw_length(table->range) || walk_table(set, data, table->allocation, table->base);
    for (size_t k = 0; is_walked && table->rows && k < table->rows->rows.count; k++)
        is_walked =
            walk_table(set, data, table->rows->rows.items[k].allocation, table->rows->rows.items[k].base);

    set->can_be_kept = is_walked && data->class_number != LW_ESCAPED && table->class_number != LW_ESCAPED;
    for (size_t k = 0; set->can_be_kept && k < lw_span_count(table); k++) {
        lw_allocation *allocation = lw_span_of(table, k).allocation;
        allocation->is_in_rows = true;
        LW_APPEND(set->tables, (lw_walked_table){allocation, allocation->host_version});
    }
    return is_walked;
}

/* ---- The cache ---- */

static lw_row_key key_of(const lw_data *data)
{
    const lw_data *table = data->table;
    lw_row_key key = {
        .table = table->rows ? table->rows->number : table->base,
        .is_nested = table->rows != NULL,
        .slot_offset = data->slot_offset,
        .slot_stride = data->slot_stride,
        .class_number = data->class_number,
        .step = data->use & LW_BEFORE ? (long)LW_MAX(data->element.step, data->element.size) : 0,
    };
    if (data->has_bounds && (data->use & LW_BEFORE || lw_looks_back(data))) {
        key.low = data->low;
        key.high = data->high;
    }
    return key;
}

static bool is_fresh(const lw_row_set *set)
{
    if (!set->can_be_kept || set->epoch != lw_rows_epoch)
        return false;
    for (size_t k = 0; k < set->tables.count; k++)
        if (set->tables.items[k].allocation->host_version != set->tables.items[k].host_version)
            return false;
    return true;
}

/* The place of a set that this run does not use: an older walk of the same table, or the least recent. */
static size_t place_for(const lw_row_key *key, uint64_t run_number)
{
    size_t oldest = sets.count;
    for (size_t k = 0; k < sets.count; k++) {
        const lw_row_set *set = sets.items[k];
        if (set->last_run == run_number)
            continue;
        if (!set->can_be_kept || set->epoch != lw_rows_epoch || memcmp(&set->key, key, sizeof *key) == 0)
            return k;
        if (oldest == sets.count || set->last_run < sets.items[oldest]->last_run)
            oldest = k;
    }
    return sets.count < KEPT_SETS ? sets.count : oldest;
}

static lw_row_set *new_set(const lw_data *data, const lw_row_key *key)
{
    size_t place = place_for(key, data->run->number);
    if (place == sets.count)
        LW_APPEND(sets, lw_zeroed(sizeof(lw_row_set)));
    lw_row_set *set = sets.items[place];
    lw_release(set->rows.items);
    lw_release(set->allocations.items);
    lw_release(set->tables.items);

    const lw_row_set *above = data->table->rows;
    bool above_is_wider =
        above && (above->table_low != table_low(data->table) || above->table_high != table_high(data->table));
    *set = (lw_row_set){
        .number = lw_fresh_number(),
        .key = *key,
        .table_low = table_low(data),
        .table_high = table_high(data),
        .last_run = data->run->number,
        .is_doubtful = !(data->table->use & LW_REACHED) || above_is_wider || (above && above->is_doubtful),
    };
    return set;
}

lw_row_set *lw_rows_of(const lw_data *data)
{
    lw_row_key key = key_of(data);
    for (size_t k = 0; k < sets.count; k++) {
        lw_row_set *set = sets.items[k];
        if (memcmp(&set->key, &key, sizeof key) == 0 && set->table_low <= table_low(data) &&
            set->table_high >= table_high(data) && set->tables.count && is_fresh(set)) {
            set->last_run = data->run->number;
            return set;
        }
    }
    lw_row_set *set = new_set(data, &key);
    bool is_walked = walk(set, data);
    set->epoch = lw_rows_epoch;
    return is_walked ? set : NULL;
}
