/* Writes the C that replaces a loop, from the user's own text wherever it can. New variables are declared at
 * the start of a block, so the code suits any standard that the loop did. */
#include "advisors/transformations/transformations.h"
#include "ir/print.h"
#include "ir/tree.h"

enum { PRECEDENCE_OF_PRODUCT = 13 };

static const lw_range *loop_range(const lw_draft *draft)
{
    return &draft->loop->stmt->origin.range;
}

static bool text_holds(const char *text, size_t size, const char *part)
{
    return memmem(text, size, part, strlen(part)) != NULL;
}

static bool hides_a_name(const lw_plain_loop *plain, const lw_var *declared)
{
    LW_EACH(reference, plain->references) {
        const lw_expr *root = reference->place;
        while (root && root->kind != LW_EXPR_VAR)
            root = root->operands.count ? root->operands.items[0] : NULL;
        if (root && !lw_is_declared_within(plain, root->var) && g_str_equal(root->var->name, declared->name))
            return true;
    }
    return g_str_equal(declared->name, plain->header.index->name) ||
           (plain->header.first->kind != LW_EXPR_INT &&
            strstr(lw_expr_text(plain->arena, plain->header.first), declared->name));
}

const char *lw_macro_obstacle(const lw_draft *draft)
{
    const lw_origin *origin = &draft->loop->stmt->origin;
    bool has_text = origin->range.file && origin->range.file->text && origin->exact && !origin->from_macro;
    return has_text ? NULL : "the loop is made by a macro";
}

const char *lw_textual_obstacle(const lw_draft *draft)
{
    const lw_range *range = loop_range(draft);
    const lw_stmt *stmt = draft->loop->stmt;
    const char *made_by_macro = lw_macro_obstacle(draft);
    if (made_by_macro)
        return made_by_macro;
    const char *text = range->file->text + range->begin;
    size_t size = range->end - range->begin;
    if (text_holds(text, size, "#") || text_holds(text, size, "\\\n") || text_holds(text, size, "\\\r") ||
        text_holds(text, size, "__LINE__") ||
        lw_include_loop_pragmas(range->file, range->begin) != range->begin)
        return "the loop's text involves the preprocessor";
    LW_EACH(statement, draft->plain->statements)
        LW_EACH(var, (*statement)->vars)
            if (hides_a_name(draft->plain, *var))
                return lw_format(draft->arena, "the body declares a second %s", (*var)->name);
    if (!draft->plain->header.stmt->init->vars.count &&
        lw_is_live_after(draft->plan->whole, stmt, draft->plain->header.index))
        return lw_format(draft->arena, "later code reads %s", draft->plain->header.index->name);
    return NULL;
}

/* ---- Lines ---- */

static const char *indentation_step(const lw_draft *draft)
{
    const lw_range *range = loop_range(draft);
    const char *outer = lw_indentation_at(draft->arena, range->file, range->begin);
    const lw_stmts *body = &draft->plain->statements;
    const lw_range *first = body->count ? &body->items[0]->origin.range : range;
    const char *inner =
        first->file == range->file ? lw_indentation_at(draft->arena, range->file, first->begin) : "";
    return strlen(inner) > strlen(outer) && g_str_has_prefix(inner, outer) ? inner + strlen(outer) : "    ";
}

static void start_line(lw_draft *draft)
{
    if (!draft->code->len)
        return;
    g_string_append_c(draft->code, '\n');
    g_string_append(draft->code,
                    lw_indentation_at(draft->arena, loop_range(draft)->file, loop_range(draft)->begin));
    for (int level = 0; level < draft->depth; level++)
        g_string_append(draft->code, indentation_step(draft));
}

void lw_emit(lw_draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (draft->obstacle)
        return;
    draft->depth -= line[0] == '}';
    start_line(draft);
    g_string_append(draft->code, line);
    draft->depth += g_str_has_suffix(line, "{");
}

/* Where the comments that lead up to a statement begin. */
static uint32_t start_with_comments(const lw_plain_loop *loop, size_t index)
{
    const lw_range *range = &loop->statements.items[index]->origin.range;
    const lw_stmt *body = loop->header.stmt->body;
    if (body->kind != LW_STMT_BLOCK || body->origin.from_macro)
        return range->begin;
    uint32_t start = index
                         ? lw_skip_line_tail(range->file, loop->statements.items[index - 1]->origin.range.end)
                         : body->origin.range.begin + 1;
    while (start < range->begin && g_ascii_isspace(range->file->text[start]))
        start++;
    return MIN(start, range->begin);
}

void lw_emit_statement(lw_draft *draft, const lw_plain_loop *loop, size_t index, const lw_edits *edits)
{
    const lw_origin *origin = &loop->statements.items[index]->origin;
    const lw_file *file = loop_range(draft)->file;
    if (!draft->obstacle && (!origin->exact || origin->range.file != file))
        draft->obstacle = "a macro makes several of the loop's statements";
    if (draft->obstacle)
        return;
    uint32_t begin = start_with_comments(loop, index);
    uint32_t end = MIN(lw_skip_line_tail(file, origin->range.end), loop_range(draft)->end);
    g_autoptr(GString) text = g_string_new_len(file->text + begin, end - begin);
    for (size_t i = edits ? edits->count : 0; i-- > 0;) {
        const lw_edit *edit = &edits->items[i];
        if (edit->begin >= begin && edit->end <= end) {
            g_string_erase(text, edit->begin - begin, edit->end - edit->begin);
            g_string_insert(text, edit->begin - begin, edit->text);
        }
    }
    const char *margin = lw_indentation_at(draft->arena, file, origin->range.begin);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (*g_strchomp(*line))
            start_line(draft);
        else
            g_string_append_c(draft->code, '\n');
        g_string_append(draft->code, *line + (g_str_has_prefix(*line, margin) ? strlen(margin) : 0));
    }
}

void lw_emit_statements(lw_draft *draft, const lw_plain_loop *loop, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        lw_emit_statement(draft, loop, i, NULL);
}

void lw_emit_for(lw_draft *draft, const lw_plain_header *header, const char *start, const char *end)
{
    const char *name = header->index->name;
    const char *declared =
        header->stmt->init->vars.count ? lw_type_text(draft->arena, header->index->type, name) : name;
    lw_emit(draft, "for (%s = %s; %s %s%s %s; %s%s) {", declared,
            start ? start : lw_text_of(draft, header->first), name, header->descends ? ">" : "<",
            !end && header->includes_bound ? "=" : "", end ? end : lw_text_of(draft, header->bound), name,
            header->descends ? "--" : "++");
}

/* ---- Expressions ---- */

static const lw_expr *as_written(const lw_expr *expr)
{
    while (expr->kind == LW_EXPR_CAST && expr->is_implicit)
        expr = expr->operands.items[0];
    return expr;
}

static bool is_loose(const lw_expr *expr)
{
    return lw_precedence(as_written(expr)) < PRECEDENCE_OF_PRODUCT;
}

const char *lw_text_of(const lw_draft *draft, const lw_expr *expr)
{
    const lw_origin *origin = &as_written(expr)->origin;
    const lw_range *range = &origin->range;
    const char *text = NULL;
    if (origin->exact && range->file && range->file->text)
        text = lw_format(draft->arena, "%.*s", (int)(range->end - range->begin),
                         range->file->text + range->begin);
    if (!text || strchr(text, '\n'))
        text = lw_expr_text(draft->arena, expr);
    /* The range leaves out the parentheses that a comparison or a conditional had around it. */
    bool binds_loosely = lw_precedence(as_written(expr)) < PRECEDENCE_OF_PRODUCT - 2;
    return binds_loosely ? lw_format(draft->arena, "(%s)", text) : text;
}

const char *lw_operand_of(const lw_draft *draft, const lw_expr *expr)
{
    const char *text = lw_text_of(draft, expr);
    return is_loose(expr) ? lw_format(draft->arena, "(%s)", text) : text;
}

const char *lw_grouped(lw_arena *arena, const char *text)
{
    return text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] ? lw_format(arena, "(%s)", text)
                                                                           : text;
}

static bool is_number(const lw_expr *expr, int64_t value)
{
    return as_written(expr)->kind == LW_EXPR_INT && as_written(expr)->integer == value &&
           !as_written(expr)->origin.from_macro;
}

const char *lw_end_of(const lw_draft *draft, const lw_plain_header *header)
{
    const char *high = lw_operand_of(draft, header->bound);
    return header->includes_bound ? lw_format(draft->arena, "%s + 1", high) : high;
}

/* The index's own conversion of its start counts, as that of an unsigned or a real start would. */
static const char *first_value(const lw_draft *draft, const lw_plain_header *header)
{
    const lw_type *type = as_written(header->first)->type;
    if (lw_same_type(type, header->index->type) || lw_same_type(type, &lw_type_int))
        return lw_operand_of(draft, header->first);
    return lw_format(draft->arena, "(%s)(%s)", header->index->type->name, lw_text_of(draft, header->first));
}

/* How many steps the index takes to reach `value`. */
static const char *steps_to(const lw_draft *draft, const lw_plain_header *header, const char *value)
{
    if (header->descends)
        return lw_format(draft->arena, "%s - %s", first_value(draft, header), value);
    return is_number(header->first, 0)
               ? value
               : lw_format(draft->arena, "%s - %s", value, first_value(draft, header));
}

const char *lw_count_of(const lw_draft *draft, const lw_plain_header *header)
{
    if (header->descends) {
        const char *steps = is_number(header->bound, 0)
                                ? first_value(draft, header)
                                : steps_to(draft, header, lw_operand_of(draft, header->bound));
        return header->includes_bound ? lw_format(draft->arena, "%s + 1", steps) : steps;
    }
    if (header->includes_bound && is_number(header->first, 1))
        return lw_text_of(draft, header->bound);
    return steps_to(draft, header, lw_end_of(draft, header));
}

const char *lw_position_of(const lw_draft *draft, const lw_plain_header *header)
{
    return steps_to(draft, header, header->index->name);
}

static bool is_in_use(const lw_draft *draft, const char *name)
{
    LW_EACH(file, draft->plan->program->files)
        if ((*file)->text && text_holds((*file)->text, (*file)->size, name))
            return true;
    return false;
}

const char *lw_fresh_name(const lw_draft *draft, const char *stem, const char *suffix)
{
    const char *name = lw_format(draft->arena, "%s_%s", stem, suffix);
    for (int number = 2; is_in_use(draft, name); number++)
        name = lw_format(draft->arena, "%s_%s%d", stem, suffix, number);
    return name;
}

/* ---- Temporary arrays ---- */

bool lw_fits_in_temporary(const lw_type *type)
{
    return (lw_is_integer(type) || type->kind == LW_TYPE_FLOAT) && !type->is_volatile;
}

/* The compiler's own names need no header. */
static const char *library_prefix(const lw_draft *draft)
{
    const lw_range *range = loop_range(draft);
    return !draft->obstacle && text_holds(range->file->text, range->begin, "\n#include <stdlib.h>")
               ? ""
               : "__builtin_";
}

void lw_emit_temporaries(lw_draft *draft, const char *count, const lw_temporaries *arrays)
{
    const char *trips = lw_count_of(draft, &draft->plain->header), *prefix = library_prefix(draft);
    lw_emit(draft, "const long %s = %s > 0 ? %s : 0;", count, trips, trips);
    g_autoptr(GString) failed = g_string_new(NULL);
    LW_EACH(array, *arrays) {
        lw_emit(draft, "%s *%s = %smalloc((%s) * sizeof *%s);", array->element->name, array->name, prefix,
                array->length, array->name);
        g_string_append_printf(failed, "%s!%s", failed->len ? " || " : "", array->name);
    }
    lw_emit(draft, "if (%s) %sabort();", failed->str, prefix);
}

void lw_emit_frees(lw_draft *draft, const lw_temporaries *arrays)
{
    LW_EACH(array, *arrays)
        lw_emit(draft, "%sfree(%s);", library_prefix(draft), array->name);
}
