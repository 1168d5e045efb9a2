#include "ui/screen/help.h"

#include "ui/screen/actions.h"
#include "ui/text.h"
#include "ui/views/phrases.h"

static const char *keys_of(lw_arena *arena, const lw_action *action)
{
    if (!action->keys[0])
        return ":";
    const char *first = lw_key_name(arena, action->keys[0]);
    return action->keys[1] ? lw_format(arena, "%s %s", first, lw_key_name(arena, action->keys[1])) : first;
}

static void describe_action(lw_page *page, const lw_action *action, int key_width)
{
    lw_page_line(page, LW_STYLE_CODE, "%*s", key_width, keys_of(page->arena, action));
    lw_page_span(page, LW_STYLE_STRONG, " %-11s", action->name);
    lw_page_span(page, LW_STYLE_PLAIN, " %s", action->help);
}

static void describe_marks(lw_page *page)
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

static void write_help(lw_sheet *sheet, const lw_query *query)
{
    for (const lw_action *each = lw_actions; each->help; each++)
        if (!each->name)
            lw_page_heading(&sheet->page, each->help);
        else if (each->tier <= query->tier)
            describe_action(&sheet->page, each, 10);
    describe_marks(&sheet->page);
}

const lw_view lw_help_view = {"help", "Keys", LW_OF_SCREEN, .write = write_help};

static void write_menu(lw_sheet *sheet, const lw_query *query)
{
    for (const lw_action *each = lw_actions; each->help; each++) {
        if (!each->view || each->view == &lw_menu_view || each->flags & LW_TAB || each->tier > query->tier)
            continue;
        lw_begin_item(sheet, (lw_item){.name = each->name});
        describe_action(&sheet->page, each, 2);
        lw_end_item(sheet);
    }
}

static void open_from_menu(lw_screen *screen, const lw_item *item)
{
    lw_run_command(screen, item->name);
}

const lw_view lw_menu_view = {"views", "Views", LW_OF_SCREEN, write_menu, open_from_menu, .verb = "open"};

/* ---- The key bar ---- */

static void draw_key(lw_pen *pen, const char *key, const char *name, bool is_on)
{
    if (pen->column + lw_text_width(key) + lw_text_width(name) + 3 > pen->width)
        return;
    pen->column++;
    lw_put(pen, is_on ? LW_STYLE_CODE | LW_INK_BOLD : LW_STYLE_FAINT, key);
    pen->column++;
    lw_put(pen, is_on ? LW_STYLE_PLAIN : LW_STYLE_FAINT, name);
    pen->column++;
}

static void draw_prompt_keys(const lw_screen *screen, lw_pen *pen)
{
    const lw_question *question = &screen->prompt.question;
    if (question->kind == LW_ASK_YES) {
        draw_key(pen, "y", "yes", true);
        draw_key(pen, "n", "no", true);
        if (screen->overlay_count)
            draw_key(pen, "j k", "scroll", true);
        return;
    }
    draw_key(pen, "Enter", "confirm", true);
    draw_key(pen, "Esc", "cancel", true);
    draw_key(pen, "Ctrl-U", "clear", true);
    if (question->completions)
        draw_key(pen, "Tab", "complete", true);
}

/* Null if the bar leaves it out. */
static const char *word_for(const lw_screen *screen, const lw_action *action)
{
    unsigned now = 1u << lw_active_pane(screen) | (screen->job.process ? LW_WHILE_BUSY : 0);
    if (!(action->flags & now) || action->tier > screen->tier ||
        (screen->tier == LW_NOVICE && !(action->flags & LW_PLAIN)) ||
        (action->only_in && !lw_is_viewing(screen, action->only_in)) || lw_is_viewing(screen, action->view))
        return NULL;
    if ((action->flags & LW_SHY) && lw_why_off(screen, action))
        return NULL;
    const lw_panel *panel = lw_active_panel(screen);
    if (action->keys[0] == LW_KEY_ENTER && panel && panel->view->choose)
        return lw_current_item(&panel->pager) ? panel->view->verb : NULL;
    if (action->keys[0] == LW_KEY_ENTER && screen->overlay_count)
        return NULL;
    if (action->keys[0] == '/')
        return lw_active_pane(screen) == LW_PANE_LOOPS ? "filter" : "search";
    return action->name;
}

void lw_draw_key_bar(const lw_screen *screen, lw_pen pen)
{
    if (screen->prompt.arena) {
        draw_prompt_keys(screen, &pen);
        return;
    }
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_pen end = pen;
    end.column = pen.width -= screen->overlay_count ? 8 : 16;
    if (screen->sought)
        draw_key(&pen, "n N", "match", true);
    for (const lw_action *each = lw_actions; each->help; each++) {
        const char *word = word_for(screen, each);
        if (word)
            draw_key(&pen, lw_key_name(arena, each->keys[0]), word, !lw_why_off(screen, each));
    }
    draw_key(&end, "?", "help", true);
    draw_key(&end, "q", "quit", true);
}
