#include "ui/views/lesson.h"

#include "advisors/lessons/lessons.h"
#include "ui/text.h"

#define MET_KIND "lesson"

void lw_list_lessons(lw_page *page, const lw_preferences *preferences)
{
    size_t count = 0, met = 0;
    lw_topics topics = lw_lesson_topics(page->arena);
    LW_EACH(topic, topics) {
        lw_page_heading(page, topic->title);
        LW_EACH(id, topic->ids) {
            bool is_met = lw_has_met(preferences, MET_KIND, *id);
            lw_page_line(page, is_met ? LW_STYLE_FAINT : LW_STYLE_PLAIN, "%c %-19s %s", is_met ? '*' : ' ',
                         *id, lw_find_lesson(page->arena, *id, NULL)->title);
            count++;
            met += is_met;
        }
    }
    lw_page_gap(page);
    lw_page_say(page, LW_STYLE_PLAIN, "You have met %zu of %s%s.", met,
                lw_counted(page->arena, count, "lesson"), met ? ", marked *" : "");
}

void lw_note_lesson_met(lw_preferences *preferences, const char *id)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_lesson *lesson = lw_find_lesson(arena, id, NULL);
    if (lesson && !lw_has_met(preferences, MET_KIND, lesson->id))
        lw_note_met(preferences, MET_KIND, lesson->id);
}

/* Code keeps its backquotes, which set it apart where there is no colour. */
static void end_prose(lw_page *page, lw_strings *prose)
{
    if (!prose->count)
        return;
    g_auto(GStrv) pieces = g_strsplit(lw_join(page->arena, prose, " "), "`", -1);
    lw_page_say(page, LW_STYLE_PLAIN, "%s", pieces[0]);
    for (size_t i = 1; pieces[0] && pieces[i]; i++)
        if (i % 2)
            lw_page_span(page, LW_STYLE_CODE, "`%s%s", pieces[i], pieces[i + 1] ? "`" : "");
        else
            lw_page_span(page, LW_STYLE_PLAIN, "%s", pieces[i]);
    prose->count = 0;
}

void lw_add_markdown(lw_page *page, const char *markdown)
{
    g_auto(GStrv) lines = g_strsplit(g_strchomp(lw_strdup(page->arena, markdown)), "\n", -1);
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
}

bool lw_show_lesson(lw_page *page, const char *id, GError **error)
{
    const lw_lesson *lesson = lw_find_lesson(page->arena, id, error);
    if (!lesson)
        return false;
    lw_page_heading(page, lw_format(page->arena, "%s [%s]", lesson->title, id));
    lw_add_markdown(page, lesson->body);
    return true;
}
