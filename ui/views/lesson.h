/* Lessons as pages. */
#ifndef LW_UI_VIEWS_LESSON_H
#define LW_UI_VIEWS_LESSON_H

#include "profiles/preferences.h"
#include "ui/views/page.h"

/* By topic, with a mark on those that the user has met. */
void lw_list_lessons(lw_page *page, const lw_preferences *preferences);
bool lw_show_lesson(lw_page *page, const char *id, GError **error);
/* Notes that the user has read it. An id that has no lesson is ignored. */
void lw_note_lesson_met(lw_preferences *preferences, const char *id);

/* Markdown of the kind that lessons are written in. */
void lw_add_markdown(lw_page *page, const char *markdown);

#endif
