/* The program as a plug-in reads it. Its tree is C's syntax, which will outlast the IR's shape. This runs
 * only in a plug-in's own process, so it keeps its state in statics and the API needs no context. */
#include "advisors/estimates.h"
#include "advisors/plugins/guest.h"
#include "ir/print.h"
#include "ir/tree.h"

struct lw_api_node {
    lw_api_kind kind;
    const char *name;
    const lw_type *type;
    lw_origin origin;
    const lw_stmt *stmt; /* one of these three */
    const lw_expr *expr;
    const lw_var *var;
    bool has_children_listed;
    LW_VEC(const lw_api_node *) children;
};

static lw_arena *arena;
static const lw_plan *plan;
static GHashTable *nodes; /* from a statement, an expression or a variable */

/* ---- Making nodes ---- */

static const lw_api_node *intern(const void *key, lw_api_node node)
{
    lw_api_node *known = g_hash_table_lookup(nodes, key);
    if (!known) {
        known = LW_NEW(arena, lw_api_node);
        *known = node;
        g_hash_table_insert(nodes, (void *)key, known);
    }
    return known;
}

typedef struct {
    lw_api_kind kind;
    const char *name;
} form;

static form form_of_stmt(const lw_stmt *stmt)
{
    static const form forms[] = {
        [LW_STMT_EXPR] = {LW_API_STATEMENT, NULL},
        [LW_STMT_DECLARE] = {LW_API_DECLARATION, NULL},
        [LW_STMT_BLOCK] = {LW_API_BLOCK, NULL},
        [LW_STMT_EMPTY] = {LW_API_BLOCK, NULL},
        [LW_STMT_IF] = {LW_API_IF, NULL},
        [LW_STMT_FOR] = {LW_API_FOR, NULL},
        [LW_STMT_WHILE] = {LW_API_WHILE, NULL},
        [LW_STMT_DO] = {LW_API_DO, NULL},
        [LW_STMT_SWITCH] = {LW_API_SWITCH, NULL},
        [LW_STMT_CASE] = {LW_API_LABELLED, NULL},
        [LW_STMT_DEFAULT] = {LW_API_LABELLED, NULL},
        [LW_STMT_LABEL] = {LW_API_LABELLED, NULL},
        [LW_STMT_GOTO] = {LW_API_JUMP, "goto"},
        [LW_STMT_BREAK] = {LW_API_JUMP, "break"},
        [LW_STMT_CONTINUE] = {LW_API_JUMP, "continue"},
        [LW_STMT_RETURN] = {LW_API_JUMP, "return"},
    };
    return stmt->kind < G_N_ELEMENTS(forms) ? forms[stmt->kind] : (form){0};
}

static form form_of_expr(const lw_expr *expr)
{
    switch (expr->kind) {
    case LW_EXPR_VAR:
        return (form){LW_API_VARIABLE, expr->var->name};
    case LW_EXPR_INT:
        return (form){LW_API_INTEGER, NULL};
    case LW_EXPR_FLOAT:
        return (form){LW_API_REAL, NULL};
    case LW_EXPR_STRING:
        return (form){LW_API_STRING, NULL};
    case LW_EXPR_FUNCTION:
        return (form){LW_API_FUNCTION, expr->function->name};
    case LW_EXPR_INDEX:
        return (form){LW_API_INDEX, NULL};
    case LW_EXPR_MEMBER:
        return (form){LW_API_MEMBER, expr->field->name};
    case LW_EXPR_DEREF:
        return (form){LW_API_UNARY, "*"};
    case LW_EXPR_ADDRESS:
        return (form){LW_API_UNARY, "&"};
    case LW_EXPR_STEP:
        return (form){LW_API_UNARY, expr->op == LW_OP_ADD ? "++" : "--"};
    case LW_EXPR_UNARY:
        return (form){LW_API_UNARY, lw_op_text(expr->op)};
    case LW_EXPR_BINARY:
        return (form){LW_API_BINARY, lw_op_text(expr->op)};
    case LW_EXPR_ASSIGN:
        return (form){LW_API_ASSIGNMENT, expr->op ? lw_format(arena, "%s=", lw_op_text(expr->op)) : "="};
    case LW_EXPR_CONDITIONAL:
        return (form){LW_API_CONDITIONAL, NULL};
    case LW_EXPR_CALL:
        return (form){LW_API_CALL, lw_direct_callee(expr) ? lw_direct_callee(expr)->name : NULL};
    case LW_EXPR_CAST:
        return (form){expr->is_implicit ? LW_API_CONVERSION : LW_API_CAST, NULL};
    default:
        return (form){0};
    }
}

static const lw_api_node *stmt_node(const lw_stmt *stmt)
{
    if (!stmt)
        return NULL;
    form its = form_of_stmt(stmt);
    return intern(stmt, (lw_api_node){its.kind, its.name, .origin = stmt->origin, .stmt = stmt});
}

static const lw_api_node *expr_node(const lw_expr *expr)
{
    while (expr && (expr->kind == LW_EXPR_LOAD || expr->kind == LW_EXPR_DECAY))
        expr = expr->operands.items[0];
    if (!expr)
        return NULL;
    form its = form_of_expr(expr);
    return intern(expr, (lw_api_node){its.kind, its.name, expr->type, expr->origin, .expr = expr});
}

static const lw_api_node *var_node(const lw_var *var)
{
    lw_origin origin = var->origin;
    origin.exact = false; /* `int a, b` has no text that is b's alone */
    return intern(var, (lw_api_node){LW_API_DECLARED, var->name, var->type, origin, .var = var});
}

static void adopt(lw_api_node *node, const lw_api_node *child)
{
    LW_PUSH(arena, node->children, child);
}

static void list_stmt_children(lw_api_node *node, const lw_stmt *stmt)
{
    if (node->kind == LW_API_DECLARATION)
        LW_EACH(var, stmt->vars)
            adopt(node, var_node(*var));
    LW_EACH(child, stmt->children)
        adopt(node, stmt_node(*child));
    if (node->kind == LW_API_FOR)
        adopt(node, stmt_node(stmt->init));
    if (node->kind == LW_API_DO)
        adopt(node, stmt_node(stmt->body));
    if (stmt->expr || node->kind == LW_API_FOR || node->kind == LW_API_JUMP)
        adopt(node, expr_node(stmt->expr));
    if (node->kind == LW_API_FOR)
        adopt(node, expr_node(stmt->step));
    if (stmt->body && node->kind != LW_API_DO)
        adopt(node, stmt_node(stmt->body));
    if (node->kind == LW_API_IF)
        adopt(node, stmt_node(stmt->otherwise));
}

static void list_expr_children(lw_api_node *node, const lw_expr *expr)
{
    LW_EACH(operand, expr->operands)
        adopt(node, expr_node(*operand));
    if (expr->kind == LW_EXPR_STATEMENTS)
        adopt(node, stmt_node(expr->body));
    if (expr->kind == LW_EXPR_LITERAL)
        adopt(node, expr_node(expr->var->init));
}

/* ---- Nodes ---- */

static size_t child_count(const lw_api_node *handle)
{
    lw_api_node *node = (lw_api_node *)handle;
    if (!node)
        return 0;
    if (!node->has_children_listed) {
        node->has_children_listed = true;
        if (node->stmt)
            list_stmt_children(node, node->stmt);
        else if (node->expr)
            list_expr_children(node, node->expr);
        else
            adopt(node, expr_node(node->var->init));
    }
    return node->children.count;
}

static const lw_api_node *child(const lw_api_node *node, size_t index)
{
    return index < child_count(node) ? node->children.items[index] : NULL;
}

static lw_api_kind kind(const lw_api_node *node)
{
    return node ? node->kind : LW_API_OTHER;
}

static const char *name(const lw_api_node *node)
{
    return !node ? NULL : node->name ? node->name : "";
}

static const lw_api_type *type(const lw_api_node *node)
{
    return node ? (const lw_api_type *)node->type : NULL;
}

static double value(const lw_api_node *node)
{
    if (kind(node) == LW_API_INTEGER)
        return node->type->is_signed ? (double)node->expr->integer : (double)(uint64_t)node->expr->integer;
    return kind(node) == LW_API_REAL ? node->expr->real : 0;
}

static const lw_api_node *body(const lw_api_node *node)
{
    const lw_function *function = kind(node) == LW_API_CALL       ? lw_direct_callee(node->expr)
                                  : kind(node) == LW_API_FUNCTION ? node->expr->function
                                                                  : NULL;
    return function && function->body && !function->origin.range.file->is_system ? stmt_node(function->body)
                                                                                 : NULL;
}

static const lw_api_node *declared(const lw_api_node *node)
{
    return kind(node) == LW_API_VARIABLE ? var_node(node->expr->var) : NULL;
}

static const lw_api_loop *as_loop(const lw_api_node *node)
{
    return node && node->stmt ? (const lw_api_loop *)lw_loop_of(plan->loops, node->stmt) : NULL;
}

lw_origin lw_origin_of_node(const lw_api_node *node)
{
    return node ? node->origin : (lw_origin){0};
}

static const char *source(const lw_api_node *node)
{
    lw_range range = lw_origin_of_node(node).range;
    if (!range.file || !range.file->text || range.end < range.begin)
        return node ? "" : NULL;
    return lw_format(arena, "%.*s", (int)(range.end - range.begin), range.file->text + range.begin);
}

static const char *file(const lw_api_node *node)
{
    return !node ? NULL : node->origin.range.file ? node->origin.range.file->path : "";
}

static unsigned line(const lw_api_node *node)
{
    return lw_origin_of_node(node).range.line;
}

static bool is_from_macro(const lw_api_node *node)
{
    return lw_origin_of_node(node).from_macro;
}

static bool is_editable(const lw_api_node *node)
{
    lw_origin origin = lw_origin_of_node(node);
    return origin.exact && origin.range.file && origin.range.file->text;
}

/* ---- Types ---- */

static lw_api_type_kind type_kind(const lw_api_type *handle)
{
    static const lw_api_type_kind kinds[] = {
        [LW_TYPE_BOOL] = LW_API_INTEGER_TYPE, [LW_TYPE_INT] = LW_API_INTEGER_TYPE,
        [LW_TYPE_FLOAT] = LW_API_REAL_TYPE,   [LW_TYPE_POINTER] = LW_API_POINTER_TYPE,
        [LW_TYPE_ARRAY] = LW_API_ARRAY_TYPE,  [LW_TYPE_RECORD] = LW_API_STRUCT_TYPE,
    };
    const lw_type *its = (const lw_type *)handle;
    return its && its->kind < G_N_ELEMENTS(kinds) ? kinds[its->kind] : LW_API_OTHER_TYPE;
}

static const char *type_name(const lw_api_type *handle)
{
    if (!handle)
        return NULL;
    lw_type plain = *(const lw_type *)handle;
    plain.is_const = plain.is_volatile = plain.is_restrict = false;
    return lw_type_text(arena, &plain, "");
}

static size_t type_size(const lw_api_type *handle)
{
    return handle ? (size_t)MAX(((const lw_type *)handle)->size, 0) : 0;
}

static const lw_api_type *type_target(const lw_api_type *handle)
{
    bool has_one = type_kind(handle) == LW_API_POINTER_TYPE || type_kind(handle) == LW_API_ARRAY_TYPE;
    return has_one ? (const lw_api_type *)((const lw_type *)handle)->target : NULL;
}

/* ---- Loops ---- */

static const lw_loop *real(const lw_api_loop *loop)
{
    return (const lw_loop *)loop;
}

static const char *loop_id(const lw_api_loop *loop)
{
    return loop ? real(loop)->id : NULL;
}

static const char *loop_function(const lw_api_loop *loop)
{
    return loop ? real(loop)->stmt->function->name : NULL;
}

static const lw_api_node *loop_node(const lw_api_loop *loop)
{
    return loop ? stmt_node(real(loop)->stmt) : NULL;
}

static const lw_api_loop *outer_loop(const lw_api_loop *loop)
{
    return loop ? (const lw_api_loop *)real(loop)->parent : NULL;
}

static const char *verdict(const lw_api_loop *loop)
{
    return loop ? lw_verdict_name(real(loop)->verdict) : NULL;
}

static const char *reason(const lw_api_loop *loop, size_t index)
{
    return loop && index < real(loop)->reasons.count ? real(loop)->reasons.items[index].id : NULL;
}

static bool is_ported(const lw_api_loop *loop)
{
    return loop && lw_decision_on(plan, real(loop))->region;
}

static double estimate(const lw_api_loop *loop, lw_api_figure figure)
{
    if (!loop)
        return 0;
    const lw_estimate *its = lw_estimate_of(plan, real(loop));
    const double figures[] = {
        [LW_API_RUNS] = its->runs,
        [LW_API_OPERATIONS] = its->operations,
        [LW_API_BYTES] = its->bytes,
        [LW_API_HOST_SECONDS] = its->host_seconds,
        [LW_API_SHARE] = its->share,
        [LW_API_KERNEL_SECONDS] = its->kernel_seconds,
        [LW_API_TRANSFER_SECONDS] = its->transfer_seconds,
        [LW_API_SPEEDUP] = its->speedup,
    };
    return figure < G_N_ELEMENTS(figures) ? figures[figure] : 0;
}

static size_t access_count(const lw_api_loop *loop)
{
    return loop ? real(loop)->accesses.count : 0;
}

static lw_access access_at(const lw_api_loop *loop, size_t index)
{
    return index < access_count(loop) ? real(loop)->accesses.items[index] : (lw_access){0};
}

static const lw_api_node *access_node(const lw_api_loop *loop, size_t index)
{
    return expr_node(access_at(loop, index).place);
}

static const char *access_array(const lw_api_loop *loop, size_t index)
{
    const lw_array *array = access_at(loop, index).array;
    return array ? array->name : NULL;
}

static bool access_writes(const lw_api_loop *loop, size_t index)
{
    return access_at(loop, index).is_write;
}

lw_api lw_reading_api(lw_arena *its_arena, const lw_plan *its_plan)
{
    arena = its_arena;
    plan = its_plan;
    nodes = lw_pointer_map(arena);
    return (lw_api){
        .loop_id = loop_id,
        .loop_function = loop_function,
        .loop_node = loop_node,
        .outer_loop = outer_loop,
        .verdict = verdict,
        .reason = reason,
        .is_ported = is_ported,
        .estimate = estimate,
        .access_count = access_count,
        .access_node = access_node,
        .access_array = access_array,
        .access_writes = access_writes,
        .kind = kind,
        .child_count = child_count,
        .child = child,
        .name = name,
        .type = type,
        .value = value,
        .body = body,
        .declared = declared,
        .as_loop = as_loop,
        .source = source,
        .file = file,
        .line = line,
        .is_from_macro = is_from_macro,
        .is_editable = is_editable,
        .type_kind = type_kind,
        .type_name = type_name,
        .type_size = type_size,
        .type_target = type_target,
    };
}
