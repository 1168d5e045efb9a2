/* Several units as one program, and what an error in one of them costs. */
#include "front/ids.h"
#include "front/jobs.h"
#include "ir/tree.h"
#include "sources.h"

#include <sys/stat.h>

static const lw_expr *returned_by(const lw_program *program, const char *name)
{
    const lw_expr *value = lw_skip_casts(function_named(program, name)->body->children.items[0]->expr);
    return value->kind == LW_EXPR_LOAD ? value->operands.items[0] : value;
}

static size_t definitions_of(const lw_program *program, const char *name)
{
    size_t count = 0;
    LW_EACH(function, program->functions)
        count += (*function)->body && strcmp((*function)->name, name) == 0;
    return count;
}

LW_TEST(externals_are_linked_by_name_and_statics_are_not)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_program *program = without_errors(load_files(
        arena,
        LW_LIST("a.c",
                "extern int shared, table[], missing; static int own; int other(void); int *p = &shared;\n"
                "int a_shared(void) { return shared; } int a_own(void) { return own; }\n"
                "int main(void) { return other(); } int use(void) { return table[missing]; }",
                "b.c",
                "int shared = 3, table[7]; static int own;\n"
                "int other(void) { return shared; } int b_own(void) { return own; }"),
        NULL));
    const lw_var *shared = global_named(program, "shared");
    assert_ptr_equal(returned_by(program, "a_shared")->var, shared);
    assert_ptr_equal(returned_by(program, "other")->var, shared);
    assert_ptr_equal(shared->unit, program->units.items[1]);
    assert_true(shared->address_taken);
    assert_int_equal(shared->init->integer, 3);
    assert_int_equal(global_named(program, "table")->type->length, 7);
    assert_null(global_named(program, "missing")->unit);
    assert_ptr_not_equal(returned_by(program, "a_own")->var, returned_by(program, "b_own")->var);
    assert_non_null(lw_direct_callee(returned_by(program, "main"))->body);
    assert_true(program->is_whole);
    for (size_t i = 0; i < program->functions.count; i++)
        assert_int_equal(program->functions.items[i]->id, i + 1);
}

LW_TEST(records_that_are_defined_alike_are_shared)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_program *program = without_errors(load_files(
        arena,
        LW_LIST("types.h",
                "struct node; struct list { struct node *first; int n; };\n"
                "struct node { struct list owner; double x; };",
                "a.c", "struct node *hidden; struct local { int i; } a_local;", "b.c",
                "#include \"types.h\"\nstruct list l; double b(struct node *n) { return n->x; }", "c.c",
                "#include \"types.h\"\nstruct local { float f; } c_local; double c(struct node *n) { return "
                "n->x; }"),
        NULL));
    assert_ptr_equal(returned_by(program, "b")->field, returned_by(program, "c")->field);
    assert_ptr_equal(global_named(program, "hidden")->type->target->record,
                     returned_by(program, "b")->operands.items[0]->type->record);
    assert_false(
        lw_same_type(global_named(program, "a_local")->type, global_named(program, "c_local")->type));
    assert_ptr_equal(program->units.items[1]->headers.items[0], program->units.items[2]->headers.items[0]);
}

LW_TEST(a_header_s_function_is_one_if_it_means_the_same_everywhere)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const char *header =
        "static inline int same(int n) { return n + 1; } static int outer(int n) { return same(n); }\n"
        "static int by_macro(void) { return SIZE; } static int by_type(void) { return sizeof(real); }\n"
        "static int counts(void) { static int calls; return calls++; } inline int c99(void) { return 1; "
        "}";
    const lw_program *program = without_errors(load_files(
        arena,
        LW_LIST("h.h", header, "a.c",
                "#define SIZE 1\ntypedef float real;\n#include \"h.h\"\nint a(void) { return outer(1); }",
                "b.c",
                "#define SIZE 2\ntypedef double real;\n#include \"h.h\"\nint b(void) { return outer(1); }"),
        NULL));
    assert_ptr_equal(lw_direct_callee(returned_by(program, "a")),
                     lw_direct_callee(returned_by(program, "b")));
    assert_int_equal(definitions_of(program, "same"), 1);
    assert_int_equal(definitions_of(program, "c99"), 1);
    assert_int_equal(definitions_of(program, "by_macro"), 2);
    assert_int_equal(definitions_of(program, "by_type"), 2);
    assert_int_equal(definitions_of(program, "counts"), 2);
    assert_true(function_named(program, "same")->body->children.items[0]->origin.exact);
    assert_false(function_named(program, "by_macro")->body->children.items[0]->origin.exact);
}

LW_TEST(several_programs_keep_their_own_definitions)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_program *program = without_errors(load_files(
        arena,
        LW_LIST("a.c",
                "const int n = 1; int step(void) { return 1; } int a(void) { return step(); } int main() {}",
                "b.c",
                "const int n = 2; int step(void) { return 2; } int b(void) { return step(); } int main() {}",
                "c.c", "int step(void); int c(void) { return step(); }"),
        NULL));
    assert_ptr_equal(lw_direct_callee(returned_by(program, "a"))->unit, program->units.items[0]);
    assert_ptr_equal(lw_direct_callee(returned_by(program, "b"))->unit, program->units.items[1]);
    assert_null(lw_direct_callee(returned_by(program, "c"))->body);
    assert_null(global_named(program, "n")->init);
    assert_null(global_named(program, "n")->unit);
    assert_null(program->main);
    assert_false(program->is_whole);
    assert_string_equal(program->notes.items[0].id, LW_NOTE_SEVERAL_MAINS);
}

LW_TEST(a_firm_definition_beats_a_weak_one)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_program *program = without_errors(load_files(
        arena,
        LW_LIST("a.c", "__attribute__((weak)) int hook(void) { return 1; } int main() { return hook(); }",
                "b.c", "int hook(void) { return 2; }"),
        NULL));
    assert_ptr_equal(lw_direct_callee(returned_by(program, "main"))->unit, program->units.items[1]);
}

LW_TEST(an_error_marks_the_functions_that_it_may_touch)
{
    static const struct {
        const char *middle, *id;
        bool marks_later;
    } cases[] = {
        {"void f(int n) { n = nothing; }", LW_ERROR_SYNTAX, false},
        {"void f(int n) { int g(void) { return n; } }", LW_ERROR_NESTED_FUNCTION, false},
        {"void f(int n) { struct { int a[n]; } s; }", LW_ERROR_VLA_IN_STRUCT, false},
        {"void f(real *p) { }", LW_ERROR_SYNTAX, true},
        {"real x; void f(void) { }", LW_ERROR_SYNTAX, true},
        {"#include \"absent.h\"\nvoid f(void) { }", LW_ERROR_MISSING_HEADER, true},
        {"void f(void) {\n#include \"absent.h\"\n}", LW_ERROR_MISSING_HEADER, true},
        {"#include \"broken.h\"\nvoid f(void) { }", LW_ERROR_SYNTAX, true},
        {"void f(int n) { if (n) n++; } n--; }", LW_ERROR_SYNTAX, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(lw_arena) arena = lw_arena_new();
        const char *text =
            lw_format(arena, "void earlier(void) {}\n%s\nvoid later(void) {}\n", cases[i].middle);
        const lw_program *program = load_files(
            arena, LW_LIST("broken.h", "typedef absent real;", "a.c", text, "b.c", "int main(void) {}"),
            NULL);
        assert_string_equal(program->errors.items[0].id, cases[i].id);
        assert_null(function_named(program, "earlier")->error);
        assert_non_null(function_named(program, "f")->error);
        assert_int_equal(function_named(program, "later")->error != NULL, cases[i].marks_later);
        assert_null(function_named(program, "main")->error);
        assert_true(program->units.items[0]->has_errors);
        assert_false(program->is_whole);
    }
}

LW_TEST(a_missing_brace_is_not_a_nested_function)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_program *program =
        load_files(arena, LW_LIST("a.c", "void f(int n) { if (n) {\n}\nvoid g(void) {}\n"), NULL);
    assert_string_equal(program->errors.items[0].id, LW_ERROR_SYNTAX);
    assert_non_null(function_named(program, "f")->error);
}

/* Opening a pipe that nobody writes to never returns. */
LW_TEST(a_parser_that_hangs_is_stopped)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const char *folder = lw_arena_adopt(arena, g_dir_make_tmp("loopwright-test-XXXXXX", NULL), remove_path);
    const char *pipe = lw_arena_adopt(arena, g_build_filename(folder, "pipe.c", NULL), remove_path);
    assert_int_equal(mkfifo(pipe, 0600), 0);
    lw_jobs jobs = {0};
    LW_PUSH(arena, jobs,
            (lw_job){.path = pipe, .real_path = pipe, .directory = folder, .home = folder, .compiler = "cc"});
    lw_run_jobs(arena, &jobs, 0.1, NULL);
    assert_null(jobs.items[0].image);
    assert_string_equal(jobs.items[0].failure.message, "parsing took longer than the limit of 0.1 seconds");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(externals_are_linked_by_name_and_statics_are_not),
        cmocka_unit_test(records_that_are_defined_alike_are_shared),
        cmocka_unit_test(a_header_s_function_is_one_if_it_means_the_same_everywhere),
        cmocka_unit_test(several_programs_keep_their_own_definitions),
        cmocka_unit_test(a_firm_definition_beats_a_weak_one),
        cmocka_unit_test(an_error_marks_the_functions_that_it_may_touch),
        cmocka_unit_test(a_missing_brace_is_not_a_nested_function),
        cmocka_unit_test(a_parser_that_hangs_is_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
