/* The pictures of loops whose iterations may run at once: each has its own elements, or their values are
 * gathered into one. */
#include "ir/print.h"
#include "ir/tree.h"
#include "ui/pictures/grid.h"
#include "ui/pictures/pictures.h"
#include "ui/text.h"

enum { ROWS = 3, TREE_LEAVES = 4 };

typedef struct {
    lw_page *page;
    lw_rehearsal rehearsal;
    int width;
    lw_grid_rows rows; /* each with its one sighting, or none if that could not be worked out */
    int label_width;
} sketch;

static void rehearse_rows(sketch *s, const lw_expr *watched, bool is_write, int64_t count)
{
    lw_arena *arena = s->rehearsal.arena;
    if (watched)
        LW_PUSH(arena, s->rehearsal.watched, watched);
    for (int64_t iteration = 0; iteration < count; iteration++) {
        lw_rehearsed all = lw_rehearse(&s->rehearsal, iteration), row = {.label = all.label};
        if (!all.label)
            return;
        LW_EACH(sighting, all.sightings)
            if (sighting->is_write == is_write && sighting->value && !row.sightings.count)
                LW_PUSH(arena, row.sightings, *sighting);
        LW_PUSH(arena, s->rows, (lw_grid_row){.iteration = row});
        s->label_width = MAX(s->label_width, lw_text_width(row.label));
    }
}

/* What each row's sighting says; or nothing, unless every row has one. */
static lw_strings row_values(const sketch *s)
{
    lw_strings values = {0};
    LW_EACH(row, s->rows) {
        if (!row->iteration.sightings.count)
            return (lw_strings){0};
        LW_PUSH(s->rehearsal.arena, values,
                lw_expr_text(s->rehearsal.arena, row->iteration.sightings.items[0].value));
    }
    return values;
}

static bool all_differ(const lw_strings *values)
{
    for (size_t i = 0; i < values->count; i++)
        for (size_t j = 0; j < i; j++)
            if (g_str_equal(values->items[i], values->items[j]))
                return false;
    return values->count > 0;
}

static void draw_listed(const sketch *s, const lw_grid_row *row, const char *verb, const char *what)
{
    const char *label = row->iteration.label;
    lw_page_say(s->page, LW_STYLE_PLAIN, "  %s%*s  %s ", label, s->label_width - lw_text_width(label), "",
                verb);
    lw_page_span(s->page, LW_STYLE_CODE, "%s", what);
}

/* ---- Each its own element ---- */

static void draw_own_elements(sketch *s, const lw_access *write)
{
    rehearse_rows(s, write->place, true, ROWS);
    lw_strings elements = row_values(s);
    bool is_known = all_differ(&elements);
    bool is_nested = is_known && s->rows.items[0].iteration.sightings.items[0].is_nested;
    if (!is_known || is_nested || !lw_draw_grid(s->page, s->rows, s->rows.count, s->width))
        for (size_t i = 0; i < s->rows.count; i++) {
            const lw_grid_row *row = &s->rows.items[i];
            if (is_known)
                draw_listed(s, row, row->iteration.sightings.items[0].is_sure ? "writes" : "may write",
                            elements.items[i]);
            else
                draw_listed(s, row, "keeps to its own part of", write->array->name);
        }
    if (s->rows.count)
        lw_page_say(s->page, LW_STYLE_FAINT, "  %sNo iteration touches what another writes in %s%s.",
                    is_nested ? "Each does so all through its inner loops. " : "", write->array->name,
                    s->rehearsal.loop->verdict == LW_GUARDED ? ", if the tests pass" : "");
}

static void draw_updates(sketch *s, const lw_update *update)
{
    const lw_expr *place = update->assignment->operands.items[0];
    rehearse_rows(s, place, true, ROWS);
    lw_strings elements = row_values(s);
    for (size_t i = 0; i < elements.count; i++) {
        const lw_grid_row *row = &s->rows.items[i];
        draw_listed(s, row, row->iteration.sightings.items[0].is_sure ? "updates" : "may update",
                    elements.items[i]);
    }
    if (elements.count)
        lw_page_say(s->page, LW_STYLE_FAINT, "  Where two of these are one element, they take turns.");
}

/* ---- Values gathered into one ---- */

/* The x of `s += x` or `s = s + x`, if that is the only update; or null. */
static const lw_expr *term_of(const lw_scalar *scalar)
{
    const lw_expr *update = scalar->writes.count == 1 ? scalar->writes.items[0] : NULL;
    lw_op op = scalar->combine == LW_COMBINE_SUM ? LW_OP_ADD : LW_OP_MUL;
    if (!update || update->kind != LW_EXPR_ASSIGN || scalar->combine > LW_COMBINE_PRODUCT)
        return NULL;
    const lw_expr *value = update->operands.items[1];
    if (update->op != LW_OP_NONE)
        return update->op == op ? value : NULL;
    if (value->kind != LW_EXPR_BINARY || value->op != op || value->operands.items[0]->kind != LW_EXPR_LOAD)
        return NULL;
    return lw_same_expr(value->operands.items[0]->operands.items[0], update->operands.items[0])
               ? value->operands.items[1]
               : NULL;
}

static lw_strings leaves_of(const sketch *s, bool with_terms)
{
    lw_arena *arena = s->rehearsal.arena;
    lw_strings terms = row_values(s), leaves = {0};
    with_terms &= terms.count == s->rows.count;
    LW_EACH(row, s->rows)
        with_terms = with_terms && row->iteration.sightings.items[0].is_sure &&
                     !row->iteration.sightings.items[0].is_nested;
    for (size_t i = 0; i < s->rows.count; i++) {
        const char *label = s->rows.items[i].iteration.label;
        LW_PUSH(arena, leaves, with_terms ? lw_format(arena, "%s: %s", label, terms.items[i]) : label);
    }
    return leaves;
}

static const char *sign_of(lw_combine combine)
{
    static const char *const signs[] = {
        [LW_COMBINE_SUM] = "+",     [LW_COMBINE_PRODUCT] = "*", [LW_COMBINE_MIN] = "min",
        [LW_COMBINE_MAX] = "max",   [LW_COMBINE_AND] = "&&",    [LW_COMBINE_OR] = "||",
        [LW_COMBINE_BIT_AND] = "&", [LW_COMBINE_BIT_OR] = "|",  [LW_COMBINE_BIT_XOR] = "^",
    };
    return signs[combine];
}

static bool draw_tree(const sketch *s, const lw_strings *leaves, const lw_scalar *scalar)
{
    lw_arena *arena = s->rehearsal.arena;
    bool is_unicode = lw_unicode_is_wanted();
    const char *top = is_unicode ? "─┐" : "-.", *bottom = is_unicode ? "─┘" : "-'",
               *side = is_unicode ? " │" : " |";
    const char *node = lw_format(arena, " (%s)", sign_of(scalar->combine));
    int node_width = lw_text_width(node), leaf_width = 0;
    const char *lines[2 * TREE_LEAVES - 1] = {
        lw_format(arena, " %s", top),
        lw_format(arena, "%s%s", node, top),
        lw_format(arena, " %s%*s%s", bottom, node_width - 3, "", side),
        lw_format(arena, "%*s%s", node_width - 1, "", node),
        lw_format(arena, " %s%*s%s", top, node_width - 3, "", side),
        lw_format(arena, "%s%s", node, bottom),
        lw_format(arena, " %s", bottom),
    };
    const char *result = lw_format(arena, "%s %s", is_unicode ? "─▶" : "->", scalar->name);
    LW_EACH(leaf, *leaves)
        leaf_width = MAX(leaf_width, lw_text_width(*leaf));
    if (2 + leaf_width + lw_text_width(lines[TREE_LEAVES - 1]) + lw_text_width(result) > s->width)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        const char *leaf = i % 2 ? "" : leaves->items[i / 2];
        lw_page_line(s->page, LW_STYLE_PLAIN, "  %s%*s", leaf, leaf_width - lw_text_width(leaf), "");
        lw_page_span(s->page, LW_STYLE_CODE, "%s%s", lines[i], i == TREE_LEAVES - 1 ? result : "");
    }
    return true;
}

static void draw_gathering(sketch *s, const lw_scalar *scalar)
{
    rehearse_rows(s, term_of(scalar), false, TREE_LEAVES);
    if (s->rows.count < TREE_LEAVES)
        return;
    lw_strings full = leaves_of(s, true), bare = leaves_of(s, false);
    if (draw_tree(s, &full, scalar) || draw_tree(s, &bare, scalar))
        lw_page_say(s->page, LW_STYLE_FAINT,
                    "  One way to combine the first four iterations' parts. The rest join in the same way.");
}

/* ---- Which picture ---- */

/* The loop's plainest result: one that is always written, if there is one. */
static const lw_access *own_write(const lw_loop *loop)
{
    const lw_access *found = NULL;
    LW_EACH(access, loop->accesses)
        if (access->is_write && access->array->role == LW_ARRAY_SHARED &&
            (!found || (found->is_conditional && !access->is_conditional)))
            found = access;
    return found;
}

void lw_picture_independence(lw_page *page, lw_program_facts *whole, const lw_loop *loop, int width)
{
    if (loop->verdict >= LW_SERIAL || !loop->trips)
        return;
    g_autoptr(lw_arena) arena = lw_arena_new();
    sketch s = {.page = page, .rehearsal = {.arena = arena, .whole = whole, .loop = loop}, .width = width};
    LW_EACH(scalar, loop->scalars)
        if ((*scalar)->role == LW_SCALAR_REDUCTION) {
            draw_gathering(&s, *scalar);
            return;
        }
    const lw_access *write = own_write(loop);
    if (loop->updates.count)
        draw_updates(&s, &loop->updates.items[0]);
    else if (write)
        draw_own_elements(&s, write);
}
