/* Changes to a loop's own text, where no clause can say what it needs. With the directives ignored, the
 * changed loop still computes what the user's did. */
#include "advisors/writers/directives/parts.h"
#include "ir/print.h"
#include "ir/tree.h"

#include <math.h>
#include <string.h>

const lw_line_cause *lw_loop_cause(const lw_construct *construct, const char *lesson, const char *why)
{
    const lw_loop *loop = construct->region->loop;
    return lw_cause_at(construct->arena, lesson, why, loop, loop->stmt->origin.range);
}

/* ---- What can be changed ---- */

uint32_t lw_header_length(const lw_loop *loop)
{
    const lw_range *at = &loop->stmt->origin.range;
    g_autoptr(GRegex) pattern =
        g_regex_new("(?:for|while)[ \\t]*(\\((?:[^()\\n\"'/]|/(?![*/])|(?1))*\\))", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = (int)at->begin;
    if (loop->stmt->origin.exact && !loop->stmt->origin.from_macro && at->file && at->file->text &&
        g_regex_match_full(pattern, at->file->text, at->end, end, G_REGEX_MATCH_ANCHORED, &match, NULL))
        g_match_info_fetch_pos(match, 0, NULL, &end);
    return (uint32_t)end - at->begin;
}

static bool find_unique(const lw_stmt *stmt, void *data)
{
    *(bool *)data |= stmt->kind == LW_STMT_LABEL;
    LW_EACH(var, stmt->vars)
        *(bool *)data |= !lw_is_automatic(*var);
    return true;
}

bool lw_can_copy_loop(const lw_loop *loop)
{
    const lw_range *at = &loop->stmt->origin.range;
    g_autofree char *text = g_strndup(at->file->text + at->begin, at->end - at->begin);
    bool is_unique = g_regex_match_simple("^[ \\t]*#|\\\\\\r?$", text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    lw_walk_stmt(loop->stmt, &(lw_visitor){.stmt = find_unique, .data = &is_unique});
    return !is_unique;
}

static lw_stmts statements_of(const lw_loop *loop)
{
    const lw_stmt *body = loop->stmt->body;
    bool has_braces = body->children.count && !body->text && !body->origin.from_macro;
    return has_braces ? body->children : (lw_stmts){.items = (const lw_stmt **)&loop->stmt->body, .count = 1};
}

bool lw_can_edit_body(const lw_loop *loop, const lw_expr *expr)
{
    lw_stmts body = statements_of(loop);
    const lw_stmt *first = body.items[0], *last = body.items[body.count - 1];
    const lw_range *at = &first->origin.range;
    return lw_can_surround(first) && lw_can_surround(last) && last->kind != LW_STMT_DECLARE &&
           lw_is_plain_text_between(loop->stmt, first) && lw_is_plain_text_between(first, last) &&
           lw_include_loop_pragmas(at->file, at->begin) == at->begin && lw_can_write_expr(expr, last);
}

/* ---- Variables of ours ---- */

const char *lw_first_name(lw_arena *arena, const lw_var *var)
{
    return lw_format(arena, "lw_first_%s", var->name);
}

const char *lw_last_name(lw_arena *arena, const lw_var *var)
{
    return lw_format(arena, "lw_last_%s", var->name);
}

const char *lw_cell_name(const lw_construct *construct, const lw_shared_loop *level, size_t index)
{
    bool is_sum = level->cells.items[index]->combine == LW_COMBINE_SUM;
    const char *name = is_sum ? "lw_sum" : "lw_result";
    return index ? lw_format(construct->arena, "%s_%zu", name, index + 1) : name;
}

const char *lw_declare_like(lw_arena *arena, const lw_type *type, const char *model, const char *name)
{
    const lw_type *core = type->kind == LW_TYPE_POINTER ? type->target : type;
    lw_type plain = *type;
    plain.is_const = plain.is_restrict = false;
    return core->name && core->kind != LW_TYPE_OPAQUE ? lw_type_text(arena, &plain, name)
                                                      : lw_format(arena, "__typeof__(%s) %s", model, name);
}

static bool needs_first_value(const lw_construct *construct, const lw_var *var)
{
    bool needs = false;
    LW_EACH(scalar, construct->inductions)
        needs |= lw_mentions((*scalar)->value, var);
    LW_EACH(scalar, construct->finals)
        needs |= lw_mentions((*scalar)->final, var);
    LW_EACH(datum, construct->data)
        needs |= datum->whole.pointer && construct->depth && lw_loaded_variable(datum->whole.pointer) == var;
    return needs;
}

bool lw_keep_first_values(const lw_construct *construct, lw_pragma_lines *before)
{
    lw_arena *arena = construct->arena;
    size_t count = before->count;
    const lw_line_cause *why =
        lw_loop_cause(construct, "directives", "Each iteration starts from the value before the loop.");
    LW_EACH(scalar, construct->region->loop->scalars) {
        const lw_var *var = (*scalar)->var;
        if (var && needs_first_value(construct, var))
            lw_add_line(arena, before, why, "%s = %s;",
                        lw_declare_like(arena, var->type, var->name, lw_first_name(arena, var)), var->name);
    }
    return before->count > count;
}

/* An entry expression, for a place at which the loop may have changed its variables. */
static const lw_expr *from_first_values(const lw_construct *construct, const lw_expr *expr)
{
    lw_arena *arena = construct->arena;
    const lw_loop *loop = construct->region->loop;
    if (lw_loaded_variable(expr) == loop->counter)
        return construct->counter;
    LW_EACH(scalar, loop->scalars)
        if (expr->kind == LW_EXPR_VAR && (*scalar)->var == expr->var)
            return lw_make_place(arena, lw_make_var(arena, lw_first_name(arena, expr->var), expr->type));
    lw_expr *copy = LW_NEW(arena, lw_expr);
    *copy = *expr;
    copy->operands = (lw_exprs){0};
    LW_EACH(operand, expr->operands)
        LW_PUSH(arena, copy->operands, from_first_values(construct, *operand));
    return copy;
}

/* As the right side of an assignment, which converts it. */
static const char *value_text(const lw_construct *construct, const lw_expr *value)
{
    bool is_converted = value->kind == LW_EXPR_CAST && lw_is_integer(value->type);
    value = from_first_values(construct, is_converted ? lw_operand(value, 0) : value);
    bool is_long = value->type->kind == LW_TYPE_INT && value->type->is_signed &&
                   value->kind == LW_EXPR_BINARY && value->op >= LW_OP_ADD && value->op <= LW_OP_MUL;
    return is_long ? lw_sum_text(construct->arena, lw_sum_of(construct->arena, value))
                   : lw_entry_text(construct->arena, value);
}

void lw_set_final_values(const lw_construct *construct, lw_pragma_lines *after)
{
    const lw_line_cause *why = lw_loop_cause(
        construct, "last-value", "The threads have their own copies, and the final value is used.");
    LW_EACH(scalar, construct->finals)
        lw_add_line(construct->arena, after, why, "%s = %s;", (*scalar)->name,
                    value_text(construct, (*scalar)->final));
}

static const char *source_text(lw_arena *arena, const lw_range *at, uint32_t length)
{
    return lw_format(arena, "%.*s", (int)length, at->file->text + at->begin);
}

static const char *cell_text(lw_arena *arena, const lw_scalar *cell)
{
    const lw_range *at = &cell->uses.items[0]->origin.range;
    return source_text(arena, at, at->end - at->begin);
}

static const lw_line_cause *cell_cause(const lw_construct *construct)
{
    return lw_loop_cause(construct, "directives", "A reduction clause takes only variables.");
}

bool lw_open_temporaries(const lw_construct *construct, const lw_shared_loop *level, lw_pragma_lines *before)
{
    lw_arena *arena = construct->arena;
    size_t count = before->count;
    if (level->cells.count)
        lw_add_comment(arena, before, cell_cause(construct));
    for (size_t i = 0; i < level->cells.count; i++) {
        const lw_scalar *cell = level->cells.items[i];
        lw_add_line(arena, before, cell_cause(construct), "%s %s = %s;", cell->uses.items[0]->type->name,
                    lw_cell_name(construct, level, i), cell_text(arena, cell));
    }
    if (level != &construct->outer)
        return before->count > count;
    const lw_line_cause *why =
        lw_loop_cause(construct, "directives", "A directive needs to know the trips before the loop starts.");
    if (construct->is_recounted || construct->last_values.count)
        lw_add_line(arena, before, why, "const long lw_trips = %s;",
                    lw_sum_text(arena, lw_sum_of(arena, level->loop->trips)));
    LW_EACH(var, construct->last_values)
        lw_add_line(arena, before,
                    lw_loop_cause(construct, "last-value", "The last iteration hands out its value."),
                    "%s %s = 0;", (*var)->type->name, lw_last_name(arena, *var));
    return before->count > count;
}

void lw_close_temporaries(const lw_construct *construct, const lw_shared_loop *level, lw_pragma_lines *after)
{
    lw_arena *arena = construct->arena;
    for (size_t i = 0; i < level->cells.count; i++)
        lw_add_line(arena, after, cell_cause(construct), "%s = %s;", cell_text(arena, level->cells.items[i]),
                    lw_cell_name(construct, level, i));
    for (size_t i = 0; level == &construct->outer && i < construct->last_values.count; i++) {
        const lw_var *var = construct->last_values.items[i];
        lw_add_line(arena, after,
                    lw_loop_cause(construct, "last-value", "The last iteration has handed out its value."),
                    "%s = %s;", var->name, lw_last_name(arena, var));
    }
}

/* ---- The loop's text ---- */

void lw_copy_loop(const lw_offload *offload, const lw_loop *loop, const lw_line_cause *cause,
                  lw_pragma_lines *lines)
{
    lw_arena *arena = offload->arena;
    const lw_range *at = &loop->stmt->origin.range;
    const char *indent = lw_indentation_at(arena, at->file, at->begin);
    g_auto(GStrv) parts = g_strsplit(source_text(arena, at, at->end - at->begin), "\n", 0);
    if (offload->sources->keeps_lines)
        lw_add_line(arena, lines, cause, "#line %u", at->line);
    for (char **part = parts; *part; part++) {
        const char *text = g_strchomp(*part);
        LW_PUSH(
            arena, *lines,
            (lw_pragma_line){lw_strdup(arena, text + (g_str_has_prefix(text, indent) ? strlen(indent) : 0)),
                             cause, true});
    }
}

static void replace(lw_offload *offload, const lw_range *at, uint32_t length, const char *text,
                    const lw_line_cause *cause)
{
    lw_edit_source(offload->sources, at->file, (lw_edit){at->begin, at->begin + length, text, INT_MAX},
                   cause);
}

static void replace_cells(lw_offload *offload, const lw_construct *construct, const lw_shared_loop *level)
{
    for (size_t i = 0; i < level->cells.count; i++)
        LW_EACH(use, level->cells.items[i]->uses) {
            const lw_range *at = &(*use)->origin.range;
            if (g_hash_table_add(offload->marked,
                                 lw_format(offload->arena, "%p %u cell", (const void *)at->file, at->begin)))
                replace(offload, at, at->end - at->begin, lw_cell_name(construct, level, i),
                        cell_cause(construct));
        }
}

/* The comment that ends a header's line, with the blanks before it. It is empty if there is none, and has no
 * file if code other than a brace follows the header. */
static lw_range remark_on(const lw_loop *loop)
{
    lw_range at = loop->stmt->origin.range;
    const char *text = at.file->text;
    at.begin += lw_header_length(loop);
    uint32_t next = at.begin + (uint32_t)strspn(text + at.begin, " \t");
    at.begin = text[next] == '{' ? next + 1 : at.begin;
    at.end = lw_skip_line_tail(at.file, at.begin);
    if (!strchr("\r\n", text[at.end]) || memchr(text + at.begin, '\n', at.end - at.begin))
        at.file = NULL;
    return at;
}

static void move_header(lw_offload *offload, const lw_loop *loop, const lw_loop *place, bool with_remark,
                        const lw_line_cause *why)
{
    replace(offload, &place->stmt->origin.range, lw_header_length(place),
            source_text(offload->arena, &loop->stmt->origin.range, lw_header_length(loop)), why);
    lw_range from = remark_on(loop), to = remark_on(place);
    if (with_remark && (from.end > from.begin || to.end > to.begin))
        lw_edit_source(
            offload->sources, to.file,
            (lw_edit){to.begin, to.end, source_text(offload->arena, &from, from.end - from.begin), INT_MAX},
            why);
}

static void reorder_headers(lw_offload *offload, const lw_construct *construct)
{
    const lw_line_cause *why = lw_loop_cause(
        construct, "coalescing",
        "The loops have changed places, so that neighbouring threads touch neighbouring memory.");
    const lw_loop *place = construct->region->loop;
    bool with_remarks = true;
    LW_EACH(loop, construct->nest)
        with_remarks &= remark_on(*loop).file != NULL;
    LW_EACH(loop, construct->nest) {
        if (*loop != place)
            move_header(offload, *loop, place, with_remarks, why);
        place = place->children.count ? place->children.items[0] : place;
    }
}

static void add_to_body(lw_offload *offload, const lw_construct *construct)
{
    lw_arena *arena = offload->arena;
    const lw_loop *loop = construct->region->loop;
    const lw_line_cause *why = lw_loop_cause(
        construct, "directives", "No iteration can wait for the one before, so each computes these afresh.");
    lw_pragma_lines before = {0}, after = {0};
    LW_EACH(scalar, construct->inductions) {
        const lw_var *var = (*scalar)->var;
        bool was_in_header = var->declaration && var->declaration == loop->stmt->init;
        lw_add_line(arena, &before, why, "%s = %s;",
                    was_in_header ? lw_type_text(arena, var->type, var->name) : var->name,
                    value_text(construct, (*scalar)->value));
        if (*scalar == loop->index && lw_step_in_test(loop))
            lw_add_line(arena, &before, why, "%s%s;", var->name,
                        lw_step_in_test(loop)->op == LW_OP_ADD ? "++" : "--");
    }
    LW_EACH(var, construct->last_values)
        lw_add_line(
            arena, &after, lw_loop_cause(construct, "last-value", "The last iteration hands out its value."),
            "if (%s == lw_trips - 1)\n    %s = %s;", lw_sum_text(arena, lw_sum_of(arena, construct->counter)),
            lw_last_name(arena, *var), (*var)->name);
    LW_EACH(array, construct->cleared)
        lw_add_line(arena, &after,
                    lw_loop_cause(construct, "launch-overhead",
                                  "The element is cleared for the next trip, which saves a launch."),
                    "%s[%s] = 0;", (*array)->name, loop->index->name);
    lw_stmts body = statements_of(loop);
    if (before.count || after.count)
        lw_surround(offload, body.items[0], body.items[body.count - 1], &before, &after,
                    body.items[0] == loop->stmt->body);
}

static bool find_doubtful_value(const lw_expr *expr, void *data)
{
    *(bool *)data |= expr->kind == LW_EXPR_VAR || expr->op == LW_OP_DIV ||
                     (expr->kind == LW_EXPR_FUNCTION && !strstr(expr->function->name, "__builtin_inf") &&
                      !strstr(expr->function->name, "__builtin_huge_val")) ||
                     (expr->kind == LW_EXPR_FLOAT && isnan(expr->real));
    return true;
}

/* It is declared with a number, and nothing else assigns it before the loop. */
static bool starts_as_number(const lw_var *var, const lw_stmt *loop)
{
    bool is_doubtful = !var->init || var->address_taken || !var->declaration ||
                       var->declaration->parent != loop->parent || !lw_is_automatic(var) ||
                       lw_first_label(loop->function);
    lw_walk_expr(var->init, &(lw_visitor){.expr = find_doubtful_value, .data = &is_doubtful});
    LW_EACH(sibling, loop->parent->children)
        is_doubtful |=
            *sibling != var->declaration && (*sibling)->id < loop->id && lw_may_assign(*sibling, var);
    return !is_doubtful;
}

static bool find_costly_part(const lw_expr *expr, void *data)
{
    const lw_function *callee = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    bool is_magnitude = callee && !callee->body && g_str_has_prefix(callee->name, "fabs");
    *(bool *)data |= (expr->kind == LW_EXPR_CALL && !is_magnitude) || expr->kind == LW_EXPR_ASSIGN ||
                     expr->kind == LW_EXPR_STEP || expr->kind == LW_EXPR_STATEMENTS ||
                     expr->type->is_volatile;
    return true;
}

/* Of an argument that can stand twice, and beside a comparison; else null. */
static const char *repeatable_text(lw_arena *arena, const lw_expr *argument)
{
    enum { LONGEST = 32 };
    const lw_range *at = &argument->origin.range;
    bool is_costly = (argument->kind != LW_EXPR_LOAD && argument->kind != LW_EXPR_CALL) ||
                     !argument->origin.exact || at->end - at->begin > LONGEST;
    lw_walk_expr(argument, &(lw_visitor){.expr = find_costly_part, .data = &is_costly});
    return is_costly ? NULL : source_text(arena, at, at->end - at->begin);
}

/* On the device GCC calls fmin and fmax. A comparison is the same, as long as the extreme is never a NaN. */
static void compare_in_place(lw_offload *offload, const lw_construct *construct, const lw_scalar *extreme)
{
    const lw_loop *loop = construct->region->loop;
    const lw_expr *call = extreme->writes.count == 1 ? extreme->writes.items[0] : NULL;
    if (!call || call->kind != LW_EXPR_ASSIGN || !starts_as_number(extreme->var, loop->stmt))
        return;
    call = lw_operand(call, 1);
    const lw_range *at = &call->origin.range;
    if (call->kind != LW_EXPR_CALL || call->operands.count != 3 || !lw_direct_callee(call) ||
        lw_direct_callee(call)->body || !call->origin.exact || at->file != loop->stmt->origin.range.file ||
        memchr(at->file->text + at->begin, '\n', at->end - at->begin))
        return;
    const char *other = repeatable_text(
        offload->arena, lw_operand(call, lw_loaded_variable(lw_operand(call, 1)) == extreme->var ? 2 : 1));
    if (other)
        replace(offload, at, at->end - at->begin,
                lw_format(offload->arena, "%s %s %s ? %s : %s", other,
                          extreme->combine == LW_COMBINE_MIN ? "<" : ">", extreme->name, other,
                          extreme->name),
                lw_loop_cause(construct, "directives", "On the device a comparison is quicker than a call."));
}

void lw_rewrite_loop(lw_offload *offload, const lw_construct *construct)
{
    const lw_loop *loop = construct->region->loop;
    if (construct->is_reordered)
        reorder_headers(offload, construct);
    if (construct->is_recounted)
        replace(offload, &loop->stmt->origin.range, lw_header_length(loop),
                construct->has_parts ? lw_part_header(construct)
                                     : "for (long lw_trip = 0; lw_trip < lw_trips; lw_trip++)",
                lw_loop_cause(construct, "directives", "A directive needs a loop that counts."));
    add_to_body(offload, construct);
    lw_note_picks(offload, construct);
    LW_EACH(scalar, loop->scalars)
        if (construct->dialect == LW_OPENACC && construct->depth && !construct->has_parts && (*scalar)->var &&
            (*scalar)->role == LW_SCALAR_REDUCTION &&
            ((*scalar)->combine == LW_COMBINE_MIN || (*scalar)->combine == LW_COMBINE_MAX))
            compare_in_place(offload, construct, *scalar);
    LW_EACH(branch, construct->unreached) {
        const lw_range *at = &(*branch)->origin.range;
        replace(
            offload, at, at->end - at->begin, "{ /* ruled out by the test above */ }",
            lw_loop_cause(
                construct, "fall-back",
                "The device could not run this branch, so the loop goes there only if it is never taken."));
    }
    replace_cells(offload, construct, &construct->outer);
    LW_EACH(lane, construct->lanes)
        replace_cells(offload, construct, lane);
}
