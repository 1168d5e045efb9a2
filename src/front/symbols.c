/* Variables and functions: their declarations, attributes and definitions. */
#include "front/lower.h"

#include "ir/tree.h"

#include <string.h>

/* ---- Attributes, which libclang shows only in a declaration's text ---- */

static const char *attributes_of(lw_lowering *l, CXCursor cursor)
{
    return clang_Cursor_hasAttrs(cursor) ? lw_declaration_text(l, cursor, false) : "";
}

/* The text after the attribute's name, or null if there is no such attribute. */
static const char *find_attribute(const char *attributes, const char *name)
{
    for (const char *at = strstr(attributes, name); at; at = strstr(at + 1, name)) {
        const char *after = at + strlen(name);
        if (at > attributes && strchr("(:[", at[-1]) && *after && strchr("()]", *after))
            return after;
    }
    return NULL;
}

/* What an attribute such as cleanup(f) or alias("f") names is used in ways that do not show. */
static void expose_named_symbol(lw_lowering *l, const char *arguments)
{
    arguments += strspn(arguments, "(\"");
    g_hash_table_add(l->exposed, lw_format(l->arena, "%.*s", (int)strcspn(arguments, "\")"), arguments));
}

void lw_mark_exposed(lw_lowering *l)
{
    LW_EACH(each, l->image->functions)
        (*each)->uses_as_value += g_hash_table_contains(l->exposed, (*each)->function.name);
    LW_EACH(each, l->image->vars) {
        lw_var *var = &(*each)->var;
        if (!var->function && g_hash_table_contains(l->exposed, var->name)) {
            var->address_taken = true;
            var->type = lw_qualified_like(l, var->type, &(lw_type){.is_volatile = true});
        }
    }
}

/* ---- Variables ---- */

lw_var *lw_new_var(lw_lowering *l, const char *name, const lw_type *type, lw_storage storage)
{
    lw_var_entry *entry = LW_NEW(l->arena, lw_var_entry);
    LW_PUSH(l->arena, l->image->vars, entry);
    entry->is_defined = true;
    entry->var = (lw_var){.id = l->image->vars.count,
                          .name = name,
                          .type = type,
                          .storage = storage,
                          .function = l->body.function};
    return &entry->var;
}

static bool has_linkage(CXCursor declaration)
{
    return clang_getCursorLinkage(declaration) > CXLinkage_NoLinkage;
}

static lw_var *declare_var(lw_lowering *l, CXCursor cursor, const lw_type *type, lw_storage storage)
{
    lw_var *var = lw_new_var(l, lw_cursor_name(l, cursor), type, storage);
    var->origin = lw_origin_of(l, cursor);
    var->origin.exact &= !var->origin.from_macro && !lw_ends_in_macro(&var->origin.range);
    var->is_register = clang_Cursor_getStorageClass(cursor) == CX_SC_Register;
    var->is_thread_local = clang_getCursorTLSKind(cursor) != CXTLS_None;
    g_hash_table_insert(l->locals, lw_cursor_key(cursor), var);
    return var;
}

/* A variable with a second name can change behind the back of any analysis, as a volatile one can. */
static const lw_type *global_type(lw_lowering *l, CXCursor cursor)
{
    const lw_type *type = lw_lower_type(l, clang_getCursorType(cursor));
    const char *attributes = attributes_of(l, cursor);
    const char *label = strstr(attributes, " asm(");
    const char *other_name = label ? strchr(label, '(') : find_attribute(attributes, "alias");
    if (other_name)
        expose_named_symbol(l, other_name);
    return lw_qualified_like(l, type, &(lw_type){.is_volatile = other_name != NULL});
}

lw_var *lw_var_of(lw_lowering *l, CXCursor declaration)
{
    lw_var *var = g_hash_table_lookup(l->locals, lw_cursor_key(declaration));
    if (var)
        return var;
    if (!has_linkage(declaration)) /* a prototype's parameter, or what an error left undeclared */
        return declare_var(l, declaration, lw_value_type(l, declaration),
                           l->body.function ? LW_STORAGE_LOCAL : LW_STORAGE_STATIC);
    const lw_type *type = global_type(l, declaration);
    var = g_hash_table_lookup(l->globals, lw_cursor_name(l, declaration));
    if (!var) {
        bool is_external = clang_getCursorLinkage(declaration) == CXLinkage_External;
        var = declare_var(l, declaration, type, is_external ? LW_STORAGE_GLOBAL : LW_STORAGE_STATIC);
        var->function = NULL;
        ((lw_var_entry *)var)->is_defined = false;
        g_hash_table_insert(l->globals, (char *)var->name, var);
    }
    if (var->type->size < 0 || type->is_volatile)
        var->type = type;
    g_hash_table_insert(l->locals, lw_cursor_key(declaration), var);
    return var;
}

static void lower_global(lw_lowering *l, CXCursor cursor)
{
    CXCursor init = clang_Cursor_getVarDeclInitializer(cursor);
    bool has_init = !clang_Cursor_isNull(init);
    if (!has_init && clang_Cursor_getStorageClass(cursor) == CX_SC_Extern) {
        if (clang_Cursor_hasAttrs(cursor))
            lw_var_of(l, cursor); /* other units may use it as an alias */
        return;
    }
    lw_var *var = lw_var_of(l, cursor);
    if (has_init || !((lw_var_entry *)var)->is_defined)
        var->origin = lw_origin_of(l, cursor);
    ((lw_var_entry *)var)->is_defined = true;
    if (has_init)
        var->init = lw_lower_initialiser(l, init, var->type);
    if (l->too_deep && !l->body.function) {
        l->too_deep = false;
        var->init = lw_new_opaque(l, "deep nesting", var->type, &var->origin);
        lw_report_too_deep(l, &var->origin, var->name);
    }
}

/* The call at the end of the scope is not modelled, so the variable escapes where it is declared. */
static void add_cleanup(lw_lowering *l, lw_var *var, const char *arguments)
{
    expose_named_symbol(l, arguments);
    lw_expr *cleanup = lw_new_opaque(l, "cleanup attribute", var->type, &var->origin);
    lw_expr *place = lw_new_expr(l, LW_EXPR_VAR, var->type, &var->origin);
    place->var = var;
    cleanup->origin.exact = place->origin.exact = false;
    if (var->init)
        lw_add_operand(l, cleanup, var->init);
    lw_add_operand(l, cleanup, place);
    var->init = cleanup;
}

static void lower_local(lw_lowering *l, CXCursor cursor, lw_stmt *stmt)
{
    CXCursor init = clang_Cursor_getVarDeclInitializer(cursor);
    bool has_init = !clang_Cursor_isNull(init);
    const lw_type *type = lw_written_type(l, cursor, clang_getCursorType(cursor), has_init, &stmt->lengths);
    bool is_static = clang_Cursor_getStorageClass(cursor) == CX_SC_Static;
    lw_var *var = declare_var(l, cursor, type, is_static ? LW_STORAGE_STATIC : LW_STORAGE_LOCAL);
    var->declaration = stmt;
    LW_PUSH(l->arena, stmt->vars, var);
    if (has_init)
        var->init = lw_lower_initialiser(l, init, type);
    const char *cleanup = find_attribute(attributes_of(l, cursor), "cleanup");
    if (cleanup)
        add_cleanup(l, var, cleanup);
}

/* ---- Functions ---- */

/* <tgmath.h> picks among overloads such as __tg_sqrt, each of which only calls sqrtf, sqrt, csqrt ... */
static const char *library_name(lw_lowering *l, const char *name, const lw_type *type)
{
    if (!g_str_has_prefix(name, "__tg_") || !type->parameters.count)
        return name;
    name += strlen("__tg_");
    const lw_type *argument = type->parameters.items[0];
    bool is_complex = argument->kind == LW_TYPE_COMPLEX;
    int64_t size = is_complex ? argument->target->size : argument->size;
    const char *const complex_only[] = {"carg", "cimag", "conj", "cproj", "creal", NULL};
    if (is_complex && !g_strv_contains(complex_only, name))
        name = strcmp(name, "fabs") == 0 ? "cabs" : lw_format(l->arena, "c%s", name);
    return lw_format(l->arena, "%s%s", name, size == 4 ? "f" : size == 8 ? "" : "l");
}

static void read_attributes(lw_lowering *l, CXCursor cursor, lw_function_entry *entry)
{
    const char *attributes = attributes_of(l, cursor);
    const char *type =
        lw_take_string(l, clang_getTypeSpelling(clang_getCanonicalType(clang_getCursorType(cursor))));
    entry->function.is_noreturn |= g_str_has_suffix(type, "__attribute__((noreturn))") ||
                                   strstr(attributes, "_Noreturn") || strstr(attributes, "[[noreturn]]");
    entry->function.runs_unasked |=
        find_attribute(attributes, "constructor") || find_attribute(attributes, "destructor");
    entry->yields |= find_attribute(attributes, "weak") || clang_Cursor_isFunctionInlined(cursor);
    const char *alias = find_attribute(attributes, "alias");
    if (alias)
        expose_named_symbol(l, alias);
}

lw_function_entry *lw_function_of(lw_lowering *l, CXCursor declaration)
{
    lw_function_entry *entry = g_hash_table_lookup(l->locals, lw_cursor_key(declaration));
    if (entry)
        return entry;
    const lw_type *type = lw_lower_type(l, clang_getCursorType(declaration));
    const char *name = library_name(l, lw_cursor_name(l, declaration), type);
    entry = g_hash_table_lookup(l->functions, name);
    if (!entry) {
        entry = LW_NEW(l->arena, lw_function_entry);
        LW_PUSH(l->arena, l->image->functions, entry);
        g_hash_table_insert(l->functions, (char *)name, entry);
        entry->function = (lw_function){.id = l->image->functions.count,
                                        .name = name,
                                        .type = type,
                                        .origin = lw_origin_of(l, declaration)};
        const lw_file *file = entry->function.origin.range.file;
        entry->function.is_static =
            clang_getCursorLinkage(declaration) == CXLinkage_Internal && file && !file->is_system;
    }
    read_attributes(l, declaration, entry);
    g_hash_table_insert(l->locals, lw_cursor_key(declaration), entry);
    return entry;
}

/* In `double a[restrict n]` the qualifiers belong to the pointer, and show only in the type's spelling. */
static const lw_type *parameter_type(lw_lowering *l, CXCursor cursor, lw_exprs *lengths)
{
    CXType written = clang_getCursorType(cursor);
    const lw_type *type = lw_written_type(l, cursor, written, 0, lengths);
    if (type->kind != LW_TYPE_ARRAY)
        return lw_decayed_type(l, type);
    lw_type *pointer = lw_copy_type(l, lw_decayed_type(l, type));
    const char *bracket = strchr(lw_take_string(l, clang_getTypeSpelling(written)), '[');
    g_auto(GStrv) words = g_strsplit_set(bracket ? bracket + 1 : "", " ]", 4);
    const char *const *list = (const char *const *)words;
    pointer->is_restrict = g_strv_contains(list, "restrict") || g_strv_contains(list, "__restrict");
    pointer->is_const = g_strv_contains(list, "const");
    return pointer;
}

/* Returns the lengths in the parameters' types whose evaluation has effects. */
static lw_exprs lower_parameters(lw_lowering *l, CXCursor cursor, lw_function *function)
{
    lw_exprs lengths = {0};
    lw_type *type = lw_copy_type(l, lw_lower_type(l, clang_getCursorType(cursor)));
    size_t prototyped = type->parameters.count;
    const lw_type *const *declared = type->parameters.items;
    memset(&type->parameters, 0, sizeof type->parameters);
    for (int i = 0; i < clang_Cursor_getNumArguments(cursor); i++) {
        CXCursor parameter = clang_Cursor_getArgument(cursor, i);
        lw_var *var = declare_var(l, parameter, parameter_type(l, parameter, &lengths), LW_STORAGE_PARAMETER);
        LW_PUSH(l->arena, function->parameters, var);
        if ((size_t)i < prototyped)
            LW_PUSH(l->arena, type->parameters, lw_is_variably_modified(var->type) ? var->type : declared[i]);
    }
    function->type = type;
    lw_exprs with_effects = {0};
    LW_EACH(length, lengths)
        if (lw_has_effects(*length))
            LW_PUSH(l->arena, with_effects, *length);
    return with_effects;
}

typedef struct {
    lw_lowering *l;
    const lw_function *function;
    GString *text;
    bool is_own; /* it depends on something that each unit has for itself */
} fingerprinter;

static bool fingerprint_stmt(const lw_stmt *stmt, void *data)
{
    LW_EACH(var, stmt->vars)
        ((fingerprinter *)data)->is_own |= (*var)->storage == LW_STORAGE_STATIC;
    return true;
}

static bool fingerprint_expr(const lw_expr *expr, void *data)
{
    fingerprinter *f = data;
    g_string_append_printf(f->text, " %d:%d:%d", expr->type->kind, (int)expr->type->size,
                           expr->type->is_signed);
    if (expr->type->record)
        g_string_append(f->text, lw_layout_of(f->l, expr->type->record));
    if (expr->kind == LW_EXPR_INT)
        g_string_append_printf(f->text, "=%lld", (long long)expr->integer);
    if (expr->kind == LW_EXPR_VAR)
        f->is_own |= expr->var->storage == LW_STORAGE_STATIC;
    if (expr->kind == LW_EXPR_FUNCTION && expr->function->is_static && expr->function != f->function) {
        const char *callee = ((const lw_function_entry *)expr->function)->fingerprint;
        f->is_own |= !callee;
        g_string_append(f->text, callee ? callee : "");
    }
    return true;
}

static const char *fingerprint(lw_lowering *l, CXCursor cursor, const lw_function *function)
{
    const lw_range *range = &function->origin.range;
    if (!function->is_static || function->error || function->runs_unasked || !range->file ||
        range->file == &l->image->files.items[0]->file)
        return NULL;
    g_autoptr(GString) text = g_string_new(lw_declaration_text(l, cursor, true));
    g_string_append_printf(text, "%s:%u", range->file->real_path, range->begin);
    fingerprinter f = {l, function, text, false};
    lw_walk_stmt(function->body, &(lw_visitor){fingerprint_stmt, fingerprint_expr, &f});
    return f.is_own ? NULL : lw_digest(l, text);
}

static void lower_function(lw_lowering *l, CXCursor cursor)
{
    if (!clang_isCursorDefinition(cursor) && !clang_Cursor_hasAttrs(cursor))
        return;
    lw_function_entry *entry = lw_function_of(l, cursor);
    lw_function *function = &entry->function;
    g_auto(lw_cursors) children;
    lw_children(cursor, &children);
    if (function->body || l->body.function || !children.count ||
        children.items[children.count - 1].kind != CXCursor_CompoundStmt)
        return;
    function->origin = lw_origin_of(l, cursor);
    l->body = (lw_body_state){.function = function, .cursor = cursor};
    lw_lower_body(l, children.items[children.count - 1], lower_parameters(l, cursor, function));
    l->body = (lw_body_state){0};
    lw_settle_exactness(function);
    entry->fingerprint = fingerprint(l, cursor, function);
}

static void lower_typedef(lw_lowering *l, CXCursor cursor, lw_stmt *stmt)
{
    const lw_type *type =
        lw_written_type(l, cursor, clang_getTypedefDeclUnderlyingType(cursor), 0, &stmt->lengths);
    g_hash_table_insert(l->typedefs, lw_cursor_key(cursor), (lw_type *)type);
}

void lw_lower_declaration(lw_lowering *l, CXCursor cursor, lw_stmt *stmt)
{
    if (cursor.kind == CXCursor_FunctionDecl)
        lower_function(l, cursor);
    else if (cursor.kind == CXCursor_VarDecl && (!stmt || has_linkage(cursor)))
        lower_global(l, cursor);
    else if (cursor.kind == CXCursor_VarDecl)
        lower_local(l, cursor, stmt);
    else if (cursor.kind == CXCursor_TypedefDecl && stmt)
        lower_typedef(l, cursor, stmt);
}
