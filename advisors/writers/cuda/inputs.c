/* How values from outside a loop reach its kernel: as parameters, as each thread's own copies, or as loads
 * that the host makes once for all threads. */
#include "advisors/writers/cuda/kernel.h"

#include "advisors/writers/cuda/methods.h"
#include "ir/print.h"

#include <inttypes.h>

/* A scratch array up to this size is a local variable, which the compiler may keep in registers. */
enum { MOST_SCRATCH_BYTES = 1024 };

static const char *add_typed(lw_cu_kernel *kernel, const lw_type *type, const char *qualifier,
                             const char *name, const char *argument)
{
    lw_arena *arena = kernel->printer->arena;
    name = lw_cu_outer_name(kernel->printer, name);
    LW_PUSH(arena, kernel->parameters,
            lw_cu_declaration(kernel->printer->source, type, lw_format(arena, "%s%s", qualifier, name)));
    LW_PUSH(arena, kernel->parameter_names, name);
    LW_PUSH(arena, kernel->arguments, argument);
    return name;
}

static const char *own_copy(const lw_cu_printer *printer, const char *name)
{
    return lw_cu_mark(printer, LW_CAUSE_PRIVATE_COPY,
                      "Each thread has its own %s, so that none overwrites another's.", name);
}

static void add_to_prologue(lw_cu_kernel *kernel, const lw_type *type, const char *name, const char *value)
{
    lw_cu_printer *printer = kernel->printer;
    lw_cu_prologue_line(printer, lw_format(printer->arena, "%s%s%s%s;", own_copy(printer, name),
                                           lw_cu_declaration(printer->source, type, name), value ? " = " : "",
                                           value ? value : ""));
}

/* ---- Arrays ---- */

bool lw_cu_is_private(const lw_cu_kernel *kernel, const lw_array *array)
{
    return array->role == LW_ARRAY_SCRATCH && kernel->root_axis >= 0;
}

bool lw_cu_is_left_on_host(const lw_cu_kernel *kernel, const lw_array *array)
{
    const lw_residency *residency = kernel->launcher->residency;
    return residency && array->is_storage && lw_cu_is_private(kernel, array) &&
           g_hash_table_contains(residency->work_arrays, array->root);
}

bool lw_cu_are_kept_apart(const lw_cu_launcher *launcher, const lw_array *a, const lw_array *b)
{
    LW_EACH(guard, launcher->guards)
        if (guard->kind == LW_GUARD_DISJOINT && !guard->same_is_safe &&
            ((guard->first == a && guard->second == b) || (guard->first == b && guard->second == a)))
            return true;
    return !lw_objects_may_overlap(a->objects, b->objects);
}

/* Whether no other path leads to a byte of the array that the loop writes. */
static bool is_unaliased(const lw_cu_kernel *kernel, const lw_array *array)
{
    LW_EACH(other, kernel->loop->arrays)
        if (*other != array && (array->is_written || (*other)->is_written) &&
            !lw_cu_are_kept_apart(kernel->launcher, array, *other))
            return false;
    return true;
}

/* Whether the place is another member of the struct that holds the array's pointer. */
static bool is_other_member(const lw_array *array, const lw_expr *place)
{
    const lw_expr *own = array->base && array->base->kind == LW_EXPR_LOAD ? lw_operand(array->base, 0) : NULL;
    return own && own->kind == LW_EXPR_MEMBER && place->kind == LW_EXPR_MEMBER &&
           place->type->kind == LW_TYPE_POINTER && own->field->offset != place->field->offset &&
           lw_same_type(lw_operand(own, 0)->type, lw_operand(place, 0)->type);
}

static bool find_branch(const lw_stmt *stmt, void *found)
{
    *(bool *)found |= stmt->kind == LW_STMT_IF || stmt->kind == LW_STMT_SWITCH;
    return true;
}

static bool find_choice(const lw_expr *expr, void *found)
{
    *(bool *)found |= expr->kind == LW_EXPR_CONDITIONAL || expr->op == LW_OP_AND || expr->op == LW_OP_OR;
    return true;
}

/* nvcc 13.0 and its NVRTC merge the loads of two branches into one, and send that through the read-only cache
 * if either pointer is restricted and never written through. It then misses the kernel's own stores. */
static bool may_merge_with_stale_load(const lw_loop *loop)
{
    bool rereads = false, branches = loop->callees.count > 0;
    LW_EACH(array, loop->arrays)
        rereads |= (*array)->is_read && (*array)->is_written;
    if (rereads)
        lw_walk_stmt(loop->stmt->body, &(lw_visitor){find_branch, find_choice, &branches});
    return rereads && branches;
}

static bool may_restrict(const lw_cu_kernel *kernel, const lw_array *array)
{
    if (!array->is_written && (!array->is_read || may_merge_with_stale_load(kernel->loop)))
        return false;
    /* A team's members pass values through memory, and a table is a second way to its rows. */
    if (array->is_written && kernel->plan->mapping == LW_MAPPING_TEAMS)
        return false;
    LW_EACH(access, kernel->loop->accesses)
        if (array->is_written && access->array == array->table && lw_holds_pointers(access->place->type) &&
            !is_other_member(array, access->place) &&
            (!access->is_invariant || access->place->type->kind != LW_TYPE_POINTER ||
             !lw_cu_is_steady(kernel->loop, access->place) ||
             !lw_any_in_stmt(kernel->loop->stmt, lw_cu_is_node, access->place)))
            return false;
    return is_unaliased(kernel, array);
}

const char *lw_cu_send_to_device(lw_cu_kernel *kernel, const lw_array *array)
{
    const char *name = g_hash_table_lookup(kernel->on_device, array);
    if (!name) {
        lw_arena *arena = kernel->printer->arena;
        name = lw_cu_outer_name(kernel->launcher->printer,
                                lw_format(arena, "%s_data", lw_cu_name_from(arena, array->name)));
        g_hash_table_insert(kernel->on_device, (void *)array, (char *)name);
    }
    return name;
}

static const char *shared_base(lw_cu_kernel *kernel, const lw_array *array, const lw_type *type,
                               const char *name)
{
    bool restricts =
        !kernel->printer->source->language && !lw_cu_is_private(kernel, array) && may_restrict(kernel, array);
    return add_typed(
        kernel, type, restricts ? "__restrict__ " : "", name,
        lw_format(kernel->printer->arena, "lw_on_device(%s)", lw_cu_send_to_device(kernel, array)));
}

const char *lw_cu_part_of_slab(lw_cu_kernel *kernel, const lw_type *type, const char *stem,
                               const char *request)
{
    lw_arena *arena = kernel->printer->arena;
    const char *name = lw_format(arena, "%s_copies", stem);
    const char *slab = lw_cu_outer_name(kernel->launcher->printer, name);
    LW_PUSH(arena, kernel->setup,
            lw_format(arena, "%sconst lw_slab *%s = %s, &%s);", own_copy(kernel->printer, stem), slab,
                      request, kernel->geometry));
    const char *part =
        lw_format(arena, "lw_copy_in(%s, %s)",
                  lw_cu_add_parameter(kernel, "lw_slab", name, lw_format(arena, "*%s", slab)),
                  kernel->plan->mapping == LW_MAPPING_TEAMS ? kernel->team->number : "lw_thread_number()");
    lw_cu_source *source = kernel->printer->source;
    return source->language ? lw_format(arena, "%s(%s)", lw_cu_type(source, type), part) : part;
}

static const char *request_for_copies(lw_cu_kernel *kernel, const lw_array *array)
{
    lw_arena *arena = kernel->printer->arena;
    if (!lw_cu_is_left_on_host(kernel, array))
        return lw_format(arena, "lw_private(%s", lw_cu_send_to_device(kernel, array));
    const char *size = lw_format(arena, "%" PRId64, array->root->type->size);
    if (array->high)
        size = lw_format(arena, "lw_least(%s, %s)",
                         lw_cu_converted(kernel->launcher->printer, array->high, &lw_type_long), size);
    return lw_format(arena, "lw_private_bytes(run, %s", size);
}

static const char *private_base(lw_cu_kernel *kernel, const lw_array *array, const lw_type *type,
                                const char *stem)
{
    lw_arena *arena = kernel->printer->arena;
    const char *name = lw_cu_outer_name(kernel->printer, stem);
    const char *own = lw_cu_part_of_slab(kernel, type, stem, request_for_copies(kernel, array));
    add_to_prologue(kernel, type, name, own);
    if (array->live_out) {
        const char *shared = shared_base(kernel, array, type, lw_format(arena, "%s_shared", stem));
        LW_PUSH(
            arena, kernel->iteration_start,
            lw_format(arena, "%sif (%s) %s = %s; /* its values stay */",
                      lw_cu_mark(kernel->printer, LW_REASON_LAST_VALUE,
                                 "%s is read after the loop, so the last iteration works in the real one.",
                                 stem),
                      lw_cu_is_last(kernel), name, shared));
    }
    return name;
}

static const char *base_of(lw_cu_kernel *kernel, const lw_array *array, const lw_type *type, const char *name)
{
    const char *known = g_hash_table_lookup(kernel->pointers, array);
    if (!known) {
        known = lw_cu_is_private(kernel, array) ? private_base(kernel, array, type, name)
                                                : shared_base(kernel, array, type, name);
        g_hash_table_insert(kernel->pointers, (void *)array, (char *)known);
    }
    return known;
}

void lw_cu_prepare_scratch(lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer;
    LW_EACH(each, kernel->loop->arrays) {
        const lw_array *array = *each;
        if (!lw_cu_is_private(kernel, array) || !array->root)
            continue;
        if (kernel->plan->is_abreast || !array->base || (array->live_out && !lw_cu_innermost(kernel)))
            lw_cu_refuse(printer->source,
                         "this mapping cannot give each iteration its own %s; declare it in the loop",
                         array->name);
        else if (array->table)
            base_of(kernel, array, array->type, lw_cu_name_from(printer->arena, array->name));
        else if (!lw_find_scalar(kernel->loop, array->root))
            lw_cu_binding_of(printer, array->root);
        else if (!array->is_storage)
            lw_cu_start_of(kernel, array->root);
    }
}

/* ---- Variables ---- */

static const char *value_of(lw_cu_kernel *kernel, const lw_var *var, const char *name)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_expr *load = lw_make_load(printer->arena, lw_make_place(printer->arena, var));
    lw_cu_code value = lw_cu_print(kernel->launcher->printer, load);
    if (var->type->kind != LW_TYPE_POINTER)
        return add_typed(kernel, var->type, "", name,
                         value.precedence == LW_CU_POSTFIX ? lw_cu_evaluate(kernel->launcher, name, load)
                                                           : value.text);
    const lw_array *array = lw_cu_array_of(kernel->loop, var, false);
    if (!array)
        return lw_cu_refuse(printer->source, "what %s points to is not known; index an array instead",
                            var->name)
            .text;
    return base_of(kernel, array, var->type, name);
}

const char *lw_cu_start_of(lw_cu_kernel *kernel, const lw_var *var)
{
    const char *name = g_hash_table_lookup(kernel->starts, var);
    if (!name) {
        name = value_of(kernel, var, lw_format(kernel->printer->arena, "%s_start", var->name));
        g_hash_table_insert(kernel->starts, (void *)var, (char *)name);
    }
    return name;
}

static bool is_input(const lw_loop *loop, const lw_var *var)
{
    LW_EACH(input, loop->inputs)
        if (*input == var)
            return true;
    return false;
}

static lw_cu_binding own_variable(lw_cu_kernel *kernel, const lw_scalar *scalar)
{
    const lw_var *var = scalar->var;
    const char *name = lw_cu_outer_name(kernel->printer, var->name);
    bool is_set_anew =
        kernel->root_axis >= 0 && (scalar->role == LW_SCALAR_INDUCTION || scalar->role == LW_SCALAR_PRIVATE);
    add_to_prologue(kernel, var->type, name, NULL);
    if (!is_set_anew && is_input(kernel->loop, var))
        LW_PUSH(kernel->printer->arena, kernel->resets,
                lw_format(kernel->printer->arena, "%s%s = %s;", own_copy(kernel->printer, var->name), name,
                          lw_cu_start_of(kernel, var)));
    return (lw_cu_binding){.name = name};
}

static lw_cu_binding own_storage(lw_cu_kernel *kernel, const lw_array *array)
{
    const lw_var *var = array->root;
    GHashTable *addressed = kernel->printer->source->addressed;
    if (lw_cu_is_private(kernel, array) && !(addressed && g_hash_table_contains(addressed, var)) &&
        (kernel->plan->mapping != LW_MAPPING_TEAMS || lw_cu_is_members_array(kernel, var)) &&
        !array->live_out && var->type->size > 0 && var->type->size <= MOST_SCRATCH_BYTES) {
        const char *name = lw_cu_outer_name(kernel->printer, var->name);
        add_to_prologue(kernel, var->type, name, NULL);
        return (lw_cu_binding){.name = name};
    }
    if (!lw_cu_is_left_on_host(kernel, array))
        lw_cu_binding_of(kernel->launcher->printer, var);
    return (lw_cu_binding){
        .name = base_of(kernel, array, lw_cu_indirect_type(kernel->printer->arena, var), var->name),
        .is_indirect = true};
}

/* The loop's facts list each array that it can come to, but its text may name others in a dead branch. */
static lw_cu_binding unreached_storage(lw_cu_kernel *kernel, const lw_var *var)
{
    lw_cu_printer *printer = kernel->printer;
    const char *name = lw_cu_outer_name(printer, var->name);
    lw_cu_prologue_line(
        printer,
        lw_format(printer->arena, "%s = nullptr; /* no iteration comes to it */",
                  lw_cu_declaration(printer->source, lw_cu_indirect_type(printer->arena, var), name)));
    return (lw_cu_binding){.name = name, .is_indirect = true};
}

lw_cu_binding lw_cu_import(lw_cu_printer *printer, const lw_var *var)
{
    lw_cu_kernel *kernel = printer->owner;
    const lw_scalar *scalar = lw_find_scalar(kernel->loop, var);
    const lw_array *storage = lw_cu_array_of(kernel->loop, var, true);
    lw_cu_binding binding = {0};
    if (scalar)
        return own_variable(kernel, scalar);
    if (lw_cu_is_enclosed(kernel->launcher->region->loop, var) &&
        lw_cu_define_constant(printer, var, &binding))
        return binding;
    if (storage)
        return own_storage(kernel, storage);
    bool is_value = lw_is_scalar(var->type) || var->type->kind == LW_TYPE_COMPLEX;
    if (!is_value && !printer->source->language && var->type->size > 0 &&
        !lw_cu_may_use_address(printer->source->plan->whole, kernel->loop->stmt, var))
        return unreached_storage(kernel, var);
    if (!is_value)
        lw_cu_refuse(printer->source,
                     "how the loop uses %s is not known; copy what it needs to scalars first", var->name);
    return (lw_cu_binding){.name = value_of(kernel, var, var->name)};
}

const char *lw_cu_import_length(lw_cu_printer *printer, const lw_type *array)
{
    lw_cu_kernel *kernel = printer->owner;
    const char *length = lw_cu_flat_length(kernel->launcher->printer, array).text;
    bool is_short = kernel->takes_points && kernel->plan->rank > 1;
    if (is_short)
        LW_PUSH(printer->arena, kernel->pitches, length);
    return lw_cu_add_parameter(kernel, is_short ? "lw_pitch" : "long", length, length);
}

/* ---- Loads that the host makes ---- */

static const lw_access *invariant_access(const lw_cu_kernel *kernel, const lw_expr *place)
{
    LW_EACH(access, kernel->loop->accesses)
        if (access->is_invariant && !access->is_write && lw_same_expr(access->place, place))
            return access;
    return NULL;
}

static bool is_index(const lw_expr *expr, G_GNUC_UNUSED const void *data)
{
    return expr->kind == LW_EXPR_INDEX;
}

/* An element of an array is left to the kernel: reading it on the host may mean waiting for the device. */
static bool is_setting(const lw_cu_kernel *kernel, const lw_expr *place, const lw_access *access)
{
    if (kernel->launcher->region->kernels.count > 1 || lw_any_in_expr(place, is_index, NULL) ||
        (place->kind == LW_EXPR_MEMBER && place->field->bit_width) || !is_unaliased(kernel, access->array))
        return false;
    LW_EACH(other, kernel->loop->accesses)
        if (other->array == access->array && !other->is_invariant)
            return false;
    return true;
}

static const char *hoist_pointer(lw_cu_kernel *kernel, const lw_expr *load)
{
    LW_EACH(array, kernel->loop->arrays)
        if ((*array)->table && (*array)->base && lw_same_expr(lw_skip_casts((*array)->base), load)) {
            const char *name =
                base_of(kernel, *array, load->type, lw_cu_name_from(kernel->printer->arena, (*array)->name));
            lw_cu_print(kernel->launcher->printer, load); /* its type's lengths may be needed next */
            return name;
        }
    return NULL;
}

static const char *hoist_number(lw_cu_kernel *kernel, const lw_expr *load)
{
    lw_arena *arena = kernel->printer->arena;
    LW_EACH(known, kernel->hoisted)
        if (lw_same_expr(known->load, load))
            return known->name;
    const char *stem = lw_cu_name_from(arena, lw_expr_text(arena, load));
    const char *name = add_typed(kernel, load->type, "", stem, lw_cu_evaluate(kernel->launcher, stem, load));
    LW_PUSH(arena, kernel->hoisted, {load, name});
    return name;
}

static const char *entry_value(lw_cu_kernel *kernel, const lw_expr *load)
{
    const lw_expr *place = load->operands.items[0];
    if (place->kind == LW_EXPR_VAR && lw_find_scalar(kernel->loop, place->var))
        return lw_cu_start_of(kernel, place->var);
    if (place->kind == LW_EXPR_VAR && !lw_cu_array_of(kernel->loop, place->var, true))
        return NULL;
    const char *name =
        load->type->kind == LW_TYPE_POINTER ? hoist_pointer(kernel, load) : hoist_number(kernel, load);
    return name ? name
                : lw_cu_refuse(kernel->printer->source,
                               "the loop starts from %s; copy that to a variable first",
                               lw_expr_text(kernel->printer->arena, load))
                      .text;
}

static const char *hoisted_value(lw_cu_kernel *kernel, const lw_expr *load)
{
    const lw_expr *place = load->operands.items[0];
    if (place->kind == LW_EXPR_VAR)
        return kernel->snapshots ? g_hash_table_lookup(kernel->snapshots, place->var) : NULL;
    if (!lw_is_scalar(load->type) || g_hash_table_contains(kernel->printer->replaced, place) ||
        !lw_cu_is_steady(kernel->loop, place))
        return NULL;
    const lw_access *access = invariant_access(kernel, place);
    if (!access || (access->array->root && lw_cu_is_enclosed(kernel->loop, access->array->root)))
        return NULL;
    if (load->type->kind == LW_TYPE_POINTER)
        return hoist_pointer(kernel, load);
    return is_setting(kernel, place, access) ? hoist_number(kernel, load) : NULL;
}

static bool note_host_load(const lw_expr *expr, void *loads)
{
    g_hash_table_add(loads, (void *)expr);
    return true;
}

lw_cu_code lw_cu_import_load(lw_cu_printer *printer, const lw_expr *expr)
{
    lw_cu_kernel *kernel = printer->owner;
    lw_cu_code quotient = lw_cu_print_quotient(kernel, expr);
    if (expr->kind != LW_EXPR_LOAD)
        return expr->kind == LW_EXPR_CALL && !quotient.text ? lw_cu_own_block_call(kernel, expr) : quotient;
    const char *name = kernel->at_entry ? entry_value(kernel, expr) : hoisted_value(kernel, expr);
    if (name)
        lw_walk_expr(expr, &(lw_visitor){.expr = note_host_load, .data = kernel->host_loads});
    return (lw_cu_code){name, LW_CU_PRIMARY};
}

/* ---- Arrays that the loop's body declares ---- */

static bool loads_memory(const lw_expr *expr, G_GNUC_UNUSED const void *data)
{
    return expr->kind == LW_EXPR_LOAD && expr->operands.items[0]->kind != LW_EXPR_VAR;
}

/* The size in bytes, as the launcher can work it out; null if it may differ between iterations. */
static const char *steady_size(lw_cu_kernel *kernel, const lw_var *var, const lw_type *type)
{
    lw_arena *arena = kernel->printer->arena;
    if (!lw_cu_is_variable_array(type))
        return lw_format(arena, "%" PRId64 "L", type->size);
    const lw_expr *length = type->variable_length ? type->variable_length : lw_make_long(arena, type->length);
    bool is_written_here = !type->variable_length;
    LW_EACH(written, var->declaration->lengths)
        is_written_here |= *written == length;
    const char *element = steady_size(kernel, var, type->target);
    if (!element || !is_written_here || !lw_cu_is_steady(kernel->loop, length) ||
        lw_any_in_expr(length, loads_memory, NULL))
        return NULL;
    return lw_format(arena, "%s * %s", element, lw_cu_expr(kernel->launcher->printer, length, LW_CU_PREFIX));
}

bool lw_cu_fits_in_thread(const lw_var *var)
{
    return !lw_cu_is_variable_array(var->type) && var->type->size <= LW_CU_MOST_LOCAL_BYTES;
}

bool lw_cu_declare_on_slab(lw_cu_printer *printer, const lw_var *var)
{
    lw_cu_kernel *kernel = printer->owner;
    const char *size = lw_cu_fits_in_thread(var) || var->init || kernel->plan->mapping == LW_MAPPING_TEAMS ||
                               lw_cu_may_be_jumped_over(var->declaration)
                           ? NULL
                           : steady_size(kernel, var, var->type);
    if (!size)
        return false;
    const char *part = lw_cu_part_of_slab(kernel, lw_cu_indirect_type(printer->arena, var), var->name,
                                          lw_format(printer->arena, "lw_private_bytes(run, %s", size));
    const char *name = lw_cu_block_name(printer, var->name);
    lw_cu_bind(printer, var, (lw_cu_binding){.name = name, .is_indirect = true});
    lw_cu_line(printer, "%s%s = %s;", own_copy(printer, var->name),
               lw_cu_declaration(printer->source, lw_cu_indirect_type(printer->arena, var), name), part);
    return true;
}
