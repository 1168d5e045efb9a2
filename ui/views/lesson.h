/* Lessons as pages. */
#ifndef LW_UI_VIEWS_LESSON_H
#define LW_UI_VIEWS_LESSON_H

#include "ui/views/page.h"

void lw_list_lessons(lw_page *page);
bool lw_show_lesson(lw_page *page, const char *id, GError **error);

#endif
