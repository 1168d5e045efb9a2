#include "ui/course/progress.h"

#include "base/error.h"
#include "ui/views/lesson.h"

#include <errno.h>

#define MET_KIND "step"
#define POSITION "course/step"

static bool is_done(const lw_course *course, size_t position)
{
    return lw_has_met(course->preferences, MET_KIND, course->steps.items[position].id);
}

static size_t position_of(const lw_course *course, const char *id)
{
    size_t position = 0;
    while (position < course->steps.count && g_strcmp0(course->steps.items[position].id, id) != 0)
        position++;
    return position;
}

lw_course lw_resume_course(lw_arena *arena)
{
    lw_course course = {arena, lw_load_preferences(arena), lw_course_steps(arena), 0};
    course.position = position_of(&course, lw_preference(course.preferences, POSITION));
    if (course.position == course.steps.count)
        for (course.position = 0; course.position < course.steps.count && is_done(&course, course.position);)
            course.position++;
    return course;
}

void lw_restart_course(lw_course *course, size_t position)
{
    lw_forget_met(course->preferences, MET_KIND);
    lw_go_to_step(course, position);
}

void lw_go_to_step(lw_course *course, size_t position)
{
    course->position = position;
    lw_set_preference(course->preferences, POSITION,
                      position < course->steps.count ? course->steps.items[position].id : NULL);
}

bool lw_go_to_step_named(lw_course *course, const char *name, GError **error)
{
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(name, 10, 1, course->steps.count, &number, NULL))
        number = position_of(course, name) + 1;
    if (number > course->steps.count)
        return lw_fail(error, "there is no step `%s`; give a number from 1 to %zu", name,
                       course->steps.count);
    lw_go_to_step(course, number - 1);
    return true;
}

void lw_finish_step(lw_course *course)
{
    const lw_step *step = &course->steps.items[course->position];
    lw_note_met(course->preferences, MET_KIND, step->id);
    lw_note_lesson_met(course->preferences, step->lesson);
}

size_t lw_steps_done(const lw_course *course)
{
    size_t done = 0;
    for (size_t i = 0; i < course->steps.count; i++)
        done += is_done(course, i);
    return done;
}

void lw_list_steps(lw_page *page, const lw_course *course)
{
    for (size_t i = 0; i < course->steps.count; i++) {
        const lw_step *step = &course->steps.items[i];
        lw_page_line(page, i == course->position ? LW_STYLE_STRONG : LW_STYLE_PLAIN,
                     "%c %2zu  %-4s  %-7s  %s", i == course->position ? '>' : ' ', i + 1,
                     is_done(course, i) ? "done" : "", step->task == LW_TASK_EDIT ? "edit" : "predict",
                     step->title);
    }
}

const char *lw_copy_of_step(lw_arena *arena, const lw_step *step, bool afresh, GError **error)
{
    const char *folder = lw_format(arena, "%s/loopwright/course", g_get_user_state_dir());
    const char *path = lw_arena_adopt(
        arena, g_canonicalize_filename(lw_format(arena, "%s/%s.c", folder, step->id), NULL), g_free);
    if (!afresh && g_file_test(path, G_FILE_TEST_EXISTS))
        return path;
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        lw_fail(error, "cannot make %s for your copy: %s. Set XDG_STATE_HOME to a folder of yours", folder,
                g_strerror(errno));
        return NULL;
    }
    return g_file_set_contents(path, step->program, -1, error) ? path : NULL;
}
