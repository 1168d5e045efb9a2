/* Lays a nest out in its new shape. The statements, the headers and the comments are the user's own text. */
#include "advisors/writers/directives/shapes.h"
#include "ir/tree.h"

#include <string.h>

typedef struct {
    int depth;
    const char *code, *comment; /* the second ends the line, and may be null */
} line;

typedef struct {
    lw_arena *arena;
    const lw_construct *construct;
    const lw_shape *shape;
    const lw_file *file;
    LW_VEC(line) lines;
    int depth;
    uint32_t done; /* the user's text before this has had its comments taken */
    size_t owner;  /* the line that was made from what ends there */
} layout;

static size_t add(layout *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

static size_t add(layout *out, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *code = lw_arena_adopt(out->arena, g_strdup_vprintf(format, values), g_free);
    va_end(values);
    out->depth -= *code == '}';
    LW_PUSH(out->arena, out->lines, (line){out->depth, .code = code});
    out->depth += g_str_has_suffix(code, "{");
    return out->lines.count - 1;
}

static const char *text_of(const layout *out, const lw_range *at)
{
    return lw_format(out->arena, "%.*s", (int)(at->end - at->begin), out->file->text + at->begin);
}

static const char *header_of(const layout *out, const lw_loop *loop)
{
    uint32_t begin = loop->stmt->origin.range.begin;
    return text_of(out, &(lw_range){.begin = begin, .end = begin + lw_header_length(loop)});
}

/* Lines of the user's, without the indentation that the first of them had. */
static void add_copy(layout *out, const char *text, uint32_t begin)
{
    const char *indent = lw_indentation_at(out->arena, out->file, begin);
    g_auto(GStrv) parts = g_strsplit(text, "\n", 0);
    for (char **part = parts; *part; part++) {
        const char *code = g_strchomp(*part) + (g_str_has_prefix(*part, indent) ? strlen(indent) : 0);
        LW_PUSH(out->arena, out->lines, (line){out->depth, .code = lw_strdup(out->arena, code)});
    }
}

/* Between statements there are only braces and comments. */
static void take_comments(layout *out, uint32_t end)
{
    g_autoptr(GRegex) pattern = g_regex_new("/\\*[\\s\\S]*?\\*/|//[^\\r\\n]*", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (end <= out->done)
        return;
    for (g_regex_match_full(pattern, out->file->text, end, (int)out->done, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int first, last;
        g_match_info_fetch_pos(match, 0, &first, &last);
        const char *comment = text_of(out, &(lw_range){.begin = (uint32_t)first, .end = (uint32_t)last});
        if (memchr(out->file->text + out->done, '\n', (size_t)last - out->done) ||
            out->lines.items[out->owner].comment)
            add_copy(out, comment, (uint32_t)first);
        else
            out->lines.items[out->owner].comment = comment;
    }
    out->done = end;
}

/* ---- Statements ---- */

static const char *register_name(const layout *out, const lw_register *kept)
{
    size_t number = (size_t)(kept - out->shape->registers.items);
    return number ? lw_format(out->arena, "lw_sum_%zu", number + 1) : "lw_sum";
}

static const char *atomic_line(const layout *out)
{
    return out->construct->dialect == LW_OPENACC ? "#pragma acc atomic update" : "#pragma omp atomic update";
}

static void replace_uses(const layout *out, const lw_exprs *uses, const char *name, lw_edits *edits)
{
    LW_EACH(use, *uses)
        LW_PUSH(out->arena, *edits, (lw_edit){(*use)->origin.range.begin, (*use)->origin.range.end, name, 1});
}

static int by_place(const void *a, const void *b)
{
    const lw_edit *first = a, *second = b;
    return first->begin != second->begin ? (first->begin > second->begin) - (first->begin < second->begin)
                                         : first->order - second->order;
}

/* Those of the edits that lie within the statement are made in its copy. */
static void add_statement(layout *out, const lw_stmt *stmt, lw_edits edits)
{
    const lw_range *at = &stmt->origin.range;
    g_autoptr(GString) text = g_string_new("");
    uint32_t copied = at->begin;
    take_comments(out, at->begin);
    if (edits.count)
        qsort(edits.items, edits.count, sizeof *edits.items, by_place);
    LW_EACH(edit, edits) {
        if (edit->begin < copied || edit->begin >= at->end)
            continue;
        g_string_append_len(text, out->file->text + copied, edit->begin - copied);
        g_string_append(text, edit->text);
        copied = edit->end;
    }
    g_string_append_len(text, out->file->text + copied, at->end - copied);
    add_copy(out, text->str, at->begin);
    out->done = MAX(out->done, at->end);
    out->owner = out->lines.count - 1;
}

static lw_edits usual_edits(const layout *out, const lw_stmt *within)
{
    lw_edits edits = {0};
    LW_EACH(kept, out->shape->registers)
        replace_uses(out, &kept->uses, register_name(out, kept), &edits);
    LW_EACH(atomic, out->construct->atomics) {
        uint32_t begin = (*atomic)->origin.range.begin;
        if (lw_stmt_contains(within, *atomic))
            LW_PUSH(out->arena, edits,
                    (lw_edit){begin, begin,
                              lw_format(out->arena, "%s%s\n%s",
                                        *atomic == within || lw_starts_line(out->file, begin) ? "" : "\n",
                                        atomic_line(out), lw_indentation_at(out->arena, out->file, begin)),
                              0});
    }
    return edits;
}

/* ---- Loops ---- */

static int lay_out(layout *out, const lw_stmt *stmt, bool is_alone);

/* The body of the header that is the given line. */
static void lay_out_body(layout *out, size_t header, const lw_stmt *body)
{
    out->depth++;
    int count = lay_out(out, body, true);
    if (count == 1) {
        out->depth--;
        return;
    }
    out->lines.items[header].code = lw_format(out->arena, "%s {", out->lines.items[header].code);
    add(out, "}");
}

/* Notes that a header's text has gone to a line, so that its comment follows it. */
static void pass_header(layout *out, const lw_loop *loop, size_t owner)
{
    out->done = MAX(out->done, loop->stmt->origin.range.begin + lw_header_length(loop));
    out->owner = owner;
}

static const char *trip_test(const layout *out, const lw_loop *loop)
{
    return lw_positive_text(out->arena, lw_sum_of(out->arena, loop->trips));
}

static int lay_out_loop(layout *out, const lw_loop *loop)
{
    bool has_registers = false, needs_a_trip = false;
    LW_EACH(kept, out->shape->registers) {
        has_registers |= kept->loop == loop;
        needs_a_trip |= kept->loop == loop && kept->needs_a_trip;
    }
    if (needs_a_trip)
        add(out, "if (%s) {", trip_test(out, loop));
    LW_EACH(kept, out->shape->registers)
        if (kept->loop == loop)
            add(out, "%s %s = %s;", kept->place->type->name, register_name(out, kept),
                text_of(out, &kept->place->origin.range));
    size_t header = add(out, "%s", header_of(out, loop));
    pass_header(out, loop, header);
    lay_out_body(out, header, loop->stmt->body);
    LW_EACH(kept, out->shape->registers)
        if (kept->loop == loop)
            add(out, "%s = %s;", text_of(out, &kept->place->origin.range), register_name(out, kept));
    if (needs_a_trip)
        add(out, "}");
    return has_registers && !needs_a_trip ? 2 : 1;
}

static int lay_out_block(layout *out, const lw_stmt *block, bool is_alone)
{
    bool needs_braces = false;
    int count = 0;
    LW_EACH(child, block->children)
        needs_braces |= (*child)->kind == LW_STMT_DECLARE && !is_alone;
    if (needs_braces)
        add(out, "{");
    LW_EACH(child, block->children)
        count += lay_out(out, *child, (is_alone || needs_braces) && block->children.count == 1);
    take_comments(out, block->origin.range.end);
    if (needs_braces)
        add(out, "}");
    return needs_braces ? 1 : count;
}

static bool is_taken_apart(const layout *out, const lw_stmt *stmt)
{
    LW_EACH(loop, out->shape->lifted)
        if (lw_stmt_contains(stmt, (*loop)->stmt))
            return true;
    LW_EACH(kept, out->shape->registers)
        if (lw_stmt_contains(stmt, kept->loop->stmt))
            return true;
    /* The braces of a body go with its header. */
    bool is_plain = stmt->kind == LW_STMT_BLOCK && !stmt->text && !stmt->origin.from_macro;
    LW_EACH(child, stmt->children)
        is_plain &= lw_can_surround(*child) && ((*child)->kind != LW_STMT_DECLARE || (*child)->vars.count);
    return is_plain && lw_is_loop(stmt->parent);
}

/* The axes' headers are the first lines. */
static void pass_lifted(layout *out, const lw_loop *loop)
{
    size_t axis = 0;
    while (axis + 1 < out->construct->depth &&
           !g_str_equal(out->construct->nest.items[axis]->index->name, loop->index->name))
        axis++;
    take_comments(out, loop->stmt->origin.range.begin);
    pass_header(out, loop, axis);
}

/* Returns 1 just if what it has added can be a loop's body without braces. */
static int lay_out(layout *out, const lw_stmt *stmt, bool is_alone)
{
    const lw_loop *loop = lw_loop_of(out->construct->plan->loops, stmt);
    if (!is_taken_apart(out, stmt)) {
        add_statement(out, stmt, usual_edits(out, stmt));
        return stmt->kind == LW_STMT_DECLARE ? 2 : 1;
    }
    if (!loop)
        return lay_out_block(out, stmt, is_alone);
    take_comments(out, stmt->origin.range.begin);
    if (!lw_is_lifted(out->shape, stmt))
        return lay_out_loop(out, loop);
    pass_lifted(out, loop);
    return lay_out(out, stmt->body, is_alone);
}

/* ---- Bands ---- */

static const lw_var *banded_index(const layout *out)
{
    return out->construct->nest.items[0]->index->var;
}

static void add_step(layout *out, const char *sum)
{
    lw_edits edits = {0};
    replace_uses(out, &out->shape->sum.uses, sum, &edits);
    add_statement(out, out->shape->step, edits);
}

static void lay_out_terms(layout *out)
{
    const lw_shape *shape = out->shape;
    const lw_var *index = banded_index(out);
    add(out, "%s lw_sum = 0;", shape->sum.place->type->name);
    add(out, "for (%s %s = lw_band; %s < lw_band + %d && %s < %s; %s++)", index->type->name, index->name,
        index->name, shape->band, index->name, shape->bound, index->name);
    out->depth++;
    add_step(out, "lw_sum");
    out->depth--;
    add(out, "%s", atomic_line(out));
    add(out, "%s += lw_sum;", text_of(out, &shape->sum.place->origin.range));
}

/* The sums stay in registers only if the loop over them is unrolled. */
static void open_rows(layout *out, bool repeats_last)
{
    const lw_shape *shape = out->shape;
    const lw_var *index = banded_index(out);
    add(out, "#pragma GCC unroll %d", shape->band);
    add(out, "for (int lw_row = 0; lw_row < %d; lw_row++) {", shape->band);
    if (repeats_last) {
        add(out, "const %s %s = lw_band + lw_row < %s ? lw_band + lw_row : lw_band;", index->type->name,
            index->name, shape->bound);
        return;
    }
    add(out, "const %s %s = lw_band + lw_row;", index->type->name, index->name);
    add(out, "if (%s < %s) {", index->name, shape->bound);
}

static void lay_out_sums(layout *out)
{
    const lw_shape *shape = out->shape;
    const lw_expr *place = shape->sum.place;
    const char *sum = text_of(out, &place->origin.range);
    bool is_local = place->kind == LW_EXPR_VAR && place->var->declaration &&
                    lw_stmt_contains(out->construct->region->loop->stmt, place->var->declaration);
    if (shape->sum.needs_a_trip)
        add(out, "if (%s) {", trip_test(out, shape->sum.loop));
    add(out, "%s lw_sums[%d] = {0};", place->type->name, shape->band);
    open_rows(out, false);
    LW_EACH(stmt, shape->before)
        add_statement(out, *stmt, (lw_edits){0});
    add(out, "lw_sums[lw_row] = %s;", sum);
    add(out, "}");
    add(out, "}");
    take_comments(out, shape->sum.loop->stmt->origin.range.begin);
    pass_header(out, shape->sum.loop, add(out, "%s {", header_of(out, shape->sum.loop)));
    open_rows(out, true);
    add_step(out, "lw_sums[lw_row]");
    add(out, "}");
    add(out, "}");
    open_rows(out, false);
    add(out, "%s%s%s = lw_sums[lw_row];", is_local ? place->type->name : "", is_local ? " " : "", sum);
    LW_EACH(stmt, shape->after)
        add_statement(out, *stmt, (lw_edits){0});
    for (int open = shape->sum.needs_a_trip ? 3 : 2; open > 0; open--)
        add(out, "}");
}

/* ---- The whole ---- */

static void lay_out_nest(layout *out)
{
    const lw_construct *construct = out->construct;
    const lw_shape *shape = out->shape;
    const lw_loop *root = construct->region->loop;
    for (size_t axis = 0; axis < construct->depth; axis++) {
        out->depth = (int)axis;
        if (!axis && shape->banding)
            add(out, "for (%s lw_band = %s; lw_band < %s; lw_band += %d)", banded_index(out)->type->name,
                shape->first, shape->bound, shape->band);
        else
            add(out, shape->banding ? "%s {" : "%s", header_of(out, construct->nest.items[axis]));
    }
    if (!shape->banding) {
        lay_out_body(out, construct->depth - 1, root->stmt);
        return;
    }
    if (lw_is_lifted(shape, root->stmt))
        pass_lifted(out, root);
    (shape->banding == LW_BANDS_OF_SUMS ? lay_out_sums : lay_out_terms)(out);
    take_comments(out, root->stmt->origin.range.end);
    add(out, "}");
}

void lw_reshape(lw_offload *offload, const lw_construct *construct, lw_pragma_lines *before)
{
    const lw_stmt *stmt = construct->region->loop->stmt;
    const lw_range *at = &stmt->origin.range;
    const char *step = lw_indentation_step(offload->arena, stmt->function);
    const lw_line_cause *why =
        lw_loop_cause(construct, "mapping",
                      "The nest is laid out again, with the loops that threads share on the outside.");
    layout out = {offload->arena, construct, construct->shape, at->file, .done = at->begin};
    lay_out_nest(&out);
    LW_EACH(each, out.lines) {
        const char *text =
            each->comment ? lw_format(out.arena, "%s %s", each->code, each->comment) : each->code;
        for (int level = 0; level < each->depth && *each->code; level++)
            text = lw_format(out.arena, "%s%s", step, text);
        if (each < out.lines.items + out.lines.count - 1)
            LW_PUSH(out.arena, *before, (lw_pragma_line){text, why, true});
        else
            lw_edit_source(offload->sources, at->file, (lw_edit){at->begin, at->end, text, INT_MAX}, why);
    }
}
