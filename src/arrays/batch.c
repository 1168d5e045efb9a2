#include "arrays/engine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_ELEMENTS_TO_UNROLL = 64,
    MOST_HALVES = 16,
    BITS_IN_MAGNITUDE = 4,
    MOST_MAGNITUDE = 4,
    MOST_FOR_INTS = 500000000, /* see lw_are_short */
};

double lw_bc_typical_extent(uint8_t magnitude)
{
    return magnitude == MOST_MAGNITUDE ? 1 << 20 : 4 << BITS_IN_MAGNITUDE * magnitude;
}

static uint16_t number_extent(lw_bc_batch *batch, int64_t extent)
{
    lw_bc_outline *outline = &batch->outline;
    for (uint16_t k = outline->extent_count; k-- > 0;)
        if (batch->extents[k] == extent)
            return k;
    batch->extents[outline->extent_count] = extent;
    outline->magnitudes[outline->extent_count] =
        (uint8_t)MIN((g_bit_storage((gulong)extent) - 1) / BITS_IN_MAGNITUDE, MOST_MAGNITUDE);
    return outline->extent_count++;
}

/* A base's `place` counts only if it leads back to the base. */
static lw_bc_batch_base *number_base(lw_bc_batch *batch, lw_bc_base *base)
{
    if (base->place >= batch->base_count || batch->bases[base->place].base != base) {
        base->place = batch->base_count++;
        batch->bases[base->place] =
            (lw_bc_batch_base){base, base->type, base->count, base->is_check, .last_array = LW_BC_NONE};
    }
    return &batch->bases[base->place];
}

static int16_t number_array(lw_bc_batch *batch, const lw_bc_task *task, int slot, uint8_t *axes)
{
    lw_bc_batch_base *base = number_base(batch, task->slots[slot].base);
    uint16_t number = batch->outline.array_count;
    lw_bc_array *array = &batch->arrays[number];
    base->base->pending--;
    base->is_written |= slot == 0;
    lw_bc_array_of(task, slot, array, axes);
    for (int k = base->last_array; k != LW_BC_NONE; k = batch->earlier_arrays[k])
        if (lw_bc_same_array(array, &batch->arrays[k]))
            return (int16_t)k;
    batch->earlier_arrays[number] = base->last_array;
    batch->looped_axes[number] = 0;
    base->last_array = number;
    batch->outline.arrays[number] =
        (lw_bc_array_outline){(uint16_t)base->base->place, number, (uint8_t)base->type, (uint8_t)array->rank,
                              .is_dense = !array->rank || array->strides[array->rank - 1] == 1};
    return (int16_t)batch->outline.array_count++;
}

/* The axes that may get statements in place of a loop. The coordinates of points are then scalars, and nests
 * that differ only in such an axis can be fused. An extreme's place and a scatter must keep their order. */
static unsigned short_axes_of(const lw_bc_task *task)
{
    bool finds_place = lw_bc_finds_place(task->op);
    bool keeps_order = lw_bc_scatters(task->op) || (finds_place && __builtin_popcount(task->active) > 1);
    unsigned axes = 0;
    for (int axis = 0; task->elements >= LEAST_ELEMENTS_TO_UNROLL && axis < task->rank; axis++)
        axes |= (unsigned)(task->shape[axis] <= LW_BC_LONGEST_SHORT_AXIS) << axis;
    return keeps_order ? axes & ~task->active : axes;
}

/* It is the last of them along which no input was written by a loop. */
static void choose_short_axis(lw_bc_batch *batch, const lw_bc_task *task, lw_bc_task_outline *self)
{
    unsigned all = short_axes_of(task), axes = all;
    for (int slot = 1; axes && slot < task->count; slot++) {
        int array = self->uses[slot].array;
        for (int k = 0; array != LW_BC_NONE && k < batch->arrays[array].rank; k++)
            axes &= ~((batch->looped_axes[array] >> k & 1U) << self->uses[slot].axes[k]);
    }
    self->short_axis = (int8_t)g_bit_nth_msf(axes, -1);
    self->short_extent = axes ? (uint8_t)task->shape[self->short_axis] : 0;
    unsigned looped = axes ? all & ~(1U << self->short_axis) : all, own = 0;
    for (int k = 0; looped && k < batch->arrays[self->uses[0].array].rank; k++)
        own |= (looped >> self->uses[0].axes[k] & 1U) << k;
    batch->looped_axes[self->uses[0].array] = (uint8_t)own;
}

static void note_exponent(const lw_bc_task *task, lw_bc_task_outline *self)
{
    if (task->op != LW_BC_POWER || task->slots[2].base)
        return;
    lw_bc_operand exponent = lw_bc_constant_at(&task->slots[2].value, task->type);
    bool is_real = lw_bc_is_real(task->type);
    double halves = 2 * (is_real ? exponent.real : (double)exponent.integer);
    self->has_exponent =
        halves == rint(halves) && halves <= MOST_HALVES && halves >= (is_real ? -MOST_HALVES / 2 : 0);
    self->halves = (int8_t)(self->has_exponent ? halves : 0);
}

static void outline_task(lw_bc_batch *batch, const lw_bc_task *task, lw_bc_task_outline *self)
{
    *self = (lw_bc_task_outline){.op = (uint8_t)task->op,
                                 .type = (uint8_t)task->type,
                                 .rank = (uint8_t)task->rank,
                                 .count = (uint8_t)task->count,
                                 .active = (uint16_t)task->active};
    for (int axis = 0; axis < task->rank; axis++) {
        self->extents[axis] = number_extent(batch, task->shape[axis]);
        self->is_huge |= task->rank > 1 && task->shape[axis] > MOST_FOR_INTS;
    }
    for (int slot = 0; slot < task->count; slot++) {
        int16_t array = self->uses[slot].array =
            task->slots[slot].base ? number_array(batch, task, slot, self->uses[slot].axes) : LW_BC_NONE;
        self->is_huge |= array != LW_BC_NONE && batch->arrays[array].rank &&
                         llabs(batch->arrays[array].strides[0]) > MOST_FOR_INTS;
    }
    choose_short_axis(batch, task, self);
    note_exponent(task, self);
}

static void join_regions(lw_bc_batch *batch, const lw_bc_batch_base *base, uint16_t one, uint16_t other)
{
    for (int k = base->last_array; k != LW_BC_NONE; k = batch->earlier_arrays[k])
        if (batch->outline.arrays[k].region == MAX(one, other))
            batch->outline.arrays[k].region = MIN(one, other);
}

static void find_regions(lw_bc_batch *batch, const lw_bc_batch_base *base)
{
    lw_bc_array_outline *arrays = batch->outline.arrays;
    for (int a = base->last_array; a != LW_BC_NONE; a = batch->earlier_arrays[a])
        arrays[a].is_temporary = base->is_dead && !base->base->is_stage;
    for (int a = base->last_array; a != LW_BC_NONE; a = batch->earlier_arrays[a])
        for (int b = batch->earlier_arrays[a]; b != LW_BC_NONE; b = batch->earlier_arrays[b])
            if (arrays[a].region != arrays[b].region &&
                lw_bc_may_overlap(&batch->arrays[a], &batch->arrays[b])) {
                join_regions(batch, base, arrays[a].region, arrays[b].region);
                arrays[a].is_temporary = arrays[b].is_temporary = false;
            }
}

void lw_bc_outline_batch(lw_bc_batch *batch, size_t count)
{
    lw_bc_outline *outline = &batch->outline;
    outline->task_count = (uint16_t)count;
    outline->array_count = outline->extent_count = 0;
    batch->base_count = 0;
    number_extent(batch, 1);
    for (size_t i = 0; i < count; i++)
        outline_task(batch, &batch->tasks[i], &outline->tasks[i]);
    for (lw_bc_batch_base *each = batch->bases; each < batch->bases + batch->base_count; each++) {
        each->is_dead = (each->base->is_freed || each->base->is_discarded) && !each->base->pending;
        if (each->is_written)
            find_regions(batch, each);
    }
}

void lw_bc_write_key(const lw_bc_outline *outline, GByteArray *key)
{
    g_byte_array_set_size(key, 0);
    g_byte_array_append(key, (const guint8 *)outline,
                        offsetof(lw_bc_outline, tasks) + outline->task_count * sizeof *outline->tasks);
    g_byte_array_append(key, (const guint8 *)outline->arrays, outline->array_count * sizeof *outline->arrays);
    g_byte_array_append(key, outline->magnitudes, outline->extent_count);
}

/* Going by the bytes that are alive puts the cuts of a time loop at one place in its step, where its
 * temporaries have died. Batches then repeat, and are compiled once. */
size_t lw_bc_best_cut(const lw_bc_task *tasks, size_t count)
{
    for (const lw_bc_task *task = tasks; task < tasks + count; task++)
        for (const lw_bc_slot *slot = task->slots; slot < task->slots + task->count; slot++)
            if (slot->base)
                slot->base->place = 0;
    double alive = 0, least = HUGE_VAL;
    size_t best = count;
    for (size_t i = 0; i < count; i++) {
        for (const lw_bc_slot *slot = tasks[i].slots; slot < tasks[i].slots + tasks[i].count; slot++) {
            lw_bc_base *base = slot->base;
            if (base && !base->place++ && !base->memory[LW_BC_HOST] && !base->memory[LW_BC_DEVICE])
                alive += (double)base->bytes;
            if (base && base->place == base->pending && (base->is_freed || base->is_discarded))
                alive -= (double)base->bytes;
        }
        if (i >= count / 4 && alive <= least) {
            least = alive;
            best = i + 1;
        }
    }
    return best;
}
