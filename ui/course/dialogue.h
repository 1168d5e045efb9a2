/* The course as a dialogue on the standard streams, a line at a time, so that it serves a pipe as well as a
 * terminal. */
#ifndef LW_UI_COURSE_DIALOGUE_H
#define LW_UI_COURSE_DIALOGUE_H

#include "ui/course/progress.h"

/* Returns when the last step is past, the user quits, or the input ends. */
void lw_give_course(lw_course *course);

#endif
