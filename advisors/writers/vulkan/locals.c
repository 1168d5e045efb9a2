/* A thread's own variables. Only the device's memory has addresses, so a pointer to one is seen through where
 * that can be done: where it is followed at once, or as the parameter that stands for the variable. Otherwise
 * the variable moves to the thread's part of a slab. */
#include "advisors/writers/vulkan/glsl.h"

#include <inttypes.h>

/* ---- Seeing through pointers ---- */

const lw_gl_local *lw_gl_alias(lw_cu_printer *printer, const lw_var *parameter)
{
    return g_hash_table_lookup(lw_gl_shader_of(printer->source)->aliases, parameter);
}

bool lw_gl_is_const(const lw_type *type)
{
    return type->is_const || (type->kind == LW_TYPE_ARRAY && lw_gl_is_const(type->target));
}

static const lw_type *alias_type(lw_cu_printer *printer, const lw_expr *pointer)
{
    if (pointer->kind != LW_EXPR_LOAD || lw_operand(pointer, 0)->kind != LW_EXPR_VAR)
        return NULL;
    const lw_gl_local *alias = lw_gl_alias(printer, lw_operand(pointer, 0)->var);
    return alias ? alias->type : NULL;
}

/* A cast that drops a const stays, for a store through it would go to a copy. */
static const lw_expr *without_qualifying_casts(const lw_expr *pointer)
{
    while (pointer->kind == LW_EXPR_CAST && lw_operand(pointer, 0)->type->kind == LW_TYPE_POINTER &&
           lw_same_type(pointer->type->target, lw_operand(pointer, 0)->type->target) &&
           lw_gl_is_const(pointer->type->target) >= lw_gl_is_const(lw_operand(pointer, 0)->type->target))
        pointer = lw_operand(pointer, 0);
    return pointer;
}

static const lw_var *own_variable_behind(lw_cu_printer *printer, const lw_expr *pointer)
{
    pointer = without_qualifying_casts(pointer);
    if (alias_type(printer, pointer))
        return lw_operand(pointer, 0)->var;
    bool names_place = pointer->kind == LW_EXPR_DECAY || pointer->kind == LW_EXPR_ADDRESS;
    return names_place ? lw_gl_own_variable_at(printer, lw_operand(pointer, 0)) : NULL;
}

const lw_var *lw_gl_own_variable_at(lw_cu_printer *printer, const lw_expr *place)
{
    if (place->kind == LW_EXPR_VAR)
        return lw_cu_binding_of(printer, place->var).is_indirect ? NULL : place->var;
    if (place->kind == LW_EXPR_MEMBER)
        return lw_gl_own_variable_at(printer, lw_operand(place, 0));
    bool follows = place->kind == LW_EXPR_INDEX || place->kind == LW_EXPR_DEREF;
    return follows ? own_variable_behind(printer, lw_operand(place, 0)) : NULL;
}

lw_gl_local lw_gl_local_behind(lw_cu_printer *printer, const lw_expr *pointer)
{
    pointer = without_qualifying_casts(pointer);
    lw_gl_local local = {.root = own_variable_behind(printer, pointer), .type = alias_type(printer, pointer)};
    if (!local.root)
        return local;
    const lw_expr *place = lw_operand(pointer, 0);
    /* From an element a pointer may go on to its neighbours, and a scalar may have another type when stored.
     */
    if (pointer->kind == LW_EXPR_ADDRESS &&
        (place->kind == LW_EXPR_INDEX || place->type->kind == LW_TYPE_ARRAY ||
         place->type->kind == LW_TYPE_POINTER || lw_gl_is_narrow(place->type)))
        return local;
    local.type = local.type ? local.type : place->type;
    local.text = lw_cu_expr(printer, place, LW_CU_POSTFIX);
    return local;
}

void lw_gl_note_store(lw_cu_printer *printer, const lw_var *var)
{
    g_hash_table_add(lw_gl_shader_of(printer->source)->assigned, (char *)lw_cu_binding_of(printer, var).name);
}

/* ---- Moving them to memory ---- */

/* The frame writes the scalars of the shared loops as plain variables. */
static bool is_named_by_frame(const lw_cu_kernel *kernel, const lw_var *var)
{
    for (size_t axis = 0; axis < kernel->plan->rank; axis++)
        LW_EACH(loop, kernel->plan->axes[axis])
            if (lw_find_scalar(*loop, var))
                return true;
    return lw_find_scalar(kernel->loop, var) != NULL;
}

void lw_gl_ask_for_address(lw_cu_printer *printer, const lw_var *var)
{
    const lw_gl_local *alias = lw_gl_alias(printer, var);
    const lw_cu_kernel *kernel = lw_gl_kernel_of(printer);
    var = alias ? alias->root : var;
    if (kernel->plan->mapping != LW_MAPPING_TEAMS && !is_named_by_frame(kernel, var))
        g_hash_table_add(printer->source->addressed, (void *)var);
}

lw_cu_code lw_gl_refuse_address(lw_cu_printer *printer, const lw_var *var, const char *what)
{
    if (var)
        lw_gl_ask_for_address(printer, var);
    return lw_cu_refuse(
        printer->source,
        "line %u needs a pointer to %s, and in GLSL only the device's memory has addresses; use it by "
        "name, or declare it in the innermost loop",
        printer->line, var ? var->name : what);
}

bool lw_gl_declare(lw_cu_printer *printer, const lw_var *var)
{
    lw_arena *arena = printer->arena;
    lw_cu_source *source = printer->source;
    lw_cu_kernel *kernel = lw_gl_kernel_of(printer);
    if (!g_hash_table_contains(source->addressed, var) || kernel->plan->mapping == LW_MAPPING_TEAMS ||
        lw_cu_is_variable_array(var->type) || lw_cu_may_be_jumped_over(var->declaration))
        return false;
    const lw_type *type = lw_cu_indirect_type(arena, var);
    const char *part = lw_cu_part_of_slab(
        kernel, type, var->name, lw_format(arena, "lw_private_bytes(run, %" PRId64, var->type->size));
    lw_gl_keep_in_view(printer, kernel->parameter_names.items[kernel->parameter_names.count - 1]);
    const char *name = lw_cu_block_name(printer, var->name);
    lw_cu_bind(printer, var, (lw_cu_binding){.name = name, .is_indirect = true});
    lw_cu_line(printer, "%s%s = %s;",
               lw_cu_mark(printer, LW_CAUSE_VULKAN,
                          "A pointer into %s is needed, so it lies in the device's memory.", var->name),
               lw_cu_declaration(source, type, name), part);
    if (var->init) {
        lw_cu_code value = {lw_gl_initializer(printer, var->type, var->init), LW_CU_ASSIGNMENT};
        lw_cu_line(printer, "%s = %s;", lw_gl_place(printer, lw_make_place(arena, var)).text,
                   lw_gl_to_stored(source, var->type, value).text);
    }
    return true;
}
