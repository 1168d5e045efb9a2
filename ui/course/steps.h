/* The steps of `loopwright learn`. Each is a page and a program in steps/, which the build embeds. No step
 * holds its answer: the analyser gives that. */
#ifndef LW_UI_COURSE_STEPS_H
#define LW_UI_COURSE_STEPS_H

#include "base/arena.h"

typedef enum {
    LW_TASK_VERDICT,     /* predict the verdict on the program's first loop */
    LW_TASK_INDEPENDENT, /* name a loop whose iterations may run at once */
    LW_TASK_PORTED,      /* name a loop that the plan moves to the GPU */
    LW_TASK_EDIT,        /* free the work from its order, and keep the results */
} lw_task;

typedef struct {
    const char *id;
    lw_task task;
    const char *lesson;
    const char *title;
    const char *introduction, *moral; /* Markdown, for before and after */
    lw_strings hints;                 /* likewise; the gentlest first */
    const char *program;
} lw_step;
typedef LW_VEC(lw_step) lw_steps;

lw_steps lw_course_steps(lw_arena *arena);

/* C that runs the program of an edit step at several sizes, and prints all its results. */
const char *lw_course_driver(void);

#endif
