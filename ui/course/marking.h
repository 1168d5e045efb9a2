/* Marking an answer to a step of the course, by putting the step's program through the real analyser. */
#ifndef LW_UI_COURSE_MARKING_H
#define LW_UI_COURSE_MARKING_H

#include "ui/course/steps.h"
#include "ui/views/page.h"

typedef enum {
    LW_MARK_RIGHT,
    LW_MARK_WRONG,
    LW_MARK_NO_ANSWER, /* the words are not of the kind that was asked for */
    LW_MARK_FAILED,    /* it could not be checked, and the error says why */
} lw_mark;

/* Each adds its reasons to the page, with pictures that fit `width`. */
lw_mark lw_mark_prediction(lw_page *page, const lw_step *step, const char *answer, int width, GError **error);
/* `path` is the user's version of the program. It is built and run beside the step's own. */
lw_mark lw_mark_edit(lw_page *page, const lw_step *step, const char *path, int width, GError **error);

/* The verdicts' names, as words that the user may type. */
lw_strings lw_verdict_words(lw_arena *arena);

#endif
