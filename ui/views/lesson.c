#include "ui/views/lesson.h"

#include "advisors/lessons/lessons.h"
#include "ui/text.h"

void lw_list_lessons(lw_page *page)
{
    lw_topics topics = lw_lesson_topics(page->arena);
    LW_EACH(topic, topics) {
        lw_page_heading(page, topic->title);
        LW_EACH(id, topic->ids)
            lw_page_line(page, LW_STYLE_PLAIN, "  %-20s %s", *id,
                         lw_find_lesson(page->arena, *id, NULL)->title);
    }
}

static void end_prose(lw_page *page, lw_strings *prose)
{
    if (prose->count)
        lw_page_say(page, LW_STYLE_PLAIN, "%s", lw_join(page->arena, prose, " "));
    prose->count = 0;
}

bool lw_show_lesson(lw_page *page, const char *id, GError **error)
{
    const lw_lesson *lesson = lw_find_lesson(page->arena, id, error);
    if (!lesson)
        return false;
    lw_page_heading(page, lw_format(page->arena, "%s [%s]", lesson->title, id));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(lw_strdup(page->arena, lesson->body)), "\n", -1);
    lw_strings prose = {0};
    bool in_code = false;
    for (char **line = lines; *line; line++) {
        bool is_fence = g_str_has_prefix(*line, "```"), is_heading = g_str_has_prefix(*line, "## ");
        if (is_fence || is_heading || !**line || g_str_has_prefix(*line, "- "))
            end_prose(page, &prose);
        if (is_fence)
            in_code = !in_code;
        else if (!**line)
            lw_page_gap(page);
        else if (in_code)
            lw_page_line(page, LW_STYLE_CODE, "    %s", *line);
        else if (is_heading)
            lw_page_heading(page, *line + 3);
        else
            LW_PUSH(page->arena, prose, g_strchug(*line));
    }
    end_prose(page, &prose);
    return true;
}
