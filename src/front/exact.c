/* Decides which ranges are exact. libclang does not say whether a token is the first or the last of its
 * macro, so this is read from the tree: an edge of a node is clean unless a neighbour, or a token of its
 * parent's, comes from the same invocation. */
#include "front/lower.h"

#include "ir/tree.h"

#include <string.h>

typedef struct {
    bool begin, end;
} edges;

typedef struct {
    lw_stmt *stmt; /* one of these is null */
    lw_expr *expr;
} node;

/* A node as its children see it. */
typedef struct {
    const lw_range *range;
    edges clean;
    edges shared; /* the parent's first or last token may be a child's */
    bool has_separators;
} family;

static void settle(node self, const lw_file *file, edges clean);

static lw_origin *origin_of(node self)
{
    return self.stmt ? &self.stmt->origin : &self.expr->origin;
}

static void add(GArray *children, const lw_stmt *stmt, const lw_expr *expr)
{
    node child = {(lw_stmt *)stmt, (lw_expr *)expr};
    if (stmt || expr)
        g_array_append_val(children, child);
}

static void add_stmt_children(GArray *children, const lw_stmt *stmt)
{
    if (stmt->kind == LW_STMT_DECLARE)
        LW_EACH(var, stmt->vars)
            add(children, NULL, (*var)->init);
    add(children, stmt->kind == LW_STMT_DO ? stmt->body : stmt->init, NULL);
    add(children, NULL, stmt->expr);
    add(children, NULL, stmt->step);
    add(children, stmt->kind == LW_STMT_DO ? NULL : stmt->body, NULL);
    add(children, stmt->otherwise, NULL);
    LW_EACH(child, stmt->children)
        add(children, *child, NULL);
}

static void add_expr_children(GArray *children, const lw_expr *expr)
{
    if (expr->kind == LW_EXPR_STATEMENTS)
        add(children, expr->body, NULL);
    if (expr->kind == LW_EXPR_LITERAL)
        add(children, NULL, expr->var->init);
    LW_EACH(operand, expr->operands)
        add(children, NULL, *operand);
}

static bool is_made_block(const lw_stmt *stmt)
{
    return stmt->kind == LW_STMT_BLOCK && stmt->text;
}

static edges shared_edges(node self)
{
    if (self.stmt)
        return (edges){self.stmt->kind == LW_STMT_EXPR,
                       (self.stmt->body && self.stmt->kind != LW_STMT_DO) || is_made_block(self.stmt)};
    switch (self.expr->kind) {
    case LW_EXPR_LOAD:
    case LW_EXPR_DECAY:
    case LW_EXPR_BINARY:
    case LW_EXPR_ASSIGN:
    case LW_EXPR_CONDITIONAL:
        return (edges){true, true};
    case LW_EXPR_INDEX:
    case LW_EXPR_MEMBER:
    case LW_EXPR_CALL:
        return (edges){true, false};
    case LW_EXPR_CAST:
    case LW_EXPR_DEREF:
        return (edges){self.expr->is_implicit, true};
    case LW_EXPR_ADDRESS:
    case LW_EXPR_UNARY:
    case LW_EXPR_STEP:
        return (edges){self.expr->is_postfix, !self.expr->is_postfix};
    default:
        return (edges){false, false};
    }
}

/* Whether `before` ends before `after` begins, with a token between them if one belongs there. */
static bool are_apart(const lw_range *before, const lw_range *after, bool needs_separator)
{
    if (before->file != after->file || !before->file || !before->file->text)
        return true;
    const char *text = before->file->text;
    return before->end <= after->begin &&
           (!needs_separator || lw_skip_blanks(text + before->end) < text + after->begin);
}

/* A loop's header may end in one macro and its body begin with the next, but `else` and operators must show.
 */
static bool needs_separator(const family *parent, node before, node after)
{
    return parent->has_separators &&
           (after.expr ? before.expr != NULL : before.stmt && !after.stmt->parent->init);
}

static edges clean_edges(const family *parent, const node *children, size_t count, size_t at)
{
    node self = children[at];
    const lw_origin *origin = origin_of(self);
    const lw_range *range = &origin->range;
    edges clean = {range->begin > parent->range->begin || (parent->shared.begin && parent->clean.begin),
                   range->end < parent->range->end || (parent->shared.end && parent->clean.end)};
    if (at > 0)
        clean.begin &= are_apart(&origin_of(children[at - 1])->range, range,
                                 needs_separator(parent, children[at - 1], self));
    /* After a macro that ends in a semicolon, a second one is an empty statement, which may go with it. */
    size_t next = at + 1;
    while (next < count && !parent->has_separators && children[next].stmt->kind == LW_STMT_EMPTY)
        next++;
    if (next < count)
        clean.end &= are_apart(range, &origin_of(children[next])->range,
                               needs_separator(parent, self, children[next]));
    if (self.expr) {
        clean.begin |= !origin->from_macro;
        clean.end |= !lw_ends_in_macro(range);
    }
    return clean;
}

/* The parenthesis or semicolon that closes an expression in a statement may have come from the same macro. */
static bool hides_closing_token(const lw_stmt *stmt, const lw_range *range)
{
    if (!lw_ends_in_macro(range))
        return false;
    char next = *lw_skip_blanks(range->file->text + range->end);
    if (stmt->kind == LW_STMT_FOR)
        return next != ')' && next != ';';
    return !stmt->body || next != ')';
}

static void settle(node self, const lw_file *file, edges clean)
{
    static GArray *stack; /* the children of every node on the way down; the child process has one thread */
    lw_origin *origin = origin_of(self);
    origin->exact &= clean.begin && clean.end && origin->range.file == file;

    stack = stack ? stack : g_array_new(FALSE, FALSE, sizeof(node));
    size_t first = stack->len;
    if (self.stmt)
        add_stmt_children(stack, self.stmt);
    else
        add_expr_children(stack, self.expr);
    size_t count = stack->len - first;
    family parent = {&origin->range, clean, shared_edges(self),
                     !self.stmt || self.stmt->kind != LW_STMT_BLOCK};
    for (size_t i = 0; i < count; i++) {
        const node *children = &g_array_index(stack, node, first);
        edges child_clean = clean_edges(&parent, children, count, i);
        if (self.stmt && children[i].expr && hides_closing_token(self.stmt, &origin_of(children[i])->range))
            child_clean.end = false;
        if (self.stmt && is_made_block(self.stmt) && origin_of(children[i])->from_macro)
            child_clean.begin = false;
        settle(children[i], file, child_clean);
    }
    g_array_set_size(stack, first);
}

void lw_settle_exactness(lw_function *function)
{
    const lw_range *body = &function->body->origin.range;
    bool is_own_text =
        body->file != function->origin.range.file || body->begin > function->origin.range.begin;
    function->origin.exact &= is_own_text;
    settle((node){.stmt = (lw_stmt *)function->body}, body->file, (edges){is_own_text, is_own_text});
}
