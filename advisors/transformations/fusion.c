/* Fusion: two ported loops in a row become one, so that an array which they share is fetched once, and a
 * launch is saved. Nests are left alone, since each may suit another mapping. */
#include "advisors/fusion/fusion.h"
#include "advisors/transformations/transformations.h"
#include "ir/print.h"
#include "ir/tree.h"

static bool is_flat_region(const lw_plan *plan, const lw_loop *loop)
{
    const lw_region *region = loop ? lw_decision_on(plan, loop)->region : NULL;
    return region && region->loop == loop && !loop->children.count && loop->verdict < LW_SERIAL &&
           region->kernels.items[0].mapping == LW_MAPPING_GRID;
}

static const lw_loop *follower_of(const lw_plan *plan, const lw_stmt *stmt)
{
    const lw_stmts *siblings = &stmt->parent->children;
    for (size_t i = 1; stmt->parent->kind == LW_STMT_BLOCK && i < siblings->count; i++)
        if (siblings->items[i - 1] == stmt && lw_is_loop(siblings->items[i]))
            return lw_loop_of(plan->loops, siblings->items[i]);
    return NULL;
}

static const char *text_between(lw_arena *arena, const lw_stmt *first, const lw_stmt *second)
{
    const lw_range *a = &first->origin.range, *b = &second->origin.range;
    return a->file == b->file && a->end <= b->begin
               ? lw_format(arena, "%.*s", (int)(b->begin - a->end), a->file->text + a->end)
               : NULL;
}

static bool has_only_comments(const char *text)
{
    return g_regex_match_simple("^(\\s|//[^\\n\\\\]*+|/\\*([^*]|\\*(?!/))*+\\*/)*+$", text, G_REGEX_RAW, 0);
}

static void emit_comments(lw_draft *draft, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        if (*g_strstrip(*line)) {
            lw_emit(draft, "%s", **line == '*' ? " " : "");
            g_string_append(draft->code, *line);
        }
}

/* A body's declarations get a block, so that they hide nothing from the other. */
static void emit_body(lw_draft *draft, const lw_plain_loop *plain)
{
    bool declares = false;
    LW_EACH(statement, plain->statements)
        declares |= (*statement)->kind == LW_STMT_DECLARE;
    if (declares)
        lw_emit(draft, "{");
    lw_emit_statements(draft, plain, 0, plain->statements.count);
    if (declares)
        lw_emit(draft, "}");
}

static void emit_fused(lw_draft *draft, const lw_plain_loop *first, const lw_loop *next,
                       const lw_plain_loop *second)
{
    const lw_loop *own = draft->loop;
    lw_draft other = {.arena = draft->arena, .plan = draft->plan, .loop = next, .plain = second};
    draft->obstacle = draft->obstacle ? draft->obstacle : lw_textual_obstacle(&other);
    const char *between = draft->obstacle ? NULL : text_between(draft->arena, own->stmt, next->stmt);
    if (!draft->obstacle && (!between || !has_only_comments(between)))
        draft->obstacle = "the text between the loops involves the preprocessor";
    if (!draft->obstacle && !g_str_equal(first->header.index->name, second->header.index->name))
        draft->obstacle = "their indices have different names";
    if (draft->obstacle)
        return;
    lw_emit_for(draft, &first->header, NULL, NULL);
    emit_body(draft, first);
    emit_comments(draft, between);
    draft->loop = next;
    emit_body(draft, second);
    draft->loop = own;
    lw_emit(draft, "}");
}

bool lw_try_fusion(lw_draft *draft)
{
    const lw_plan *plan = draft->plan;
    const lw_plain_loop *first = draft->plain;
    const lw_loop *next = follower_of(plan, draft->loop->stmt);
    if (!is_flat_region(plan, draft->loop) || !is_flat_region(plan, next))
        return false;
    const lw_plain_loop *second = lw_plain_loop_of(draft->arena, plan->whole, next->stmt);
    lw_fusibility found = second ? lw_fusibility_of(first, second) : (lw_fusibility){0};
    if (!found.is_legal || !found.shared)
        return false;
    draft->plain = found.joined;
    draft->proviso = found.proviso;
    draft->id = LW_ADVICE_FUSION;
    draft->last = next->stmt;
    draft->message =
        lw_format(draft->arena,
                  "The loop at line %u has the same bounds, uses %s too, and needs no other iteration "
                  "of this one. Fused, they are one kernel, which fetches that element once.",
                  next->stmt->origin.range.line, lw_expr_text(draft->arena, found.shared));
    emit_fused(draft, first, next, second);
    return true;
}
