/* The model of the caller: writing it, and finding it again in the program. */
#include "advisors/writers/callable/callable.h"

#include "base/error.h"
#include "ir/print.h"
#include "ir/tree.h"

#include <string.h>

/* Only estimates rest on this. */
enum { TYPICAL_CALLS = 1000 };

/* ---- What can be passed ---- */

static bool is_number(const lw_type *type)
{
    return (lw_is_integer(type) || type->kind == LW_TYPE_FLOAT) && type->size <= 8;
}

static bool is_plain_data(const lw_type *type)
{
    if (type->kind == LW_TYPE_ARRAY || type->kind == LW_TYPE_COMPLEX)
        return type->size > 0 && is_plain_data(type->target);
    if (type->kind != LW_TYPE_RECORD)
        return is_number(type);
    LW_EACH(field, type->record->fields)
        if (field->bit_width || !*field->name || !is_plain_data(field->type))
            return false;
    return !type->record->is_union && type->record->fields.count > 0;
}

static bool can_be_passed(const lw_type *type)
{
    if (type->kind != LW_TYPE_POINTER)
        return is_number(type);
    do
        type = type->target;
    while (type->kind == LW_TYPE_ARRAY);
    return is_plain_data(type);
}

static bool check_types(lw_arena *arena, const lw_function *function, GError **error)
{
    const lw_type *result = function->type->target;
    const char *fault = NULL;
    if (function->type->is_variadic)
        fault = "takes a varying number of arguments";
    else if (result->kind != LW_TYPE_VOID && !is_number(result))
        fault = lw_format(arena, "returns %s", lw_type_text(arena, result, ""));
    LW_EACH(parameter, function->parameters)
        if (!fault && !can_be_passed((*parameter)->type))
            fault = lw_format(arena, "takes %s", lw_type_text(arena, (*parameter)->type, (*parameter)->name));
    return !fault ||
           lw_fail(
               error,
               "%s %s, which Python cannot pass. Write a function around it that takes integers, reals, and "
               "pointers to numbers or to structs of numbers, and returns a number or nothing; then name "
               "that",
               function->name, fault);
}

static const lw_function *find_function(const lw_program *program, const char *name, GError **error)
{
    const lw_function *found = NULL;
    LW_EACH(function, program->functions) {
        if (!(*function)->body || strcmp((*function)->name, name) != 0)
            continue;
        if (found && found->origin.range.file != (*function)->origin.range.file) {
            lw_fail(error, "both %s and %s define a function %s; rename one", found->origin.range.file->path,
                    (*function)->origin.range.file->path, name);
            return NULL;
        }
        found = found ? found : *function;
    }
    if (!found)
        lw_fail(error, "none of the files defines a function %s%s", name,
                g_str_equal(name, "main") ? " that a library could have; name one that it calls"
                                          : "; check the name, or add its file");
    return found;
}

/* ---- Writing it ---- */

const char *lw_passed_type(const lw_type *type)
{
    return type->kind == LW_TYPE_POINTER ? "void *" : type->name;
}

static const char *array_name(lw_arena *arena, const lw_function *function, size_t index)
{
    return lw_format(arena, "lw_array_%zu_of_%s", index, function->name);
}

static void write_head(GString *out, const lw_function *function)
{
    g_string_append_printf(out, "void " LW_WRAPPER_PREFIX "%s(", function->name);
    for (size_t i = 0; i < function->parameters.count; i++) {
        const char *type = lw_passed_type(function->parameters.items[i]->type);
        g_string_append_printf(out, "%s%s%slw_%zu", i ? ", " : "", type, strchr(type, '*') ? "" : " ", i);
    }
    g_string_append(out, function->parameters.count ? ")" : "void)");
}

/* The `do` gives the analysis of loops something to start from. */
static void write_wrapper(lw_arena *arena, GString *out, const lw_function *function)
{
    const lw_type *result = function->type->target;
    const char *store = "";
    g_string_append_printf(out, "\n/* Added by loopwright: how the library calls %s. */\n", function->name);
    if (result->kind != LW_TYPE_VOID) {
        g_string_append_printf(out, "volatile %s lw_result_of_%s;\n", result->name, function->name);
        store = lw_format(arena, "lw_result_of_%s = ", function->name);
    }
    write_head(out, function);
    g_string_append_printf(out, "\n{\n    do {\n        %s(%s)(", store, function->name);
    for (size_t i = 0; i < function->parameters.count; i++)
        g_string_append_printf(out, "%slw_%zu", i ? ", " : "", i);
    g_string_append(out, ");\n    } while (0);\n}\n");
}

static void write_call(lw_arena *arena, GString *out, const lw_function *function)
{
    g_string_append_printf(out, "        if (lw_any)\n            " LW_WRAPPER_PREFIX "%s(", function->name);
    for (size_t i = 0; i < function->parameters.count; i++) {
        g_string_append(out, i ? ", lw_any" : "lw_any");
        if (function->parameters.items[i]->type->kind == LW_TYPE_POINTER)
            g_string_append_printf(out, " ? %s : lw_any_array", array_name(arena, function, i));
    }
    g_string_append(out, ");\n");
}

static void write_main(lw_arena *arena, GString *out, const lw_functions *functions)
{
    lw_strings arrays = {0};
    LW_PUSH(arena, arrays, "lw_any_array");
    g_string_append(
        out, "\n/* Added by loopwright, and never run: all that Python may do, for the analysis to see. */\n"
             "#undef main\nstatic volatile long lw_any;\n");
    LW_EACH(function, *functions) {
        write_head(out, *function);
        g_string_append(out, ";\n");
        for (size_t i = 0; i < (*function)->parameters.count; i++)
            if ((*function)->parameters.items[i]->type->kind == LW_TYPE_POINTER)
                LW_PUSH(arena, arrays, array_name(arena, *function, i));
    }
    g_string_append(out, "int main(void)\n{\n    int lw_call;\n");
    LW_EACH(array, arrays)
        g_string_append_printf(out, "    char *%s = __builtin_malloc(lw_any);\n", *array);
    LW_EACH(array, arrays)
        g_string_append_printf(out, "    if (lw_any)\n        %s[lw_any] = lw_any;\n", *array);
    g_string_append_printf(out, "    for (lw_call = 0; lw_call < %d; lw_call++) {\n", TYPICAL_CALLS);
    LW_EACH(function, *functions)
        write_call(arena, out, *function);
    g_string_append(out, "    }\n");
    LW_EACH(array, arrays)
        g_string_append_printf(out, "    if (lw_any)\n        lw_any = %s[lw_any];\n", *array);
    g_string_append(out, "    return 0;\n}\n");
}

static const lw_file *with_model(lw_arena *arena, const lw_unit *unit, const lw_functions *functions)
{
    g_autoptr(GString) text = g_string_new_len(unit->file->text, (gssize)unit->file->size);
    g_string_append_c(text, '\n');
    LW_EACH(function, *functions)
        if ((*function)->unit == unit)
            write_wrapper(arena, text, *function);
    if (text->len == unit->file->size + 1)
        return NULL;
    if (functions->count && functions->items[0]->unit == unit)
        write_main(arena, text, functions);
    lw_file *file = LW_NEW(arena, lw_file);
    *file = *unit->file;
    file->size = text->len;
    file->text = memcpy(lw_alloc(arena, text->len + 1), text->str, text->len + 1);
    return file;
}

static bool check_errors(const lw_program *program, GError **error)
{
    const lw_diagnostic *first = program->errors.items;
    if (!program->errors.count)
        return true;
    g_autofree char *line = first->line ? g_strdup_printf(":%u", first->line) : g_strdup("");
    return lw_fail(error, "%s%s: %s; %s", first->path, line, first->message, first->remedy);
}

lw_modelled_files lw_add_caller_model(lw_arena *arena, const lw_program *program, const lw_strings *names,
                                      GError **error)
{
    lw_modelled_files files = {0};
    lw_functions functions = {0};
    if (!check_errors(program, error))
        return files;
    LW_EACH(name, *names) {
        const lw_function *function = find_function(program, *name, error);
        if (!function || !check_types(arena, function, error))
            return files;
        LW_EACH(earlier, functions)
            if (*earlier == function && !lw_fail(error, "%s is named twice; name it once", *name))
                return files;
        LW_PUSH(arena, functions, function);
    }
    LW_EACH(unit, program->units) {
        const lw_file *file = with_model(arena, *unit, &functions);
        if (file)
            LW_PUSH(arena, files, file);
    }
    return files;
}

/* ---- Finding it ---- */

static const lw_object *object_behind(lw_arena *arena, lw_program_facts *whole, const lw_stmt *loop,
                                      const char *name)
{
    const lw_expr *pointer = lw_make_load(arena, lw_make_place(arena, lw_local_named(loop, name)));
    return lw_points_to(whole, pointer)->items[0];
}

static bool find_callee(const lw_expr *expr, void *found)
{
    if (expr->kind == LW_EXPR_FUNCTION)
        *(const lw_function **)found = expr->function;
    return true;
}

const lw_callables *lw_find_callables(lw_arena *arena, const lw_program *program, lw_program_facts *whole,
                                      const lw_strings *names, GError **error)
{
    if (!check_errors(program, error))
        return NULL;
    if (!program->main) {
        lw_fail(error, "the files have a main that could not be set aside; leave its file out");
        return NULL;
    }
    lw_callables *all = LW_NEW(arena, lw_callables);
    LW_EACH(stmt, program->main->body->children)
        all->loan.calls = (*stmt)->kind == LW_STMT_FOR ? *stmt : all->loan.calls;
    all->any_array = object_behind(arena, whole, all->loan.calls, "lw_any_array");
    LW_PUSH(arena, all->loan.arrays, all->any_array);
    LW_EACH(name, *names) {
        lw_callable each = {
            .wrapper = find_function(program, lw_format(arena, LW_WRAPPER_PREFIX "%s", *name), error)};
        if (!each.wrapper)
            return NULL;
        lw_walk_stmt(each.wrapper->body, &(lw_visitor){.expr = find_callee, .data = (void *)&each.function});
        each.objects = LW_NEW_ARRAY(arena, const lw_object *, each.wrapper->parameters.count + 1);
        for (size_t i = 0; i < each.wrapper->parameters.count; i++)
            if (each.wrapper->parameters.items[i]->type->kind == LW_TYPE_POINTER) {
                each.objects[i] =
                    object_behind(arena, whole, all->loan.calls, array_name(arena, each.function, i));
                LW_PUSH(arena, all->loan.arrays, each.objects[i]);
            }
        LW_PUSH(arena, all->functions, each);
    }
    return lw_check_arguments_are_let_go(program, whole, all, error) ? all : NULL;
}
