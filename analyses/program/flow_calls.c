/* The rules for calls, of the program's functions and of the library's, and the run of the whole analysis.
 * Bodies are read as calls of them are found, so the call graph grows with the solution. */
#include "analyses/program/flow.h"

enum { LEAST_BUDGET = 2000000, BUDGET_PER_EXPR = 4 };

typedef enum {
    ROLE_CALL,
    ROLE_COMPARISON, /* the call is of qsort or bsearch, and the callee is its argument */
    ROLE_EXIT_HANDLER,
    ROLE_ASYNCHRONOUS,
} call_role;

/* One call in one instance. */
typedef struct {
    lw_instance *in;
    const lw_expr *expr;
    call_role role;
    lw_value *arguments;
    size_t count;
    lw_node *result; /* null if it can hold no pointer */
} call;

static lw_call_facts *facts_of(const call *c)
{
    lw_program_facts *facts = c->in->facts;
    lw_call_facts *known = facts->exprs[c->expr->id].call;
    /* A call in the length of an array type that no statement declares is in no list. */
    return known ? known : LW_NEW(facts->arena, lw_call_facts);
}

static lw_node *argument(const call *c, size_t index)
{
    return index < c->count ? c->arguments[index].node : NULL;
}

static lw_node *new_result(lw_solver *solver, const lw_type *type)
{
    if (type->kind == LW_TYPE_RECORD)
        return lw_new_area(solver, NULL)->address;
    return type->kind == LW_TYPE_POINTER ? lw_new_node(solver) : NULL;
}

static void give_result(const call *c, lw_node *node, const lw_type *type)
{
    lw_flow(c->in->solver, lw_flow_convert(c->in, (lw_value){node, type}, c->expr->type), c->result);
}

static void give_pointer(const call *c, lw_node *node)
{
    static const lw_type pointer = {.kind = LW_TYPE_POINTER, .size = LW_POINTER_SIZE};
    give_result(c, node, &pointer);
}

lw_node *lw_function_address(lw_program_facts *facts, const lw_function *function)
{
    lw_function_facts *known = lw_facts_on(facts, function);
    if (!known->area) {
        lw_object *object = lw_new_object(facts, LW_OBJECT_FUNCTION, function->name);
        object->function = function;
        known->area = lw_new_area(&facts->solver, object);
    }
    return known->area->address;
}

/* ---- The program's functions ---- */

static lw_instance *new_instance(lw_program_facts *facts, const lw_function *function, const lw_expr *site)
{
    lw_instance *in = LW_NEW(facts->arena, lw_instance);
    *in = (lw_instance){facts, &facts->solver, function, site, NULL, lw_pointer_map(facts->arena)};
    in->result = new_result(in->solver, function->type->target);
    lw_facts_on(facts, function)->has_instance = true;
    LW_PUSH(facts->arena, facts->unread, in);
    return in;
}

static lw_instance *shared_instance(lw_program_facts *facts, const lw_function *function)
{
    lw_function_facts *known = lw_facts_on(facts, function);
    if (!known->shared)
        known->shared = new_instance(facts, function, NULL);
    return known->shared;
}

static void pass_to_all(lw_instance *callee, lw_node *pointer)
{
    LW_EACH(parameter, callee->function->parameters)
        if (lw_holds_pointers((*parameter)->type))
            lw_flow_into_var(callee, *parameter, (lw_value){pointer, (*parameter)->type});
}

static void enter_from_outside(lw_program_facts *facts, const lw_function *function)
{
    lw_instance *callee = shared_instance(facts, function);
    pass_to_all(callee, facts->solver.outside->address);
    lw_flow_escape(callee, callee->result);
}

static void on_escape(void *client, const lw_function *function)
{
    lw_program_facts *facts = client;
    if (!function->body)
        return;
    lw_facts_on(facts, function)->escapes = true;
    LW_PUSH(facts->arena, facts->escaped_functions, function);
    enter_from_outside(facts, function);
}

static void enter(const call *c, const lw_function *function)
{
    lw_program_facts *facts = c->in->facts;
    bool is_cloned = lw_facts_on(facts, function)->is_cloned && lw_direct_callee(c->expr) &&
                     facts->exprs[c->expr->id].call;
    lw_instance *callee = is_cloned ? new_instance(facts, function, c->in->site ? c->in->site : c->expr)
                                    : shared_instance(facts, function);
    for (size_t i = 0; i < c->count; i++) {
        if (i < function->parameters.count)
            lw_flow_into_var(callee, function->parameters.items[i], c->arguments[i]);
        else
            lw_flow_escape(callee, c->arguments[i].node); /* va_arg yields the outside */
    }
    give_result(c, callee->result, function->type->target);
}

static void enter_unknown(const call *c)
{
    for (size_t i = 0; i < c->count; i++)
        lw_flow_escape(c->in, c->arguments[i].node);
    lw_flow(c->in->solver, c->in->solver->outside->address, c->result);
}

/* ---- The library's ---- */

static const char *describe_call(lw_arena *arena, const lw_expr *expr)
{
    const lw_function *callee = lw_direct_callee(expr);
    lw_range at = expr->origin.range;
    return lw_format(arena, "the %s at %s:%u", callee ? callee->name : "allocation",
                     at.file ? at.file->path : "?", at.line);
}

static lw_node *allocate(const call *c, const char *allocator)
{
    lw_program_facts *facts = c->in->facts;
    const lw_expr *site = c->in->site ? c->in->site : c->expr;
    lw_object *object = lw_new_object(facts, LW_OBJECT_HEAP, describe_call(facts->arena, site));
    object->site = site;
    object->allocator = allocator;
    return lw_new_area(c->in->solver, object)->address;
}

/* The type that an argument pointed to before it was cast, or null if that says nothing. */
static const lw_type *pointee(const call *c, size_t index)
{
    const lw_type *type = index < c->count ? lw_skip_casts(c->expr->operands.items[index + 1])->type : NULL;
    if (!type || type->kind != LW_TYPE_POINTER)
        return NULL;
    for (type = type->target; type->kind == LW_TYPE_ARRAY && type->size < 0;)
        type = type->target;
    return type->size > 1 ? type : NULL;
}

static lw_node *elements(const call *c, size_t index, const lw_type *type)
{
    return lw_derive(c->in->solver, argument(c, index), LW_RULE_STEP, type ? type->size : 1);
}

static void copy_memory(const call *c, size_t to, size_t from)
{
    if (c->count < 3)
        return;
    const lw_type *target = pointee(c, to), *source = pointee(c, from), *type = target ? target : source;
    const lw_expr *size = lw_skip_casts(c->expr->operands.items[3]);
    bool is_one = type && size->kind == LW_EXPR_INT && size->integer <= type->size;
    bool is_typed = type && (!target || !source || lw_same_type(target, source));
    if (is_typed && is_one) {
        lw_flow_copy(c->in, argument(c, to), argument(c, from), type);
    } else if (is_typed && lw_holds_pointers(type)) {
        lw_flow_copy(c->in, elements(c, to, type), elements(c, from, type), type);
    } else {
        lw_node *pointers = lw_derive(c->in->solver, elements(c, from, NULL), LW_RULE_LOAD, 1);
        lw_flow_store(c->in, elements(c, to, NULL), pointers);
    }
}

static void use_file(const call *c, size_t buffer, bool writes_file)
{
    const lw_type *type = pointee(c, buffer);
    lw_node *files = c->in->facts->files, *bytes = elements(c, buffer, NULL);
    if (type && !writes_file)
        lw_flow_copy(c->in, elements(c, buffer, type), files, type);
    else
        lw_flow_store(c->in, writes_file ? files : bytes,
                      lw_derive(c->in->solver, writes_file ? bytes : files, LW_RULE_LOAD, 1));
}

/* Pointers that the library writes into a struct are beyond our sight. So are those in a file, if unseen code
 * may use it. */
static void expose_buffers(const call *c, const lw_library_function *library, bool as_bytes)
{
    lw_solver *solver = c->in->solver;
    for (size_t i = 0; i < c->count; i++) {
        const lw_type *type = pointee(c, i);
        char letter = lw_argument_letter(library, i);
        if (letter == '-' || !(type ? lw_holds_pointers(type) : as_bytes))
            continue;
        lw_node *bytes = elements(c, i, NULL);
        if (as_bytes && !c->in->facts->missing) {
            use_file(c, i, letter == 'r');
            continue;
        }
        if (letter != 'r')
            lw_flow_store(c->in, bytes, solver->outside->address);
        if (letter != 'w' && as_bytes)
            lw_flow_escape(c->in, lw_derive(solver, bytes, LW_RULE_LOAD, 1));
    }
}

static void expect_callback(const call *c, call_role role, lw_node *function, lw_node *given)
{
    call *back = LW_NEW(c->in->facts->arena, call);
    *back = (call){.in = c->in, .expr = c->expr, .role = role, .result = given};
    lw_add_rule(c->in->solver, function, (lw_rule){.kind = LW_RULE_CALL, .call = back});
}

/* The elements of the array that qsort or bsearch is given, whose size is two arguments further on. */
static lw_node *sorted_elements(const call *c, size_t array)
{
    const lw_expr *size = array + 2 < c->count ? lw_skip_casts(c->expr->operands.items[array + 3]) : NULL;
    bool is_known = size && size->kind == LW_EXPR_INT && size->integer > 0;
    return lw_derive(c->in->solver, argument(c, array), LW_RULE_STEP, is_known ? size->integer : 1);
}

static void enter_library(const call *c, const lw_function *function, const lw_library_function *library)
{
    lw_solver *solver = c->in->solver;
    lw_pointer_use use = lw_pointer_use_of(function);
    switch (use) {
    case LW_USE_REALLOCATE:
        /* The result may be the old block, which also spares us copying its contents. */
        give_pointer(c, argument(c, 0));
        give_pointer(c, allocate(c, library->name));
        break;
    case LW_USE_ALLOCATE:
        give_pointer(c, allocate(c, library->name));
        break;
    case LW_USE_ALLOCATE_INTO:
        lw_flow_store(c->in, argument(c, 0), allocate(c, library->name));
        break;
    case LW_USE_COPY:
        copy_memory(c, 0, 1);
        lw_flow(solver, argument(c, 0), c->result);
        break;
    case LW_USE_COPY_FORWARD:
        copy_memory(c, 1, 0);
        break;
    case LW_USE_RETURN_FIRST:
        lw_flow(solver, elements(c, 0, NULL), c->result);
        break;
    case LW_USE_SET_END:
        lw_flow_store(c->in, argument(c, 1), elements(c, 0, NULL));
        break;
    case LW_USE_SORT:
        expect_callback(c, ROLE_COMPARISON, argument(c, 3), sorted_elements(c, 0));
        break;
    case LW_USE_SEARCH:
        expect_callback(c, ROLE_COMPARISON, argument(c, 4),
                        lw_either(solver, argument(c, 0), sorted_elements(c, 1)));
        lw_flow(solver, sorted_elements(c, 1), c->result);
        break;
    case LW_USE_AT_EXIT:
        expect_callback(c, ROLE_EXIT_HANDLER, argument(c, 0), NULL);
        break;
    case LW_USE_ASYNCHRONOUS:
        for (size_t i = 0; i < c->count; i++) {
            expect_callback(c, ROLE_ASYNCHRONOUS, argument(c, i), NULL);
            /* sigaction finds its handler in a struct. */
            expect_callback(c, ROLE_ASYNCHRONOUS, lw_derive(solver, elements(c, i, NULL), LW_RULE_LOAD, 1),
                            NULL);
        }
        enter_unknown(c);
        break;
    case LW_USE_KEEP:
        enter_unknown(c);
        break;
    default:
        expose_buffers(c, library, use == LW_USE_BYTES);
        lw_flow(solver, solver->outside->address, c->result);
    }
}

/* ---- Targets ---- */

static void call_function(const call *c, const lw_function *function)
{
    const lw_library_function *library = lw_library_function_of(function);
    lw_add_function(c->in->facts->arena, &facts_of(c)->callees, function);
    if (function->body)
        enter(c, function);
    else if (library)
        enter_library(c, function, library);
    else
        enter_unknown(c);
}

/* A callback's `result` holds what the library passes to it. */
static void call_back(const call *c, const lw_function *function)
{
    lw_program_facts *facts = c->in->facts;
    lw_function_facts *known = lw_facts_on(facts, function);
    known->is_callback = true;
    known->is_asynchronous |= c->role == ROLE_ASYNCHRONOUS;
    if (c->role == ROLE_COMPARISON)
        lw_add_function(facts->arena, &facts_of(c)->callbacks, function);
    if (c->role == ROLE_EXIT_HANDLER)
        lw_add_function(facts->arena, &facts->exit_handlers, function);
    pass_to_all(shared_instance(facts, function), c->result);
}

static void on_call(G_GNUC_UNUSED void *client, void *data, const lw_object *callee)
{
    const call *c = data;
    if (c->role == ROLE_CALL && callee->function) {
        call_function(c, callee->function);
    } else if (c->role == ROLE_CALL) {
        facts_of(c)->is_open = true;
        enter_unknown(c);
    } else if (callee->function && callee->function->body) {
        call_back(c, callee->function);
    } else if (c->role != ROLE_ASYNCHRONOUS &&
               !(callee->function && lw_library_function_of(callee->function))) {
        facts_of(c)->is_open = true;
        lw_flow_escape(c->in, c->result);
    }
}

lw_node *lw_flow_call(lw_instance *in, const lw_expr *expr)
{
    lw_arena *arena = in->facts->arena;
    bool has_result = expr->type->kind == LW_TYPE_POINTER || expr->type->kind == LW_TYPE_RECORD;
    if (in->solver->is_settled)
        return has_result ? in->solver->outside->address : NULL;
    call *c = LW_NEW(arena, call);
    *c = (call){.in = in, .expr = expr, .count = expr->operands.count - 1};
    c->arguments = LW_NEW_ARRAY(arena, lw_value, expr->operands.count);
    c->result = has_result ? lw_new_node(in->solver) : NULL;
    for (size_t i = 0; i < c->count; i++) {
        const lw_expr *operand = expr->operands.items[i + 1];
        c->arguments[i] = (lw_value){lw_flow_value(in, operand), operand->type};
    }
    if (lw_direct_callee(expr))
        call_function(c, lw_direct_callee(expr));
    else
        lw_add_rule(in->solver, lw_flow_value(in, expr->operands.items[0]),
                    (lw_rule){.kind = LW_RULE_CALL, .call = c});
    return c->result;
}

/* ---- The run ---- */

static void settle(lw_program_facts *facts)
{
    do {
        while (facts->unread.count > 0)
            lw_flow_body(facts->unread.items[--facts->unread.count]);
        lw_solve(&facts->solver);
    } while (facts->unread.count > 0);
}

static void enter_roots(lw_program_facts *facts)
{
    LW_EACH(each, facts->program->functions) {
        const lw_function *function = *each;
        if (!function->body)
            continue;
        if (function == facts->program->main || function->runs_unasked) {
            lw_facts_on(facts, function)->is_callback = true;
            enter_from_outside(facts, function);
            if (function->runs_unasked)
                lw_add_function(facts->arena, &facts->exit_handlers, function);
        } else if (function->is_static ? function->unit->has_errors : facts->missing != NULL) {
            lw_flow(&facts->solver, lw_function_address(facts, function), facts->solver.escaped);
        }
    }
}

/* Code that never runs is still explained to the user, as if anything might call it. */
static void enter_unreached(lw_program_facts *facts)
{
    LW_EACH(function, facts->program->functions)
        lw_facts_on(facts, *function)->is_reachable = lw_facts_on(facts, *function)->has_instance;
    LW_EACH(function, facts->program->functions)
        if ((*function)->body && !lw_facts_on(facts, *function)->is_reachable)
            pass_to_all(shared_instance(facts, *function), facts->hypothetical_area->address);
}

void lw_trace_pointers(lw_program_facts *facts)
{
    lw_solver *solver = &facts->solver;
    *solver = (lw_solver){.arena = facts->arena, .on_call = on_call, .on_escape = on_escape, .client = facts};
    solver->budget = LEAST_BUDGET + (int64_t)BUDGET_PER_EXPR * facts->program->expr_count;
    lw_solver_start(solver, facts->outside);
    facts->strings = lw_new_area(solver, lw_new_object(facts, LW_OBJECT_STRING, "a string literal"));
    facts->files = lw_derive(solver, lw_new_area(solver, NULL)->address, LW_RULE_STEP, 1);
    facts->hypothetical_area = lw_new_closed_area(solver, facts->hypothetical);

    lw_instance *globals = LW_NEW(facts->arena, lw_instance);
    *globals = (lw_instance){.facts = facts, .solver = solver};
    lw_flow_globals(globals);
    enter_roots(facts);
    settle(facts);
    solver->stand_in = facts->hypothetical_area;
    enter_unreached(facts);
    settle(facts);
    solver->stand_in = NULL;
    solver->is_settled = true;
}
