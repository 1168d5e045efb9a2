/* What C's constructs become in the IR. */
#include "ir/tree.h"
#include "sources.h"

static void check(const char *text, const char *const *parts)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    assert_dump_has(load_text(arena, text), parts);
}

LW_TEST(every_load_and_conversion_is_a_node)
{
    check("void f(char c, float x, double *p, int m[2][3]) {\n"
          "  x = +(c) + x * 2; c += 1.5; c <<= 2L; p = 1 + p; x = 2[p]; m[1][2]++; --*p; p -= c; }",
          LW_LIST("{int (*m)[3]}",
                  "(= x (+ (cast<float> (cast<int> (load c))) (* (load x) (cast<float> 2))))",
                  "(+=<double> c 1.5)", "(<<=<int> c 2L)", "(= p (+ (load p) 1))",
                  "(= x (cast<float> (load (index (load p) 2))))",
                  "(post++ (index (decay (index (load m) 1)) 2))", "(pre-- (deref (load p)))",
                  "(-=<double *> p"));
}

LW_TEST(members_go_through_pointers_and_anonymous_records)
{
    check("struct s { int a; struct { float x; }; int v[2]; }; struct s make(void);\n"
          "void f(struct s *p) { p->x = 1.0f; (*p).a = make().a; p->v[1] = 0; *p = (struct s){.a = 3}; }",
          LW_LIST("(= (.x (. (deref (load p)))) 1.0f)", "(= (.a (deref (load p))) (.a (call make)))",
                  "(index (decay (.v (deref (load p)))) 1)", "(load (literal<struct s> (init 0:3)))"));
}

LW_TEST(old_c_is_read)
{
    check("old(a, b, c) float a; char b[]; { return undeclared(a, b) + c; }\n"
          "main() { return old(1.0f, \"x\", 2); }",
          LW_LIST("{float a} {char *b} {int c}", "(call undeclared (cast<double> (load a)) (load b))",
                  "extern int undeclared()", "(call old (cast<double> 1.0f) (decay \"x\") 2)"));
}

LW_TEST(a_for_header_keeps_its_parts_apart)
{
    check("#define FOR(a, b, c) for (a; b; c)\n"
          "void f(int n, char *s) { s = \" for (;;\";\n"
          "  FOR(n++, , ) ;\n FOR(, n++, ) ;\n FOR(, , n++) ;\n FOR(, n, ({ for (n--;;) break; })) ;\n"
          "  for (int i = 0;; i++) ; }",
          LW_LIST("3: for\n      3~ expr (post++ n)", "4: for (post++ n)\n", "5: for step (post++ n)\n",
                  "6: for (load n) step (statements", "6~ for\n", "expr (post-- n)",
                  "7: for step (post++ i)\n"));
}

LW_TEST(jumps_know_their_targets)
{
    check("void f(int n) {\n while (n) {\n switch (n) {\n case 1 ... 3: continue;\n default: break; }\n"
          " if (n) goto out; break; }\n out: ; }",
          LW_LIST("case 1..3 -> 3", "continue -> 2", "default -> 3", "break -> 3", "goto out -> 7",
                  "break -> 2"));
}

LW_TEST(initialisers_are_flattened_by_the_rules_of_c)
{
    check("struct p { int a; struct { float x, y; }; union { int i; double d; } u; char s[4]; unsigned f : "
          "3; };\n"
          "int m[2][3] = {1, 2, 3, {4}}, d[] = {[2] = 1, 7, [0] = 3}, e[2][2] = {[1][0] = 5, 6};\n"
          "struct p p = {1, 2.f, 3.f, 4, \"ab\"}, q = {.y = 1.f, {.d = 2.}, .s = {\"c\"}, 0};\n"
          "char two[][3] = {\"ab\", \"c\"}, text[] = \"a\\0b\\377\"; int one = {3};\n"
          "int range[2][4] = {[0 ... 1] = {1}}, again[1][2] = {[0][1] = 1, [0] = {2}}; struct p bits = {.f = "
          "1};",
          LW_LIST("(init 0:1 4:2 8:3 12:4)", "d[4] = (init 8:1 12:7 0:3)", "(init 8:5 12:6)",
                  "(init 0:1 4:2.f 8:3.f 16:4 24:(load \"ab\"))", "(init 8:1.f 16:2. 24:(load \"c\"))",
                  "(init 0:(load \"ab\") 3:(load \"c\"))", "text[5] = (load \"a\\000b\\377\")", "one = 3}",
                  "opaque<range designator>", "opaque<repeated initialiser>",
                  "opaque<bit-field initialiser>"));
}

LW_TEST(variable_lengths_come_from_the_declaration)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_program *program =
        load_text(arena, "void f(int n, int k, double a[restrict n][k], double (*b)[3][n]) {\n"
                         "  a[1][2] = 0; typedef double row[k + 1]; row u[n], *t = 0; double v[n][2][k];\n"
                         "  __typeof__(*a) copy; n = sizeof *a + sizeof(row) + sizeof a; }");
    assert_dump_has(program, LW_LIST("{double (*restrict a)[k]} {double (*b)[3][n]}", "{double u[n][k + 1]}",
                                     "{double (*t)[k + 1] =", "{double v[n][2][k]}", "{double copy[k]}",
                                     "(+ (+ sizeof(double[k]) sizeof(double[k + 1])) 8)"));
    const lw_function *f = function_named(program, "f");
    const lw_expr *element = f->body->children.items[0]->expr->operands.items[0];
    const lw_expr *row = element->operands.items[0]->operands.items[0];
    assert_non_null(row->type->variable_length);
    assert_ptr_equal(row->type->variable_length, f->parameters.items[2]->type->target->variable_length);
}

static bool count_steps(const lw_expr *expr, void *count)
{
    *(int *)count += expr->kind == LW_EXPR_STEP;
    return true;
}

LW_TEST(no_side_effect_is_lost)
{
    static const char *const statements[] = {
        "double v[n++];",
        "typedef int t[n++];",
        "p = (int (*)[n++])p;",
        "sizeof(int[n++]);",
        "sizeof w[n++];",
        "n++ ?: 1;",
        "0 ?: n++;",
        "_Generic(n, int: n++, default: 1.0);",
        "__builtin_expect(0, n++);",
        "__builtin_expect(n++, 0);",
        "__builtin_choose_expr(1, n++, 0);",
        "__asm__(\"\" : : \"r\"(n++));",
        "int s[4] = {[0 ... 3] = n++};",
        "(int (*)[n++]){0};",
        "__typeof__(w[n++]) x;",
        "__atomic_load_n(&q[n++], 0);",
        "__real__(z + n++);",
    };
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autoptr(GString) text = g_string_new("void parameter(int n, int a[n++]) {}\n");
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
        g_string_append_printf(text,
                               "void f%zu(int n, void *p, int *q, int (*w)[n], _Complex double z) { %s }\n",
                               i, statements[i]);
    const lw_program *program = load_text(arena, text->str);
    assert_int_equal(program->functions.count,
                     G_N_ELEMENTS(statements) + 2); /* __builtin_expect stays once */
    LW_EACH(function, program->functions) {
        int steps = 0;
        lw_walk_stmt((*function)->body, &(lw_visitor){.expr = count_steps, .data = &steps});
        if ((*function)->body && steps == 0)
            fail_msg("%s lost its n++", (*function)->name);
    }
}

LW_TEST(what_is_not_modelled_is_opaque_and_exposes_its_operands)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_program *program =
        load_text(arena, "static void done(int *x) {} int in_asm, plain, first = 1;\n"
                         "extern int second __attribute__((alias(\"first\")));\n"
                         "__attribute__((constructor)) static void boot(void) {} _Noreturn void die(void);\n"
                         "void f(void) { int c __attribute__((cleanup(done))) = plain;\n"
                         "  __asm__(\"\" : \"+r\"(in_asm)); die(); }");
    assert_dump_has(program,
                    LW_LIST("{volatile int first", "{volatile int second}",
                            "(opaque<cleanup attribute> (load plain) c)", "opaque asm {int in_asm}"));
    assert_true(global_named(program, "in_asm")->address_taken);
    assert_false(global_named(program, "plain")->address_taken);
    assert_true(function_named(program, "done")->address_taken);
    assert_true(function_named(program, "boot")->runs_unasked);
    assert_true(function_named(program, "die")->is_noreturn);
    assert_false(function_named(program, "die")->address_taken);
    assert_false(function_named(program, "f")->is_noreturn);
}

LW_TEST(the_c_library_s_macros_are_usable)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const char *text =
        "#include <assert.h>\n#include <ctype.h>\n#include <errno.h>\n#include <stddef.h>\n"
        "#include <stdio.h>\n#include <tgmath.h>\n#include <quadmath.h>\n#include <stdatomic.h>\n"
        "struct s { int a, b; }; atomic_int count;\n"
        "void f(int n, float x) { x = sqrt(x); x = INFINITY; n = isnan(x); n = isdigit(n);\n"
        "  n = tolower(n); n = errno; assert(n); offsetof(struct s, b); printf(__func__);\n"
        "  atomic_fetch_add(&count, 1); }";
    const lw_program *program =
        without_errors(load_files(arena, LW_LIST("input.c", text), LW_LIST("-O2", "-D_FORTIFY_SOURCE=2")));
    assert_dump_has(program,
                    LW_LIST("(call sqrtf", "(= x inf)", "(call __builtin_isnan (load x))",
                            "(call isdigit (load n))", "(call tolower (load n))",
                            "(load (deref (call __errno_location)))", "(call __assert_fail", "expr 4\n",
                            "(call printf (decay \"f\"))", "opaque<__c11_atomic_fetch_add>"));
    LW_EACH(function, program->functions)
        assert_true(!(*function)->body || strcmp((*function)->name, "f") == 0);
}

LW_TEST(flags_that_change_the_meaning_are_heard)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_program *program = without_errors(load_files(
        arena,
        LW_LIST("input.c", "char c = N; double d = 0.1; long omp = _OPENMP;\n"
                           "struct __attribute__((packed)) s { char a; double b; } s;\n"
                           "void f(void) {\n#pragma omp parallel for\nfor (int i = 0; i < 9; i++) ; }"),
        LW_LIST("-D", "N=7", "-funsigned-char", "-fwrapv", "-fipa-pta", "-fsingle-precision-constant",
                "-fopenmp", "-march=no-such-processor", "-Werror", "-o", "out", "-l", "m")));
    assert_dump_has(program, LW_LIST("{unsigned char c = (cast<unsigned char> 7)}", "d = 0.10000000149011612",
                                     "201511", "5: for"));
    assert_int_equal(global_named(program, "s")->type->record->fields.items[1].offset, 1);
    assert_true(program->units.items[0]->overflow_wraps);
    assert_int_equal(program->units.items[0]->flags.count, 8);
    assert_int_equal(program->link_flags.count, 2);
    assert_string_equal(program->link_flags.items[1], "-lm");
}

LW_TEST(long_runs_are_not_nesting)
{
    g_autoptr(GString) text = g_string_new("int f(int n) {\nif (n == 0) n = 1;\n");
    for (int i = 1; i < 1500; i++)
        g_string_append_printf(text, "else if (n == %d) n = 0;\n", i);
    g_string_append(text, "else n = 9;\nswitch (n) {\n");
    for (int i = 0; i < 1500; i++)
        g_string_append_printf(text, "case %d:\n", i);
    g_string_append(text, "default: while (n) n--; }\nreturn n; }\n");
    check(text->str,
          LW_LIST("if (== (load n) 0)", "2: expr (= n 1)", "goto end_of_chain", "if (== (load n) 1499)",
                  "1502: expr (= n 9)", "label end_of_chain", "case 0..0 -> 1503", "case 1499..1499 -> 1503",
                  "default -> 1503", "3004: while"));
}

LW_TEST(expressions_print_as_they_are_written)
{
    static const char *const expressions[] = {
        "a - (b - 1)", "(a + b) * a",         "- -a",          "(*p)++",     "*p++",           "s->x + p[a]",
        "a = b += 1",  "(a ? b : 1) ? a : b", "(char)(a + 1)", "(&s->x)[0]", "!(a && b) || a", "0x10 + 1e3f",
    };
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autoptr(GString) text =
        g_string_new("struct s { int x; }; void f(int a, long b, int *p, struct s *s) {");
    for (size_t i = 0; i < G_N_ELEMENTS(expressions); i++)
        g_string_append_printf(text, "%s;\n", expressions[i]);
    g_string_append(text, "}");
    const lw_stmts *statements = &function_named(load_text(arena, text->str), "f")->body->children;
    for (size_t i = 0; i < G_N_ELEMENTS(expressions); i++) {
        assert_string_equal(lw_expr_text(arena, statements->items[i]->expr), expressions[i]);
        assert_false(i > 0 && lw_same_expr(statements->items[i]->expr, statements->items[i - 1]->expr));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_load_and_conversion_is_a_node),
        cmocka_unit_test(members_go_through_pointers_and_anonymous_records),
        cmocka_unit_test(old_c_is_read),
        cmocka_unit_test(a_for_header_keeps_its_parts_apart),
        cmocka_unit_test(jumps_know_their_targets),
        cmocka_unit_test(initialisers_are_flattened_by_the_rules_of_c),
        cmocka_unit_test(variable_lengths_come_from_the_declaration),
        cmocka_unit_test(no_side_effect_is_lost),
        cmocka_unit_test(what_is_not_modelled_is_opaque_and_exposes_its_operands),
        cmocka_unit_test(the_c_library_s_macros_are_usable),
        cmocka_unit_test(flags_that_change_the_meaning_are_heard),
        cmocka_unit_test(long_runs_are_not_nesting),
        cmocka_unit_test(expressions_print_as_they_are_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
