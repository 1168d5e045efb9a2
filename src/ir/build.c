#include "ir/build.h"

/* ---- Making ---- */

const lw_expr *lw_make_value(lw_arena *arena, const lw_var *var)
{
    return lw_make_load(arena, lw_make_place(arena, var));
}

const lw_expr *lw_make_integer(lw_arena *arena, const lw_type *type, int64_t value)
{
    lw_expr *expr = lw_make_expr(arena, LW_EXPR_INT, type, NULL, NULL);
    expr->integer = value;
    return expr;
}

const lw_expr *lw_make_real(lw_arena *arena, const lw_type *type, double value)
{
    lw_expr *expr = lw_make_expr(arena, LW_EXPR_FLOAT, type, NULL, NULL);
    expr->real = value;
    return expr;
}

const lw_expr *lw_make_unary(lw_arena *arena, lw_op op, const lw_expr *operand)
{
    lw_expr *expr =
        lw_make_expr(arena, LW_EXPR_UNARY, op == LW_OP_NOT ? &lw_type_int : operand->type, operand, NULL);
    expr->op = op;
    return expr;
}

const lw_expr *lw_make_element(lw_arena *arena, const lw_expr *array, const lw_expr *subscript)
{
    const lw_type *element = array->type->target;
    if (array->type->kind == LW_TYPE_ARRAY)
        array = lw_make_expr(arena, LW_EXPR_DECAY, lw_pointer_to(arena, element), array, NULL);
    return lw_make_expr(arena, LW_EXPR_INDEX, element, array, subscript);
}

static lw_type *function_type(lw_arena *arena, const lw_type *result)
{
    lw_type *type = LW_NEW(arena, lw_type);
    *type = (lw_type){
        .kind = LW_TYPE_FUNCTION, .size = -1, .length = -1, .target = result, .has_prototype = true};
    return type;
}

const lw_expr *lw_make_library_call(lw_arena *arena, const char *name, const lw_type *result,
                                    const lw_expr *first, const lw_expr *second)
{
    lw_type *type = function_type(arena, result);
    lw_function *function = LW_NEW(arena, lw_function);
    *function = (lw_function){.name = name, .type = type};
    lw_expr *callee = lw_make_expr(arena, LW_EXPR_FUNCTION, lw_pointer_to(arena, type), NULL, NULL);
    callee->function = function;
    lw_expr *call = lw_make_expr(arena, LW_EXPR_CALL, result, callee, first);
    LW_PUSH(arena, type->parameters, first->type);
    if (second) {
        LW_PUSH(arena, call->operands, second);
        LW_PUSH(arena, type->parameters, second->type);
    }
    return call;
}

const lw_type *lw_variable_array_of(lw_arena *arena, const lw_type *element, const lw_expr *length)
{
    lw_type *type = LW_NEW(arena, lw_type);
    *type = (lw_type){.kind = LW_TYPE_ARRAY,
                      .size = -1,
                      .align = element->align,
                      .target = element,
                      .length = -1,
                      .variable_length = length};
    return type;
}

static lw_stmt *made(lw_arena *arena, lw_stmt model)
{
    lw_stmt *stmt = LW_NEW(arena, lw_stmt);
    *stmt = model;
    return stmt;
}

const lw_stmt *lw_make_block(lw_arena *arena, lw_stmts children)
{
    return made(arena, (lw_stmt){.kind = LW_STMT_BLOCK, .children = children});
}

const lw_stmt *lw_make_declaration(lw_arena *arena, const lw_var *var)
{
    lw_stmt *stmt = made(arena, (lw_stmt){.kind = LW_STMT_DECLARE});
    LW_PUSH(arena, stmt->vars, var);
    for (const lw_type *type = var->type; type; type = type->target)
        if (type->variable_length)
            LW_PUSH(arena, stmt->lengths, type->variable_length);
    return stmt;
}

const lw_stmt *lw_make_assignment(lw_arena *arena, const lw_expr *place, lw_op op, const lw_expr *value)
{
    const lw_type *type = place->type;
    const lw_type *computed = op != LW_OP_NONE && type->size < lw_type_int.size ? &lw_type_int : type;
    lw_expr *expr = lw_make_expr(arena, LW_EXPR_ASSIGN, type, place,
                                 lw_make_cast(arena, computed, lw_make_cast(arena, type, value)));
    expr->op = op;
    expr->operand_type = computed;
    return made(arena, (lw_stmt){.kind = LW_STMT_EXPR, .expr = expr});
}

const lw_stmt *lw_make_if(lw_arena *arena, const lw_expr *test, const lw_stmt *body)
{
    return made(arena, (lw_stmt){.kind = LW_STMT_IF, .expr = test, .body = body});
}

const lw_stmt *lw_make_counting_loop(lw_arena *arena, lw_var *index, const lw_expr *bound, lw_stmts body)
{
    index->init = lw_make_long(arena, 0);
    lw_expr *step = lw_make_expr(arena, LW_EXPR_STEP, index->type, lw_make_place(arena, index), NULL);
    step->op = LW_OP_ADD;
    step->is_postfix = true;
    return made(arena, (lw_stmt){.kind = LW_STMT_FOR,
                                 .init = lw_make_declaration(arena, index),
                                 .expr = lw_make_binary(arena, LW_OP_LT, lw_make_value(arena, index), bound),
                                 .step = step,
                                 .body = lw_make_block(arena, body)});
}

/* ---- Copying ---- */

static GHashTable *copies_of(lw_copier *copier)
{
    if (!copier->copies)
        copier->copies = lw_pointer_map(copier->arena);
    return copier->copies;
}

void lw_substitute(lw_copier *copier, const lw_var *original, const lw_var *copy)
{
    g_hash_table_insert(copies_of(copier), (void *)original, (void *)copy);
}

/* All types that derive from one declaration share its lengths. */
static const lw_expr *copy_length(lw_copier *copier, const lw_expr *length)
{
    const lw_expr *copy = g_hash_table_lookup(copies_of(copier), length);
    if (!copy) {
        copy = lw_copy_expr(copier, length);
        g_hash_table_insert(copier->copies, (void *)length, (void *)copy);
    }
    return copy;
}

static const lw_type *copy_type(lw_copier *copier, const lw_type *type)
{
    if (!copier->adapt || (type->kind != LW_TYPE_POINTER && type->kind != LW_TYPE_ARRAY))
        return type;
    lw_type *copy = LW_NEW(copier->arena, lw_type);
    *copy = *type;
    copy->variable_length = type->variable_length ? copy_length(copier, type->variable_length) : NULL;
    copy->target = copy_type(copier, type->target);
    return copy;
}

static const lw_var *copy_var(lw_copier *copier, const lw_var *var, bool is_declared)
{
    const lw_var *known = is_declared ? NULL : g_hash_table_lookup(copies_of(copier), var);
    if (known || (!is_declared && !copier->adapt))
        return known ? known : var;
    lw_var *copy = lw_make_var(copier->arena, var->name, copy_type(copier, var->type));
    copy->init = is_declared ? lw_copy_expr(copier, var->init) : NULL;
    lw_substitute(copier, var, copy);
    if (copier->adapt)
        copier->adapt(copier, var, copy, is_declared);
    return copy;
}

const lw_expr *lw_copy_expr(lw_copier *copier, const lw_expr *expr)
{
    const lw_expr *replacement = expr && copier->replace ? copier->replace(copier, expr) : NULL;
    if (!expr || replacement)
        return replacement;
    lw_expr *copy = LW_NEW(copier->arena, lw_expr);
    *copy = *expr;
    copy->id = 0;
    copy->operands = (lw_exprs){0};
    if (expr->kind == LW_EXPR_VAR)
        copy->var = copy_var(copier, expr->var, false);
    LW_EACH(operand, expr->operands)
        LW_PUSH(copier->arena, copy->operands, lw_copy_expr(copier, *operand));
    copy->type = copy_type(copier, expr->type);
    return copy;
}

const lw_stmt *lw_copy_stmt(lw_copier *copier, const lw_stmt *stmt)
{
    if (!stmt)
        return NULL;
    lw_stmt *copy = made(copier->arena, (lw_stmt){.kind = stmt->kind});
    LW_EACH(var, stmt->vars)
        LW_PUSH(copier->arena, copy->vars, copy_var(copier, *var, true));
    LW_EACH(length, stmt->lengths)
        LW_PUSH(copier->arena, copy->lengths, copy_length(copier, *length));
    copy->init = lw_copy_stmt(copier, stmt->init);
    copy->expr = lw_copy_expr(copier, stmt->expr);
    copy->step = lw_copy_expr(copier, stmt->step);
    copy->body = lw_copy_stmt(copier, stmt->body);
    copy->otherwise = lw_copy_stmt(copier, stmt->otherwise);
    LW_EACH(child, stmt->children)
        LW_PUSH(copier->arena, copy->children, lw_copy_stmt(copier, *child));
    return copy;
}

/* ---- Linking ---- */

typedef struct {
    lw_arena *arena;
    lw_program *program;
    lw_function *function;
    lw_origin origin; /* of the statement in hand */
} linker;

static void link_var(linker *l, lw_var *var, const lw_stmt *declaration)
{
    var->id = ++l->program->var_count;
    var->storage = declaration ? LW_STORAGE_LOCAL : LW_STORAGE_PARAMETER;
    var->origin = l->origin;
    var->unit = l->function->unit;
    var->function = l->function;
    var->declaration = declaration;
    if (!declaration) {
        LW_PUSH(l->arena, l->function->parameters, var);
        LW_PUSH(l->arena, ((lw_type *)l->function->type)->parameters, var->type);
    }
}

static const lw_function *link_function(linker *l, const lw_function *wanted)
{
    LW_EACH(known, l->program->functions)
        if (g_str_equal((*known)->name, wanted->name))
            return *known;
    lw_function *function = LW_NEW(l->arena, lw_function);
    *function = *wanted;
    function->id = (uint32_t)l->program->functions.count + 1;
    LW_PUSH(l->arena, l->program->functions, function);
    return function;
}

static bool link_expr(const lw_expr *node, void *data)
{
    linker *l = data;
    lw_expr *expr = (lw_expr *)node;
    expr->id = ++l->program->expr_count;
    expr->origin = l->origin;
    if (expr->kind == LW_EXPR_VAR && !expr->var->id)
        link_var(l, (lw_var *)expr->var, NULL);
    if (expr->kind == LW_EXPR_FUNCTION)
        expr->function = link_function(l, expr->function);
    return true;
}

static bool link_stmt(const lw_stmt *node, void *data)
{
    linker *l = data;
    lw_stmt *stmt = (lw_stmt *)node;
    stmt->id = ++l->program->stmt_count;
    l->origin.range.line = l->origin.range.begin = l->origin.range.end = stmt->id;
    l->origin.spelling = l->origin.range;
    stmt->origin = l->origin;
    stmt->function = l->function;
    LW_EACH(var, stmt->vars)
        link_var(l, (lw_var *)*var, stmt);
    const lw_stmt *parts[] = {stmt->init, stmt->body, stmt->otherwise};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i])
            ((lw_stmt *)parts[i])->parent = stmt;
    LW_EACH(child, stmt->children)
        ((lw_stmt *)*child)->parent = stmt;
    return true;
}

const lw_program *lw_link_body(lw_arena *arena, const char *name, const lw_stmt *body)
{
    static const lw_type no_value = {.kind = LW_TYPE_VOID, .name = "void", .size = -1, .length = -1};
    lw_file *file = LW_NEW(arena, lw_file);
    lw_unit *unit = LW_NEW(arena, lw_unit);
    linker l = {arena, LW_NEW(arena, lw_program), LW_NEW(arena, lw_function), {.range = {file, .column = 1}}};
    *file = (lw_file){.path = name, .real_path = name};
    *unit = (lw_unit){.file = file, .directory = "/"};
    *l.function = (lw_function){.id = 1,
                                .name = name,
                                .type = function_type(arena, &no_value),
                                .origin = l.origin,
                                .unit = unit,
                                .body = body};
    l.program->compiler = "cc";
    LW_PUSH(arena, l.program->files, file);
    LW_PUSH(arena, l.program->units, unit);
    LW_PUSH(arena, l.program->functions, l.function);
    lw_walk_stmt(body, &(lw_visitor){link_stmt, link_expr, &l});
    return l.program;
}
