#include "ui/course/marking.h"

#include "ir/tree.h"
#include "profiles/workshop.h"
#include "session/session.h"
#include "ui/text.h"
#include "ui/views/phrases.h"
#include "ui/views/plain.h"
#include "ui/views/rationale.h"

#include <math.h>
#include <string.h>

static const double TOLERANCE = 1e-9;

static const lw_session *analyse(lw_arena *arena, const char *path, GError **error)
{
    lw_request *request = LW_NEW(arena, lw_request);
    request->ignores_decisions = true;
    LW_PUSH(arena, request->input.paths, path);
    return lw_open_session(arena, request, error);
}

/* Writes a file into the workshop, and returns its path; null on failure. */
static const char *unpack(const lw_workshop *workshop, const char *name, const char *text, GError **error)
{
    return lw_workshop_write(workshop, name, text, strlen(text), error) ? lw_workshop_path(workshop, name)
                                                                        : NULL;
}

static uint32_t line_of(const lw_loop *loop)
{
    return loop->stmt->origin.range.line;
}

static void say_verdict(lw_page *page, const char *opening, const lw_loop *loop)
{
    lw_page_say(page, LW_STYLE_PLAIN, "%s The loop on line %u is ", opening, line_of(loop));
    lw_page_span(page, lw_verdict_style(loop->verdict), "%s", lw_verdict_name(loop->verdict));
    lw_page_span(page, LW_STYLE_PLAIN, ".");
}

/* ---- Predictions ---- */

lw_strings lw_verdict_words(lw_arena *arena)
{
    lw_strings words = {0};
    for (lw_verdict verdict = LW_PARALLEL; verdict <= LW_UNKNOWN; verdict++)
        LW_PUSH(arena, words, lw_verdict_name(verdict));
    return words;
}

/* A verdict may be cut short, since no two begin alike. */
static lw_mark mark_verdict(lw_page *page, const lw_session *session, const char *answer, int width)
{
    const lw_loop *loop = lw_all_loops(session->loops)->items[0];
    lw_verdict guess = LW_PARALLEL;
    while (!g_str_has_prefix(lw_verdict_name(guess), answer))
        if (guess++ == LW_UNKNOWN)
            return LW_MARK_NO_ANSWER;
    if (guess == loop->verdict) {
        say_verdict(page, "Right.", loop);
    } else {
        lw_page_say(page, LW_STYLE_CAUTION, "Not %s. That would mean:", lw_verdict_name(guess));
        lw_page_say(page, LW_STYLE_PLAIN, "  %s", lw_verdict_meaning(guess));
        lw_page_say(page, LW_STYLE_CAUTION, "This is what the analyser finds instead:");
    }
    lw_describe_why(page, session->advised, loop, LW_NOVICE, width);
    return guess == loop->verdict ? LW_MARK_RIGHT : LW_MARK_WRONG;
}

static lw_mark mark_line(lw_page *page, const lw_session *session, lw_task task, const char *answer,
                         int width)
{
    guint64 line = 0;
    if (!g_ascii_string_to_unsigned(answer, 10, 0, UINT32_MAX, &line, NULL))
        return LW_MARK_NO_ANSWER;
    lw_strings lines = {0};
    LW_EACH(each, *lw_all_loops(session->loops)) {
        const lw_loop *loop = *each;
        LW_PUSH(page->arena, lines, lw_format(page->arena, "%u", line_of(loop)));
        if (line_of(loop) != line)
            continue;
        const lw_decision *decision = lw_decision_on(session->advised, loop);
        bool is_right = task == LW_TASK_PORTED ? decision->region != NULL : lw_is_independent(loop);
        say_verdict(page, is_right ? "Right." : "Not that one.", loop);
        if (task == LW_TASK_INDEPENDENT || !lw_is_independent(loop))
            lw_describe_why(page, session->advised, loop, LW_NOVICE, width);
        if (task == LW_TASK_PORTED)
            lw_say_decision_plainly(page, session->advised, loop);
        return is_right ? LW_MARK_RIGHT : LW_MARK_WRONG;
    }
    lw_page_say(page, LW_STYLE_CAUTION, "No loop starts on line %s. The loops are on lines %s.", answer,
                lw_join(page->arena, &lines, ", "));
    return LW_MARK_WRONG;
}

lw_mark lw_mark_prediction(lw_page *page, const lw_step *step, const char *answer, int width, GError **error)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_workshop *workshop = lw_open_workshop(arena, error);
    const char *path = workshop ? unpack(workshop, "step.c", step->program, error) : NULL;
    const lw_session *session = path ? analyse(arena, path, error) : NULL;
    if (!session)
        return LW_MARK_FAILED;
    if (session->program->errors.count) {
        lw_fail(error, "the step's own program could not be read: %s",
                session->program->errors.items[0].message);
        return LW_MARK_FAILED;
    }
    return step->task == LW_TASK_VERDICT ? mark_verdict(page, session, answer, width)
                                         : mark_line(page, session, step->task, answer, width);
}

/* ---- Edits: the results ---- */

/* What the program prints under the driver; null on failure. A subscript that is out of range ends it. */
static const char *results_of(const lw_workshop *workshop, const char *path, bool *has_built, GError **error)
{
    lw_strings build = {0}, run = {0};
    lw_add_words(workshop->arena, &build, "cc", "-w", "-fsanitize=bounds",
                 "-fsanitize-undefined-trap-on-error", path, "driver.c", "-lm", "-o", "program", NULL);
    lw_add_words(workshop->arena, &run, lw_workshop_path(workshop, "program"), NULL);
    *has_built = lw_run_quietly(workshop, workshop->folder, &build, error) != NULL;
    return *has_built ? lw_run_quietly(workshop, workshop->folder, &run, error) : NULL;
}

/* A line of results ends in a number. */
static bool is_same_result(const char *expected, const char *found)
{
    const char *space = strrchr(expected, ' ');
    size_t label = space ? (size_t)(space - expected) + 1 : 0;
    if (strncmp(expected, found, label) != 0)
        return false;
    char *rest = NULL;
    double a = g_ascii_strtod(expected + label, NULL), b = g_ascii_strtod(found + label, &rest);
    return g_str_equal(expected, found) ||
           (!*rest && rest > found + label && fabs(a - b) <= TOLERANCE * MAX(1, fabs(a)));
}

static bool has_same_results(lw_page *page, const char *expected, const char *found)
{
    g_auto(GStrv) before = g_strsplit_set(expected, "\n", -1);
    g_auto(GStrv) after = g_strsplit_set(found, "\n", -1);
    size_t i = 0;
    while (before[i] && after[i] && is_same_result(before[i], after[i]))
        i++;
    if (!before[i] && !after[i])
        return true;
    lw_page_say(page, LW_STYLE_CAUTION,
                "Not yet: the results have changed. Both versions were run, and first differ here:");
    lw_page_say(page, LW_STYLE_CODE, "  original: %s", before[i] && *before[i] ? before[i] : "(nothing)");
    lw_page_say(page, LW_STYLE_CODE, "  yours:    %s", after[i] && *after[i] ? after[i] : "(nothing)");
    return false;
}

static lw_mark mark_results(lw_page *page, const lw_step *step, const char *path, GError **error)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_workshop *workshop = lw_open_workshop(arena, error);
    bool has_built = false;
    if (!workshop || !unpack(workshop, "driver.c", lw_course_driver(), error) ||
        !unpack(workshop, "step.c", step->program, error))
        return LW_MARK_FAILED;
    const char *expected = results_of(workshop, "step.c", &has_built, error);
    if (!expected)
        return LW_MARK_FAILED;
    g_autoptr(GError) trouble = NULL;
    const char *found = results_of(workshop, path, &has_built, &trouble);
    if (found)
        return has_same_results(page, expected, found) ? LW_MARK_RIGHT : LW_MARK_WRONG;
    if (has_built) {
        lw_page_say(page, LW_STYLE_CAUTION,
                    "Not yet: your version did not run to its end. Look for a subscript that goes "
                    "outside its array, also when n is 0 or N, and for a loop that never ends.");
    } else {
        lw_page_say(page, LW_STYLE_CAUTION,
                    "Not yet: your version does not build. It must still define x, y and compute, "
                    "and no main.");
        lw_page_say(page, LW_STYLE_FAINT, "%s", trouble->message);
    }
    return LW_MARK_WRONG;
}

/* ---- Edits: the verdicts ---- */

static bool note_arithmetic(const lw_expr *expr, void *has_arithmetic)
{
    bool operates =
        expr->kind == LW_EXPR_BINARY || expr->kind == LW_EXPR_CALL || expr->kind == LW_EXPR_ASSIGN;
    *(bool *)has_arithmetic |= operates && expr->type->kind == LW_TYPE_FLOAT;
    return true;
}

/* A loop that only prints has to keep its order, and holds up no work. */
static bool only_prints(lw_program_facts *whole, const lw_loop *loop)
{
    bool has_arithmetic = false;
    lw_walk_stmt(loop->stmt, &(lw_visitor){.expr = note_arithmetic, .data = &has_arithmetic});
    return !has_arithmetic && lw_effects_of_stmt(whole, loop->stmt)->causes[LW_EFFECT_IO].what &&
           !lw_effects_of_stmt(whole, loop->stmt)->writes->count;
}

static bool writes_an_array(const lw_loop *loop)
{
    LW_EACH(access, loop->accesses)
        if (access->is_write)
            return true;
    return false;
}

/* A loop of one iteration is independent, and frees nothing. */
static bool shares_out(lw_program_facts *whole, const lw_loop *loop)
{
    int64_t trips = 0;
    return lw_is_independent(loop) && !(lw_constant_value(whole, loop->trips, &trips) && trips < 2);
}

static bool is_within_shared(lw_program_facts *whole, const lw_loop *loop)
{
    return loop->parent && (shares_out(whole, loop->parent) || is_within_shared(whole, loop->parent));
}

static lw_mark mark_loops(lw_page *page, const lw_session *session, int width)
{
    const lw_loop *freed = NULL;
    LW_EACH(each, *lw_all_loops(session->loops)) {
        const lw_loop *loop = *each;
        if (is_within_shared(session->whole, loop) || only_prints(session->whole, loop))
            continue;
        if (!lw_is_independent(loop)) {
            say_verdict(page, "Not yet, though the results are the same.", loop);
            lw_describe_why(page, session->advised, loop, LW_NOVICE, width);
            return LW_MARK_WRONG;
        }
        freed = shares_out(session->whole, loop) && writes_an_array(loop) ? loop : freed;
    }
    if (!freed) {
        lw_page_say(page, LW_STYLE_CAUTION,
                    "Not yet: the results are the same, but no loop is left that does the work.");
        return LW_MARK_WRONG;
    }
    say_verdict(page, "Right, and the results are the same.", freed);
    lw_describe_why(page, session->advised, freed, LW_NOVICE, width);
    return LW_MARK_RIGHT;
}

lw_mark lw_mark_edit(lw_page *page, const lw_step *step, const char *path, int width, GError **error)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_session *session = analyse(arena, path, error);
    if (!session)
        return LW_MARK_FAILED;
    if (session->program->errors.count) {
        const lw_diagnostic *first = &session->program->errors.items[0];
        lw_page_say(page, LW_STYLE_CAUTION, "Not yet: your version does not compile.");
        lw_page_say(page, LW_STYLE_PLAIN, "  %s%s",
                    first->line ? lw_format(arena, "Line %u: ", first->line) : "", first->message);
        return LW_MARK_WRONG;
    }
    lw_mark mark = mark_results(page, step, path, error);
    return mark == LW_MARK_RIGHT ? mark_loops(page, session, width) : mark;
}
