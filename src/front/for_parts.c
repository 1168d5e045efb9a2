/* Which parts of a `for` header are there. libclang leaves the missing ones out, and a macro may hide the
 * semicolons, so they are read from the function as clang prints it, with every macro expanded. */
#include "front/lower.h"

#include <string.h>

typedef LW_VEC(int) part_sets;

typedef struct {
    lw_lowering *l;
    part_sets headers;
    size_t seen;
} matcher;

static int read_header(const char *text)
{
    int parts = 0;
    int part = LW_FOR_INIT;
    for (int depth = 0; *text && (depth > 0 || *text != ')'); text = lw_skip_quoted(text)) {
        depth += (*text == '(' || *text == '{') - (*text == ')' || *text == '}');
        if (*text == ';' && depth == 0)
            part <<= 1;
        else if (!g_ascii_isspace(*text))
            parts |= part;
    }
    return parts;
}

static part_sets read_headers(lw_lowering *l, const char *function)
{
    static const char keyword[] = " for (";
    part_sets headers = {0};
    for (const char *at = function; *at; at = lw_skip_quoted(at))
        if (g_ascii_isspace(*at) && strncmp(at + 1, keyword + 1, strlen(keyword) - 1) == 0)
            LW_PUSH(l->arena, headers, read_header(at + strlen(keyword)));
    return headers;
}

static enum CXChildVisitResult match_loop(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    matcher *m = data;
    GHashTable *known = m->l->body.for_parts;
    if (cursor.kind == CXCursor_ForStmt && !g_hash_table_contains(known, lw_cursor_key(cursor))) {
        int parts = m->seen < m->headers.count ? m->headers.items[m->seen] : 0;
        g_hash_table_insert(known, lw_cursor_key(cursor), GINT_TO_POINTER(parts));
        m->seen++;
    }
    return CXChildVisit_Recurse;
}

int lw_for_parts(lw_lowering *l, CXCursor loop, size_t count)
{
    if (count == 0 || count == 3)
        return count ? LW_FOR_INIT | LW_FOR_TEST | LW_FOR_STEP : 0;
    if (!l->body.for_parts) {
        l->body.for_parts = lw_pointer_map(l->arena);
        matcher m = {l, read_headers(l, lw_declaration_text(l, l->body.cursor, true)), 0};
        clang_visitChildren(l->body.cursor, match_loop, &m);
        if (m.seen != m.headers.count)
            g_hash_table_remove_all(l->body.for_parts);
    }
    int parts = GPOINTER_TO_INT(g_hash_table_lookup(l->body.for_parts, lw_cursor_key(loop)));
    return (size_t)__builtin_popcount(parts) == count ? parts : -1;
}
