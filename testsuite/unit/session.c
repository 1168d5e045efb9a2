/* What only a session that stays open can show: the cache, progress, and decisions while others make theirs.
 */
#include "base/paths.h"
#include "profiles/preferences.h"
#include "session/changes.h"
#include "session/choices.h"
#include "unit.h"

#include <glib/gstdio.h>
#include <string.h>

static const char main_text[] = "#include \"size.h\"\n"
                                "void mix(double *restrict a, int mask);\n"
                                "double a[N], b[N];\n"
                                "int main(int argc, char **argv) {\n"
                                "    for (int i = 0; i < N; i++) a[i] = i;\n"
                                "    for (int i = 0; i < N; i++) b[i] = 2 * a[i];\n"
                                "    mix(a, argc);\n"
                                "    return a[1] + b[1] > 0;\n"
                                "}\n";
static const char mix_text[] =
    "void mix(double *restrict a, int mask) {\n"
    "    for (int i = 0; i < 64; i++) a[(i ^ 5) & mask] = a[(i ^ 5) & mask] / 2 + i;\n"
    "}\n";

typedef struct {
    lw_arena *arena;
    const char *folder;
    lw_request request;
    size_t parsed, loops;
    bool ran_make;
    const char *cancels_at;
} project;

static const char *path_in(const project *p, const char *name)
{
    return lw_format(p->arena, "%s/%s", p->folder, name);
}

static void put(const project *p, const char *name, const char *text)
{
    g_mkdir_with_parents(lw_folder_of(p->arena, path_in(p, name)), 0700);
    assert_true(g_file_set_contents_full(path_in(p, name), text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static bool watch(const char *activity, size_t done, size_t total, void *data)
{
    project *p = data;
    assert_true(done <= total);
    p->parsed = strstr(activity, "Reading") ? total : p->parsed;
    p->loops = strstr(activity, "each loop") ? total : p->loops;
    p->ran_make |= strstr(activity, "make") != NULL;
    return !p->cancels_at || !strstr(activity, p->cancels_at) || !done;
}

static void remove_folder(void *folder)
{
    lw_remove_tree(folder);
    g_free(folder);
}

static project *new_project(lw_arena *arena)
{
    project *p = LW_NEW(arena, project);
    p->arena = arena;
    p->folder = lw_arena_adopt(arena, g_dir_make_tmp("loopwright-test-XXXXXX", NULL), remove_folder);
    put(p, "main.c", main_text);
    put(p, "mix.c", mix_text);
    put(p, "include/size.h", "#define N 64\n");
    p->request =
        (lw_request){.store = path_in(p, "store"), .cache = lw_new_cache(arena), .watcher = {watch, p}};
    LW_PUSH(arena, p->request.input.paths, path_in(p, "main.c"));
    LW_PUSH(arena, p->request.input.paths, path_in(p, "mix.c"));
    LW_PUSH(arena, p->request.input.flags, lw_format(arena, "-I%s", path_in(p, "include")));
    return p;
}

static const lw_session *open_project(project *p)
{
    p->parsed = 0;
    p->ran_make = false;
    const lw_session *session = lw_open_session(p->arena, &p->request, NULL);
    assert_non_null(session);
    return session;
}

static const lw_session *open_elsewhere(project *p)
{
    lw_request request = p->request;
    request.cache = NULL;
    return lw_open_session(p->arena, &request, NULL);
}

static const lw_loop *loop_at(const lw_session *session, size_t index)
{
    return lw_all_loops(session->loops)->items[index];
}

static lw_choice choice_at(const lw_session *session, size_t index)
{
    return lw_choice_on(session->choices, loop_at(session, index));
}

static void choose(const lw_session *session, size_t index, lw_choice choice)
{
    assert_true(lw_choose(session->choices, loop_at(session, index), choice, NULL));
}

static int64_t length_of_a(const lw_session *session)
{
    return session->program->globals.items[0]->type->length;
}

LW_TEST(only_what_changed_is_parsed_again)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    project *p = new_project(arena);
    open_project(p);
    assert_int_equal(p->parsed, 2);
    assert_int_equal(p->loops, 3);
    assert_int_equal(length_of_a(open_project(p)), 64);
    assert_int_equal(p->parsed, 0);

    put(p, "mix.c", lw_format(arena, "\n%s", mix_text));
    assert_int_equal(loop_at(open_project(p), 2)->stmt->origin.range.line, 3);
    assert_int_equal(p->parsed, 1);
    put(p, "include/size.h", "#define N 65\n");
    assert_int_equal(length_of_a(open_project(p)), 65);
    assert_int_equal(p->parsed, 1);
    LW_PUSH(arena, p->request.input.flags, "-DOTHER");
    open_project(p);
    assert_int_equal(p->parsed, 2);
}

LW_TEST(a_header_that_appears_is_noticed)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    project *p = new_project(arena);
    g_remove(path_in(p, "include/size.h"));
    assert_true(open_project(p)->program->errors.count > 0);
    put(p, "include/size.h", "#define N 70\n");
    assert_int_equal(length_of_a(open_project(p)), 70);
    put(p, "size.h", "#define N 80\n");
    assert_int_equal(length_of_a(open_project(p)), 80);
}

LW_TEST(make_is_asked_again_only_when_the_build_may_have_changed)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    project *p = new_project(arena);
    if (!lw_arena_adopt(arena, g_find_program_in_path("bear"), g_free)) {
        g_clear_pointer(&arena, lw_arena_free);
        skip();
    }
    p->request.input = (lw_input){0};
    LW_PUSH(arena, p->request.input.paths, p->folder);
    put(p, "Makefile", "all:\n\tcc -Iinclude -c main.c\n");
    open_project(p);
    assert_true(p->ran_make);
    put(p, "main.c", lw_format(arena, "\n%s", main_text));
    assert_int_equal(open_project(p)->program->units.count, 1);
    assert_false(p->ran_make);
    put(p, "Makefile", "all:\n\tcc -Iinclude -c main.c mix.c\n");
    assert_int_equal(open_project(p)->program->units.count, 2);
}

LW_TEST(an_analysis_can_be_cancelled)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    project *p = new_project(arena);
    const char *const moments[] = {"Reading", "each loop", "what pays"};
    for (int i = 0; i < 40; i++) {
        put(p, lw_format(arena, "more%d.c", i), "typedef int number;\n");
        LW_PUSH(arena, p->request.input.paths, path_in(p, lw_format(arena, "more%d.c", i)));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(moments); i++) {
        g_autoptr(GError) error = NULL;
        p->cancels_at = moments[i];
        assert_null(lw_open_session(arena, &p->request, &error));
        assert_non_null(strstr(error->message, "cancelled"));
        p->request.input.paths.count = 2;
    }
}

LW_TEST(an_edit_is_tried_without_a_trace)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    project *p = new_project(arena);
    const lw_session *session = open_project(p);
    const lw_session *tried =
        lw_session_with_edit(arena, session, loop_at(session, 0)->stmt->origin.range,
                             "for (int i = 1; i < N; i++) a[i] = a[i - 1] * a[i];", NULL);
    assert_int_equal(loop_at(tried, 0)->verdict, LW_SERIAL);
    const lw_file *header = session->program->units.items[0]->headers.items[0];
    lw_range whole = {.file = header, .end = header->size};
    assert_int_equal(length_of_a(lw_session_with_edit(arena, session, whole, "#define N 99\n", NULL)), 99);
    assert_int_equal(loop_at(open_project(p), 0)->verdict, LW_PARALLEL);
    assert_int_equal(p->parsed, 0);
}

LW_TEST(an_assumption_comes_and_goes_in_a_live_session)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_session *session = open_project(new_project(arena));
    lw_choices *choices = session->choices;
    const lw_loop *loop = loop_at(session, 2);
    assert_false(lw_choose(choices, loop, LW_ACCEPTED, NULL));
    assert_true(lw_choose_assumption(choices, loop, true, NULL));
    choose(session, 2, LW_ACCEPTED);
    assert_non_null(lw_decision_on(lw_chosen_plan(choices), loop)->region);

    assert_true(lw_choose_assumption(choices, loop, false, NULL));
    assert_false(lw_is_independent(loop));
    assert_null(lw_decision_on(lw_chosen_plan(choices), loop)->region);
    assert_int_equal(lw_choices_warnings(choices)->count, 1);

    assert_ptr_equal(lw_undo_choice(choices), loop);
    assert_non_null(lw_decision_on(lw_chosen_plan(choices), loop)->region);
    assert_int_equal(lw_choices_warnings(choices)->count, 0);
}

LW_TEST(several_choices_are_one_step)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_session *session = open_project(new_project(arena));
    lw_loops second = {0};
    LW_PUSH(arena, second, loop_at(session, 1));
    choose(session, 0, LW_ACCEPTED);
    assert_true(
        lw_choose_in_nest(session->choices, lw_all_loops(session->loops), &second, &(lw_loops){0}, NULL));
    assert_int_equal(choice_at(session, 0), LW_AS_ADVISED);
    assert_int_equal(choice_at(session, 1), LW_ACCEPTED);
    lw_undo_choice(session->choices);
    assert_int_equal(choice_at(session, 0), LW_ACCEPTED);
    assert_int_equal(choice_at(session, 1), LW_AS_ADVISED);
}

LW_TEST(two_sessions_keep_each_others_decisions)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    project *p = new_project(arena);
    const lw_session *one = open_project(p), *other = open_elsewhere(p);
    choose(one, 0, LW_ACCEPTED);
    choose(other, 1, LW_REJECTED);
    assert_int_equal(choice_at(other, 0), LW_ACCEPTED);

    /* It undoes its own step, and not the newer one that it has never shown. */
    lw_undo_choice(one->choices);
    assert_int_equal(choice_at(one, 0), LW_AS_ADVISED);
    assert_int_equal(choice_at(one, 1), LW_REJECTED);

    choose(other, 2, LW_REJECTED);
    lw_redo_choice(one->choices);
    lw_refresh_choices(other->choices);
    assert_int_equal(choice_at(other, 0), LW_ACCEPTED);
    assert_int_equal(lw_list_decisions(other->choices)->count, 3);
}

LW_TEST(decisions_wait_for_a_store_that_will_take_them)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    project *p = new_project(arena);
    put(p, "store", "a file where the folder should be");
    const lw_session *session = open_project(p);
    choose(session, 0, LW_REJECTED);
    choose(session, 1, LW_REJECTED);
    lw_undo_choice(session->choices);
    assert_non_null(strstr(lw_unsaved_reason(session->choices), "cannot make the store"));

    session = open_project(p);
    assert_int_equal(choice_at(session, 0), LW_REJECTED);
    assert_int_equal(choice_at(session, 1), LW_AS_ADVISED);
    g_remove(path_in(p, "store"));
    lw_redo_choice(session->choices);
    assert_null(lw_unsaved_reason(session->choices));
    assert_int_equal(lw_list_decisions(open_elsewhere(p)->choices)->count, 2);
}

LW_TEST(a_port_is_not_applied_once_any_of_its_sources_has_changed)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autoptr(GError) error = NULL;
    project *p = new_project(arena);
    const lw_session *session = open_project(p);
    choose(session, 0, LW_ACCEPTED);
    const lw_port *port = lw_session_port(session, lw_chosen_plan(session->choices), NULL);
    const lw_changes *changes = lw_changes_for_port(session, port, NULL);
    put(p, "include/size.h", "#define N 65\n");
    assert_false(lw_make_changes(changes, p->request.store, &error));
    assert_non_null(strstr(error->message, "size.h has changed"));
    assert_false(g_file_test(path_in(p, "gpu-port"), G_FILE_TEST_EXISTS));
}

/* GLib reads the variable once, so one test has all the homes. */
LW_TEST(preferences_last_where_they_can)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    project *p = new_project(arena);
    g_setenv("XDG_STATE_HOME", path_in(p, "state"), true);
    put(p, "state", "a file where the folder should be");
    lw_preferences *preferences = lw_load_preferences(arena);
    lw_set_preference(preferences, "tier", "expert");
    assert_string_equal(lw_preference(preferences, "tier"), "expert");
    assert_non_null(lw_preferences_trouble(preferences));

    g_remove(path_in(p, "state"));
    lw_preferences *one = lw_load_preferences(arena), *other = lw_load_preferences(arena);
    assert_false(g_file_test(path_in(p, "state"), G_FILE_TEST_EXISTS));
    lw_set_preference(one, "tier", "novice");
    lw_note_met(one, "step", "first");
    lw_note_met(other, "lesson", "scan");
    lw_forget_met(other, "step");
    preferences = lw_load_preferences(arena);
    assert_string_equal(lw_preference(preferences, "tier"), "novice");
    assert_true(lw_has_met(preferences, "lesson", "scan"));
    assert_false(lw_has_met(preferences, "step", "first"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_changed_is_parsed_again),
        cmocka_unit_test(a_header_that_appears_is_noticed),
        cmocka_unit_test(make_is_asked_again_only_when_the_build_may_have_changed),
        cmocka_unit_test(an_analysis_can_be_cancelled),
        cmocka_unit_test(an_edit_is_tried_without_a_trace),
        cmocka_unit_test(an_assumption_comes_and_goes_in_a_live_session),
        cmocka_unit_test(several_choices_are_one_step),
        cmocka_unit_test(two_sessions_keep_each_others_decisions),
        cmocka_unit_test(decisions_wait_for_a_store_that_will_take_them),
        cmocka_unit_test(a_port_is_not_applied_once_any_of_its_sources_has_changed),
        cmocka_unit_test(preferences_last_where_they_can),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
