/* Long tasks whose one loop could keep only a few threads busy are recorded as several that can. */
#include "arrays/engine.h"

enum {
    /* One thread of a device takes less time for fewer elements than more launches would. */
    LONG_AXIS = 4096,
    BLOCKS = 4000,
    BLOCKS_FOR_THREADS = 32,
    SHORTEST_BLOCK = 64,
    LONG_REDUCTION = 1 << 14,
    FEW_RESULTS = 256,
};

/* Dense over the task's `axes`, the last one varying fastest. The caller frees its base. */
static lw_bc_slot new_array(lw_bc_engine *engine, lw_bc_type type, const lw_bc_task *task, unsigned axes)
{
    lw_bc_slot slot = {0};
    int64_t count = 1;
    for (int axis = task->rank; axis-- > 0;)
        if (axes >> axis & 1U) {
            slot.strides[axis] = count;
            count *= task->shape[axis];
        }
    slot.base = lw_bc_new_base(engine, type, count);
    return slot;
}

static void append(lw_bc_engine *engine, lw_bc_task task)
{
    task.elements = 1;
    for (int axis = 0; axis < task.rank; axis++)
        task.elements *= (double)task.shape[axis];
    if (task.elements > 0)
        lw_bc_append(engine, &task);
}

static int active_axis(const lw_bc_task *task)
{
    return __builtin_popcount(task->active) == 1 ? g_bit_nth_lsf(task->active, -1) : LW_BC_NONE;
}

/* A new first axis counts about `wanted` blocks of the active one. `rest` gets what is left over, which is
 * fewer elements than that, or than SHORTEST_BLOCK. */
static lw_bc_task in_blocks(const lw_bc_task *task, int64_t wanted, lw_bc_task *rest)
{
    int axis = active_axis(task);
    int64_t length = MAX(task->shape[axis] / wanted, SHORTEST_BLOCK), count = task->shape[axis] / length;
    lw_bc_task blocks = *rest = *task;
    for (int k = 0; k < task->rank; k++)
        blocks.shape[k + 1] = k == axis ? length : task->shape[k];
    blocks.shape[0] = count;
    blocks.rank++;
    blocks.active <<= 1;
    rest->shape[axis] -= count * length;
    for (int slot = 0; slot < task->count; slot++) {
        for (int k = 0; k < task->rank; k++)
            blocks.slots[slot].strides[k + 1] = task->slots[slot].strides[k];
        blocks.slots[slot].strides[0] = length * task->slots[slot].strides[axis];
        rest->slots[slot].value.integer += count * blocks.slots[slot].strides[0];
    }
    return blocks;
}

/* ---- A few results of a long axis: each block's, and then those of the blocks ---- */

/* An input that is still to be computed is better left in registers. */
static bool has_inputs_in_memory(const lw_bc_task *task)
{
    for (const lw_bc_slot *input = task->slots + 1; input < task->slots + task->count; input++)
        if (!input->base->memory[LW_BC_HOST] && !input->base->memory[LW_BC_DEVICE])
            return false;
    return true;
}

static bool reduce_in_blocks(lw_bc_engine *engine, const lw_bc_task *task, int axis)
{
    double results = task->elements / (double)task->shape[axis];
    if (lw_bc_finds_place(task->op) || task->shape[axis] < LONG_REDUCTION || results > FEW_RESULTS ||
        (task->rank <= 2 && results <= LW_BC_LONGEST_SHORT_AXIS) || task->rank >= LW_BC_MAX_RANK ||
        !has_inputs_in_memory(task))
        return false;
    lw_bc_task rest, blocks = in_blocks(task, BLOCKS, &rest), ending = *task;
    ending.op = task->op == LW_BC_MATMUL ? LW_BC_SUM : task->op;
    ending.type = task->op == LW_BC_ANY || task->op == LW_BC_ALL ? LW_BC_BOOL : task->type;
    ending.count = 2;
    ending.shape[axis] = blocks.shape[0] + (rest.shape[axis] > 0);

    blocks.shape[0]++;
    blocks.slots[0] = new_array(engine, ending.type, &blocks, ~blocks.active);
    blocks.shape[0]--;
    const lw_bc_slot *parts = &blocks.slots[0];
    parts->base->is_stage = true;
    ending.slots[1] = (lw_bc_slot){.base = parts->base};
    rest.slots[0] = (lw_bc_slot){parts->base, {.integer = blocks.shape[0] * parts->strides[0]}, {0}};
    for (int k = 0; k < task->rank; k++) {
        rest.slots[0].strides[k] = parts->strides[k + 1];
        ending.slots[1].strides[k] = parts->strides[k == axis ? 0 : k + 1];
    }
    append(engine, blocks);
    append(engine, rest);
    append(engine, ending);
    lw_bc_free(engine, parts->base);
    return true;
}

/* ---- A sum down columns, on the host: each block adds whole rows, and so reads memory in order ---- */

static lw_bc_task adding_rows(lw_bc_task sum, const lw_bc_slot *parts, lw_bc_type type)
{
    sum.op = sum.op == LW_BC_MATMUL ? LW_BC_ADD_PRODUCT : LW_BC_ADD;
    sum.type = type;
    sum.active = 0;
    for (int slot = sum.count++; slot > 1; slot--)
        sum.slots[slot] = sum.slots[slot - 1];
    sum.slots[0] = sum.slots[1] = *parts;
    return sum;
}

static bool goes_down_columns(const lw_bc_task *task, int axis)
{
    int row = task->op == LW_BC_MATMUL ? task->rank - 2 : !axis;
    bool suits = task->op == LW_BC_MATMUL ? task->rank >= 2 && task->rank <= LW_BC_MAX_RANK
                                          : task->op == LW_BC_SUM && task->rank == 2;
    for (int slot = 1; suits && slot < task->count; slot++)
        suits = task->type != LW_BC_FLOAT32 || task->slots[slot].base->type == LW_BC_FLOAT32;
    /* A product's left side is read for each column, so it is stored in any case. */
    const lw_bc_slot *columns = &task->slots[task->count - 1];
    return suits && columns->strides[row] == 1 && task->shape[row] > LW_BC_LONGEST_SHORT_AXIS &&
           task->shape[axis] >= 2 * (int64_t)SHORTEST_BLOCK && task->elements >= LONG_REDUCTION &&
           columns->base->memory[LW_BC_HOST];
}

/* A task with one row of results is cut into blocks, for the threads to share. */
static void sum_by_rows(lw_bc_engine *engine, const lw_bc_task *task, int axis)
{
    lw_bc_type type = task->type == LW_BC_FLOAT32 ? LW_BC_FLOAT64 : task->type;
    bool is_cut = task->rank == 2;
    lw_bc_task rest, blocks = is_cut ? in_blocks(task, BLOCKS_FOR_THREADS, &rest) : *task, ending = *task;
    lw_bc_slot parts = new_array(engine, type, &blocks, ~blocks.active);
    append(engine, (lw_bc_task){LW_BC_COPY, LW_BC_BOOL, 1, 2, .shape = {parts.base->count},
                                .slots = {{parts.base, .strides = {1}}}});
    append(engine, adding_rows(blocks, &parts, type));
    ending.op = LW_BC_SUM;
    ending.count = 2;
    ending.slots[1] = parts;
    if (is_cut) {
        ending.slots[1] = (lw_bc_slot){.base = parts.base};
        ending.slots[1].strides[!axis] = 1;
        append(engine, adding_rows(rest, &ending.slots[1], type));
        ending.shape[axis] = blocks.shape[0];
        ending.slots[1].strides[axis] = parts.strides[0];
    } else {
        ending.op = LW_BC_COPY;
        ending.active = 0;
        ending.rank--;
    }
    append(engine, ending);
    lw_bc_free(engine, parts.base);
}

/* ---- A long scan: each block's own, and then the totals of the blocks before it ---- */

/* A sum of floats would come out far from NumPy's, whose errors pile up, and a product of reals might
 * overflow where NumPy's does not. */
static bool scan_in_blocks(lw_bc_engine *engine, const lw_bc_task *task)
{
    lw_bc_type type = task->type;
    if (task->rank != 1 || type != task->slots[0].base->type || type == LW_BC_FLOAT32 ||
        (type == LW_BC_FLOAT64 && task->op == LW_BC_CUMPROD))
        return false;
    lw_bc_op combine = task->op == LW_BC_CUMSUM ? LW_BC_ADD : LW_BC_MULTIPLY;
    lw_bc_task rest, blocks = in_blocks(task, BLOCKS, &rest);
    lw_bc_slot later = blocks.slots[0], ends = {later.base, later.value, {later.strides[0]}};
    lw_bc_slot totals = new_array(engine, type, &blocks, 1),
               last = {totals.base, {.integer = blocks.shape[0] - 1}, {0}};
    ends.value.integer += (blocks.shape[1] - 1) * later.strides[1];
    later.value.integer += later.strides[0];
    append(engine, blocks);
    append(engine, rest);
    append(engine,
           (lw_bc_task){task->op, type, 1, 2, 1, .shape = {blocks.shape[0]}, .slots = {totals, ends}});
    append(engine, (lw_bc_task){combine, type, 2, 3, .shape = {blocks.shape[0] - 1, blocks.shape[1]},
                                .slots = {later, totals, later}});
    append(engine, (lw_bc_task){combine, type, 1, 3, .shape = {rest.shape[0]},
                                .slots = {rest.slots[0], last, rest.slots[0]}});
    lw_bc_free(engine, totals.base);
    return true;
}

/* ---- A long scatter: the last position that picks each element, and then a gather from there ---- */

static bool scatter_by_gather(lw_bc_engine *engine, const lw_bc_task *task, int axis)
{
    for (int k = 0; k < task->rank; k++)
        if (k != axis && task->slots[2].strides[k])
            return false;
    int64_t count = task->shape[axis], extent = task->shape[task->rank];
    lw_bc_type type = task->slots[0].base->type;
    lw_bc_slot winners = {lw_bc_new_base(engine, LW_BC_INT64, extent), .strides = {1}};
    lw_bc_slot positions = {lw_bc_new_base(engine, LW_BC_INT64, count), .strides = {1}};
    lw_bc_slot is_hit = {lw_bc_new_base(engine, LW_BC_BOOL, extent), .strides = {1}};
    lw_bc_slot index = {task->slots[2].base, task->slots[2].value, {task->slots[2].strides[axis]}},
               nowhere = {.value.integer = -1};
    append(engine,
           (lw_bc_task){LW_BC_COPY, LW_BC_INT64, 1, 2, .shape = {extent}, .slots = {winners, nowhere}});
    append(engine, (lw_bc_task){LW_BC_IOTA, LW_BC_INT64, 1, 1, .shape = {count}, .slots = {positions}});
    append(engine,
           (lw_bc_task){LW_BC_SCATTER_MAX, LW_BC_INT64, 1, 4, 1, .shape = {count, extent},
                        .slots = {{winners.base, .strides = {0, 1}}, positions, index, task->slots[3]}});
    append(engine, (lw_bc_task){LW_BC_GREATER, LW_BC_INT64, 1, 3, .shape = {extent},
                                .slots = {is_hit, winners, nowhere}});

    lw_bc_task pick = *task;
    pick.active = 0;
    pick.shape[axis] = extent;
    pick.shape[task->rank] = count;
    pick.slots[0] = new_array(engine, type, &pick, ~0U);
    pick.slots[1].strides[task->rank] = task->slots[1].strides[axis];
    pick.slots[1].strides[axis] = 0;
    pick.slots[2] = (lw_bc_slot){.base = winners.base};
    pick.slots[2].strides[axis] = 1;
    pick.slots[3].value.integer = count;
    pick.op = task->slots[1].base ? LW_BC_GATHER : LW_BC_COPY;
    pick.count = task->slots[1].base ? 4 : 2;
    append(engine, pick);

    lw_bc_task store = {LW_BC_WHERE, type, task->rank, 4,
                        .slots = {task->slots[0], pick.slots[2], pick.slots[0]}};
    for (int k = 0; k < task->rank; k++)
        store.shape[k] = pick.shape[k];
    store.slots[0].strides[axis] = task->slots[0].strides[task->rank];
    store.slots[1].base = is_hit.base;
    store.slots[3] = store.slots[0];
    append(engine, store);
    lw_bc_base *temporaries[] = {winners.base, positions.base, is_hit.base, pick.slots[0].base};
    for (size_t i = 0; i < G_N_ELEMENTS(temporaries); i++)
        lw_bc_free(engine, temporaries[i]);
    return true;
}

/* On the host, one thread is quicker than the further passes of a scan or a scatter. */
bool lw_bc_append_stages(lw_bc_engine *engine, const lw_bc_task *task)
{
    int axis = active_axis(task);
    if (axis == LW_BC_NONE || task->elements > 0x1p48)
        return false;
    if (!engine->device && goes_down_columns(task, axis)) {
        sum_by_rows(engine, task, axis);
        return true;
    }
    if (task->shape[axis] < LONG_AXIS)
        return false;
    lw_bc_family family = lw_bc_family_of(task->op);
    if (family == LW_BC_REDUCTION || family == LW_BC_PRODUCT)
        return reduce_in_blocks(engine, task, axis);
    if (!engine->device)
        return false;
    return family == LW_BC_SCAN ? scan_in_blocks(engine, task)
                                : task->op == LW_BC_SCATTER && task->shape[task->rank] > 1 &&
                                      scatter_by_gather(engine, task, axis);
}
