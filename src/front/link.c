#include "front/link.h"

#include "ir/tree.h"

#include <string.h>

typedef LW_VEC(lw_var_entry *) var_entries;
typedef LW_VEC(lw_function_entry *) function_entries;

struct lw_linker {
    lw_arena *arena;
    lw_program *program;
    LW_VEC(lw_image *) images;
    GHashTable *files;            /* by real path */
    GHashTable *layouts, *tags;   /* records */
    GHashTable *vars, *functions; /* by link name: the entries of all units that bear it */
    int mains;
    bool has_clashes;
};

lw_linker *lw_linker_new(lw_arena *arena, lw_program *program)
{
    lw_linker *linker = LW_NEW(arena, lw_linker);
    *linker = (lw_linker){.arena = arena,
                          .program = program,
                          .files = lw_string_map(arena),
                          .layouts = lw_string_map(arena),
                          .tags = lw_string_map(arena),
                          .vars = lw_string_map(arena),
                          .functions = lw_string_map(arena)};
    return linker;
}

/* ---- Files and records, which are shared as each unit arrives ---- */

static void link_file(lw_linker *linker, lw_file_entry *entry)
{
    lw_file *known = g_hash_table_lookup(linker->files, entry->file.real_path);
    lw_file file = entry->file;
    entry->file.text = NULL;
    if (!known) {
        known = &entry->file;
        g_hash_table_insert(linker->files, (char *)known->real_path, known);
        LW_PUSH(linker->arena, linker->program->files, known);
    }
    if (file.text && !known->text) {
        file.text = memcpy(lw_alloc(linker->arena, file.size + 1), file.text, file.size);
        *known = file;
    }
    entry->linked = known;
}

/* A record that one unit only declares is taken to be the first of that name which any unit defines. */
static const lw_record *shared_record(lw_linker *linker, lw_record_entry *entry)
{
    lw_record *record = &entry->record;
    lw_record *namesake = *record->name ? g_hash_table_lookup(linker->tags, record->name) : NULL;
    if (!namesake)
        g_hash_table_insert(linker->tags, (char *)record->name, record);
    if (!record->is_complete)
        return namesake ? namesake : record;
    lw_record *alike = g_hash_table_lookup(linker->layouts, entry->layout);
    if (alike)
        return alike;
    if (namesake && !namesake->is_complete) {
        *namesake = *record;
        record = namesake;
    }
    g_hash_table_insert(linker->layouts, (char *)entry->layout, record);
    return record;
}

static void *bucket(lw_linker *linker, GHashTable *table, const char *name, size_t size)
{
    void *entries = g_hash_table_lookup(table, name);
    if (!entries) {
        entries = lw_alloc(linker->arena, size);
        g_hash_table_insert(table, (char *)name, entries);
    }
    return entries;
}

static void add_symbols(lw_linker *linker, lw_image *image)
{
    LW_EACH(each, image->vars) {
        lw_var *var = (*each)->linked = &(*each)->var;
        var->unit = (*each)->is_defined ? image->unit : NULL;
        if (var->storage != LW_STORAGE_GLOBAL)
            continue;
        var_entries *entries = bucket(linker, linker->vars, var->name, sizeof *entries);
        LW_PUSH(linker->arena, *entries, *each);
    }
    LW_EACH(each, image->functions) {
        lw_function *function = (*each)->linked = &(*each)->function;
        function->unit = function->body ? image->unit : NULL;
        const char *name = function->is_static ? (*each)->fingerprint : function->name;
        if (!name)
            continue;
        function_entries *entries = bucket(linker, linker->functions, name, sizeof *entries);
        LW_PUSH(linker->arena, *entries, *each);
        if (function->body && strcmp(name, "main") == 0)
            linker->program->main = ++linker->mains == 1 ? function : NULL;
    }
}

void lw_linker_add(lw_linker *linker, lw_image *image)
{
    lw_unit *unit = image->unit;
    LW_EACH(each, image->files) {
        link_file(linker, *each);
        if (!unit->file)
            unit->file = (*each)->linked;
        else if (!(*each)->file.is_system)
            LW_PUSH(linker->arena, unit->headers, (*each)->linked);
    }
    LW_EACH(each, image->records)
        (*each)->linked = shared_record(linker, *each);
    LW_EACH(each, image->types)
        if ((*each)->type.record)
            (*each)->type.record = ((const lw_record_entry *)(*each)->type.record)->linked;
    add_symbols(linker, image);
    unit->has_errors = image->errors.count > 0;
    LW_PUSH(linker->arena, linker->program->units, unit);
    LW_PUSH(linker->arena, linker->images, image);
}

/* ---- Symbols, which are joined once all units are known ---- */

static int authority(const lw_var_entry *entry)
{
    return 4 * (entry->var.init != NULL) + 2 * entry->is_defined + (entry->var.type->size >= 0);
}

/* Among several programs, a name may stand for a different variable in each. They are kept apart only if
 * their types say so, since taking two for one is safe and taking one for two is not. */
static void join_vars(lw_linker *linker, const var_entries *entries)
{
    lw_var_entry *best = entries->items[0];
    LW_EACH(each, *entries)
        if (authority(*each) > authority(best))
            best = *each;
    LW_EACH(each, *entries) {
        const lw_var *var = &(*each)->var;
        lw_var_entry *chosen = best;
        if (linker->mains > 1 && !lw_same_type(var->type, best->var.type))
            LW_EACH(other, *entries)
                if (chosen == best && (*other)->is_defined && lw_same_type(var->type, (*other)->var.type))
                    chosen = *other;
        (*each)->linked = &chosen->var;
        chosen->var.address_taken |= var->address_taken;
        if (chosen != *each &&
            (var->init || (linker->mains > 1 && (*each)->is_defined && chosen->var.init))) {
            chosen->var.init = NULL;
            chosen->var.unit = NULL;
            linker->has_clashes = true;
        }
    }
}

/* Where definitions clash, each serves its own unit, and the other units call an unknown function. */
static void join_functions(lw_linker *linker, const function_entries *entries)
{
    lw_function_entry *best = NULL;
    int firm = 0;
    LW_EACH(each, *entries) {
        bool is_firm = (*each)->function.body && !(*each)->yields && !(*each)->function.is_static;
        firm += is_firm;
        if (is_firm || (!best && (*each)->function.body))
            best = *each;
    }
    if (firm > 1) {
        linker->has_clashes = true;
        best = NULL;
    }
    LW_EACH(each, *entries) {
        if (firm > 1 && (*each)->function.body)
            continue;
        best = best ? best : *each;
        (*each)->linked = &best->function;
        best->function.is_noreturn |= (*each)->function.is_noreturn;
    }
}

static void relink_origin(lw_origin *origin)
{
    if (origin->range.file)
        origin->range.file = ((const lw_file_entry *)origin->range.file)->linked;
    if (origin->spelling.file)
        origin->spelling.file = ((const lw_file_entry *)origin->spelling.file)->linked;
}

static void relink_expr(lw_program *program, lw_expr *expr)
{
    expr->id = ++program->expr_count;
    relink_origin(&expr->origin);
    if (expr->kind == LW_EXPR_VAR)
        expr->var = ((const lw_var_entry *)expr->var)->linked;
    else if (expr->kind == LW_EXPR_FUNCTION)
        expr->function = ((const lw_function_entry *)expr->function)->linked;
    else if (expr->kind == LW_EXPR_MEMBER)
        expr->field = &expr->operands.items[0]->type->record->fields.items[expr->integer];
}

static bool is_dropped(const lw_function *function)
{
    return function && ((const lw_function_entry *)function)->linked != function;
}

static void publish(lw_linker *linker, lw_image *image)
{
    lw_program *program = linker->program;
    LW_EACH(each, image->functions) {
        lw_function *function = &(*each)->function;
        (*each)->linked->address_taken |= (*each)->uses_as_value > 0;
        if (is_dropped(function))
            continue;
        relink_origin(&function->origin);
        LW_PUSH(linker->arena, program->functions, function);
        function->id = program->functions.count;
    }
    LW_EACH(each, image->vars) {
        lw_var *var = &(*each)->var;
        if ((*each)->linked != var || is_dropped(var->function))
            continue;
        relink_origin(&var->origin);
        var->id = ++program->var_count;
        if (!lw_is_automatic(var))
            LW_PUSH(linker->arena, program->globals, var);
    }
    LW_EACH(each, image->exprs)
        relink_expr(program, *each);
    LW_EACH(each, image->stmts) {
        if (is_dropped((*each)->function))
            continue;
        (*each)->id = ++program->stmt_count;
        relink_origin(&(*each)->origin);
        LW_EACH(var, (*each)->vars)
            *var = ((const lw_var_entry *)*var)->linked;
    }
}

/* ---- Text that stands for several functions ---- */

static bool make_stmt_inexact(const lw_stmt *stmt, G_GNUC_UNUSED void *data)
{
    ((lw_stmt *)stmt)->origin.exact = false;
    return true;
}

static bool make_expr_inexact(const lw_expr *expr, G_GNUC_UNUSED void *data)
{
    ((lw_expr *)expr)->origin.exact = false;
    return true;
}

/* An edit that suits one reading of a header's function might not suit another. */
static void protect_shared_text(const lw_program *program)
{
    g_autoptr(GHashTable) first_at = g_hash_table_new(NULL, NULL);
    const lw_visitor visitor = {make_stmt_inexact, make_expr_inexact, NULL};
    LW_EACH(each, program->functions) {
        const lw_range *range = (*each)->body ? &(*each)->body->origin.range : NULL;
        if (!range || !range->file || !range->file->text)
            continue;
        const char *place = range->file->text + range->begin;
        const lw_function *first = g_hash_table_lookup(first_at, place);
        if (!first) {
            g_hash_table_insert(first_at, (char *)place, (lw_function *)*each);
            continue;
        }
        lw_walk_stmt((*each)->body, &visitor);
        if (first->body->origin.exact)
            lw_walk_stmt(first->body, &visitor);
    }
}

void lw_linker_finish(lw_linker *linker)
{
    GHashTableIter names;
    void *entries = NULL;
    for (g_hash_table_iter_init(&names, linker->vars); g_hash_table_iter_next(&names, NULL, &entries);)
        join_vars(linker, entries);
    for (g_hash_table_iter_init(&names, linker->functions); g_hash_table_iter_next(&names, NULL, &entries);)
        join_functions(linker, entries);
    LW_EACH(image, linker->images)
        publish(linker, *image);
    lw_program *program = linker->program;
    protect_shared_text(program);
    program->is_whole = program->main && !program->errors.count && !linker->has_clashes;
}
