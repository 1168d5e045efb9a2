#include "cells/engine.h"

#include "base/error.h"
#include "cells/pasting.h"

#include <string.h>

static void end_host(void *engine)
{
    lw_end_process(&((lw_cell_engine *)engine)->host);
}

void lw_reset_cells(lw_cell_engine *engine)
{
    lw_end_process(&engine->host);
    engine->scope = lw_new_scope(engine->arena);
    engine->known =
        (lw_splitter){engine->arena, lw_string_map(engine->arena), lw_string_map(engine->arena), false};
}

lw_cell_engine *lw_open_cells(lw_arena *arena, bool emulates, const lw_cell_output *output, GError **error)
{
    lw_cell_engine *engine = LW_NEW(arena, lw_cell_engine);
    *engine = (lw_cell_engine){arena,
                               {lw_open_workshop(arena, error), &engine->output.sink, .emulates = emulates},
                               *output,
                               .order.checks_races = true,
                               .headers = {arena, lw_string_map(arena), 0}};
    if (!engine->tools.workshop || !lw_unpack_toolchain(&engine->tools, error))
        return NULL;
    lw_catch_interrupts();
    lw_reset_cells(engine);
    return lw_arena_adopt(arena, engine, end_host);
}

static void outdate_functions(const lw_scope *scope)
{
    LW_EACH(item, scope->items)
        if ((*item)->kind == LW_ITEM_FUNCTION)
            (*item)->library = NULL;
}

void lw_set_cell_flags(lw_cell_engine *engine, const lw_strings *words)
{
    engine->tools.flags = (lw_strings){0};
    if (engine->tools.emulates)
        LW_PUSH(engine->arena, engine->tools.flags, "-DLW_EMULATED");
    lw_add_cell_flags(&engine->tools, words);
    outdate_functions(engine->scope);
}

static bool has_origin(const lw_item *item, const void *origin)
{
    return g_str_equal(item->origin, origin);
}

bool lw_begin_cell(lw_cell_engine *engine, int number, const char *origin, const char *text, GError **error)
{
    engine->cell = number;
    engine->origin = lw_strdup(engine->arena, origin);
    engine->scope = lw_drop_statements(engine->scope, has_origin, origin);
    return lw_workshop_write(engine->tools.workshop, lw_format(engine->arena, "cell%d", number), text,
                             strlen(text), error);
}

/* ---- Splitting ---- */

static GHashTable *copy_of(lw_arena *arena, GHashTable *set)
{
    GHashTable *copy = lw_string_map(arena);
    GHashTableIter members;
    void *name, *value;
    for (g_hash_table_iter_init(&members, set); g_hash_table_iter_next(&members, &name, &value);)
        g_hash_table_insert(copy, name, value);
    return copy;
}

static lw_items split(const lw_cell_engine *engine, const char *code, bool is_cuda, lw_splitter *known)
{
    lw_arena *arena = engine->arena;
    *known = (lw_splitter){arena, copy_of(arena, engine->known.types),
                           copy_of(arena, engine->known.constants), is_cuda};
    lw_items items = lw_split_cell(known, code);
    lw_settle_main(known, &items);
    LW_EACH(item, items) {
        (*item)->cell = engine->cell;
        (*item)->origin = engine->origin;
    }
    return items;
}

/* Whether the cell uses something of an earlier one that C cannot read. */
static bool needs_cuda(const lw_scope *scope, const lw_items *cell)
{
    lw_strings own = {0};
    LW_EACH(item, *cell) {
        LW_EACH(name, (*item)->names)
            LW_PUSH(scope->arena, own, *name);
        LW_EACH(tag, (*item)->tags)
            LW_PUSH(scope->arena, own, *tag);
    }
    lw_items used = {0};
    LW_EACH(item, *cell)
        LW_EACH(word, (*item)->needs)
            LW_EACH(earlier, *lw_items_named(scope, *word))
                if (!lw_has_name(&own, *word))
                    LW_PUSH(scope->arena, used, *earlier);
    for (size_t i = 0; i < used.count; i++) {
        if (used.items[i]->hides_from_c)
            return true;
        const lw_item *item = used.items[i];
        LW_EACH(word, item->needs)
            LW_EACH(earlier, *lw_items_named(scope, *word))
                if (item->kind == LW_ITEM_REPEATED && !lw_holds_item(&used, *earlier))
                    LW_PUSH(scope->arena, used, *earlier);
    }
    return false;
}

static lw_scope *scope_with(lw_cell_engine *engine, const lw_items *cell)
{
    unsigned edits = engine->headers.edits;
    lw_scope *scope = lw_extend_scope(engine->scope, cell);
    scope->outside = lw_read_outside(&engine->headers, scope, &engine->tools.flags);
    if (engine->headers.edits != edits)
        outdate_functions(engine->scope);
    LW_EACH(item, *cell)
        lw_add_pasted_words(scope, *item);
    return scope;
}

/* ---- What became of it ---- */

static void note_held(const lw_scope *scope, const lw_units *units, const char *library)
{
    LW_EACH(item, units->held) {
        (*item)->library = units->is_incomplete && (*item)->kind == LW_ITEM_FUNCTION ? NULL : library;
        (*item)->fingerprint = lw_fingerprint_of(scope, *item);
    }
}

static bool is_at_or_after(const lw_item *item, const void *serial)
{
    return item->serial >= *(const int *)serial;
}

static const char *listed(lw_arena *arena, const lw_strings *names)
{
    enum { MOST_SHOWN = 12 };
    const char *shown = lw_join(arena, &(lw_strings){names->items, MIN(names->count, MOST_SHOWN), 0}, ", ");
    return names->count > MOST_SHOWN ? lw_format(arena, "%s and %zu more", shown, names->count - MOST_SHOWN)
                                     : shown;
}

static bool report_stop(lw_cell_engine *engine, const lw_items *cell, const lw_ending *ending, GError **error)
{
    lw_arena *arena = engine->arena;
    lw_strings unset = {0};
    const char *place = "";
    LW_EACH(item, *cell) {
        if ((*item)->serial == ending->step)
            place = g_str_has_prefix((*item)->code, "lw_cell_main")
                        ? " in main"
                        : lw_format(arena, " in what starts on line %d", (*item)->line);
        if ((*item)->serial >= ending->step && (*item)->kind == LW_ITEM_VARIABLE) {
            (*item)->loss = "was never set, since its cell stopped early";
            LW_PUSH(arena, unset, (*item)->names.items[0]);
        }
    }
    engine->scope =
        lw_drop_statements(engine->scope, is_at_or_after, &(int){MAX(ending->step, cell->items[0]->serial)});
    return lw_fail(
        error,
        "The cell stopped%s: %s.\nNothing is lost: the definitions are kept, and the data are as the "
        "cell left them%s%s.",
        place, ending->cause, unset.count ? ". It did not come to set " : "", listed(arena, &unset));
}

static bool report_loss(lw_cell_engine *engine, const lw_items *cell, const lw_ending *ending, GError **error)
{
    lw_arena *arena = engine->arena;
    lw_strings lost = {0}, cells = {0};
    LW_EACH(item, engine->scope->items) {
        if ((*item)->library && (*item)->kind != LW_ITEM_FUNCTION) {
            (*item)->loss = lw_format(arena, "was lost in cell %d", engine->cell);
            LW_PUSH(arena, lost, lw_join(arena, &(*item)->names, ", "));
            const char *number = lw_format(arena, "%d", (*item)->cell);
            if (!lw_has_name(&cells, number))
                LW_PUSH(arena, cells, number);
        }
        (*item)->library = NULL;
    }
    engine->scope = lw_drop_statements(engine->scope, is_at_or_after, &cell->items[0]->serial);
    const char *variables =
        lost.count ? lw_format(arena, " These variables are gone until their cells (%s) run again: %s.",
                               listed(arena, &cells), listed(arena, &lost))
                   : "";
    return lw_fail(
        error,
        "The cell failed: %s.\nAll data on the host and the device are lost. Functions, kernels, types "
        "and macros are kept.%s",
        ending->cause, variables);
}

static bool report_not_loaded(lw_arena *arena, const char *message, GError **error)
{
    const char *symbol = strstr(message, "undefined symbol: ");
    if (!symbol)
        return lw_fail(error, "The cell could not be loaded, and has changed nothing: %s", message);
    symbol += strlen("undefined symbol: ");
    if (g_str_has_prefix(symbol, "_Z") && g_ascii_isdigit(symbol[2])) {
        char *name = NULL;
        int length = (int)g_ascii_strtoll(symbol + 2, &name, 10);
        symbol = lw_format(arena, "%.*s", length, name);
    }
    return lw_fail(error,
                   "`%s` is declared, but not defined. Define it in a cell, or name its library with "
                   "`%%flags -lNAME`. The cell has changed nothing.",
                   symbol);
}

static void say_if_emulated(lw_cell_engine *engine, const lw_units *units)
{
    static const char note[] =
        "note: CUDA runs on the CPU emulation here, which checks results and measures no speed\n";
    if (!units->cuda || !engine->tools.emulates || engine->has_said_emulated)
        return;
    engine->output.sink.write(engine->output.sink.data, LW_TO_STDERR, note, strlen(note));
    engine->has_said_emulated = true;
}

bool lw_run_code(lw_cell_engine *engine, const char *code, lw_cell_language language, GError **error)
{
    lw_arena *arena = engine->arena;
    lw_splitter known;
    code = lw_strdup(arena, code);
    bool is_cuda =
        language == LW_CUDA_CELL || (language == LW_EITHER_LANGUAGE && lw_looks_like_cuda(arena, code));
    lw_items cell = split(engine, code, is_cuda, &known);
    if (!cell.count)
        return true;
    if (!is_cuda && language == LW_EITHER_LANGUAGE && needs_cuda(engine->scope, &cell))
        cell = split(engine, code, true, &known);

    lw_scope *scope = scope_with(engine, &cell);
    lw_units units;
    lw_order order = engine->order;
    order.library =
        lw_workshop_path(engine->tools.workshop, lw_format(arena, "cell-%d.so", ++engine->libraries));
    if (!lw_make_units(scope, &cell, &units, error) ||
        !lw_build_cell(&engine->tools, &units, order.library, error))
        return false;
    say_if_emulated(engine, &units);
    order.binds_lazily = units.is_incomplete;
    order.gives_times = !(engine->tools.emulates && units.reaches_cuda);
    lw_ending ending = {LW_CELL_DONE, 0, NULL};
    if (units.runs && !lw_run_in_host(&engine->host, &engine->tools, &order, &engine->output, &ending, error))
        return false;
    if (ending.how == LW_CELL_NOT_LOADED)
        return report_not_loaded(arena, ending.cause, error);
    engine->scope = scope;
    engine->known = known;
    if (units.runs)
        note_held(scope, &units, order.library);
    if (ending.how == LW_CELL_DONE)
        return true;
    return (ending.how == LW_CELL_STOPPED ? report_stop : report_loss)(engine, &cell, &ending, error);
}

bool lw_run_timed_code(lw_cell_engine *engine, const char *code, lw_cell_language language, GError **error)
{
    engine->order.is_timed = true;
    bool ran = lw_run_code(engine, code, language, error);
    engine->order.is_timed = false;
    return ran;
}
