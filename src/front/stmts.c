/* Statements. Each is numbered before its children, so that ids are in source order. */
#include "front/lower.h"

#include "ir/tree.h"

/* Longer runs of `else if` or of case labels are laid side by side, so that they do not count as nesting. */
enum { LONGEST_NESTED_RUN = 100 };

static lw_stmt *new_stmt(lw_lowering *l, lw_stmt_kind kind, lw_origin origin)
{
    lw_stmt *stmt = LW_NEW(l->arena, lw_stmt);
    LW_PUSH(l->arena, l->image->stmts, stmt);
    *stmt = (lw_stmt){.kind = kind,
                      .id = l->image->stmts.count,
                      .origin = origin,
                      .function = l->body.function,
                      .parent = l->body.parent};
    return stmt;
}

/* Adds to the block `parent` a statement that is not written as such. */
static lw_stmt *add_made_stmt(lw_lowering *l, lw_stmt *parent, lw_stmt_kind kind, lw_origin origin)
{
    origin.exact = false;
    lw_stmt *stmt = new_stmt(l, kind, origin);
    stmt->parent = parent;
    if (parent->kind == LW_STMT_BLOCK)
        LW_PUSH(l->arena, parent->children, stmt);
    else
        parent->body = stmt;
    return stmt;
}

static const lw_stmt *lower_within(lw_lowering *l, lw_stmt *parent, CXCursor cursor)
{
    l->body.parent = parent;
    return lw_lower_stmt(l, cursor);
}

/* libclang's range stops before the semicolon of the last statement within. */
static void end_with(lw_stmt *stmt, const lw_stmt *last)
{
    bool is_same_file = last->origin.range.file == stmt->origin.range.file;
    if (is_same_file)
        stmt->origin.range.end = MAX(stmt->origin.range.end, last->origin.range.end);
    stmt->origin.exact &= is_same_file && last->origin.exact;
}

/* The empty ranges at the start and at the end of a statement. */
static lw_origin before(const lw_stmt *stmt)
{
    lw_origin origin = stmt->origin;
    origin.range.end = origin.range.begin;
    return origin;
}

static lw_origin after(const lw_stmt *stmt)
{
    lw_origin origin = stmt->origin;
    origin.range.begin = origin.range.end;
    return origin;
}

/* ---- Loops and switches ---- */

static void lower_loop_body(lw_lowering *l, lw_stmt *stmt, CXCursor cursor)
{
    const lw_body_state outer = l->body;
    l->body.break_target = stmt;
    *(stmt->kind == LW_STMT_SWITCH ? &l->body.switch_target : &l->body.continue_target) = stmt;
    stmt->body = lw_lower_stmt(l, cursor);
    l->body.break_target = outer.break_target;
    l->body.continue_target = outer.continue_target;
    l->body.switch_target = outer.switch_target;
}

static void lower_for(lw_lowering *l, lw_stmt *stmt, CXCursor cursor, const lw_cursors *children)
{
    const CXCursor *next = children->items;
    int parts = lw_for_parts(l, cursor, children->count - 1);
    if (parts < 0) {
        stmt->init = next->kind == CXCursor_DeclStmt ? lw_lower_stmt(l, *next++) : NULL;
        lw_expr *header = lw_new_opaque(l, "unusual loop header", l->int_type, &stmt->origin);
        while (next < children->items + children->count - 1)
            lw_add_operand(l, header, lw_lower_value(l, *next++));
        stmt->expr = header;
    } else {
        stmt->init = parts & LW_FOR_INIT ? lw_lower_stmt(l, *next++) : NULL;
        stmt->expr = parts & LW_FOR_TEST ? lw_lower_value(l, *next++) : NULL;
        stmt->step = parts & LW_FOR_STEP ? lw_lower_value(l, *next++) : NULL;
    }
    lower_loop_body(l, stmt, *next);
}

/* ---- Labels ---- */

static bool is_case_label(CXCursor cursor)
{
    return cursor.kind == CXCursor_CaseStmt || cursor.kind == CXCursor_DefaultStmt;
}

/* The statement that follows a case label, or the `else` of an `if`; a null cursor if there is none. */
static CXCursor next_in_run(CXCursor cursor)
{
    g_auto(lw_cursors) children;
    lw_children(cursor, &children);
    bool has_next = cursor.kind == CXCursor_IfStmt ? children.count == 3 : children.count > 0;
    return has_next ? children.items[children.count - 1] : clang_getNullCursor();
}

static bool starts_long_run(CXCursor cursor)
{
    bool of_labels = is_case_label(cursor);
    for (int length = 0; length < LONGEST_NESTED_RUN; length++, cursor = next_in_run(cursor))
        if (of_labels ? !is_case_label(cursor) : cursor.kind != CXCursor_IfStmt)
            return false;
    return true;
}

static void read_case_label(lw_lowering *l, lw_stmt *stmt, const lw_cursors *children)
{
    stmt->target = l->body.switch_target;
    if (stmt->kind == LW_STMT_CASE) {
        lw_evaluate_integer(children->items[0], &stmt->low);
        lw_evaluate_integer(children->items[children->count > 2 ? 1 : 0], &stmt->high);
    }
}

/* The point where a statement starts. Its whole extent would take as long to find as the run is long. */
static lw_origin start_of_part(lw_lowering *l, const lw_stmt *run, const lw_cursors *children)
{
    return children->count > 1 ? lw_origin_of(l, children->items[0]) : before(run);
}

/* case 1: case 2: S   becomes   { case 1: ; case 2: ; S } */
static void lower_label_run(lw_lowering *l, lw_stmt *block, CXCursor cursor)
{
    for (; is_case_label(cursor); cursor = next_in_run(cursor)) {
        g_auto(lw_cursors) children;
        lw_children(cursor, &children);
        lw_stmt *label =
            add_made_stmt(l, block, cursor.kind == CXCursor_CaseStmt ? LW_STMT_CASE : LW_STMT_DEFAULT,
                          start_of_part(l, block, &children));
        read_case_label(l, label, &children);
        add_made_stmt(l, label, LW_STMT_EMPTY, after(label));
    }
    LW_PUSH(l->arena, block->children, lower_within(l, block, cursor));
    end_with(block, block->children.items[block->children.count - 1]);
}

/* if (a) A else if (b) B else C   becomes   { if (a) { A goto end; } if (b) { B goto end; } C end: ; } */
static void lower_if_run(lw_lowering *l, lw_stmt *block, CXCursor cursor)
{
    LW_VEC(lw_stmt *) exits = {0};
    const lw_stmt *last = block;
    for (; cursor.kind == CXCursor_IfStmt; cursor = next_in_run(cursor)) {
        g_auto(lw_cursors) children;
        lw_children(cursor, &children);
        lw_stmt *test = l->body.parent =
            add_made_stmt(l, block, LW_STMT_IF, start_of_part(l, block, &children));
        test->expr = lw_lower_value(l, children.items[0]);
        lw_stmt *arm = add_made_stmt(l, test, LW_STMT_BLOCK, test->origin);
        arm->text = "arm";
        last = lower_within(l, arm, children.items[1]);
        LW_PUSH(l->arena, arm->children, last);
        LW_PUSH(l->arena, exits, add_made_stmt(l, arm, LW_STMT_GOTO, after(last)));
        end_with(arm, last);
        end_with(test, last);
    }
    if (!clang_Cursor_isNull(cursor)) {
        last = lower_within(l, block, cursor);
        LW_PUSH(l->arena, block->children, last);
    }
    end_with(block, last);
    lw_stmt *end = add_made_stmt(l, block, LW_STMT_LABEL, after(block));
    end->text = lw_format(l->arena, "end_of_chain_%u", end->id);
    add_made_stmt(l, end, LW_STMT_EMPTY, end->origin);
    LW_EACH(exit, exits) {
        (*exit)->target = end;
        (*exit)->text = end->text;
    }
}

/* ---- The rest ---- */

static bool collect_var(const lw_expr *expr, void *data)
{
    lw_lowering *l = data;
    if (expr->kind == LW_EXPR_VAR)
        LW_PUSH(l->arena, l->body.parent->vars, expr->var);
    return true;
}

static void lower_unmodelled(lw_lowering *l, lw_stmt *stmt, CXCursor cursor)
{
    stmt->kind = LW_STMT_OPAQUE;
    stmt->text =
        cursor.kind == CXCursor_GCCAsmStmt || cursor.kind == CXCursor_MSAsmStmt ? "asm" : "unusual statement";
    stmt->expr = lw_lower_unmodelled(l, cursor, stmt->text, &stmt->origin);
    ((lw_expr *)stmt->expr)->type = l->int_type;
    ((lw_expr *)stmt->expr)->origin.exact = false;
    lw_walk_expr(stmt->expr, &(lw_visitor){.expr = collect_var, .data = l});
}

static const struct {
    enum CXCursorKind cursor_kind;
    lw_stmt_kind kind;
    size_t least_children;
} kinds[] = {
    {CXCursor_CompoundStmt, LW_STMT_BLOCK, 0},  {CXCursor_DeclStmt, LW_STMT_DECLARE, 0},
    {CXCursor_IfStmt, LW_STMT_IF, 2},           {CXCursor_ForStmt, LW_STMT_FOR, 1},
    {CXCursor_WhileStmt, LW_STMT_WHILE, 2},     {CXCursor_DoStmt, LW_STMT_DO, 2},
    {CXCursor_SwitchStmt, LW_STMT_SWITCH, 2},   {CXCursor_CaseStmt, LW_STMT_CASE, 2},
    {CXCursor_DefaultStmt, LW_STMT_DEFAULT, 1}, {CXCursor_LabelStmt, LW_STMT_LABEL, 1},
    {CXCursor_GotoStmt, LW_STMT_GOTO, 1},       {CXCursor_IndirectGotoStmt, LW_STMT_GOTO, 1},
    {CXCursor_BreakStmt, LW_STMT_BREAK, 0},     {CXCursor_ContinueStmt, LW_STMT_CONTINUE, 0},
    {CXCursor_ReturnStmt, LW_STMT_RETURN, 0},   {CXCursor_NullStmt, LW_STMT_EMPTY, 0},
};

static lw_stmt_kind kind_of(CXCursor cursor, size_t children)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].cursor_kind == cursor.kind && children >= kinds[i].least_children)
            return kinds[i].kind;
    return clang_isExpression(cursor.kind) ? LW_STMT_EXPR : LW_STMT_OPAQUE;
}

static void lower_jump(lw_lowering *l, lw_stmt *stmt, CXCursor cursor, const lw_cursors *children)
{
    if (cursor.kind == CXCursor_GotoStmt) {
        stmt->text = lw_cursor_name(l, children->items[0]);
        g_hash_table_insert(l->body.gotos, stmt,
                            lw_cursor_key(clang_getCursorReferenced(children->items[0])));
    } else if (children->count)
        stmt->expr = lw_lower_value(l, children->items[0]);
    else if (stmt->kind != LW_STMT_RETURN)
        stmt->target = stmt->kind == LW_STMT_BREAK ? l->body.break_target : l->body.continue_target;
}

static void lower_parts(lw_lowering *l, lw_stmt *stmt, CXCursor cursor, const lw_cursors *children)
{
    const CXCursor *items = children->items;
    switch (stmt->kind) {
    case LW_STMT_EMPTY:
        return;
    case LW_STMT_BLOCK:
        for (size_t i = 0; i < children->count; i++)
            LW_PUSH(l->arena, stmt->children, lw_lower_stmt(l, items[i]));
        return;
    case LW_STMT_DECLARE:
        for (size_t i = 0; i < children->count; i++)
            lw_lower_declaration(l, items[i], stmt);
        return;
    case LW_STMT_IF:
        stmt->expr = lw_lower_value(l, items[0]);
        stmt->body = lw_lower_stmt(l, items[1]);
        stmt->otherwise = children->count > 2 ? lw_lower_stmt(l, items[2]) : NULL;
        break;
    case LW_STMT_FOR:
        lower_for(l, stmt, cursor, children);
        break;
    case LW_STMT_WHILE:
    case LW_STMT_SWITCH:
        stmt->expr = lw_lower_value(l, items[0]);
        lower_loop_body(l, stmt, items[1]);
        break;
    case LW_STMT_DO:
        lower_loop_body(l, stmt, items[0]);
        stmt->expr = lw_lower_value(l, items[1]);
        break;
    case LW_STMT_CASE:
    case LW_STMT_DEFAULT:
        read_case_label(l, stmt, children);
        stmt->body = lw_lower_stmt(l, items[children->count - 1]);
        break;
    case LW_STMT_LABEL:
        stmt->text = lw_cursor_name(l, cursor);
        g_hash_table_insert(l->body.labels, lw_cursor_key(cursor), stmt);
        stmt->body = lw_lower_stmt(l, items[children->count - 1]);
        break;
    case LW_STMT_EXPR:
        stmt->expr = lw_lower_value(l, cursor);
        break;
    case LW_STMT_OPAQUE:
        lower_unmodelled(l, stmt, cursor);
        break;
    default:
        lower_jump(l, stmt, cursor, children);
    }
    if (stmt->body && stmt->kind != LW_STMT_DO)
        end_with(stmt, stmt->otherwise ? stmt->otherwise : stmt->body);
    else
        lw_take_semicolon(&stmt->origin);
}

const lw_stmt *lw_lower_stmt(lw_lowering *l, CXCursor cursor)
{
    g_auto(lw_cursors) children;
    lw_children(cursor, &children);
    if (cursor.kind == CXCursor_UnexposedStmt && children.count == 1) /* it has attributes or a loop pragma */
        return lw_lower_stmt(l, children.items[0]);
    bool is_run = (cursor.kind == CXCursor_IfStmt || is_case_label(cursor)) && starts_long_run(cursor);
    int levels = is_run ? 3 : 1;
    if (!lw_descend(l, levels))
        return new_stmt(l, LW_STMT_EMPTY, (lw_origin){0});
    lw_stmt *stmt =
        new_stmt(l, is_run ? LW_STMT_BLOCK : kind_of(cursor, children.count), lw_origin_of(l, cursor));
    lw_stmt *parent = l->body.parent;
    l->body.parent = stmt;
    if (!is_run)
        lower_parts(l, stmt, cursor, &children);
    else {
        (cursor.kind == CXCursor_IfStmt ? lower_if_run : lower_label_run)(l, stmt, cursor);
        stmt->text = "run";
        stmt->origin.exact = false;
    }
    l->body.parent = parent;
    l->depth -= levels;
    return stmt;
}

static void resolve_goto(void *key, void *label, void *labels)
{
    lw_stmt *stmt = key;
    stmt->target = g_hash_table_lookup(labels, label);
    if (!stmt->target) { /* an error lost the label */
        stmt->kind = LW_STMT_OPAQUE;
        stmt->text = "jump to a missing label";
    }
}

void lw_lower_body(lw_lowering *l, CXCursor cursor, lw_exprs lengths)
{
    g_autoptr(GHashTable) labels = l->body.labels = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) gotos = l->body.gotos = g_hash_table_new(NULL, NULL);
    lw_function *function = l->body.function;
    lw_stmt *body = new_stmt(l, LW_STMT_BLOCK, lw_origin_of(l, cursor));
    function->body = l->body.parent = body;
    if (lengths.count)
        add_made_stmt(l, body, LW_STMT_DECLARE, before(body))->lengths = lengths;
    g_auto(lw_cursors) children;
    lw_children(cursor, &children);
    lower_parts(l, body, cursor, &children);
    g_hash_table_foreach(gotos, resolve_goto, labels);
    if (l->too_deep) {
        l->too_deep = false;
        body->children.count = 0;
        add_made_stmt(l, body, LW_STMT_OPAQUE, body->origin)->text = "deep nesting";
        lw_report_too_deep(l, &function->origin, function->name);
        function->error = l->image->errors.items[l->image->errors.count - 1].message;
    }
}
