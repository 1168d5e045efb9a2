/* Ranges, and whether they are exact. The oracle: wrap the text of every exact node in a marker, parse again,
 * and find each marker round just that node, in a tree that is otherwise the same. */
#include "ir/tree.h"
#include "sources.h"

enum { MARK = 987654321 };

typedef struct {
    uint32_t offset;
    int order; /* at one offset: closings, the innermost first, then openings, the outermost first */
    const char *text;
} insertion;

typedef struct {
    const lw_file *file;
    GString *shape;
    GArray *insertions; /* null when the marked text is read */
} survey;

static void wrap(survey *s, const lw_origin *origin, const char *opening, const char *closing)
{
    if (!s->insertions || !origin->exact || origin->range.file != s->file)
        return;
    int order = (int)s->insertions->len + 1;
    const insertion pair[] = {{origin->range.begin, order, opening}, {origin->range.end, -order, closing}};
    g_array_append_vals(s->insertions, pair, 2);
    g_string_append(s->shape, " marked");
}

static bool is_mark(const lw_expr *expr)
{
    return expr && expr->kind == LW_EXPR_INT && expr->integer == MARK;
}

static bool survey_stmt(const lw_stmt *stmt, void *data)
{
    survey *s = data;
    if (stmt->kind == LW_STMT_EMPTY || (stmt->kind == LW_STMT_EXPR && is_mark(stmt->expr)))
        return false;
    size_t children = 0;
    LW_EACH(child, stmt->children)
        children += (*child)->kind != LW_STMT_EMPTY;
    if (children == 2 && is_mark(stmt->children.items[0]->expr)) {
        g_string_append(s->shape, " marked");
        return true;
    }
    bool gives_value = stmt->parent && stmt->parent->parent && stmt->parent->kind == LW_STMT_BLOCK &&
                       stmt->parent->parent->expr && stmt->parent->parent->body != stmt->parent &&
                       stmt->parent->parent->otherwise != stmt->parent;
    if (stmt->parent && stmt->parent->init != stmt && stmt->kind != LW_STMT_DECLARE && !gives_value &&
        (stmt->kind != LW_STMT_BLOCK || !stmt->parent->expr || stmt->parent->body == stmt))
        wrap(s, &stmt->origin, "{987654321;", "}");
    g_string_append_printf(s->shape, " statement %d/%zu\n", stmt->kind, children);
    LW_EACH(var, stmt->vars)
        if (!lw_is_automatic(*var))
            return false;
    return true;
}

static bool survey_expr(const lw_expr *expr, void *data)
{
    survey *s = data;
    if (expr->kind == LW_EXPR_CAST || is_mark(expr))
        return true;
    if (expr->op == LW_OP_COMMA && is_mark(expr->operands.items[0])) {
        g_string_append(s->shape, " marked");
        return true;
    }
    if (!lw_is_place(expr) && expr->kind != LW_EXPR_FUNCTION && lw_is_scalar(expr->type))
        wrap(s, &expr->origin, "(987654321,(", "))");
    g_string_append_printf(s->shape, " %d/%d/%zu", expr->kind, expr->op, expr->operands.count);
    return true;
}

static int compare_insertions(const void *first, const void *second)
{
    const insertion *a = first;
    const insertion *b = second;
    return a->offset != b->offset ? (a->offset < b->offset ? -1 : 1) : a->order - b->order;
}

static void take_survey(const lw_program *program, survey *s)
{
    s->file = program->units.items[0]->file;
    LW_EACH(function, program->functions)
        lw_walk_stmt((*function)->body, &(lw_visitor){survey_stmt, survey_expr, s});
}

/* Returns how many nodes were exact. */
static size_t check_exact_nodes(const char *text)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autoptr(GString) before = g_string_new("");
    g_autoptr(GString) after = g_string_new("");
    g_autoptr(GArray) insertions = g_array_new(FALSE, FALSE, sizeof(insertion));
    take_survey(load_text(arena, text), &(survey){.shape = before, .insertions = insertions});
    g_array_sort(insertions, compare_insertions);
    g_autoptr(GString) marked = g_string_new("");
    uint32_t done = 0;
    for (guint i = 0; i < insertions->len; i++) {
        const insertion *next = &g_array_index(insertions, insertion, i);
        g_string_append(g_string_append_len(marked, text + done, next->offset - done), next->text);
        done = next->offset;
    }
    g_string_append(marked, text + done);
    take_survey(load_text(arena, marked->str), &(survey){.shape = after});
    if (!g_string_equal(before, after)) {
        (void)fputs(marked->str, stderr);
        fail_msg("a marker is not round its node");
    }
    return insertions->len / 2;
}

static const char macros[] =
    "#define FOR(i, n) for (i = 0; i < (n); i++)\n"
    "#define GRID(i, j) FOR(i, n) FOR(j, n)\n"
    "#define ALIAS SET\n"
    "#define SET(x, y) x = y\n"
    "#define TWO a[0] = 1; a[1] = 2\n"
    "#define WHOLE a[2] = 3;\n"
    "#define CLEAR_AND_COUNT(n) FOR(i, n) a[i] = 0; j++\n"
    "#define FIRST_THEN j = 0; FOR(i, n)\n"
    "#define SWAP(x, y) do { int t = x; x = y; y = t; } while (0)\n"
    "#define BEGIN {\n#define END }\n#define LAST j++; }\n"
    "#define ELSE_FOR else FOR(i, n)\n"
    "#define UNTIL(c) while (!(c))\n"
    "#define PLUS_ONE + 1\n#define TWICE 2 *\n#define LOOSE n + 1\n#define N (n + 1)\n"
    "#define ID(x) x\n#define MAX(a, b) ((a) > (b) ? (a) : (b))\n"
    "#define RETURN return\n#define MINUS_N -n\n#define SEMICOLON ;\n"
    "int g(int, int); int n, i, j, a[9];\n";

LW_TEST(exact_ranges_hold_their_node_and_nothing_else)
{
    const char *body =
        "int f(void) {\n"
        "  GRID(i, j) a[i] = j;\n FOR(i, n) FOR(j, N) SET(a[i], j);\n FOR(i, n) ALIAS(a[i], (j)) ;\n"
        "  FOR(i, n) TWO;\n FOR(i, n) WHOLE\n FOR(i, n) WHOLE;\n CLEAR_AND_COUNT(n);\n"
        "  FIRST_THEN a[i]++;\n FOR(i, n) SWAP(a[i], j);\n FOR(i, n) BEGIN j--; END\n"
        "  FOR(i, n) BEGIN j--; LAST\n if (n) j++; ELSE_FOR j--;\n do j++; UNTIL(j > n);\n"
        "  j = n PLUS_ONE; j = TWICE n; j = LOOSE * 2; j = 2 * LOOSE; j = N * 2; j = i MINUS_N;\n"
        "  j = ID(i) + ID(i + n) * ID(g)(ID(1), MAX(i, a[n]));\n j = N SEMICOLON\n"
        "  j = N\n#if 0\n + 1\n#endif\n ;\n"
        "  while (n) /* ; */ n-- /* ; */ // ;\n ;\n switch (n) { case 1: FOR(i, n) break; }\n"
        "  again: if (j) goto again; else if (i) RETURN N; else RETURN LOOSE;\n}\n";
    g_autofree char *text = g_strconcat(macros, body, NULL);
    assert_in_range(check_exact_nodes(text), 80, 120);
}

static bool collect_loop(const lw_stmt *stmt, void *loops)
{
    if (lw_is_loop(stmt))
        g_ptr_array_add(loops, (lw_stmt *)stmt);
    return true;
}

static const char *text_of(lw_arena *arena, const lw_range *range)
{
    return lw_format(arena, "%.*s", (int)(range->end - range->begin), range->file->text + range->begin);
}

LW_TEST(loops_from_macros_are_exact_when_they_can_be)
{
    static const struct {
        const char *text;
        bool exact;
    } expected[] = {
        {"GRID(i, j) a[i] = j;", true},   {"GRID(i, j) a[i] = j;", false}, {"FOR(i, n) SET(a[i], j);", true},
        {"FOR(i, n) ALIAS(j, i);", true}, {"FOR(i, n) TWO;", false},       {"FOR(i, n) WHOLE", true},
        {"FIRST_THEN j++;", false},       {"FOR(i, n) BEGIN END", true},   {"do j++; while (j) /**/ ;", true},
    };
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autoptr(GString) text = g_string_new(macros);
    g_string_append(text, "void f(void) {\n");
    for (size_t i = 1; i < G_N_ELEMENTS(expected); i++)
        g_string_append_printf(text, "%s\n", expected[i].text);
    g_string_append(text, "}");
    g_autoptr(GPtrArray) loops = g_ptr_array_new();
    lw_walk_stmt(function_named(load_text(arena, text->str), "f")->body,
                 &(lw_visitor){.stmt = collect_loop, .data = loops});
    assert_int_equal(loops->len, G_N_ELEMENTS(expected));
    for (size_t i = 0; i < loops->len; i++) {
        const lw_stmt *loop = loops->pdata[i];
        assert_string_equal(text_of(arena, &loop->origin.range), expected[i].text);
        assert_int_equal(loop->origin.exact, expected[i].exact);
        assert_true(i == 0 || loop->id > ((const lw_stmt *)loops->pdata[i - 1])->id);
    }
    const lw_origin *first = &((const lw_stmt *)loops->pdata[0])->origin;
    assert_true(first->from_macro);
    assert_int_equal(first->spelling.line, 1);
    assert_string_equal(text_of(arena, &first->spelling), "for");
}

LW_TEST(offsets_count_bytes_and_the_text_is_kept_as_it_is)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const char *text = "\xEF\xBB\xBFvoid f(int n) { while (n) n--; /* \xE9 */\r\n"
                       "#if __GNUC__ > 1\r\n\tdo n++;\r\n\twhile (n);\r\n#endif\r\n}";
    const lw_stmt *body = function_named(load_text(arena, text), "f")->body;
    assert_string_equal(body->origin.range.file->text, text);
    assert_int_equal(body->children.items[0]->origin.range.column, 17);
    const lw_range *second = &body->children.items[1]->origin.range;
    assert_string_equal(text_of(arena, second), "do n++;\r\n\twhile (n);");
    assert_int_equal(second->line, 3);
    assert_int_equal(second->column, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_ranges_hold_their_node_and_nothing_else),
        cmocka_unit_test(loops_from_macros_are_exact_when_they_can_be),
        cmocka_unit_test(offsets_count_bytes_and_the_text_is_kept_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
