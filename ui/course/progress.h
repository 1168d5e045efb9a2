/* What is remembered of a user's way through the course: the steps done, the one in hand, and their edits. */
#ifndef LW_UI_COURSE_PROGRESS_H
#define LW_UI_COURSE_PROGRESS_H

#include "profiles/preferences.h"
#include "ui/course/steps.h"
#include "ui/views/page.h"

typedef struct {
    lw_arena *arena;
    lw_preferences *preferences;
    lw_steps steps;
    size_t position; /* of the step in hand; the number of steps once the last is past */
} lw_course;

/* Where the user left off. */
lw_course lw_resume_course(lw_arena *arena);
/* Forgets the steps done, keeps the edits, and goes to a step. */
void lw_restart_course(lw_course *course, size_t position);

void lw_go_to_step(lw_course *course, size_t position);
/* `name` is a step's number or its id. */
bool lw_go_to_step_named(lw_course *course, const char *name, GError **error);
/* Notes that the step in hand is done, and its lesson met. */
void lw_finish_step(lw_course *course);
size_t lw_steps_done(const lw_course *course);
void lw_list_steps(lw_page *page, const lw_course *course);

/* The path of the user's copy of a step's program, which is written if there is none or `afresh` is set. */
const char *lw_copy_of_step(lw_arena *arena, const lw_step *step, bool afresh, GError **error);

#endif
