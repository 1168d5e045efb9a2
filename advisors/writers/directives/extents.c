#include "advisors/writers/directives/extents.h"

#include "advisors/writers/directives/pointers.h"
#include "ir/tree.h"

enum { DEEPEST_CALL = 8 };

typedef struct {
    lw_arena *arena;
    const lw_plan *plan;
    lw_program_facts *facts;
    const lw_stmt *at;  /* where the size is to be written */
    GHashTable *macros; /* from a name to the variable that stands for it; null to expand all names */
    lw_vars followed;   /* the pointers whose values have been taken in */
    int depth;
    bool has_size;
    lw_extent extent;
} tracing;

/* The tree with a variable in the place of each macro that is a constant. */
static const lw_expr *with_macros(const tracing *trace, const lw_expr *expr)
{
    const lw_range *at = &expr->origin.range;
    int64_t value;
    if (!lw_is_integer(expr->type) ||
        (expr->kind != LW_EXPR_INT && expr->kind != LW_EXPR_BINARY && expr->kind != LW_EXPR_CAST))
        return expr;
    if (expr->origin.from_macro && expr->origin.exact && at->file == trace->at->origin.range.file &&
        lw_constant_value(trace->facts, expr, &value)) {
        char *name = lw_format(trace->arena, "%.*s", (int)(at->end - at->begin), at->file->text + at->begin);
        if (!g_hash_table_contains(trace->macros, name) && lw_is_steady_macro(name, trace->at))
            g_hash_table_insert(trace->macros, name,
                                lw_make_var(trace->arena, name, lw_skip_casts(expr)->type));
        const lw_var *var = g_hash_table_lookup(trace->macros, name);
        return var ? lw_make_load(trace->arena, lw_make_place(trace->arena, var)) : expr;
    }
    if (expr->kind == LW_EXPR_INT)
        return expr;
    lw_expr *copy =
        lw_make_expr(trace->arena, expr->kind, expr->type, with_macros(trace, lw_operand(expr, 0)),
                     expr->kind == LW_EXPR_BINARY ? with_macros(trace, lw_operand(expr, 1)) : NULL);
    copy->op = expr->op;
    return copy;
}

/* An integer as a sum of settled variables, with those that only name other sums written out. */
static bool settled_sum(const tracing *trace, const lw_expr *value, const lw_stmt *stmt, lw_sum *sum)
{
    lw_sum found = *sum = lw_sum_of(trace->arena, trace->macros ? with_macros(trace, value) : value), meaning;
    LW_EACH(term, found)
        LW_EACH(atom, term->atoms) {
            const lw_var *var = lw_loaded_variable(*atom);
            int64_t constant;
            if (var && !var->id)
                continue;
            if (var && lw_is_settled(trace->plan, var, stmt) &&
                (lw_is_automatic(var) || lw_is_visible(var, trace->at))) {
                bool keeps_name = trace->macros && lw_is_visible(var, trace->at);
                if (var->init && !keeps_name && lw_is_automatic(var) &&
                    lw_is_never_reassigned(trace->facts, var) &&
                    settled_sum(trace, var->init, var->declaration, &meaning) && lw_degree_of(meaning))
                    *sum = lw_replace_atom(trace->arena, *sum, *atom, meaning);
            } else if (lw_constant_value(trace->facts, *atom, &constant)) {
                *sum = lw_replace_atom(trace->arena, *sum, *atom, lw_constant_sum(trace->arena, constant));
            } else {
                return false;
            }
        }
    return true;
}

lw_sum lw_size_of_type(lw_arena *arena, const lw_type *type)
{
    if (type->size > 0 && type->kind != LW_TYPE_VOID)
        return lw_constant_sum(arena, type->size);
    if (type->kind != LW_TYPE_ARRAY || (type->length < 0 && !type->variable_length))
        return (lw_sum){0};
    lw_sum length = type->variable_length ? lw_sum_of(arena, type->variable_length)
                                          : lw_constant_sum(arena, type->length);
    return length.count == 1 ? lw_multiply_sums(arena, length, lw_size_of_type(arena, type->target))
                             : (lw_sum){0};
}

/* ---- Following a pointer ---- */

static bool follow(tracing *trace, const lw_expr *pointer, const lw_stmt *stmt);

static bool agree(tracing *trace, lw_sum bytes)
{
    bool agrees = !trace->has_size || lw_same_sum(trace->arena, trace->extent.bytes, bytes);
    trace->has_size = true;
    trace->extent.bytes = bytes;
    return agrees;
}

static tracing deeper(const tracing *trace)
{
    return (tracing){.arena = trace->arena,
                     .plan = trace->plan,
                     .facts = trace->facts,
                     .at = trace->at,
                     .macros = trace->macros,
                     .depth = trace->depth + 1};
}

static bool has_only_variables_of(lw_sum sum, const lw_function *function, bool parameters)
{
    LW_EACH(term, sum)
        LW_EACH(atom, term->atoms) {
            const lw_var *var = lw_loaded_variable(*atom);
            if (var->id && lw_is_automatic(var) &&
                (var->function != function || (parameters && var->storage != LW_STORAGE_PARAMETER)))
                return false;
        }
    return true;
}

/* The parameter's value, and its argument as a settled sum. False unless it is an integer that stays so. */
static bool pair_up(const tracing *trace, const lw_var *parameter, const lw_expr *argument,
                    const lw_stmt *stmt, const lw_expr **value, lw_sum *sum)
{
    *value = lw_make_load(trace->arena, lw_make_place(trace->arena, parameter));
    return lw_is_integer(parameter->type) && lw_is_integer(argument->type) &&
           lw_is_never_reassigned(trace->facts, parameter) && settled_sum(trace, argument, stmt, sum);
}

typedef struct {
    tracing *trace;
    const lw_var *var; /* null to follow the function's results */
    const lw_stmt *stmt;
    bool failed;
} source_search;

static bool follow_assignment(const lw_expr *expr, void *data)
{
    source_search *search = data;
    bool changes = expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP;
    if (changes && search->var && lw_named_var(lw_operand(expr, 0)) == search->var)
        search->failed |= expr->op != LW_OP_NONE || !follow(search->trace, lw_operand(expr, 1), search->stmt);
    return !search->failed;
}

static bool follow_sources(const lw_stmt *stmt, void *data)
{
    source_search *search = data;
    if (!search->var && stmt->kind == LW_STMT_RETURN && stmt->expr)
        search->failed |= !follow(search->trace, stmt->expr, stmt);
    lw_exprs own = lw_own_exprs(search->trace->arena, stmt);
    LW_EACH(expr, own) {
        search->stmt = stmt;
        lw_walk_expr(*expr, &(lw_visitor){.expr = follow_assignment, .data = search});
    }
    return !search->failed;
}

static bool follow_wrapper(tracing *trace, const lw_expr *call, const lw_function *callee,
                           const lw_stmt *stmt)
{
    tracing inner = deeper(trace);
    source_search search = {.trace = &inner};
    lw_walk_stmt(callee->body, &(lw_visitor){.stmt = follow_sources, .data = &search});
    if (search.failed || !inner.has_size || call->operands.count != callee->parameters.count + 1 ||
        !has_only_variables_of(inner.extent.bytes, callee, true))
        return false;
    for (size_t i = 0; i < callee->parameters.count; i++) {
        const lw_expr *value;
        lw_sum argument;
        if (pair_up(trace, callee->parameters.items[i], lw_operand(call, i + 1), stmt, &value, &argument))
            inner.extent.bytes = lw_replace_atom(trace->arena, inner.extent.bytes, value, argument);
    }
    trace->extent.may_be_null |= inner.extent.may_be_null;
    return has_only_variables_of(inner.extent.bytes, stmt->function, false) &&
           agree(trace, inner.extent.bytes);
}

static bool follow_call(tracing *trace, const lw_expr *call, const lw_stmt *stmt)
{
    static const struct {
        const char *name;
        size_t first, last; /* the arguments whose product is the size */
    } allocators[] = {{"malloc", 1, 1}, {"calloc", 1, 2}, {"realloc", 2, 2}, {"aligned_alloc", 2, 2}};
    const lw_function *callee = lw_direct_callee(call);
    if (callee && callee->body)
        return !lw_is_recursive(trace->facts, callee) && follow_wrapper(trace, call, callee, stmt);
    for (size_t i = 0; callee && i < G_N_ELEMENTS(allocators); i++) {
        if (!g_str_equal(callee->name, allocators[i].name) || call->operands.count != allocators[i].last + 1)
            continue;
        lw_sum bytes = lw_constant_sum(trace->arena, 1), factor;
        for (size_t k = allocators[i].first; k <= allocators[i].last; k++) {
            if (!settled_sum(trace, lw_operand(call, k), stmt, &factor))
                return false;
            bytes = lw_multiply_sums(trace->arena, bytes, factor);
        }
        return agree(trace, bytes);
    }
    return false;
}

/* Says the caller's size in the callee's parameters, as far as that can be done. */
static lw_sum in_parameters(const tracing *trace, lw_sum bytes, const lw_function *callee, lw_call_site site)
{
    lw_arena *arena = trace->arena;
    for (size_t i = 0; i < callee->parameters.count && i + 1 < site.call->operands.count; i++) {
        const lw_expr *value;
        lw_sum argument;
        if (!pair_up(trace, callee->parameters.items[i], lw_operand(site.call, i + 1), site.stmt, &value,
                     &argument))
            continue;
        bytes = lw_express_in(arena, bytes, argument, value);
    }
    return bytes;
}

static bool follow_callers(tracing *trace, const lw_var *parameter)
{
    const lw_function *function = parameter->function;
    bool open = false;
    size_t place = 1;
    while (function->parameters.items[place - 1] != parameter)
        place++;
    LW_EACH(site, *lw_callers(trace->facts, function, &open)) {
        tracing outer = deeper(trace);
        if (!site->stmt || place >= site->call->operands.count ||
            !follow(&outer, lw_operand(site->call, place), site->stmt))
            return false;
        trace->extent.may_be_null |= outer.extent.may_be_null;
        lw_sum bytes = in_parameters(trace, outer.extent.bytes, function, *site);
        if (outer.has_size && (!has_only_variables_of(bytes, function, true) || !agree(trace, bytes)))
            return false;
    }
    return !open && !lw_is_recursive(trace->facts, function);
}

const lw_stmt *lw_allocating_statement(lw_program_facts *facts, const lw_object *object)
{
    const lw_function *callee = lw_direct_callee(object->site);
    bool open = false;
    if (callee)
        LW_EACH(site, *lw_callers(facts, callee, &open))
            if (site->call == object->site)
                return site->stmt;
    return NULL;
}

/* Whichever way the pointer came, it starts a block from one of these calls. */
static bool follow_sites(tracing *trace, const lw_expr *pointer, const lw_stmt *stmt)
{
    if (!lw_can_measure(trace->facts, pointer))
        return false;
    LW_EACH(object, *lw_points_to(trace->facts, pointer)) {
        const lw_objects *results = lw_points_to(trace->facts, (*object)->site);
        const lw_stmt *site = lw_allocating_statement(trace->facts, *object);
        if (!site || results->count != 1 || results->items[0] != *object)
            return false;
        tracing there = deeper(trace);
        if (!follow_call(&there, (*object)->site, site) ||
            !has_only_variables_of(there.extent.bytes,
                                   lw_is_entered_once(trace->plan, stmt->function) ? stmt->function : NULL,
                                   false) ||
            !agree(trace, there.extent.bytes))
            return false;
    }
    trace->extent.may_be_null |= !lw_is_never_null(trace->plan, pointer, stmt);
    return true;
}

static bool follow_variable(tracing *trace, const lw_var *var)
{
    LW_EACH(known, trace->followed)
        if (*known == var)
            return true;
    LW_PUSH(trace->arena, trace->followed, var);
    if (var->init && !follow(trace, var->init, var->declaration))
        return false;
    source_search search = {.trace = trace, .var = var};
    lw_walk_stmt(var->function->body, &(lw_visitor){.stmt = follow_sources, .data = &search});
    return !search.failed && (var->storage != LW_STORAGE_PARAMETER || follow_callers(trace, var));
}

typedef struct {
    const lw_var *var;
    bool found;
} var_search;

static bool find_indexing(const lw_expr *expr, void *data)
{
    var_search *search = data;
    bool is_harmless = expr->kind == LW_EXPR_DEREF || (expr->kind == LW_EXPR_CAST && expr->type->target &&
                                                       expr->type->target->kind == LW_TYPE_VOID);
    if (is_harmless && lw_loaded_variable(lw_operand(expr, 0)))
        return false;
    search->found |= lw_loaded_variable(expr) == search->var;
    return true;
}

/* A declared array, or `*p` where p points to one array and is used in no other way. */
static bool is_whole_array(const tracing *trace, const lw_expr *place)
{
    if (place->kind != LW_EXPR_DEREF)
        return place->kind == LW_EXPR_VAR;
    var_search search = {lw_loaded_variable(lw_operand(place, 0)), false};
    if (!search.var || search.var->storage != LW_STORAGE_LOCAL || search.var->address_taken ||
        !lw_can_measure(trace->facts, lw_operand(place, 0)))
        return false;
    lw_walk_stmt(search.var->function->body, &(lw_visitor){.expr = find_indexing, .data = &search});
    return !search.found;
}

static bool follow(tracing *trace, const lw_expr *pointer, const lw_stmt *stmt)
{
    pointer = lw_skip_casts(pointer);
    const lw_var *var = lw_loaded_variable(pointer);
    if (trace->depth > DEEPEST_CALL)
        return false;
    switch (pointer->kind) {
    case LW_EXPR_INT:
        trace->extent.may_be_null = true;
        return pointer->integer == 0;
    case LW_EXPR_CONDITIONAL:
        return follow(trace, lw_operand(pointer, 1), stmt) && follow(trace, lw_operand(pointer, 2), stmt);
    case LW_EXPR_CALL:
        return follow_call(trace, pointer, stmt);
    case LW_EXPR_DECAY:
    case LW_EXPR_ADDRESS:
        return lw_operand(pointer, 0)->type->size > 0 && is_whole_array(trace, lw_operand(pointer, 0)) &&
               agree(trace, lw_constant_sum(trace->arena, lw_operand(pointer, 0)->type->size));
    default:
        return var && lw_is_automatic(var) && !var->address_taken
                   ? follow_variable(trace, var)
                   : pointer->kind == LW_EXPR_LOAD && follow_sites(trace, pointer, stmt);
    }
}

/* Says the size in a variable that names a part of it, if that is shorter: `w * w` where `w = n + 2`. */
static lw_sum through_variable(const tracing *trace, lw_sum bytes, const lw_var *var)
{
    lw_sum meaning;
    if (var->type->kind != LW_TYPE_INT || !var->type->is_signed || !var->init || !lw_is_automatic(var) ||
        !lw_is_never_reassigned(trace->facts, var) || !lw_is_visible(var, trace->at) ||
        !settled_sum(trace, var->init, var->declaration, &meaning) || !lw_degree_of(meaning))
        return bytes;
    lw_sum other = lw_express_in(trace->arena, bytes, meaning,
                                 lw_make_load(trace->arena, lw_make_place(trace->arena, var)));
    bool is_shorter =
        other.count != bytes.count ? other.count < bytes.count : lw_degree_of(other) < lw_degree_of(bytes);
    return is_shorter || !lw_can_write_sum(bytes, trace->at) ? other : bytes;
}

static lw_sum shortened(const tracing *trace, lw_sum bytes)
{
    for (const lw_stmt *inner = trace->at; inner->parent; inner = inner->parent)
        LW_EACH(sibling, inner->parent->children)
            for (size_t i = 0; (*sibling)->id < inner->id && i < (*sibling)->vars.count; i++)
                bytes = through_variable(trace, bytes, (*sibling)->vars.items[i]);
    return bytes;
}

bool lw_can_write_sum(lw_sum sum, const lw_stmt *at)
{
    LW_EACH(term, sum)
        LW_EACH(atom, term->atoms)
            if (!lw_can_write_expr(*atom, at))
                return false;
    return true;
}

bool lw_extent_of(lw_arena *arena, const lw_plan *plan, const lw_expr *pointer, const lw_stmt *at,
                  lw_extent *extent)
{
    tracing trace = {arena, plan, plan->whole, .at = at}, named = trace;
    if (!follow(&trace, pointer, at) || !trace.has_size)
        return false;
    *extent = trace.extent;
    extent->spelling = shortened(&trace, extent->bytes);
    if (!lw_can_write_sum(extent->bytes, at))
        extent->bytes = extent->spelling;
    named.macros = lw_string_map(arena);
    if (follow(&named, pointer, at) && lw_can_write_sum(named.extent.bytes, at))
        extent->spelling = shortened(&named, named.extent.bytes);
    return lw_can_write_sum(extent->bytes, at);
}

bool lw_can_measure(lw_program_facts *facts, const lw_expr *pointer)
{
    static const char *const allocators[] = {"malloc",        "calloc",         "realloc",
                                             "aligned_alloc", "posix_memalign", "memalign",
                                             "valloc",        "strdup",         NULL};
    LW_EACH(object, *lw_points_to(facts, pointer))
        if ((*object)->kind != LW_OBJECT_HEAP || !g_strv_contains(allocators, (*object)->allocator))
            return false;
    return lw_points_to_start(facts, pointer);
}
