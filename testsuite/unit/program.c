/* The whole-program facts, against programs that state what must be found: see inputs/program/claims.h. */
#include "analyses/program/program.h"
#include "front/front.h"
#include "ir/print.h"
#include "ir/tree.h"
#include "unit.h"

#include <glib/gstdio.h>
#include <string.h>

typedef struct {
    lw_arena *arena;
    const lw_program *program;
    lw_program_facts *facts;
    int claims, failures;
    const lw_function *function;
} checker;

static void judge(checker *c, bool holds, const char *claim, lw_range at)
{
    c->claims++;
    c->failures += !holds;
    if (!holds)
        print_error("%s:%u:%u: %s does not hold\n", at.file->path, at.line, at.column, claim);
}

static bool any_escapes(const lw_objects *objects)
{
    LW_EACH(object, *objects)
        if ((*object)->escapes)
            return true;
    return false;
}

/* A copy with no ids, but for its calls, as other analyses make them. */
static const lw_expr *remade(lw_arena *arena, const lw_expr *expr)
{
    if (expr->kind == LW_EXPR_CALL)
        return expr;
    lw_expr *copy = LW_NEW(arena, lw_expr);
    *copy = *expr;
    copy->id = 0;
    copy->operands = (lw_exprs){0};
    LW_EACH(operand, expr->operands)
        LW_PUSH(arena, copy->operands, remade(arena, *operand));
    return copy;
}

static bool overlap(checker *c, const lw_expr *a, const lw_expr *b)
{
    const lw_objects *first = lw_points_to(c->facts, a);
    assert_ptr_equal(first, lw_points_to(c->facts, remade(c->arena, a)));
    /* An empty answer is given as the hypothetical object, which overlaps nearly anything. */
    assert_true(!first->items[0]->is_hypothetical || !lw_is_reachable(c->facts, c->function));
    return lw_objects_may_overlap(first, lw_points_to(c->facts, b));
}

static bool check_call(const lw_expr *expr, void *data)
{
    checker *c = data;
    const lw_function *callee = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    if (!callee || !callee->body || !g_str_has_suffix(callee->origin.range.file->path, "claims.h"))
        return true;
    const char *name = callee->name;
    const lw_expr *a = expr->operands.items[1], *b = expr->operands.items[expr->operands.count - 1];
    int64_t found = 0, wanted = 0;
    bool holds = false;
    if (g_str_has_suffix(name, "_alias"))
        holds = overlap(c, a, b) == (strcmp(name, "may_alias") == 0);
    else if (g_str_has_prefix(name, "points_"))
        holds = lw_may_point_before(c->facts, a) == (strcmp(name, "points_before") == 0);
    else if (strcmp(name, "constant") == 0)
        holds = lw_constant_value(c->facts, a, &found) && lw_constant_value(c->facts, b, &wanted) &&
                found == wanted;
    else if (strcmp(name, "varying") == 0)
        holds = !lw_constant_value(c->facts, a, &found);
    else
        holds = any_escapes(lw_points_to(c->facts, a)) == (strcmp(name, "escapes") == 0);
    judge(c, holds, lw_expr_text(c->arena, expr), expr->origin.range);
    return true;
}

static const lw_var *find_var(const checker *c, const lw_function *function, const char *name)
{
    LW_EACH(stmt, function->body->children) {
        LW_EACH(var, (*stmt)->vars)
            if (strcmp((*var)->name, name) == 0)
                return *var;
    }
    LW_EACH(var, c->program->globals)
        if (strcmp((*var)->name, name) == 0)
            return *var;
    fail_msg("no variable is named %s", name);
    return NULL;
}

static bool has_effect(const lw_effects *effects, const char *name)
{
    static const char *const names[LW_EFFECT_COUNT] = {
        [LW_EFFECT_IO] = "io",     [LW_EFFECT_HIDDEN_STATE] = "state", [LW_EFFECT_TIMER] = "timer",
        [LW_EFFECT_EXIT] = "exit", [LW_EFFECT_UNKNOWN] = "unknown",
    };
    for (int effect = 0; effect < LW_EFFECT_COUNT; effect++)
        if (g_strcmp0(names[effect], name) == 0)
            return effects->causes[effect].what != NULL;
    fail_msg("no effect is named %s", name);
    return false;
}

static bool label_holds(checker *c, const lw_stmt *stmt, const char *verb, const char *name)
{
    const lw_effects *effects = lw_effects_of_stmt(c->facts, stmt);
    if (strcmp(verb, "has") == 0 || strcmp(verb, "lacks") == 0)
        return has_effect(effects, name) == (strcmp(verb, "has") == 0);
    if (strcmp(name, "errno") == 0)
        return lw_errno_is_live_after(c->facts, stmt) == (strcmp(verb, "live") == 0);
    const lw_var *var = find_var(c, stmt->function, name);
    if (strcmp(verb, "live") == 0 || strcmp(verb, "dead") == 0)
        return lw_is_live_after(c->facts, stmt, var) == (strcmp(verb, "live") == 0);
    const lw_objects *set = strcmp(verb, "reads") == 0 ? effects->reads : effects->writes;
    return lw_objects_may_include(set, lw_object_of_var(c->facts, var)) == (strcmp(verb, "spares") != 0);
}

static bool check_label(const lw_stmt *stmt, void *data)
{
    g_auto(GStrv) words = g_strsplit(stmt->kind == LW_STMT_LABEL ? stmt->text : "", "_", -1);
    if (g_strv_length(words) == 3)
        judge(data, label_holds(data, stmt->body, words[0], words[1]), stmt->text, stmt->origin.range);
    return true;
}

static checker load(lw_arena *arena, const char *path)
{
    lw_input input = {0};
    LW_PUSH(arena, input.paths, path);
    const lw_program *program = lw_front_load(arena, &input, NULL);
    assert_non_null(program);
    assert_int_equal(program->errors.count, 0);
    return (checker){.arena = arena, .program = program, .facts = lw_analyze_program(arena, program)};
}

static void check_claims(checker *c)
{
    LW_EACH(function, c->program->functions) {
        c->function = *function;
        lw_walk_stmt((*function)->body, &(lw_visitor){check_label, check_call, c});
    }
    assert_true(c->claims > 0);
    assert_int_equal(c->failures, 0);
}

static void claims_hold(void **state)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    checker c = load(arena, lw_format(arena, "%s/program/%s", LW_INPUTS, (const char *)*state));
    check_claims(&c);
}

/* More arrays meet in one pointer than a set may hold, through a longer chain of calls than a stack would. */
LW_TEST(answers_stay_true_when_sets_overflow)
{
    enum { ARRAYS = 2500, CHAIN = 5000 };
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autoptr(GString) text = g_string_new("#include \"" LW_INPUTS "/program/claims.h\"\n");
    g_string_append(text, "double *any, apart[1]; int count;\nvoid f0(double *p) { any = p; count++; }\n");
    for (int i = 1; i <= CHAIN; i++)
        g_string_append_printf(text, "void f%d(double *p) { f%d(p); }\n", i, i - 1);
    g_string_append(text, "int main(void) {\n");
    for (int i = 0; i < ARRAYS; i++)
        g_string_append_printf(text, "double a%d[1]; f0(a%d);\n", i, i);
    g_string_append_printf(text, "may_alias(any, a0); may_alias(any, a%d); no_alias(any, apart);\n",
                           ARRAYS - 1);
    g_string_append_printf(text, "writes_count_1: spares_apart_1: f%d(a0);\n}\n", CHAIN);

    g_autofree char *path = NULL;
    g_close(g_file_open_tmp("overflow-XXXXXX.c", &path, NULL), NULL);
    assert_true(g_file_set_contents(path, text->str, -1, NULL));
    checker c = load(arena, path);
    g_unlink(path);
    check_claims(&c);
}

#define CLAIMS(file)                                                                                         \
    {                                                                                                        \
        file, claims_hold, NULL, NULL, file                                                                  \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLAIMS("allocation.c"), CLAIMS("calls.c"),
        CLAIMS("constants.c"),  CLAIMS("disguises.c"),
        CLAIMS("failures.c"),   CLAIMS("fields.c"),
        CLAIMS("jumps.c"),      CLAIMS("liveness.c"),
        CLAIMS("unseen.c"),     cmocka_unit_test(answers_stay_true_when_sets_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
