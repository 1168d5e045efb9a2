/* Update directives, and their places around host code that touches what a data region may hold. */
#include "advisors/writers/directives/draft.h"
#include "advisors/writers/directives/tallies.h"
#include "ir/tree.h"

#include <string.h>

static bool is_taken(const char *name, const lw_pragma_lines *lines)
{
    g_autofree char *declared = g_strconcat(name, " = ", NULL);
    LW_EACH(line, *lines)
        if (strstr(line->text, declared))
            return true;
    return false;
}

static const char *unused_name(lw_arena *arena, const char *member, const lw_pragma_lines *lines)
{
    const char *name = lw_format(arena, "lw_%s_data", member);
    for (int number = 2; is_taken(name, lines); number++)
        name = lw_format(arena, "lw_%s_data_%d", member, number);
    return name;
}

lw_section lw_through_alias(lw_offload *offload, const lw_section *section, const lw_stmt *at,
                            lw_pragma_lines *lines, const lw_line_cause *cause)
{
    lw_section alias = *section;
    if (!lw_needs_alias(section))
        return alias;
    const lw_expr *place = lw_operand(section->pointer, 0);
    alias.name = unused_name(offload->arena,
                             place->kind == LW_EXPR_VAR ? place->var->name : place->field->name, lines);
    while (place->kind == LW_EXPR_MEMBER)
        place = lw_operand(place, 0);
    lw_extent extent;
    bool may_be_null = place->kind == LW_EXPR_DEREF &&
                       (!lw_extent_of(offload->arena, offload->plan, lw_operand(place, 0), at, &extent) ||
                        extent.may_be_null);
    const char *value = may_be_null
                            ? lw_format(offload->arena, "%s ? %s : 0",
                                        lw_entry_text(offload->arena, lw_operand(place, 0)), section->name)
                            : section->name;
    if (section->is_located) {
        lw_note_blocks(offload, section, at);
        lw_add_line(offload->arena, lines, cause, "char *%s = lw_block_of(%s).start;", alias.name, value);
        alias.is_located = false;
        return alias;
    }
    lw_add_line(offload->arena, lines, cause, "%s = %s;",
                lw_declare_like(offload->arena, section->pointer->type, section->name, alias.name), value);
    return alias;
}

/* Variables that give sizes are taken not to be negative. */
static bool may_be_zero(lw_sum count)
{
    bool has_constant = false;
    LW_EACH(term, count) {
        if (term->factor < 0)
            return true;
        has_constant |= !term->atoms.count;
    }
    return !has_constant;
}

/* GCC's OpenACC runtime stops at an update of no elements. */
static const char *update_condition(const lw_offload *offload, const lw_section *section, const char *test)
{
    lw_arena *arena = offload->arena;
    lw_strings tests = {0};
    if (test)
        LW_PUSH(arena, tests, test);
    if (offload->dialect == LW_OPENACC && section->kind == LW_WHOLE_MEASURED)
        LW_PUSH(arena, tests, lw_format(arena, "LW_LENGTH(%s) > 0", section->name));
    if (offload->dialect == LW_OPENACC && section->kind == LW_WHOLE_COUNTED) {
        if (section->may_be_null)
            LW_PUSH(arena, tests, lw_format(arena, "%s != 0", section->name));
        if (may_be_zero(section->count))
            LW_PUSH(
                arena, tests,
                lw_format(arena, "%s > 0",
                          section->count_text ? section->count_text : lw_sum_text(arena, section->count)));
    }
    return lw_tests_text(arena, &section->positives, NULL, &tests);
}

/* One directive can name a pointer only once. */
void lw_add_update(lw_offload *offload, lw_update_batches *batches, const lw_section *section,
                   const lw_stmt *at, const char *test)
{
    const char *text = lw_use_section(offload, section, at),
               *condition = update_condition(offload, section, test);
    lw_update_batch *chosen = NULL;
    LW_EACH(batch, *batches) {
        if (g_strcmp0(batch->condition, condition))
            continue;
        if (lw_has_word(&batch->sections, text))
            return;
        chosen = lw_has_word(&batch->names, section->name) ? chosen : batch;
    }
    if (!chosen) {
        LW_PUSH(offload->arena, *batches, (lw_update_batch){.condition = condition});
        chosen = &batches->items[batches->count - 1];
    }
    LW_PUSH(offload->arena, chosen->sections, text);
    LW_PUSH(offload->arena, chosen->names, section->name);
}

void lw_add_update_lines(const lw_offload *offload, const lw_update_batches *batches, bool to_host,
                         lw_pragma_lines *lines, const lw_line_cause *cause)
{
    LW_EACH(batch, *batches)
        lw_add_line(offload->arena, lines, cause, "%s",
                    lw_update_directive(offload, to_host, &batch->sections, batch->condition));
}

static const lw_host_sections *touches_of(const lw_holder *h, const lw_stmt *stmt)
{
    static const lw_host_sections none;
    const lw_host_sections *touches = g_hash_table_lookup(h->touches, stmt);
    return touches ? touches : &none;
}

/* Whether an earlier statement of the block has fetched the whole array, with no launch since. */
static bool is_fresh(const lw_holder *h, const lw_stmt *stmt, const lw_expr *pointer)
{
    const lw_var *var = lw_operand(pointer, 0)->kind == LW_EXPR_VAR ? lw_operand(pointer, 0)->var : NULL;
    for (size_t i = stmt->parent->children.count; var && i-- > 0;) {
        const lw_stmt *earlier = stmt->parent->children.items[i];
        if (earlier->id >= stmt->id)
            continue;
        if (lw_launches(h, earlier) || !lw_can_surround(earlier) || lw_has_jumps_across(earlier) ||
            (pointer->kind == LW_EXPR_LOAD && lw_may_change(h->facts, earlier, var)))
            return false;
        LW_EACH(touch, *touches_of(h, earlier))
            if (touch->reads && touch->section.kind != LW_EXACT &&
                lw_same_expr(touch->section.pointer, pointer))
                return true;
    }
    return false;
}

void lw_write_updates(const lw_holder *h, const lw_stmt *stmt, GHashTable *held)
{
    lw_arena *arena = h->arena;
    const lw_range *at = &stmt->origin.range;
    const lw_line_cause *why =
        lw_cause_at(arena, "data-region", "The host uses data that the device holds.", NULL, *at);
    lw_pragma_lines before = {0}, after = {0};
    lw_update_batches fetched = {0}, sent = {0};
    bool has_alias = false;
    lw_add_comment(arena, &before, why);
    LW_EACH(touch, *touches_of(h, stmt)) {
        if (!lw_has_any(held, touch->objects))
            continue;
        bool fetches = touch->reads && lw_has_any(h->written, touch->objects) &&
                       !is_fresh(h, stmt, touch->section.pointer);
        if (!fetches && !touch->writes)
            continue;
        has_alias |= lw_needs_alias(&touch->section);
        lw_section section = lw_through_alias(h->offload, &touch->section, stmt, &before, why);
        if (fetches)
            lw_add_update(h->offload, &fetched, &section, stmt, NULL);
        if (touch->writes)
            lw_add_update(h->offload, &sent, &section, stmt, NULL);
    }
    lw_add_update_lines(h->offload, &fetched, true, &before, why);
    lw_add_update_lines(h->offload, &sent, false, &after, why);
    bool copies = before.count > 1 || after.count, declares = stmt->kind == LW_STMT_DECLARE;
    if (has_alias && declares) {
        before.items[0].text = lw_format(arena, "%s {", before.items[0].text);
        lw_add_line(arena, &before, why, "}");
    }
    if (!copies)
        return;
    lw_surround(h->offload, stmt, stmt, &before, &after, !declares && (has_alias || lw_stands_alone(stmt)));
    LW_PUSH(arena, h->offload->port->notes,
            lw_format(arena, "%s:%u: Here the host uses data that the device holds, so they are copied.",
                      at->file->path, at->line));
}
