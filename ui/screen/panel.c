#include "ui/screen/panel.h"

#include "ui/screen/shortcuts.h"
#include "ui/screen/state.h"
#include "ui/views/glossary.h"

enum { WIDEST_PROSE = 100 };

typedef struct {
    guint number;
    lw_query query;
    const char *loop, *topic, *key;
    lw_sheet *sheet;
} request;

static void discard(lw_screen *screen, lw_sheet *sheet)
{
    if (sheet)
        lw_discard(screen, sheet->page.arena);
}

void lw_clear_panel(lw_screen *screen, lw_panel *panel)
{
    discard(screen, panel->pager.sheet);
    discard(screen, panel->notice);
    g_free(panel->argument);
    g_free(panel->moves);
    g_free(panel->title);
    g_free(panel->topic);
    g_free(panel->shown);
    *panel = (lw_panel){0};
}

const lw_item *lw_panel_item(const lw_panel *panel)
{
    return panel && !panel->stale_since ? lw_current_item(&panel->pager) : NULL;
}

static lw_sheet *write_sheet(const lw_query *query)
{
    const lw_view *view = query->view;
    lw_sheet *sheet = lw_new_sheet();
    if (view->subject == LW_OF_LOOP && !query->loop)
        lw_page_say(&sheet->page, LW_STYLE_FAINT, "No loop is selected.");
    else
        view->write(sheet, query);
    if (view->is_prose && query->tier == LW_NOVICE)
        lw_explain_terms(&sheet->page, NULL);
    lw_add_shortcuts(&sheet->page, query->tier);
    lw_wrap_sheet(sheet, MIN(query->width, WIDEST_PROSE));
    return sheet;
}

static void load(lw_screen *screen, lw_panel *panel, lw_sheet *sheet, const char *topic, const char *key)
{
    discard(screen, panel->pager.sheet);
    lw_load_pager(&panel->pager, sheet, g_strcmp0(panel->topic, topic) == 0);
    lw_set_text(&panel->topic, topic);
    lw_set_text(&panel->shown, key);
}

static void write_on_worker(lw_engine *engine, lw_task *task)
{
    request *asked = task->data;
    asked->query.engine = engine;
    asked->query.plan = lw_engine_plan(engine);
    asked->query.loop = *asked->loop ? lw_find_loop(engine->session, asked->loop, NULL) : NULL;
    asked->sheet = write_sheet(&asked->query);
}

static void receive(lw_screen *screen, lw_task *task)
{
    const request *asked = task->data;
    lw_panel *panel = &screen->detail;
    for (int i = 0; i < screen->overlay_count && panel->awaited != asked->number; i++)
        panel = &screen->overlays[i];
    if (panel->awaited != asked->number) {
        discard(screen, asked->sheet);
        return;
    }
    panel->awaited = 0;
    load(screen, panel, asked->sheet, asked->topic, asked->key);
}

static void ask_worker(lw_screen *screen, lw_panel *panel, request asked)
{
    lw_task *task =
        lw_new_task((lw_task){.activity = "Drawing", .work = write_on_worker, .done = receive}, sizeof asked);
    const char **texts[] = {&asked.loop, &asked.topic, &asked.key, &asked.query.argument, &asked.query.moves};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = lw_strdup(task->arena, *texts[i]);
    asked.number = panel->awaited = ++screen->requests;
    *(request *)task->data = asked;
    lw_give_task(screen->worker, task);
}

void lw_update_panel(lw_screen *screen, lw_panel *panel, int width)
{
    const lw_view *view = panel->view;
    const lw_row *row = lw_selected_row(&screen->loops);
    lw_query query = {.argument = panel->argument ? panel->argument : "",
                      .moves = panel->moves ? panel->moves : "",
                      .view = view,
                      .tier = screen->tier,
                      .width = width};
    const char *loop = row ? row->id : "";
    g_autofree char *topic =
        g_strjoin("\n", view->name, view->subject == LW_OF_LOOP ? loop : "", query.argument, NULL);
    g_autofree char *key =
        g_strdup_printf("%s\n%s\n%d %d %u %u", topic, query.moves, query.tier, width, screen->revision,
                        view->subject == LW_OF_SCREEN ? screen->job.revision : 0);
    if (view->subject == LW_OF_SCREEN && g_strcmp0(panel->shown, key) != 0) {
        query.screen = screen;
        load(screen, panel, write_sheet(&query), topic, key);
    } else if (g_strcmp0(panel->shown, key) != 0 && !panel->awaited && screen->snapshot) {
        ask_worker(screen, panel, (request){0, query, loop, topic, key, NULL});
    }
    if (g_strcmp0(panel->topic, topic) == 0)
        panel->stale_since = 0;
    else if (!panel->stale_since)
        panel->stale_since = g_get_monotonic_time();
}

/* ---- Overlays ---- */

lw_panel *lw_top_overlay(const lw_screen *screen)
{
    return screen->overlay_count ? (lw_panel *)&screen->overlays[screen->overlay_count - 1] : NULL;
}

void lw_close_overlay(lw_screen *screen)
{
    if (screen->overlay_count)
        lw_clear_panel(screen, &screen->overlays[--screen->overlay_count]);
    lw_set_text(&screen->sought, NULL);
}

void lw_close_overlays(lw_screen *screen)
{
    while (screen->overlay_count)
        lw_close_overlay(screen);
}

lw_panel *lw_open_view(lw_screen *screen, const lw_view *view, const char *argument)
{
    char *kept = g_strdup(argument);
    lw_set_text(&screen->sought, NULL);
    int place = 0;
    while (place < MIN(screen->overlay_count, LW_MOST_OVERLAYS - 1) && screen->overlays[place].view != view)
        place++;
    while (screen->overlay_count > place)
        lw_close_overlay(screen);
    screen->overlays[screen->overlay_count++] = (lw_panel){.view = view, .argument = kept};
    return lw_top_overlay(screen);
}

static void write_notice(lw_sheet *sheet, const lw_query *query)
{
    lw_page_append(&sheet->page, &lw_top_overlay(query->screen)->notice->page);
}

void lw_open_notice(lw_screen *screen, const char *title, lw_sheet *sheet)
{
    static const lw_view view = {.name = "notice", .subject = LW_OF_SCREEN, .write = write_notice};
    lw_panel *panel = lw_open_view(screen, &view, NULL);
    panel->title = g_strdup(title);
    panel->notice = sheet;
}
