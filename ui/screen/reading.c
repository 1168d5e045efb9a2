#include "ui/screen/reading.h"

#include "advisors/lessons/lessons.h"
#include "ui/views/findings.h"
#include "ui/views/gains.h"
#include "ui/views/lesson.h"
#include "ui/views/phrases.h"
#include "ui/views/rationale.h"

void lw_show_reasoning(lw_screen *screen)
{
    const lw_loop *loop = lw_selected_loop(&screen->loops);
    lw_describe_loop(lw_open_overlay(screen, loop->id), lw_chosen_plan(screen->choices), loop, screen->tier);
}

void lw_show_lessons(lw_screen *screen)
{
    lw_page *page = lw_open_overlay(screen, "Lessons");
    lw_strings ids =
        lw_lessons_for(page->arena, lw_chosen_plan(screen->choices), lw_selected_loop(&screen->loops));
    LW_EACH(id, ids)
        lw_show_lesson(page, *id, NULL);
}

bool lw_show_lesson_named(lw_screen *screen, const char *id)
{
    return lw_find_lesson(screen->arena, id, NULL) &&
           lw_show_lesson(lw_open_overlay(screen, "Lesson"), id, NULL);
}

void lw_show_outlook(lw_screen *screen)
{
    lw_describe_outlook(lw_open_overlay(screen, "Gain"), lw_chosen_plan(screen->choices), screen->tier);
}

void lw_show_errors(lw_screen *screen)
{
    lw_page *page = lw_open_overlay(screen, "Reading the files");
    lw_describe_errors(page, screen->session->program);
    lw_let_wrap(page);
}

const char *lw_needs_errors(const lw_screen *screen)
{
    const lw_program *program = screen->session->program;
    return program->errors.count || program->notes.count ? NULL : "the files have none";
}

void lw_next_tier(lw_screen *screen)
{
    screen->tier = (screen->tier + 1) % LW_TIER_COUNT;
    lw_close_pager(&screen->overlay);
}

void lw_describe_marks(lw_page *page)
{
    lw_page_heading(page, "In the list of loops");
    lw_page_say(page, LW_STYLE_PLAIN,
                "  * is ported because it pays, + you accepted it, - you rejected it. On the right are the "
                "loop's share of the program's time and its own speed-up on the GPU, both estimated.");
    lw_page_heading(page, "In the source's margin");
    lw_page_say(page, LW_STYLE_PLAIN,
                "  par, red, grd, ser and unk are the verdicts. w and r are the write and the read that keep "
                "the selected loop in order, and ! is the line that its reason points at.");
    for (lw_verdict verdict = 0; verdict <= LW_UNKNOWN; verdict++) {
        lw_page_gap(page);
        lw_page_say(page, lw_verdict_style(verdict), "%s", lw_verdict_name(verdict));
        lw_page_say(page, LW_STYLE_PLAIN, "  %s", lw_verdict_meaning(verdict));
    }
}
