/* The last batch as a record, and that record as text. */
#include "advisors/wording.h"
#include "arrays/engine.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

/* ---- Its bytecode ---- */

typedef struct {
    int rank;
    int64_t offset, shape[LW_BC_MAX_AXES], strides[LW_BC_MAX_AXES];
} view;

typedef struct {
    lw_arena *arena;
    const lw_bc_engine *engine;
    const lw_bc_batch *batch;
    view *wholes; /* the shape in which each base is declared */
} teller;

static int base_at(const teller *t, int task, int slot)
{
    int array = t->batch->outline.tasks[task].uses[slot].array;
    return array == LW_BC_NONE ? LW_BC_NONE : t->batch->outline.arrays[array].base;
}

static view view_of(const lw_bc_task *task, int slot)
{
    view v = {.offset = task->slots[slot].value.integer};
    for (int axis = 0; axis < task->rank + (slot == lw_bc_indexed_slot(task->op)); axis++)
        if (slot > 0 || task->slots[0].strides[axis] || axis == task->rank) {
            v.shape[v.rank] = task->shape[axis];
            v.strides[v.rank++] = task->slots[slot].strides[axis];
        }
    return v;
}

static bool is_whole(const view *v, int64_t count)
{
    int64_t dense = 1;
    for (int axis = v->rank; axis-- > 0; dense *= v->shape[axis])
        if (v->strides[axis] != dense)
            return false;
    return dense == count;
}

static void find_wholes(teller *t)
{
    const lw_bc_batch *batch = t->batch;
    t->wholes = LW_NEW_ARRAY(t->arena, view, batch->base_count);
    for (size_t k = 0; k < batch->base_count; k++)
        t->wholes[k] = (view){1, 0, {batch->bases[k].count}, {1}};
    for (int i = batch->outline.task_count; i-- > 0;)
        for (int slot = 0; slot < batch->tasks[i].count; slot++) {
            view v = view_of(&batch->tasks[i], slot);
            if (base_at(t, i, slot) != LW_BC_NONE && is_whole(&v, batch->bases[base_at(t, i, slot)].count))
                t->wholes[base_at(t, i, slot)] = v;
        }
}

static void append_operand(const teller *t, GString *line, int number, int slot)
{
    const lw_bc_task *task = &t->batch->tasks[number];
    int base = base_at(t, number, slot);
    if (base == LW_BC_NONE) {
        lw_bc_append_number(line, &task->slots[slot].value, lw_bc_type_of_input(task->op, task->type, slot));
        return;
    }
    view v = view_of(task, slot);
    g_string_append_printf(line, "b%d", base);
    if (v.rank == t->wholes[base].rank && is_whole(&v, t->batch->bases[base].count) &&
        memcmp(v.shape, t->wholes[base].shape, sizeof v.shape) == 0)
        return;
    g_string_append_printf(line, "[%" PRId64 ";", v.offset);
    for (int axis = 0; axis < v.rank; axis++)
        g_string_append_printf(line, "%s %" PRId64 ":%" PRId64, axis ? "," : "", v.shape[axis],
                               v.strides[axis]);
    g_string_append_c(line, ']');
}

static json_t *instruction_of(const teller *t, int number)
{
    const lw_bc_task *task = &t->batch->tasks[number];
    g_autoptr(GString) line = g_string_new(lw_bc_task_name(task->op));
    g_string_append_printf(line, ".%s", lw_bc_type_name(task->type));
    for (int slot = 0; slot < task->count; slot++)
        append_operand(t, g_string_append(line, slot ? ", " : " "), number, slot);
    const char *before = " axis=";
    for (int axis = 0; axis < task->rank; axis++)
        if (task->active >> axis & 1U) {
            g_string_append_printf(line, "%s%d", before, axis);
            before = ",";
        }
    return json_string(line->str);
}

/* Whether no kernel has any of its arrays, and if one has, why. */
static const char *fate_of(const teller *t, int base)
{
    const lw_bc_batch *batch = t->batch;
    int users = 0;
    LW_EACH(step, t->engine->recipe->steps) {
        bool uses = false;
        LW_EACH(source, step->sources)
            uses |= source->kind == LW_BC_FROM_ARRAY && batch->outline.arrays[source->number].base == base;
        users += uses;
    }
    if (!users)
        return "in registers";
    if (batch->bases[base].is_check)
        return "tells the host whether an index was out of range";
    if (!batch->bases[base].is_written)
        return "read";
    return !batch->bases[base].is_dead ? "stored, since it is still in use"
           : users > 1                 ? "stored, to pass from one kernel to another"
                                       : "stored, since it outlasts an iteration";
}

static json_t *base_of(const teller *t, int number)
{
    const lw_bc_batch_base *base = &t->batch->bases[number];
    json_t *shape = json_array();
    for (int axis = 0; axis < t->wholes[number].rank; axis++)
        json_array_append_new(shape, json_integer(t->wholes[number].shape[axis]));
    return json_pack("{s:s, s:s, s:o, s:I, s:s}", "name", lw_format(t->arena, "b%d", number), "type",
                     lw_bc_type_name(base->type), "shape", shape, "bytes",
                     (json_int_t)base->count * (json_int_t)lw_bc_size_of(base->type), "fate",
                     fate_of(t, number));
}

/* ---- Its kernels ---- */

static json_t *kernel_of(const teller *t, size_t number)
{
    const lw_bc_step *step = &t->engine->recipe->steps.items[number];
    lw_bc_side side = step->kernel->layout == LW_BC_ON_HOST ? LW_BC_HOST : LW_BC_DEVICE;
    json_t *instructions = json_array(), *arrays = json_object();
    LW_EACH(task, step->tasks)
        json_array_append_new(instructions, json_integer(*task + 1));
    LW_EACH(source, step->sources)
        if (source->kind == LW_BC_FROM_ARRAY)
            json_object_set_new(arrays, source->name,
                                json_sprintf("b%d", t->batch->outline.arrays[source->number].base));
    json_t *apart = step->why_apart
                        ? json_pack("{s:i, s:s}", "kernel", (int)step->rival + 1, "why", step->why_apart)
                        : json_null();
    return json_pack("{s:s, s:s, s:o, s:o, s:o, s:s, s:f, s:s}", "name", step->kernel->name, "side",
                     side == LW_BC_HOST ? "host" : "device", "instructions", instructions, "arrays", arrays,
                     "apart_from", apart, "mapping", step->kernel->why, "seconds", step->seconds, "text",
                     step->kernel->text);
}

static json_t *record_of(lw_arena *arena, const lw_bc_engine *engine)
{
    teller t = {arena, engine, engine->batch, NULL};
    json_t *bases = json_array(), *instructions = json_array(), *kernels = json_array();
    if (engine->recipe) {
        find_wholes(&t);
        for (int k = 0; k < (int)t.batch->base_count; k++)
            json_array_append_new(bases, base_of(&t, k));
        for (int i = 0; i < t.batch->outline.task_count; i++)
            json_array_append_new(instructions, instruction_of(&t, i));
        for (size_t i = 0; i < engine->recipe->steps.count; i++)
            json_array_append_new(kernels, kernel_of(&t, i));
    }
    return json_pack("{s:s, s:I, s:b, s:o, s:o, s:o}", "engine", lw_bc_engine_name(engine), "batch",
                     (json_int_t)engine->counters.batches, "cached", engine->was_cached, "bases", bases,
                     "instructions", instructions, "kernels", kernels);
}

/* ---- As text ---- */

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static const char *counted(lw_arena *arena, size_t count, const char *noun)
{
    return lw_format(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

/* "1-4, 7", or without ranges "1, 2, 3, 4, 7". */
static const char *numbers_text(lw_arena *arena, const json_t *numbers, bool has_ranges)
{
    lw_strings parts = {0};
    for (size_t i = 0, end = 1; i < json_array_size(numbers); i = end++) {
        json_int_t first = json_integer_value(json_array_get(numbers, i));
        while (has_ranges &&
               json_integer_value(json_array_get(numbers, end)) == first + (json_int_t)(end - i))
            end++;
        LW_PUSH(
            arena, parts,
            lw_format(arena, end - i > 1 ? "%lld-%lld" : "%lld", first, first + (json_int_t)(end - i) - 1));
    }
    return lw_join(arena, &parts, ", ");
}

static void describe_kernel(lw_arena *arena, GString *out, const json_t *kernels, size_t number)
{
    json_t *kernel = json_array_get(kernels, number), *apart = json_object_get(kernel, "apart_from"),
           *base = NULL;
    const json_t *instructions = json_object_get(kernel, "instructions");
    g_string_append_printf(out, "\nKernel %zu: instruction%s %s, on the %s, %s\n  %s\n", number + 1,
                           json_array_size(instructions) > 1 ? "s" : "",
                           numbers_text(arena, instructions, true), text_at(kernel, "side"),
                           lw_seconds_text(arena, json_real_value(json_object_get(kernel, "seconds"))),
                           text_at(kernel, "mapping"));
    if (json_is_object(apart))
        g_string_append_printf(out, "  Not fused with kernel %lld: %s.\n",
                               json_integer_value(json_object_get(apart, "kernel")), text_at(apart, "why"));
    lw_strings arrays = {0};
    const char *name = NULL;
    json_object_foreach(json_object_get(kernel, "arrays"), name, base)
        LW_PUSH(arena, arrays, lw_format(arena, "%s is in %s", name, json_string_value(base)));
    if (arrays.count)
        g_string_append_printf(out, "  %s.\n", lw_join(arena, &arrays, ", "));
    for (size_t i = 0; i < number; i++)
        if (g_str_equal(text_at(json_array_get(kernels, i), "name"), text_at(kernel, "name"))) {
            g_string_append_printf(out, "  Its code is that of kernel %zu.\n", i + 1);
            return;
        }
    g_auto(GStrv) lines = g_strsplit(text_at(kernel, "text"), "\n", -1);
    for (char **line = lines; *line; line++)
        g_string_append_printf(out, "\n%s%s", **line ? "    " : "", *line);
    while (g_str_has_suffix(out->str, "\n\n"))
        g_string_truncate(out, out->len - 1);
}

static void describe(lw_arena *arena, GString *out, const json_t *record)
{
    const json_t *instructions = json_object_get(record, "instructions"),
                 *kernels = json_object_get(record, "kernels");
    json_t *each = NULL;
    size_t i = 0;
    if (!json_array_size(kernels)) {
        g_string_append(out, "No batch has run.\n");
        return;
    }
    g_string_append_printf(out, "Batch %lld on the %s engine: %s in %s, %s.\n\n",
                           json_integer_value(json_object_get(record, "batch")), text_at(record, "engine"),
                           counted(arena, json_array_size(instructions), "instruction"),
                           counted(arena, json_array_size(kernels), "kernel"),
                           json_is_true(json_object_get(record, "cached")) ? "from the cache"
                                                                           : "newly compiled");
    json_array_foreach(json_object_get(record, "bases"), i, each) g_string_append_printf(
        out, "      %-36s # %s\n",
        lw_format(arena, "base %s %s[%s]", text_at(each, "name"), text_at(each, "type"),
                  numbers_text(arena, json_object_get(each, "shape"), false)),
        text_at(each, "fate"));
    json_array_foreach(instructions, i, each)
        g_string_append_printf(out, "%4zu  %s\n", i + 1, json_string_value(each));
    for (i = 0; i < json_array_size(kernels); i++)
        describe_kernel(arena, out, kernels, i);
}

char *lw_bc_explain(lw_bc_engine *engine, lw_bc_format format)
{
    if (engine->device && !engine->device->wait())
        return NULL;
    g_autoptr(lw_arena) arena = lw_arena_new();
    json_auto_t *record = record_of(arena, engine);
    if (format == LW_BC_JSON)
        return json_dumps(record, JSON_INDENT(2));
    g_autoptr(GString) out = g_string_new(NULL);
    describe(arena, out, record);
    return strdup(out->str);
}
