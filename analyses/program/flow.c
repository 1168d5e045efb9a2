/* The rules for statements and expressions. */
#include "analyses/program/flow.h"

enum { LARGEST_ALIGNMENT = 4096 };
enum { MOST_SLOTS = 256 }; /* of a struct that is copied field by field */
static const int64_t UNBOUNDED = INT64_C(1) << 48;

static lw_node *address_of(lw_instance *in, const lw_expr *place, bool with_offset);

static bool is_question(const lw_instance *in)
{
    return in->solver->is_settled;
}

static bool is_pointer(const lw_type *type)
{
    return type->kind == LW_TYPE_POINTER || type->kind == LW_TYPE_FUNCTION;
}

static bool is_aggregate(const lw_type *type)
{
    return type->kind == LW_TYPE_RECORD || type->kind == LW_TYPE_ARRAY;
}

static lw_node *outside(const lw_instance *in)
{
    return in->solver->outside->address;
}

static void remember(lw_instance *in, lw_node_list **list, lw_node *node)
{
    lw_node_list *link = LW_NEW(in->facts->arena, lw_node_list);
    *link = (lw_node_list){node, *list};
    *list = link;
}

/* Joins the nodes of all instances, and keeps the result in their stead. */
static lw_node *recall(lw_instance *in, lw_node_list *list)
{
    if (list->next) {
        lw_node *all = lw_new_node(in->solver);
        for (lw_node_list *link = list; link; link = link->next)
            lw_flow(in->solver, link->node, all);
        *list = (lw_node_list){all, NULL};
    }
    return list->node;
}

void lw_flow_escape(lw_instance *in, lw_node *node)
{
    if (!is_question(in))
        lw_flow(in->solver, node, in->solver->escaped);
}

int64_t lw_step_size(const lw_type *type)
{
    while (type->size <= 0 && type->kind == LW_TYPE_ARRAY)
        type = type->target;
    return MAX(type->size, 1);
}

/* ---- Variables ---- */

/* Whether unseen code may use the variable by its name. */
static bool is_exposed(const lw_program_facts *facts, const lw_var *var)
{
    if (var->function && var->function->error)
        return true;
    if (lw_is_automatic(var))
        return false;
    return !var->unit || (var->storage == LW_STORAGE_GLOBAL ? facts->missing != NULL : var->unit->has_errors);
}

/* Such a variable needs no storage: one node holds its value. */
static bool is_plain_pointer(const lw_instance *in, const lw_var *var)
{
    return is_pointer(var->type) && !var->address_taken && (!var->id || !is_exposed(in->facts, var));
}

static lw_node *new_var_node(lw_instance *in, const lw_var *var)
{
    lw_node *node = is_plain_pointer(in, var)
                        ? lw_new_node(in->solver)
                        : lw_new_area(in->solver, lw_var_object(in->facts, var))->address;
    remember(in, &in->facts->vars[var->id].nodes, node);
    if (is_exposed(in->facts, var))
        lw_flow_escape(in, node);
    return node;
}

static lw_node *var_node(lw_instance *in, const lw_var *var)
{
    if (!var->id)
        return outside(in);
    if (!in->locals || !lw_is_automatic(var)) {
        lw_node_list *nodes = in->facts->vars[var->id].nodes;
        return nodes ? recall(in, nodes) : new_var_node(in, var);
    }
    lw_node *node = g_hash_table_lookup(in->locals, var);
    if (!node) {
        node = new_var_node(in, var);
        g_hash_table_insert(in->locals, (void *)var, node);
    }
    return node;
}

/* ---- Memory ---- */

void lw_flow_store(lw_instance *in, lw_node *address, lw_node *pointer)
{
    if (!is_question(in))
        lw_add_rule(in->solver, address,
                    (lw_rule){.kind = LW_RULE_STORE, .other = pointer, .amount = LW_POINTER_SIZE});
}

static void copy_slot(lw_instance *in, lw_node *to, lw_node *from, int64_t offset, int64_t size)
{
    lw_node *source = lw_derive(in->solver, from, LW_RULE_MEMBER, offset);
    lw_rule store = {.kind = LW_RULE_STORE, .amount = size};
    store.other = lw_derive(in->solver, source, LW_RULE_LOAD, size);
    lw_add_rule(in->solver, lw_derive(in->solver, to, LW_RULE_MEMBER, offset), store);
}

static void copy_slots(lw_instance *in, lw_node *to, lw_node *from, const lw_type *type, int64_t offset,
                       int *room)
{
    bool is_buffer = type->kind == LW_TYPE_ARRAY && type->target->size == 1 && type->size >= LW_POINTER_SIZE;
    if (type->kind == LW_TYPE_RECORD && (*room -= (int)type->record->fields.count) > 0) {
        LW_EACH(field, type->record->fields)
            copy_slots(in, to, from, field->type, offset + field->offset, room);
    } else if (type->size > 0 && (is_buffer || type->kind == LW_TYPE_OPAQUE || lw_holds_pointers(type))) {
        copy_slot(in, to, from, offset, type->size);
    }
}

void lw_flow_copy(lw_instance *in, lw_node *to, lw_node *from, const lw_type *type)
{
    int room = MOST_SLOTS;
    if (to && from && !is_question(in))
        copy_slots(in, to, from, type, 0, &room);
}

static void store(lw_instance *in, lw_node *address, lw_value value)
{
    if (is_pointer(value.type))
        lw_flow_store(in, address, value.node);
    else if (is_aggregate(value.type))
        lw_flow_copy(in, address, value.node, value.type);
}

/* Whether an access that is not of a pointer may yet move one, or a part of one: as a byte, as an integer of
 * the same size, or as something that we do not model. */
static bool may_disguise_pointer(const lw_expr *place)
{
    const lw_type *type = place->type;
    if (place->kind == LW_EXPR_VAR && !place->var->address_taken)
        return false;
    return type->kind == LW_TYPE_OPAQUE ||
           (type->kind == LW_TYPE_INT &&
            (type->size == LW_POINTER_SIZE || (type->size == 1 && place->kind != LW_EXPR_MEMBER)));
}

static void access_disguised(lw_instance *in, const lw_expr *place, lw_node *address, lw_rule_kind kind)
{
    if (is_question(in) || !may_disguise_pointer(place))
        return;
    lw_rule rule = {.kind = kind, .amount = MAX(place->type->size, 1)};
    rule.other = kind == LW_RULE_LOAD ? in->solver->escaped : outside(in);
    rule.exact_only = place->kind == LW_EXPR_MEMBER;
    lw_add_rule(in->solver, address, rule);
}

static bool is_plain_place(const lw_instance *in, const lw_expr *place)
{
    return place->kind == LW_EXPR_VAR && is_plain_pointer(in, place->var);
}

/* A variable that only ever holds numbers is left out of the problem. */
static lw_node *accessed_address(lw_instance *in, const lw_expr *place)
{
    bool matters = is_pointer(place->type) || is_aggregate(place->type) || may_disguise_pointer(place);
    return matters || place->kind != LW_EXPR_VAR ? address_of(in, place, matters) : NULL;
}

static lw_node *load(lw_instance *in, const lw_expr *place, lw_node *address)
{
    if (is_plain_place(in, place) || is_aggregate(place->type) || place->type->kind == LW_TYPE_FUNCTION)
        return address;
    if (is_pointer(place->type))
        return lw_derive(in->solver, address, LW_RULE_LOAD, LW_POINTER_SIZE);
    access_disguised(in, place, address, LW_RULE_LOAD);
    return NULL;
}

lw_node *lw_flow_convert(lw_instance *in, lw_value value, const lw_type *type)
{
    if (type->kind == LW_TYPE_VOID || type->kind == LW_TYPE_BOOL)
        return NULL;
    if (is_pointer(type) == is_pointer(value.type) && is_aggregate(type) == is_aggregate(value.type))
        return value.node;
    lw_flow_escape(in, value.node);
    return is_pointer(type) || is_aggregate(type) ? outside(in) : NULL;
}

void lw_flow_into_var(lw_instance *in, const lw_var *var, lw_value value)
{
    lw_node *node = lw_flow_convert(in, value, var->type);
    if (!node || is_question(in))
        return;
    if (is_plain_pointer(in, var))
        lw_flow(in->solver, node, var_node(in, var));
    else
        store(in, var_node(in, var), (lw_value){node, var->type});
}

static lw_value typed_value(lw_instance *in, const lw_expr *expr)
{
    return (lw_value){lw_flow_value(in, expr), expr->type};
}

static void store_list(lw_instance *in, lw_node *address, const lw_expr *list)
{
    /* The elements of a long table share their fields, which keeps the locations few. */
    int64_t period = list->type->kind == LW_TYPE_ARRAY ? lw_step_size(list->type->target) : UNBOUNDED;
    if (period != UNBOUNDED)
        address = lw_derive(in->solver, address, LW_RULE_STEP, period);
    for (size_t i = 0; i < list->operands.count; i++) {
        lw_value value = typed_value(in, list->operands.items[i]);
        if (value.node && value.type->kind != LW_TYPE_ARRAY)
            store(in, lw_derive(in->solver, address, LW_RULE_MEMBER, list->offsets[i] % period), value);
    }
}

static void initialize(lw_instance *in, const lw_var *var)
{
    const lw_expr *init = var->init;
    if (!init || init->kind == LW_EXPR_STRING)
        return;
    if (init->kind != LW_EXPR_INIT)
        lw_flow_into_var(in, var, typed_value(in, init));
    else if (!is_plain_pointer(in, var))
        store_list(in, var_node(in, var), init);
    else if (init->operands.count > 0)
        lw_flow_into_var(in, var, typed_value(in, init->operands.items[0]));
}

/* ---- Arithmetic ---- */

static bool looks_negative(const lw_expr *offset, int depth)
{
    switch (offset->kind) {
    case LW_EXPR_INT:
        return offset->integer < 0;
    case LW_EXPR_LOAD: {
        const lw_expr *place = offset->operands.items[0];
        return place->kind == LW_EXPR_VAR && place->var->init && depth < 2 &&
               looks_negative(place->var->init, depth + 1);
    }
    case LW_EXPR_CAST:
    case LW_EXPR_UNARY:
    case LW_EXPR_BINARY:
    case LW_EXPR_CONDITIONAL:
        LW_EACH(operand, offset->operands)
            if (looks_negative(*operand, depth))
                return true;
        return offset->op == LW_OP_SUB || offset->op == LW_OP_NEGATE;
    default:
        return false;
    }
}

static lw_node *step_back(lw_instance *in, lw_node *pointer, lw_op op, const lw_expr *offset,
                          const lw_type *element)
{
    const lw_expr *whole = offset ? lw_skip_casts(offset) : NULL;
    bool is_last_of_many = whole && op == LW_OP_ADD && whole->op == LW_OP_SUB &&
                           whole->kind == LW_EXPR_BINARY && !looks_negative(whole->operands.items[0], 0) &&
                           lw_skip_casts(whole->operands.items[1])->kind == LW_EXPR_INT &&
                           lw_skip_casts(whole->operands.items[1])->integer == 1;
    if (pointer && !is_last_of_many && !is_question(in))
        LW_PUSH(in->facts->arena, in->facts->steps_back, (lw_step_back){pointer, op, offset, element->size});
    return lw_derive(in->solver, pointer, LW_RULE_STEP_BACK, lw_step_size(element));
}

/* `offset` is null for ++ and --. */
static lw_node *advance(lw_instance *in, lw_value pointer, lw_op op, const lw_expr *offset)
{
    if (offset && lw_skip_casts(offset)->kind == LW_EXPR_INT && lw_skip_casts(offset)->integer == 0)
        return pointer.node;
    if (op == LW_OP_SUB || (offset && looks_negative(offset, 0)))
        return step_back(in, pointer.node, op, offset, pointer.type->target);
    return lw_derive(in->solver, pointer.node, LW_RULE_STEP, lw_step_size(pointer.type->target));
}

/* ---- Places ---- */

static lw_node *compute_address(lw_instance *in, const lw_expr *place, bool with_offset)
{
    const lw_expr *const *operands = place->operands.items;
    switch (place->kind) {
    case LW_EXPR_LITERAL:
        if (!is_question(in))
            initialize(in, place->var);
        return var_node(in, place->var);
    case LW_EXPR_VAR:
        return var_node(in, place->var);
    case LW_EXPR_STRING:
        return in->facts->strings->address;
    case LW_EXPR_DEREF:
        return lw_flow_value(in, operands[0]);
    case LW_EXPR_INDEX: {
        lw_value base = typed_value(in, operands[0]);
        lw_flow_value(in, operands[1]);
        if (!with_offset || !is_pointer(base.type))
            return base.node;
        /* Going back through a struct's own text, as in name[i - 1], does not leave that array. */
        return advance(in, base, LW_OP_ADD, place->type->size == 1 ? NULL : operands[1]);
    }
    case LW_EXPR_MEMBER: {
        lw_node *base = address_of(in, operands[0], with_offset);
        return with_offset ? lw_derive(in->solver, base, LW_RULE_MEMBER, place->field->offset) : base;
    }
    default:
        return lw_flow_value(in, place);
    }
}

/* Without `with_offset` only the objects are right, which is all that an access to a number needs. */
static lw_node *address_of(lw_instance *in, const lw_expr *place, bool with_offset)
{
    lw_node_list **known = &in->facts->exprs[place->id].nodes;
    if (is_question(in) && *known && !with_offset)
        return recall(in, *known);
    lw_node *node = compute_address(in, place, with_offset);
    if (!is_question(in) && !lw_named_var(place) && lw_is_place(place))
        remember(in, known, node);
    return node;
}

static lw_node *decay(lw_instance *in, const lw_expr *array)
{
    lw_node *address = address_of(in, array, true);
    if (array->kind != LW_EXPR_MEMBER)
        return address;
    /* An array of one element, or of none, is how a struct is given a tail of any length. */
    bool is_tail = array->type->length <= 1 || array->type->size <= 0;
    return lw_derive(in->solver, address, LW_RULE_ARRAY, is_tail ? UNBOUNDED : array->type->size);
}

/* ---- Values ---- */

static lw_node *assign(lw_instance *in, const lw_expr *expr)
{
    const lw_expr *place = expr->operands.items[0];
    const lw_expr *right = expr->kind == LW_EXPR_ASSIGN ? expr->operands.items[1] : NULL;
    lw_node *address = accessed_address(in, place);
    lw_node *value = right ? lw_flow_value(in, right) : NULL;
    if (expr->op != LW_OP_NONE) {
        value = load(in, place, address);
        if (is_pointer(place->type))
            value =
                lw_either(in->solver, value, advance(in, (lw_value){value, place->type}, expr->op, right));
    }
    if (is_plain_place(in, place))
        lw_flow_into_var(in, place->var, (lw_value){value, place->type});
    else
        store(in, address, (lw_value){value, place->type});
    if (right && lw_skip_casts(right)->kind != LW_EXPR_INT)
        access_disguised(in, place, address, LW_RULE_STORE);
    return value;
}

/* The pointer that an integer is made from by adding and masking, as in ((uintptr_t)p + 63) & ~63; or null.
 */
static const lw_expr *pointer_within(const lw_expr *integer)
{
    for (;;) {
        bool adjusts = integer->kind == LW_EXPR_BINARY &&
                       (integer->op == LW_OP_ADD || integer->op == LW_OP_SUB || integer->op == LW_OP_BIT_AND);
        if (integer->type->kind == LW_TYPE_POINTER)
            return integer;
        if (integer->kind != LW_EXPR_CAST && !(adjusts && !pointer_within(integer->operands.items[1])))
            return NULL;
        integer = integer->operands.items[0];
    }
}

/* Reads such an integer without letting its pointer escape, and returns where that points. */
static lw_node *read_adjusted(lw_instance *in, const lw_expr *integer)
{
    for (; integer->type->kind != LW_TYPE_POINTER; integer = integer->operands.items[0])
        if (integer->kind == LW_EXPR_BINARY)
            lw_flow_value(in, integer->operands.items[1]);
    return lw_flow_value(in, integer);
}

static bool tests_alignment(const lw_expr *expr)
{
    const lw_expr *right = lw_skip_casts(expr->operands.items[1]);
    return (expr->op == LW_OP_MOD || expr->op == LW_OP_BIT_AND) && right->kind == LW_EXPR_INT &&
           right->integer > 0 && right->integer <= LARGEST_ALIGNMENT &&
           pointer_within(expr->operands.items[0]);
}

static lw_node *cast(lw_instance *in, const lw_expr *expr)
{
    const lw_expr *operand = expr->operands.items[0];
    if (is_pointer(expr->type) && lw_is_integer(operand->type) && pointer_within(operand))
        return lw_derive(in->solver, read_adjusted(in, operand), LW_RULE_STEP, 1);
    lw_value value = typed_value(in, operand);
    if (lw_skip_casts(operand)->kind == LW_EXPR_INT && lw_skip_casts(operand)->integer == 0)
        return NULL;
    return lw_flow_convert(in, value, expr->type);
}

static lw_node *binary(lw_instance *in, const lw_expr *expr)
{
    if (tests_alignment(expr)) {
        read_adjusted(in, expr->operands.items[0]);
        return NULL;
    }
    lw_value left = typed_value(in, expr->operands.items[0]);
    lw_node *right = lw_flow_value(in, expr->operands.items[1]);
    if (expr->op == LW_OP_COMMA)
        return right;
    return is_pointer(expr->type) ? advance(in, left, expr->op, expr->operands.items[1]) : NULL;
}

static void flow_stmt(lw_instance *in, const lw_stmt *stmt);

static lw_node *statements(lw_instance *in, const lw_stmt *block)
{
    size_t count = block->children.count;
    for (size_t i = 0; i + 1 < count && !is_question(in); i++)
        flow_stmt(in, block->children.items[i]);
    const lw_stmt *last = count > 0 ? block->children.items[count - 1] : block;
    while (last->kind == LW_STMT_LABEL)
        last = last->body;
    if (last->kind == LW_STMT_EXPR)
        return lw_flow_value(in, last->expr);
    if (!is_question(in))
        flow_stmt(in, last);
    return NULL;
}

static void expose_var(lw_instance *in, const lw_var *var)
{
    if (is_plain_pointer(in, var))
        lw_flow_into_var(in, var, (lw_value){outside(in), var->type});
    lw_flow_escape(in, var_node(in, var));
}

static lw_node *opaque(lw_instance *in, const lw_expr *expr)
{
    LW_EACH(operand, expr->operands) {
        if (is_plain_place(in, *operand))
            expose_var(in, (*operand)->var);
        else
            lw_flow_escape(in, lw_flow_value(in, *operand));
    }
    return is_pointer(expr->type) || is_aggregate(expr->type) ? outside(in) : NULL;
}

static lw_node *compute_value(lw_instance *in, const lw_expr *expr)
{
    const lw_expr *const *operands = expr->operands.items;
    switch (expr->kind) {
    case LW_EXPR_FUNCTION:
        return lw_function_address(in->facts, expr->function);
    case LW_EXPR_LOAD:
        return load(in, operands[0], accessed_address(in, operands[0]));
    case LW_EXPR_MEMBER:
        return load(in, expr, compute_address(in, expr, true));
    case LW_EXPR_ADDRESS:
        if (is_plain_place(in, operands[0]))
            return lw_new_area(in->solver, lw_var_object(in->facts, operands[0]->var))->address;
        if (operands[0]->kind == LW_EXPR_INDEX && looks_negative(operands[0]->operands.items[1], 0))
            return step_back(in, address_of(in, operands[0], true), LW_OP_ADD, operands[0]->operands.items[1],
                             operands[0]->type);
        return address_of(in, operands[0], true);
    case LW_EXPR_DECAY:
        return decay(in, operands[0]);
    case LW_EXPR_CAST:
        return cast(in, expr);
    case LW_EXPR_BINARY:
        return binary(in, expr);
    case LW_EXPR_ASSIGN:
    case LW_EXPR_STEP:
        return assign(in, expr);
    case LW_EXPR_CONDITIONAL: {
        lw_flow_value(in, operands[0]);
        lw_node *yes = lw_flow_value(in, operands[1]);
        return lw_either(in->solver, yes, lw_flow_value(in, operands[2]));
    }
    case LW_EXPR_CALL:
        return lw_flow_call(in, expr);
    case LW_EXPR_STATEMENTS:
        return statements(in, expr->body);
    case LW_EXPR_UNARY:
        lw_flow_value(in, operands[0]);
        return NULL;
    case LW_EXPR_INIT:
    case LW_EXPR_OPAQUE:
        return opaque(in, expr);
    default:
        return NULL;
    }
}

lw_node *lw_flow_value(lw_instance *in, const lw_expr *expr)
{
    if (lw_is_place(expr))
        return address_of(in, expr, true);
    lw_node_list **known = &in->facts->exprs[expr->id].nodes;
    if (is_question(in) && *known)
        return recall(in, *known);
    lw_node *node = compute_value(in, expr);
    if (!is_question(in) && (node || is_pointer(expr->type)))
        remember(in, known, node);
    return node;
}

lw_node *lw_node_of(lw_program_facts *facts, const lw_expr *expr)
{
    lw_instance in = {.facts = facts, .solver = &facts->solver};
    lw_node *node = lw_is_place(expr) ? address_of(&in, expr, false) : lw_flow_value(&in, expr);
    lw_solve(&facts->solver);
    return node;
}

/* ---- Statements ---- */

static bool visit_stmt(const lw_stmt *stmt, void *data)
{
    lw_instance *in = data;
    if (stmt->kind == LW_STMT_RETURN && stmt->expr) {
        const lw_type *type = in->function->type->target;
        lw_node *value = lw_flow_convert(in, typed_value(in, stmt->expr), type);
        if (is_aggregate(type))
            lw_flow_copy(in, in->result, value, type);
        else
            lw_flow(in->solver, value, in->result);
        return false;
    }
    LW_EACH(length, stmt->lengths)
        lw_flow_value(in, *length);
    LW_EACH(var, stmt->vars) {
        if (stmt->kind == LW_STMT_OPAQUE)
            expose_var(in, *var);
        else if (lw_is_automatic(*var))
            initialize(in, *var);
    }
    return stmt->kind != LW_STMT_DECLARE;
}

static bool visit_expr(const lw_expr *expr, void *data)
{
    lw_flow_value(data, expr);
    return false;
}

static void flow_stmt(lw_instance *in, const lw_stmt *stmt)
{
    lw_walk_stmt(stmt, &(lw_visitor){visit_stmt, visit_expr, in});
}

void lw_flow_body(lw_instance *in)
{
    flow_stmt(in, in->function->body);
    if (in->function->error) {
        lw_flow(in->solver, outside(in), in->result);
        lw_flow_escape(in, in->result);
    }
}

void lw_flow_globals(lw_instance *in)
{
    LW_EACH(var, in->facts->program->globals) {
        var_node(in, *var);
        initialize(in, *var);
    }
}
