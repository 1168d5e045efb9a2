/* interface.json: all that a caller must check before it calls the library. */
#include "advisors/writers/callable/callable.h"

#include "advisors/residency.h"
#include "analyses/loops/reaches.h"
#include "ir/print.h"
#include "ir/tree.h"

#include <jansson.h>

static json_t *text_value(const char *bytes)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    return json_string(valid);
}

/* ---- Formulas ---- */

static json_t *argument(const lw_var *parameter)
{
    const lw_vars *all = &parameter->function->parameters;
    size_t index = 0;
    while (all->items[index] != parameter)
        index++;
    return json_pack("[si]", "argument", (int)index);
}

static json_t *wrapped(json_t *value, const lw_type *type)
{
    return json_pack("[soi]", type->is_signed ? "signed" : "unsigned", value, (int)type->size * 8);
}

static json_t *term_value(const lw_term *term);

static json_t *atom_value(const lw_atom *atom)
{
    static const char *const names[] = {
        [LW_ATOM_DIV] = "/",           [LW_ATOM_MOD] = "%",    [LW_ATOM_MIN] = "min", [LW_ATOM_MAX] = "max",
        [LW_ATOM_SELECT] = "?",        [LW_ATOM_ZERO] = "not", [LW_ATOM_NOT] = "not", [LW_ATOM_AND] = "and",
        [LW_ATOM_NONNEGATIVE] = ">=0", [LW_ATOM_OR] = "or"};
    if (atom->kind == LW_ATOM_VAR)
        return argument(atom->key);
    if (atom->kind == LW_ATOM_WRAP)
        return wrapped(term_value(atom->operands[0]), atom->type);
    json_t *list = json_pack("[s]", names[atom->kind]);
    for (int i = 0; i < LW_MAX_OPERANDS && atom->operands[i]; i++)
        json_array_append_new(list, term_value(atom->operands[i]));
    return list;
}

static json_t *term_value(const lw_term *term)
{
    if (!term || !term->count)
        return term ? json_integer(term->constant) : json_null();
    if (lw_term_atom(term))
        return atom_value(lw_term_atom(term));
    json_t *sum = json_pack("[s]", "+");
    LW_EACH(monomial, *term) {
        json_t *product = json_pack("[sI]", "*", (json_int_t)monomial->coefficient);
        for (int i = 0; i < monomial->degree; i++)
            json_array_append_new(product, atom_value(monomial->atoms[i]));
        json_array_append_new(sum, product);
    }
    json_array_append_new(sum, json_integer(term->constant));
    return sum;
}

/* A length in a declaration; null unless it is plain arithmetic on parameters. */
static json_t *length_value(const lw_expr *expr)
{
    const lw_var *var = lw_loaded_variable(expr);
    if (!lw_is_integer(expr->type))
        return NULL;
    if (expr->kind == LW_EXPR_INT)
        return json_integer(expr->integer);
    if (var)
        return var->storage == LW_STORAGE_PARAMETER ? argument(var) : NULL;
    if (expr->kind == LW_EXPR_CAST)
        return length_value(lw_operand(expr, 0));
    if (expr->kind != LW_EXPR_BINARY || expr->op > LW_OP_MOD)
        return NULL;
    return json_pack("[soo]", lw_op_text(expr->op), length_value(lw_operand(expr, 0)),
                     length_value(lw_operand(expr, 1)));
}

/* ---- Types, as numpy.dtype takes them ---- */

static json_t *type_value(const lw_type *type)
{
    if (type->kind == LW_TYPE_VOID)
        return json_null();
    if (type->kind == LW_TYPE_ARRAY)
        return json_pack("[oI]", type_value(type->target), (json_int_t)type->length);
    if (type->kind != LW_TYPE_RECORD)
        return json_sprintf("%c%d",
                            type->kind == LW_TYPE_BOOL      ? 'b'
                            : type->kind == LW_TYPE_FLOAT   ? 'f'
                            : type->kind == LW_TYPE_COMPLEX ? 'c'
                            : type->is_signed               ? 'i'
                                                            : 'u',
                            (int)type->size);
    json_t *names = json_array(), *formats = json_array(), *offsets = json_array();
    LW_EACH(field, type->record->fields) {
        json_array_append_new(names, text_value(field->name));
        json_array_append_new(formats, type_value(field->type));
        json_array_append_new(offsets, json_integer(field->offset));
    }
    return json_pack("{so so so sI}", "names", names, "formats", formats, "offsets", offsets, "itemsize",
                     (json_int_t)type->size);
}

/* ---- Functions ---- */

static json_t *reaches_value(lw_arena *arena, const lw_reaches *all, const lw_var *pointer)
{
    json_t *list = json_array();
    LW_EACH(reach, all->reaches) {
        const lw_range *at = &reach->at;
        if (reach->pointer == pointer)
            json_array_append_new(
                list, json_pack("{so so so so so}", "if", term_value(reach->condition), "low",
                                term_value(reach->low), "high", term_value(reach->high), "at",
                                at->file ? text_value(lw_format(arena, "%s:%u", at->file->path, at->line))
                                         : json_null(),
                                "doubt", reach->doubt ? text_value(reach->doubt) : json_null()));
    }
    return list;
}

static json_t *parameter_value(lw_arena *arena, const lw_plan *plan, const lw_callable *callable,
                               size_t index, const lw_reaches *reaches)
{
    const lw_var *parameter = callable->function->parameters.items[index];
    const lw_object *object = callable->objects[index];
    const lw_type *type = object ? parameter->type->target : parameter->type;
    json_t *value = json_pack("{so so}", "name", text_value(parameter->name), "declaration",
                              text_value(lw_type_text(arena, parameter->type, parameter->name)));
    if (object) {
        json_t *rows = json_array();
        bool is_const = type->is_const;
        for (; type->kind == LW_TYPE_ARRAY; type = type->target) {
            json_t *length =
                type->variable_length ? length_value(type->variable_length) : json_integer(type->length);
            json_array_append_new(rows, length ? length : json_null());
            is_const |= type->target->is_const;
        }
        /* Unseen code is trusted to respect a const. */
        bool is_written =
            !(is_const && object->escapes) &&
            lw_objects_may_include(lw_effects_of_function(plan->whole, callable->wrapper)->writes, object);
        json_object_set_new(
            value, "array",
            json_pack("{so si sb sb so}", "rows", rows, "alignment", type->align, "written", is_written,
                      "restrict", parameter->type->is_restrict, "reaches",
                      reaches_value(arena, reaches, callable->wrapper->parameters.items[index])));
    }
    json_object_set_new(value, "type", type_value(type));
    return value;
}

static json_t *function_value(lw_arena *arena, const lw_plan *plan, const lw_callable *callable)
{
    lw_reaches reaches = lw_find_reaches(arena, plan->loops, callable->wrapper, callable->objects);
    json_t *parameters = json_array();
    for (size_t i = 0; i < callable->function->parameters.count; i++)
        json_array_append_new(parameters, parameter_value(arena, plan, callable, i, &reaches));
    const lw_cause *causes = lw_effects_of_function(plan->whole, callable->function)->causes;
    return json_pack("{so so so so sb}", "name", text_value(callable->function->name), "result",
                     type_value(callable->function->type->target), "parameters", parameters, "premise",
                     term_value(reaches.premise), "prints",
                     causes[LW_EFFECT_IO].what || causes[LW_EFFECT_UNKNOWN].what);
}

const char *lw_interface_text(lw_arena *arena, const lw_plan *plan, const lw_callables *callables)
{
    const lw_class *class =
        g_hash_table_lookup(lw_plan_residency(arena, plan)->class_of, callables->any_array);
    json_t *functions = json_array(), *loops = json_array();
    LW_EACH(callable, callables->functions)
        json_array_append_new(functions, function_value(arena, plan, callable));
    LW_EACH(region, plan->regions)
        json_array_append_new(loops, text_value((*region)->loop->id));
    json_t *all = json_pack("{si so so so so}", "format", 1, "class",
                            class && !class->escape ? json_integer(class->number) : json_null(), "escape",
                            class && class->escape ? text_value(class->escape) : json_null(), "loops", loops,
                            "functions", functions);
    g_autofree char *text = json_dumps(all, 0);
    json_decref(all);
    return lw_format(arena, "%s\n", text);
}
