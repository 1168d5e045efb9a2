#include "ui/screen/state.h"

#include "ui/text.h"

void lw_set_text(char **text, const char *value)
{
    char *copy = g_strdup(value);
    g_free(*text);
    *text = copy;
}

void lw_tell(lw_screen *screen, lw_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_set_text(&screen->message, lw_printable_line(arena, g_strdelimit(message, "\n", ' '), -1));
    screen->message_style = style;
}

void lw_ask(lw_screen *screen, lw_question question, const char *initial)
{
    lw_open_prompt(&screen->prompt, question, initial);
}

static void write_file_if(lw_screen *screen, const char *yes)
{
    if (yes)
        screen->write_file(screen, screen->file);
}

static void take_file(lw_screen *screen, const char *path)
{
    lw_set_text(&screen->file, path);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        lw_ask(screen,
               (lw_question){
                   .label = "That file exists. Replace it?", .answer = write_file_if, .kind = LW_ASK_YES},
               NULL);
    else
        write_file_if(screen, "yes");
}

void lw_ask_for_file(lw_screen *screen, lw_question question, const char *initial)
{
    screen->write_file = question.answer;
    question.answer = take_file;
    lw_ask(screen, question, initial);
}

lw_pane lw_active_pane(const lw_screen *screen)
{
    return screen->overlay_count ? LW_PANE_OVERLAY : screen->focus;
}

lw_panel *lw_active_panel(const lw_screen *screen)
{
    return lw_active_pane(screen) == LW_PANE_DETAIL ? (lw_panel *)&screen->detail : lw_top_overlay(screen);
}

bool lw_is_viewing(const lw_screen *screen, const lw_view *view)
{
    const lw_panel *panel = lw_active_panel(screen);
    return panel && panel->view == view;
}

lw_scroll *lw_scroll_of(lw_screen *screen, lw_pane pane)
{
    if (pane == LW_PANE_OVERLAY)
        return &lw_top_overlay(screen)->pager.scroll;
    lw_scroll *scrolls[] = {&screen->loops.scroll, &screen->source.scroll, &screen->detail.pager.scroll};
    return scrolls[pane];
}

static void free_arena(G_GNUC_UNUSED lw_engine *engine, lw_task *task)
{
    lw_arena_free(*(lw_arena **)task->data);
}

void lw_discard(lw_screen *screen, lw_arena *arena)
{
    if (!screen->worker) {
        lw_arena_free(arena);
        return;
    }
    lw_task *task = lw_new_task((lw_task){.activity = "Tidying", .work = free_arena}, sizeof arena);
    *(lw_arena **)task->data = arena;
    lw_give_task(screen->worker, task);
}

void lw_adopt_snapshot(lw_screen *screen, lw_snapshot *snapshot)
{
    const lw_row *shown = screen->source.shown;
    const lw_row *same = shown ? g_hash_table_lookup(snapshot->by_id, shown->id) : NULL;
    screen->source.shown = same && same->listing == shown->listing ? same : NULL;
    lw_show_snapshot(&screen->loops, snapshot);
    if (screen->snapshot)
        lw_discard(screen, screen->snapshot->arena);
    screen->snapshot = snapshot;
    screen->revision++;
}

bool lw_select_id(lw_screen *screen, const char *id)
{
    const lw_row *row = id ? g_hash_table_lookup(screen->snapshot->by_id, id) : NULL;
    if (row)
        lw_select_row(&screen->loops, row);
    return row != NULL;
}

static void save_preference(lw_engine *engine, lw_task *task)
{
    const char **pair = task->data;
    lw_set_preference(engine->preferences, pair[0], pair[1]);
}

void lw_prefer(lw_screen *screen, const char *name, const char *value)
{
    lw_task *task = lw_new_task((lw_task){.activity = "Saving", .is_change = true, .work = save_preference},
                                2 * sizeof(char *));
    const char **pair = task->data;
    pair[0] = lw_strdup(task->arena, name);
    pair[1] = lw_strdup(task->arena, value);
    lw_give_task(screen->worker, task);
}

static char *answer_name(const lw_screen *screen, const char *name)
{
    return g_strconcat(name, "/", screen->snapshot->program, NULL);
}

const char *lw_recall(const lw_screen *screen, const char *name)
{
    g_autofree char *whole_name = answer_name(screen, name);
    const char *answer = g_hash_table_lookup(screen->answers, whole_name);
    return answer ? answer : lw_preference(screen->preferences, whole_name);
}

void lw_remember(lw_screen *screen, const char *name, const char *value)
{
    char *whole_name = answer_name(screen, name);
    lw_prefer(screen, whole_name, value);
    g_hash_table_insert(screen->answers, whole_name, g_strdup(value));
}
