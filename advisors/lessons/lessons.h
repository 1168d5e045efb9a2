/* A lesson for each id that a reason, a decision or a piece of advice can have, and for each idea of GPU
 * performance. The pages are the Markdown files in pages/, which pages.xml sorts by topic and the build
 * embeds in the library. */
#ifndef LW_ADVISORS_LESSONS_LESSONS_H
#define LW_ADVISORS_LESSONS_LESSONS_H

#include "base/arena.h"

typedef struct {
    const char *id; /* the page's own, where several ids lead to one page */
    const char *title;
    const char *body; /* Markdown: paragraphs, `## ` headings, `- ` items and fenced code */
} lw_lesson;

/* If there is none, the error suggests the nearest id. */
const lw_lesson *lw_find_lesson(lw_arena *arena, const char *id, GError **error);

typedef struct {
    const char *title;
    lw_strings ids; /* in alphabetical order */
} lw_topic;
typedef LW_VEC(lw_topic) lw_topics;

/* The topics that have lessons, in the order in which to read them. Each page is under one. */
lw_topics lw_lesson_topics(lw_arena *arena);

/* Adds a lesson for the rest of the process, and copies both strings. `markdown` is UTF-8 and begins with
 * "# TITLE". Fails if it does not, or if the id is taken or is not lower-case words joined by hyphens. Call
 * it before any other thread looks a lesson up. */
bool lw_add_lesson(const char *id, const char *markdown, GError **error);

#endif
