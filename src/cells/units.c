#include "cells/units.h"

#include "base/error.h"

#include <string.h>

static bool is_one_cells_code(const lw_items *items, int cell)
{
    LW_EACH(item, *items)
        if ((*item)->kind == LW_ITEM_FUNCTION && (*item)->cell != cell)
            return false;
    return true;
}

const char *lw_usual_headers(const lw_scope *scope, const lw_items *items)
{
    const char *features = "";
    LW_EACH(item, *items) {
        if (lw_is_main(*item) && (*item)->has_headers && is_one_cells_code(items, (*item)->cell))
            return "";
        if ((*item)->is_macro && g_str_has_suffix((*item)->names.items[0], "_SOURCE"))
            features = lw_format(scope->arena, "%s%s\n", features, (*item)->text);
    }
    return lw_format(scope->arena,
                     "%s#include <math.h>\n#include <stdbool.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
                     "#include <string.h>\n",
                     features);
}

typedef struct {
    const lw_scope *scope;
    const lw_items *cell;
    lw_units *units;
    GString *text;
    bool is_cuda;
} unit;

static bool is_data(const lw_item *item)
{
    return item->kind == LW_ITEM_VARIABLE || item->is_on_device || item->is_enclosed;
}

/* Why an earlier cell's variable cannot be used, or null. */
static const char *obstacle(const lw_scope *scope, const lw_items *cell, const lw_item *item)
{
    if (!is_data(item) || lw_holds_item(cell, item))
        return NULL;
    if (item->is_enclosed)
        return "is defined with a thread-local variable, or with a variable within #if, a namespace or "
               "extern \"C\", "
               "and those last only for their own cell. Move the variable out, and run that cell again";
    if (item->loss)
        return lw_format(scope->arena, "%s. Run that cell again", item->loss);
    if (item->library && item->fingerprint != lw_fingerprint_of(scope, item))
        return "has a type or a size that has been defined anew since. Run that cell again";
    return NULL;
}

static bool is_ready(const lw_scope *scope, const lw_item *function)
{
    /* The host looks for main in the newest library. */
    if (!function->library || lw_is_main(function) ||
        function->fingerprint != lw_fingerprint_of(scope, function))
        return false;
    /* Each library has its own copy of a device variable, and only the newest is kept up. */
    lw_items basis = lw_reach_one(scope, function, lw_mentions_of);
    LW_EACH(other, basis)
        if ((*other)->is_on_device)
            return false;
    return true;
}

/* ---- Writing ---- */

static void place(const unit *u, const lw_item *item, int column)
{
    g_string_append_printf(u->text, "\n#line %d \"cell%d\"\n%*s", item->line, item->cell, column, "");
}

static void put_external(const unit *u, const lw_item *item, const char *text, const char *ending)
{
    bool wraps = u->is_cuda && !lw_is_main(item) && (item->has_c_linkage || item->kind == LW_ITEM_VARIABLE);
    g_string_append(u->text, wraps ? "\nextern \"C\" {" : "");
    place(u, item, item->column);
    g_string_append_printf(u->text, "%s%s%s%s", item->kind == LW_ITEM_VARIABLE ? "extern " : "", text, ending,
                           wraps ? " }" : "");
}

/* The variable is only declared. Its bytes have the same name for the linker, and are set in its turn among
 * the statements, as neither language would allow for a global. */
static void put_storage(const unit *u, const lw_item *item)
{
    lw_arena *arena = u->scope->arena;
    const char *name = item->names.items[0];
    const char *value = lw_format(arena, "\n#line %d \"cell%d\"\n%*s%s", item->initialiser_start->line,
                                  item->cell, item->initialiser_start->column, "", item->initialiser);
    int serial = item->serial;
    place(u, item, 0);
    g_string_append_printf(u->text, "struct lw_box_%d { %s(%s) lw_value", serial,
                           u->is_cuda ? "decltype" : "__typeof__", name);
    if (u->is_cuda && *item->initialiser == '(')
        g_string_append_printf(u->text, "; lw_box_%d() : lw_value%s {} };", serial, value);
    else
        g_string_append_printf(u->text, "%s; };", u->is_cuda ? value : "");
    g_string_append_printf(u->text, " LW_STORAGE(%d, \"%s\"); LW_STEP(%d) { ", serial, name, serial);
    if (u->is_cuda)
        g_string_append_printf(u->text, "new (lw_bytes_%d) lw_box_%d;", serial, serial);
    else if (*item->initialiser)
        g_string_append_printf(u->text, "__typeof__(%s) lw_value%s; LW_STORE(%d);", name, value, serial);
    g_string_append_printf(u->text, " lw_cell_variable(lw_bytes_%d, sizeof lw_bytes_%d); return 0; }", serial,
                           serial);
}

static void put(const lw_item *item, bool is_prototype, void *data)
{
    const unit *u = data;
    bool is_held = item->is_cuda == u->is_cuda && lw_holds_item(&u->units->held, item);
    g_string_append(u->text, lw_shield(u->scope, item, false));
    if (item->kind == LW_ITEM_FUNCTION) {
        /* Default arguments may be given only once. */
        if (is_prototype && !lw_is_main(item) && !(is_held && strchr(item->declaration, '=')))
            put_external(u, item, item->declaration, ";");
        else if (!is_prototype && is_held)
            put_external(u, item, item->code, "");
    } else if (item->kind == LW_ITEM_VARIABLE) {
        put_external(u, item, item->declaration, ";");
        if (is_held)
            put_storage(u, item);
    } else if (item->kind == LW_ITEM_STATEMENT) {
        place(u, item, 0);
        g_string_append_printf(u->text, "LW_STEP(%d) {", item->serial);
        place(u, item, item->column);
        g_string_append_printf(u->text, "%s%sreturn 0; }", item->code, strchr(item->code, '#') ? "\n" : " ");
    } else {
        put_external(u, item, item->code, "");
    }
    g_string_append(u->text, lw_shield(u->scope, item, true));
}

static void put_entry(const unit *u, const lw_items *items, bool is_own)
{
    g_string_append(u->text, "\n#line 1 \"loopwright\"\n");
    if (u->is_cuda) {
        g_string_append(u->text, "LW_DEVICE_ENTRY\nLW_ENTRY(lw_cell_keep_symbols) {\n");
        LW_EACH(item, *items)
            for (size_t i = 0; (*item)->is_on_device && i < (*item)->names.count; i++)
                g_string_append_printf(u->text, "lw_keep_symbol(\"%s %d\", %s);\n", (*item)->names.items[i],
                                       (*item)->serial, (*item)->names.items[i]);
        g_string_append(u->text, "}\n");
    }
    if (!is_own)
        return;
    g_string_append(u->text, "LW_ENTRY(lw_cell_run) {\n");
    LW_EACH(item, *u->cell)
        if ((*item)->kind == LW_ITEM_VARIABLE || (*item)->kind == LW_ITEM_STATEMENT)
            g_string_append_printf(u->text, "lw_cell_step(%d, lw_step_%d);\n", (*item)->serial,
                                   (*item)->serial);
    g_string_append(u->text, "}\n");
}

/* ---- Choosing ---- */

static bool is_visible(const unit *u, const lw_item *item)
{
    bool is_only_c =
        !item->is_cuda && lw_is_include(item, "<(complex|tgmath|stdatomic|stdnoreturn|threads)\\.h>");
    return !(u->is_cuda ? is_only_c : item->hides_from_c) && !obstacle(u->scope, u->cell, item);
}

/* A word that an item seems to declare itself brings in no function of the other language. */
static bool is_meant(const lw_item *item, const char *word, const lw_item *other)
{
    return other->kind != LW_ITEM_FUNCTION || other->is_cuda == item->is_cuda ||
           lw_has_name(&item->needs, word);
}

/* What the roots' code mentions, and what those things' declarations do. */
static lw_items gather(const unit *u, const lw_items *roots)
{
    lw_items found = {0}, sorted = {0};
    LW_EACH(root, *roots)
        LW_PUSH(u->scope->arena, found, *root);
    for (size_t i = 0; i < found.count; i++) {
        const lw_item *item = found.items[i];
        LW_EACH(word, *(i < roots->count ? &item->mentions : &item->outline))
            LW_EACH(other, *lw_items_named(u->scope, *word))
                if (is_visible(u, *other) && !lw_holds_item(&found, *other) && is_meant(item, *word, *other))
                    LW_PUSH(u->scope->arena, found, *other);
    }
    LW_EACH(item, u->scope->items)
        if (lw_holds_item(&found, *item))
            LW_PUSH(u->scope->arena, sorted, *item);
    return sorted;
}

static void note_library(const lw_scope *scope, lw_units *units, const lw_item *item)
{
    bool is_there = item->kind == LW_ITEM_FUNCTION ? is_ready(scope, item)
                                                   : item->kind == LW_ITEM_VARIABLE && item->library;
    if (is_there && !lw_holds_item(&units->held, item) && !lw_has_name(&units->libraries, item->library))
        LW_PUSH(scope->arena, units->libraries, item->library);
}

static const char *write_unit(const lw_scope *scope, const lw_items *cell, lw_units *units, bool is_cuda)
{
    lw_arena *arena = scope->arena;
    g_autoptr(GString) text = g_string_new("#include \"lw_cell.h\"\n");
    unit u = {scope, cell, units, text, is_cuda};
    bool is_own = cell->items[0]->is_cuda == is_cuda;
    lw_items roots = {0};
    LW_EACH(item, scope->items) {
        bool is_new = lw_holds_item(cell, *item);

        if ((*item)->is_cuda == is_cuda && (is_new || lw_holds_item(&units->held, *item)))
            LW_PUSH(arena, roots, *item);
    }
    if (!is_own && !roots.count)
        return NULL;
    LW_EACH(item, scope->items)
        if (lw_is_everywhere(*item) && is_visible(&u, *item) && !lw_holds_item(&roots, *item))
            LW_PUSH(arena, roots, *item);
    lw_items items = gather(&u, &roots);
    LW_EACH(item, items) {
        note_library(scope, units, *item);
        if ((*item)->is_on_device && units->runs && !lw_holds_item(&units->held, *item))
            LW_PUSH(arena, units->held, *item);
    }
    g_string_append(text, lw_usual_headers(scope, &items));
    lw_write_in_order(scope, &items, put, &u);
    put_entry(&u, &items, is_own);
    return lw_strdup(arena, text->str);
}

/* Whether it is a variable whose initialiser will not run again. */
static bool is_settled(const lw_item *item)
{
    return item->kind == LW_ITEM_VARIABLE && (item->library || item->loss);
}

static const lw_strings *needs_at_run_time(const lw_item *item)
{
    return is_settled(item) ? &item->outline : &item->needs;
}

static const lw_strings *mentions_at_run_time(const lw_item *item)
{
    return is_settled(item) ? &item->outline : &item->mentions;
}

/* Whether they reach a function that has a prototype, but no body yet. */
static bool reach_undefined(const lw_scope *scope, const lw_items *roots)
{
    lw_items reached = lw_reach(scope, roots, mentions_at_run_time);
    LW_EACH(item, reached)
        LW_EACH(name, (*item)->names)
            if ((*item)->kind == LW_ITEM_PROTOTYPE && lw_items_named(scope, *name)->count == 1)
                return true;
    return false;
}

static int newest_first(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)b, *(const char *const *)a);
}

bool lw_make_units(const lw_scope *scope, const lw_items *cell, lw_units *units, GError **error)
{
    *units = (lw_units){0};
    lw_items steps = {0};
    LW_EACH(item, *cell)
        if ((*item)->kind == LW_ITEM_VARIABLE || (*item)->kind == LW_ITEM_STATEMENT)
            LW_PUSH(scope->arena, steps, *item);
    units->runs = steps.count;
    units->is_incomplete = reach_undefined(scope, cell) && !reach_undefined(scope, &steps);
    lw_items needed = lw_reach(scope, cell, needs_at_run_time);
    LW_EACH(item, needed) {
        const char *why = obstacle(scope, cell, *item);
        if (why)
            return lw_fail(error, "`%s`, of cell %d, %s.", lw_join(scope->arena, &(*item)->names, "`, `"),
                           (*item)->cell, why);
        units->reaches_cuda |=
            (*item)->is_cuda && (*item)->kind != LW_ITEM_VARIABLE && (*item)->kind != LW_ITEM_REPEATED;
    }
    lw_items reached = lw_reach(scope, cell, mentions_at_run_time);
    LW_EACH(item, reached) {
        bool is_new = lw_holds_item(cell, *item), is_function = (*item)->kind == LW_ITEM_FUNCTION;
        if (is_new ? is_function || (*item)->kind == LW_ITEM_VARIABLE
                   : is_function && units->runs && !is_ready(scope, *item) &&
                         (lw_holds_item(&needed, *item) || (*item)->is_cuda == cell->items[0]->is_cuda))
            LW_PUSH(scope->arena, units->held, *item);
    }
    units->c = write_unit(scope, cell, units, false);
    units->cuda = write_unit(scope, cell, units, true);
    if (units->libraries.count)
        qsort(units->libraries.items, units->libraries.count, sizeof(char *), newest_first);
    return true;
}
