/* Stores, and the statements that GLSL writes in its own way or not at all. */
#include "advisors/writers/vulkan/glsl.h"

#include "ir/print.h"

/* ---- Stores ---- */

static bool has_effect(const lw_expr *expr, const void *data)
{
    const lw_cu_printer *printer = data;
    return lw_cu_may_store(printer->source->plan->whole, expr) || expr->kind == LW_EXPR_CALL;
}

static bool stores(const lw_expr *expr, const void *whole)
{
    return lw_cu_may_store((lw_program_facts *)whole, expr);
}

/* The type in which a compound assignment or a step computes. */
static const lw_type *working_type(const lw_expr *write)
{
    const lw_type *type = lw_operand(write, 0)->type;
    if (write->kind == LW_EXPR_ASSIGN && type->kind != LW_TYPE_POINTER)
        return write->operand_type;
    return lw_gl_is_narrow(type) ? &lw_type_int : type;
}

static bool glsl_has(const lw_expr *write)
{
    const lw_type *type = lw_operand(write, 0)->type;
    return type->kind != LW_TYPE_POINTER && lw_same_type(type, working_type(write)) &&
           !lw_gl_function_for(write->op, type) && write->op != LW_OP_SHL && write->op != LW_OP_SHR;
}

static const lw_expr *term_of(lw_arena *arena, const lw_expr *write)
{
    if (write->kind == LW_EXPR_ASSIGN)
        return lw_operand(write, 1);
    lw_expr *one = lw_make_expr(arena, LW_EXPR_INT, &lw_type_int, NULL, NULL);
    one->integer = 1;
    return one;
}

/* What a compound assignment or a step makes of the old value. */
static const lw_expr *updated(lw_arena *arena, const lw_expr *write, lw_op op, const lw_expr *old)
{
    return lw_make_binary(arena, op, lw_make_cast(arena, working_type(write), old), term_of(arena, write));
}

/* A node that is printed as the given text. */
static const lw_expr *stand_in(lw_cu_printer *printer, const lw_type *type, lw_cu_code code)
{
    const lw_expr *node =
        lw_make_load(printer->arena, lw_make_place(printer->arena, lw_make_var(printer->arena, "", type)));
    g_hash_table_insert(printer->replaced, (void *)node,
                        (char *)lw_cu_wrap(printer->arena, code, LW_CU_POSTFIX));
    return node;
}

static lw_cu_code print_plain_store(lw_cu_printer *printer, const lw_expr *write, bool is_used)
{
    lw_arena *arena = printer->arena;
    const lw_expr *place = lw_operand(write, 0);
    const lw_type *type = place->type;
    if (write->op != LW_OP_NONE && (lw_any_in_expr(place, stores, printer->source->plan->whole) ||
                                    (is_used && write->is_postfix && type->kind == LW_TYPE_BOOL)))
        return lw_cu_refuse(
            printer->source,
            "GLSL must spell out the update of %s at line %u, which would repeat its side effects; "
            "give those a statement of their own",
            lw_expr_text(arena, place), printer->line);
    if (place->kind == LW_EXPR_VAR && lw_gl_alias(printer, place->var))
        return lw_gl_refuse_address(printer, place->var, NULL);
    const char *left = lw_cu_expr(printer, place, LW_CU_PREFIX);
    lw_cu_code value =
        lw_gl_cast(printer, type,
                   write->op == LW_OP_NONE ? lw_operand(write, 1)
                                           : updated(arena, write, write->op, lw_make_load(arena, place)));
    bool is_stored = lw_gl_is_stored(printer, place);
    value = is_stored ? lw_gl_to_stored(printer->source, type, value) : value;
    lw_cu_code code = {lw_format(arena, "%s = %s", left, lw_cu_wrap(arena, value, LW_CU_ASSIGNMENT)),
                       LW_CU_ASSIGNMENT};
    code = is_used && is_stored ? lw_gl_from_stored(printer->source, type, code) : code;
    if (!is_used || !write->is_postfix)
        return code;
    lw_op back = write->op == LW_OP_ADD ? LW_OP_SUB : LW_OP_ADD;
    return lw_gl_cast(printer, type, updated(arena, write, back, stand_in(printer, type, code)));
}

static lw_cu_code print_store(lw_cu_printer *printer, const lw_expr *write, bool is_used)
{
    if (write->op == LW_OP_NONE || !glsl_has(write))
        return print_plain_store(printer, write, is_used);
    lw_arena *arena = printer->arena;
    const char *place = lw_cu_expr(printer, lw_operand(write, 0), LW_CU_POSTFIX), *op = lw_op_text(write->op);
    if (write->kind == LW_EXPR_ASSIGN)
        return (lw_cu_code){lw_format(arena, "%s %s= %s", place, op,
                                      lw_gl_converted(printer, lw_operand(write, 1), write->operand_type)),
                            LW_CU_ASSIGNMENT};
    return write->is_postfix ? (lw_cu_code){lw_format(arena, "%s%s%s", place, op, op), LW_CU_POSTFIX}
                             : (lw_cu_code){lw_format(arena, "%s%s%s", op, op, place), LW_CU_PREFIX};
}

lw_cu_code lw_gl_write(lw_cu_printer *printer, const lw_expr *expr, bool is_used)
{
    const lw_update *update = g_hash_table_lookup(printer->context->updates, expr);
    if (update && is_used)
        return lw_cu_refuse(printer->source,
                            "line %u uses the value of an atomic update; make it a statement of its own",
                            printer->line);
    if (update)
        return lw_cu_atomic(printer, update);
    lw_cu_code code = print_store(printer, expr, is_used);
    const lw_expr *place = lw_operand(expr, 0);
    if (place->kind == LW_EXPR_VAR && !g_hash_table_contains(printer->replaced, place) &&
        !lw_gl_is_stored(printer, place))
        lw_gl_note_store(printer, place->var);
    const char *timing = g_hash_table_lookup(printer->marks, expr);
    if (timing)
        code = (lw_cu_code){lw_format(printer->arena, "%s, %s", timing, code.text), LW_CU_COMMA};
    return code;
}

lw_cu_code lw_gl_atomic(lw_cu_printer *printer, const lw_update *update, const char *combiner,
                        const char *term, const char *value)
{
    lw_arena *arena = printer->arena;
    lw_gl_shader *shader = lw_gl_shader_of(printer->source);
    const lw_expr *write = update->assignment, *place = lw_operand(write, 0);
    const lw_type *type = place->type;
    const char *address = lw_cu_wrap(arena, lw_gl_address_of(printer, place), LW_CU_ASSIGNMENT);
    const char *name = lw_cu_type(printer->source, type);
    const char *suffix =
        lw_gl_is_narrow(type) ? lw_format(arena, "_%s", lw_gl_stored_type(printer->source, type)) : "";
    shader->includes[LW_GL_ATOMICS] = true;
    bool is_logical = update->combine == LW_COMBINE_AND || update->combine == LW_COMBINE_OR;
    if (term && !is_logical && type->kind != LW_TYPE_BOOL) {
        bool adds = !*suffix && g_str_equal(combiner, lw_cu_combiner(LW_COMBINE_SUM));
        shader->adds_reals |= adds && type->kind == LW_TYPE_FLOAT;
        bool is_alike = write->kind == LW_EXPR_ASSIGN && write->op != LW_OP_NONE &&
                        lw_same_type(lw_operand(write, 1)->type, type);
        term = is_alike ? term : lw_format(arena, "%s(%s)", name, term);
        return (lw_cu_code){
            adds ? lw_format(arena, "lw_atomic_add(%s, %s)", address, term)
                 : lw_format(arena, "lw_atomic%s(%s, %s, %s)", suffix, address, combiner, term),
            LW_CU_POSTFIX};
    }
    if (shader->statement != write ||
        (term && (update->old_value || lw_any_in_expr(lw_operand(write, write->operands.count - 1), stores,
                                                      printer->source->plan->whole))))
        return lw_cu_refuse(
            printer->source,
            "the atomic update at line %u needs a loop in GLSL; make it a plain statement of its own",
            printer->line);
    const lw_expr *old = stand_in(printer, type, (lw_cu_code){"lw_old", LW_CU_PRIMARY});
    value = lw_gl_converted(
        printer, write->op == LW_OP_NONE ? lw_operand(write, 1) : updated(arena, write, write->op, old),
        type);
    lw_cu_line(printer, "{");
    lw_cu_line(printer, "%s = %s;",
               lw_cu_declaration(printer->source, lw_pointer_to(arena, type), "lw_place"), address);
    lw_cu_line(printer, "%s lw_old = %s;", name, lw_gl_cell(printer->source, type, "lw_place", NULL));
    lw_cu_line(printer, "while (!lw_replace%s(lw_place, lw_old, %s)) {}", suffix, value);
    lw_cu_line(printer, "}");
    return (lw_cu_code){"", LW_CU_PRIMARY};
}

/* ---- Expressions whose values are not used ---- */

static const lw_expr *without_void_casts(const lw_expr *expr)
{
    while (expr->kind == LW_EXPR_CAST && expr->type->kind == LW_TYPE_VOID)
        expr = lw_operand(expr, 0);
    return expr;
}

static bool is_comma(const lw_expr *expr)
{
    return expr->kind == LW_EXPR_BINARY && expr->op == LW_OP_COMMA;
}

const char *lw_gl_effect(lw_cu_printer *printer, const lw_expr *expr)
{
    expr = without_void_casts(expr);
    if (!is_comma(expr))
        return (lw_is_assignment(expr) ? lw_gl_write(printer, expr, false) : lw_cu_print(printer, expr)).text;
    const char *first = lw_gl_effect(printer, lw_operand(expr, 0));
    return lw_format(printer->arena, "%s, %s", first, lw_gl_effect(printer, lw_operand(expr, 1)));
}

static bool is_exit(const lw_expr *expr, const void *loop)
{
    LW_EACH(exit, ((const lw_loop *)loop)->exits)
        if (*exit == expr)
            return true;
    return false;
}

static bool is_block(const lw_expr *expr, G_GNUC_UNUSED const void *data)
{
    return expr->kind == LW_EXPR_STATEMENTS;
}

static void give_up(lw_cu_printer *printer, const lw_expr *call)
{
    if (printer->source->callee)
        lw_cu_refuse(
            printer->source,
            "line %u may stop the program, and a GLSL thread cannot end within a called function; make that "
            "test in the loop itself",
            printer->line);
    lw_gl_shader_of(printer->source)->gives_up = true;
    lw_cu_line(printer, "lw_give_up(%s); /* the original loop will call %s */",
               lw_cu_binding_of(printer, printer->context->alarm).name, lw_direct_callee(call)->name);
    lw_cu_line(printer, "return;");
}

/* What assert expands to becomes statements. */
static void print_effect(lw_cu_printer *printer, const lw_expr *expr)
{
    const lw_loop *loop = printer->context->loop;
    expr = without_void_casts(expr);
    bool needs_statements = lw_any_in_expr(expr, is_exit, loop) || lw_any_in_expr(expr, is_block, NULL);
    if (is_exit(expr, loop))
        give_up(printer, expr);
    else if (expr->kind == LW_EXPR_STATEMENTS)
        lw_cu_stmt(printer, expr->body);
    else if (needs_statements && is_comma(expr)) {
        print_effect(printer, lw_operand(expr, 0));
        print_effect(printer, lw_operand(expr, 1));
    } else if (needs_statements && expr->kind == LW_EXPR_CONDITIONAL) {
        lw_cu_line(printer, "if (%s) {", lw_cu_test_text(printer, lw_operand(expr, 0)));
        print_effect(printer, lw_operand(expr, 1));
        lw_cu_line(printer, "} else {");
        print_effect(printer, lw_operand(expr, 2));
        lw_cu_line(printer, "}");
    } else if (lw_any_in_expr(expr, has_effect, printer)) {
        lw_gl_shader_of(printer->source)->statement = expr;
        const char *text = lw_gl_effect(printer, expr);
        if (*text)
            lw_cu_line(printer, "%s;", text);
    }
}

/* ---- Control ---- */

void lw_gl_open_strips(lw_cu_printer *printer, char axis, const char *trips, const char *number)
{
    const char *strip = lw_cu_outer_name(printer, "strip"), *row = lw_cu_outer_name(printer, "nth_row");
    lw_cu_line(printer,
               "for (lw_strip %s = lw_first_strip(lw_first_%c(), lw_step_%c(), %s); %s.first < %s; %s.first "
               "+= %s.step) {",
               strip, axis, axis, trips, strip, trips, strip, strip);
    lw_cu_line(printer, "[[unroll]] for (int %s = 0; %s < LW_STRIP_ROWS; %s++) {", row, row, row);
    lw_cu_line(printer, "long %s = %s.first + %s;", number, strip, row);
    lw_cu_line(printer, "if (%s >= %s.rows || %s >= %s)", row, strip, number, trips);
    lw_cu_line(printer, "    break;");
}

static bool is_load(const lw_expr *expr, G_GNUC_UNUSED const void *data)
{
    return expr->kind == LW_EXPR_LOAD;
}

/* A loop needs lw_goes_on unless it has a way out before anything in it has changed. */
const char *lw_gl_first_test(lw_cu_printer *printer, const lw_stmt *loop)
{
    const lw_expr *test = loop->expr;
    if (test && test->kind == LW_EXPR_INT && test->integer == 0)
        return NULL;
    bool is_tested_first = loop->kind != LW_STMT_DO && test && lw_any_in_expr(test, is_load, NULL) &&
                           !lw_any_in_expr(test, stores, printer->source->plan->whole);
    return is_tested_first ? NULL : "lw_goes_on()";
}

static bool is_case(const lw_stmt *stmt)
{
    return stmt->kind == LW_STMT_CASE || stmt->kind == LW_STMT_DEFAULT;
}

static void check_case(lw_cu_printer *printer, const lw_stmt *stmt)
{
    const lw_stmt *around = stmt->parent;
    while (is_case(around) || (around->kind == LW_STMT_BLOCK && around->text))
        around = around->parent;
    if (around != stmt->target && around != stmt->target->body)
        lw_cu_refuse(printer->source,
                     "the case at line %u is within another statement, which GLSL forbids; use an if",
                     printer->line);
}

static void check_switch(lw_cu_printer *printer, const lw_stmt *stmt)
{
    const lw_stmt *first = stmt->body;
    while (first->kind == LW_STMT_BLOCK && first->children.count)
        first = first->children.items[0];
    if (stmt->expr->type->size > lw_type_int.size || !is_case(first))
        lw_cu_refuse(printer->source,
                     "GLSL needs the switch at line %u to be on an int, and to start with a case",
                     printer->line);
}

static bool ends_in_break(const lw_stmt *stmt)
{
    if (stmt->kind == LW_STMT_BLOCK && stmt->children.count)
        return ends_in_break(stmt->children.items[stmt->children.count - 1]);
    return is_case(stmt) ? ends_in_break(stmt->body) : stmt->kind == LW_STMT_BREAK;
}

bool lw_gl_stmt(lw_cu_printer *printer, const lw_stmt *stmt)
{
    switch (stmt->kind) {
    case LW_STMT_EXPR:
        print_effect(printer, stmt->expr);
        return true;
    case LW_STMT_BLOCK:
        for (size_t i = 0; stmt->text && i < stmt->children.count; i++)
            lw_cu_stmt(printer, stmt->children.items[i]);
        return stmt->text != NULL;
    case LW_STMT_DECLARE:
        LW_EACH(var, stmt->vars)
            if ((*var)->init && (*var)->type->kind == LW_TYPE_ARRAY && lw_cu_may_be_jumped_over(stmt))
                lw_cu_refuse(printer->source, "a case may skip the values of %s; put braces round its case",
                             (*var)->name);
        return false;
    case LW_STMT_SWITCH:
        check_switch(printer, stmt);
        lw_cu_line(printer, "switch (%s) {", lw_cu_expr(printer, stmt->expr, LW_CU_COMMA));
        lw_cu_contents(printer, stmt->body);
        if (!ends_in_break(stmt->body)) /* the last label must have a statement */
            lw_cu_line(printer, "break;");
        lw_cu_line(printer, "}");
        return true;
    case LW_STMT_CASE:
    case LW_STMT_DEFAULT:
        check_case(printer, stmt);
        return false;
    case LW_STMT_LABEL:
        lw_cu_stmt(printer, stmt->body);
        return true;
    case LW_STMT_GOTO:
        lw_cu_refuse(printer->source, "line %u has a goto, which GLSL lacks; use break, continue or a flag",
                     printer->line);
        return true;
    default:
        return false;
    }
}
