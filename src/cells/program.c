#include "cells/program.h"

#include "cells/units.h"

#include <string.h>

typedef struct {
    lw_arena *arena;
    const lw_scope *scope;
    GString *text;
    lw_cell_program *program;
    GHashTable *counts; /* of each function's loops */
    int cell;           /* of the last item */
} listing;

static void note_loops(const listing *l, const char *function, const char *code)
{
    int line = 0;
    for (const char *at = l->text->str; (at = strchr(at, '\n')); at++)
        line++;
    for (const lw_token *at = lw_tokenise(l->arena, code, false); !lw_is_last(at); at++) {
        bool ends_do = lw_spelled(at, "while") && lw_spelled(at - (at->begin > code), "}") &&
                       lw_spelled(lw_past(at + 1), ";");
        if (!lw_spelled(at, "for while do") || ends_do)
            continue;
        int count = GPOINTER_TO_INT(g_hash_table_lookup(l->counts, function)) + 1;
        void *place = GINT_TO_POINTER(line + at->line);
        g_hash_table_insert(l->counts, (char *)function, GINT_TO_POINTER(count));
        g_hash_table_insert(l->program->loops, lw_format(l->arena, "%s:%d", function, count), place);
        if (count == 1)
            g_hash_table_insert(l->program->loops, (char *)function, place);
    }
}

static void note_cell(listing *l, const lw_item *item, const char *indent)
{
    if (item->cell != l->cell)
        g_string_append_printf(l->text, "\n%s/* cell %d */\n", indent, item->cell);
    l->cell = item->cell;
}

/* Whether its initialiser calls a function or reads a variable, which C allows only within a function. */
static bool is_set_at_run_time(const lw_scope *scope, const lw_item *variable)
{
    if (variable->kind != LW_ITEM_VARIABLE)
        return false;
    lw_strings texts = {0};
    LW_PUSH(scope->arena, texts, variable->initialiser);
    for (size_t i = 0; i < texts.count; i++) {
        const lw_token *first = lw_tokenise(scope->arena, texts.items[i], true) + (i ? 3 : 0);
        for (const lw_token *at = first; !lw_is_last(at);
             at = lw_spelled(at, "sizeof &") ? lw_past(at + 1) : at + 1) {
            const lw_items *named = lw_items_named(scope, at->spelling);
            const lw_item *item = named->count ? named->items[0] : NULL;
            if (item && item->is_macro && !lw_has_name(&texts, item->text))
                LW_PUSH(scope->arena, texts, item->text);
            if (item && item->kind == LW_ITEM_VARIABLE &&
                (!strchr(item->declaration, '[') || lw_spelled(at + 1, "[")))
                return true;
            if (lw_spelled(at, "stdin stdout stderr") ||
                (lw_is_word(at) && !lw_spelled(at, "sizeof") && lw_spelled(at + 1, "(") &&
                 !(item && item->is_macro)))
                return true;
        }
    }
    return false;
}

static bool has_main(const lw_items *items)
{
    LW_EACH(item, *items)
        if (lw_is_main(*item))
            return true;
    return false;
}

typedef struct {
    listing *l;
    bool sets_variables; /* some initialisers must run before a cell's own main */
    const lw_item
        *open; /* a function that needs its prototype only if some other item comes before its body */
} definitions;

static void put_definition(const lw_item *item, bool is_prototype, void *data)
{
    definitions *d = data;
    listing *l = d->l;
    if (item->kind == LW_ITEM_STATEMENT)
        return;
    if (d->open && d->open != item)
        g_string_append_printf(l->text, "%s;\n", d->open->declaration);
    d->open = is_prototype ? item : NULL;
    if (is_prototype)
        return;
    note_cell(l, item, "");
    g_string_append(l->text, lw_shield(l->scope, item, false));
    if (item->kind == LW_ITEM_FUNCTION)
        note_loops(l, item->names.items[0], item->code);
    if (lw_is_main(item) && d->sets_variables) {
        int head = (int)(strchrnul(item->code, '{') - item->code);
        g_string_append_printf(l->text, "%.*s{ void set_variables(void); set_variables();%s\n", head,
                               item->code, item->code + head + 1);
    } else if (is_set_at_run_time(l->scope, item)) {
        g_autoptr(GRegex) constant = g_regex_new("\\bconst\\b *(?![^*]*\\*)", G_REGEX_RAW, 0, NULL);
        g_autofree char *changing = g_regex_replace_literal(constant, item->declaration, -1, 0, "", 0, NULL);
        g_string_append_printf(l->text, "%s;\n", g_strchug(changing));
    } else {
        g_string_append_printf(l->text, "%s\n", item->code + strspn(item->code, " "));
    }
    g_string_append(l->text, lw_shield(l->scope, item, true));
}

static void put_step(listing *l, const lw_item *item)
{
    const char *code = item->text;
    if (item->kind == LW_ITEM_VARIABLE) {
        const char *name = item->names.items[0], *value = item->initialiser + 1;
        value += strspn(value, " \t\n");
        code = *value == '{' ? lw_format(l->arena, "memcpy(&%s, &(__typeof__(%s))%s, sizeof %s);", name, name,
                                         value, name)
                             : lw_format(l->arena, "%s = %s;", name, value);
    } else if (item->code != item->text) {
        code = lw_format(l->arena, "%s;", item->text);
    }
    note_cell(l, item, "    ");
    note_loops(l, "main", code);
    g_auto(GStrv) lines = g_strsplit(code, "\n", -1);
    for (char **line = lines; *line; line++)
        g_string_append_printf(l->text, "    %s\n", *line);
}

static bool is_c(const lw_scope *scope, const lw_item *item)
{
    lw_items basis = lw_reach_one(scope, item, lw_needs_of);
    LW_EACH(other, basis) {
        if ((*other)->is_cuda && ((*other)->kind != LW_ITEM_REPEATED || (*other)->hides_from_c))
            return false;
        /* It worked on a variable that has been replaced since. */
        if (item->kind == LW_ITEM_STATEMENT && (*other)->kind == LW_ITEM_VARIABLE &&
            (*other)->serial > item->serial)
            return false;
    }
    return true;
}

/* The cells' own %time and %plot do nothing here. */
static void silence_magics(GString *text, const lw_items *items)
{
    static const char *const calls[] = {"LW_PLOT", "LW_TIME_START", "LW_TIME_STOP"};
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        LW_EACH(item, *items)
            if (lw_has_name(&(*item)->mentions, calls[i])) {
                g_string_append_printf(text, "#define %s(...)\n", calls[i]);
                break;
            }
}

lw_cell_program lw_program_of_cells(const lw_scope *scope)
{
    lw_arena *arena = scope->arena;
    lw_cell_program program = {.loops = lw_string_map(arena)};
    lw_items items = {0};
    bool has_code = false;
    LW_EACH(item, scope->items) {
        if ((*item)->kind == LW_ITEM_STATEMENT &&
            g_regex_match_simple("^(LW_(PLOT|TIME_START|TIME_STOP)|main)\\b", (*item)->text, G_REGEX_RAW, 0))
            continue;
        if (is_c(scope, *item)) {
            LW_PUSH(arena, items, *item);
            has_code |= (*item)->kind == LW_ITEM_FUNCTION || (*item)->kind == LW_ITEM_STATEMENT;
        } else if ((*item)->kind == LW_ITEM_FUNCTION && !(*item)->is_cuda) {
            LW_PUSH(arena, program.left_out, (*item)->names.items[0]);
        }
    }
    g_autoptr(GString) text = g_string_new(lw_usual_headers(scope, &items));
    silence_magics(text, &items);
    listing l = {arena, scope, text, &program, lw_string_map(arena), 0};
    bool has_own_main = has_main(&items), has_statements = false;
    definitions d = {&l, false, NULL};
    LW_EACH(item, items) {
        has_statements |= (*item)->kind == LW_ITEM_STATEMENT;
        d.sets_variables |= is_set_at_run_time(scope, *item);
    }
    lw_write_in_order(scope, &items, put_definition, &d);
    /* With an empty main, every function would be dead code. */
    if (has_own_main ? d.sets_variables : has_statements) {
        g_string_append(text, has_own_main ? "\nvoid set_variables(void)\n{" : "\nint main(void)\n{");
        l.cell = 0;
        LW_EACH(item, items)
            if (((*item)->kind == LW_ITEM_STATEMENT && !has_own_main) || is_set_at_run_time(scope, *item))
                put_step(&l, *item);
        g_string_append(text, has_own_main ? "}\n" : "    return 0;\n}\n");
    }
    program.text = has_code ? lw_strdup(arena, text->str) : NULL;
    return program;
}
