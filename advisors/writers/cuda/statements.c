/* Statements and declarations as C++. */
#include "advisors/writers/cuda/language.h"

#include <inttypes.h>
#include <string.h>

/* ---- Declarations ---- */

bool lw_cu_define_constant(lw_cu_printer *printer, const lw_var *var, lw_cu_binding *binding)
{
    if (lw_is_automatic(var) || !var->function || !var->unit || lw_holds_pointers(var->type) ||
        lw_may_be_written(printer->source->plan->whole, var))
        return false;
    *binding = (lw_cu_binding){.name = lw_cu_outer_name(printer, var->name), .is_const = true};
    lw_cu_prologue_line(printer, lw_format(printer->arena, "%s%s = %s;",
                                           printer->source->language ? "" : "static const ",
                                           lw_cu_declaration(printer->source, var->type, binding->name),
                                           lw_cu_initializer(printer, var->type, var->init)));
    return true;
}

/* C takes a length such as a `const int` for a variable one. 0 unless all are fixed, and the array is small.
 */
static int64_t count_fixed_elements(const lw_cu_source *source, const lw_type *type)
{
    int64_t count = 1, most = LW_CU_MOST_LOCAL_BYTES / MAX(lw_cu_flat_element(type)->size, 1);
    for (; lw_cu_is_variable_array(type); type = type->target) {
        int64_t length = type->length;
        if (type->variable_length && !lw_constant_value(source->plan->whole, type->variable_length, &length))
            return 0;
        if (length <= 0 || length > most / count)
            return 0;
        count *= length;
    }
    return count;
}

static bool declare_fixed(lw_cu_printer *printer, const lw_var *var)
{
    lw_cu_source *source = printer->source;
    int64_t count =
        lw_cu_is_variable_array(var->type) && !source->language ? count_fixed_elements(source, var->type) : 0;
    if (count == 0)
        return false;
    const char *name = lw_cu_block_name(printer, var->name);
    lw_cu_bind(printer, var, (lw_cu_binding){.name = name, .is_indirect = true});
    lw_cu_line(printer, "%s;",
               lw_cu_declaration(source, lw_cu_flat_element(var->type),
                                 lw_format(printer->arena, "%s[%ld]", name, (long)count)));
    return true;
}

static void declare(lw_cu_printer *printer, const lw_stmt *stmt, const lw_var *var)
{
    lw_cu_source *source = printer->source;
    if (!lw_is_automatic(var))
        return;
    lw_cu_declare_lengths(printer, var, stmt->origin.range);
    if (printer->dialect->declare && printer->dialect->declare(printer, var))
        return;
    if (source->language && source->language->declare(printer, var))
        return;
    if (declare_fixed(printer, var))
        return;
    if (lw_cu_is_variable_array(var->type) || var->type->size > LW_CU_MOST_LOCAL_BYTES)
        lw_cu_refuse(
            source,
            "each thread would need its own %s, declared at line %u, which is too large or of no fixed "
            "size; give it a small constant size, or declare it before the loop",
            var->name, printer->line);
    const char *name = lw_cu_block_name(printer, var->name);
    lw_cu_bind(printer, var, (lw_cu_binding){.name = name});
    const char *declaration = lw_cu_declaration(source, var->type, name);
    const char *value = var->init ? lw_cu_initializer(printer, var->type, var->init) : NULL;
    if (value && !lw_cu_may_be_jumped_over(stmt)) {
        lw_cu_line(printer, "%s = %s;", declaration, value);
        return;
    }
    lw_cu_line(printer, "%s;", declaration);
    if (value && var->type->kind != LW_TYPE_ARRAY)
        lw_cu_line(printer, "%s = %s;", name, value);
    else if (value)
        lw_cu_line(printer, "{ %s = %s; memcpy(%s, lw_value, sizeof %s); }",
                   lw_cu_declaration(source, var->type, "lw_value"), value, name, name);
}

/* ---- Control ---- */

void lw_cu_contents(lw_cu_printer *printer, const lw_stmt *stmt)
{
    size_t names = printer->block_names.count;
    if (stmt->kind == LW_STMT_BLOCK)
        LW_EACH(child, stmt->children)
            lw_cu_stmt(printer, *child);
    else
        lw_cu_stmt(printer, stmt);
    printer->block_names.count = names;
}

static void print_if(lw_cu_printer *printer, const lw_stmt *stmt)
{
    lw_cu_line(printer, "if (%s) {", lw_cu_test_text(printer, stmt->expr));
    lw_cu_contents(printer, stmt->body);
    while (stmt->otherwise && stmt->otherwise->kind == LW_STMT_IF) {
        stmt = stmt->otherwise;
        lw_cu_line(printer, "} else if (%s) {", lw_cu_test_text(printer, stmt->expr));
        lw_cu_contents(printer, stmt->body);
    }
    if (stmt->otherwise) {
        lw_cu_line(printer, "} else {");
        lw_cu_contents(printer, stmt->otherwise);
    }
    lw_cu_line(printer, "}");
}

static const char *first_test_of(lw_cu_printer *printer, const lw_stmt *loop)
{
    const lw_cu_language *language = printer->source->language;
    return language && loop->kind != LW_STMT_SWITCH ? language->first_test(printer, loop) : NULL;
}

/* What stands in the header of a for, a while or a switch. */
static const char *header_test(lw_cu_printer *printer, const lw_stmt *stmt)
{
    const char *first = first_test_of(printer, stmt);
    return first ? first : stmt->expr ? lw_cu_test_text(printer, stmt->expr) : NULL;
}

/* It begins with the test for which the header has no room. */
static void print_body(lw_cu_printer *printer, const lw_stmt *stmt)
{
    const char *test = first_test_of(printer, stmt);
    if (test && stmt->kind != LW_STMT_DO)
        test = stmt->expr && (stmt->expr->kind != LW_EXPR_INT || !stmt->expr->integer)
                   ? lw_format(printer->arena, "(%s)", lw_cu_test_text(printer, stmt->expr))
                   : NULL;
    if (test) {
        lw_cu_line(printer, "if (!%s)", test);
        lw_cu_line(printer, "    break;");
    }
    lw_cu_contents(printer, stmt->body);
}

static void print_for(lw_cu_printer *printer, const lw_stmt *stmt)
{
    size_t names = printer->block_names.count;
    GString *out = printer->out, *first = lw_cu_new_text(printer->arena);
    printer->out = first;
    printer->depth++;
    if (stmt->init)
        lw_cu_stmt(printer, stmt->init);
    printer->depth--;
    printer->out = out;

    /* A first clause that has become several statements goes before the loop. */
    bool fits = !first->len || strchr(first->str, '\n') == first->str + first->len - 1;
    if (!fits) {
        lw_cu_line(printer, "{");
        g_string_append(out, first->str);
    }
    const char *test = header_test(printer, stmt);
    const char *step = stmt->step ? lw_format(printer->arena, " %s", lw_cu_effect(printer, stmt->step)) : "";
    lw_cu_line(printer, "for (%s%s;%s) {",
               fits && first->len ? g_strstrip(lw_strdup(printer->arena, lw_cu_unmarked(first->str))) : ";",
               test ? lw_format(printer->arena, " %s", test) : "", step);
    print_body(printer, stmt);
    lw_cu_line(printer, "}");
    if (!fits)
        lw_cu_line(printer, "}");
    printer->block_names.count = names;
}

static void print_label(lw_cu_printer *printer, const char *label, const lw_stmt *body)
{
    bool prints_nothing = body->kind == LW_STMT_EMPTY || body->kind == LW_STMT_DECLARE;
    lw_cu_append_line(printer->out, printer->depth - 1,
                      lw_format(printer->arena, "%s%s:%s", printer->cause, label, prints_nothing ? ";" : ""));
    lw_cu_stmt(printer, body);
}

static const char *case_value(lw_cu_printer *printer, const lw_stmt *stmt, int64_t value)
{
    lw_expr constant = {.kind = LW_EXPR_INT, .type = stmt->target->expr->type, .integer = value};
    return lw_cu_integer(printer, &constant).text;
}

/* nvcc accepts GNU's `case 1 ... 3` and then miscompiles it, so a range is spelt out. */
static void print_case(lw_cu_printer *printer, const lw_stmt *stmt)
{
    enum { WIDEST_RANGE = 256 };
    uint64_t others = (uint64_t)stmt->high - (uint64_t)stmt->low;
    const char *label = lw_format(printer->arena, "case %s", case_value(printer, stmt, stmt->low));
    if (others >= WIDEST_RANGE)
        lw_cu_refuse(printer->source,
                     "CUDA has no case ranges, and the one at line %u is too wide to spell out; use an if",
                     stmt->origin.range.line);
    for (uint64_t i = 1; i <= others && others < WIDEST_RANGE; i++)
        label = lw_format(printer->arena, "%s: case %s", label,
                          case_value(printer, stmt, (int64_t)((uint64_t)stmt->low + i)));
    print_label(printer, label, stmt->body);
}

static void print_braced(lw_cu_printer *printer, const char *keyword, const lw_stmt *stmt)
{
    lw_cu_line(printer, "%s (%s) {", keyword, header_test(printer, stmt));
    print_body(printer, stmt);
    lw_cu_line(printer, "}");
}

static void print_return(lw_cu_printer *printer, const lw_stmt *stmt)
{
    const lw_type *result = stmt->function->type->target;
    if (result->kind != LW_TYPE_VOID) {
        lw_cu_line(printer, "return %s;",
                   stmt->expr ? lw_cu_converted(printer, stmt->expr, result)
                              : lw_cu_initializer(printer, result, NULL));
        return;
    }
    if (stmt->expr)
        lw_cu_line(printer, "%s;", lw_cu_effect(printer, stmt->expr));
    lw_cu_line(printer, "return;");
}

/* A loop that has one is ported only if no iteration can come to it. */
static bool leaves_kernel(const lw_cu_printer *printer, const lw_stmt *stmt)
{
    if (printer->source->callee || !printer->context)
        return false;
    return stmt->kind == LW_STMT_RETURN || (stmt->kind == LW_STMT_GOTO && stmt->target &&
                                            !lw_stmt_contains(printer->context->loop->stmt, stmt->target));
}

static void print_as_written(lw_cu_printer *printer, const lw_stmt *stmt)
{
    if (leaves_kernel(printer, stmt)) {
        lw_cu_line(printer, "; /* no iteration comes to this %s */",
                   stmt->kind == LW_STMT_GOTO ? "goto" : "return");
        return;
    }
    if (printer->source->language && printer->source->language->stmt(printer, stmt))
        return;
    switch (stmt->kind) {
    case LW_STMT_EMPTY:
        break;
    case LW_STMT_EXPR:
        lw_cu_line(printer, "%s;", lw_cu_effect(printer, stmt->expr));
        break;
    case LW_STMT_DECLARE:
        LW_EACH(var, stmt->vars)
            declare(printer, stmt, *var);
        break;
    case LW_STMT_BLOCK:
        lw_cu_line(printer, "{");
        lw_cu_contents(printer, stmt);
        lw_cu_line(printer, "}");
        break;
    case LW_STMT_IF:
        print_if(printer, stmt);
        break;
    case LW_STMT_FOR:
        print_for(printer, stmt);
        break;
    case LW_STMT_WHILE:
    case LW_STMT_SWITCH:
        print_braced(printer, stmt->kind == LW_STMT_WHILE ? "while" : "switch", stmt);
        break;
    case LW_STMT_DO:
        lw_cu_line(printer, "do {");
        print_body(printer, stmt);
        lw_cu_line(printer, "} while (%s);", lw_cu_test_text(printer, stmt->expr));
        break;
    case LW_STMT_CASE:
        print_case(printer, stmt);
        break;
    case LW_STMT_DEFAULT:
        print_label(printer, "default", stmt->body);
        break;
    case LW_STMT_LABEL:
        print_label(printer, lw_cu_legal_name(printer->source, stmt->text), stmt->body);
        break;
    case LW_STMT_GOTO:
        if (stmt->target)
            lw_cu_line(printer, "goto %s;", lw_cu_legal_name(printer->source, stmt->target->text));
        else
            lw_cu_refuse(printer->source, "line %u has a computed goto; use a switch", printer->line);
        break;
    case LW_STMT_BREAK:
    case LW_STMT_CONTINUE:
        lw_cu_line(printer, stmt->kind == LW_STMT_BREAK ? "break;" : "continue;");
        break;
    case LW_STMT_RETURN:
        print_return(printer, stmt);
        break;
    case LW_STMT_OPAQUE:
        lw_cu_refuse(printer->source,
                     "line %u has %s, which cannot be written in CUDA; move it out of the loop",
                     printer->line, stmt->text);
        break;
    }
}

static const char *mark_of(const lw_cu_printer *printer, const lw_stmt *stmt)
{
    if (printer->source->callee)
        return lw_cu_mark(printer, LW_DECISION_CALLED_FROM_REGION,
                          "This is line %u of %s, which each thread calls for itself.", printer->line,
                          stmt->function ? stmt->function->name : "a function");
    if (lw_is_loop(stmt))
        return lw_cu_mark(printer, LW_DECISION_INSIDE_REGION,
                          "The loop at line %u is on no axis, so a thread runs it in order.", printer->line);
    return lw_cu_mark(printer, LW_DECISION_ON_GPU,
                      "This is line %u of the loop, which a thread runs for its own iterations.",
                      printer->line);
}

void lw_cu_stmt(lw_cu_printer *printer, const lw_stmt *stmt)
{
    const char *outer_cause = printer->cause;
    lw_range outer = printer->at;
    printer->at = stmt->origin.range.file ? stmt->origin.range : outer;
    printer->line = stmt->origin.range.line;
    printer->cause = mark_of(printer, stmt);
    if (!printer->dialect->stmt || !printer->dialect->stmt(printer, stmt))
        print_as_written(printer, stmt);
    printer->cause = outer_cause;
    printer->at = outer;
}
