#include "unit.h"

#include "rewrite/diff.h"
#include "rewrite/edits.h"

#include <string.h>

static lw_file file_of(const char *text)
{
    return (lw_file){.text = text, .size = strlen(text)};
}

static const char *edited(lw_arena *arena, const char *text, lw_edit *items, size_t count)
{
    lw_file file = file_of(text);
    size_t size = 0;
    return lw_apply_edits(arena, &file, &(lw_edits){items, count, count}, &size);
}

LW_TEST(edits_go_by_offset_then_order_then_age)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_edit edits[] = {{2, 3, "C", 0}, {1, 1, "2", 5}, {1, 1, "3", 5}, {1, 1, "1", -1}};
    assert_string_equal(edited(arena, "abcd", edits, 4), "a123bCd");
}

LW_TEST(new_lines_end_as_the_files_do)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_edit edit = {0, 0, "x\n", 0};
    assert_string_equal(edited(arena, "\xe9\r\nb", &edit, 1), "x\r\n\xe9\r\nb");
    assert_string_equal(edited(arena, "a", &edit, 1), "x\na");
}

LW_TEST(overlapping_edits_are_refused)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_edit edits[] = {{0, 2, "", 0}, {1, 3, "", 0}, {4, 9, "", 0}};
    assert_null(edited(arena, "abcd", edits, 2));
    assert_null(edited(arena, "abcd", edits + 2, 1));
}

LW_TEST(only_whole_comments_are_a_lines_tail)
{
    lw_file closed = file_of("x; /* a */ // b\ny;"), open = file_of("x; /* a\n*/"),
            code = file_of("x; /* a */ y; /* b */\n");
    assert_int_equal(lw_skip_line_tail(&closed, 2), 15);
    assert_int_equal(lw_skip_line_tail(&open, 2), 2);
    assert_int_equal(lw_skip_line_tail(&code, 2), 2);
}

static const char *from_pragmas(const char *text)
{
    lw_file file = file_of(text);
    return text + lw_include_loop_pragmas(&file, (uint32_t)(strstr(text, "for (") - text));
}

LW_TEST(a_loop_keeps_its_pragmas)
{
    assert_string_equal(from_pragmas("x;\n#pragma omp parallel \\\n for\n\n  for ("),
                        "#pragma omp parallel \\\n for\n\n  for (");
    assert_string_equal(from_pragmas("x;\n#ifdef A\n#pragma GCC ivdep\n#endif\nfor ("),
                        "#ifdef A\n#pragma GCC ivdep\n#endif\nfor (");
    assert_string_equal(from_pragmas("#pragma scop\nfor ("), "for (");
    assert_string_equal(from_pragmas("#ifdef A\nx;\n#pragma GCC ivdep\n#endif\nfor ("), "for (");
}

LW_TEST(diffs_are_unified)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    assert_string_equal(lw_unified_diff(arena, "f.c", "a\n", 2, "a\nb\n", 4, NULL),
                        "--- a/f.c\n+++ b/f.c\n@@ -1 +1,2 @@\n a\n+b\n");
    assert_string_equal(lw_unified_diff(arena, "f.c", "a\n", 2, "a\n", 2, NULL), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edits_go_by_offset_then_order_then_age),
        cmocka_unit_test(new_lines_end_as_the_files_do),
        cmocka_unit_test(overlapping_edits_are_refused),
        cmocka_unit_test(only_whole_comments_are_a_lines_tail),
        cmocka_unit_test(a_loop_keeps_its_pragmas),
        cmocka_unit_test(diffs_are_unified),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
