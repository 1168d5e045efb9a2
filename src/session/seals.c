/* Each piece of code that a loop rests on is spelled out node by node, with no positions. The pieces' hashes
 * are sorted, so that moving a function changes nothing. */
#include "session/fingerprints.h"

#include "ir/print.h"
#include "ir/tree.h"

#include <string.h>

typedef struct {
    lw_arena *arena;
    lw_program_facts *whole;
    GString *text; /* of the piece in hand */
    GPtrArray *hashes;
    GHashTable *seen;
    lw_functions functions;
    lw_vars constants;
} sealing;

static void need_function(sealing *s, const lw_function *function)
{
    if (function->body && g_hash_table_add(s->seen, (void *)function))
        LW_PUSH(s->arena, s->functions, function);
}

static void spell_type(sealing *s, const lw_type *type)
{
    g_string_append_printf(s->text, "<%s %" G_GINT64_FORMAT ">", lw_type_text(s->arena, type, ""),
                           type->size);
}

static void spell_var(sealing *s, const lw_var *var)
{
    g_string_append_printf(s->text, "%s %d %d", var->name ? var->name : "", var->storage, var->init != NULL);
    spell_type(s, var->type);
    if (var->init && (!lw_is_automatic(var) || var->type->is_const) && g_hash_table_add(s->seen, (void *)var))
        LW_PUSH(s->arena, s->constants, var);
}

static bool spell_expr(const lw_expr *expr, void *data)
{
    sealing *s = data;
    bool open = false;
    g_string_append_printf(s->text, "(%d %d %d %zu ", expr->kind, expr->op, expr->is_postfix,
                           expr->operands.count);
    spell_type(s, expr->type);
    switch (expr->kind) {
    case LW_EXPR_VAR:
        spell_var(s, expr->var);
        break;
    case LW_EXPR_MEMBER:
        g_string_append_printf(s->text, "%s %" G_GINT64_FORMAT, expr->field->name, expr->field->offset);
        break;
    case LW_EXPR_STRING:
        g_string_append_len(s->text, expr->text, MAX(expr->type->size, 0));
        break;
    case LW_EXPR_INT:
    case LW_EXPR_FLOAT:
        g_string_append_printf(s->text, "%" G_GINT64_FORMAT, expr->integer);
        break;
    case LW_EXPR_INIT:
        g_string_append_len(s->text, (const char *)expr->offsets, expr->operands.count * sizeof(int64_t));
        break;
    case LW_EXPR_FUNCTION:
        g_string_append(s->text, expr->function->name);
        need_function(s, expr->function);
        break;
    case LW_EXPR_CALL:
        LW_EACH(callee, *lw_callees(s->whole, expr, &open))
            need_function(s, *callee);
        g_string_append_c(s->text, open ? '?' : '.');
        break;
    default:
        break;
    }
    return true;
}

static bool spell_stmt(const lw_stmt *stmt, void *data)
{
    sealing *s = data;
    const char *label = stmt->target ? stmt->target->text : stmt->text;
    g_string_append_printf(s->text, "{%d %d%d%d%d %zu %s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, stmt->kind,
                           stmt->init != NULL, stmt->expr != NULL, stmt->step != NULL,
                           stmt->otherwise != NULL, stmt->children.count, label ? label : "", stmt->low,
                           stmt->high);
    LW_EACH(var, stmt->vars)
        spell_var(s, *var);
    return true;
}

static void add_piece(sealing *s, const char *name, const lw_stmt *stmt, const lw_expr *expr)
{
    const lw_visitor visitor = {spell_stmt, spell_expr, s};
    g_string_append(s->text, name ? name : "");
    lw_walk_stmt(stmt, &visitor);
    lw_walk_expr(expr, &visitor);
    g_ptr_array_add(s->hashes, g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)s->text->str,
                                                           s->text->len));
    g_string_truncate(s->text, 0);
}

static int compare_hashes(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

const char *lw_seal_of(lw_arena *arena, lw_program_facts *whole, const lw_loop *loop)
{
    g_autoptr(lw_arena) brief = lw_arena_new();
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) hashes = g_ptr_array_new_with_free_func(g_free);
    sealing s = {
        .arena = brief, .whole = whole, .text = text, .hashes = hashes, .seen = lw_pointer_map(brief)};
    add_piece(&s, "", loop->stmt, NULL);
    while (s.functions.count || s.constants.count) {
        if (s.constants.count) {
            const lw_var *var = s.constants.items[--s.constants.count];
            add_piece(&s, var->name, NULL, var->init);
            continue;
        }
        const lw_function *function = s.functions.items[--s.functions.count];
        LW_EACH(parameter, function->parameters)
            spell_var(&s, *parameter);
        add_piece(&s, function->name, function->body, NULL);
    }
    g_ptr_array_sort(hashes, compare_hashes);
    for (guint i = 0; i < hashes->len; i++)
        g_string_append(text, hashes->pdata[i]);
    return lw_arena_adopt(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1), g_free);
}
