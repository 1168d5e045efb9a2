/* Opens an engine, and records its instructions. What one loop cannot do is recorded as several tasks. */
#include "arrays/engine.h"

#include <stdlib.h>
#include <string.h>

/* Below this, a launch and the transfers cost more than the host's loop. */
static const double least_for_gpu = 16384;

/* The tasks of one instruction: copies of its inputs, the check of its index, and its stages. */
enum { MOST_PARTS = LW_BC_MAX_OPERANDS + LW_BC_MOST_STAGES };
enum { FEW_WAITING_BASES = 8, MOST_WAITING_BYTES = 256 << 20 };

/* ---- Engines ---- */

static bool choose_device(const char *name, const lw_bc_device **device)
{
    *device = !name || g_str_equal(name, "cuda") ? &lw_bc_cuda
              : g_str_equal(name, "emulated")    ? &lw_bc_emulation
                                                 : NULL;
    if (*device && !(*device)->open()) {
        *device = NULL;
        return !name;
    }
    return *device || g_str_equal(name, "cpu") ||
           lw_bc_fail("unknown-engine",
                      "there is no engine called `%s`; the engines are cpu, cuda and emulated", name);
}

lw_bc_engine *lw_bc_open(const char *name)
{
    const lw_bc_device *device = NULL;
    name = name ? name : g_getenv("LW_ENGINE");
    if (!choose_device(name && *name ? name : NULL, &device))
        return NULL;
    const char *least = g_getenv("LW_GPU_FROM");
    lw_arena *arena = lw_arena_new();
    lw_bc_engine *engine = LW_NEW(arena, lw_bc_engine);
    *engine = (lw_bc_engine){
        .arena = arena,
        .device = device,
        .least_for_device = least && *least         ? g_ascii_strtod(least, NULL)
                            : device == &lw_bc_cuda ? least_for_gpu
                                                    : 0,
        .pending = LW_NEW_ARRAY(arena, lw_bc_task, LW_BC_MOST_TASKS),
        .batch = LW_NEW(arena, lw_bc_batch),
        .key = lw_arena_adopt(arena, g_byte_array_new(), (GDestroyNotify)g_byte_array_unref),
        .recipes = lw_arena_adopt(arena, lw_bc_new_recipes(), (GDestroyNotify)g_hash_table_unref),
        .library = lw_bc_new_library(arena, device),
        .meeting_places = lw_arena_adopt(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref),
        .started = g_get_real_time(),
    };
    engine->batch->tasks = LW_NEW_ARRAY(arena, lw_bc_task, LW_BC_MOST_TASKS);
    lw_bc_open_pools(engine);
    return engine;
}

void lw_bc_close(lw_bc_engine *engine)
{
    if (!engine)
        return;
    if (engine->device)
        engine->device->wait();
    lw_bc_close_pools(engine);
    lw_bc_close_library(&engine->library);
    lw_arena_free(engine->arena);
}

const char *lw_bc_engine_name(const lw_bc_engine *engine)
{
    return engine->device ? engine->device->name : "cpu";
}

lw_bc_counters lw_bc_counters_of(const lw_bc_engine *engine)
{
    return engine->counters;
}

bool lw_bc_flush(lw_bc_engine *engine)
{
    return !engine->pending_count || lw_bc_run_pending(engine, engine->pending_count);
}

bool lw_bc_wait(lw_bc_engine *engine)
{
    return lw_bc_flush(engine) && (!engine->device || engine->device->wait());
}

/* ---- Tasks ---- */

void lw_bc_append(lw_bc_engine *engine, const lw_bc_task *task)
{
    memcpy(&engine->pending[engine->pending_count++], task,
           offsetof(lw_bc_task, slots) + (size_t)task->count * sizeof(lw_bc_slot));
    for (const lw_bc_slot *slot = task->slots; slot < task->slots + task->count; slot++)
        if (slot->base) {
            slot->base->pending++;
            slot->base->is_discarded = false;
        }
}

/* An element may be read by the iteration that writes it, and by no other. */
static bool clashes_with_output(const lw_bc_task *task, int slot)
{
    const lw_bc_slot *output = &task->slots[0], *input = &task->slots[slot];
    if (input->base != output->base)
        return false;
    if (!task->active || lw_bc_family_of(task->op) == LW_BC_SCAN)
        if (slot != lw_bc_indexed_slot(task->op) && !lw_bc_scatters(task->op) &&
            input->value.integer == output->value.integer &&
            memcmp(input->strides, output->strides, (size_t)task->rank * sizeof *input->strides) == 0)
            return false;
    lw_bc_array written, read;
    uint8_t axes[LW_BC_MAX_RANK];
    lw_bc_array_of(task, 0, &written, axes);
    lw_bc_array_of(task, slot, &read, axes);
    return lw_bc_may_overlap(&written, &read);
}

/* Records a copy of an input, and has the task read that. The caller frees the copy's base. */
static lw_bc_base *copy_input(lw_bc_engine *engine, lw_bc_task *task, int slot)
{
    lw_bc_slot *input = &task->slots[slot];
    lw_bc_array array;
    uint8_t axes[LW_BC_MAX_RANK];
    lw_bc_array_of(task, slot, &array, axes);
    int64_t count = lw_bc_count_elements(&array);
    lw_bc_base *base = lw_bc_new_base(engine, input->base->type, count);
    if (!base)
        return NULL;
    lw_bc_task copy = {LW_BC_COPY,
                       base->type,
                       0,
                       2,
                       .elements = (double)count,
                       .slots = {{.base = base}, {input->base, input->value, {0}}}};
    *input = (lw_bc_slot){.base = base};
    for (int k = 0; k < array.rank; k++) {
        if (array.shape[k] == 1)
            continue;
        count /= array.shape[k];
        copy.shape[copy.rank] = array.shape[k];
        copy.slots[1].strides[copy.rank] = array.strides[k];
        copy.slots[0].strides[copy.rank++] = input->strides[axes[k]] = count;
    }
    lw_bc_append(engine, &copy);
    return base;
}

static void check_index(lw_bc_engine *engine, const lw_bc_task *task)
{
    lw_bc_array index;
    uint8_t axes[LW_BC_MAX_RANK];
    lw_bc_array_of(task, 2, &index, axes);
    lw_bc_task check = {
        LW_BC_CHECK_INDEX,
        LW_BC_INT64,
        index.rank,
        3,
        (1U << index.rank) - 1,
        .elements = (double)lw_bc_count_elements(&index),
        .slots = {{.base = lw_bc_new_base(engine, LW_BC_BOOL, 1)}, task->slots[2], task->slots[3]}};
    for (int k = 0; k < index.rank; k++) {
        check.shape[k] = index.shape[k];
        check.slots[1].strides[k] = index.strides[k];
    }
    check.slots[0].base->is_check = true;
    lw_bc_append(engine, &check);
}

static bool overwrites_base(const lw_bc_task *task)
{
    lw_bc_array output;
    uint8_t axes[LW_BC_MAX_RANK];
    lw_bc_array_of(task, 0, &output, axes);
    return !lw_bc_scatters(task->op) && lw_bc_count_elements(&output) == task->slots[0].base->count;
}

/* A loop that brings fresh data from the host at each step would otherwise pile up a whole batch's. */
static bool is_full(const lw_bc_engine *engine)
{
    return engine->pending_count > LW_BC_MOST_TASKS - MOST_PARTS ||
           (engine->waiting_bases > FEW_WAITING_BASES && engine->waiting_bytes > MOST_WAITING_BYTES);
}

static bool record_task(lw_bc_engine *engine, lw_bc_task *task, bool is_checked)
{
    if (is_full(engine) && !lw_bc_run_pending(engine, lw_bc_best_cut(engine->pending, engine->pending_count)))
        return false;
    for (int slot = 1; slot < task->count; slot++)
        if (task->slots[slot].base && !lw_bc_check_values(task->slots[slot].base))
            return false;
    lw_bc_base *output = task->slots[0].base, *copies[LW_BC_MAX_OPERANDS] = {0};
    output->is_lost = output->is_lost && !overwrites_base(task);
    bool is_ready = true;
    for (int slot = 1; is_ready && slot < task->count; slot++)
        is_ready = !clashes_with_output(task, slot) || (copies[slot] = copy_input(engine, task, slot));
    if (is_ready && is_checked && lw_bc_indexed_slot(task->op) >= 0)
        check_index(engine, task);
    if (is_ready && !lw_bc_append_stages(engine, task))
        lw_bc_append(engine, task);
    for (int slot = 1; slot < task->count; slot++)
        lw_bc_free(engine, copies[slot]);
    return is_ready;
}

static bool record_ownership(lw_bc_engine *engine, lw_bc_op op, lw_bc_base *base)
{
    if (!lw_bc_check_base(engine, base))
        return false;
    if (op == LW_BC_SYNC)
        return engine->only_checks ||
               (lw_bc_flush(engine) && lw_bc_share(engine, base, LW_BC_HOST, LW_BC_READ));
    *(op == LW_BC_FREE ? &base->is_freed : &base->is_discarded) = true;
    lw_bc_settle(base);
    return true;
}

bool lw_bc_record(lw_bc_engine *engine, const lw_bc_instruction *instruction)
{
    lw_bc_op op = instruction->op;
    if (!lw_bc_op_name(op))
        return lw_bc_fail("unknown-operation", "%d is not one of the operations of lw_bc_op", (int)op);
    int count = lw_bc_operand_count(op);
    for (int slot = 0; slot < LW_BC_MAX_OPERANDS; slot++)
        if (!instruction->operands[slot] != (slot >= count))
            return lw_bc_fail("operand-count", "%s takes %d operand%s", lw_bc_op_name(op), count,
                              count > 1 ? "s, the output first" : "");
    if (lw_bc_family_of(op) == LW_BC_OWNERSHIP)
        return record_ownership(engine, op, instruction->operands[0]->base);
    lw_bc_task task;
    if (!lw_bc_make_task(engine, instruction, &task))
        return false;
    engine->counters.instructions += !engine->only_checks;
    return engine->only_checks || task.elements == 0 ||
           record_task(engine, &task, !(instruction->axes & LW_BC_UNCHECKED));
}

lw_bc_base *lw_bc_record_like(lw_bc_engine *engine, const lw_bc_instruction *pattern, lw_bc_base *dead,
                              lw_bc_base *first, int64_t first_offset, lw_bc_base *second,
                              int64_t second_offset, bool sets_real, double real)
{
    if (dead)
        lw_bc_free(engine, dead);
    lw_bc_instruction instruction = *pattern;
    lw_bc_operand operands[3] = {0};
    for (size_t slot = 0; slot < G_N_ELEMENTS(operands) && pattern->operands[slot]; slot++) {
        lw_bc_operand *operand = &operands[slot];
        *operand = *pattern->operands[slot];
        instruction.operands[slot] = operand;
        if (slot && operand->rank) {
            operand->base = slot == 1 ? first : second;
            operand->offset = slot == 1 ? first_offset : second_offset;
        } else if (slot && sets_real) {
            operand->real = real;
        }
    }
    int64_t count = 1;
    for (int axis = 0; axis < MIN(operands[0].rank, LW_BC_MAX_RANK); axis++)
        if (__builtin_mul_overflow(count, operands[0].shape[axis], &count))
            count = -1;
    lw_bc_base *made = operands[0].base = lw_bc_new_base(engine, operands[0].type, count);
    if (!made || lw_bc_record(engine, &instruction))
        return made;
    lw_bc_free(engine, made);
    return NULL;
}
