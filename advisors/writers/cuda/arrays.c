/* The part of a launcher that tells the runtime which memory a loop uses, and what must be true of it. */
#include "advisors/writers/cuda/kernel.h"

#include <inttypes.h>
#include <string.h>

static const char *quoted(const lw_cu_launcher *launcher, const char *text)
{
    return lw_cu_quote(launcher->printer->arena, text, strlen(text));
}

static const lw_type *element_of(const lw_array *array)
{
    const lw_type *type = array->type->target;
    while (type->kind == LW_TYPE_ARRAY)
        type = type->target;
    return type;
}

static bool has_sized_elements(const lw_array *array)
{
    const lw_type *element = element_of(array);
    return element->size > 0 && element->kind != LW_TYPE_VOID && element->kind != LW_TYPE_FUNCTION;
}

static const char *class_of(const lw_cu_launcher *launcher, const lw_array *array)
{
    int number = launcher->residency ? lw_class_of_array(launcher->residency, array) : LW_ESCAPED_CLASS;
    return number < 0 ? "LW_ESCAPED" : lw_format(launcher->printer->arena, "%d", number);
}

/* A cell that the kernel reduces into is read and written, though that is not among the accesses. */
static bool holds_cell(const lw_cu_kernel *kernel, const lw_array *array)
{
    LW_EACH(scalar, kernel->loop->scalars)
        if (!(*scalar)->var &&
            lw_objects_may_overlap(lw_objects_at(kernel->printer->source->plan->whole, (*scalar)->place),
                                   array->objects))
            return true;
    return false;
}

static const char *use_of(const lw_cu_launcher *launcher, const lw_cu_kernel *kernel, const lw_array *array,
                          bool on_device)
{
    lw_arena *arena = launcher->printer->arena;
    lw_strings flags = {0};
    if (array->is_read || (kernel && array->is_written && holds_cell(kernel, array)))
        LW_PUSH(arena, flags, "LW_READ");
    if (array->is_written)
        LW_PUSH(arena, flags, "LW_WRITE");
    if (array->may_point_before)
        LW_PUSH(arena, flags, "LW_BEFORE");
    if (array->may_be_unused)
        LW_PUSH(arena, flags, "LW_UNDER_CONDITION");
    if (kernel && lw_cu_is_private(kernel, array) && !array->live_out)
        LW_PUSH(arena, flags, "LW_SCRATCH");
    else if (!on_device)
        LW_PUSH(arena, flags, "LW_GUARD_ONLY");
    return flags.count ? lw_join(arena, &flags, " | ") : "0";
}

static void write_bounds(lw_cu_launcher *launcher, const lw_array *array, const char *data)
{
    lw_cu_printer *printer = launcher->printer;
    int64_t size = array->is_storage && !array->table ? array->root->type->size : -1;
    bool is_small = size > 0 && size <= 4096;
    if (size > 0 && (!array->low || (is_small && !array->bounds_are_reached && !launcher->guards.count))) {
        lw_cu_line(printer, "lw_bounds(%s, 0, %" PRId64 ", LW_REACHED);", data, size);
        return;
    }
    LW_EACH(extent, launcher->region->extents)
        if (!array->low && array->base && lw_same_expr(extent->array->base, array->base))
            lw_cu_line(
                printer, "%slw_bounds(%s, 0, %s, LW_REACHED);",
                lw_cu_mark(printer, LW_SETTING_ASSUMED_GUARD, "The user has vouched that %s.", extent->text),
                data, lw_cu_converted(printer, extent->bytes, &lw_type_long));
    if (!array->low)
        return;
    const char *low = lw_cu_converted(printer, array->low, &lw_type_long);
    const char *how = !array->bounds_are_reached ? "0"
                      : array->is_overwritten    ? "LW_REACHED | LW_OVERWRITTEN"
                                                 : "LW_REACHED";
    lw_cu_line(printer, "lw_bounds(%s, %s, %s, %s);", data, low,
               lw_cu_converted(printer, array->high, &lw_type_long), how);
}

/* Lists the numbers in a struct. False if it has parts that cannot be listed. */
static bool list_fields(lw_cu_source *source, const lw_type *type, const char *whole, const char *path,
                        lw_strings *out)
{
    if (type->record->is_union)
        return false;
    LW_EACH(field, type->record->fields) {
        const char *name = lw_format(source->arena, "%s%s", path, lw_cu_legal_name(source, field->name));
        const lw_type *part = field->type;
        while (part->kind == LW_TYPE_ARRAY && part->length > 0)
            part = part->target;
        if (field->bit_width || !*field->name)
            return false;
        if ((lw_is_scalar(part) && part->size <= 8) || (part->kind == LW_TYPE_COMPLEX && part->size <= 16))
            LW_PUSH(source->arena, *out, lw_format(source->arena, "LW_FIELD(%s, %s)", whole, name));
        else if (field->type->kind != LW_TYPE_RECORD ||
                 !list_fields(source, part, whole, lw_format(source->arena, "%s.", name), out))
            return false;
    }
    return true;
}

static void write_fields(lw_cu_launcher *launcher, const lw_array *array, const char *data)
{
    lw_cu_printer *printer = launcher->printer;
    const lw_type *element = element_of(array);
    lw_strings fields = {0};
    if (!array->is_written || element->kind != LW_TYPE_RECORD || !has_sized_elements(array) ||
        !list_fields(printer->source, element, lw_cu_type(printer->source, element), "", &fields))
        return;
    const char *name =
        lw_cu_outer_name(printer, lw_format(printer->arena, "%s_fields", element->record->name));
    lw_cu_line(printer, "static const lw_field %s[] = {%s};", name, lw_join(printer->arena, &fields, ", "));
    lw_cu_line(printer, "lw_fields(%s, %s, %zu);", data, name, fields.count);
}

/* Whether the kernel loads pointers from the array itself, which must then be device addresses. */
static bool is_followed(const lw_cu_kernel *kernel, const lw_array *table)
{
    LW_EACH(access, kernel->loop->accesses)
        if (access->array == table && lw_holds_pointers(access->place->type) &&
            !g_hash_table_contains(kernel->host_loads, access->place))
            return true;
    return false;
}

static const char *mark_of(const lw_cu_launcher *launcher, const lw_array *array, bool on_device)
{
    const lw_cu_printer *printer = launcher->printer;
    if (!on_device)
        return lw_cu_mark(
            printer, LW_CAUSE_FALL_BACK,
            "No kernel gets %s itself, but a guard or the original loop may need it on the host.",
            array->name);
    if (array->role == LW_ARRAY_SCRATCH)
        return lw_cu_mark(printer, LW_CAUSE_PRIVATE_COPY,
                          "%s is work space, and this tells the runtime how large a copy of it is.",
                          array->name);
    return lw_cu_mark(printer, LW_CAUSE_TRANSFER,
                      "The loop %s %s, and this tells the runtime which bytes, so that only those move.",
                      array->is_overwritten ? "fills"
                      : array->is_written   ? "writes"
                      : array->is_read      ? "reads"
                                            : "compares",
                      array->name);
}

static const char *describe_rows(lw_cu_launcher *launcher, const lw_cu_kernel *kernel, const lw_array *array,
                                 const char *table, bool on_device);

static const char *finish(lw_cu_launcher *launcher, const lw_cu_kernel *kernel, const lw_array *array,
                          const char *data, bool on_device)
{
    write_bounds(launcher, array, data);
    if (array->sample)
        lw_cu_line(launcher->printer, "lw_sample(%s, %s);", data,
                   lw_cu_converted(launcher->printer, array->sample, &lw_type_long));
    if (on_device)
        write_fields(launcher, array, data);
    g_hash_table_insert(launcher->data, (void *)array, (char *)data);
    if (!kernel)
        return data;
    bool follows = on_device && is_followed(kernel, array);
    LW_EACH(row, kernel->loop->arrays)
        if ((*row)->table == array && (follows || !(*row)->base))
            describe_rows(launcher, kernel, *row, data, follows);
    return data;
}

static const char *describe_rows(lw_cu_launcher *launcher, const lw_cu_kernel *kernel, const lw_array *array,
                                 const char *table, bool on_device)
{
    lw_cu_printer *printer = launcher->printer;
    if (on_device && lw_cu_is_private(kernel, array))
        lw_cu_refuse(printer->source,
                     "the work array %s is reached through a pointer that is loaded in the loop; "
                     "copy that pointer to a variable first",
                     array->name);
    const char *data = lw_cu_outer_name(printer, lw_format(printer->arena, "%s_rows", array->root->name));
    printer->cause = mark_of(launcher, array, on_device);
    lw_cu_line(printer, "lw_data *%s = lw_rows<%s>(%s, %s, %" PRId64 ", %" PRId64 ", %s, %s);", data,
               has_sized_elements(array) ? lw_cu_type(printer->source, element_of(array)) : "void", table,
               quoted(launcher, array->name), array->slot_offset, array->slot_stride,
               use_of(launcher, kernel, array, on_device), class_of(launcher, array));
    return finish(launcher, kernel, array, data, on_device);
}

static const char *describe(lw_cu_launcher *launcher, const lw_cu_kernel *kernel, const lw_array *array)
{
    lw_cu_printer *printer = launcher->printer;
    const char *data = kernel ? g_hash_table_lookup(kernel->on_device, array) : NULL;
    bool on_device = data != NULL;
    const char *base = lw_cu_expr(printer, array->base, LW_CU_PREFIX);
    if (!data)
        data = lw_cu_outer_name(printer, lw_format(printer->arena, "%s_data", array->root->name));
    if (has_sized_elements(array))
        lw_cu_complete(printer->source, element_of(array));
    const lw_type *written = array->base->type->target;
    if (!has_sized_elements(array) || written->size <= 0 || !lw_same_type(array->base->type, array->type))
        base = lw_format(printer->arena, "(%s)%s",
                         has_sized_elements(array)
                             ? lw_cu_type(printer->source, lw_pointer_to(printer->arena, element_of(array)))
                             : "const void *",
                         base);
    printer->cause = mark_of(launcher, array, on_device);
    lw_cu_line(printer, "lw_data *%s = lw_use(run, %s, %s, %s, %s);", data, quoted(launcher, array->name),
               base, use_of(launcher, kernel, array, on_device), class_of(launcher, array));
    return finish(launcher, kernel, array, data, on_device);
}

static bool is_describable(lw_cu_launcher *launcher, const lw_array *array)
{
    lw_cu_source *source = launcher->printer->source;
    if (!array->root || (!array->base && !array->table))
        lw_cu_refuse(source,
                     "it follows a pointer, %s, whose target cannot be found before the loop; use indices "
                     "into one array",
                     array->name);
    else if (array->stores_pointers)
        lw_cu_refuse(source,
                     "it stores pointers in %s, and addresses differ on the GPU; store indices instead",
                     array->name);
    return !source->refusal;
}

void lw_cu_check_arrays(const lw_cu_kernel *kernel)
{
    LW_EACH(array, kernel->loop->arrays)
        is_describable(kernel->launcher, *array);
}

void lw_cu_describe_arrays(const lw_cu_kernel *kernel)
{
    lw_cu_launcher *launcher = kernel->launcher;
    if (launcher->printer->source->refusal)
        return;
    LW_EACH(each, kernel->loop->arrays) {
        const lw_array *array = *each;
        bool is_used = g_hash_table_contains(kernel->on_device, array);
        bool is_variable =
            array->is_storage && !array->table &&
            (lw_find_scalar(kernel->loop, array->root) || lw_cu_is_enclosed(kernel->loop, array->root) ||
             lw_cu_is_left_on_host(kernel, array));
        if (is_used || (array->base && !is_variable && !g_hash_table_contains(launcher->data, array)))
            describe(launcher, kernel, array);
    }
}

const char *lw_cu_data_of(const lw_cu_kernel *kernel, const lw_array *array)
{
    const char *data = g_hash_table_lookup(kernel->on_device, array);
    if (!data)
        data = g_hash_table_lookup(kernel->launcher->data, array);
    return data ? data
                : lw_cu_refuse(kernel->printer->source, "%s has no place on the device", array->name).text;
}

/* ---- Guards ---- */

static const char *data_for_guard(lw_cu_launcher *launcher, const lw_array *array)
{
    const char *data = g_hash_table_lookup(launcher->data, array);
    if (data || !is_describable(launcher, array))
        return data ? data : "0";
    return array->base ? describe(launcher, NULL, array)
                       : describe_rows(launcher, NULL, array, data_for_guard(launcher, array->table), false);
}

static const char *guard_mark(const lw_cu_printer *printer, const lw_guard *guard, bool is_assumed)
{
    static const char *const lessons[] = {[LW_GUARD_CONDITION] = LW_REASON_SIZE_DEPENDENT,
                                          [LW_GUARD_DISJOINT] = LW_REASON_MAY_OVERLAP,
                                          [LW_GUARD_DISTINCT_ROWS] = LW_REASON_SHARED_ROWS,
                                          [LW_GUARD_NO_REPEATS] = LW_REASON_INDEX_REPEATS,
                                          [LW_GUARD_ASCENDING] = LW_REASON_RANGES_OVERLAP};
    if (is_assumed)
        return lw_cu_mark(printer, LW_SETTING_ASSUMED_GUARD,
                          "The user vouched that %s, so only LW_CHECK=1 tests it.", guard->text);
    return lw_cu_mark(printer, guard->hides_code ? LW_REASON_UNUSED_BRANCH : lessons[guard->kind],
                      "The kernel is right only if %s, which is checked here.", guard->text);
}

static void write_gather(lw_cu_launcher *launcher, const lw_array *array, const char *data)
{
    lw_cu_printer *printer = launcher->printer;
    const char *indices = g_hash_table_lookup(launcher->data, array->gather.indices);
    if (!indices || !g_hash_table_add(launcher->gathers, (void *)array))
        return;
    const char *low = lw_cu_converted(printer, array->gather.low, &lw_type_long),
               *high = lw_cu_converted(printer, array->gather.high, &lw_type_long);
    lw_cu_line(
        printer, "%slw_gathered_by(%s, %s, %" PRId64 ", %s, %s);",
        lw_cu_mark(
            printer, LW_REASON_MAY_OVERLAP,
            "The numbers in %s tell which part of %s is used, should it share a block with another array.",
            array->gather.indices->name, array->name),
        data, indices, array->gather.stride, low, high);
}

static void write_guard(lw_cu_launcher *launcher, const lw_guard *guard, bool is_assumed)
{
    if (guard->kind == LW_GUARD_WATCHED)
        return;
    lw_cu_printer *printer = launcher->printer;
    const char *mark = guard_mark(printer, guard, is_assumed);
    const char *text = quoted(launcher, guard->text);
    if (guard->kind == LW_GUARD_CONDITION) {
        lw_cu_line(printer, "%slw_guard_condition(run, %s, %s);", mark,
                   lw_cu_expr(printer, guard->condition, LW_CU_ASSIGNMENT), text);
        return;
    }
    const char *first = data_for_guard(launcher, guard->first);
    const char *second = guard->kind == LW_GUARD_DISJOINT ? data_for_guard(launcher, guard->second) : NULL;
    printer->cause = mark;
    if (second) {
        write_gather(launcher, guard->first, first);
        write_gather(launcher, guard->second, second);
        lw_cu_line(printer, "lw_guard_disjoint(%s, %s, %s, %s);", first, second,
                   guard->same_is_safe ? "true" : "false", text);
    } else if (guard->kind == LW_GUARD_DISTINCT_ROWS)
        lw_cu_line(printer, "lw_guard_distinct_rows(%s, %s);", first, text);
    else if (guard->element_type && !lw_same_type(guard->element_type, element_of(guard->first)))
        lw_cu_refuse(printer->source,
                     "the indices in %s cannot be checked; keep them in an array of their own",
                     guard->first->name);
    else
        lw_cu_line(printer, "lw_guard_%s(%s, %s);",
                   guard->kind == LW_GUARD_NO_REPEATS ? "no_repeats" : "ascending", first, text);
}

static void write_assumed_guards(lw_cu_launcher *launcher)
{
    lw_cu_printer *printer = launcher->printer;
    LW_EACH(guard, launcher->region->assumed) {
        if (guard->first)
            data_for_guard(launcher, guard->first);
        if (guard->second)
            data_for_guard(launcher, guard->second);
    }
    printer->cause = guard_mark(printer, &launcher->region->assumed.items[0], true);
    lw_cu_line(printer, "/* ASSUMED by the user, not proven. Only LW_CHECK=1 tests these. */");
    lw_cu_line(printer, "if (lw_tests_assumptions(run)) {");
    LW_EACH(guard, launcher->region->assumed)
        write_guard(launcher, guard, true);
    lw_cu_line(printer, "}");
}

void lw_cu_write_guards(lw_cu_launcher *launcher)
{
    LW_EACH(guard, launcher->region->guards)
        write_guard(launcher, guard, false);
    if (launcher->region->assumed.count)
        write_assumed_guards(launcher);
}
