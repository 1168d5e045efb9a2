#include "advisors/writers/directives/extents.h"

#include "ir/tree.h"

#include <string.h>

enum { DEEPEST_CALL = 8 };

/* ---- Names ---- */

typedef struct {
    const lw_var *var;
    bool found;
} var_search;

static bool find_use(const lw_expr *expr, void *data)
{
    var_search *search = data;
    search->found |= expr->kind == LW_EXPR_VAR && expr->var == search->var;
    return !search->found;
}

bool lw_mentions(const lw_expr *expr, const lw_var *var)
{
    var_search search = {var, false};
    lw_walk_expr(expr, &(lw_visitor){.expr = find_use, .data = &search});
    return search.found;
}

static const lw_var *declared_as(const lw_stmt *stmt, const char *name)
{
    for (size_t i = 0; stmt && stmt->kind == LW_STMT_DECLARE && i < stmt->vars.count; i++)
        if (g_str_equal(stmt->vars.items[i]->name, name))
            return stmt->vars.items[i];
    return NULL;
}

/* What a name means within the function; null if that is settled at file scope. */
static const lw_var *look_up(const char *name, const lw_stmt *at)
{
    const lw_var *found = NULL;
    for (const lw_stmt *inner = at; inner->parent && !found; inner = inner->parent) {
        found = inner != inner->parent->init ? declared_as(inner->parent->init, name) : NULL;
        for (size_t i = 0;
             !found && i < inner->parent->children.count && inner->parent->children.items[i] != inner; i++)
            found = declared_as(inner->parent->children.items[i], name);
    }
    LW_EACH(parameter, at->function->parameters)
        if (!found && g_str_equal((*parameter)->name, name))
            found = *parameter;
    return found;
}

bool lw_is_visible(const lw_var *var, const lw_stmt *at)
{
    const lw_var *local = look_up(var->name, at);
    if (local || var->function)
        return local == var;
    const lw_range *defined = &var->origin.range, *here = &at->origin.range;
    if (var->unit == at->function->unit && defined->file &&
        (defined->file != here->file ? here->file == var->unit->file && var->storage == LW_STORAGE_STATIC
                                     : defined->begin < here->begin))
        return true;
    var_search search = {var, false};
    lw_walk_stmt(at->function->body, &(lw_visitor){.expr = find_use, .data = &search});
    return search.found;
}

bool lw_can_write_expr(const lw_expr *expr, const lw_stmt *at)
{
    if (expr->kind == LW_EXPR_VAR)
        return lw_is_visible(expr->var, at);
    LW_EACH(operand, expr->operands)
        if (!lw_can_write_expr(*operand, at))
            return false;
    /* The original may never have divided. lw_round_quotient's own divisor cannot be 0. */
    if (expr->op == LW_OP_DIV || expr->op == LW_OP_MOD) {
        const lw_expr *divisor = lw_skip_casts(lw_operand(expr, 1));
        if (divisor->kind == LW_EXPR_INT ? !divisor->integer
                                         : divisor->kind != LW_EXPR_CONDITIONAL || divisor->id)
            return false;
    }
    return expr->kind != LW_EXPR_SIZEOF && expr->kind != LW_EXPR_CALL && expr->kind != LW_EXPR_ASSIGN &&
           expr->kind != LW_EXPR_STEP && expr->kind != LW_EXPR_STATEMENTS && expr->kind != LW_EXPR_OPAQUE;
}

/* ---- Variables that keep their values ---- */

static bool find_write(const lw_expr *expr, void *data)
{
    var_search *search = data;
    if (expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP || expr->kind == LW_EXPR_ADDRESS)
        search->found |= lw_named_var(lw_operand(expr, 0)) == search->var;
    return !search->found;
}

bool lw_may_assign(const lw_stmt *stmt, const lw_var *var)
{
    var_search search = {var, var->declaration && lw_stmt_contains(stmt, var->declaration)};
    lw_walk_stmt(stmt, &(lw_visitor){.expr = find_write, .data = &search});
    return search.found;
}

/* scanf may be given the address, since it keeps none. */
static bool find_kept_address(const lw_expr *expr, void *data)
{
    var_search *search = data;
    const lw_function *callee = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    if (callee && !callee->body && g_str_has_suffix(callee->name, "scanf"))
        return false;
    search->found |= expr->kind == LW_EXPR_ADDRESS && lw_named_var(lw_operand(expr, 0)) == search->var;
    return true;
}

static bool find_label(const lw_stmt *stmt, void *data)
{
    const lw_stmt **first = data;
    if (stmt->kind == LW_STMT_LABEL && !*first)
        *first = stmt;
    return true;
}

/* Whether nothing changes the variable from the start of `stmt` to the end of its function. */
static bool is_settled(const lw_var *var, const lw_stmt *stmt)
{
    const lw_stmt *label = NULL;
    var_search search = {var, false};
    lw_walk_stmt(stmt->function->body, &(lw_visitor){.expr = find_kept_address, .data = &search});
    lw_walk_stmt(stmt->function->body, &(lw_visitor){.stmt = find_label, .data = (void *)&label});
    if (!lw_is_automatic(var) || search.found || (label && label->id <= stmt->id))
        return false;
    /* A declaration may allocate after it has set the size: `int n = 8, *a = malloc(n);`. */
    lw_walk_stmt(stmt, &(lw_visitor){.expr = find_write, .data = &search});
    for (; stmt->parent && !search.found; stmt = stmt->parent) {
        search.found = lw_is_loop(stmt->parent) && lw_may_assign(stmt->parent, var);
        LW_EACH(sibling, stmt->parent->children)
            search.found |= (*sibling)->id > stmt->id && lw_may_assign(*sibling, var);
        search.found |= stmt->parent->kind == LW_STMT_SWITCH && lw_may_assign(stmt->parent->body, var);
    }
    return !search.found;
}

static const lw_var *loaded_var(const lw_expr *expr)
{
    return expr->kind == LW_EXPR_LOAD && lw_operand(expr, 0)->kind == LW_EXPR_VAR ? lw_operand(expr, 0)->var
                                                                                  : NULL;
}

typedef struct {
    lw_arena *arena;
    lw_program_facts *facts;
    lw_vars followed; /* the pointers whose values have been taken in */
    int depth;
    bool has_size;
    lw_extent extent;
} tracing;

/* An integer as a sum of settled variables, with those that only name other sums written out. */
static bool settled_sum(const tracing *trace, const lw_expr *value, const lw_stmt *stmt, lw_sum *sum)
{
    lw_sum found = *sum = lw_sum_of(trace->arena, value), meaning;
    LW_EACH(term, found)
        LW_EACH(atom, term->atoms) {
            const lw_var *var = loaded_var(*atom);
            int64_t constant;
            if (var && is_settled(var, stmt)) {
                if (var->init && lw_is_never_reassigned(trace->facts, var) &&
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
    return (tracing){.arena = trace->arena, .facts = trace->facts, .depth = trace->depth + 1};
}

static bool has_only_variables_of(lw_sum sum, const lw_function *function, bool parameters)
{
    LW_EACH(term, sum)
        LW_EACH(atom, term->atoms) {
            const lw_var *var = loaded_var(*atom);
            if (var->function != function || (parameters && var->storage != LW_STORAGE_PARAMETER))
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
        lw_sum argument, quotient;
        if (!pair_up(trace, callee->parameters.items[i], lw_operand(site.call, i + 1), site.stmt, &value,
                     &argument))
            continue;
        lw_sum parameter = lw_sum_of(arena, value);
        LW_EACH(term, argument) {
            lw_sum alone = {.items = term, .count = 1}, rest = lw_add_sums(arena, argument, -1, alone);
            if (term->factor == 1 && term->atoms.count == 1 && !lw_degree_of(rest))
                bytes = lw_replace_atom(arena, bytes, term->atoms.items[0],
                                        lw_add_sums(arena, parameter, -1, rest));
        }
        if (argument.count == 1 && lw_divide_sum(arena, bytes, argument, &quotient) && lw_degree_of(argument))
            bytes = lw_multiply_sums(arena, quotient, parameter);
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

static bool follow_variable(tracing *trace, const lw_var *var)
{
    LW_EACH(known, trace->followed)
        if (*known == var)
            return true;
    LW_PUSH(trace->arena, trace->followed, var);
    if (!lw_is_automatic(var) || var->address_taken ||
        (var->init && !follow(trace, var->init, var->declaration)))
        return false;
    source_search search = {.trace = trace, .var = var};
    lw_walk_stmt(var->function->body, &(lw_visitor){.stmt = follow_sources, .data = &search});
    return !search.failed && (var->storage != LW_STORAGE_PARAMETER || follow_callers(trace, var));
}

static bool find_indexing(const lw_expr *expr, void *data)
{
    var_search *search = data;
    bool is_harmless = expr->kind == LW_EXPR_DEREF || (expr->kind == LW_EXPR_CAST && expr->type->target &&
                                                       expr->type->target->kind == LW_TYPE_VOID);
    if (is_harmless && loaded_var(lw_operand(expr, 0)))
        return false;
    search->found |= loaded_var(expr) == search->var;
    return true;
}

/* A declared array, or `*p` where p points to one array and is used in no other way. */
static bool is_whole_array(const tracing *trace, const lw_expr *place)
{
    if (place->kind != LW_EXPR_DEREF)
        return place->kind == LW_EXPR_VAR;
    var_search search = {loaded_var(lw_operand(place, 0)), false};
    if (!search.var || search.var->storage != LW_STORAGE_LOCAL || search.var->address_taken ||
        !lw_can_measure(trace->facts, lw_operand(place, 0)))
        return false;
    lw_walk_stmt(search.var->function->body, &(lw_visitor){.expr = find_indexing, .data = &search});
    return !search.found;
}

static bool follow(tracing *trace, const lw_expr *pointer, const lw_stmt *stmt)
{
    pointer = lw_skip_casts(pointer);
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
        return loaded_var(pointer) && follow_variable(trace, loaded_var(pointer));
    }
}

bool lw_extent_of(lw_arena *arena, lw_program_facts *facts, const lw_expr *pointer, const lw_stmt *at,
                  lw_extent *extent)
{
    tracing trace = {.arena = arena, .facts = facts};
    if (!follow(&trace, pointer, at) || !trace.has_size)
        return false;
    LW_EACH(term, trace.extent.bytes)
        LW_EACH(atom, term->atoms)
            if (!lw_can_write_expr(*atom, at))
                return false;
    *extent = trace.extent;
    return true;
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
