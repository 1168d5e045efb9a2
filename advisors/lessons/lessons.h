/* A lesson for each id that a reason, a decision or a piece of advice can have. The pages are the Markdown
 * files in pages/, which the build embeds in the library. */
#ifndef LW_ADVISORS_LESSONS_LESSONS_H
#define LW_ADVISORS_LESSONS_LESSONS_H

#include "base/arena.h"

typedef struct {
    const char *title;
    const char *body; /* Markdown: paragraphs, `## ` headings, `- ` items and fenced code */
} lw_lesson;

const lw_lesson *lw_find_lesson(lw_arena *arena, const char *id, GError **error);
lw_strings lw_lesson_ids(lw_arena *arena); /* in alphabetical order */

#endif
