/* The records behind the choosing of a port: alternatives, plans made from other plans, and causes. */
#include "advisors/alternatives.h"
#include "advisors/estimates.h"
#include "advisors/lessons/lessons.h"
#include "advisors/settings.h"
#include "session/session.h"
#include "sources.h"

#include <math.h>

static lw_session *open_file(lw_arena *arena, const char *path)
{
    lw_request request = {.ignores_decisions = true};
    LW_PUSH(arena, request.input.paths, path);
    lw_session *session = lw_open_session(arena, &request, NULL);
    assert_non_null(session);
    return session;
}

static lw_session *open_text(lw_arena *arena, const char *text)
{
    return open_file(arena, load_text(arena, text)->units.items[0]->file->path);
}

static const lw_loop *loop_at(const lw_session *session, uint32_t line)
{
    LW_EACH(loop, *lw_all_loops(session->loops))
        if ((*loop)->stmt->origin.range.line == line)
            return *loop;
    fail_msg("there is no loop at line %u", line);
    abort();
}

/* ---- Alternatives ---- */

static const char nests[] = "#include <math.h>\n"
                            "double a[4000][4000], b[4000000];\n"
                            "int main(int argc, char **argv)\n"
                            "{\n"
                            "    int n = argv[0][0] * argc;\n"
                            "    for (int t = 0; t < 100; t++)\n"
                            "        for (int i = 0; i < 4000; i++)\n"
                            "            for (int j = 0; j < 4000; j++)\n"
                            "                a[i][j] = sin(a[i][j]);\n"
                            "    for (int i = 0; i < 4000; i++)\n"
                            "        for (int j = 0; j < 4000; j++)\n"
                            "            a[i][j] = exp(sin(i) + cos(j));\n"
                            "    for (int i = 0; i < n; i++)\n"
                            "        b[i] = exp(sin(b[i + 1]));\n"
                            "    return a[1][1] > b[1];\n"
                            "}\n";

static const lw_alternative *named(const lw_alternatives *all, const char *name)
{
    LW_EACH(question, all->questions)
        LW_EACH(alternative, question->alternatives)
            if (g_str_equal(alternative->name, name))
                return alternative;
    fail_msg("there is no alternative `%s`", name);
    abort();
}

static void each_alternative_is_priced_as_the_plan_that_choosing_it_gives(G_GNUC_UNUSED void **state)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_session *session = open_text(arena, nests);
    const lw_alternatives *all = lw_alternatives_of(arena, session->advised, loop_at(session, 11), NULL);
    const lw_alternative *outer = named(all, "loop i, line 10"), *inner = named(all, "loop j, line 11");
    assert_ptr_equal(all->nest.items[0], loop_at(session, 10));
    assert_true(outer->seconds < inner->seconds && inner->seconds < named(all, "none")->seconds);
    assert_true(named(all, "openmp-threads")->speedup > 8);
    assert_string_equal(named(all, "cuda")->target, "cuda");
    assert_true(named(all, "cuda")->is_current && !named(all, "openacc")->is_current);

    const lw_plan *chosen = lw_session_plan(session, (lw_plan_options){.accepted = inner->accept});
    const lw_estimate *estimate = lw_estimate_of(chosen, loop_at(session, 10));
    assert_true(fabs(estimate->host_seconds - estimate->gain_seconds - inner->seconds) <
                0.02 * inner->seconds);
    all = lw_alternatives_of(arena, chosen, loop_at(session, 10), NULL);
    assert_true(named(all, "loop j, line 11")->is_current && !named(all, "loop i, line 10")->is_current);

    const lw_alternative *serial =
        named(lw_alternatives_of(arena, chosen, loop_at(session, 13), NULL), "loop i, line 13");
    assert_true(serial->is_refused && serial->action == LW_CHOOSE_NEVER);
    assert_non_null(strstr(serial->note, "i = 0 reads b[1]"));
}

static const lw_plan *replan(lw_arena *arena, const lw_advice *advice, const void *session)
{
    return lw_session_with_edit(arena, session, advice->replaces, advice->replacement, NULL)->advised;
}

static void a_rewrite_is_estimated_at_the_sizes_of_the_original(G_GNUC_UNUSED void **state)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_session *session = open_text(arena, nests);
    const lw_loop *loop = loop_at(session, 13);
    const char *name = "array-expansion, line 13";
    const lw_alternative *blind = named(lw_alternatives_of(arena, session->advised, loop, NULL), name);
    assert_true(blind->seconds == 0 && strstr(blind->note, "no estimate"));

    double seconds[2];
    for (int i = 0; i < 2; i++) {
        lw_settings size =
            lw_with_setting(arena, &(lw_settings){0}, (lw_setting){loop, "size:n", i ? "3e6" : "3e5"});
        const lw_plan *plan = lw_plan_again(arena, session->advised, (lw_plan_options){.settings = size});
        const lw_alternative *rewrite =
            named(lw_alternatives_of(arena, plan, loop, &(lw_replanner){replan, session}), name);
        assert_true(rewrite->action == LW_CHOOSE_BY_REWRITING && rewrite->speedup > 2);
        seconds[i] = rewrite->seconds;
    }
    assert_true(seconds[1] > 3 * seconds[0]);
}

/* ---- Planning again ---- */

static void assert_same_plan(const lw_plan *a, const lw_plan *b)
{
    LW_EACH(loop, *lw_all_loops(a->loops)) {
        assert_string_equal(lw_decision_on(a, *loop)->message, lw_decision_on(b, *loop)->message);
        assert_true(lw_estimate_of(a, *loop)->gain_seconds == lw_estimate_of(b, *loop)->gain_seconds);
    }
}

static int questions;

static const char *count_questions(G_GNUC_UNUSED lw_arena *arena, G_GNUC_UNUSED const lw_plan *plan,
                                   G_GNUC_UNUSED const lw_region *region)
{
    questions++;
    return NULL;
}

static void a_plan_from_an_earlier_one_is_the_same_and_asks_nothing_twice(G_GNUC_UNUSED void **state)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_session *s = open_file(arena, LW_INPUTS "/settings/solver.c");
    lw_plan_options options = {.refusal = count_questions};
    const lw_plan *first = lw_make_plan(arena, s->program, s->whole, s->loops, &options);
    lw_machine slow = lw_default_machine;
    slow.launch_seconds *= 1000;
    for (int step = 0; step < 3; step++) {
        if (step == 0)
            LW_PUSH(arena, options.dropped, loop_at(s, 32));
        else if (step == 1)
            options.settings =
                lw_with_setting(arena, &options.settings, (lw_setting){loop_at(s, 7), "size:n", "5000"});
        else
            options.machine = &slow;
        g_autoptr(lw_arena) brief = lw_arena_new();
        questions = 0;
        const lw_plan *again = lw_plan_again(brief, first, options);
        int asked = questions;
        assert_same_plan(again, lw_make_plan(brief, s->program, s->whole, s->loops, &options));
        assert_true(step == 0 ? asked == 0 : asked < questions - asked);
    }
}

/* ---- Causes ---- */

static bool is_blank(const char *text, size_t length)
{
    return strspn(text, " \t") >= length;
}

static void check_cause(const lw_line_cause *cause, GHashTable *lessons)
{
    assert_non_null(cause);
    assert_true(g_str_has_suffix(cause->why, "."));
    g_hash_table_add(lessons, (void *)g_intern_string(cause->lesson));
}

/* The two sides must spell the two files, and a line may lack a cause only if it is the original's. */
static void check_lines(lw_arena *arena, const lw_port_file *file, GHashTable *lessons)
{
    g_autoptr(GString) ported = g_string_new(NULL);
    uint32_t originals = 0;
    lw_line_pairs pairs = lw_align_lines(arena, file);
    LW_EACH(pair, pairs) {
        const lw_port_line *line = pair->ported;
        assert_non_null(line);
        g_string_append_printf(ported, "%.*s%s", (int)line->length, line->text,
                               line->text[line->length] == '\r' ? "\r\n" : "\n");
        bool is_same = pair->original_text && pair->original_length == line->length &&
                       memcmp(pair->original_text, line->text, line->length) == 0;
        if (file->original && pair->original_line)
            assert_int_equal(pair->original_line, ++originals);
        if (file->original && is_same)
            assert_null(line->cause);
        else if (!is_blank(line->text, line->length))
            check_cause(line->cause, lessons);
    }
    assert_string_equal(ported->str, file->text);
    assert_null(strpbrk(file->text, "\001\002"));
    for (size_t i = 0; file->original && i < file->original->size; i++)
        originals -= file->original->text[i] == '\n';
    assert_int_equal(originals, 0);
}

static const lw_port *checked_port(const lw_session *session, bool all, GHashTable *lessons)
{
    const lw_port *port =
        lw_session_port(session, lw_session_plan(session, (lw_plan_options){.all = all}), NULL);
    LW_EACH(file, port->files)
        if (file->original || file->is_kernel_source)
            check_lines(session->arena, file, lessons);
    return port;
}

static void no_added_line_lacks_a_cause_and_no_cause_a_lesson(G_GNUC_UNUSED void **state)
{
    static const char *const names[] = {
        "/ports/results.c",      "/ports/language.c",     "/ports/placement.c",        "/ports/shapes.c",
        "/residency/accesses.c", "/../cases/histogram.c", "/../cases/scratch-array.c", "/settings/solver.c"};
    g_autoptr(GHashTable) lessons = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(lw_arena) arena = lw_arena_new();
        checked_port(open_file(arena, lw_format(arena, "%s%s", LW_INPUTS, names[i])),
                     i + 1 < G_N_ELEMENTS(names), lessons);
    }
    for (const char *const *id =
             LW_LIST("may-overlap", "size-test", "launch-overhead", "fall-back", "residency", "mapping",
                     "reduction", "atomics", "private-copy", "called-from-region", "on-gpu");
         *id; id++)
        if (!g_hash_table_contains(lessons, *id))
            fail_msg("no line was caused by %s", *id);
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autoptr(GList) ids = g_hash_table_get_keys(lessons);
    for (const GList *id = ids; id; id = id->next)
        if (!lw_find_lesson(arena, id->data, NULL))
            fail_msg("%s has no lesson", (const char *)id->data);
}

static const lw_line_cause *cause_of(const lw_port *port, const char *text)
{
    LW_EACH(file, port->files)
        LW_EACH(line, file->lines)
            if (g_strstr_len(line->text, (gssize)line->length, text))
                return line->cause;
    fail_msg("no line has `%s`", text);
    abort();
}

static void a_cause_names_its_loop_and_its_line(G_GNUC_UNUSED void **state)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autoptr(GHashTable) lessons = g_hash_table_new(g_str_hash, g_str_equal);
    const lw_session *session = open_text(arena, "double a[99], b[99], bins[4];\r\n"
                                                 "\r\n"
                                                 "static double twice(double x) { return 2 * x; }\r\n"
                                                 "int main(void) {\r\n"
                                                 "    for (int i = 0; i < 99; i++) a[i] = twice(i);\r\n"
                                                 "    for (int i = 0; i < 99; i++)\r\n"
                                                 "        bins[(int)b[i]] += twice(a[i]);\r\n"
                                                 "    if (a[3] > 0) return 1;\r\n"
                                                 "    return (int)bins[0];\r\n"
                                                 "}\r\n");
    const lw_port *port = checked_port(session, true, lessons);
    const struct {
        const char *text, *lesson;
        uint32_t loop, line;
    } expected[] = {
        {"bins.add(", "atomics", 6, 7},           {"* x;", "called-from-region", 5, 3},
        {"reads_range(&a[3]", "residency", 5, 8}, {"reads_range(bins", "residency", 6, 9},
        {"if (!lw_main_5", "on-gpu", 5, 5},       {"LW_TRACK_GLOBAL(bins)", "residency", 6, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        const lw_line_cause *cause = cause_of(port, expected[i].text);
        assert_string_equal(cause->lesson, expected[i].lesson);
        assert_ptr_equal(cause->loop, loop_at(session, expected[i].loop));
        assert_int_equal(cause->line, expected[i].line);
    }
    LW_EACH(file, port->files)
        assert_null(strstr(file->text, "twice_2"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_alternative_is_priced_as_the_plan_that_choosing_it_gives),
        cmocka_unit_test(a_rewrite_is_estimated_at_the_sizes_of_the_original),
        cmocka_unit_test(a_plan_from_an_earlier_one_is_the_same_and_asks_nothing_twice),
        cmocka_unit_test(no_added_line_lacks_a_cause_and_no_cause_a_lesson),
        cmocka_unit_test(a_cause_names_its_loop_and_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
