/* libclang's cursors and strings, made convenient. */
#include "front/lower.h"

#include <string.h>

/* A level of cursors may become a few more levels of IR than it is counted for. */
enum { DEPTH_MARGIN = 10 };

void lw_cursors_clear(lw_cursors *cursors)
{
    if (cursors->items != cursors->first_few)
        g_free(cursors->items);
}

static enum CXChildVisitResult collect(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    lw_cursors *cursors = data;
    if (cursors->count == cursors->capacity) {
        cursors->capacity *= 2;
        CXCursor *larger = g_new(CXCursor, cursors->capacity);
        memcpy(larger, cursors->items, cursors->count * sizeof *larger);
        lw_cursors_clear(cursors);
        cursors->items = larger;
    }
    cursors->items[cursors->count++] = cursor;
    return CXChildVisit_Continue;
}

void lw_children(CXCursor cursor, lw_cursors *children)
{
    children->items = children->first_few;
    children->count = 0;
    children->capacity = G_N_ELEMENTS(children->first_few);
    clang_visitChildren(cursor, collect, children);
}

void lw_expr_children(CXCursor cursor, lw_cursors *children)
{
    lw_children(cursor, children);
    size_t kept = 0;
    for (size_t i = 0; i < children->count; i++)
        if (clang_isExpression(children->items[i].kind))
            children->items[kept++] = children->items[i];
    children->count = kept;
}

/* clang_equalCursors also compares the way by which a cursor was reached, so use the node's own address. */
void *lw_cursor_key(CXCursor cursor)
{
    return (void *)cursor.data[clang_isDeclaration(cursor.kind) ? 0 : 1];
}

const char *lw_take_string(lw_lowering *l, CXString string)
{
    const char *text = clang_getCString(string);
    text = lw_strdup(l->arena, text ? text : "");
    clang_disposeString(string);
    return text;
}

const char *lw_digest(lw_lowering *l, const GString *text)
{
    return lw_arena_adopt(l->arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1), g_free);
}

const char *lw_cursor_name(lw_lowering *l, CXCursor cursor)
{
    const char *name = lw_take_string(l, clang_getCursorSpelling(cursor));
    return strchr(name, '(') ? "" : name; /* "struct (unnamed at ...)" */
}

const char *lw_declaration_text(lw_lowering *l, CXCursor cursor, bool with_body)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(cursor);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, !with_body);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_SuppressInitializers, !with_body);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_AnonymousTagLocations, false);
    const char *text = lw_take_string(l, clang_getCursorPrettyPrinted(cursor, policy));
    clang_PrintingPolicy_dispose(policy);
    return text;
}

bool lw_evaluate_integer(CXCursor cursor, int64_t *value)
{
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    bool is_integer = result && clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_integer)
        *value = clang_EvalResult_getAsLongLong(result);
    clang_EvalResult_dispose(result);
    return is_integer;
}

bool lw_descend(lw_lowering *l, int levels)
{
    l->too_deep |= l->depth + levels > LW_MAX_DEPTH - DEPTH_MARGIN;
    if (!l->too_deep)
        l->depth += levels;
    return !l->too_deep;
}
