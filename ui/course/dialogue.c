#include "ui/course/dialogue.h"

#include "base/words.h"
#include "ui/course/marking.h"
#include "ui/editor.h"
#include "ui/text.h"
#include "ui/views/glossary.h"
#include "ui/views/lesson.h"
#include "ui/views/phrases.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    lw_course *course;
    lw_page page; /* what is yet to be printed */
    lw_explained explained;
    size_t hints_given;
    bool is_solved; /* the step in hand, in this visit */
    bool has_listed_verdicts, has_warned, wants_to_stop;
    const char *argument; /* of the command that is running */
    GError *error;
} dialogue;

static const lw_step *step_of(const dialogue *d)
{
    return &d->course->steps.items[d->course->position];
}

static bool is_over(const dialogue *d)
{
    return d->course->position == d->course->steps.count;
}

static void flush(dialogue *d)
{
    const char *trouble = lw_preferences_trouble(d->course->preferences);
    if (d->error)
        lw_page_say(&d->page, LW_STYLE_BAD, "That did not work: %s.", d->error->message);
    if (trouble && !d->has_warned)
        lw_page_say(&d->page, LW_STYLE_CAUTION, "Your progress is not being saved. %s", trouble);
    d->has_warned |= trouble != NULL;
    g_clear_error(&d->error);
    lw_explain_terms(&d->page, &d->explained);
    lw_print_page(stdout, &d->page);
    fflush(stdout);
    d->page = (lw_page){.arena = d->page.arena};
}

/* ---- Showing a step ---- */

/* The program as it stands, which for an edit is the user's copy. */
static const char *program_text(dialogue *d)
{
    const lw_step *step = step_of(d);
    const char *path = step->task == LW_TASK_EDIT ? lw_copy_of_step(d->page.arena, step, false, NULL) : NULL;
    char *text = NULL;
    return path && g_file_get_contents(path, &text, NULL, NULL) ? lw_arena_adopt(d->page.arena, text, g_free)
                                                                : step->program;
}

static void show_program(dialogue *d)
{
    g_auto(GStrv) lines = g_strsplit(g_strchomp(lw_strdup(d->page.arena, program_text(d))), "\n", -1);
    lw_page_gap(&d->page);
    for (size_t i = 0; lines[i]; i++) {
        lw_page_line(&d->page, LW_STYLE_FAINT, "%4zu", i + 1);
        if (*lines[i])
            lw_page_span(&d->page, LW_STYLE_CODE, "  %s", lines[i]);
    }
    lw_page_gap(&d->page);
}

static void list_verdicts(dialogue *d)
{
    lw_page_say(&d->page, LW_STYLE_PLAIN, "There are five verdicts:");
    for (lw_verdict verdict = LW_PARALLEL; verdict <= LW_UNKNOWN; verdict++) {
        lw_page_say(&d->page, LW_STYLE_PLAIN, "  ");
        lw_page_span(&d->page, LW_STYLE_CODE, "%s", lw_verdict_name(verdict));
        lw_page_span(&d->page, LW_STYLE_PLAIN, ": %s", lw_verdict_meaning(verdict));
    }
    lw_page_gap(&d->page);
    d->has_listed_verdicts = true;
}

static void ask(dialogue *d)
{
    static const char *const questions[] = {
        [LW_TASK_VERDICT] = "What is the verdict: parallel, reduction, guarded, serial or unknown?",
        [LW_TASK_INDEPENDENT] = "Which loop's iterations may run at once? Give its line number.",
        [LW_TASK_PORTED] = "Which loop moves to the GPU? Give its line number.",
        [LW_TASK_EDIT] = "Type `edit` to change your copy, or `check` if you have changed it elsewhere.",
    };
    if (step_of(d)->task == LW_TASK_VERDICT && !d->has_listed_verdicts)
        list_verdicts(d);
    lw_page_line(&d->page, LW_STYLE_STRONG, "%s", questions[step_of(d)->task]);
}

static void show(dialogue *d)
{
    const lw_step *step = step_of(d);
    lw_page_heading(&d->page, lw_format(d->page.arena, "Step %zu of %zu: %s", d->course->position + 1,
                                        d->course->steps.count, step->title));
    lw_page_gap(&d->page);
    lw_add_markdown(&d->page, step->introduction);
    show_program(d);
    const char *path =
        step->task == LW_TASK_EDIT ? lw_copy_of_step(d->page.arena, step, false, &d->error) : NULL;
    if (path)
        lw_page_line(&d->page, LW_STYLE_FAINT, "Your copy is %s", path);
    ask(d);
}

static void arrive(dialogue *d)
{
    d->hints_given = 0;
    d->is_solved = false;
    if (!is_over(d))
        show(d);
}

static void conclude(dialogue *d, lw_mark mark)
{
    if (mark != LW_MARK_RIGHT) {
        lw_page_gap(&d->page);
        lw_page_say(&d->page, LW_STYLE_STRONG, "Try again, or type `hint` or `skip`.");
        return;
    }
    lw_finish_step(d->course);
    d->is_solved = true;
    lw_page_gap(&d->page);
    lw_add_markdown(&d->page, step_of(d)->moral);
    lw_page_gap(&d->page);
    lw_page_say(&d->page, LW_STYLE_STRONG, "Press Enter to go on, or type `lesson` to read more.");
}

/* ---- Commands ---- */

static void hint(dialogue *d)
{
    const lw_strings *hints = &step_of(d)->hints;
    if (d->hints_given == hints->count) {
        lw_page_say(&d->page, LW_STYLE_PLAIN, "There are no more hints. `lesson` shows a worked example.");
        return;
    }
    d->hints_given++;
    lw_add_markdown(&d->page, lw_format(d->page.arena, "Hint %zu of %zu: %s", d->hints_given, hints->count,
                                        hints->items[d->hints_given - 1]));
}

static void lesson(dialogue *d)
{
    const char *id = *d->argument ? d->argument : step_of(d)->lesson;
    if (lw_show_lesson(&d->page, id, &d->error))
        lw_note_lesson_met(d->course->preferences, id);
}

static void skip(dialogue *d)
{
    lw_go_to_step(d->course, d->course->position + 1);
    arrive(d);
}

static void back(dialogue *d)
{
    if (!d->course->position) {
        lw_page_say(&d->page, LW_STYLE_PLAIN, "This is the first step.");
        return;
    }
    lw_go_to_step(d->course, d->course->position - 1);
    arrive(d);
}

static void go(dialogue *d)
{
    if (lw_go_to_step_named(d->course, d->argument, &d->error))
        arrive(d);
}

static void list(dialogue *d)
{
    lw_list_steps(&d->page, d->course);
}

static const char *copy_to_change(dialogue *d, bool afresh)
{
    if (step_of(d)->task == LW_TASK_EDIT)
        return lw_copy_of_step(d->page.arena, step_of(d), afresh, &d->error);
    lw_page_say(&d->page, LW_STYLE_PLAIN, "This step has nothing to edit.");
    ask(d);
    return NULL;
}

static void check(dialogue *d)
{
    const char *path = copy_to_change(d, false);
    if (path)
        conclude(d, lw_mark_edit(&d->page, step_of(d), path, lw_stream_width(stdout), &d->error));
}

static int first_loop_line(const char *text)
{
    int line = 1;
    for (const char *end = strstr(text, "for ("); end && text < end; text++)
        line += *text == '\n';
    return line;
}

static void edit(dialogue *d)
{
    const char *path = copy_to_change(d, false);
    if (!path)
        return;
    if (lw_run_editor(path, first_loop_line(program_text(d)), NULL))
        check(d);
    else
        lw_fail(&d->error,
                "the editor `%s` failed. Set EDITOR to yours, or change %s by other means and type `check`",
                lw_editor_command(), path);
}

static void reset(dialogue *d)
{
    if (copy_to_change(d, true))
        arrive(d);
}

static void quit(dialogue *d)
{
    d->wants_to_stop = true;
}

static void help(dialogue *d);

static const struct {
    const char *name, *operand, *summary;
    void (*run)(dialogue *d);
} commands[] = {
    {"hint", "", "get a hint; ask again for another", hint},
    {"lesson", "[ID]", "read this step's lesson, or another", lesson},
    {"show", "", "see the step and its program again", show},
    {"edit", "", "change your copy in your editor, and check it", edit},
    {"check", "", "check your copy as it is", check},
    {"reset", "", "throw away your changes to this step's copy", reset},
    {"skip", "", "go on to the next step", skip},
    {"back", "", "return to the step before", back},
    {"go", "NUMBER", "go to any step", go},
    {"list", "", "see all the steps", list},
    {"help", "", "see these commands", help},
    {"quit", "", "stop; `loopwright learn` resumes here", quit},
};

static void help(dialogue *d)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        lw_page_line(&d->page, LW_STYLE_PLAIN, "  %-12s %s",
                     lw_format(d->page.arena, "%s %s", commands[i].name, commands[i].operand),
                     commands[i].summary);
}

/* ---- The dialogue ---- */

static void complain(dialogue *d, const char *typed)
{
    lw_strings words =
        step_of(d)->task == LW_TASK_VERDICT ? lw_verdict_words(d->page.arena) : (lw_strings){0};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        LW_PUSH(d->page.arena, words, commands[i].name);
    const char *nearest = lw_nearest_word(typed, &words);
    lw_page_say(&d->page, LW_STYLE_PLAIN, "`%s` is not an answer or a command. %s", typed,
                nearest ? lw_format(d->page.arena, "Did you mean `%s`?", nearest)
                        : "`help` lists the commands.");
}

static void respond(dialogue *d, char *line)
{
    if (!*line) {
        (d->is_solved ? skip : ask)(d);
        return;
    }
    const char *word = lw_format(d->page.arena, "%.*s", (int)strcspn(line, " \t"), line);
    d->argument = g_strchug(lw_strdup(d->page.arena, line + strlen(word)));
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(commands[i].name, g_str_equal(word, "?")   ? "help"
                                          : g_str_equal(word, "q") ? "quit"
                                                                   : word)) {
            commands[i].run(d);
            return;
        }
    lw_mark mark = step_of(d)->task == LW_TASK_EDIT
                       ? LW_MARK_NO_ANSWER
                       : lw_mark_prediction(&d->page, step_of(d), line, lw_stream_width(stdout), &d->error);
    if (mark == LW_MARK_NO_ANSWER)
        complain(d, line);
    else
        conclude(d, mark);
}

/* In lower case and trimmed; null at the end of the input. A pipe's lines are shown, as a terminal's would
 * be. */
static char *read_line(lw_arena *arena)
{
    char *bytes = NULL;
    size_t capacity = 0;
    printf("\nlearn> ");
    fflush(stdout);
    bool has_line = getline(&bytes, &capacity, stdin) >= 0;
    char *line = has_line ? lw_arena_adopt(arena, g_ascii_strdown(g_strstrip(bytes), -1), g_free) : NULL;
    free(bytes);
    if (!line || !isatty(STDIN_FILENO))
        lw_print(stdout, "%s\n", line ? line : "");
    printf("\n");
    return line;
}

static void take_leave(dialogue *d)
{
    size_t done = lw_steps_done(d->course), count = d->course->steps.count;
    if (done < count) {
        lw_page_say(&d->page, LW_STYLE_PLAIN,
                    "You have done %zu of %zu steps. `loopwright learn` takes you to %s.", done, count,
                    is_over(d) ? "the first that you skipped" : "where you left off");
        return;
    }
    lw_page_say(&d->page, LW_STYLE_GOOD, "You have done all %zu steps.", count);
    lw_page_line(&d->page, LW_STYLE_PLAIN,
                 "  loopwright --tier novice FILE.c   leads you through a program of your own");
    lw_page_line(&d->page, LW_STYLE_PLAIN,
                 "  loopwright explain                lists the lessons, with those on speed");
    lw_page_line(&d->page, LW_STYLE_PLAIN, "  loopwright learn --restart        begins again");
}

void lw_give_course(lw_course *course)
{
    dialogue d = {.course = course, .page = {.arena = course->arena}};
    if (!is_over(&d))
        lw_page_say(&d.page, LW_STYLE_FAINT,
                    "Type an answer, or one of: hint, skip, back, list, help, quit.");
    arrive(&d);
    while (!is_over(&d) && !d.wants_to_stop) {
        flush(&d);
        char *line = read_line(course->arena);
        if (line)
            respond(&d, line);
        else
            quit(&d);
    }
    if (d.is_solved)
        lw_go_to_step(course, course->position + 1);
    take_leave(&d);
    flush(&d);
}
