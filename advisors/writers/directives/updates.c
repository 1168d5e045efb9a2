/* The updates around host code that touches what a data region may hold. */
#include "advisors/writers/directives/draft.h"
#include "advisors/writers/directives/tallies.h"
#include "ir/tree.h"

const char *lw_use_alias(lw_offload *offload, const lw_section *section, const lw_stmt *at,
                         lw_pragma_lines *lines, const lw_line_cause *cause, size_t number)
{
    lw_section alias = *section;
    const lw_expr *place = lw_operand(section->pointer, 0);
    alias.name = lw_format(offload->arena, "lw_%s_%zu", place->field->name, number + 1);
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
    lw_add_line(offload->arena, lines, cause, "%s = %s;",
                lw_declare_like(offload->arena, section->pointer->type, section->name, alias.name), value);
    return lw_use_section(offload, &alias, at);
}

const char *lw_section_before(lw_offload *offload, const lw_section *section, const lw_stmt *at,
                              lw_pragma_lines *lines, const lw_line_cause *cause)
{
    return lw_is_member_pointer(section->pointer)
               ? lw_use_alias(offload, section, at, lines, cause, lines->count - 1)
               : lw_use_section(offload, section, at);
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

/* One directive can name a pointer only once. */
typedef struct {
    lw_strings sections, names;
} batch;

static void add_update(const lw_holder *h, batch *shared, const lw_section *section, const char *text,
                       bool to_host, lw_pragma_lines *lines, const lw_line_cause *why)
{
    const char *condition = lw_tests_text(h->arena, &section->positives, NULL, &(lw_strings){0});
    size_t names = shared->names.count;
    if (!condition)
        lw_add_once(h->arena, &shared->names, section->name);
    bool is_known = false;
    LW_EACH(known, shared->sections)
        is_known |= g_str_equal(*known, text);
    if (shared->names.count > names)
        LW_PUSH(h->arena, shared->sections, text);
    else if (!is_known)
        lw_add_line(
            h->arena, lines, why, "%s",
            lw_update_directive(h->offload, to_host, &(lw_strings){.items = &text, .count = 1}, condition));
}

void lw_write_updates(const lw_holder *h, const lw_stmt *stmt, GHashTable *held)
{
    lw_arena *arena = h->arena;
    const lw_range *at = &stmt->origin.range;
    const lw_line_cause *why =
        lw_cause_at(arena, "data-region", "The host uses data that the device holds.", NULL, *at);
    lw_pragma_lines before = {0}, after = {0};
    batch fetched = {0}, sent = {0};
    bool has_alias = false;
    lw_add_comment(arena, &before, why);
    LW_EACH(touch, *touches_of(h, stmt)) {
        if (!lw_has_any(held, touch->objects))
            continue;
        bool fetches = touch->reads && lw_has_any(h->written, touch->objects) &&
                       !is_fresh(h, stmt, touch->section.pointer);
        if (!fetches && !touch->writes)
            continue;
        has_alias |= lw_is_member_pointer(touch->section.pointer);
        const char *text = lw_section_before(h->offload, &touch->section, stmt, &before, why);
        if (fetches)
            add_update(h, &fetched, &touch->section, text, true, &before, why);
        if (touch->writes)
            add_update(h, &sent, &touch->section, text, false, &after, why);
    }
    if (fetched.sections.count)
        lw_add_line(arena, &before, why, "%s",
                    lw_update_directive(h->offload, true, &fetched.sections, NULL));
    if (sent.sections.count)
        lw_add_line(arena, &after, why, "%s", lw_update_directive(h->offload, false, &sent.sections, NULL));
    if (before.count == 1 && !after.count)
        return;
    bool declares = stmt->kind == LW_STMT_DECLARE;
    if (has_alias && declares) {
        before.items[0].text = lw_format(arena, "%s {", before.items[0].text);
        lw_add_line(arena, &before, why, "}");
    }
    lw_surround(h->offload, stmt, stmt, &before, &after, !declares && (has_alias || lw_stands_alone(stmt)));
    LW_PUSH(arena, h->offload->port->notes,
            lw_format(arena, "%s:%u: Here the host uses data that the device holds, so they are copied.",
                      at->file->path, at->line));
}
